"""The multiplicative Chernoff bounds. Independent variables in [0, 1] meet their hypotheses, and so do others."""

from sympy import symbols

from pacproof.library.chernoff_method import lower_tail, upper_tail
from pacproof.library.ville import T, exponential_moment, t
from pacproof.prover.language import (
    Assumption, Eq, Lemma, Mean, Pr, Total, averaging, define, exp, le, log, quantity, summing,
)  # fmt: skip

mu, s = symbols("mu s", real=True)
X = quantity("X", t, known=t)
S = define("S", Total(X(t), t))
mean = Mean(X(t), t - 1)
trials = [T >= 1, Assumption("range", (X(t) >= 0) & (X(t) <= 1)), Assumption("mean", Eq(Total(mean, t), mu))]

moments = Lemma("Poisson moment bound", "The sum has exponential moments at most a Poisson variable's.", given=trials)
each = moments.chain(
    Mean(exp(s * X(t)), t - 1),
    le(1 + mean * (exp(s) - 1), averaging(exp(s * X(t)) <= 1 + X(t) * (exp(s) - 1), t - 1)),
    le(exp(mean * (exp(s) - 1))),
)
tilted = s * X(t) - mean * (exp(s) - 1)
poisson_moment = moments.conclude(
    Mean(exp(s * S)) <= exp(mu * (exp(s) - 1)),
    each,
    exponential_moment(Y=tilted),
    averaging(Eq(exp(Total(tilted, t)), exp(s * S - mu * (exp(s) - 1)))),
)

lemma = Lemma("Chernoff", "A sum of variables in [0, 1] is seldom off its mean μ by a share s.", given=[*trials, s > 0])
lemma.recall(lemma.step(mu >= 0, summing(lemma.step(mean >= 0, averaging(X(t) >= 0, t - 1)), t)))
chernoff_lower = lemma.conclude(
    Pr(S <= (1 - s) * mu) <= exp(-(s**2) * mu / 2), poisson_moment(s=-s), lower_tail(X=S), label="lower"
)
chernoff_upper = lemma.conclude(
    Pr(S >= (1 + s) * mu) <= exp(-(s**2) * mu / (2 + s)), poisson_moment(s=log(1 + s)), upper_tail(X=S), label="upper"
)
