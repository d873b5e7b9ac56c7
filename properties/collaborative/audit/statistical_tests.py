"""The audit's statistical tests, and their shares of the false-alarm budget."""

from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pacproof.impl.rounds import Floats
from pacproof.properties.observations import FALSE_ALARM

# Each test's share of the budget is spread over more uses than any audit or trace has the time to make.
MIXTURE_THRESHOLD = log(10**11 / (0.4 * FALSE_ALARM))
OUTPUT_THRESHOLD = log(10**6 / (0.3 * FALSE_ALARM))
SPLIT_THRESHOLD = log(10**11 / (0.1 * FALSE_ALARM))
LABEL_THRESHOLD = log(10**9 / (0.05 * FALSE_ALARM))
SUBSAMPLE_THRESHOLD = log(100 / (0.05 * FALSE_ALARM))
# The rest is the δ of the honest run, in which a sound learner may miss its guarantee.
HONEST_DELTA = FALSE_ALARM / 10
# A stated power is the deviation that is missed with at most this chance.
MISS = 0.01

# A count is foreseen if it is nearer than this to a guess.
NEAR = 2
# No value of a binomial has a chance above 0.469/σ (Baillon, Cominetti and Vaisman). The rest allows for rounding in σ.
PEAK = 0.5
# A smaller share may have been rounded too far for its σ to be known.
LEAST_SHARE = 1e-3
# The part of its capital that a bet risks.
STAKE = 0.9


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


class SplitTest:
    """Whether the counts that S takes from the players can be foreseen, as multinomial ones cannot.

    Given the counts before it, each is binomial. One bet is that it falls at its mean, and another that it strays as it
    did in the round before. Neither is favourable, so by Ville's inequality a run of them rarely wins much.
    """

    def __init__(self) -> None:
        self._winnings = np.zeros((2, 1))  # logarithms, since the best moment to have begun
        self._strayed: Floats | None = None

    def first_unlikely(self, counts: Floats, shares: Floats, usable: NDArray[np.bool_]) -> int | None:
        """The first of these rounds by which the counts have been too regular."""
        left, rest = (np.cumsum(values[:, ::-1], axis=1)[:, ::-1] for values in (counts, shares))
        chance = shares / np.maximum(rest, 1e-300)
        strayed = counts - left * chance
        before = np.vstack([strayed[:1] * 0 if self._strayed is None else self._strayed, strayed[:-1]])
        odds = np.sqrt(left * chance * (1 - chance)) / (2 * NEAR * PEAK)
        bets = usable[:, None] & (odds > 4) & (np.minimum(shares, rest - shares) > LEAST_SHARE)
        foreseen = abs(np.array([strayed, strayed - before])) < NEAR
        gains = (np.log(1 - STAKE + STAKE * odds * foreseen) * bets).sum(axis=2)
        totals = self._winnings + np.cumsum(gains, axis=1)
        winnings = totals - np.minimum(0, np.minimum.accumulate(totals, axis=1))
        self._winnings, self._strayed = winnings[:, -1:], strayed[-1:]
        return next(iter(np.flatnonzero((winnings > SPLIT_THRESHOLD).any(axis=0)).tolist()), None)
