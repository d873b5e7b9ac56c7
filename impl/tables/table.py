"""A table as a problem to run on: each group's rows are one player's distribution, with exact errors and exact OPT."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pacproof.impl.loop import World
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.classifier import Classifier, Stump, StumpVote, Trained
from pacproof.impl.tables.optimum import best_stump
from pacproof.impl.tables.stumps import Stumps

if TYPE_CHECKING:
    from pacproof.impl.tables.dataset import Dataset


class Entries(NamedTuple):
    """How many of each player's rows are each example. Sorted by player."""

    player: Integers
    example: Integers
    copies: Floats


class Table:
    """Rows that agree in every feature and in the label are one example. The order of rows changes nothing."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        example = dataset.y.astype(np.int64)
        for feature in dataset.features:
            _, self.rows, example = np.unique(
                example * len(feature.levels) + feature.codes, return_index=True, return_inverse=True
            )
            if len(self.rows) == len(example):
                break
        self.example, self.y = example, dataset.y[self.rows]
        self.stumps = Stumps.of(
            [each.codes[self.rows] for each in dataset.features], [each.numeric for each in dataset.features]
        )
        player = dataset.groups.codes
        pairs, copies = np.unique(player * len(self.y) + example, return_counts=True)
        self.entries = Entries(*np.divmod(pairs, len(self.y)), copies.astype(float))
        self.sizes = np.bincount(player)
        self.k, self.d = len(self.sizes), self.stumps.dimension()
        self.best = best_stump(self.stumps, example, player, dataset.y.astype(np.int64))
        self.best_labels = self.stumps.says(self.best)

    @cached_property
    def best_errors(self) -> Floats:
        return self.errors_of(self.best_labels)

    @property
    def opt(self) -> float:
        return float(self.best_errors.max())

    @property
    def trained(self) -> dict[str, Trained]:
        return {feature.name: Trained.of(feature, self.dataset.widths) for feature in self.dataset.features}

    def errors_of(self, ones: ArrayLike) -> Floats:
        """Each player's error under a classifier that gives each example label 1 with this chance."""
        return self._mean(abs(np.asarray(ones, float) - self.y))

    def outvoted(self, ones: Floats, rounds: int) -> Floats:
        """Each player's chance of an example on which at least half of the rounds err."""
        return self._mean(2 * np.where(self.y, rounds - ones, ones) >= rounds)

    def _mean(self, values: NDArray[np.float64 | np.bool_]) -> Floats:
        player, example, copies = self.entries
        return np.bincount(player, copies * values[example]) / self.sizes

    def masses(self, weights: Floats | Integers) -> Floats:
        """The mass of each example, if each player's rows share its weight."""
        player, example, copies = self.entries
        return np.bincount(example, (weights / self.sizes)[player] * copies).astype(float)

    def says(self, classifier: int) -> NDArray[np.bool_]:
        return self.stumps.says(classifier)

    def votes_for_one(self, votes: Mapping[int, int]) -> Floats:
        return self.stumps.votes_for_one(votes)

    def world(self, rng: np.random.Generator) -> World:
        from pacproof.impl.tables.world import StumpWorld  # Numba is slow to import, and bad input should not wait

        return StumpWorld.of(self, rng)

    def pooled(self) -> int:
        """The stump with the fewest mistakes when all rows are one player's."""
        return best_stump(self.stumps, self.example, np.zeros_like(self.example), self.dataset.y.astype(np.int64))

    def describe(self, stump: int) -> Stump:
        """The stump in the table's own terms. A threshold lies halfway between two values."""
        column, label = self.stumps.column_of(stump), 1 - stump % 2
        if column < 0:
            return Stump(1 - label)
        name, _, levels, *_ = self.dataset.features[column]
        level = stump // 2 - self.stumps.starts[column]
        if isinstance(levels, list):
            return Stump(label, name, equals=levels[level])
        if level == 0:
            return Stump(label)
        below, value = float(levels[level - 1]), float(levels[level])
        halfway = float(f"{below / 2 + value / 2:.15g}")
        return Stump(
            label, name, at_least=-np.inf if np.isnan(below) else halfway if below < halfway <= value else value
        )

    def classifier(self, votes: Mapping[int, int], *, averages: bool) -> Classifier:
        stumps = [(self.describe(stump), count) for stump, count in sorted(votes.items(), key=lambda each: -each[1])]
        return StumpVote(self.dataset.labels, self.dataset.spelling, averages, self.trained, stumps)
