"""Goals, and proofs of them."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from inspect import CO_VARARGS
from types import CodeType

from msgspec import Struct

from pacproof.prover.decide.kernel.factors import cancelled, content
from pacproof.prover.decide.kernel.forms import Bound, cleared, growth, logged, solve
from pacproof.prover.decide.kernel.functions import Rewriter
from pacproof.prover.decide.kernel.logic import (
    FALSE,
    TRUE,
    Formula,
    Literal,
    all_of,
    compare,
    conjuncts,
    map_literals,
    tightened,
)
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, Poly
from pacproof.prover.decide.kernel.signs import Signs, simple_bound

ROUNDS = 4  # of simplifying facts by one another: each round opens one more level of implications
CACHED_FACTS = 512  # each entry holds its own caches of signs


def rewritten(formula: Formula, signs: Signs, replacements: Mapping[Atom, Poly] | None = None) -> Formula:
    """A formula that holds wherever `formula` does, and whose negation holds wherever its negation does."""
    rewrite, last = Rewriter(signs, replacements), conjuncts(formula)[-1:]

    def change(literal: Literal) -> Formula:
        poly = cancelled(rewrite(literal.poly))
        changed = compare(poly, literal.comparison)
        if literal not in last:
            return signs.settle(changed)
        return Literal(poly, literal.comparison) if changed == TRUE else changed  # so that a proof shows what held

    return map_literals(formula, change)


def is_simple(formula: Formula) -> bool:
    """Whether it bounds one variable by a rational number."""
    return isinstance(formula, Literal) and formula.is_inequality and bool(simple_bound(formula.poly, formula.strict))


@lru_cache(CACHED_FACTS * 16)
def _tidied(fact: Formula) -> Formula:
    if not isinstance(fact, Literal):
        return fact
    larger = [atom for atom in fact.poly.atoms if atom.kind is Kind.MAX]
    if fact.is_inequality and len(larger) == 1 and (weight := fact.poly.terms.get(((larger[0], 1),), 0)) < 0:
        rest = fact.poly - larger[0].poly * weight  # the larger of two is small enough only if both are
        return all_of(_scaled(Literal(rest + side * weight, fact.comparison)) for side in larger[0].arguments)
    return _scaled(fact)


def _scaled(fact: Literal) -> Literal:
    return tightened(Literal(fact.poly * (1 / content(fact.poly)), fact.comparison))


def _signs(formulas: Iterable[Formula]) -> Signs:
    return _signs_of(tuple(fact for fact in formulas if isinstance(fact, Literal)))


_signs_of = lru_cache(CACHED_FACTS)(Signs)


class Facts(Struct, frozen=True, cache_hash=True, dict=True):
    """Formulas that all hold. Build them with `Facts.of`, which keeps only consequences of what it is given."""

    formulas: tuple[Formula, ...]

    @staticmethod
    def of(formulas: Iterable[Formula]) -> Facts:
        return _simplified(conjuncts(all_of(formulas)))

    def plus(self, *formulas: Formula) -> Facts:
        return Facts.of((*self.formulas, *formulas))

    @cached_property
    def forms(self) -> dict[Literal, tuple[Literal, ...]]:
        """Each literal fact in every form that is worth having."""
        signs = _signs(self.formulas)
        found = {}
        for fact in self.formulas:
            if not isinstance(fact, Literal):
                continue
            polys = [fact.poly]
            if not is_simple(fact):
                with suppress(Intractable):
                    polys.append(cleared(fact.poly, signs))
                    if fact.comparison != "!=" and any(map(growth, fact.poly.terms)):
                        polys += [form for form in [logged(fact.poly, signs)] if form]
            found[fact] = tuple(Literal(poly, fact.comparison) for poly in dict.fromkeys(polys))
        return found

    @cached_property
    def signs(self) -> Signs:
        return _signs(form for forms in self.forms.values() for form in forms)

    def solved(self, fact: Literal, x: Atom) -> Bound | None:
        with suppress(Intractable):
            for form in self.forms[fact] if x in fact.poly.variables and fact.comparison != "!=" else ():
                if bound := solve(form.poly, x, self.signs):
                    return bound._replace(strict=fact.strict)
        return None

    def bounds(self, x: Atom) -> list[Bound]:
        """Bounds on `x` that follow from the facts: lower ones have side 1."""
        return _bounds(self, x)


@lru_cache(CACHED_FACTS * 4)
def _bounds(facts: Facts, x: Atom) -> list[Bound]:
    found = []
    for fact in facts.forms:
        if bound := facts.solved(fact, x):
            found += [bound] if fact.is_inequality else [bound, bound._replace(side=-bound.side)]
    return found


@lru_cache(CACHED_FACTS)
def _simplified(formulas: tuple[Formula, ...]) -> Facts:
    for _ in range(ROUNDS):
        formulas = conjuncts(all_of(map(_tidied, formulas)))
        box = _signs(filter(is_simple, formulas))
        if box.contradictory:
            return Facts((FALSE,))
        formulas = tuple(fact for fact in formulas if _needed(fact, box))
        signs = _signs(formulas)
        changed = conjuncts(all_of(_simpler(fact, signs) for fact in formulas))
        if changed == formulas:
            break
        formulas = changed
    return Facts(formulas)


def _simpler(fact: Formula, signs: Signs) -> Formula:
    if isinstance(fact, Literal) and fact.poly.atoms and all(atom.is_variable for atom in fact.poly.atoms):
        return fact
    try:
        return rewritten(fact, signs)
    except Intractable:
        return fact


@lru_cache(CACHED_FACTS * 16)
def _needed(fact: Formula, box: Signs) -> bool:
    """Whether a fact says more than the tightest bounds on single variables do, or is one of them."""
    if isinstance(fact, Literal) and is_simple(fact):
        found = box.range(fact.poly)
        return found.low == 0 and found.low_open == fact.strict
    return box.settle(fact) != TRUE


class Goal(Struct, frozen=True, cache_hash=True):
    """That there is no point at which the facts and the negation of the claim all hold."""

    facts: Facts
    claim: Formula

    @staticmethod
    def of(facts: Facts, claim: Formula) -> Goal:
        return Goal(facts, _simpler(claim, facts.signs))


@dataclass(frozen=True)
class Step:
    """One use of a rule: the goal is true if the premises are. It counts only if `trusted` lists its maker."""

    goal: Goal
    reason: str  # a format string over `terms`
    terms: tuple[Poly | Formula | int | str, ...] = ()
    premises: tuple[Goal, ...] = ()
    roles: tuple[str, ...] = ()  # what each premise is, also over `terms`
    obligation: str = ""  # SMT-LIB text that z3 found unsatisfiable
    maker: CodeType = field(init=False, repr=False, compare=False)  # the function that built it
    arguments: tuple[object, ...] = field(init=False, repr=False, compare=False)  # its own after the goal, as a hint

    def __post_init__(self) -> None:
        code, given = (frame := sys._getframe(2)).f_code, frame.f_locals
        names = code.co_varnames[1 : code.co_argcount + bool(code.co_flags & CO_VARARGS)]
        vars(self).update(maker=code, arguments=tuple(map(given.get, names)))


@dataclass(frozen=True)
class Proof:
    step: Step
    proofs: tuple[Proof, ...] = ()
