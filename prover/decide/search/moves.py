"""Steps worth trying on an inequality. Sample points rule out most of those that would lead to a false goal."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from heapq import heappop, heappush
from itertools import combinations, count
from math import inf, lcm

from pacproof.prover.decide.kernel import rules
from pacproof.prover.decide.kernel.factors import factor, grouped
from pacproof.prover.decide.kernel.forms import cleared, growth, solve, subtrahends
from pacproof.prover.decide.kernel.functions import Rewriter, divide
from pacproof.prover.decide.kernel.goal import Goal, Step, is_simple
from pacproof.prover.decide.kernel.logic import Literal, Some, atoms_of
from pacproof.prover.decide.kernel.poly import (
    ZERO,
    Atom,
    Intractable,
    Kind,
    Poly,
    exponent_of_e,
    total,
)
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.special import sine
from pacproof.prover.decide.search.algebraic import ratios, without_surd
from pacproof.prover.decide.search.discrete import inductions
from pacproof.prover.decide.search.position import (
    FUNCTIONS,
    MAX_SIZE,
    Chain,
    Idea,
    Move,
    Position,
    chain,
    hardness,
    radicals,
    term_of,
    then,
)
from pacproof.prover.decide.search.roots import coefficients, landmarks
from pacproof.prover.decide.search.rounding import simplest
from pacproof.prover.decide.search.slopes import by_slopes

ROOM = 1e-3  # a smaller relative gap between two sampled extremes may be only a gap in the sample
MAX_SWAPPED = 5  # variables that are tried in pairs for a symmetry
MAX_SUMMANDS = 12  # of a claim whose terms are left out one at a time


def moves(at: Position) -> Iterator[Move]:
    ideas = [
        Idea(-inf, partial(_both_sides, at)),
        Idea(-2 if len(at.core.variables) > 1 else at.base - 2, partial(_renamings, at)),
        Idea(at.base - 4, partial(_factor_cases, at)),
        Idea(at.base - 2 if at.points.count else 0, partial(_contrapositions, at)),
        Idea(at.base - 1, partial(_fact_cases, at)),
        Idea(at.base - 1, partial(_without_slack, at)),
        Idea(at.base - 4, partial(_term_by_term, at)),
        Idea(-2, partial(_exponentials, at)),
        Idea(at.base - 3, partial(_orderings, at)),
        Idea(0, partial(_on_the_circle, at)),
        Idea(0, partial(ratios, at)),
        Idea(0, partial(without_surd, at)),
    ]
    ideas.append(Idea(at.base - 1, lambda: (move._replace(cost=at.base - 1) for move in inductions(at.goal, []))))
    for x in sorted(at.core.variables) if at.f.size <= MAX_SIZE else ():
        ideas += [Idea(0, partial(by_slopes, at, x)), Idea(at.base, partial(_landmark_cases, at, x))]
    return _cheapest_first(ideas)


def moves_beside(goal: Goal, atoms: Sequence[Atom]) -> Iterator[Move]:
    """Derivatives in the real variables on which these factorials and sums do not depend."""
    free = [
        x for x in sorted(term_of(goal).variables) if x.kind is Kind.REAL and all(x not in a.variables for a in atoms)
    ]
    with suppress(Intractable):
        if free and (at := Position(goal)).f.size <= MAX_SIZE:
            yield from _cheapest_first([Idea(0, partial(by_slopes, at, x)) for x in free])


def _cheapest_first(ideas: Sequence[Idea]) -> Iterator[Move]:
    """An idea is worked out only when no move is cheaper than its cost."""
    queue: list[tuple[float, int, Move | Idea]] = []
    order = count()
    for idea in ideas:
        heappush(queue, (idea.cost, next(order), idea))
    while queue:
        *_, first = heappop(queue)
        if isinstance(first, Move):
            yield first
            continue
        with suppress(Intractable):
            for found in first.moves():
                heappush(queue, (found.cost, next(order), found))


def _both_sides(at: Position) -> Iterator[Move]:
    for goal, start in dict.fromkeys([(at.inner, at.start), (at.goal, ())]):
        f = term_of(goal)
        degree = lcm(*(exponent.denominator for radical in radicals(f) for _, exponent in radical))
        for smaller in subtrahends(f) if any(map(growth, f.terms)) else ():
            if not at.holds(f + smaller) or at.holds(-smaller):
                continue
            for exponent in (degree, 0) if 1 < degree <= 4 else (0,):
                with suppress(Intractable):
                    if step := rules.both_sides(goal, smaller, exponent):
                        yield from _through(at, (*start, step), exponent, plain=at.holds(smaller))


def _through(at: Position, steps: Chain, exponent: int, plain: bool) -> Iterator[Move]:
    before, after = term_of(steps[-1].goal), steps[-1].premises[-1]
    if not (isinstance(after.claim, Literal) and after.claim.poly.variables):
        yield Move(0, lambda: steps)
        return
    result = cleared(after.claim.poly, after.facts.signs)
    if exponent and len(radicals(result)) >= len(radicals(before)):
        return
    new = [atom for atom in result.atoms if atom.kind is Kind.LOG and atom not in before.all_atoms]
    buried = any(not inner.is_variable and inner.variables for atom in new for inner in atom.argument.atoms)
    buried |= any(radicals(atom.argument) for atom in new)
    if not exponent and not any(exponent_of_e(m).variables for m in before.terms) and (buried or not plain):
        return
    cost = hardness(result) + (0 if plain else 3) - (2 if exponent else 0)
    if not exponent and plain and all(after.claim != goal.claim for _, goal in at.logged):
        at.logged.append((steps, after))
    if cost < at.base + 3:
        clean = not buried and not radicals(result) and not any(exponent_of_e(m).variables for m in result.terms)
        yield Move(-1 if plain and clean and cost < at.base else cost - 1, lambda: steps)


def _exponentials(at: Position) -> Iterator[Move]:
    """A logarithm that stands alone may bury roots and other functions."""
    for monomial, coefficient in at.core.terms.items():
        if len(monomial) == 1 and (atom := monomial[0][0]).kind is Kind.LOG and monomial[0][1] == 1:
            buried = radicals(atom.argument) or any(a.kind in FUNCTIONS and a.variables for a in atom.argument.atoms)
            smaller = -atom.poly * coefficient if coefficient < 0 else atom.poly * coefficient - at.core
            step = rules.exponentials(at.inner, smaller) if buried else None
            if step and isinstance(claim := step.premises[0].claim, Literal) and hardness(claim.poly) < at.base:
                yield Move(hardness(claim.poly) - 2, partial(chain, *at.start, step))


def _on_the_circle(at: Position) -> Iterator[Move]:
    """A claim about sines and cosines may need no more of them than Pythagoras's theorem."""
    waves = [atom for atom in at.f.atoms if atom.kind in (Kind.SIN, Kind.COS) and atom.variables]
    for turn in range(1, 6) if waves else ():  # then it holds at every other angle too
        turned = {atom: sine(atom.argument + turn, int(atom.kind is Kind.COS)) for atom in waves}
        if not at.holds(Rewriter(at.signs, turned)(at.f)):
            return
    steps: list[Step] = []
    for u in dict.fromkeys(atom.argument for atom in waves):
        circle = Literal(sine(u) * sine(u) + sine(u, 1) * sine(u, 1) - 1, "==")
        steps.append(rules.cut(steps[-1].premises[-1] if steps else at.goal, circle))
    if steps:
        last = steps[-1].premises[-1]
        waves = [atom for atom in atoms_of(*last.facts.forms) if atom.kind in (Kind.SIN, Kind.COS)]
        yield Move(0, then(tuple(steps), rules.generalise, last, *waves))


