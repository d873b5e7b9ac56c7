"""The potential argument: n weights start at 1, and in each round each is multiplied by exp(its gain)."""

from sympy import symbols

from pacproof.prover.language import (
    Assumption, Eq, Index, Lemma, Product, Total, define, eq, exp, induction, le, log, one_term, quantity, summing,
)  # fmt: skip

n, T = symbols("n T", integer=True)
i, t = Index("i", n), Index("t", T)
w, gain, p = (quantity(name, t, i) for name in ("w", "gain", "p"))
W = define("W", Total(w(t, i), i), t)
Z = define("Z", Total(p(t, i) * exp(gain(t, i)), i), t)

start = Assumption("start", Eq(w(0, i), 1))
update = Assumption("update", Eq(w(t, i), w(t - 1, i) * exp(gain(t, i))))
mixture = Assumption("mixture", Eq(p(t, i), w(t - 1, i) / W(t - 1)))

weights = Lemma("Positive weights", "The weights can be normalised.", given=[n >= 1, T >= 1, start, update])
each = weights.step((w(t - 1, i) > 0) & (w(t, i) > 0) & (w(T, i) > 0), induction(w(t, i) > 0, t))
positive = weights.conclude(
    each.claim & (W(t - 1) > 0) & (W(t) > 0) & (W(T) > 0), each, *(summing(w(end, i) > 0, i) for end in (t - 1, t, T))
)

potential = Lemma(
    "Exponential weights",
    "The total weight grows by the factor Z in each round, and no one weight is above the total.",
    given=[n >= 1, T >= 1, start, update, mixture],
)
potential.recall(positive)
grows = potential.step(Eq(W(t - 1) * Z(t), W(t)), summing(Eq(W(t - 1) * p(t, i) * exp(gain(t, i)), w(t, i)), i))
distribution = potential.conclude(
    (p(t, i) > 0) & Eq(Total(p(t, i), i), 1) & (Z(t) > 0),
    grows,
    summing(mixture.statement, i),
    label="distribution",
)
potential.recall(potential.step(Z(t) > 0, grows))

in_logs = potential.step(Eq(log(W(t)), log(W(t - 1)) + log(Z(t))), grows)
all_weight = potential.step(
    Eq(log(W(T)), log(n) + Total(log(Z(t)), t)),
    in_logs,
    summing(start.statement, i),
    induction(Eq(log(W(t)), log(n) + Total(log(Z(t)), t, upto=t)), t),
)
one_weight = potential.step(
    Eq(log(w(T, i)), Total(gain(t, i), t)),
    potential.step(Eq(log(w(t, i)), log(w(t - 1, i)) + gain(t, i))),
    induction(Eq(log(w(t, i)), Total(gain(t, i), t, upto=t)), t),
)
total_weight = potential.conclude(Eq(W(T), n * Product(Z(t), t)), all_weight, label="total weight")
total_gain = potential.conclude(
    potential.chain(
        Total(gain(t, i), t),
        eq(log(w(T, i)), one_weight),
        le(log(W(T)), one_term(w(T, i), i)),
        eq(log(n) + Total(log(Z(t)), t), all_weight),
    ),
    label="total gain",
)
