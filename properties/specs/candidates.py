"""The moves that the world may choose from, built to meet the hypotheses; and its draws from stated laws.

A saved case names its moves by number, so what a number stands for is a part of that format.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf, isfinite, prod

import numpy as np
from sympy import Eq

from pacproof.properties import extended_float as wide
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.evaluator import Unbound
from pacproof.properties.extended_float import Array
from pacproof.properties.specs.case import POOL, Case
from pacproof.properties.specs.domains import Domain
from pacproof.properties.specs.laws import WorldLaw
from pacproof.properties.specs.parameters import INSIDE
from pacproof.properties.specs.solver import Solver
from pacproof.properties.specs.timeline import Kind
from pacproof.prover.terms import Index, Total, free_indices

Values = dict[Kind, Array]  # each with an axis for outcomes last

# Moves 0 to 7 are patterns, and 8 to 15 the same with all quantities but the first turned over. Then come coins,
# eighths, finer levels and near ties. All are exact in binary, so that code and theorem agree on exact ties.
PATTERNS, COINS, EIGHTHS, FINE = 16, 34, 50, 58
# NumPy's binomial is measurably wrong from 1e15 trials.
MAX_TRIALS = 10**14


class Unbuilt(Exception):
    """No inputs were found that meet the hypotheses. The message names one."""


class Coins:
    """Uniform numbers straight from the bits of PCG64, the one stream that NumPy keeps from release to release."""

    def __init__(self, seed: int, stream: int) -> None:
        self.bits = np.random.PCG64(np.random.SeedSequence(seed, spawn_key=[2, stream]))

    def uniform(self, *shape: int) -> Array:
        return (self.bits.random_raw(prod(shape)) >> np.uint64(11)).reshape(shape) * 2.0**-53


def candidates(
    kinds: Sequence[Kind], limits: Sequence[Conjunct], solving: Callable[[Values], Solver], coins: Coins, case: Case
) -> Values:
    """POOL values of each. Some may still break a limit."""
    plain = solving({})
    shapes = [plain.lengths(plain.model.axes(kind)) for kind in kinds]
    domains = {kind: plain.model.domains.get(kind, Domain()) for kind in kinds}
    values = {
        kind: _placed(_levels(prod(shape), place > 0, coins), domains[kind], plain, case).reshape(*shape, POOL)
        for place, (kind, shape) in enumerate(zip(kinds, shapes, strict=True))
    }
    for limit in limits:
        for kind in (kind for kind in kinds if not (domains[kind].values or domains[kind].whole)):
            with suppress(Unbound):
                values[kind] = values[kind] * _scaling(limit, kind, values, solving)
    return values


def _levels(cells: int, follows: bool, coins: Coins) -> Array:
    """From 0 to 1, for each cell and move."""
    place = np.arange(cells)
    first, last, ramp = place == 0, place == cells - 1, np.round(place / max(1, cells - 1) * 1024) / 1024
    patterns = np.array([0 * place, 0 * place + 1, first, ~first, last, ~last, ramp, 0 * place + 0.5], float).T
    chance = coins.uniform(POOL - PATTERNS, cells).T
    coin, eighth, fine, close = np.split(chance, [end - PATTERNS for end in (COINS, EIGHTHS, FINE)], axis=1)
    again = 1 - patterns if follows else patterns[::-1] if cells > 2 else patterns
    return np.hstack(
        [
            patterns,
            again,
            np.round(coin),
            np.floor(eighth * 9) / 8,
            np.round(fine * 1024) / 1024,
            0.5 + np.round(close * 16) / 2**14,
        ]
    )


def _placed(levels: Array, domain: Domain, solver: Solver, case: Case) -> Array:
    if domain.values:
        allowed = np.unique([solver.real(value) for value in domain.values])
        values = allowed[np.round(levels * (len(allowed) - 1)).astype(int)]
        return values if (allowed % 1).any() else values.astype(np.int64)
    low, high = span_of(domain, solver, case)
    return np.round(low + levels * (high - low)).astype(np.int64) if domain.whole else low + levels * (high - low)


def span_of(domain: Domain, solver: Solver, case: Case) -> tuple[float, float]:
    """Finite, and inside any strict bound."""
    low, high = domain.ends(solver.real)
    if not isfinite(high):
        low, high = max(low, -case.scale) + case.offset, max(low, 0) + case.scale + case.offset
    elif not isfinite(low):
        low, high = high - case.scale - case.offset, high - case.offset
    open_low, open_high = (
        any(strict and solver.real(bound) == end for bound, strict in bounds)
        for bounds, end in ((domain.lows, low), (domain.highs, high))
    )
    low, high = low + open_low * INSIDE * (high - low), high - open_high * INSIDE * (high - low)
    return (float(np.ceil(low)), float(np.floor(high))) if domain.whole else (low, high)


def _scaling(limit: Conjunct, kind: Kind, values: Values, solving: Callable[[Values], Solver]) -> Array:
    """What brings a norm within its bound, or a sum to its value, if that side is homogeneous in the quantity."""
    own = [side for side in limit.claim.args if side.has(kind)] if limit.claim.is_Relational else []
    solver = solving(values)
    if limit.premises or len(own) != 1 or not own[0].has(Total) or limit.free - {solver.model.time}:
        return 1
    other = next(side for side in limit.claim.args if side is not own[0])
    doubled = solving({**values, kind: 2 * values[kind]})
    once, twice, target = (
        np.ravel(wide.narrowed(each)) for each in (solver.value(own[0]), doubled.value(own[0]), solver.value(other))
    )
    factor = np.resize((target / once) ** (1 / np.log2(twice / once)), POOL)
    usable = np.isfinite(factor) & (factor > 0) & ~solver.meets(limit)[0]
    if isinstance(limit.claim, Eq):
        return np.where(usable, factor, 1)
    exact = np.where(np.arange(POOL) % 8 < 6, np.exp2(np.floor(np.log2(factor))), factor)  # the rest touch the bound
    return np.where(usable & (factor < 1), exact, 1)


def drawn(law: WorldLaw, solver: Solver, coins: Coins, count: int, case: Case) -> Array:
    """Independent draws, for each cell and each of `count` outcomes. The case chooses among the laws that fit."""
    axes = [index for index in law.target.args if index != solver.model.time]
    shape, domain = (*solver.lengths(axes), count), solver.model.domains.get(type(law.target), Domain())

    def at(term: object, *more: Index) -> Array:
        return solver.along(wide.narrowed(solver.value(term)), [*more, *axes])

    if law.trials is not None:
        if np.max(trials := at(law.trials)) > MAX_TRIALS or np.min(trials) < 1:
            raise Unbuilt(f"{law.trials} is not from 1 to {MAX_TRIALS:.0e}")
        return (
            np.random.Generator(coins.bits).binomial(trials.astype(np.int64), np.clip(at(law.mean), 0, 1), shape)
            / trials
        )
    style, uniform = case.start, np.moveaxis(coins.uniform(count, *shape[:-1]), 0, -1)
    low, high = domain.ends(solver.real)
    if law.chance and (value := law.chance[0]) not in free_indices(law.target) and isinstance(value, Index):
        return 1 + (np.cumsum(at(law.chance[1], value), 0)[:-1] <= uniform).sum(0)
    if law.chance:
        value, (low, high) = solver.real(law.chance[0]), span_of(domain, solver, case)
        return np.where(uniform < at(law.chance[1]), value, low if value != low else high)
    mean = sum(span_of(domain, solver, case)) / 2 if law.mean is None else at(law.mean)
    strict = any(strict for _, strict in (*domain.lows, *domain.highs))
    if (
        isfinite(high - low)
        and not strict
        and law.variance is None
        and (domain.values or domain.whole or style % 4 < 3)
    ):
        return np.where(uniform * (high - low) < mean - low, high, low)
    if domain.values or domain.whole:
        raise Unbuilt(f"no law on the values of {law.target} is known to fit")
    chance = (1 / 2, 1 / 8, 7 / 8, 1 / 64)[style // 4 % 4 if law.variance is None else style % 4]
    spread = np.minimum((mean - low) / chance, (high - mean) / (1 - chance)) * (1 - strict * INSIDE)
    widest = case.scale if law.variance is None and high - low == inf else inf
    spread = np.minimum(spread, widest if law.variance is None else np.sqrt(at(law.variance) / chance / (1 - chance)))
    return mean + spread * ((uniform < chance) - chance)
