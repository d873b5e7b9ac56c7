"""Moves that leave z3 a polynomial problem with fewer unknowns."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from pacproof.prover.decide.kernel import rules
from pacproof.prover.decide.kernel.functions import divide
from pacproof.prover.decide.kernel.poly import Atom, Kind, Poly, Rational
from pacproof.prover.decide.search.position import Chain, Move, Position, chain, radicals, then


def surd_part(poly: Poly) -> Poly | None:
    """Of a polynomial in several variables, the terms with the square root of a number, if they share it."""
    if len(poly.variables) < 2 or radicals(poly) or any(a.variables and not a.is_variable for a in poly.atoms):
        return None
    surds = {m: tuple(power for power in m if power[1] == Fraction(1, 2)) for m in poly.terms}
    if len(set(surds.values()) - {()}) != 1:
        return None
    return Poly({monomial: c for monomial, c in poly.terms.items() if surds[monomial]})


def without_surd(at: Position) -> Iterator[Move]:
    if part := surd_part(at.core):
        smaller = part - at.core if at.holds(part) else -part
        yield Move(at.base - 1, then(at.start, rules.both_sides, at.inner, smaller, 2))


def ratios(at: Position) -> Iterator[Move]:
    """A homogeneous claim has one variable fewer once the others are measured by it."""
    variables = sorted(at.core.variables)
    if len(variables) < 2 or not all(
        _degree(poly) is not None for poly in (at.core, *(f.poly for f in at.goal.facts.forms))
    ):
        return
    unit = next((x for x in reversed(variables) if at.signs.strict_sign(x.poly)), None)
    if unit is None:
        yield at.split(at.base - 1, variables[0].poly)
    else:
        yield Move(at.base - 2, partial(_measured_by, at, unit, [x for x in variables if x is not unit]))


def _degree(poly: Poly) -> Rational | None:
    """Of a homogeneous algebraic term."""
    degrees = set()
    for monomial in poly.terms:
        degree: Rational = 0
        for atom, exponent in (power for power in monomial if power[0].variables):
            inner = 1 if atom.kind is Kind.REAL else _degree(atom.argument) if atom.kind is Kind.BASE else None
            if inner is None:
                return None
            degree += inner * exponent
        degrees.add(degree)
    return degrees.pop() if len(degrees) == 1 else None


def _measured_by(at: Position, unit: Atom, variables: Sequence[Atom]) -> Chain | None:
    steps, goal = list(at.start), at.inner
    for x in variables:
        named = rules.name(goal, divide(x.poly, unit.poly))
        if not (named and (put := rules.substitute(named.premises[0], x))):
            return None
        steps, goal = [*steps, named, put], put.premises[0]
    return chain(*steps, rules.without_factors(goal))
