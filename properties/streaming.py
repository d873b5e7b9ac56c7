"""Hold statements to a run that arrives a stretch at a time, in memory that does not grow with its length."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from pacproof.properties import extended_float as wide
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.evaluator import Evaluator, Unbound
from pacproof.properties.observations import Observation
from pacproof.prover.terms import ForAll, Index, Term, Total

# glibc hands freed memory back at once, and faulting it in again for each stretch would treble the cost. Freeing one
# block of nearly 32 MB makes it keep twice that.
KEPT_BYTES = 31 * 2**20


def keep_freed_memory() -> None:
    np.empty(KEPT_BYTES, np.uint8)


class Stream:
    """Evaluators over one stretch of the first index after another, and then over the whole run."""

    def __init__(self, indices: Sequence[Index], clauses: Iterable[Conjunct], fixed: Mapping[Term, Any]) -> None:
        self.indices, self.time = indices, indices[0]
        self.fixed = dict(fixed)
        keep_freed_memory()
        self._exact: dict[Term, Fraction] = {}  # worked out once, from `fixed`
        binders = (part for clause in clauses for part in clause.parts if isinstance(part, Total | ForAll))
        self._running: dict[Term, Any] = dict.fromkeys(binder for binder in binders if binder.index == self.time)

    def stretch(self, span: range, bindings: Mapping[Term, Any]) -> Evaluator:
        evaluator = Evaluator(self.indices, {**self.fixed, **bindings}, {self.time: span})
        evaluator.values.update(self._exact)
        for binder, so_far in list(self._running.items()):
            try:
                part = evaluator.over(binder, evaluator.value(binder.body))
            except Unbound:
                del self._running[binder]  # the clause that needs it will say so
                continue
            if so_far is not None:
                part = wide.combined(np.add, so_far, part) if isinstance(binder, Total) else so_far & part
            self._running[binder] = part
        return evaluator

    def remember(self, evaluator: Evaluator) -> None:
        """Keep the constants of an evaluator that has been used, for the next ones."""
        self._exact = self._exact or {
            term: value for term, value in evaluator.values.items() if type(value) is Fraction
        }

    def whole(self, bindings: Mapping[Term, Any], *, complete: bool) -> Evaluator:
        """Sums over the rounds have values only if the run is `complete`."""
        totals = self._running if complete else {}
        return Evaluator(self.indices, {**self.fixed, **totals, **bindings}, {self.time: range(0)})


class Observations:
    """The findings on named statements, each given as its clauses."""

    def __init__(self, statements: Mapping[str, Sequence[Conjunct]]) -> None:
        self.statements = statements
        self.found = {clause: Observation("") for clauses in statements.values() for clause in clauses}

    def judge(self, evaluator: Evaluator, clauses: Iterable[Conjunct], *, partial: bool = False) -> None:
        """In a `partial` evaluator, a clause that has no value yet is left for later."""
        for clause in clauses:
            try:
                self.found[clause] += clause.judge(evaluator)
            except Unbound as reason:
                self.found[clause] += Observation("", skipped="" if partial else str(reason))

    def findings(self) -> list[Observation]:
        return [summary(name, [self.found[clause] for clause in clauses]) for name, clauses in self.statements.items()]


def summary(name: str, parts: Sequence[Observation]) -> Observation:
    """A statement is as well exercised as the clause whose premise held least often."""
    reached = [part for part in parts if part.cases] or parts
    rarest = min(reached, key=lambda part: (part.held / max(part.cases, 1), -part.cases))
    in_order = sorted(parts, key=lambda part: list(part.violation.where.values()) if part.violation else [])
    return replace(sum(in_order, Observation(name)), cases=rarest.cases, held=rarest.held)
