"""The confidence bounds of optimistic bandit algorithms seldom fail, however the past decides what is pulled."""

from sympy import Rational, symbols

from pacproof.library.counting import exactly_one, up_to
from pacproof.library.hoeffding import adaptive_hoeffding
from pacproof.prover.language import (
    Assumption, Count, Eq, Exists, ForAll, Ind, Index, Lemma, Max, Mean, Not, Pr, Term, Total, at, averaging, define,
    inclusion, induction, le, log, quantity, sqrt, summing,
)  # fmt: skip

T = symbols("T", integer=True)
mu = symbols("mu", real=True)
t, u, s = (Index(name, T) for name in "tus")
X, pulled = quantity("X", t, known=t), quantity("pulled", t, known=t - 1)
pulls, excess = quantity("pulls", t, known=t, integer=True), quantity("excess", t, known=t)


def misleads(pulls: Term, excess: Term, round_: Term) -> Term:
    """Before this round, the average of what was pulled is √(2 ln(rounds so far)/pulls) or more above its mean."""
    return (pulls >= 1) & (excess >= sqrt(2 * pulls * log(Max(round_ - 1, 1))))


fails = define("fails", misleads(pulls(t - 1), excess(t - 1), t), t)
draws = [
    Assumption("range", (X(t) >= 0) & (X(t) <= 1)),
    Assumption("mean", Eq(Mean(X(t), t - 1), mu)),
    Assumption("pulled", Eq(pulled(t), 0) | Eq(pulled(t), 1)),
]

lemma = Lemma(
    "Confidence bounds",
    "On average, the bound fails in at most 3/2 rounds.",
    given=[
        T >= 1,
        *draws,
        Assumption("start", Eq(pulls(0), 0) & Eq(excess(0), 0)),
        Assumption("pulls", Eq(pulls(t), pulls(t - 1) + pulled(t))),
        Assumption("excess", Eq(excess(t), excess(t - 1) + pulled(t) * (X(t) - mu))),
    ],
)
lemma.recall(lemma.step((pulls(t - 1) >= 0) & (pulls(t - 1) <= t - 1), induction((pulls(t) >= 0) & (pulls(t) <= t), t)))
counted = define("N", Total(pulled(t), t, upto=t), t)
summed = define("S", Total(pulled(t) * (X(t) - mu), t, upto=t), t)
as_sums = lemma.step(
    Eq(pulls(t - 1), counted(t - 1)) & Eq(excess(t - 1), summed(t - 1)),
    induction(Eq(pulls(t), counted(t)) & Eq(excess(t), summed(t)), t),
)

# Hoeffding's inequality for each number s of pulls, and the union over the t − 1 that there can have been.
level = sqrt(2 * s * log(Max(t - 1, 1)))
fails_at_s, lucky = (excess(t - 1) >= level) & (pulls(t - 1) <= s), (summed(u) >= level) & (counted(u) <= s)
possible = Ind(s <= t - 1)
failures = Total(possible * Ind(fails_at_s), s)
renamed = [at(each.statement, t, u) for each in draws]
with lemma.suppose(t >= 3):
    with lemma.suppose(ForAll(Not(lucky), u)):
        excluded = lemma.step(Not(fails_at_s), as_sums, at(Not(lucky), u, t - 1))
    each_s = lemma.chain(
        Pr(fails_at_s),
        le(Pr(Exists(lucky, u)), excluded, inclusion),
        le(1 / (t - 1) ** 4, *renamed, adaptive_hoeffding(t=u, X=X, pulled=pulled, a=level, s=s)),
    )
    with lemma.suppose(fails(t)):
        at_some_s = lemma.step(
            failures >= 1,
            summing(Ind(Eq(pulls(t - 1), s)) <= possible * Ind(fails_at_s), s),
            exactly_one(i=s, K=pulls(t - 1)),
        )
    all_s = summing(possible * Pr(fails_at_s) <= possible / (t - 1) ** 4, s)
    late = lemma.chain(
        Pr(fails(t)),
        le(Mean(failures), at_some_s, averaging(Ind(fails(t)) <= failures)),
        le(1 / (t - 1) ** 3, each_s, all_s, up_to(i=s, K=t - 1)),
    )
with lemma.suppose(t <= 1):
    never = lemma.step(Pr(fails(t)) <= 0, inclusion)

so_far = Total(Pr(fails(t)), t, upto=t)
series = so_far <= Ind(t >= 2) * (Rational(3, 2) - 1 / (2 * Max(t - 1, 1) ** 2))
seldom_fails = lemma.conclude(Mean(Count(fails(t), t)) <= Rational(3, 2), never, late, induction(series, t))
