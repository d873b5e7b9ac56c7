"""The normal forms of sin, cos, arctan, erfc and Lambert's W: their symmetries and exact values."""

from fractions import Fraction
from math import floor

from pacproof.prover.decide.kernel.factors import prime_powers
from pacproof.prover.decide.kernel.poly import ONE, PI, ZERO, Atom, Kind, Poly, exponent_of_e, number, term
from pacproof.prover.decide.kernel.signs import Signs

_HALF = Fraction(1, 2)
_ROOT_2, _ROOT_3 = prime_powers(2, _HALF), prime_powers(3, _HALF)
# By the angle as a share of pi.
_SINES = {
    Fraction(0): ZERO,
    Fraction(1, 6): number(_HALF),
    Fraction(1, 4): _ROOT_2 * _HALF,
    Fraction(1, 3): _ROOT_3 * _HALF,
    _HALF: ONE,
}
_ANGLES = {ZERO: Fraction(0), _ROOT_3 * Fraction(1, 3): Fraction(1, 6), ONE: Fraction(1, 4), _ROOT_3: Fraction(1, 3)}


def _looks_negative(u: Poly) -> bool:
    """True of exactly one of u and -u, unless they are 0."""
    varying = [monomial for monomial in u.terms if any(atom.variables for atom, _ in monomial)]
    return bool(u.terms) and u.terms[min(varying or u.terms)] < 0


def sine(u: Poly, quarters: int = 0) -> Poly:
    """sin(u + quarters pi/2)."""
    share = u.terms.get(((PI, 1),), 0)
    if _looks_negative(u - PI.poly * share):
        return -sine(-u, -quarters)
    whole = floor(2 * share)
    u, share, quarters = u - PI.poly * (whole * _HALF), share - whole * _HALF, quarters + whole
    if u == PI.poly * share and share in _SINES:
        value = _SINES[_HALF - share if quarters % 2 else share]
    else:
        value = Atom.of(Kind.COS if quarters % 2 else Kind.SIN, u).poly
    return -value if quarters % 4 > 1 else value


def arctan(u: Poly) -> Poly:
    if _looks_negative(u):
        return -arctan(-u)
    return PI.poly * _ANGLES[u] if u in _ANGLES else Atom.of(Kind.ATAN, u).poly


def erfc(u: Poly, signs: Signs) -> Poly:
    """Of a positive argument where possible, since a tail would be lost beside 2."""
    if u == ZERO:
        return ONE
    sign = signs.weak_sign(u)
    mirrored = sign < 0 if sign else _looks_negative(u)
    return -Atom.of(Kind.ERFC, -u).poly + 2 if mirrored else Atom.of(Kind.ERFC, u).poly


def lambertw(u: Poly, signs: Signs) -> Poly:
    """W(a exp(a)) is a, for a >= -1."""
    part = tuple(power for power in next(iter(u.terms), ()) if power[0].kind is Kind.EXP)
    a = exponent_of_e(part)
    return a if u == a * term(1, part) and signs.weak_sign(a + 1) > 0 else Atom.of(Kind.LAMBERTW, u).poly
