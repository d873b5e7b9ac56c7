"""An oracle that keeps only the promise that the lemmas need, and the instances on which that tells.

At the paper's constants an exact oracle's first classifier is usually good enough, and the invariants are idle.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from pacproof.impl.counts import Counts
from pacproof.impl.instance import Instance
from pacproof.impl.rounds import Floats
from pacproof.spec.schedule import Schedule
from pacproof.spec.setting import accuracy, alpha1, eps1

# A ladder has fewer than 2^(this + 1) classifiers, so this bounds its VC dimension.
LADDER_DIMENSION = 9


class Aim(StrEnum):
    POTENTIAL = "potential"  # make the weights grow as fast as they can
    VICTIM = "victim"  # make the first player's error as large as it can be
    TESTS = "tests"  # keep no promise at all, since the lemmas on tests need none: answer badly, at random

    @property
    def breaks(self) -> frozenset[str]:
        """The assumptions that it does not keep."""
        return frozenset(("consistent", "near-minimiser") if self is Aim.TESTS else ())


class Adversary(NamedTuple):
    """If `rigged`, it also picks the samples' outcomes, at the edge of the good event.

    Any such outcome may happen by chance, so what holds on every run must hold here; claims about chances need not.
    """

    honest: Counts
    realizable: bool
    at_victim: bool
    at_random: bool
    rigged: bool
    accuracy: float  # R1 and R2 need only this error on the mixture, and no consistency with S
    low: float  # the true error above which a test may fail
    passing: float  # the most mistakes with which a test passes
    alpha: float
    epsilon: float  # the others need only an error on S within this of f*'s

    @staticmethod
    def of(honest: Counts, schedule: Schedule, aim: Aim, *, rigged: bool) -> Adversary:
        test, epsilon = schedule.algorithm.test, float(schedule.value(eps1))
        tactics = honest, bool(test), aim is Aim.VICTIM, aim is Aim.TESTS, rigged
        if not test:
            return Adversary(*tactics, 0.0, 0.0, 0.0, float(schedule.value(alpha1)), epsilon)
        promised, low = float(schedule.value(accuracy)), float(schedule.value(test.low * eps1))
        passing = float(floor(schedule.value(test.threshold * eps1) * schedule.test_samples))
        return Adversary(*tactics, promised, low, passing, 0.0, epsilon)

    def train(self, mixture: Floats, size: int) -> tuple[int, float, float]:
        errors, mistakes, best = self.honest.errors, self.honest.mistakes, self.honest.best
        self.honest.draw(mixture, size)
        if self.at_random:
            f = self.bad_for_someone(int(self.honest.rng.random() * len(errors)))
            return f, mistakes[f] / size, mistakes[best] / size
        f, most, its_error = best, -1.0, 0.0
        for h in range(len(errors)):
            error, failing = 0.0, 0.0
            for i in range(len(mixture)):
                error += mixture[i] * errors[h, i]
                failing += mixture[i] * (errors[h, i] > self.low)
            allowed = error <= self.accuracy if self.realizable else mistakes[h] <= mistakes[best] + self.epsilon * size
            harm = errors[h, 0] if self.at_victim else failing + error if self.realizable else error
            if self.at_victim and self.realizable:
                harm = 2 * (harm > self.epsilon) + failing - error  # a bad round, as cheaply as possible
            if allowed and harm > most:
                f, most, its_error = h, harm, error
        err_S = mistakes[f]
        if self.realizable:
            err_S = 0.0  # as if S had missed all of its mistakes
        elif self.rigged and f != best:
            err_S = min(err_S, max(ceil(size * (its_error - self.epsilon) / (1 + self.alpha)), 0))
        return f, err_S / size, mistakes[best] / size

    def bad_for_someone(self, start: int) -> int:
        """The next classifier with an error above ε′, if there is one."""
        errors = self.honest.errors
        for h in range(start, start + len(errors)):
            for i in range(errors.shape[1]):
                if errors[h % len(errors), i] > self.epsilon:
                    return h % len(errors)
        return start

    def measure(self, classifier: int, errors: Floats) -> None:
        self.honest.measure(classifier, errors)

    def test(self, classifier: int, player: int, error: float, size: int) -> float:
        if not self.rigged or error == 0 or error == 1:
            return self.honest.test(classifier, player, error, size)
        spared = self.at_victim and player == 0  # the less its weight grows, the longer it can be hurt
        if self.realizable:
            return min(self.passing + (error > (self.epsilon if spared else self.low)), size) / size
        if spared:
            return max(ceil(size * ((1 - self.alpha) * error - self.epsilon)), 0) / size
        return min(floor(size * ((1 + self.alpha) * error + self.epsilon)), size) / size


def ladder(k: int, levels: Iterable[float], *, perfect: bool) -> Instance:
    """Each classifier errs, at one of the levels, on a few neighbouring players and on nobody else.

    Each player has points of their own, all labelled 0: the first j of them weigh as much as the j-th level.
    """
    rungs = np.unique(np.minimum(list(levels), 1))
    players = np.zeros((k, k, len(rungs) + 1, 2))
    players[np.arange(k), np.arange(k), :, 0] = np.diff(rungs, prepend=0, append=1)
    widths = sorted({1, min(2, k), max(1, k // 8), max(1, k // 2)})
    hurt = [(np.arange(k) - start) % k < width for width in widths for start in range(k)]
    points = np.arange(len(rungs) + 1)
    classifiers = [np.outer(group, points <= rung).ravel() for group in hurt for rung in range(len(rungs))]
    flawless = [np.zeros_like(classifiers[0])] if perfect else []
    return Instance.of(players.reshape(k, -1, 2), [*classifiers, *flawless], LADDER_DIMENSION)


def telling_levels(schedule: Schedule) -> list[float]:
    """True errors at which the lemmas are tightest."""
    epsilon, test, k = float(schedule.value(eps1)), schedule.algorithm.test, schedule.parameters.k
    if not test:
        return [0.9 * epsilon, 0.99 * k * epsilon, 3 * k * epsilon, 0.4]
    low, threshold = (float(schedule.value(level * eps1)) for level in (test.low, test.threshold))
    return [low, 1.0001 * low, threshold, 1.0001 * epsilon]
