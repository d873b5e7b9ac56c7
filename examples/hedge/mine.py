"""Hedge as it is often written, twice. Neither imports anything from pacproof."""

import numpy as np


def linear(task):
    """It multiplies by 1 − ηℓ, which is another algorithm."""
    weights = np.ones(task.n)
    for _ in range(task.T):
        weights = weights * np.maximum(1 - task.eta * task.play(weights / weights.sum()), 0.01)
        weights /= weights.max()


def renormalised(task):
    """A weight that falls below the least double is lost for good."""
    weights = np.full(task.n, 1 / task.n)
    for _ in range(task.T):
        weights = weights * np.exp(-task.eta * task.play(weights))
        weights /= weights.sum()
