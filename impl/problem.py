"""What a run needs of a learning problem whose errors are known exactly, such as an Instance."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from pacproof.errors import InputError
from pacproof.impl.learners import combine
from pacproof.impl.loop import World, require_drawable
from pacproof.impl.rounds import Floats, Outcome
from pacproof.spec.algorithms import ALGORITHMS, algorithm_named
from pacproof.spec.schedule import Schedule


class Problem(Protocol):
    @property
    def k(self) -> int: ...
    @property
    def d(self) -> int: ...
    @property
    def opt(self) -> float: ...
    @property
    def best_errors(self) -> Floats: ...
    def world(self, rng: np.random.Generator, /) -> World: ...
    def votes_for_one(self, votes: Mapping[int, int], /) -> Floats: ...
    def errors_of(self, ones: ArrayLike, /) -> Floats: ...
    def outvoted(self, ones: Floats, rounds: int, /) -> Floats: ...


def require_realizable(problem: Problem, algorithm: str) -> None:
    """R1 and R2 promise nothing unless one classifier is perfect for every player."""
    chosen = algorithm_named(algorithm)
    if chosen.realizable and problem.opt > 0:
        others = ", ".join(name for name, other in ALGORITHMS.items() if not other.realizable)
        raise InputError(
            f"{chosen.name} needs OPT = 0, but OPT = {problem.opt:.6g} here: no classifier is perfect for every "
            f"player. Use one of {others}"
        )


def require_fit(problem: Problem, schedule: Schedule) -> None:
    """Whether the theorem behind the schedule speaks of this problem, and its samples can be drawn."""
    require_realizable(problem, schedule.name)
    if schedule.parameters.k != problem.k or schedule.parameters.d < problem.d:
        raise InputError(
            f"the schedule is for k = {schedule.parameters.k} and d = {schedule.parameters.d}, "
            f"but the problem has k = {problem.k} and d = {problem.d}"
        )
    require_drawable(schedule)


def outcome_of(problem: Problem, schedule: Schedule, votes: Mapping[int, int]) -> Outcome:
    ones, rounds = problem.votes_for_one(votes), sum(votes.values())
    output = combine(ones, rounds, averages=schedule.algorithm.averages)
    return Outcome(problem.errors_of(output), problem.outvoted(ones, rounds))
