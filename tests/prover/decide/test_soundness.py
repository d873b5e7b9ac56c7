"""No verdict may disagree with high-precision evaluation, whatever the claim and whatever the search suggests."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.prover.claims.reading import readings
from pacproof.prover.claims.terms import requirements
from pacproof.prover.decide import prove
from pacproof.prover.decide.kernel import calculus, induction, rules, sums, taylor
from pacproof.prover.decide.kernel.balls import constant_sign
from pacproof.prover.decide.kernel.boxes import subdivide
from pacproof.prover.decide.kernel.calculus import End
from pacproof.prover.decide.kernel.goal import Facts, Goal, Proof, Step
from pacproof.prover.decide.kernel.jensen import jensen
from pacproof.prover.decide.kernel.logic import atoms_of, conjuncts
from pacproof.prover.decide.kernel.poly import INDEX, ONE, ZERO, Atom, Kind, number
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.translate import holds_at, translate
from pacproof.prover.decide.questions import entailment
from pacproof.prover.decide.search import numeric, preparation, proofs
from pacproof.prover.decide.search.proofs import Search
from pacproof.prover.decide.search.witness import Finder

X, Y, Z = (Atom.of(Kind.REAL, name=name) for name in "xyz")
K, N = (Atom.of(Kind.INTEGER, name=name) for name in "kn")
VALUES = [
    Fraction(text)
    for text in [
        "-20",
        "-2",
        "-1",
        "-1/2",
        "-1/1000",
        "0",
        "1/1000",
        "1/3",
        "1/2",
        "999/1000",
        "1",
        "3/2",
        "2",
        "3",
        "30",
    ]
]
RANGES = ["{0} > 0", "{0} >= 0", "{0} >= 1", "0 < {0} < 1", "-1 <= {0} <= 2", "{0} < 0", "{0} > -30"]
GUARDED = [("x < 0", "sqrt(x)"), ("x <= 0", "log(x)"), ("x == 0", "1/x"), ("x > y", "(y - x)^(1/3)")]
SHAPES = [
    *["({}+{})", "({}+{})", "({}-{})", "({}*{})", "({}*{})", "({}/{})", "({})^({})", "max({},{})"],
    *["exp({})", "log({})", "log(1+{})", "sqrt({})", "({})^2", "({})^(-1/3)", "abs({})", "ceil({})", "floor({})"],
    *["sin({})", "cos({})", "arctan({})", "erf({})", "lambertw({})"],
]


def read(*text):
    return readings(*text)[0][:2]


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def term(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice(["x", "x", "x", "y", "y", "1", "2", "1/2", "E"])
    return rng.choice(SHAPES).format(term(rng, depth - 1), term(rng, rng.randrange(depth)))


@seeded(150)
@given(st.integers(0, 2**32))
def test_verdicts_on_generated_claims_agree_with_mpmath(holds, seed):
    rng = random.Random(seed)
    claim = f"{term(rng, 3)} {rng.choice(['<', '<=', '>=', '>'])} {term(rng, 2)}"
    assume = ", ".join(rng.choice(RANGES).format(name) for name in "xy")
    if rng.random() < 0.4:
        guard, guarded = rng.choice(GUARDED)
        assume += f", {guard} or {guarded} {rng.choice('<>')} {rng.choice(['1', 'y', 'x + y'])}"
    decision = prove(claim, assume, seconds=0.5)
    if decision.verdict == "refuted":
        assert holds(assume, decision.witness)
        assert not holds(claim, decision.witness)
    if decision.verdict == "proved":
        for x, y in product(VALUES, VALUES[::2]):
            point = {"x": x, "y": y}
            assert (
                not holds(assume, point) or holds(claim, point) or (holds(claim, point) is None and abs(x) + abs(y) > 9)
            )


SUMMANDS = [
    *["1/i", "1/i^2", "i", "1", "x^i", "x^i/i!", "1/sqrt(i)", "log(i)", "1/(i - 2)", "1/(i*(i + 1))", "(-1)^i"],
    *["binomial(n, i)", "binomial(n, i)*x^i", "1 - x/i", "1/2^i", "i/n"],
]
COUNTS = [
    *["n!", "(n + 1)!", "(n - k)!", "binomial(n, k)", "binomial(2*n, n)", "2^n", "n^k", "n", "k", "n^2", "log(n + 1)"],
    *["1", "2", "0", "exp(x)", "1/(1 - x)", "(1 + x)^n", "2*sqrt(n)"],
]


def count(rng):
    if rng.random() < 0.4:
        limits = f"{rng.choice(['0', '1', '1', '2', 'k'])}, {rng.choice(['n', 'n', 'n - 1', 'k', '2*n'])}"
        return f"{rng.choice(['sum', 'sum', 'prod'])}({rng.choice(SUMMANDS)}, i, {limits})"
    return f" {rng.choice('+-**/')} ".join(rng.sample(COUNTS, rng.choice([1, 1, 2])))


@seeded(40)
@given(st.integers(0, 2**32))
def test_verdicts_on_generated_sums_agree_with_mpmath(holds, seed):
    rng = random.Random(seed)
    claim = f"{count(rng)} {rng.choice(['<', '<=', '>=', '>'])} {count(rng)}"
    assume = f"n >= {rng.randrange(4)}, {rng.randrange(2)} <= k <= n, {rng.choice(RANGES).format('x')}"
    decision = prove(claim, assume, integer="n k", seconds=0.5)
    if decision.verdict == "refuted":
        assert holds(assume, decision.witness)
        assert not holds(claim, decision.witness)
    if decision.verdict == "proved":
        for n, k, x in product((0, 1, 2, 3, 4, 9), (0, 1, 2, 4), VALUES[1::2]):
            point = {"n": n, "k": k, "x": x}
            assert not holds(assume, point) or holds(claim, point), claim


# Each is tight at the point, so that any nudge makes it false there.
TIGHT = [
    ("exp(x) - 1 - x - x^2/2 - x^3/6", "x > -5"),
    ("x/E - log(x)", "x > 0"),
    ("1/x - log(1 + 1/x)", "x > 0"),
    ("-x*log(x)", "0 < x < 1"),
    ("x*log(x/y) - x + y", "x > 0, y > 0"),
    ("1 - y*x - (1 - y)^x", "0 < y < 1, 0 <= x <= 1"),
    ("sqrt(x) + sqrt(y) - sqrt(x + y)", "x >= 0, y >= 0"),
    ("2*x - ceil(x)", "x >= 1/2"),
    ("sin(x) - 2*x/pi", "0 <= x <= pi/2"),
    ("arctan(x) + 1/x - pi/2", "x > 0"),
    ("exp(-x^2) - erfc(x)", "x >= 0"),
    ("log(x) - lambertw(x)", "x >= E"),
    ("sqrt(x) - gamma(x + 1/2)/gamma(x)", "x > 0"),
    ("1 + log(n) - sum(1/i, i, 1, n)", "n >= 1, n integer"),
    ("2 - sum(i/2^i, i, 1, n)", "n >= 0, n integer"),
    ("1/n - sum(1/i^2, i, n + 1, inf)", "n >= 1, n integer"),
    ("exp(x) - sum(x^i/i!, i, 0, n)", "x > 0, n >= 0, n integer"),
    ("x^(n + 1)/(1 - x) + log(1 - x) + sum(x^i/i, i, 1, n)", "0 < x < 1, n >= 0, n integer"),
    ("x/(y + z) + y/(z + x) + z/(x + y) - 3/2", "x > 0, y > 0, z > 0"),
    ("binomial(n, k) - (n/k)^k", "1 <= k <= n, k, n integer"),
]


@seeded(16)
@given(st.sampled_from(TIGHT), st.integers(1, 25))
def test_a_nudge_makes_a_tight_claim_false(holds, tight, digits):
    gap, assume = tight
    decision = prove(f"{gap} >= 10^-{digits}", assume, seconds=1)
    assert decision.verdict != "proved"
    assert decision.verdict == "unknown" or holds(f"{gap} >= 10^-{digits}", decision.witness) is False


@pytest.mark.parametrize(("guard", "guarded"), GUARDED)
def test_a_term_in_one_alternative_says_nothing_about_the_other(guard, guarded):
    assert prove(f"not {guard}", f"{guard} or {guarded} > 1", seconds=60).verdict == "refuted"


def goal_of(claim, assume):
    facts, statement = read(claim, assume)
    return Goal.of(Facts.of(map(translate, facts)), conjuncts(translate(statement))[-1])


def last(goal, kind=None):
    return [atom for atom in atoms_of(goal.claim) if atom.kind in ([kind] if kind else (Kind.SUM, Kind.SERIES))][-1]


def compared(goal, side, *series):
    return sums.compare_series(goal, last(goal), side, ONE, *series)


def expanded(goal, name):
    return taylor.taylor(goal, last(goal), name, X.poly, ONE, 0)


@pytest.mark.parametrize(("gap", "assume"), TIGHT)
def test_a_search_that_is_blind_to_sample_points_proves_nothing_false(monkeypatch, gap, assume):
    with np.errstate(all="ignore"):
        assert Search().attempt(goal_of(f"{gap} >= 0", assume), 8)
        for module in (proofs, preparation):
            monkeypatch.setattr(module, "plausible", lambda goal: True)
        monkeypatch.setattr(numeric.Points, "signs", lambda points, poly: np.zeros(points.count, int))
        assert not Search().attempt(goal_of(f"{gap} >= 1e-9", assume), 8, patience=15)


@pytest.mark.parametrize(
    ("claim", "assume", "rule"),
    [
        ("1 - 1/x >= 0", "x >= -1, x != 0", lambda goal: calculus.monotone(goal, X, End(-ONE))),  # across a pole
        ("x^2 > 0", "x >= 0", lambda goal: calculus.monotone(goal, X, End(ZERO), strictly=True)),
        ("log(x) >= 0", "x > 0", lambda goal: calculus.monotone(goal, X, End(ZERO, 1))),
        ("exp(x) >= 1", "x < 5", lambda goal: calculus.monotone(goal, X, End(ZERO, 1))),  # no bound of x
        ("x*exp(-x) >= 1/100", "x > 1", lambda goal: calculus.monotone(goal, X, End(None, -1))),
        ("x*(1 - x) >= 0", "0 <= x <= 2", lambda goal: calculus.concave(goal, X, End(ZERO), End(ONE))),
        ("x*(1 - x) > 0", "0 <= x <= 1", lambda goal: calculus.concave(goal, X, End(ZERO), End(ONE), True)),
        ("x >= 1", "x^2 >= 1", lambda goal: rules.both_sides(goal, ONE, 2)),
        ("x >= 0", "x <= 1", lambda goal: rules.scale(goal, X.poly)),
        ("2^n >= 2*n + 1", "n >= 2, n integer", lambda goal: induction.induction(goal, {N: -1})),  # a false base
        ("2^n >= 1", "n <= 5, n integer", lambda goal: induction.induction(goal, {N: -1})),  # no base at all
        (
            "n >= 1",
            "n >= k, k, n integer",
            lambda goal: induction.induction(goal, {N: -1, K: -1}),
        ),  # a bound that moves
        ("n <= 3", "n >= 0, n != 4, n integer", lambda goal: induction.induction(goal, {N: -1})),  # over a gap
        ("1/(3 - n) >= 0", "n >= 0, n integer", lambda goal: induction.induction(goal, {N: -1})),  # over a pole
        ("x <= 1", "x >= 1", lambda goal: rules.combine(goal, goal.facts.formulas[0], ONE, -ONE)),
        ("x > 1", "x >= 1", lambda goal: rules.combine(goal, goal.facts.formulas[0], ONE, ONE)),
        ("x <= y", "x > 0, y > 0", lambda goal: rules.symmetry(goal, X, Y)),
        ("x*y >= 0", "x >= 0", lambda goal: rules.symmetry(goal, X, Y)),
        ("(x-y)*(y-z)*(z-x) >= 0", "x + y + z > 0", lambda goal: rules.symmetry(goal, X, Y, Z)),  # only cyclic
        ("2^n >= 1", "n >= -1, n integer", lambda goal: rules.generalise(goal, last(goal, Kind.EXP))),
        ("x! <= 2^(x - 1)", "1 <= x <= 3", lambda goal: induction.wendel(goal, last(goal, Kind.FACTORIAL), ONE)),
        ("x! >= 2^(x - 1)", "1 <= x <= 3", lambda goal: induction.wendel(goal, last(goal, Kind.FACTORIAL), ONE)),
        ("x! >= x^(x - 1)", "x >= 2", lambda goal: induction.wendel(goal, last(goal, Kind.FACTORIAL), ONE)),
        (
            "1/x + 1/y >= 4/(x + y)",
            "x > 0, x + y > 0, y != 0",
            lambda goal: jensen(goal, -1, [(ONE, X.poly), (ONE, Y.poly)]),
        ),
        (
            "x^2 - y^2/2 >= 2*(x - y/2)^2",
            "x > y, y > 0",
            lambda goal: jensen(goal, 2, [(ONE, X.poly), (-ONE * Fraction(1, 2), Y.poly)]),
        ),
        (
            "sqrt(x) + 1 >= sqrt(2*x + 2)",
            "x > 0",
            lambda goal: jensen(goal, Fraction(1, 2), [(ONE, X.poly), (ONE, ONE)]),
        ),
        ("sum(x^i/i, i, 1, inf) <= 0", "x <= -2", lambda goal: expanded(goal, "log")),  # beyond its radius
        ("sum(2*x^i/i!, i, 0, n) <= exp(x)", "x > 0, n >= 0, n integer", lambda goal: expanded(goal, "exp")),
        ("sum(1, i, 1, n) >= 1", "n >= 0, n integer", lambda goal: sums.peel(goal, last(goal), 1)),  # empty
        (
            "sum(-1, i, 1, n) >= -n",
            "n >= -2, n integer",
            lambda goal: sums.telescope(goal, {last(goal): 1}, -INDEX.poly),
        ),
        ("sum(1/i^2, i, 1, inf) >= 5", "1 > 0", lambda goal: sums.telescope(goal, {last(goal): 1}, -ONE * 5)),
        ("sum(2^i, i, 0, inf) == -1", "1 > 0", lambda goal: compared(goal, 1, "geometric", ONE * 2)),
        ("sum(x^i/i!, i, 0, n) <= exp(x)", "n >= 0, n integer", lambda goal: compared(goal, 1, "exponential", X.poly)),
        ("sum(1/i!, i, 0, n) >= E", "n >= 0, n integer", lambda goal: compared(goal, -1, "exponential", ONE)),
        (
            "prod(i - 3/2, i, 1, n) > 0",
            "n >= 1, n integer",
            lambda goal: sums.product_as_sum(goal, last(goal, Kind.PRODUCT)),
        ),
        ("1/x^2 > 2", "-1 <= x <= 1/2", lambda goal: subdivide(goal, 500)),
    ],
)
def test_a_misapplied_rule_leaves_a_premise_that_cannot_be_proved(claim, assume, rule):
    with np.errstate(all="ignore"):
        step = rule(goal_of(claim, assume))
        assert step is None or not all(Search().attempt(premise, 5) for premise in step.premises)


@pytest.mark.parametrize(
    ("body", "exponent", "converges"),
    [("1/i^2", 2, True), ("1/i", 1, False), ("1/i", 2, False), ("-1/i", 2, False), ("x^i", 2, False)],
)
def test_only_a_series_that_decays_is_shown_to_converge(body, exponent, converges):
    facts, claim = read(f"sum({body}, i, 1, inf) > 0", "0 < x <= 1")
    *_, (_, need) = requirements(claim)
    goal = Goal.of(Facts.of(map(translate, facts)), translate(need))
    step = sums.decays(goal, last(goal, Kind.CONVERGES), number(exponent))
    with np.errstate(all="ignore"):
        assert all(Search().attempt(premise, 5) for premise in step.premises) == converges


@pytest.mark.parametrize("name", taylor.FUNCTIONS)
def test_the_remainder_of_each_expansion_lies_between_its_bounds(name):
    checked = 0
    for x in map(number, filter(None, VALUES)):
        if name not in (*taylor.ENTIRE, "arctan") and not (x.rational < 1 and (name == "log" or x.rational > -1)):
            continue
        rest = taylor.expansion(name, x, ZERO, Signs()).value
        for j in range(5):
            following, _, far, _ = taylor.expansion(name, x, number(j), Signs())
            assert constant_sign(rest - following) * constant_sign(rest - following * far) <= 0
            rest, checked = rest - following, checked + 1
    assert checked >= 30


def test_a_witness_is_checked_on_the_claim_as_written():
    assert holds_at({X: ONE}, read("x/x >= 1")[1])
    assert not holds_at({X: ZERO}, read("x/x >= 1")[1])
    assert not holds_at({Atom.of(Kind.INTEGER, name="n"): number(Fraction(1, 2))}, read("n > 0", [], "n")[1])


def trivial(_):
    return Proof(rules.plain(Goal(Facts(()), translate(read("1 > 0")[1]))))


FORGERIES = {
    "another goal": trivial,
    "a step of no rule": lambda goal: Proof(Step(goal, "trust me")),
    "an altered step": lambda goal: Proof(replace(trivial(goal).step, goal=goal)),
    "an open premise": lambda goal: Proof(rules.forget(goal, [])),
    "the wrong premise": lambda goal: Proof(rules.forget(goal, []), (trivial(goal),)),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_the_kernel_rejects_a_forged_proof(monkeypatch, forgery):
    monkeypatch.setattr(Search, "at_once", lambda _, goal: FORGERIES[forgery](goal))
    decision = prove("x > 1")
    assert decision.verdict == "unknown" and "kernel rejected" in decision.reason


@pytest.mark.parametrize("point", [{}, {X: ONE}, {X: ZERO}])
def test_a_witness_that_is_too_long_to_check_needs_a_proof(monkeypatch, point):
    monkeypatch.setattr(Finder, "glance", lambda _: {N: number(10**6), **point})
    facts, claim = read("sum(1/i, i, 1, n) <= x + log(n)", "n >= 1, x >= 1")
    assert entailment(facts, claim, Search()).verdict == "proved"


@pytest.mark.parametrize("point", [{}, {X: ONE}, {X: X.poly}])
def test_the_kernel_rejects_a_forged_witness(monkeypatch, point):
    monkeypatch.setattr(Finder, "glance", lambda _: point)
    assert "kernel rejected" in prove("exp(x) <= 1 + x + x^2", "x <= 1").reason
