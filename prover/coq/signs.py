"""The signs of polynomials: by linear arithmetic, by products of what is known, and by their factors."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from math import floor

from pacproof.prover.coq import ring
from pacproof.prover.coq.linear import contradiction
from pacproof.prover.coq.products import UNIT, Row, known_sign, power, products, signs_of_monomials, square, times
from pacproof.prover.coq.scope import Scope, Stuck
from pacproof.prover.coq.script import lra
from pacproof.prover.coq.syntax import node, show
from pacproof.prover.decide.kernel.factors import content
from pacproof.prover.decide.kernel.logic import All, Formula, Literal, Some, negation
from pacproof.prover.decide.kernel.poly import ONE, Poly, product

# How a comparison follows from the absurdity of its opposite.
BY_CONTRADICTION = {"<": "apply Rnot_le_lt; ", "<=": "apply Rnot_lt_le; ", "=": "apply not_apart; ", "<>": ""}


def linear_facts(scope: Scope, *more: Formula) -> dict[Formula, str]:
    """The formulas in `more` stand for the goal, so they need no proof."""
    facts = scope.facts | dict.fromkeys(more, "I")
    return signs_of_monomials(scope, facts) | facts


def absurd(facts: Mapping[Formula, str]) -> str | None:
    """A tactic that closes any goal, if the facts contradict each other."""
    core = contradiction(facts)
    return None if core is None else lra(core)


def derive(scope: Scope, literal: Literal, nonlinear: bool = False) -> str | None:
    """The proof of a literal, which becomes a row."""
    if literal in scope.rows:
        return scope.rows[literal]
    if (value := literal.poly.rational) is not None:
        holds = {">": value > 0, ">=": value >= 0, "==": value == 0, "!=": value != 0}[literal.comparison]
        return scope.script.have(scope.stated(literal), lra([])) if holds else None
    if not scope.first_time(literal, nonlinear, len(scope.rows), len(scope.clauses)):
        return None
    denied = negation(literal)
    assert isinstance(denied, Literal)
    if tactic := absurd(linear_facts(scope, denied)):
        return scope.add_row(literal, tactic)
    if not nonlinear:
        return None
    inner, start = scope.fork(), scope.script.position
    supposed = scope.script.hypothesis()
    inner.add_row(denied, lra([supposed]))
    clear_factors(inner, denied, nonlinear=False)
    if tactic := absurd(linear_facts(inner)) or absurd(next(products(inner, thorough=False))):
        opening = f"{BY_CONTRADICTION[scope.stated(literal).head]}intros {supposed}"
        return scope.add_row(literal, scope.script.block(start, opening, tactic))
    return None


def sign(scope: Scope, poly: Poly, nonlinear: bool = False) -> Row | None:
    """That the polynomial or its negative is positive or, failing that, at least 0."""
    found = known_sign(scope, poly)
    if found and found.literal.strict:
        return found
    for effort in (False, True)[: 1 + nonlinear]:
        for side in [found.literal.poly] if found else [poly, -poly]:
            if proof := derive(scope, Literal(side, ">="), effort):
                found = Row(Literal(side, ">="), proof)
                if proof := derive(scope, Literal(side, ">"), effort):
                    return Row(Literal(side, ">"), proof)
                break
    return found


def sign_unknowns(scope: Scope, again: bool = False) -> None:
    for atom in list(scope.unknowns):
        if scope.first_time("sign", atom, len(scope.given)) or again:
            sign(scope, atom.poly)


def nonzero_factors(scope: Scope, poly: Poly, proof: str) -> ring.Factored:
    """The factors of a polynomial that `proof` shows not to be 0. That none of them is 0 becomes a row."""
    coefficient, powers = found = ring.factored(scope, poly)
    if not coefficient:  # the scope is contradictory
        raise Stuck
    for base, count in powers.items():
        if count > 0 and Literal(base, "!=") not in scope.rows:
            rest = ring.multiplied(scope, coefficient, powers | {base: count - 1})
            identity = ring.equal(scope, scope.term(poly), node("*", scope.term(base), rest))
            scope.add_row(Literal(base, "!="), f"exact (factor_nonzero {proof} {identity})")
    return found


def clear_factors(scope: Scope, literal: Literal, nonlinear: bool) -> None:
    """Add what a row says without its denominators and its factors of known sign."""
    coefficient, powers = ring.factored(scope, literal.poly)
    if list(powers.values()) in ([], [1]):
        _round(scope, literal)
        return
    with suppress(Stuck):
        if literal.comparison in (">", "!="):
            nonzero = scope.script.have(scope.stated(Literal(literal.poly, "!=")), lra([scope.rows[literal]]))
            nonzero_factors(scope, literal.poly, nonzero)
        known, unknown = UNIT, []
        for base, count in sorted(powers.items(), key=lambda each: each[0].size):
            factor, row = base, sign(scope, base, nonlinear)
            if not row:
                derive(scope, Literal(base, "!="))  # which makes its square positive
            if count < 0:
                factor = scope.unknown(node("inverse", scope.term(base))).poly
                scope.add_row(Literal(factor, "!="), f"exact (inverse_nonzero {scope.rows[Literal(base, '!=')]})")
                row = row and sign(scope, factor)
            if row:
                known = times(known, power(row, abs(count)))
                coefficient *= 1 if row.literal.poly == factor else (-1) ** abs(count)
            else:  # b^3 is b^2 b, and 1/b is (1/b)^2 b
                known = times(known, power(square(scope, factor), abs(count // 2)))
                unknown += [base] * (count % 2)
        _without(scope, literal, known, [unknown[0] * coefficient, *unknown[1:]] if unknown else [ONE * coefficient])


def _without(scope: Scope, literal: Literal, known: Row, unknown: list[Poly]) -> None:
    """The row's polynomial is the product of that of `known` and those that are `unknown`."""
    core = product(unknown)
    proof = scope.script.have(scope.stated(known.literal), lra([known.proof]))
    if known.literal.strict or literal.comparison in (">", "!="):
        lemma = "same_sign" if known.literal.strict else "same_sign_or_zero"
        signs = f"({lemma} {proof} {_is_product(scope, literal.poly, known.literal.poly, core)})"
        scope.add_row(cleared := Literal(core, literal.comparison), lra([scope.rows[literal], signs]))
        _round(scope, cleared)
    else:
        scope.rows.setdefault(known.literal, proof)
        _product_signs(scope, literal.poly, known.literal.poly, core)
    for place, first in enumerate(unknown[:-1]):
        _product_signs(scope, product(unknown[place:]), first, product(unknown[place + 1 :]))


