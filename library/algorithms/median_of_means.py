"""Median of means: k blocks of draws of a variable with mean μ and variance at most σ², and a median of their means."""

from typing import Any

import numpy as np
from sympy import Rational, symbols

from pacproof.library.azuma import azuma
from pacproof.library.counting import up_to
from pacproof.prover.language import (
    Abs, Assumption, Count, Eq, Ge, Implies, Ind, Index, Lemma, Mean, Ne, Pr, Total, define, eq, exp, inclusion, le,
    log, markov, quantity, summing,
)  # fmt: skip
from pacproof.prover.specification import Call, Length, Spec
from pacproof.library.variance import variance_of_a_sum

k, n = symbols("k n", integer=True)  # the number of blocks, and the size of the largest
epsilon, delta, sigma, mu = symbols("epsilon delta sigma mu", real=True)
t, i, j = Index("t", k), Index("i", n), Index("j", n)

size = quantity("size", t, known=t - 1, integer=True)
X = quantity("X", t, i, known=t)  # block t is the first size(t) of these
result = quantity("result", known=k)
mean = define("mean", Total(Ind(i <= size(t)) * X(t, i), i) / size(t), t)

theorem = Lemma(
    "Median of means",
    "The result is within ε of μ, but for a chance of δ. Independent draws meet the three hypotheses on X.",
    given=[
        k >= 1,
        n >= 1,
        epsilon > 0,
        sigma > 0,
        delta > 0,
        delta < 1,
        Assumption("mean", Eq(Mean(X(t, i), t - 1), mu), duty="user"),
        Assumption("variance", Mean((X(t, i) - mu) ** 2, t - 1) <= sigma**2, duty="user"),
        Assumption("uncorrelated", Implies(Ne(i, j), Eq(Mean((X(t, i) - mu) * (X(t, j) - mu), t - 1), 0)), duty="user"),
        Assumption("blocks", k >= 8 * log(1 / delta), duty="algorithm"),
        Assumption("size", (size(t) >= 1) & (size(t) <= n) & (size(t) >= 4 * sigma**2 / epsilon**2), duty="algorithm"),
        Assumption(
            "median", (Count(mean(t) <= result, t) >= k / 2) & (Count(mean(t) >= result, t) >= k / 2), duty="algorithm"
        ),
    ],
)

# By Chebyshev's argument, a block's mean is off with a chance of at most 1/4.
drawn = Ind(i <= size(t))
noise, off = Total(drawn * (X(t, i) - mu), i), Abs(mean(t) - mu) > epsilon
theorem.recall(theorem.step(Eq(Total(drawn, i), size(t)), up_to(K=size(t))))
variance = theorem.chain(
    Mean(noise**2, t - 1),
    eq(Total(Mean((drawn * (X(t, i) - mu)) ** 2, t - 1), i), variance_of_a_sum(X=drawn * (X(t, i) - mu), given=t - 1)),
    le(size(t) * sigma**2, summing(Mean((drawn * (X(t, i) - mu)) ** 2, t - 1) <= drawn * sigma**2, i)),
)
level = (size(t) * epsilon) ** 2
seldom = theorem.chain(
    Pr(off, t - 1),
    le(Pr(Ge(noise**2, level), t - 1), inclusion),
    le(Mean(noise**2, t - 1) / level, markov(noise**2, level, t - 1)),
    le(Rational(1, 4), variance),
)

# The median is off only if half of the blocks are.
many = Total(Ind(off) - Rational(1, 4), t) >= k / 4
with theorem.suppose(result > mu + epsilon):
    too_high = theorem.step(many, summing(Ind(mean(t) >= result) <= Ind(off), t))
with theorem.suppose(result < mu - epsilon):
    too_low = theorem.step(many, summing(Ind(mean(t) <= result) <= Ind(off), t))
accuracy = theorem.conclude(
    theorem.chain(
        Pr(Abs(result - mu) > epsilon),
        le(Pr(many), too_high, too_low, inclusion),
        le(exp(-k / 8), seldom, azuma(t=t, D=Ind(off) - Rational(1, 4), low=-Rational(1, 4), width=1, a=k / 4, v=k)),
        le(delta),
    ),
    label="accuracy",
)


def estimate(task: Any) -> float:
    blocks, each = np.ceil([8 * np.log(1 / task.delta), 4 * task.sigma**2 / task.epsilon**2]).astype(int)
    return float(np.median([task.draw(each).mean() for _ in range(blocks)]))


draw = Call("draw", sends=Length(size, i), gets=X, each=t)
spec = Spec(
    theorem, name="median-of-means", task=[epsilon, delta, sigma], calls=draw, returns=result, reference=estimate
)
