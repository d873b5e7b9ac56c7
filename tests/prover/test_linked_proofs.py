"""Each rule proves what it should, and each way of misusing it proves nothing."""

import pytest
from sympy import And, Eq, Implies, Piecewise, Rational, Symbol, atanh, ceiling, exp, factorial, log, sqrt, symbols

from pacproof.errors import InputError
from pacproof.prover.language import (
    Binomial,
    Constant,
    Count,
    ForAll,
    Ind,
    Index,
    Lemma,
    Mean,
    Pr,
    Total,
    at,
    averaging,
    cases,
    define,
    every,
    ge,
    inclusion,
    induction,
    le,
    lt,
    markov,
    one_term,
    quantity,
    summing,
    union_bound,
)  # fmt: skip
from pacproof.prover.proof import Proof, Standing

k, t, j, size = symbols("k t j size", integer=True)
a, b = symbols("a b", real=True)
i, r = Index("i", k), Index("r", t)
x = quantity("x", i)
z = quantity("z", r, known=r)
X, Y = quantity("X"), quantity("Y")
SIZES = [k >= 1, t >= 1]


def standing(step, **values):
    return Proof([step], **values).standing(step)


def proves(claim, *by, given=(), supposing=()):
    lemma = Lemma("L", given=[*SIZES, *given])
    with lemma.suppose(*supposing):
        return standing(lemma.conclude(claim, *by)) is Standing.PROVED


def reason(step):
    proof = Proof([step])
    outcome = proof.outcome(proof.failures(step)[0])
    return f"{outcome.reason} {outcome.goal.role if outcome.goal else ''}"


def test_a_step_uses_only_what_it_names():
    lemma = Lemma("L", given=[k >= 1, x(i) <= 1])
    summed = lemma.step(Total(x(i), i) <= k, summing(x(i) <= 1, i))
    assert standing(lemma.conclude(Total(x(i), i) <= 2 * k, summed, label="linked")) is Standing.PROVED
    assert standing(lemma.conclude(Total(x(i), i) <= 2 * k, label="unlinked")) is Standing.BROKEN


def test_a_result_falls_with_the_step_that_it_rests_on_and_no_other():
    lemma = Lemma("L", given=[a > 0])
    wrong = lemma.step(a > 1)
    assert standing(lemma.conclude(a > Rational(1, 2), wrong, label="fallen")) is Standing.BROKEN
    assert standing(lemma.conclude(a + 1 > 1 - a, label="apart")) is Standing.PROVED
    assert Proof([lemma]).standing(lemma) is Standing.BROKEN


def test_a_refutation_meets_every_hypothesis():
    lemma = Lemma("L", given=[a >= b + 1, b >= 2])
    step = lemma.conclude(a >= 4)
    witness = Proof([step]).outcome(step).witness
    assert witness[b] >= 2 and witness[b] + 1 <= witness[a] < 4


def test_a_chain_relates_its_ends_strictly_only_if_a_link_is_strict():
    lemma = Lemma("L", given=[a > 0])
    assert lemma.chain(a, le(2 * a), lt(3 * a)).claim == (a < 3 * a)
    assert lemma.chain(a, le(2 * a), le(3 * a)).claim == (a <= 3 * a)
    with pytest.raises(InputError, match="both up and down"):
        lemma.chain(a, le(2 * a), ge(a / 2))


