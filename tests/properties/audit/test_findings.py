import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pacproof import progress
from pacproof.errors import InputError
from pacproof.impl.learners import learn
from pacproof.properties.audit import Kind, Waiver, audit, replay
from pacproof.properties.audit.saved import load_failure
from pacproof.properties.audit.session import Options
from pacproof.properties.catalog import driver_for
from pacproof.properties.collaborative.audit import clauses, search
from pacproof.properties.collaborative.audit.generate import PROFILES, Profile
from pacproof.properties.collaborative.statements import assumptions_of
from pacproof.spec.algorithms import ALGORITHMS
from pacproof.spec.paper import THEOREMS
from pacproof.spec.schedule import Parameters, schedule_for

SAMPLES = Path(__file__).with_name("samples")
EXAMPLES = Path(__file__).parents[3] / "examples" / "audit"


def quick(learner, algorithm="R1", **options):
    return audit(learner, algorithm, profile="quick", **options)


def standings(result):
    return result.data["clauses"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_duty_of_the_algorithm_has_a_clause_and_each_clause_has_a_theorem(algorithm):
    audited = {name for clause in clauses.CLAUSES.values() for name in clause.assumptions}
    duties = {each.name for each in assumptions_of(algorithm) if each.duty in ("algorithm", "oracle")}
    assert duties <= audited
    for clause in clauses.CLAUSES.values():
        if clause.assumptions:
            assert THEOREMS[algorithm].lemma.assuming(clause.assumptions)[-1] == THEOREMS[algorithm].lemma.name


def test_a_finding_gives_the_clause_round_values_theorems_and_smallest_case(variant):
    (finding,) = quick(variant("never updated")).findings
    departure, setting = finding.departure, finding.case.setting
    assert (departure.clause, departure.round, departure.observed) == ("update", 2, "0.5")
    assert departure.required in ("0.6666667", "0.3333333")
    assert finding.no_longer_apply[-1] == "Theorem 1" and not any("A.2" in name for name in finding.no_longer_apply)
    assert (setting.k, setting.d, finding.case.rounds) == (2, 1, 1)
    assert finding.kind is Kind.DEPARTURE and departure.around[0].steps == (1, 0)
    assert str(finding).endswith(finding.replay) and finding.saved.is_file()


def test_a_fault_at_large_k_is_shrunk_to_the_least_k(variant):
    assert audit(variant("only 256 players"), "R1").findings[0].case.setting.k == 257


def test_a_breach_of_the_guarantee_is_told_from_a_departure(variant):
    (finding,) = quick(variant("inverted")).findings
    assert finding.kind is Kind.BREACH and "error was 1" in finding.detail


def test_the_same_seed_gives_the_same_audit(variant):
    first, second = (str(quick(variant("never updated, player by player"), seed=5)) for _ in range(2))
    assert first == second


def test_statistical_judgements_state_their_power(variant):
    result = quick(variant("player by player"))
    assert any("judged by counts" in note and "1e-09" in note for note in result.notes)


def test_a_learner_with_its_own_estimator_is_held_to_every_clause_but_the_oracle(variant):
    ruled = standings(quick(variant("an estimator")))
    assert ruled.pop("oracle") == "not applicable" and set(ruled.values()) == {"holds"}


def test_an_estimator_whose_rounds_cannot_be_told_apart_is_undecided_and_told_what_to_do(variant):
    result = quick(variant("an estimator, with S unmarked"))
    assert not result.findings and "training=True" in result["update"].summary


def test_an_estimator_whose_tests_are_slices_is_undecided(variant):
    result = quick(variant("an estimator, with one array sliced into tests"))
    assert not result.findings and "a sample of its own" in result["update"].summary


def test_weights_that_a_learner_cannot_afford_to_strain_are_undecided(variant, monkeypatch):
    monkeypatch.setitem(PROFILES, "default", Profile(1, 2, late_runs=True))
    monkeypatch.setattr(search, "LATE_WORK", 10**5)
    assert audit(variant("plain", "R2"), "R2").undecided == ["weight-range"]


def test_a_case_saved_for_the_oracle_replays_on_an_estimator(variant):
    assert replay(SAMPLES / "failure-1.json", variant("threshold ε′, by an estimator")).findings
    assert replay(SAMPLES / "failure-1.json", variant("an estimator")).passed


@pytest.mark.parametrize(
    "name",
    ["the last round's estimator", "the better of two tests", "shares rounded up", "an estimator on half of S"],
)
def test_a_finding_that_needs_a_case_of_its_own_replays(variant, name):
    (finding,) = quick(variant(name)).findings
    assert [each.clause for each in replay(finding.saved, variant(name)).findings] == [finding.clause]


def test_a_long_audit_shows_its_progress(variant, monkeypatch, capsys):
    monkeypatch.setattr(progress, "LOG_EVERY", 0)
    shown = progress.is_shown.set(True)
    quick(variant("plain"))
    progress.is_shown.reset(shown)
    assert "short runs: 20 of " in capsys.readouterr().err


def test_a_learner_that_cannot_finish_is_undecided_on_what_it_did_not_reach(variant):
    result = quick(variant("arrays", "NR2"), "NR2")
    assert not result.findings and set(result.undecided) == {"rounds", "weight-range", "output"}


def test_a_saved_failure_replays_until_the_learner_is_mended():
    Path("mine.py").write_text((EXAMPLES / "learner.py").read_text())
    (finding,) = quick("mine.py:learn").findings
    assert str(replay(finding.saved).findings[0].departure) == str(finding.departure)
    assert replay(finding.saved, f"{EXAMPLES}/mended.py:learn").passed


@pytest.mark.parametrize("name", ["threshold a little low", "inverted"])
def test_a_mended_learner_passes_a_saved_case_however_little_it_exercises(variant, name):
    (finding,) = quick(variant(name)).findings
    assert replay(finding.saved, variant("plain")).passed


def test_a_waived_case_still_fails_when_replayed():
    Path("pyproject.toml").write_text('[[tool.pacproof.waivers]]\nclause = "update"\nreason = "Known."')
    assert not replay(SAMPLES / "failure-1.json", f"{EXAMPLES}/learner.py:learn").passed


def test_a_failure_saved_in_version_1_opens():
    result = replay(SAMPLES / "failure-1.json", f"{EXAMPLES}/learner.py:learn")
    assert [finding.clause for finding in result.findings] == ["update"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"command": True, "learner": "touch ran"}, "never starts a command"),
        ({"learner": "os:abort"}, "--learner"),
        ({"learner": f"{EXAMPLES}/learner.py:learn"}, "--learner"),
        ({"version": 3}, "later release"),
        ({"clause": "speed"}, "names the clause"),
        ({"case": {}}, "not a saved failure"),
    ],
)
def test_a_saved_failure_is_data_and_is_checked(change, message):
    Path("f.json").write_text(json.dumps(json.loads((SAMPLES / "failure-1.json").read_text()) | change))
    with pytest.raises(InputError, match=message):
        replay(Path("f.json"))
    assert not Path("ran").exists()


