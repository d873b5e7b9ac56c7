"""Empirical risk minimisation over n classifiers, on m examples. Independent examples meet the hypothesis `risk`."""

from sympy import symbols

from pacproof.library.counting import exactly_one
from pacproof.library.hoeffding import hoeffding
from pacproof.library.repetition import every_time
from pacproof.prover.language import (
    Abs, Assumption, Entry, Eq, Exists, ForAll, Implies, Ind, Index, Lemma, Mean, Not, Pr, Total, at, define, every,
    exp, inclusion, le, log, one_term, quantity, summing, union_bound,
)  # fmt: skip

n, m = symbols("n m", integer=True)
epsilon, delta = symbols("epsilon delta", real=True)
i, j, t = Index("i", n), Index("j", n), Index("t", m)

loss = quantity("loss", t, i, known=t)  # of classifier i on example t
risk = quantity("risk", i, known=0)
chosen = quantity("chosen", integer=True)
sample_risk = define("sample risk", Total(loss(t, i), t) / m, i)
final_risk = define("final risk", Entry(risk(i), i, chosen))
is_chosen = Ind(Eq(chosen, i))

setting = [
    n >= 1,
    m >= 1,
    epsilon > 0,
    delta > 0,
    Assumption("losses", (loss(t, i) >= 0) & (loss(t, i) <= 1)),
    Assumption("risk", Eq(Mean(loss(t, i), t - 1), risk(i))),
    Assumption("member", (chosen >= 1) & (chosen <= n)),
]

realizable = Lemma(
    "Finite class, realizable",
    "A classifier that fits ln(n/δ)/ε examples has a risk of at most ε, but for a chance of δ.",
    given=[
        *setting,
        Assumption("sample", m >= log(n / delta) / epsilon),
        Assumption("consistent", Implies(Eq(chosen, i), Eq(sample_risk(i), 0))),
    ],
)
right = Ind(loss(t, i) <= 0)
fits = ForAll(right > 0, t)
misleads = (risk(i) > epsilon) & fits
with realizable.suppose(risk(i) > epsilon):
    once = realizable.chain(Pr(right > 0, t - 1), le(Mean(1 - loss(t, i), t - 1), inclusion), le(exp(-epsilon)))
    poor = realizable.chain(
        Pr(misleads), le(exp(-epsilon * m), once, every_time(t=t, X=right, a=epsilon)), le(delta / n)
    )
seldom = realizable.step(Pr(misleads) <= delta / n, poor)
with realizable.suppose(Eq(chosen, i)):
    chosen_fits = realizable.step(fits, one_term(loss(t, i), t), every(right > 0, t))
with realizable.suppose(ForAll(Not(misleads), i)):
    learns = realizable.step(
        final_risk <= epsilon,
        chosen_fits,
        summing(is_chosen * risk(i) <= is_chosen * epsilon, i),
        exactly_one(K=chosen),
    )
realizable_bound = realizable.conclude(
    realizable.chain(
        Pr(final_risk > epsilon), le(Pr(Exists(misleads, i)), learns, inclusion), le(delta, union_bound(seldom, i))
    )
)

agnostic = Lemma(
    "Finite class, agnostic",
    "The best classifier on 2 ln(2n/δ)/ε² examples is within ε of the best, but for a chance of δ.",
    given=[
        *setting,
        Assumption("sample", m >= 2 * log(2 * n / delta) / epsilon**2),
        Assumption("minimiser", Implies(Eq(chosen, i), sample_risk(i) <= sample_risk(j))),
    ],
)
off = define("off", Abs(sample_risk(i) - risk(i)) >= epsilon / 2, i)
seldom_off = agnostic.chain(
    Pr(off(i)),
    le(2 * exp(-m * epsilon**2 / 2), hoeffding(t=t, X=loss(t, i), mu=risk(i), a=0, b=1, epsilon=epsilon / 2)),
    le(delta / n),
)
uniform_convergence = agnostic.conclude(Pr(Exists(off(i), i)) <= delta, union_bound(seldom_off, i), label="uniform")
beaten = final_risk > risk(j) + epsilon
with agnostic.suppose(ForAll(Not(off(i)), i)):
    close = agnostic.step(Not(off(j)), at(Not(off(i)), i, j))
    near_each = agnostic.step(
        Not(beaten), close, summing(is_chosen * risk(i) <= is_chosen * (risk(j) + epsilon), i), exactly_one(K=chosen)
    )
    near_all = agnostic.step(ForAll(Not(beaten), j), every(near_each, j))
agnostic_bound = agnostic.conclude(
    agnostic.chain(
        Pr(Exists(beaten, j)), le(Pr(Exists(off(i), i)), near_all, inclusion), le(delta, uniform_convergence)
    ),
    label="excess risk",
)
