"""Rigorous values of terms, in Arb's ball arithmetic. A term that may be undefined gives a ball that is not finite."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb, ctx, fmpq

from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.factors import CACHED, factor
from pacproof.prover.decide.kernel.poly import INDEX, MAX_EXPANDED_POWER, Atom, Kind, Poly, Rational

MAX_TERMS = 50_000  # of a sum that is added up, in a few tenths of a second
PRECISIONS = (128, 1024, 16384)  # bits, tried in turn; the last tells apart numbers that share 4,900 digits


def ball(value: Rational) -> Any:
    return arb(value) if isinstance(value, int) else arb(fmpq(value.numerator, value.denominator))


def exact(point: Any) -> Fraction:
    """The midpoint of a ball."""
    mantissa, exponent = point.mid().man_exp()
    return Fraction(int(mantissa)) * Fraction(2) ** int(exponent)


def enclose(poly: Poly, values: dict[Atom, Any]) -> Any:
    """The value of `poly`. `values` holds a ball or a power series for each variable, and remembers other atoms."""
    result = arb(0)
    for monomial, coefficient in poly.terms.items():
        value, exponent_of_e = ball(coefficient), None
        for atom, exponent in monomial:
            if atom.kind is Kind.EXP:
                part = enclose(atom.argument, values) * ball(exponent)
                exponent_of_e = part if exponent_of_e is None else exponent_of_e + part
                continue
            if atom not in values:
                values[atom] = _atom(atom, [enclose(argument, values) for argument in atom.arguments])
            value = value * _power(values[atom], exponent)
        result = result + (value if exponent_of_e is None else value * exponent_of_e.exp())
    return result


def _power(base: Any, exponent: Rational) -> Any:
    if exponent == 1:
        return base
    if isinstance(exponent, int) and 1 < exponent <= MAX_EXPANDED_POWER:  # Arb has no power of a ball that holds 0
        return _power(base * base, exponent // 2) * (base if exponent % 2 else 1)
    return base ** ball(exponent)


def _atom(atom: Atom, arguments: list[Any]) -> Any:
    match atom.kind:
        case Kind.PI:
            return arb.pi()
        case Kind.BASE:
            return arguments[0]
        case Kind.LOG:
            return arguments[0].log()
        case Kind.MAX:
            return arguments[0].max(arguments[1])
        case Kind.CEIL:
            return arguments[0].ceil()
        case Kind.POW:
            return arguments[0] ** arguments[1]
        case Kind.FACTORIAL:
            return (arguments[0] + 1).gamma()
        case Kind.SIN | Kind.COS | Kind.ATAN | Kind.ERFC | Kind.LAMBERTW:
            return getattr(arguments[0], atom.kind)()
        case Kind.SUM | Kind.PRODUCT:
            return _written_out(atom, arguments)
        case Kind.SERIES | Kind.CONVERGES:
            return arb("nan")
    raise KeyError(atom.name)


def _written_out(atom: Atom, arguments: list[Any]) -> Any:
    low, high = (end.unique_fmpz() if isinstance(end, arb) and end.is_exact() else None for end in arguments[:2])
    if low is None or high is None or high - low > MAX_TERMS:
        return arb("nan")
    result, parameters = arb(int(atom.kind is Kind.PRODUCT)), dict(zip(atom.parameters, arguments[2:], strict=True))
    for index in range(int(low), int(high) + 1):
        seconds_left()
        value = enclose(atom.body, {INDEX: arb(index), **parameters})
        result = result * value if atom.kind is Kind.PRODUCT else result + value
    return result


@lru_cache(CACHED)
def constant_sign(poly: Poly) -> int | None:
    """The sign of a term without variables, or None if it cannot be told from 0."""
    if (value := poly.rational) is not None:
        return (value > 0) - (value < 0)
    for precision in PRECISIONS:
        seconds_left()
        with ctx.workprec(precision):
            found = enclose(poly, {})
        if found > 0 or found < 0:
            return 1 if found > 0 else -1
        if factor(poly).coefficient == 0:
            return 0
    return None


def constant_ceiling(poly: Poly) -> int | None:
    for precision in PRECISIONS:
        seconds_left()
        with ctx.workprec(precision):
            found = enclose(poly, {})
            if not abs(found) < 2 ** (precision - 8) or not found.rad() < 0.25:
                continue
        nearest = round(exact(found)) if abs(found.mid()) > 0.25 else 0
        sign = constant_sign(poly - nearest)
        return None if sign is None else nearest + (sign > 0)
    return None