def test_a_waiver_excuses_its_own_clause_alone_and_a_stale_one_is_reported(variant):
    Path("pyproject.toml").write_text(
        '[[tool.pacproof.waivers]]\nclause = "test-size"\nreason = "exact tails"\n'
        '[[tool.pacproof.waivers]]\nclause = "rounds"\nreason = "old"\n'
        '[[tool.pacproof.waivers]]\nclause = "update"\nreason = "not ours"\nalgorithm = "r2"\n'
    )
    result = quick(variant("T rounded down"))
    assert result.passed and standings(result)["test-size"] == "waived"
    assert [each.name for each in result.results if each.group == "waivers"] == ["rounds"] and "stale" in str(result)
    assert not quick(variant("never updated")).passed


def test_a_waived_clause_does_not_hide_a_later_fault(variant):
    short = variant("inverted")

    def also_short(task):
        draw, task.draw = task.draw, lambda player, n: draw(player, n - 1)
        return short(task)

    assert [f.clause for f in quick(also_short, waivers=[Waiver("test-size", "known")]).findings] == ["output"]


@pytest.mark.parametrize(
    ("name", "waived"), [("a head start", "start"), ("T drawn once", "fresh-tests"), ("T rounded down", "test-size")]
)
def test_a_waiver_leaves_the_update_in_force(variant, name, waived):
    waivers = [Waiver(waived, "known")]
    assert quick(variant(name), waivers=waivers).passed
    wrong = quick(variant(name, "R1", "3 * e1 / 4", "0.8 * e1"), waivers=waivers)
    assert [finding.clause for finding in wrong.findings] == ["update"]


