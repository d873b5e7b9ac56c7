"""The audit of any Spec, as the pipeline sees it."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pacproof.errors import InputError
from pacproof.outputs import STORE
from pacproof.properties.audit.evidence import COMPLETES, INTERFACE, Clause, Departure, Evidence
from pacproof.properties.audit.session import Coverage, Driver, Options, Session
from pacproof.properties.catalog import LIBRARY
from pacproof.properties.specs.case import Case, Phase
from pacproof.properties.specs.coverage import Tally
from pacproof.properties.specs.loading import FoundSpec, at_constants, found_spec, own_changes
from pacproof.properties.specs.model import NUMBER_RANGE, ROUNDS
from pacproof.properties.specs.monitor import SpecEvidence
from pacproof.properties.specs.parameters import Parameters
from pacproof.properties.specs.roles import analysed
from pacproof.properties.specs.search.explorer import SPANS, Explorer
from pacproof.properties.specs.search.shrinking import Costs
from pacproof.properties.specs.search.stages import plotted, search
from pacproof.properties.specs.strain import growing
from pacproof.properties.specs.trace import judge_trace
from pacproof.properties.specs.trial import SpecRequest, SpecRunner
from pacproof.prover.proof import Proof, Standing
from pacproof.prover.results.proofs import failure_detail
from pacproof.prover.results.statements import statement_text
from pacproof.prover.specification import checked_tolerance
from pacproof.results import Result, Status


class SpecDriver(Driver):
    case_type = Case
    runner: SpecRunner

    def __init__(self, found: FoundSpec, options: Options, strictly: bool) -> None:
        self.spec = spec = found.spec
        plain = Proof([spec.lemma])
        changes = own_changes(plain, options.constants, strictly)
        self.others = [name for name in options.constants if not own_changes(plain, {name: 1}, False)]
        self.proof, self.is_verified = found.proof or at_constants(plain, changes), bool(found.proof)
        self.is_verified |= found.locator in LIBRARY and not changes  # `verify --library` checks those
        self.name, self.locator, self.options = spec.name, found.locator, options._replace(constants=changes)
        constants = {constant: Fraction(value.p, value.q) for constant, value in self.proof.values.items()}
        tolerance = spec.tolerance if options.tolerance is None else checked_tolerance(options.tolerance)
        self.model, self.roles = analysed(spec, constants, tolerance)
        self.runner, self.reference = SpecRunner(self.model, found.function("adapter")), found.function("reference")
        self.parameters = Parameters(
            self.model, {str(key): float(value) for key, value in spec.lemma.example.items() if value.is_number}
        )
        self.costs, self.tally = Costs(self.parameters), Tally(self.model, self.roles)
        own = [
            Clause(name, "holds", (role.hypothesis or name,), statement=self.proof.shown(role.statement))
            for name, role in self.roles.items()
            if role.is_clause
        ]
        standard = [INTERFACE, COMPLETES, *[ROUNDS] * self.model.has_rounds, NUMBER_RANGE]
        self.clauses = {clause.name: clause for clause in (*standard, *own)}

    def search(self, session: Session) -> None:
        given = [point for case in self.spec.cases for point in self.parameters.completed(case)[:1]]
        self.searched = Explorer(session, self.parameters, given, self.options.profile, self.options.seed)
        search(self.searched)
        found = dict(session.found)
        self.curves = plotted(self.searched)
        session.found = found

    def digest(self, request: SpecRequest, evidence: Evidence) -> None:
        self.tally.include(SpecEvidence.of(evidence), request.case)

    def coverage(self, session: Session) -> Coverage:
        searched, coverage = self.searched, self.tally.coverage(session.total, session.stuck)
        if why := searched.unstrained:
            coverage.undecided[NUMBER_RANGE.name] = f"numbers can leave the range of doubles, but {why}; or waive it"
        if session.failed and growing(self.model):
            coverage.undecided[NUMBER_RANGE.name] = "it waits until the findings are mended"
        notes = [
            f"Cases that were left out or cut short, since no input was found that meets {name}: {count:,}."
            for name, count in (+searched.unmet).items()
        ]
        notes += searched.extent()
        inputs = [kind for kind in (*self.model.fixed, *self.model.moves) if kind not in self.model.laws]
        if free := [kind.__name__ for kind in inputs if not self.model.is_bounded(kind)]:
            notes.append(f"No hypothesis bounds {', '.join(free)}: sizes up to {max(SPANS)[0]:.2g} were tried.")
        coverage.notes, coverage.exhibits = [*coverage.notes, *notes, *self._notes()], self.curves
        coverage.others = [*coverage.others, *([] if session.failed else self.proof_results())]
        return coverage

    def read_trace(self, file: Path) -> tuple[Evidence, Coverage]:
        evidence, coverage = judge_trace(file, self.model, self.tally)
        coverage.notes = [*coverage.notes, *self._notes()]
        coverage.others = [*coverage.others, *self.proof_results()]
        return evidence, coverage

    def proof_results(self) -> list[Result]:
        """Code that meets the hypotheses has earned the guarantee only if the proof stands."""
        if self.is_verified:
            return []
        proof, lemma = self.proof.checked(STORE), self.spec.lemma
        standing, stated = proof.standing(self.spec.theorem), statement_text(proof, lemma)
        if standing is Standing.PROVED:
            return [Result("proof", "proof", Status.HOLDS, f"{lemma.name} is proved", "", stated)]
        if standing is Standing.TRUSTED:
            return [
                Result(
                    "proof", "proof", Status.NOTED, f"{lemma.name} is taken on trust, from {lemma.source}", "", stated
                )
            ]
        detail = "".join(failure_detail(proof, step) for step in proof.failures(*lemma.checks)[:1])
        summary = f"{lemma.name} is not proved{' at these constants' * bool(proof.changes)}, so it guarantees nothing"
        return [Result("proof", "proof", Status.UNDECIDED, summary, detail, stated)]

    def _notes(self) -> list[str]:
        return [f"{self.name} has no constant {name}, so that setting was not used." for name in self.others]

    def breach(self, session: Session) -> str:
        return self.tally.breach

    def falls_with(self, clause: Clause) -> tuple[str, ...]:
        """A clause stands for the equations behind it too, since the code does not show what they define."""
        behind = [role.hypothesis for role in self.roles.values() if clause.name in role.through]
        fallen = self.spec.lemma.assuming([*clause.assumptions, *behind])
        return tuple(dict.fromkeys([*fallen, self.spec.lemma.name]))

    def replaying(self, case: Case, tolerated: frozenset[str]) -> SpecRequest:
        if not self.parameters.allows(case.parameters):
            raise InputError(f"the saved case ({case}) does not meet the hypotheses of {self.name} as they now stand")
        return SpecRequest(case, tolerated - {NUMBER_RANGE.name} & self.tally.conclusions)

    def length(self, case: Case) -> int:
        return self.costs.rounds(case)

    def size(self, case: Case) -> tuple[float, ...]:
        return self.costs.size(case)

    def cut(self, case: Case, departure: Departure) -> Case:
        model, rounds = self.model, self.costs.rounds(case)
        if departure.round and case.repeats == 1 and not (model.judged_late or model.needs_whole_run):
            whole, rounds = self.costs.rounds(replace(case, rounds=None)), min(departure.round, rounds)
            case = replace(case, rounds=rounds if rounds < whole else None)
        elif rounds == self.costs.rounds(replace(case, rounds=None)):
            case = replace(case, rounds=None)
        phases: list[Phase] = []
        for number, phase in enumerate(case.phases, 1):
            if (left := rounds - sum(each.rounds for each in phases)) > 0:
                phases.append(replace(phase, rounds=left if number == len(case.phases) else min(left, phase.rounds)))
        return case if model.chooses_rounds else replace(case, phases=tuple(phases))


def driver(spec: Any, options: Options, strictly: bool) -> SpecDriver:
    return SpecDriver(found_spec(spec), options, strictly)
