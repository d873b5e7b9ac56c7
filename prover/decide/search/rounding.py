"""From an approximate point to an exact one that is as simple as possible."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import ceil, floor
from typing import Any

from flint import arb, ctx

from pacproof.prover.decide.kernel.balls import ball, enclose, exact
from pacproof.prover.decide.kernel.functions import Rewriter, ceiling, exp
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, Poly, number
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.search.sampling import Draw, Plan

Point = dict[Atom, Poly]
DIGITS = (-1, 0, 1, 2, 3, 4, 5, 7, 9, 12, 15, 25, 45, 70)  # that a value shares with the approximate one
PRECISION = 400
BLUR = Fraction(1, 2**330)  # well above the error of a bound at that precision
LARGEST = arb(10) ** 1000  # beyond it, or its reciprocal, a value is written as exp(...)


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The roundest integer in the interval or, if there is none, the fraction with the least denominator."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest(-high, -low)
    if ceil(low) <= high:
        unit = 10 ** len(str(floor(high)))
        while ceil(low / unit) * unit > high or (unit > 1 and ceil(low) < 10):
            unit //= 10
        return Fraction(ceil(low / unit) * unit)
    p, q, last_p, last_q = 1, 0, 0, 1
    while ceil(low) > high:
        whole = floor(low)
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        low, high = 1 / (high - whole), 1 / (low - whole)
    return Fraction(ceil(low) * p + last_p, ceil(low) * q + last_q)


def exact_point(
    plan: Plan, near: Mapping[Atom, Any], accept: Callable[[Point], bool], levels: int | None
) -> Point | None:
    """An accepted point, with as few digits of `near` as each variable can do with."""
    tried: set[tuple[Poly, ...]] = set()

    def attempt(digits: dict[Atom, int]) -> Point | None:
        try:
            with ctx.workprec(PRECISION):
                point = _rounded(plan, near, digits)
        except Intractable:
            return None
        if (key := tuple(point.values())) in tried:
            return None
        tried.add(key)
        return point if accept(point) else None

    for level, count in enumerate(DIGITS[:levels]):
        if (best := attempt(digits := dict.fromkeys(near, count))) is None:
            continue
        for draw in plan.draws:
            for fewer in () if draw.fixed else DIGITS[:level]:
                if (better := attempt({**digits, draw.x: fewer})) is not None:
                    best, digits[draw.x] = better, fewer
                    break
        return best
    return None


def _rounded(plan: Plan, near: Mapping[Atom, Any], digits: Mapping[Atom, int]) -> Point:
    point: Point = {}
    balls: dict[Atom, Any] = {}
    for draw in plan.draws:
        point[draw.x] = _value(draw, arb(near[draw.x]).mid(), digits[draw.x], point, balls)
        balls[draw.x] = enclose(point[draw.x], {})
    return point


def _value(draw: Draw, target: Any, digits: int, point: Point, balls: dict[Atom, Any]) -> Poly:
    if draw.fixed:
        return Rewriter(Signs(), point)(draw.bounds[0].value)
    ends = [(bound, enclose(bound.value, balls)) for bound in draw.bounds]
    for bound, end in ends:
        if (end - target) * bound.side > 0:
            target = end.mid()
    if not target.is_finite():
        raise Intractable("a value is not finite")
    if abs(target) > LARGEST or 0 < abs(target) < 1 / LARGEST:
        value = _extreme(target, digits)
        return ceiling(value, Signs()) if draw.x.kind is Kind.INTEGER else value
    centre = exact(target)
    radius = abs(centre) * Fraction(9, 10) ** (digits >= 0) / Fraction(10) ** digits or Fraction(10) ** -digits
    low, high = centre - radius, centre + radius
    if draw.x.kind is Kind.INTEGER:
        low, high = min(low, centre - 1 + BLUR), max(high, centre + 1 - BLUR)
    closed = []
    for bound, end in ends:
        if end.is_finite() and (end.is_zero() or 1 / LARGEST < abs(end) < LARGEST):
            at = exact(end)
            blur = abs(at) * BLUR or (min(radius, Fraction(1)) * BLUR if bound.strict else 0)
            at += blur * bound.side * (1 if bound.strict else -1)
            low, high = (max(low, at), high) if bound.side > 0 else (low, min(high, at))
            closed += [] if bound.strict else [(abs(at - centre), bound.value)]
    if low > high or (draw.x.kind is Kind.INTEGER and ceil(low) > high):
        raise Intractable("the bounds cross")
    if closed and draw.x.kind is Kind.REAL and high - low <= abs(centre) * BLUR * 4:
        return Rewriter(Signs(), point)(min(closed, key=lambda pair: pair[0])[1])
    return number(simplest(low, high))


def _extreme(target: Any, digits: int) -> Poly:
    size = abs(target).log()
    if abs(size) > LARGEST:
        raise Intractable("a value is too large to write down")
    # Away from 1, since a value this far out is usually just past a bound.
    centre = exact(size * ball(1 + BLUR))
    ends = sorted((centre, centre * (1 + Fraction(10) ** -digits)))
    return exp(number(simplest(*ends))) * (1 if target > 0 else -1)
