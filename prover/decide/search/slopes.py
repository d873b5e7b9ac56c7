"""Moves that use the derivative in one variable."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, product

import numpy as np

from pacproof.prover.decide.kernel import calculus, rules
from pacproof.prover.decide.kernel.calculus import End
from pacproof.prover.decide.kernel.factors import factor
from pacproof.prover.decide.kernel.forms import cleared
from pacproof.prover.decide.kernel.functions import derivative
from pacproof.prover.decide.kernel.goal import Goal
from pacproof.prover.decide.kernel.logic import Literal
from pacproof.prover.decide.kernel.poly import (
    ONE,
    ZERO,
    Atom,
    Poly,
)
from pacproof.prover.decide.search.position import (
    FUNCTIONS,
    MAX_SIZE,
    Chain,
    Idea,
    Move,
    Position,
    hardness,
    radicals,
    term_of,
    then,
)
from pacproof.prover.decide.search.roots import landmarks, roots
from pacproof.prover.decide.search.rounding import simplest
from pacproof.prover.decide.search.turns import exact_turns, turns


def by_slopes(at: Position, x: Atom) -> Iterator[Move | Idea]:
    for start, goal in _forms(at, x):
        slope = derivative(term_of(goal), x)
        core = cleared(slope, at.signs, weakly=True)
        mixed = x in core.atoms and any(x in atom.variables for atom in core.atoms if atom.kind in FUNCTIONS)
        cost = hardness(core) + mixed + (0.5 if len(start) > len(at.start) else 0)
        cost -= 1.5 if (start, goal) in at.logged else 0
        yield Idea(cost, partial(_anchors, at, start, goal, x, cost))
        yield Idea(cost - 2, partial(_concavity, at, start, goal, x, slope))
        yield Idea(cost + 1, partial(_slope_cases, at, x, slope, cost))
    for first, second in combinations(at.goal.facts.bounds(x), 2):
        if first.side == second.side and at.varies(first.value - second.value):
            yield at.split(at.base + 2, first.value - second.value)


def _forms(at: Position, x: Atom) -> Iterator[tuple[Chain, Goal]]:
    """The claim, divided by terms that make a function of `x` stand alone, so that its derivative is simpler."""
    yield (), at.goal
    if at.start:
        yield at.start, at.inner
    yield from at.logged[:2]
    for divisor in at.divisors(x):
        if at.varies(divisor) or x not in divisor.variables:
            continue
        step = rules.scale(at.inner, divisor if at.holds(divisor) else -divisor)
        if step and isinstance(step.premises[-1].claim, Literal) and step.premises[-1] != at.goal:
            yield (*at.start, step), step.premises[-1]


def _anchors(at: Position, start: Chain, goal: Goal, x: Atom, cost: float) -> Iterator[Move]:
    g, bounds = term_of(goal), goal.facts.bounds(x)
    slope = derivative(g, x)
    anchors = [*(b.value for b in bounds), *roots(slope, x, at.signs), *landmarks(at.core, x, at.signs)]
    anchors += [ZERO, ONE, *(y.poly for y in sorted(g.variables - {x}))]
    anchors += exact_turns(slope, x, at.points, 1) if len(g.variables) == 1 else ()
    ends = [End(value) for value in dict.fromkeys(anchors)]
    ends += [End(b.value, b.side) for b in bounds if b.strict]
    ends += [End(None, side) for side in (1, -1) if all(b.side != side or b.value.variables for b in bounds)]
    for end in ends:
        if (left := _left_at(at, end, x, g, slope)) is not None:
            for strictly in (False, True) if at.strict else (False,):
                yield Move(cost + left, then(start, calculus.monotone, goal, x, end, strictly))


def _left_at(at: Position, end: End, x: Atom, g: Poly, slope: Poly) -> float | None:
    """If `g` seems to be least at `end`, and at least 0 there, a guess at the work that is left there."""
    rising = at.points.signs(slope)
    if end.side or end.value is None:
        return None if (rising * end.side < 0).any() else 1.5
    if (rising * at.points.signs(x.poly - end.value) < 0).any():
        return None
    there = at.points.moved(x, end.value)
    if at.points.count and not np.isfinite(there.value(g)[0]).any():
        return None
    signs = there.signs(g)
    if (signs < 0).any():
        return None
    return 1 + end.value.size / 20 + 3 * len(radicals(end.value)) if signs.any() else 0


def _concavity(at: Position, start: Chain, goal: Goal, x: Atom, slope: Poly) -> Iterator[Move]:
    if slope.size > MAX_SIZE / 4 or not at.varies(slope) or not at.holds(-(bend := derivative(slope, x))):
        return
    cost = hardness(cleared(bend, at.signs)) + 1
    sides = []
    for side in (1, -1):
        bounds = [b for b in goal.facts.bounds(x) if b.side == side]
        ends = []
        for bound in bounds:
            defined = np.isfinite(at.points.moved(x, bound.value).value(term_of(goal))[0]).any()
            ends.append(End(bound.value, 0 if defined else side))
        sides.append(ends or [End(None, side)])
    for low, high, strictly in product(*sides, (False, True) if at.strict else (False,)):
        yield Move(cost, then(start, calculus.concave, goal, x, low, high, strictly))


def _slope_cases(at: Position, x: Atom, slope: Poly, cost: float) -> Iterator[Move]:
    """Cases in which the slope may have one sign."""
    if len(at.f.variables) == 1:
        yield from _pieces(at, x, slope, cost)
        return
    for atom, _ in factor(slope).powers:
        if x not in atom.variables and at.varies(atom.poly):
            yield at.split(cost + 2, atom.poly)
    for root, bound in product(roots(slope, x, at.signs), at.goal.facts.bounds(x)):
        if at.varies(gap := root - bound.value):
            yield at.split(cost + 3, gap)


def _pieces(at: Position, x: Atom, slope: Poly, cost: float) -> Iterator[Move]:
    """Cut off an end at which the claim is tight or singular, before the slope turns."""
    changes = turns(slope, x, at.points)
    if not changes:
        return
    low, high = Fraction(at.points[x].min()), Fraction(at.points[x].max())
    for point in exact_turns(slope, x, at.points, 1):
        if _is_delicate(at, x, point):
            yield at.split(cost + 1, x.poly - point)
    for side, end, turn in ((1, low, changes[0][0]), (-1, high, changes[-1][1])):
        bounds = [b.value for b in at.goal.facts.bounds(x) if b.side == side]
        if not bounds or any(_is_delicate(at, x, value) for value in bounds):
            room = min(abs(turn - end), abs(turn) + 1) if bounds else abs(turn) + 1
            cut = simplest(*sorted(turn - side * room * share for share in (Fraction(1, 5), Fraction(3, 5))))
            yield at.split(cost + 2, x.poly - cut)


def _is_delicate(at: Position, x: Atom, value: Poly) -> bool:
    there = at.points.moved(x, value)
    return not (there.signs(at.f) > 0).all() or not np.isfinite(there.value(derivative(at.f, x))[0]).all()
