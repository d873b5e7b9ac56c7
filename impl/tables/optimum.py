"""The stump whose worst group error is least, without a table of every stump's error on every group.

In one column a group's error changes only at the levels where it has rows. So one pass over the rows counts, for every
stump at once, the groups whose error is above a given value, and the least value that some stump meets is bisected.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.stumps import Stumps


class _Changes(NamedTuple):
    """A column's stumps in one direction. Each entry is one group's error, without and with the rows of one level."""

    level: Integers
    before: Floats
    after: Floats
    start: Floats  # each group's error if no row passes
    numeric: bool

    def within(self, error: float) -> Integers:
        """The levels whose stump errs no more than this on any group."""
        steps = np.bincount(self.level, (self.after > error).astype(float) - (self.before > error))
        above = np.count_nonzero(self.start > error) + (steps[::-1].cumsum()[::-1] if self.numeric else steps)
        return np.flatnonzero(above == 0)

    def least(self) -> tuple[float, int]:
        errors = np.unique(np.concatenate([self.start, self.after]))
        error = errors[bisect_left(errors, True, key=lambda each: len(self.within(each)) > 0)]
        return error, int(self.within(error)[0])


def best_stump(stumps: Stumps, example: Integers, player: Integers, y: Integers) -> int:
    """Each argument after the first has an entry for each row.

    Errors are quotients of counts below 2^26, so as doubles they compare just as the fractions do.
    """
    sizes, ones = np.bincount(player), np.bincount(player, y)
    opt, best = min(((ones / sizes).max(), 0), (((sizes - ones) / sizes).max(), 1))
    for column, numeric in enumerate(stumps.numeric.tolist()):
        first, width = stumps.starts[column], stumps.starts[column + 1] - stumps.starts[column]
        pairs, pair = np.unique(player * width + (stumps.bins[column, example] - first), return_inverse=True)
        who, level = np.divmod(pairs, width)
        gain = passing = np.bincount(pair, 1.0 - 2 * y)  # the mistakes that are added when these rows get label 1
        if numeric:  # the group's higher levels pass too
            total = gain.cumsum()
            passing = total[np.searchsorted(who, np.arange(len(sizes)), side="right") - 1][who] - total + gain
        for flipped, (start, sign) in enumerate(((ones, 1), (sizes - ones, -1))):
            after = start[who] + sign * passing
            changes = _Changes(level, (after - sign * gain) / sizes[who], after / sizes[who], start / sizes, numeric)
            if len(changes.within(np.nextafter(opt, -1))):
                opt, chosen = changes.least()
                best = 2 * int(first + chosen) + flipped
    return best
