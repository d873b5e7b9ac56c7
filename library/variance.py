"""The second moment of a sum of uncorrelated variables of mean 0."""

from sympy import symbols

from pacproof.library.counting import exactly_one
from pacproof.prover.language import (
    Assumption, Eq, Implies, Ind, Index, Lemma, Mean, Ne, Total, averaging, eq, quantity, substituting, summing,
)  # fmt: skip

n = symbols("n", integer=True)
i, j = Index("i", n), Index("j", n)
X = quantity("X", i)

lemma = Lemma(
    "Variance of a sum",
    "The cross terms vanish.",
    given=[n >= 1, Assumption("uncorrelated", Implies(Ne(i, j), Eq(Mean(X(i) * X(j)), 0)))],
)
moment = Mean(X(i) * X(j))
entry = lemma.step(Eq(moment, Ind(Eq(i, j)) * Mean(X(i) ** 2)), substituting(moment, j, i))
row = lemma.step(Eq(Total(moment, j), Mean(X(i) ** 2)), summing(entry, j), exactly_one(i=j, K=i))
variance_of_a_sum = lemma.conclude(
    lemma.chain(
        Mean(Total(X(i), i) ** 2),
        eq(Mean(Total(X(i), i) * Total(X(j), j)), averaging(Eq(Total(X(i), i) ** 2, Total(X(i), i) * Total(X(j), j)))),
        eq(Total(Mean(X(i) ** 2), i), summing(row, i)),
    )
)
