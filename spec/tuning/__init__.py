"""Cheaper constants for given parameters. The search is floating-point guesswork; the proof has the last word."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from math import ceil, exp, floor, log, log10
from typing import Any

import numpy as np
from scipy.optimize import minimize

from pacproof.spec.algorithms import Algorithm
from pacproof.spec.checking import covers
from pacproof.spec.schedule import Parameters, Schedule, schedule_for
from pacproof.spec.tuning.designs import Design, family_of

# Constants are rounded up to this many digits, so the search keeps every condition this far from its limit.
DIGITS = 6
MARGIN = 2e-4
# How far the search may take a free number from where it starts, as a logarithm.
REACH = 12


@lru_cache(maxsize=64)
def tuned_schedule(algorithm: str | Algorithm, parameters: Parameters) -> Schedule:
    """The cheapest schedule found that the proof covers, or the paper's if none is cheaper."""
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
    first = design(*start, up=float)

    @lru_cache(maxsize=64)
    def cost_and_slack(*logs: float) -> tuple[float, list[float]]:
        try:
            found = design(*map(exp, logs), up=float)
            return log(found.total), [-log(ratio) - MARGIN for ratio in found.ratios]
        except (ArithmeticError, ValueError):  # outside the design's domain: dear, and against every condition
            return log(first.total) + REACH, [-1.0] * len(first.ratios)

    logs = np.log(np.array(start, float))
    problem: dict[str, Any] = {
        "fun": lambda point: cost_and_slack(*point)[0],
        "x0": logs,
        "method": "SLSQP",
        "bounds": [(x - REACH, x + REACH) for x in logs],
        "constraints": {"type": "ineq", "fun": lambda point: cost_and_slack(*point)[1]},
        "options": {"maxiter": 100, "ftol": 1e-7},
    }
    with np.errstate(invalid="ignore"):  # at extreme parameters a cost is infinite, and the proof rejects the result
        return list(map(exp, minimize(**problem).x))


def _round_up(value: float) -> float:
    unit = Fraction(10) ** (floor(log10(value)) - DIGITS + 1)
    return float(ceil(Fraction(value * (1 + 1e-9)) / unit) * unit)
