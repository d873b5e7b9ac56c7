"""Values of terms at many points at once, each with an estimate of its rounding error."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np
from flint import arb

from pacproof.prover.decide.kernel.balls import ball, enclose
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.logic import All, Formula, Literal
from pacproof.prover.decide.kernel.poly import (
    INDEX,
    REPEATED,
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    bits,
    exponent_of_e,
)

Array = Any  # of floats, or of Arb balls
WIDE_PRECISION = 256
MAX_TERMS, TERMS_A_POINT = 400_000, 100  # of one sum, over all points
SERIES_TERMS = 128
SLOWEST_DECAY = 0.95  # from one doubling of a series' terms to the next; above it, the series may diverge


def _log_gamma(value: float) -> float:
    return math.lgamma(value) if 0 < value < 1e300 else math.nan


def _float(value: Rational) -> float:
    return float(value) if bits(value) < 1000 else float(ball(value))


@dataclass(frozen=True)
class Arithmetic:
    number: Callable[[Rational], Any]
    array: Callable[[Array], Array]  # from floats
    of_ball: Callable[[Any], Any]
    epsilon: float  # a few roundings
    reach: float  # the natural log of the largest size that is sampled
    tameness: float  # the larger it is, the fewer points are of extreme size


FLOATS = Arithmetic(_float, np.asarray, float, 1e-15, 120, 0.8)
WIDE = Arithmetic(ball, np.frompyfunc(arb, 1, 1), lambda value: value, 1e-74, 1e12, 0.2)  # slow, but for any size


def floats(array: Array) -> Array:
    return np.asarray(array, dtype=float)


def ceil(array: Array) -> Array:
    return np.frompyfunc(lambda x: x.mid().ceil(), 1, 1)(array) if array.dtype == object else np.ceil(array)


class Points:
    """Use under `np.errstate(all="ignore")`: what is undefined or overflows becomes NaN, and counts for nothing."""

    def __init__(self, count: int, arithmetic: Arithmetic = FLOATS) -> None:
        self.count, self.arithmetic = count, arithmetic
        self.zeros = arithmetic.array(np.zeros(count))
        self.variables: dict[Atom, tuple[Array, Array]] = {}
        self._known: dict[Atom | Monomial | Poly, tuple[Array, Array]] = {}

    def __getitem__(self, x: Atom) -> Array:
        return self.variables[x][0]

    def where(self, chosen: Array) -> Points:
        points = Points(len(self.zeros[chosen]), self.arithmetic)
        points.variables = {x: (value[chosen], error[chosen]) for x, (value, error) in self.variables.items()}
        return points

    def moved(self, x: Atom, to: Poly) -> Points:
        points = Points(self.count, self.arithmetic)
        points.variables = {**self.variables, x: self.value(to)}
        return points

    def value(self, poly: Poly) -> tuple[Array, Array]:
        if poly not in self._known:
            seconds_left()
            result, error = self.zeros, self.zeros + self._tiny
            for monomial, coefficient in poly.terms.items():
                value, spread = self._product(monomial)
                scale = self.arithmetic.number(coefficient)
                result, error = result + value * scale, error + spread * abs(scale)
            self._known[poly] = result, error
        return self._known[poly]

    def _product(self, monomial: Monomial) -> tuple[Array, Array]:
        if monomial in self._known:
            return self._known[monomial]
        number = self.arithmetic.number
        value = largest = self.zeros + 1
        for atom, exponent in monomial:
            if atom.kind in (Kind.EXP, Kind.FACTORIAL):
                continue
            base, spread = self._atom(atom)
            if exponent == 1:
                value, largest = value * base, largest * (abs(base) + spread)
            else:
                worst = (
                    abs(base) + spread if exponent > 0 else np.where(abs(base) > spread, abs(base) - spread, self.zeros)
                )
                value, largest = value * base ** number(exponent), largest * (worst ** number(exponent) + self._tiny)
        factorials = [(atom, number(exponent)) for atom, exponent in monomial if atom.kind is Kind.FACTORIAL]
        if (power := exponent_of_e(monomial)).terms or factorials:
            base, spread = self.value(power)
            for atom, times in factorials:  # through logs, since a binomial is far smaller than its factorials
                logarithm, slip = self._atom(atom)
                base, spread = base + logarithm * times, spread + slip * abs(times)
            value, largest = value * np.exp(base), (largest + self._tiny) * (np.exp(base + spread) + self._tiny)
        error = abs(largest - abs(value)) + largest * self.arithmetic.epsilon
        self._known[monomial] = value, error
        return value, error

    @property
    def _tiny(self) -> Any:
        return 1e-300 if self.arithmetic is FLOATS else _WIDE_TINY

    def _atom(self, atom: Atom) -> tuple[Array, Array]:
        if atom.is_variable:
            return self.variables[atom]
        if atom not in self._known:
            value, error = self._function(atom)
            self._known[atom] = value, error + abs(value) * self.arithmetic.epsilon
        return self._known[atom]

    def _function(self, atom: Atom) -> tuple[Array, Array]:
        """Of a factorial, its logarithm."""
        if atom.kind in REPEATED:
            return self._repeated(atom)
        if not atom.variables and atom.kind is not Kind.FACTORIAL:
            return self.zeros + self.arithmetic.of_ball(enclose(Poly({((atom, 1),): 1}), {})), self.zeros
        (u, error), (v, other_error) = self.value(atom.argument), self.value(atom.arguments[-1])
        match atom.kind:
            case Kind.LOG:
                return np.log(u), error / abs(u)
            case Kind.MAX:
                return np.where(u > v, u, v), error + other_error
            case Kind.CEIL:
                return ceil(u - error), error * (floats(error) > 0.1)
            case Kind.POW:
                reach = abs(u) + error + self._tiny  # a base that has underflowed may yet have a large root
                slip = abs(reach**v - abs(u**v)) + abs(u**v) * other_error * abs(np.log(reach))
                return u**v, slip + abs(u**v * v) * self.arithmetic.epsilon
            case Kind.FACTORIAL:
                return self._each(u + 1, _log_gamma, arb.lgamma), error * np.log(abs(u) + 2) + self.arithmetic.epsilon
            case Kind.SIN | Kind.COS:
                return (np.sin if atom.kind is Kind.SIN else np.cos)(u), error
            case Kind.ATAN:
                return self._each(u, math.atan, arb.atan), error / (u * u + 1)
            case Kind.ERFC:
                return self._each(u, math.erfc, arb.erfc), error * np.exp(-u * u) * 2 + self._tiny
            case Kind.LAMBERTW:
                value = self._each(u, lambda each: float(arb(each).lambertw()), arb.lambertw)
                return value, error / abs(np.exp(value) * (value + 1))
        return u, error

    def _repeated(self, atom: Atom) -> tuple[Array, Array]:
        """In floats, and at as many points as `MAX_TERMS` allows, the shortest sums first."""
        value, error = np.full(self.count, np.nan), np.full(self.count, np.nan)
        if atom.kind is Kind.CONVERGES:
            return self.zeros + 1, self.zeros
        if self.arithmetic is not FLOATS or not self.count:
            return self.arithmetic.array(value), self.arithmetic.array(error)
        low, *high = (self.value(end)[0] for end in atom.limits)
        low = np.ceil(low)
        lengths = np.maximum(np.floor(high[0]) - low + 1, 0) if high else low * 0 + SERIES_TERMS
        order = np.argsort(lengths, kind="stable")[: None if atom.variables else 1]
        chosen = order[np.cumsum(lengths[order]) <= min(MAX_TERMS, max(TERMS_A_POINT * self.count, MAX_TERMS / 8))]
        counts = lengths[chosen].astype(int)
        owner = np.repeat(np.arange(len(chosen)), counts)
        place = np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
        inner = Points(len(owner))
        inner.variables = {INDEX: (low[chosen][owner] + place, inner.zeros)}
        for x, argument in atom.parameters.items():
            inner.variables[x] = self.value(argument)[0][chosen][owner], self.value(argument)[1][chosen][owner]
        terms, slips = inner.value(atom.body)
        growth = 8 + counts / 8  # each addition rounds again

        def added(parts: Array) -> Array:
            return np.bincount(owner, parts, len(chosen))

        if atom.kind is Kind.PRODUCT:
            value[chosen] = np.exp(added(np.log(abs(terms)))) * (-1) ** added(terms < 0)
            error[chosen] = abs(value[chosen]) * added(slips / (abs(terms) + self._tiny)) * growth
        else:
            value[chosen], error[chosen] = added(terms), added(slips) * growth
        if atom.kind is Kind.SERIES:  # Aitken's guess at the tail, and how far the last doubling moved that guess
            blocks = [added(terms * (place >= SERIES_TERMS / n) * (place < 2 * SERIES_TERMS / n)) for n in (8, 4, 2)]
            ratios = [later / (earlier + self._tiny) for earlier, later in pairwise(blocks)]
            before, tail = (
                np.where(abs(ratio) < SLOWEST_DECAY, block * ratio / (1 - ratio), np.nan)
                for block, ratio in zip(blocks[1:], ratios, strict=True)
            )
            value[chosen] += tail
            error[chosen] += abs(blocks[-1] + tail - before) + abs(tail) / 100
        return (value, error) if atom.variables else (self.zeros + value[order[0]], self.zeros + error[order[0]])

    def _each(self, values: Array, on_float: Callable[[float], float], on_ball: Callable[[Any], Any]) -> Array:
        if self.arithmetic is FLOATS:
            distinct, places = np.unique(values, return_inverse=True)  # the terms of sums share few whole numbers
            return floats(np.frompyfunc(on_float, 1, 1)(distinct))[places]
        return np.frompyfunc(lambda value: on_ball(arb(value)), 1, 1)(values)

    def margin(self, formula: Formula) -> Array:
        """By how many rounding errors the formula holds: above 1 it surely does, and below -1 it surely fails."""
        if isinstance(formula, Literal):
            value, error = self.value(formula.poly)
            ratio = floats(value / (error + self._tiny))
            return ratio if formula.is_inequality else abs(ratio) if formula.comparison == "!=" else -abs(ratio)
        margins = [self.margin(part) for part in formula.parts]
        if isinstance(formula, All):
            return np.minimum.reduce([np.full(self.count, inf), *margins])
        best = np.fmax.reduce([np.full(self.count, -inf), *margins])
        return np.where(best > 0, best, np.maximum.reduce([best, *margins]))  # a part with no value may yet hold

    def balance(self, poly: Poly) -> Array:
        """The log of the ratio of the positive to the negative terms, which varies even where one side is tiny."""
        values = [self.value(summand)[0] for summand in poly.summands()]
        above, below = (sum(np.where(v * sign > 0, v * sign, self.zeros) for v in values) for sign in (1, -1))
        return floats(np.log(above + self._tiny) - np.log(below + self._tiny))

    def least(self, poly: Poly) -> float:
        """The least value that `poly` surely goes down to."""
        value, error = self.value(poly)
        return float(np.fmin.reduce(value + error * SURE, initial=inf))

    def signs(self, poly: Poly) -> Array:
        """1 or -1 where the sign is sure, and 0 elsewhere."""
        margin = self.margin(Literal(poly, ">"))
        return (margin > SURE).astype(int) - (margin < -SURE)


SURE = 8  # rounding errors: the estimates are only first-order
_WIDE_TINY = arb(2) ** -(2**60)
