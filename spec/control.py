"""Two ways of keeping every player's steps small: large tests (Theorems 3 and 5), and small ones (Theorems 4 and 6)."""

from sympy import And

from pacproof.prover.functions import exp, log
from pacproof.prover.language import (
    Assumption, Count, ForAll, Ind, Lemma, Mean, Pr, Step, Term, Total, averaging, define, every, inclusion, le,
    summing, union_bound,
)  # fmt: skip
from pacproof.spec.cited import generalises
from pacproof.spec.guarantee import EXAMPLE
from pacproof.spec.lemma_b1 import TRAINING, always_trains_well, bounded, trains_well
from pacproof.spec.lemmas_b2_b3 import (
    INACCURACY, ROUND, accurate, one_round, rarely_inaccurate, step_range, total_steps, unsure,
)  # fmt: skip
from pacproof.spec.setting import FRESH_TESTS, K, Phi, cap, delta1, i, k, lost, miss, r, risk, s, step, t, trained, w
from pacproof.spec.weights import compound, compound_in_mean, positive, rarely_often

small_steps = Total(s(r, i), r) <= K * step * t
few_inaccurate = Count(~accurate(r, i), r) <= lost * t
controlled = define("controlled", And(ForAll(bounded(r), r), ForAll(And(small_steps, few_inaccurate), i)))


def _control(name: str, says: str, inaccuracy: Term, potential: Term, *more: Assumption | Term) -> Lemma:
    lemma = Lemma(
        name,
        says,
        given=[
            *(*ROUND, *TRAINING, FRESH_TESTS, cap < 2, *more),
            Assumption("test-size", inaccuracy >= INACCURACY, duty="algorithm"),
            Assumption("rounds", potential <= (1 - cap / 2) * K * step * t, duty="algorithm"),
        ],
        example=EXAMPLE,
    )
    lemma.recall(step_range)
    lemma.recall(positive)
    return lemma


def _all_controlled(lemma: Lemma, *because: Step) -> Step:
    return lemma.step(controlled, *because, every(And(small_steps, few_inaccurate), i))


large = _control(
    "Large tests", "Every test is accurate, so Φ(t) ≤ k·exp(tη).", 2 * delta1 / k, log(k) + t * step, lost >= 0
)
all_accurate = ForAll(accurate(r, i), i)
with large.suppose(generalises(r), all_accurate):
    sure_round = large.conclude(
        Phi(r) <= (1 + step) * Phi(r - 1), one_round, summing(unsure <= 0, i), label="one round"
    )
with large.suppose(trains_well, ForAll(all_accurate, r)):
    at_most_exp = large.chain(Phi(r), le((1 + step) * Phi(r - 1), sure_round), le(exp(step) * Phi(r - 1)))
    sure_potential = large.conclude(compound(large, step, at_most_exp), label="all rounds")
    sure_steps = large.conclude(small_steps, sure_potential, total_steps, label="(9)")
    none_inaccurate = large.step(few_inaccurate, summing(Ind(~accurate(r, i)) <= 0, r))
    surely = _all_controlled(large, sure_steps, none_inaccurate)
one_test = large.step(Pr(~accurate(r, i), trained(r)) <= 2 * delta1 / k, rarely_inaccurate)
by_large_tests = large.conclude(
    large.chain(
        Pr(~controlled),
        le(Pr(~trains_well) + Pr(~ForAll(all_accurate, r)), surely, inclusion),
        le(4 * t * delta1, always_trains_well, union_bound(one_test, i, r)),
    )
)


rate, now = step + cap * miss, trained(r)
small = _control(
    "Small tests",
    "A test is inaccurate with a small chance, so Φ(t) ≤ (4k/δ)·exp(tη(1 + α′)) but for a chance of δ/4.",
    miss,
    log(k / risk) + t * rate,
    miss > 0,
    risk > 0,
    Assumption("rounds", log(k / risk) + t * miss <= lost * t * log(2), duty="algorithm"),
)
one_small_test = small.conclude(Pr(~accurate(r, i), now) <= miss, rarely_inaccurate, label="(10)")
with small.suppose(generalises(r)):
    expected_round = small.conclude(
        small.chain(
            Mean(Phi(r), now),
            le((1 + step) * Phi(r - 1) + cap * Mean(Total(unsure, i), now), averaging(one_round, now)),
            le((1 + rate) * Phi(r - 1), one_small_test, summing(Mean(unsure, now) <= miss * w(r - 1, i), i)),
        ),
        label="one round",
    )
rarely_large = small.conclude(compound_in_mean(small, generalises(r), rate, risk, expected_round), label="all rounds")

# The paper cites a lemma of Koufogiannakis and Young here. Markov's inequality on 2^count does the same.
one_player = rarely_often(small, ~accurate(r, i), miss, risk / k, one_small_test)
too_many = small.chain(Pr(~few_inaccurate), le(one_player.claim.lhs, inclusion), le(risk / k, one_player))
rarely_many = small.conclude(
    Pr(~ForAll(few_inaccurate, i)) <= risk, union_bound(too_many, i), label="inaccurate rounds"
)

with small.suppose(log(Phi(t)) <= log(k / risk) + t * rate):
    likely_steps = small.conclude(small_steps, total_steps, label="(11)")
    with small.suppose(trains_well, ForAll(few_inaccurate, i)):
        likely = _all_controlled(small, likely_steps)
by_small_tests = small.conclude(
    small.chain(
        Pr(~controlled),
        le(Pr(~trains_well) + rarely_large.claim.lhs + rarely_many.claim.lhs, likely, inclusion),
        le(2 * t * delta1 + 2 * risk, always_trains_well, rarely_large, rarely_many),
    )
)
