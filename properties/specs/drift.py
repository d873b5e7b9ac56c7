"""A state that the code sends is held to the one before it. Errors that each round excuses may still add up.

They are summed wherever each entry follows from its own past alone, at the rate at which its equation carries them on.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
from sympy import Eq

from pacproof.properties import extended_float as wide
from pacproof.properties.evaluator import Table, Unbound
from pacproof.properties.extended_float import Array
from pacproof.properties.observations import Violation
from pacproof.properties.specs.candidates import Coins
from pacproof.properties.specs.model import Demand, Model
from pacproof.properties.specs.solver import ROUNDING, Bindings, Solver
from pacproof.properties.specs.timeline import Kind, is_general
from pacproof.prover.terms import Term, free_indices, parts, substitute

# What one round may add to the error of a state that is kept in single precision, as a share of its size.
SINGLE_ROUNDING = 2.0**-22
# The rate is measured by nudging all that was sent by this share, up and then down. The two must agree this closely.
NUDGE, AGREEMENT = 2.0**-23, 1e-6


class Drift:
    def __init__(self, model: Model) -> None:
        self.recurrences = [
            (demand, state, formula)
            for demand in model.demands
            if isinstance(claim := demand.conjunct.claim, Eq) and not demand.is_conclusion
            for state, formula in (claim.args, claim.args[::-1])
            if type(state) in model.lagging and is_general(state) and free_indices(state) == demand.conjunct.free
        ]
        self.carried: dict[Demand, Array] = {}  # each entry's error so far, and how much of it rounding excuses

    def violations(self, solver: Solver, bindings: Bindings) -> Iterator[tuple[Demand, Violation]]:
        for demand, state, formula in self.recurrences:
            with suppress(Unbound):
                if found := self._violation(demand, state, formula, solver, bindings):
                    yield demand, found

    def _violation(
        self, demand: Demand, state: Term, formula: Term, solver: Solver, bindings: Bindings
    ) -> Violation | None:
        def entries(value: Array) -> Array:
            return solver.along(wide.narrowed(value), state.args)[..., 0]

        sent, earlier = entries(solver.value(state)), substitute(state, {solver.model.time: solver.model.time - 1})
        off, carried = sent - entries(solver.value(formula)), self.carried.pop(demand, None)
        if not (abs(off) > ROUNDING * abs(sent)).any():
            return None
        size = entries(solver.size(state)) + entries(solver.size(formula))
        shown = solver.rows[type(state)].values  # the last round of a run is filled in, not sent
        rounding = size * (SINGLE_ROUNDING if (shown == shown.astype(np.float32)).all() else ROUNDING)
        if not (abs(off) > rounding).any():
            return None

        def rate(sign: int) -> Array:
            rows, before = (_nudged(each, solver.model, sign) for each in (solver.rows, solver.before))
            other = solver.variant(dict(bindings), rows=rows, before=before)
            effect, cause = (entries(other.value(term)) - entries(solver.value(term)) for term in (formula, earlier))
            return effect / cause

        gain = rate(1)
        follows = (abs(gain - rate(-1)) < AGREEMENT * abs(gain)) & (abs(off) <= solver.slack * size)
        follows &= entries(demand.conjunct.applies(solver))
        for relation in (part for part in parts(formula) if part.is_Relational):
            tied = np.array(solver.too_close(relation), ndmin=1)
            follows &= ~tied.reshape(len(tied), *[1] * (sent.ndim - 1), -1).any(-1)
        follows[0] &= carried is not None
        follows[len(shown) :] = False
        # Elsewhere the sum starts again, from a state that may itself be off by the tolerance.
        gains = np.where(follows, [gain, abs(gain)], 0)
        added = np.array([np.where(follows, off, 0), np.where(follows, rounding, solver.slack * size)])
        added[:, 0] += 0 if carried is None else gains[:, 0] * carried
        error, excused = totals = _running(gains, added)
        self.carried[demand] = totals[:, -1]
        if not (beyond := abs(error) > excused + solver.slack * size).any():
            return None
        place = np.unravel_index(beyond.argmax(), beyond.shape)
        where = {str(index): solver.span(index)[at] for index, at in zip(state.args, place, strict=True)}
        return Violation(str(demand.conjunct.claim), f"{sent[place]:.13g}", f"= {(sent - error)[place]:.13g}", where)


def _nudged(tables: Mapping[Kind, Table], model: Model, sign: int) -> dict[Kind, Table]:
    coins, sent = Coins(0, 1 + sign), {channel.atom for channel in model.sent}

    def nudged(table: Table) -> Table:
        step = (abs(table.values) + table.least_size) * (1 + coins.uniform(*table.values.shape))
        return replace(table, values=table.values + sign * NUDGE * step)

    return {
        kind: nudged(each) if kind in sent and each.least_size is not None else each for kind, each in tables.items()
    }


def _running(gains: Array, added: Array) -> Array:
    """Along the second axis, each total is its gain times the one before, plus what is added. It works in place."""
    step = 1
    while step < added.shape[1]:
        added[:, step:] += gains[:, step:] * added[:, :-step]
        gains[:, step:] = gains[:, step:] * gains[:, :-step]
        step *= 2
    return added
