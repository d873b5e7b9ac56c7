"""The clauses that an implementation is held to, and what one run has shown about them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Clause:
    name: str
    demand: str
    assumptions: tuple[str, ...] = ()  # the theorem's hypotheses that it stands for, by name
    needs: tuple[Clause, ...] = ()  # it can be judged only as far as these hold
    statement: str = ""
    is_size: bool = False  # its departures have a share, which a waiver can bound


INTERFACE = Clause("interface", "calls the task as documented")
COMPLETES = Clause("completes", "neither raises, exits nor hangs")


@dataclass(frozen=True)
class Departure:
    clause: str
    subject: str  # what was measured
    observed: str
    required: str
    round: int | None = None
    detail: str = ""
    around: tuple[Any, ...] = ()  # the driver's views of the rounds near it, each of which prints as a line
    share: float | None = None  # of a size or a count: how much of the required one was observed

    def is_worse_than(self, other: Departure) -> bool:
        return self.share is not None and other.share is not None and self.share < other.share

    def __str__(self) -> str:
        place = f"in round {self.round:,}, " if self.round else ""
        return f"{place}{self.subject}: observed {self.observed}, required {self.required}"


@dataclass
class Evidence:
    rounds: int = 0
    reached: set[str] = field(default_factory=set)  # the clauses that were put to the test
    departures: dict[str, Departure] = field(default_factory=dict)  # the first from each clause
    unseen: dict[str, str] = field(default_factory=dict)  # the clauses that do not apply, with the reason
    unfinished: str = ""  # why the run ended before the case did
    endless: bool = False  # it hung, met the time limit, or went on with its rounds
    work: int = 0  # counted and not timed, so that a verdict is the same on every machine
    printed: str = ""
    breach: str = ""  # how the run broke the guarantee itself

    def reach(self, *clauses: Clause) -> None:
        self.reached.update(clause.name for clause in clauses)

    def depart(
        self, clause: Clause, subject: str, observed: str, required: str, round_: int | None = None, detail: str = "",
        around: tuple[Any, ...] = (), share: float | None = None,
    ) -> None:  # fmt: skip
        self.reach(clause)
        departure = Departure(clause.name, subject, observed, required, round_, detail, around, share)
        if clause.name not in self.departures or departure.is_worse_than(self.departures[clause.name]):
            self.departures[clause.name] = departure

    def include(self, run: Evidence) -> None:
        """Add another run to this total."""
        self.rounds += run.rounds
        self.reached |= run.reached
        self.unseen |= run.unseen
        self.printed = run.printed or self.printed
