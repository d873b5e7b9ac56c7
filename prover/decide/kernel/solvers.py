"""Asking z3. An `effort` counts z3's own steps, which do not depend on the speed of the machine."""

import json
import os
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

import z3

from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.smt import Problem

OVERRUN = 2e-6  # seconds for each step of effort, ten times the usual: z3 is then stuck where it counts no steps


class _Helper:
    """The process that runs nlsat.py. It ends with this object."""

    def __init__(self) -> None:
        program = Path(__file__).with_name("nlsat.py")
        self.process: Any = Popen([sys.executable, "-P", program], stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
        self.owner = os.getpid()
        weakref.finalize(self, _end, self.process, self.owner)


def _end(process: Any, owner: int) -> None:
    if owner == os.getpid():
        with suppress(BrokenPipeError), process:
            process.kill()


class _Sessions(threading.local):
    """Each is taken out while in use, and put back only after a clean answer, so no answer is ever a stale one."""

    linear: Any = None
    helper: _Helper | None = None


_sessions = _Sessions()


def is_unsatisfiable(problem: Problem, effort: int) -> bool:
    if not problem.linear:
        return solve(problem, effort, wants_model=False)[0] == "unsat"
    context, _sessions.linear = _sessions.linear or z3.Context(), None
    script = f"(set-option :reproducible-resource-limit {effort})(push){problem.body}(check-sat)(pop)"
    answer = z3.Z3_eval_smtlib2_string(context.ref(), script)
    if answer in ("sat\n", "unsat\n"):
        _sessions.linear = context
    return bool(answer == "unsat\n")


def solve(problem: Problem, effort: int, wants_model: bool = True) -> tuple[str, dict[str, str]]:
    """The answer (sat, unsat or unknown), and the values of a model as fractions."""
    request = json.dumps([problem.body, effort, min(seconds_left(), 1 + effort * OVERRUN), wants_model])
    helper, _sessions.helper = _sessions.helper, None
    if not helper or helper.owner != os.getpid():  # a fork must not share its parent's pipes
        helper = _Helper()
    with suppress(BrokenPipeError):
        print(request, file=helper.process.stdin, flush=True)
        if (line := helper.process.stdout.readline()).endswith("\n"):
            _sessions.helper = helper
            answer, values = json.loads(line)
            return answer, values
    return "unknown", {}
