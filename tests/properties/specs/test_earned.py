"""What was not exercised is undecided, and the stated false-alarm rate and power are real."""

import json

import numpy as np
import pytest
import zoo
from zoo import ZOO, T, X, delta, eta, i, loss, m, mu, n, t, theorem, w

from pacproof import Assumption, Call, InputError, Lemma, Spec, audit, audit_trace, quantity
from pacproof.properties.specs import wagers
from pacproof.properties.specs.candidates import Coins
from pacproof.properties.specs.roles import analysed
from pacproof.properties.specs.solver import Solver, table_of
from pacproof.prover.language import Abs, Count, Eq, Implies, Ind, Mean, Pr, Total

given, said, kept = quantity("given", t, known=t - 1), quantity("said", t, known=t), quantity("kept", t)
BASE = [T >= 1, given(t) >= 0, given(t) <= 1, Assumption("small", said(t) <= 1)]


def spec_with(*more):
    lemma = theorem("toy", [*BASE, *more], Total(said(t), t) <= T)
    return Spec(lemma, task=[T], calls=[Call("ask", gets=given, each=t), Call("say", sends=said, each=t)])


def echo(task):
    for _ in range(task.T):
        task.say(task.ask())


@pytest.mark.parametrize(
    ("hypothesis", "reason"),
    [
        (Assumption("it", Implies(given(t) > 2, Eq(said(t), 0))), "premise never held"),
        (Assumption("it", (given(t) < 2) | Eq(said(t), 0)), "premise never held"),
        (Assumption("it", said(t) <= kept(t)), "nothing gives the value of kept"),
        (Assumption("it", T <= 5, duty="algorithm"), "about nothing that the code sends"),
        (Assumption("it", Eq(kept(t), 2 * given(t)), duty="algorithm"), "nothing that the code sends or returns is"),
        (Assumption("it", Mean(said(t), t - 1) <= given(t)), "unbounded below"),
        (Assumption("it", Mean(given(t) ** 3, t - 1) <= 0.5), "cannot be built"),
    ],
    ids=range(7),
)
def test_a_hypothesis_that_was_not_put_to_the_test_is_undecided(audited, hypothesis, reason):
    report = audited(echo, spec_with(hypothesis))
    assert report.exit == 3 and reason in report["it"].summary


def test_weights_that_underflow_do_not_pass_where_a_tie_hides_their_way_back(audited):
    outvoted = Ind(2 * Total(w(t - 1, i) * loss(t, i), i) >= Total(w(t - 1, i), i))
    given = [
        n >= 2, T >= 1, Eq(loss(t, i), 0) | Eq(loss(t, i), 1), Eq(w(0, i), 1), Eq(kept(0), 0),
        Eq(w(t, i), w(t - 1, i) * (1 - loss(t, i) / 2)), Eq(kept(t), kept(t - 1) + outvoted), Eq(said(t), kept(t)),
    ]  # fmt: skip

    def renormalising(task):
        weights, mistakes = np.ones(task.n), 0
        for _ in range(task.T):
            losses = task.ask()
            task.say(mistakes := mistakes + int(2 * weights @ losses >= weights.sum()))
            weights *= 1 - losses / 2
            weights /= weights.max()

    calls = [Call("ask", gets=loss, each=t), Call("say", sends=said, each=t)]
    report = audited(renormalising, Spec(theorem("count", given, w(T, i) <= 1), task=[n, T], calls=calls))
    assert report.undecided == ["number-range"] and "rounding may decide" in report["number-range"].summary


@pytest.mark.slow
def test_a_weight_that_no_fixed_move_sends_behind_is_still_brought_back(audited):
    spec, advice, truth, guess = ZOO["majority"][0], zoo.advice, zoo.truth, zoo.guess
    lazy = Eq(w(t, i), w(t - 1, i) * (1 - Abs(guess(t) - truth(t)) * Abs(advice(t, i) - truth(t)) / 2))
    given = [
        each if each.name == "vote" or not each.statement.has(w(t, i)) else lazy for each in spec.lemma.assumptions
    ]

    def renormalising(task):
        weights = np.ones(task.n)
        for _ in range(task.T):
            said = task.ask()
            truth = task.say(guess := int(2 * weights @ said >= weights.sum()))
            weights *= 1 - (guess != truth) * (said != truth) / 2
            weights /= weights.max()

    lazily = Spec(theorem("lazy", given, w(T, i) <= 1), task=[n, T], calls=spec.calls)
    assert [each.name for each in audited(renormalising, lazily, profile="default").findings] == ["number-range"]


def test_a_stream_has_more_keys_than_a_case_has_moves(audited):
    key = quantity("key", t, integer=True)
    given = [
        n >= 1,
        T >= 1,
        key(t) >= 1,
        key(t) <= n,
        Assumption("count", Eq(X, Count(Count(Eq(key(t), i), t) >= 1, i))),
    ]
    spec = Spec(theorem("distinct", given, X <= T), task=[n, T], calls=Call("read", gets=key, each=t), returns=X)
    assert audited(lambda task: min(64, len({task.read() for _ in range(task.T)})), spec).findings[0].name == "count"


def test_a_log_that_lacks_a_hidden_input_is_not_blamed_for_the_guarantee(tmp_path):
    spec, lines = (
        ZOO["perceptron"][0],
        [{"format": "pacproof-trace", "version": 1, "task": {"d": 1, "T": 4, "R": 1, "gamma": 1}}],
    )
    lines += [{"round": round_ + 1, "w": [round_ % 2], "x": [1], "y": (-1) ** round_} for round_ in range(4)]
    (log := tmp_path / "log").write_text("".join(json.dumps(each) + "\n" for each in (*lines, {"end": True})))
    report = audit_trace(log, spec)
    assert not report.findings and any("not checked" in each.summary for each in report.results)


