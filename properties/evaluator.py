"""Evaluate terms of the proof language on arrays. Nothing here knows a paper.

Each Index has an axis, and one more, the last, runs over the outcomes of a random variable.

Rounding. Parameters, counts and shares of a sample are compared exactly. Any other two sides are *tied* if they differ
by at most the tolerance times their size, where the size of a sum adds its terms' sizes, so that cancellation is
allowed for. In a premise or an indicator a tie counts as equality; in what is claimed, a tie passes.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from sympy import Add, Eq, Ge, Gt, Le, Lt, Mul, Ne, Piecewise, Pow
from sympy.core.relational import Relational

from pacproof.properties import extended_float as wide
from pacproof.properties.extended_float import Array, ExtendedFloat, Number
from pacproof.prover.building import AsWritten, Function
from pacproof.prover.functions import Abs, Max, Min, ceiling, exp, floor, log
from pacproof.prover.terms import Constant, Defined, ForAll, Ind, Index, Quantity, Term, Total

# A sum of 10,000 doubles is off by at most 1e-12 of its size, and no step of the paper's is as small as this.
TOLERANCE = 1e-11
# Whole powers of a fraction stay exact up to this many bits.
EXACT_BITS = 4096
# Two fractions with denominators up to this never round to the same double.
DISTINCT_SHARES = 2**26

CONNECTIVES: dict[type, Callable[..., Array]] = {
    sympy.And: lambda *events: reduce(np.logical_and, events),
    sympy.Or: lambda *events: reduce(np.logical_or, events),
    sympy.Xor: lambda *events: reduce(np.logical_xor, events),
    sympy.Not: np.logical_not,
    sympy.Implies: lambda premise, claim: np.logical_or(np.logical_not(premise), claim),
    sympy.Equivalent: lambda first, *rest: reduce(np.logical_and, (first == other for other in rest)),
    sympy.ITE: np.where,
}
EXACTLY: dict[type, Callable[..., Any]] = {
    Add: operator.add, Mul: operator.mul, Min: min, Max: max,
    Eq: operator.eq, Ne: operator.ne, Le: operator.le, Lt: operator.lt, Ge: operator.ge, Gt: operator.gt,
}  # fmt: skip
SCALING = {Add: np.add, Min: np.minimum, Max: np.maximum}


class Unbound(Exception):
    """A term has no value here. The message says which, and why."""


@dataclass(frozen=True)
class Table:
    """A quantity's values, with an axis for each of its indices, and perhaps a last one for outcomes."""

    values: Array
    starts: tuple[int, ...]  # the index of the first entry on each axis
    exponents: Array = None  # if given, the true values are values·2^exponents
    sample_size: int = 0  # if given, each value is a count divided by the size of its sample, which is usually this
    # Rounding errors are at least those of a number this large, as after an underflow: one for all, or one for each.
    least_size: Array = None


@lru_cache(maxsize=4096)
def unfolded(abbreviation: Term) -> Term:
    return abbreviation.unfold()


