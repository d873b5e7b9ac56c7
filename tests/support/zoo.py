"""Specs of many shapes, each with one implementation that takes the name of a fault to plant.

The theorems are standard, and are taken on trust here: what is under test is the audit.
"""

import math
from functools import partial

import numpy as np
from sympy import symbols

from pacproof import Call, Choice, Shares, Spec
from pacproof.prover.language import (
    Abs,
    Assumption,
    Binomial,
    Eq,
    Implies,
    Ind,
    Index,
    Lemma,
    Max,
    Mean,
    Min,
    Ne,
    Pr,
    Total,
    define,
    exp,
    log,
    quantity,
    sqrt,
)  # fmt: skip

n, T, m = symbols("n T m", integer=True)
eta, gamma, R, mu, delta, epsilon = symbols("eta gamma R mu delta epsilon", real=True)
i, j, t = Index("i", n), Index("j", m), Index("t", T)
ZOO = {}


def theorem(name, given, conclusion):
    lemma = Lemma(name, given=given, source="any textbook")
    lemma.conclude(conclusion)
    return lemma


def exhibit(spec, faults, sound=()):
    """`faults` maps each to the clause that it breaks."""

    def keep(function):
        ZOO[spec.name] = spec, lambda fault: partial(function, fault=fault), faults, (None, *sound)
        return function

    return keep


def softmax(scores):
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


def either(term, a, b):
    return Eq(term, a) | Eq(term, b)


w, p, loss = quantity("w", t, i, known=t), quantity("p", t, i, known=t - 1), quantity("loss", t, i, known=t - 1)
unit = [n >= 1, T >= 1, loss(t, i) >= 0, loss(t, i) <= 1]
start = Assumption("start", Eq(w(0, i), 1))
update = Assumption("update", Eq(w(t, i), w(t - 1, i) * exp(-eta * loss(t, i))))
mixture = Assumption("mixture", Eq(p(t, i) * Total(w(t - 1, i), i), w(t - 1, i)))
bound = Total(loss(t, i), t) + log(n) / eta + eta * T / 8
hedge = theorem("hedge", [*unit, eta > 0, start, update, mixture], Total(Total(p(t, i) * loss(t, i), i), t) <= bound)


@exhibit(
    Spec(hedge, task=[n, T, eta], calls=[Call("play", sends=p, gets=loss, each=t)]),
    {
        "rate": "mixture", "clip": "mixture", "floor": "mixture", "64 experts": "mixture", "stale": "mixture",
        "forgets at 5000": "mixture", "renormalised": "number-range", "plain": "number-range", "short": "rounds",
        "n = 1": "completes", "rounds losses": "mixture",
    },
    ["lists", "single"],
)  # fmt: skip
def play_hedge(task, fault):
    scores, weights, late = np.zeros(task.n), np.ones(task.n), np.zeros(task.n)
    for round_ in range(task.T - (fault == "short" and task.T > 4)):
        sent = weights / weights.sum() if fault in ("renormalised", "plain") else softmax(scores)
        sent = {"lists": list, "single": np.float32}.get(fault, np.array)(sent)
        losses = task.play(sent)
        losses, late = (late, losses) if fault == "stale" else (losses, late)
        losses[64:] *= fault != "64 experts"
        scores -= task.eta * (losses.round(2) if fault == "rounds losses" else losses) * (1 + (fault == "rate") / 100)
        scores = np.maximum(scores, scores.max() - {"clip": 200, "floor": 25}.get(fault, np.inf))
        scores *= not (fault == "forgets at 5000" and round_ == 5000)
        weights = weights * np.exp(-task.eta * losses)
        weights /= weights.sum() if fault == "renormalised" else 1
        assert fault != "n = 1" or task.n > 1


# As a textbook has it: weights from round 1, a rate that follows from the horizon, and weights at any scale.
v = quantity("v", i, t)
textbook = theorem(
    "textbook hedge",
    [*unit, n >= 2, Eq(eta, sqrt(8 * log(n) / T)), Eq(v(i, 1), 1), Eq(v(i, t + 1), v(i, t) * exp(-eta * loss(t, i)))],
    Total(Total(v(i, t) * loss(t, i), i) / Total(v(i, t), i), t) <= Total(loss(t, i), t) + sqrt(T * log(n) / 2),
)


@exhibit(
    Spec(textbook, task=[n, T], calls=[Call("play", sends=Shares(v), gets=loss, each=t)], only=[T <= 3000]),
    {"log2": "v"},
)
def play_textbook(task, fault):
    rate, losses = math.sqrt(8 * (math.log2 if fault else math.log)(task.n) / task.T), np.zeros(task.n)
    for _ in range(task.T):
        losses += task.play(7 * np.exp(-rate * (losses - losses.min())))


