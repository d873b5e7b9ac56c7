"""Binomial and multinomial counts for compiled code.

Numba has no multinomial, and its binomial treats a chance below 1e-16 as 0 and spends most of its time on set-up.
The method here is transformed rejection: W. Hörmann, "The generation of binomial random variates", 1993.
"""

from math import copysign, exp, lgamma, log, log1p, pi, sqrt

import numpy as np
from numpy.random import Generator

from pacproof.impl.compiled import compilable
from pacproof.impl.rounds import Floats

# The rejection method is valid from this mean on. Below it, inversion is quick.
LEAST_MEAN = 10
# Inversion stops here. With a mean below LEAST_MEAN, the mass beyond is under 1e-60.
INVERSION_STEPS = 100
# ln j! less Stirling's formula, for the j at which its series is not yet good to 1e-13.
STIRLING_ERRORS = np.array([lgamma(j + 1) - (j + 0.5) * log(j + 1) + (j + 1) - log(2 * pi) / 2 for j in range(30)])


@compilable
def binomial(rng: Generator, n: float, p: float) -> float:
    """The number of successes in n trials. Counts are whole numbers held as floats."""
    rare = min(p, 1 - p)
    if rare <= 0 or n == 0:
        count = 0.0
    elif n * rare < LEAST_MEAN:
        count = _by_inversion(rng, n, rare)
    else:
        count = _by_rejection(rng, n, rare)
    return count if p <= 0.5 else n - count


@compilable
def multinomial(rng: Generator, n: float, tree: Floats) -> None:
    """Replace the masses in the second half of `tree` by the counts of n draws. The first half is scratch space.

    Node j splits its draws between nodes 2j and 2j + 1. An empty cell gets none, and neighbouring splits do not wait
    for each other, as they would in a chain.
    """
    cells = len(tree) // 2
    for node in range(cells - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]
    tree[1] = n
    for node in range(1, cells):
        lighter = 2 * node + (tree[2 * node + 1] < tree[2 * node])
        heavier, draws = lighter ^ 1, tree[node]
        count = binomial(rng, draws, tree[lighter] / (tree[lighter] + tree[heavier])) if draws else 0.0
        tree[lighter], tree[heavier] = count, draws - count


@compilable
def _by_inversion(rng: Generator, n: float, p: float) -> float:
    none, odds = exp(n * log1p(-p)), p / (1 - p)
    while True:
        left, chance, count = rng.random(), none, 0.0
        while count <= min(n, INVERSION_STEPS):
            if left < chance:
                return count
            left -= chance
            chance *= odds * (n - count) / (count + 1)
            count += 1


@compilable
def _by_rejection(rng: Generator, n: float, p: float) -> float:
    variance = n * p * (1 - p)
    deviation = sqrt(variance)
    b = 1.15 + 2.53 * deviation
    a = -0.0873 + 0.0248 * b + 0.01 * p
    centre = n * p + 0.5
    roof = 0.92 * b - 4.2  # a point with |u| ≤ 0.43 and v·b ≤ roof is under the curve, and most points are
    while True:
        v = rng.random()
        if v * b <= 0.86 * roof:
            u = v * b / roof - 0.43
            return float(np.floor((2 * a / (0.5 - abs(u)) + b) * u + centre))
        # Both ways to a point outside that box are worked out, since a branch on a coin costs more.
        other, beside, above = rng.random(), v * b / roof - 0.93, v * b >= roof
        u = above * (other - 0.5) + (not above) * (copysign(0.5, beside) - beside)
        v = above * v + (not above) * other * roof / b
        edge = 0.5 - abs(u)
        candidate = (2 * a / edge + b) * u + centre
        if not 0 <= candidate < n + 1:
            continue
        count, mode = np.floor(candidate), np.floor((n + 1) * p)
        height = log(v * (2.83 + 5.1 / b) * deviation / (a / (edge * edge) + b))
        gap = abs(count - mode)
        if 20 < gap < variance / 2 - 1:  # the normal curve is then this close to the binomial's
            normal = -gap * gap / (2 * variance)
            margin = gap / variance * (((gap / 3 + 0.625) * gap + 1 / 6) / variance + 0.5)
            if height < normal - margin:
                return float(count)
            if height > normal + margin:
                continue
        if height <= log_ratio(n, p, count, mode):
            return float(count)


@compilable
def log_ratio(n: float, p: float, count: float, mode: float) -> float:
    """ln(Pr[count]/Pr[mode]), arranged so that nothing cancels when n is huge."""
    gap = count - mode
    return (
        gap * log((n - count + 1) * p / ((count + 1) * (1 - p)))
        - (mode + 0.5) * log1p(gap / (mode + 1))
        - (n - mode + 0.5) * log1p(-gap / (n - mode + 1))
        + (_stirling_error(mode) + _stirling_error(n - mode))
        - (_stirling_error(count) + _stirling_error(n - count))
    )


@compilable
def _stirling_error(j: float) -> float:
    if j < len(STIRLING_ERRORS):
        return float(STIRLING_ERRORS[int(j)])
    x = 1 / (j + 1)
    return (1 / 12 - (1 / 360 - x * x / 1260) * x * x) * x
