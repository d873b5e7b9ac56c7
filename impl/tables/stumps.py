"""The class of decision stumps on a table's distinct examples, with an exact oracle.

Each level of each column has a bin, and each bin a test: "at least this level" in a numeric column, "this level" in any
other. No row passes the test of bin 0. Stump 2·bin says 1 when the test passes, and stump 2·bin + 1 when it fails.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.rounds import Floats, Integers


class Stumps(NamedTuple):
    bins: NDArray[np.uint32]  # [column, example]
    starts: Integers  # column c has the bins from starts[c] up to starts[c + 1]
    numeric: NDArray[np.bool_]  # [column]

    @staticmethod
    def of(codes: Sequence[Integers], numeric: Sequence[bool]) -> Stumps:
        starts = np.cumsum([1, *(column.max() + 1 for column in codes)])
        bins = np.array([column + start for column, start in zip(codes, starts[:-1], strict=True)], np.uint32)
        return Stumps(bins, starts, np.array(numeric))

    def column_of(self, stump: int) -> int:
        """-1 for the two constants."""
        return int(np.searchsorted(self.starts, stump // 2, side="right")) - 1

    def says(self, stump: int) -> NDArray[np.bool_]:
        """Its label on each example."""
        column, (own, flipped) = self.column_of(stump), divmod(stump, 2)
        cells = self.bins[column]  # for a constant any column serves, since none has bin 0
        passes: NDArray[np.bool_] = cells >= own if column >= 0 and self.numeric[column] else cells == own
        return ~passes if flipped else passes

    def votes_for_one(self, votes: Mapping[int, int]) -> Floats:
        """For each example, how many of the votes go to label 1."""
        tally = np.zeros((self.starts[-1], 2))
        tally.flat[list(votes)] = list(votes.values())
        gains, ones = tally[:, 0] - tally[:, 1], np.full(self.bins.shape[1], tally[:, 1].sum())
        for column, cells in enumerate(self.bins):
            own = gains[self.starts[column] : self.starts[column + 1]]
            ones += (own.cumsum() if self.numeric[column] else own)[cells - self.starts[column]]
        return ones

    def dimension(self) -> int:
        """A bound on the VC dimension, on these examples and so for every distribution over them.

        To shatter n points the class needs 2^n labellings, and among them all the C(n, ⌊n/2⌋) with ⌊n/2⌋ ones. Beside
        the constants, a column with c different cuts gives at most 2c labellings. On n points a numeric column has at
        most n − 1 cuts, and any other n. From n = 4 on, a column gives at most two labellings with ⌊n/2⌋ ones: the
        lowest and the highest points, or else two categories of that size, or one and the rest.
        """
        levels = np.diff(self.starts)
        cuts = np.where(self.numeric | (levels <= 2), levels - 1, levels)

        def may_shatter(n: int) -> bool:
            labellings = 2 + 2 * np.minimum(cuts, n - self.numeric).sum()
            return bool(2**n <= labellings and (n < 4 or comb(n, n // 2) <= 2 * np.count_nonzero(cuts)))

        return next(n for n in count(1) if not may_shatter(n + 1))
