"""The rules for sums, products and series.

Each of these atoms has a value everywhere: a term that is undefined is left out, and a series that diverges is 0. So
a rule must show that the terms that it uses are defined, and that a series converges.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from pacproof.prover.decide.kernel.functions import Rewriter, apply, exp, log, power, repeated, variable_power
from pacproof.prover.decide.kernel.goal import Facts, Goal, Step, rewritten
from pacproof.prover.decide.kernel.limits import limit
from pacproof.prover.decide.kernel.logic import (
    TRUE,
    Formula,
    all_of,
    at_least_zero,
    compare,
    domain,
    power_domain,
)
from pacproof.prover.decide.kernel.poly import (
    INDEX,
    ONE,
    PI,
    Atom,
    Kind,
    Poly,
    Rational,
    number,
    product,
    total,
)
from pacproof.prover.decide.kernel.rules import always_defined, fresh, replaced
from pacproof.prover.decide.kernel.signs import Signs

MAX_HEAD = 8  # first terms of a known series that are taken off its total


class Value(NamedTuple):
    defined: Formula
    poly: Poly


def _value(poly: Poly, values: Mapping[Atom, Poly], signs: Signs) -> Value:
    return Value(rewritten(all_of(domain(poly)), signs, values), Rewriter(signs, values)(poly))


def term_at(atom: Atom, index: Poly, signs: Signs) -> Value:
    return _value(atom.body, {INDEX: index, **atom.parameters}, signs)


def usable(goal: Goal, atom: Atom, *kinds: Kind) -> bool:
    return atom.kind in kinds and always_defined(goal, atom) and all(end.is_integer for end in atom.limits)


def index_of(goal: Goal) -> Poly:
    return fresh(goal, Kind.INTEGER, "i").poly


def between(goal: Goal, low: Poly, high: Poly | None = None) -> Facts:
    i = index_of(goal)
    return goal.facts.plus(at_least_zero(i - low), TRUE if high is None else at_least_zero(high - i))


def _converges(atom: Atom) -> Formula:
    return compare(Atom.of(Kind.CONVERGES, *atom.arguments, body=atom.body).poly, ">")


def peel(goal: Goal, atom: Atom, count: int, last: bool = False) -> Step | None:
    """Write out the first terms, or the last."""
    if not usable(goal, atom, Kind.SUM, Kind.PRODUCT, Kind.SERIES) or count < 1 or (last and atom.kind is Kind.SERIES):
        return None
    signs, arguments, end, way = goal.facts.signs, list(atom.arguments), int(last), -1 if last else 1
    terms = [term_at(atom, arguments[end] + way * step, signs) for step in range(count)]
    enough = _converges(atom) if atom.kind is Kind.SERIES else at_least_zero(arguments[1] - arguments[0] + 1 - count)
    arguments[end] += way * count
    rest = repeated(atom.kind, atom.body, arguments, signs)
    value = (product if atom.kind is Kind.PRODUCT else total)([rest, *(term.poly for term in terms)])
    needed = Goal.of(goal.facts, all_of([enough, *(term.defined for term in terms)]))
    return Step(goal, "{0} = {1}", (atom.poly, value), (needed, replaced(goal, {atom: value})))


def product_as_sum(goal: Goal, atom: Atom) -> Step | None:
    """A product of positive terms is the exponential of the sum of their logarithms."""
    if not usable(goal, atom, Kind.PRODUCT):
        return None
    inside = between(goal, *atom.limits)
    term = term_at(atom, index_of(goal), inside.signs)
    value = exp(repeated(Kind.SUM, log(atom.body, Signs()), atom.arguments, goal.facts.signs))
    positive = Goal.of(inside, all_of([term.defined, compare(term.poly, ">")]))
    return Step(goal, "{0} = {1}", (atom.poly, value), (positive, replaced(goal, {atom: value})), ("each factor",))


def telescope(goal: Goal, weights: Mapping[Atom, Rational], potential: Poly) -> Step | None:
    """If each term is at least G(i) - G(i - 1), the sum is at least what those differences add up to.

    The sum is a combination of some with the same limits. G is a term in INDEX. For a series, its limit must be >= 0.
    """
    if not all(usable(goal, atom, Kind.SUM, Kind.SERIES) for atom in weights) or len({a.limits for a in weights}) != 1:
        return None
    (low, *high), i, signs = next(iter(weights)).limits, index_of(goal), goal.facts.signs
    if not i.variables.isdisjoint(potential.variables):
        return None
    inside = between(goal, low, *high)
    terms = {atom: term_at(atom, i, inside.signs) for atom in weights}
    here, before = (_value(potential, {INDEX: place}, inside.signs) for place in (i, i - 1))
    gap = total(terms[atom].poly * weights[atom] for atom in weights) - here.poly + before.poly
    each = all_of([*(value.defined for value in (*terms.values(), here, before)), at_least_zero(gap)])
    start = _value(potential, {INDEX: low - 1}, signs)
    bound = total(atom.poly * weights[atom] for atom in weights) + start.poly
    if high:
        end = _value(potential, {INDEX: high[0]}, signs)
        ends, bound = [at_least_zero(high[0] - low + 1), end.defined], bound - end.poly
    else:
        ends = [*map(_converges, weights), limit(potential, INDEX, None, -1, goal.facts, strict=False)]
    premises = (
        Goal.of(goal.facts, all_of([start.defined, *ends])),
        Goal.of(inside, each),
        Goal.of(goal.facts.plus(at_least_zero(bound)), goal.claim),
    )
    reason = "compare each term with the difference of {0} between {1} - 1 and {1}, and add up"
    return Step(goal, reason, (here.poly, i), premises, ("at the ends", "each term"))


def decays(goal: Goal, atom: Atom, exponent: Poly) -> Step | None:
    """A series converges if its terms are O(1/i^p), for some p > 1."""
    i = index_of(goal)
    if not usable(goal, atom, Kind.CONVERGES) or not i.variables.isdisjoint(exponent.variables):
        return None
    signs = between(goal, ONE).signs
    scaled = term_at(atom, i, signs).poly * variable_power(i, exponent, signs)
    bounded = [limit(scaled * side + 1, i.atoms[0], None, -1, goal.facts, strict=False) for side in (1, -1)]
    needed = Goal.of(goal.facts, all_of([*domain(exponent), compare(exponent - 1, ">"), *bounded]))
    return Step(goal, "its terms are O(1/{0}^({1}))", (i, exponent), (needed, replaced(goal, {atom: ONE})))


class Known(NamedTuple):
    """A sum whose value is known, and which converges absolutely, where the conditions hold."""

    term: Poly
    first: int
    last: Poly | None
    total: Poly
    conditions: Sequence[Formula] = ()


def known_series(name: str, parameters: Sequence[Poly], i: Poly, signs: Signs) -> Known:
    """`signs` may know the range of i."""

    def over_factorial(u: Poly) -> Poly:
        return power(apply(Kind.FACTORIAL, [u], signs), -1)

    match name, parameters:
        case "binomial", (x, y, m) if m.is_integer:
            ways = apply(Kind.FACTORIAL, [m], signs) * over_factorial(i) * over_factorial(m - i)
            term = ways * variable_power(x, i, signs) * variable_power(y, m - i, signs)
            return Known(term, 0, m, variable_power(x + y, m, signs), [at_least_zero(m), power_domain(x + y, m)])
        case "exponential", (x,):
            return Known(variable_power(x, i, signs) * over_factorial(i), 0, None, exp(x))
        case "geometric", (x,):
            small = [compare(x * side + 1, ">") for side in (1, -1)]
            return Known(variable_power(x, i, signs), 0, None, power(-x + 1, -1), small)
        case "Basel", ():
            return Known(power(i, -2), 1, None, PI.poly * PI.poly * Fraction(1, 6))
    raise ValueError(f"there is no {name} series with these parameters")


def compare_series(goal: Goal, atom: Atom, side: int, scale: Poly, name: str, *parameters: Poly) -> Step | None:
    """A sum is at most a multiple of a known one, if each term is and the known one's other terms are not negative.

    With side -1, it is at least that multiple. A series converges if its terms are those of the multiple.
    """
    i, signs, given = index_of(goal), goal.facts.signs, (scale, *parameters)
    if not usable(goal, atom, Kind.SUM, Kind.SERIES, Kind.CONVERGES) or any(i.variables & p.variables for p in given):
        return None
    (low, *high), known = atom.limits, known_series(name, parameters, i, signs)
    if side not in (1, -1) or (known.last is not None and not high):
        return None
    needed = [*(c for poly in given for c in domain(poly)), *known.conditions, at_least_zero(low - known.first)]
    needed += [at_least_zero(known.last - high[0])] if known.last is not None else []
    needed += [at_least_zero(high[0] - low + 1)] if high else [_converges(atom)] * (atom.kind is Kind.SERIES)
    inside = between(goal, low, *high)
    term = term_at(atom, i, inside.signs)
    gap = (known_series(name, parameters, i, inside.signs).term * scale - term.poly) * side
    each = Goal.of(inside, all_of([term.defined, compare(gap, "==" if atom.kind is Kind.CONVERGES else ">=")]))
    premises = [Goal.of(goal.facts, all_of(needed)), each]
    reason = f"compare each term with {{0}}, as in the {name} series"
    if atom.kind is Kind.CONVERGES:
        return Step(goal, reason, (known.term * scale,), (*premises, replaced(goal, {atom: ONE})))
    outside, whole = [between(goal, high[0] + 1, known.last)] if high else [], known.total
    if isinstance(start := low.rational, int) and start - known.first <= MAX_HEAD:
        whole -= total(known_series(name, parameters, number(n), signs).term for n in range(known.first, start))
    else:
        outside.append(between(goal, number(known.first), low - 1))
    premises += [Goal.of(facts, at_least_zero(known.term * scale * side)) for facts in outside]
    premises.append(Goal.of(goal.facts.plus(at_least_zero((whole * scale - atom.poly) * side)), goal.claim))
    return Step(goal, reason, (known.term * scale,), tuple(premises))
