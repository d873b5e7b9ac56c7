"""An inequality to be proved, with what the search knows about it, and what a move from it is."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pacproof.prover.decide.kernel import rules
from pacproof.prover.decide.kernel.factors import factor
from pacproof.prover.decide.kernel.forms import cleared, growth
from pacproof.prover.decide.kernel.goal import Goal, Step
from pacproof.prover.decide.kernel.logic import Literal, variables_of
from pacproof.prover.decide.kernel.poly import (
    SMOOTH,
    Atom,
    Kind,
    Monomial,
    Poly,
    exponent_of_e,
    term,
)
from pacproof.prover.decide.search.numeric import Points
from pacproof.prover.decide.search.roots import coefficients
from pacproof.prover.decide.search.sampling import typical_points

Chain = tuple[Step, ...]  # each step works on the last premise of the one before
FUNCTIONS = (Kind.EXP, Kind.LOG, *SMOOTH)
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
    weight = 2.0 * sum(atom.kind is not Kind.EXP or atom not in poly.atoms for atom in functions)
    weight += sum(2 + min(exponent.size - 2, 8) / 4 for exponent in exponents)
    weight += 3 * sum(inner in functions for atom in functions for inner in atom.argument.atoms)
    lasting = (Kind.LOG, Kind.ATAN, Kind.ERFC)  # a power of one of these takes as many derivatives to remove
    degrees = (sum(e for atom, e in monomial if atom.kind in lasting and atom.variables) for monomial in poly.terms)
    weight += 2 * float(min(max(1, *degrees, 1), 4) - 1)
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


class Position:
    """A goal whose claim is an inequality, f >= 0 or f > 0. `core` is f without its signed factors."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.signs, self.points = goal, goal.facts.signs, points_of(goal)
        self.f = term_of(goal)
        self.strict = goal.claim == Literal(self.f, ">")
        self.core = cleared(self.f, self.signs, weakly=not self.strict)
        self.start: Chain = ()
        step = rules.without_factors(goal) if self.core != self.f else None
        if step and isinstance(step.premises[0].claim, Literal):
            self.start, self.core = (step,), term_of(step.premises[0])
        self.inner = self.start[0].premises[0] if self.start else goal
        self.logged: list[tuple[Chain, Goal]] = []
        self.base = hardness(self.core)

    def holds(self, poly: Poly) -> bool:
        return not (self.points.signs(poly) < 0).any()

    def varies(self, poly: Poly) -> bool:
        return not self.holds(poly) and not self.holds(-poly)

    def split(self, cost: float, test: Poly) -> Move:
        return Move(cost, lambda: chain(by_cases(self.goal, test)))

    def divisors(self, x: Atom) -> list[Poly]:
        found = []
        for atom in self.core.atoms:
            if x in atom.variables and atom.kind in FUNCTIONS:
                groups = coefficients(self.core, atom)
                found.append(groups[max(groups)])
        parts = dict.fromkeys(tuple(p for p in growth(m) if x in p[0].variables) for m in self.core.terms)
        found += [Poly({part: 1}) for part in parts if part][:3]
        found += [x.poly] if max(coefficients(self.core, x)) >= 1 else []
        return list(dict.fromkeys(term(1, [p for p in factor(each).powers if x in p[0].variables]) for each in found))


def then(start: Chain, rule: Callable[..., Step | None], *arguments: object) -> Callable[[], Chain | None]:
    return lambda: chain(*start, rule(*arguments))
