"""Points that satisfy facts: each variable is drawn between the bounds that those before it set."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import inf
from typing import NamedTuple

import numpy as np

from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.forms import Bound, cleared, logged, solve
from pacproof.prover.decide.kernel.goal import CACHED_FACTS, Facts
from pacproof.prover.decide.kernel.logic import Formula, Literal, variables_of
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, number
from pacproof.prover.decide.search.numeric import FLOATS, SURE, Arithmetic, Array, Points, ceil, floats

MAX_DERIVED = 12  # comparisons of a lower with an upper bound, for one variable: their number can square at each


class Draw(NamedTuple):
    x: Atom
    bounds: tuple[Bound, ...]
    fixed: bool  # by an equation, which is the first bound


@dataclass(frozen=True)
class Plan:
    draws: tuple[Draw, ...]
    tests: tuple[Formula, ...]  # what the bounds do not ensure


@lru_cache(CACHED_FACTS)
def plan(facts: Facts, variables: frozenset[Atom]) -> Plan:
    """Fourier and Motzkin's elimination, run backwards: the variable that is easiest to solve for is drawn last."""
    pool = [fact for fact in facts.forms if fact.comparison != "!="]
    tests = [fact for fact in facts.formulas if fact not in pool]
    solved: dict[tuple[Literal, Atom], Bound | None] = {}

    def bound(fact: Literal, x: Atom) -> Bound | None:
        if (fact, x) not in solved:
            solved[fact, x] = _solved(fact, x, facts)
        return solved[fact, x]

    def difficulty(x: Atom) -> tuple[int, ...]:
        seconds_left()
        mine = [(fact, bound(fact, x)) for fact in pool if x in fact.poly.variables]
        equations = [b.value for fact, b in mine if b and not fact.is_inequality]
        if any(x.kind is Kind.REAL or value.is_integer for value in equations):
            hidden = any(x in atom.variables and atom is not x for fact, _ in mine for atom in fact.poly.atoms)
            return 0, hidden, len(mine)
        sides = [b.side for _, b in mine if b]
        shared = [b for _, b in mine if b and b.value.variables]
        stuck = sum(not b for _, b in mine) + len(equations)
        squeezed = bool(shared) * sides.count(1) * sides.count(-1)
        return 1, stuck, squeezed * (1 + 4 * (x.kind is Kind.INTEGER)), sum(b.value.size for b in shared)

    draws, left = [], sorted(variables | variables_of(*facts.formulas), reverse=True)
    while left:
        left.remove(x := min(left, key=difficulty))
        mine = sorted((fact for fact in pool if x in fact.poly.variables), key=lambda fact: fact.is_inequality)
        pool = [fact for fact in pool if fact not in mine]
        tests += [fact for fact in mine if not bound(fact, x)]
        found = [(fact, b) for fact in mine if (b := bound(fact, x))]
        fixed = bool(found) and not found[0][0].is_inequality
        if fixed:
            value = found[0][1].value
            pool += [Literal((value - b.value) * b.side, fact.comparison) for fact, b in found[1:]]
            draws.append(Draw(x, (found[0][1],), True))
            continue
        bounds = [b for _, b in found]
        gaps = [
            Literal(upper.value - lower.value, ">" if lower.strict or upper.strict else ">=")
            for lower, upper in product(bounds, bounds)
            if lower.side > upper.side
        ]
        pool += [gap for gap in gaps if gap.poly.variables][:MAX_DERIVED]
        low, high, low_open, high_open = facts.signs.range(x.poly)
        ends = ((1, low, low_open), (-1, high, high_open))
        bounds += [Bound(side, number(end), strict) for side, end, strict in ends if abs(end) != inf]
        draws.append(Draw(x, tuple(dict.fromkeys(bounds)), False))
    return Plan(tuple(reversed(draws)), tuple(tests))


def _solved(fact: Literal, x: Atom, facts: Facts) -> Bound | None:
    if fact in facts.forms:
        return facts.solved(fact, x)
    with suppress(Intractable):
        found = solve(fact.poly, x, facts.signs) or solve(cleared(fact.poly, facts.signs), x, facts.signs)
        if not found and (form := logged(fact.poly, facts.signs)):
            found = solve(form, x, facts.signs)
        return found and found._replace(strict=fact.strict)
    return None


class Sample(NamedTuple):
    points: Points
    spans: dict[Atom, tuple[Array, Array]]  # the bounds between which each variable was drawn

    def where(self, chosen: Array) -> Sample:
        return Sample(self.points.where(chosen), {x: (a[chosen], b[chosen]) for x, (a, b) in self.spans.items()})


