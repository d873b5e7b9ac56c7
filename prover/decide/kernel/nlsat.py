"""A program that answers polynomial problems with z3, one JSON line for each.

It has a process of its own because z3 can run on for minutes past every limit that it is given.
"""

import faulthandler
import json
import sys
from typing import Any

import z3

DIGITS = 40  # of an irrational value in a model


def _decimal(value: Any) -> str:
    return str((value.approx(DIGITS) if z3.is_algebraic_value(value) else value).as_string())


def main() -> None:
    tactic = z3.Tactic("qfnra-nlsat")
    for line in sys.stdin:
        body, effort, seconds, wants_model = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)
        solver = tactic.solver()
        solver.set(rlimit=effort)
        solver.from_string(body)
        answer = solver.check()
        model: Any = solver.model() if wants_model and answer == z3.sat else ()
        values = {unknown.name(): _decimal(model[unknown]) for unknown in model if not unknown.arity()}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps([str(answer), values]), flush=True)


if __name__ == "__main__":
    main()
