"""Limits, by leading terms: as t falls to 0, powers of t beat powers of log(t), and exp(1/t) beats both."""

from fractions import Fraction
from typing import NamedTuple

from pacproof.prover.decide.kernel.functions import Rewriter, apply, exp, log, power
from pacproof.prover.decide.kernel.goal import Facts
from pacproof.prover.decide.kernel.logic import Formula, all_of, at_least_zero, compare, domain
from pacproof.prover.decide.kernel.poly import (
    ONE,
    PI,
    SMOOTH,
    ZERO,
    Atom,
    Intractable,
    Kind,
    Poly,
    Rational,
    exponent_of_e,
    total,
)

T = Atom.of(Kind.REAL, name="")  # no claim can name it
_LOG_T = Atom.of(Kind.LOG, T.poly)

Order = tuple[Rational, Rational, Rational]  # (a, b, c) is the growth of exp(a/t) (1/t)^b log(1/t)^c
FLAT: Order = (0, 0, 0)
VANISHING = 1000  # an exponential that decays faster than every power of t is, in particular, o(t^1000)


class Leading(NamedTuple):
    """A term is (coefficient + o(1)) times the order."""

    coefficient: Poly
    order: Order = FLAT


def limit(f: Poly, x: Atom, point: Poly | None, side: int, facts: Facts, strict: bool) -> Formula:
    """Conditions under which `f`, if defined near `point`, has a limit from `side` that is at least (or above) 0."""
    position = power(T.poly, -1) * -side if point is None else point + T.poly * side
    near = facts.plus(compare(T.poly, ">"))
    expansion = _Expansion(facts)
    coefficient, order = expansion.leading(Rewriter(near.signs, {x: position})(f))
    last = at_least_zero(coefficient if order >= FLAT else ZERO, strict or order > FLAT)
    return all_of([*expansion.conditions, last])


class _Expansion:
    def __init__(self, facts: Facts) -> None:
        self.signs = facts.signs
        self.conditions: list[Formula] = []

    def leading(self, poly: Poly) -> Leading:
        parts = []
        for monomial, rational in poly.terms.items():
            coefficient, order = ONE * rational, FLAT
            exponent = exponent_of_e(monomial)
            powers = {atom: e for atom, e in monomial if atom.kind is not Kind.EXP}
            if exponent.terms and all((_LOG_T, 1) in each for each in exponent.terms):
                exponent += _LOG_T.poly * powers.pop(T, 0)  # one power of t, whose exponent may have either sign
            factors = [self._power(atom, e) for atom, e in powers.items()]
            for factor in [*factors, self._exp(exponent)]:
                coefficient = coefficient * factor.coefficient
                order = (order[0] + factor.order[0], order[1] + factor.order[1], order[2] + factor.order[2])
            parts.append(Leading(coefficient, order))
        highest = max((part.order for part in parts), default=FLAT)
        return Leading(total(part.coefficient for part in parts if part.order == highest), highest)

    def _power(self, atom: Atom, exponent: Rational) -> Leading:
        coefficient, (a, b, c) = self._atom(atom)
        if exponent < 0 or exponent.denominator != 1:
            self.conditions.append(compare(coefficient, "!=" if exponent < 0 else ">="))
            self.conditions += [compare(coefficient, ">=")] if exponent.denominator != 1 else []
        return Leading(power(coefficient, exponent, self.signs), (a * exponent, b * exponent, c * exponent))

    def _atom(self, atom: Atom) -> Leading:
        if atom is T:
            return Leading(ONE, (0, -1, 0))
        if T not in atom.variables:
            self.conditions += domain(atom.poly)
            return Leading(atom.poly)
        if atom.kind is Kind.BASE:
            return self.leading(atom.argument)
        if atom.kind in SMOOTH:
            return self._smooth(atom.kind, self.leading(atom.argument))
        if atom.kind is not Kind.LOG:
            raise Intractable(f"no limit of {atom.kind} is known")
        coefficient, (a, b, c) = self.leading(atom.argument)
        if (coefficient, (a, b, c)) == (ONE, FLAT):
            return self.leading(atom.argument - 1)
        self.conditions.append(compare(coefficient, ">"))
        if a or b:
            return Leading(ONE * a, (0, 1, 0)) if a else Leading(ONE * b, (0, 0, 1))
        if c:
            return Leading(ZERO, (0, 0, 1))
        return Leading(log(coefficient, self.signs))

    def _smooth(self, kind: Kind, argument: Leading) -> Leading:
        coefficient, order = argument
        if order < FLAT and kind in (Kind.SIN, Kind.ATAN):
            return argument
        if order <= FLAT:
            return Leading(apply(kind, [coefficient if order == FLAT else ZERO], self.signs))
        if kind in (Kind.SIN, Kind.COS):
            return Leading(ZERO, (0, 0, 1))  # what is bounded is o(log(1/t))
        side = self.signs.weak_sign(coefficient) or 1
        self.conditions.append(compare(coefficient * side, ">"))
        if kind is Kind.ATAN:
            return Leading(PI.poly * Fraction(side, 2))
        return Leading(ONE * 2) if side < 0 else Leading(ZERO, (0, -VANISHING, 0) if order >= (0, 0, 1) else FLAT)

    def _exp(self, exponent: Poly) -> Leading:
        rate = exponent.terms.get(((T, -1),), 0)
        coefficient, order = self.leading(exponent - power(T.poly, -1) * rate) if exponent.terms else Leading(ZERO)
        if order <= FLAT:
            return Leading(exp(coefficient) if order == FLAT else ONE, (rate, 0, 0))
        # It tends to minus infinity, and so the exponential is below any power of the same kind.
        coefficient, order = self.leading(exponent)
        self.conditions.append(compare(-coefficient, ">"))
        if order <= FLAT:
            raise Intractable("an exponent has no leading term")
        return Leading(ZERO, (0, -VANISHING, 0) if order > (0, 0, 1) else FLAT)