class Evaluator:
    """`bindings` maps a symbol to a number, a quantity's class to a Table, or any other term to its value."""

    def __init__(
        self,
        indices: Sequence[Index],
        bindings: Mapping[Term, Any],
        ranges: Mapping[Index, range] | None = None,
        tolerance: float = TOLERANCE,
    ) -> None:
        self.indices, self.bindings, self.tolerance = indices, bindings, tolerance
        self.slack = tolerance  # the same, for what is claimed
        self.ranges = dict(ranges or {})  # the part in view of an index, if it is not the whole
        self.values: dict[Term, Number] = {}
        self._sizes: dict[Term, Number] = {}

    def span(self, index: Index) -> range:
        span = self.ranges.get(index)
        return range(1, int(wide.narrowed(self.value(index.size))) + 1) if span is None else span

    def shape(self, indices: set[Index]) -> tuple[int, ...]:
        return (*(len(self.span(index)) if index in indices else 1 for index in self.indices), 1)

    def value(self, term: Term) -> Number:
        found = self.values.get(term)
        if found is None:
            found = self.bindings.get(term)
            self.values[term] = found = self.evaluate(term) if found is None else found
        return found

    def evaluate(self, term: Term) -> Number:
        kind = type(term)
        if isinstance(term, Defined):
            return self.value(unfolded(term))
        if isinstance(term, Quantity):
            return self._entries(term, self.table(type(term)))
        if isinstance(term, Total | ForAll):
            if term.index in self.ranges:
                raise Unbound(f"{term} needs the whole run at once")
            return self.over(term, self.value(term.body))
        if isinstance(term, Relational):
            return self.compare(term, claimed=False)
        if not term.args:
            return self._atom(term)
        if kind is log and term.args[0].is_Add and 1 in term.args[0].args:
            small = self.value(_less_one(term.args[0]))
            if not isinstance(small, ExtendedFloat | Fraction):
                return np.log1p(small)
        if kind is Piecewise:
            events = [np.asarray(self.value(event)) for _, event in term.args]
            return np.select(events, [wide.narrowed(self.value(piece)) for piece, _ in term.args], np.nan)
        if kind in CONNECTIVES:
            return CONNECTIVES[kind](*map(self.value, term.args))
        if kind is AsWritten:
            return self.value(term.args[0])
        if kind is Ind:
            return np.asarray(self.value(term.args[0]), float)
        return self._arithmetic(term)

    def _atom(self, term: Term) -> Number:
        if isinstance(term, Index):
            span = self.span(term)
            return np.arange(span.start, span.stop, dtype=float).reshape(self.shape({term}))
        if isinstance(term, Constant):
            return self.value(term.value)
        if term.is_Symbol:
            raise Unbound(f"the run gives no value for {term}")
        if term.is_Rational:
            return Fraction(term.p, term.q)
        return np.float64(term) if term.is_number else np.bool_(bool(term))

    def _arithmetic(self, term: Term) -> Number:
        kind = type(term)
        if kind not in (Add, Mul, Min, Max, Pow, Abs, exp, log, floor, ceiling):
            if isinstance(term, Function):
                return np.real(
                    _numeric(term.original, len(term.args))(*(wide.narrowed(self.value(arg)) for arg in term.args))
                )
            raise Unbound(f"{term} cannot be worked out from one run")
        args = [self.value(arg) for arg in term.args]
        if kind in (Add, Mul, Min, Max):
            return _fold(kind, args)
        first, exact = args[0], all(isinstance(arg, Fraction) for arg in args)
        if kind is Pow:
            if exact and first and args[1].denominator == 1 and _bits(first) * abs(args[1]) <= EXACT_BITS:
                return first ** int(args[1])
            return wide.power(*args)
        if kind is Abs:
            return abs(first) if exact else wide.absolute(first)
        if kind is exp:
            return wide.exp(first)
        if kind is log:
            return wide.log(first)
        if exact:
            return Fraction(math.floor(first) if kind is floor else math.ceil(first))
        margin = self.tolerance * wide.narrowed(self.size(term.args[0]))  # log(8)/log(2) is 3
        first = wide.narrowed(first)
        return np.floor(first + margin) if kind is floor else np.ceil(first - margin)

    def table(self, kind: Any) -> Table:
        table: Table | None = self.bindings.get(kind)
        if table is None:
            raise Unbound(f"the run gives no value for {kind.__name__}")
        return table

    def _entries(self, term: Term, table: Table) -> Number:
        places, outcomes = [], table.values.shape[len(table.starts) :]
        for argument, start, length in zip(term.args, table.starts, table.values.shape, strict=False):
            place = np.asarray(wide.narrowed(self.value(argument))).astype(np.int64) - start
            if place.size and (place.min() < 0 or place.max() >= length):
                raise Unbound(f"{term} reaches beyond the {length} values that the run gives for it")
            places.append(place)
        places += [np.arange(count).reshape(*[1] * len(self.indices), count) for count in outcomes]
        leading = [_index_of(argument) for argument in term.args]
        in_order = leading and None not in leading and leading == [index for index in self.indices if index in leading]

        def picked(array: Array) -> Array:
            if not in_order:
                return array[
                    tuple(place if length > 1 else 0 for place, length in zip(places, array.shape, strict=True))
                ]
            cuts = (slice(place.flat[0], place.flat[-1] + 1) if place.size else slice(0) for place in places)
            view = array[
                tuple(cut if length > 1 else slice(None) for cut, length in zip(cuts, array.shape, strict=True))
            ]
            lengths = dict(zip(leading, view.shape, strict=False))  # a view, where picking would copy
            return view.reshape(
                *(lengths.get(index, 1) for index in self.indices), *(view.shape[len(leading) :] or [1])
            )

        values = np.asarray(picked(table.values), float)
        return values if table.exponents is None else ExtendedFloat(values, np.asarray(picked(table.exponents), float))

    def over(self, binder: Term, body: Number) -> Number:
        """Sum or conjoin the body along the part of the binder's index that is in view."""
        axis, operation = self.indices.index(binder.index), np.add if isinstance(binder, Total) else np.logical_and
        mantissa, exponent = wide.levelled(body, axis)
        mantissa = np.broadcast_to(mantissa, np.broadcast_shapes(np.shape(mantissa), self.shape({binder.index})))
        if binder.upto == binder.index.size:
            result = operation.reduce(mantissa, axis, keepdims=True)
        elif binder.index in self.ranges:
            raise Unbound(f"{binder} needs the whole run at once")
        else:
            upto = np.array(wide.narrowed(self.value(binder.upto)), np.int64, ndmin=mantissa.ndim)
            if upto.max(initial=0) > mantissa.shape[axis]:
                raise Unbound(f"{binder} runs past the end of {binder.index}")
            empty = operation.reduce(np.take(mantissa, [], axis), axis, keepdims=True)
            prefixes = np.concatenate([empty, operation.accumulate(mantissa, axis)], axis)
            result = np.take_along_axis(prefixes, np.maximum(upto, 0), axis)
        return ExtendedFloat(result, exponent) if np.any(exponent) else result

    def size(self, term: Term) -> Number:
        """What the term's rounding error is proportional to. If nothing in it can cancel, its very value."""
        found = self._sizes.get(term)
        if found is None:
            self._sizes[term] = found = self._size(term)
        return found

    def _size(self, term: Term) -> Number:
        value, kind = self.value(term), type(term)
        if not isinstance(value, Fraction) and term not in self.bindings:
            if isinstance(term, Defined):
                return self.size(unfolded(term))
            if kind is log:
                return abs(value) + 1
            if isinstance(table := self.bindings.get(kind), Table) and table.least_size is not None:
                least = self._entries(term, Table(np.broadcast_to(table.least_size, table.values.shape), table.starts))
                return wide.combined(np.add, wide.absolute(value), least)
            if kind is AsWritten:
                return self.size(term.args[0])
            if kind in (Add, Mul, Abs, Total):
                inside = term.args[:1] if kind is Total else term.args
                sizes = [self.size(part) for part in inside]
                if all(size is self.value(part) for size, part in zip(sizes, inside, strict=True)):
                    return value
                return self.over(term, sizes[0]) if kind is Total else sizes[0] if kind is Abs else _fold(kind, sizes)
        negative = value < 0 if isinstance(value, Fraction) else np.min(wide.widened(value).mantissa, initial=0) < 0
        return value if not negative else abs(value) if isinstance(value, Fraction) else wide.absolute(value)

    def compare(self, relation: Term, *, claimed: bool) -> Array:
        kind, (left, right) = type(relation), relation.args
        if kind in (Ge, Gt):
            kind, left, right = Le if kind is Ge else Lt, right, left
        small, large = self.value(left), self.value(right)
        if isinstance(small, Fraction) and isinstance(large, Fraction):
            return np.bool_(EXACTLY[kind](small, large))
        if isinstance(large, Fraction) and (grid := self._grid(left)):
            return EXACTLY[kind](small, _level(large, grid))
        if isinstance(small, Fraction) and (grid := self._grid(right)):
            return EXACTLY[kind](_level(small, grid), large)
        a, b, exponent = wide.aligned(small, large)
        plainly = EXACTLY[kind](a, b)
        if (claimed and plainly.all()) or (self._grid(left) and self._grid(right)):
            return plainly
        if claimed and (plainly | (abs(a - b) < self.slack * abs(b))).all():  # sizes are dear, and seldom needed
            return np.ones(np.shape(plainly), bool)
        tied = self._tied(left, right, ExtendedFloat(a - b, exponent), self.slack if claimed else self.tolerance)
        return plainly | tied if claimed or kind in (Le, Eq) else plainly & ~tied

    def near(self, relation: Term) -> Array:
        """Where code that is right to within the slack could find its two sides in either order."""
        a, b, exponent = wide.aligned(*map(self.value, relation.args))
        return self._tied(relation.lhs, relation.rhs, ExtendedFloat(a - b, exponent), self.slack)

    def _tied(self, left: Term, right: Term, difference: Number, tolerance: float) -> Array:
        gap, size, _ = wide.aligned(difference, wide.combined(np.add, self.size(left), self.size(right)))
        return abs(gap) < tolerance * size  # never at infinity, or where both sides are exactly 0

    def _grid(self, term: Term) -> int:
        """n, if the term's values are whole numbers divided by n; otherwise 0."""
        if isinstance(term, Defined):
            return self._grid(unfolded(term))
        table = self.bindings.get(type(term))
        if isinstance(table, Table):
            return table.sample_size or int(table.values.dtype.kind in "biu")
        if isinstance(term, Add | Mul | Total):
            return int(all(self._grid(part) == 1 for part in (term.args[:1] if type(term) is Total else term.args)))
        if isinstance(term, Ind | Index):
            return 1
        value = self.value(term) if term.is_Atom else None
        return int(isinstance(value, Fraction) and value.denominator == 1)


