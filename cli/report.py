"""What a judging command found, before it is shown in any format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum


class Exit(IntEnum):
    HOLDS = 0
    FAILS = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    CRASHED = 4  # a bug of ours, which says nothing about what was being judged
    INTERRUPTED = 130


class Status(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"
    NOTED = "noted"  # shown, but outside the verdict: waived, or not applicable


@dataclass(frozen=True)
class Item:
    """One thing judged: a lemma, a claim, a property or a clause. It is one test case in JUnit."""

    group: str
    name: str
    status: Status
    summary: str
    detail: str = ""
    statement: str = ""  # of a lemma or a claim: what was checked, formally


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Report:
    command: str
    headline: str
    items: Sequence[Item] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
    data: Mapping[str, object] = field(default_factory=dict)  # the command's own keys under --json
    exhibits: Sequence[object] = ()  # results that the HTML page draws: a proof, a run, an audit
    seed: int | None = None
    statements: Sequence[str] = ()  # those of the main results, for a reader who has not asked for every item

    @property
    def status(self) -> Status:
        statuses = {item.status for item in self.items}
        return next((worst for worst in (Status.FAILS, Status.UNDECIDED) if worst in statuses), Status.HOLDS)

    @property
    def exit(self) -> Exit:
        return Exit[self.status.name]
