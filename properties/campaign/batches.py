"""Hand out runs in batches: large enough to be cheap to send, small enough that little is lost in a stop."""

import time
from collections import deque
from collections.abc import Iterable

from pacproof.properties.campaign.trials import RunResult, Trials

BATCH_SECONDS = 0.25

Made = tuple[list[RunResult], float]


def timed(trials: Trials, runs: list[int]) -> Made:
    start = time.perf_counter()
    return list(map(trials.make, runs)), time.perf_counter() - start


class Batches:
    def __init__(self, runs: Iterable[int]) -> None:
        self.waiting, self._size = deque(runs), 1

    def take(self, workers: int) -> list[int]:
        """Batches shrink towards the end, so that the workers finish together."""
        size = max(1, min(self._size, len(self.waiting) // (2 * workers)))
        return [self.waiting.popleft() for _ in range(min(size, len(self.waiting)))]

    def learn_from(self, made: Made) -> list[RunResult]:
        results, seconds = made
        self._size = min(4 * len(results), int(len(results) * BATCH_SECONDS / max(seconds, 1e-6)))
        return results
