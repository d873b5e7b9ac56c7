"""Look for a point at which statements hold."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, permutations
from typing import Any

import numpy as np
import z3
from flint import ctx

from pacproof.prover.claims.terms import Statement, variables
from pacproof.prover.decide.kernel import rules
from pacproof.prover.decide.kernel.balls import ball, enclose
from pacproof.prover.decide.kernel.functions import derivative
from pacproof.prover.decide.kernel.goal import Facts, Goal, is_simple, rewritten
from pacproof.prover.decide.kernel.logic import FALSE, Literal, Some, atoms_of, compare
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, Poly, number
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.smt import solve
from pacproof.prover.decide.kernel.translate import atom_of, holds_at, translate
from pacproof.prover.decide.search.clock import Clock
from pacproof.prover.decide.search.numeric import FLOATS, SURE, WIDE, WIDE_PRECISION, Arithmetic, Array, Points, floats
from pacproof.prover.decide.search.roots import landmarks, roots
from pacproof.prover.decide.search.rounding import PRECISION, Point, exact_point
from pacproof.prover.decide.search.sampling import Sample, Sampler, plan

MAX_BRANCHES = 12  # ways of choosing among disjunctions that are searched
MAX_KINKS = 2  # uses of max that are taken by cases, so that points fall exactly on the kink
MAX_PINS = 24  # guessed equations that are tried
EFFORT = 300_000  # z3's steps for one model
TRIES = 3  # approximate points of one sample that are made exact


class Finder:
    def __init__(self, statements: Sequence[Statement], clock: Clock) -> None:
        self.statements, self.clock = statements, clock
        self.variables = frozenset(map(atom_of, variables(*statements)))
        self.facts = Facts.of(map(translate, statements))
        self.branches = list(islice(self._branches(self.facts), MAX_BRANCHES))

    def _branches(self, facts: Facts, kinks: int = MAX_KINKS) -> Iterator[Facts]:
        self.clock.left()
        if FALSE in facts.formulas or facts.signs.contradictory:
            return
        choice = next((fact for fact in facts.formulas if isinstance(fact, Some)), None)
        kink = next((atom for atom in atoms_of(*facts.formulas) if atom.kind is Kind.MAX and atom.variables), None)
        if choice is None and kink and kinks:
            for larger, smaller in permutations(kink.arguments):
                chosen = [rewritten(fact, Signs(), {kink: larger}) for fact in facts.formulas]
                yield from self._branches(Facts.of([*chosen, compare(larger - smaller, ">=")]), kinks - 1)
        elif choice is None:
            yield facts
        elif not rules.linear(Goal(facts, FALSE), EFFORT):
            for part in choice.parts:
                yield from self._branches(Facts.of([*(fact for fact in facts.formulas if fact != choice), part]), kinks)

    def glance(self) -> Point | None:
        """Round numbers, then one sample."""
        for facts in self.branches:
            ones = dict.fromkeys(self.variables, 1)
            if (point := self._exact(facts, ones, levels=1)) is not None:
                return point
            if self.variables and (point := self._climb(facts, FLOATS, 1500, 0)) is not None:
                return point
        return None

    def search(self) -> Point | None:
        for facts in self.branches if self.variables else ():
            if point := self._climb(facts, FLOATS, 4000, 12) or self._by_z3(facts) or self._pinned(facts):
                return point
        return None

    def search_widely(self, seed: int, effort: int) -> Point | None:
        for facts in self.branches if self.variables else ():
            if point := self._climb(facts, FLOATS, 30_000, 80, seed):
                return point
            with ctx.workprec(WIDE_PRECISION):
                if point := self._climb(facts, WIDE, 250 * effort, 10 * effort, seed):
                    return point
        return None

    def _exact(self, facts: Facts, near: dict[Atom, Any], levels: int | None = None) -> Point | None:
        def accept(point: Point) -> bool:
            self.clock.left()
            with ctx.workprec(PRECISION):
                balls = {x: enclose(value, {}) for x, value in point.items()}
                if any(enclose(fact.poly, balls) < 0 for fact in facts.forms if fact.is_inequality):
                    return False
            return all(holds_at(point, statement) for statement in reversed(self.statements))

        return exact_point(plan(facts, self.variables), near, accept, levels)

    def _climb(self, facts: Facts, arithmetic: Arithmetic, count: int, rounds: int, seed: int = 0) -> Point | None:
        """Sample, then let the best points, and some others, each climb towards satisfying the facts."""
        sampler = Sampler(plan(facts, self.variables), arithmetic, seed)
        sample = sampler.draw(count)
        scores = _scores(sample.points, facts)
        if rounds and scores.max() < SURE:
            keep = min(count // 10, 300)
            ranked = np.argsort(-scores, kind="stable")
            clear = ranked[(scores[ranked] < -SURE) & (scores[ranked] > -np.inf)]
            spread = clear[(np.linspace(0, 1, min(keep, len(clear)), endpoint=False) ** 2 * len(clear)).astype(int)]
            chosen = np.concatenate([ranked[: keep // 3], spread])
            sample, scores = sample.where(chosen), scores[chosen]
        for _ in range(rounds):
            self.clock.left()
            if scores.max() >= SURE:
                break
            moved = sampler.draw(len(scores), sample)
            gains = _scores(moved.points, facts)
            sample, scores = _merged(gains > scores, moved, sample), np.maximum(gains, scores)
        for index in _promising(sample.points, scores):
            if point := self._exact(facts, {x: sample.points[x][index] for x in self.variables}):
                return point
        return None

    def _by_z3(self, facts: Facts) -> Point | None:
        """Take z3's values. While they fail, fix one variable inside a function and ask again."""
        for _ in self.variables:
            try:
                problem = rules.polynomial_problem(Goal(facts, FALSE), 1)
            except Intractable:
                return None
            answer, solver = solve(problem, EFFORT, self.clock.left())
            if answer != z3.sat:
                return None
            model = solver.model()
            values = {symbol.name(): _rational(model[symbol]) for symbol in model.decls() if not symbol.arity()}
            found = {x: values.get(problem.names.get(((x, 1),), ""), Fraction(1)) for x in self.variables}
            with ctx.workprec(PRECISION):
                if point := self._exact(facts, {x: ball(value) for x, value in found.items()}):
                    return point
            hard = {x for atom in atoms_of(*facts.formulas) if atom.kind is not Kind.REAL for x in atom.variables}
            free = [draw.x for draw in plan(facts, self.variables).draws if draw.x in hard and not draw.fixed]
            if not free:
                return None
            value = number(round(found[free[0]]) if free[0].kind is Kind.INTEGER else found[free[0]])
            facts = _with_value(facts, free[0], value)
        return None

    def _pinned(self, facts: Facts) -> Point | None:
        """A weak inequality may hold only where it is tight, and an equation only at its roots."""
        for pinned in islice(self._pins(facts, 2), MAX_PINS):
            self.clock.left()
            if FALSE not in pinned.formulas and (point := self._climb(pinned, FLOATS, 300, 0)):
                return point
        return None

    def _pins(self, facts: Facts, depth: int) -> Iterator[Facts]:
        found = []
        tests = [test for test in plan(facts, self.variables).tests if isinstance(test, Literal) and not test.strict]
        for test in tests[:2]:
            for x in sorted(test.poly.variables):
                with suppress(Intractable):
                    values = roots(test.poly, x, facts.signs)
                    values += roots(derivative(test.poly, x), x, facts.signs) + landmarks(test.poly, x, facts.signs)
                    values += [bound.value for bound in facts.bounds(x) if not bound.strict]
                    for value in dict.fromkeys(values):
                        found.append(_with_value(facts, x, value))
                        yield found[-1]
        for pinned in found if depth > 1 else ():
            yield from self._pins(pinned, depth - 1)


