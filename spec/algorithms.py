"""The six algorithms as formulas: the range of parameters, the schedule, the update and the guarantee.

† marks what is reconstructed, because the appendix does not print it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import And, E, Eq

from pacproof.prover.assumption import Assumption
from pacproof.errors import InputError
from pacproof.prover.functions import Min, ceiling, exp, log, sqrt
from pacproof.prover.terms import Ind, Term, define
from pacproof.spec import constants as c
from pacproof.spec.setting import (
    AVERAGE, MAJORITY, OPT, K, accuracy, alpha, alpha1, cap, d, delta, delta1, eps1, epsilon, err_S, err_T, growth, i,
    k, lost, m, miss, n, r, risk, s, step, t,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Algorithm:
    name: str
    theorem: str
    constants: c.RealizableConstants | c.NonRealizableConstants
    test: c.TestConstants | None  # TEST or FASTTEST; the non-realizable algorithms have neither
    range: tuple[Assumption, ...]
    definitions: Mapping[Term, Term]  # each symbol of the schedule, in terms of those before it
    test_size: Term  # |T_i|, before it is rounded up
    training_floor: Term  # |S| is the least m from here on ...
    training_failure: Term  # ... at which this is at most δ′
    update: Assumption  # the formula for s(r, i)
    output: Assumption
    guarantee: Term  # the bound on every player's error
    reconstructed: str = ""

    @property
    def realizable(self) -> bool:
        return self.test is not None

    @property
    def averages(self) -> bool:
        return self.output is AVERAGE

    @property
    def enough_tests(self) -> Assumption:
        return Assumption("test-size", n >= self.test_size, "each T_i is large enough", duty="algorithm")

    @property
    def enough_training(self) -> Assumption:
        enough = And(m >= d, m >= self.training_floor, self.training_failure <= delta1)
        return Assumption("training-size", enough, "each S is large enough", duty="algorithm")

    @property
    def schedule(self) -> tuple[Assumption, ...]:
        """The schedule as hypotheses of the theorem."""
        return (
            *(
                Assumption("rounds" if symbol == t else str(symbol), Eq(symbol, value), duty="algorithm")
                for symbol, value in self.definitions.items()
            ),
            self.enough_tests,
            self.enough_training,
        )


def _range(least_k: int, *more: Assumption) -> tuple[Assumption, ...]:
    why = ", since with one player it has no rounds" if least_k > 1 else ""
    return (
        Assumption("k", k >= least_k, f"k ≥ {least_k}{why}", duty="user"),
        Assumption("d", d >= 1, "d ≥ 1", duty="user"),
        Assumption("epsilon", And(epsilon > 0, epsilon < 1), "0 < ε < 1", duty="user"),
        Assumption("delta", And(delta > 0, delta < 1), "0 < δ < 1", duty="user"),
        *more,
    )


# R1 and R2

VC_FAILURE = 2 * (2 * E * m / d) ** d * 2 ** (-accuracy * m / 2)


def fails(test: c.TestConstants) -> Term:
    """The event i ∉ G_r."""
    return err_T(r, i) > test.threshold * eps1


def _realizable(
    name: str, theorem: str, own: c.RealizableConstants, test: c.TestConstants, *, least_k: int, doublings: Term,
    test_size: Term, reconstructed: str = "",
) -> Algorithm:  # fmt: skip
    misjudged = c.FASTTEST_MISS if test is c.FASTTEST else 0
    doubling = Eq(s(r, i), (own.factor - 1) * Ind(fails(test)))
    return Algorithm(
        name,
        theorem,
        own,
        test,
        _range(least_k),
        {
            t: ceiling(own.rounds * ceiling(doublings)),
            eps1: epsilon / own.epsilon_divisor,
            delta1: delta / (own.delta_divisor * t),
            accuracy: eps1 / own.learner_divisor,
            growth: 1 + (own.factor - 1) * (1 / (own.learner_divisor * test.low) + misjudged),
        },
        test_size,
        training_floor=8 / accuracy,
        training_failure=VC_FAILURE,
        update=Assumption("step", doubling, "w_i doubles just when player i fails the test", duty="algorithm"),
        output=MAJORITY,
        guarantee=epsilon,
        reconstructed=reconstructed,
    )


R1 = _realizable(
    "R1", "Theorem 1", c.R1, c.TEST, least_k=2, doublings=log(k, 2), test_size=c.TEST.samples / eps1 * log(k / delta1)
)
R2 = _realizable(
    "R2", "Theorem 2", c.R2, c.FASTTEST, least_k=1, doublings=log(k / delta, 2), test_size=c.FASTTEST.samples / eps1,
    reconstructed="R2's schedule and the proof of Theorem 2 are reconstructed: the appendix prints neither",
)  # fmt: skip


# NR1, NR2, NR1-AVG and NR2-AVG

RELATIVE_VC_FAILURE = 4 * (2 * E * m / d) ** d * exp(-alpha1 * eps1 * m / (4 * (1 + alpha1)))

B = define("B", (1 + c.B2_ALPHA * alpha1) * err_S(r) + c.B2_EPSILON * eps1, r, latex="B^{{({0})}}")
CAPPED = Assumption(
    "step", Eq(s(r, i), Min(step * err_T(r, i) / B(r), cap)), "s_i = min(α′² err_T / B, α′)", duty="algorithm"
)
UNCAPPED = Assumption("step", Eq(s(r, i), step * err_T(r, i) / B(r)), "s_i = ε′α′ err_T / B", duty="algorithm")


def _non_realizable(
    name: str, theorem: str, own: c.NonRealizableConstants, small_tests: c.SmallTestConstants | None, *,
    output: Assumption, test_logarithm: Term, reconstructed: str = "",
) -> Algorithm:  # fmt: skip
    unit = eps1 * alpha1 if output is AVERAGE else alpha1**2
    logarithm = log(small_tests.markov_divisor * k / delta) if small_tests else log(k)
    inaccuracy = {lost: 0}
    if small_tests:
        inaccuracy = {
            miss: small_tests.miss * unit,
            lost: small_tests.missed_rounds * miss,
            risk: delta / small_tests.markov_divisor,
        }
    ratio = 2 * own.alpha_divisor / own.epsilon_divisor
    return Algorithm(
        name,
        theorem,
        own,
        None,
        _range(
            1 if small_tests else 2,
            Assumption("alpha", And(alpha > 0, alpha < 1), "0 < α < 1", duty="user"),
            Assumption("alpha-above-epsilon", alpha > ratio * epsilon, "α′ > 2ε′, for Lemma B.1", duty="user"),
        ),
        {
            alpha1: alpha / own.alpha_divisor,
            eps1: epsilon / own.epsilon_divisor,
            t: ceiling(own.rounds * ceiling(logarithm / (unit * alpha1))),
            delta1: delta / (own.delta_divisor * t),
            step: own.step * unit,
            cap: own.cap * alpha1,
            K: (1 + own.drift * alpha1) / (1 - cap / 2),
            **inaccuracy,
        },
        own.test_samples * test_logarithm / (alpha1 * eps1),
        training_floor=d,
        training_failure=RELATIVE_VC_FAILURE,
        update=UNCAPPED if output is AVERAGE else CAPPED,
        output=output,
        guarantee=((1 if output is AVERAGE else 2) + alpha) * OPT + epsilon,
        reconstructed=reconstructed,
    )


NR1 = _non_realizable("NR1", "Theorem 3", c.NR1, None, output=MAJORITY, test_logarithm=log(k / delta1))
NR2 = _non_realizable(
    "NR2", "Theorem 4", c.NR2, c.NR2_TESTS, output=MAJORITY, test_logarithm=log(sqrt(2 / miss)),
    reconstructed="NR2's δ′ and update are reconstructed from NR1: the appendix prints no listing",
)  # fmt: skip
NR1_AVG = _non_realizable("NR1-AVG", "Theorem 5", c.NR1_AVG, None, output=AVERAGE, test_logarithm=log(k / delta1))
NR2_AVG = _non_realizable(
    "NR2-AVG", "Theorem 6", c.NR2_AVG, c.NR2_AVG_TESTS, output=AVERAGE, test_logarithm=log(2 / miss)
)

ALGORITHMS = {algorithm.name: algorithm for algorithm in (R1, R2, NR1, NR2, NR1_AVG, NR2_AVG)}


def algorithm_named(name: str) -> Algorithm:
    try:
        return ALGORITHMS[name.strip().upper().replace("_", "-")]
    except KeyError:
        raise InputError(f"there is no algorithm {name!r}: choose one of {', '.join(ALGORITHMS)}") from None
