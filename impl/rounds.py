"""The record of a run: all that the proofs speak of, a stretch of rounds at a time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Rounds(NamedTuple):
    """Consecutive rounds, one a row. A second axis runs over the players.

    Each error on a sample is its count of mistakes divided by its size, so that ties can be told exactly.
    """

    first: int  # the number of the first round, counted from 1
    chosen: Integers  # which classifier the oracle returned
    mixture: Floats  # each player's share in the distribution of S; a row sums to 1
    err_S: Floats
    best_S: Floats  # the error of f* on S
    err: Floats  # the classifier's true error on each player
    err_T: Floats
    s: Floats
    w: Floats  # one row more than the others: the weights before the first round, then after each
    exponents: Integers  # weights outgrow floats, so the true w_i is w[:, i]·2^exponents[i]

    @staticmethod
    def blank(first: int, length: int, k: int) -> Rounds:
        def zeros(*shape: int) -> Floats:
            return np.zeros((length, *shape))

        chosen, exponents = np.zeros(length, np.int64), np.zeros(k, np.int64)
        weights = np.ones((length + 1, k))
        return Rounds(first, chosen, zeros(k), zeros(), zeros(), zeros(k), zeros(k), zeros(k), weights, exponents)

    @property
    def last(self) -> int:
        return self.first + len(self.chosen) - 1


class Outcome(NamedTuple):
    """What a finished run's output does on each player."""

    errors: Floats  # the output's error; expected, if it is random
    outvoted: Floats  # the chance of an example on which at least half of the rounds' classifiers err
