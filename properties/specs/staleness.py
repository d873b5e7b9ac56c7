"""Bets that the code draws by chances that are out of date."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pacproof.properties.extended_float import Array

# How many draws old the chances may be, and how much of the way to them a bet goes.
AGES = (1, 2, 4, 8, 16)
SHARES = np.array([0.9, 0.5, 0.25])


def earlier(bound: Array, age: int) -> Array:
    return bound[np.maximum(np.arange(len(bound)) - age, 0)]


def stale_gains(off: Array, bound: Array, variance: Array, margin: Array, sides: Sequence[int]) -> Array:
    """For each age, share and cell, the logarithm of the likelihood ratio. A draw of no `variance` is not bet on.

    Unlike a bet on a part of the draws, one purse gains from rising and falling chances, each by how far they moved.
    """
    moves = np.array([earlier(bound, age) - bound for age in AGES])
    moves = np.clip(moves, -np.inf if -1 in sides else 0, np.inf if 1 in sides else 0)
    odds = np.nan_to_num((moves * off - abs(moves) * margin) / variance, posinf=0, neginf=0)
    return np.log1p(SHARES[:, None, None] * np.maximum(odds, -1)[:, None]).sum(2)
