"""The six algorithms as formulas: the range of parameters, the schedule, the update and the guarantee.

Beside each formula is what it comes to at the paper's constants. † marks what is reconstructed, because the
appendix does not print it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import And, E

from pacproof.prover.assumption import Assumption
from pacproof.errors import InputError
from pacproof.prover.functions import Min, ceiling, exp, log, sqrt
from pacproof.prover.inert import Eq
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


def _doubling(own: c.RealizableConstants, test: c.TestConstants) -> Assumption:
    rule = Eq(s(r, i), (own.factor - 1) * Ind(fails(test)))
    return Assumption("step", rule, "w_i doubles just when player i fails the test", duty="algorithm")


# Theorem 1. Let k ≥ 2, d ≥ 1 and 0 < ε, δ < 1, and let some classifier of a class of VC dimension d be right for every
# player. Then with probability at least 1 − δ, R1's majority vote has an error of at most ε for every player.
R1 = Algorithm(
    "R1",
    "Theorem 1",
    c.R1,
    c.TEST,
    _range(2),
    {
        t: ceiling(c.R1.rounds * ceiling(log(k, 2))),  # 5⌈log₂ k⌉
        eps1: epsilon / c.R1.epsilon_divisor,  # ε/6
        delta1: delta / (c.R1.delta_divisor * t),  # δ/(3t)
        accuracy: eps1 / c.R1.learner_divisor,  # ε′/16
        growth: 1 + (c.R1.factor - 1) * (1 / (c.R1.learner_divisor * c.TEST.low)),  # 9/8
    },
    test_size=c.TEST.samples / eps1 * log(k / delta1),  # (32/ε′) ln(k/δ′)
    training_floor=8 / accuracy,
    training_failure=VC_FAILURE,
    update=_doubling(c.R1, c.TEST),
    output=MAJORITY,
    guarantee=epsilon,
)

# Theorem 2 †. Let k ≥ 1, d ≥ 1 and 0 < ε, δ < 1, and let some classifier of a class of VC dimension d be right for
# every player. Then with probability at least 1 − δ, R2's majority vote has an error of at most ε for every player.
R2 = Algorithm(
    "R2",
    "Theorem 2",
    c.R2,
    c.FASTTEST,
    _range(1),
    {
        t: ceiling(c.R2.rounds * ceiling(log(k / delta, 2))),  # 150⌈log₂(k/δ)⌉
        eps1: epsilon / c.R2.epsilon_divisor,  # ε/6
        delta1: delta / (c.R2.delta_divisor * t),  # δ/(4t)
        accuracy: eps1 / c.R2.learner_divisor,  # ε′/16
        growth: 1 + (c.R2.factor - 1) * (1 / (c.R2.learner_divisor * c.FASTTEST.low) + c.FASTTEST_MISS),  # 9/8 + 1/100
    },
    test_size=c.FASTTEST.samples / eps1,  # 148/ε′
    training_floor=8 / accuracy,
    training_failure=VC_FAILURE,
    update=_doubling(c.R2, c.FASTTEST),
    output=MAJORITY,
    guarantee=epsilon,
    reconstructed="R2's schedule and the proof of Theorem 2 are reconstructed: the appendix prints neither",
)


# NR1, NR2, NR1-AVG and NR2-AVG

RELATIVE_VC_FAILURE = 4 * (2 * E * m / d) ** d * exp(-alpha1 * eps1 * m / (4 * (1 + alpha1)))

B = define("B", (1 + c.B2_ALPHA * alpha1) * err_S(r) + c.B2_EPSILON * eps1, r, latex="B^{{({0})}}")
CAPPED = Assumption(
    "step", Eq(s(r, i), Min(step * err_T(r, i) / B(r), cap)), "s_i = min(α′² err_T / B, α′)", duty="algorithm"
)
UNCAPPED = Assumption("step", Eq(s(r, i), step * err_T(r, i) / B(r)), "s_i = ε′α′ err_T / B", duty="algorithm")


def _alpha_range(own: c.NonRealizableConstants) -> tuple[Assumption, ...]:
    least = 2 * own.alpha_divisor / own.epsilon_divisor * epsilon
    return (
        Assumption("alpha", And(alpha > 0, alpha < 1), "0 < α < 1", duty="user"),
        Assumption("alpha-above-epsilon", alpha > least, "α′ > 2ε′, for Lemma B.1", duty="user"),
    )


# Theorem 3. Let k ≥ 2, d ≥ 1, 0 < ε, δ < 1 and 7ε/6 < α < 1, and let OPT be the least worst error in a class of VC
# dimension d. Then with probability at least 1 − δ, NR1's majority vote has an error of at most (2 + α)OPT + ε for
# every player.
NR1 = Algorithm(
    "NR1",
    "Theorem 3",
    c.NR1,
    None,
    _range(2, *_alpha_range(c.NR1)),
    {
        alpha1: alpha / c.NR1.alpha_divisor,  # α/35
        eps1: epsilon / c.NR1.epsilon_divisor,  # ε/60
        # 2⌈ln k/α′³⌉
        t: ceiling(c.NR1.rounds * ceiling(log(k) / alpha1**3)),
        delta1: delta / (c.NR1.delta_divisor * t),  # δ/(4t)
        step: c.NR1.step * alpha1**2,  # α′²
        cap: c.NR1.cap * alpha1,  # α′
        K: (1 + c.NR1.drift * alpha1) / (1 - cap / 2),  # (1 + α′)/(1 − α′/2)
        lost: 0,
    },
    test_size=c.NR1.test_samples * log(k / delta1) / (alpha1 * eps1),  # 3 ln(k/δ′)/(α′ε′)
    training_floor=d,
    training_failure=RELATIVE_VC_FAILURE,
    update=CAPPED,
    output=MAJORITY,
    guarantee=(2 + alpha) * OPT + epsilon,
)

# Theorem 4 †. Let k ≥ 1, d ≥ 1, 0 < ε, δ < 1 and 5ε/4 < α < 1, and let OPT be the least worst error in a class of VC
# dimension d. Then with probability at least 1 − δ, NR2's majority vote has an error of at most (2 + α)OPT + ε for
# every player.
NR2 = Algorithm(
    "NR2",
    "Theorem 4",
    c.NR2,
    None,
    _range(1, *_alpha_range(c.NR2)),
    {
        alpha1: alpha / c.NR2.alpha_divisor,  # α/40
        eps1: epsilon / c.NR2.epsilon_divisor,  # ε/64
        # 2⌈ln(4k/δ)/α′³⌉
        t: ceiling(c.NR2.rounds * ceiling(log(c.NR2_TESTS.markov_divisor * k / delta) / alpha1**3)),
        delta1: delta / (c.NR2.delta_divisor * t),  # δ/(4t)
        step: c.NR2.step * alpha1**2,  # α′²
        cap: c.NR2.cap * alpha1,  # α′
        K: (1 + c.NR2.drift * alpha1) / (1 - cap / 2),  # (1 + 2α′)/(1 − α′/2)
        miss: c.NR2_TESTS.miss * alpha1**2,  # α′²
        lost: c.NR2_TESTS.missed_rounds * miss,  # 4α′²
        risk: delta / c.NR2_TESTS.markov_divisor,  # δ/4
    },
    test_size=c.NR2.test_samples * log(sqrt(2 / miss)) / (alpha1 * eps1),  # 6 ln(√2/α′)/(α′ε′)
    training_floor=d,
    training_failure=RELATIVE_VC_FAILURE,
    update=CAPPED,
    output=MAJORITY,
    guarantee=(2 + alpha) * OPT + epsilon,
    reconstructed="NR2's δ′ and update are reconstructed from NR1: the appendix prints no listing",
)

# Theorem 5. Let k ≥ 2, d ≥ 1, 0 < ε, δ < 1 and 24ε/25 < α < 1, and let OPT be the least worst error in a class of VC
# dimension d. Then with probability at least 1 − δ, NR1-AVG's randomly chosen classifier has an expected error of at
# most (1 + α)OPT + ε for every player.
NR1_AVG = Algorithm(
    "NR1-AVG",
    "Theorem 5",
    c.NR1_AVG,
    None,
    _range(2, *_alpha_range(c.NR1_AVG)),
    {
        alpha1: alpha / c.NR1_AVG.alpha_divisor,  # α/12
        eps1: epsilon / c.NR1_AVG.epsilon_divisor,  # ε/25
        # 2⌈ln k/(ε′α′²)⌉
        t: ceiling(c.NR1_AVG.rounds * ceiling(log(k) / (eps1 * alpha1**2))),
        delta1: delta / (c.NR1_AVG.delta_divisor * t),  # δ/(4t)
        step: c.NR1_AVG.step * eps1 * alpha1,  # ε′α′
        cap: c.NR1_AVG.cap * alpha1,  # α′
        K: (1 + c.NR1_AVG.drift * alpha1) / (1 - cap / 2),  # (1 + α′)/(1 − α′/2)
        lost: 0,
    },
    test_size=c.NR1_AVG.test_samples * log(k / delta1) / (alpha1 * eps1),  # 3 ln(k/δ′)/(α′ε′)
    training_floor=d,
    training_failure=RELATIVE_VC_FAILURE,
    update=UNCAPPED,
    output=AVERAGE,
    guarantee=(1 + alpha) * OPT + epsilon,
)

# Theorem 6. Let k ≥ 1, d ≥ 1, 0 < ε, δ < 1 and 30ε/29 < α < 1, and let OPT be the least worst error in a class of VC
# dimension d. Then with probability at least 1 − δ, NR2-AVG's randomly chosen classifier has an expected error of at
# most (1 + α)OPT + ε for every player.
NR2_AVG = Algorithm(
    "NR2-AVG",
    "Theorem 6",
    c.NR2_AVG,
    None,
    _range(1, *_alpha_range(c.NR2_AVG)),
    {
        alpha1: alpha / c.NR2_AVG.alpha_divisor,  # α/15
        eps1: epsilon / c.NR2_AVG.epsilon_divisor,  # ε/29
        # 2⌈ln(4k/δ)/(ε′α′²)⌉
        t: ceiling(c.NR2_AVG.rounds * ceiling(log(c.NR2_AVG_TESTS.markov_divisor * k / delta) / (eps1 * alpha1**2))),
        delta1: delta / (c.NR2_AVG.delta_divisor * t),  # δ/(4t)
        step: c.NR2_AVG.step * eps1 * alpha1,  # ε′α′
        cap: c.NR2_AVG.cap * alpha1,  # α′
        K: (1 + c.NR2_AVG.drift * alpha1) / (1 - cap / 2),  # (1 + 2α′)/(1 − α′/2)
        miss: c.NR2_AVG_TESTS.miss * eps1 * alpha1,  # ε′α′
        lost: c.NR2_AVG_TESTS.missed_rounds * miss,  # 4ε′α′
        risk: delta / c.NR2_AVG_TESTS.markov_divisor,  # δ/4
    },
    test_size=c.NR2_AVG.test_samples * log(2 / miss) / (alpha1 * eps1),  # 3 ln(2/(ε′α′))/(α′ε′)
    training_floor=d,
    training_failure=RELATIVE_VC_FAILURE,
    update=UNCAPPED,
    output=AVERAGE,
    guarantee=(1 + alpha) * OPT + epsilon,
)

ALGORITHMS = {algorithm.name: algorithm for algorithm in (R1, R2, NR1, NR2, NR1_AVG, NR2_AVG)}


def algorithm_named(name: str) -> Algorithm:
    try:
        return ALGORITHMS[name.strip().upper().replace("_", "-")]
    except KeyError:
        raise InputError(f"there is no algorithm {name!r}: choose one of {', '.join(ALGORITHMS)}") from None
