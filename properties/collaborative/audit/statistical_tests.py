"""The audit's two statistical tests, and their shares of the false-alarm budget."""

from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike

from pacproof.impl.rounds import Floats
from pacproof.properties.observations import FALSE_ALARM

# The two tests have 0.45 of the budget each, spread over more uses than any audit or trace has the time to make.
MIXTURE_THRESHOLD = log(10**11 / (0.45 * FALSE_ALARM))
OUTPUT_THRESHOLD = log(10**5 / (0.45 * FALSE_ALARM))
# The rest is the δ of the honest run, in which a sound learner may miss its guarantee.
HONEST_DELTA = FALSE_ALARM / 10
# A stated power is the deviation that is missed with at most this chance.
MISS = 0.01


def kl_evidence(share: ArrayLike, chance: ArrayLike, draws: ArrayLike) -> Floats:
    """Independent draws in [0, 1] with mean `chance` average `share`, or further out, with chance ≤ exp(−this)."""
    seen, expected = np.asarray(share, float), np.asarray(chance, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        ones = np.where(seen > 0, seen * np.log(seen / expected), 0)
        zeros = np.where(seen < 1, (1 - seen) * np.log((1 - seen) / (1 - expected)), 0)
    entropy: Floats = (ones + zeros) * np.asarray(draws)
    return entropy


def power(draws: float, threshold: float) -> float:
    """A deviation of the mean that shows, bar MISS: Pinsker's inequality for the test, Hoeffding's for the draws."""
    return min(1.0, (sqrt(threshold) + sqrt(-log(MISS))) / sqrt(2 * max(draws, 1)))
