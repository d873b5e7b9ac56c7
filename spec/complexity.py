"""Each theorem's O(·) claim, with an explicit constant, for k ≥ 2 and ε, δ, α ≤ 1/2.

A run draws t(m + kn) examples. Theorems 3 and 5 are proved with a logarithm that the appendix drops, and a family of
parameters shows that no constant does without it.
"""

from typing import NamedTuple

from sympy import And, Rational, symbols

from pacproof.prover.functions import log, sqrt
from pacproof.prover.language import Eq, Lemma, Step, Term, ge, le
from pacproof.prover.inference import Rule
from pacproof.prover.terms import substitute
from pacproof.spec import constants as c
from pacproof.spec.algorithms import NR1, NR1_AVG, NR2, NR2_AVG, R1, R2, Algorithm
from pacproof.library.elementary import log_below_line, log_rises
from pacproof.spec.sample_sizes import RELATIVE_SIZE, VC_SIZE, c_is_enough, vc_size_is_enough
from pacproof.spec.setting import accuracy, alpha, alpha1, d, delta, delta1, eps1, epsilon, k, m, n, t

TOTAL = t * (m + k * n)
HALF, ABOUT_LN_2 = Rational(1, 2), Rational(69, 100)
log_e, log_d, log_a = log(1 / epsilon), log(1 / delta), log(1 / alpha)


class Bound(NamedTuple):
    factor: int
    order: Term


def _absorbing() -> Step:
    C, f, a, A, b, B, scale = symbols("C f a A b B scale", real=True)
    given = [C > 0, d >= 1, A >= HALF, B >= 0, a <= f * A, b <= f * B, scale > 0, scale <= 1]
    lemma = Lemma("Absorbing constants", "A closed form for |S|, from bounds on its two logarithms.", given=given)
    inside = lemma.step(d * a + b <= f * (d * A + B))
    return lemma.conclude(C * (d * a + b) / scale + 1 <= (C * f + 2) * (d * A + B) / scale, inside)


absorbed = _absorbing()


def _schedule(algorithm: Algorithm) -> list[Term]:
    """The definitions that bear on the sample sizes."""
    needed = {t, eps1, delta1, alpha1, accuracy} | algorithm.test_size.free_symbols
    return [Eq(symbol, formula) for symbol, formula in algorithm.definitions.items() if symbol in needed]


def _upper_bound(
    algorithm: Algorithm, rounds: Bound, confidence: Bound, test: Bound, training: int, claim: Term
) -> Step:
    """From bounds on t, on ln(1/δ′) and on |T_i|; sample sizes are in units of 1/ε, or of 1/(αε)."""
    realizable = algorithm.realizable
    unit = 1 / epsilon if realizable else 1 / (alpha * epsilon)
    one_fewer = substitute(algorithm.enough_training.statement, {m: m - 1})
    lemma = Lemma(
        f"Samples of {algorithm.name}",
        f"{algorithm.theorem}'s sample complexity, with an explicit constant.",
        given=[
            *algorithm.range,
            *(k >= 2, epsilon <= HALF, delta <= HALF, *([] if realizable else [alpha <= HALF])),
            *_schedule(algorithm),
            *(n >= 1, n <= algorithm.test_size + 1, m >= 2, ~one_fewer),  # both sizes are the least that will do
        ],
        example={k: 2, d: 1, epsilon: Rational(1, 10), delta: HALF, alpha: HALF, m: 2, n: 1},
    )
    lemma.recall(lemma.step(t >= 1))
    lemma.recall(lemma.step(And(eps1 > 0, delta1 > 0, accuracy > 0 if realizable else alpha1 > 0)))
    for logarithm in (log(k), log_e, log_d, *([] if realizable else [log_a])):
        lemma.recall(lemma.step(logarithm >= ABOUT_LN_2))

    few_rounds = lemma.step(t <= rounds.factor * rounds.order)
    leading = log(k / delta) if rounds.order.has(delta) else log(k)
    in_logs = lemma.chain(
        log(t),
        le(log(rounds.factor * rounds.order), few_rounds, log_rises(x=t, y=rounds.factor * rounds.order)),
        le(log(rounds.factor * rounds.order / leading) + leading, log_below_line(x=leading)),
    )
    hints: list[Step | Rule] = [log_below_line(x=k)]
    if not realizable:
        hints.append(lemma.step(log_a <= log(2 / epsilon), log_rises(x=1 / alpha, y=2 / epsilon)))
        hints.append(lemma.step(k * test.order >= ABOUT_LN_2 * k + 2 * test.order - 3 * HALF))
    confident = lemma.chain(
        log(1 / delta1),
        le(log(algorithm.constants.delta_divisor / delta) + log(t)),
        le(confidence.factor * confidence.order, in_logs, *hints),
    )
    small_tests = lemma.chain(n, le(algorithm.test_size + 1), le(test.factor * unit * test.order, confident))

    C, goal, scale, enough = (
        (c.VC_SAMPLES, accuracy, accuracy, vc_size_is_enough)
        if realizable
        else (c.B1_SAMPLES, eps1, alpha1 * eps1, c_is_enough)
    )
    closed_form = VC_SIZE if realizable else RELATIVE_SIZE
    with lemma.suppose(m - 1 >= closed_form):
        not_least = lemma.step(one_fewer, enough(m=m - 1))
    accurate = lemma.step(log(1 / goal) <= confidence.factor * log_e)
    logarithms = d * log_e + confidence.order
    sizes = {
        "C": C,
        "f": confidence.factor,
        "a": log(1 / goal),
        "A": log_e,
        "b": log(1 / delta1),
        "B": confidence.order,
    }
    small_training = lemma.chain(
        m,
        le(closed_form + 1, not_least),
        le((C * confidence.factor + 2) * logarithms / scale, accurate, confident, absorbed(sizes, scale=scale)),
        le(training * unit * logarithms),
    )
    one_round = lemma.step(m + k * n <= (training + test.factor) * unit * claim, small_training, small_tests)
    constant = rounds.factor * (training + test.factor)
    return lemma.conclude(TOTAL <= constant * rounds.order * unit * claim, few_rounds, one_round)