arm = quantity("arm", t, known=t)
draw = Assumption("draw", Eq(Pr(Eq(arm(t), i), t - 1), p(t, i)))
randomised = theorem(
    "randomised", [*unit, eta > 0, start, update, mixture, draw], Mean(Total(loss(t, arm(t)), t)) <= Mean(bound)
)


@exhibit(
    Spec(randomised, task=[n, T, eta], calls=[Call("play", sends=Choice(arm, i), gets=loss, each=t)]),
    {
        "greedy": "draw",
        "uniform": "draw",
        "squared": "draw",
        "smoothed": "draw",
        "pairs": "draw",
        "from 1": "interface",
    },
)
def play_randomised(task, fault):
    scores = np.zeros(task.n)
    for round_ in range(task.T):
        if fault != "pairs" or round_ % 2 == 0:
            coin = task.rng.random()
        chances = softmax(scores * {"uniform": 0, "squared": 2}.get(fault, 1))
        chances = 0.99 * chances + 0.01 / task.n if fault == "smoothed" else chances
        drawn = min(int(chances.cumsum().searchsorted(coin)), task.n - 1)
        scores -= task.eta * task.play((chances.argmax() if fault == "greedy" else drawn) + (fault == "from 1"))


exp3 = theorem(
    "exp3",
    [
        *unit, gamma > 0, gamma <= 1, start, draw,
        Assumption("mixture", Eq(p(t, i), (1 - gamma) * w(t - 1, i) / Total(w(t - 1, i), i) + gamma / n)),
        Assumption("update", Eq(w(t, i), w(t - 1, i) * exp(gamma * Ind(Eq(arm(t), i)) * loss(t, i) / (n * p(t, i))))),
    ],
    Mean(Total(loss(t, i) - loss(t, arm(t)), t)) <= 2 * gamma * T + n * log(n) / gamma,
)  # fmt: skip


@exhibit(
    Spec(exp3, task=[n, T, gamma], calls=Call("pull", sends=Choice(arm, i), optional=p, gets=loss(t, arm(t)), each=t)),
    {"unweighted": "mixture", "unweighted, unseen": "draw", "overflows": "number-range"},
    ["unseen"],
)
def play_exp3(task, fault):
    scores, fault = np.zeros(task.n), fault or ""
    for _ in range(task.T):
        shares = np.exp(scores) / np.exp(scores).sum() if fault == "overflows" else softmax(scores)
        chances = (1 - task.gamma) * shares + task.gamma / task.n
        drawn = min(int(chances.cumsum().searchsorted(task.rng.random())), task.n - 1)
        reward = task.pull(drawn) if "unseen" in fault else task.pull(drawn, chances)
        scores[drawn] += task.gamma * reward / task.n / (1 if "unweighted" in fault else chances[drawn])


advice, truth, guess = quantity("advice", t, i), quantity("truth", t), quantity("guess", t)
ayes = Total(w(t - 1, i) * advice(t, i), i)
majority = theorem(
    "majority",
    [
        n >= 1, T >= 1, either(advice(t, i), 0, 1), either(truth(t), 0, 1), start,
        Eq(w(t, i), w(t - 1, i) * (1 - Abs(advice(t, i) - truth(t)) / 2)),
        Assumption("vote", Eq(guess(t), Ind(2 * ayes >= Total(w(t - 1, i), i)))),
    ],
    Total(Abs(guess(t) - truth(t)), t) <= 3 * (Total(Abs(advice(t, i) - truth(t)), t) + log(n, 2)),
)  # fmt: skip


@exhibit(
    Spec(majority, task=[n, T], calls=[Call("ask", gets=advice, each=t), Call("say", sends=guess, gets=truth, each=t)]),
    {"tie": "vote", "unweighted": "vote", "underflows": "number-range"},
)
def play_majority(task, fault):
    slips = np.zeros(task.n, int)
    for _ in range(task.T):
        said, weights = task.ask(), 0.5 ** (slips - slips.min() * (fault != "underflows")) ** (fault != "unweighted")
        lead = weights @ (2 * said - 1)
        slips += said != task.say(lead > 0 if fault == "tie" else lead >= 0)