def _orderings(at: Position) -> Iterator[Move]:
    """Once symmetric variables are in order, the gaps between them may make every coefficient positive."""
    variables = sorted(at.f.variables)
    for group in dict.fromkeys([tuple(variables), *combinations(variables[:MAX_SWAPPED], 2)]):
        if not (step := rules.symmetry(at.goal, *group)):
            continue
        everything = len(group) == len(variables)
        if everything and not any(atom.kind in FUNCTIONS for atom in at.f.all_atoms):
            yield Move(at.base - 3, partial(_by_gaps, step, group))
        yield Move(at.base + (0 if everything else 6), partial(chain, step))
        return


def _by_gaps(ordering: Step, variables: Sequence[Atom]) -> Chain | None:
    steps, signs = [ordering], ordering.premises[0].facts.signs
    for place in reversed(range(1, len(variables))):
        y, x = variables[place], variables[place - 1]
        below = x if signs.weak_sign(y.poly - x.poly) > 0 else variables[0]
        named = rules.name_gap(steps[-1].premises[0], y, below.poly)
        if not named:
            return None
        steps.append(named)
    return chain(*steps, rules.without_factors(steps[-1].premises[0]))


def _without_slack(at: Position) -> Iterator[Move]:
    """The claim may hold even without one of its positive terms."""
    for summand in at.f.summands() if 2 < len(at.f.terms) <= MAX_SUMMANDS else ():
        if at.signs.weak_sign(summand) > 0 and at.holds(rest := at.f - summand) and rest.variables:
            lemma = Literal(rest, ">" if at.strict and not at.signs.strict_sign(summand) else ">=")
            yield Move(hardness(rest) + 1, then((), rules.cut, at.goal, lemma))


def _term_by_term(at: Position) -> Iterator[Move]:
    """Where there is room, put a number between one function and the rest."""
    parts = [multiple * Poly({functions: 1}) for functions, multiple in grouped(at.f).items() if functions]
    for part in parts if len(parts) <= MAX_SUMMANDS and at.points.count else ():
        rest = at.f - part
        if not (part.variables and rest.variables):
            continue
        least, most = at.points.least(part), -at.points.least(rest)
        if -inf < most < least < inf and least - most > ROOM * (abs(least) + abs(most)):
            low, high = Fraction(most), Fraction(least)
            between = simplest((3 * low + high) / 4, (low + 3 * high) / 4)
            cost = max(hardness(part), hardness(rest)) + 1
            yield Move(cost, partial(_two_lemmas, at.goal, Literal(part - between, ">"), Literal(rest + between, ">")))


