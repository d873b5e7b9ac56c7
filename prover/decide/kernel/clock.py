"""The time limit. It only ever stops a search, so that a slower machine tries the same things in the same order."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

from pacproof.errors import InputError

RESERVE = 0.05  # of the limit, for the step that is under way when the time is up
MAX_SECONDS = 10**6  # z3 counts its limit in 32 bits of milliseconds
_deadline = ContextVar("deadline", default=inf)


class OutOfTime(Exception):
    pass


def checked_seconds(seconds: float) -> float:
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"the time limit is {seconds}: give a number of seconds above 0 and at most {MAX_SECONDS:,}")
    return seconds


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    token = _deadline.set(monotonic() + checked_seconds(seconds) * (1 - RESERVE))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    """Raises if there are none. Every long loop calls this."""
    if (seconds := _deadline.get() - monotonic()) <= 0:
        raise OutOfTime
    return min(seconds, MAX_SECONDS)
