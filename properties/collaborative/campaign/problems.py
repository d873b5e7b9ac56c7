"""Finite instances and tables, as a user's learner sees them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.instance import Instance
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.stumps import Stumps
from pacproof.properties.collaborative.campaign.task import Support

if TYPE_CHECKING:
    from pacproof.impl.tables.table import Table


class InstanceExamples:
    """Example 2x + y is point x with label y. Its one feature is x."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.cells = instance, instance.players.reshape(instance.k, -1)
        points, self.y = np.divmod(np.arange(self.cells.shape[1]), 2)
        self.X = points.astype(float)[:, None]
        self.players = [Support.of(player) for player in self.cells]

    def masses(self, shares: Floats) -> Floats:
        masses: Floats = shares @ self.cells
        return masses

    def predict(self, classifier: int, X: Floats) -> NDArray[Any]:
        return np.take(self.instance.classifiers[classifier], X[:, 0].astype(np.int64))

    def fit(self, X: Floats, y: Integers, counts: Floats) -> int:
        costs = np.bincount(X[:, 0].astype(np.int64), counts * (1 - 2 * y), len(self.y) // 2)
        return int(np.einsum("hx,x->h", self.instance.classifiers, costs).argmin())

    def knows(self, X: Floats) -> bool:
        return bool(((X >= 0) & (len(self.y) > 2 * X)).all())

    def errors_of(self, ones: Floats) -> Floats:
        return self.instance.errors_of((ones[0::2] + ones[1::2]) / 2)


class TableExamples:
    """Each feature is the rank of the cell's value in its column, from 0."""

    def __init__(self, table: Table) -> None:
        self.table, self.firsts = table, table.stumps.starts[:-1]
        self.X, self.y = (table.stumps.bins.T - self.firsts).astype(float), table.y.astype(np.int64)
        ends = np.flatnonzero(np.diff(table.entries.player)) + 1
        self.players = list(
            map(Support.of, np.split(table.entries.copies, ends), np.split(table.entries.example, ends))
        )

    def masses(self, shares: Floats) -> Floats:
        return self.table.masses(shares)

    def _stumps(self, X: Floats) -> Stumps:
        stumps = self.table.stumps
        return stumps if X is self.X else stumps._replace(bins=np.ascontiguousarray((X + self.firsts).T, np.uint32))

    def predict(self, classifier: int, X: Floats) -> NDArray[Any]:
        return self._stumps(X).says(classifier)

    def fit(self, X: Floats, y: Integers, counts: Floats) -> int:
        scratch = np.zeros(len(self.y))
        return int(_least_stump()(self._stumps(X), scratch, counts * (1 - 2 * y), counts @ y, counts.sum())[0])

    def knows(self, X: Floats) -> bool:
        return bool(((X >= 0) & (np.diff(self.table.stumps.starts) > X)).all())

    def errors_of(self, ones: Floats) -> Floats:
        return self.table.errors_of(ones)


@cache
def _least_stump() -> Any:
    from numba import njit

    from pacproof.impl.tables.world import least_stump

    return njit(least_stump)
