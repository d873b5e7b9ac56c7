"""What a few facts tell at a glance about the range and sign of a term, wherever that term is defined."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import inf

from pacproof.prover.decide.kernel import ranges
from pacproof.prover.decide.kernel.balls import constant_sign
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.factors import CACHED, content, factor, grouped
from pacproof.prover.decide.kernel.logic import FALSE, SIGNS, TRUE, Formula, Literal, map_literals
from pacproof.prover.decide.kernel.poly import PI, SMOOTH, Atom, Kind, Monomial, Poly, Rational, product, tidy
from pacproof.prover.decide.kernel.ranges import NONNEGATIVE, POSITIVE, Range, exp_range, log_range, power_range

ANY_SIGN = frozenset({-1, 0, 1})
MAX_LOGS = 6  # factors of a product that stands in for a sum of logs
PASSES = 2  # of passing bounds from variable to variable; z3 finds what more passes would


def signs_in(found: Range) -> frozenset[int]:
    zero = not (found.positive or found.negative)
    return frozenset(sign for sign, possible in ((-1, found.low < 0), (0, zero), (1, found.high > 0)) if possible)


@lru_cache(CACHED)
def simple_bound(poly: Poly, strict: bool) -> tuple[Atom, Range] | None:
    """The variable and its range, if the inequality only compares a variable with a rational number."""
    if len(poly.atoms) != 1 or not (x := poly.atoms[0]).is_variable or poly.terms.keys() - {(), ((x, 1),)}:
        return None
    slope = poly.terms[((x, 1),)]
    end = tidy(Fraction(-poly.terms.get((), 0), slope))
    return x, Range(end, inf, strict) if slope > 0 else Range(-inf, end, True, strict)


class Signs:
    def __init__(self, facts: Iterable[Literal] = ()) -> None:
        self.nonzero: set[Poly] = set()
        self.inequalities: list[tuple[Poly, bool]] = []  # each term is at least 0, and above it if the flag is set
        for fact in facts:
            if fact.comparison == "!=":
                self.nonzero |= {fact.poly, -fact.poly}
            else:
                self.inequalities.append((fact.poly, fact.strict))
            if fact.comparison == "==":
                self.inequalities.append((-fact.poly, False))
        self.inequalities.sort(key=lambda inequality: inequality[0].size)
        self.box: dict[Atom, Range] = {}
        self.contradictory = False
        self._monomials: dict[Monomial, Range] = {}
        self._signs: dict[Poly, frozenset[int]] = {}
        self._mentions: dict[Monomial, list[tuple[Poly, bool]]] = {}
        compound = []
        for poly, strict in self.inequalities:
            for monomial in filter(None, poly.terms):
                self._mentions.setdefault(monomial, []).append((poly, strict))
            if simple := simple_bound(poly, strict):
                self._narrow(*simple)
            else:
                compound.append((poly, strict))
        for _ in range(PASSES):
            before = dict(self.box)
            for poly, strict in compound:
                self._propagate(poly, strict)
            if self.box == before:
                break

    def _propagate(self, poly: Poly, strict: bool) -> None:
        """Bound each atom that stands alone in an inequality by the range of the other terms."""
        alone = [m for m in poly.terms if len(m) == 1 and m[0][1] == 1 and m[0][0].kind is not Kind.EXP]
        unbounded = []
        for monomial, coefficient in poly.terms.items() if alone else ():
            found = self.monomial_range(monomial)
            unbounded += [monomial] if isinstance(found.high if coefficient > 0 else found.low, float) else []
        for monomial in alone:
            if unbounded in ([], [monomial]):
                rest = self.range(Poly({m: -c for m, c in poly.terms.items() if m != monomial}))
                bound = Range(rest.low, inf, strict or rest.low_open)
                self._narrow(monomial[0][0], bound.scaled(tidy(Fraction(1, poly.terms[monomial]))))

    def _narrow(self, atom: Atom, bound: Range) -> None:
        before = self.box.get(atom, Range())
        after = before.meet(bound).integers() if atom.poly.is_integer else before.meet(bound)
        if after.empty:
            self.contradictory = True
        elif after != before:
            self.box[atom] = after
            stale = atom.variables
            self._monomials = {
                m: found
                for m, found in self._monomials.items()
                if stale and all(stale.isdisjoint(a.variables) for a, _ in m)
            }

    def range(self, poly: Poly) -> Range:
        result = None
        for monomial, coefficient in poly.terms.items():
            part = self.monomial_range(monomial).scaled(coefficient)
            result = part if result is None else result.plus(part)
        return result or Range.point(0)

    def monomial_range(self, monomial: Monomial) -> Range:
        if monomial not in self._monomials:
            if not monomial:
                found = Range.point(1)
            elif len(monomial) > 1:
                found = self.monomial_range(monomial[:1]).times(self.monomial_range(monomial[1:]))
            else:
                found = self._power_range(*monomial[0])
            self._monomials[monomial] = found
        return self._monomials[monomial]

    def _power_range(self, atom: Atom, exponent: Rational) -> Range:
        if atom.kind is Kind.EXP:
            return exp_range(self.range(atom.argument).scaled(exponent))
        if exponent != 1:
            return power_range(self.monomial_range(((atom, 1),)), exponent)
        found = self._atom_range(atom)
        narrowed = found.meet(self.box.get(atom, found))
        return found if narrowed.empty else narrowed

    def _atom_range(self, atom: Atom) -> Range:
        match atom.kind:
            case Kind.PI:
                return ranges.PI
            case Kind.BASE:
                return self.range(atom.argument)
            case Kind.LOG:
                return log_range(self.range(atom.argument))
            case Kind.CEIL:
                return self.range(atom.argument).ceiling()
            case Kind.MAX:
                left, right = atom.arguments
                return self.range(left).larger(self.range(right)).meet(NONNEGATIVE if left == -right else Range())
            case Kind.POW if self.range(atom.argument).low >= 0:
                return NONNEGATIVE
            case Kind.FACTORIAL:
                return Range(1, inf, False) if atom.argument.is_integer else POSITIVE
            case Kind.SIN | Kind.COS:
                return ranges.wave_range(self.range(atom.argument), atom.kind is Kind.COS)
            case Kind.ATAN:
                return ranges.arctan_range(self.range(atom.argument))
            case Kind.ERFC:
                return ranges.erfc_range(self.range(atom.argument))
            case Kind.LAMBERTW:
                return ranges.lambertw_range(self.range(atom.argument))
        return Range()

    def of(self, poly: Poly) -> frozenset[int]:
        """The signs that `poly` may have."""
        if poly not in self._signs:
            seconds_left()
            found = self._signs[poly] = self._by_range(poly)
            if len(found) > 1:
                found = self._signs[poly] = found & self._by_facts(poly) & self._by_argument(poly)
            if len(found) > 1:
                self._signs[poly] = found & self._by_factors(poly) & self._by_logs(poly)
            if len(found := self._signs[poly]) > 1:
                self._signs[poly] = found & self._by_groups(poly)
        return self._signs[poly]

    def _by_range(self, poly: Poly) -> frozenset[int]:
        if not poly.variables and (sign := constant_sign(poly)) is not None:
            return frozenset({sign})
        return signs_in(self.range(poly))

    def _by_facts(self, poly: Poly) -> frozenset[int]:
        """Write `poly` as a multiple of one fact plus a remainder."""
        found = ANY_SIGN - {0} if poly in self.nonzero else ANY_SIGN
        tried = set()
        for monomial, coefficient in poly.terms.items():
            for fact, strict in self._mentions.get(monomial, ()):
                if len(fact.atoms) == 1 and len(poly.atoms) > 1 and fact.atoms[0].is_variable:
                    continue  # the range has used it
                scale = Fraction(coefficient, fact.terms[monomial])
                if (fact, scale, strict) not in tried:
                    tried.add((fact, scale, strict))
                    multiple = (POSITIVE if strict else NONNEGATIVE).scaled(scale)
                    found &= signs_in(multiple.plus(self.range(poly - fact * scale)))
        return found

    def _by_argument(self, poly: Poly) -> frozenset[int]:
        """Within a half turn of 0, sin(u) has the sign of u (pi - u) (pi + u). A cosine is a shifted sine."""
        if len(poly.atoms) != 1 or (atom := poly.atoms[0]).kind not in SMOOTH or poly != atom.poly:
            return ANY_SIGN
        if atom.kind in (Kind.ATAN, Kind.ERFC):
            return self.of(atom.argument) if atom.kind is Kind.ATAN else ANY_SIGN
        u = atom.argument + PI.poly * Fraction(atom.kind is Kind.COS, 2)
        room = self.of(PI.poly - u) | self.of(PI.poly + u)
        return ANY_SIGN if -1 in room else self.of(u) | (room & {0})

    def _by_factors(self, poly: Poly) -> frozenset[int]:
        coefficient, powers = factor(poly)
        found = frozenset({(coefficient > 0) - (coefficient < 0)})
        for atom, exponent in powers:
            signs = self.of(atom.poly) - ({0} if exponent < 0 else set())
            if exponent.denominator != 1 or exponent % 2 == 0:
                signs = frozenset(map(abs, signs))
            found = frozenset(a * b for a in found for b in signs)
        return found

    def _by_groups(self, poly: Poly) -> frozenset[int]:
        """Collect the multiples of each function, as in (1 - p) log(1 - p) + p log(p)."""
        groups = grouped(poly)
        if not 1 < len(groups) < len(poly.terms):
            return ANY_SIGN
        found = frozenset({0})
        for functions, multiple in groups.items():
            part = self.of(multiple * Poly({functions: 1}))
            if {-1, 1} <= found | part:
                return ANY_SIGN
            found = (found | part) - (frozenset() if 0 in found & part else {0})
        return found

    def _by_logs(self, poly: Poly) -> frozenset[int]:
        """A sum of logs has the sign of the product of their arguments, minus 1."""
        if len(poly.atoms) > MAX_LOGS or any(
            len(m) != 1 or m[0][0].kind is not Kind.LOG or m[0][1] != 1 for m in poly.terms
        ):
            return ANY_SIGN
        powers = [(m[0][0].argument, c / content(poly)) for m, c in poly.terms.items()]
        if sum(abs(count) for _, count in powers) > MAX_LOGS:
            return ANY_SIGN
        above, below = (product(u for u, n in powers for _ in range(int(n) * sign)) for sign in (1, -1))
        return self.of(above - below)

    def strict_sign(self, poly: Poly) -> int:
        """1 or -1 if `poly` always has that sign, and otherwise 0."""
        found = self.of(poly)
        return 1 if found <= {1} else -1 if found <= {-1} else 0

    def weak_sign(self, poly: Poly) -> int:
        """The same, where `poly` may also be 0."""
        found = self.of(poly)
        return 1 if -1 not in found else -1 if 1 not in found else 0

    def settle(self, formula: Formula) -> Formula:
        """Replace each literal whose truth is plain."""

        def settled(literal: Literal) -> Formula:
            found, wanted = self.of(literal.poly), SIGNS[literal.comparison]
            return TRUE if found <= wanted else literal if found & wanted else FALSE

        return map_literals(formula, settled)
