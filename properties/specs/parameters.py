"""Values of the parameters that meet the hypotheses: plain ones, extreme ones, and those on an edge."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from math import prod
from typing import Any

import numpy as np
from sympy import Eq, Ge, Gt, Le, Lt, Symbol

from pacproof.errors import InputError
from pacproof.properties import extended_float as wide
from pacproof.properties.conjuncts import conjuncts_of
from pacproof.properties.evaluator import Unbound
from pacproof.properties.extended_float import Array
from pacproof.properties.specs.equations import isolated
from pacproof.properties.specs.model import Model
from pacproof.properties.specs.solver import Bindings, Solver, feasible, number
from pacproof.properties.specs.timeline import atoms_in
from pacproof.prover.functions import log
from pacproof.prover.specification import name_of
from pacproof.prover.terms import Index, Term

Point = dict[str, int | float]

# Each in the order in which a case shrinks.
ROUNDS = (1, 2, 3, 5, 8, 20, 50, 200)
SIZES = (1, 2, 3, 4, 7, 16)
WHOLE = (1, 2, 0, 3, 5, 10, 100, -1, 1000, 10**5)
REAL = (1, 0.5, 2, 0.25, 0, 0.1, 0.75, 4, 0.9, 0.3, 0.05, 10, 0.01, -1, -0.5, 0.99, 100, 0.001, -10, 1000, 1e-5)
# For what no clause depends on, or only through a logarithm.
FAR = (1e-12, 1e6, 1e10)
TRIES = 2048
# How far inside a strict bound its edge is.
INSIDE = 2**-10
# No array of a case has more entries than this, and no size that the code must choose is larger.
MAX_CELLS = 2**21


def bindings_at(model: Model, point: Mapping[str, float]) -> Bindings:
    if point.keys() != (names := {symbol.name for symbol in model.parameters}):
        raise InputError(f"the case has the parameters {sorted(point)}, but {model.name} has {sorted(names)}")
    return {**model.constants, **{symbol: number(point[symbol.name]) for symbol in model.parameters}}


def _outside_logarithms(term: Term) -> Iterator[Term]:
    if not term.args:
        yield term
    elif not isinstance(term, log):
        yield from (part for each in term.args for part in _outside_logarithms(each))


class Parameters:
    def __init__(self, model: Model, example: Mapping[str, float] = {}) -> None:
        self.model, self.example = model, example
        self.sizes = atoms_in(*(index.size for index in model.indices))
        terms = [each.conjunct.claim for each in model.demands if not each.is_conclusion]
        terms += [term for each in model.definitions.values() for term in each.terms]
        terms += [term for each in model.claims if not each.is_conclusion for term in each.terms] + [
            t for law in model.laws.values() for t in law.terms
        ]
        felt = atoms_in(*(part for term in terms for part in _outside_logarithms(term)))
        self.far = {symbol for symbol in model.parameters if symbol not in felt and not model.guarantee_only}
        self.limits = [limit.conjunct for limit in model.limits_on("parameters")]

    def ladder(self, symbol: Symbol) -> tuple[float, ...]:
        sized = ROUNDS if symbol == self.model.time.size else SIZES
        return sized if symbol in self.sizes else WHOLE if self.is_whole(symbol) else REAL + FAR * (symbol in self.far)

    def settle(self, term: Term) -> bool:
        """Whether the parameters alone give its value."""
        settled = {*self.model.parameters, *(each for each in self.model.definitions if isinstance(each, Symbol))}
        return not term.has(Index) and settled >= set(atoms_in(term))

    @np.errstate(all="ignore")
    def varying(self, term: Term, point: Point, symbol: Symbol, values: Array) -> Array:
        """The term at each of these values of one parameter."""
        fixed = {each: np.array([float(point[each.name])]) for each in self.model.parameters}
        with suppress(Unbound):
            return np.resize(wide.narrowed(self._solver(fixed | {symbol: values}).value(term)), len(values))
        return values * np.nan

    def meeting(self, premises: Iterable[Term]) -> Parameters | None:
        """With those of the premises that are about the parameters alone as limits, if there are any."""
        plain = list(filter(self.settle, premises))
        other = copy(self)
        other.limits = [*self.limits, *(part for each in plain for part in conjuncts_of(each))]
        return other if plain else None

    @np.errstate(all="ignore")
    def points(self, rng: np.random.Generator, pinned: Mapping[str, float] = {}, tries: int = TRIES) -> list[Point]:
        """Random values from each ladder, moved inside any bound that they break. The simplest come first."""
        free = [symbol for symbol in self.model.parameters if symbol.name not in pinned]
        values = {symbol: rng.choice(self.ladder(symbol), tries).astype(float) for symbol in free}
        values |= {each: np.full(tries, float(pinned[each.name])) for each in self.model.parameters if each not in free}
        for symbol in (symbol for symbol in free if symbol.name in self.example):
            values[symbol][rng.random(tries) < 1 / 8] = values[symbol][0] = self.example[symbol.name]
        for sweep in range(3):
            for symbol, edge, relation in (each for each in self._edges() if each[0] in free):
                solver = self._solver(values)
                moves = ~np.resize(solver.value(relation), tries) | ((rng.random(tries) < 1 / 8) & (not sweep))
                near = self._near(symbol, np.resize(wide.narrowed(solver.value(edge)), tries), relation, rng)
                values[symbol] = np.where(moves & (rng.random(tries) < 2 / 3), near, values[symbol])
        good = self._allowed(values, tries)
        found = dict.fromkeys(zip(*(each[good].tolist() for each in values.values()), strict=True)) if values else [()]
        points = [dict(zip(values, each, strict=True)) for each in found] if good.any() else []
        named = [{s.name: int(p[s]) if self.is_whole(s) else p[s] for s in self.model.parameters} for p in points]
        return sorted(named, key=self.complexity)

    def completed(self, values: Mapping[Any, Any]) -> list[Point]:
        """Points with the values that a user has given, by symbol or by name."""
        names = [symbol.name for symbol in self.model.parameters]
        if unknown := [name for name in map(name_of, values) if name not in names]:
            raise InputError(
                f"{unknown[0]} is no free parameter of {self.model.name}: it has {', '.join(names) or 'none'}. "
                "Other inputs can be narrowed with `only`"
            )
        try:
            pinned = {str(key): float(value) for key, value in values.items()}
        except (TypeError, ValueError):
            raise InputError(f"the case {dict(values)} must give each parameter one number") from None
        if not (points := self.points(np.random.default_rng(0), pinned)):
            given = ", ".join(f"{name} = {value:g}" for name, value in pinned.items())
            raise InputError(
                f"no parameters with {given} meet the hypotheses of {self.model.name}, "
                f"in a case of at most {MAX_CELLS:,} entries"
            )
        return points

    def allows(self, point: Point) -> bool:
        bindings_at(self.model, point)
        with np.errstate(all="ignore"):
            return bool(self._allowed({s: np.array([float(point[s.name])]) for s in self.model.parameters}, 1)[0])

    def complexity(self, point: Point) -> tuple[float, ...]:
        size = prod(point[each.name] for each in self.sizes if each.name in point)
        return size, sum(self.rank(symbol, point[symbol.name]) for symbol in self.model.parameters)

    def rank(self, symbol: Symbol, value: float) -> int:
        ladder = self.ladder(symbol)
        return ladder.index(value) if value in ladder else len(ladder)

    def rounds(self, point: Point) -> int | None:
        with suppress(Unbound):
            return int(Solver(self.model, bindings_at(self.model, point)).real(self.model.time.size))
        return None

    def cells(self, point: Point) -> int:
        """The entries in a round's largest array, or the largest size that the code must choose."""
        with np.errstate(all="ignore"):
            return int(np.max(self._cells(Solver(self.model, bindings_at(self.model, point)))))

    def is_whole(self, symbol: Symbol) -> bool:
        return bool(
            symbol.is_integer
            or symbol in self.sizes
            or (symbol in self.model.domains and self.model.domains[symbol].whole)
        )

    def _solver(self, values: Mapping[Symbol, Array]) -> Solver:
        shape = (*[1] * len(self.model.indices), -1)
        return Solver(
            self.model, {**self.model.constants, **{key: each.reshape(shape) for key, each in values.items()}}
        )

    def _edges(self) -> Iterator[tuple[Symbol, Term, Term]]:
        """Each parameter of each limit, with the value at which the limit's two sides are equal."""
        for claim in (limit.claim for limit in self.limits if isinstance(limit.claim, Le | Lt | Ge | Gt | Eq)):
            for sides in (claim.args, claim.args[::-1]):
                for symbol, edge in isolated(*sides, roots=True):
                    if symbol in self.model.parameters and not edge.has(symbol):
                        yield symbol, edge, claim

    def _near(self, symbol: Symbol, edge: Array, relation: Term, rng: np.random.Generator) -> Array:
        """On the edge or well away from it, and on either side unless it is plain which is inside."""
        lesser = None if isinstance(relation, Eq) else relation.lts
        side = (
            -1
            if symbol == lesser
            else 1
            if lesser is not None and symbol == relation.gts
            else rng.choice([-1, 1], len(edge))
        )
        depth = rng.choice([INSIDE * isinstance(relation, Lt | Gt), 0.5], len(edge)) * (lesser is not None)
        near = edge + side * depth * np.where(edge == 0, 1, abs(edge))
        return side * np.ceil(side * near) if self.is_whole(symbol) else near

    def _allowed(self, values: Mapping[Symbol, Array], tries: int) -> Array:
        solver = self._solver(values)
        good = np.resize(feasible(solver, self.limits), tries) & np.resize(self._cells(solver) <= MAX_CELLS, tries)
        derived = [atom for atom in self.model.definitions if isinstance(atom, Symbol)]
        for term in (*values, *derived, *(index.size for index in self.model.indices)):
            with suppress(Unbound, TypeError):
                value = np.resize(wide.narrowed(solver.value(term)), tries)
                is_size = any(term == index.size for index in self.model.indices)
                good &= (abs(value) < 2**53) & ((value >= 1) | (not is_size))
                good &= (value % 1 == 0) | (not (is_size or self.is_whole(term)))
        return good

    def _cells(self, solver: Solver) -> Array:
        model = self.model

        def size(term: Term) -> Array:
            with suppress(Unbound, TypeError):  # it is not settled by the parameters
                return wide.narrowed(solver.value(term))
            return np.ones(())

        arrays = [prod(size(index.size) for index in axes) for axes in model.arrays]
        sides = [demand.conjunct.sides for demand in model.demands if not demand.is_conclusion]
        least = [size(pair[0]) for pair in sides if pair and pair[1].is_integer and pair[1] not in model.parameters]
        return np.max(np.broadcast_arrays(np.ones(()), *arrays, *least), axis=0)
