"""Guesses at a term whose differences, or whose derivative, are a given term. The kernel checks what it uses."""

from contextlib import suppress
from fractions import Fraction

from pacproof.prover.decide.kernel.factors import cancelled, factor
from pacproof.prover.decide.kernel.forms import solve
from pacproof.prover.decide.kernel.functions import Rewriter, derivative, divide, exp, log, power
from pacproof.prover.decide.kernel.poly import (
    ONE,
    PI,
    ZERO,
    Atom,
    Intractable,
    Kind,
    Monomial,
    Poly,
    exponent_of_e,
    term,
    total,
)
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.special import erfc
from pacproof.prover.decide.search.roots import split_off

MAX_STEPS = 12  # each takes one power of i, or of a logarithm, off the term
MAX_SHIFT = 8  # between two poles that cancel in a sum
_SUMMABLE = (Kind.INTEGER, Kind.BASE, Kind.EXP, Kind.LOG)


def antidifference(poly: Poly, i: Atom, signs: Signs) -> Poly | None:
    """G such that G(i) - G(i - 1) is the term, for polynomials times powers, and for poles that cancel."""
    if any(atom.kind not in _SUMMABLE and i in atom.variables for atom in poly.all_atoms):
        return None
    found, before = ZERO, Rewriter(signs, {i: i.poly - 1})
    for _ in range(MAX_STEPS):
        poly = _by_poles(poly, i, signs)
        if not factor(poly).coefficient:
            return found
        if (guess := _cancelling(poly, i, before)) is None:
            return None
        found, poly = found + guess, cancelled(poly - guess + before(guess))
    return None


def _parts(poly: Poly, i: Atom) -> dict[Monomial, Poly]:
    """What multiplies each function of i."""
    parts = split_off(poly, lambda atom: i in atom.variables)
    return {part: cancelled(rest) for part, rest in parts.items() if factor(rest).coefficient} or parts


def _cancelling(poly: Poly, i: Atom, before: Rewriter) -> Poly | None:
    """A term whose difference has the leading part of `poly`."""
    parts = _parts(poly, i)
    for later in (part for part in parts if not exponent_of_e(part).terms):
        shifted = Poly({later: 1})
        for _ in range(MAX_SHIFT):  # a part that is another one shifted is moved one step towards it
            if len((shifted := before(shifted)).terms) == 1 and shifted.terms.keys() & parts.keys() - {later}:
                return Poly({later: 1}) * parts[later]
    leading = max(parts, key=lambda monomial: dict(monomial).get(i, 0))
    degree, part = dict(leading).get(i, 0), Poly({leading: 1}) * parts[leading]
    if degree < 0 or degree.denominator != 1 or any(a is not i and a.kind is not Kind.EXP for a, _ in leading):
        return None
    rate = derivative(exponent_of_e(leading), i)
    if i in rate.variables:
        return None
    return divide(part, ONE - exp(-rate)) if rate.terms else divide(part * i.poly, ONE * (degree + 1))


def _by_poles(poly: Poly, i: Atom, signs: Signs) -> Poly:
    """In partial fractions, if the poles are simple."""
    poles = [(atom, e) for atom, e in factor(poly).powers if e < 0 and i in atom.variables]
    roots = [solve(atom.poly, i, signs) for atom, e in poles if e == -1 and derivative(atom.poly, i).rational]
    if len(poles) < 2 or len(roots) < len(poles):
        return poly
    coefficient, powers = factor(poly)
    fractions = [
        Rewriter(Signs(), {i: root.value})(term(coefficient, [*powers, (atom, 1)])) * term(1, [(atom, -1)])
        for (atom, _), root in zip(poles, roots, strict=True)
        if root
    ]
    rest = term(*factor(poly - total(fractions)))
    return total(fractions) + rest if all(e > 0 for m in rest.terms for a, e in m if i in a.variables) else poly


def antiderivative(poly: Poly, i: Atom, signs: Signs) -> Poly | None:
    """By the power rule, substitution and parts."""
    found, poly = ZERO, _by_poles(poly, i, signs)
    for _ in range(MAX_STEPS):
        if not factor(poly).coefficient:
            return found
        monomial, coefficient = max(_parts(poly, i).items(), key=lambda part: part[0])
        part = Poly({monomial: 1})
        if (integral := _integral(part, i, signs)) is None:
            return None
        guess, exact = integral
        found += guess * coefficient
        poly -= (part if exact else derivative(guess, i)) * coefficient
    return None


def _gaussian_integral(monomial: Monomial, i: Atom, signs: Signs) -> Poly | None:
    """Of exp(c + b i - a i^2), by completing the square."""
    exponent = exponent_of_e(monomial)
    a = derivative(slope := derivative(exponent, i), i) * Fraction(-1, 2)
    if any(atom.kind is not Kind.EXP for atom, _ in monomial) or i in a.variables or signs.strict_sign(a) <= 0:
        return None
    u = divide(slope, (root := power(a, Fraction(1, 2), signs)) * -2)
    return divide(exp(exponent + u * u) * erfc(u, signs) * power(PI.poly, Fraction(1, 2)), root * -2)


def _integral(part: Poly, i: Atom, signs: Signs) -> tuple[Poly, bool] | None:
    """A term whose derivative is `part` or, failing that, has it among others."""
    ((monomial, _),) = part.terms.items()
    if (bell := _gaussian_integral(monomial, i, signs)) is not None:
        return bell, True
    inner = [i.poly, *(each for a in part.all_atoms if i in a.variables for each in (a.poly, *a.arguments))]
    guesses = []
    for u in dict.fromkeys(inner):
        with suppress(Intractable):
            guesses.append(guess := part * u * power(derivative(u, i), -1))
            guesses.append(guess * log(u, signs))
    if (exponent := exponent_of_e(monomial)).terms:
        guesses.insert(0, divide(part, derivative(exponent, i)))
    for guess in guesses:
        ratio = term(*factor(derivative(guess, i) * power(part, -1)))
        if ratio.terms and i not in ratio.variables:
            return divide(guess, ratio), True
    for guess in guesses[:2]:
        if share := _parts(derivative(guess, i), i).get(monomial):
            return divide(guess, share), False
    return None