@pytest.mark.parametrize(
    ("claim", "by", "given", "supposing", "sound"),
    [
        (Total(2 * x(i) + 1, i) <= 3 * k, [summing(x(i) <= 1, i)], [x(i) <= 1], [], True),
        (Total(x(i), i) <= k, [summing(x(i) <= 1, i)], [], [x(i) <= 1], False),
        (Total(x(i), i) <= k, [summing(x(i) <= 1, i)], [], [ForAll(x(i) <= 1, i)], True),
        (Total(x(i) ** 2, i) <= Total(x(i), i) ** 2, [], [], [], False),
        (x(i) <= Total(x(i), i), [one_term(x(i), i)], [x(i) >= 0], [], True),
        (x(i) <= Total(x(i), i), [one_term(x(i), i)], [], [x(i) >= 0], False),
        (Mean(X) <= 1, [averaging(X <= 1)], [X <= 1], [], True),
        (Mean(X) <= 1, [averaging(X <= 1)], [], [X <= 1], False),
        (Eq(Mean(X * Y), Mean(X) * Mean(Y)), [], [], [], False),
        (Mean(z(r), r - 1) <= 1, [averaging(z(r) <= 1, r - 1)], [z(r) <= z(r - 1)], [z(r - 1) <= 1], True),
        (Mean(z(r), r - 1) <= 1, [averaging(z(r) <= 1, r - 1)], [], [z(r) <= 1], False),
        (Eq(Mean(z(r), r), z(r)), [], [], [], True),
        (Eq(Mean(z(r), r - 1), z(r)), [], [], [], False),
        (Eq(Mean(Mean(X, r)), Mean(X)), [], [], [], True),
        (Eq(Mean(Y * Mean(X, r)), Mean(Y * X)), [], [], [], False),
        (Eq(Mean(Mean(X, r), t), Mean(X, t)), [], [], [], False),
        (Eq(Mean(x(i) * Total(x(i), i)), Total(Mean(x(i) ** 2), i)), [], [], [], False),
        (Pr(X >= 2) <= Mean(X) / 2, [markov(X, 2)], [X >= 0], [], True),
        (Pr(X >= 2) <= Mean(X) / 2, [markov(X, 2)], [], [], False),
        (Pr(X + Y > 2) <= Pr(X > 1) + Pr(Y > 1), [inclusion], [], [], True),
        (Pr(X + Y > 1) <= Pr(X > 1) + Pr(Y > 1), [inclusion], [], [], False),
        (Pr(~ForAll(x(i) <= 1, i)) <= k * a, [union_bound(Pr(x(i) > 1) <= a, i)], [Pr(x(i) > 1) <= a], [], True),
        (Pr(~ForAll(x(i) <= 1, i)) <= a, [union_bound(Pr(x(i) > 1) <= a, i)], [Pr(x(i) > 1) <= a], [], False),
        (Pr(~ForAll(x(i) <= 1, i)) <= k * i, [union_bound(Pr(x(i) > 1) <= i, i)], [], [], False),
        (ForAll(x(i) > 0, i), [every(x(i) > 0, i)], [x(i) > 1], [], True),
        (ForAll(x(i) > 0, i), [every(x(i) > 0, i)], [], [x(i) > 1], False),
        (x(j) > 0, [at(x(i) > 0, i, j)], [x(i) > 0, j >= 1, j <= k], [], True),
        (x(j) > 0, [at(x(i) > 0, i, j)], [x(i) > 0, j >= 1], [], False),
        (z(t) <= t, [induction(z(r) <= r, r)], [z(0) <= 0, z(r) <= z(r - 1) + 1], [], True),
        (z(t) <= t, [induction(z(r) <= r, r)], [z(r) <= z(r - 1) + 1], [], False),
        (z(t) <= t, [induction(z(r) <= r, r)], [z(0) <= 0, z(r) <= z(r - 1) + 2], [], False),
        (z(t) <= t, [induction(z(r) <= r, r)], [z(0) <= 0], [z(r) <= z(r - 1) + 1], False),
        (z(t) + z(1) <= 2, [], [z(r) <= 1], [], True),
        (z(t) <= 1, [], [], [z(r) <= 1], False),
        (z(0) <= 1, [], [z(r) <= 1], [], False),
        (z(t + 1) <= 1, [], [z(r) <= 1], [], False),
        (z(r) <= 1, [], [], [ForAll(z(r) <= 1, r, upto=r - 1)], False),
        (Eq(Total(1, r, upto=j), j), [], [], [], False),
        (Count(x(i) > 0, i) <= 0, [], [], [Count(x(i) > 0, i) < 1], True),
        (Total(x(i), i) <= 0, [], [], [Total(x(i), i) < 1], False),
    ],
    ids=lambda value: "" if isinstance(value, list) else str(value),
)  # fmt: skip
def test_rules(claim, by, given, supposing, sound):
    assert proves(claim, *by, given=given, supposing=supposing) is sound


def test_an_index_must_take_some_value():
    other = Index("u", size)
    assert proves(size * a <= size * b, summing(a <= b, other), given=[a <= b, size >= 1])
    assert not proves(size * a <= size * b, summing(a <= b, other), given=[a <= b])


def test_cases_must_be_exhaustive():
    lemma = Lemma("L", given=[b >= 1])
    branches = []
    for condition in (a < 0, a > 0, Eq(a, 0)):
        with lemma.suppose(condition):
            branches.append(lemma.step(a**2 + b > 0))
    assert standing(lemma.conclude(a**2 + b > 0, cases(*branches), label="all")) is Standing.PROVED
    assert "exhaustive" in reason(lemma.conclude(a**2 + b > 0, cases(*branches[:2]), label="two"))


