"""Factoring and division, by FLINT, with each atom treated as an unknown."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.poly import (
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    as_atom,
    bits,
    number,
    term,
    tidy,
    total,
)

CACHED = 8192  # entries in each cache of the kernel: a long search needs a few thousand
MAX_DEGREE = 40  # FLINT factors up to these sizes in milliseconds; larger sums stay whole
MAX_TERMS = 300
MAX_BITS = 2000
SMALL_PRIME_BITS = 16  # larger primes are not looked for, which only leaves some log identities unused


class Factors(NamedTuple):
    coefficient: Rational
    powers: tuple[tuple[Atom, Rational], ...]


@lru_cache(CACHED)
def factor(poly: Poly) -> Factors:
    """`poly` as a product, over a common denominator. Sums become atoms of kind BASE."""
    if len(poly.terms) <= 1:
        monomial, coefficient = next(iter(poly.terms.items()), ((), 0))
        return Factors(coefficient, monomial)
    seconds_left()
    exponents = [dict(monomial) for monomial in poly.terms]
    common = {atom: least for atom in poly.atoms if (least := min(each.get(atom, 0) for each in exponents))}
    if common:
        inverse = [(atom, -exponent) for atom, exponent in common.items()]
        coefficient, powers = factor(total(term(c, (*monomial, *inverse)) for monomial, c in poly.terms.items()))
    else:
        coefficient, powers = _irreducible(poly)
    for atom, exponent in powers:
        common[atom] = common.get(atom, 0) + exponent
    return Factors(coefficient, tuple(sorted((atom, tidy(e)) for atom, e in common.items() if e and coefficient)))


def content(poly: Poly) -> Fraction:
    """The positive number that leaves coprime integer coefficients."""
    values = poly.terms.values()
    return Fraction(gcd(*(c.numerator for c in values)) or 1, lcm(*(c.denominator for c in values)))


def primes(value: Rational) -> list[tuple[int, int]]:
    """A positive number as a product of powers."""
    found = []
    for part, sign in ((value.numerator, 1), (value.denominator, -1)):
        if part > 1:
            found += [(int(p), sign * int(count)) for p, count in fmpz(part).factor_smooth(SMALL_PRIME_BITS, 0)]
    return found


def grouped(poly: Poly) -> dict[Monomial, Poly]:
    """The rational function that multiplies each product of other functions."""
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, coefficient in poly.terms.items():
        plain = tuple((a, e) for a, e in monomial if (a.is_variable or a.kind is Kind.BASE) and e.denominator == 1)
        groups.setdefault(tuple(power for power in monomial if power not in plain), {})[plain] = coefficient
    return {functions: Poly(terms) for functions, terms in groups.items()}


@lru_cache(CACHED)
def cancelled(poly: Poly) -> Poly:
    """Without the denominators that cancel, as in 1/(1 - x) - x/(1 - x)."""
    if not any(atom.kind is Kind.BASE for atom in poly.atoms):
        return poly
    parts = []
    for functions, multiple in grouped(poly).items():
        coefficient, powers = factor(multiple)
        below = {atom: exponent for atom, exponent in powers if exponent < 0}
        cancels = any(e < below.get(atom, 0) for monomial in multiple.terms for atom, e in monomial)
        parts.append((term(coefficient, powers) if cancels else multiple) * Poly({functions: 1}))
    return total(parts)


def partial_fractions(poly: Poly) -> Poly:
    """Divide out where possible, so that p/(p - 1) and 1 + 1/(p - 1) take the same form."""
    if not any(atom.kind is Kind.BASE for atom in poly.atoms):
        return poly
    return total(_divided(summand) for summand in poly.summands())


def _divided(summand: Poly) -> Poly:
    ((monomial, coefficient),) = summand.terms.items()
    top = term(coefficient, [(atom, e) for atom, e in monomial if e > 0])
    below = [(atom, e) for atom, e in monomial if e < 0]
    for atom, exponent in below:
        if atom.kind is not Kind.BASE or exponent > -1 or not (ring := _Ring.of([top, atom.argument])):
            continue
        if any(inner.kind is Kind.BASE for inner in ring.roots):
            continue  # powers of a root multiply out again, and the division might never end
        quotient, remainder = map(ring.poly, divmod(ring.element(top), ring.element(atom.argument)))
        if quotient.terms:
            return partial_fractions(quotient * term(1, [*below, (atom, 1)]) + remainder * term(1, below))
    return summand


def _irreducible(poly: Poly) -> Factors:
    parts = [(poly, 1)]
    coefficient: Rational = 1
    if any(len(m) > 1 or (m and m[0][1] != 1) for m in poly.terms) and (ring := _Ring.of([poly])):
        unit, found = ring.element(poly).factor()
        coefficient, parts = Fraction(int(unit.p), int(unit.q)), [(ring.poly(part), int(n)) for part, n in found]
    powers = []
    for part, count in parts:
        scale = content(part) * (1 if part.terms[min(part.terms)] > 0 else -1)
        coefficient *= scale**count
        powers.append((as_atom(part * (1 / scale)), count))
    return Factors(tidy(coefficient), tuple(powers))


class _Ring:
    """Polynomials in one unknown for each atom: the atom, or the root of it that makes every exponent whole."""

    def __init__(self, roots: dict[Atom, int]) -> None:
        self.roots = roots
        self.context = fmpq_mpoly_ctx.get(("x", len(roots)), "lex")

    @classmethod
    def of(cls, polys: Sequence[Poly]) -> "_Ring | None":
        powers = [power for poly in polys for monomial in poly.terms for power in monomial]
        roots = dict.fromkeys(sorted({atom for atom, _ in powers}), 1)
        for atom, exponent in powers:
            roots[atom] = lcm(roots[atom], exponent.denominator)
        small = all(len(p.terms) <= MAX_TERMS and max(map(bits, p.terms.values())) <= MAX_BITS for p in polys)
        return cls(roots) if roots and small and all(0 < e * roots[a] <= MAX_DEGREE for a, e in powers) else None

    def element(self, poly: Poly) -> Any:
        terms = {}
        for monomial, coefficient in poly.terms.items():
            exponents = dict(monomial)
            degrees = tuple(int(exponents.get(atom, 0) * root) for atom, root in self.roots.items())
            terms[degrees] = fmpq(coefficient.numerator, coefficient.denominator)
        return self.context.from_dict(terms)

    def poly(self, element: Any) -> Poly:
        return total(
            term(
                int(c.p) if c.q == 1 else Fraction(int(c.p), int(c.q)),
                [
                    (a, tidy(Fraction(int(n), root)) if root > 1 else int(n))
                    for (a, root), n in zip(self.roots.items(), degrees, strict=True)
                    if n
                ],
            )
            for degrees, c in element.to_dict().items()
        )


def prime_powers(value: Rational, exponent: Rational) -> Poly:
    """A positive number to a rational power."""
    return term(1, [(Atom.of(Kind.BASE, number(prime)), count * exponent) for prime, count in primes(value)])
