"""Functions of normal forms. Logs and roots of products are split as far as the known signs allow."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import ceil, factorial, prod

from pacproof.prover.decide.kernel import special
from pacproof.prover.decide.kernel.balls import constant_ceiling
from pacproof.prover.decide.kernel.factors import (
    CACHED,
    MAX_BITS,
    cancelled,
    factor,
    partial_fractions,
    prime_powers,
    primes,
)
from pacproof.prover.decide.kernel.poly import (
    ONE,
    PI,
    REPEATED,
    ZERO,
    Atom,
    Intractable,
    Kind,
    Poly,
    Rational,
    as_atom,
    bits,
    is_integer_monomial,
    magnitude,
    number,
    product,
    term,
    total,
)
from pacproof.prover.decide.kernel.signs import Signs

MAX_FACTORIAL = 1000  # larger ones are left to Arb
MAX_EXPONENT_BITS = 4096  # no ball tells anything about a higher power


def exp(poly: Poly) -> Poly:
    powers = []
    for monomial, coefficient in partial_fractions(poly).terms.items():
        if len(monomial) == 1 and monomial[0][0].kind is Kind.LOG and monomial[0][1] == 1:
            powers.append((as_atom(monomial[0][0].argument), coefficient))
        else:
            powers.append((Atom.of(Kind.EXP, Poly({monomial: 1})), coefficient))
    return term(1, powers)


def log(poly: Poly, signs: Signs) -> Poly:
    scale, powers = _positive_factors(poly, signs, may_vanish=False)
    parts = [Atom.of(Kind.LOG, number(prime)).poly * count for prime, count in primes(scale)]
    for base, exponent in powers:
        atom = as_atom(base)
        parts.append((atom.argument if atom.kind is Kind.EXP else Atom.of(Kind.LOG, base).poly) * exponent)
    return total(parts)


def power(base: Poly, exponent: Rational, signs: Signs | None = None) -> Poly:
    if exponent in (0, 1):
        return base if exponent else ONE
    if bits(exponent) > MAX_EXPONENT_BITS:
        raise Intractable("an exponent is too large")
    coefficient, powers = factor(base)
    if coefficient == 0 and exponent > 0:
        return ZERO
    if exponent.denominator != 1:
        scale, parts = _positive_factors(base, signs or Signs(), may_vanish=exponent > 0)
        return prime_powers(scale, exponent) * term(1, [(as_atom(part), e * exponent) for part, e in parts])
    if coefficient == 0:
        raise Intractable("division by 0")
    sign = -1 if coefficient < 0 and exponent % 2 else 1
    size = magnitude(coefficient)
    short = magnitude(exponent) * bits(size) <= MAX_BITS
    scaled = number(Fraction(size) ** exponent.numerator) if short else prime_powers(size, exponent)
    return term(sign, [(atom, e * exponent) for atom, e in powers]) * scaled


def divide(top: Poly, bottom: Poly) -> Poly:
    return cancelled(top * power(bottom, -1))


def _positive_factors(poly: Poly, signs: Signs, may_vanish: bool) -> tuple[Rational, list[tuple[Poly, Rational]]]:
    """Write a term that is positive (or at least 0) as a positive number times powers of terms that are so too."""
    coefficient, powers = factor(poly)
    if coefficient == 0:
        raise Intractable("the log or reciprocal of 0")

    def sign_of(atom: Atom, exponent: Rational, weakly: bool) -> int:
        if exponent.denominator != 1:
            return 1 if weakly or exponent < 0 else signs.strict_sign(atom.poly)
        return signs.weak_sign(atom.poly) if weakly or exponent < 0 else signs.strict_sign(atom.poly)

    # A factor that may be 0 hides the sign of the others, so it comes out only if all of them do.
    weakly = not may_vanish or all(sign_of(atom, exponent, True) for atom, exponent in powers)
    known, rest, rest_sign = [], [], 1 if coefficient > 0 else -1
    for atom, exponent in powers:
        if sign := sign_of(atom, exponent, weakly):
            known.append((atom.poly * sign, exponent))
            rest_sign *= sign if exponent % 2 else 1
        else:
            rest.append((atom, exponent))
    if len(rest) == 1 and rest[0][1] % 2 == 1:
        known.append((rest[0][0].poly * rest_sign, rest[0][1]))
    elif len(rest) == 1 and rest[0][1] % 2 == 0 and rest_sign > 0:
        known.append((maximum(rest[0][0].poly, -rest[0][0].poly, signs), rest[0][1]))
    elif rest:
        known.append((term(rest_sign, rest), 1))
    elif rest_sign < 0:
        if may_vanish and poly.variables:
            return 1, [(poly, 1)]
        raise Intractable("the log or root of a negative term")
    return magnitude(coefficient), known


def variable_power(base: Poly, exponent: Poly, signs: Signs) -> Poly:
    if (value := exponent.rational) is not None:
        return power(base, value, signs)
    if signs.strict_sign(base) > 0:
        return exp(exponent * log(base, signs))
    if signs.of(base) == {0} and signs.strict_sign(exponent) > 0:
        return ZERO
    return Atom.of(Kind.POW, base, exponent).poly


def maximum(left: Poly, right: Poly, signs: Signs) -> Poly:
    if sign := signs.weak_sign(left - right):
        return left if sign > 0 else right
    return Atom.of(Kind.MAX, *sorted((left, right), key=lambda side: side.key)).poly


def ceiling(poly: Poly, signs: Signs) -> Poly:
    if (value := poly.rational) is not None:
        return number(ceil(value))
    if not poly.variables and (whole := constant_ceiling(poly)) is not None:
        return number(whole)
    outside = Poly({m: c for m, c in poly.terms.items() if c.denominator == 1 and is_integer_monomial(m)})
    inside = poly - outside
    found = signs.range(inside).ceiling()
    return outside + (found.low if found.low == found.high else Atom.of(Kind.CEIL, inside).poly)


def apply(kind: Kind, arguments: list[Poly], signs: Signs) -> Poly:
    match kind:
        case Kind.BASE:
            return arguments[0]
        case Kind.EXP:
            return exp(arguments[0])
        case Kind.LOG:
            return log(arguments[0], signs)
        case Kind.MAX:
            return maximum(arguments[0], arguments[1], signs)
        case Kind.CEIL:
            return ceiling(arguments[0], signs)
        case Kind.POW:
            return variable_power(arguments[0], arguments[1], signs)
        case Kind.FACTORIAL if isinstance(value := arguments[0].rational, int) and 0 <= value <= MAX_FACTORIAL:
            return number(factorial(value))
        case Kind.FACTORIAL if isinstance(odd := (arguments[0] * 2).rational, int) and 0 < odd <= MAX_FACTORIAL:
            return term(Fraction(prod(range(1, odd + 1, 2)), 2 ** (odd // 2 + 1)), [(PI, Fraction(1, 2))])
        case Kind.SIN | Kind.COS:
            return special.sine(arguments[0], quarters=int(kind is Kind.COS))
        case Kind.ATAN:
            return special.arctan(arguments[0])
        case Kind.ERFC:
            return special.erfc(arguments[0], signs)
        case Kind.LAMBERTW:
            return special.lambertw(arguments[0], signs)
    return Atom.of(kind, *arguments).poly


def repeated(kind: Kind, body: Poly, arguments: Sequence[Poly], signs: Signs) -> Poly:
    if kind in (Kind.SUM, Kind.PRODUCT) and signs.strict_sign(arguments[1] - arguments[0]) < 0:
        return ONE if kind is Kind.PRODUCT else ZERO
    return Atom.of(kind, *arguments, body=body).poly


class Rewriter:
    """Rebuilds terms under known signs, with some atoms replaced by terms of the same value."""

    def __init__(self, signs: Signs, replacements: Mapping[Atom, Poly] | None = None) -> None:
        self.signs = signs
        self.atoms = dict(replacements or {})
        self._powers: dict[tuple[Atom, Rational], Poly] = {}

    def __call__(self, poly: Poly) -> Poly:
        if all(atom.is_variable and atom not in self.atoms for atom in poly.atoms):
            return poly
        return total(
            product(self._power(atom, exponent) for atom, exponent in monomial) * coefficient
            for monomial, coefficient in poly.terms.items()
        )

    def _power(self, atom: Atom, exponent: Rational) -> Poly:
        if (atom, exponent) not in self._powers:
            self._powers[atom, exponent] = self._new_power(atom, exponent)
        return self._powers[atom, exponent]

    def _new_power(self, atom: Atom, exponent: Rational) -> Poly:
        if atom not in self.atoms:
            if atom.is_variable:
                return Poly({((atom, exponent),): 1})
            if atom.kind is Kind.EXP:
                return exp(self(atom.argument) * exponent)
            arguments = [self(argument) for argument in atom.arguments]
            if atom.kind in REPEATED:
                self.atoms[atom] = repeated(atom.kind, atom.body, arguments, self.signs)
            else:
                self.atoms[atom] = apply(atom.kind, arguments, self.signs)
        return power(self.atoms[atom], exponent, self.signs)


@lru_cache(CACHED)
def derivative(poly: Poly, x: Atom) -> Poly:
    """Right where `domain(poly, x)` holds."""
    parts = []
    for monomial, coefficient in poly.terms.items():
        for atom, exponent in monomial:
            if x not in atom.variables:
                continue
            if atom.kind is Kind.EXP:
                parts.append(term(coefficient * exponent, monomial) * derivative(atom.argument, x))
                continue
            outer = term(coefficient * exponent, (*monomial, (atom, -1)))
            if atom is x:
                parts.append(outer)
            elif atom.kind is Kind.BASE:
                parts.append(outer * derivative(atom.argument, x))
            elif atom.kind is Kind.LOG:
                parts.append(outer * divide(derivative(atom.argument, x), atom.argument))
            else:
                parts.append(outer * _slope(atom) * derivative(atom.argument, x))
    return cancelled(total(parts))


def _slope(atom: Atom) -> Poly:
    """The derivative of a function, at its argument."""
    u = atom.argument
    match atom.kind:
        case Kind.SIN | Kind.COS:
            return special.sine(u, quarters=1 + (atom.kind is Kind.COS))
        case Kind.ATAN:
            return power(u * u + 1, -1)
        case Kind.ERFC:
            return exp(-u * u) * term(-2, [(PI, Fraction(-1, 2))])
    raise Intractable(f"{atom.kind} has no derivative")
