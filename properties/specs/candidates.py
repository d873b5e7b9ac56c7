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
from pacproof.properties.specs.solver import Solver, feasible
from pacproof.properties.specs.timeline import Kind, atoms_in
from pacproof.prover.terms import Index, Total, free_indices

Values = dict[Kind, Array]  # each with an axis for outcomes last

# Moves 0 to 7 are patterns, and 8 to 15 the same with all quantities but the first turned over. Then come coins,
# eighths, finer levels, near ties, and entries of all magnitudes. All are exact in binary, so that code and theorem
# agree on exact ties.
PATTERNS, COINS, EIGHTHS, FINE, CLOSE = 16, 34, 48, 54, 58
RAMP = 6  # the pattern that rises from the first entry to the last
# Fresh moves have this many levels.
FRESH = 2**24
# The last this many of the coins become copies of a fixed array with one entry changed, if there is such an array.
ECHOES = 16
# From this one to the near ties, moves go to the edge of any joint hypothesis, found on ever finer grids.
EDGES, GRID, REFINEMENTS = 40, 16, 5
# The laws that fit a mean and a variance, of which a case's `start` chooses one.
LAW_STYLES = 4
# A smooth law is uniform on this many points, a power of 2 apart.
SMOOTH_STEPS = 2**10 + 1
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
    kinds: Sequence[Kind],
    limits: Sequence[Conjunct],
    solving: Callable[[Values], Solver],
    coins: Coins,
    case: Case,
    *,
    fresh: bool = False,
) -> Values:
    """POOL values of each, which are all uniform if they are to be `fresh`. Some may still break a limit."""
    plain = solving({})
    shapes = [plain.lengths(plain.model.axes(kind)) for kind in kinds]
    domains = {kind: plain.model.domains.get(kind, Domain()) for kind in kinds}
    values = {}
    for place, (kind, shape) in enumerate(zip(kinds, shapes, strict=True)):
        cells = prod(shape)
        levels = np.round(coins.uniform(cells, POOL) * FRESH) / FRESH if fresh else _levels(cells, place > 0, coins)
        values[kind] = _placed(levels, domains[kind], plain, case).reshape(*shape, POOL)
    for kind in () if fresh else kinds:
        _echo(values[kind], kind, plain)
        if values[kind].dtype.kind == "f" and not domains[kind].values:
            origin = np.clip(0, *span_of(domains[kind], plain, case))
            faint = np.exp2(
                -np.floor(coins.uniform(*values[kind].shape)[..., CLOSE:] * 4) * (POOL - np.arange(CLOSE, POOL)) * 2
            )
            faint[..., -2:] = 2.0**-14, 2.0**-30
            values[kind][..., CLOSE:] = origin + (values[kind][..., CLOSE:] - origin) * faint
    for limit in limits:
        for kind in (kind for kind in kinds if not (domains[kind].values or domains[kind].whole)):
            with suppress(Unbound):
                values[kind] = values[kind] * _scaling(limit, kind, values, solving)
    return values


def _echo(values: Array, kind: Kind, solver: Solver) -> None:
    """A move such as a good guess at fixed labels is seldom hit by chance."""
    model = solver.model
    for fixed in (each for each in model.fixed if each in solver.bindings and model.is_timed(kind)):
        original = solver.bindings[fixed].values
        if original.shape[:-1] == values.shape[:-1] != () and model.domains.get(fixed) == model.domains.get(kind):
            cells, low, high = np.arange(original.size).reshape(original.shape), values.min(), values.max()
            changed = cells == np.linspace(0, original.size - 1, ECHOES).round()
            values[..., COINS - ECHOES : COINS] = np.where(changed, np.where(original == high, low, high), original)


def to_edges(values: Values, limits: Sequence[Conjunct], solving: Callable[[Values], Solver]) -> Values:
    """Each of some legal moves goes towards a random point, as far as it can: to a margin, say."""
    solver = solving(values)
    smooth = [kind for kind, each in values.items() if each.dtype.kind == "f" and each.ndim > 1]
    joint = [each for each in limits if len(set(atoms_in(each.claim)) & {*values, *solver.model.fixed}) > 1]
    if not (smooth and joint) or (legal := np.flatnonzero(np.resize(feasible(solver, limits), POOL))).size < 2:
        return values
    starts = np.resize(legal[::-1], FINE - EDGES)
    own = {kind: each[..., starts] for kind, each in values.items()}
    aims = {kind: values[kind][..., EDGES:FINE] for kind in smooth}
    signs = np.where(feasible(solving(own | aims), joint), -1, 1)  # a legal aim has no edge before it
    steps = {kind: aims[kind] * signs - own[kind] for kind in smooth}
    shares = np.arange(GRID) / GRID
    for _ in range(REFINEMENTS):
        tried = {kind: np.repeat(each, GRID, -1) for kind, each in own.items()}
        tried |= {kind: tried[kind] + (steps[kind][..., None] * shares).reshape(tried[kind].shape) for kind in smooth}
        good = np.resize(feasible(solving(tried), limits), (len(starts), GRID))
        furthest = np.maximum(np.cumprod(good, 1).sum(1) - 1, 0) / GRID
        own |= {kind: own[kind] + steps[kind] * furthest for kind in smooth}
        steps = {kind: each / GRID for kind, each in steps.items()}
    return {kind: np.concatenate([each[..., :EDGES], own[kind], each[..., FINE:]], -1) for kind, each in values.items()}


def _levels(cells: int, follows: bool, coins: Coins) -> Array:
    """From 0 to 1, for each cell and move."""
    place = np.arange(cells)
    first, last, ramp = place == 0, place == cells - 1, np.round(place / max(1, cells - 1) * 1024) / 1024
    patterns = np.array([0 * place, 0 * place + 1, first, ~first, last, ~last, ramp, 0 * place + 0.5], float).T
    chance = coins.uniform(POOL - PATTERNS, cells).T
    coin, eighth, fine, close, rest = np.split(
        chance, [end - PATTERNS for end in (COINS, EIGHTHS, FINE, CLOSE)], axis=1
    )
    again = 1 - patterns if follows else patterns[::-1] if cells > 2 else patterns
    fine, close, rest = (np.round(each * 1024) / 1024 for each in (fine, close, rest))
    return np.hstack(
        [
            patterns,
            again,
            np.round(coin),
            np.floor(eighth * 9) / 8,
            fine,
            0.75 + close / [2**7, 2**11, 2**11, 2**17],
            rest,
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
        and (domain.values or domain.whole or (style % 4 < 3 and not case.smooth))
    ):
        return np.where(uniform * (high - low) < mean - low, high, low)
    if domain.values or domain.whole:
        raise Unbuilt(f"no law on the values of {law.target} is known to fit")
    rare = 1 / max(64, prod(shape[:-1]) // 2)  # so that most arrays have an outlier, however long they are
    chance = (1 / 2, 1 / 8, 7 / 8, rare)[style // 4 % 4 if law.variance is None else style % LAW_STYLES]
    chance = 1 / 2 if case.smooth else chance
    spread = np.minimum((mean - low) / chance, (high - mean) / (1 - chance)) * (1 - strict * INSIDE)
    widest = case.scale if law.variance is None and high - low == inf else inf
    spread = np.minimum(spread, widest if law.variance is None else np.sqrt(at(law.variance) / chance / (1 - chance)))
    level = np.floor(uniform * SMOOTH_STEPS) / (SMOOTH_STEPS - 1) if case.smooth else uniform < chance
    return mean + spread * (level - chance)
