"""Specs of every shape pass sound code, and name the clause that each fault breaks."""

import math
import statistics
from collections import deque
from functools import partial

import numpy as np
import pytest
from zoo import ZOO, softmax

from pacproof import Waiver, audit, replay

NEED_THE_DEFAULT = {"squared", "unweighted, unseen"}
# These take thousands of draws each.
DRAWN = {"squared", "unweighted, unseen", "unseen", "smoothed", "overflows", "pairs", "low", "unweighted", "greedy"}


def cases(kind):
    for name in ZOO:
        for each in ZOO[name][kind]:
            marks = [pytest.mark.slow] * (each in DRAWN) + [pytest.mark.slowest] * (each in NEED_THE_DEFAULT)
            yield pytest.param(name, each, marks=marks)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "style"), list(cases(3)))
def test_sound_code_passes(audited, name, style):
    spec, make, *_ = ZOO[name]
    report = audited(make(style), spec)
    assert report.passed, str(report)


@pytest.mark.parametrize(("name", "fault"), list(cases(2)))
def test_a_fault_is_named_and_its_saved_case_fails_again(audited, name, fault):
    spec, make, faults, _ = ZOO[name]
    report = audited(make(fault), spec, profile="default" if fault in NEED_THE_DEFAULT else "quick")
    assert faults[fault] in [finding.name for finding in report.findings], str(report)
    saved = report[faults[fault]].saved
    assert faults[fault] in [finding.name for finding in replay(saved, make(fault), spec=spec).findings]
    assert not replay(saved, make(None), spec=spec).findings


def test_a_case_is_shrunk_and_a_breach_is_told_from_a_departure(audited):
    spec, make, *_ = ZOO["hedge"]
    slight, lost = (audited(make(fault), spec).findings[0] for fault in ("rate", "renormalised"))
    assert slight.case.parameters == {"n": 2, "T": 2, "eta": 1} and slight.kind.name == "DEPARTURE"
    assert lost.kind.name == "BREACH" and len(lost.case.phases) == 2 and lost.no_longer_apply == ("hedge",)


def test_a_waiver_excuses_one_clause_and_no_other(audited):
    spec, make, *_ = ZOO["hedge"]
    waivers = [Waiver("number-range", "our streams are short")]
    assert audited(make("renormalised"), spec, waivers=waivers).passed
    assert [each.name for each in audited(make("rate"), spec, waivers=waivers).findings] == ["mixture"]


def test_the_tolerance_can_be_set(audited):
    spec, make, *_ = ZOO["hedge"]

    def rounding(task):
        play, task.play = task.play, lambda p: play(p * (1 + 1e-4))
        make(None)(task)

    assert audited(rounding, spec).findings and audited(rounding, spec, tolerance=1e-3).passed


def test_the_same_seed_gives_the_same_audit(audited):
    spec, make, *_ = ZOO["randomised"]
    assert len({str(audited(make("uniform"), spec, seed=3)) for _ in range(2)}) == 1


# Faults in the library's algorithms, each of which takes one particular search. Without its fault, each is sound.


def bandit(task, fault):
    scores = np.zeros(task.k)
    for round_ in range(task.T):
        chances = (1 - task.gamma) * softmax(scores) + task.gamma / task.k
        if fault != "old table" or round_ % 12 == 0:
            table = chances.cumsum()[:-1]
        coin = (task.rng.integers(600) + 0.5) / 600 if fault == "600 tickets" and task.k > 600 else task.rng.random()
        arm = int(table.searchsorted(coin))
        scores[arm] += task.gamma * task.pull(arm) / (task.k * chances[arm])
        scores *= 0.9995 if fault == "fading" else 1


def optimist(task, fault):
    counts, sums = np.zeros(task.k), np.zeros(task.k)
    for done in range(task.T):
        arm = done if done < task.k else np.argmax(sums / counts + np.sqrt(2 * math.log(done) / counts))
        arm = arm % 256 if fault == "arm in a byte" and done >= task.k else arm
        sums[arm], counts[arm] = sums[arm] + task.pull(arm), counts[arm] + 1


