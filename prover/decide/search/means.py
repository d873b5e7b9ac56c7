"""Steps that pool like terms of several variables into one, by Jensen's inequality."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from pacproof.prover.decide.kernel.functions import divide, power
from pacproof.prover.decide.kernel.goal import Goal, Step
from pacproof.prover.decide.kernel.jensen import jensen
from pacproof.prover.decide.kernel.logic import Literal, literals
from pacproof.prover.decide.kernel.poly import ONE, Atom, Intractable, Kind, Poly, Rational, product
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.search.roots import split_off

FEWEST = 3  # variables, and like terms: with fewer, derivatives do as well and lose nothing

Weighted = list[tuple[Poly, Poly]]


def poolings(goal: Goal) -> list[Step]:
    """Those that leave the shortest claim first."""
    return sorted(_poolings(goal), key=lambda step: sum(each.poly.size for each in literals(step.premises[-1].claim)))


def _poolings(goal: Goal) -> Iterator[Step]:
    if not (isinstance(claim := goal.claim, Literal) and len(claim.poly.variables) >= FEWEST):
        return
    for exponent, terms in _like_terms(claim.poly, goal.facts.signs).items():
        for weighted in _weightings(exponent, terms, goal.facts.signs) if len(terms) >= FEWEST else ():
            with suppress(Intractable):
                yield from filter(None, [jensen(goal, exponent, weighted)])


def _like_terms(f: Poly, signs: Signs) -> dict[Rational, Weighted]:
    """By their exponent, the roots, reciprocals and logarithms that stand on the convex side."""

    def is_curved(atom: Atom) -> bool:
        rooted = any(e % 1 or e < 0 for monomial in f.terms for each, e in monomial if each is atom)
        return bool(atom.variables) and (atom.kind is Kind.LOG or (rooted and atom.kind in (Kind.BASE, Kind.REAL)))

    found: dict[Rational, Weighted] = {}
    for part, weight in split_off(f, is_curved).items():
        for atom, power_of in part:
            logged = atom.kind is Kind.LOG
            if (logged and power_of != 1) or not (logged or power_of < 0 or power_of % 1):
                continue
            if atom.is_variable and any(not other.is_variable for other, _ in part):
                continue
            w = weight * Poly({tuple(each for each in part if each[0] is not atom): 1})
            exponent, u, sign = 0 if logged else power_of, atom.argument if logged else atom.poly, signs.strict_sign(w)
            if sign and logged:
                found.setdefault(0, []).append((w * sign, power(u, -sign)))
            elif sign == (-1 if 0 < exponent < 1 else 1):
                found.setdefault(exponent, []).append((w * sign, u))
    return found


def _weightings(exponent: Rational, terms: Weighted, signs: Signs) -> Iterator[Weighted]:
    """The terms as they stand; then with a power of their variables as the weight, and the rest under the function."""
    yield terms
    for degree in (1, 2, 0) if exponent and exponent.numerator in (1, -1) else ():
        with suppress(Intractable):
            weights = [power(product(x.poly for x in sorted(w.variables)), degree) if degree else ONE for w, _ in terms]
            yield [
                (new, u * power(divide(w, new), Fraction(1, exponent), signs))
                for new, (w, u) in zip(weights, terms, strict=True)
            ]
