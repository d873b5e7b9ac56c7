"""One round of the non-realizable algorithms: the test's accuracy, the step s_i, and Lemmas B.2 and B.3."""

from sympy import And

from pacproof.prover.functions import Abs, exp, log
from pacproof.prover.language import Assumption, Ind, Lemma, Pr, Total, define, inclusion, le, summing
from pacproof.spec.algorithms import CAPPED, B
from pacproof.spec.chernoff import slack_lower, slack_upper
from pacproof.spec.cited import generalises
from pacproof.spec.lemma_b1 import LARGEST_B, PRIMES, bounded
from pacproof.spec.setting import (
    ERRORS, FRESH_TESTS, MIXTURE, SIZES, Phi, alpha1, cap, eps1, err, err_mix, err_S, err_T, i, n, r, s, step, t,
    trained, w,
)  # fmt: skip
from pacproof.spec.weights import NO_DECREASE, WEIGHTS, below_potential, increment, positive

p, q, now = err(r, i), err_T(r, i), trained(r)
accurate = define("accurate", Abs(q - p) <= alpha1 * p + eps1, r, i)  # i ∈ L_r, or r ∈ R_i
INACCURACY = 2 * exp(-alpha1 * eps1 * n / 3)

tests = Lemma("Accurate tests", "err_T is within α′·err + ε′ of err.", given=[SIZES, FRESH_TESTS, *PRIMES])
the_test = {"X": q, "μ": p}
rarely_inaccurate = tests.conclude(
    tests.chain(
        Pr(~accurate(r, i), now),
        le(Pr(q <= (1 - alpha1) * p - eps1, now) + Pr(q >= (1 + alpha1) * p + eps1, now), inclusion),
        le(exp(-alpha1 * eps1 * n) + INACCURACY / 2, slack_lower(the_test, now), slack_upper(the_test, now)),
        le(INACCURACY),
    )
)


STEPPING = [SIZES, ERRORS, *PRIMES, step > 0, cap > 0, CAPPED]
steps = Lemma("Steps", "s_i lies between 0 and the cap, and below the cap it is η·err_T/B.", given=STEPPING)
step_range = steps.conclude(And(B(r) > 0, s(r, i) >= 0, s(r, i) <= cap), label="range")
step_at_most = steps.conclude(s(r, i) * B(r) <= step * q, step_range, label="at most")
with steps.suppose(s(r, i) < cap):
    uncapped = steps.step(s(r, i) >= step * q / B(r), step_range)
    step_exactly = steps.conclude(s(r, i) * B(r) >= step * q, step_range, uncapped, label="below the cap")


b2 = Lemma(
    "Lemma B.2",
    "The weighted test error of the accurately tested players is at most BΦ.",
    given=[*WEIGHTS, NO_DECREASE, ERRORS, MIXTURE, *PRIMES],
)
b2.recall(positive)
tested = w(r - 1, i) * q * Ind(accurate(r, i))
with b2.suppose(generalises(r)):
    weighted_error = b2.conclude(
        b2.chain(
            Total(tested, i),
            le(
                ((1 + alpha1) * err_mix(r) + eps1) * Phi(r - 1),
                summing(tested <= w(r - 1, i) * ((1 + alpha1) * p + eps1), i),
            ),
            le(((1 + alpha1) ** 2 * err_S(r) + (2 + alpha1) * eps1) * Phi(r - 1)),
            le(B(r) * Phi(r - 1)),
        )
    )
    with b2.suppose(bounded(r)):
        b2.conclude(Total(tested, i) <= LARGEST_B * Phi(r - 1), weighted_error, label="with OPT")


b3 = Lemma(
    "Lemma B.3",
    "A player's steps sum to at most ln Φ(t)/(1 − α′/2).",
    given=[*WEIGHTS, NO_DECREASE, Assumption("step", s(r, i) <= cap, "no step is above the cap", "algorithm"), cap < 2],
)
b3.recall(positive)
each_step = b3.chain((1 - cap / 2) * s(r, i), le(s(r, i) - s(r, i) ** 2 / 2), le(log(1 + s(r, i))))
total_steps = b3.conclude(Total(s(r, i), r) <= log(Phi(t)) / (1 - cap / 2), below_potential, summing(each_step, r))


ROUND = [*WEIGHTS, MIXTURE, *STEPPING]
growth = Lemma("Growth in a round", "Accurate tests add at most ηΦ; any other adds at most its cap.", given=ROUND)
growth.recall(step_range)
growth.recall(positive)
unsure = w(r - 1, i) * Ind(~accurate(r, i))
share = growth.step(w(r - 1, i) * s(r, i) <= step * tested / B(r) + cap * unsure, step_at_most)
with growth.suppose(generalises(r)):
    one_round = growth.conclude(
        growth.chain(
            Phi(r),
            le(Phi(r - 1) + Total(share.claim.rhs, i), increment, summing(share, i)),
            le((1 + step) * Phi(r - 1) + cap * Total(unsure, i), weighted_error),
        )
    )
