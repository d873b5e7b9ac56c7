"""Every constant of the paper, written once. `--set NAME=VALUE` changes the proof, the run and the check together.

† marks what is reconstructed, because the appendix does not print it.
"""

from dataclasses import dataclass

from pacproof.prover.terms import Constant

CONSTANTS: dict[str, Constant] = {}


def _named(name: str, value: int | str, meaning: str, *, greatest: bool = False) -> Constant:
    CONSTANTS[name] = Constant(name, value, meaning, greatest=greatest)
    return CONSTANTS[name]


@dataclass(frozen=True)
class TestConstants:
    samples: Constant
    threshold: Constant
    low: Constant


def _test(name: str, samples: int, size: str) -> TestConstants:
    return TestConstants(
        _named(f"{name}.samples", samples, f"c in |T_i| = {size}"),
        _named(f"{name}.threshold", "3/4", "a player passes with a test error of at most this times ε′", greatest=True),
        _named(f"{name}.low", "1/2", "a player whose true error is at most this times ε′ should pass", greatest=True),
    )


TEST = _test("test", 32, "(c/ε′) ln(k/δ′)")
FASTTEST = _test("fasttest", 148, "c/ε′")
FASTTEST_MISS = _named("fasttest.miss", "1/100", "the chance that FASTTEST misjudges one player")


@dataclass(frozen=True)
class RealizableConstants:
    rounds: Constant
    epsilon_divisor: Constant
    delta_divisor: Constant
    learner_divisor: Constant
    factor: Constant
    bad_share: Constant
    vote_share: Constant


def _realizable(name: str, rounds: int, logarithm: str, delta_divisor: int) -> RealizableConstants:
    return RealizableConstants(
        _named(f"{name}.rounds", rounds, f"c in t = c⌈{logarithm}⌉"),
        _named(f"{name}.epsilon_divisor", 6, "c in ε′ = ε/c"),
        _named(f"{name}.delta_divisor", delta_divisor, "c in δ′ = δ/(ct)"),
        _named(f"{name}.learner_divisor", 16, "c in |S| = m(ε′/c, δ′)"),
        _named(f"{name}.factor", 2, "what a failing player's weight is multiplied by"),
        _named(f"{name}.bad_share", "2/5", "less than this share of the rounds is bad for a player"),
        _named(f"{name}.vote_share", "2/5", "the share of bad rounds that the majority is shown to survive"),
    )


R1 = _realizable("r1", 5, "log k", 3)
R1_GROWTH = _named("r1.growth", "17/100", "the rounded log(9/8): the potential's growth in a round, in doublings")
R2 = _realizable("r2", 150, "log(k/δ)", 4)  # †
R2_POTENTIAL_DIVISOR = _named("r2.potential_divisor", 4, "Markov's inequality on the potential spends δ over this")
R2_MISSED_DIVISOR = _named("r2.missed_divisor", 2, "the count of bad rounds that pass spends δ over this")
VC_SAMPLES = _named("vc.samples", 10, "c in the closed form m(ε, δ) ≤ c(d ln(1/ε) + ln(1/δ))/ε")

# Lemmas B.1 and B.2, which all four non-realizable algorithms share.
B1_ALPHA = _named("b1.alpha_factor", 7, "c in (1 + cα′)OPT + 19ε′")
B1_EPSILON = _named("b1.epsilon_factor", 19, "c in (1 + 7α′)OPT + cε′")
B1_ALPHA_RANGE = _named("b1.alpha_range", 1, "the largest α′ for which Lemmas B.1 and B.2 are stated", greatest=True)
B1_SAMPLES = _named("b1.samples", 16, "the 'large enough C' in |S| = C(d ln(1/ε′) + ln(1/δ′))/(α′ε′)")
B2_ALPHA = _named("b2.alpha_factor", 3, "c in the update's denominator (1 + cα′)err_S + 3ε′")
B2_EPSILON = _named("b2.epsilon_factor", 3, "c in the update's denominator (1 + 3α′)err_S + cε′")


@dataclass(frozen=True)
class NonRealizableConstants:
    alpha_divisor: Constant
    epsilon_divisor: Constant
    delta_divisor: Constant
    rounds: Constant
    test_samples: Constant
    step: Constant
    cap: Constant
    drift: Constant


def _non_realizable(name: str, alpha: int, epsilon: int, *, test_samples: int, drift: int) -> NonRealizableConstants:
    return NonRealizableConstants(
        _named(f"{name}.alpha_divisor", alpha, "c in α′ = α/c"),
        _named(f"{name}.epsilon_divisor", epsilon, "c in ε′ = ε/c"),
        _named(f"{name}.delta_divisor", 4, "c in δ′ = δ/(ct)"),
        _named(f"{name}.rounds", 2, "the factor in front of t"),
        _named(f"{name}.test_samples", test_samples, "the factor in front of |T_i|"),
        _named(f"{name}.step", 1, "scales the update's step, α′² or ε′α′", greatest=True),
        _named(f"{name}.cap", 1, "c in s_i ≤ cα′", greatest=True),
        _named(f"{name}.drift", drift, "c in the bound (1 + cα′)/(1 − α′/2) on a player's mean step"),
    )


NR1 = _non_realizable("nr1", 35, 60, test_samples=3, drift=1)
NR2 = _non_realizable("nr2", 40, 64, test_samples=6, drift=2)
NR1_AVG = _non_realizable("nr1_avg", 12, 25, test_samples=3, drift=1)
NR2_AVG = _non_realizable("nr2_avg", 15, 29, test_samples=3, drift=2)

# The proofs round the good rounds' mean error to (1 + cα′)OPT + c′ε′. Where no name stands here, a divisor serves.
NR1_MEAN_ALPHA = _named("nr1.mean_alpha", 12, "c in the good rounds' mean error (1 + cα′)OPT + 25ε′")
NR1_MEAN_EPSILON = _named("nr1.mean_epsilon", 25, "c in the good rounds' mean error (1 + 12α′)OPT + cε′")
NR2_MEAN_ALPHA = _named("nr2.mean_alpha", 15, "c in the good rounds' mean error (1 + cα′)OPT + 25ε′")
NR2_MEAN_EPSILON = _named("nr2.mean_epsilon", 25, "c in the good rounds' mean error (1 + 15α′)OPT + cε′")
NR2_AVG_MEAN_EPSILON = _named("nr2_avg.mean_epsilon", 25, "c in the good rounds' mean error (1 + 15α′)OPT + cε′")


@dataclass(frozen=True)
class SmallTestConstants:
    """NR2 and NR2-AVG draw tests so small that some are inaccurate."""

    miss: Constant
    missed_rounds: Constant
    markov_divisor: Constant


def _small_tests(name: str) -> SmallTestConstants:
    return SmallTestConstants(
        _named(f"{name}.miss", 1, "scales the chance of an inaccurate test, α′² or ε′α′", greatest=True),
        _named(f"{name}.missed_rounds", 4, "a player's inaccurate tests may be this many times their expected number"),
        _named(f"{name}.markov_divisor", 4, "each of the two uses of Markov's inequality spends δ over this"),
    )


NR2_TESTS = _small_tests("nr2")
NR2_AVG_TESTS = _small_tests("nr2_avg")
