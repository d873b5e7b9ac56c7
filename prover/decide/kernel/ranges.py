"""Interval arithmetic with exact ends, which may be open or infinite."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, inf
from typing import Any, NamedTuple

from flint import arb, ctx

from pacproof.prover.decide.kernel.balls import ball, exact
from pacproof.prover.decide.kernel.factors import CACHED
from pacproof.prover.decide.kernel.poly import Rational, bits, tidy

End = Any  # a Rational, or one of the two infinite floats
PRECISION = 40  # bits of an irrational end: short numbers keep z3 quick, and close calls go to Arb itself
HUGE = 2**512  # an irrational end is rounded outward to 0, to this or its reciprocal, or to infinity


class Range(NamedTuple):
    low: End = -inf
    high: End = inf
    low_open: bool = True
    high_open: bool = True

    @staticmethod
    def point(value: Rational) -> Range:
        return Range(value, value, False, False)

    @property
    def positive(self) -> bool:
        return bool(self.low > 0 or (self.low == 0 and self.low_open))

    @property
    def negative(self) -> bool:
        return bool(self.high < 0 or (self.high == 0 and self.high_open))

    @property
    def empty(self) -> bool:
        return bool(self.low > self.high or (self.low == self.high and (self.low_open or self.high_open)))

    def meet(self, other: Range) -> Range:
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, high_closed = min((self.high, not self.high_open), (other.high, not other.high_open))
        return Range(low, high, low_open, not high_closed)

    def plus(self, other: Range) -> Range:
        low = -inf if _infinite(self.low) or _infinite(other.low) else self.low + other.low
        high = inf if _infinite(self.high) or _infinite(other.high) else self.high + other.high
        return Range(low, high, self.low_open or other.low_open, self.high_open or other.high_open)

    def scaled(self, factor: Rational) -> Range:
        """Times a number other than 0."""
        if factor == 1:
            return self
        low, high = _times(self.low, factor), _times(self.high, factor)
        if factor > 0:
            return Range(low, high, self.low_open, self.high_open)
        return Range(high, low, self.high_open, self.low_open)

    def times(self, other: Range) -> Range:
        corners = [
            (_times(a, b), (a_open or b_open) and (a_open or a != 0) and (b_open or b != 0))
            for a, a_open in ((self.low, self.low_open), (self.high, self.high_open))
            for b, b_open in ((other.low, other.low_open), (other.high, other.high_open))
        ]
        low, low_open = min(corners)
        high, high_closed = max((value, not is_open) for value, is_open in corners)
        return Range(low, high, low_open, not high_closed)

    def larger(self, other: Range) -> Range:
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, high_closed = max((self.high, not self.high_open), (other.high, not other.high_open))
        return Range(low, high, low_open, not high_closed)

    def integers(self) -> Range:
        """The narrowest range with the same integers."""
        low, high = self.low, self.high
        if not _infinite(low):
            low = floor(low) + 1 if self.low_open else ceil(low)
        if not _infinite(high):
            high = ceil(high) - 1 if self.high_open else floor(high)
        return Range(low, high, _infinite(low), _infinite(high))

    def ceiling(self) -> Range:
        return Range(self.low, self.high if _infinite(self.high) else ceil(self.high), self.low_open, False).integers()


POSITIVE, NONNEGATIVE = Range(0, inf), Range(0, inf, False)
PI = Range(Fraction(314159265358979, 10**14), Fraction(314159265358980, 10**14))


def _infinite(end: End) -> bool:
    return isinstance(end, float)


def _times(a: End, b: End) -> End:
    if not a or not b:
        return 0
    if _infinite(a) or _infinite(b):
        return inf if (a > 0) == (b > 0) else -inf
    return a * b


def _image(source: Range, function: Callable[[Any], Any], exactly: Callable[[End], End | None]) -> Range:
    """The image under a strictly increasing function, whose value `exactly` gives where it can."""

    def end(value: End, side: int) -> End:
        if (known := exactly(value)) is not None:
            return known
        with ctx.workprec(PRECISION):
            found = function(ball(value))
            found = found.lower() if side < 0 else found.upper()
        if not found.is_finite():
            return side * inf
        sign = 1 if found > 0 else -1
        if abs(found) > HUGE:
            return side * inf if sign == side else sign * HUGE
        if abs(found) < ball(Fraction(1, HUGE)):
            return Fraction(side, HUGE) if sign == side or found.is_zero() else 0
        return tidy(exact(found))

    low, high = end(source.low, -1), end(source.high, 1)
    return Range(low, high, source.low_open or _infinite(low), source.high_open or _infinite(high))


@lru_cache(CACHED)
def exp_range(source: Range) -> Range:
    return _image(source, lambda x: x.exp(), {-inf: 0, 0: 1, inf: inf}.get).meet(POSITIVE)


@lru_cache(CACHED)
def log_range(source: Range) -> Range:
    source = source.meet(POSITIVE)
    return Range() if source.empty else _image(source, lambda x: x.log(), {0: -inf, 1: 0, inf: inf}.get)


@lru_cache(CACHED)
def arctan_range(source: Range) -> Range:
    return _image(source, lambda x: x.atan(), {-inf: -PI.high / 2, 0: 0, inf: PI.high / 2}.get)


@lru_cache(CACHED)
def erfc_range(source: Range) -> Range:
    return _image(source.scaled(-1), lambda x: (-x).erfc(), {-inf: 0, 0: 1, inf: 2}.get).meet(Range(0, 2))


@lru_cache(CACHED)
def lambertw_range(source: Range) -> Range:
    return _image(source, lambda x: x.lambertw(), {-inf: -inf, 0: 0, inf: inf}.get).meet(Range(-1, inf, False))


@lru_cache(CACHED)
def wave_range(source: Range, cosine: bool) -> Range:
    """Between the values at the ends, unless a crest or a trough may lie between them."""
    if _infinite(source.low) or _infinite(source.high) or max(-source.low, source.high) > 2**PRECISION:
        return Range(-1, 1, False, False)
    with ctx.workprec(2 * PRECISION):
        ends = [ball(source.low), ball(source.high)]
        values = [end.cos() if cosine else end.sin() for end in ends]
        first, last = (end / arb.pi() - (0 if cosine else 0.5) for end in ends)  # whole at each turn
        turns = range(ceil(exact(first.lower())), floor(exact(last.upper())) + 1)[:2]
        found = [exact(end) for value in values for end in (value.lower(), value.upper())]
    found += [Fraction(-1 if turn % 2 else 1) for turn in turns]
    unit = 2**PRECISION
    low, high = Fraction(floor(min(found) * unit), unit), Fraction(ceil(max(found) * unit), unit)
    return Range(tidy(max(low, Fraction(-1))), tidy(min(high, Fraction(1))), False, False)


@lru_cache(CACHED)
def power_range(source: Range, exponent: Rational) -> Range:
    """The values of the power where it is defined."""
    sides = [source.meet(POSITIVE if exponent < 0 else NONNEGATIVE)]
    if exponent.denominator == 1:
        sides.append(source.scaled(-1).meet(POSITIVE))
    images = [
        _positive_power(side, exponent).scaled(-1 if mirrored and exponent % 2 else 1)
        for mirrored, side in enumerate(sides)
        if not side.empty
    ]
    if not images:
        return Range()
    low, low_open = min((image.low, image.low_open) for image in images)
    high, high_closed = max((image.high, not image.high_open) for image in images)
    return Range(low, high, low_open, not high_closed)


def _positive_power(source: Range, exponent: Rational) -> Range:
    if exponent < 0:
        low, high = (0 if _infinite(end) else tidy(1 / Fraction(end)) if end else inf for end in source[1::-1])
        source, exponent = Range(low, high, source.high_open, source.low_open), -exponent

    def exactly(end: End) -> End | None:
        if end in (0, 1, inf):
            return end
        return end**exponent if exponent.denominator == 1 and exponent * bits(end) < HUGE.bit_length() else None

    return _image(source, lambda x: x ** ball(exponent), exactly).meet(POSITIVE if source.positive else NONNEGATIVE)
