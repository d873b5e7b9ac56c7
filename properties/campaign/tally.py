"""What a campaign's runs show about the failure rate, by Clopper and Pearson's exact bounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import ceil, log, log1p

from scipy.special import betainccinv, betaincinv

from pacproof.properties.campaign.trials import RunResult


class Verdict(StrEnum):
    AT_MOST = "at most δ"
    ABOVE = "above δ"
    TOO_FEW = "too few runs"
    TOO_EASY = "too easy"


def upper_bound(failures: int, runs: int, confidence: float) -> float:
    """The rate at which so few failures have chance 1 − confidence."""
    return 1.0 if failures == runs else float(betainccinv(failures + 1, runs - failures, 1 - confidence))


def lower_bound(failures: int, runs: int, confidence: float) -> float:
    return float(betaincinv(failures, runs - failures + 1, 1 - confidence)) if failures else 0.0


@dataclass(frozen=True)
class Tally:
    """Each bound holds with the confidence by itself. An unclear run counts against whichever is being shown."""

    results: Sequence[RunResult]  # in the order of the runs
    delta: float
    confidence: float
    resumed: int = 0  # runs that the journal already had
    spare: int = 0  # runs in the journal beyond those asked for
    too_easy: str = ""  # why meeting the guarantee shows nothing, if it does not

    @cached_property
    def failed(self) -> list[RunResult]:
        return [result for result in self.results if result.outcome == "missed"]

    @cached_property
    def unclear(self) -> int:
        return sum(result.outcome == "unclear" for result in self.results)

    @property
    def lower(self) -> float:
        return lower_bound(len(self.failed), len(self.results), self.confidence)

    @property
    def upper(self) -> float:
        return upper_bound(len(self.failed) + self.unclear, len(self.results), self.confidence)

    @property
    def verdict(self) -> Verdict:
        if self.lower > self.delta:
            return Verdict.ABOVE
        if self.too_easy:
            return Verdict.TOO_EASY
        return Verdict.AT_MOST if self.upper <= self.delta else Verdict.TOO_FEW

    @property
    def least_runs(self) -> int:
        """What it takes to show a rate of at most δ if no run fails."""
        return ceil(log(1 - self.confidence) / log1p(-self.delta))
