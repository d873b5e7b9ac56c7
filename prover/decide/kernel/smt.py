"""Write a polynomial problem, in SMT-LIB, that has a solution whenever the formulas have one."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm

from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.logic import All, Formula, Literal, atoms_of, literals
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, Monomial, Poly, Rational, bits, magnitude, tidy
from pacproof.prover.decide.kernel.poly import is_integer_monomial as is_integer

MAX_DEGREE = 12  # a higher power is an unknown of its own: z3 rarely finishes with such polynomials
MAX_BITS = 10_000  # below the 4,300 digits that Python will print


class Problem:
    """A linear problem has an unknown for each monomial; a nonlinear one has an unknown for each atom."""

    def __init__(self, formulas: Sequence[Formula], linear: bool) -> None:
        self.linear = linear
        self.names: dict[Monomial, str] = {}
        self._lines: list[str] = []
        self._texts: dict[Poly, str] = {}
        self._units: dict[Atom, Rational] = {} if linear else _units(formulas)
        for formula in dict.fromkeys(formulas):
            assertion = f"(assert {self._formula(formula)})"
            self._lines.append(assertion)
        self.body = "\n".join(self._lines)

    @property
    def script(self) -> str:
        return f"(set-logic {'QF_LIRA' if self.linear else 'QF_NRA'})\n{self.body}\n(check-sat)\n"

    def _formula(self, formula: Formula) -> str:
        if isinstance(formula, Literal):
            comparison = {"==": "=", "!=": "distinct"}.get(formula.comparison, formula.comparison)
            if self.linear and formula.poly.is_integer:  # as reals, z3 may branch on unbounded integers for ever
                return f"({comparison} {self._whole_sum(formula.poly)} 0)"
            return f"({comparison} {self._poly(formula.poly)} 0.0)"
        operator, empty = ("and", "true") if isinstance(formula, All) else ("or", "false")
        return _applied(operator, [self._formula(part) for part in formula.parts], empty)

    def _poly(self, poly: Poly) -> str:
        if poly not in self._texts:
            seconds_left()
            self._texts[poly] = self._sum(poly)
        return self._texts[poly]

    def _sum(self, poly: Poly) -> str:
        summands = []
        for monomial, coefficient in poly.terms.items():
            factors = [] if coefficient == 1 else [_number(coefficient)]
            if self.linear and monomial:
                name = self._unknown(monomial)
                factors.append(f"(to_real {name})" if is_integer(monomial) else name)
            else:
                factors += [name for atom, exponent in monomial for name in self._factors(atom, exponent)]
            summands.append(_applied("*", factors, "1.0"))
        return _applied("+", summands, "0.0")

    def _whole_sum(self, poly: Poly) -> str:
        terms = ((_number(c, point=""), monomial) for monomial, c in poly.terms.items())
        return _applied("+", [f"(* {c} {self._unknown(monomial)})" if monomial else c for c, monomial in terms], "0")

    def _unknown(self, monomial: Monomial) -> str:
        if monomial not in self.names:
            self.names[monomial] = f"u{len(self.names)}"
            sort = "Int" if self.linear and is_integer(monomial) else "Real"
            self._lines.append(f"(declare-fun {self.names[monomial]} () {sort})")
        return self.names[monomial]

    def _factors(self, atom: Atom, exponent: Rational) -> list[str]:
        # A whole power must not go through a root, which exists only for a base of at least 0.
        unit = self._units.get(atom, 1) if atom.kind is Kind.EXP or exponent.denominator != 1 else 1
        count = exponent if unit == 1 else Fraction(exponent, unit)
        if count.denominator != 1 or magnitude(count) > MAX_DEGREE:
            return [self._unknown(((atom, exponent),))]
        return [self._root(atom, unit) if count > 0 else self._inverse(atom, unit)] * abs(count.numerator)

    def _root(self, atom: Atom, unit: Rational) -> str:
        if atom.kind is Kind.EXP:
            return self._unknown(((atom, unit),))
        if unit == 1:
            return self._poly(atom.argument) if atom.kind is Kind.BASE else self._unknown(((atom, 1),))
        if ((atom, unit),) not in self.names:
            name, whole = self._unknown(((atom, unit),)), self._root(atom, 1)
            raised = _applied("*", [name] * unit.denominator, "")
            self._lines.append(f"(assert (or (< {whole} 0.0) (and (>= {name} 0.0) (= {raised} {whole}))))")
        return self.names[((atom, unit),)]

    def _inverse(self, atom: Atom, unit: Rational) -> str:
        if ((atom, -unit),) not in self.names:
            name, root = self._unknown(((atom, -unit),)), self._root(atom, unit)
            self._lines.append(f"(assert (or (= {root} 0.0) (= (* {name} {root}) 1.0)))")
        return self.names[((atom, -unit),)]


def _units(formulas: Sequence[Formula]) -> dict[Atom, Rational]:
    """For an atom with fractional exponents, or an exponential, the power of it that the others are powers of."""
    exponents: dict[Atom, set[Rational]] = {}
    polys = [literal.poly for literal in literals(*formulas)]
    for poly in polys + [atom.argument for atom in atoms_of(*formulas) if atom.kind is Kind.BASE]:
        for atom, exponent in (power for monomial in poly.terms for power in monomial):
            exponents.setdefault(atom, set()).add(exponent)
    units: dict[Atom, Rational] = {}
    for atom, found in exponents.items():
        denominator = lcm(*(exponent.denominator for exponent in found))
        if atom.kind is Kind.EXP:
            units[atom] = tidy(Fraction(gcd(*(exponent.numerator for exponent in found)), denominator))
        elif denominator <= MAX_DEGREE // 2:
            units[atom] = tidy(Fraction(1, denominator))
    return units


def _applied(operator: str, operands: list[str], empty: str) -> str:
    return f"({operator} {' '.join(operands)})" if len(operands) > 1 else operands[0] if operands else empty


def _number(value: Rational, point: str = ".0") -> str:
    if bits(value) > MAX_BITS:
        raise Intractable("a number is too long for z3")
    top = f"{abs(value.numerator)}{point}"
    size = top if value.denominator == 1 else f"(/ {top} {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size
