"""Bernstein's inequality. Independent variables with a common mean meet its hypotheses, and so do others."""

from sympy import symbols

from pacproof.library.freedman import freedman
from pacproof.library.ville import T, rarer, t
from pacproof.prover.language import (
    Assumption, Eq, Exists, Lemma, Mean, Pr, Total, Variance, define, exp, le, quantity, summing,
)  # fmt: skip

b, mu, sigma, epsilon = symbols("b mu sigma epsilon", real=True)
X = quantity("X", t, known=t)
average = define("average", Total(X(t), t) / T)

lemma = Lemma(
    "Bernstein",
    "The average of T variables of small variance is seldom far above their mean. Cite it at −X for the other side.",
    given=[
        T >= 1,
        b >= 0,
        sigma > 0,
        epsilon > 0,
        Assumption("range", X(t) - mu <= b),
        Assumption("mean", Eq(Mean(X(t), t - 1), mu)),
        Assumption("variance", Variance(X(t), t - 1) <= sigma**2),
    ],
)
D = X(t) - mu
variance = Mean(D**2, t - 1)
in_all = lemma.step(Total(variance, t) <= T * sigma**2, summing(variance <= sigma**2, t))
early = (Total(D, t, upto=t) >= T * epsilon) & (Total(variance, t, upto=t) <= T * sigma**2)
bernstein = lemma.conclude(
    lemma.chain(
        Pr(average - mu >= epsilon),
        le(Pr(Exists(early, t)), rarer(lemma, average - mu >= epsilon, early, in_all)),
        le(exp(-T * epsilon**2 / (2 * (sigma**2 + b * epsilon / 3))), freedman(D=D, a=T * epsilon, v=T * sigma**2)),
    )
)
