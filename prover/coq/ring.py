"""Identities between polynomials in the unknowns, given the relations that define inverses and roots."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from pacproof.prover.coq.scope import Normal, Relation, Scope, Stuck
from pacproof.prover.coq.syntax import Expr, Node, chained, node, raised, show
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.factors import factor
from pacproof.prover.decide.kernel.logic import Literal
from pacproof.prover.decide.kernel.poly import ZERO, Atom, Monomial, Poly, number, product, term, total

_OPERATIONS = {("+", 2): "Rplus", ("-", 2): "Rminus", ("*", 2): "Rmult", ("-", 1): "Ropp"}


class Factored(NamedTuple):
    coefficient: Fraction
    powers: dict[Poly, int]


def expand(scope: Scope, whole: Expr, function: Callable[[Node], Normal] | None = None) -> Normal:
    """The normal form. `function` gives that of each part which is no polynomial and has not been met before."""

    def visit(part: Expr) -> tuple[Poly, str]:
        """The proof is empty if the part is left as it is."""
        if isinstance(part, Fraction):
            return number(part), ""
        if part.head == "/" and len(part.arguments) == 2:
            return visit(node("*", part.arguments[0], node("/", part.arguments[1])))
        if part.head == "^":
            (base, proof), count = visit(part.arguments[0]), part.arguments[1]
            assert isinstance(count, Fraction)
            return product([base] * count.numerator), proof and f"(pow_equal {count} {proof})"
        if operation := _OPERATIONS.get((part.head, len(part.arguments))):
            polys, proofs = zip(*map(visit, part.arguments), strict=True)
            each = " ".join(p or f"(eq_refl {show(a)})" for p, a in zip(proofs, part.arguments, strict=True))
            proof = f"(f_equal{'2' * (len(polys) - 1)} {operation} {each})" if any(proofs) else ""
            if part.head == "-":
                return total(polys[:-1]) - polys[-1], proof
            return (total if part.head == "+" else product)(polys), proof
        if not part.arguments:
            scope.unknown(part)
        if part not in scope.normals:
            assert function
            scope.normals[part] = function(part)
        found = scope.normals[part]
        return found.poly, "" if scope.term(found.poly) == part else found.proof

    if whole not in scope.normals:
        poly, congruence = visit(whole)
        poly, steps = _reduced(scope, poly)
        if scope.term(poly) == whole:
            return Normal(poly, f"(eq_refl {show(whole)})")
        tactics = [f"refine (eq_trans {congruence} _)"] * bool(congruence) + [*steps, "field"]
        if whole not in scope.normals:
            scope.normals[whole] = Normal(
                poly, scope.script.have(node("=", whole, scope.term(poly)), "; ".join(tactics))
            )
    return scope.normals[whole]


def quotient(top: Monomial, bottom: Monomial) -> Monomial | None:
    left = dict(top)
    for atom, exponent in bottom:
        left[atom] = left.get(atom, 0) - exponent
        if left[atom] < 0:
            return None
    return tuple(power for power in left.items() if power[1])


def relate(scope: Scope, atom: Atom, poly: Poly, tactic: str) -> None:
    """Record that `poly`, which defines `atom`, is 0."""

    def order(monomial: Monomial) -> tuple[object, ...]:
        exponents = dict(monomial)
        return exponents.get(atom, 0), *(exponents.get(other, 0) for other in poly.atoms)

    scope.relations[atom] = Relation(poly, max(poly.terms, key=order), scope.add_row(Literal(poly, "=="), tactic))


def _reduced(scope: Scope, poly: Poly) -> tuple[Poly, list[str]]:
    steps = []
    for atom in reversed(scope.relations):
        relation, cofactor = scope.relations[atom], ZERO
        while atom in poly.atoms:
            seconds_left()
            shares = ((quotient(monomial, relation.leading), c) for monomial, c in poly.terms.items())
            share = Poly({rest: c for rest, c in shares if rest is not None})
            if not share.terms:
                break
            share *= Fraction(1) / relation.poly.terms[relation.leading]
            poly, cofactor = poly - share * relation.poly, cofactor + share
        if cofactor.terms:
            steps.append(f"refine (modulo {show(scope.term(cofactor))} {relation.proof} _)")
    return poly, steps


def _last_inverse(scope: Scope, poly: Poly) -> tuple[Atom, int] | None:
    inverses = [atom for atom, unknown in scope.unknowns.items() if unknown.head == "inverse" and atom in poly.atoms]
    return (inverses[-1], int(max(dict(m).get(inverses[-1], 0) for m in poly.terms))) if inverses else None


def equal(scope: Scope, left: Expr, right: Expr, function: Callable[[Node], Normal] | None = None) -> str:
    """The proof of an identity, by clearing one denominator after another."""
    if left == right:
        return f"(eq_refl {show(left)})"
    proof = _vanishes(scope, expand(scope, node("-", left, right), function))
    return f"(Rminus_diag_uniq {show(left)} {show(right)} {proof})"


def _vanishes(scope: Scope, found: Normal) -> str:
    if not found.poly.terms:
        return found.proof
    if not (inverse := _last_inverse(scope, found.poly)):
        raise Stuck
    divisor, count = scope.operands[inverse[0]], inverse[1]
    cleared = expand(scope, node("*", scope.term(found.poly), node("^", scope.term(divisor), count)))
    return f"(cancel {count} {scope.rows[Literal(divisor, '!=')]} {found.proof} {_vanishes(scope, cleared)})"


def factored(scope: Scope, poly: Poly) -> Factored:
    """Over a common denominator. A root's base counts as a power of that root, so that x - sqrt(x) has factors."""
    powers: dict[Poly, int] = {}
    while found := _last_inverse(scope, poly):
        divisor = scope.operands[found[0]]
        powers[divisor] = powers.get(divisor, 0) - found[1]
        poly = _reduced(scope, product([poly, *[divisor] * found[1]]))[0]
    for atom in dict.fromkeys(atom for each in (poly, *powers) for atom in each.atoms):
        base = scope.operands.get(atom, ZERO)
        if scope.unknowns[atom].head == "root" and len(base.atoms) == 1 and base == base.atoms[0].poly:
            degree = scope.relations[atom].leading[0][1]
            poly = total(
                term(c, [(atom, e * degree) if a is base.atoms[0] else (a, e) for a, e in monomial])
                for monomial, c in poly.terms.items()
            )
    coefficient, parts = factor(poly)
    for atom, exponent in parts:
        part = _reduced(scope, atom.poly)[0]
        powers[part] = powers.get(part, 0) + int(exponent)
    return Factored(Fraction(coefficient), {part: count for part, count in powers.items() if count and coefficient})


def power_of(scope: Scope, base: Poly, count: int) -> Expr:
    """For a negative count, the inverse of `base` must be among the unknowns."""
    return raised(scope.term(base) if count > 0 else node("inverse", scope.term(base)), abs(count))


def multiplied(scope: Scope, coefficient: Fraction, powers: dict[Poly, int]) -> Expr:
    return chained("*", [coefficient, *(power_of(scope, base, count) for base, count in powers.items() if count)])


def whole(scope: Scope, poly: Poly) -> str | None:
    """The proof that a polynomial is a whole number, if its form shows that."""
    if any(c.denominator != 1 for c in poly.terms.values()) or not scope.wholes.keys() >= set(poly.atoms):
        return None
    proof = "(whole_number 0)"
    for monomial, coefficient in poly.terms.items():
        summand = f"(whole_number ({coefficient}))"
        for atom in (atom for atom, exponent in monomial for _ in range(int(exponent))):
            summand = f"(whole_mul {summand} {scope.wholes[atom]})"
        proof = f"(whole_add {proof} {summand})"
    return scope.script.have(node("whole", scope.term(poly)), f"apply (whole_equal {proof}); ring")
