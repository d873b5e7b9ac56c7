"""Steps worth trying on an inequality. Sample points rule out most of those that would lead to a false goal."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from heapq import heappop, heappush
from itertools import combinations, count, product
from math import inf, lcm
from typing import NamedTuple

import numpy as np

from pacproof.prover.decide.kernel import calculus, rules
from pacproof.prover.decide.kernel.calculus import End
from pacproof.prover.decide.kernel.factors import factor
from pacproof.prover.decide.kernel.forms import cleared, growth, solve, subtrahends
from pacproof.prover.decide.kernel.functions import Rewriter, derivative, divide
from pacproof.prover.decide.kernel.goal import Goal, Step, is_simple
from pacproof.prover.decide.kernel.logic import Literal, Some, variables_of
from pacproof.prover.decide.kernel.poly import (
    ONE,
    ZERO,
    Atom,
    Intractable,
    Kind,
    Monomial,
    Poly,
    exponent_of_e,
    number,
    term,
    total,
)
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.search.numeric import Points
from pacproof.prover.decide.search.roots import coefficients, landmarks, roots
from pacproof.prover.decide.search.rounding import simplest
from pacproof.prover.decide.search.sampling import typical_points

Chain = tuple[Step, ...]  # each step works on the last premise of the one before
FUNCTIONS = (Kind.EXP, Kind.LOG)
MAX_SIZE = 1500  # symbols in a claim: one that has grown beyond this is not on the way to a proof


class Move(NamedTuple):
    cost: float  # a guess at the work that it leaves
    build: Callable[[], Chain | None]


class Idea(NamedTuple):
    cost: float  # about the least that its moves can cost
    moves: Callable[[], Iterator["Move | Idea"]]


def points_of(goal: Goal) -> Points:
    return typical_points(goal.facts, variables_of(goal.claim))


def term_of(goal: Goal) -> Poly:
    assert isinstance(goal.claim, Literal)
    return goal.claim.poly


def hardness(poly: Poly) -> float:
    """Functions weigh most, and the more so the deeper they are nested."""
    functions = [atom for atom in poly.all_atoms if atom.variables and atom.kind in FUNCTIONS]
    exponents = {exponent for monomial in poly.terms if (exponent := exponent_of_e(monomial)).variables}
    weight = 2.0 * sum(atom.kind is Kind.LOG or atom not in poly.atoms for atom in functions)
    weight += sum(2 + min(exponent.size - 2, 8) / 4 for exponent in exponents)
    weight += 3 * sum(inner in functions for atom in functions for inner in atom.argument.atoms)
    logs = (sum(e for atom, e in monomial if atom.kind is Kind.LOG and atom.variables) for monomial in poly.terms)
    weight += 2 * float(min(max(1, *logs, 1), 4) - 1)
    return weight + len(radicals(poly)) + len(poly.variables) + min(poly.size / 40, 1 + poly.size / 200)


def radicals(poly: Poly) -> set[Monomial]:
    """The products of roots in `poly`."""
    found = (tuple((a, e % 1) for a, e in m if e % 1 and a.variables and a.kind is not Kind.EXP) for m in poly.terms)
    return set(found) - {()}


def chain(*steps: Step | None) -> Chain | None:
    return None if None in steps else tuple(step for step in steps if step)


def by_cases(goal: Goal, test: Poly) -> Step:
    """Take the signs of `test` one by one; or, if it seems to have only one, prove that."""
    signs = typical_points(goal.facts, test.variables | variables_of(goal.claim)).signs(test)
    if len(signs) and not goal.facts.signs.weak_sign(test) and (sign := int(signs.max() + signs.min())):
        return rules.cut(goal, Literal(test * (1 if sign > 0 else -1), ">" if signs.all() else ">="))
    return rules.split(goal, Literal(test * (goal.facts.signs.weak_sign(test) or 1), ">"))


class Moves:
    """All the moves from one goal, whose claim is an inequality."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.signs, self.points = goal, goal.facts.signs, points_of(goal)
        self.f = term_of(goal)
        self.strict = goal.claim == Literal(self.f, ">")
        self.core = cleared(self.f, self.signs, weakly=not self.strict)
        self.start: Chain = ()
        if (
            self.core != self.f
            and (step := rules.without_factors(goal))
            and isinstance(step.premises[0].claim, Literal)
        ):
            self.start, self.core = (step,), term_of(step.premises[0])
        self.inner = self.start[0].premises[0] if self.start else goal
        self.logged: list[tuple[Chain, Goal]] = []
        self.base = hardness(self.core)

    def all(self) -> Iterator[Move]:
        """The cheapest first. An idea is worked out only when no move is cheaper than its cost."""
        queue: list[tuple[float, int, Move | Idea]] = []
        order = count()
        ideas = [
            Idea(-inf, self._both_sides),
            Idea(self.base - 5, self._renamings),
            Idea(self.base - 4, self._factor_cases),
            Idea(self.base - 2 if self.points.count else 0, self._contrapositions),
            Idea(self.base - 1, self._fact_cases),
        ]
        for x in sorted(self.core.variables) if self.f.size <= MAX_SIZE else ():
            ideas += [Idea(0, partial(self._calculus, x)), Idea(self.base, partial(self._landmark_cases, x))]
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

    def _fact_cases(self) -> Iterator[Move]:
        for fact in self.goal.facts.formulas:
            if isinstance(fact, Some):
                yield Move(self.base - 1, _then((), rules.cases, self.goal, fact))

    def _holds(self, poly: Poly, points: Points | None = None) -> bool:
        return not ((points or self.points).signs(poly) < 0).any()

    def _varies(self, poly: Poly) -> bool:
        return not self._holds(poly) and not self._holds(-poly)

    def _split(self, cost: float, test: Poly) -> Move:
        return Move(cost, lambda: chain(by_cases(self.goal, test)))

    def _both_sides(self) -> Iterator[Move]:
        for goal, start in dict.fromkeys([(self.inner, self.start), (self.goal, ())]):
            f = term_of(goal)
            degree = lcm(*(exponent.denominator for radical in radicals(f) for _, exponent in radical))
            for smaller in subtrahends(f) if any(map(growth, f.terms)) else ():
                if not self._holds(f + smaller) or self._holds(-smaller):
                    continue
                for exponent in (degree, 0) if 1 < degree <= 4 else (0,):
                    with suppress(Intractable):
                        if step := rules.both_sides(goal, smaller, exponent):
                            yield from self._through((*start, step), exponent, plain=self._holds(smaller))

    def _through(self, steps: Chain, exponent: int, plain: bool) -> Iterator[Move]:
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
        if not exponent and plain and all(after.claim != goal.claim for _, goal in self.logged):
            self.logged.append((steps, after))
        if cost < self.base + 3:
            clean = not buried and not radicals(result) and not any(exponent_of_e(m).variables for m in result.terms)
            yield Move(-1 if plain and clean and cost < self.base else cost - 1, lambda: steps)

    def _factor_cases(self) -> Iterator[Move]:
        factors = [atom.poly for atom, _ in factor(self.core).powers]
        if len(factors) > 1:
            yield self._split(self.base - 4, min(factors, key=hardness))

    def _forms(self, x: Atom) -> Iterator[tuple[Chain, Goal]]:
        """The claim, divided by terms that make a function of `x` stand alone, so that its derivative is simpler."""
        yield (), self.goal
        if self.start:
            yield self.start, self.inner
        yield from self.logged[:2]
        for divisor in self._divisors(x):
            if self._varies(divisor) or x not in divisor.variables:
                continue
            step = rules.scale(self.inner, divisor if self._holds(divisor) else -divisor)
            if step and isinstance(step.premises[-1].claim, Literal) and step.premises[-1] != self.goal:
                yield (*self.start, step), step.premises[-1]

    def _divisors(self, x: Atom) -> list[Poly]:
        found = []
        for atom in self.core.atoms:
            if x in atom.variables and atom.kind in FUNCTIONS:
                groups = coefficients(self.core, atom)
                found.append(groups[max(groups)])
        parts = dict.fromkeys(tuple(p for p in growth(m) if x in p[0].variables) for m in self.core.terms)
        found += [Poly({part: 1}) for part in parts if part][:3]
        found += [x.poly] if max(coefficients(self.core, x)) >= 1 else []
        kept = (Poly({tuple(p for p in factor(each).powers if x in p[0].variables): 1}) for each in found)
        return list(dict.fromkeys(term(1, next(iter(each.terms))) for each in kept))

    def _calculus(self, x: Atom) -> Iterator[Move | Idea]:
        for start, goal in self._forms(x):
            slope = derivative(term_of(goal), x)
            core = cleared(slope, self.signs, weakly=True)
            mixed = x in core.atoms and any(x in atom.variables for atom in core.atoms if atom.kind in FUNCTIONS)
            cost = hardness(core) + mixed + (0.5 if len(start) > len(self.start) else 0)
            cost -= 1.5 if (start, goal) in self.logged else 0
            yield Idea(cost, partial(self._anchors, start, goal, x, cost))
            yield Idea(cost - 2, partial(self._concavity, start, goal, x, slope))
            yield Idea(cost + 1, partial(self._slope_cases, x, slope, cost))
        for first, second in combinations(self.goal.facts.bounds(x), 2):
            if first.side == second.side and self._varies(first.value - second.value):
                yield self._split(self.base + 2, first.value - second.value)

    def _anchors(self, start: Chain, goal: Goal, x: Atom, cost: float) -> Iterator[Move]:
        g, bounds = term_of(goal), goal.facts.bounds(x)
        slope = derivative(g, x)
        anchors = [*(b.value for b in bounds), *roots(slope, x, self.signs), *landmarks(self.core, x, self.signs)]
        anchors += [ZERO, ONE, *(y.poly for y in sorted(g.variables - {x})), *self._turning_points(x, g, slope)]
        ends = [End(value) for value in dict.fromkeys(anchors)]
        ends += [End(b.value, b.side) for b in bounds if b.strict]
        ends += [End(None, side) for side in (1, -1) if all(b.side != side or b.value.variables for b in bounds)]
        for end in ends:
            if (left := self._left_at(end, x, g, slope)) is not None:
                for strictly in (False, True) if self.strict else (False,):
                    yield Move(cost + left, _then(start, calculus.monotone, goal, x, end, strictly))

    def _left_at(self, end: End, x: Atom, g: Poly, slope: Poly) -> float | None:
        """If `g` seems to be least at `end`, and at least 0 there, a guess at the work that is left there."""
        rising = self.points.signs(slope)
        away = end.side or self.points.signs(x.poly - end.value)
        if (rising * away < 0).any():
            return None
        if end.side:
            return 1.5
        assert end.value is not None
        there = self.points.moved(x, end.value)
        if self.points.count and not np.isfinite(there.value(g)[0]).any():
            return None
        signs = there.signs(g)
        return (
            None if (signs < 0).any() else 1 + end.value.size / 20 + 3 * len(radicals(end.value)) if signs.any() else 0
        )

    def _turning_points(self, x: Atom, g: Poly, slope: Poly) -> list[Poly]:
        """In one variable, the simplest numbers near which the slope turns from negative to positive."""
        if len(g.variables) > 1:
            return []
        return [number(simplest(a, b)) for a, b, sign in self._sign_changes(x, slope) if sign > 0][:3]

    def _sign_changes(self, x: Atom, poly: Poly) -> list[tuple[Fraction, Fraction, int]]:
        signs = self.points.signs(poly)
        order = np.argsort(self.points[x][signs != 0])
        at, signs = self.points[x][signs != 0][order], signs[signs != 0][order]
        return [(Fraction(at[i]), Fraction(at[i + 1]), signs[i + 1]) for i in np.nonzero(np.diff(signs))[0]]

    def _concavity(self, start: Chain, goal: Goal, x: Atom, slope: Poly) -> Iterator[Move]:
        if slope.size > MAX_SIZE / 4 or not self._varies(slope) or not self._holds(-(bend := derivative(slope, x))):
            return
        cost = hardness(cleared(bend, self.signs)) + 1
        sides = []
        for side in (1, -1):
            bounds = [b for b in goal.facts.bounds(x) if b.side == side]
            ends = []
            for bound in bounds:
                defined = np.isfinite(self.points.moved(x, bound.value).value(term_of(goal))[0]).any()
                ends.append(End(bound.value, 0 if defined else side))
            sides.append(ends or [End(None, side)])
        for low, high, strictly in product(*sides, (False, True) if self.strict else (False,)):
            yield Move(cost, _then(start, calculus.concave, goal, x, low, high, strictly))

    def _slope_cases(self, x: Atom, slope: Poly, cost: float) -> Iterator[Move]:
        """Cases in which the slope may have one sign."""
        if len(self.f.variables) == 1:
            yield from self._pieces(x, slope, cost)
            return
        for atom, _ in factor(slope).powers:
            if x not in atom.variables and self._varies(atom.poly):
                yield self._split(cost + 2, atom.poly)
        for root, bound in product(roots(slope, x, self.signs), self.goal.facts.bounds(x)):
            if self._varies(gap := root - bound.value):
                yield self._split(cost + 3, gap)

    def _pieces(self, x: Atom, slope: Poly, cost: float) -> Iterator[Move]:
        """Cut off an end at which the claim is tight or singular, before the slope turns."""
        changes = self._sign_changes(x, slope)
        if not changes:
            return
        low, high = Fraction(self.points[x].min()), Fraction(self.points[x].max())
        for a, b, sign in changes:
            if sign > 0 and self._is_delicate(x, point := number(simplest(a, b))):
                yield self._split(cost + 1, x.poly - point)
        for side, end, turn in ((1, low, changes[0][0]), (-1, high, changes[-1][1])):
            bounds = [b.value for b in self.goal.facts.bounds(x) if b.side == side]
            if not bounds or any(self._is_delicate(x, value) for value in bounds):
                room = min(abs(turn - end), abs(turn) + 1) if bounds else abs(turn) + 1
                cut = simplest(*sorted(turn - side * room * share for share in (Fraction(1, 5), Fraction(3, 5))))
                yield self._split(cost + 2, x.poly - cut)

    def _is_delicate(self, x: Atom, value: Poly) -> bool:
        there = self.points.moved(x, value)
        return not (there.signs(self.f) > 0).all() or not np.isfinite(there.value(derivative(self.f, x))[0]).all()

    def _landmark_cases(self, x: Atom) -> Iterator[Move]:
        for divisor in self._divisors(x):
            for atom, _ in factor(divisor).powers:
                if not self.signs.strict_sign(atom.poly) and (
                    self._varies(atom.poly) or self.signs.weak_sign(atom.poly)
                ):
                    yield self._split(self.base + 1, atom.poly)
        for value in dict.fromkeys([*landmarks(self.core, x, self.signs)[:3], ZERO]):
            if self._varies(x.poly - value):
                yield self._split(self.base + 4, x.poly - value)

    def _renamings(self) -> Iterator[Move]:
        """Changes of variable after which the claim has fewer variables or functions."""
        core = self.core
        terms = list(map(exponent_of_e, core.terms))
        terms += [atom.argument for atom in core.all_atoms if atom.arguments]
        terms += [atom.poly for atom in core.all_atoms if atom.kind in FUNCTIONS]
        logs = [atom.argument for atom in core.atoms if atom.kind is Kind.LOG and atom.variables]
        terms += [divide(a, b) for a, b in combinations(logs[:4], 2)]
        terms += [total(s for s in core.summands() if any(a.kind is Kind.LOG for a in s.atoms))]
        u = rules.fresh(self.inner, Kind.REAL, "u").poly
        for named in dict.fromkeys(terms):
            if not named.variables or (len(named.variables) == 1 and all(atom.is_variable for atom in named.atoms)):
                continue
            signs = self.inner.facts.signs
            if sign := signs.strict_sign(named):
                signs = self.inner.facts.plus(Literal(u * sign, ">")).signs
            for x in sorted(named.variables):
                with suppress(Intractable):
                    if bound := solve(named - u, x, signs) or solve(cleared(named - u, signs), x, signs):
                        yield from self._renaming(named, x, Rewriter(signs, {x: bound.value})(core), signs)

    def _renaming(self, named: Poly, x: Atom, renamed: Poly, signs: Signs) -> Iterator[Move]:
        def build() -> Chain | None:
            first = rules.name(self.inner, named)
            return first and chain(*self.start, first, rules.substitute(first.premises[0], x))

        if renamed.size < 3 * self.core.size:
            simpler = cleared(renamed, signs)
            fewer = len(self.core.variables) - len(simpler.variables)
            if fewer > 0 or hardness(simpler) < self.base - 1:
                yield Move(hardness(simpler) + (-2 * fewer if fewer else 3), build)

    def _contrapositions(self) -> Iterator[Move]:
        for fact in self.goal.facts.forms:
            if fact.is_inequality and not is_simple(fact):
                stuck = any(not self.goal.facts.solved(fact, x) for x in fact.poly.variables & self.f.variables)
                cost = max(hardness(fact.poly), self.base) + (1 if stuck else 5) if self.points.count else 0
                yield Move(cost, _then((), rules.contrapose, self.goal, fact))
                yield from self._coefficient_cases(fact)

    def _coefficient_cases(self, fact: Literal) -> Iterator[Move]:
        """A fact bounds a variable once the sign of its coefficient is known."""
        for x in sorted(fact.poly.variables & self.f.variables):
            for form in () if self.goal.facts.solved(fact, x) else self.goal.facts.forms[fact]:
                groups = coefficients(form.poly, x)
                if groups.keys() == {0, 1} and not any(x in group.variables for group in groups.values()):
                    yield self._split(self.base - 2, groups[1])


def _then(start: Chain, rule: Callable[..., Step | None], *arguments: object) -> Callable[[], Chain | None]:
    return lambda: chain(*start, rule(*arguments))
