"""Steps that pool like terms of several variables into one, by Jensen's inequality."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from pacproof.prover.decide.kernel.functions import divide, power
from pacproof.prover.decide.kernel.goal import Goal, Step
from pacproof.prover.decide.kernel.jensen import jensen
from pacproof.prover.decide.kernel.logic import Literal, literals
from pacproof.prover.decide.kernel.poly import Intractable, Kind, Poly, Rational, product, term
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.search.position import radicals
from pacproof.prover.decide.search.roots import split_off

FEWEST = 3  # variables, and like terms: with fewer, derivatives do as well and lose nothing

Weighted = list[tuple[Poly, Poly]]


def poolings(goal: Goal) -> list[Step]:
    """Those that leave the shortest claim first."""
    if not (isinstance(claim := goal.claim, Literal) and len(claim.poly.variables) >= FEWEST):
        return []
    steps: list[Step] = []
    with suppress(Intractable):
        for exponent, terms in _like_terms(claim.poly, goal.facts.signs).items():
            for weighted in _weightings(exponent, terms, goal.facts.signs) if len(terms) >= FEWEST else ():
                if not any(radicals(each) for pair in weighted for each in pair):
                    steps += filter(None, [jensen(goal, exponent, weighted)])
    return sorted(steps, key=lambda step: sum(each.poly.size for each in literals(step.premises[-1].claim)))


def _like_terms(f: Poly, signs: Signs) -> dict[Rational, Weighted]:
    """By their exponent, the roots, reciprocals and logarithms that stand on the convex side."""
    curved = {a for m in f.terms for a, e in m if a.variables and a.kind is not Kind.EXP and (e % 1 or e < 0)}
    curved |= {atom for atom in f.atoms if atom.variables and atom.kind is Kind.LOG}
    found: dict[Rational, Weighted] = {}
    for part, rest in split_off(f, curved.__contains__).items():
        bent = [(atom, e) for atom, e in part if e % 1 or e < 0 or atom.kind is Kind.LOG]
        bent = [(atom, e) for atom, e in bent if not atom.is_variable] or bent
        if len(bent) != 1:
            continue
        ((atom, exponent),) = bent
        weight = rest * term(1, [each for each in part if each[0] is not atom])
        if not (sign := signs.strict_sign(weight)):
            continue
        if atom.kind is Kind.LOG and exponent == 1:
            found.setdefault(0, []).append((weight * sign, power(atom.argument, -sign)))
        elif sign == (-1 if 0 < exponent < 1 else 1):
            found.setdefault(exponent, []).append((weight * sign, atom.poly))
    return found


def _weightings(exponent: Rational, terms: Weighted, signs: Signs) -> Iterator[Weighted]:
    """The terms as they stand; then with a power of their variables as the weight, and the rest under the function."""
    yield terms
    for degree in (1, 2, 0) if abs(exponent.numerator) == 1 else ():
        weights = [power(product(x.poly for x in sorted(w.variables)), degree) for w, _ in terms]
        yield [
            (new, u * power(divide(w, new), Fraction(1, exponent), signs))
            for new, (w, u) in zip(weights, terms, strict=True)
        ]
