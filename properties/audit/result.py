"""What an audit has found."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pacproof.properties.audit.case import Case
from pacproof.properties.audit.evidence import Departure, RoundView
from pacproof.properties.audit.waivers import Waiver
from pacproof.spec.schedule import Schedule

CONSTANTS = "constants"  # the ruling on changed constants, beside those on the clauses


class Standing(StrEnum):
    HOLDS = "holds"
    VIOLATED = "violated"
    UNDECIDED = "undecided"
    WAIVED = "waived"
    NOT_APPLICABLE = "not applicable"


class Kind(StrEnum):
    DEPARTURE = "departs from the proved algorithm"
    BREACH = "breaks the guarantee itself"
    ADAPTER = "broken adapter"
    CRASH = "gives no classifier"


@dataclass(frozen=True)
class Finding:
    departure: Departure
    kind: Kind
    no_longer_apply: tuple[str, ...]  # lemmas, then the theorem
    case: Case | None = None  # the smallest found; a trace has none
    breach: str = ""
    saved: Path | None = None
    replay: str | None = None  # the command

    @property
    def clause(self) -> str:
        return self.departure.clause

    @property
    def explanation(self) -> str:
        verdict = {
            Kind.DEPARTURE: "The code departs from the proved algorithm, and was not seen to break the guarantee.",
            Kind.BREACH: f"The code was seen to break the guarantee itself: {self.breach}.",
            Kind.ADAPTER: "The adapter is broken: this says nothing about the algorithm behind it.",
            Kind.CRASH: "The code gives no classifier on a legal task, so no guarantee holds there.",
        }[self.kind]
        lines = [
            *map(_line, self.departure.around),
            self.departure.detail,
            verdict,
            f"No longer apply: {'; '.join(self.no_longer_apply)}." if self.no_longer_apply else "",
            f"Smallest case: {self.case}." if self.case else "",
            f"Run it again: {self.replay}" if self.replay else "",
        ]
        return "\n".join(filter(None, lines))

    def __str__(self) -> str:
        return f"{self.clause}: {self.departure}\n{self.explanation}"


def _line(view: RoundView) -> str:
    def listed(values: Sequence[float | None]) -> str:
        return f"({', '.join('?' if value is None else f'{value:.6g}' for value in values)})"

    start = f"round {view.round:,}, players {listed(view.players)}: shares {listed(view.observed_shares)}"
    if listed(view.observed_shares) != listed(view.required_shares):
        start += f", required {listed(view.required_shares)}"
    if all(error is None for error in view.test_errors):
        return start
    training = f"err_S {view.training_error:.6g}, " if view.training_error else ""
    return f"{start}; {training}err_T {listed(view.test_errors)}, so s = {listed(view.steps)}"


@dataclass(frozen=True)
class Ruling:
    clause: str
    standing: Standing
    summary: str
    finding: Finding | None = None


@dataclass(frozen=True)
class Audit:
    subject: str
    schedule: Schedule  # one of those that it was held to
    rulings: tuple[Ruling, ...]  # one for each clause
    runs: int
    rounds: int
    seed: int | None = None
    notes: tuple[str, ...] = ()
    stale_waivers: tuple[Waiver, ...] = ()

    @property
    def algorithm(self) -> str:
        return self.schedule.name

    @property
    def findings(self) -> list[Finding]:
        """The departures that are not waived."""
        return [ruling.finding for ruling in self.rulings if ruling.finding and ruling.standing is Standing.VIOLATED]

    @property
    def undecided(self) -> list[str]:
        return [ruling.clause for ruling in self.rulings if ruling.standing is Standing.UNDECIDED]

    @property
    def passed(self) -> bool:
        return not self.findings and not self.undecided

    @property
    def headline(self) -> str:
        effort = f"{self.runs:,} {'run' if self.runs == 1 else 'runs'}, {self.rounds:,} rounds"
        if self.findings:
            return f"{self.subject} is not {self.algorithm}: it fails {', '.join(f.clause for f in self.findings)}"
        if self.undecided:
            return f"{self.subject} was not seen to depart from {self.algorithm}, but is undecided ({effort})"
        held = sum(ruling.standing is Standing.HOLDS for ruling in self.rulings)
        rest = f"; waived or not applicable: {len(self.rulings) - held}" * (held < len(self.rulings))
        checked = "the one clause" if held == 1 else f"all {held} clauses"
        return f"{self.subject} follows {self.algorithm} on {checked} checked ({effort}){rest}"

    def __str__(self) -> str:
        others = (ruling for ruling in self.rulings if ruling.standing not in (Standing.HOLDS, Standing.VIOLATED))
        lines = (f"{ruling.clause} is {ruling.standing}: {ruling.summary}" for ruling in others)
        stale = (waiver.staleness for waiver in self.stale_waivers)
        return "\n".join([self.headline, *map(str, self.findings), *lines, *stale, *self.notes])
