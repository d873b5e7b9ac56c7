"""From an approximate point to an exact one that is as simple as possible."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from math import ceil, floor, inf, isqrt
from typing import Any, NamedTuple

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
SMALL = Fraction(1, 100)  # below it, 1/1000 reads better than 1/634
ORDINARY = 4  # orders of magnitude from 1
LARGEST = arb(10) ** 4000  # beyond it, or its reciprocal, a value is written as exp(...)


class Aim(NamedTuple):
    value: Any  # a ball
    digits: int


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The roundest integer in the interval or, if there is none, the fraction with the least denominator."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest(-high, -low)
    if high < SMALL and ceil(1 / high) <= 1 / low:
        return 1 / simplest(1 / high, 1 / low)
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
    tried: dict[tuple[Poly, ...], Point | None] = {}

    def attempt(aims: dict[Atom, Aim]) -> Point | None:
        try:
            with ctx.workprec(PRECISION):
                point = _rounded(plan, aims)
        except Intractable:
            return None
        if (key := tuple(point.values())) not in tried:
            tried[key] = point if accept(point) else None
        return tried[key]

    def works(aims: dict[Atom, Aim], x: Atom, aim: Aim) -> bool:
        return attempt({**aims, x: aim}) is not None

    for level, count in enumerate(DIGITS[:levels]):
        aims = {x: Aim(arb(value), count) for x, value in near.items()}
        if attempt(aims) is None:
            continue
        for x in (draw.x for draw in plan.draws if not draw.fixed):
            plainer = [Aim(arb(1), -1), *(Aim(aims[x].value, fewer) for fewer in DIGITS[:level])]
            if level or aims[x].value != 1:  # or else it is as plain as can be
                aims[x] = next(filter(partial(works, aims, x), plainer), aims[x])
            aims[x] = _least_extreme(aims[x], partial(works, aims, x))
        return attempt(aims)
    return None


def _least_extreme(aim: Aim, works: Callable[[Aim], bool]) -> Aim:
    """For a very large or small value, the power of ten nearest to 1 that will do, by bisection."""
    size = float(abs(aim.value).log() / arb(10).log())
    if not ORDINARY < abs(size) < inf:
        return aim
    failing, working, ten = 0, ceil(abs(size)), arb(10) if size > 0 else arb(10) ** -1
    while working - failing > 1 + working // 100:
        middle = isqrt(working * (failing + 1)) if working > 4 * failing + 4 else (failing + working) // 2
        candidate = Aim(ten**middle * aim.value.sgn(), 2)
        failing, working, aim = (failing, middle, candidate) if works(candidate) else (middle, working, aim)
    return aim


def _rounded(plan: Plan, aims: Mapping[Atom, Aim]) -> Point:
    point: Point = {}
    balls: dict[Atom, Any] = {}
    for draw in plan.draws:
        point[draw.x] = _value(draw, aims[draw.x].value.mid(), aims[draw.x].digits, point, balls)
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