x, y, u = quantity("x", t, i), quantity("y", t), quantity("u", i)
wrong = define("wrong", y(t) * Total(w(t - 1, i) * x(t, i), i) <= 0, t)
perceptron = theorem(
    "perceptron",
    [
        n >= 1, T >= 1, gamma > 0, either(y(t), -1, 1), Total(x(t, i) ** 2, i) <= R**2, R > 0, Total(u(i) ** 2, i) <= 1,
        y(t) * Total(u(i) * x(t, i), i) >= gamma, Assumption("start", Eq(w(0, i), 0)),
        Assumption("update", Eq(w(t, i), w(t - 1, i) + Ind(wrong(t)) * y(t) * x(t, i))),
    ],
    Total(Ind(wrong(t)), t) <= R**2 / gamma**2,
)  # fmt: skip


@exhibit(
    Spec(perceptron, task={"d": n, "T": T}, calls=[Call("play", sends=w(t - 1, i), gets=(x, y), each=t)]),
    {"strict": "update", "margin": "update", "ones": "start"},
)
def play_perceptron(task, fault):
    weights = np.zeros(task.d) + (fault == "ones")
    for _ in range(task.T):
        point, label = task.play(weights)
        score = label * weights @ point
        if score < 0 if fault == "strict" else score <= 0.01 * (fault == "margin"):
            weights += label * point


g, step = quantity("g", t, i), quantity("step", t, i)
descent = theorem(
    "descent",
    [
        n >= 1, T >= 1, eta > 0, R > 0, Total(g(t, i) ** 2, i) <= 1, Total(u(i) ** 2, i) <= R**2, Eq(x(0, i), 0),
        Eq(step(t, i), x(t - 1, i) - eta * g(t, i)),
        Assumption("projection", Eq(x(t, i), step(t, i) * R / Max(R, sqrt(Total(step(t, i) ** 2, i))))),
    ],
    Total(Total(g(t, i) * (x(t - 1, i) - u(i)), i), t) <= R**2 / (2 * eta) + eta * T / 2,
)  # fmt: skip


@exhibit(
    Spec(descent, task=[n, T, eta, R], calls=[Call("play", sends=x(t - 1, i), gets=g, each=t)], returns=x(T, i)),
    {"box": "projection", "returns 0": "x"},
)
def play_descent(task, fault):
    point = np.zeros(task.n)
    for _ in range(task.T):
        point = point - task.eta * task.play(point)
        length = max(task.R, np.linalg.norm(point))
        point = point.clip(-task.R, task.R) if fault == "box" else point * task.R / length
    return point * (fault != "returns 0")


label, h, F, score = quantity("y", i), quantity("h", t, i), quantity("F", t, i), quantity("score", i)
D = define("D", exp(-label(i) * F(t - 1, i)), t, i)
error = define("error", Total(D(t, i) * Ind(Ne(h(t, i), label(i))), i) / Total(D(t, i), i), t)
boosting = theorem(
    "boosting",
    [
        n >= 3, T >= 1, either(label(i), -1, 1), either(h(t, i), -1, 1), Eq(F(0, i), 0),
        Assumption("weak", (error(t) > 0) & (error(t) < 0.5), duty="user"),
        Eq(F(t, i), F(t - 1, i) + h(t, i) * log((1 - error(t)) / error(t)) / 2),
        Assumption("vote", Eq(score(i), F(T, i))),
    ],
    Total(Ind(label(i) * F(T, i) <= 0), i) <= n * exp(-2 * Total((0.5 - error(t)) ** 2, t)),
)  # fmt: skip


@exhibit(
    Spec(
        boosting, task=[label, T], calls=[Call("weak", sends=Shares(D), gets=h, each=t)], returns=score, only=[T <= 30]
    ),
    {"no half": "D"},
)
def play_boosting(task, fault):
    total = np.zeros(len(task.y))
    for _ in range(task.T):
        weights = softmax(-task.y * total)
        guesses = task.weak(weights)
        slips = weights @ (guesses != task.y)
        total += guesses * math.log((1 - slips) / slips) / (1 if fault else 2)
    return total


mean, reward, pulls = quantity("mean", i, known=0), quantity("reward", t, i, known=t), quantity("pulls", t, i)
earned = quantity("earned", t, i)
index = define(
    "index", (earned(t - 1, i) / Max(pulls(t - 1, i), 1) + sqrt(2 * log(Max(t - 1, 1)) / Max(pulls(t - 1, i), 1))), t, i
)
ucb = theorem(
    "ucb",
    [
        n >= 1, T >= 1, reward(t, i) >= 0, reward(t, i) <= 1, Eq(Mean(reward(t, i), t - 1), mean(i)),
        Eq(pulls(0, i), 0), Eq(pulls(t, i), pulls(t - 1, i) + Ind(Eq(arm(t), i))),
        Eq(earned(0, i), 0), Eq(earned(t, i), earned(t - 1, i) + Ind(Eq(arm(t), i)) * reward(t, i)),
        Assumption("each once", Implies(t <= n, Eq(pulls(t - 1, arm(t)), 0))),
        Assumption("greatest", Implies(t > n, index(t, arm(t)) >= index(t, i))),
    ],
    Mean(Total(mean(i) - mean(arm(t)), t)) <= Min(T, 5 * n + 6 * sqrt(n * T * log(T))),
)  # fmt: skip


