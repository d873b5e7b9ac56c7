"""Cheaper constants for given parameters. The search is floating-point guesswork; the proof has the last word."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from math import ceil, floor, inf, log, log10

import numpy as np
from scipy.optimize import NonlinearConstraint, minimize

from pacproof.spec.algorithms import Algorithm
from pacproof.spec.certify import covers
from pacproof.spec.designs import Design, family_of
from pacproof.spec.schedule import Parameters, Schedule, schedule_for

# Constants are rounded up to this many digits, so the search keeps every condition this far from its limit.
DIGITS = 6
MARGIN = 2e-4


@lru_cache(maxsize=64)
def tuned_schedule(algorithm: str | Algorithm, parameters: Parameters) -> Schedule:
    """The cheapest schedule found that the proof certifies, or the paper's if none is cheaper."""
    paper = schedule_for(algorithm, parameters)
    cheaper = (found for found in _candidates(paper) if found.total_samples < paper.total_samples)
    return next(filter(covers, sorted(cheaper, key=lambda found: found.total_samples)), paper)


def _candidates(paper: Schedule) -> Iterator[Schedule]:
    design, starts, counts_rounds = family_of(paper)
    for start in starts:
        with suppress(ArithmeticError, ValueError):  # at the ends of floating point, the paper's schedule serves
            best = _minimise(design, start)
            for point in _whole_rounds(design, best) if counts_rounds else [best]:
                found = design(*point, up=_round_up)
                if max(found.ratios) <= 1:
                    yield replace(schedule_for(paper.name, paper.parameters, found.constants), tuned=True)


def _whole_rounds(design: Callable[..., Design], point: Sequence[float]) -> Iterator[list[float]]:
    """The search again, with t and the count of bad rounds fixed at each pair of neighbouring integers."""
    for t, too_many in product(*({max(1, floor(value)), ceil(value)} for value in point[:2])):
        if 2 * (too_many - 1) < t:
            yield [t, too_many, *_minimise(partial(design, t, too_many), point[2:])]


def _minimise(design: Callable[..., Design], start: Sequence[float]) -> list[float]:
    """In logarithms, since the unknowns are positive and span many orders of magnitude."""

    @lru_cache(maxsize=64)
    def at(logs: tuple[float, ...]) -> tuple[float, list[float]]:
        try:
            found = design(*np.exp(logs).tolist(), up=float)
            return log(found.total), [-log(ratio) - MARGIN for ratio in found.ratios]
        except (ArithmeticError, ValueError):
            return inf, [-1.0] * len(at(first)[1]) if logs != first else []

    first = tuple(map(log, start))
    result = minimize(
        lambda logs: min(at(tuple(logs))[0], at(first)[0] + 50),
        np.array(first),
        method="SLSQP",
        bounds=[(x - 12, x + 12) for x in first],
        constraints=NonlinearConstraint(lambda logs: at(tuple(logs))[1], 0, inf),
        options={"maxiter": 100, "ftol": 1e-7},
    )
    return list(np.exp(result.x).tolist())


def _round_up(value: float) -> float:
    unit = Fraction(10) ** (floor(log10(value)) - DIGITS + 1)
    return float(ceil(Fraction(value * (1 + 1e-9)) / unit) * unit)
