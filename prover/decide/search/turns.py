"""Where a term in one variable changes sign, found numerically and then guessed in closed form."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from pacproof.prover.decide.kernel.functions import exp, log, power
from pacproof.prover.decide.kernel.poly import Atom, Poly, number
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.search.numeric import FLOATS, Array, Points
from pacproof.prover.decide.search.rounding import simplest

ZOOMS, GRID = 4, 200  # narrow a bracket to about 1e-9 of its width
MAX_HEIGHT = 1000  # numerator times denominator of a number that is simple enough not to be a coincidence
MAX_TURNS = 3


class Turn(NamedTuple):
    low: Fraction
    high: Fraction
    sign: int  # after the turn


def turns(poly: Poly, x: Atom, points: Points) -> list[Turn]:
    signs = points.signs(poly)
    order = np.argsort(points[x][signs != 0])
    at, signs = points[x][signs != 0][order], signs[signs != 0][order]
    return [Turn(Fraction(at[i]), Fraction(at[i + 1]), signs[i + 1]) for i in np.nonzero(np.diff(signs))[0]]


def exact_turns(poly: Poly, x: Atom, points: Points, sign: int) -> Iterator[Poly]:
    """Simple numbers, and their exps, logs and roots, at which `poly` seems to take on `sign`."""
    for turn in [turn for turn in turns(poly, x, points) if turn.sign == sign][:MAX_TURNS]:
        for _ in range(ZOOMS):
            grid, values = Points(GRID), np.linspace(float(turn.low), float(turn.high), GRID)
            grid.variables[x] = values, abs(values) * FLOATS.epsilon
            turn = next((inner for inner in turns(poly, x, grid) if inner.sign == sign), turn)
        yield from closed_forms(np.array([float(turn.low), float(turn.high)]))


def closed_forms(ends: Array) -> Iterator[Poly]:
    forms: list[tuple[Array, Callable[[Poly], Poly]]] = [
        (ends, lambda value: value),
        (np.log(ends), exp),
        (np.exp(ends), lambda value: log(value, Signs())),
        (ends**2, lambda value: power(value, Fraction(1, 2)) * (1 if ends[0] > 0 else -1)),
    ]
    for image, back in forms:
        if np.isfinite(image).all() and (image.all() or image is ends):
            value = simplest(*sorted(map(Fraction, image)))
            if abs(value.numerator) * value.denominator <= MAX_HEIGHT:
                yield back(number(value))
                return
