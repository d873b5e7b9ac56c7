"""Lemma A.2 (TEST) and Lemma 2.1 (FASTTEST). The paper gives one argument twice, with two sample sizes."""

from sympy import Implies

from pacproof.prover.functions import exp
from pacproof.prover.language import ForAll, Lemma, Pr, Step, Term, cases, define, inclusion, le, lt, union_bound
from pacproof.spec import constants as c
from pacproof.spec.algorithms import R1, R2, fails
from pacproof.spec.chernoff import chernoff_far, chernoff_lower, chernoff_upper, never_above
from pacproof.spec.setting import ERRORS, FRESH_TESTS, SIZES, delta1, eps1, err, err_T, i, k, n, r, trained

p, now = err(r, i), trained(r)
the_test = {"X": err_T(r, i), "μ": p}


def _rejects_bad(lemma: Lemma, test: c.TestConstants, chance: Term) -> Step:
    s = 1 - test.threshold
    with lemma.suppose(p > eps1):
        return lemma.chain(
            Pr(~fails(test), now),
            le(Pr(err_T(r, i) <= (1 - s) * p, now), inclusion),
            le(exp(-(s**2) * p * n / 2), chernoff_lower(the_test, now, s=s)),
            lt(exp(-(s**2) * eps1 * n / 2)),
            le(chance),
        )


def _accepts_good(lemma: Lemma, test: c.TestConstants, chance: Term) -> Step:
    margin = (test.threshold - test.low) * eps1
    s, failure = margin / p, Pr(fails(test), now)
    with lemma.suppose(p <= test.low * eps1):
        with lemma.suppose(p <= 0):
            perfect = lemma.chain(
                failure, le(Pr(err_T(r, i) >= margin, now), inclusion), le(0, never_above(the_test, now, level=margin))
            )
        with lemma.suppose(p > 0):
            tail = lemma.step(failure <= Pr(err_T(r, i) >= (1 + s) * p, now), inclusion)
            with lemma.suppose(p > margin):
                case_1 = lemma.chain(
                    failure,
                    le(exp(-(s**2) * p * n / 3), tail, chernoff_upper(the_test, now, s=s)),
                    le(exp(-(margin**2) * n / (3 * test.low * eps1))),
                    le(chance),
                )
            with lemma.suppose(p <= margin):
                case_2 = lemma.chain(
                    failure, le(exp(-margin * n / 3), tail, chernoff_far(the_test, now, s=s)), le(chance)
                )
        return lemma.step(failure <= chance, cases(perfect, case_1, case_2))


a2 = Lemma(
    "Lemma A.2",
    "TEST fails every player whose error is above ε′, and passes every player whose error is at most ε′/2.",
    given=[SIZES, ERRORS, FRESH_TESTS, eps1 > 0, delta1 > 0, R1.enough_tests],
)
sharp = define("sharp", Implies(p > eps1, fails(c.TEST)), r, i)
fair = define("fair", Implies(p <= c.TEST.low * eps1, ~fails(c.TEST)), r, i)

rejects = a2.conclude(_rejects_bad(a2, c.TEST, delta1 / k), label="(a), one player")
accepts = a2.conclude(_accepts_good(a2, c.TEST, delta1 / k), label="(b), one player")
all_sharp = a2.conclude(
    Pr(~ForAll(sharp(r, i), i)) <= delta1, rejects, union_bound(Pr(~sharp(r, i), now) <= delta1 / k, i), label="(a)"
)
all_fair = a2.conclude(
    Pr(~ForAll(fair(r, i), i)) <= delta1, accepts, union_bound(Pr(~fair(r, i), now) <= delta1 / k, i), label="(b)"
)


l21 = Lemma(
    "Lemma 2.1",
    "FASTTEST does the same for any one player, with probability at least 0.99.",
    given=[SIZES, ERRORS, FRESH_TESTS, eps1 > 0, R2.enough_tests],
)
fast_rejects = l21.conclude(_rejects_bad(l21, c.FASTTEST, c.FASTTEST_MISS), label="(a)")
fast_accepts = l21.conclude(_accepts_good(l21, c.FASTTEST, c.FASTTEST_MISS), label="(b)")
