"""The three theorems that the proof takes from elsewhere."""

from sympy import And, Eq, symbols

from pacproof.prover.functions import exp
from pacproof.prover.language import Binomial, Lemma, Mean, Pr, define, quantity
from pacproof.spec.algorithms import RELATIVE_VC_FAILURE, VC_FAILURE
from pacproof.spec.setting import CONSISTENT, FROM_CLASS, SIZES, accuracy, alpha1, d, eps1, err_mix, err_S, m, n, r

X = quantity("X")
mu, tilt = symbols("μ λ", real=True)
AVERAGE_OF_COINS = [n >= 1, Binomial(X, n, mu)]

moments = Lemma(
    "Moment bound",
    "The mean and the exponential moments of an average X of n independent 0/1 variables.",
    given=AVERAGE_OF_COINS,
    source="independence and 1 + x ≤ exp(x), as in any proof of the Chernoff bounds",
)
mean = moments.conclude(And(X >= 0, mu >= 0, Eq(Mean(X), mu)), label="mean")
moment_bound = moments.conclude(Mean(exp(tilt * n * X)) <= exp(n * mu * (exp(tilt) - 1)), label="exponential")


learns = define("learns", err_mix(r) <= accuracy, r)

vc = Lemma(
    "VC theorem",
    "A classifier that fits a large sample has a small error.",
    given=[SIZES, FROM_CLASS, CONSISTENT, d >= 1, m >= d, accuracy > 0, m >= 8 / accuracy],
    source="Blumer, Ehrenfeucht, Haussler and Warmuth 1989, with Sauer's lemma; not checked against the original",
)
vc_bound = vc.conclude(Pr(~learns(r), r - 1) <= VC_FAILURE)


generalises = define("generalises", err_mix(r) <= (1 + alpha1) * err_S(r) + eps1, r)

relative_vc = Lemma(
    "Relative VC theorem",
    "No classifier's error is much above its error on a large sample.",
    given=[SIZES, FROM_CLASS, d >= 1, m >= d, eps1 > 0, alpha1 > 2 * eps1, alpha1 <= 1],
    source="Anthony and Bartlett, Neural Network Learning, Theorems 5.7 and 3.7, as the appendix quotes them",
)
relative_vc_bound = relative_vc.conclude(Pr(~generalises(r), r - 1) <= RELATIVE_VC_FAILURE)
