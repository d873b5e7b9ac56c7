"""The Azuma–Hoeffding inequality: increments D with no upward drift, each in a range that the past fixes."""

from sympy import symbols

from pacproof.library.hoeffding_lemma import hoeffding_lemma
from pacproof.library.ville import T, exponential_tail, rarer, t
from pacproof.prover.language import Assumption, Exists, Lemma, Mean, Pr, Total, exp, le, quantity

a, v = symbols("a v", real=True)
D = quantity("D", t, known=t)
low, width = quantity("low", t, known=t - 1), quantity("width", t, known=t - 1)
so_far, spread = Total(D(t), t, upto=t), Total(width(t) ** 2, t, upto=t)

increments = [
    T >= 1,
    a > 0,
    v > 0,
    Assumption("drift", Mean(D(t), t - 1) <= 0),
    Assumption("range", (low(t) <= D(t)) & (D(t) <= low(t) + width(t))),
]

maximal = Lemma(
    "Maximal Azuma", "The sum seldom reaches a while the squared widths add up to at most v.", given=increments
)
s = 4 * a / v
tilted = s * D(t) - s**2 * width(t) ** 2 / 8
moment = maximal.step(
    Mean(exp(tilted), t - 1) <= 1, hoeffding_lemma(X=D(t), a=low(t), b=low(t) + width(t), s=s, given=t - 1)
)
early, large = (so_far >= a) & (spread <= v), Total(tilted, t, upto=t) >= 2 * a**2 / v
maximal_azuma = maximal.conclude(
    maximal.chain(
        Pr(Exists(early, t)),
        le(Pr(Exists(large, t)), rarer(maximal, early, large, ever=True)),
        le(exp(-2 * a**2 / v), moment, exponential_tail(Y=tilted, a=2 * a**2 / v)),
    )
)

lemma = Lemma(
    "Azuma",
    "With |D| ≤ c, each width is 2c, and the bound is exp(−a²/(2Tc²)).",
    given=[*increments, Assumption("spread", Total(width(t) ** 2, t) <= v)],
)
azuma = lemma.conclude(
    Pr(Total(D(t), t) >= a) <= exp(-2 * a**2 / v), rarer(lemma, Total(D(t), t) >= a, early), maximal_azuma
)
