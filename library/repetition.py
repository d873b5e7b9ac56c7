"""Repeating a trial makes it unlikely to fail every time."""

from sympy import symbols

from pacproof.prover.language import (
    Assumption, ForAll, Ind, Index, Lemma, Pr, averaging, exp, induction, quantity,
)  # fmt: skip

T = symbols("T", integer=True)
a = symbols("a", real=True)
t = Index("t", T)
X = quantity("X", t, known=t)

lemma = Lemma(
    "Repetition",
    "If each X is positive with a chance of at most exp(−a) given the past, all are with at most exp(−aT).",
    given=[T >= 1, Assumption("chance", Pr(X(t) > 0, t - 1) <= exp(-a))],
)
before, after = (ForAll(X(t) > 0, t, upto=end) for end in (t - 1, t))
given_the_past = lemma.step(Pr(after, t - 1) <= exp(-a) * Ind(before))
every_time = lemma.conclude(
    Pr(ForAll(X(t) > 0, t)) <= exp(-a * T), averaging(given_the_past), induction(Pr(after) <= exp(-a * t), t)
)
