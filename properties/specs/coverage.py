"""What all the runs together have shown of each hypothesis and conclusion. What none exercised is undecided."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from pacproof.properties.audit.evidence import COMPLETES, Evidence
from pacproof.properties.audit.session import Coverage
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.observations import FALSE_ALARM, Observation
from pacproof.properties.specs.model import NUMBER_RANGE, Model
from pacproof.properties.specs.monitor import SINGLE_TOLERANCE, SpecEvidence
from pacproof.properties.specs.statements import Role
from pacproof.properties.specs.timeline import atom_name, atoms_in
from pacproof.properties.specs.wagers import COARSEST, Power
from pacproof.prover.printing import show
from pacproof.results import Result, Status


class Tally:
    def __init__(self, model: Model, roles: Mapping[str, Role]) -> None:
        self.model, self.roles = model, roles
        self.conclusions = frozenset(name for name, role in roles.items() if role.is_conclusion)
        self.seen = dict.fromkeys(range(len(model.demands)), Observation(""))
        self.powers: dict[int, Power] = {}
        self.obstacles: dict[int, str] = {}
        self.breach, self.depth, self.ties, self.is_single = "", 0.0, 0, False

    def include(self, run: SpecEvidence, case: object = "") -> None:
        """It also marks the clauses that the run reached."""
        for place, found in run.seen.items():
            self.seen[place] += found
            run.reached |= {self.model.demands[place].name} if found.held else set()
        for place, power in run.powers.items():
            self.powers[place] = max(power, self.powers.get(place, power), key=lambda each: each.information)
            run.reached.add(self.model.claims[place].name)
        self.obstacles |= run.obstacles
        self.breach = self.breach or (run.breach and f"{run.breach}, at {case}")
        self.depth, self.ties, self.is_single = (
            max(self.depth, run.depth),
            self.ties + run.tied,
            self.is_single or run.is_single,
        )

    def coverage(self, total: Evidence, stuck: str = "", *, one_run: bool = False) -> Coverage:
        """It adds to `total` the clauses that do not apply. One run cannot meet the premise of every conclusion."""
        coverage = Coverage(stuck or total.unfinished or "no run came that far")
        coverage.others = [self._listed(name, role) for name, role in self.roles.items() if not role.is_clause]
        if stuck or total.unfinished:
            coverage.undecided[COMPLETES.name] = stuck or total.unfinished
        if self.depth > 64:
            coverage.summaries[NUMBER_RANGE.name] = (
                f"its numbers stayed right while the theorem's spanned 2^{self.depth:,.0f}"
            )
        unsent = {channel.atom for channel in self.model.sent if channel.optional}
        optional = {each.name for each in self.model.demands if unsent & set(atoms_in(each.conjunct.claim))}
        for name, role in ((name, role) for name, role in self.roles.items() if role.is_clause):
            parts = list(self._parts(name))
            shown, gaps = ([text for text, settled in parts if settled is wanted] for wanted in (True, False))
            gaps = [*filter(None, [role.doubt]), *gaps]
            if name in optional and not shown:
                total.unseen[name] = "the code does not send it" + _through(role)
            elif (
                gaps and role.is_conclusion and not ((self._is_idle(name) and not one_run) or self.model.guarantee_only)
            ):
                total.unseen[name] = f"{gaps[0].partition(': ')[0]}. It follows from the hypotheses, by the proof"
            elif gaps:
                coverage.undecided[name] = gaps[0]
            coverage.summaries[name] = "; ".join(dict.fromkeys(shown))
        coverage.notes = list(self._notes(total))
        if self.breach:
            coverage.summaries |= dict.fromkeys(self.conclusions, "it broke only in runs that another clause fails")
        return coverage

    def _is_idle(self, name: str) -> bool:
        """Whether it can be judged, and its premise never held."""
        own = [(self.seen[place], each.conjunct) for place, each in enumerate(self.model.demands) if each.name == name]
        return any(found.cases and not found.held and each.premises[each.alternatives :] for found, each in own)

    def _parts(self, name: str) -> Iterator[tuple[str, bool]]:
        for place, demand in enumerate(self.model.demands):
            if demand.name == name:
                yield _described(self.seen[place], demand.conjunct), self.seen[place].passed
        for place, claim in enumerate(self.model.claims):
            if claim.name != name:
                continue
            if place in self.obstacles:
                yield self.obstacles[place], False
            elif not (power := self.powers.get(place)):
                yield "no draw put it to the test: its premise never held, or its bound ruled nothing out", False
            else:
                shows = f"in {power.draws:,} draws, a mean that is off by {self._error(place)} would show"
                yield (
                    (shows, True)
                    if power.resolution <= COARSEST
                    else (
                        f"too few draws to judge: only {shows}. Give it small `cases`, or try --profile thorough",
                        False,
                    )
                )

    def _error(self, place: int) -> str:
        unit = " standard deviations" * (self.model.claims[place].trials is not None)
        return f"about {self.powers[place].error:.2g}{unit}"

    def _listed(self, name: str, role: Role) -> Result:
        defined = ", ".join(dict.fromkeys(atom_name(atom).partition(" at ")[0] for atom in role.defines))
        summary = f"gives the value of {defined}{_through(role)}" if defined else "selects the inputs"
        summary = "not demanded: any code that keeps the guarantee passes" if role.excused else summary
        return Result("hypotheses", name, Status.NOTED, summary, "", show(role.statement))

    def _notes(self, total: Evidence) -> Iterator[str]:
        tolerance = max(self.model.tolerance, SINGLE_TOLERANCE * self.is_single)
        single = ", since the code sends single precision" * (tolerance > self.model.tolerance)
        yield f"Numbers were compared to within {tolerance:g} of their size{single}."
        claims, fine = (
            self.model.claims,
            {place: each for place, each in self.powers.items() if each.resolution <= COARSEST},
        )
        if weakest := [
            f"{claims[place].name} to {self._error(place)}" for place in fine if claims[place].name not in total.unseen
        ]:
            yield (
                f"Chance was tested on real draws: {', '.join(weakest)}, in the case that was drawn most. A steady "
                "error of that size shows with probability "
                f"0.999, and all tests together raise a false alarm with probability at most {FALSE_ALARM:g}."
            )
        if self.ties:
            yield f"Runs that were judged only until rounding could rightly send code another way: {self.ties:,}."


def _through(role: Role) -> str:
    return f"; it is checked through {', '.join(dict.fromkeys(role.through))}" * bool(role.through)


def _described(found: Observation, conjunct: Conjunct) -> str:
    if found.skipped or not found.cases:
        return str(found)
    if conjunct.premises[conjunct.alternatives :]:
        return f"{found}{': give the Spec `cases` in which it does' * (not found.held)}"
    nearest = "" if found.nearest is None else f"; came to {found.nearest:.2%} of its bound"
    return f"held in {found.held:,} cases{nearest}" if found.held else "no equation gave the values that it needs"
