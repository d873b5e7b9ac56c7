"""Citing a lemma at other quantities, indices and times. Each near miss would prove something false."""

import pytest
from sympy import S, Symbol
from worlds import SIZES, X, a, arm, early, i, j, k, n, r, t, u, w, x, z

from pacproof.library.hoeffding import hoeffding_upper
from pacproof.prover.checker import check_step
from pacproof.prover.language import (
    Eq,
    Ge,
    Implies,
    Independent,
    Index,
    Le,
    Lemma,
    Mean,
    Pr,
    Total,
    averaging,
    define,
    exp,
    independence,
    log,
    quantity,
    substituting,
    summing,
)
from pacproof.prover.proof import Proof

Z, V = quantity("Z", r, known=r), quantity("V", r, known=r - 1)
P, Q, K = quantity("P", i), quantity("Q", j), quantity("K", integer=True)


def result(claim, *reasons, given=()):
    return Lemma("General", given=[k >= 1, t >= 1, *given]).conclude(claim, *reasons)


known = result(Eq(Mean(V(r) * Z(r), r - 1), V(r) * Mean(Z(r), r - 1)))
summed = result(Total(P(i), i) >= k * a, summing(P(i) >= a, i), given=[P(i) >= a])
pairs = result(Total(P(i), i) <= k * Q(j), summing(P(i) <= Q(j), i), given=[P(i) <= Q(j)])
factor = result(Eq(Total(Z(r) * P(i), i), Z(r) * Total(P(i), i)))
averaged = result(Mean(Z(r), r - 1) >= a, averaging(Z(r) >= a, r - 1), given=[Z(r) >= a])
looks_back = result(Mean(Z(r), r - 2) >= a, averaging(Z(r) >= a, r - 2), given=[Z(r) >= a])
whole = result(Implies(K > 0, K >= 1))


def cite(claim, reason, given=(), supposing=()):
    lemma = Lemma("L", given=[*SIZES, *given])
    with lemma.suppose(*supposing):
        return lemma.conclude(claim, reason)


@pytest.mark.parametrize(
    ("claim", "reason", "given", "supposing"),
    [
        (Total(z(r), r) >= t, summed(i=r, P=z, a=1), [z(r) >= 1], []),
        (Total(w(r, j), j) >= k * z(r), summed(i=j, P=w(r, j), a=z(r)), [w(r, j) >= z(r)], []),
        (Total(w(r, i), i) >= k, summed(P=w(r, i), a=1), [Implies(X > r, w(r, i) >= 1)], [X > r]),
        (Total(z(r) + 1, r) >= t, summed({i: r, P: define("up", z(r) + 1, r), a: 1}), [z(r) >= 0], []),
        (Mean(z(u + 1), u) >= x(i), averaged(r=u, Z=z(u + 1), a=x(i), given=1), [z(u + 1) >= x(i)], []),
        (Mean(z(r), r - 2) >= 1, looks_back(Z=z, a=1), [z(r) >= 1], []),
    ],
)
def test_one_lemma_serves_other_runs(claim, reason, given, supposing):
    step = cite(claim, reason, given, supposing)
    assert Proof([step]).standing(step) == "proved"


@pytest.mark.parametrize(
    ("claim", "reason", "says"),
    [
        (Eq(Mean(z(r) ** 2, r - 1), z(r) * Mean(z(r), r - 1)), known(V=z, Z=z), "known at time r - 1"),
        (Eq(Mean(early(r) * z(r), r - 2), early(r) * Mean(z(r), r - 2)), known(V=early, Z=z, given=-1), "later given="),
        (Eq(Mean(V(r) * Z(r), r - 2), V(r) * Mean(Z(r), r - 2)), known(given=-1), "later given="),
        (Total(x(i), i) >= k * x(i), summed(P=x, a=x(i)), "varies with i"),
        (Total(x(j), j) >= k * x(j), summed(i=j, P=x, a=x(j)), "cite it with another i="),
        (Total(x(i), i) <= k * x(i), pairs(j=i, P=x, Q=x), "would become one"),
        (Total(x(i), i) <= k * x(i), pairs(P=x, Q=x(i)), "varies with i"),
        (Eq(Total(x(i) ** 2, i), x(i) * Total(x(i), i)), factor(Z=x(i), P=x), "varies with i"),
        (Mean(z(r), r - 1) >= X, averaged(Z=X, a=X), "not known at time 0"),
        (Mean(x(i), r - 2) >= x(i), looks_back(Z=x(i), a=x(i)), "not fixed"),
        (Mean(z(r), 2 * r - 1) >= -1, averaged(Z=z, a=-1, given=r), "the time varies with r"),
        (Mean(z(r), r - 1) >= -1, averaged(Z=z, a=-1, given=arm(1)), "random time"),
        (Implies(z(r) > 0, z(r) >= 1), whole(K=z(r)), "integer=True"),
        (Total(z(r), r) >= k, summed(i=r, k=k, P=1, a=1), "make them agree"),
        (Total(x(i), i) >= k, summed(i=1, P=1, a=1), "give an Index"),
        (Total(x(i), i) >= k, summed(P=w, a=1), "write out its indices"),
        (Total(x(i), i) >= k, summed(R=x), "which has P, a, i, k, t"),
        (Total(x(i), i) >= k, summed(a=1), "if you cite it without P="),
        (Ge(n, 1), summed(i=Index("none", n), P=1, a=1), "takes some value"),
        (Eq(Total(log(z(r)) * x(i), i), 0), factor(Z=log(z(r)), P=x), "is defined"),
    ],
)
def test_a_near_miss_is_refused_with_its_remedy(claim, reason, says):
    outcome = check_step(cite(claim, reason), {})
    assert outcome.verdict != "proved"
    assert says in f"{outcome.reason} {outcome.goal and outcome.goal.role}"


