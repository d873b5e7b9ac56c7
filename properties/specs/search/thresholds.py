"""Parameters at which a number that the code must round is a hair from whole, where a lenient rounding shows."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np
from sympy import Symbol

from pacproof.properties.specs.parameters import Parameters, Point
from pacproof.properties.specs.search.explorer import Explorer
from pacproof.prover.functions import ceiling, floor
from pacproof.prover.terms import Term, parts

# How far from whole, in tolerances: rounding cannot excuse it.
HAIR = 16
# The parameter is sought within this factor of where it was, on ever finer grids.
REACH, GRID, REFINEMENTS = 16, 65, 7


def near_whole_numbers(explorer: Explorer) -> None:
    parameters, points = explorer.parameters, explorer.points
    hair = HAIR * max(explorer.model.tolerance, 1e-12)
    for term, side in product(_rounded(parameters), (1, -1)):
        for point in () if explorer.has_failed else (points[0], explorer.everyday(points)):
            if moved := next(_moved(parameters, point, term, 1 + side * hair), None):
                explorer.attempt(explorer.case(moved), explorer.work // 16)


def _rounded(parameters: Parameters) -> list[Term]:
    """Terms in the parameters that bound a whole number of the code's, or that the theorem itself rounds."""
    model = parameters.model
    own = [each.conjunct for each in model.demands if not each.is_conclusion]
    pairs = (pair for each in own if each.sides for pair in (each.sides, each.sides[::-1]))
    found = [bound for count, bound in pairs if parameters.is_whole(count)]
    terms = [term for each in own for term in each.terms]
    terms += [term for each in model.definitions.values() for term in each.terms]
    found += [part.args[0] for term in terms for part in parts(term) if isinstance(part, ceiling | floor)]
    return [term for term in dict.fromkeys(found) if parameters.settle(term) and not term.is_number]


def _moved(parameters: Parameters, point: Point, term: Term, factor: float) -> Iterator[Point]:
    """With one real parameter changed, so that the term is this factor times a whole number near its present value."""
    for symbol in (each for each in parameters.model.parameters if not parameters.is_whole(each)):
        now = parameters.varying(term, point, symbol, np.array([point[symbol.name]], float))[0]
        value = _crossing(parameters, point, term, symbol, max(1, np.floor(now)) * factor)
        if value is not None and parameters.allows(moved := point | {symbol.name: value}):
            yield moved


def _crossing(parameters: Parameters, point: Point, term: Term, symbol: Symbol, target: float) -> float | None:
    grid = point[symbol.name] * np.geomspace(1 / REACH, REACH, GRID)
    for _ in range(REFINEMENTS):
        gaps = parameters.varying(term, point, symbol, grid) - target
        if not (crossings := np.flatnonzero(np.sign(gaps[:-1]) * np.sign(gaps[1:]) <= 0)).size:
            return None
        nearest = crossings[abs(crossings - GRID // 2).argmin()]
        grid = np.linspace(grid[nearest], grid[nearest + 1], GRID)
    return float(grid[0])
