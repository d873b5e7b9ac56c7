"""Theorem 2: R2 learns, to error ε, with probability at least 1 − δ. The appendix has no proof; this one is ours."""

from sympy import And

from pacproof.prover.functions import log
from pacproof.prover.language import (
    Count, Eq, ForAll, Ind, Lemma, Mean, Pr, Total, averaging, every, gt, inclusion, le, lt, summing, union_bound,
)  # fmt: skip
from pacproof.spec import constants as c
from pacproof.spec.algorithms import R2, fails
from pacproof.spec.cited import learns
from pacproof.spec.guarantee import served, some_player_fails, theorem_about
from pacproof.spec.realizable import RUN, always_learns, bad_rounds, badly_served, doublings, few_bad_rounds, mixing
from pacproof.spec.screening import fast_accepts, fast_rejects, l21
from pacproof.spec.setting import Phi, delta, delta1, eps1, err, growth, i, k, r, s, t, trained, w
from pacproof.spec.weights import compound_in_mean, increment, positive, rarely_often

factor, miss, failing, now = c.R2.factor, c.FASTTEST_MISS, fails(c.FASTTEST), trained(r)
potential_risk, missed_risk = delta / c.R2_POTENTIAL_DIVISOR, delta / c.R2_MISSED_DIVISOR

potential = Lemma(
    "Potential of R2",
    "Φ grows by at most 1.135 a round in expectation.",
    given=[*mixing(R2), *l21.assumptions, delta > 0],
)
potential.recall(positive, potential.step(growth > 0))
eighth = badly_served(potential, c.R2, c.FASTTEST)
heavy = Ind(err(r, i) > c.FASTTEST.low * eps1)
expected_step = potential.chain(
    Mean(s(r, i), now),
    le((factor - 1) * Pr(failing, now), averaging(R2.update.statement, now)),
    le((factor - 1) * (heavy + miss), fast_accepts),
)
with potential.suppose(learns(r)):
    weighted = w(r - 1, i) * Mean(s(r, i), now) <= (factor - 1) * w(r - 1, i) * (heavy + miss)
    one_round = potential.conclude(
        potential.chain(
            Mean(Phi(r), now),
            le(Phi(r - 1) + Total(weighted.lhs, i), averaging(increment, now)),
            le(Phi(r - 1) + Total(weighted.rhs, i), expected_step, summing(weighted, i)),
            le(growth * Phi(r - 1), eighth),
        ),
        label="one round",
    )
rarely_large = potential.conclude(
    compound_in_mean(potential, learns(r), log(growth), potential_risk, one_round), label="all rounds"
)
weight_below_potential = doublings(potential, c.R2, c.FASTTEST)


missed = And(err(r, i) > eps1, ~failing)
misses = Lemma("Missed rounds of R2", "Few bad rounds pass FASTTEST.", given=[*l21.assumptions, delta > 0])
rarely = misses.step(Pr(missed, now) <= miss, fast_rejects)
one_player = rarely_often(misses, missed, miss, missed_risk / k, rarely)
few_missed = Count(missed, r) * log(2) <= log(k / missed_risk) + t * miss
rarely_many = misses.conclude(Pr(~ForAll(few_missed, i)) <= missed_risk, union_bound(one_player, i))


accurate = few_bad_rounds("R2", c.R2)

proof = theorem_about(R2, RUN)
proof.recall(positive, proof.step(growth > 0))
small_potential = log(Phi(t)) <= log(k / potential_risk) + t * log(growth)
long_enough = proof.step(And(t >= c.R2.rounds, t >= c.R2.rounds * log(k / delta, 2)))
known_growth = proof.step(Eq(growth, R2.definitions[growth]))
most_failed, most_missed = small_potential.rhs / log(factor), few_missed.rhs / log(2)
minority = proof.step(most_failed + most_missed < c.R2.bad_share * t, long_enough, known_growth)
doubles = proof.chain(log(factor), gt(0))
with proof.suppose(small_potential):
    few_failed = proof.chain(
        Count(failing, r), le(log(Phi(t)) / log(factor), weight_below_potential, doubles), le(most_failed, doubles)
    )
with proof.suppose(small_potential, ForAll(few_missed, i)):
    few_bad = proof.conclude(
        proof.chain(
            bad_rounds,
            le(Count(failing, r) + Count(missed, r), summing(Ind(err(r, i) > eps1) <= Ind(failing) + Ind(missed), r)),
            le(most_failed + Count(missed, r), few_failed),
            le(most_failed + most_missed),
            lt(c.R2.bad_share * t, minority),
        ),
        label="on the good event",
    )
    everyone = proof.step(~some_player_fails(R2), few_bad, accurate, every(served(R2), i))
theorem_2 = proof.conclude(
    proof.chain(
        Pr(some_player_fails(R2)),
        le(Pr(~ForAll(learns(r), r)) + rarely_large.claim.lhs + rarely_many.claim.lhs, everyone, inclusion),
        le(t * delta1 + potential_risk + missed_risk, always_learns, rarely_large, rarely_many),
        le(delta),
    )
)