_log_kd, _log_kad, _log_ked = log(k / delta), log(k / (alpha * delta)), log(k / (epsilon * delta))
_majority, _average = 1 / alpha**3, 1 / (epsilon * alpha**2)

SAMPLE_BOUNDS: dict[str, Step] = {
    "R1": _upper_bound(R1, Bound(15, log(k)), Bound(8, _log_kd), Bound(1730, _log_kd), 7900, d * log_e + k * _log_kd),
    "R2": _upper_bound(R2, Bound(330, _log_kd), Bound(8, k + log_d), Bound(889, 1), 7900, d * log_e + k + log_d),
    "NR1": _upper_bound(
        NR1, Bound(86_000, _majority * log(k)), Bound(10, _log_kad), Bound(70_000, _log_kad), 341_000,
        k * _log_kad + d * log_e,
    ),
    "NR2": _upper_bound(
        NR2, Bound(258_000, _majority * _log_kd), Bound(10, k * log_a + log_d), Bound(106_000, log_a), 415_000,
        k * log_a + d * log_e + log_d,
    ),
    "NR1-AVG": _upper_bound(
        NR1_AVG, Bound(7210, _average * log(k)), Bound(9, _log_ked), Bound(9100, _log_ked), 44_000,
        k * _log_ked + d * log_e,
    ),
    "NR2-AVG": _upper_bound(
        NR2_AVG, Bound(26_300, _average * _log_kd), Bound(9, k * log_e + log_d), Bound(15_500, log_e), 64_000,
        (d + k) * log_e + log_d,
    ),
}  # fmt: skip


def _unbounded(algorithm: Algorithm, rounds: Term) -> Step:
    """With d = 1, δ = 1/2 and α, ε about exp(−k), the run draws √k times the printed bound, however large k is."""
    unit, printed = 1 / (alpha * epsilon), k * _log_kd + d * log_e
    lemma = Lemma(
        f"{algorithm.name} exceeds its printed bound",
        f"No constant makes {algorithm.theorem}'s sample bound true as the appendix prints it.",
        given=[
            *algorithm.range,
            *(Eq(d, 1), Eq(delta, HALF), log_a >= k, log_e <= k + 1),
            *_schedule(algorithm),
            *(m >= 1, n >= algorithm.test_size),
        ],
        example={k: 2, epsilon: Rational(1, 19), alpha: Rational(1, 10), m: 1, n: 10**9},
    )
    lemma.recall(lemma.step(t >= 1))
    lemma.recall(lemma.step(And(eps1 > 0, alpha1 > 0, delta1 > 0)))
    lemma.recall(lemma.step(log(k) >= HALF))
    many_rounds = lemma.step(t >= 2 * rounds)
    beyond_alpha = lemma.step(t >= 1 / alpha, many_rounds)
    confident = lemma.chain(log(k / delta1), ge(log(t)), ge(log_a, beyond_alpha), ge(k))
    scaled = algorithm.test_size / log(k / delta1) * k
    large_tests = lemma.chain(n, ge(algorithm.test_size), ge(scaled, confident), ge(4 * unit * k))
    small_claim = lemma.chain(printed, le(k * (log(k) + 3)), le(4 * k * sqrt(k), log_below_line(x=sqrt(k))))
    return lemma.conclude(
        lemma.chain(
            TOTAL,
            ge(rounds * unit * 4 * k**2, many_rounds, large_tests),
            ge(sqrt(k) * rounds * unit * printed, small_claim),
        )
    )


PRINTED_BOUNDS_FAIL = {"NR1": _unbounded(NR1, _majority * log(k)), "NR1-AVG": _unbounded(NR1_AVG, _average * log(k))}
COMPLEXITY = [bound.lemma for bound in (*SAMPLE_BOUNDS.values(), *PRINTED_BOUNDS_FAIL.values())]
