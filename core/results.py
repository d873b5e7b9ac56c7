"""What every entry point returns, before it is shown in any format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from textwrap import indent
from typing import Any


class Exit(IntEnum):
    HOLDS = 0
    FAILS = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    CRASHED = 4  # a bug of ours, which says nothing about what was being judged
    INTERRUPTED = 130


class Status(StrEnum):
    """What became of one result, or of a whole report."""

    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"
    NOTED = "noted"  # shown, but outside the verdict: waived, not applicable, or selecting the inputs


@dataclass(frozen=True)
class Result:
    """One thing judged: a lemma, a claim, a property or a clause. It is one test case in JUnit."""

    group: str
    name: str
    status: Status
    summary: str
    detail: str = ""
    statement: str = ""  # what was checked, formally
    waived: bool = False
    data: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)  # its own keys under --json

    def __str__(self) -> str:
        return "\n".join(filter(None, (f"{self.status}: {self.name}: {self.summary}", indent(self.detail, "  "))))


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Curves:
    """Something measured against its bound, round by round, for the HTML page to draw."""

    title: str
    rounds: Sequence[float]
    observed: Sequence[float]
    bound: Sequence[float]
    caption: str = ""


@dataclass(frozen=True)
class Report:
    """It is true only if it has passed: nothing failed, and nothing is undecided."""

    command: str
    headline: str
    results: Sequence[Result] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
    data: Mapping[str, Any] = field(default_factory=dict, repr=False)  # the command's own keys under --json
    exhibits: Sequence[object] = field(default=(), repr=False)  # what the HTML page draws: a proof, a run, curves
    seed: int | None = None
    statements: Sequence[str] = ()  # those of the main results, for a reader who has not asked for every result
    errors: Sequence[str] = ()  # bad input that did not stop the rest

    @property
    def status(self) -> Status:
        statuses = {result.status for result in self.results}
        return next((worst for worst in (Status.FAILS, Status.UNDECIDED) if worst in statuses), Status.HOLDS)

    @property
    def exit(self) -> Exit:
        return Exit.BAD_INPUT if self.errors else Exit[self.status.name]

    @property
    def passed(self) -> bool:
        return self.exit is Exit.HOLDS

    @property
    def findings(self) -> list[Result]:
        """The results that fail."""
        return [result for result in self.results if result.status is Status.FAILS]

    @property
    def undecided(self) -> list[str]:
        return [result.name for result in self.results if result.status is Status.UNDECIDED]

    def __getitem__(self, name: str) -> Result:
        return {result.name: result for result in self.results}[name]

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        worst_first = (Status.FAILS, Status.UNDECIDED, Status.NOTED)
        shown = (str(result) for status in worst_first for result in self.results if result.status is status)
        return "\n".join([self.headline, *self.errors, *shown, *self.notes])
