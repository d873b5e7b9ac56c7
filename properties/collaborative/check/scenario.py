"""A run that can be made again: its schedule, instance, oracle and seed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pacproof.impl.instance import Instance
from pacproof.impl.loop import CHUNK_CELLS, World, count_votes, rounds_of
from pacproof.impl.problem import outcome_of
from pacproof.properties.collaborative.chances import Bets, Chances
from pacproof.properties.collaborative.check.adversary import Adversary, Aim
from pacproof.properties.collaborative.checker import RunChecker, by_player
from pacproof.properties.collaborative.statements import statements_of
from pacproof.properties.observations import Observation
from pacproof.spec.schedule import Schedule


@dataclass(frozen=True)
class Observed:
    findings: Sequence[Observation]  # exact: a violation is never chance
    bets: Bets

    @property
    def violated(self) -> bool:
        return any(finding.violation for finding in self.findings)


@dataclass(frozen=True)
class Case:
    schedule: Schedule
    instance: Instance
    seed: int
    aim: Aim | None = None  # without one, the oracle is exact
    rigged: bool = False
    rounds: int | None = None  # stop after about this many
    every_round: bool = False  # whether to weigh the claims about probabilities in each round, which is dear

    def world(self) -> World:
        honest = self.instance.world(np.random.default_rng(self.seed))
        return Adversary.of(honest, self.schedule, self.aim, rigged=self.rigged) if self.aim else honest

    def observe(self, count: Callable[[int], object] = lambda rounds: None) -> Observed:
        schedule, votes = self.schedule, Counter[int]()
        without = self.aim.breaks if self.aim else frozenset()
        chances = None if self.rigged else Chances(schedule.name, without, every_round=self.every_round)
        checker = RunChecker(
            schedule, self.instance.best_errors, statements_of(schedule.name, without), chances=chances
        )
        last = min(self.rounds or schedule.rounds, schedule.rounds)
        for record in rounds_of(schedule, self.world(), min(last, CHUNK_CELLS // self.instance.k)):
            checker.feed(record)
            count_votes(votes, record)
            count(record.last)
            if record.last >= last:
                break
        cut_short = last <= votes.total() < schedule.rounds
        findings = checker.finish(None if cut_short else outcome_of(self.instance, schedule, votes))
        return (
            Observed([*findings, *by_player(chances.exact.findings())], chances.bets)
            if chances
            else Observed(findings, {})
        )

    def __str__(self) -> str:
        given = self.schedule.parameters
        numbers = zip("kdεδα", vars(given).values(), strict=True)
        oracle = f"an adversary aiming at the {self.aim}" if self.aim else "an exact oracle"
        return (
            f"{'tuned ' * self.schedule.tuned}{self.schedule.name} at "
            f"{', '.join(f'{name} = {float(value):g}' for name, value in numbers if value is not None)}, "
            f"with {oracle}{' and rigged samples' * self.rigged}"
        )
