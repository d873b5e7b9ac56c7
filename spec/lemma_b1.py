"""Lemma B.1: every round's classifier is nearly as good as f* on the mixture."""

from sympy import And, E

from pacproof.prover.functions import exp
from pacproof.prover.language import ForAll, Lemma, Pr, define, inclusion, le, summing, union_bound
from pacproof.spec import constants as c
from pacproof.spec.algorithms import NR1, RELATIVE_VC_FAILURE, B
from pacproof.spec.chernoff import slack_upper
from pacproof.spec.cited import generalises, relative_vc_bound
from pacproof.spec.guarantee import EXAMPLE
from pacproof.spec.setting import (
    BEST, FRESH_TRAINING, FROM_CLASS, NEAR_MINIMISER, OPT, alpha1, best, best_mix, best_S, d, delta1, eps1, i, m, r, t,
    w,
)  # fmt: skip
from pacproof.spec.weights import NO_DECREASE, WEIGHTS, positive

PRIMES = [alpha1 > 0, alpha1 <= c.B1_ALPHA_RANGE, eps1 > 0]
TRAINING = [FRESH_TRAINING, FROM_CLASS, NEAR_MINIMISER, BEST, alpha1 > 2 * eps1, d >= 1, NR1.enough_training]

LARGEST_B = (1 + c.B1_ALPHA * alpha1) * OPT + c.B1_EPSILON * eps1
bounded = define("bounded", B(r) <= LARGEST_B, r)
typical = define("typical", best_S(r) < (1 + alpha1) * best_mix(r) + eps1, r)
trains_well = And(ForAll(bounded(r), r), ForAll(generalises(r), r))

b1 = Lemma(
    "Lemma B.1",
    "With probability at least 1 − δ/2, in every round B ≤ (1 + 7α′)OPT + 19ε′ and err_mix ≤ (1 + α′)err_S + ε′.",
    given=[*WEIGHTS, NO_DECREASE, *PRIMES, *TRAINING],
    example=EXAMPLE,
)
b1.recall(positive)
best_on_mixture = b1.conclude(
    best_mix(r) <= OPT + eps1,
    summing(w(r - 1, i) * best(i) <= w(r - 1, i) * (OPT + eps1), i),
    label="f* on the mixture",
)
slope = 1 + c.B2_ALPHA * alpha1
with b1.suppose(typical(r)):
    small_b = b1.conclude(
        b1.chain(
            B(r),
            le(slope * (best_S(r) + eps1) + c.B2_EPSILON * eps1),
            le(slope * ((1 + alpha1) * (OPT + eps1) + 2 * eps1) + c.B2_EPSILON * eps1, best_on_mixture),
            le(LARGEST_B),
        ),
        label="(7)",
    )
sauer_at_least_one = b1.step((2 * E * m / d) ** d >= 1)
part_a = b1.conclude(
    b1.chain(
        Pr(~bounded(r), r - 1),
        le(Pr(~typical(r), r - 1), small_b, inclusion),
        le(exp(-alpha1 * eps1 * m / 3), slack_upper({"X": best_S(r), "μ": best_mix(r), "n": m}, r - 1)),
        le(exp(-alpha1 * eps1 * m / (4 * (1 + alpha1)))),
        le(RELATIVE_VC_FAILURE, sauer_at_least_one),
        le(delta1),
    ),
    label="(a)",
)
part_b = b1.conclude(
    b1.chain(Pr(~generalises(r), r - 1), le(RELATIVE_VC_FAILURE, relative_vc_bound), le(delta1)), label="(b)"
)
always_trains_well = b1.conclude(
    b1.chain(
        Pr(~trains_well),
        le(Pr(~ForAll(bounded(r), r)) + Pr(~ForAll(generalises(r), r)), inclusion),
        le(2 * t * delta1, union_bound(part_a, r), union_bound(part_b, r)),
    )
)
