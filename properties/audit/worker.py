"""The child process in which a learner runs, so that it may hang, exit, crash or print without harm."""

import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from mmap import mmap
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from typing import NoReturn, Self

from pacproof.errors import InputError
from pacproof.properties.audit import clauses
from pacproof.properties.audit.evidence import Evidence
from pacproof.properties.audit.task import Learner
from pacproof.properties.audit.trial import Order, Trial, describe, own_frames
from pacproof.prover.workers import die_with

# The last resort: a learner that makes no call for this many seconds is taken to hang.
PATIENCE = 30.0
# A run that at its pace needs this many times the time that is left is given up at once.
HOPELESS = 2
# How often the child says that the learner is still making calls.
HEARTBEAT = 0.2
# What a stopped learner gets to unwind in. After that its process is replaced, which changes no verdict.
UNWINDING = 1.0
# The end of what a learner prints is kept for the report.
KEPT_BYTES = 2000

Loader = Callable[[], Learner]


class _TooSlow:
    pass


class Worker:
    """One process serves case after case, and is replaced when it is lost. Leaving the block ends all that it began."""

    def __init__(self, load: Loader, patience: float = PATIENCE) -> None:
        self._load, self._patience = load, patience
        self._pid = 0
        self._printed = b""
        self._pulse = memoryview(mmap(-1, 8)).cast("q")  # shared with the child: the round that it has reached

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def run(self, order: Order, deadline: float) -> Evidence:
        if not self._pid:
            self._start()
        with suppress(BrokenPipeError):
            self._line.send(order)
        message = self._receive(self._patience, deadline, order.case.rounds or order.case.setting.schedule.rounds)
        rounds, self._pulse[0] = self._pulse[0], 0
        if isinstance(message, Evidence):
            evidence = message
            if self._receive(UNWINDING, deadline) is not True:
                self.end()
        elif message is _TooSlow:
            self.end()
            evidence = Evidence(
                rounds, unfinished=f"after {rounds:,} rounds it was too slow for the time limit", endless=True
            )
        elif message is TimeoutError:
            evidence = Evidence(rounds, unfinished=self._explain_timeout(rounds, deadline), endless=True)
        else:
            evidence = Evidence(rounds)
            evidence.depart(clauses.COMPLETES, "the learner", self._ending(), "a classifier", rounds or None)
        evidence.printed, self._printed = self._printed.decode(errors="replace"), b""
        return evidence

    def _start(self) -> None:
        context = get_context("fork")  # the child inherits what is imported, and a learner need not be picklable
        self._line, far_end = context.Pipe()
        self._output, writing_end = os.pipe()
        self._process = context.Process(
            target=_serve, args=(self._load, far_end, writing_end, self._pulse, os.getpid())
        )
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # NumPy's idle threads
            self._process.start()
        self._pid = self._process.pid or 0
        far_end.close()
        os.close(writing_end)
        message = self._receive(self._patience, float("inf"))
        if isinstance(message, InputError):
            raise InputError(f"{message}\n{self._printed.decode(errors='replace')}".rstrip())
        if message is not True:
            why = f"it took over {self._patience:g} s" if message is TimeoutError else f"it ended in {self._ending()}"
            raise InputError(f"the learner could not be loaded: {why}. Keep work out of a module's top level")

    def _receive(self, patience: float, deadline: float, length: int = 0) -> object:
        """The next message that is no heartbeat, or else TimeoutError, EOFError or, in a run of `length`, _TooSlow."""
        began = heard = time.monotonic()
        sources: list[Connection | int] = [self._line, self._output]
        while (left := min(heard + patience, deadline) - time.monotonic()) > 0:
            ready = wait(sources, min(left, HEARTBEAT))
            if self._output in ready and not self._drain():
                sources.remove(self._output)
            if self._line in ready:
                try:
                    message = self._line.recv()
                except (EOFError, ConnectionError):
                    return EOFError
                if message is not None:
                    return message
                heard = time.monotonic()
                projected = (heard - began) * length / max(1, self._pulse[0])
                if heard - began > patience and projected > HOPELESS * (deadline - began):
                    return _TooSlow
            elif not ready and not self._process.is_alive():  # a process of its own may hold the line open
                return EOFError
        return TimeoutError

    def _drain(self) -> bool:
        chunk = os.read(self._output, 2**16)
        self._printed = (self._printed + chunk)[-KEPT_BYTES:]
        return bool(chunk)

    def _explain_timeout(self, rounds: int, deadline: float) -> str:
        if time.monotonic() >= deadline:
            self.end()
            return f"the audit's time limit was met in round {rounds:,}"
        os.kill(self._pid, signal.SIGUSR1)
        self._receive(UNWINDING, deadline)  # it prints where it is
        self.end()
        return f"it hung: it made no call for {self._patience:g} s after round {rounds:,}"

    def _ending(self) -> str:
        self._process.join(UNWINDING)
        status = self._process.exitcode
        self.end()
        if status is None or status >= 0:
            return f"an exit of its process with status {status}"
        return f"a crash of its process ({signal.strsignal(-status)})"

    def end(self) -> None:
        if self._pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL)
            self._process.kill()  # it may not have a group yet
            self._process.join()
            self._line.close()
            os.close(self._output)
            self._pid = 0


def _serve(load: Loader, line: Connection, output: int, pulse: memoryview, parent: int) -> NoReturn:
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.stdout = sys.stderr = open(1, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    signal.signal(signal.SIGUSR1, lambda _, frame: print(own_frames(traceback.extract_stack(frame))))
    warnings.simplefilter("default")  # a test runner's filters would turn the learner's warnings into errors
    sending, trial = threading.Lock(), None

    def send(message: object) -> None:
        with sending:
            line.send(message)

    def beat() -> NoReturn:
        work = 0
        while True:
            threading.Event().wait(HEARTBEAT)
            if trial and trial.ledger.work != work:
                work = trial.ledger.work
                send(None)

    threading.Thread(target=beat, daemon=True).start()
    die_with(parent, lambda: os.killpg(0, signal.SIGKILL))
    try:
        learner = load()
        while True:
            send(True)
            trial = Trial(line.recv(), send, lambda: os._exit(0))
            trial.ledger.pulse = pulse
            trial.run(learner)
    except InputError as error:
        send(error)
    except BaseException as error:
        send(InputError(f"the learner could not be loaded: {describe(error)}"))
    finally:
        os._exit(0)