class Sampler:
    def __init__(self, plan: Plan, arithmetic: Arithmetic = FLOATS, seed: int = 0) -> None:
        self.plan, self.arithmetic = plan, arithmetic
        self.rng = np.random.default_rng(seed)

    def draw(self, count: int, near: Sample | None = None) -> Sample:
        """Fresh points or, given `near`, one neighbour of each of its points."""
        sample = Sample(Points(count, self.arithmetic), {})
        points = sample.points
        wildness = self.rng.random(count) ** 2  # shared by the variables, so that some points are plain throughout
        for x, bounds, fixed in self.plan.draws:
            if fixed:
                points.variables[x] = points.value(bounds[0].value)
                continue
            low, high = (self._end(points, x, bounds, side) for side in (1, -1))
            if near is None:
                value = self._fresh(points, low, high, wildness)
            else:
                value = self._neighbour(near.points[x], near.spans[x], low, high)
            if x.kind is Kind.INTEGER:
                value = ceil(value - 0.5)
            value = np.where(value < low, low, np.where(value > high, high, value))
            error = abs(value) * self.arithmetic.epsilon
            for bound in bounds:  # a value that may be on a bound is as uncertain as the bound
                end, spread = points.value(bound.value)
                error = np.where((value - end) * bound.side > spread * SURE, error, error + spread)
            points.variables[x] = value, error
            sample.spans[x] = low, high
        return sample

    def _end(self, points: Points, x: Atom, bounds: Iterable[Bound], side: int) -> Array:
        end = points.zeros - inf
        for bound in bounds:
            if bound.side == side:
                value, spread = points.value(bound.value)
                value = value * side
                if x.kind is Kind.INTEGER:
                    value = -ceil(-value - spread) + 1 if bound.strict else ceil(value - spread)
                end = np.where(value > end, value, end)
        return end * side

    def _sizes(self, count: int, wildness: Array) -> Array:
        """Positive numbers whose logs range from moderate to extreme."""
        wild = self.arithmetic.reach ** (self.rng.random(count) ** 2) + 20 * self.rng.random(count)
        spread = np.where(wildness < self.arithmetic.tameness, 1.5 + 25 * wildness**2, wild * 2)
        return np.exp(self.arithmetic.array(spread * self.rng.uniform(-1, 1, count)))

    def _fresh(self, points: Points, low: Array, high: Array, wildness: Array) -> Array:
        count, rng, array = points.count, self.rng, self.arithmetic.array
        size, sign = self._sizes(count, wildness), rng.choice([-1.0, 1.0], count)
        has_low, has_high = low > -inf, high < inf
        share = np.where(wildness < 0.2, array(rng.random(count)), size / (size + 1))
        between = np.where(sign > 0, low + (high - low) * share, high - (high - low) * share)
        end: Array = np.where(has_low, low, high)
        beyond = end + size * np.where(has_low, 1, -1) * np.where(rng.random(count) < 0.5, abs(end) + 1, 1)
        plain = np.where(has_low & has_high, between, np.where(has_low | has_high, beyond, size * sign))
        # Slips hide at and beside the bounds, round numbers and the other variables.
        landmarks = [low, high, *(points.zeros + c for c in (0, 1, 0.5)), *(points[y] for y in points.variables)]
        landmark: Array = np.stack(landmarks)[rng.integers(len(landmarks), size=count), np.arange(count)]
        offset = np.where(size < 1, size, 1 / size) * (sign * (rng.random(count) < 0.7))
        special = landmark + offset * np.where(abs(landmark) > 0, abs(landmark), 1)
        usable = (special >= low) & (special <= high) & (abs(special) < inf)
        return np.where(usable & (rng.random(count) < 0.5), special, plain)

    def _neighbour(self, old: Array, span: tuple[Array, Array], low: Array, high: Array) -> Array:
        count, rng = len(old), self.rng
        step = rng.normal(size=count) * 10 ** rng.uniform(-4, 0.7, count) * (rng.random(count) < 0.7)
        step = np.where(rng.random(count) < 0.15, step * 1e-4, step)
        bold, way = rng.random(count) < 0.25, rng.integers(5, size=count)

        def stretched(gap: Array) -> Array:
            reach = np.where(bold, np.nan_to_num(abs(floats(np.log(abs(gap)))), posinf=0) / 2 + 1, 1)
            return gap * np.exp(self.arithmetic.array(step * reach))

        value = np.where(way == 0, old + (abs(old) + 1) * step, stretched(old))
        for end, old_end, own_way in ((low, span[0], 1), (high, span[1], 3)):
            chosen = (way == own_way) | (way == 2) | ((abs(old - old_end) <= 0) & (way != 0))
            value = np.where(chosen & (abs(old_end) < inf), end + stretched(old - old_end), value)
        return value


@lru_cache(CACHED_FACTS)
def typical_points(facts: Facts, variables: frozenset[Atom]) -> Points:
    """Points at which the facts hold, for telling which goals are worth trying to prove."""
    steps = plan(facts, variables)
    points = Sampler(steps).draw(400 if len(steps.draws) == 1 and not steps.tests else 900).points
    valid = np.ones(points.count, bool)
    for fact in facts.formulas:
        on_bound = fact not in steps.tests and isinstance(fact, Literal) and not fact.strict
        valid &= points.margin(fact) > (-1 if on_bound else SURE)
    for x in points.variables:
        valid &= np.isfinite(points[x]) & ((x.kind is Kind.REAL) | (points[x] == np.round(points[x])))
    return points.where(valid)
