"""Formulas over normal forms.

A literal holds at a point only if its term is defined there. So where the term is undefined, neither the literal nor
its negation holds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import floor

from msgspec import Struct

from pacproof.prover.claims.terms import Comparison
from pacproof.prover.decide.kernel.balls import constant_sign
from pacproof.prover.decide.kernel.factors import CACHED, content
from pacproof.prover.decide.kernel.poly import ONE, Atom, Kind, Poly, is_integer_monomial


class Literal(Struct, frozen=True, cache_hash=True):
    """`poly` compared with 0."""

    poly: Poly
    comparison: Comparison

    @property
    def strict(self) -> bool:
        return self.comparison == ">"

    @property
    def is_inequality(self) -> bool:
        return self.comparison in (">", ">=")


class All(Struct, frozen=True, cache_hash=True):
    parts: tuple[Formula, ...]


class Some(Struct, frozen=True, cache_hash=True):
    parts: tuple[Formula, ...]


Formula = Literal | All | Some
TRUE, FALSE = All(()), Some(())
SIGNS: dict[Comparison, frozenset[int]] = {
    ">": frozenset({1}),
    ">=": frozenset({0, 1}),
    "==": frozenset({0}),
    "!=": frozenset({-1, 1}),
}


def compare(poly: Poly, comparison: Comparison) -> Formula:
    if not poly.variables and (sign := constant_sign(poly)) is not None:
        return TRUE if sign in SIGNS[comparison] else FALSE
    return Literal(poly, comparison)


def at_least_zero(poly: Poly, strict: bool = False) -> Formula:
    return compare(poly, ">" if strict else ">=")


def all_of(parts: Iterable[Formula]) -> Formula:
    flat = tuple(dict.fromkeys(p for part in parts for p in (part.parts if isinstance(part, All) else (part,))))
    return FALSE if FALSE in flat else flat[0] if len(flat) == 1 else All(flat)


def some_of(parts: Iterable[Formula]) -> Formula:
    flat = tuple(dict.fromkeys(p for part in parts for p in (part.parts if isinstance(part, Some) else (part,))))
    return TRUE if TRUE in flat else flat[0] if len(flat) == 1 else Some(flat)


def negation(formula: Formula) -> Formula:
    if not isinstance(formula, Literal):
        return (some_of if isinstance(formula, All) else all_of)(map(negation, formula.parts))
    if formula.is_inequality:
        return Literal(-formula.poly, ">=" if formula.strict else ">")
    return Literal(formula.poly, "!=" if formula.comparison == "==" else "==")


def implies(conditions: Iterable[Formula], conclusion: Formula) -> Formula:
    return some_of([*map(negation, conditions), conclusion])


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, All) else (formula,)


def literals(*formulas: Formula) -> Iterator[Literal]:
    for formula in formulas:
        yield from (formula,) if isinstance(formula, Literal) else literals(*formula.parts)


def variables_of(*formulas: Formula) -> frozenset[Atom]:
    return frozenset[Atom]().union(*(literal.poly.variables for literal in literals(*formulas)))


def atoms_of(*formulas: Formula) -> list[Atom]:
    """Each atom after those inside it."""
    return list(dict.fromkeys(atom for literal in literals(*formulas) for atom in literal.poly.all_atoms))


def map_literals(formula: Formula, change: Callable[[Literal], Formula]) -> Formula:
    """Stops at a part that decides the whole, since later parts may then have no value."""
    if isinstance(formula, Literal):
        return change(formula)
    join, decisive = (all_of, FALSE) if isinstance(formula, All) else (some_of, TRUE)
    parts = []
    for part in formula.parts:
        parts.append(map_literals(part, change))
        if parts[-1] == decisive:
            break
    return join(parts)


def tightened(literal: Literal) -> Literal:
    """The same comparison, using that integers have gaps: 2n > 1 becomes n >= 1."""
    varying = Poly({monomial: c for monomial, c in literal.poly.terms.items() if monomial})
    if not (varying.terms and all(map(is_integer_monomial, varying.terms))):
        return literal
    scale = 1 / content(varying)
    offset = literal.poly.terms.get((), 0) * scale
    if not literal.is_inequality:
        return literal if offset.denominator == 1 else Literal(ONE, literal.comparison)
    return Literal(varying * scale + (-floor(-offset) - 1 if literal.strict else floor(offset)), ">=")


@lru_cache(CACHED)
def domain(poly: Poly, moving: Atom | None = None) -> tuple[Formula, ...]:
    """What makes `poly` defined, inner terms first; and what keeps roots differentiable in the variable `moving`."""
    conditions: list[Formula] = []
    for atom in poly.atoms:
        for argument in atom.arguments:
            conditions += domain(argument, moving)
        if atom.kind is Kind.LOG:
            conditions.append(compare(atom.argument, ">"))
        elif atom.kind is Kind.POW:
            conditions.append(power_domain(*atom.arguments))
        elif atom.kind is Kind.FACTORIAL:
            conditions.append(compare(atom.argument, ">="))
        elif atom.kind is Kind.LAMBERTW:
            conditions.append(lambertw_domain(atom.argument))
    for monomial in poly.terms:
        for atom, exponent in monomial:
            if atom.kind is Kind.EXP:
                continue
            if exponent.denominator != 1:
                conditions.append(at_least_zero(atom.poly, strict=exponent < 0 or moving in atom.variables))
            elif exponent < 0:
                conditions.append(compare(atom.poly, "!="))
    return conjuncts(all_of(conditions))


def lambertw_domain(u: Poly) -> Formula:
    return compare(u + Poly({((Atom.of(Kind.EXP, ONE), -1),): 1}), ">=")


def power_domain(base: Poly, exponent: Poly) -> Formula:
    """Where a power is a real number. 0^0 is 1."""
    if exponent.is_integer or exponent.rational is not None:
        whole: Formula = TRUE if exponent.is_integer else FALSE
    else:
        whole = compare(Atom.of(Kind.CEIL, exponent).poly - exponent, "==")
    return all_of([some_of([compare(base, ">="), whole]), some_of([compare(exponent, ">="), compare(base, "!=")])])
