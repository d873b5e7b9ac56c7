"""Products of known inequalities, which make a nonlinear problem linear. Each shares a monomial with it."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations_with_replacement, islice, product
from typing import NamedTuple

from pacproof.prover.coq.ring import quotient
from pacproof.prover.coq.scope import Scope
from pacproof.prover.coq.syntax import show
from pacproof.prover.decide.kernel.logic import Formula, Literal, literals
from pacproof.prover.decide.kernel.poly import ONE, ZERO, Atom, Monomial, Poly, Rational
from pacproof.prover.decide.kernel.signs import simple_bound

MAX_PRODUCTS = 700  # of each kind: z3 takes about a second over so many
MAX_DEGREE = 16  # of a monomial whose factors are taken apart
MAX_SQUARES = 3  # completed one after another in one polynomial


class Row(NamedTuple):
    literal: Literal
    proof: str

    @property
    def weakly(self) -> str:
        return f"(weaken {self.proof})" if self.literal.strict else self.proof


UNIT = Row(Literal(ONE, ">"), "Rlt_0_1")


def times(left: Row, right: Row) -> Row:
    if UNIT in (left, right):
        return left if right == UNIT else right
    poly = left.literal.poly * right.literal.poly
    if left.literal.strict and right.literal.strict:
        return Row(Literal(poly, ">"), f"(mul_pos {left.proof} {right.proof})")
    return Row(Literal(poly, ">="), f"(mul_nonneg {left.weakly} {right.weakly})")


def power(row: Row, count: int) -> Row:
    if count < 2:
        return row if count else UNIT
    poly = reduce(Poly.__mul__, [row.literal.poly] * count)
    return Row(
        Literal(poly, row.literal.comparison), f"({'pow_lt' if row.literal.strict else 'pow_le'} _ {count} {row.proof})"
    )


def square(scope: Scope, poly: Poly) -> Row:
    if proof := scope.rows.get(Literal(poly, "!=")):
        return Row(Literal(poly * poly, ">"), f"(square_pos {proof})")
    return Row(Literal(poly * poly, ">="), f"(square_nonneg {show(scope.term(poly))})")


def known_sign(scope: Scope, poly: Poly) -> Row | None:
    """A row that says that `poly` or its negative is positive or, failing that, at least 0."""
    found = (Literal(poly, ">"), Literal(-poly, ">"), Literal(poly, ">="), Literal(-poly, ">="))
    return next((Row(literal, scope.rows[literal]) for literal in found if literal in scope.rows), None)


def monomial_sign(scope: Scope, monomial: Monomial) -> Row | None:
    found = UNIT
    for atom, exponent in monomial:
        if row := known_sign(scope, atom.poly):
            found = times(found, power(row, int(exponent)))
        elif exponent % 2:
            return None
        else:
            found = times(found, power(square(scope, atom.poly), int(exponent) // 2))
    return found


def monomials_of(formulas: Iterable[Formula]) -> list[Monomial]:
    return list(dict.fromkeys(m for literal in literals(*formulas) for m in literal.poly.terms if m))


def signs_of_monomials(scope: Scope, formulas: Iterable[Formula]) -> dict[Formula, str]:
    rows = (monomial_sign(scope, monomial) for monomial in monomials_of(formulas))
    return {row.literal: row.proof for row in rows if row}


class Products:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.rows: list[Row] = []
        tightest: dict[tuple[Atom, bool], tuple[tuple[Rational | float, bool], Row]] = {}
        for literal, proof in reversed(scope.rows.items()):
            if literal.is_inequality and (bound := simple_bound(literal.poly, literal.strict)):
                lower = not isinstance(bound[1].low, float)
                rank = bound[1].low if lower else -bound[1].high, literal.strict
                if (bound[0], lower) not in tightest or rank > tightest[bound[0], lower][0]:
                    tightest[bound[0], lower] = rank, Row(literal, proof)
            elif literal.comparison != "!=" and literal.poly.atoms:
                self.rows.append(Row(literal, proof))
        self.bounds = {x: [row for (y, _), (_, row) in tightest.items() if y is x] for x in scope.unknowns}
        self._boxes: dict[Monomial, list[Row]] = {}

    def box(self, monomial: Monomial) -> list[Row]:
        """The products of bounds on single unknowns whose leading term is this monomial."""
        if monomial not in self._boxes:
            choices = []
            for atom, exponent in monomial if sum(e for _, e in monomial) <= MAX_DEGREE else ():
                bounds, count = self.bounds[atom], int(exponent)
                options = [reduce(times, each) for each in combinations_with_replacement(bounds, count)]
                if count > 1 and not known_sign(self.scope, atom.poly):
                    even = power(square(self.scope, atom.poly), count // 2)
                    options += [times(even, row) for row in bounds] if count % 2 else [even]
                choices.append(options)
            found = [reduce(times, each, UNIT) for each in islice(product(*choices), 4 * MAX_DEGREE)]
            self._boxes[monomial] = [
                row for row in (monomial_sign(self.scope, monomial), *found) if row and row != UNIT
            ]
        return self._boxes[monomial]

    def boxes(self, monomials: Iterable[Monomial]) -> Iterator[Row]:
        divisors = (
            tuple((atom, count) for (atom, _), count in zip(monomial, counts, strict=True) if count)
            for monomial in monomials
            if sum(exponent for _, exponent in monomial) <= MAX_DEGREE
            for counts in product(*(range(int(exponent) + 1) for _, exponent in monomial))
        )
        return (row for divisor in dict.fromkeys(divisors) for row in self.box(divisor))

    def multiples(self, monomials: Iterable[Monomial], bounded: bool) -> Iterator[Row]:
        """Rows times what makes one of their terms one of the monomials; with `bounded`, times every bound too."""
        wanted = list(monomials)
        for row in self.rows:
            cofactors = dict.fromkeys(quotient(m, own) for own in row.literal.poly.terms if own for m in wanted)
            cofactors |= dict.fromkeys(((atom, 1),) for atom in self.scope.unknowns if bounded)
            for cofactor in filter(None, cofactors):
                if row.literal.is_inequality:
                    yield from (times(row, each) for each in self.box(cofactor)[: None if bounded else 1])
                else:
                    factor = Poly({cofactor: 1})
                    proof = f"(mul_zero {show(self.scope.term(factor))} {row.proof})"
                    yield Row(Literal(row.literal.poly * factor, "=="), proof)

    def pairs(self) -> Iterator[Row]:
        inequalities = [row for row in self.rows if row.literal.is_inequality]
        return (times(*pair) for pair in combinations_with_replacement(inequalities, 2))

    def squares(self) -> Iterator[Row]:
        """Those that complete a row which is quadratic in some unknown."""
        for row in self.rows:
            for first in row.literal.poly.atoms:
                poly = row.literal.poly
                for atom in islice(dict.fromkeys([first, *poly.atoms]), MAX_SQUARES):
                    a, b, c = _quadratic(poly, atom)
                    if not (a.terms and b.terms):
                        break
                    yield square(self.scope, a * atom.poly * 2 + b)
                    poly = a * c * 4 - b * b


def _quadratic(poly: Poly, atom: Atom) -> tuple[Poly, Poly, Poly]:
    """The coefficients of the square of the atom, of the atom, and of 1. All are 0 if it has a higher power."""
    found = [ZERO] * 3
    for monomial, coefficient in poly.terms.items():
        if (degree := int(dict(monomial).get(atom, 0))) > 2:
            return ZERO, ZERO, ZERO
        found[degree] += Poly({tuple(each for each in monomial if each[0] is not atom): coefficient})
    return found[2], found[1], found[0]


def products(scope: Scope, thorough: bool) -> Iterator[dict[Formula, str]]:
    """Ever larger sets of facts, each with those of the scope."""
    made, facts = Products(scope), scope.facts

    def extended(*kinds: Iterable[Row]) -> dict[Formula, str]:
        for row in [row for rows in kinds for row in islice(rows, MAX_PRODUCTS)]:
            facts.setdefault(row.literal, row.proof)
        return signs_of_monomials(scope, facts) | facts

    own = monomials_of(facts)
    yield extended(made.boxes(own), made.multiples(own, bounded=False))
    if thorough:
        yield extended(made.squares(), made.multiples(own, bounded=True))
        yield extended(
            made.pairs(), made.multiples(monomials_of(facts), bounded=False), made.boxes(monomials_of(facts))
        )
