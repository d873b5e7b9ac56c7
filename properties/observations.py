"""What holding a statement to runs has shown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

# The chance that one invocation reports a sound implementation, over all of its statistical tests.
FALSE_ALARM = 1e-9


@dataclass(frozen=True)
class Violation:
    """`relation` is the part of the statement that failed: its left side was `observed`, its right side `required`."""

    relation: str
    observed: str
    required: str  # with its sign, as in "≤ 1.125"
    where: Mapping[str, int]  # the value of each index

    @property
    def place(self) -> str:
        return "".join(f", {'' if n else 'at '}{index} = {at}" for n, (index, at) in enumerate(self.where.items()))

    @property
    def subject(self) -> str:
        return self.relation + self.place

    def __str__(self) -> str:
        return f"{self.relation}: observed {self.observed}, required {self.required}{self.place}"


@dataclass(frozen=True)
class Observation:
    name: str
    cases: int = 0  # how often the statement was looked at: once for each run and each value of its free indices
    held: int = 0  # how often its premise held; at 0 nothing was checked, which is no pass
    nearest: float | None = None  # the highest ratio of an inequality's small side to its large side; 1 is the bound
    violation: Violation | None = None  # the first
    skipped: str = ""  # why a part of the statement could not be evaluated

    def __add__(self, later: Observation) -> Observation:
        ratios = [ratio for ratio in (self.nearest, later.nearest) if ratio is not None]
        return replace(
            self,
            cases=self.cases + later.cases,
            held=self.held + later.held,
            nearest=max(ratios, default=None),
            violation=self.violation or later.violation,
            skipped=self.skipped or later.skipped,
        )

    @property
    def passed(self) -> bool:
        return self.held > 0 and not self.violation and not self.skipped

    def __str__(self) -> str:
        if self.violation:
            return str(self.violation)
        if self.skipped:
            return f"not evaluated: {self.skipped}"
        if not self.held:
            return f"its premise never held in {self.cases:,} cases" if self.cases else "never reached"
        nearest = "" if self.nearest is None else f"; came to {self.nearest:.2%} of its bound"
        return f"premise held in {self.held:,} of {self.cases:,} cases{nearest}"


def merged(findings: Iterable[Observation]) -> list[Observation]:
    """One finding for each name, over all the runs."""
    totals: dict[str, Observation] = {}
    for finding in findings:
        totals[finding.name] = totals[finding.name] + finding if finding.name in totals else finding
    return list(totals.values())
