"""A campaign's runs on real players."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from pacproof.errors import TaskMisuse
from pacproof.impl.instance import Instance
from pacproof.impl.interface import Classifier, labels_of
from pacproof.impl.loop import count_votes, rounds_of
from pacproof.impl.problem import outcome_of, require_fit
from pacproof.impl.sampled_task import Examples, InstanceExamples, Task
from pacproof.properties.campaign.learner import PortableLearner
from pacproof.properties.campaign.trials import RunResult, Trials, digest
from pacproof.properties.collaborative.audit.scenario import Setting
from pacproof.properties.collaborative.audit.statistical_tests import kl_evidence
from pacproof.properties.collaborative.campaign.problems import TableExamples
from pacproof.properties.subject import Implementation
from pacproof.spec.algorithms import algorithm_named
from pacproof.spec.schedule import Schedule

if TYPE_CHECKING:
    from pacproof.impl.tables.table import Table

# An error is a sum of doubles, so one that equals the bound may be this far above it.
ROUNDING = 1e-12
# An output with random labels is called until its expected error is on one side of the bound, or this many times.
MAX_CALLS = 2**14
# Each call and player is a chance of e^-SURE to settle it wrongly: under 1e-12 in a run with 10,000 players.
SURE = 47.0


@dataclass(frozen=True, eq=False)
class PlayerTrials(Trials):
    schedule: Schedule
    problem: Instance | Table
    seed: int
    learner: PortableLearner | None = None  # None for the reference

    @cached_property
    def bound(self) -> float:
        return self.schedule.bound(self.problem.opt)

    @cached_property
    def examples(self) -> Examples:
        return InstanceExamples(self.problem) if isinstance(self.problem, Instance) else TableExamples(self.problem)

    @cached_property
    def too_easy(self) -> str:
        """Each player's error is linear in a constant chance, and all are 1/2 at 1/2, so no other need be tried."""
        constants = {0.0: "always saying 0", 1.0: "always saying 1"}
        constants |= {0.5: "tossing a coin"} if self.schedule.algorithm.averages else {}
        for chance, name in constants.items():
            error = self.examples.errors_of(np.full(len(self.examples.y), chance)).max()
            if error <= self.bound + ROUNDING:
                return (
                    f"{name} meets the guarantee of {self.bound:.4g} here, with a worst error of {error:.4g}: "
                    "lower ε or α, or choose players with a smaller OPT"
                )
        return ""

    @property
    def delta(self) -> float:
        return float(self.schedule.parameters.delta)

    @property
    def setting(self) -> dict[str, object]:
        problem = self.problem
        if isinstance(problem, Instance):
            arrays: list[np.ndarray] = [problem.players, problem.classifiers]
        else:
            arrays = [*problem.stumps, problem.y, *problem.entries]
        content = [part for array in arrays for part in (str(array.shape).encode(), array.tobytes())]
        return {**msgspec.to_builtins(Setting.of(self.schedule)), "problem": digest(content)}

    def prepare(self) -> None:
        _ = self.bound
        if self.learner:
            self.examples.fit(self.examples.X, self.examples.y, np.ones(len(self.examples.y)))
        else:
            next(rounds_of(self.schedule, self.problem.world(np.random.default_rng(0)), chunk=1))

    def judge(self, run: int, seed: int, implementation: Implementation | None) -> RunResult:
        if implementation:
            output = implementation(Task(self.schedule, self.examples, seed))
            if not callable(output):
                raise TaskMisuse(f"it returned {output!r:.60}, which is not a classifier: return a function of X")
            return self._measured(run, output)
        votes = Counter[int]()
        for record in rounds_of(self.schedule, self.problem.world(np.random.default_rng(seed))):
            count_votes(votes, record)
        return self._judged(run, float(outcome_of(self.problem, self.schedule, votes).errors.max()))

    def _judged(self, run: int, error: float) -> RunResult:
        return RunResult(run, "missed" if error > self.bound + ROUNDING else "met", round(error, 12))

    def _measured(self, run: int, output: Classifier) -> RunResult:
        """Exactly, unless the output gives random labels. One call cannot tell those from fixed ones."""
        total, bound = np.zeros(self.schedule.parameters.k), self.bound + ROUNDING
        for calls in range(1, MAX_CALLS + 1):
            ones = labels_of(output, self.examples.X.copy())
            total += self.examples.errors_of(ones)
            error = min(1.0, float(total.max()) / calls)
            exact = not self.schedule.algorithm.averages or (calls == 1 and (ones % 1).any())
            if exact or bound >= 1 or kl_evidence(error, bound, calls) > SURE:
                return self._judged(run, error)
        return RunResult(run, "unclear", round(error, 12))


def default_instance(algorithm: str) -> str:
    """One on which the guarantee is far below any constant's error."""
    return "thresholds" if algorithm_named(algorithm).realizable else "minority"


def trials(
    problem: Instance | Table, schedule: Schedule, seed: int, learner: Implementation | str | None
) -> PlayerTrials:
    require_fit(problem, schedule)
    return PlayerTrials(schedule, problem, seed, None if learner is None else PortableLearner.of(learner))
