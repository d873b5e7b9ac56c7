"""Branch and bound: a term is positive on a box if rigorous bounds show it on each of many small boxes."""

from fractions import Fraction
from typing import Any

from flint import arb, arb_series, ctx

from pacproof.prover.decide.kernel.balls import ball, enclose
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.functions import derivative
from pacproof.prover.decide.kernel.goal import Goal, Step, is_simple
from pacproof.prover.decide.kernel.logic import Literal
from pacproof.prover.decide.kernel.poly import Atom, Poly, Rational

PRECISION = 192  # bits: room for a margin of 1e-40
TAYLOR_TERMS = 7  # in one variable; more would cost as much as the boxes that they save

Box = dict[Atom, tuple[Rational, Rational]]


def subdivide(goal: Goal, most: int) -> Step | None:
    """Gives up after `most` boxes."""
    claim = goal.claim
    if not (isinstance(claim, Literal) and claim.is_inequality and claim.poly.variables):
        return None
    f = claim.poly
    whole = {x: goal.facts.signs.range(x.poly)[:2] for x in sorted(f.variables)}
    if any(isinstance(end, float) for ends in whole.values() for end in ends):
        return None
    slopes = {x: derivative(f, x) for x in whole}
    constraints = [
        fact.poly
        for fact in goal.facts.forms
        if fact.comparison != "!=" and not is_simple(fact) and fact.poly.variables <= f.variables
    ]
    pending: list[Box] = [whole]
    with ctx.workprec(PRECISION):
        for count in range(most):
            if not pending:
                return Step(goal, "interval arithmetic (Arb) on {0} boxes", (count,))
            seconds_left()
            box = pending.pop()
            balls = {x: ball(low).union(ball(high)) for x, (low, high) in box.items()}
            if any(enclose(constraint, dict(balls)) < 0 for constraint in constraints):
                continue
            centre = {x: value.mid() for x, value in balls.items()}
            if not constraints and enclose(f, dict(centre)) <= 0:
                return None
            if x := _undecided(f, slopes, balls, centre):
                low, high = box[x]
                middle = _middle(low, high)
                pending += [{**box, x: (low, middle)}, {**box, x: (middle, high)}]
    return None


def _undecided(f: Poly, slopes: dict[Atom, Poly], balls: dict[Atom, Any], centre: dict[Atom, Any]) -> Atom | None:
    """None if `f` is positive on the box, and otherwise the variable to split."""
    values = dict(balls)
    direct = enclose(f, values)
    if direct > 0:
        return None
    widest = max(balls, key=lambda x: float(balls[x].rad() / (abs(centre[x]) + balls[x].rad())))
    if not direct.is_finite():
        return widest
    if len(balls) == 1:
        return None if _taylor(f, widest, balls[widest]) > 0 else widest
    changes = {x: enclose(slopes[x], values) * (balls[x] - centre[x]) for x in balls}
    if sum(changes.values(), enclose(f, dict(centre))) > 0:
        return None
    finite = all(change.is_finite() for change in changes.values())
    return max(changes, key=lambda x: float(changes[x].rad())) if finite else widest


def _taylor(f: Poly, x: Atom, span: Any) -> Any:
    """Taylor's polynomial at the centre, with Lagrange's remainder."""

    def coefficients(at: Any) -> list[Any]:
        series = enclose(f, {x: arb_series([at, 1], prec=TAYLOR_TERMS + 1)})
        return [series[n] if n < series.prec else arb("nan") for n in range(TAYLOR_TERMS + 1)]

    try:
        result, lower = coefficients(span)[TAYLOR_TERMS], coefficients(span.mid())[:TAYLOR_TERMS]
    except (ValueError, ZeroDivisionError):
        return arb("nan")
    for coefficient in reversed(lower):
        result = result * (span - span.mid()) + coefficient
    return result


def _middle(low: Rational, high: Rational) -> Rational:
    """Halves the orders of magnitude while there are many."""
    if high < 0:
        return -_middle(-high, -low)
    if low > 0 and high > 16 * low:
        return low * (1 << int(Fraction(high, low)).bit_length() // 2)
    return Fraction(low + high, 2)
