"""R1, as one might first write it. It has a bug that no test of the final error will show."""

import math

import numpy as np


def training_size(d, epsilon, delta):
    """A closed form of the VC bound, a little above the least size that will do."""
    return math.ceil(max(4 / epsilon * math.log2(2 / delta), 8 * d / epsilon * math.log2(13 / epsilon)))


def learn(task):
    t = 5 * math.ceil(math.log2(task.k))
    epsilon, delta = task.epsilon / 6, task.delta / (3 * t)
    m = training_size(task.d, epsilon / 16, delta)
    n = math.ceil(32 / epsilon * math.log(task.k / delta))

    weights, classifiers = [1] * task.k, []
    for _ in range(t):
        f = task.oracle(task.draw_mixture(weights, m))
        classifiers.append(f)
        for i in range(task.k):
            if task.draw(i, n).error(f) > epsilon:
                weights[i] *= 2
    return lambda X: np.mean([f(X) for f in classifiers], axis=0) > 0.5
