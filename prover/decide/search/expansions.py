"""Recognising a sum as the first terms of the expansion of a function."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, product
from math import isqrt

from pacproof.prover.decide.kernel import sums, taylor
from pacproof.prover.decide.kernel.functions import divide
from pacproof.prover.decide.kernel.goal import Goal, Step
from pacproof.prover.decide.kernel.logic import atoms_of
from pacproof.prover.decide.kernel.poly import INDEX, PI, Atom, Intractable, Kind, Poly, number, term
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.search.position import FUNCTIONS

MAX_SKIPPED = 2  # first terms of an expansion that a sum may leave out
COMPARED = 4  # terms that must match before the kernel is asked


def expansions(goal: Goal) -> Iterator[Step]:
    """Of a finite sum, only beside a function or a constant that it could be near."""
    atoms = atoms_of(goal.claim)
    near = any(each.kind in FUNCTIONS or each is PI for each in atoms)
    for atom in atoms:
        suits = atom.kind in (Kind.SERIES, Kind.CONVERGES) or (near and atom.kind is Kind.SUM)
        if suits and not atom.limits[0].variables:
            with suppress(Intractable):
                yield from filter(None, [_expanded(goal, atom)])


def _expanded(goal: Goal, atom: Atom) -> Step | None:
    signs = goal.facts.signs
    terms = [sums.term_at(atom, atom.limits[0] + j, signs).poly for j in range(COMPARED)]
    for name, skipped in product(taylor.FUNCTIONS, range(MAX_SKIPPED + 1)):
        if (x := _argument(terms, name, skipped)) is not None:
            scale = divide(terms[0], taylor.expansion(name, x, number(skipped), signs).term)
            return taylor.taylor(goal, atom, name, x, scale, skipped)
    return None


def _argument(terms: list[Poly], name: str, skipped: int) -> Poly | None:
    """The x, if any, at which the expansion has these terms, up to a factor."""
    shapes = [taylor.expansion(name, INDEX.poly, number(skipped + j), Signs()).term for j in range(len(terms))]
    powers = [divide(each, number(*shape.terms.values())) for each, shape in zip(terms, shapes, strict=True)]
    ratio, *others = {divide(later, earlier) for earlier, later in pairwise(powers)}
    if others or len(ratio.terms) != 1:
        return None
    if divide(shapes[1], shapes[0]).terms.keys() == INDEX.poly.terms.keys():
        return ratio
    ((monomial, coefficient),) = ratio.terms.items()
    root = Fraction(isqrt(abs(coefficient.numerator)), isqrt(coefficient.denominator))
    is_square = root**2 == coefficient and all(exponent % 2 == 0 for _, exponent in monomial)
    return term(root, [(atom, exponent // 2) for atom, exponent in monomial]) if is_square else None
