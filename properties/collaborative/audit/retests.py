"""A learner that tests a player on several whole samples must read them by a rule that ignores their outcomes."""

import numpy as np

from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.demands import Demands
from pacproof.properties.collaborative.audit.draw import Draw
from pacproof.properties.collaborative.audit.evidence import ScriptedEvidence
from pacproof.properties.collaborative.audit.judge import Judge, Observed
from pacproof.properties.collaborative.audit.round_tests import pooled

# All of them together, or the one in this place.
RULES = (None, 0, 1, 2, -1)


class RetestCheck:
    """Each rule has a judge of its own, and one of them must be satisfied."""

    def __init__(self, demands: Demands, evidence: ScriptedEvidence) -> None:
        self._demands, self._evidence = demands, evidence
        self._judges = {rule: Judge(demands, ScriptedEvidence()) for rule in RULES}
        self._batches: list[list[list[Draw]]] = []  # [round][player], since the last block

    def add(self, batches: list[list[Draw]]) -> None:
        self._batches.append(batches)

    def feed(self, rounds: Observed) -> None:
        for rule, judge in self._judges.items():
            errors = np.array([rounds.least_error, rounds.most_error])
            for row, players in enumerate(self._batches):
                for player, batches in enumerate(players):
                    whole = [batch for batch in batches if batch.size >= self._demands.test_size]
                    if len(whole) > 1:
                        chosen = batches if rule is None else [whole[min(rule, len(whole) - 1)]]
                        errors[:, row, player] = pooled(chosen)[1:]
            judge.feed(rounds._replace(least_error=errors[0], most_error=errors[1]))
        self._batches = []
        departures = [judge.evidence.departures.get(clauses.UPDATE.name) for judge in self._judges.values()]
        if all(departures):
            self._evidence.depart(
                clauses.UPDATE,
                "the choice among a player's tests",
                "one that depends on their outcomes, such as the better of two",
                "their pooled error, or always the same one of them",
                max(departure.round or 0 for departure in departures if departure),
            )
