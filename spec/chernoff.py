"""Lemma A.1 and its Corollary, from a moment bound. X is the average of n independent 0/1 variables of mean μ."""

from sympy import And, symbols

from pacproof.library.chernoff_method import lower_tail, upper_tail
from pacproof.prover.functions import exp, log
from pacproof.prover.language import Binomial, Eq, Lemma, Mean, Pr, cases, eq, inclusion, le, markov, moments, quantity
from pacproof.spec.setting import alpha1, eps1, n

X = quantity("X")
mu, tilt, s, level = symbols("μ λ s level", real=True)
coins = Binomial(X, n, mu)
AVERAGE_OF_COINS = [n >= 1, coins]

moment = Lemma(
    "Moment bound",
    "The mean and the exponential moments of an average X of n independent 0/1 variables.",
    given=AVERAGE_OF_COINS,
)
mean = moment.conclude(And(X >= 0, mu >= 0, Eq(Mean(X), mu)), moments(coins), label="mean")
one_coin = 1 - mu + mu * exp(tilt)
moment.recall(moment.step(one_coin > 0, moments(coins)))
moment_bound = moment.conclude(
    moment.chain(
        Mean(exp(tilt * n * X)),
        eq(exp(n * log(one_coin)), moments(coins, tilt)),
        le(exp(n * mu * (exp(tilt) - 1)), moment.step(log(one_coin) <= mu * (exp(tilt) - 1))),
    ),
    label="exponential",
)


a1 = Lemma("Lemma A.1", "The multiplicative Chernoff bounds.", given=[*AVERAGE_OF_COINS, s > 0])
a1.recall(mean)

# The paper asks for s < 1 in (1). The proof does not, which the Corollary needs.
chernoff_lower = a1.conclude(
    a1.chain(
        Pr(X <= (1 - s) * mu),
        le(Pr(n * X <= (1 - s) * n * mu), inclusion),
        le(exp(-(s**2) * mu * n / 2), moment_bound({tilt: -s}), lower_tail(X=n * X, mu=n * mu, s=s)),
    ),
    label="(1)",
)

upper = a1.chain(
    Pr(X >= (1 + s) * mu),
    le(Pr(n * X >= (1 + s) * n * mu), inclusion),
    le(exp(-(s**2) * mu * n / (2 + s)), moment_bound({tilt: log(1 + s)}), upper_tail(X=n * X, mu=n * mu, s=s)),
)
with a1.suppose(s < 1):
    chernoff_upper = a1.conclude(Pr(X >= (1 + s) * mu) <= exp(-(s**2) * mu * n / 3), upper, label="(2)")
with a1.suppose(s >= 1):
    chernoff_far = a1.conclude(Pr(X >= (1 + s) * mu) <= exp(-s * mu * n / 3), upper, label="(3)")


zero_mean = Lemma("Zero mean", "If μ = 0 then X = 0.", given=[*AVERAGE_OF_COINS, level > 0])
with zero_mean.suppose(mu <= 0):
    never_above = zero_mean.conclude(Pr(X >= level) <= 0, mean, markov(X, level))


corollary = Lemma(
    "Corollary",
    "The Chernoff bounds with a relative and an additive slack.",
    given=[*AVERAGE_OF_COINS, alpha1 > 0, alpha1 <= 1, eps1 > 0],
)
corollary.recall(mean)
too_low, too_high = X <= (1 - alpha1) * mu - eps1, X >= (1 + alpha1) * mu + eps1
gap = alpha1 + eps1 / mu

with corollary.suppose(mu <= 0):
    low_at_zero = corollary.step(Pr(too_low) <= 0, inclusion)
    high_at_zero = corollary.chain(Pr(too_high), le(Pr(X >= eps1), inclusion), le(0, never_above(level=eps1)))
with corollary.suppose(mu > 0):
    low = corollary.chain(
        Pr(too_low),
        le(Pr(X <= (1 - gap) * mu), inclusion),
        le(exp(-(gap**2) * mu * n / 2), chernoff_lower(s=gap)),
        le(exp(-alpha1 * eps1 * n)),
    )
    high = corollary.step(Pr(too_high) <= Pr(X >= (1 + gap) * mu), inclusion)
    with corollary.suppose(gap < 1):
        high_near = corollary.chain(
            Pr(too_high),
            le(exp(-(gap**2) * mu * n / 3), high, chernoff_upper(s=gap)),
            le(exp(-alpha1 * eps1 * n / 3)),
        )
    with corollary.suppose(gap >= 1):
        high_far = corollary.chain(
            Pr(too_high),
            le(exp(-gap * mu * n / 3), high, chernoff_far(s=gap)),
            le(exp(-alpha1 * eps1 * n / 3)),
        )

slack_lower = corollary.conclude(Pr(too_low) <= exp(-alpha1 * eps1 * n), cases(low_at_zero, low), label="(5)")
slack_upper = corollary.conclude(
    Pr(too_high) <= exp(-alpha1 * eps1 * n / 3), cases(high_at_zero, high_near, high_far), label="(6)"
)