@pytest.mark.parametrize(
    ("claim", "supposing"),
    [
        (log(a) <= a, []),
        (sqrt(a) + 1 > 0, []),
        (Pr(1 / X > 0) <= 1, []),
        (Pr(1 / X > 0) <= 1, [X > 0]),
        (Total(Ind(log(x(i)) > 0), i) <= k, [x(i) > 0]),
        (define("ratio", 1 / a) * a <= 1, []),
        (a > 0, [log(a) < 1]),
    ],
    ids=str,
)
def test_every_term_must_be_defined(claim, supposing):
    assert not proves(claim, supposing=supposing)
    assert proves(claim, supposing=supposing, given=[a > 0, X > 0, x(i) > 0])


def test_a_rule_cannot_vouch_for_a_supposition_being_defined():
    true = Lemma("True", given=[]).conclude(exp(b) >= 1 + b)
    assert not proves(a > 0, true, supposing=[log(a) < 1])


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ([a > 1, a < b, b < 0], "contradict"),
        ([k >= 1, x(i) >= 1, Total(x(i), i) <= 0], "no run was found"),
        ([X >= 1, Mean(X) <= 0], "no run was found"),
        ([log(a) > 0], "defined"),
        ([k >= 1, j >= 1, j <= k, x(i) > 0, x(j) < 0], "no run was found"),
        ([k >= 2, Binomial(X, 1, i / k)], "no run was found"),
        ([Binomial(quantity("Z", known=0), 1, Rational(1, 2))], "no run was found"),
        ([Binomial(X, Rational(3, 2), 0)], "no run was found"),
    ],
    ids=str,
)
def test_hypotheses_must_be_defined_and_able_to_hold(given, says):
    step = Lemma("L", given=given).conclude(b**2 + b + 1 > 0)
    assert standing(step) is not Standing.PROVED
    assert says in reason(step)


def test_an_example_is_checked_and_not_believed():
    step = Lemma("L", given=[2 * k > 1, 2 * k < 2], example={k: Rational(3, 4)}).conclude(k > 5)
    assert standing(step) is Standing.UNKNOWN


def test_hypotheses_may_need_a_run_that_changes():
    assert proves(z(t) >= 1, induction(z(r) >= 1, r), given=[Eq(z(0), 1), Eq(z(r), 2 * z(r - 1))])


def test_a_conclusion_with_an_impossible_premise_is_not_proved():
    assert "never holds" in reason(Lemma("L", given=[a > 0]).conclude(Implies(a < -1, b > 0)))


def test_a_citation_must_meet_the_hypotheses_of_its_lemma():
    tangent = Lemma("Tangent", given=[a > 0]).conclude(log(a) <= a - 1)
    assert proves(log(b + 1) <= b, tangent(a=b + 1), given=[b > 0])
    small = Lemma("Small", given=[a > 0, a < 1]).conclude(a**2 < a)
    assert not proves(b**2 < b, small(a=b), given=[b > 0])
    assert not proves(b**2 < b, small(c=b), given=[b > 0, b < 1])


def test_a_citation_respects_what_a_symbol_is_declared_to_be():
    whole = Lemma("Whole", given=[k > 0]).conclude(k >= 1)
    assert not proves(a >= 1, whole(k=a), given=[a > 0])
    p = Symbol("p", positive=True)
    positive = Lemma("Positive").conclude(exp(p) > 1 + p / 2)
    assert proves(exp(a) > 1 + a / 2, positive(p=a), given=[a > 0])
    assert not proves(exp(a) > 1 + a / 2, positive(p=a))


def test_a_parameter_of_a_lemma_on_chance_must_be_known_by_then():
    lemma = Lemma("Markov", given=[X >= 0, a > 0])
    bound = lemma.conclude(Pr(X >= a) <= Mean(X) / a, markov(X, a))
    given = [Y >= 0, z(r) > 0, z(r - 1) > 0]
    assert proves(
        Pr(Y >= z(r - 1), r - 1) <= Mean(Y, r - 1) / z(r - 1), bound(X=Y, a=z(r - 1), given=r - 1), given=given
    )
    assert not proves(Pr(Y >= z(r), r - 1) <= Mean(Y, r - 1) / z(r), bound(X=Y, a=z(r), given=r - 1), given=given)


def test_a_lemma_on_players_is_not_cited_for_one_player_or_one_outcome():
    bound = Lemma("Sum", given=[k >= 1, x(i) <= 1]).conclude(Total(x(i), i) <= k, summing(x(i) <= 1, i))
    assert proves(Total(x(i), i) <= k, bound, given=[x(i) <= 0])
    assert not proves(Total(x(i), i) <= k, bound, supposing=[x(i) <= 1])
    mean = Lemma("Mean", given=[X <= 1]).conclude(Mean(X) <= 1, averaging(X <= 1))
    assert not proves(Mean(X) <= 1, mean, supposing=[X <= 1])


def test_only_conclusions_leave_their_lemma():
    assert not proves(a > 0, Lemma("Other", given=[a > 1]).step(a > 0), given=[a > 1])


