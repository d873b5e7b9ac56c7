"""Refuting polynomial facts by eliminating one unknown after another, as Fourier and Motzkin do.

z3 says which facts are needed at each stage, which keeps their number small.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pacproof.prover.coq.linear import nonlinear_core
from pacproof.prover.coq.products import UNIT, Row, power, products, times
from pacproof.prover.coq.scope import Scope, Stuck
from pacproof.prover.coq.script import lra
from pacproof.prover.coq.signs import absurd, linear_facts
from pacproof.prover.coq.syntax import FALSE, node, show
from pacproof.prover.decide.kernel.factors import factor
from pacproof.prover.decide.kernel.goal import is_simple
from pacproof.prover.decide.kernel.logic import All, Formula, Literal, Some, literals
from pacproof.prover.decide.kernel.poly import ONE, Atom, Poly, magnitude, product

MAX_CASES = 60  # in one refutation

Facts = Mapping[Formula, str]


def by_elimination(scope: Scope) -> str | None:
    """A tactic that proves False."""
    facts = scope.facts
    defining = {Literal(each.poly, "==") for each in scope.relations.values()}
    given = defining | scope.stated_facts
    stated = (f for f in facts if is_simple(f) or f in given)
    inverses = {atom for atom, term in scope.unknowns.items() if term.head == "inverse"}
    cleared = (f for f in facts if all(inverses.isdisjoint(literal.poly.atoms) for literal in literals(f)))
    for some in dict.fromkeys(map(tuple, (stated, cleared, facts))):
        if core := nonlinear_core(some):
            with suppress(Stuck):
                return _Elimination(scope).refute({each: facts[each] for each in core})
    return None


def _degree(poly: Poly, x: Atom) -> int:
    return int(max((dict(monomial).get(x, 0) for monomial in poly.terms), default=0))


def _coefficient(poly: Poly, x: Atom, degree: int) -> Poly:
    kept = ((monomial, c) for monomial, c in poly.terms.items() if dict(monomial).get(x, 0) == degree)
    return Poly({tuple(each for each in monomial if each[0] is not x): c for monomial, c in kept})


class _Factored(NamedTuple):
    """A polynomial as the product of one that is positive and the rest."""

    positive: Row
    rest: Poly
    unknown: list[tuple[Poly, Row | None]]  # the factors of the rest, each with the row that says it is 0, if any


class _Elimination:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.script, self.cases = scope, scope.script, 0

    def refute(self, facts: Facts) -> str:
        if tactic := absurd(linear_facts(self._with(facts))):
            return tactic
        if not (core := nonlinear_core(list(facts))):
            raise Stuck
        facts = {each: facts[each] for each in core}
        if tactic := absurd(next(products(self._with(facts), thorough=False))):
            return tactic
        for each, proof in facts.items():
            if not isinstance(each, Literal) or each.comparison == "!=":
                return self._opened({other: facts[other] for other in facts if other != each}, each, proof)
        rows = [Row(each, proof) for each, proof in facts.items() if isinstance(each, Literal)]
        if not (choices := sorted(self._choices(rows), key=lambda each: each[0])):
            if tactic := next(filter(None, map(absurd, products(self._with(facts), thorough=True))), None):
                return tactic
            raise Stuck
        return self._eliminated(rows, *choices[0][1:])

    def _with(self, facts: Facts) -> Scope:
        rows = {each: proof for each, proof in facts.items() if isinstance(each, Literal)}
        return replace(self.scope, rows=rows, clauses={each: facts[each] for each in facts if each not in rows})

    def _opened(self, others: Facts, formula: Formula, proof: str) -> str:
        if isinstance(formula, All):
            return self.refute({**others, **{part: self._have(part, [proof]) for part in formula.parts}})
        parts = formula.parts if isinstance(formula, Some) else [Literal(formula.poly * s, ">") for s in (1, -1)]
        return self._by_cases(parts, [proof], lambda case: self.refute({**others, **case}))

    def _have(self, formula: Formula, proofs: Sequence[str]) -> str:
        return self.script.have(self.scope.stated(formula), lra(proofs))

    def _by_cases(self, cases: Sequence[Formula], exhaustive: Sequence[str], refute: Callable[[Facts], str]) -> str:
        self.cases += len(cases)
        if self.cases > MAX_CASES:
            raise Stuck
        absurdities = []
        for case in cases:
            start, supposed = self.script.position, self.script.hypothesis()
            tactic = self.script.block(start, f"intros {supposed}", refute({case: supposed}))
            absurdities.append(self.script.have(node("->", self.scope.stated(case), FALSE), tactic))
        return lra([*exhaustive, *absurdities])

    def _sign(self, rows: Sequence[Row], poly: Poly) -> Row | None:
        """That the polynomial or its negative is positive, or that it is 0, if that is plain."""
        scope = self._with(dict(rows))
        for side in (poly, -poly):
            if tactic := absurd(linear_facts(scope, Literal(-side, ">="))):
                return Row(Literal(side, ">"), self.script.have(scope.stated(Literal(side, ">")), tactic))
        return next((row for row in rows if row.literal == Literal(poly, "==")), None)

    def _factored(self, rows: Sequence[Row], poly: Poly) -> _Factored:
        scale, factors = factor(poly)
        positive, rest, unknown = UNIT, ONE * (1 if scale > 0 else -1), []
        for atom, count in factors:
            if (signed := self._sign(rows, atom.poly)) and signed.literal.strict:
                positive = times(positive, power(signed, int(count)))
                rest *= 1 if signed.literal.poly == atom.poly else (-1) ** int(count)
            else:
                rest *= product([atom.poly] * int(count))
                unknown.append((atom.poly, signed))
        size = Literal(positive.literal.poly * magnitude(scale), ">")
        return _Factored(Row(size, self._have(size, [positive.proof])), rest, unknown)

    def _choices(self, rows: Sequence[Row]) -> Iterator[tuple[tuple[int, ...], Atom, list[Row]]]:
        """The unknowns that can be eliminated, each with its cost and the rows to solve for it: an equation, or all."""
        for x in sorted({atom for row in rows for atom in row.literal.poly.atoms}):
            having = [row for row in rows if x in row.literal.poly.atoms]
            linear = [row for row in having if _degree(row.literal.poly, x) == 1]
            options = [[row] for row in linear if not row.literal.is_inequality] or [having] * (linear == having)
            for solved in options:
                slopes = [_coefficient(row.literal.poly, x, 1) for row in solved]
                doubts = {each for slope in slopes for each, _ in self._factored(rows, slope).unknown}
                yield (len(doubts), len(solved), sum(slope.size for slope in slopes)), x, solved

    def _eliminated(self, rows: Sequence[Row], x: Atom, solved: Sequence[Row]) -> str:
        slopes: dict[Row, Row] = {}
        for row in solved:
            slope = _coefficient(row.literal.poly, x, 1)
            slopes[row], _, unknown = self._factored(rows, slope)
            for each, zero in unknown:
                if not zero:
                    cases = [Literal(each, ">"), Literal(-each, ">"), Literal(each, "==")]
                    return self._by_cases(cases, [], lambda case: self._in_case(rows, x, solved, case))
                level = self._sum([row, self._multiple(zero, -x.poly * _quotient(slope, each))])
                return self.refute(dict([*(other for other in rows if other != row), level]))
        others = [row for row in rows if x not in row.literal.poly.atoms]
        if not solved[0].literal.is_inequality:
            new = [self._reduced(row, x, solved[0], slopes[solved[0]]) for row in rows if row not in (*others, *solved)]
        else:
            rising = [row for row in solved if slopes[row].literal.poly == _coefficient(row.literal.poly, x, 1)]
            falling = [row for row in solved if row not in rising]
            new = [self._sum([times(slopes[b], a), times(slopes[a], b)]) for a in rising for b in falling]
        return self.refute(dict([*others, *(self._without_factors(others, row) for row in new)]))

    def _in_case(self, rows: Sequence[Row], x: Atom, solved: Sequence[Row], case: Facts) -> str:
        """A case may be absurd for a far simpler reason."""
        added = [Row(literal, proof) for literal, proof in case.items() if isinstance(literal, Literal)]
        simpler: dict[Formula, str] = dict(row for row in (*added, *rows) if x not in row.literal.poly.atoms)
        with suppress(Stuck):
            return self.refute(simpler)
        return self._eliminated([*rows, *added], x, solved)

    def _multiple(self, equation: Row, by: Poly) -> Row:
        return Row(
            Literal(equation.literal.poly * by, "=="), f"(mul_zero {show(self.scope.term(by))} {equation.proof})"
        )

    def _sum(self, rows: Sequence[Row]) -> Row:
        first, second = sorted(
            (row.literal for row in rows), key=lambda each: (not each.strict, not each.is_inequality)
        )
        literal = Literal(first.poly + second.poly, first.comparison)
        return Row(literal, self._have(literal, [row.proof for row in rows]))

    def _reduced(self, row: Row, x: Atom, equation: Row, slope: Row) -> Row:
        """The row without x, by pseudo-division."""
        side = 1 if slope.literal.poly == _coefficient(equation.literal.poly, x, 1) else -1
        while degree := _degree(row.literal.poly, x):
            lead = product([_coefficient(row.literal.poly, x, degree), *[x.poly] * (degree - 1)])
            scaled = times(slope, row) if row.literal.is_inequality else self._multiple(row, slope.literal.poly)
            row = self._sum([scaled, self._multiple(equation, lead * -side)])
        return row

    def _without_factors(self, known: Sequence[Row], row: Row) -> Row:
        """Those that are plainly not 0."""
        if not row.literal.poly.atoms:
            return row
        (size, rest, _), term = self._factored(known, row.literal.poly), self.scope.term
        identity = self.script.have(
            node("=", term(row.literal.poly), node("*", term(size.literal.poly), term(rest))), "field"
        )
        smaller = Literal(rest, row.literal.comparison)
        return Row(smaller, self._have(smaller, [row.proof, f"(same_sign {size.proof} {identity})"]))


def _quotient(poly: Poly, divisor: Poly) -> Poly:
    """By one of its factors."""
    scale, factors = factor(poly)
    return product(atom.poly for atom, count in factors for _ in range(int(count) - (atom.poly == divisor))) * scale
