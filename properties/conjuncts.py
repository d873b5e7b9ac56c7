"""Split a statement into single relations, each with its premises, and judge one on arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

import numpy as np
from sympy import And, Eq, Ge, Gt, Implies, Le, Lt, Ne, Not, Or
from sympy.core.relational import Relational

from pacproof.properties import extended_float as wide
from pacproof.properties.evaluator import Evaluator, unfolded
from pacproof.properties.extended_float import Array
from pacproof.properties.observations import Observation, Violation
from pacproof.prover.terms import Defined, ForAll, Index, Mean, Term, free_indices, parts

SIGNS = {Le: "≤", Lt: "<", Ge: "≥", Gt: ">", Eq: "=", Ne: "≠"}


@dataclass(frozen=True, eq=False)
class Conjunct:
    premises: tuple[Term, ...]
    claim: Term
    alternatives: int = 0  # how many of the premises, the last, only deny the other sides of an "or"

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*self.premises, self.claim)

    @cached_property
    def free(self) -> set[Index]:
        return {index for part in self.terms for index in free_indices(part)}

    @cached_property
    def parts(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(inner for part in self.terms for inner in parts(part)))

    @cached_property
    def means(self) -> list[Term]:
        """Its expectations and probabilities."""
        return [part for part in self.parts if isinstance(part, Mean)]

    @cached_property
    def sides(self) -> tuple[Term, Term] | None:
        """The small side and the large side of an inequality."""
        return (self.claim.lts, self.claim.gts) if isinstance(self.claim, Le | Lt | Ge | Gt) else None

    def applies(self, evaluator: Evaluator) -> Array:
        return reduce(np.logical_and, map(evaluator.value, self.premises), np.True_)

    def judge(self, evaluator: Evaluator, among: Array = np.True_) -> Observation:
        """`among` marks the cases that count."""
        shape, applies = evaluator.shape(self.free), self.applies(evaluator) & among
        cases = int(np.prod(shape))
        stated = self.premises[: len(self.premises) - self.alternatives]
        reached = reduce(np.logical_and, map(evaluator.value, stated), among) if self.alternatives else applies
        held = cases and int(np.count_nonzero(reached)) * cases // reached.size
        if not held:
            return Observation("", cases)
        relation = isinstance(self.claim, Relational)
        true = evaluator.compare(self.claim, claimed=True) if relation else evaluator.value(self.claim)
        violation = None
        if not true.all() and (broken := np.broadcast_to(applies & ~true, shape)).any():
            violation = self._violation(evaluator, tuple(map(int, np.unravel_index(broken.argmax(), shape))), shape)
        return Observation("", cases, held, self._nearest(evaluator, None if applies.all() else applies), violation)

    def _nearest(self, evaluator: Evaluator, applies: Array) -> float | None:
        if self.sides is None or 0 in self.sides:
            return None
        small, large, _ = wide.aligned(*map(evaluator.value, self.sides))
        ratio = small / (large if large.min() > 0 else np.where(large > 0, large, np.nan))
        highest = float(np.fmax.reduce(ratio if applies is None else np.where(applies, ratio, np.nan), axis=None))
        return highest if np.isfinite(highest) else None

    def _violation(self, evaluator: Evaluator, place: tuple[int, ...], shape: tuple[int, ...]) -> Violation:
        where = {
            str(index): evaluator.span(index)[at]
            for index, at in zip(evaluator.indices, place, strict=False)
            if index in self.free
        }
        if not isinstance(self.claim, Relational):
            return Violation(str(self.claim), "false", "true", where)
        observed, required = (wide.shown(evaluator.value(side), place, shape) for side in self.claim.args)
        return Violation(str(self.claim), observed, f"{SIGNS[type(self.claim)]} {required}", where)


@lru_cache(maxsize=4096)
def conjuncts_of(statement: Term) -> tuple[Conjunct, ...]:
    return tuple(_split(statement, ()))


def _split(statement: Term, premises: tuple[Term, ...], denied: tuple[Term, ...] = ()) -> Iterator[Conjunct]:
    if isinstance(statement, Defined):
        yield from _split(unfolded(statement), premises, denied)
    elif isinstance(statement, And):
        for part in statement.args:
            yield from _split(part, premises, denied)
    elif isinstance(statement, Implies):
        yield from _split(statement.args[1], (*premises, statement.args[0]), denied)
    elif isinstance(statement, Or):
        yield from _split(statement.args[-1], premises, (*denied, *map(Not, statement.args[:-1])))
    elif (
        isinstance(statement, ForAll)
        and statement.upto == statement.index.size
        and not any(statement.index in free_indices(premise) for premise in (*premises, *denied))
    ):
        yield from _split(statement.body, premises, denied)
    else:
        yield Conjunct((*premises, *denied), statement, len(denied))
