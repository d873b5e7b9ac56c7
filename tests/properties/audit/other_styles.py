"""Learners in other styles than plain_learner.py, written after the audit was. `bug` plants one fault by name."""

import copy
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from itertools import islice

import numpy as np
from scipy.special import softmax


def blumer(d, eps, delta):
    return math.ceil(max(4 / eps * math.log2(2 / delta), 8 * d / eps * math.log2(13 / eps)))


@dataclass
class Ensemble:
    members: list = field(default_factory=list)

    def __call__(self, X):
        signs = np.zeros(len(X))
        for member in self.members:
            signs += 2 * member(np.asarray(X, np.float32)) - 1
        return np.where(signs >= 0, 1, 0)[:, None]


def r1_with_classes(task, bug=None):
    """Threads, copies of hypotheses, Decimal weights, and tests counted in chunks of an array."""
    rounds = 5 * ((task.k - 1).bit_length() if bug != "bit length" else task.k.bit_length() - 1)
    eps, delta = task.epsilon / 6, task.delta / (3 * max(rounds, 1))
    size = int(32 * math.log(task.k / delta, 10 if bug == "log10" else math.e) / eps) + 1
    weights, ensemble = {player: Decimal(1) / task.k for player in range(task.k)}, Ensemble()

    def mistakes(player):
        T, f = task.draw(player, size), ensemble if bug == "tests the vote" else ensemble.members[-1]
        cuts = range(0, size - 999 * (bug == "drops the last chunk"), 1000)
        return sum(int((f(T.X[cut : cut + 1000]).ravel() != T.y[cut : cut + 1000]).sum()) for cut in cuts)

    with ThreadPoolExecutor(2) as pool:
        while len(ensemble.members) < rounds:
            shares = sorted(weights.values()) if bug == "sorted weights" else list(weights.values())
            S = task.draw_mixture(shares, blumer(task.d, eps / 16, delta))
            ensemble.members.append(copy.deepcopy(task.oracle(S)))
            for player, count in enumerate(pool.map(mistakes, weights)):
                weights[player] *= 2 if 4 * count > 3 * eps * size else 1
    return ensemble


def r2_as_a_generator(task, bug=None):
    """Rounds on demand, whole exponents, conditional binomials, and a pool of examples from each player."""
    t = 150 * math.ceil(math.log(task.k / task.delta, 2))
    eps = task.epsilon / 6
    m, n = blumer(task.d, eps / 16, task.delta / 4 / t), math.ceil(888 / task.epsilon)

    def classifiers():
        failures = np.zeros(task.k, np.uint8 if bug == "a byte for each count" else int)
        while True:
            w, left, parts = np.ldexp(1.0, failures.astype(int) - int(failures.max())), m, []
            for i in np.argsort(-w):
                rest = w.sum() if bug != "binomials not conditional" else w.sum() + 0.3
                count = (
                    left if np.count_nonzero(w) == 1 else task.rng.binomial(left, min(1, w[i] / rest) if left else 0)
                )
                w[i], left = 0, left - count
                parts += [task.draw(i, count)] if count else []
            yield (f := task.oracle(*reversed(parts)))
            failed = np.array([task.draw(i, n).error(f) for i in range(task.k)]) > 0.75 * eps
            if bug == "a pass forgives":
                failures = np.where(failed, failures + 1, np.maximum(failures - 1, 0))
            else:
                failures += failed

    tally = {}
    for f in islice(classifiers(), t):
        tally[f] = tally.get(f, 0) + 1
    if bug == "the commonest classifier":
        return max(tally, key=tally.get)
    return lambda X: (np.array([f(X) for f in tally]).T @ list(tally.values()) * 2 >= t).astype(np.uint8)


def nr_vectorised(task, name, bug=None):
    """Softmax weights, sizes by the closed form, tests in fixed batches, and a table of cumulative votes."""
    small, averages = "2" in name, "AVG" in name
    a, e = {"NR1": (35, 60), "NR2": (40, 64), "NR1-AVG": (12, 25), "NR2-AVG": (15, 29)}[name]
    a, e = task.alpha / a, task.epsilon / e
    rate = a * (e if averages else a)
    t = 2 * int(np.ceil(np.log(4 * task.k / task.delta if small else task.k) / rate / a))
    log_odds = np.log(4 * t / task.delta)
    m = int(np.ceil(16 / a / e * (task.d * np.log(1 / e) + log_odds)))
    n = int(np.ceil(3 / a / e * (np.log(2 / rate) if small else np.log(task.k) + log_odds)))
    batches = [100_000] * (n // 100_000) + [n % 100_000]
    logs, history = np.zeros(task.k, np.float16 if bug == "half-precision logs" else float), [None] * t

    for r in range(t):
        try:
            S = task.draw_mixture(softmax(logs.astype(float) / (2 if bug == "a temperature" else 1)), m)
            history[r] = f = task.oracle(S)
            errors = [sum(b * task.draw(i, b).error(f) for b in batches) / n for i in range(task.k)]
        except Exception as error:
            raise RuntimeError(f"round {r}") from error
        B = (1 + 3 * a) * S.error(f) + 3 * e
        if bug == "brackets in B":
            B = (1 + 3 * a) * (S.error(f) + 3 * e)
        s = np.clip(rate * np.array(errors) / B, 0, None if averages else a)
        if bug == "a decaying step":
            s = s / (1 + r // 20_000)
        logs += np.log(1 + s) - (0 if bug != "a leak" else 1e-7 * logs)

    @cache
    def chance(row):
        distinct = dict.fromkeys(history, 0)
        for f in history[:: 2 if bug == "every other round" else 1]:
            distinct[f] += 1
        return sum(f(np.array([row]))[0] * count for f, count in distinct.items()) / sum(distinct.values())

    return lambda X: [chance(tuple(row)) if averages else chance(tuple(row)) > 0.5 for row in X]
