"""Freedman's inequality: increments D of at most b, with no upward drift, by the sum of their second moments."""

from sympy import symbols

from pacproof.library.ville import T, exponential_tail, rarer, t
from pacproof.prover.language import Assumption, Exists, Lemma, Mean, Pr, Total, averaging, exp, le, quantity

a, b, v, s = symbols("a b v s", real=True)
X, D = quantity("X"), quantity("D", t, known=t)

moments = Lemma(
    "Bernstein's moment bound",
    "A variable that is bounded above has small exponential moments if its second moment is small.",
    given=[X <= b, Mean(X) <= 0, b >= 0, s > 0, s * b < 3],
)
curvature = s**2 / (2 * (1 - s * b / 3))
y, c = symbols("y c", real=True)
parabola = Lemma("Below a parabola", "The series of exp is below a geometric one.", given=[y <= c, c >= 0, c < 3])
below_parabola = parabola.conclude(exp(y) <= 1 + y + y**2 / (2 * (1 - c / 3)))
pointwise = moments.step(exp(s * X) <= 1 + s * X + curvature * X**2, below_parabola(y=s * X, c=s * b))
bernstein_moment = moments.conclude(
    moments.chain(
        Mean(exp(s * X)), le(1 + curvature * Mean(X**2), averaging(pointwise)), le(exp(curvature * Mean(X**2)))
    )
)

lemma = Lemma(
    "Freedman",
    "The sum seldom reaches a while the conditional variances add up to at most v.",
    given=[T >= 1, a > 0, b >= 0, v > 0, Assumption("drift", Mean(D(t), t - 1) <= 0), Assumption("range", D(t) <= b)],
)
variance = Mean(D(t) ** 2, t - 1)
tilt = a / (v + a * b / 3)
tilted, exponent = tilt * D(t) - tilt * a * variance / (2 * v), a**2 / (2 * (v + a * b / 3))
moment = lemma.step(Mean(exp(tilted), t - 1) <= 1, bernstein_moment(X=D(t), s=tilt, given=t - 1))
early = (Total(D(t), t, upto=t) >= a) & (Total(variance, t, upto=t) <= v)
large = Total(tilted, t, upto=t) >= exponent
freedman = lemma.conclude(
    lemma.chain(
        Pr(Exists(early, t)),
        le(Pr(Exists(large, t)), rarer(lemma, early, large, ever=True)),
        le(exp(-exponent), moment, exponential_tail(Y=tilted, a=exponent)),
    )
)
