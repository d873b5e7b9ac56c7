"""The evaluator, through the door that users take."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st
from sympy import Abs, Eq, Max, Or, Piecewise, Rational, binomial, ceiling, erf, exp, log, sin, sqrt, symbols

from pacproof.errors import InputError
from pacproof.properties.lemmas import check_run, check_runs, lemma_test
from pacproof.prover.assumption import Assumption
from pacproof.prover.lemma import Lemma
from pacproof.prover.terms import Binomial, Count, ForAll, Ind, Index, Mean, Pr, Total, define, quantity

t, k, n = symbols("t k n", integer=True)
a, X = symbols("a X", real=True)
r, q, i = Index("r", t), Index("q", t), Index("i", k)
x, w = quantity("x", r), quantity("w", r, i)


def stating(claim, *given):
    lemma = Lemma("L", given=given)
    lemma.conclude(claim)
    return lemma


def finding(claim, run, *given):
    return check_run(stating(claim, *given), run).findings[-1]


RUN = {t: 3, k: 2, a: 0.1, x: [1.0, -2.0, 4.0], w: [[1, 1], [1, 2], [2, 2], [2, 4]]}


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (Eq(Total(x(r), r), 3), Eq(Total(x(r), r), 3 + Rational(1, 10**9))),
        (w(r - 1, i) <= w(r, i), w(r - 1, i) < w(r, i)),
        (Eq(Total(w(0, i), i), k), Eq(Total(w(t, i), i), k)),
        (Total(x(q), q, r) >= -1, Total(x(q), q, r - 1) >= 0),
        (Eq(Count(ForAll(x(q) > 0, q, r), r), 1), Eq(Count(ForAll(x(q) > 0, q, r - 1), r), 1)),
        (Count(x(r) > 0, r) <= 2 * t / 3, Count(x(r) > 0, r) < 2 * t / 3),
        (sin(x(r)) + erf(x(r)) + binomial(3, r) <= 5, sin(x(r)) + erf(x(r)) + binomial(3, r) <= 4),
        (Abs(x(r)) <= 2 ** (r - 1), Abs(x(r)) <= r),
        (Eq(Total(a, r), 3 * a), Eq(Total(Total(a, i), r), 3 * a)),
        (Or(x(r) < 0, sqrt(x(r)) <= 2), Or(x(r) < -3, sqrt(x(r)) <= 2)),
        (Eq(Piecewise((x(r), x(r) > 0), (0, True)), Max(x(r), 0)), Eq(Piecewise((1, x(r) > 0), (0, True)), x(r))),
        (Eq(ceiling(log(1250 * a) / log(5)), 3), Eq(ceiling(log(1251 * a) / log(5)), 3)),
        (exp(1000 * r) < exp(1000 * r + a), exp(1000 * r + a / 10**6) <= exp(1000 * r)),
        (Eq(log(3 ** (900 * r) + 1), 900 * r * log(3)), 3 ** (900 * r) <= 2 ** (1400 * r)),
        (Ind(x(r) > 9) * exp(9000 * r) <= a, Ind(x(r) > 9) * exp(9000 * r) >= a),
        (Eq(Total((x(r) - 1) * a, r) + Total(a * x(r), r) - 3 * a, 0), Eq(Total((x(r) - 1) * a, r), a / 10**8)),
    ],
    ids=str,
)
def test_a_true_statement_holds_and_its_false_twin_fails(true, false):
    assert finding(true, RUN).passed
    assert finding(false, RUN).violation


def test_a_violation_gives_observed_required_and_where():
    found = finding(w(r, i) <= 3, RUN)
    assert str(found) == "w(r, i) <= 3: observed 4, required ≤ 3, at r = 3, i = 2"
    assert found.nearest == pytest.approx(4 / 3)


def test_numbers_beyond_floats_are_shown():
    assert finding(exp(1000 * t) <= 1, RUN).violation.observed.endswith("e+1302")


def test_the_premise_is_counted_and_one_that_never_held_is_no_pass():
    sometimes = finding((x(r) > 0) >> (x(r) <= 8), RUN)
    assert (sometimes.held, sometimes.cases, sometimes.nearest) == (2, 3, 0.5)
    never = check_run(stating((x(r) > 9) >> (x(r) < 0)), RUN)
    assert not never and "never held" in str(never)


def test_a_run_may_have_no_rounds():
    assert finding(Eq(Total(x(r), r), 0) & Eq(w(t, i), 1), {t: 0, k: 2, x: [], w: [[1, 1]]}).passed


def test_rounding_does_not_decide_a_premise():
    assert not finding((x(r) > 3 * a) >> (x(r) > 1), {t: 1, a: Fraction(1, 10), x: [0.1 + 0.2]}).violation


def test_an_overflow_or_an_undefined_term_is_no_pass():
    assert finding(x(r) <= 1, {t: 1, x: [np.inf]}).violation
    assert finding(log(x(r)) <= 9, RUN).violation.observed == "nan"


@pytest.mark.parametrize("claim", [Mean(x(r)) <= 9, x(r - 1) <= 9], ids=str)
def test_what_cannot_be_evaluated_is_no_pass(claim):
    found = finding(claim, RUN)
    assert found.skipped and not found.passed


def test_a_binomial_hypothesis_gives_exact_tails():
    law, run = Binomial(X, n, a, 0), {n: 10, a: Fraction(1, 2), X: 0}
    assert finding(Eq(Pr(Rational(3, 10) >= X), Rational(176, 1024)), run, law).passed
    assert finding(Eq(Pr(Rational(3, 10) > X), Rational(56, 1024)), run, law).passed
    assert finding(Eq(Mean(X**2) - a**2, a * (1 - a) / n), run | {n: 10**6}, law).passed
    assert finding(Pr(a >= X) <= Rational(1, 2), run, law).violation


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ({t: 3}, "no value for x"),
        ({t: 3, x: [1.0]}, r"x has shape \(1,\)"),
        ({t: 2.5, x: [1, 2]}, "not one whole number"),
        ({t: 2, x: ["1", "2"]}, "not a number"),
        ({t: 2, x: [0, np.nan]}, "holds NaN"),
        ([1, 2], "must be a dict"),
    ],
)
def test_a_bad_run_names_the_cause(run, message):
    with pytest.raises(InputError, match=message):
        check_run(stating(x(r) <= 9), run)


total = define("total", Total(x(r), r))
growth = Lemma("Growth", given=[t >= 1, Assumption("bounded", Abs(x(r)) <= a)])
growth.conclude(total <= a * t, label="sum")


def runs(clip, least=1):
    return st.lists(st.integers(-9, 9), min_size=least).map(
        lambda steps: {"t": len(steps), "a": 2, "x": [clip(s) for s in steps]}
    )


test_a_sound_implementation = lemma_test(growth, runs(lambda step: max(-2, min(step, 2))), examples=30)


def test_a_planted_bug_is_found_and_shrunk():
    checked = check_runs(growth, runs(lambda step: max(-2, min(step, 3))))
    assert checked.counterexample == {"t": 1, "a": 2, "x": [3]}
    assert [(each.name, each.violation.observed) for each in checked.findings] == [
        ("bounded", "3"),
        ("Growth: sum", "3"),
    ]


def test_the_pytest_form_fails_too():
    with pytest.raises(pytest.fail.Exception, match="smallest run"):
        lemma_test(growth.conclusions[0], runs(abs))("Growth: sum")


def test_runs_outside_the_hypotheses_are_no_pass():
    with pytest.warns(UserWarning, match="left out"):
        checked = check_runs(growth, st.just({t: 0, a: 1, x: []}))
    assert not checked.passed and checked.counterexample is None


def test_what_is_the_codes_duty_never_selects_runs():
    share = quantity("share")
    duties = [Assumption("enough", n >= 1 / a, duty="algorithm"), Assumption("fresh", Binomial(share, n, a))]
    lemma = stating(Pr(share > 1) <= 0, a > 0, *duties)

    def standings(run):
        return [line.split()[0] for line in str(check_run(lemma, {a: 0.5, **run})).splitlines()[:2]]

    assert standings({n: 1, share: 0}) == ["FAILS", "undecided"]
    assert standings({n: 2, share: -7}) == ["holds", "FAILS"]


def test_a_run_that_breaks_a_hypothesis_of_no_stated_duty_is_not_dropped_in_silence():
    with pytest.warns(UserWarning, match="runs broke t >= 1"):
        assert check_runs(growth, runs(lambda step: 0, 0)).left_out["t >= 1"] > 0
