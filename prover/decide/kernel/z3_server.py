"""A program that answers problems with z3, one JSON line for each.

It has a process of its own because z3 can run on for minutes past every limit that it is given, and takes Ctrl-C
for itself.
"""

import json
import os
import signal
import sys
import threading
import time
from math import inf
from typing import Any

import z3

DIGITS = 40  # of an irrational value in a model
PULSE = 0.05  # seconds between looks at the clocks


class Watchdog(threading.Thread):
    """Ends the process when a call passes its limit by the wall's clock or the processor's, or the parent has gone."""

    limits = (inf, inf)

    def run(self) -> None:
        parent = os.getppid()
        while time.monotonic() < self.limits[0] and time.process_time() < self.limits[1] and os.getppid() == parent:
            time.sleep(PULSE)
        os._exit(1)


def _decimal(value: Any) -> str:
    return str((value.approx(DIGITS) if z3.is_algebraic_value(value) else value).as_string())


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    z3.set_param("ctrl_c", False)
    tactic, session = z3.Tactic("qfnra-nlsat"), z3.Context()
    (watchdog := Watchdog(daemon=True)).start()
    print("ready", flush=True)
    for line in sys.stdin:
        body, linear, effort, wall_seconds, processor_seconds, wants_model = json.loads(line)
        watchdog.limits = time.monotonic() + wall_seconds, time.process_time() + processor_seconds
        values = {}
        if linear:
            script = f"(set-option :reproducible-resource-limit {effort})(push){body}(check-sat)(pop)"
            answer = z3.Z3_eval_smtlib2_string(session.ref(), script).strip()
            if answer not in ("sat", "unsat"):  # it may not have reached the pop
                answer, session = "unknown", z3.Context()
        else:
            solver = tactic.solver()
            solver.set(rlimit=effort)
            solver.from_string(body)
            answer = str(solver.check())
            model: Any = solver.model() if wants_model and answer == "sat" else ()
            values = {unknown.name(): _decimal(model[unknown]) for unknown in model if not unknown.arity()}
        watchdog.limits = inf, inf
        print(json.dumps([answer, values]), flush=True)


if __name__ == "__main__":
    main()
