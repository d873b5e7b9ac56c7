"""`library` and `verify --library`, as users call them."""

import re
import subprocess
import sys

import pytest

ALGORITHMS = ["adaboost", "count-min", "exp3", "hedge", "median-of-means", "ogd", "perceptron", "ucb1"]


def test_every_result_is_proved_and_none_is_taken_on_trust(pacproof, tmp_path):
    outcome = pacproof("verify", "--library", "--json", "--html", tmp_path / "library.html")
    assert outcome.status == 0 and outcome.json["trusted"]["theorems"] == []
    verdicts = {each["name"]: each["verdict"] for each in outcome.json["lemmas"]}
    assert len(verdicts) == len(outcome.json["lemmas"]) and set(verdicts.values()) == {"proved"}
    assert {"Freedman", "UCB1", "Chernoff's method, upper tail"} < verdicts.keys()
    assert "Count-Min" in (tmp_path / "library.html").read_text("utf-8")


def test_each_page_is_listed_and_shows_how_to_import_each_conclusion(pacproof):
    pages = pacproof("library", "--json").json["pages"]
    assert [each["name"] for each in pages if each["kind"] == "algorithm"] == ALGORITHMS
    for page in pages:
        lemmas = pacproof("library", page["name"], "--json").json["lemmas"]
        assert len(page["conclusions"]) == sum(len(each["conclusions"]) for each in lemmas) > 0, page["name"]


def test_a_page_shows_its_hypotheses_and_conclusions(pacproof):
    shown = pacproof("library", "hedge").out
    assert "update: w(t, i) = exp(-eta*loss(t, i))*w(t - 1, i)" in shown
    assert "regret: regret(i) <= T*eta/8 + log(n)/eta" in shown
    exec(re.search("from pacproof.*", shown)[0], {})
    assert pacproof("library", "Chebyshev").out == pacproof("library", "markov").out


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["library", "hoefding"], "try hoeffding"),
        (["library", "regret_bound"], "try exp3 or hedge"),
        (["library", "../catalog"], "lists them"),
        (["verify", "--library", "--set", "c=1"], "takes no file, --set"),
    ],
)
def test_a_mistake_names_its_remedy(pacproof, arguments, remedy):
    outcome = pacproof(*arguments)
    assert outcome.status == 2 and remedy in outcome.err


def test_a_result_loads_only_what_it_cites():
    script = "import sys, pacproof.library.azuma; print(*sorted(m for m in sys.modules if 'pacproof.library.' in m))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert loaded.replace("pacproof.library.", "").split() == ["azuma", "hoeffding_lemma", "ville"]
