"""A proved bound on a finite class's VC dimension."""

from math import comb

import numpy as np
from numpy.typing import NDArray

from pacproof.errors import InputError

Labels = NDArray[np.uint8]

# The search for shattered points is exponential, so it stops after reading this many cells: a few tenths of a second.
SEARCH_CELLS = 100_000_000
# What one NumPy call costs, in cells.
CALL_CELLS = 10_000


class _OutOfBudget(Exception):
    pass


def dimension_for(classifiers: Labels, stated: float | None) -> int:
    """The stated d unless it is provably too small; without one, the least bound that can be proved quickly."""
    if stated is not None and not (stated >= 1 and stated % 1 == 0):
        raise InputError(f"d = {stated} is not a whole number of at least 1: correct it, or leave it out")
    rows = {row.tobytes(): h for h, row in enumerate(np.packbits(classifiers, axis=1))}
    points = classifiers.shape[1]
    enough = max(1, len(rows).bit_length() - 1)  # shattering d points takes 2^d classifiers
    if stated is not None and stated >= enough:
        return int(stated)
    if stated is not None and len(rows) > sum(comb(points, size) for size in range(int(stated) + 1)):
        raise InputError(
            f"d = {stated} is too small: by Sauer's lemma, {len(rows):,} different classifiers on {points} points "
            "shatter more points than that. Leave d out, and a proved bound is used"
        )
    search = _Search(classifiers)
    try:
        for size in range(2, enough + 1) if stated is None else (int(stated) + 1,):
            shattered = search.shattered(size)
            if shattered is None:
                return size - 1
            if stated is not None:
                raise InputError(
                    f"d = {stated} is too small: the class shatters the {size} points {shattered}. "
                    "Leave d out, and a proved bound is used"
                )
    except _OutOfBudget:
        pass
    return enough if stated is None else int(stated)


class _Search:
    def __init__(self, classifiers: Labels) -> None:
        self.classifiers = classifiers
        self.budget = SEARCH_CELLS

    def shattered(self, size: int) -> list[int] | None:
        """Some points, `size` of them, that get every labelling."""
        count, points = self.classifiers.shape
        return self._extend([np.arange(count)], np.arange(points), size)

    def _extend(self, cells: list[NDArray[np.intp]], points: NDArray[np.intp], more: int) -> list[int] | None:
        """Each cell holds the classifiers that agree on the points chosen so far. A new point must split them all."""
        for cell in cells:
            self.budget -= len(cell) * len(points) + CALL_CELLS
            if self.budget < 0:
                raise _OutOfBudget
            ones = self.classifiers[np.ix_(cell, points)].sum(axis=0, dtype=np.int64)
            points = points[np.minimum(ones, len(cell) - ones) >= 2 ** (more - 1)]
            if len(points) < more:
                return None
        if more == 1:
            return [int(points[0])]
        for place, point in enumerate(points[: 1 - more]):
            halves = [cell[self.classifiers[cell, point] == label] for cell in cells for label in (0, 1)]
            if rest := self._extend(halves, points[place + 1 :], more - 1):
                return [int(point), *rest]
        return None
