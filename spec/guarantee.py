"""The form that all six theorems take: Pr[some player's error is above the guarantee] ≤ δ."""

from collections.abc import Iterable

from sympy import And, Rational

from pacproof.prover.language import Assumption, ForAll, Lemma, Term
from pacproof.spec.algorithms import Algorithm
from pacproof.spec.setting import (
    OPT, alpha, best, best_mix, best_S, d, delta, delta1, eps1, epsilon, err, err_mix, err_S, err_T, final_error, i, k,
    m, n, s, t, w, wrong,
)  # fmt: skip

# A run that meets every lemma's hypotheses: samples to spare, and a class in which no classifier ever errs.
EXAMPLE = {
    k: 2,
    d: 1,
    epsilon: Rational(1, 1000),
    delta: Rational(1, 2),
    alpha: Rational(1, 2),
    m: 10**30,
    n: 10**30,
    OPT: 0,
    w: 1,
    **dict.fromkeys((s, err, err_T, err_S, err_mix, best, best_S, best_mix, wrong, final_error), 0),
}


def served(algorithm: Algorithm) -> Term:
    return final_error(i) <= algorithm.guarantee


def some_player_fails(algorithm: Algorithm) -> Term:
    return ~ForAll(served(algorithm), i)


def theorem_about(algorithm: Algorithm, run: Iterable[Assumption]) -> Lemma:
    """A theorem's hypotheses: parameters in range, the algorithm's schedule, and a run that follows its listing."""
    bound = str(algorithm.guarantee).replace("OPT*", "").replace(")", ")OPT")
    mark = " †" if algorithm.reconstructed else ""
    theorem = Lemma(
        algorithm.theorem,
        f"With probability at least 1 − δ, {algorithm.name} gives every player an error of at most {bound}.{mark}",
        given=[*algorithm.range, *algorithm.schedule, *run, algorithm.update, algorithm.output],
        example=EXAMPLE,
    )
    theorem.recall(theorem.step(t >= 1))
    theorem.recall(theorem.step(And(eps1 > 0, delta1 > 0)))
    return theorem
