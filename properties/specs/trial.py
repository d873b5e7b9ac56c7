"""Run an implementation of a spec on one case, in this process."""

from __future__ import annotations

import inspect
import pickle
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from pacproof.errors import InputError
from pacproof.properties.audit.evidence import COMPLETES, INTERFACE
from pacproof.properties.audit.trial import Link, RunRequest, TaskMisuse, Trial, describe, seed_globals
from pacproof.properties.evaluator import Unbound
from pacproof.properties.specs.candidates import Coins, Unbuilt
from pacproof.properties.specs.case import Case
from pacproof.properties.specs.model import NUMBER_RANGE, ROUNDS, Model
from pacproof.properties.specs.monitor import Monitor, SpecEvidence
from pacproof.properties.specs.protocol import Remote
from pacproof.properties.specs.record import shown
from pacproof.properties.specs.run import Run, Task
from pacproof.properties.specs.solver import Bindings
from pacproof.properties.specs.strain import Strain, growing
from pacproof.properties.specs.wagers import Wager
from pacproof.properties.specs.world import World
from pacproof.properties.streaming import keep_freed_memory
from pacproof.properties.subject import Implementation, Subject
from pacproof.prover.pickling import pickled

Adapter = Callable[[Implementation], Implementation]


@dataclass(frozen=True)
class SpecRequest(RunRequest):
    case: Case
    plots: bool = False


class SpecTrial(Trial):
    evidence: SpecEvidence

    def __init__(self, model: Model, request: SpecRequest, link: Link, adapter: Adapter | None = None) -> None:
        super().__init__(request, link)
        self.adapter = adapter
        self.model, self.case, self.plots, self.evidence = model, request.case, request.plots, SpecEvidence()
        self.wagers = [Wager(claim, Coins(self.case.seed, 0x8000 + n)) for n, claim in enumerate(model.claims)]
        keep_freed_memory()
        self.strain = Strain(growing(model))
        self.current: Run | None = None
        with np.errstate(all="ignore"):
            try:
                self.world: World | None = World(model, self.case)
            except Unbuilt as unmet:
                self.world, self.evidence.unmet = None, str(unmet)

    @property
    def work(self) -> int:
        run = self.current
        return self.evidence.rounds + (run.round - run.record.judged + bool(run.turn) if run else 0)

    def play(self, implementation: Implementation) -> None:
        if not self.world:
            return
        for repeat in range(self.case.repeats):
            seed = self.case.seed + (repeat << 64)
            if repeat:
                seed_globals(seed)
            try:
                run = self.current = Run(self.world, seed, self._monitor, self.stop, self.link.pulse)
                task = run.task()
            except Unbuilt as unmet:
                self.current, self.evidence.unmet = None, str(unmet)
                return
            output = (self.adapter(implementation) if self.adapter else implementation)(task)
            if self.over:
                return
            run.finish(output)
            if self.evidence.departures.keys() - self.request.tolerated:
                return

    def _monitor(self, bindings: Bindings, surroundings: Any) -> Monitor:
        tolerated = self.request.tolerated
        return Monitor(
            self.model, bindings, self.evidence, self.wagers, self.strain, tolerated, surroundings, plots=self.plots
        )

    def blame(self, error: BaseException, where: str) -> None:
        """A crash that follows a departure is a part of it."""
        frames = traceback.extract_tb(error.__traceback__)
        if (
            any(each.filename == inspect.getfile(Run) for each in frames)
            and not isinstance(error, TaskMisuse | MemoryError)
            and not isinstance(getattr(error, "obj", None), Task)
        ):
            raise InputError(f"{self.model.name} cannot be run: {error}") if isinstance(error, Unbound) else error
        if run := self.current:
            run.close()
            if run.is_settled:
                return
            if isinstance(error, OverflowError) or (
                self.strain.since is not None and isinstance(error, ArithmeticError | ValueError)
            ):
                round_ = run.round + 1 if self.model.has_rounds else None
                run.monitor.depart(NUMBER_RANGE.name, "the code", describe(error), "that it returns", round_, where)
                return
        super().blame(error, where)

    def close(self) -> None:
        evidence = self.evidence
        if not (run := self.current):
            return
        run.close()
        run.monitor.close()
        if self.model.judged_late and not run.is_complete:  # its inputs may yet have broken a hypothesis
            evidence.unmet = evidence.unmet or run.monitor.off_course
            kept = () if evidence.unmet else _OF_ANY_RUN
            evidence.departures = {name: each for name, each in evidence.departures.items() if name in kept}
        if evidence.rounds:
            evidence.reach(INTERFACE, COMPLETES, NUMBER_RANGE, *[ROUNDS] * run.is_complete)
        if inputs := self._inputs(run):
            evidence.departures = {
                name: replace(each, detail=f"{each.detail}\n{inputs}".strip())
                for name, each in evidence.departures.items()
            }

    def _inputs(self, run: Run) -> str:
        """What the case's numbered moves are, and what the world chose in secret."""
        if not (self.evidence.departures and self.evidence.rounds):
            return ""
        given = {channel.atom for channel in self.model.task}
        secret = [
            kind for kind in self.model.fixed if kind in run.bindings and kind not in given and self.model.has_rounds
        ]
        parts = [f"{kind.__name__} = {shown(run.bindings[kind].values[..., 0])}" for kind in secret]
        pool = run.moves.pool.values if self.model.has_rounds else {}
        rows = {p.row ^ flip for p in self.case.phases for flip in {"repeat": [0], "alternate": [0, 1]}.get(p.play, [])}
        for row in sorted(rows) if pool else ():
            parts.append(
                f"move {row} has " + ", ".join(f"{k.__name__} = {shown(each[..., row])}" for k, each in pool.items())
            )
        return f"Here {'; '.join(parts)}." if parts else ""


_OF_ANY_RUN = (INTERFACE.name, COMPLETES.name, ROUNDS.name, NUMBER_RANGE.name)


@dataclass(frozen=True)
class SpecRunner:
    model: Model
    adapter: Subject | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (pickled(self.model), self.adapter)

    @cached_property
    def adapting(self) -> Adapter | None:
        return self.adapter.load() if self.adapter else None

    def trial(self, request: SpecRequest, link: Link) -> Trial:
        return SpecTrial(self.model, request, link, self.adapting)

    def remote(self, command: str) -> Implementation:
        if self.adapter:
            raise InputError(f"{self.model.name} has an adapter, so its code must be a Python function")
        return partial(Remote(command).play, self.model)


def _unpickled(model: bytes, adapter: Subject | None) -> SpecRunner:
    return SpecRunner(pickle.loads(model), adapter)
