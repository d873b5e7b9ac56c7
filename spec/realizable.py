"""What Theorems 1 and 2 share: few players are served badly in a round, and few bad rounds make a good majority."""

from sympy import Rational

from pacproof.prover.functions import log
from pacproof.prover.language import (
    Assumption, Count, Eq, ForAll, Ind, Lemma, Pr, Step, Term, Total, le, lt, summing, union_bound,
)  # fmt: skip
from pacproof.spec import constants as c
from pacproof.spec.algorithms import R1, VC_FAILURE, Algorithm, fails
from pacproof.spec.cited import learns, vc_bound
from pacproof.spec.setting import (
    CONSISTENT, ERRORS, FRESH_TESTS, FRESH_TRAINING, FROM_CLASS, MIXTURE, SIZES, Phi, accuracy, d, delta1, eps1,
    epsilon, err, final_error, growth, i, r, s, t, w,
)  # fmt: skip
from pacproof.spec.voting import VOTING, majority_bound
from pacproof.spec.weights import WEIGHTS, below_potential

RUN = [
    *WEIGHTS[1:],
    *VOTING[1:],
    MIXTURE,
    FRESH_TRAINING,
    FROM_CLASS,
    FRESH_TESTS,
    CONSISTENT,
]  # all but SIZES, which is proved
TRAINING = [SIZES, FRESH_TRAINING, FROM_CLASS, CONSISTENT, d >= 1, accuracy > 0, R1.enough_training]

training = Lemma("Training", "In every round f has an error of at most ε′/16 on the mixture.", given=TRAINING)
once = training.chain(Pr(~learns(r), r - 1), le(VC_FAILURE, vc_bound), le(delta1))
always_learns = training.conclude(Pr(~ForAll(learns(r), r)) <= t * delta1, union_bound(once, r))


bad_rounds = Count(err(r, i) > eps1, r)

vote = Lemma(
    "Majority of R1 and R2", "The error of the vote, from the number of bad rounds.", given=[*VOTING, eps1 > 0]
)
good = err(r, i) <= eps1
outvoted = majority_bound(vote, good)
with vote.suppose(bad_rounds <= t / 2):
    vote_error = vote.conclude(
        (t / 2 - bad_rounds) * final_error(i) <= (t - bad_rounds) * eps1,
        outvoted,
        summing(Ind(good) * err(r, i) <= eps1 * (1 - Ind(~good)), r),
    )


def mixing(algorithm: Algorithm) -> list[Assumption | Term]:
    defined = [Eq(symbol, algorithm.definitions[symbol]) for symbol in (accuracy, growth)]
    return [*WEIGHTS, ERRORS, MIXTURE, algorithm.update, eps1 > 0, *defined]


def badly_served(lemma: Lemma, own: c.RealizableConstants, test: c.TestConstants) -> Step:
    """(4): players whose error is above ε′/2 hold at most an eighth of the weight."""
    above = Ind(err(r, i) > test.low * eps1)
    with lemma.suppose(learns(r)):
        return lemma.conclude(
            Total(w(r - 1, i) * above, i) <= Phi(r - 1) / (own.learner_divisor * test.low),
            summing(w(r - 1, i) * above * test.low * eps1 <= w(r - 1, i) * err(r, i), i),
            label="(4)",
        )


def doublings(lemma: Lemma, own: c.RealizableConstants, test: c.TestConstants) -> Step:
    """A player who fails e tests has weight 2^e, which is at most Φ(t)."""
    with lemma.suppose(fails(test)):
        doubled = lemma.step(Eq(log(1 + s(r, i)), log(own.factor)))
    with lemma.suppose(~fails(test)):
        kept = lemma.step(Eq(log(1 + s(r, i)), 0))
    each = lemma.step(Eq(log(1 + s(r, i)), Ind(fails(test)) * log(own.factor)), doubled, kept)
    return lemma.conclude(
        Count(fails(test), r) * log(own.factor) <= log(Phi(t)), below_potential, summing(each, r), label="doublings"
    )


def few_bad_rounds(name: str, own: c.RealizableConstants) -> Step:
    """With fewer than 0.4t bad rounds, the majority's error is at most (0.6/0.1)ε′ = ε."""
    half, share = Rational(1, 2), own.vote_share
    lemma = Lemma(
        f"Vote of {name}",
        "With few bad rounds, the majority's error is at most ε.",
        given=[*VOTING, eps1 > 0, Eq(eps1, epsilon / own.epsilon_divisor)],
    )
    minority = lemma.chain(share, lt(half))
    with lemma.suppose(bad_rounds < own.bad_share * t):
        # The two shares are equal in the paper. A short tuned schedule gains from the count being a whole number.
        whole = lemma.step(bad_rounds <= share * t)
        return lemma.conclude(
            lemma.chain(
                final_error(i), le(eps1 * (1 - share) / (half - share), minority, whole, vote_error), le(epsilon)
            )
        )