def _two_lemmas(goal: Goal, first: Literal, second: Literal) -> Chain:
    step = rules.cut(goal, first)
    return step, rules.cut(step.premises[-1], second)


def _fact_cases(at: Position) -> Iterator[Move]:
    for fact in at.goal.facts.formulas:
        if isinstance(fact, Some):
            yield Move(at.base - 1, then((), rules.cases, at.goal, fact))


def _factor_cases(at: Position) -> Iterator[Move]:
    factors = [atom.poly for atom, _ in factor(at.core).powers]
    if len(factors) > 1:
        yield at.split(at.base - 4, min(factors, key=hardness))


def _landmark_cases(at: Position, x: Atom) -> Iterator[Move]:
    for divisor in at.divisors(x):
        for atom, _ in factor(divisor).powers:
            if not at.signs.strict_sign(atom.poly) and (at.varies(atom.poly) or at.signs.weak_sign(atom.poly)):
                yield at.split(at.base + 1, atom.poly)
    for value in dict.fromkeys([*landmarks(at.core, x, at.signs)[:3], ZERO]):
        if at.varies(x.poly - value):
            yield at.split(at.base + 4, x.poly - value)


def _renamings(at: Position) -> Iterator[Move]:
    """Changes of variable after which the claim has fewer variables or functions."""
    core = at.core
    terms = list(map(exponent_of_e, core.terms))
    terms += [atom.argument for atom in core.all_atoms if atom.arguments]
    terms += [atom.poly for atom in core.all_atoms if atom.kind in FUNCTIONS]
    logs = [atom.argument for atom in core.atoms if atom.kind is Kind.LOG and atom.variables]
    terms += [divide(a, b) for a, b in combinations(logs[:4], 2)]
    terms += [total(s for s in core.summands() if any(a.kind is Kind.LOG for a in s.atoms))]
    u = rules.fresh(at.inner, Kind.REAL, "u").poly
    for named in dict.fromkeys(terms):
        if not named.variables or (len(named.variables) == 1 and all(atom.is_variable for atom in named.atoms)):
            continue
        signs = at.inner.facts.signs
        if sign := signs.strict_sign(named):
            signs = at.inner.facts.plus(Literal(u * sign, ">")).signs
        for x in sorted(named.variables):
            with suppress(Intractable):
                if bound := solve(named - u, x, signs) or solve(cleared(named - u, signs), x, signs):
                    yield from _renaming(at, named, x, Rewriter(signs, {x: bound.value})(core), signs)


def _renaming(at: Position, named: Poly, x: Atom, renamed: Poly, signs: Signs) -> Iterator[Move]:
    def build() -> Chain | None:
        first = rules.name(at.inner, named)
        return chain(*at.start, first, rules.substitute(first.premises[0], x)) if first else None

    if renamed.size < 3 * at.core.size:
        simpler = cleared(renamed, signs)
        fewer = len(at.core.variables) - len(simpler.variables)
        if any(atom.kind in FUNCTIONS and atom.variables for atom in named.atoms):
            tangled = any(x in fact.poly.variables and not is_simple(fact) for fact in at.goal.facts.forms)
            if tangled or len(simpler.terms) == 1:
                yield Move(at.base + 3, build)  # it mostly moves the functions from the claim into the facts
                return
        if fewer > 0:
            yield Move(hardness(simpler) - (2 + 3 * fewer if simpler.size <= at.core.size else 2 * fewer), build)
        elif hardness(simpler) < at.base - 1:
            yield Move(hardness(simpler) + 3, build)


def _contrapositions(at: Position) -> Iterator[Move]:
    for fact in at.goal.facts.forms:
        if fact.is_inequality and not _is_constant_bound(fact):
            stuck = any(not at.goal.facts.solved(fact, x) for x in fact.poly.variables & at.f.variables)
            cost = max(hardness(fact.poly), at.base) + (1 if stuck else 5) if at.points.count else 0
            yield Move(cost, then((), rules.contrapose, at.goal, fact))
            yield from _coefficient_cases(at, fact)


def _is_constant_bound(fact: Literal) -> bool:
    """Such as x <= pi, from whose denial nothing is learnt."""
    varying = [power for monomial in fact.poly.terms for power in monomial if power[0].variables]
    return len(varying) == 1 and varying[0][0].is_variable and varying[0][1] == 1


def _coefficient_cases(at: Position, fact: Literal) -> Iterator[Move]:
    """A fact bounds a variable once the sign of its coefficient is known."""
    for x in sorted(fact.poly.variables & at.f.variables):
        for form in () if at.goal.facts.solved(fact, x) else at.goal.facts.forms[fact]:
            groups = coefficients(form.poly, x)
            if groups.keys() == {0, 1} and not any(x in group.variables for group in groups.values()):
                yield at.split(at.base - 2, groups[1])
