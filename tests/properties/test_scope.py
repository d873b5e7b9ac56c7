"""The evaluator of runs, held against exact SymPy on generated terms."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from sympy import S
from worlds import World, X, Y, early, event, i, j, number, r, u, w, x, z

from pacproof.errors import InputError
from pacproof.properties import extended_float as wide
from pacproof.properties.evaluator import Evaluator, Table

INDICES = (r, u, i, j)
OUTCOME = (0, 0, 0, 0)


def scope_of(world):
    bindings = {symbol: Fraction(value) for symbol, value in world.parameters.items()}
    for kind in (x, z, w, early, type(X), type(Y)):
        shape = [int(world.parameters[index.size]) + 1 for index in kind.indices]
        entries = [world.value(kind(*place), {}, OUTCOME) for place in product(*map(range, shape))]
        bindings[kind] = Table(np.array(entries, float).reshape(shape), (0,) * len(shape))
    return Evaluator(INDICES, bindings)


@pytest.mark.parametrize("make", [number, event])
@np.errstate(all="ignore")
def test_each_value_is_the_exact_one(make):
    compared = 0
    for seed in range(400):
        rng = random.Random(seed)
        world = World(rng, chance=False)
        try:
            term = S(make(rng, 3, chance=False))
            exact = [(at, world.value(term, at, OUTCOME)) for at in world.places(term)]
            scope = scope_of(world)
            values = np.broadcast_to(wide.narrowed(scope.value(term)), scope.shape(set(INDICES)))
        except InputError:  # a definition would capture an index
            continue
        for at, expected in exact:
            place = tuple(int(at.get(index, 1)) - 1 for index in INDICES)
            assert values[place].item() == pytest.approx(float(expected), rel=1e-9, abs=1e-12), (seed, term, at)
            compared += 1
    assert compared > 500
