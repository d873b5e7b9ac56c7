"""The child in which an implementation runs, case after case."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf
from mmap import mmap
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

from pacproof.errors import InputError
from pacproof.parallel import MAX_LOSSES
from pacproof.processes import PULSE, Child, Ended, Line
from pacproof.properties.audit.evidence import COMPLETES, Evidence
from pacproof.properties.audit.trial import Link, Runner, RunRequest, Trial, describe, own_frames
from pacproof.properties.subject import Subject

# The last resort: code that makes no call for this many seconds is taken to hang.
PATIENCE = 30.0
# A run that at its pace needs this many times the time that is left is given up at once.
HOPELESS = 2
# What stopped code gets to unwind in. After that its process is replaced, which changes no verdict.
UNWINDING = 1.0

READY, BUSY, SILENT, TOO_SLOW = "ready", "busy", "silent", "too slow"


class Idle(NamedTuple):
    """No call has been made since the last message."""

    where: str


class Worker:
    """The process is replaced when it is lost. `end` ends all that it began."""

    def __init__(self, runner: Runner, subject: Subject, deadline: float) -> None:
        self._runner, self._subject, self._deadline = runner, subject, deadline
        self._patience = inf if deadline == inf else min(PATIENCE, (deadline - time.monotonic()) / 2)
        self._child: Child | None = None
        self._where = ""
        self.watch: Callable[[int], None] = lambda rounds: None  # told of the rounds done since it was last called

    def run(self, request: RunRequest, length: int) -> Evidence:
        """`length` is the number of rounds that the case should take."""
        for _ in range(MAX_LOSSES):
            child = self._child or self._start()
            child.line.send(request)
            message = self._receive(self._patience, length)
            rounds, self._pulse[0] = self._pulse[0], 0
            if not isinstance(message, Evidence) or self._receive(UNWINDING) != READY:
                self.end()
            if not (isinstance(message, Ended) and message.was_killed):
                break
        evidence = message if isinstance(message, Evidence) else self._without_verdict(message, rounds)
        evidence.printed = child.printed()
        return evidence

    def end(self) -> None:
        if self._child:
            self._child.end()
            self._child = None

    def _without_verdict(self, message: object, rounds: int) -> Evidence:
        evidence = Evidence(rounds, endless=not isinstance(message, Ended))
        if isinstance(message, Ended):
            evidence.depart(COMPLETES, "the code", str(message), "that it returns", rounds or None)
        elif message == TOO_SLOW:
            evidence.unfinished = f"after {rounds:,} rounds it was too slow for the time limit"
        elif time.monotonic() >= self._deadline:
            evidence.unfinished = f"the audit's time limit was met in round {rounds:,}"
        else:
            where = f", at {' '.join(self._where.split())}" if self._where else ""
            evidence.unfinished = f"it hung: it made no call for {self._patience:g} s after round {rounds:,}{where}"
        return evidence

    def _start(self) -> Child:
        """Loading may take as long as the time limit allows: a slow import is no hang."""
        for _ in range(MAX_LOSSES):
            self._inbox: SimpleQueue[tuple[Child, Any]] = SimpleQueue()
            with NamedTemporaryFile(prefix="pacproof-", delete=False) as shared:
                shared.truncate(8)
                self._pulse = memoryview(mmap(shared.fileno(), 8)).cast("q")
            try:
                serve = partial(_serve, self._runner, self._subject, shared.name)
                child = self._child = Child(serve, self._inbox, fresh=self._subject.needs_interpreter)
                if (message := self._receive(inf)) == READY:
                    return child
            finally:
                with suppress(OSError):
                    Path(shared.name).unlink()
            self.end()
            if not (isinstance(message, Ended) and message.was_killed):
                break
        why = f"it ended in {message}" if isinstance(message, Ended) else "it was still loading at the time limit"
        cause = message if isinstance(message, InputError) else f"{self._subject.name} could not be loaded: {why}"
        raise InputError(f"{cause}\n{child.printed()}".rstrip())

    def _receive(self, patience: float, length: int = 0) -> object:
        """The next message that is no heartbeat."""
        assert self._child
        began = heard = time.monotonic()
        told = 0
        while (left := min(heard + patience, self._deadline) - time.monotonic()) > 0:
            try:
                _, message = self._inbox.get(timeout=min(left, PULSE))
            except Empty:
                self._child.poll()
                continue
            if isinstance(message, Idle):
                self._where = message.where
            elif isinstance(message, Exception) and not isinstance(message, InputError):
                raise message
            elif message != BUSY:
                return message
            else:
                heard, done = time.monotonic(), self._pulse[0]
                self.watch(done - told)
                told = done
                projected = (heard - began) * length / max(1, self._pulse[0])
                if heard - began > patience and projected > HOPELESS * (self._deadline - began):
                    return TOO_SLOW
        return SILENT


def _serve(runner: Runner, subject: Subject, shared: str, line: Line) -> None:
    trial: Trial | None = None
    with Path(shared).open("r+b") as file:
        link = Link(line.send, lambda: os._exit(0), memoryview(mmap(file.fileno(), 8)).cast("q"))

    def beat(main: int) -> None:
        seen: object = None
        while True:
            time.sleep(PULSE)
            if trial and not trial.over:
                moved, seen = seen != (trial, trial.work), (trial, trial.work)
                line.send(BUSY if moved else Idle(own_frames(traceback.extract_stack(sys._current_frames()[main]))))

    threading.Thread(target=beat, args=(threading.get_ident(),), daemon=True).start()
    try:
        implementation = runner.remote(subject.name) if subject.is_command else subject.load()
    except BaseException as error:
        line.send(
            error
            if isinstance(error, InputError)
            else InputError(f"{subject.name} could not be loaded: {describe(error)}")
        )
        return
    while True:
        line.send(READY)
        request = line.receive()
        try:
            trial = runner.trial(request, link)
            trial.run(implementation)
        except InputError as error:
            line.send(error)
        except Exception:
            line.send(RuntimeError(traceback.format_exc()))
