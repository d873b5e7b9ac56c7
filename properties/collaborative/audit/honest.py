"""Real players and a real oracle, to see whether a learner that departs from the algorithm breaks the guarantee too.

Player i draws the points 2i and 2i + 1, which have labels 0 and 1. Classifier i errs on all of player i, and the last
errs on nobody, so OPT is 0. Of the classifiers that fit a sample, the oracle returns the first.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pacproof.impl.rounds import Floats, Integers
from pacproof.properties.collaborative.audit.output import labels_of
from pacproof.properties.collaborative.audit.recorder import CALL_WORK, RoundRecorder
from pacproof.properties.collaborative.audit.rows import as_rows
from pacproof.properties.collaborative.audit.statistical_tests import OUTPUT_THRESHOLD, kl_evidence
from pacproof.properties.collaborative.audit.task import Classifier, Given, Learner, shares_of, whole

# Calls of an output with random labels. They show an error that is 0.25 above the bound.
DRAWS = 400


class _Hypothesis(int):
    """The number of the player on whom it errs."""

    def __call__(self, X: ArrayLike) -> Integers:
        points = as_rows(X)[:, 0].astype(np.int64)
        labels: Integers = points % 2 ^ (points // 2 == int(self))
        return labels


class _Sample:
    def __init__(self, task: "_Task", counts: list[int]) -> None:
        self.task, self.counts = task, counts  # by player

    def __len__(self) -> int:
        return sum(self.counts)

    @cached_property
    def X(self) -> Floats:
        self.task.recorder.charge(CALL_WORK // 10 * len(self))
        players = self.task.coins.permutation(np.repeat(np.arange(len(self.counts)), self.counts))
        return _rows(2 * players + self.task.coins.integers(2, size=len(players)))

    @property
    def y(self) -> Integers:
        return self.X[:, 0].astype(np.int64) % 2

    def error(self, h: Classifier) -> float:
        if isinstance(h, _Hypothesis):
            return self.counts[h] / (len(self) or 1) if h < len(self.counts) else 0.0
        return float(np.mean(np.ravel(h(self.X)) != self.y))


class _Task(Given):
    def __init__(self, recorder: RoundRecorder) -> None:
        super().__init__(recorder.demands.schedule, recorder.case.seed)
        self.recorder, self.coins = recorder, np.random.default_rng([recorder.case.seed, 1])

    def draw(self, player: int, n: int) -> _Sample:
        self.recorder.charge(CALL_WORK)
        counts = [0] * self.k
        counts[whole(player, "the player", self.k)] = whole(n, "the size")
        return _Sample(self, counts)

    def draw_mixture(self, weights: Iterable[float], n: int) -> _Sample:
        self.recorder.charge(CALL_WORK)
        return _Sample(self, self.coins.multinomial(whole(n, "the size"), shares_of(weights, self.k)).tolist())

    def oracle(self, *samples: _Sample) -> _Hypothesis:
        self.recorder.charge(CALL_WORK * len(samples))
        mistakes = [sum(sample.counts[player] for sample in samples) for player in range(self.k)]
        return _Hypothesis([*mistakes, 0].index(0))

    def fit(self, X: ArrayLike, y: ArrayLike) -> _Hypothesis:
        return min(map(_Hypothesis, range(self.k + 1)), key=lambda h: np.count_nonzero(h(X) != np.ravel(y)))


def _rows(points: Integers) -> Floats:
    return np.column_stack([points, np.ones(len(points))])


def breach(learner: Learner, recorder: RoundRecorder) -> str:
    """How the learner's output breaks the guarantee, if it does."""
    task = _Task(recorder)
    output, points, bound = learner(task), np.arange(2 * task.k), recorder.demands.schedule.bound(0)
    totals = np.zeros(task.k)
    for draws in range(1, DRAWS + 1):
        recorder.charge(CALL_WORK * recorder.demands.rounds)
        labels = labels_of(output, _rows(points))
        totals += abs(labels - points % 2).reshape(-1, 2).mean(axis=1)
        error = totals.max() / draws
        if error <= bound:
            break
        if not recorder.demands.schedule.algorithm.averages or kl_evidence(error, bound, draws) > OUTPUT_THRESHOLD:
            observed = f"player {totals.argmax()}'s error was {error:.3g}, where the theorem allows {bound:g}"
            return f"in an honest run at {recorder.case.setting}, {observed}"
    return ""
