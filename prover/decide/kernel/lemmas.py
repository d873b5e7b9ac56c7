"""The textbook facts about exp, log and the other functions that z3 is given in their place."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, permutations, product
from math import inf

from pacproof.prover.decide.kernel.factors import CACHED
from pacproof.prover.decide.kernel.logic import (
    TRUE,
    Formula,
    Literal,
    all_of,
    at_least_zero,
    compare,
    domain,
    implies,
    literals,
    some_of,
)
from pacproof.prover.decide.kernel.poly import ONE, PI, ZERO, Atom, Kind, Monomial, Poly, exponent_of_e
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.special import sine

MAX_FACTORS = 4  # of a product that is matched against the facts, in every way of splitting it
MAX_PAIRED = 8  # terms of one kind that are compared in pairs, a number that grows quadratically

Lemma = tuple[tuple[Poly, ...], Formula]  # true wherever the terms are defined
Pair = tuple[Poly, Poly]  # (a, exp(a)), which is also (log(u), u)
_ORIGIN = (ZERO, ONE)


def function_lemmas(formulas: Sequence[Formula], signs: Signs, linear: bool) -> list[Formula]:
    """With `linear`, only those that bring in no new products."""
    polys = [literal.poly for literal in literals(*formulas)]
    atoms = list(dict.fromkeys(atom for poly in polys for atom in poly.all_atoms))
    polys += [argument for atom in atoms for argument in atom.arguments]
    parts = dict.fromkeys(tuple(p for p in m if p[0].kind is Kind.EXP) for poly in polys for m in poly.terms)
    exps = [(exponent_of_e(part), Poly({part: 1})) for part in parts if part]
    logs = [(atom.poly, atom.argument) for atom in atoms if atom.kind is Kind.LOG]
    found = [*_exp_and_log([*exps, *logs], linear), *_others(atoms), *_monotone(atoms), *_waves(atoms, linear)]
    return [_guarded(lemma, signs) for lemma in found]


def range_lemmas(formulas: Sequence[Formula], signs: Signs) -> list[Formula]:
    """The range of each product and function value, and of each irrational coefficient."""
    monomials = dict.fromkeys(m for literal in literals(*formulas) for m in literal.poly.terms)
    monomials.update(dict.fromkeys((power,) for m in list(monomials) for power in m))
    return [
        _guarded(lemma, signs)
        for monomial in monomials
        if not _is_plain(monomial)
        for lemma in _ranges(monomial, signs)
    ]


def multiples(facts: Sequence[Literal], formulas: Sequence[Formula], signs: Signs) -> list[Formula]:
    """Facts times factors of known sign, where that gives only products that the formulas have."""
    known = dict.fromkeys(monomial for literal in literals(*formulas) for monomial in literal.poly.terms)
    cofactors: dict[Monomial, list[Monomial]] = {}
    for monomial in (m for m in known if 1 < len(m) <= MAX_FACTORS):
        for part in (part for size in range(1, len(monomial)) for part in combinations(monomial, size)):
            rest = tuple(power for power in monomial if power not in part)
            cofactors.setdefault(part, []).extend([rest] if any(atom.variables for atom, _ in rest) else [])
    found = []
    for fact in facts:
        varying = [monomial for monomial in fact.poly.terms if any(atom.variables for atom, _ in monomial)]
        for rest in cofactors.get(varying[0], ()) if varying and fact.comparison != "!=" else ():
            factor = Poly({rest: 1})
            if all(each in known for monomial in varying[1:] for each in (Poly({monomial: 1}) * factor).terms):
                sign = signs.weak_sign(factor) if fact.is_inequality else 1
                comparison = ">=" if fact.strict and not signs.strict_sign(factor) else fact.comparison
                found += [_guarded(((factor,), Literal(fact.poly * factor * sign, comparison)), signs)] if sign else []
    return found


def _is_plain(monomial: Monomial) -> bool:
    return not monomial or (len(monomial) == 1 and monomial[0][0].is_variable and monomial[0][1] == 1)


def _guarded(lemma: Lemma, signs: Signs) -> Formula:
    terms, formula = lemma
    return implies([signs.settle(condition) for poly in terms for condition in domain(poly)], formula)


def _ranges(monomial: Monomial, signs: Signs) -> Iterator[Lemma]:
    poly = Poly({monomial: 1})
    low, high, low_open, high_open = signs.monomial_range(monomial)
    if low != -inf:
        yield (poly,), _above(poly - low, low_open)
    if high != inf:
        yield (poly,), _above(-poly + high, high_open)
    if low < 0 < high and (sign := signs.weak_sign(poly)):
        yield (poly,), _above(poly * sign, bool(signs.strict_sign(poly)))
    if len(monomial) == 2 and all(atom.variables for atom, _ in monomial):  # McCormick's bounds on a product
        for first, second in product(*(_gaps((power,), signs) for power in monomial)):
            yield (poly,), _above(first * second)
    constant = tuple(power for power in monomial if not power[0].variables)
    rest = Poly({tuple(power for power in monomial if power[0].variables): 1})
    if constant and rest != ONE and (sign := signs.weak_sign(rest)):
        low, high, _, _ = signs.monomial_range(constant)
        if low != -inf and high != inf:
            yield (poly,), all_of([_above((poly - rest * low) * sign), _above((rest * high - poly) * sign)])


def _gaps(monomial: Monomial, signs: Signs) -> list[Poly]:
    """Its distance from each finite end of its range."""
    low, high, _, _ = signs.monomial_range(monomial)
    return [(Poly({monomial: 1}) - end) * side for end, side in ((low, 1), (high, -1)) if abs(end) != inf]


def _above(poly: Poly, strict: bool = False) -> Formula:
    """Unlike `compare`, this keeps a true comparison of constants, which z3 needs to be told."""
    return Literal(poly, ">" if strict else ">=")


def _exp_and_log(pairs: list[Pair], linear: bool) -> Iterator[Lemma]:
    varying = [pair for pair in pairs if pair[0].variables]
    constant = [pair for pair in pairs if not pair[0].variables]
    for pair in varying:
        yield pair, _increasing(pair, _ORIGIN)
        yield pair, _tangent(pair, _ORIGIN)
        yield pair, TRUE if linear else _tangent(_ORIGIN, pair)
    for first, second in combinations([*varying[:MAX_PAIRED], *constant[:MAX_PAIRED]], 2):
        if first[0].variables:
            yield (*first, *second), _increasing(first, second)


@lru_cache(CACHED)
def _increasing(first: Pair, second: Pair) -> Formula:
    """exp(a) - exp(b) has the sign of a - b."""
    run, rise = first[0] - second[0], first[1] - second[1]
    strictly = [all_of([compare(run * sign, ">"), _above(rise * sign, True)]) for sign in (1, -1)]
    return some_of([*strictly, all_of([compare(run, "=="), Literal(rise, "==")])])


@lru_cache(CACHED)
def _tangent(point: Pair, touch: Pair) -> Formula:
    """exp(a) >= exp(b) (1 + a - b), with equality only at a = b."""
    (a, u), (b, v) = point, touch
    return some_of([_above(u - v * (a - b + 1), True), all_of([compare(a - b, "=="), compare(u - v, "==")])])


def _others(atoms: list[Atom]) -> Iterator[Lemma]:
    for atom in atoms:
        value = atom.poly
        if atom.kind is Kind.MAX:
            gaps = [value - argument for argument in atom.arguments]
            yield (value,), all_of([*map(_above, gaps), some_of(Literal(gap, "==") for gap in gaps)])
        elif atom.kind is Kind.CEIL:
            yield (value,), all_of([_above(value - atom.argument), _above(atom.argument + 1 - value, True)])
            yield (value,), implies([compare(atom.argument, ">")], _above(value - 1))
    ceilings = [atom for atom in atoms if atom.kind is Kind.CEIL][:MAX_PAIRED]
    for first, second in permutations(ceilings, 2):
        ordered = implies([at_least_zero(first.argument - second.argument)], _above(first.poly - second.poly))
        yield (first.poly, second.poly), ordered


def _monotone(atoms: list[Atom]) -> Iterator[Lemma]:
    """arctan and erf increase, and are 0 at 0. The first stays within pi/2 of 0, and is no steeper than 1."""
    angles = [(atom.argument, atom.poly) for atom in atoms if atom.kind is Kind.ATAN]
    erfs = [(atom.argument, ONE - atom.poly) for atom in atoms if atom.kind is Kind.ERFC]
    for pairs in (angles, erfs):
        for first, second in combinations([*pairs[:MAX_PAIRED], (ZERO, ZERO)], 2):
            yield (*first, *second), _increasing(first, second)
            if pairs is angles:
                yield (*first, *second), _no_steeper(first, second)
    for _, angle in angles:
        yield (angle,), all_of(_above(PI.poly + angle * side, True) for side in (2, -2))


def _no_steeper(first: Pair, second: Pair) -> Formula:
    run, rise = first[0] - second[0], first[1] - second[1]
    return some_of(all_of([_above(run * side - rise), _above(run * side + rise)]) for side in (1, -1))


def _waves(atoms: list[Atom], linear: bool) -> Iterator[Lemma]:
    """sin and cos are no steeper than 1, and obey Pythagoras's theorem and the formulas for a sum of angles."""
    angles = list(dict.fromkeys(atom.argument for atom in atoms if atom.kind in (Kind.SIN, Kind.COS)))[:MAX_PAIRED]
    for (u, v), quarters in product(combinations([*angles, ZERO], 2), (0, 1)):
        yield (u, v), _no_steeper((u, sine(u, quarters)), (v, sine(v, quarters)))
    for u in angles:
        yield (u,), Literal(sine(u) * sine(u) + sine(u, 1) * sine(u, 1) - 1, "==")
        yield (u,), TRUE if linear else _above(sine(u, 1) + u * u * Fraction(1, 2) - 1)
    for (u, v), side in product(combinations_with_replacement(angles, 2), (1, -1)):
        if any(atom.argument in angles for atom in sine(u + v * side).atoms if atom.kind in (Kind.SIN, Kind.COS)):
            for quarters in (0, 1):
                expanded = sine(u, quarters) * sine(v, 1) + sine(u, quarters + 1) * sine(v) * side
                yield (u, v), Literal(sine(u + v * side, quarters) - expanded, "==")
