"""Approximate points at which facts hold, by sampling and hill climbing."""

from typing import Any

import numpy as np

from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.goal import Facts, is_simple
from pacproof.prover.decide.kernel.logic import Literal
from pacproof.prover.decide.kernel.poly import Atom
from pacproof.prover.decide.search.numeric import SURE, Arithmetic, Array, Points, floats
from pacproof.prover.decide.search.sampling import Sample, Sampler, plan

Near = dict[Atom, Any]
TRIES = 3  # approximate points of one sample that are made exact


def promising_points(
    facts: Facts, variables: frozenset[Atom], arithmetic: Arithmetic, count: int, rounds: int, seed: int = 0
) -> list[Near]:
    """Sample, then let the best points, and some others, each climb towards satisfying the facts."""
    sampler = Sampler(plan(facts, variables), arithmetic, seed)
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
        seconds_left()
        if scores.max() >= SURE:
            break
        moved = sampler.draw(len(scores), sample)
        gains = _scores(moved.points, facts)
        sample, scores = _merged(gains > scores, moved, sample), np.maximum(gains, scores)
    # Failing all else, the summit may be a round number whose neighbourhood is too small to land in.
    best = _promising(sample.points, scores) or ([int(np.argmax(scores))] if rounds and len(scores) else [])
    return [{x: sample.points[x][index] for x in variables} for index in best]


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
    sizes = [np.nan_to_num(abs(floats(np.log(abs(points[x][good])))), nan=0, posinf=0) for x in points.variables]
    oddness = sum(sizes, np.zeros(len(good)))
    plainest = good[np.argsort(oddness, kind="stable")[: TRIES - 1]]
    return list(dict.fromkeys([*plainest, good[np.argmax(scores[good])]]))
