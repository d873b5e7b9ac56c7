"""A randomised algorithm: enough trials seldom show less than half of the true share."""

import math

from sympy import symbols

from pacproof import Assumption, Constant, Lemma, Spec, quantity
from pacproof.prover.language import Binomial, Pr, Rational, exp, le, log
from pacproof.spec.chernoff import chernoff_lower

n = symbols("n", integer=True)
p, delta = symbols("p delta", real=True)
share = quantity("share")
c = Constant("samples", 8)

theorem = Lemma(
    "Poll",
    given=[
        p > 0,
        p <= 1,
        delta > 0,
        delta < 1,
        Assumption("enough", (n >= 1) & (n >= c * log(1 / delta) / p), duty="algorithm"),
        Assumption("fresh", Binomial(share, n, p), duty="algorithm"),
    ],
)
tail = chernoff_lower(X=share, n=n, μ=p, s=Rational(1, 2))
theorem.conclude(theorem.chain(Pr(share <= p / 2), le(exp(-p * n / 8), tail), le(delta)))


def simulate(task):
    trials = math.ceil(8 * math.log(1 / task.delta) / task.p)
    return trials, task.rng.binomial(trials, task.p) / trials


poll = Spec(theorem, task=[p, delta], returns=(n, share), reference=simulate)
