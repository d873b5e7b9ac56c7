"""Built-in instances for any number of players. Each is the same on every machine."""

from __future__ import annotations

import difflib
from collections.abc import Callable
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.instance import Instance
from pacproof.impl.rounds import Floats

POINTS = 16
# With this many the largest built-in table of errors still has fewer than instance.MAX_CELLS.
MAX_PLAYERS = 100_000
_LINE = np.arange(POINTS)


def thresholds(k: int) -> Instance:
    """OPT = 0. The class says 1 from some point on; each player draws from one stretch of the line."""
    classifiers = np.arange(POINTS + 1)[:, np.newaxis] <= _LINE
    return _labelled(_stretches(k), classifiers[POINTS // 2], classifiers)


def intervals(k: int) -> Instance:
    """OPT = 0. The class says 1 on an interval; each player draws from one stretch of the line."""
    ends = [(0, 0), *combinations(range(POINTS + 1), 2)]
    classifiers = np.array([(start <= _LINE) & (stop > _LINE) for start, stop in ends])
    return _labelled(_stretches(k), (_LINE >= 5) & (_LINE < 11), classifiers)


def noisy(k: int) -> Instance:
    """32 classifiers with no structure, on 16 points. Each player follows one of two, with noisy labels."""
    codes = np.arange(1, 33) ** 3 * 40_503 % 65_521  # any fixed scrambling serves
    classifiers = codes[:, np.newaxis] >> _LINE & 1
    noise = np.linspace(0.05, 0.15, k)[:, np.newaxis]
    mass = 1 + (np.arange(k)[:, np.newaxis] * 5 + _LINE * 3) % 7.0
    return _labelled(mass, abs(classifiers[np.arange(k) % 2] - noise), classifiers)


def conflict(k: int) -> Instance:
    """The players agree on most examples, and split into two camps on each of two points."""
    camps = np.arange(k)[:, np.newaxis] >> np.arange(2) & 1
    classifiers = np.arange(8)[:, np.newaxis] >> np.arange(3) & 1
    return _labelled(np.tile([0.15, 0.1, 0.75], (k, 1)), np.column_stack([camps, np.ones(k)]), classifiers)


def outlier(k: int) -> Instance:
    """The classifier that is perfect for the crowd is always wrong for player 0. Another is nearly right for all."""
    mass = np.tile([0.0, 0.05, 0.95], (k, 1))
    mass[0] = 1, 0, 0
    return _labelled(mass, np.array([1, 0, 0]), np.array([[0, 0, 0], [1, 1, 0]]))


def minority(k: int) -> Instance:
    """What suits the crowd costs player 0 much. OPT is small, and every constant is nearly always wrong for someone."""
    mass = np.where(np.arange(k)[:, np.newaxis] % 2, [0, 0.06, 0.94, 0], [0, 0.06, 0, 0.94])
    mass[0] = 0.35, 0, 0, 0.65
    classifiers = np.arange(8)[:, np.newaxis] >> np.array([0, 0, 1, 2]) & 1  # none tells the first two points apart
    return _labelled(mass, np.array([1, 0, 0, 1]), classifiers)


BUILT_IN: dict[str, Callable[[int], Instance]] = {
    build.__name__: build for build in (thresholds, intervals, noisy, conflict, outlier, minority)
}


def built_in(name: str, k: int) -> Instance:
    if name.lower() not in BUILT_IN:
        names = difflib.get_close_matches(name.lower(), BUILT_IN, n=len(BUILT_IN), cutoff=0)
        raise InputError(f"{name!r} is neither a file nor a built-in instance: those are {', '.join(names)}")
    if not 1 <= k <= MAX_PLAYERS:
        raise InputError(f"k = {k} is out of range: a built-in instance has from 1 to {MAX_PLAYERS:,} players")
    return BUILT_IN[name.lower()](k)


def _stretches(k: int) -> Floats:
    """Mass that falls off steeply from each player's own centre, so that a sample misses some points."""
    centres = np.linspace(0, POINTS - 1, k)[:, np.newaxis]
    mass: Floats = 0.1 ** ((_LINE - centres) ** 2)
    return mass


def _labelled(mass: Floats, ones: NDArray[np.generic], classifiers: NDArray[np.generic]) -> Instance:
    """`ones[..., x]` is the chance of label 1 at point x."""
    chance, share = np.asarray(ones, float), mass / mass.sum(axis=1, keepdims=True)
    return Instance.of(np.stack([share * (1 - chance), share * chance], axis=2), classifiers)
