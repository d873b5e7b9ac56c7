"""Guesses, in closed form, at where a term is 0."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from pacproof.prover.decide.kernel.factors import cancelled, factor
from pacproof.prover.decide.kernel.forms import solve, subtrahends
from pacproof.prover.decide.kernel.functions import Rewriter, derivative, divide, exp, log, power
from pacproof.prover.decide.kernel.goal import Facts
from pacproof.prover.decide.kernel.poly import (
    ONE,
    ZERO,
    Atom,
    Intractable,
    Kind,
    Monomial,
    Poly,
    Rational,
    exponent_of_e,
    magnitude,
    product,
    total,
)
from pacproof.prover.decide.kernel.signs import Signs

MAX_PAIRED = 7  # exponents or logs that are compared in pairs
MAX_LOGGED = 80  # symbols of a term whose root is sought through logs
MAX_ORDER = 7  # of a derivative at a tie
MAX_GAP = 30  # symbols: a longer difference has no root worth trying


def roots(poly: Poly, x: Atom, signs: Signs) -> list[Poly]:
    found: list[Poly] = []
    for atom, exponent in factor(poly).powers:
        if exponent > 0 and x in atom.variables:
            with suppress(Intractable):
                found += _roots_of_factor(atom.poly, x, signs)
    return list(dict.fromkeys(found))


def _roots_of_factor(poly: Poly, x: Atom, signs: Signs) -> Iterator[Poly]:
    if bound := solve(poly, x, signs):
        yield bound.value
        return
    by_power = coefficients(poly, x)
    if not any(x in coefficient.variables for coefficient in by_power.values()):
        c, b, a = (by_power.get(degree, ZERO) for degree in range(3))
        if by_power.keys() <= {0, 1}:
            yield divide(-c, b)
        elif by_power.keys() <= {0, 1, 2}:
            root = power(b * b - a * c * 4, Fraction(1, 2), signs)
            yield from (divide(root * sign - b, a * 2) for sign in (1, -1))
        return
    for side in subtrahends(poly) if poly.size <= MAX_LOGGED else ():
        for sign in (1, -1):
            with suppress(Intractable):
                if bound := solve(log((poly + side) * sign, signs) - log(side * sign, signs), x, signs):
                    yield bound.value
                    return
    # Logs that cancel where their arguments agree.
    logs = [(m[0][0], c) for m, c in poly.terms.items() if len(m) == 1 and m[0][0].kind is Kind.LOG and m[0][1] == 1]
    if len(logs) > 1 and all(abs(c) == abs(logs[0][1]) for _, c in logs):
        top, bottom = (product(a.argument for a, c in logs if c * sign > 0) for sign in (1, -1))
        rest = poly - total(atom.poly * c for atom, c in logs)
        if x not in rest.variables:
            yield from roots(top * exp(rest * Fraction(1, magnitude(logs[0][1]))) - bottom, x, signs)


def coefficients(poly: Poly, atom: Atom) -> dict[Rational, Poly]:
    """`poly` as a sum of powers of `atom`."""
    return {part[0][1] if part else 0: rest for part, rest in split_off(poly, lambda each: each is atom).items()}


def split_off(poly: Poly, chosen: Callable[[Atom], bool]) -> dict[Monomial, Poly]:
    """The coefficient of each product of chosen atoms."""
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, coefficient in poly.terms.items():
        part = tuple(power for power in monomial if chosen(power[0]))
        groups.setdefault(part, {})[tuple(power for power in monomial if power not in part)] = coefficient
    return {part: Poly(terms) for part, terms in groups.items()}


def landmarks(poly: Poly, x: Atom, signs: Signs) -> list[Poly]:
    """Where an exponent or a log in `poly` is 0, or two of them agree: inequalities are usually tight there."""
    exponents = list(dict.fromkeys(map(exponent_of_e, poly.terms)))
    arguments = [atom.argument for atom in poly.atoms if atom.kind is Kind.LOG and atom.variables]
    gaps = [a - b for group in (exponents, [*arguments, ONE]) for a, b in combinations(group[-MAX_PAIRED:], 2)]
    simple = [gap for gap in gaps if x in gap.variables and gap.size <= MAX_GAP]
    return list(dict.fromkeys(root for gap in simple for root in roots(gap, x, signs)))


def ties(poly: Poly, x: Atom, facts: Facts) -> Iterator[tuple[Poly, int, Poly]]:
    """Values of `x` that make `poly` 0 outright, each with the order and value of the first derivative that is not."""
    guesses = [*landmarks(poly, x, facts.signs), *(bound.value for bound in facts.bounds(x)), ZERO]
    for value in dict.fromkeys([*guesses, *roots(derivative(poly, x), x, facts.signs)]):
        there, slope = Rewriter(facts.signs, {x: value}), poly
        with suppress(Intractable):
            for order in range(MAX_ORDER):
                if factor(lead := there(slope)).coefficient:
                    yield from [(value, order, cancelled(lead))] if order else []
                    break
                slope = derivative(slope, x)
