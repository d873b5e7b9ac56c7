"""How far a run has taken the theorem's numbers towards the limits of floating point, in binary digits."""

from __future__ import annotations

from contextlib import suppress
from math import prod

import numpy as np
from sympy import Add, Mul, Pow

from pacproof.properties import extended_float as wide
from pacproof.properties.evaluator import Unbound
from pacproof.properties.extended_float import Array
from pacproof.properties.specs.model import Model
from pacproof.properties.specs.solver import Solver
from pacproof.prover.functions import exp
from pacproof.prover.terms import Index, Quantity, Term, free_indices, parts, substitute

# Doubles end at 2^±1024, and singles at 2^±128. Code may multiply what it keeps by a little.
DOUBLE, SINGLE = 1000, 115
# About this many entries of each stretch are looked at.
SAMPLES = 256


def growing(model: Model) -> list[Term]:
    """What may grow or fade exponentially."""
    own = [each for atom, each in model.definitions.items() if model.is_timed(atom)]
    found = [
        each.target
        for each in own
        if each.step(model.time)[0] is Mul or (each.cycle and each.step(model.time)[0] is not Add)
    ]
    found += [each.target for each in model.fills.values() if each.step(model.time)[0] is Mul]
    terms = [term for each in own for term in each.terms] + [
        d.conjunct.claim for d in model.demands if not d.is_conclusion
    ]
    powers = (part for term in terms for part in parts(term) if isinstance(part, exp | Pow))
    return list(dict.fromkeys([*found, *(part for part in powers if part.args[-1].has(Quantity, model.time))]))


def weights_of(model: Model) -> tuple[Term, Term] | None:
    """An array that may grow, as it stands before a round's move and after it."""
    time = model.time
    for term in (each for each in growing(model) if len(free_indices(each) - {time}) == 1):
        states = [part for part in parts(term) if model.is_timed(type(part))]
        rounds = {part.args[0] for part in states}
        if rounds in ({time - 1}, {time}) and all((type(part), 0) in model.pins for part in states):
            before = term if rounds == {time - 1} else substitute(term, {time: time - 1})
            return before, substitute(before, {time: time + 1})
    return None


def lag_of_first(solver: Solver, term: Term) -> Array:
    """For each outcome, how far the array's first entry is behind its greatest."""
    bits = _bits(solver, term, list(free_indices(term) - {solver.model.time}))
    return np.fmax.reduce(bits) - bits[0]


def _bits(solver: Solver, term: Term, axes: list[Index], rows: Array = slice(None)) -> Array:
    mantissa, exponent = (solver.along(part, axes)[rows] for part in wide.widened(solver.value(term)))
    return np.where(np.isfinite(mantissa) & (mantissa != 0), np.log2(abs(mantissa)) + exponent, np.nan)


class Strain:
    def __init__(self, terms: list[Term]) -> None:
        self.terms = terms
        self.depth = 0.0  # the furthest that a number has been from 1, or from another of its array
        self._lead = dict.fromkeys(terms, (0.0, 0.0))  # the least and greatest of its first entry over its last
        self.spread = 0.0  # the furthest that an entry has been behind the greatest of its array
        self.returned = 0.0  # and the furthest from which one has come back to be the greatest
        self._behind: dict[Term, Array] = {}
        self._indices = {term: sorted(free_indices(term), key=str) for term in terms}
        self.since: int | None = None  # the last round before it was out of range

    @property
    def swing(self) -> float:
        """The furthest that an entry has been both behind another and ahead of it."""
        return max((min(-low, high) for low, high in self._lead.values()), default=0.0)

    def measure(self, solver: Solver, limit: int) -> None:
        for term in self.terms:
            with suppress(Unbound):
                self._measure(term, solver, limit)

    def _measure(self, term: Term, solver: Solver, limit: int) -> None:
        time = solver.model.time
        axes = [time, *(each for each in self._indices[term] if each != time)]
        count = min(len(solver.rounds), 2 + SAMPLES // prod(solver.lengths(axes[1:])))
        rows = np.linspace(0, len(solver.rounds) - 1, count).astype(int)
        bits = _bits(solver, term, axes, rows).reshape(len(rows), -1)
        most, least = np.fmax.reduce(bits, 1), np.fmin.reduce(bits, 1)
        depth = np.nan_to_num(np.maximum(most, 0) - np.minimum(least, 0))
        lead = np.nan_to_num(bits[:, 0] - (bits[:, -1] if bits.shape[1] > 1 else 0))
        self._lead[term] = min(self._lead[term][0], lead.min()), max(self._lead[term][1], lead.max())
        self._follow(term, np.nan_to_num(most[:, None] - bits))
        self.depth = max(self.depth, float(depth.max()))
        if (beyond := np.flatnonzero(depth > limit)).size:
            safe = solver.rounds[rows[beyond[0] - 1]] if beyond[0] else solver.rounds.start - 1
            self.since = safe if self.since is None else min(self.since, safe)

    def _follow(self, term: Term, gaps: Array) -> None:
        before = self._behind.get(term, 0)
        furthest = np.maximum(np.maximum.accumulate(gaps), before if np.shape(before) == gaps.shape[1:] else 0)
        self._behind[term], self.spread = furthest[-1], max(self.spread, float(furthest.max()))
        self.returned = max(self.returned, float(furthest[gaps == 0].max(initial=0)))
