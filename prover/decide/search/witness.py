"""Look for a point at which statements hold."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, permutations

from flint import arb, ctx, fmpz

from pacproof.prover.claims.terms import Statement, has_sums, variables
from pacproof.prover.decide.kernel import rules
from pacproof.prover.decide.kernel.abstraction import polynomial_problem
from pacproof.prover.decide.kernel.balls import ball, enclose
from pacproof.prover.decide.kernel.calculus import without
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.functions import derivative
from pacproof.prover.decide.kernel.goal import Facts, Goal, is_simple, rewritten
from pacproof.prover.decide.kernel.logic import FALSE, Literal, Some, atoms_of, compare
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, Poly, number
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.solvers import solve
from pacproof.prover.decide.kernel.translate import atom_of, holds_at, translate
from pacproof.prover.decide.search.climbing import Near, promising_points
from pacproof.prover.decide.search.numeric import FLOATS, SURE, WIDE, WIDE_PRECISION, Arithmetic, Points
from pacproof.prover.decide.search.roots import landmarks, roots, ties
from pacproof.prover.decide.search.rounding import PRECISION, Point, exact_point
from pacproof.prover.decide.search.sampling import plan, typical_points
from pacproof.prover.decide.search.summation import approximation
from pacproof.prover.decide.search.turns import exact_turns

MAX_BRANCHES = 12  # ways of choosing among disjunctions that are searched
MAX_KINKS = 2  # uses of max that are taken by cases, so that points fall exactly on the kink
MAX_PINS = 24  # guessed equations that are tried
EFFORT = 300_000  # z3's steps for one model
MAX_CLOSENESS = 40  # digits that a witness may share with a point at which the claim is tight


class Finder:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self.variables = frozenset(map(atom_of, variables(*statements)))
        self.facts = Facts.of(map(translate, statements))
        self.branches = list(islice(self._branches(self.facts), MAX_BRANCHES))

    def _branches(self, facts: Facts, kinks: int = MAX_KINKS) -> Iterator[Facts]:
        seconds_left()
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
        elif not rules.as_it_stands(Goal(facts, FALSE), EFFORT):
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
            if (
                point := self._climb(facts, FLOATS, 4000, 12)
                or self._beside_ties(facts)
                or self._on_the_diagonal(facts)
                or self._by_z3(facts)
                or self._pinned(facts)
            ):
                return point
        return None

    def search_long_sums(self) -> Point | None:
        for facts in self.branches if self.variables else ():
            with suppress(Intractable):
                if (near := approximation(facts)) and (point := self._climb(near, FLOATS, 4000, 12)):
                    return point
        return None

    def search_widely(self, seed: int, effort: int) -> Point | None:
        """Many branches share the effort of two, or they would leave no time for a proof."""
        shares = max(2, len(self.branches))
        for facts in self.branches if self.variables else ():
            if point := self._climb(facts, FLOATS, 60_000 // shares, 160 // shares, seed):
                return point
            with ctx.workprec(WIDE_PRECISION):
                if point := self._climb(facts, WIDE, 500 * effort // shares, 20 * effort // shares, seed):
                    return point
        return None

    def _exact(self, facts: Facts, near: Near, levels: int | None = None) -> Point | None:
        def accept(point: Point) -> bool:
            seconds_left()
            with ctx.workprec(PRECISION):
                balls = {x: enclose(value, {}) for x, value in point.items()}
                if any(enclose(fact.poly, balls) < 0 for fact in facts.forms if fact.is_inequality):
                    return False
            if all(holds_at(point, statement) for statement in reversed(self.statements)):
                return True
            return has_sums(*self.statements) and _seems_to_hold(facts, balls)

        return exact_point(plan(facts, self.variables), near, accept, levels)

    def _climb(self, facts: Facts, arithmetic: Arithmetic, count: int, rounds: int, seed: int = 0) -> Point | None:
        for near in promising_points(facts, self.variables, arithmetic, count, rounds, seed):
            if point := self._exact(facts, near):
                return point
        return None

    def _beside_ties(self, facts: Facts) -> Point | None:
        """Where a claim is tight, the sign of its first derivative that is not 0 tells whether it fails nearby."""
        test = next((fact for fact in reversed(facts.forms) if fact.is_inequality and not is_simple(fact)), None)
        if test is None:
            return None
        for x in sorted(test.poly.variables):
            with suppress(Intractable):
                for value, order, lead in ties(test.poly, x, facts):
                    for side in (1, -1):
                        rising = without(Goal(facts, FALSE), x).plus(compare(lead * side**order, ">"))
                        for near in promising_points(rising, self.variables - {x}, FLOATS, 1500, 10)[:2]:
                            if point := self._step_aside(facts, test, near, x, value, side):
                                return point
        return None

    def _step_aside(self, facts: Facts, test: Literal, near: Near, x: Atom, start: Poly, side: int) -> Point | None:
        with ctx.workprec(PRECISION):
            balls = {y: arb(value) for y, value in near.items()}
            centre = enclose(start, dict(balls))
            for digits in range(MAX_CLOSENESS):
                moved = {**balls, x: centre + (abs(centre) if centre != 0 else 1) * side * arb(10) ** -digits}
                if all(enclose(fact.poly, dict(moved)) > 0 for fact in facts.forms if fact.strict or fact == test):
                    return self._exact(facts, moved)
        return None

    def _on_the_diagonal(self, facts: Facts) -> Point | None:
        """A claim that treats its variables alike is often tightest where they are equal."""
        first, *others = sorted(self.variables)
        for x in others:
            facts = _with_value(facts, x, first.poly)
        return self._climb(facts, FLOATS, 1000, 12) if others and FALSE not in facts.formulas else None

    def _by_z3(self, facts: Facts) -> Point | None:
        """Take z3's values. While they fail, fix one variable inside a function and ask again."""
        for _ in self.variables:
            try:
                problem = polynomial_problem(Goal(facts, FALSE), linear=False)
            except Intractable:
                return None
            answer, values = solve(problem, EFFORT)
            if answer != "sat":
                return None
            given = {x: values.get(problem.names.get(((x, 1),), ""), "1") for x in self.variables}
            found = {x: Fraction(*(int(fmpz(part)) for part in text.split("/"))) for x, text in given.items()}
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
            seconds_left()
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
                    if len(test.poly.variables) == 1:
                        values += exact_turns(derivative(test.poly, x), x, _free_points(facts, test), -1)
                    values += [bound.value for bound in facts.bounds(x) if not bound.strict]
                    for value in dict.fromkeys(values):
                        found.append(_with_value(facts, x, value))
                        yield found[-1]
        for pinned in found if depth > 1 else ():
            yield from self._pins(pinned, depth - 1)


def _seems_to_hold(facts: Facts, balls: Near) -> bool:
    """For a sum that is too long to write out. The point then needs a proof."""
    points = Points(1)
    points.variables = {x: (points.zeros + float(value), points.zeros) for x, value in balls.items() if x.is_variable}
    return all(points.margin(fact)[0] > (-1 if is_simple(fact) else SURE) for fact in facts.formulas)


def _free_points(facts: Facts, test: Literal) -> Points:
    return typical_points(Facts.of(fact for fact in facts.formulas if is_simple(fact)), test.poly.variables)


def _with_value(facts: Facts, x: Atom, value: Poly) -> Facts:
    equation = compare(x.poly - value, "==")
    try:
        return Facts.of([equation, *(rewritten(fact, Signs(), {x: value}) for fact in facts.formulas)])
    except Intractable:
        return Facts((FALSE,))
