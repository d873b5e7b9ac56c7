"""Hedge: in each of T rounds, play a mixture of n experts that is exponential in their losses so far."""

from typing import Any

import numpy as np
from sympy import symbols

from pacproof.library.exponential_weights import distribution, positive, total_gain
from pacproof.prover.language import (
    Assumption, Eq, Index, Lemma, Total, define, exp, le, log, quantity, sqrt, summing,
)  # fmt: skip
from pacproof.prover.specification import Call, Spec

n, T = symbols("n T", integer=True)
eta = symbols("eta", real=True)
i, t = Index("i", n), Index("t", T)

w = quantity("w", t, i)  # expert i's weight after round t
p = quantity("p", t, i)  # its share of the mixture that is played in round t
loss = quantity("loss", t, i)
W = define("W", Total(w(t, i), i), t)
suffered = define("suffered", Total(p(t, i) * loss(t, i), i), t)
regret = define("regret", Total(suffered(t), t) - Total(loss(t, i), t), i)

theorem = Lemma(
    "Hedge",
    "The regret against each expert is at most ln(n)/η + ηT/8, which at the best η is √(T ln(n)/2).",
    given=[
        n >= 1,
        T >= 1,
        eta > 0,
        Assumption("losses", (loss(t, i) >= 0) & (loss(t, i) <= 1), duty="user"),
        Assumption("start", Eq(w(0, i), 1), duty="algorithm"),
        Assumption("update", Eq(w(t, i), w(t - 1, i) * exp(-eta * loss(t, i))), duty="algorithm"),
        Assumption("mixture", Eq(p(t, i), w(t - 1, i) / W(t - 1)), duty="algorithm"),
    ],
)

run = {"w": w, "gain": -eta * loss(t, i)}
Z = Total(p(t, i) * exp(-eta * loss(t, i)), i)
theorem.recall(theorem.step((w(t - 1, i) > 0) & (W(t - 1) > 0), positive(run)))
theorem.recall(theorem.step((p(t, i) > 0) & Eq(Total(p(t, i), i), 1) & (Z > 0), distribution(run, p=p)))

# Hoeffding's argument, for a loss that is drawn from p.
chord = 1 - loss(t, i) + loss(t, i) * exp(-eta)
convex = theorem.step(exp(-eta * loss(t, i)) <= chord)
below_chord = theorem.step(
    Z <= 1 - suffered(t) + suffered(t) * exp(-eta),
    convex,
    summing(p(t, i) * exp(-eta * loss(t, i)) <= p(t, i) * chord, i),
)
theorem.recall(
    theorem.step(
        (suffered(t) >= 0) & (suffered(t) <= 1),
        summing(p(t, i) * loss(t, i) >= 0, i),
        summing(p(t, i) * loss(t, i) <= p(t, i), i),
    )
)
one_round = theorem.chain(
    log(Z), le(log(1 - suffered(t) + suffered(t) * exp(-eta)), below_chord), le(-eta * suffered(t) + eta**2 / 8)
)

regret_bound = theorem.conclude(
    regret(i) <= log(n) / eta + eta * T / 8, total_gain(run, p=p), summing(one_round, t), label="regret"
)
with theorem.suppose(Eq(eta**2 * T, 8 * log(n))):
    tuned_regret_bound = theorem.conclude(regret(i) <= sqrt(T * log(n) / 2), regret_bound, label="at the best η")


def play(task: Any) -> None:
    """Logarithms, since a weight that underflows would be lost for good."""
    log_weights = np.zeros(task.n)
    for _ in range(task.T):
        weights = np.exp(log_weights - log_weights.max())
        log_weights -= task.eta * task.play(weights / weights.sum())


spec = Spec(theorem, name="hedge", task=[n, T, eta], calls=Call("play", sends=p, gets=loss, each=t), reference=play)
