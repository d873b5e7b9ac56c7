"""Run an implementation on one case, in this process."""

import random
import threading
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Protocol

import numpy as np

from pacproof.errors import TaskMisuse as TaskMisuse
from pacproof.properties.audit.evidence import COMPLETES, INTERFACE, Evidence
from pacproof.properties.subject import Implementation

# Frames of the implementation's own code that a finding shows.
SHOWN_FRAMES = 3


class Stop(BaseException):
    """The auditor has seen enough. Not an Exception, so that a broad `except` lets it through."""


@dataclass(frozen=True)
class RunRequest:
    case: Any  # the driver's; it has a seed
    tolerated: frozenset[str] = frozenset()  # a departure from these clauses does not stop the run


class Link(NamedTuple):
    """A trial's way to the auditor."""

    deliver: Callable[[Evidence], None]
    ignored: Callable[[], NoReturn]  # called if the implementation will not stop
    pulse: list[int] | memoryview  # the round, where it can be read if this process dies


class Trial(ABC):
    """The evidence is delivered once, as soon as it is settled."""

    evidence: Evidence

    def __init__(self, request: RunRequest, link: Link) -> None:
        self.request, self.link = request, link
        self.over, self._running, self._settling = False, True, threading.Lock()

    @abstractmethod
    def play(self, implementation: Implementation) -> None:
        """Give it a task, and judge what it returns."""

    @abstractmethod
    def close(self) -> None:
        """Judge all that has been seen. Any later call of the task must come back to `stop`."""

    @property
    @abstractmethod
    def work(self) -> int:
        """It grows with every call, so that a hang can be told from a long run."""

    def blame(self, error: BaseException, where: str) -> None:
        round_ = self.link.pulse[0] or None
        if isinstance(error, MemoryError):
            self.evidence.unfinished = "it ran out of memory"
        elif isinstance(error, TaskMisuse) or (isinstance(error, AttributeError) and _is_ours(error.obj)):
            self.evidence.depart(INTERFACE, "the adapter", str(error), "the documented interface", round_, where)
        else:
            self.evidence.depart(COMPLETES, "the code", describe(error), "that it returns", round_, where)

    def run(self, implementation: Implementation) -> None:
        try:
            seed_globals(int(self.request.case.seed))
            self.play(implementation)
        except BaseException as error:  # SystemExit and KeyboardInterrupt too: here they can only be the code's own
            if not self.over:
                self.blame(error, own_frames(traceback.extract_tb(error.__traceback__)))
        self._settle()
        self._running = False

    def stop(self) -> NoReturn:
        if not self._running:
            raise TaskMisuse("an earlier task was used: the code keeps state between calls")
        if not self._settle() and threading.current_thread() is threading.main_thread():
            self.link.ignored()
        raise Stop

    def _settle(self) -> bool:
        """Whether this call was the one to deliver. The implementation's threads may all be stopped at once."""
        with self._settling:
            if first := not self.over:
                self.over = True
                self.close()
                self.evidence.work = self.work
                self.link.deliver(self.evidence)
        return first


class Runner(Protocol):
    """The part of a driver that is sent to the child."""

    def trial(self, request: Any, link: Link) -> Trial: ...

    def remote(self, command: str) -> Implementation:
        """A command that speaks the protocol, made to look like a function."""


def seed_globals(seed: int) -> None:
    """For code that takes its coins from `random` or `numpy.random`, and not from its task."""
    random.seed(seed)
    np.random.seed(np.random.SeedSequence(seed, spawn_key=[1]).generate_state(4))


def describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"a call of sys.exit({error.code!r})"
    with suppress(Exception):  # its own __str__ may raise
        return f"{type(error).__name__}: {error!s:.300}".removesuffix(": ")
    return type(error).__name__


def _is_ours(value: object) -> bool:
    return type(value).__module__.startswith("pacproof.")


def own_frames(stack: traceback.StackSummary) -> str:
    """The last few frames of the implementation's own code."""
    inside = dropwhile(lambda frame: frame.filename != __file__, stack)
    frames = [frame for frame in inside if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]
    return "".join(traceback.format_list(frames[-SHOWN_FRAMES:])).rstrip()
