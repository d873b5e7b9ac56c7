"""A finite instance: the players' distributions and the class, with exact errors and exact OPT."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pacproof.errors import InputError
from pacproof.impl.counts import Counts
from pacproof.impl.dimension import dimension_for
from pacproof.impl.rounds import Floats

# Probabilities typed to six places, such as three of 0.333333, sum to 1 within this. They are then rescaled.
SUM_TOLERANCE = 1e-4
# The table of errors has a cell for each classifier and player, and this many take 200 MB.
MAX_CELLS = 25_000_000
# Rows of the class that are turned into floats at one time, in cells.
BLOCK_CELLS = 2**21


@dataclass(frozen=True, eq=False)
class Instance:
    """Build one with `Instance.of`, which checks it."""

    players: Floats  # [i, x, y]: the chance that player i draws point x with label y
    classifiers: NDArray[np.uint8]  # [h, x]: 0 or 1
    d: int  # at least the class's VC dimension

    @staticmethod
    def of(players: ArrayLike, classifiers: ArrayLike, d: float | None = None) -> Instance:
        """Without `d`, a proved bound on the VC dimension is used."""
        distributions = _distributions(players)
        labels = _labels(classifiers, points=distributions.shape[1])
        if len(labels) * len(distributions) > MAX_CELLS:
            raise InputError(
                f"{len(labels):,} classifiers times {len(distributions):,} players is above the limit of "
                f"{MAX_CELLS:,}: use fewer of either"
            )
        return Instance(distributions, labels, dimension_for(labels, d))

    @property
    def k(self) -> int:
        return len(self.players)

    @cached_property
    def errors(self) -> Floats:
        """[h, i]: the error of each classifier on each player."""
        rows = max(1, BLOCK_CELLS // self.classifiers.shape[1])
        starts = range(0, len(self.classifiers), rows)
        return np.concatenate([self.errors_of(self.classifiers[start : start + rows]) for start in starts])

    def errors_of(self, ones: ArrayLike) -> Floats:
        """Each player's error under a classifier that gives point x label 1 with chance ones[..., x]."""
        chance = np.asarray(ones, float)
        errors: Floats = np.minimum(chance @ self.players[:, :, 0].T + (1 - chance) @ self.players[:, :, 1].T, 1)
        return errors

    @cached_property
    def best(self) -> int:
        """f*, the classifier whose worst error is least."""
        return int(self.errors.max(axis=1).argmin())

    @property
    def best_errors(self) -> Floats:
        errors: Floats = self.errors[self.best]
        return errors

    @property
    def opt(self) -> float:
        return float(self.best_errors.max())

    def votes_for_one(self, votes: Mapping[int, int]) -> Floats:
        """For each point, how many of the votes go to label 1. `votes` counts the rounds of each classifier."""
        total = np.zeros(self.classifiers.shape[1])
        for classifier, count in votes.items():
            total += float(count) * self.classifiers[classifier]
        return total

    def outvoted(self, ones: Floats, rounds: int) -> Floats:
        """Each player's chance of an example on which at least half of the rounds err."""
        chance: Floats = self.players[:, :, 0] @ (2 * ones >= rounds) + self.players[:, :, 1] @ (2 * ones <= rounds)
        return chance

    def world(self, rng: np.random.Generator) -> Counts:
        """The players and an exact oracle, for the compiled loop."""
        return Counts.of(self, rng)


def _array(values: ArrayLike, name: str, axes: int, form: str) -> NDArray[np.generic]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of `{name}` differ in length: {form}") from None
    if not array.size:
        raise InputError(f"`{name}` is empty: {form}")
    if array.ndim != axes or array.dtype.kind not in "biuf":
        raise InputError(f"`{name}` is not a table of numbers with {axes} levels: {form}")
    return array


def _distributions(players: ArrayLike) -> Floats:
    form = "players[i][x][y] is the probability that player i draws point x with label y, 0 or 1"
    table = _array(players, "players", 3, form).astype(float)
    if table.shape[2] != 2:
        raise InputError(f"`players` has {table.shape[2]} labels for each point, not 2: {form}")
    if len(bad := np.argwhere(~((table >= 0) & (table <= 1 + SUM_TOLERANCE)))):
        i, x, y = bad[0]
        raise InputError(f"players[{i}][{x}][{y}] = {table[i, x, y]:g} is not a probability: {form}")
    totals = table.sum(axis=(1, 2), keepdims=True)
    if len(off := np.flatnonzero(abs(totals - 1) > SUM_TOLERANCE)):
        raise InputError(f"players[{off[0]}] sums to {totals.flat[off[0]]:.9g}, not 1: divide its entries by their sum")
    table /= totals
    return table


def _labels(classifiers: ArrayLike, points: int) -> NDArray[np.uint8]:
    form = "classifiers[h][x] is the label, 0 or 1, that classifier h gives point x"
    table = _array(classifiers, "classifiers", 2, form)
    if table.shape[1] != points:
        raise InputError(f"the classifiers label {table.shape[1]} points, but the players have {points}: {form}")
    if len(bad := np.argwhere((table != 0) & (table != 1))):
        h, x = bad[0]
        raise InputError(f"classifiers[{h}][{x}] = {table[h, x]:g} is neither 0 nor 1: {form}")
    return np.ascontiguousarray(table, np.uint8)
