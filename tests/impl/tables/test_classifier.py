import json
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

from pacproof.errors import InputError
from pacproof.impl.tables.classifier import load_classifier
from pacproof.impl.tables.dataset import read_dataset
from pacproof.impl.tables.table import Table

SAMPLE = Path(__file__).with_name("classifier-1.json")
ROWS = {
    "other": [0] * 5,
    "COLOUR": [" red", "violet", None, "Red", "red"],
    "mass": [10.5, 10, None, -999, float("inf")],
}


@pytest.mark.filterwarnings("error")
def test_a_version_1_file_labels_rows_with_unseen_categories_gaps_and_columns_in_another_order():
    assert (load_classifier(SAMPLE).chance(ROWS) * 16).tolist() == [9, 5, 8, 3, 9]


def test_a_majority_is_fixed_and_an_average_is_drawn():
    vote = load_classifier(SAMPLE)
    assert replace(vote, averages=False).predict(ROWS).tolist() == ["yes", "no", "no", "no", "yes"]
    with pytest.warns(UserWarning, match="no value is one that the classifier tests"):
        drawn = vote.predict({"mass": [10] * 4000, "colour": ["violet"] * 4000}, seed=1)
    assert (drawn == "yes").mean() == pytest.approx(5 / 16, abs=0.04)


@pytest.fixture
def file(tmp_path):
    def written(text):
        (tmp_path / "rows.csv").write_text(text)
        return tmp_path / "rows.csv"

    return written


@pytest.fixture
def trained(file):
    def saved_and_loaded(text, group="g", label="y", **options):
        table = Table(read_dataset(file(text), group, label, **options))
        return load_classifier(file(table.classifier({table.best: 1}, averages=False).to_json().decode()))

    return saved_and_loaded


POINT, COMMA, WHOLE = (f"g;x;y\na;{low};0\na;60;1\n" for low in ("2.5", "2,5", "2"))


@pytest.mark.parametrize(
    ("training", "cell", "chance"),
    [
        (POINT, "1,250", 1),
        (POINT, "1.250", 0),
        (COMMA, "1,250", 0),
        (COMMA, "1.250", 1),
        (WHOLE, "1.250", 0),
        (WHOLE, "1,250", 0),
    ],
)
def test_other_rows_never_change_a_label(trained, file, training, cell, chance):
    vote, found = trained(training), []
    for other in "7", "2,5", "2.5", "1,234,567", "1.234.567", "NA":
        try:
            found.append(vote.chance(file(f"id;x\n1;{cell}\n2;{other}\n"))[0])
        except InputError as error:
            assert "line 2" in str(error) and "--decimal" in str(error)
    assert set(found) == {chance}


def test_new_rows_may_have_another_decimal_mark(trained, file):
    vote = trained(POINT)
    assert vote.chance(file("x\n2,5\n70,5\n")).tolist() == [0, 1]
    assert vote.chance(file("id;x\n1;1,250\n2;2,5\n"), decimal=",").tolist() == [0, 0]
    with pytest.raises(InputError, match=r"may be 1\.25 or 1250"):
        trained(WHOLE).chance(file("id;x\n1;1.250\n"))


@pytest.mark.parametrize(
    ("training", "cell", "refused"),
    [("{}%", "0.8", True), ("{}", "80%", True), ("€{}", "$80", True), ("€{}", "80", False), ("{}%", "80 %", False)],
)
def test_new_rows_keep_the_unit_of_training(trained, file, training, cell, refused):
    vote = trained(f"g;x;y\na;{training.format(2)};0\na;{training.format(60)};1\n")
    with pytest.raises(InputError, match="in training its numbers had") if refused else nullcontext():
        assert vote.chance(file(f"id;x\n1;{cell}\n")).tolist() == [1]


def test_a_version_2_file_knows_no_unit(trained, file):
    saved = json.loads(trained("g;x;y\na;2%;0\na;60%;1\n").to_json()) | {"version": 2, "columns": {"x": {}}}
    assert load_classifier(file(json.dumps(saved))).chance({"x": ["1%", "80%"]}).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1,NA\na,2,EU\na,3,AS", "North America"),
        ("a,NA,0\na,EU,1", "North America"),
        ("\n".join(f"a,${n}0K,{n % 2}" for n in range(1, 9)), "amounts or names"),
        ("\n".join(f"a,{n}0MB,{n % 2}" for n in range(1, 9)), "amounts or names"),
    ],
)
def test_what_may_be_a_name_is_not_guessed(trained, rows, message):
    with pytest.raises(InputError, match=message):
        trained(f"g,x,y\n{rows}\n")


def test_a_version_1_file_keeps_its_decimal_mark(file):
    vote = load_classifier(file(SAMPLE.read_text().replace('"decimal": "."', '"decimal": ","')))
    assert (vote.chance(file("mass;colour\n1.250;red\n1,250;red\n")) * 16).tolist() == [9, 1]


def test_values_that_training_never_saw_are_pointed_out(trained):
    vote = trained("g,sex,y\na,Male,0\na,Female,1\na,Other,0\n")
    assert vote.read({"sex": ["male", "OTHER "]}).notes == []
    with pytest.warns(UserWarning, match="'sex', no value was seen in training: 'F', 'M', first in row 1"):
        vote.predict({"sex": ["F", "M"]})
    with pytest.warns(UserWarning, match="1 of 3 values were not seen in training: 'F', first in row 2"):
        assert vote.chance({"sex": ["Female", "F", "Male"]}).tolist() == [1, 0, 0]
    with pytest.warns(UserWarning, match="has no number"):
        trained(POINT).chance({"x": ["?"]})


def test_with_no_header_only_a_last_label_may_be_left_out(trained, file):
    last = trained("a 1 7 no\na 9 7 yes\n", 1, 4, no_header=True)
    assert last.predict(file("a 9 1\n"), no_header=True).tolist() == ["yes"]
    first = trained("no a 1 7\nyes a 9 7\n", 2, 1, no_header=True)
    with pytest.raises(InputError, match="keep every column in its place"):
        first.predict(file("a 9 1\n"), no_header=True)


def test_saving_changes_nothing(tmp_path):
    vote = load_classifier(SAMPLE)
    (tmp_path / "again.json").write_bytes(vote.to_json())
    assert vars(load_classifier(tmp_path / "again.json")) == vars(vote)


@pytest.mark.parametrize(
    ("rows", "message"),
    [({"mass": [1]}, "no column 'colour'"), ({"mass": ["heavy"], "colour": ["red"]}, "'heavy' in row 1")],
)
def test_rows_that_do_not_fit_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        load_classifier(SAMPLE).predict(rows)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 4', "version 4"),
        ('"votes": 8', '"votes": 0', "votes"),
        ('"-inf"', '"nan"', "not a number"),
        (', "at_least": 10.5', "", "either"),
        ('"at_least": 10.5', '"equals": "x"', "both thresholds and categories"),
        ("{", "[" * 100_000, "is not a classifier"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "bad.json").write_text(SAMPLE.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        load_classifier(tmp_path / "bad.json")