@exhibit(
    Spec(ucb, task=[n, T], calls=[Call("pull", sends=Choice(arm, i), gets=reward(t, arm(t)), each=t)]),
    {"constant": "greatest", "horizon": "greatest"},
)
def play_ucb(task, fault):
    counts, sums = np.zeros(task.n), np.zeros(task.n)
    for done in range(task.T):
        width = (1 if fault == "constant" else 2) * math.log(task.T if fault == "horizon" else done or 1)
        best = task.n - 1 - done if done < task.n else np.argmax(sums / counts + np.sqrt(width / counts))
        sums[best], counts[best] = sums[best] + task.pull(best), counts[best] + 1


X = quantity("X")
enough = Assumption("enough", m >= 8 * log(1 / delta) / mu, duty="algorithm")
fresh = Assumption("fresh", Binomial(X, m, mu), duty="algorithm")
sampler = theorem("sampler", [mu > 0, mu <= 1, delta > 0, delta < 1, enough, fresh], Pr(X <= mu / 2) <= delta)


@exhibit(
    Spec(sampler, task=[mu, delta], returns=(m, X)),
    {
        "capped": "enough",
        "rounded down": "enough",
        "-7": "fresh",
        "expected": "fresh",
        "pairs": "fresh",
        "low": "fresh",
    },
)
def play_sampler(task, fault):
    size = (math.floor if fault == "rounded down" else math.ceil)(8 * math.log(1 / task.delta) / task.mu)
    size = max(1, min(size, 100 if fault == "capped" else size))
    size += size % 2 * (fault == "pairs")
    count = {
        "-7": lambda: -7 * size,
        "expected": lambda: round(size * task.mu),
        "pairs": lambda: 2 * task.rng.binomial(size // 2, task.mu),
        "low": lambda: min(task.rng.binomial(size, task.mu, 2)),
    }.get(fault, lambda: task.rng.binomial(size, task.mu))()
    return size, count / size


coin, estimate = quantity("coin", j), quantity("estimate")
polling = theorem(
    "polling",
    [
        epsilon > 0, delta > 0, delta < 1, Binomial(coin(j), 1, mu),
        Assumption("size", m >= log(2 / delta) / (2 * epsilon**2)),
        Assumption("average", Eq(estimate, Total(coin(j), j) / m)),
    ],
    Pr(Abs(estimate - mu) > epsilon) <= delta,
)  # fmt: skip


@exhibit(
    Spec(polling, task=[epsilon, delta], calls=[Call("draw", sends=m, gets=coin)], returns=estimate),
    {"one-sided": "size", "drops one": "average"},
)
def play_polling(task, fault):
    coins = task.draw(math.ceil(math.log((1 if fault == "one-sided" else 2) / task.delta) / (2 * task.epsilon**2)))
    return coins[:-1].sum() / len(coins) if fault == "drops one" else coins.mean()


# The code chooses how many rounds it plays, and the inputs keep to a budget over the whole run.
price, total = quantity("price", t), quantity("total")
budget = theorem(
    "budget",
    [
        epsilon > 0, epsilon <= 1, R > 0, price(t) >= 0, price(t) <= 1, Total(price(t), t) <= R,
        Assumption("patient", T >= 1 / epsilon), Assumption("mean", Eq(total, Total(price(t), t) / T)),
    ],
    total <= epsilon * R,
)  # fmt: skip


@exhibit(Spec(budget, task=[epsilon], calls=[Call("look", gets=price, each=t)], returns=total), {"hasty": "patient"})
def play_budget(task, fault):
    return np.mean([task.look() for _ in range((math.floor if fault else math.ceil)(1 / task.epsilon))])


spread, centre = quantity("spread"), Total(price(t), t) / T
moments = theorem(
    "moments", [T >= 1, Assumption("variance", Eq(spread, Total((price(t) - centre) ** 2, t) / T))], spread >= 0
)


@exhibit(
    Spec(moments, task=[T], calls=[Call("look", gets=price, each=t)], returns=spread),
    {"cancels": "variance", "saturates": "variance"},
)
def play_moments(task, fault):
    seen = np.array([task.look() for _ in range(task.T)]).clip(None, 2**31 if fault == "saturates" else np.inf)
    return (seen**2).mean() - seen.mean() ** 2 if fault == "cancels" else seen.var()
