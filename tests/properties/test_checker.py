from collections import Counter
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from pacproof.impl.builtin import built_in
from pacproof.impl.loop import count_votes, rounds_of
from pacproof.impl.problem import outcome_of
from pacproof.impl.rules import Rule
from pacproof.properties.collaborative.chances import Bet, _gain, pooled, verdicts
from pacproof.properties.collaborative.check.adversary import Aim
from pacproof.properties.collaborative.check.generate import LADDER, UNEVEN_LADDER, Recipe
from pacproof.properties.collaborative.check.scenario import Case
from pacproof.properties.collaborative.checker import RunChecker
from pacproof.properties.runs import checked_run
from pacproof.spec.algorithms import ALGORITHMS
from pacproof.spec.schedule import Parameters, schedule_for


def case_of(name, recipe, changes=None, seed=0):
    return recipe.case(recipe.schedule(ALGORITHMS[name], changes), seed)


def violated(case, *, rule=None, world=None, edit=None, output=None, chunk=None):
    """The statements that a run breaks, once a fault is planted in its rule, its world, its record or its output."""
    checker, votes = RunChecker(case.schedule, case.instance.best_errors), Counter()
    with pytest.MonkeyPatch.context() as patch:
        if rule:
            faulty = rule(Rule.of(case.schedule))
            patch.setattr(Rule, "of", lambda schedule: faulty)
        for record in rounds_of(case.schedule, world or case.world(), chunk or case.rounds):
            checker.feed(edit(record) if edit else record)
            count_votes(votes, record)
            if case.rounds:
                break
    outcome = None if case.rounds else outcome_of(case.instance, case.schedule, votes)
    return {each.name for each in checker.finish(output(outcome) if output else outcome) if each.violation}


HARD = Recipe(17, "0.1", "0.5", "0.99", LADDER, Aim.POTENTIAL, rigged=True)
OUTLIER = Recipe(200, "0.01", "0.5", "0.99", "outlier")
UNEVEN = Recipe(2, "0.6", "0.9", "0.99", UNEVEN_LADDER, Aim.POTENTIAL, rigged=True)


@pytest.mark.parametrize(
    ("name", "recipe", "rule", "broken"),
    [
        ("R1", HARD, lambda r: r._replace(largest=2.0), {"step", "Potential of R1: one round"}),
        ("R1", HARD, lambda r: r._replace(threshold=1.0), {"step", "Potential of R1: doublings"}),
        ("R2", HARD, lambda r: r._replace(threshold=r.threshold * 1.01), {"step"}),
        ("NR1", OUTLIER, lambda r: r._replace(cap=1.0), {"step", "Steps: range"}),
        ("NR1", UNEVEN, lambda r: r._replace(rate=r.rate * 2), {"Steps: at most", "Large tests: one round"}),
        ("NR2", UNEVEN, lambda r: r._replace(slope=1.0), {"step", "Steps: at most"}),
        ("NR1-AVG", UNEVEN, lambda r: r._replace(rate=r.rate * (1 + 1e-9)), {"step"}),
        ("NR2-AVG", UNEVEN, lambda r: r._replace(rate=r.rate * 3), {"Growth in a round"}),
    ],
)
def test_a_faulty_rule_is_caught_and_the_sound_one_is_not(name, recipe, rule, broken):
    assert not violated(case_of(name, recipe))
    assert violated(case_of(name, recipe), rule=rule) >= broken


@pytest.mark.parametrize(
    ("edit", "broken"),
    [
        (lambda r: r._replace(w=2 * r.w), "start"),
        (lambda r: r._replace(w=np.ones_like(r.w)), "update"),
        (lambda r: r._replace(w=r.w * np.arange(17)), "Weights: positive"),
        (lambda r: r._replace(mixture=np.full_like(r.mixture, 1 / 17)), "mixture"),
        (lambda r: r._replace(err_S=r.err_S + 1e-9), "consistent"),
        (lambda r: r._replace(err_T=r.err_T * np.nan), "errors"),
    ],
)
def test_a_faulty_record_is_caught(edit, broken):
    assert broken in violated(case_of("R1", HARD), edit=edit)


@pytest.mark.parametrize(
    ("name", "recipe", "broken"),
    [("R2", HARD, {"majority", "Vote of R2"}), ("NR1-AVG", UNEVEN, {"average", "Theorem 5: on the good event"})],
)
def test_a_faulty_output_is_caught(name, recipe, broken):
    case = case_of(name, replace(recipe, epsilon="0.6", instance=LADDER))
    assert violated(case, output=lambda o: o._replace(errors=o.errors + 0.7)) >= broken


def test_weights_that_restart_between_records_are_caught():
    def restarted(record):
        return record._replace(exponents=np.zeros_like(record.exponents))

    assert "update" in violated(case_of("R1", HARD), edit=restarted, chunk=5)


def test_a_run_that_stops_early_is_caught():
    case = case_of("R1", HARD)
    checker, record = (
        RunChecker(case.schedule, case.instance.best_errors),
        next(rounds_of(case.schedule, case.world(), 24)),
    )
    checker.feed(record)
    rounds = checker.finish(outcome_of(case.instance, case.schedule, Counter(record.chosen)))[0]
    assert str(rounds) == "t >= 25: observed 24, required ≥ 25"


def test_a_careless_oracle_is_caught():
    case = case_of("NR1", replace(UNEVEN, aim=None))
    assert "near-minimiser" in violated(case, edit=lambda r: r._replace(err_S=r.err_S + 0.02))


