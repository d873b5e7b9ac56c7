import json

import pytest

from pacproof.properties.collaborative import pace

ROWS = "ward,dose,sick\nA,1,no\nA,2,no\nA,5,=yes\nA,6,no\nB,3,no\nB,7,=yes\nB,,no\nB,8,\n"
TABLE = "--data", "rows.csv", "--group", "ward", "--label", "sick"
LOOSE = "--epsilon", 0.5, "--delta", 0.1, "--alpha", 0.9


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text(ROWS)
    (tmp_path / "easy.csv").write_text(ROWS.replace("6,no", "6,=yes"))


def test_each_group_stands_beside_opt_the_guarantee_and_the_pooled_stump(pacproof):
    done = pacproof("run", "nr1-avg", *TABLE, *LOOSE, "--json", "--html", "page.html")
    assert done.status == 0
    found = done.json
    assert (found["groups"], found["rows"], found["opt"], found["bound"]) == (["A", "B"], [4, 3], 0.25, 0.975)
    assert (found["pooled_errors"], found["rows_left_out"], found["missing_cells"]) == ([0.25, 0], 1, {"dose": 1})
    text = pacproof("run", "nr1-avg", *TABLE, *LOOSE).out
    assert "own 7 rows" in text
    assert "1 row with no label" in text


def test_a_saved_classifier_labels_new_rows_and_no_label_is_a_formula(pacproof, tmp_path):
    assert pacproof("run", "R1", *TABLE[2:], "--data", "easy.csv", "--save", "vote.json").status == 0
    (tmp_path / "new.tsv").write_text("note\tDose\nx\t100\n\ny\tNA\n")
    printed = pacproof("predict", "vote.json", "new.tsv").out
    assert printed == "line,label,chance of no\n2,'=yes,0.0\n4,no,1.0\n"
    assert pacproof("predict", "vote.json", "new.tsv", "--output", "out.csv").status == 0
    assert (tmp_path / "out.csv").read_text() == printed
    assert "both name" in pacproof("predict", "vote.json", "new.tsv", "--output", "new.tsv").err


@pytest.mark.parametrize(("oracle", "status"), [("DecisionTreeClassifier", 0), ("DummyClassifier", 3)])
def test_another_oracle_says_what_rests_on_an_assumption(pacproof, oracle, status):
    done = pacproof("run", "R1", *TABLE[2:], "--data", "easy.csv", "--oracle", oracle)
    assert done.status == status
    assert "no exact minimiser" in done.out
    assert "Theorem 1" in done.out
    assert (", bound " in done.out) == (status == 0)


def test_predict_draws_fresh_coins_unless_it_is_given_the_seed_that_it_shows(pacproof, tmp_path):
    assert pacproof("run", "nr1-avg", *TABLE, *LOOSE, "--save", "vote.json").status == 0
    vote = json.loads((tmp_path / "vote.json").read_text())
    vote["stumps"] = [{"votes": 1, "label": label} for label in (0, 1)]
    (tmp_path / "vote.json").write_text(json.dumps(vote))
    (tmp_path / "new.csv").write_text("dose\n" + "1\n" * 100)
    first, second = (pacproof("predict", "vote.json", "new.csv") for _ in range(2))
    assert first.out != second.out
    assert pacproof("predict", "vote.json", "new.csv", "--seed", first.err.split()[1]).out == first.out


def test_a_file_with_no_header_is_read_by_the_option_that_the_message_names(pacproof, tmp_path):
    (tmp_path / "bare.data").write_text("A, red, no\nA, blue, yes\nB, red, no\n")
    line = "run", "R1", "--data", "bare.data", "--group", 1, "--label", 3, "--save", "vote.json"
    assert "--no-header" in pacproof(*line).err
    assert pacproof(*line, "--no-header").status == 0
    (tmp_path / "new.data").write_text("B, blue\nB, teal\n")
    done = pacproof("predict", "vote.json", "new.data", "--no-header")
    assert done.out.splitlines()[1] == "1,yes,1.0"
    assert "not seen in training: 'teal', first in line 2" in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (TABLE, "NR1, NR2, NR1-AVG, NR2-AVG"),
        (TABLE[:4], "--label is missing"),
        (TABLE[2:], "--data FILE"),
        ((*TABLE, "-k", 3), "its own players"),
        ((*TABLE, "-d", 3), "d is proved"),
        ((*TABLE, "--save", "rows.csv"), "both name"),
        ((*TABLE, "--save", "vote.json", "--oracle", "SVC"), "without --oracle"),
    ],
)
def test_bad_options_are_refused(pacproof, tmp_path, arguments, message):
    done = pacproof("run", "R1", *arguments)
    assert done.status == 2
    assert message in done.err
    assert (tmp_path / "rows.csv").read_text() == ROWS


def test_a_long_run_is_announced_with_the_tuned_one(pacproof, monkeypatch):
    monkeypatch.setattr(pace, "LONG_SECONDS", 0)
    notice = pacproof("run", "R2", *TABLE[2:], "--data", "easy.csv").err
    assert "R2 has 750 rounds here, and will take about" in notice
    assert "With --schedule tuned" in notice
