"""The normal form of a term: a sum of rational multiples of products of powers of atoms.

Every operation keeps the value wherever its operands are defined, and may be defined in more places (x/x is 1).
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import StrEnum
from fractions import Fraction
from functools import cached_property, reduce
from math import floor
from operator import attrgetter, mul
from typing import ClassVar
from weakref import WeakValueDictionary

from pacproof.prover.decide.kernel.clock import seconds_left

Rational = int | Fraction
Monomial = tuple[tuple["Atom", Rational], ...]

MAX_PRODUCTS = 20_000  # pairs of terms in one product: about 50 ms, and far more than z3 could use
MAX_EXPANDED_POWER = 32  # a higher power of a sum is left as it is
MAX_EXPANDED_BITS = 20_000  # and so is a power of a number that would be longer than this


class Intractable(Exception):
    """A term is too large to work with, or is undefined. Whatever needed it is given up."""


class Kind(StrEnum):
    REAL = "real"
    INTEGER = "integer"
    PI = "pi"
    BASE = "base"  # its argument, kept whole under a negative, fractional or very large exponent
    EXP = "exp"  # of one monomial with coefficient 1: exp(2x - y) is exp(x)^2 exp(y)^-1
    LOG = "log"
    MAX = "max"
    CEIL = "ceil"
    POW = "pow"  # a variable power whose base may not be positive
    FACTORIAL = "factorial"
    SIN = "sin"
    COS = "cos"
    ATAN = "atan"
    ERFC = "erfc"
    LAMBERTW = "lambertw"
    SUM = "sum"  # of its body, over the integers between its first two arguments
    PRODUCT = "product"
    SERIES = "series"  # from its first argument on
    CONVERGES = "converges"  # 1 if that series does, and 0 if not


REPEATED = (Kind.SUM, Kind.PRODUCT, Kind.SERIES, Kind.CONVERGES)
SMOOTH = (Kind.SIN, Kind.COS, Kind.ATAN, Kind.ERFC)  # defined and differentiable everywhere


class Atom:
    """A variable, or a function applied to terms. Equal atoms are the same object.

    The body of a sum is a term in INDEX and in parameters alone, whose values are the arguments after the limits. So no
    variable is ever bound, and none can be captured.
    """

    _all: ClassVar[WeakValueDictionary[tuple[Kind, tuple[Poly, ...], str], Atom]] = WeakValueDictionary()

    def __init__(self, kind: Kind, arguments: tuple[Poly, ...], name: str, body: Poly) -> None:
        self.kind, self.arguments, self.name, self.body = kind, arguments, name, body
        self.is_variable = kind in (Kind.REAL, Kind.INTEGER)
        inner = ",".join(argument.key for argument in arguments)
        self.key: str = f" {name!r}{kind}" if self.is_variable else f"{kind}({inner}){name}"  # orders alike in any run
        self.variables: frozenset[Atom] = frozenset([self] if self.is_variable else []).union(
            *(argument.variables for argument in arguments)
        )

    @classmethod
    def of(cls, kind: Kind, *arguments: Poly, name: str = "", body: Poly | None = None) -> Atom:
        name = name if body is None else f"[{body.key}]"
        return cls._all.get((kind, arguments, name)) or cls._all.setdefault(
            (kind, arguments, name), cls(kind, arguments, name, body or ZERO)
        )

    def __lt__(self, other: Atom) -> bool:
        return self.key < other.key

    @property
    def argument(self) -> Poly:
        return self.arguments[0]

    @property
    def limits(self) -> tuple[Poly, ...]:
        return self.arguments[: 2 if self.kind in (Kind.SUM, Kind.PRODUCT) else 1]

    @property
    def parameters(self) -> dict[Atom, Poly]:
        return {parameter(n): value for n, value in enumerate(self.arguments[len(self.limits) :])}

    @cached_property
    def poly(self) -> Poly:
        """The value of the atom."""
        return self.argument if self.kind is Kind.BASE else Poly({((self, 1),): 1})


class Poly:
    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms
        self._hash = 0

    def __hash__(self) -> int:
        self._hash = self._hash or hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    @cached_property
    def key(self) -> str:
        def spelled(value: Rational) -> str:
            return f"{value.numerator:x}/{value.denominator:x}"

        return "+".join(
            "*".join([spelled(coefficient), *(f"{atom.key}^{spelled(exponent)}" for atom, exponent in monomial)])
            for monomial, coefficient in sorted(self.terms.items())
        )

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The atoms at the top level."""
        return tuple(sorted({atom for monomial in self.terms for atom, _ in monomial}, key=attrgetter("key")))

    @cached_property
    def all_atoms(self) -> tuple[Atom, ...]:
        """The atoms at any depth, each after those inside it."""
        found: dict[Atom, None] = {}
        for atom in self.atoms:
            for argument in atom.arguments:
                found.update(dict.fromkeys(argument.all_atoms))
            found[atom] = None
        return tuple(found)

    @cached_property
    def variables(self) -> frozenset[Atom]:
        return frozenset[Atom]().union(*(atom.variables for atom in self.atoms))

    @cached_property
    def size(self) -> int:
        return sum(1 + sum(1 + sum(a.size for a in atom.arguments) for atom, _ in monomial) for monomial in self.terms)

    @property
    def rational(self) -> Rational | None:
        """The value, if it is plainly a rational number."""
        return self.terms.get(()) if len(self.terms) == 1 else None if self.terms else 0

    @cached_property
    def is_integer(self) -> bool:
        """Whether the form alone shows that the value is an integer."""
        return all(
            coefficient.denominator == 1 and is_integer_monomial(monomial)
            for monomial, coefficient in self.terms.items()
        )

    def summands(self) -> Iterator[Poly]:
        return (Poly({monomial: coefficient}) for monomial, coefficient in sorted(self.terms.items()))

    def __add__(self, other: Poly | Rational) -> Poly:
        return total((self, other if isinstance(other, Poly) else number(other)))

    def __neg__(self) -> Poly:
        return Poly({monomial: -coefficient for monomial, coefficient in self.terms.items()})

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            return self if other == 1 else Poly({m: tidy(c * other) for m, c in self.terms.items() if other})
        if (value := other.rational) is not None:
            return self * value
        if (value := self.rational) is not None:
            return other * value
        seconds_left()
        if len(self.terms) * len(other.terms) > MAX_PRODUCTS:
            raise Intractable("a product has too many terms")
        return total(term(a * b, (*left, *right)) for left, a in self.terms.items() for right, b in other.terms.items())


