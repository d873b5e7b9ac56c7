"""The rules of calculus, which move one variable along an interval while the others stay fixed."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from pacproof.prover.decide.kernel.forms import Bound
from pacproof.prover.decide.kernel.functions import derivative
from pacproof.prover.decide.kernel.goal import Facts, Goal, Step, rewritten
from pacproof.prover.decide.kernel.limits import limit
from pacproof.prover.decide.kernel.logic import (
    Formula,
    Literal,
    all_of,
    at_least_zero,
    compare,
    domain,
    variables_of,
)
from pacproof.prover.decide.kernel.poly import Atom, Kind, Poly


class End(NamedTuple):
    """The point `value`; or, for side 1 or -1, the limit from above or below at it. No value means infinity."""

    value: Poly | None
    side: int = 0


def without(goal: Goal, x: Atom) -> Facts:
    """What a counterexample is known to satisfy that does not mention `x`."""
    bounds = goal.facts.bounds(x)
    polys = [claim.poly for claim in [goal.claim] if isinstance(claim, Literal)] + [bound.value for bound in bounds]
    known = [*goal.facts.formulas, *(condition for poly in polys for condition in domain(poly))]
    known += [
        at_least_zero(upper.value - lower.value, lower.strict or upper.strict)
        for lower, upper in product(bounds, bounds)
        if lower.side > upper.side
    ]
    return Facts.of(fact for fact in known if x not in variables_of(fact))


def project(goal: Goal, x: Atom) -> Step:
    """Leave a variable out of the facts."""
    return Step(goal, "", premises=(Goal.of(without(goal, x), goal.claim),))


def _inside(x: Atom, bounds: Sequence[Bound]) -> list[Formula]:
    return [compare((x.poly - bound.value) * bound.side, ">") for bound in bounds]


def _at(end: End, f: Poly, x: Atom, facts: Facts, strict: bool) -> Goal:
    """That `f` is defined, or has a limit, at `end`, and is at least 0 there."""
    if end.side:
        return Goal.of(facts, limit(f, x, end.value, end.side, facts, strict))
    assert end.value is not None
    there = rewritten(all_of([*domain(f), Literal(f, ">" if strict else ">=")]), facts.signs, {x: end.value})
    return Goal.of(facts, all_of([*domain(end.value), there]))


def _applies(goal: Goal, x: Atom, ends: Sequence[End]) -> bool:
    """A limit must be at infinity or at a bound that `x` cannot reach."""
    return x.kind is Kind.REAL and all(
        end.side
        if end.value is None
        else x not in end.value.variables and (not end.side or Bound(end.side, end.value, True) in goal.facts.bounds(x))
        for end in ends
    )


def _place(end: End) -> Poly | str:
    return end.value if end.value is not None else "-infinity" if end.side > 0 else "infinity"


def monotone(goal: Goal, x: Atom, anchor: End, strictly: bool = False) -> Step | None:
    """f is least at the anchor, since it never falls on the way from there: the mean value theorem.

    With `strictly` it rises, so f > 0 follows from f >= 0 at an anchor that `x` does not reach.
    """
    claim = goal.claim
    if not (isinstance(claim, Literal) and claim.is_inequality and _applies(goal, x, [anchor])):
        return None
    f, rest, bounds = claim.poly, without(goal, x), goal.facts.bounds(x)
    slope = derivative(f, x)
    premises = [_at(anchor, f, x, rest, claim.strict and not strictly)]
    roles = ["in the limit" if anchor.side else "at {0} = {1}"]
    for side in (anchor.side,) if anchor.side else (1, -1):
        path = [bound for bound in bounds if bound.side == -side]
        if anchor.value is not None:
            if any(rest.signs.weak_sign((anchor.value - bound.value) * side) > 0 for bound in path):
                continue
            path.append(Bound(side, anchor.value))
        rises = all_of([*domain(f, x), Literal(slope * side, ">" if strictly else ">=")])
        premises.append(Goal.of(rest.plus(*_inside(x, path)), rises))
        roles.append("it rises with {0}" if side > 0 else "it falls with {0}")
    if strictly and anchor.value is not None and not anchor.side:
        premises.append(Goal.of(goal.facts.plus(compare(x.poly - anchor.value, "==")), claim))
    reason = "by its derivative in {0}, the difference of the sides is least " + (
        "as {0} tends to {1}" if anchor.side else "at {0} = {1}"
    )
    return Step(goal, reason, (x.poly, _place(anchor)), tuple(premises), tuple(roles))


def concave(goal: Goal, x: Atom, low: End, high: End, strictly: bool = False) -> Step | None:
    """A concave function is least at an end. With `strictly`, it is larger everywhere between open ends."""
    claim, bounds = goal.claim, goal.facts.bounds(x)
    if not (isinstance(claim, Literal) and claim.is_inequality and _applies(goal, x, [low, high])):
        return None
    path = []
    for end, side in ((low, 1), (high, -1)):
        matching = [b for b in bounds if (b.side, b.value) == (side, end.value) and (b.strict or not strictly)]
        if end.side == -side or (end.value is not None and not matching):
            return None
        path += matching
    f, rest = claim.poly, without(goal, x)
    bends = all_of([*domain(f, x), Literal(-derivative(derivative(f, x), x), ">" if strictly else ">=")])
    premises = [_at(end, f, x, rest, claim.strict and not strictly) for end in (low, high)]
    premises.append(Goal.of(rest.plus(*_inside(x, path)), bends))
    roles = ("at {1}", "at {2}", "its second derivative is not positive")
    reason = "the difference of the sides is concave in {0}, so it is least at {1} or at {2}"
    return Step(goal, reason, (x.poly, _place(low), _place(high)), tuple(premises), roles)