def _is_product(scope: Scope, whole: Poly, left: Poly, right: Poly) -> str:
    return ring.equal(scope, scope.term(whole), node("*", scope.term(left), scope.term(right)))


def _product_signs(scope: Scope, whole: Poly, left: Poly, right: Poly) -> None:
    def above(*polys: Poly) -> All:
        return All(tuple(Literal(poly, ">") for poly in polys))

    zero = All((Literal(whole, "=="), Some((Literal(left, "=="), Literal(right, "==")))))
    cases = [above(left * a, right * b, whole * (a * b)) for a in (1, -1) for b in (1, -1)]
    scope.clauses[Some((zero, *cases))] = f"(product_sign {_is_product(scope, whole, left, right)})"


def _round(scope: Scope, literal: Literal) -> None:
    """Whole numbers have gaps: 2n > 1 gives n >= 1."""
    varying = literal.poly - literal.poly.terms.get((), 0)
    if varying.terms and literal.comparison != "!=":
        scale = 1 / content(varying)
        offset = Fraction(-literal.poly.terms.get((), 0) * scale)
        if (literal.strict or offset.denominator > 1) and (gap := whole_gap(scope, varying * scale, floor(offset))):
            rounded = Literal(varying * scale - floor(offset) - ONE, ">=")
            scope.add_row(rounded, lra([scope.rows[literal], gap]))


def whole_gap(scope: Scope, poly: Poly, below: int) -> str | None:
    """The proof that a whole polynomial is at most `below` or at least 1 more."""
    proof = ring.whole(scope, poly)
    return proof and f"(whole_gap {show(Fraction(below))} {proof})"
