"""Hold one run to a spec, a stretch at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
from sympy import Eq, Ge, Le

from pacproof.properties import extended_float as wide
from pacproof.properties.audit.evidence import Departure, Evidence
from pacproof.properties.evaluator import Unbound
from pacproof.properties.extended_float import Array
from pacproof.properties.observations import Observation, Violation
from pacproof.properties.specs.drift import Drift
from pacproof.properties.specs.model import NUMBER_RANGE, Demand, Model
from pacproof.properties.specs.shadow import Shadow
from pacproof.properties.specs.solver import Bindings, Rows, Solver, State, feasible, rows_in
from pacproof.properties.specs.strain import DOUBLE, SINGLE, Strain
from pacproof.properties.specs.wagers import Power, Wager
from pacproof.properties.specs.wording import Names, at_entry, circumstances, workings
from pacproof.prover.terms import Quantity, Term
from pacproof.results import Curves

# Code that sends numbers in single precision is held to this.
SINGLE_TOLERANCE = 1e-3
PLOTTED = 100
DRIFTED = "Each round is within the tolerance of the one before it, but the errors add up to this."


@dataclass
class SpecEvidence(Evidence):
    seen: dict[int, Observation] = field(default_factory=dict)  # by the place of the demand in the model
    powers: dict[int, Power] = field(default_factory=dict)  # by that of the claim
    obstacles: dict[int, str] = field(default_factory=dict)
    unmet: str = ""  # the hypothesis on inputs that could not be met, or was not
    tied: bool = False  # whether the run ended where rounding could rightly have sent the code another way
    unchecked: set[str] = field(default_factory=set)  # hypotheses on inputs, some of whose values were not known
    depth: float = 0.0  # these four as in a Strain
    swing: float = 0.0
    spread: float = 0.0
    returned: float = 0.0
    activity: int = 0  # how often what the code sent changed, in the later half of the first stretch
    is_single: bool = False
    curves: dict[str, Curves] = field(default_factory=dict)

    @staticmethod
    def of(evidence: Evidence) -> SpecEvidence:
        """A run that hung or crashed has shown none of this."""
        return evidence if isinstance(evidence, SpecEvidence) else SpecEvidence(**vars(evidence))


class Monitor:
    """`describe` gives the lines that show a round's surroundings."""

    def __init__(
        self, model: Model, bindings: Bindings, evidence: SpecEvidence, wagers: Sequence[Wager], strain: Strain,
        tolerated: frozenset[str], describe: Callable[[int | None], tuple[str, ...]], *, plots: bool = False,
    ) -> None:  # fmt: skip
        self.model, self.state, self.evidence, self.wagers = model, State(model, bindings), evidence, wagers
        self.strain, self.tolerated, self.describe, self.plots = strain, tolerated, describe, plots
        self.waiting = {*(each for each in model.demands + model.limits_on("run") if not each.each_round)}
        self.off_course = ""  # a hypothesis on the whole run that its inputs so far do not meet
        self.shadow, self.drift = Shadow(model), Drift(model)
        self.names: Names = {}
        self.is_over = False  # whether nothing that follows can be judged

    @np.errstate(all="ignore")
    def feed(self, count: int, rows: Rows, *, last: bool = False, solved: Rows | None = None) -> None:
        """`last` says that the run has ended as it should. `solved` is as in a Solver."""
        if self.is_over:
            return
        solver = self.state.solver(count, rows)
        solver.solved = solved or {}
        if self.evidence.is_single:
            solver.slack = max(solver.slack, SINGLE_TOLERANCE)
        if (lost := self._first_unusable(solver, last)) is not None:
            if count := lost - solver.rounds.start:
                shorter = self.state.solver(count, {kind: rows_in(table, slice(count)) for kind, table in rows.items()})
                shorter.slack = solver.slack
                self._judge(shorter, False)
            self.is_over = True
            return
        self._judge(solver, last)
        if not last:
            late = (each for each in self.model.limits_on("run") if not each.each_round)
            self.off_course = next((each.name for each in late if not feasible(solver, [each.running]).all()), "")
            self.state.advance(solver)

    def depart(
        self, name: str, subject: str, observed: str, required: str, round_: int | None, detail: str = ""
    ) -> None:
        """What first goes wrong once numbers have left their range is put down to that."""
        since, found = self.strain.since, self.evidence.departures
        if since is not None and (round_ or since + 1) > since and name not in self.tolerated and name not in found:
            limits = f"By then the theorem's numbers had gone 2^{self.strain.depth:,.0f} apart, beyond floating point"
            name, detail = NUMBER_RANGE.name, f"{detail}\n{limits}: keep their logarithms.".strip()
        found.setdefault(name, Departure(name, subject, observed, required, round_, detail, self.describe(round_)))
        self.evidence.reached.add(name)

    def _first_unusable(self, solver: Solver, last: bool) -> int | None:
        """The first round whose inputs break a hypothesis, or after which code and theorem may rightly differ."""
        causes: dict[int, str] = {}
        for limit in self.model.limits_on("run"):
            try:
                met = solver.meets(limit.conjunct) if limit.each_round or limit in self.waiting else np.True_
            except Unbound:
                self.evidence.unchecked |= {limit.name} if last or limit.each_round else set()
                continue
            self.waiting.discard(limit)
            if not met.all():
                causes[solver.rounds[int(met.argmin())]] = limit.name
                if not limit.each_round:  # none of the run counts
                    self.evidence.departures.clear()
                    self.evidence.breach = ""
        for atom, definition in self.model.definitions.items():
            with suppress(Unbound):
                tied = np.array(reduce(np.logical_or, map(solver.too_close, definition.relations), False), ndmin=1)
                if tied.any() and atom in self.model.decisive:
                    causes.setdefault(solver.rounds[int(tied.reshape(len(tied), -1).any(1).argmax())], "")
                elif tied.any() and not last:  # a later stretch could not try it both ways
                    self.waiting -= {each for each in self.waiting if each.is_conclusion}
        if self.shadow.kinds and (round_ := self.shadow.parts_at(solver, self.state.bindings)):
            causes.setdefault(round_, "")
        if not causes:
            return None
        self.evidence.unmet = causes[min(causes)]
        self.evidence.tied = not self.evidence.unmet
        return min(causes)

    def _judge(self, solver: Solver, last: bool) -> None:
        evidence = self.evidence
        self.strain.measure(solver, SINGLE if evidence.is_single else DOUBLE)
        violations = dict(self._violations(solver, last))
        drifts = {
            each: found
            for each, found in self.drift.violations(solver, self.state.bindings)
            if not violations.get(each)
        }
        broken = [(self._round(violation), demand, violation) for demand, violation in (violations | drifts).items()]
        # What a departure brings about in later rounds is no second fault.
        first = min((at or np.inf for at, demand, _ in broken if demand.name not in self.tolerated), default=np.inf)
        for round_, demand, violation in sorted(broken, key=lambda each: (each[1].is_conclusion, each[0] or 0)):
            where = violation.where
            subject = demand.text + at_entry(where, self.model, self.names) + circumstances(demand, where, self.model)
            if demand.is_conclusion:
                evidence.breach = (
                    evidence.breach or f"{subject}: observed {violation.observed}, required {violation.required}"
                )
            if (round_ or np.inf) <= first or demand.is_conclusion or not demand.each_round:
                detail = DRIFTED if demand in drifts else workings(demand, where, solver)
                self.depart(demand.name, subject, violation.observed, violation.required, round_, detail)
        for wager in self.wagers:
            with suppress(Unbound):
                if wager.claim.each_round or last:
                    wager.add(solver)
        self._call_wagers(solver.rounds[-1])
        if self.plots:
            for demand in (each for each in self.model.demands if each.is_conclusion and each.conjunct.sides):
                with suppress(Unbound):
                    self._plot(demand, solver)

    @np.errstate(all="ignore")
    def close(self) -> None:
        """After the last run of a case."""
        evidence = self.evidence
        for place, wager in enumerate(self.wagers):
            wager.settle()
            if power := wager.power():
                evidence.powers[place] = power
            if wager.obstacle:
                evidence.obstacles[place] = wager.obstacle
        self._call_wagers(None)
        evidence.depth, evidence.swing = self.strain.depth, self.strain.swing
        evidence.spread, evidence.returned = self.strain.spread, self.strain.returned

    def _call_wagers(self, round_: int | None) -> None:
        for wager in self.wagers:
            if (refuted := wager.refuted) and (claim := wager.claim).name not in self.evidence.departures:
                subject = claim.text + at_entry(refuted.where, self.model, self.names)
                if claim.is_conclusion:
                    self.evidence.breach = f"{subject}: observed {refuted.observed}, required {refuted.required}"
                self.depart(
                    claim.name, subject, refuted.observed, refuted.required, round_ if claim.each_round else None
                )

    def _violations(self, solver: Solver, last: bool) -> Iterator[tuple[Demand, Violation]]:
        seen = self.evidence.seen
        for place, demand in enumerate(self.model.demands):
            if not (demand.each_round or demand in self.waiting):
                continue
            try:
                found = demand.conjunct.judge(solver, self._shown(demand, solver))
                if found.violation:
                    found = demand.conjunct.judge(solver, self._shown(demand, solver) & self._clear(demand, solver))
                self.waiting.discard(demand)
            except Unbound as reason:
                found = Observation("", skipped=str(reason) if last else "")
            seen[place] = seen.get(place, Observation("")) + replace(found, violation=None)
            if found.violation:
                yield demand, found.violation

    def _shown(self, demand: Demand, solver: Solver) -> Array:
        """A round that was filled in from an equation is no test of that equation."""
        time = self.model.time
        for part in () if demand.is_conclusion else demand.conjunct.parts:
            if type(part) in self.model.lagging and part.args[0] == time and type(part) in solver.rows:
                return solver.value(time) < solver.rounds.start + len(solver.rows[type(part)].values)
        return np.True_

    def _clear(self, demand: Demand, solver: Solver) -> Array:
        """Where it is broken whichever way close comparisons go, and the equations have given every value."""
        conjunct, claim = demand.conjunct, demand.conjunct.claim
        halves = [kind(*claim.args, evaluate=False) for kind in (Le, Ge)] if isinstance(claim, Eq) else [claim]
        ways = [solver.variant(dict(self.state.bindings), bias=bias) for bias in (True, False)]

        def broken(half: Term, way: Solver) -> Array:
            return conjunct.applies(way) & ~(way.compare(half, claimed=True) if half.is_Relational else way.value(half))

        surely = reduce(np.logical_or, (broken(half, ways[0]) & broken(half, ways[1]) for half in halves))
        gaps = [
            np.isnan(wide.widened(solver.value(part)).mantissa) for part in conjunct.parts if isinstance(part, Quantity)
        ]
        inner = tuple(axis for axis, index in enumerate(solver.indices) if index not in conjunct.free)
        gap = np.array(reduce(np.logical_or, gaps, False), ndmin=len(solver.indices) + 1).any(axis=inner, keepdims=True)
        return ~gap & (surely | ~broken(claim, solver))

    def _round(self, violation: Violation) -> int | None:
        return violation.where.get(self.model.time.name)

    def _plot(self, demand: Demand, solver: Solver) -> None:
        """At each round, the index at which the bound is nearest to breaking."""
        axes = [self.model.time, *sorted(demand.running.free - {self.model.time}, key=str)]
        rows = np.unique(np.linspace(0, len(solver.rounds) - 1, PLOTTED).astype(int))
        small, large = (
            solver.along(np.where(demand.running.applies(solver), wide.narrowed(solver.value(side)), np.nan), axes)[
                rows
            ].reshape(len(rows), -1)
            for side in demand.running.sides or ()
        )
        worst = np.arange(len(rows)), np.nan_to_num(small - large, nan=-np.inf).argmax(1)
        caption = demand.text + ("" if demand.each_round else ", as if the run had ended in each round")
        old = self.evidence.curves.get(caption, Curves(demand.name, [], [], [], caption))
        new = [solver.rounds[row] for row in rows], small[worst].tolist(), large[worst].tolist()
        step = 1 + len(old.rounds) // (4 * PLOTTED)
        rounds, observed, bound = (
            [*a[::step], *b] for a, b in zip((old.rounds, old.observed, old.bound), new, strict=True)
        )
        self.evidence.curves[caption] = Curves(demand.name, rounds, observed, bound, caption)
