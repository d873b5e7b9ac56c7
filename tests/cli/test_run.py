import json

import pytest

from pacproof.impl.counts import Counts
from pacproof.impl.rules import Rule

CHEAP = ("--epsilon", 0.6, "--delta", 0.5, "--alpha", 0.99)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_instance_file_gives_exact_errors(pacproof, tmp_path):
    instance = {"players": [[[0.2, 0], [0, 0.8]], [[0, 0.2], [0, 0.8]]], "classifiers": [[0, 1], [1, 1], [0, 0]]}
    (tmp_path / "two.json").write_text(json.dumps(instance))
    outcome = pacproof("run", "nr1-avg", *CHEAP, "--instance", "two.json", "--json")
    result = outcome.json
    assert (outcome.status, result["rounds"], result["opt"]) == (0, 8488, 0.2)
    assert result["errors"] == pytest.approx([0.1, 0.1], abs=0.02) and result["bound"] == pytest.approx(0.998)
    assert pacproof("run", "nr1-avg", *CHEAP, "--instance", "two.json", "--json").json == result
    assert pacproof("run", "nr1-avg", *CHEAP, "--instance", "two.json", "--json", "--seed", 1).json != result


def test_the_standard_point_is_the_default(pacproof):
    outcome = pacproof("run", "R2")
    assert outcome.status == 0 and outcome.out.startswith("seed 0\nHolds: R2 kept every invariant for 1,050 rounds")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("R1", "-k", 1), "k ≥ 2"),
        (("R1", "--instance", "conflict"), "needs OPT = 0"),
        (("NR1", "--epsilon", 0.6, "--delta", 0.1, "--alpha", 0.7), "α > 7ε/6"),
        (("NR1", "--epsilon", 0.1, "--delta", 0.1), "needs α"),
        (("R1", "--epsilon", "nan", "--delta", 0.1), "not a finite number"),
        (("R1", "--epsilon", 0.1), "--delta is missing"),
        (("R1", "--epsilon", 1e-14, "--delta", 0.1), "drawn accurately"),
        (("R1", "--instance", "treshold"), "those are thresholds"),
        (("R1", "--instance", "none.json"), "No such file"),
        (("R1", "--instance", "intervals", "-d", 1), "d = 1 is too small"),
        (("R1", "-k", 10**9), "out of range"),
        (("R1", "--set", "r1.factor=1e300"), "too extreme"),
        (("R1", "--set", "r1.rounds=1e30"), "more than 1e+14 rounds"),
        (("R3",), "no algorithm"),
    ],
)
def test_bad_input_names_the_condition(pacproof, arguments, message):
    outcome = pacproof("run", *arguments)
    assert outcome.status == 2 and message in outcome.err


def test_a_violation_is_a_bug_and_can_be_replayed(pacproof, monkeypatch):
    sound = Rule.of
    with monkeypatch.context() as patch:
        patch.setattr(Rule, "of", lambda schedule: sound(schedule)._replace(slope=1.0))
        outcome = pacproof("run", "NR1-AVG", *CHEAP, "-k", 2)
        assert outcome.status == 1 and "That is a bug" in outcome.out
        replay = next(line for line in outcome.out.splitlines() if "pacproof replay" in line).split()[1:]
        assert pacproof(*replay).status == 1
    assert pacproof(*replay).status == 0


def test_an_unlucky_run_is_no_violation(pacproof, monkeypatch):
    class Unlucky:
        """Each S misses every mistake of a bad classifier, and each test does too."""

        def __init__(self, instance, rng):
            self.errors = instance.errors[0]

        def train(self, mixture, size):
            return 0, 0.0, 0.0

        def measure(self, classifier, errors):
            errors[:] = self.errors

        def test(self, classifier, player, error, size):
            return 0.0

    monkeypatch.setattr(Counts, "of", Unlucky)
    outcome = pacproof("run", "R1")
    assert outcome.status == 3 and "Unlucky: R1 kept every invariant" in outcome.out and "Theorem 1" in outcome.out


def test_constants_that_the_proof_does_not_cover_never_pass(pacproof):
    outcome = pacproof("run", "R2", "--set", "fasttest.samples=147")
    assert outcome.status == 3 and "Not covered by the proof" in outcome.out


def test_a_trace_does_not_replace_the_instance(pacproof, tmp_path):
    (file := tmp_path / "instance.json").write_text(text := '{"players": [[[1, 0]], [[1, 0]]], "classifiers": [[0]]}')
    assert pacproof("run", "R1", "--instance", file, "--trace", file).status == 2
    assert file.read_text() == text