def booster(task, fault):
    vote, kept = np.zeros(len(task.y)), deque(maxlen=1024 if fault == "ring buffer" else None)
    for _ in range(task.T):
        weights = softmax(-task.y * vote)
        guesses = task.weak_learner(weights)
        kept.append(guesses * math.log(weights[guesses == task.y].sum() / weights[guesses != task.y].sum()) / 2)
        vote += kept[-1]
    return sum(kept)


def normaliser(task, fault):
    vote, weights = np.zeros(len(task.y)), np.ones(len(task.y))
    for _ in range(task.T):
        weights = weights / weights.sum()
        right = (guesses := task.weak_learner(weights)) == task.y
        step = guesses * math.log(weights[right].sum() / weights[~right].sum()) / 2
        vote, weights = vote + step, weights * np.exp(-task.y * step)
    return vote


def descender(task, fault):
    point = np.zeros(task.d)
    for _ in range(task.T):
        gradient = task.play(point * (1 + 5e-7 * (fault == "sends it rounded")))
        point = point * (1 - 2e-8 * (fault == "leak")) - task.eta * gradient
        point *= task.radius / max(task.radius, np.linalg.norm(point))
        point = point.astype(np.float32).astype(float) if fault == "single inside" else point


def separator(task, fault):
    weights, streak = np.zeros(task.d), 0
    for _ in range(task.T):
        point, label = task.play(weights)
        is_wrong = label * (weights @ point) <= 0 and not (fault == "retires" and streak > 800)
        weights, streak = weights + is_wrong * label * point, 0 if is_wrong else streak + 1


def middle(task, fault):
    blocks = math.ceil(8 * math.log(1 / task.delta) - 1e-3 * (fault == "lenient"))
    means = [task.draw(math.ceil(4 * task.sigma**2 / task.epsilon**2)).mean() for _ in range(max(1, blocks))]
    if fault == "0 for missing":
        means = [each or means[0] for each in means]
    return statistics.median(means)


def sketcher(task, fault):
    width = min(math.ceil(math.e / task.epsilon), 6000 if fault == "narrow" else math.inf)
    salts, table = task.rng.integers(2**62, size=math.ceil(math.log(1 / task.delta))).astype(np.uint64), {}

    def cells(key):
        mixed = (salts + np.uint64(key % 2**16 if fault == "short keys" else key)) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
        return list(enumerate(((mixed >> np.uint64(32)) % np.uint64(width)).tolist()))

    for key, amount in task.stream:
        table.update({cell: table.get(cell, 0) + amount for cell in cells(key)})
    return lambda key: min(table.get(cell, 0) for cell in cells(key))


HARD = [
    ("exp3", bandit, "old table", "draw"),
    ("exp3", bandit, "fading", "draw"),
    ("exp3", bandit, "600 tickets", "draw"),
    ("ucb1", optimist, "arm in a byte", "choice"),
    ("adaboost", booster, "ring buffer", "vote"),
    ("adaboost", normaliser, "underflow", "number-range"),
    ("ogd", descender, "leak", "update"),
    ("ogd", descender, "sends it rounded", None),
    ("ogd", descender, "single inside", None),
    ("perceptron", separator, "retires", "update"),
    ("median-of-means", middle, "lenient", "blocks"),
    ("median-of-means", middle, "0 for missing", "median"),
    ("count-min", sketcher, "narrow", "seldom above"),
]
CHEAP = {"leak", "lenient", "0 for missing"}
DEAREST = {"old table", "fading", "600 tickets", "ring buffer", "underflow", "narrow"}


@pytest.mark.parametrize(
    ("name", "code", "fault", "clause"),
    [
        pytest.param(
            *each,
            id=each[2],
            marks=[pytest.mark.slow] * (each[2] not in CHEAP) + [pytest.mark.slowest] * (each[2] in DEAREST),
        )
        for each in HARD
    ],
)
def test_what_takes_a_search_of_its_own(name, code, fault, clause, monkeypatch):
    monkeypatch.setattr("pacproof.properties.specs.search.stages.shrink", lambda *_: None)  # most of the time
    report = audit(partial(code, fault=fault), name, profile="quick" if fault in CHEAP else "default", save_in=None)
    assert clause in [finding.name for finding in report.findings] if clause else report.passed, str(report)
