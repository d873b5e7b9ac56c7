"""Steps that replace a sum, a product or a series by its bounds."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial

from pacproof.prover.decide.kernel import rules, sums
from pacproof.prover.decide.kernel.functions import Rewriter, derivative, divide, exp, log, variable_power
from pacproof.prover.decide.kernel.goal import Facts, Goal, rewritten
from pacproof.prover.decide.kernel.logic import FALSE, Literal, atoms_of, literals
from pacproof.prover.decide.kernel.poly import (
    INDEX,
    ONE,
    ZERO,
    Atom,
    Intractable,
    Kind,
    Poly,
    Rational,
    as_atom,
    exponent_of_e,
    number,
    product,
    total,
)
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.search.antiderivatives import antiderivative, antidifference
from pacproof.prover.decide.search.position import Chain, Move, chain, points_of, then
from pacproof.prover.decide.search.roots import coefficients

HEADS = (1, 2, 4, 12, 40)  # first terms that are written out, since an integral is least like the sum there
HALF = Fraction(1, 2)

Match = tuple[Poly, str, tuple[Poly, ...]]  # a multiple, and the name and parameters of a known series


def closed_forms(goal: Goal, atom: Atom) -> Iterator[Move]:
    """Bounds that may be exact, and those from a known series."""
    term, i, signs = _summand(goal, atom)
    if atom.kind is Kind.CONVERGES:
        exponents = [number(2), number(Fraction(21, 20))]
        exponents += [(ONE - each) * HALF for monomial in term.terms for each in _powers_of(i, exponent_of_e(monomial))]
        yield from (Move(0, then((), sums.decays, goal, atom, exponent)) for exponent in exponents)
    if atom.kind is not Kind.PRODUCT:
        for side in _sides(goal, atom):
            for arguments in _matches(term, i, signs):
                yield Move(0, partial(_by_series, goal, atom, side, arguments))
    for weights in _combinations(goal, atom):
        combined = sum((_summand(goal, each)[0] * weight for each, weight in weights.items()), ZERO)
        if (exact := antidifference(combined, i, signs)) is not None:
            yield Move(0, partial(_exactly, goal, weights, exact, i))
            break
    if atom.kind in (Kind.SUM, Kind.SERIES) and 1 in _sides(goal, atom):
        yield from (Move(0, partial(_by_series, goal, atom, 1, each)) for each in _tilted(goal, atom))
    for power in term.all_atoms:
        if power.kind is Kind.POW and i not in (base := power.argument).variables and base.variables:
            yield Move(0, then((), rules.split, goal, Literal(base * (signs.weak_sign(base) or 1), ">")))


def estimates(goal: Goal, atom: Atom) -> Iterator[Move]:
    """Bounds that lose something, the crudest first."""
    if atom.kind is Kind.PRODUCT:
        yield Move(0, then((), sums.product_as_sum, goal, atom))
    if atom.kind not in (Kind.SUM, Kind.SERIES):
        return
    for arguments in _near_matches(goal, atom):
        yield from (Move(0, partial(_by_series, goal, atom, side, arguments)) for side in _sides(goal, atom))
    yield from _by_comparison((), goal, atom)
    for count in HEADS if all(each.kind is not Kind.FACTORIAL for each in atom.body.atoms) else HEADS[:1]:
        start: Chain = ()
        if atom.kind is Kind.SUM and goal.facts.signs.weak_sign(spare := _length(atom) - count) <= 0:
            start = (rules.split(goal, Literal(-spare, ">")),)
        with suppress(Intractable):
            if step := sums.peel(start[0].premises[-1] if start else goal, atom, count):
                rest = step.premises[-1]
                for later in (each for each in atoms_of(rest.claim) if each.body == atom.body):
                    yield from _by_comparison((*start, step), rest, later)


def approximation(facts: Facts) -> Facts | None:
    """With a closed form or an integral in place of each long sum. It is only a guide to where a witness may be."""
    goal, values, long = Goal(facts, FALSE), {}, []
    for atom in atoms_of(*facts.formulas):
        if atom.kind is Kind.CONVERGES:
            values[atom] = ONE
        elif atom.kind in (Kind.SUM, Kind.SERIES):
            if (value := _approximate(goal, atom)) is None:
                return None
            values[atom] = value
            long += [Literal(_length(atom) - HEADS[-2], ">")] if atom.kind is Kind.SUM else []
    return Facts.of([*long, *(rewritten(fact, facts.signs, values) for fact in facts.formulas)]) if values else None


def _approximate(goal: Goal, atom: Atom) -> Poly | None:
    """The potential of a series is taken to vanish at infinity."""
    term, i, signs = _summand(goal, atom)
    low, *high = atom.limits
    head = 0
    if (potential := antidifference(term, i, signs)) is None:
        if (integral := antiderivative(term, i, signs)) is None:
            return None
        head, potential = HEADS[-2], integral + term * HALF + derivative(term, i) * Fraction(1, 12)
    parts = [(term, low + n) for n in range(head)] + [(-potential, low + head - 1)] + [(potential, end) for end in high]
    return total(Rewriter(goal.facts.signs, {i: place})(poly) for poly, place in parts)


def _length(atom: Atom) -> Poly:
    low, high = atom.limits
    return high - low + 1


def _summand(goal: Goal, atom: Atom) -> tuple[Poly, Atom, Signs]:
    i, signs = sums.index_of(goal), sums.between(goal, *atom.limits).signs
    return sums.term_at(atom, i, signs).poly, as_atom(i), signs


def _powers_of(i: Atom, exponent: Poly) -> list[Poly]:
    """Each p such that exp(exponent) has a factor like i^p."""
    logs = (atom for atom in exponent.atoms if atom.kind is Kind.LOG and i in atom.variables)
    return [p for atom in logs if (p := coefficients(exponent, atom).get(1)) and i not in p.variables]


def _sides(goal: Goal, atom: Atom) -> tuple[int, ...]:
    """1 if the claim needs an upper bound on the atom, and -1 if a lower."""
    if isinstance(goal.claim, Literal) and (groups := coefficients(goal.claim.poly, atom)).keys() <= {0, 1}:
        signs = set(points_of(goal).signs(groups.get(1, ZERO))) - {0}
        if len(signs) == 1:
            return (-int(signs.pop()),)
    return 1, -1


def _combinations(goal: Goal, atom: Atom) -> Iterator[Mapping[Atom, Rational]]:
    """Multiples of sums, of which the claim needs a lower bound."""
    if atom.kind not in (Kind.SUM, Kind.SERIES):
        return
    for literal in literals(goal.claim):
        alike = [a for a in literal.poly.atoms if a.kind is atom.kind and a.limits == atom.limits]
        weights = {a: weight for a in alike if (weight := literal.poly.terms.get(((a, 1),)))}
        yield from [weights] if len(weights) > 1 else []
    yield from ({atom: -side} for side in _sides(goal, atom))


def _by_comparison(start: Chain, goal: Goal, atom: Atom) -> Iterator[Move]:
    for weights in _combinations(goal, atom):
        _, i, signs = _summand(goal, atom)
        term = sum((_summand(goal, each)[0] * weight for each, weight in weights.items()), ZERO)
        for potential in _potentials(term, i, atom.limits, signs):
            yield Move(0, partial(_by_telescope, start, goal, weights, potential, i))


def _potentials(term: Poly, i: Atom, limits: tuple[Poly, ...], signs: Signs) -> Iterator[Poly]:
    def at(poly: Poly, place: Poly) -> Poly:
        return Rewriter(signs, {i: place})(poly)

    yield ZERO
    for end in limits if len(limits) > 1 else ():  # no term is beyond the first or the last
        with suppress(Intractable):
            yield at(term, end) * i.poly
    for like in _likenesses(term, i, signs):
        with suppress(Intractable):
            if like != term and (exact := antidifference(like, i, signs)) is not None:
                yield exact
            elif (integral := antiderivative(like, i, signs)) is not None:
                yield from (at(integral, i.poly + shift) for shift in (0, 1, HALF))
                yield integral + like * HALF  # the trapezoid rule, and then Euler and Maclaurin's correction
                yield integral + like * HALF + derivative(like, i) * Fraction(1, 12)
                return
    if any(atom.kind is not Kind.EXP and i in atom.variables for atom in term.atoms if atom is not i):
        return
    with suppress(Intractable):  # the geometric series that starts alike
        first = at(term, limits[0])
        ratio = divide(at(term, limits[0] + 1), first)
        yield divide(first * exp((i.poly - limits[0] + 1) * log(ratio, signs)), ratio - 1)


def _likenesses(term: Poly, i: Atom, signs: Signs) -> Iterator[Poly]:
    """The term; then with log(1 + u) as u; then with only the leading part of each divisor."""
    yield term
    with suppress(Intractable):
        if any(atom.kind is Kind.LOG for atom in term.atoms):
            yield from ((exp(term * side) - 1) * side for side in (1, -1))
        divisors = [atom for atom in term.atoms if atom.kind is Kind.BASE and i in atom.variables]
        leading = {a: max(a.argument.summands(), key=lambda s: (s.size, max(coefficients(s, i)))) for a in divisors}
        yield from [Rewriter(signs, leading)(term)] if leading else []


def _by_telescope(start: Chain, goal: Goal, weights: Mapping[Atom, Rational], potential: Poly, i: Atom) -> Chain | None:
    step = sums.telescope(goal, weights, Rewriter(Signs(), {i: INDEX.poly})(potential))
    return chain(*start, step, rules.generalise(step.premises[-1], *weights)) if step else None


def _exactly(goal: Goal, weights: Mapping[Atom, Rational], potential: Poly, i: Atom) -> Chain | None:
    step = sums.telescope(goal, weights, Rewriter(Signs(), {i: INDEX.poly})(potential))
    opposite = {atom: -weight for atom, weight in weights.items()}
    return _by_telescope((step,), step.premises[-1], opposite, -potential, i) if step else None


def _by_series(goal: Goal, atom: Atom, side: int, arguments: Match) -> Chain | None:
    scale, name, parameters = arguments
    step = sums.compare_series(goal, atom, side, scale, name, *parameters)
    if step is None or atom.kind is Kind.CONVERGES:
        return chain(step)
    return chain(step, rules.generalise(step.premises[-1], atom))


def _matches(term: Poly, i: Atom, signs: Signs) -> Iterator[Match]:
    """The known series of which the term is a multiple."""
    return (match for match in _quotients(term, i, signs) if i not in match[0].variables)


def _near_matches(goal: Goal, atom: Atom) -> Iterator[Match]:
    """Those of which it is an algebraic multiple, which may be greatest or least at an end."""
    term, i, signs = _summand(goal, atom)
    for scale, name, parameters in _quotients(term, i, signs):
        kinds = {each.kind for each in scale.all_atoms if i in each.variables}
        if kinds and kinds <= {Kind.INTEGER, Kind.BASE} and parameters and (name, parameters) != ("geometric", (ONE,)):
            for end in atom.limits:
                with suppress(Intractable):
                    yield Rewriter(goal.facts.signs, {i: end})(scale), name, parameters


def _quotients(term: Poly, i: Atom, signs: Signs) -> Iterator[Match]:
    """The term over that of each known series that it resembles."""
    if not term.terms:
        return
    monomial = next(iter(term.terms))
    powers = [atom for atom, _ in monomial if atom.kind is Kind.POW]
    rate = coefficients(exponent_of_e(monomial), i).get(1, ZERO)
    x = product([exp(rate), *(atom.argument for atom in powers if atom.arguments[1] == i.poly)])
    options: list[tuple[str, tuple[Poly, ...]]] = [("exponential", (x,)), ("geometric", (x,)), ("Basel", ())]
    for atom, _ in monomial:
        if atom.kind is Kind.FACTORIAL and i not in (m := atom.argument + i.poly).variables and m.is_integer:
            y = product(each.argument for each in powers if each.arguments[1] == atom.argument)
            options = [("binomial", (x, y, m))]
    for name, parameters in options if i not in x.variables else ():
        with suppress(Intractable):
            yield divide(term, sums.known_series(name, parameters, i.poly, signs).term), name, parameters


def _tilted(goal: Goal, atom: Atom) -> Iterator[Match]:
    """Chernoff's method: a tail is below the whole of a series that is tilted to peak at the tail's edge."""
    signs = goal.facts.signs
    for scale, name, (a, *others) in (each for each in _matches(*_summand(goal, atom)) if each[2]):
        for side, end in zip((1, -1), atom.limits, strict=False):
            bounds = [
                Rewriter(signs, {n: bound.value})(end)
                for n in end.variables
                for bound in goal.facts.bounds(n)
                if bound.side * side * end.terms.get(((n, 1),), 0) > 0 and not bound.strict and len(end.variables) == 1
            ]
            for edge in (each for each in (end, *bounds) if each.variables and name != "geometric"):
                with suppress(Intractable):
                    shares = (others[1], others[1] - edge) if others else (ONE,)
                    for x in (divide(edge, share) for share in shares if signs.strict_sign(edge * share) > 0):
                        yield scale * variable_power(divide(a, x), edge, signs), name, (x, *others)