def test_a_clause_that_is_hidden_behind_a_waiver_is_undecided(variant):
    result = quick(variant("never updated"), waivers=[Waiver("update", "known")])
    assert result.undecided == ["weight-range"] and "waive weight-range too" in result["weight-range"].summary


@pytest.mark.parametrize(("size", "passes"), [("n", True), ("1", False), ("n if k < 9 else n - 2", False)])
def test_a_waiver_of_a_size_holds_only_as_far_as_its_bound(variant, size, passes):
    waiver = 'clause = "test-size"\nreason = "exact tails"\nat_least = "20/32"'
    Path("pyproject.toml").write_text(f"[[tool.pacproof.waivers]]\n{waiver}")
    result = quick(variant("plain", "R1", "32 / e1", "20 / e1", "(i, n)", f"(i, {size})"))
    assert result.passed if passes else "asks for 20/32" in result["test-size"].summary and result.findings[0].saved


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('clause = "update"', "reason"),
        ('clause = "updat"\nreason = "x"', "choose one of"),
        ("clause = 1", "clause"),
        ('clause = "update"\nreason = "x"\nat_least = 0.5', "no size"),
        ('clause = "test-size"\nreason = "x"\nat_least = 85', "at most 1"),
        ('clause = "test-size"\nreason = "x"\nat_least = "1/0"', "at most 1"),
    ],
)
def test_a_malformed_waiver_is_refused(variant, table, message):
    Path("pyproject.toml").write_text(f"[[tool.pacproof.waivers]]\n{table}\n")
    with pytest.raises(InputError, match=message):
        quick(variant("plain"))


def with_constants(changes):
    def learner(task):
        return learn(task, schedule_for("R2", Parameters.of(task.k, task.d, task.epsilon, task.delta), changes))

    return learner


def test_a_variant_is_held_to_its_own_constants_and_passes_only_if_the_proof_covers_them():
    covered, uncovered = {"r2.rounds": 25}, {"fasttest.samples": 100}
    assert quick(with_constants(covered), "R2", constants=covered).passed
    assert quick(with_constants(covered), "R2").findings
    result = quick(with_constants(uncovered), "R2", constants=uncovered)
    assert not result.findings and result.undecided == ["R2 constants"]


def follows_the_given_schedule(task):
    plan, weights, classifiers = task.schedule, [1.0] * task.k, []
    for _ in range(plan["rounds"]):
        classifiers.append(task.oracle(task.draw_mixture(weights, plan["training_samples"])))
        for i in range(task.k):
            if task.draw(i, plan["test_samples"]).error(classifiers[-1]) > plan["threshold"]:
                weights[i] *= plan["factor"]
    return lambda X: 2 * sum(f(X) for f in classifiers) > len(classifiers)


def test_a_tuned_audit_holds_a_learner_to_the_tuned_schedule():
    result = quick(follows_the_given_schedule, schedule="tuned")
    assert result.passed and "at these parameters" in result["R1 constants"].summary


def test_pytest_gets_a_test_for_each_clause():
    Path("test_mine.py").write_text(
        "from pacproof.properties.audit.testing import clause_tests\n"
        f"test_mine = clause_tests('{EXAMPLES}/learner.py:learn', 'r1', profile='quick')\n"
    )
    out = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True).stdout
    assert f"1 failed, {len(clauses.CLAUSES) - 1} passed, 1 skipped" in out
    assert "FAILED test_mine.py::test_mine[R1-update]" in out and "pacproof replay" in out


def mangled(value):
    """The saved failure with any one value replaced."""
    wild = st.none() | st.integers(-1, 3) | st.floats() | st.text("R1/-", max_size=3) | st.just([])
    if isinstance(value, dict):
        return wild | st.sampled_from(sorted(value)).flatmap(
            lambda key: mangled(value[key]).map(lambda new: value | {key: new})
        )
    return wild | mangled(value[0]).map(lambda new: [new]) if isinstance(value, list) else wild


@settings(max_examples=100, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(mangled(json.loads((SAMPLES / "failure-1.json").read_text())))
def test_any_edit_of_a_saved_failure_gives_a_case_or_a_clear_error(edited):
    Path("f.json").write_text(json.dumps(edited))
    try:
        saved = load_failure(Path("f.json"))
        assert saved.cases(driver_for(saved.spec, Options()), Path("f.json"))[-1].setting.schedule.rounds >= 1
    except InputError as error:
        assert str(error)
