"""Where the appendix, as printed, says something false or leaves a gap.

Each entry states the printed step so that the checker can refute it, and names the repaired step of the linked proof.
We worked from a machine transcription, so a slip may be the transcription's and not the authors'.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from sympy import E, Implies, Ne, Rational, symbols

from pacproof.prover.functions import exp, floor, log
from pacproof.prover.language import Eq, Lemma, Step, Term
from pacproof.spec import chernoff, control, sample_sizes, screening, theorem_1, theorems_3_to_6
from pacproof.spec.algorithms import NR1, NR1_AVG, R1, Algorithm
from pacproof.spec.chernoff import mu
from pacproof.spec.complexity import PRINTED_BOUNDS_FAIL, SAMPLE_BOUNDS
from pacproof.spec.lemma_b1 import part_b
from pacproof.spec.lemmas_b2_b3 import one_round
from pacproof.spec.paper import THEOREMS
from pacproof.spec.setting import OPT, alpha, alpha1, d, delta1, eps1, epsilon, k, n, t

__all__ = ["ERRATA", "Erratum", "Kind"]


class Kind(StrEnum):
    FALSE = "false step"
    GAP = "gap"  # the result is true, but the argument skips a case or a condition


@dataclass(frozen=True)
class Erratum:
    id: str
    kind: Kind
    place: str
    printed: str
    repair: str
    repaired: Step  # in the linked proof
    refute: Step | None = None  # the printed step, or what it takes for granted
    prove: Step | None = None  # a lemma that shows the fault: a family of counterexamples, or the missing argument
    changes_claim: bool = False  # whether a stated result, and not only its proof, has to change


def _printed(claim: Term, given: Iterable[Term]) -> Step:
    return Lemma("As printed", given=given).conclude(claim)


p, q, s_now, s_before, chance, C = symbols("err err_T s_now s_before chance C", real=True)
errors, capped = symbols("total_error capped_rounds", real=True)
SMALL = [eps1 > 0, eps1 <= Rational(1, 10)]
K1, K2 = ((1 + drift * alpha1) / (1 - alpha1 / 2) for drift in (1, 2))


def _strict_inclusion(id: str, place: str, size: Term, repaired: Step) -> Erratum:
    # Each event is "at most so many mistakes", so the probabilities differ only if the two counts do.
    more_mistakes = floor(3 * eps1 * n / 4) < floor(3 * p * n / 4)
    return Erratum(
        id, Kind.FALSE, place,
        "Pr[err_T ≤ 3ε′/4] < Pr[err_T ≤ 3·err/4], though both events can allow the same number of mistakes",
        "Write ≤.", repaired, _printed(more_mistakes, [*SMALL, p > eps1, p <= 1, n >= size / eps1]),
    )  # fmt: skip


def _no_rounds(id: str, algorithm: Algorithm) -> Erratum:
    rounds = algorithm.definitions[t]
    given = [k >= 1, *([] if algorithm.realizable else [alpha1 > 0, alpha1 <= Rational(1, 35), *SMALL])]
    return Erratum(
        id, Kind.GAP, f"{algorithm.theorem}, the schedule", "δ′ divides by t, which is 0 for one player",
        "Require k ≥ 2.", THEOREMS[algorithm.name], _printed(rounds >= 1, given),
    )  # fmt: skip


def _dropped_logarithm(id: str, algorithm: Algorithm, bound: str) -> Erratum:
    return Erratum(
        id, Kind.FALSE, f"{algorithm.theorem}, the sample complexity",
        "ln(k/δ′) is O(ln(k/δ)), though δ′ depends on α and ε through t",
        f"Write k·{bound} for k·ln(k/δ).", SAMPLE_BOUNDS[algorithm.name],
        prove=PRINTED_BOUNDS_FAIL[algorithm.name], changes_claim=True,
    )  # fmt: skip


def _small_tests(theorem: int, numbers: tuple[int, int, int, int, int], miss: Term, spelled: str) -> list[Erratum]:
    """The proofs of Theorems 4 and 6 share these five."""
    split, conditioning, markov, centred, cited = (f"T{theorem}.{number}" for number in numbers)
    where, rate = f"Theorem {theorem}", [alpha1 > 0, alpha1 <= Rational(1, 40), *SMALL]
    steps = [s_now >= 0, s_now <= alpha1, s_before >= 0, s_before <= alpha1]
    return [
        Erratum(
            split, Kind.FALSE, f"{where}, the expected potential",
            "a player outside L_r grows by s_i of round r − 1", "Use s_i of round r.",
            one_round, _printed(1 + s_now <= 1 + s_before, [*rate[:2], *steps]),
        ),
        Erratum(
            conditioning, Kind.GAP, f"{where}, the expected potential",
            "the expectation assumes Lemma B.2 for all rounds, an event that depends on this round's tests",
            "Follow Z, which is Φ until Lemma B.1(b) first fails and 0 after, given the history and S.",
            control.expected_round,
        ),
        Erratum(
            markov, Kind.GAP, f"{where}, Markov's inequality",
            "it uses E[Φ(t)], which was bounded only on the good event",
            "Apply it to Z, which equals Φ(t) on that event.", control.rarely_large,
        ),
        Erratum(
            centred, Kind.FALSE, f"{where}, the inaccurate rounds",
            f"a test is inaccurate with a chance of exactly {spelled}, though a perfect classifier's never is",
            "Write 'at most'.", control.one_small_test,
            _printed(Eq(chance, miss), [*rate, chance >= 0, chance <= miss]),
        ),
        Erratum(
            cited, Kind.GAP, f"{where}, the lemma of Koufogiannakis and Young",
            f"A = {spelled} gives exp(−{spelled}t/2), though that lemma, as we recall it, gives exp(−A/2)",
            f"Take A = {spelled}t, or apply Markov's inequality to 2^count.",
            control.rarely_many, _printed(exp(-miss / 2) <= exp(-miss * t / 2), [*rate, t >= 2]),
        ),
    ]  # fmt: skip


def _uncapped(id: str, theorem: Step) -> Erratum:
    (never_capped,) = (step for step in theorem.lemma.conclusions if step.label == theorems_3_to_6.NO_CAP)
    return Erratum(
        id, Kind.GAP, f"{theorem.name}, the use of Lemma B.3", "s_i ≤ α′, though the update has no minimum",
        "It holds, since B ≥ 3ε′ gives s_i ≤ α′/3.", never_capped, prove=never_capped,
    )  # fmt: skip


def _range_of_alpha(
    id: str, theorem: Step, stated: int, mean: Term, margin: Term, divisors: tuple[int, int]
) -> Erratum:
    bound = (2 + divisors[0] * alpha1) * OPT + divisors[1] * eps1
    given = [alpha1 > 0, alpha1 < Rational(1, stated), eps1 > 0, 2 * eps1 < alpha1, OPT >= 0, OPT <= 1]
    return Erratum(
        id, Kind.GAP, f"{theorem.name}, the last inequality",
        f"the error is at most (2 + {divisors[0]}α′)OPT + {divisors[1]}ε′ on the only range stated, α′ < 1/{stated}",
        f"Require α < 1, so that α′ < 1/{divisors[0]}.", theorem, _printed(mean / margin <= bound, given),
    )  # fmt: skip


# Case i of Lemma B.1(b), with the logarithms of 1/ε′ and 1/δ′ as the unknowns.
by_eps, by_delta = log(1 / eps1), log(1 / delta1)
CASE_I = [d >= 1, C >= 1, eps1 > 0, alpha1 > 2 * eps1, alpha1 <= 1, delta1 > 0, delta1 < 1, d * by_eps >= by_delta]
available = C * (d * by_eps + by_delta) / 8
display = log(4) + d * log(2 * E) + d * (log(C) + 2 * by_eps + by_delta) + by_delta <= available
target = log(4) + d * log(2 * E) + d * log(8 * available / (alpha1 * eps1 * d)) + by_delta <= available

no_constant = Lemma(
    "No C for the printed case i",
    "Whatever C is, the display fails once d ≥ C/4 and δ′ = ε′^d.",
    given=[C >= 1, d >= 1, 4 * d >= C, eps1 > 0, eps1 < 1, delta1 > 0, Eq(by_delta, d * by_eps)],
    example={C: 4, d: 1, eps1: Rational(1, 10), delta1: Rational(1, 10)},
)
display_fails = no_constant.conclude(~display)

mean_3, mean_4 = ((1 + factor * alpha1) * OPT + 25 * eps1 for factor in (12, 15))
NR2_RANGE = [alpha1 > 0, alpha1 <= Rational(1, 40), eps1 > 0, 2 * eps1 < alpha1, OPT >= 0, OPT <= 1, t >= 2]
printed_votes = t / 2 - 4 * alpha1**2 * t - K1 * alpha1 * t

ERRATA = [
    _strict_inclusion("A2a.1", "Lemma A.2(a), the first inequality", 32 * log(200), screening.rejects),
    Erratum(
        "A2b.9", Kind.FALSE, "Lemma A.2(b), case 2", "exp(−s·err·n/3) = exp(−ε′n/3), for s = ε′/(4·err)",
        "The exponent is −ε′n/12, and 32 ≥ 12 is enough.", screening.accepts,
        _printed(Eq(exp(-eps1 * n / 12), exp(-eps1 * n / 3)), [*SMALL, n >= 32 / eps1]),
    ),
    _no_rounds("T1.0", R1),
    Erratum(
        "T1.2", Kind.FALSE, "Theorem 1, after Claim 1",
        "there are as many bad rounds as failed tests, though a good round may fail too", "Write 'at most as many'.",
        theorem_1.caught,
        _printed(Implies(q > 3 * eps1 / 4, p > eps1), [*SMALL, p > eps1 / 2, p < 1, q >= 0, q <= 1]),
    ),
    Erratum(
        "T1.8", Kind.FALSE, "Claim 1, after (4)", "ε′/16 ≥ Σ w_i(ε′/2)/Φ, summed over all players",
        "Sum over the players who fail.", theorem_1.eighth, _printed(eps1 / 16 >= eps1 / 2, SMALL),
    ),
    _strict_inclusion("L21a.1", "Lemma 2.1(a), the first inequality", 148, screening.fast_rejects),
    Erratum(
        "Co.3", Kind.GAP, "Corollary, (5)", "(1) applies at s = α + ε/μ, though it is stated for s < 1",
        "(1) holds for every s > 0.", chernoff.slack_lower,
        _printed(alpha + epsilon / mu < 1, [alpha > 0, alpha < 1, epsilon > 0, mu > epsilon, mu <= 1]),
    ),
    Erratum(
        "Co.5", Kind.GAP, "Corollary, (6)", "s = α + ε/μ is defined, though μ is 0 when f* is perfect",
        "Treat μ = 0 apart: then X = 0.", chernoff.slack_upper, _printed(Ne(mu, 0), [mu >= 0, mu <= 1]),
    ),
    Erratum(
        "B1b.2", Kind.GAP, "Lemma B.1(b), the use of Theorem 5.7", "α′ > 2ε′, which the appendix never assumes",
        "Require α > 7ε/6, 5ε/4, 24ε/25 and 30ε/29 in Theorems 3 to 6; the paper's main body may do so.", part_b,
        _printed(alpha / 35 > 2 * epsilon / 60, [alpha > 0, alpha < 1, epsilon > 0, epsilon < 1]),
    ),
    Erratum(
        "B1b.7", Kind.FALSE, "Lemma B.1(b), case i", "the display with d·ln(1/δ′) implies the bound on m",
        "Write ln ln(1/ε′) for that ln(1/δ′).", sample_sizes.c_is_enough,
        _printed(Implies(display, target), [*CASE_I, Eq(d, 1), Eq(4 * delta1, 1), Eq(alpha1, 201 * eps1 / 100)]),
    ),
    Erratum(
        "B1b.8", Kind.FALSE, "Lemma B.1(b), case i", "that display holds for a large enough constant C",
        "With the same repair, C = 16 will do.", sample_sizes.c_is_enough, prove=display_fails,
    ),
    _no_rounds("T3.0", NR1),
    _range_of_alpha("T3.13", THEOREMS["NR1"], 12, mean_3, Rational(1, 2) - K1 * alpha1, (35, 60)),
    _dropped_logarithm("T3.16", NR1, "ln(k/(αδ))"),
    *_small_tests(4, (3, 5, 7, 13, 14), alpha1**2, "α′²"),
    Erratum(
        "T4.19", Kind.FALSE, "Theorem 4, the majority's error", "the numerator has lost a factor t",
        "Multiply the numerator by t.", theorems_3_to_6.majority_error,
        _printed(errors / (t / 2) <= mean_4 / printed_votes, [*NR2_RANGE, errors >= 0, errors <= mean_4 * t]),
    ),
    Erratum(
        "T4.20", Kind.FALSE, "Theorem 4, the majority's error",
        "at most (1 + α′)α′t/(1 − α′/2) rounds are capped, though (11) gives 1 + 2α′", "Write 1 + 2α′.",
        theorems_3_to_6.few_bad, _printed(capped <= K1 * alpha1 * t, [*NR2_RANGE, capped <= K2 * alpha1 * t]),
    ),
    _range_of_alpha("T4.21", THEOREMS["NR2"], 15, mean_4, Rational(1, 2) - 4 * alpha1**2 - K1 * alpha1, (40, 64)),
    _no_rounds("T5.0", NR1_AVG),
    _uncapped("T5.6", THEOREMS["NR1-AVG"]),
    _dropped_logarithm("T5.12", NR1_AVG, "ln(k/(εδ))"),
    *_small_tests(6, (3, 5, 7, 13, 14), eps1 * alpha1, "ε′α′"),
    _uncapped("T6.17", THEOREMS["NR2-AVG"]),
]  # fmt: skip
