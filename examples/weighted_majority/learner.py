"""Weighted majority, with a switch that plants a bug. Each run is recorded under the names that the proof uses."""

import numpy as np


def weighted_majority(advice, truth, *, buggy=False):
    """`advice[t][i]` is expert i's 0/1 prediction in round t, and `truth[t]` the outcome."""
    advice, truth = np.array(advice), np.array(truth)
    rounds, experts = advice.shape
    losses = (advice != truth[:, None]).astype(int)
    weights, mistakes = [np.ones(experts)], []
    for said, outcome, lost in zip(advice, truth, losses, strict=True):
        voters = np.ones(experts) if buggy else weights[-1]  # the bug: a vote that forgets the weights
        prediction = voters @ said >= voters.sum() / 2
        mistakes.append(int(prediction != outcome))
        weights.append(weights[-1] * (1 - lost / 2))
    return {"n": experts, "T": rounds, "w": weights, "loss": losses, "mistake": mistakes}
