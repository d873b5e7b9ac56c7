"""A run's history in a few hundred points, however long the run."""

from __future__ import annotations

from fractions import Fraction

import numpy as np
from sympy import Gt, Le

from pacproof.impl.rounds import Floats, Rounds
from pacproof.properties.collaborative.statements import statements_of
from pacproof.properties.evaluator import Evaluator
from pacproof.prover.functions import log
from pacproof.prover.terms import parts
from pacproof.spec.schedule import Schedule
from pacproof.spec.setting import Phi, t

# More than a plot can show.
POINTS, PLAYERS = 500, 8


class RunHistory:
    """The state after each of `rounds`. Of many players it keeps the first few, and the spread of all."""

    def __init__(self, schedule: Schedule) -> None:
        k = schedule.parameters.k
        self.rounds = np.unique(np.linspace(1, schedule.rounds, POINTS).round().astype(np.int64))
        self.log_bound = _log_bound(schedule, self.rounds.astype(float))
        self.log_potential = np.zeros(len(self.rounds))
        self.shares = np.zeros((len(self.rounds), min(k, PLAYERS)))  # of the potential
        self.spread = np.zeros((len(self.rounds), 5))  # of all the players' shares: least, quartiles, greatest

    def feed(self, record: Rounds) -> None:
        points = slice(*np.searchsorted(self.rounds, [record.first, record.last + 1]))
        rows = self.rounds[points] - record.first
        if not len(rows):
            return
        top = record.exponents.max()
        weights = record.w[rows + 1] * np.exp2(record.exponents - top)
        potentials = weights.sum(axis=1, keepdims=True)
        self.log_potential[points] = np.log(potentials[:, 0]) + top * np.log(2)
        self.shares[points] = weights[:, :PLAYERS] / potentials
        self.spread[points] = np.quantile(weights / potentials, np.linspace(0, 1, 5), axis=1).T


def _log_bound(schedule: Schedule, rounds: Floats) -> Floats:
    """The proof's bound on ln Φ(t), read off its statement, with each of `rounds` for t."""
    everything = (part for each in statements_of(schedule.name) for part in parts(each.statement))
    bound = next(part.rhs for part in everything if isinstance(part, Le | Gt) and part.lhs == log(Phi(t)))
    values = {symbol: Fraction(value) for symbol, value in schedule.values.items()}
    return np.asarray(Evaluator((), {**values, t: rounds}).value(bound))
