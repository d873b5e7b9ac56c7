"""A run of our own code for one of the six algorithms, as the pipeline makes, saves and replays it."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import msgspec

from pacproof.errors import InputError
from pacproof.impl.instance_file import InstanceFile
from pacproof.impl.problem import require_fit
from pacproof.outputs import FOLDER
from pacproof.properties.audit.evidence import COMPLETES, Clause, Departure, Evidence
from pacproof.properties.audit.saved import save_failure
from pacproof.properties.audit.session import Coverage, Driver, Failure, Options, Session
from pacproof.properties.audit.trial import Link, RunRequest, Trial
from pacproof.properties.catalog import REFERENCE
from pacproof.properties.collaborative.chances import Bets, Chances, pooled, verdicts
from pacproof.properties.collaborative.check.adversary import Aim
from pacproof.properties.collaborative.check.scenario import Case, Observed
from pacproof.properties.observations import FALSE_ALARM, Observation, merged
from pacproof.properties.subject import Implementation, Subject
from pacproof.spec.algorithms import ALGORITHMS, algorithm_named
from pacproof.spec.schedule import Parameters, schedule_for

# Each algorithm, on the paper's schedule and on a tuned one. They share the false-alarm budget.
AUDITS_IN_A_CHECK = 2 * len(ALGORITHMS)


class SavedCase(msgspec.Struct, frozen=True, dict=True):
    """The whole schedule and instance, not just a seed. Numbers are exact, so they are text."""

    algorithm: str
    seed: Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,400}$")]
    d: int
    epsilon: str
    delta: str
    alpha: str | None
    changes: dict[str, str]
    tuned: bool
    aim: Aim | None
    rigged: bool
    rounds: Annotated[int, msgspec.Meta(ge=1)] | None
    every_round: bool
    instance: InstanceFile

    @staticmethod
    def of(case: Case) -> SavedCase:
        given, changes = case.schedule.parameters, {name: str(value) for name, value in case.schedule.changes}
        alpha = None if given.alpha is None else str(given.alpha)
        return SavedCase(
            case.schedule.name, str(case.seed), given.d, str(given.epsilon), str(given.delta), alpha, changes,
            case.schedule.tuned, case.aim, case.rigged, case.rounds, case.every_round, InstanceFile.of(case.instance),
        )  # fmt: skip

    @cached_property
    def case(self) -> Case:
        instance = self.instance.instance()
        parameters = Parameters.of(instance.k, self.d, self.epsilon, self.delta, self.alpha)
        schedule = replace(schedule_for(self.algorithm, parameters, self.changes), tuned=self.tuned)
        require_fit(instance, schedule)
        return Case(schedule, instance, int(self.seed), self.aim, self.rigged, self.rounds, self.every_round)

    def __str__(self) -> str:
        return str(self.case)


@dataclass
class ReferenceEvidence(Evidence):
    observed: Observed | None = None


class ReferenceTrial(Trial):
    evidence: ReferenceEvidence

    def __init__(self, request: RunRequest, link: Link) -> None:
        super().__init__(request, link)
        self.evidence = ReferenceEvidence()

    @property
    def work(self) -> int:
        return self.evidence.rounds

    def play(self, implementation: Implementation) -> None:
        self.evidence.observed = implementation(self)

    def close(self) -> None:
        self.evidence.reach(COMPLETES)

    def count(self, rounds: int) -> None:
        self.evidence.rounds = self.link.pulse[0] = rounds


def _observe(trial: ReferenceTrial) -> Observed:
    case: Case = trial.request.case.case
    return case.observe(trial.count)


REFERENCE_CODE = Subject("", function=_observe)


class ReferenceRunner:
    trial = staticmethod(ReferenceTrial)

    def remote(self, command: str) -> Implementation:
        raise InputError("this is a run of the reference, and cannot be put to other code")


class ReferenceDriver(Driver):
    """Its clauses are the statements that its runs come to."""

    case_type, runner, reference = SavedCase, ReferenceRunner(), REFERENCE_CODE

    def __init__(self, name: str, options: Options) -> None:
        self.name, self.options = algorithm_named(name).name, options
        self.locator = REFERENCE + self.name
        self.clauses: dict[str, Clause] = {COMPLETES.name: COMPLETES}
        self.full_rounds, self.unreached = 0, ""
        self._exact: list[Observation] = []
        self._bets: Bets = {}
        self._level = FALSE_ALARM / (AUDITS_IN_A_CHECK * len(Chances(self.name).claims))  # for each claim about chance
        self._counted: set[int] = set()  # a run that is made twice is one piece of evidence

    @property
    def observations(self) -> list[Observation]:
        return [*self._exact, *verdicts(self._bets, self._level * len(self._bets))]

    def search(self, session: Session) -> None:
        from pacproof.properties.collaborative.check import suite  # `run` and `replay` need no Hypothesis

        def attempt(case: Case) -> bool:
            evidence = session.run(RunRequest(SavedCase.of(case)))
            return bool(evidence.departures.keys() - {name for name, _ in self._bets})

        effort, changes, seed = suite.PROFILES[self.options.profile], self.options.constants, self.options.seed
        if self.options.schedule == "tuned":
            whole = [case for at in effort.tuned_at for case in suite.tuned_runs(self.name, at, seed)]
        else:
            suite.search(attempt, self.name, effort.examples, changes, seed)
            try:
                whole = [suite.full_run(self.name, effort.full_run_at, changes, seed)]
            except InputError as reason:
                whole, self.unreached = [], str(reason)
        for case in whole:
            attempt(case)
        self.full_rounds = sum({case.schedule: case.schedule.rounds for case in whole}.values())

    def digest(self, request: RunRequest, evidence: Evidence) -> None:
        if not (isinstance(evidence, ReferenceEvidence) and (observed := evidence.observed)):
            return
        if id(request.case) not in self._counted:
            self._counted.add(id(request.case))
            self._exact, self._bets = merged([*self._exact, *observed.findings]), pooled([self._bets, observed.bets])
        for found in (*observed.findings, *self.observations[len(self._exact) :]):
            clause = self._clause(found.name)
            if broken := found.violation:
                evidence.depart(clause, broken.subject, broken.observed, broken.required)
            elif found.held:
                evidence.reach(clause)

    def coverage(self, session: Session) -> Coverage:
        seen = merged(self.observations)
        undecided = {each.name: str(each) for each in seen if not each.passed}
        if session.total.unfinished or self.unreached:
            undecided[COMPLETES.name] = session.total.unfinished or self.unreached
        return Coverage(session.stuck, undecided, {each.name: str(each) for each in seen})

    def knows(self, clause: str) -> bool:
        """Only a run can tell, and one that never comes to the clause leaves it undecided."""
        return bool(self._clause(clause))

    def _clause(self, name: str) -> Clause:
        return self.clauses.setdefault(name, Clause(name, "held", (name,)))

    def size(self, case: SavedCase) -> tuple[float, ...]:
        return case.case.instance.k, self.length(case)

    def falls_with(self, clause: Clause) -> tuple[str, ...]:
        from pacproof.spec.paper import THEOREMS

        return THEOREMS[self.name].lemma.assuming(clause.assumptions)

    def length(self, case: SavedCase) -> int:
        return case.rounds or case.case.schedule.rounds


def driver(name: str, options: Options, strictly: bool) -> Driver:
    return ReferenceDriver(name, options)


def replay_command(case: Case) -> str:
    """Save a case that broke a statement outside an audit."""
    failure = Failure(SavedCase.of(case), Departure("", "a statement", "false", "true"), ())
    _, command = save_failure(FOLDER, ReferenceDriver(case.schedule.name, Options()), Subject(""), failure)
    return command or f"the case was not saved: {shlex.quote(str(FOLDER))} cannot be written"
