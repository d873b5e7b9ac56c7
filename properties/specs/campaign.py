"""A campaign on any spec: how often the theorem's own bad event comes to pass."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import msgspec
import numpy as np
from sympy import Ge, Le, S

from pacproof.errors import InputError
from pacproof.properties.audit.session import Options
from pacproof.properties.audit.trial import Stop
from pacproof.properties.campaign.learner import PortableLearner
from pacproof.properties.campaign.results import campaign_report
from pacproof.properties.campaign.tally import Tally
from pacproof.properties.campaign.trials import RunResult, Trials, digest
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.evaluator import Unbound
from pacproof.properties.specs.candidates import Coins, Unbuilt
from pacproof.properties.specs.case import Case, Phase
from pacproof.properties.specs.driver import SpecDriver, driver
from pacproof.properties.specs.laws import ChanceClaim
from pacproof.properties.specs.model import Demand, Model
from pacproof.properties.specs.monitor import Monitor, SpecEvidence
from pacproof.properties.specs.parameters import Point, bindings_at
from pacproof.properties.specs.run import Run
from pacproof.properties.specs.solver import Solver
from pacproof.properties.specs.strain import Strain
from pacproof.properties.specs.trial import SpecRunner
from pacproof.properties.specs.world import World
from pacproof.properties.subject import Implementation
from pacproof.prover.results.statements import statement_text
from pacproof.prover.terms import Ind, free_indices, substitute
from pacproof.results import Report

# Where no parameters are given, those are chosen at which the theorem allows about this failure rate.
USUAL_DELTA = 0.1
USUAL_ROUNDS = 50


@dataclass(frozen=True, eq=False)
class SpecTrials(Trials):
    runner: SpecRunner  # its model demands only that the bad event does not happen
    case: Case
    allowed: float
    statement: str
    seed: int
    learner: PortableLearner

    @property
    def delta(self) -> float:
        return self.allowed

    @property
    def setting(self) -> dict[str, object]:
        case = msgspec.json.decode(msgspec.json.encode(self.case))
        return {"algorithm": self.runner.model.name, "theorem": digest([self.statement.encode()]), "case": case}

    @cached_property
    def world(self) -> World:
        with np.errstate(all="ignore"):
            return World(self.runner.model, self.case)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "world"}

    def judge(self, run: int, seed: int, implementation: Implementation | None) -> RunResult:
        model, evidence = self.runner.model, SpecEvidence()

        def stop() -> NoReturn:
            raise Stop

        def monitoring(bindings: Any, around: Any) -> Monitor:
            return Monitor(model, bindings, evidence, (), Strain([]), frozenset(), around)

        with suppress(Stop, Unbuilt):
            one = Run(self.world, seed, monitoring, stop, [0])
            code, adapter = implementation or self.learner.function, self.runner.adapting
            one.finish((adapter(code) if adapter else code)(one.task()))
        if evidence.departures:
            return RunResult(
                run, "missed", fault="" if evidence.breach else str(next(iter(evidence.departures.values())))
            )
        return RunResult(run, "met" if any(each.held for each in evidence.seen.values()) else "unclear")


class SpecCampaign:
    """`at` holds values of parameters."""

    def __init__(
        self, spec: Any, constants: Mapping[str, Any] = {}, at: Mapping[Any, Any] = {}, strictly: bool = True
    ) -> None:
        self.driver: SpecDriver = driver(spec, Options(constants=constants), strictly)
        model = self.driver.model
        claims = [
            each for each in model.claims if each.is_conclusion and isinstance(each.drawn, Ind) and each.sign != "="
        ]
        if not (claims := [each for each in claims if not each.each_round]):
            raise InputError(
                f"{model.name} concludes no Pr(bad) <= δ that a run can show, so it has no failure rate: use an audit"
            )
        self.claim = claims[0]
        points = self.driver.parameters.completed(at or next(iter(self.driver.spec.cases), {}))
        for point in sorted(points, key=self._oddness)[:32]:
            self.case = Case(
                point, (Phase("random", self.driver.parameters.rounds(point) or 1),) * bool(model.moves), start=16
            )
            with suppress(Unbuilt, Unbound), np.errstate(all="ignore"):
                world = World(model, self.case)
                world.settle(bindings := dict(world.bindings), Coins(0, 0), ())
                self.delta = self._delta(Solver(model, bindings))
                if 0 < self.delta < 1 and (not model.moves or world.pool(bindings)):
                    return
        raise InputError(
            f"no parameters were found at which {self.claim.text} bounds a chance: choose them with --at NAME=VALUE"
        )

    def _delta(self, solver: Solver) -> float:
        bound = solver.real(_first(self.claim.bound))
        return bound if self.claim.sign == "≤" else 1 - bound

    def _oddness(self, point: Point) -> tuple[float, ...]:
        model, parameters, delta = self.driver.model, self.driver.parameters, USUAL_DELTA
        with suppress(Unbound), np.errstate(all="ignore"):
            delta = self._delta(Solver(model, bindings_at(model, point)))
        far = abs(np.log(delta / USUAL_DELTA)) if 0 < delta < 1 else np.inf
        return (
            round(min(far, 99)),
            sum(value in (0, 1) for value in point.values()),
            abs((parameters.rounds(point) or 0) - USUAL_ROUNDS),
        )

    def trials(self, seed: int, learner: Implementation | str | None) -> SpecTrials:
        spec, reference = self.driver.spec, self.driver.reference
        if not (code := learner or (reference and (reference.function or reference.name))):
            raise InputError(f"{spec.name} has no reference: give the code with --learner FILE.py:FUNCTION")
        model = _watching(self.driver.model, self.claim)
        stated = f"{statement_text(self.driver.proof, spec.lemma)} {model.task} {model.exchanges} {model.returns}"
        return SpecTrials(
            replace(self.driver.runner, model=model), self.case, self.delta, stated, seed, PortableLearner.of(code)
        )

    def report(self, trials: SpecTrials, tally: Tally, learner: str | None) -> Report:
        name, first = self.driver.name, " at entry 0" * bool(free_indices(self.claim.drawn))
        notes = [
            f"This is about {self.claim.text}{first}, in this one case: {self.case}. --at NAME=VALUE sets parameters."
        ]
        notes += [f"{tally.unclear:,} runs could not be judged, and count against either verdict."] * bool(
            tally.unclear
        )
        data = {"algorithm": name, "learner": learner, "parameters": self.case.parameters}
        return campaign_report(
            tally, learner or f"the reference of {name}", trials.seed, self.driver.proof_results(), notes, data
        )


def _first(term: Any) -> Any:
    """A bound at every index is tested at the first."""
    return substitute(term, dict.fromkeys(free_indices(term), S.One))


def _watching(model: Model, claim: ChanceClaim) -> Model:
    happened = _first(claim.drawn)
    fine = (Le if claim.sign == "≤" else Ge)(happened, S.Half, evaluate=False)
    conjunct = Conjunct(tuple(map(_first, claim.premises)), fine)
    return replace(model, demands=[Demand(claim.name, claim.text, conjunct, False, conjunct, True)], claims=[])


def trials(spec: Any, schedule: None, seed: int, learner: Implementation | str | None) -> SpecTrials:
    return SpecCampaign(spec).trials(seed, learner)
