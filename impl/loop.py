"""The one loop of all six algorithms. It runs as it stands on a user's task, and compiled on counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator
from math import log2
from typing import Protocol

import numpy as np

from pacproof.errors import InputError
from pacproof.impl.compiled import compiled_loop
from pacproof.impl.counts import Counts
from pacproof.impl.rounds import Floats, Rounds
from pacproof.impl.rules import Rule
from pacproof.spec.schedule import Schedule

# Rounds times players in one record: small enough for the checker's arrays to stay in the processor's cache.
CHUNK_CELLS = 2**16
# Rounds times the size of a compiled world's arrays: a record takes at most about a second, however large the class.
CHUNK_WORK = 2**28
# Python gets through this much of it before Numba has loaded. A player's test counts for this many entries.
BRIEF_WORK, CALL_WORK = 2**18, 16
# Weights are rescaled between records. Within one they move by at most this many doublings, so a player whose share
# has underflowed to 0 could not have regained a share that any sample would show.
CHUNK_DOUBLINGS = 400
# Counts are held in doubles, and the binomial sampler needs a few of their 53 bits to spare.
MAX_SAMPLE = 10**14


class World(Protocol):
    """The players and the oracle. Classifiers go by number.

    A world that is a NamedTuple of arrays and numbers is compiled by Numba, methods and all; these may not allocate.
    """

    def train(self, mixture: Floats, size: int, /) -> tuple[int, float, float]:
        """Draw S from the mixture and ask the oracle: its classifier, that one's error on S, and the error of f*."""

    def measure(self, classifier: int, errors: Floats, /) -> None:
        """Fill in the classifier's true error on each player. The record needs it; the algorithms never look."""

    def test(self, classifier: int, player: int, error: float, size: int, /) -> float:
        """The classifier's error on a fresh sample from a player, on whom its true error is `error`."""


def play(world: World, rule: Rule, m: int, n: int, record: Rounds, scale: Floats) -> None:
    """Fill the record, whose first row of weights is given. Player i's weight is proportional to w[r, i]·scale[i]."""
    w, k = record.w, len(scale)
    for r in range(len(record.chosen)):
        potential = 0.0
        for i in range(k):
            potential += w[r, i] * scale[i]
        for i in range(k):
            record.mixture[r, i] = w[r, i] * scale[i] / potential
        f, err_S, best_S = world.train(record.mixture[r], m)
        world.measure(f, record.err[r])
        for i in range(k):
            err_T = world.test(f, i, record.err[r, i], n)
            s = rule.step(err_T, err_S)
            w[r + 1, i] = w[r, i] + w[r, i] * s  # 1 + s would round a small step away
            record.err_T[r, i], record.s[r, i] = err_T, s
        record.chosen[r], record.err_S[r], record.best_S[r] = f, err_S, best_S


def rounds_of(
    schedule: Schedule, world: World, chunk: int | None = None, *, once: bool = False
) -> Generator[Rounds, None, None]:
    """Run the algorithm, `chunk` rounds at a time at most. Memory does not grow with the number of rounds.

    A brief run on counts that is made only `once` is not compiled. Its rounds are the same.
    """
    rule, k, t = Rule.of(schedule), schedule.parameters.k, schedule.rounds
    fill, wanted = play, chunk or CHUNK_CELLS // k
    if isinstance(world, tuple):
        require_drawable(schedule)
        size = max(1, sum(getattr(field, "size", 0) for field in world))
        if not (once and isinstance(world, Counts) and t * (size + CALL_WORK * k) <= BRIEF_WORK):
            fill = compiled_loop(play, world)
        wanted = min(wanted, CHUNK_WORK // size)
    length = _chunk_length(rule, wanted)
    weights, exponents = np.ones(k), np.zeros(k, np.int64)
    for first in range(1, t + 1, length):
        record = Rounds.blank(first, min(length, t + 1 - first), k)
        record.w[0], record.exponents[:] = weights, exponents
        scale = np.exp2(exponents - exponents.max())
        fill(world, rule, schedule.training_samples, schedule.test_samples, record, scale)
        weights, gained = np.frexp(record.w[-1])
        exponents = exponents + gained
        yield record


def count_votes(votes: Counter[int], record: Rounds) -> None:
    """Add each classifier's rounds to its votes."""
    classifiers, counts = np.unique(record.chosen, return_counts=True)
    votes.update(dict(zip(classifiers.tolist(), counts.tolist(), strict=True)))


def require_drawable(schedule: Schedule) -> None:
    if schedule.rounds > MAX_SAMPLE:
        raise InputError(f"{schedule.name} would take more than {MAX_SAMPLE:.0e} rounds: use milder parameters")
    Rule.of(schedule)
    size = max(schedule.training_samples, schedule.test_samples)
    if size > MAX_SAMPLE:
        raise InputError(
            f"{schedule.name} would draw a sample of about 10^{len(str(size)) - 1} examples, and counts can be drawn "
            f"accurately only up to {MAX_SAMPLE:.0e}: raise ε{'' if schedule.algorithm.realizable else ' or α'}"
        )


def _chunk_length(rule: Rule, wanted: int) -> int:
    doublings = abs(log2(1 + rule.largest))
    return max(1, wanted if wanted * doublings <= CHUNK_DOUBLINGS else int(CHUNK_DOUBLINGS / doublings))