def tidy(value: Rational) -> Rational:
    """An int where possible, since those are many times faster."""
    return value.numerator if value.denominator == 1 else value


def magnitude(value: Rational) -> Rational:
    """`abs`, with a type that mypy can follow."""
    return -value if value < 0 else value


def number(value: Rational) -> Poly:
    return Poly({(): tidy(value)} if value else {})


ZERO, ONE = number(0), number(1)
PI = Atom.of(Kind.PI)
INDEX = Atom.of(Kind.INTEGER, name="#")  # no claim can name it, or a parameter


def parameter(place: int) -> Atom:
    return Atom.of(Kind.REAL, name=f"#{place}")


def is_integer_monomial(monomial: Monomial) -> bool:
    return all(
        (atom.kind in (Kind.INTEGER, Kind.CEIL) or (atom.kind is Kind.FACTORIAL and atom.argument.is_integer))
        and exponent > 0
        and exponent.denominator == 1
        for atom, exponent in monomial
    )


def total(polys: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for poly in polys:
        for monomial, coefficient in poly.terms.items():
            terms[monomial] = tidy(terms[monomial] + coefficient) if monomial in terms else coefficient
    return Poly({monomial: coefficient for monomial, coefficient in terms.items() if coefficient})


def product(polys: Iterable[Poly]) -> Poly:
    return reduce(mul, sorted(polys, key=lambda poly: len(poly.terms)) or [ONE])


def term(coefficient: Rational, powers: Iterable[tuple[Atom, Rational]]) -> Poly:
    """A product of powers. An atom under a fractional exponent must be at least 0."""
    exponents: dict[Atom, Rational] = {}
    for atom, exponent in powers:
        exponents[atom] = exponents[atom] + exponent if atom in exponents else exponent
    sums: list[Poly] = []
    for atom, exponent in exponents.items():
        if atom.kind is not Kind.BASE:
            continue
        whole, value = floor(exponent), atom.argument.rational
        if value is not None and abs(whole) * bits(value) <= MAX_EXPANDED_BITS:
            coefficient *= Fraction(value) ** whole
            exponents[atom] -= whole
        elif value is None and 0 < whole <= MAX_EXPANDED_POWER:
            sums += [atom.argument] * whole
            exponents[atom] -= whole
    monomial = tuple(sorted((atom, tidy(exponent)) for atom, exponent in exponents.items() if exponent))
    result = Poly({monomial: tidy(coefficient)} if coefficient else {})
    return product([result, *sums]) if sums else result


def bits(value: Rational) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def exponent_of_e(monomial: Monomial) -> Poly:
    """The term a such that the exponentials in `monomial` multiply to exp(a)."""
    return Poly({next(iter(a.argument.terms)): exponent for a, exponent in monomial if a.kind is Kind.EXP})


def as_atom(poly: Poly) -> Atom:
    """An atom with the value of `poly`."""
    if len(poly.atoms) == 1 and poly.terms == {((poly.atoms[0], 1),): 1}:
        return poly.atoms[0]
    return Atom.of(Kind.BASE, poly)
