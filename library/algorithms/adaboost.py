"""AdaBoost: T rounds of a weak learner on m examples, each weighted by how badly the vote so far does on it."""

from typing import Any

import numpy as np
from sympy import Rational, symbols

from pacproof.library.exponential_weights import distribution, total_weight
from pacproof.prover.language import (
    Assumption, Count, Eq, Gt, Implies, Ind, Index, Lemma, Product, Total, define, eq, exp, le, log, quantity, sqrt,
    summing,
)  # fmt: skip
from pacproof.prover.specification import Call, Shares, Spec

m, T = symbols("m T", integer=True)
i, t = Index("i", m), Index("t", T)

y = quantity("y", i)
guess = quantity("guess", t, i)  # the weak learner's label for example i
F = quantity("F", t, i)  # the vote after round t
p = quantity("p", t, i)  # the weights that the weak learner gets in round t, scaled to sum to 1
error, alpha = quantity("error", t), quantity("alpha", t)
w = define("w", exp(-y(i) * F(t, i)), t, i)
W = define("W", Total(w(t, i), i), t)
wrong = Ind(y(i) * guess(t, i) < 0)
edge = Rational(1, 2) - error(t)

theorem = Lemma(
    "AdaBoost",
    "The share of examples that the final vote gets wrong falls exponentially in the sum of the squared edges.",
    given=[
        m >= 1,
        T >= 1,
        Assumption("labels", Eq(y(i), 1) | Eq(y(i), -1), duty="user"),
        Assumption("guesses", Eq(guess(t, i), 1) | Eq(guess(t, i), -1), duty="user"),
        Assumption("weak learning", (error(t) > 0) & (error(t) < Rational(1, 2)), duty="user"),
        Assumption("start", Eq(F(0, i), 0), duty="algorithm"),
        Assumption("weights", Eq(p(t, i), w(t - 1, i) / W(t - 1)), duty="algorithm"),
        Assumption("error", Eq(error(t), Total(p(t, i) * wrong, i)), duty="algorithm"),
        Assumption("step", Eq(alpha(t), log((1 - error(t)) / error(t)) / 2), duty="algorithm"),
        Assumption("update", Eq(F(t, i), F(t - 1, i) + alpha(t) * guess(t, i)), duty="algorithm"),
    ],
    example={m: 3, T: 1},
)

gain = -alpha(t) * y(i) * guess(t, i)
run = {"i": i, "w": w, "gain": gain, "p": p}
Z, shrinks = Total(p(t, i) * exp(gain), i), 2 * sqrt(error(t) * (1 - error(t)))
theorem.recall(theorem.step(W(t - 1) > 0, summing(Gt(w(t - 1, i), 0), i)))
theorem.recall(theorem.step(Eq(Total(p(t, i), i), 1) & (Z > 0), distribution(run)))

# Each round multiplies the total weight by 2√(error (1 − error)).
by_case = exp(-alpha(t)) * (1 - wrong) + exp(alpha(t)) * wrong
each = theorem.step(Eq(exp(gain), by_case))
one_round = theorem.chain(
    Z,
    eq(
        exp(-alpha(t)) * (1 - error(t)) + exp(alpha(t)) * error(t),
        each,
        summing(Eq(p(t, i) * exp(gain), p(t, i) * by_case), i),
    ),
    eq(shrinks),
)

# An example that the vote gets wrong has a weight of at least 1.
misses = Count(y(i) * F(T, i) <= 0, i)
counted = theorem.chain(
    misses,
    le(W(T), summing(Ind(y(i) * F(T, i) <= 0) <= w(T, i), i)),
    eq(m * Product(Z, t), total_weight(run)),
    eq(m * Product(shrinks, t), one_round, summing(Eq(log(Z), log(shrinks)), t)),
)
error_bound = theorem.conclude(misses / m <= Product(shrinks, t), counted, label="training error")
edge_bound = theorem.conclude(
    misses / m <= exp(-2 * Total(edge**2, t)),
    error_bound,
    summing(log(shrinks) <= -2 * edge**2, t),
    label="by the edges",
)


def boost(task: Any) -> Any:
    vote = np.zeros(len(task.y))
    for _ in range(task.T):
        weights = np.exp((task.y * vote).min() - task.y * vote)
        guesses = task.weak_learner(weights)
        right, mistaken = weights[guesses == task.y].sum(), weights[guesses != task.y].sum()
        vote += guesses * np.log(right / mistaken) / 2
    return vote


score = quantity("score", i)
spec = Spec(
    theorem,
    name="adaboost",
    task=[y, T],
    calls=Call("weak_learner", sends=Shares(p), gets=guess, each=t),
    returns=score,
    demands=[Assumption("vote", Implies(F(T, i) > 0, score(i) > 0) & Implies(F(T, i) < 0, score(i) < 0))],
    reference=boost,
)