def _fold(kind: type, args: list[Number]) -> Number:
    """Exact operands first and small arrays next, so that few operations touch the large ones."""
    exact = [arg for arg in args if isinstance(arg, Fraction)]
    rest = sorted((arg for arg in args if not isinstance(arg, Fraction)), key=lambda a: wide.widened(a).mantissa.size)
    operands = [reduce(EXACTLY[kind], exact), *rest] if exact else rest
    return reduce(wide.times if kind is Mul else lambda a, b: wide.combined(SCALING[kind], a, b), operands)


@cache
def _numeric(function: Any, count: int) -> Any:
    arguments = sympy.symbols(f"x:{count}")
    return sympy.lambdify(arguments, function(*arguments), "scipy")


@lru_cache(maxsize=4096)
def _level(threshold: Fraction, size: int) -> float:
    """A double that compares with each correctly rounded share just as the threshold does with the share itself."""
    rounded = float(wide.narrowed(threshold))
    for share in (Fraction(round(threshold * size), size), threshold.limit_denominator(DISTINCT_SHARES)):
        if share == threshold:
            break
        if wide.narrowed(share) == rounded:
            return math.nextafter(rounded, math.inf if threshold > share else -math.inf)
    return rounded


@lru_cache(maxsize=4096)
def _less_one(total: Term) -> Term:
    return total - 1


@lru_cache(maxsize=4096)
def _index_of(argument: Term) -> Term:
    """r, for r or r − 1."""
    index = argument.as_coeff_Add()[1]
    return index if isinstance(index, Index) else None


def _bits(number: Fraction) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()
