"""A table, as a user's learner sees it."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.sampled_task import Support
from pacproof.impl.tables.stumps import Stumps

if TYPE_CHECKING:
    from pacproof.impl.tables.table import Table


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
