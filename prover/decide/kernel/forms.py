"""Other ways to write an inequality: without its signed factors, through logs, or solved for a variable."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from pacproof.prover.decide.kernel.factors import factor
from pacproof.prover.decide.kernel.functions import divide, exp, log, power
from pacproof.prover.decide.kernel.poly import Atom, Kind, Monomial, Poly, exponent_of_e, term, total
from pacproof.prover.decide.kernel.signs import Signs


def cleared(poly: Poly, signs: Signs, weakly: bool = False) -> Poly:
    """A term with the sign of `poly` and no denominator. With `weakly`, only where `poly` is not 0."""
    coefficient, powers = factor(poly)
    result, kept = (coefficient > 0) - (coefficient < 0), []
    for atom, exponent in powers:
        possible = signs.of(atom.poly) - ({0} if weakly or exponent < 0 else set())
        if exponent.denominator != 1 or exponent % 2 == 0:
            if 0 in possible:
                kept.append((atom, exponent))
        elif possible == {-1}:
            result = -result
        elif possible != {1}:
            kept.append((atom, 1))
    return term(result, kept)


def growth(monomial: Monomial) -> Monomial:
    """The part of a monomial that taking logs would simplify: its exponentials, roots and high powers."""
    return tuple((a, e) for a, e in monomial if a.variables and (a.kind is Kind.EXP or e.denominator != 1 or e > 8))


def subtrahends(poly: Poly) -> Iterator[Poly]:
    """Terms B such that `poly` is A - B, and A and B are likely to be positive products."""
    groups: dict[Monomial, list[Poly]] = {}
    for summand in poly.summands():
        groups.setdefault(growth(next(iter(summand.terms))), []).append(summand)
    sides = [total(group) for key, group in groups.items() if key and len(groups) > 1]
    found = [b for side in sides for b in (-side, side - poly)]
    found.append(Poly({monomial: -c for monomial, c in poly.terms.items() if c < 0}))
    return (b for b in dict.fromkeys(found) if b.terms and b != -poly)


def logged(poly: Poly, signs: Signs) -> Poly | None:
    """log A - log B, which is defined and has the sign of `poly` = A - B wherever `poly` is at least 0."""
    for b in subtrahends(poly):
        if signs.strict_sign(b) > 0:
            return log(poly + b, signs) - log(b, signs)
    return None


class Bound(NamedTuple):
    """`side * (x - value)` has the sign of the term that was solved."""

    side: int
    value: Poly
    strict: bool = False


def solve(poly: Poly, x: Atom, signs: Signs) -> Bound | None:
    """Solve for `x`, if it occurs in one place only, under functions that can be inverted."""
    inside = {tuple(p for p in monomial if x in p[0].variables) for monomial in poly.terms} - {()}
    if len(inside) != 1:
        return None
    (part,) = inside
    rest = Poly({m: c for m, c in poly.terms.items() if not any(x in atom.variables for atom, _ in m)})
    coefficient = Poly({tuple(p for p in m if p not in part): c for m, c in poly.terms.items() if m not in rest.terms})
    if not (side := signs.strict_sign(coefficient)):
        return None
    value, (atom, exponent) = divide(-rest, coefficient), part[0]
    if part == ((x, 1),):
        return Bound(side, value)
    if all(atom.kind is Kind.EXP for atom, _ in part) and signs.strict_sign(value) > 0:
        inner = exponent_of_e(part) - log(value, signs)
    elif len(part) > 1 or atom.kind is Kind.EXP:
        return None
    elif exponent == 1:
        if atom.kind is not Kind.LOG:
            return None
        inner = atom.argument - exp(value)
    elif signs.weak_sign(atom.poly) > 0 and (signs.weak_sign if exponent > 0 else signs.strict_sign)(value) > 0:
        inner = (atom.poly - power(value, Fraction(1, exponent), signs)) * (1 if exponent > 0 else -1)
    else:
        return None
    return solve(inner * side, x, signs) or solve(cleared(inner * side, signs), x, signs)
