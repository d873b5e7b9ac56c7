"""Theorems 3 to 6. Each joins one way of controlling the steps to one way of combining the rounds."""

from sympy import And, Rational

from pacproof.prover.functions import ceiling
from pacproof.prover.language import Assumption, Count, Ind, Lemma, Pr, Step, Term, Total, every, inclusion, le, summing
from pacproof.spec import constants as c
from pacproof.spec.algorithms import CAPPED, NR1, NR1_AVG, NR2, NR2_AVG, Algorithm, B
from pacproof.spec.control import by_large_tests, by_small_tests, controlled
from pacproof.spec.guarantee import served, some_player_fails, theorem_about
from pacproof.spec.lemma_b1 import LARGEST_B
from pacproof.spec.lemmas_b2_b3 import STEPPING, accurate, step_exactly, step_range
from pacproof.spec.setting import (
    AVERAGE, BEST, ERRORS, FRESH_TESTS, FRESH_TRAINING, FROM_CLASS, MIXTURE, NEAR_MINIMISER, OPT, START, TRUE_ERROR,
    UPDATE, K, alpha1, cap, delta, eps1, err, err_T, final_error, i, lost, r, s, step, t,
)  # fmt: skip
from pacproof.spec.voting import VOTING, majority_bound

RUN = [ERRORS, TRUE_ERROR, START, UPDATE, MIXTURE, BEST, FRESH_TRAINING, FROM_CLASS, FRESH_TESTS, NEAR_MINIMISER]

good = And(s(r, i) < cap, accurate(r, i))  # r ∈ G_i ∩ R_i
mean_error = (K * LARGEST_B + eps1) / (1 - alpha1)
bad_share = K * step / cap + lost

rounds = Lemma(
    "Good rounds",
    "Few rounds are capped or inaccurate for a player, and the others have a small total error.",
    given=[*STEPPING, alpha1 < 1, OPT >= 0],
)
rounds.recall(step_range)
with rounds.suppose(controlled):
    capped = rounds.step(
        Count(s(r, i) >= cap, r) <= K * step * t / cap, summing(cap * Ind(s(r, i) >= cap) <= s(r, i), r)
    )
    few_bad = rounds.conclude(
        Count(~good, r) <= bad_share * t,
        capped,
        summing(Ind(~good) <= Ind(s(r, i) >= cap) + Ind(~accurate(r, i)), r),
        label="their number",
    )
    with rounds.suppose(good):
        one_good = rounds.chain(
            (1 - alpha1) * err(r, i),
            le(err_T(r, i) + eps1),
            le(B(r) * s(r, i) / step + eps1, step_exactly),
            le(LARGEST_B * s(r, i) / step + eps1),
        )
    any_round = rounds.step((1 - alpha1) * Ind(good) * err(r, i) <= LARGEST_B * s(r, i) / step + eps1, one_good)
    small_error = rounds.conclude(
        Total(Ind(good) * err(r, i), r) <= mean_error * t, summing(any_round, r), label="their error"
    )

margin = Rational(1, 2) - bad_share

vote = Lemma("Majority of NR1 and NR2", "The error of the vote.", given=[*rounds.assumptions, *VOTING])
outvoted = majority_bound(vote, good)
with vote.suppose(margin > 0, controlled):
    majority_error = vote.conclude(final_error(i) <= mean_error / margin, outvoted, few_bad, small_error)

average = Lemma(
    "Average of NR1-AVG and NR2-AVG",
    "The error of a random round's classifier.",
    given=[*rounds.assumptions, AVERAGE, Assumption("step", s(r, i) < cap, duty="algorithm")],
)
split = average.step(err(r, i) <= Ind(good) * err(r, i) + Ind(~accurate(r, i)))
with average.suppose(controlled):
    average_error = average.conclude(final_error(i) <= mean_error + lost, small_error, summing(split, r))


NO_CAP = "no cap is needed"


def _theorem(algorithm: Algorithm, control: Step, alpha_factor: Term, epsilon_factor: Term) -> Step:
    proof = theorem_about(algorithm, RUN)
    rounds_before_ceilings = algorithm.definitions[t].replace(ceiling, lambda inside: inside)
    long_enough = proof.step(t >= rounds_before_ceilings)
    proof.recall(proof.step(And(alpha1 > 2 * eps1, alpha1 < 1, alpha1 <= c.B1_ALPHA_RANGE, cap < 2)))
    proof.recall(proof.step(And(alpha1 > 0, step > 0, cap > 0)))
    if algorithm.averages:
        never_capped = proof.conclude(s(r, i) < cap, label=NO_CAP)
        proof.recall(never_capped, proof.step(CAPPED.statement, never_capped))

    rounded = (1 + alpha_factor * alpha1) * OPT + epsilon_factor * eps1
    rounding = proof.chain(mean_error, le(rounded))
    if algorithm.averages:
        combined = average_error
        bound = proof.chain(mean_error + lost, le(rounded + lost, rounding), le(algorithm.guarantee))
    else:
        combined = majority_error
        proof.recall(proof.step(margin > 0))
        bound = proof.chain(mean_error / margin, le(rounded / margin, rounding), le(algorithm.guarantee))
    with proof.suppose(controlled):
        error = proof.conclude(served(algorithm), combined, bound, label="on the good event")
        everyone = proof.step(~some_player_fails(algorithm), every(error, i))
    return proof.conclude(
        proof.chain(
            Pr(some_player_fails(algorithm)),
            le(Pr(~controlled), everyone, inclusion),
            le(control.claim.rhs, long_enough, control),
            le(delta),
        )
    )


theorem_3 = _theorem(NR1, by_large_tests, c.NR1_MEAN_ALPHA, c.NR1_MEAN_EPSILON)
theorem_4 = _theorem(NR2, by_small_tests, c.NR2_MEAN_ALPHA, c.NR2_MEAN_EPSILON)
theorem_5 = _theorem(NR1_AVG, by_large_tests, c.NR1_AVG.alpha_divisor, c.NR1_AVG.epsilon_divisor)
theorem_6 = _theorem(NR2_AVG, by_small_tests, c.NR2_AVG.alpha_divisor, c.NR2_AVG_MEAN_EPSILON)
