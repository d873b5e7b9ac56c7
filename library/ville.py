"""Ville's inequality, and its exponential form, from which the martingale tail bounds follow."""

from sympy import symbols

from pacproof.prover.language import (
    Assumption, Exists, ForAll, Ind, Index, Lemma, Mean, Not, Pr, Step, Term, Total, at, averaging, every, exp,
    inclusion, induction, le, quantity,
)  # fmt: skip

T = symbols("T", integer=True)
a = symbols("a", real=True)
t = Index("t", T)
M, Y = quantity("M", t, known=t), quantity("Y", t, known=t)


def rarer(lemma: Lemma, event: Term, other: Term, *because: Step, ever: bool = False) -> Step:
    """The step Pr[event] ≤ Pr[other in some round], where the event implies the other in the last round.

    With `ever`, the event in some round, where it implies the other in the same round.
    """
    with lemma.suppose(ForAll(Not(other), t)):
        if ever:
            excluded = lemma.step(ForAll(Not(event), t), *because, every(Not(event), t))
        else:
            excluded = lemma.step(Not(event), *because, at(Not(other), t, T))
    return lemma.step(Pr(Exists(event, t) if ever else event) <= Pr(Exists(other, t)), excluded, inclusion)


maximal = Lemma(
    "Ville",
    "A nonnegative supermartingale seldom rises far above its start, at any time.",
    given=[T >= 1, a > 0, M(0) >= 0, M(t) >= 0, Assumption("supermartingale", Mean(M(t), t - 1) <= M(t - 1))],
)


def _stopped(rounds: Term, value: Term) -> Term:
    """a if M has reached it within these rounds, and the value otherwise."""
    return a + Ind(ForAll(M(t) < a, t, upto=rounds)) * (value - a)


before, after, last = (_stopped(end, M(end)) for end in (t - 1, t, T))
falls = maximal.chain(
    Mean(after, t - 1),
    le(Mean(_stopped(t - 1, M(t)), t - 1), averaging(after <= _stopped(t - 1, M(t)), t - 1)),
    le(before),
)
stopped_mean = maximal.step(Mean(last) <= Mean(M(0)), averaging(falls), induction(Mean(after) <= Mean(M(0)), t))
reached = Exists(M(t) >= a, t)
ville = maximal.conclude(Pr(reached) <= Mean(M(0)) / a, stopped_mean, averaging(a * Ind(reached) <= last))


exponential = Lemma(
    "Exponential supermartingale",
    "If each exp(Y) has a mean of at most 1 given the past, the sums of Y have an exponential tail.",
    given=[T >= 1, Assumption("moment", Mean(exp(Y(t)), t - 1) <= 1)],
)
so_far = Total(Y(t), t, upto=t)
no_gain = exponential.step(Mean(exp(so_far), t - 1) <= exp(Total(Y(t), t, upto=t - 1)))
exponential_moment = exponential.conclude(
    Mean(exp(Total(Y(t), t))) <= 1, averaging(no_gain), induction(Mean(exp(so_far)) <= 1, t), label="moment"
)
exponential_tail = exponential.conclude(
    exponential.chain(
        Pr(Exists(so_far >= a, t)),
        le(Pr(Exists(exp(so_far) >= exp(a), t)), rarer(exponential, so_far >= a, exp(so_far) >= exp(a), ever=True)),
        le(exp(-a), no_gain, ville(M=exp(so_far), a=exp(a))),
    ),
    label="tail",
)
