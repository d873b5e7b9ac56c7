"""What every multiplicative update does to the weights and the potential Φ, and three arguments built on that."""

from sympy import And

from pacproof.prover.functions import exp, log
from pacproof.prover.language import (
    Assumption, Count, Eq, ForAll, Ind, Lemma, Mean, Pr, Step, Term, Total, averaging, define, eq, ge, inclusion,
    induction, le, markov, one_term, summing,
)  # fmt: skip
from pacproof.library.elementary import doubled, exp_above_line, out_of_logs
from pacproof.spec.setting import SIZES, START, UPDATE, Phi, i, k, r, s, t, trained, w

WEIGHTS = [SIZES, START, UPDATE]
NO_DECREASE = Assumption("step", s(r, i) >= 0, "no weight falls", duty="algorithm")

weights = Lemma("Weights", "Weights stay positive, and Φ bounds each of them.", given=[*WEIGHTS, NO_DECREASE])

each_positive = weights.step(And(w(r - 1, i) > 0, w(r, i) > 0, w(t, i) > 0), induction(w(r, i) > 0, r))
positive = weights.conclude(
    And(w(r - 1, i) > 0, Phi(r - 1) > 0, Phi(r) > 0, Phi(t) > 0, Eq(Phi(0), k)),
    each_positive,
    *(summing(w(end, i) > 0, i) for end in (r - 1, r, t)),
    summing(START.statement, i),
    label="positive",
)
weights.recall(each_positive, positive)
increment = weights.conclude(
    Eq(Phi(r), Phi(r - 1) + Total(w(r - 1, i) * s(r, i), i)), summing(UPDATE.statement, i), label="one round"
)
logarithm = weights.step(Eq(log(w(r, i)), log(w(r - 1, i)) + log(1 + s(r, i))))
below_potential = weights.conclude(
    weights.chain(
        Total(log(1 + s(r, i)), r),
        le(log(w(t, i)), logarithm, induction(Eq(log(w(r, i)), Total(log(1 + s(r, i)), r, upto=r)), r)),
        le(log(Phi(t)), one_term(w(t, i), i)),
    ),
    label="all rounds",
)


def compound(lemma: Lemma, rate: Term, one_round: Step) -> Step:
    """From Φ(r) ≤ exp(rate)·Φ(r − 1) in every round: Φ(t) ≤ k·exp(t·rate)."""
    in_logs = lemma.step(log(Phi(r)) <= log(Phi(r - 1)) + rate, one_round)
    return lemma.step(log(Phi(t)) <= log(k) + t * rate, in_logs, induction(log(Phi(r)) <= log(k) + r * rate, r))


def compound_in_mean(lemma: Lemma, event: Term, rate: Term, risk: Term, one_round: Step) -> Step:
    """From E[Φ(r)] ≤ exp(rate)·Φ(r − 1) on an event: Φ(t) ≤ (k/risk)·exp(t·rate) but for a chance of `risk`.

    The event cannot simply be assumed for all rounds, since later rounds depend on this round's tests. So the
    argument follows Z, which is Φ until the event first fails and 0 from then on.
    """
    Z = define("Z", Ind(ForAll(event, r, upto=r)) * Phi(r), r, latex="Z^{{({0})}}")
    unlikely = _markov_at_the_end(lemma, Z, k, rate, risk, one_round)
    too_large = And(ForAll(event, r), log(Phi(t)) > log(k / risk) + t * rate)
    with lemma.suppose(too_large):
        undone = lemma.chain(
            Z(t), eq(Phi(t)), ge(k * exp(t * rate) / risk, out_of_logs(x=k / risk, y=Phi(t), u=t * rate))
        )
    return lemma.chain(Pr(too_large), le(unlikely.claim.lhs, undone, inclusion), le(risk, unlikely))


def rarely_often(lemma: Lemma, event: Term, chance: Term, risk: Term, one_round: Step) -> Step:
    """From Pr[event] ≤ chance in every round: 2^count ≤ exp(t·chance)/risk but for a chance of `risk`."""

    def count(round_: Term) -> Term:
        return Total(Ind(event), r, upto=round_)

    def U(round_: Term) -> Term:
        return 2 ** count(round_)

    doubles = lemma.step(Eq(U(r), U(r - 1) * (1 + Ind(event))), doubled(x=2, y=count(r - 1), u=Ind(event)))
    grows = lemma.chain(
        Mean(U(r), trained(r)),
        le((1 + chance) * U(r - 1), one_round, averaging(doubles, trained(r))),
        le(exp(chance) * U(r - 1), exp_above_line(x=chance)),
    )
    unlikely = _markov_at_the_end(lemma, U, 1, chance, risk, grows)
    too_often = Count(event, r) * log(2) > log(1 / risk) + t * chance
    undone = out_of_logs(x=1 / risk, y=U(t), u=t * chance)
    return lemma.chain(Pr(too_often), le(unlikely.claim.lhs, undone, inclusion), le(risk, unlikely))


def _markov_at_the_end(lemma: Lemma, Z: Term, start: Term, rate: Term, risk: Term, one_round: Step) -> Step:
    given_the_past = lemma.step(Mean(Z(r), trained(r)) <= exp(rate) * Z(r - 1), one_round)
    tower = lemma.step(Mean(Z(r)) <= exp(rate) * Mean(Z(r - 1)), averaging(given_the_past))
    expected = start * exp(t * rate)
    at_the_end = lemma.step(Mean(Z(t)) <= expected, tower, induction(Mean(Z(r)) <= start * exp(r * rate), r))
    return lemma.step(Pr(Z(t) >= expected / risk) <= risk, at_the_end, markov(Z(t), expected / risk))
