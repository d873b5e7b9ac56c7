"""The time limit. It only ever stops a search, so that a slower machine tries the same things in the same order."""

from time import monotonic

from pacproof.prover.errors import InputError

RESERVE = 0.05  # of the limit, for the step that is under way when the time is up
MAX_SECONDS = 10**6  # z3 counts its limit in 32 bits of milliseconds


class OutOfTime(Exception):
    pass


def checked_seconds(seconds: float) -> float:
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"the time limit is {seconds}: give a number of seconds above 0 and at most {MAX_SECONDS:,}")
    return seconds


class Clock:
    def __init__(self, seconds: float) -> None:
        self._deadline = monotonic() + checked_seconds(seconds) * (1 - RESERVE)

    def left(self) -> float:
        """The seconds that remain. Raises if there are none."""
        if (seconds := self._deadline - monotonic()) <= 0:
            raise OutOfTime
        return seconds
