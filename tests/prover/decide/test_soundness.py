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
from pacproof.prover.decide import prove
from pacproof.prover.decide.kernel import calculus, rules
from pacproof.prover.decide.kernel.boxes import subdivide
from pacproof.prover.decide.kernel.calculus import End
from pacproof.prover.decide.kernel.goal import Facts, Goal, Proof, Step
from pacproof.prover.decide.kernel.logic import conjuncts
from pacproof.prover.decide.kernel.poly import ONE, ZERO, Atom, Kind, number
from pacproof.prover.decide.kernel.translate import holds_at, translate
from pacproof.prover.decide.search import numeric, preparation, proofs
from pacproof.prover.decide.search.proofs import Search
from pacproof.prover.decide.search.witness import Finder

X = Atom.of(Kind.REAL, name="x")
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
        ("1/x^2 > 2", "-1 <= x <= 1/2", lambda goal: subdivide(goal, 500)),
    ],
)
def test_a_misapplied_rule_leaves_a_premise_that_cannot_be_proved(claim, assume, rule):
    with np.errstate(all="ignore"):
        step = rule(goal_of(claim, assume))
        assert step is None or not all(Search().attempt(premise, 5) for premise in step.premises)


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


@pytest.mark.parametrize("point", [{}, {X: ONE}, {X: X.poly}])
def test_the_kernel_rejects_a_forged_witness(monkeypatch, point):
    monkeypatch.setattr(Finder, "glance", lambda _: point)
    assert "kernel rejected" in prove("exp(x) <= 1 + x + x^2", "x <= 1").reason
