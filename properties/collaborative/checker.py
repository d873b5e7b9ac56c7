"""Hold a run's record to the spec's own statements."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from pacproof.impl.rounds import Floats, Outcome, Rounds
from pacproof.properties.collaborative.chances import Chances
from pacproof.properties.collaborative.statements import OUTVOTED, pathwise, statements_of
from pacproof.properties.evaluator import Table
from pacproof.properties.extended_float import ExtendedFloat, narrowed
from pacproof.properties.observations import Observation, Violation
from pacproof.properties.streaming import Observations, Stream
from pacproof.prover.assumption import Assumption
from pacproof.prover.terms import Term
from pacproof.spec import setting
from pacproof.spec.schedule import Schedule
from pacproof.spec.setting import i, r, t

# A player's share of the mixture may underflow to 0 from about 1e-200 down, and take its part of an error with it.
LEAST_SHARE = 1e-150


class RunChecker:
    """`best_errors` are those of f*. By default the statements are all that hold on every run of the algorithm.

    `chances`, if given, sees the same rounds and gathers evidence on the statements about probabilities.
    """

    def __init__(
        self,
        schedule: Schedule,
        best_errors: Floats,
        statements: Iterable[Assumption] | None = None,
        *,
        chances: Chances | None = None,
    ) -> None:
        self.schedule, self.best_errors, self.chances = schedule, np.asarray(best_errors, float), chances
        statements = statements_of(schedule.name) if statements is None else statements
        self.tally = Observations(pathwise([Assumption("rounds", t >= schedule.rounds), *statements]))
        fixed: dict[Term, Any] = {symbol: Fraction(value) for symbol, value in schedule.values.items()}
        fixed |= {setting.OPT: np.float64(self.best_errors.max()), setting.best: Table(self.best_errors, (1,))}
        self.stream = Stream((r, i), [*self.tally.found, *(chances.clauses if chances else ())], fixed)
        self.ends: dict[Term, Any] = {}
        self.rounds = 0

    @np.errstate(all="ignore")
    def feed(self, record: Rounds) -> None:
        tables = self._tables(record)
        if self.rounds:  # a record's first row is the last of the one before, whatever it says
            mantissas, exponents = self.ends[setting.w(t, i)]
            tables[setting.w].values[0] = narrowed(
                ExtendedFloat(mantissas.ravel(), exponents.ravel() - record.exponents)
            )
        else:
            self.ends[setting.w(0, i)] = _weights(record, 0)
        self.ends[setting.w(t, i)] = _weights(record, -1)
        self.rounds += len(record.chosen)
        evaluator = self.stream.stretch(range(record.first, record.last + 1), tables)
        self.tally.judge(evaluator, (clause for clause in self.tally.found if r in clause.free))
        if self.chances:
            self.chances.feed(evaluator)
        self.stream.remember(evaluator)

    @np.errstate(all="ignore")
    def finish(self, outcome: Outcome | None) -> list[Observation]:
        """Without an outcome the rounds were only the start of a run, and what needs its end is not reached."""
        ends = dict(self.ends)
        if outcome is None:
            ends.pop(setting.w(t, i), None)
        else:
            ends[t] = Fraction(self.rounds)
            ends[setting.final_error] = Table(np.asarray(outcome.errors, float), (1,))
            ends[OUTVOTED] = np.asarray(outcome.outvoted, float).reshape(1, -1, 1)
        evaluator = self.stream.whole(ends, complete=outcome is not None)
        self.tally.judge(
            evaluator, (clause for clause in self.tally.found if r not in clause.free), partial=outcome is None
        )
        if self.chances:
            self.chances.finish(evaluator if outcome else None)
        return by_player(self.tally.findings())

    def _tables(self, record: Rounds) -> dict[Term, Table]:
        def arranged(values: Floats) -> Floats:
            return values.copy("F" if len(values) > values.shape[1] else "C")  # the long axis innermost

        first, m, n = record.first, self.schedule.training_samples, self.schedule.test_samples
        return {
            setting.w: Table(arranged(record.w), (first - 1, 1), exponents=record.exponents[np.newaxis]),
            setting.s: Table(arranged(record.s), (first, 1)),
            setting.err: Table(arranged(record.err), (first, 1)),
            setting.err_T: Table(arranged(record.err_T), (first, 1), sample_size=n),
            setting.err_S: Table(record.err_S, (first,), sample_size=m),
            setting.best_S: Table(record.best_S, (first,), sample_size=m),
            setting.err_mix: Table(np.einsum("ri,ri->r", record.mixture, record.err), (first,), least_size=LEAST_SHARE),
            setting.best_mix: Table(
                np.einsum("ri,i->r", record.mixture, self.best_errors), (first,), least_size=LEAST_SHARE
            ),
        }


def _weights(record: Rounds, row: int) -> ExtendedFloat:
    return ExtendedFloat(record.w[row].reshape(1, -1, 1).copy(), record.exponents.reshape(1, -1, 1).astype(float))


def by_player(findings: Iterable[Observation]) -> list[Observation]:
    """Rounds are counted from 1 and players from 0, as they are everywhere that a user meets them."""

    def renumbered(violation: Violation) -> Violation:
        names = {setting.r.name: ("round", 0), setting.i.name: ("player", 1)}
        where = {names[index][0]: at - names[index][1] for index, at in violation.where.items()}
        return replace(violation, where=where)

    return [replace(each, violation=each.violation and renumbered(each.violation)) for each in findings]
