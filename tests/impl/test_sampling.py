import mpmath
import numpy as np
import pytest
from numba import njit
from scipy import stats

from pacproof.impl.compiled import register
from pacproof.impl.sampling import binomial, log_ratio, multinomial

DRAWS = 400_000
LEVEL = 1e-6

register()


@njit(error_model="numpy")
def draws(rng, n, p, out):
    for place in range(len(out)):
        out[place] = binomial(rng, n, p)


def fit(counts, n, p):
    """The p-value of a chi-squared test, on bins cut at quantiles that reach far into both tails."""
    law = stats.binom(n, p) if n * p > 1000 or n < 1e9 else stats.poisson(n * p)
    scores = np.linspace(-3.7, 3.7, 75)
    cuts = np.unique(np.floor(law.mean() + law.std() * scores))
    cuts = cuts[(law.cdf(cuts) > 2e-5) & (law.sf(cuts) > 2e-5)]
    expected = np.diff(law.cdf(cuts), prepend=0, append=1) * len(counts)
    return stats.chisquare(np.bincount(np.searchsorted(cuts, counts), minlength=len(expected)), expected).pvalue


@pytest.mark.parametrize(
    ("n", "p"),
    [(1, 0.3), (19, 0.5), (20, 0.5), (21, 0.52), (100, 0.099), (100, 0.9), (500, 0.2), (8880, 1 / 60), (2_512_321, 0.3),
     (1e14, 3e-17), (1e14, 2e-13), (1e14, 0.4)],
)  # fmt: skip
def test_binomial_has_the_binomial_law(n, p):
    counts = np.empty(DRAWS)
    draws(np.random.default_rng(1), float(n), p, counts)
    assert (counts % 1 == 0).all() and counts.min() >= 0 and counts.max() <= n
    assert fit(counts, n, p) > LEVEL


def test_the_fit_notices_a_slightly_wrong_law():
    assert fit(np.random.default_rng(1).binomial(100, 0.201, DRAWS), 100, 0.2) < LEVEL


def test_certain_outcomes():
    rng = np.random.default_rng(0)
    assert [binomial(rng, 7.0, 0.0), binomial(rng, 7.0, 1.0), binomial(rng, 0.0, 0.5)] == [0, 7, 0]


@pytest.mark.parametrize(
    ("n", "p", "count"), [(20, 0.5, 0), (20, 0.5, 20), (300, 0.1, 45), (10**14, 0.25, 25_000_009_000_000)]
)
def test_log_ratio_keeps_its_precision(n, p, count):
    def log_chance(j):
        return mpmath.log(mpmath.binomial(n, j)) + j * mpmath.log(p) + (n - j) * mpmath.log(1 - mpmath.mpf(p))

    mode = int((n + 1) * p)
    with mpmath.workdps(50):
        expected = float(log_chance(count) - log_chance(mode))
    assert log_ratio(float(n), p, float(count), float(mode)) == pytest.approx(expected, abs=1e-11 if n < 1000 else 1e-8)


@pytest.mark.parametrize("mass", [[2.0], [0.5, 0, 0.2, 0.3, 0], [0, 0, 1, 3, 1e-3, 2, 0]])
def test_multinomial_fills_only_cells_with_mass(mass):
    mass, rng, rows = np.array(mass), np.random.default_rng(2), []
    for _ in range(2000):
        tree = np.concatenate([np.zeros(len(mass)), mass])
        multinomial(rng, 50.0, tree)
        rows.append(tree[len(mass) :])
    counts, chances = np.array(rows), mass / mass.sum()
    assert (counts.sum(axis=1) == 50).all() and not counts[:, mass == 0].any()
    assert np.cov(counts.T) == pytest.approx(np.squeeze(50 * (np.diag(chances) - np.outer(chances, chances))), abs=1.5)
    assert counts.mean(axis=0) == pytest.approx(50 * chances, abs=0.35)
