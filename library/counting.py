"""Sums over an index that a whole number, which may be random, cuts or picks from."""

from sympy import symbols

from pacproof.prover.language import Count, Eq, Ind, Index, Lemma, Min, Total, induction, quantity

n = symbols("n", integer=True)
i = Index("i", n)
K = quantity("K", integer=True)

lemma = Lemma("Counting", "One value of the index is K, and K of them are at most K.", given=[n >= 1, K >= 1, K <= n])
exactly_one = lemma.conclude(
    Eq(Count(Eq(K, i), i), 1), induction(Eq(Total(Ind(Eq(K, i)), i, upto=i), Ind(K <= i)), i), label="equal"
)
up_to = lemma.conclude(
    Eq(Count(i <= K, i), K), induction(Eq(Total(Ind(i <= K), i, upto=i), Min(i, K)), i), label="at most"
)
