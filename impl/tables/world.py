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


# Picking a row costs about this many times less than drawing an example's count.
PICKS_PER_COUNT = 12


class StumpWorld(NamedTuple):
    rng: np.random.Generator
    bins: NDArray[np.uint32]  # these three are as in Stumps
    starts: Integers
    numeric: NDArray[np.bool_]
    y: NDArray[np.uint8]  # [example]
    best_wrong: NDArray[np.bool_]  # where f* errs
    examples: NDArray[np.uint32]  # [row]
    ends: Integers  # player i has the rows from ends[i] up to ends[i + 1]
    tree: Floats  # its second half, [example], holds the counts of S
    player_tree: Floats  # the same, by player
    costs: Floats
    totals: Floats  # [level]

    @staticmethod
    def of(table: Table, rng: np.random.Generator) -> StumpWorld:
        count, ends = len(table.y), np.cumsum([0, *table.sizes])
        examples = np.repeat(table.entries.example.astype(np.uint32), table.entries.copies.astype(np.int64))
        scratch = np.zeros(2 * count), np.zeros(2 * table.k), np.zeros(count), np.zeros(count)
        return StumpWorld(rng, *table.stumps, table.y, table.best_labels != table.y, examples, ends, *scratch)

    def draw(self, mixture: Floats, size: int) -> None:
        """Row by row if S is small beside the table, and as counts if not. The law is the same."""
        counts, k = self.tree[len(self.y) :], len(mixture)
        for example in range(len(counts)):
            counts[example] = 0.0
        if size < PICKS_PER_COUNT * len(counts):
            for i in range(k):
                self.player_tree[k + i] = mixture[i]
            multinomial(self.rng, float(size), self.player_tree)
            for i in range(k):
                own = self.examples[self.ends[i] : self.ends[i + 1]]
                for _ in range(int(self.player_tree[k + i])):
                    counts[own[np.uint32(self.rng.random() * len(own))]] += 1.0
            return
        for i in range(k):
            share = mixture[i] / (self.ends[i + 1] - self.ends[i])
            for row in range(self.ends[i], self.ends[i + 1]):
                counts[self.examples[row]] += share
        multinomial(self.rng, float(size), self.tree)

    def train(self, mixture: Floats, size: int) -> tuple[int, float, float]:
        self.draw(mixture, size)
        counts = self.tree[len(self.y) :]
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
            own, wrong = self.examples[self.ends[i] : self.ends[i + 1]], 0
            for row in range(len(own)):
                passes = (low <= cells[own[row]]) & (cells[own[row]] < high)
                wrong += passes ^ flipped ^ self.y[own[row]]
            errors[i] = wrong / len(own)

    def test(self, classifier: int, player: int, error: float, size: int) -> float:
        return binomial(self.rng, float(size), error) / size


@compilable
def least_stump(
    stumps: Stumps | StumpWorld, totals: Floats, costs: Floats, ones: float, size: float
) -> tuple[int, float]:
    """The first stump with the fewest mistakes on a sample, and their number. Counts are whole, so sums are exact.

    `costs` has each example's count in the sample, negated if its label is 1, and `ones` of the `size` have label 1.
    `totals` is scratch space for the levels of any one column, all 0 before and after.
    """
    best, fewest = (0, ones) if 2 * ones <= size else (1, size - ones)
    for column in range(len(stumps.numeric)):
        cells, numeric, first = stumps.bins[column], stumps.numeric[column], stumps.starts[column]
        for example in range(len(costs)):
            totals[np.uint32(cells[example] - first)] += costs[example]  # every column reuses the same cached memory
        from_here_on = size - ones  # the mistakes if every row passes
        for level in range(stumps.starts[column + 1] - first):
            mistakes = from_here_on if numeric else ones + totals[level]
            if mistakes < fewest:
                best, fewest = 2 * (first + level), mistakes
            if size - mistakes < fewest:
                best, fewest = 2 * (first + level) + 1, size - mistakes
            from_here_on -= totals[level]
            totals[level] = 0.0
    return best, fewest
