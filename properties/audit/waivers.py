"""Known departures, each with its reason, from `[[tool.pacproof.waivers]]` in the nearest pyproject.toml."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path

import msgspec

from pacproof.errors import InputError
from pacproof.outputs import same_file
from pacproof.properties.audit.evidence import Departure
from pacproof.properties.audit.session import Driver
from pacproof.properties.catalog import spelling
from pacproof.settings import project_settings


class Waiver(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A clause that may fail or stay undecided, with the reason why that is accepted."""

    clause: str
    reason: str
    algorithm: str | None = None  # it holds for every algorithm or spec ...
    learner: str | None = None  # ... and for all code, unless one is named as the audit names it
    at_least: float | str | None = None  # the share of a required size that must still be met, as 0.5 or "85/148"

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise InputError(f"the waiver of {self.clause} has an empty reason: say why the departure is accepted")
        try:
            is_share = self.at_least is None or 0 < Fraction(self.at_least) <= 1
        except (ValueError, ArithmeticError):
            is_share = False
        if not is_share:
            raise InputError(
                f"the waiver of {self.clause} has at_least = {self.at_least!r}: give the share of the required size "
                'that must still be met, above 0 and at most 1, as in 0.5 or "85/148"'
            )

    def admits(self, departure: Departure | None) -> bool:
        if self.at_least is None or departure is None:
            return True
        return departure.share is not None and departure.share >= float(Fraction(self.at_least))

    @property
    def staleness(self) -> str:
        return f"the waiver of {self.clause} is stale, since the clause holds: remove it (its reason: {self.reason})"

    def covers(self, algorithm: str, learner: str, root: Path) -> bool:
        """A waiver's path starts from the working folder or from `root`, that of the settings."""
        (file, _, function), (own_file, _, own) = (name.rpartition(":") for name in (learner, self.learner or learner))
        same_code = own == function and any(same_file(folder / own_file, Path(file)) for folder in (Path(), root))
        return same_code and spelling(self.algorithm or algorithm) == spelling(algorithm)


def waivers_for(driver: Driver, learner: str, waivers: Iterable[Waiver] | None) -> list[Waiver]:
    """Those that apply to one audit. None stands for the project's."""
    settings = project_settings()
    try:
        given = msgspec.convert(settings.waivers, list[Waiver]) if waivers is None else waivers
    except msgspec.ValidationError as error:
        form = "write each as a table [[tool.pacproof.waivers]] with a clause and a reason"
        raise InputError(f"{settings.file}: {error}; {form}") from None
    granted = [each for each in given if each.covers(driver.name, learner, (settings.file or Path()).parent)]
    waivable = [name for name, clause in driver.clauses.items() if clause.assumptions]
    for waiver in granted:
        if waiver.clause not in waivable:
            raise InputError(
                f"{waiver.clause!r} is no clause of {driver.name} that can be waived: choose one of "
                f"{', '.join(waivable)}, or say which algorithm the waiver is for"
            )
        if waiver.at_least is not None and not driver.clauses[waiver.clause].is_size:
            raise InputError(f"{waiver.clause} is no size, so its waiver can have no bound: leave out at_least")
    return granted


def reasons_in_force(waivers: Iterable[Waiver], departures: Mapping[str, Departure]) -> dict[str, str]:
    """Each waived clause with its reason, but for those whose departure is beyond the waiver's bound."""
    return {waiver.clause: waiver.reason for waiver in waivers if waiver.admits(departures.get(waiver.clause))}
