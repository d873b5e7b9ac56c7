"""The players and an exact oracle on a finite instance.

There a sample matters only through its counts, so one multinomial draw stands for S and one binomial draw for each
T_i, with exactly the law of drawing examples one by one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.rounds import Floats
from pacproof.impl.sampling import binomial, multinomial

if TYPE_CHECKING:
    from pacproof.impl.instance import Instance


class Counts(NamedTuple):
    rng: np.random.Generator
    players: Floats  # [i, 2x + y]
    labels: NDArray[np.uint8]  # [x, h]
    errors: Floats  # [h, i]
    best: int
    tree: Floats  # its second half, [2x + y], holds this round's mixture and then the counts of S
    mistakes: Floats  # on this round's S, [h]

    @staticmethod
    def of(instance: Instance, rng: np.random.Generator) -> Counts:
        players = np.ascontiguousarray(instance.players).reshape(instance.k, -1)
        labels = np.ascontiguousarray(instance.classifiers.T)
        tree, mistakes = np.zeros(2 * players.shape[1]), np.zeros(labels.shape[1])
        return Counts(rng, players, labels, instance.errors, instance.best, tree, mistakes)

    def draw(self, mixture: Floats, size: int) -> None:
        """Draw S, and count every classifier's mistakes on it."""
        counts, mistakes = self.tree[len(self.tree) // 2 :], self.mistakes
        for cell in range(len(counts)):
            counts[cell] = 0.0
        for i in range(len(mixture)):
            for cell in range(len(counts)):
                counts[cell] += mixture[i] * self.players[i, cell]
        multinomial(self.rng, float(size), self.tree)
        ones = 0.0
        for x in range(len(self.labels)):
            ones += counts[2 * x + 1]
        for h in range(len(mistakes)):
            mistakes[h] = ones
        for x in range(len(self.labels)):
            cost = counts[2 * x] - counts[2 * x + 1]  # of saying 1 at x, in place of 0
            if cost:
                for h in range(len(mistakes)):
                    mistakes[h] += cost * self.labels[x, h]

    def train(self, mixture: Floats, size: int) -> tuple[int, float, float]:
        self.draw(mixture, size)
        f, least = 0, self.mistakes[0]
        for h in range(1, len(self.mistakes)):
            if self.mistakes[h] < least:
                f, least = h, self.mistakes[h]
        return f, least / size, self.mistakes[self.best] / size

    def measure(self, classifier: int, errors: Floats) -> None:
        for i in range(len(errors)):
            errors[i] = self.errors[classifier, i]

    def test(self, classifier: int, player: int, error: float, size: int) -> float:
        return binomial(self.rng, float(size), error) / size
