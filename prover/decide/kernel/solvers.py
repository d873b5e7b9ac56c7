"""Asking z3. An `effort` counts z3's own steps, which do not depend on the speed of the machine."""

import json
import os
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile
from typing import Any

from pacproof.errors import SetupError
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.smt import Problem

# Processor seconds for each step of effort, ten times the usual: z3 is then stuck where it counts no steps.
OVERRUN = 2e-6


class _Server:
    """The process that runs z3_server.py. It ends with this object."""

    process: Any

    def __init__(self) -> None:
        command = [sys.executable, "-P", str(Path(__file__).with_name("z3_server.py"))]
        self.owner = os.getpid()
        try:
            with TemporaryFile("w+", errors="replace") as errors:
                self.process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=errors, text=True)
                self.end = weakref.finalize(self, _end, self.process, self.owner)
                if "ready\n" in (self.process.stdout or ()):
                    return
                errors.seek(0)
                cause = errors.read().strip().rpartition("\n")[2] or f"it ended with status {self.process.wait()}"
        except OSError as error:
            cause = str(error)
        raise SetupError(f"z3 cannot be started ({cause}): check that {sys.executable} can import z3")


def _end(process: Any, owner: int) -> None:
    if owner == os.getpid():
        with suppress(BrokenPipeError), process:
            process.kill()


class _Idle(threading.local):
    """A server is taken out while in use, and put back only after a clean answer, so no answer is ever a stale one."""

    server: _Server | None = None


_idle = _Idle()


def is_unsatisfiable(problem: Problem, effort: int) -> bool:
    return solve(problem, effort, wants_model=False)[0] == "unsat"


def solve(problem: Problem, effort: int, wants_model: bool = True) -> tuple[str, dict[str, str]]:
    """The answer (sat, unsat or unknown) and, for a polynomial problem, the values of a model as fractions."""
    request = json.dumps([problem.body, problem.linear, effort, seconds_left(), 1 + effort * OVERRUN, wants_model])
    server, _idle.server = _idle.server, None
    if not server or server.owner != os.getpid():  # a fork must not share its parent's pipes
        server = _Server()
    try:
        with suppress(BrokenPipeError):
            print(request, file=server.process.stdin, flush=True)
            if (line := server.process.stdout.readline()).endswith("\n"):
                _idle.server = server
                answer, values = json.loads(line)
                return answer, values
        return "unknown", {}
    finally:
        if _idle.server is not server:
            server.end()