def test_a_lopsided_run_is_as_long_as_the_hypotheses_allow(audited):
    spec, make, *_ = ZOO["hedge"]
    bounded = Spec(spec.lemma, task=[n, T, eta], calls=spec.calls, only=[T <= 2400, Eq(eta, 1)])
    assert [each.name for each in audited(make("renormalised"), bounded).findings] == ["number-range"]


def test_coins_that_are_used_again_are_no_fresh_draws(audited):
    lemma = theorem("coin", [T >= 1, Assumption("fair", Eq(Pr(said(t) > 0, t - 1), 0.5))], Total(said(t), t) <= T)

    def recycling(task):
        coins = task.rng.permutation(300) % 2
        for round_ in range(task.T):
            task.say(coins[round_ % 300])

    spec = Spec(lemma, task=[T], calls=Call("say", sends=said, each=t))
    assert [each.name for each in audited(recycling, spec).findings] == ["fair"]


def test_a_strict_bound_on_a_free_choice_is_not_met_by_a_tie(audited):
    given = [n >= 1, T >= 1, loss(t, i) >= 0, loss(t, i) <= 1, Assumption("positive", w(t, i) > 0)]
    calls = [Call("ask", gets=loss, each=t), Call("say", sends=w, each=t)]
    spec = Spec(theorem("toy", given, w(t, i) >= 0), task=[T], calls=calls, only=[n >= 2])

    def shifted(task, least):
        for _ in range(task.T):
            task.say(least + task.ask().argsort())

    assert audited(lambda task: shifted(task, 1e-15), spec).passed
    assert audited(lambda task: shifted(task, 0.0), spec).findings[0].name == "positive"


def test_every_hypothesis_is_listed(audited):
    spec, make, *_ = ZOO["majority"]
    report = audited(make(None), spec)
    listed = [each for each in report.results if each.statement and each.name != "guarantee"]
    assert len(listed) == len(spec.lemma.assumptions) and report["vote"].status == "holds"


def test_code_that_follows_an_unproved_theorem_has_not_passed():
    lemma = Lemma("toy", given=BASE)
    lemma.conclude(Total(said(t), t) <= T)
    report = audit(echo, Spec(lemma, task=[T], calls=spec_with().calls), profile="quick")
    assert report.undecided == ["proof"]


def test_a_move_does_not_react_to_a_draw_that_it_is_too_early_to_see():
    model, _ = analysed(ZOO["exp3"][0], {}, 1e-6)
    assert model.delays[model.sent[0].atom] == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda lemma: Spec(lemma, task=[T]), "shows nothing"),
        (lambda lemma: Spec(lemma, task=[given], calls=Call("say", sends=said, each=t)), "differs from round to round"),
        (lambda lemma: Spec(lemma, task=[T], calls=Call("say", sends=(said, kept), each=t)), "says nothing about it"),
        (lambda lemma: Spec(lemma, task=[T], calls=[Call("a", each=t), Call("b")]), "differ in `each`"),
        (lambda lemma: Spec(lemma, task=[T], calls=Call("say", sends=said, each=t), cases=[{T: 0}]), "T = 0"),
        (lambda lemma: Spec(lemma, task=[T], calls=Call("say", sends=said, each=t), only=[T < 1]), "no parameters"),
        (lambda lemma: Spec(lemma.assumptions), "starts from a Lemma"),
    ],
    ids=range(7),
)
def test_a_mistake_in_a_spec_is_named(audited, make, message):
    with pytest.raises(InputError, match=message):
        audited(echo, make(spec_with().lemma))


def wager_after(chance, bound, seed, draws=2000):
    lemma = theorem("coin", [T >= 1, mu > 0, Assumption("fair", Eq(Pr(said(t) > 0, t - 1), mu))], T >= 1)
    model, _ = analysed(Spec(lemma, task=[T, mu], calls=Call("say", sends=said, each=t)), {}, 1e-6)
    wager, throws = wagers.Wager(model.claims[0], Coins(0, 0)), np.random.default_rng(seed).random(draws) < chance
    with np.errstate(all="ignore"):
        wager.add(
            Solver(model, {T: draws, mu: np.float64(bound)}, range(1, draws + 1), {said: table_of(throws[:, None])})
        )
    return wager


@pytest.mark.parametrize("bound", [0.5, 0.02])
def test_the_stated_error_shows_and_a_true_claim_is_seldom_refuted(bound, monkeypatch):
    error = wager_after(bound, bound, 0).power().error
    assert all(wager_after(bound + error, bound, seed).refuted for seed in range(30))
    monkeypatch.setattr(wagers, "THRESHOLD", np.log(10))
    assert sum(bool(wager_after(bound, bound, seed).refuted) for seed in range(100)) <= 10


def test_a_guarantee_alone_can_be_demanded(audited):
    lemma = theorem(
        "seldom",
        [delta > 0, delta < 1, Assumption("how", m >= 1 / delta, duty="algorithm"), X <= m],
        Pr(X > 0) <= delta,
    )
    spec = Spec(lemma, task=[delta], returns=X, guarantee_only=True)
    assert audited(lambda task: task.rng.random() < task.delta, spec).passed
    assert audited(lambda task: task.rng.random() < 2 * task.delta, spec).findings[0].name == "guarantee"
