"""Adapters for river 0.28.0."""

import numpy as np
from river import bandit, base, ensemble, linear_model, optim, sketch


def _seed(task):
    return int(task.rng.integers(2**32))


def exp3(task):
    policy, arms = bandit.Exp3(task.gamma, seed=_seed(task)), list(range(task.k))
    for _ in range(task.T):
        arm = policy.pull(arms)
        policy.update(arm, task.pull(arm, list(policy._probabilities.values())))


def ucb(task):
    policy, arms = bandit.UCB(delta=1, seed=_seed(task)), list(range(task.k))
    for _ in range(task.T):
        arm = policy.pull(arms)
        policy.update(arm, task.pull(arm))


class _Expert(base.Regressor):
    """It predicts its own feature, so against a target of 0 its absolute loss is that feature."""

    def __init__(self, number):
        self.number = number

    def learn_one(self, x, y):
        pass

    def predict_one(self, x):
        return x[self.number]


def ewa(task):
    experts = [_Expert(number) for number in range(max(2, task.n))]  # it refuses a single expert
    model = ensemble.EWARegressor(experts, optim.losses.Absolute(), task.eta)
    for _ in range(task.T):
        weights = np.array(model.weights[: task.n])
        losses = task.play(weights / weights.sum())
        model.learn_one(np.resize(losses, len(experts)).tolist(), 0)


def perceptron(task):
    model = linear_model.Perceptron()
    model.intercept_lr = optim.schedulers.Constant(0)
    for _ in range(task.T):
        x, y = task.play([model.weights.get(j, 0.0) for j in range(task.d)])
        model.learn_one(dict(enumerate(x.tolist())), y > 0)


def counter(task):
    counts = sketch.Counter(task.epsilon, task.delta, seed=_seed(task))
    for key, amount in task.stream:
        counts.update(key, amount)
    return counts.__getitem__