@pytest.mark.parametrize("epsilon", ["0.1", "0.09999999999999999999", "0.10000000000000000001"])
def test_a_tie_at_the_threshold_is_decided_exactly(epsilon):
    """111 mistakes in 8,880 is 3ε′/4 at ε = 0.1. The other two thresholds round to the same double."""
    changes = {"fasttest.samples": "147.999999"}
    schedule = schedule_for("R2", Parameters.of(2, 1, epsilon, 0.5), changes)
    assert schedule.test_samples == 8880 and float(schedule.update.threshold) == 111 / 8880
    case = Case(schedule, built_in("thresholds", 2), 0, rounds=3)
    world = SimpleNamespace(train=lambda *_: (0, 0.0, 0.0), measure=lambda *_: None, test=lambda *_: 111 / 8880)
    other_side = 110.5 if Fraction(epsilon) >= Fraction(1, 10) else 111.5
    assert "step" not in violated(case, world=world)
    assert "step" in violated(case, world=world, rule=lambda r: r._replace(threshold=other_side / 8880))


def test_findings_do_not_depend_on_how_the_rounds_are_cut():
    case = case_of("R1", replace(HARD, aim=Aim.VICTIM))

    def findings(chunk):
        checker, votes = RunChecker(case.schedule, case.instance.best_errors), Counter()
        for record in rounds_of(case.schedule, case.world(), chunk):
            checker.feed(record)
            count_votes(votes, record)
        return checker.finish(outcome_of(case.instance, case.schedule, votes))

    for cut, whole in zip(findings(4), findings(100), strict=True):
        assert replace(cut, nearest=None) == replace(whole, nearest=None)
        assert cut.nearest == pytest.approx(whole.nearest)


def test_weights_beyond_floats_are_checked():
    schedule = schedule_for(
        "NR1-AVG", Parameters.of(2, 3, 0.6, 0.5, 0.99), {"nr1_avg.step": 30, "nr1_avg.cap": 20, "nr1_avg.rounds": 15}
    )
    run = checked_run(built_in("conflict", 2), schedule)
    assert run.history.log_potential[-1] > 800
    assert {each.name for each in run.findings if each.passed} >= {"update", "mixture", "Lemma B.2", "Lemma B.3"}


def test_a_share_that_underflows_is_no_violation():
    """Player 0 fails 1,500 times, while only player 1, whose share falls below any float, has a true error."""
    case = Case(schedule_for("R2", Parameters.of(2, 1, 0.5, 0.5), {"r2.rounds": 750}), built_in("thresholds", 2), 0)
    world = SimpleNamespace(
        train=lambda *_: (0, 0.0, 0.0),
        measure=lambda f, errors: np.copyto(errors, [0, 0.3]),
        test=lambda f, player, *_: float(player == 0),
    )
    assert "mixture" not in violated(case, world=world)


def test_a_run_is_the_same_with_or_without_a_second_thread():
    schedule, instance = schedule_for("NR1-AVG", Parameters.of(8, 4, 0.6, 0.5, 0.99)), built_in("noisy", 8)
    first, second = (checked_run(instance, schedule, 3, overlap=overlap) for overlap in (True, False))
    assert first.findings == second.findings and first.votes == second.votes
    assert first.history.shares.sum(axis=1) == pytest.approx(1)
    assert (first.history.log_potential <= first.history.log_bound).all() and len(first.history.rounds) <= 500


def test_leaving_out_an_assumption_leaves_out_what_needs_it():
    schedule = schedule_for("NR1-AVG", Parameters.of(2, 3, 0.6, 0.5, 0.99))
    names = {each.name for each in checked_run(built_in("conflict", 2), schedule, without=["near-minimiser"]).findings}
    assert "Lemma B.2" in names and not names & {"near-minimiser", "Theorem 5: on the good event"}


def alarms(case, test=None, train=None):
    class Faulty(Case):
        def world(self):
            real = case.world()
            tested = (lambda *args: test(real, *args)) if test else real.test
            return SimpleNamespace(train=train or real.train, measure=real.measure, test=tested)

    observed = Faulty(**vars(case)).observe()
    return {each.name for each in (*verdicts(observed.bets), *observed.findings) if each.violation}


def test_statistics_catch_tests_that_are_too_small_or_biased():
    case = case_of("R2", Recipe(4, "0.1", "0.9", "0.99", LADDER, Aim.TESTS))
    assert not case.observe().violated and not any(each.violation for each in verdicts(case.observe().bets))
    small = alarms(case, lambda real, f, i, error, n: real.test(f, i, error, n // 20))
    assert small >= {"fresh-tests: not too spread", "Lemma 2.1(a)"}
    assert "fresh-tests: not too low" in alarms(case, lambda real, f, i, error, n: real.test(f, i, 0.9 * error, n))


def test_statistics_catch_an_oracle_that_does_not_learn():
    case = case_of("R1", Recipe(9, "0.1", "0.5", "0.99", "thresholds"))
    assert "VC theorem" in alarms(case, train=lambda mixture, size: (0, 0.0, 0.0))


def test_exact_tails_catch_a_constant_that_is_too_small():
    recipe = Recipe(4, "0.1", "0.9", "0.99", LADDER, Aim.TESTS)
    broken = {
        each.name for each in case_of("R2", recipe, {"fasttest.samples": 60}).observe().findings if each.violation
    }
    assert "Lemma 2.1(a) (exact law)" in broken


def test_a_bet_at_the_edge_of_its_bound_keeps_its_false_alarm_rate():
    rng = np.random.default_rng(0)

    def raises_alarm(chance):
        halves = [{("claim", ""): Bet(50, 50, 0, _gain((rng.random(50) < chance) / 0.1))} for _ in range(2)]
        return bool(verdicts(pooled(halves), budget=0.05)[0].violation)

    assert np.mean([raises_alarm(0.1) for _ in range(1000)]) <= 0.05
    assert np.mean([raises_alarm(0.4) for _ in range(100)]) > 0.95
