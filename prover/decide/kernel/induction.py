"""The rules for whole numbers: induction, and what is known of factorials."""

from collections.abc import Mapping
from fractions import Fraction

from pacproof.prover.decide.kernel.functions import apply, divide, exp, log, power
from pacproof.prover.decide.kernel.goal import Facts, Goal, Step, rewritten
from pacproof.prover.decide.kernel.logic import (
    TRUE,
    Literal,
    compare,
    domain,
    negation,
    variables_of,
)
from pacproof.prover.decide.kernel.poly import PI, Atom, Kind, Poly, product
from pacproof.prover.decide.kernel.rules import always_defined, fresh, replaced


def induction(goal: Goal, moves: Mapping[Atom, int]) -> Step | None:
    """Take a counterexample from which the moves lead to no other. There is one, since a bound is in their way.

    So after the moves a fact fails, which is a base case; or the claim is undefined, which is another; or it holds.
    """
    if not isinstance(claim := goal.claim, Literal) or not all(x.is_variable for x in moves):
        return None
    facts = Facts.of(f for f in goal.facts.formulas if isinstance(f, Literal) or variables_of(f).isdisjoint(moves))
    ends = (b for x, move in moves.items() for b in facts.bounds(x) if b.side * move < 0)
    if not any(end.value.variables.isdisjoint(moves) for end in ends):
        return None
    moved = [fact for fact in facts.formulas if not variables_of(fact).isdisjoint(moves)]
    if not all(isinstance(fact, Literal) for fact in moved):
        return None
    earlier = {x: x.poly + move for x, move in moves.items()}
    tests = [test for fact in moved if isinstance(fact, Literal) for test in (*domain(fact.poly), fact)]
    premises = []
    for test in dict.fromkeys([*tests, *domain(claim.poly)]):  # each is defined once those before it hold
        if (there := facts.signs.settle(rewritten(test, facts.signs, earlier))) != TRUE:
            premises.append(Goal.of(facts.plus(negation(there)), claim))
            facts = facts.plus(there)
    roles = ("the base",) * len(premises) + ("the step",)
    premises.append(Goal.of(facts.plus(rewritten(claim, facts.signs, earlier)), claim))
    reason = "induction, from " + " and ".join(f"{{{2 * n}}} to {{{2 * n + 1}}}" for n in range(len(moves)))
    return Step(goal, reason, tuple(each for x in moves for each in (earlier[x], x.poly)), tuple(premises), roles)


def _rising(u: Poly, count: int) -> Poly:
    """(u + count)!/u!"""
    return product(u + step for step in range(1, count + 1))


def recurrence(goal: Goal, larger: Atom, smaller: Atom) -> Step | None:
    """(u + 1)! = (u + 1) u!"""
    if {larger.kind, smaller.kind} != {Kind.FACTORIAL} or not always_defined(goal, smaller):
        return None
    if not isinstance(count := (larger.argument - smaller.argument).rational, int) or count < 1:
        return None
    value = smaller.poly * _rising(smaller.argument, count)
    return Step(goal, "{0} = {1}", (larger.poly, value), (replaced(goal, {larger: value}),))


def stirling(goal: Goal, factorial: Atom, shift: int = 0) -> Step | None:
    """u! = sqrt(2 pi u) (u/e)^u exp(r), where 1/(12u) - 1/(360u^3) < r < 1/(12u), for every real u > 0.

    It is taken at `shift` above the argument, where it is more exact, and brought back by the recurrence.
    """
    if factorial.kind is not Kind.FACTORIAL or not always_defined(goal, factorial) or shift < 0:
        return None
    u, signs = factorial.argument + shift, goal.facts.signs
    if not shift and signs.strict_sign(u) <= 0:
        return None
    r, most = fresh(goal, Kind.REAL, "r").poly, power(u * 12, -1)
    value = exp(u * log(u, signs) - u + log(PI.poly * u * 2, signs) * Fraction(1, 2) + r)
    value = divide(value, _rising(factorial.argument, shift))
    added = [compare(most - r, ">"), compare(r - most + power(u, -3) * Fraction(1, 360), ">")]
    reason = "Stirling's series, with remainder {0}, for {1}"
    return Step(goal, reason, (r, factorial.poly), (replaced(goal, {factorial: value}, *added),))


def wendel(goal: Goal, factorial: Atom, u: Poly) -> Step | None:
    """The logarithm of the factorial is convex: (u + s)^s <= (u + s)!/u! <= (u + 1)^s, for u >= 0 and 0 <= s <= 1.

    For s >= 1 the bounds change places, and at s = 0 they meet.
    """
    s, signs = factorial.argument - u, goal.facts.signs
    if factorial.kind is not Kind.FACTORIAL or not always_defined(goal, factorial) or domain(u):
        return None
    if not u.variables <= variables_of(goal.claim, *goal.facts.formulas):
        return None
    side = -1 if s.is_integer else signs.weak_sign(-s + 1)
    if not side or signs.strict_sign(u + s) <= 0 or any(signs.weak_sign(each) <= 0 for each in (u, s)):
        return None
    r = fresh(goal, Kind.REAL, "r").poly
    added = [compare(gap * side, ">=") for gap in (r - s * log(u + s, signs), s * log(u + 1, signs) - r)]
    value = apply(Kind.FACTORIAL, [u], signs) * exp(r)
    reason = "Wendel's bounds on {0}, where {1} = {2}"
    return Step(goal, reason, (r, factorial.poly, value), (replaced(goal, {factorial: value}, *added),))
