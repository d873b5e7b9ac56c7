"""Hedge's regret bound, and the spec that holds code to it."""

import numpy as np
from sympy import symbols

from pacproof import Assumption, Call, Index, Lemma, Spec, define, quantity
from pacproof.prover.language import Eq, Total, eq, exp, induction, le, log, one_term, summing

n, T = symbols("n T", integer=True)
eta = symbols("eta", real=True)
i, t = Index("i", n), Index("t", T)

w, p, loss = quantity("w", t, i), quantity("p", t, i), quantity("loss", t, i)
W = define("W", Total(w(t, i), i), t)
paid = define("paid", Total(p(t, i) * loss(t, i), i), t)

theorem = Lemma(
    "Hedge",
    "Hedge loses at most ln(n)/η + ηT/2 more than any expert.",
    given=[
        n >= 1,
        T >= 1,
        eta > 0,
        loss(t, i) >= 0,
        loss(t, i) <= 1,
        Assumption("start", Eq(w(0, i), 1)),
        Assumption("update", Eq(w(t, i), w(t - 1, i) * exp(-eta * loss(t, i)))),
        Assumption("mixture", Eq(p(t, i), w(t - 1, i) / W(t - 1))),
    ],
)

positive = theorem.step((w(t - 1, i) > 0) & (w(t, i) > 0) & (w(T, i) > 0), induction(w(t, i) > 0, t))
sums = [summing(w(end, i) > 0, i) for end in (t - 1, t, T)]
theorem.recall(positive, theorem.step((W(t - 1) > 0) & (W(t) > 0) & (W(T) > 0), positive, *sums))
theorem.recall(theorem.step(Eq(W(0), n), summing(Eq(w(0, i), 1), i)))

# One round: e^-x is at most 1 − x + x²/2.
factor = theorem.step(exp(-eta * loss(t, i)) <= 1 - eta * loss(t, i) + eta**2 / 2)
each = theorem.step(w(t, i) <= w(t - 1, i) * (1 + eta**2 / 2) - eta * W(t - 1) * p(t, i) * loss(t, i), factor)
shrinks = theorem.step(W(t) <= W(t - 1) * (1 + eta**2 / 2 - eta * paid(t)), summing(each, i))
falls = theorem.step(log(W(t)) <= log(W(t - 1)) + eta**2 / 2 - eta * paid(t), shrinks)

# All rounds: one expert's weight is at most the total.
own = theorem.step(Eq(log(w(t, i)), log(w(t - 1, i)) - eta * loss(t, i)))
squeezed = theorem.chain(
    -eta * Total(loss(t, i), t),
    eq(log(w(T, i)), own, induction(Eq(log(w(t, i)), -eta * Total(loss(t, i), t, upto=t)), t)),
    le(log(W(T)), one_term(w(T, i), i)),
    le(
        log(n) + eta**2 * T / 2 - eta * Total(paid(t), t),
        falls,
        induction(log(W(t)) <= log(n) + eta**2 * t / 2 - eta * Total(paid(t), t, upto=t), t),
    ),
)
regret = Total(paid(t), t) - Total(loss(t, i), t)
theorem.conclude(regret <= log(n) / eta + eta * T / 2, squeezed, label="regret")


def in_logarithms(task):
    scores = np.zeros(task.n)
    for _ in range(task.T):
        weights = np.exp(scores - scores.max())
        scores -= task.eta * task.play(weights / weights.sum())


hedge = Spec(theorem, task=[n, T, eta], calls=[Call("play", sends=p, gets=loss, each=t)], reference=in_logarithms)
