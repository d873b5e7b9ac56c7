"""The mistake bound of weighted majority: n experts, T rounds, and an expert's weight halves whenever it errs."""

from sympy import Eq, Implies, Rational, log, symbols

from pacproof.prover.language import (
    Assumption, Constant, Index, Lemma, Total, define, eq, induction, le, one_term, quantity, summing,
)  # fmt: skip

n, T = symbols("n T", integer=True)
i, t = Index("i", n), Index("t", T)

w = quantity("w", t, i)  # expert i's weight after round t
loss = quantity("loss", t, i)  # 1 if expert i errs in round t
mistake = quantity("mistake", t)  # 1 if the learner does
W = define("W", Total(w(t, i), i), t)
wrong_weight = Total(w(t - 1, i) * loss(t, i), i)

c = Constant("ratio", "2.41", "how many times the best expert's mistakes the learner may make")

theorem = Lemma(
    "Weighted majority",
    "The learner makes at most 2.41(m + log₂ n) mistakes, where m are those of any one expert.",
    given=[
        n >= 1,
        T >= 1,
        Eq(loss(t, i), 0) | Eq(loss(t, i), 1),
        Eq(mistake(t), 0) | Eq(mistake(t), 1),
        Assumption("start", Eq(w(0, i), 1)),
        Assumption("halving", Eq(w(t, i), w(t - 1, i) * (1 - loss(t, i) / 2))),
        Assumption("majority", Implies(Eq(mistake(t), 1), wrong_weight >= W(t - 1) / 2)),
    ],
)

positive = theorem.step((w(t - 1, i) > 0) & (w(t, i) > 0) & (w(T, i) > 0), induction(w(t, i) > 0, t))
sums = [summing(w(end, i) > 0, i) for end in (t - 1, t, T)]
theorem.recall(positive, theorem.step((W(t - 1) > 0) & (W(t) > 0) & (W(T) > 0), positive, *sums))
theorem.recall(theorem.step(Eq(W(0), n), summing(Eq(w(0, i), 1), i)))

# A mistake costs a quarter of the total weight.
shrinks = theorem.conclude(
    theorem.chain(
        W(t),
        eq(W(t - 1) - wrong_weight / 2, summing(Eq(w(t, i), w(t - 1, i) * (1 - loss(t, i) / 2)), i)),
        le(W(t - 1) * (1 - mistake(t) / 4), summing(w(t - 1, i) * loss(t, i) >= 0, i)),
    ),
    label="one round",
)

# Now in logarithms, from the first round to the last.
quarter = log(Rational(4, 3))
mistakes, losses = Total(mistake(t), t), Total(loss(t, i), t)
total_falls = theorem.step(log(W(t)) <= log(W(t - 1)) - quarter * mistake(t), shrinks)
each_falls = theorem.step(Eq(log(w(t, i)), log(w(t - 1, i)) - log(2) * loss(t, i)))
squeezed = theorem.chain(
    -log(2) * losses,
    eq(log(w(T, i)), each_falls, induction(Eq(log(w(t, i)), -log(2) * Total(loss(t, i), t, upto=t)), t)),
    le(log(W(T)), one_term(w(T, i), i)),
    le(
        log(n) - quarter * mistakes,
        total_falls,
        induction(log(W(t)) <= log(n) - quarter * Total(mistake(t), t, upto=t), t),
    ),
)
mistake_bound = theorem.conclude(
    mistakes <= c * (losses + log(n, 2)), squeezed, summing(loss(t, i) >= 0, t), label="mistake bound"
)
