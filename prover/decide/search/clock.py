"""The time limit. It only ever stops a search, so that a slower machine tries the same things in the same order."""

from time import monotonic


class OutOfTime(Exception):
    pass


class Clock:
    def __init__(self, seconds: float) -> None:
        self._deadline = monotonic() + seconds

    def left(self) -> float:
        """The seconds that remain. Raises if there are none."""
        if (seconds := self._deadline - monotonic()) <= 0:
            raise OutOfTime
        return seconds