def test_a_lemma_checked_at_one_point_is_not_cited_at_another():
    at_two = Lemma("At two").conclude(a >= 2)
    step = Lemma("L").conclude(b >= 2, at_two(a=b))
    assert standing(at_two, values={a: Rational(2)}) is Standing.PROVED
    assert standing(step, values={a: Rational(2)}) is Standing.UNKNOWN


def test_a_constant_is_checked_at_the_value_that_replaces_it():
    c = Constant("c", 3)
    step = Lemma("L", given=[a >= 0, a <= 1]).conclude(exp(a) <= c)
    assert standing(step) is Standing.PROVED
    assert standing(step, values={c: Rational(27, 10)}) is Standing.BROKEN


def test_a_trusted_lemma_is_never_called_proved_and_still_asks_for_its_hypotheses():
    axiom = Lemma("Axiom", given=[k >= 1, Binomial(X, k, a)], source="a book").conclude(Eq(Mean(X), a))
    assert standing(axiom) is Standing.TRUSTED
    assert proves(Mean(X) <= a, axiom, given=[Binomial(X, k, a)])
    assert not proves(Mean(X) <= a, axiom)


def test_a_lemma_without_a_conclusion_is_not_proved():
    lemma = Lemma("L", given=[a > 0])
    assert Proof([lemma]).standing(lemma) is Standing.UNKNOWN


def test_a_typed_decimal_is_exact_and_a_computed_one_is_refused():
    assert proves(10 * a <= 1, given=[a <= 0.1])
    assert not proves(Mean(X + 1e-20) + 1 <= Mean(X) + 1)
    for rounded in (1 / 3, exp(-800.0)):
        with pytest.raises(InputError, match="rounded"):
            proves(a >= rounded)


def test_sympy_does_not_round_when_a_constant_is_filled_in():
    assert not proves(a <= 1, given=[Eq(a, ceiling(exp(exp(-Constant("c", 1000)))))])


@pytest.mark.parametrize("partial", [factorial(a), atanh(a), log(2, a, evaluate=False), sqrt(a)], ids=str)
def test_a_supposition_does_not_vouch_for_its_own_terms(partial):
    lemma = Lemma("L")
    with lemma.suppose(a >= 0 if partial == sqrt(a) else partial > 1):
        step = lemma.step(partial > -1 - a if partial == sqrt(a) else a > -1)
    assert standing(lemma.conclude(a > -1, step)) is not Standing.PROVED


def test_a_time_that_is_not_linear_is_never_known_early():
    early = quantity("early", r, known=Piecewise((5, r < 2), (0, True)))
    assert not proves(Eq(Mean(Total(early(r), r) ** 2), Total(early(r), r) ** 2), given=[Eq(t, 2)])


@pytest.mark.parametrize("claim", ["a > 0", a + 1, a, True, a == b, And(a > 0, False)], ids=repr)
def test_what_is_not_a_relation_is_refused(claim):
    with pytest.raises(InputError):
        Lemma("L").step(claim)


@pytest.mark.parametrize(
    ("slip", "says"),
    [
        (lambda: Mean(x), r"x\(i\)"),
        (lambda: union_bound(Pr(x(i) > 1) <= a), "needs the index"),
        (lambda: Lemma("L", given=[z(0) == 1]), "Eq"),
    ],
)
def test_a_common_slip_is_named(slip, says):
    with pytest.raises(InputError, match=says):
        slip()


def test_checking_on_all_cores_gives_the_same_outcomes():
    c = Constant("c", 1)
    first = Lemma("First", given=[a > c]).conclude(a > 0)
    second = Lemma("Second", given=[a > 2])
    second.conclude(a > 3, second.step(a > -1, first))
    apart, together = Proof([second]), Proof([second]).checked()
    for step in apart.steps:
        one, other = apart.outcome(step), together.outcome(step)
        assert (one.verdict, one.uses, one.trusts, one.constants) == (
            other.verdict, other.uses, other.trusts, other.constants,
        )  # fmt: skip


def test_a_cited_result_that_a_small_run_breaks_is_not_trusted():
    gap, level = quantity("gap"), Symbol("level", real=True)
    bare = Lemma("Without its hypotheses", given=[level > 0], source="a book")
    bare.conclude(Pr(gap >= Mean(gap) + level) <= exp(-2 * level**2))
    whole = Lemma("With them", given=[level > 0, gap >= 0], source="a book")
    whole.conclude(Pr(gap >= level) <= Mean(gap) / level)
    proof = Proof([bare, whole])
    assert (proof.standing(bare), proof.standing(whole)) == (Standing.BROKEN, Standing.TRUSTED)
