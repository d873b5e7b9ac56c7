"""The groups and the exact stump oracle, for the compiled loop. A round costs one pass over the table."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.compiled import compilable
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.sampling import binomial, multinomial
from pacproof.impl.tables.stumps import Stumps

if TYPE_CHECKING:
    from pacproof.impl.tables.table import Table


class StumpWorld(NamedTuple):
    rng: np.random.Generator
    bins: NDArray[np.uint32]  # these three are as in Stumps
    starts: Integers
    numeric: NDArray[np.bool_]
    y: NDArray[np.uint8]  # [example]
    best_wrong: NDArray[np.bool_]  # where f* errs
    ends: Integers  # player i has the entries from ends[i] up to ends[i + 1]
    examples: NDArray[np.uint32]  # [entry]
    copies: Floats  # how many of the player's rows are this example
    sizes: Floats  # [i]
    tree: Floats  # its second half, [example], holds this round's mixture and then the counts of S
    costs: Floats
    totals: Floats  # [bin]

    @staticmethod
    def of(table: Table, rng: np.random.Generator) -> StumpWorld:
        entries, count = table.entries, len(table.y)
        ends = np.searchsorted(entries.player, np.arange(table.k + 1))
        players = ends, entries.example.astype(np.uint32), entries.copies, table.sizes.astype(float)
        scratch = np.zeros(2 * count), np.zeros(count), np.zeros(table.stumps.starts[-1])
        return StumpWorld(rng, *table.stumps, table.y, table.best_labels != table.y, *players, *scratch)

    def train(self, mixture: Floats, size: int) -> tuple[int, float, float]:
        counts = self.tree[len(self.y) :]
        for example in range(len(counts)):
            counts[example] = 0.0
        for i in range(len(mixture)):
            share = mixture[i] / self.sizes[i]
            for entry in range(self.ends[i], self.ends[i + 1]):
                counts[self.examples[entry]] += share * self.copies[entry]
        multinomial(self.rng, float(size), self.tree)
        ones = best = 0.0
        for example in range(len(counts)):
            ones += counts[example] * self.y[example]
            best += counts[example] * self.best_wrong[example]
            self.costs[example] = counts[example] * (1.0 - 2.0 * self.y[example])
        stump, mistakes = least_stump(self, self.totals, self.costs, ones, float(size))
        return stump, mistakes / size, best / size

    def measure(self, classifier: int, errors: Floats) -> None:
        low, flipped, column = classifier // 2, classifier % 2, 0
        while self.starts[column + 1] <= low:
            column += 1
        high = self.starts[column + 1] if low and self.numeric[column] else low + 1
        cells = self.bins[column]
        for i in range(len(errors)):
            wrong = 0.0
            for entry in range(self.ends[i], self.ends[i + 1]):
                example = self.examples[entry]
                passes = (low <= cells[example]) & (cells[example] < high)
                wrong += self.copies[entry] * (passes ^ flipped ^ self.y[example])
            errors[i] = wrong / self.sizes[i]

    def test(self, classifier: int, player: int, error: float, size: int) -> float:
        return binomial(self.rng, float(size), error) / size


@compilable
def least_stump(
    stumps: Stumps | StumpWorld, totals: Floats, costs: Floats, ones: float, size: float
) -> tuple[int, float]:
    """The first stump with the fewest mistakes on a sample, and their number. Counts are whole, so sums are exact.

    `costs` has each example's count in the sample, negated if its label is 1, and `ones` of the `size` have label 1.
    `totals` is scratch space, all 0 before and after.
    """
    best, fewest = (0, ones) if 2 * ones <= size else (1, size - ones)
    for column in range(len(stumps.numeric)):
        cells, numeric = stumps.bins[column], stumps.numeric[column]
        for example in range(len(costs)):
            totals[cells[example]] += costs[example]
        from_here_on = size - ones  # the mistakes if every row passes
        for own in range(stumps.starts[column], stumps.starts[column + 1]):
            mistakes = from_here_on if numeric else ones + totals[own]
            if min(mistakes, size - mistakes) < fewest:
                best, fewest = (2 * own, mistakes) if 2 * mistakes <= size else (2 * own + 1, size - mistakes)
            from_here_on -= totals[own]
            totals[own] = 0.0
    return best, fewest