@pytest.mark.parametrize(
    ("claim", "reason", "supposing"),
    [
        (Total(x(i), i) >= k, summed(P=x, a=1), x(i) >= 1),  # at one index only
        (Mean(z(1), r - 1) >= 1, averaged(Z=z(1), a=1), z(1) >= 1),  # on some outcomes only
        (Mean(x(i), r - 2) >= 1, looks_back(Z=x(i), a=1), x(i) >= 1),  # known at time 0, but not at time −1
    ],
)
def test_a_supposition_does_not_meet_a_hypothesis_about_the_whole_run(claim, reason, supposing):
    assert check_step(cite(claim, reason, supposing=[supposing]), {}).verdict == "refuted"


def test_an_index_that_is_forgotten_is_named():
    step = Lemma("L", given=[t >= 1, z(r) >= 1]).conclude(Total(z(r), r) >= t, summed(P=z, a=1))
    assert "give one of your indices as i=" in check_step(step, {}).reason


def test_a_size_that_is_pinned_cannot_be_changed_by_renaming_its_index():
    only_one = Lemma("One", given=[k >= 1]).conclude(Le(i, 1))
    step = cite(Le(r, 1), only_one(i=r))
    proof = Proof([step], {k: S.One})
    assert proof.standing(only_one) == "proved" and "one value of k" in proof.outcome(step).reason


@pytest.mark.parametrize(
    ("claim", "reason", "sound"),
    [
        (Implies(Eq(i, j), Eq(Mean(x(i) * X), Mean(x(j) * X))), substituting(Mean(x(i) * X), i, j), True),
        (Eq(x(i), x(j)), substituting(x(i), i, j), False),
        (Implies(Eq(r, arm(1)), Eq(Mean(r), Mean(arm(1)))), substituting(Mean(r), r, arm(1)), False),
        (Implies(Eq(i, j), x(i) > 0), substituting(log(x(i)), i, j), False),
    ],
)
def test_equals_for_equals(claim, reason, sound):
    assert (check_step(cite(claim, reason), {}).verdict == "proved") is sound


def test_independent_variables_meet_the_hypotheses_of_hoeffdings_inequality():
    law = Independent(z(r), r - 1)
    fair = [t >= 1, a > 0, law, Eq(z(r), 0) | Eq(z(r), 1), Eq(Mean(z(r)), S.Half)]
    claim = Pr(Total(z(r), r) / t - S.Half >= a) <= exp(-2 * t * a**2)
    tail = hoeffding_upper(t=r, X=z, a=0, b=1, mu=S.Half, epsilon=a)
    step = Lemma("Coins", given=fair).conclude(claim, independence(law, z(r)), tail)
    assert Proof([step]).standing(step) == "proved"


@pytest.mark.parametrize(
    ("function", "sound"),
    [(x(i) * z(r) ** 2, True), (z(r) * z(r - 1), False), (Total(z(r), r), False), (1 / z(r), False)],
)
def test_independence_is_of_the_variable_alone(function, sound):
    law = Independent(z(r), r - 1)
    step = cite(Eq(Mean(function, r - 1), Mean(function)), independence(law, function), [law])
    assert (check_step(step, {}).verdict == "proved") is sound


def test_a_variable_that_is_already_known_is_independent_only_if_it_is_constant():
    coin = [Eq(z(1), 0) | Eq(z(1), 1), Eq(Mean(z(1)), S.Half)]
    verdicts = [check_step(Lemma("L", given=[*coin, Independent(z(1), at)]).hypotheses, {}).verdict for at in (0, 1)]
    assert verdicts == ["proved", "unknown"]


@pytest.mark.parametrize(("time", "defined"), [(r - 1, True), (t - 1, True), (r - 2, False), (-1, False)], ids=str)
def test_independence_is_of_a_time_from_0_on(time, defined):
    outcome = check_step(Lemma("L", given=[t >= 1, Independent(z(r), time)]).hypotheses, {})
    assert (outcome.verdict == "proved") is defined


def test_an_example_cannot_make_an_integer_a_half():
    lemma = Lemma("L", given=[t >= 1, Eq(2 * arm(r), 1)], example={arm: S.Half})
    assert check_step(lemma.hypotheses, {}).verdict == "unknown"


def test_a_greek_symbol_may_be_spelled_out():
    mu = Symbol("μ", real=True)
    square = Lemma("Square").conclude(Ge(mu**2, 0))
    for reason in (square(mu=a), square(μ=a)):
        lemma = Lemma("Use")
        assert check_step(lemma.conclude(Ge(a**2, 0), reason), {}, seconds=5).verdict == "proved"
