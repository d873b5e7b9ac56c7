"""Cheaper constants for one choice of parameters. The search is floating-point guesswork; the proof has the last word."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from math import ceil, floor, inf, log, log10

import numpy as np
from scipy.optimize import minimize

from pacproof.spec.algorithms import Algorithm
from pacproof.spec.certify import covers
from pacproof.spec.designs import Design, family_of
from pacproof.spec.schedule import InputError, Parameters, Schedule, schedule_for

# Constants are rounded up to this many digits, and the search keeps every condition this far from its limit to allow it.
DIGITS = 6
MARGIN = 2e-4
# With fewer rounds than this, rounding t matters, so its neighbouring integers are searched again.
FEW_ROUNDS = 1000


@lru_cache(maxsize=64)
def tuned_schedule(algorithm: str | Algorithm, parameters: Parameters) -> Schedule:
    """The cheapest schedule found that the proof certifies, or the paper's if none is cheaper."""
    paper = schedule_for(algorithm, parameters)
    cheaper = (found for found in _candidates(paper) if found.total_samples < paper.total_samples)
    return next(filter(covers, sorted(cheaper, key=lambda found: found.total_samples)), paper)


def _candidates(paper: Schedule) -> Iterator[Schedule]:
    try:
        design, start = family_of(paper)
        best = _minimise(design, start)
        points = [best]
        if best[0] < FEW_ROUNDS:
            points = [[t, *_minimise(partial(design, t), best[1:])] for t in {max(1, floor(best[0])), ceil(best[0])}]
        for point in points:
            constants = design(*point, up=_round_up).constants
            yield replace(schedule_for(paper.name, paper.parameters, constants), tuned=True)
    except (ArithmeticError, InputError, ValueError):
        return  # parameters at the ends of floating point, where the paper's schedule serves


def _minimise(design: Callable[..., Design], start: Sequence[float]) -> list[float]:
    """In logarithms, since the unknowns are positive and span many orders of magnitude."""

    @lru_cache(maxsize=64)
    def at(logs: tuple[float, ...]) -> tuple[float, list[float]]:
        try:
            found = design(*np.exp(logs).tolist(), up=float)
            return log(found.total), [-log(ratio) - MARGIN for ratio in found.ratios]
        except (ArithmeticError, ValueError):
            return inf, [-1.0] * len(at(first)[1]) if logs != first else []

    first = tuple(np.log(start))
    result = minimize(
        lambda logs: min(at(tuple(logs))[0], at(first)[0] + 50),
        first,
        method="SLSQP",
        bounds=[(x - 12, x + 12) for x in first],
        constraints={"type": "ineq", "fun": lambda logs: at(tuple(logs))[1]},
        options={"maxiter": 300, "ftol": 1e-9},
    )
    return list(np.exp(result.x).tolist())


def _round_up(value: float) -> float:
    unit = Fraction(10) ** (floor(log10(value)) - DIGITS + 1)
    return float(ceil(Fraction(value * (1 + 1e-9)) / unit) * unit)
