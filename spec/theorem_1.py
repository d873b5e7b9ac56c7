"""Claim 1 and Theorem 1: R1 learns, to error ε, with probability at least 1 − δ."""

from pacproof.prover.functions import ceiling, log
from pacproof.prover.language import (
    Assumption, Count, ForAll, Ind, Lemma, Pr, Total, every, inclusion, le, lt, summing, union_bound,
)  # fmt: skip
from pacproof.spec import constants as c
from pacproof.spec.algorithms import R1, fails
from pacproof.spec.cited import learns
from pacproof.spec.guarantee import EXAMPLE, served, some_player_fails, theorem_about
from pacproof.spec.realizable import (
    RUN, TRAINING, always_learns, bad_rounds, badly_served, doublings, few_bad_rounds, mixing,
)  # fmt: skip
from pacproof.spec.screening import all_fair, all_sharp, fair, sharp
from pacproof.spec.setting import FRESH_TESTS, Phi, delta, delta1, eps1, err, growth, i, k, r, s, t, w
from pacproof.spec.weights import compound, increment, positive

factor, failures = c.R1.factor, Count(fails(c.TEST), r)
always_fair, always_sharp = (ForAll(ForAll(event(r, i), i), r) for event in (fair, sharp))

potential = Lemma("Potential of R1", "Φ grows by at most 9/8 a round.", given=mixing(R1))
potential.recall(positive, potential.step(growth > 0))
eighth = badly_served(potential, c.R1, c.TEST)
with potential.suppose(learns(r), ForAll(fair(r, i), i)):
    only_heavy = w(r - 1, i) * s(r, i) <= (factor - 1) * w(r - 1, i) * Ind(err(r, i) > c.TEST.low * eps1)
    one_round = potential.conclude(
        potential.chain(
            Phi(r),
            le(Phi(r - 1) + Total(only_heavy.rhs, i), increment, summing(only_heavy, i)),
            le(growth * Phi(r - 1), eighth),
        ),
        label="one round",
    )
with potential.suppose(ForAll(learns(r), r), always_fair):
    all_rounds = potential.conclude(compound(potential, log(growth), one_round), label="all rounds")
weight_below_potential = doublings(potential, c.R1, c.TEST)


claim_1 = Lemma(
    "Claim 1",
    "With probability at least 1 − 2δ/3, every player fails fewer than 0.4t tests.",
    given=[
        *potential.assumptions,
        *TRAINING,
        FRESH_TESTS,
        delta1 > 0,
        R1.enough_tests,
        Assumption("rounds", t >= c.R1.rounds * ceiling(log(k, 2)), duty="algorithm"),
    ],
    example=EXAMPLE,
)
claim_1.recall(positive, claim_1.step(growth > 0))
rounded = claim_1.chain(log(growth), le(c.R1_GROWTH * log(factor)))
minority = claim_1.step(c.R1_GROWTH * t + log(k) / log(factor) < c.R1.bad_share * t)
with claim_1.suppose(ForAll(learns(r), r), always_fair):
    few_failures = claim_1.conclude(
        claim_1.chain(
            failures,
            le((t * log(growth) + log(k)) / log(factor), weight_below_potential, all_rounds),
            le(c.R1_GROWTH * t + log(k) / log(factor), rounded),
            lt(c.R1.bad_share * t, minority),
        ),
        label="on the good event",
    )
    everyone = claim_1.step(ForAll(few_failures.claim, i), every(few_failures, i))
claim = claim_1.conclude(
    claim_1.chain(
        Pr(~everyone.claim),
        le(Pr(~ForAll(learns(r), r)) + Pr(~always_fair), everyone, inclusion),
        le(2 * t * delta1, always_learns, union_bound(all_fair, r)),
    )
)


accurate = few_bad_rounds("R1", c.R1)

proof = theorem_about(R1, RUN)
with proof.suppose(always_sharp):
    caught = proof.conclude(
        bad_rounds <= failures, summing(Ind(err(r, i) > eps1) <= Ind(fails(c.TEST)), r), label="bad rounds fail"
    )
    with proof.suppose(everyone.claim):
        all_served = proof.step(~some_player_fails(R1), caught, accurate, every(served(R1), i))
theorem_1 = proof.conclude(
    proof.chain(
        Pr(some_player_fails(R1)),
        le(Pr(~everyone.claim) + Pr(~always_sharp), all_served, inclusion),
        le(3 * t * delta1, claim, union_bound(all_sharp, r)),
        le(delta),
    )
)
