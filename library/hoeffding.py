"""Hoeffding's inequality. Independent variables with a common mean meet its hypotheses, and so do others."""

from sympy import symbols

from pacproof.library.azuma import azuma, maximal_azuma
from pacproof.library.ville import T, rarer, t
from pacproof.prover.language import (
    Abs, Assumption, Eq, Exists, Lemma, Mean, Pr, Step, Total, define, exp, inclusion, induction, le, quantity,
)  # fmt: skip

a, b, mu, epsilon, s = symbols("a b mu epsilon s", real=True)
X = quantity("X", t, known=t)
average = define("average", Total(X(t), t) / T)
same_mean = Assumption("mean", Eq(Mean(X(t), t - 1), mu))

lemma = Lemma(
    "Hoeffding",
    "The average of T variables in [a, b] is seldom far from their mean.",
    given=[T >= 1, a < b, epsilon > 0, Assumption("range", (X(t) >= a) & (X(t) <= b)), same_mean],
)
bound = exp(-2 * T * epsilon**2 / (b - a) ** 2)


def _tail(sign: int) -> Step:
    deviation, least = sign * (X(t) - mu), sign * ((a if sign > 0 else b) - mu)
    return lemma.chain(
        Pr(sign * (average - mu) >= epsilon),
        le(Pr(Total(deviation, t) >= T * epsilon), inclusion),
        le(bound, azuma(D=deviation, low=least, width=b - a, a=T * epsilon, v=T * (b - a) ** 2)),
    )


above, below = _tail(1), _tail(-1)
hoeffding_upper = lemma.conclude(above, label="upper")
hoeffding_lower = lemma.conclude(below, label="lower")
hoeffding = lemma.conclude(
    lemma.chain(
        Pr(Abs(average - mu) >= epsilon), le(above.claim.lhs + below.claim.lhs, inclusion), le(2 * bound, above, below)
    ),
    label="two-sided",
)


pulled = quantity("pulled", t, known=t - 1)
pulls = define("pulls", Total(pulled(t), t, upto=t), t)
excess = define("excess", Total(pulled(t) * (X(t) - mu), t, upto=t), t)

adaptive = Lemma(
    "Hoeffding for adaptive pulls",
    "The past decides which variables are seen. The sum of the first s of them is seldom far above its mean.",
    given=[
        T >= 1,
        s > 0,
        a > 0,
        Assumption("range", (X(t) >= 0) & (X(t) <= 1)),
        Assumption("pulled", Eq(pulled(t), 0) | Eq(pulled(t), 1)),
        same_mean,
    ],
)
spread = Total(pulled(t) ** 2, t, upto=t)
counts = adaptive.step(Eq(spread, pulls(t)), induction(Eq(spread, pulls(t)), t))
lucky, early = (excess(t) >= a) & (pulls(t) <= s), (excess(t) >= a) & (spread <= s)
adaptive_hoeffding = adaptive.conclude(
    Pr(Exists(lucky, t)) <= exp(-2 * a**2 / s),
    rarer(adaptive, lucky, early, counts, ever=True),
    maximal_azuma(D=pulled(t) * (X(t) - mu), low=-pulled(t) * mu, width=pulled, v=s),
)