def _with_value(facts: Facts, x: Atom, value: Poly) -> Facts:
    equation = compare(x.poly - value, "==")
    try:
        return Facts.of([equation, *(rewritten(fact, Signs(), {x: value}) for fact in facts.formulas)])
    except Intractable:
        return Facts((FALSE,))


def _rational(value: Any) -> Fraction:
    return Fraction((value.approx(40) if z3.is_algebraic_value(value) else value).as_fraction())


def _scores(points: Points, facts: Facts) -> Array:
    """The least margin among the facts. One that is met exactly at its bound does not hold a point back."""
    scores = np.full(points.count, np.inf)
    for fact in facts.formulas:
        margin = points.margin(fact)
        if (
            isinstance(fact, Literal)
            and fact.is_inequality
            and (far := margin < -1e-4 / points.arithmetic.epsilon).any()
        ):
            margin = np.where(far, np.minimum(points.balance(fact.poly) / points.arithmetic.epsilon, margin), margin)
        if isinstance(fact, Literal) and fact.comparison in (">=", "=="):
            margin = np.where(abs(margin) <= 1, SURE, margin)
        elif isinstance(fact, Literal) and is_simple(fact):
            margin = np.where(margin > SURE, margin, -np.inf)
        scores = np.minimum(scores, margin)
    return np.where(np.isnan(scores), -np.inf, scores)


def _merged(better: Array, new: Sample, old: Sample) -> Sample:
    def pick(first: tuple[Array, Array], second: tuple[Array, Array]) -> tuple[Array, Array]:
        return np.where(better, first[0], second[0]), np.where(better, first[1], second[1])

    points = Points(old.points.count, old.points.arithmetic)
    points.variables = {x: pick(new.points.variables[x], pair) for x, pair in old.points.variables.items()}
    return Sample(points, {x: pick(new.spans[x], span) for x, span in old.spans.items()})


def _promising(points: Points, scores: Array) -> list[int]:
    """Of the points that seem to satisfy the facts, those of the most ordinary sizes, and the one with most room."""
    (good,) = np.nonzero(scores >= SURE)
    if not len(good):
        return []
    oddness = sum(np.nan_to_num(abs(floats(np.log(abs(points[x][good])))), nan=0, posinf=0) for x in points.variables)
    plainest = good[np.argsort(oddness, kind="stable")[: TRIES - 1]]
    return list(dict.fromkeys([*plainest, good[np.argmax(scores[good])]]))
