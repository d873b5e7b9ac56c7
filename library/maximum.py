"""The greatest of k random variables."""

from sympy import symbols

from pacproof.prover.language import (
    Exists, ForAll, Index, IsMax, Lemma, Pr, every, inclusion, le, quantity, union_bound,
)  # fmt: skip

k = symbols("k", integer=True)
a, b = symbols("a b", real=True)
j = Index("j", k)
X, M = quantity("X", j), quantity("M")

maximum = Lemma("Maximum", "It is large only if one of its terms is.", given=[k >= 1, IsMax(M, X(j), j)])
with maximum.suppose(M >= a, ForAll(X(j) < a, j)):
    unattained = maximum.step(ForAll(X(j) < M, j), every(X(j) < M, j))
with maximum.suppose(M >= a):
    attained = maximum.conclude(Exists(X(j) >= a, j), unattained, label="attained")

given = [k >= 1, IsMax(M, X(j), j), Pr(X(j) >= a) <= b]
tail = Lemma("Tail of a maximum", "It is at most k times that of each term.", given=given)
maximum_tail = tail.conclude(
    tail.chain(
        Pr(M >= a), le(Pr(Exists(X(j) >= a, j)), attained, inclusion), le(k * b, union_bound(Pr(X(j) >= a) <= b, j))
    )
)
