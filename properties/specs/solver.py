"""Work out what nobody shows from the theorem's equations, a stretch of rounds at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from sympy import Add, Gt, Lt

from pacproof.properties import extended_float as wide
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.evaluator import EXACTLY, Evaluator, Table, Unbound
from pacproof.properties.extended_float import Array, ExtendedFloat, Number
from pacproof.properties.specs.equations import Definition, Greatest
from pacproof.properties.specs.model import Model
from pacproof.properties.specs.timeline import Kind
from pacproof.prover.terms import Index, Term

Bindings = dict[Any, Any]
Rows = Mapping[Kind, Table]  # each has an axis for the round first, and one for outcomes last

_NONE: Rows = {}

# Sweeps over a recurrence end when nothing moves by more than this share.
SETTLED = 1e-14
# What a long sum in doubles may be off by, as a share of its terms.
ROUNDING = 1e-12
# Up to this round, sums of our inputs are exact in doubles, so a tie that we see is one that the code sees.
EXACT_ROUNDS = 32


def number(value: float) -> Number:
    """Whole numbers are exact."""
    return Fraction(int(value)) if value % 1 == 0 else np.float64(value)


def table_of(values: Array, first: int = 1, **more: Any) -> Table:
    """`values` ends in the axis for outcomes. `first` is where its first axis starts."""
    return Table(values, (first, *[1] * (values.ndim - 2))[: values.ndim - 1], **more)


def rows_in(table: Table, rows: slice | int | list[int] | None, first: int = 1) -> Table:
    """Some rounds, or one round without its axis. With None, a table that has no round becomes one round."""

    def cut(array: Array) -> Array:
        return None if array is None else array[None] if rows is None else _stretched(array, table)[rows]

    return table_of(table.values[rows], first, exponents=cut(table.exponents), least_size=cut(table.least_size))


def outcome_in(table: Table, outcome: int) -> Table:
    def cut(array: Array) -> Array:
        return array if array is None or array.shape[-1] == 1 else array[..., outcome, None]

    return replace(table, values=cut(table.values), exponents=cut(table.exponents), least_size=cut(table.least_size))


def _stretched(array: Array, table: Table) -> Array:
    return array if len(array) == len(table.values) else np.broadcast_to(array, (len(table.values), *array.shape[1:]))


def joined(*tables: Table, first: int) -> Table:
    """One stretch after another."""

    def whole(arrays: Sequence[Array]) -> Array:
        if all(array is None for array in arrays):
            return None
        if all(
            a is not None and a.shape == t.values.shape[:1] + arrays[0].shape[1:]
            for a, t in zip(arrays, tables, strict=True)
        ):
            return np.concatenate(arrays)
        cells = np.broadcast_shapes(*(array.shape[1:] for array in arrays if array is not None))
        shapes = [(len(table.values), *cells) for table in tables]
        return np.concatenate([np.broadcast_to(0 if a is None else a, s) for a, s in zip(arrays, shapes, strict=True)])

    values, exponents, least = (
        whole([getattr(t, key) for t in tables]) for key in ("values", "exponents", "least_size")
    )
    return table_of(values, first, exponents=exponents, least_size=least)


@lru_cache(maxsize=4096)
def _shifted_indices(term: Term) -> list[tuple[Index, int]] | None:
    """Each argument as an index and what is added to it, if all are as plain as t − 1."""
    pairs = [argument.as_coeff_Add() for argument in term.args]
    is_plain = all(isinstance(index, Index) and shift.is_Integer for shift, index in pairs)
    return [(index, int(shift)) for shift, index in pairs] if is_plain else None


class Solver(Evaluator):
    """An evaluator in which whatever an equation defines has a value. `before` holds the round before the stretch."""

    bindings: Bindings

    def __init__(
        self, model: Model, bindings: Bindings, span: range = range(1, 2), rows: Rows = _NONE, before: Rows = _NONE
    ) -> None:
        super().__init__(model.indices, dict(bindings), {model.time: span})
        self.model, self.rounds, self.rows, self.before = model, span, rows, before
        self.slack = model.tolerance
        self.bias: bool | None = None  # what every comparison that is too close to call comes to
        self.guesses: Mapping[Any, Table] = _NONE  # from which sweeps start
        self.solved: Rows = _NONE  # recurrences that the world has followed already, but for the last round
        self.jitter: Array = None  # what each step of a recurrence is multiplied by
        self._spans = {model.time: span}

    def variant(self, bindings: Bindings, **changes: Any) -> Solver:
        """Of the same stretch, with nothing worked out yet."""
        other = Solver(self.model, {}, self.rounds, self.rows, self.before)
        vars(other).update({"slack": self.slack, "bias": self.bias, "bindings": bindings, **changes})
        return other

    def span(self, index: Index) -> range:
        if (span := self._spans.get(index)) is None:
            span = self._spans[index] = super().span(index)
        return span

    def shape(self, indices: set[Index]) -> tuple[int, ...]:
        lengths = [1] * (len(self.indices) + 1)
        for index in indices & self.model.axis.keys():
            lengths[self.model.axis[index]] = len(self.span(index))
        return tuple(lengths)

    def _entries(self, term: Term, table: Table) -> Number:
        """In a short stretch, picking entries would cost more than all the arithmetic. Most are a plain slice."""
        cuts, shape, last = [], [1] * len(self.indices), -1
        pairs = _shifted_indices(term) or ()
        for (index, shift), start, length in zip(pairs, table.starts, table.values.shape, strict=False):
            span, axis = self.span(index), self.model.axis[index]
            first = span.start + shift - start
            if axis <= last or first < 0 or first + len(span) > length:
                break
            cuts.append(slice(first, first + len(span)))
            shape[axis], last = len(span), axis
        if table.exponents is not None or not 0 < len(cuts) == len(term.args) == table.values.ndim - 1:
            return super()._entries(term, table)
        return np.asarray(table.values[tuple(cuts)].reshape(*shape, table.values.shape[-1]), float)

    def too_close(self, relation: Term) -> Array:
        """Where rounding could make sound code decide a comparison otherwise."""
        if all(side.is_Atom or type(side) in self.rows for side in relation.args):  # nothing was rounded
            return np.False_
        left, right = (wide.narrowed(self.value(side)) for side in relation.args)
        early = self.value(self.model.time) <= EXACT_ROUNDS if self.model.time in relation.free_symbols else True
        return self.near(relation) & ~((left == right) & (early | ((left % 1 == 0) & (left != 0))))

    def _size(self, term: Term) -> Number:
        """A power of a difference keeps the difference's rounding error, though not the code's whole slack."""
        own = super()._size(term)
        if not (term.is_Pow and term.exp.is_positive and term.exp.is_Rational and term.base.has(Add) and self.slack):
            return own
        base, size = abs(wide.narrowed(self.value(term.base))), wide.narrowed(self.size(term.base))
        error = (base + ROUNDING * size) ** float(term.exp) - base ** float(term.exp)
        return wide.combined(np.add, own, np.nan_to_num(error, posinf=0) / self.slack)

    def compare(self, relation: Term, *, claimed: bool) -> Array:
        if claimed and isinstance(relation, Lt | Gt) and self._bounds_a_choice(relation):
            return EXACTLY[type(relation)](*(wide.narrowed(self.value(side)) for side in relation.args))
        found = super().compare(relation, claimed=claimed)
        return found if claimed or self.bias is None else np.where(self.too_close(relation), self.bias, found)

    def _bounds_a_choice(self, relation: Term) -> bool:
        """Such as score > 0, which a score of 0 does not meet, however near it is."""
        choices = self.model.free_choices
        return all(side.is_Rational or side in choices or type(side) in choices for side in relation.args)

    def real(self, term: Term) -> float:
        return float(np.asarray(wide.narrowed(self.value(term))).item())

    def lengths(self, axes: Sequence[Index]) -> tuple[int, ...]:
        return tuple(len(self.span(index)) for index in axes)

    def along(self, value: Array, axes: Sequence[Index]) -> Array:
        """With an axis for each of these, in their order, and then one for outcomes."""
        full, shape = np.asarray(value), self.shape(set(axes))
        if full.shape[:-1] != shape[:-1]:
            full = np.broadcast_to(full, np.broadcast_shapes(full.shape, shape))
        first = [self.model.axis[index] for index in axes]
        moved = full.transpose(*first, *(axis for axis in range(full.ndim) if axis not in first))
        return moved.reshape(*moved.shape[: len(first)], full.shape[-1])

    def meets(self, conjunct: Conjunct) -> Array:
        """For each round and outcome, whether it holds at all indices, with no slack."""
        true = self.value(conjunct.claim) | ~conjunct.applies(self)
        full = np.array(true, ndmin=len(self.indices) + 1)
        return full.all(axis=tuple(range(1, len(self.indices))))

    def evaluate(self, term: Term) -> Number:
        if isinstance(term, Greatest):
            body = np.array(wide.narrowed(self.value(term.body)), ndmin=len(self.indices) + 1)
            return body.max(self.indices.index(term.index), keepdims=True)
        return (
            self._value_of(self.model.definitions[term]) if term in self.model.definitions else super().evaluate(term)
        )

    def table(self, kind: Kind) -> Table:
        if kind not in self.bindings:
            if kind in self.rows:
                self._bind_given(kind)
            elif definition := self.model.definitions.get(kind):
                self._iterate(definition) if definition.cycle else self._bind(kind, self._worked_out(definition))
            elif pinned := next((key for key, pin in self.model.pins.items() if pin is kind), None):
                self._pin(kind, *pinned)
        return super().table(kind)

    def _pin(self, kind: Kind, base: Kind, round_: Term) -> None:
        if round_ != 0 and (at := int(self.real(round_))) in range(self.rounds.start - 1, self.rounds.stop):
            table = self.table(base)
            if at >= table.starts[0]:
                self.bindings[kind] = rows_in(table, at - table.starts[0])

    def _previous(self, kind: Kind) -> Table:
        if kind in self.before or self.rounds.start > 1:
            if kind not in self.before:
                raise Unbound(f"the run gives no value for {kind.__name__}")
            return self.before[kind]
        return rows_in(self.table(self.model.pins[kind, 0]), np.newaxis)

    def _bind(self, kind: Kind, table: Table) -> None:
        if self.model.is_timed(kind):
            table = replace(table, starts=(self.rounds.start, *table.starts[1:]))
            if (kind, 0) in self.model.pins:
                with suppress(Unbound):  # only what looks back a round needs it
                    table = joined(self._previous(kind), table, first=self.rounds.start - 1)
        self.bindings[kind] = table

    def _bind_given(self, kind: Kind) -> None:
        """The last round of a lagging quantity has not been sent, and is taken from its equation."""
        table = self.rows[kind]
        if len(table.values) < len(self.rounds):
            last = table_of(np.full((1, *table.values.shape[1:]), np.nan))
            self._bind(kind, joined(table, last, first=1))
            if kind in self.model.fills:
                with suppress(Unbound):
                    last = rows_in(self.variant(dict(self.bindings))._tabled(self.model.fills[kind]), slice(-1, None))
            table = joined(table, last, first=1)
        self._bind(kind, table)

    def _value_of(self, definition: Definition) -> Number:
        (premises, value), *others = definition.pieces
        if not (premises or others):
            return self.value(value)
        events = [np.asarray(Conjunct(premises, value).applies(self)) for premises, value in definition.pieces]
        return wide.selected(events, [self.value(value) for _, value in definition.pieces])

    def _tabled(self, definition: Definition) -> Table:
        axes, value = definition.target.args, self._value_of(definition)
        mantissa, exponent = wide.widened(value)
        values = self.along(mantissa, axes)
        if isinstance(value, ExtendedFloat):
            return table_of(values, exponents=np.broadcast_to(self.along(exponent, axes), values.shape))
        size = (
            self.size(definition.pieces[0][1])
            if definition.pieces[0][1].has(Add) and not definition.pieces[1:]
            else value
        )
        return table_of(values, least_size=None if size is value else self.along(wide.narrowed(size), axes))

    def _worked_out(self, definition: Definition) -> Table:
        operation, step = definition.step(self.model.time)
        if not operation:
            table = self._tabled(definition)
            shaken = self.jitter is not None and definition.cycle
            return replace(table, values=table.values * self._jitter_for(table.values.shape)) if shaken else table
        axes, start = definition.target.args, self._previous(type(definition.target))
        initial, factors = (
            ExtendedFloat(start.values, 0.0 if start.exponents is None else start.exponents),
            self.value(step),
        )
        if isinstance(factors, ExtendedFloat):
            factors = ExtendedFloat(self.along(factors.mantissa, axes), self.along(factors.exponent, axes))
        else:
            factors = self.along(wide.narrowed(factors), axes)
        if self.jitter is not None and definition.cycle:
            factors = wide.times(factors, self._jitter_for(np.shape(wide.widened(factors).mantissa)))
        if operation is Add:
            added, earlier = wide.narrowed(factors), 0 if start.least_size is None else start.least_size
            least = earlier + np.cumsum(abs(added), 0) if added.min() < 0 or np.any(earlier) else None
            return table_of(wide.narrowed(initial) + np.cumsum(added, 0), least_size=least)
        product = wide.running_product(initial, factors)
        return table_of(product[0], exponents=product[1]) if isinstance(product, ExtendedFloat) else table_of(product)

    def _jitter_for(self, shape: tuple[int, ...]) -> Array:
        return np.resize(self.jitter, shape)

    def _iterate(self, definition: Definition) -> None:
        """Sweep over all the rounds at once. Sweep k settles round k at the latest, and usually far more."""
        cycle, found, unsettled = definition.cycle, self.bindings, len(self.rounds)
        try:
            for kind in (kind for kind in cycle if (kind, 0) in self.model.pins):
                if kind in self.solved:
                    self._bind(kind, self.solved[kind])
                    unsettled = 1
                elif kind in self.guesses:
                    found[kind] = self.guesses[kind]
                else:
                    self._bind(kind, rows_in(self._previous(kind), [0] * len(self.rounds)))
            steady: dict[Term, Number] = {}
            while unsettled:
                sweep, old, moved = self.variant(found, jitter=self.jitter, values=steady), dict(found), 0
                for kind in cycle:
                    sweep._bind(kind, sweep._worked_out(self.model.definitions[kind]))
                    found[kind], own = _kept(old.get(kind), found[kind], unsettled)
                    moved = max(moved, own)
                unsettled = min(unsettled - 1, moved)
                steady = {term: value for term, value in steady.items() if term in self.model.steady[cycle]}
        except Unbound:
            for kind in cycle:
                found.pop(kind, None)
            raise


def number_in(table: Table) -> Number:
    return table.values if table.exponents is None else ExtendedFloat(table.values, table.exponents)


def _kept(old: Table | None, new: Table, unsettled: int) -> tuple[Table, int]:
    """The new table, and how many of its last rounds have still to settle.

    Settled rounds keep their old values: further sweeps would magnify a change in their last digit.
    """
    if old is None or (unsettled == 1 and len(new.values) <= 2):
        return new, unsettled
    a, b, _ = wide.aligned(*(number_in(rows_in(table, slice(-unsettled, None))) for table in (old, new)))
    moved = ((abs(a - b) > SETTLED * abs(b)) | (np.isnan(a) != np.isnan(b))).reshape(unsettled, -1).any(1)
    if unsettled < len(new.values) - 1:
        new = joined(rows_in(old, slice(-unsettled)), rows_in(new, slice(-unsettled, None)), first=new.starts[0])
    return new, unsettled - int(moved.argmax()) if moved.any() else 0


class State:
    """What the rest of a run needs of the rounds so far. It does not grow with them."""

    def __init__(self, model: Model, bindings: Bindings) -> None:
        self.model, self.bindings, self.round = model, bindings, 0
        self.before: dict[Kind, Table] = {}

    def solver(self, count: int, rows: Rows) -> Solver:
        """For the next `count` rounds."""
        return Solver(self.model, self.bindings, range(self.round + 1, self.round + count + 1), rows, self.before)

    def advance(self, solver: Solver) -> None:
        self.before = {}
        for (kind, round_), pin in self.model.pins.items():
            with suppress(Unbound):
                if round_ == 0:
                    self.before[kind] = joined(rows_in(solver.table(kind), slice(-1, None)), first=1)
                else:
                    self.bindings[pin] = solver.table(pin)
        self.round = solver.rounds[-1]


def feasible(solver: Solver, conjuncts: Sequence[Conjunct]) -> Array:
    """For each outcome, whether it meets all those that have a value yet."""
    met = [np.ones(1, bool)]
    for conjunct in conjuncts:
        with suppress(Unbound):
            met.append(solver.meets(conjunct).all(axis=0))
    return reduce(np.logical_and, met)
