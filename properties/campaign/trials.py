"""One campaign's runs. A run depends on its number alone, so it gives the same result wherever it is made."""

from __future__ import annotations

import hashlib
import random
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import msgspec
import numpy as np

from pacproof.errors import InputError
from pacproof.impl.instance import Instance
from pacproof.impl.loop import count_votes, rounds_of
from pacproof.impl.problem import outcome_of
from pacproof.properties.audit.case import Setting
from pacproof.properties.audit.chance import surprise
from pacproof.properties.audit.rows import Misuse
from pacproof.properties.audit.task import Classifier
from pacproof.properties.audit.trial import describe
from pacproof.properties.audit.votes import labels_of
from pacproof.properties.campaign.grounds import InstanceGround, TableGround
from pacproof.properties.campaign.learner import Entrant, learners_turn
from pacproof.properties.campaign.task import Ground, Task
from pacproof.spec.schedule import Schedule

if TYPE_CHECKING:
    from pacproof.impl.tables.table import Table

# Each campaign's seed owns this many seeds of runs. The results of that many take 2 GB.
MAX_RUNS = 10_000_000
# An error is a sum of doubles, so one that equals the bound may be this far above it.
ROUNDING = 1e-12
# An output with random labels is called until its expected error is on one side of the bound, or this many times.
MAX_CALLS = 2**14
# Each call and player is a chance of e^-SURE to settle it wrongly: under 1e-12 in a run with 10,000 players.
SURE = 47.0


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    run: int
    outcome: Literal["met", "missed", "unclear"]  # the guarantee, for all players at once
    error: float | None = None  # the worst player's; None if the learner gave no classifier
    fault: str = ""  # what it did instead


@dataclass(frozen=True, eq=False)
class Trials:
    schedule: Schedule
    problem: Instance | Table
    seed: int
    entrant: Entrant | None = None  # None for the reference

    @cached_property
    def bound(self) -> float:
        return self.schedule.bound(self.problem.opt)

    @cached_property
    def ground(self) -> Ground:
        return InstanceGround(self.problem) if isinstance(self.problem, Instance) else TableGround(self.problem)

    @cached_property
    def identity(self) -> dict[str, object]:
        """All that the results depend on."""
        problem = self.problem
        if isinstance(problem, Instance):
            arrays: list[np.ndarray] = [problem.players, problem.classifiers]
        else:
            arrays = [*problem.stumps, problem.y, *problem.entries]
        content = [part for array in arrays for part in (str(array.shape).encode(), array.tobytes())]
        sources = (
            [part for name, text in self.entrant.sources for part in (name.encode(), text)] if self.entrant else []
        )
        return {
            **msgspec.to_builtins(Setting.of(self.schedule)),
            "seed": self.seed,
            "problem": _digest(content),
            "learner": self.entrant.name if self.entrant else "reference",
            "learner's source": _digest(sources),
        }

    @property
    def fingerprint(self) -> str:
        return _digest([msgspec.json.encode(self.identity)])[:16]

    def prepare(self) -> None:
        """Do once what every worker would otherwise do for itself."""
        _ = self.bound
        if self.entrant:
            self.ground.fit(self.ground.X, self.ground.y, np.ones(len(self.ground.y)))
        else:
            next(rounds_of(self.schedule, self.problem.world(np.random.default_rng(0)), chunk=1))

    def make(self, runs: list[int]) -> list[Result]:
        return [self._of_learner(self.entrant, run) if self.entrant else self._of_reference(run) for run in runs]

    def _of_reference(self, run: int) -> Result:
        votes = Counter[int]()
        for record in rounds_of(self.schedule, self.problem.world(np.random.default_rng(seed_of(self.seed, run)))):
            count_votes(votes, record)
        return self._judged(run, float(outcome_of(self.problem, self.schedule, votes).errors.max()))

    def _judged(self, run: int, error: float) -> Result:
        return Result(run, "missed" if error > self.bound + ROUNDING else "met", round(error, 12))

    def _of_learner(self, entrant: Entrant, run: int) -> Result:
        seed = seed_of(self.seed, run)
        with learners_turn():
            random.seed(seed)
            np.random.seed(np.random.SeedSequence(seed, spawn_key=[1]).generate_state(4))
            try:
                output = entrant.function(Task(self.schedule, self.ground, seed))
                if not callable(output):
                    raise Misuse(f"it returned {output!r:.60}, which is not a classifier: return a function of X")
                return self._measured(run, output)
            except (Misuse, MemoryError) as error:
                raise InputError(f"{entrant.name} cannot be run: {str(error) or 'it ran out of memory'}") from None
            except (Exception, SystemExit) as error:
                return Result(run, "missed", fault=describe(error))

    def _measured(self, run: int, output: Classifier) -> Result:
        """Exactly, unless the output gives random labels. One call cannot tell those from fixed ones."""
        total, bound = np.zeros(self.schedule.parameters.k), self.bound + ROUNDING
        for calls in range(1, MAX_CALLS + 1):
            ones = labels_of(output, self.ground.X.copy())
            total += self.ground.errors_of(ones)
            error = min(1.0, float(total.max()) / calls)
            exact = not self.schedule.algorithm.averages or (calls == 1 and (ones % 1).any())
            if exact or bound >= 1 or surprise(error, bound, calls) > SURE:
                return self._judged(run, error)
        return Result(run, "unclear", round(error, 12))


def seed_of(campaign: int, run: int) -> int:
    return campaign * MAX_RUNS + run


def _digest(parts: list[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:32]
