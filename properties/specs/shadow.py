"""A recurrence that feeds back on itself may magnify rounding errors, until sound code and we rightly disagree.

So it is followed a second time, with errors the size of the code's put in. A run is judged only while the two agree.
"""

from __future__ import annotations

from contextlib import suppress

from pacproof.properties import extended_float as wide
from pacproof.properties.evaluator import Table, Unbound
from pacproof.properties.specs.candidates import Coins
from pacproof.properties.specs.model import Model
from pacproof.properties.specs.record import FAINT
from pacproof.properties.specs.solver import Bindings, Solver, joined, number_in, rows_in
from pacproof.properties.specs.timeline import Kind

# The errors that are put in, and the difference that counts, as shares of the tolerance's square and of the tolerance.
JITTER, APART = 0.1, 0.1
_SIGNS = 2 * Coins(0, 0).uniform(1009) - 1


class Shadow:
    def __init__(self, model: Model) -> None:
        """A recurrence that compares its own values is left to the rule on ties."""
        cycles = [own.cycle for own in model.definitions.values()]
        smooth = (c for c in cycles if not any(r.has(*c) for kind in c for r in model.definitions[kind].relations))
        self.kinds = list(dict.fromkeys(kind for cycle in smooth for kind in cycle if (kind, 0) in model.pins))
        self.before: dict[Kind, Table] = {}

    def parts_at(self, solver: Solver, bindings: Bindings) -> int | None:
        """The first round of the stretch in which the two differ."""
        with suppress(Unbound):
            own = {kind: solver.table(kind) for kind in self.kinds}
            jitter = 1 + JITTER * solver.slack**2 * _SIGNS
            other = solver.variant(dict(bindings), jitter=jitter, guesses=own, before={**solver.before, **self.before})
            rounds = []
            for kind, table in own.items():
                self.before[kind] = joined(rows_in(other.table(kind), slice(-1, None)), first=1)
                a, b, _ = wide.aligned(number_in(table), number_in(other.table(kind)))
                size = abs(a) + (FAINT * abs(a).max() if table.least_size is None else table.least_size) * (
                    table.exponents is None
                )
                apart = (abs(a - b) > APART * solver.slack * size).reshape(len(a), -1).any(1)
                rounds += [max(solver.rounds.start, table.starts[0] + int(apart.argmax()))] * bool(apart.any())
            return min(rounds, default=None)
        return None
