"""All six algorithms, written from the listings alone. collection.py edits this text into sound and faulty learners."""

import math
from collections import Counter

import numpy as np  # noqa: F401  # the variants use it


def least(enough, low):
    high = low
    while not enough(high):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def realizable_schedule(name, k, d, eps, delta):
    t = 5 * math.ceil(math.log2(k)) if name == "R1" else 150 * math.ceil(math.log2(k / delta))
    e1, d1 = eps / 6, delta / ((3 if name == "R1" else 4) * t)
    accuracy = e1 / 16

    def enough(m):
        return math.log(2) + d * math.log(2 * math.e * m / d) - accuracy * m / 2 * math.log(2) <= math.log(d1)

    m = least(enough, max(d, math.ceil(8 / accuracy)))
    n = math.ceil(32 / e1 * math.log(k / d1) if name == "R1" else 148 / e1)
    return t, m, n, lambda err, err_S: 1.0 if err > 3 * e1 / 4 else 0.0


def agnostic_schedule(name, k, d, eps, delta, alpha):
    divisors = {"NR1": (35, 60), "NR2": (40, 64), "NR1-AVG": (12, 25), "NR2-AVG": (15, 29)}[name]
    a1, e1 = alpha / divisors[0], eps / divisors[1]
    unit = e1 * a1 if "AVG" in name else a1**2
    t = 2 * math.ceil(math.log(k if "1" in name else 4 * k / delta) / (unit * a1))
    d1 = delta / (4 * t)

    def enough(m):
        return math.log(4) + d * math.log(2 * math.e * m / d) - a1 * e1 * m / (4 * (1 + a1)) <= math.log(d1)

    m = least(enough, d)
    n = math.ceil(3 * math.log(k / d1 if "1" in name else 2 / unit) / (a1 * e1))

    def step(err, err_S):
        s = unit * err / ((1 + 3 * a1) * err_S + 3 * e1)
        return s if "AVG" in name else min(s, a1)

    return t, m, n, step


def learn(task, name):
    k = task.k
    if name in ("R1", "R2"):
        t, m, n, step = realizable_schedule(name, k, task.d, task.epsilon, task.delta)
    else:
        t, m, n, step = agnostic_schedule(name, k, task.d, task.epsilon, task.delta, task.alpha)
    w, fs, kept = [0.0] * k, [], {}  # noqa: F841
    for r in range(t):  # noqa: B007
        top = max(w)
        p = [math.exp(x - top) for x in w]
        S = task.draw_mixture(p, m)
        f = task.oracle(S)
        err_S = S.error(f)
        fs.append(f)
        errs = [task.draw(i, n).error(f) for i in range(k)]
        for i, err in enumerate(errs):
            w[i] += math.log1p(step(err, err_S))
    votes = Counter(fs)

    def output(X):
        mean = sum(count * h(X) for h, count in votes.items()) / votes.total()
        return mean if "AVG" in name else (mean > 0.5).astype(int)

    return output
