"""Known departures, each with its reason, from `[[tool.pacproof.waivers]]` in the nearest pyproject.toml."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from pacproof.errors import InputError
from pacproof.properties.audit import clauses
from pacproof.properties.settings import project_settings
from pacproof.spec.algorithms import algorithm_named


class Waiver(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    clause: str
    reason: str
    algorithm: str | None = None  # it holds for every algorithm ...
    learner: str | None = None  # ... and for every learner, unless one is named as the audit names it

    def __post_init__(self) -> None:
        waivable = [name for name, clause in clauses.CLAUSES.items() if clause.assumptions]
        if self.clause not in waivable:
            raise InputError(f"{self.clause!r} is no clause that can be waived: choose one of {', '.join(waivable)}")
        if not self.reason.strip():
            raise InputError(f"the waiver of {self.clause} has an empty reason: say why the departure is accepted")
        if self.algorithm:
            algorithm_named(self.algorithm)

    @property
    def staleness(self) -> str:
        return f"the waiver of {self.clause} is stale, since the clause holds: remove it (its reason: {self.reason})"

    def covers(self, algorithm: str, learner: str) -> bool:
        same_algorithm = self.algorithm is None or algorithm_named(self.algorithm).name == algorithm
        return same_algorithm and (self.learner is None or Path(self.learner) == Path(learner))


def project_waivers() -> list[Waiver]:
    settings = project_settings()
    try:
        return msgspec.convert(settings.waivers, list[Waiver])
    except msgspec.ValidationError as error:
        form = "write each as a table [[tool.pacproof.waivers]] with a clause and a reason"
        raise InputError(f"{settings.file}: {error}; {form}") from None


def waivers_for(algorithm: str, learner: str, waivers: Iterable[Waiver] | None) -> list[Waiver]:
    """Those that apply to one audit. None stands for the project's."""
    return [
        waiver for waiver in (project_waivers() if waivers is None else waivers) if waiver.covers(algorithm, learner)
    ]
