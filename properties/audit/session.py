"""One audit under way: it runs the cases that a driver asks for, and keeps the smallest that shows each departure."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from pacproof.errors import InputError
from pacproof.properties.audit.evidence import Clause, Departure, Evidence
from pacproof.properties.audit.trial import Runner, RunRequest
from pacproof.properties.audit.worker import Worker
from pacproof.properties.subject import Subject
from pacproof.results import Result


class Options(NamedTuple):
    seed: int = 0
    constants: Mapping[str, Any] = {}
    schedule: str = "paper"
    profile: str = "default"
    tolerance: float | None = None


@dataclass
class Coverage:
    """What a driver says of the clauses that did not fail. One that was not reached is undecided."""

    unreached: str  # why a clause may not have been
    undecided: dict[str, str] = field(default_factory=dict)  # though reached, with the reason
    summaries: dict[str, str] = field(default_factory=dict)  # how hard a clause was tried
    others: Sequence[Result] = ()  # on what is no clause: the inputs, the constants, the proof
    notes: Sequence[str] = ()
    exhibits: Sequence[object] = ()


class Driver(ABC):
    """What a spec brings to the pipeline. An object serves one audit."""

    name: str
    locator: str  # how a saved failure names the spec
    options: Options
    clauses: Mapping[str, Clause]
    case_type: type
    runner: Runner
    reference: Subject | None = None  # the code that a saved failure is about, if it names none

    @abstractmethod
    def search(self, session: Session) -> None:
        """Run cases, in any order that what they show suggests."""

    @abstractmethod
    def coverage(self, session: Session) -> Coverage:
        """After the search."""

    @abstractmethod
    def falls_with(self, clause: Clause) -> tuple[str, ...]:
        """The results that no longer apply once the clause fails, the theorem last."""

    @abstractmethod
    def length(self, case: Any) -> int:
        """In rounds."""

    def knows(self, clause: str) -> bool:
        return clause in self.clauses

    def size(self, case: Any) -> tuple[float, ...]:
        """Of two cases that show a departure, the smaller is reported."""
        return (self.length(case),)

    def cut(self, case: Any, departure: Departure) -> Any:
        """The case without what follows its departure."""
        return case

    def digest(self, request: Any, evidence: Evidence) -> None:
        """Take note of a run, and add to its evidence any departure that only many runs together show."""
        return

    def breach(self, session: Session) -> str:
        """How the guarantee itself was seen to break, if it was."""
        return ""

    def replaying(self, case: Any, tolerated: frozenset[str]) -> RunRequest:
        return RunRequest(case, tolerated)

    def read_trace(self, file: Path) -> tuple[Evidence, Coverage]:
        raise InputError(f"{self.name} has no traces")


class Failure(NamedTuple):
    case: Any
    departure: Departure
    earlier: Sequence[Any]  # the cases before it, which may have left state behind, or shown a part of the evidence


class Session:
    def __init__(self, driver: Driver, subject: Subject, tolerated: frozenset[str], time_limit: float) -> None:
        self.driver, self.tolerated, self.deadline = driver, tolerated, time.monotonic() + time_limit
        self.worker = Worker(driver.runner, subject, self.deadline)
        self.found: dict[str, Failure] = {}
        self.total = Evidence()
        self.cases: list[Any] = []
        self.stuck = ""  # why the search could not go on

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.worker.end()

    @property
    def failed(self) -> bool:
        return bool(self.found.keys() - self.tolerated)

    def run(self, request: RunRequest) -> Evidence:
        evidence = self.worker.run(request, self.driver.length(request.case))
        self.driver.digest(request, evidence)
        self.total.include(evidence)
        if evidence.endless:
            self.stuck = f"{evidence.unfinished}, at {request.case}"
        for name, departure in evidence.departures.items():
            case = self.driver.cut(request.case, departure)
            known = self.found.get(name)
            if known and name in self.tolerated and departure.share is not None:  # a waiver's bound needs the worst
                is_better = departure.is_worse_than(known.departure)
            else:
                is_better = not known or self.driver.size(case) < self.driver.size(known.case)
            if is_better:
                self.found[name] = Failure(case, departure, tuple(self.cases))
        self.cases.append(request.case)
        return evidence

    def require_started(self, opening: Evidence, what: str) -> None:
        """Code that fails before it has used its task was not tried at all, and that is bad input."""
        for name, departure in opening.departures.items():
            if not (opening.work or opening.rounds or self.driver.clauses[name].assumptions):
                cause = f"{departure.observed}\n{departure.detail or opening.printed}".rstrip()
                raise InputError(f"the code does not fit its task: it failed before its first {what}, with {cause}")
