"""Every sound learner passes and every faulty one is caught.

Each runs once here, on its cheapest algorithm and a lean profile. PACPROOF_PLANTED=all, which `make planted` sets, uses
the real profiles. PACPROOF_PLANTED=every runs each on every algorithm, with default options, which takes hours.
"""

import os
import runpy
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from pacproof.impl import learners
from pacproof.properties.audit import Kind, audit, replay
from pacproof.properties.collaborative.audit import search
from pacproof.properties.collaborative.audit.generate import PROFILES, Profile

COLLECTION = runpy.run_path(str(Path(__file__).with_name("collection.py")))
ALL, EVERY = bool(os.environ.get("PACPROOF_PLANTED")), os.environ.get("PACPROOF_PLANTED") == "every"
CHEAPEST_FIRST = ("R1", "R2", "NR1-AVG", "NR1", "NR2-AVG", "NR2")
# These need many players, or a second long run.
BEYOND_QUICK = {
    "at most 1,000 rounds", "at most 40 rounds", "T short at large k", "only 256 players", "weights reset",
    "weights in float32", "a floor under the weights", "weights clipped", "weights overflow",
    "a player lost for good", "a player lost for good, by an estimator", "failures counted up to 32,767",
    "at most 100,000 rounds", "exp overflows", "exp(s), player by player",
    "the last 10,000 rounds", "the first 4,096 estimators", "votes counted in int16",
}  # fmt: skip
SLOW = {
    "one example at a time", "at most 100,000 rounds", "weights overflow", "exp overflows", "a player lost for good",
    "random labels from a stack", "a stack without the last round", "one coin without the last round",
    "random labels without the last round", "one coin for each call", "linear search", "random labels row by row",
    "exp(s), player by player", "shuffled float32 arrays", "a wrapped hypothesis", "all tests in one array",
    "chances in float32", "extra rounds, own δ′", "prints",
    "one array sliced into tests", "votes row by row", "a player lost for good, by an estimator",
    "the first 4,096 estimators",
}  # fmt: skip


@pytest.fixture(autouse=True)
def lean(monkeypatch):
    """Few players and random cases, and nothing after the first finding."""
    if not ALL:
        monkeypatch.setitem(PROFILES, "quick", Profile(2, 9, late_runs=False))
        monkeypatch.setattr(search, "AFTERTHOUGHT_CELLS", 0)
        monkeypatch.setattr(search, "HONEST_ROUNDS", 0)


def cases(kind):
    for variant in COLLECTION[kind]:
        marks = [pytest.mark.slow] * (variant.name in SLOW or variant.name in BEYOND_QUICK)
        for algorithm in variant.algorithms if EVERY else [min(variant.algorithms, key=CHEAPEST_FIRST.index)]:
            yield pytest.param(variant, algorithm, id=f"{algorithm}: {variant.name}", marks=marks)


def audited(variant, algorithm):
    profile = "default" if EVERY or variant.name in BEYOND_QUICK else "quick"
    return audit(variant.learner(algorithm), algorithm, profile=profile, save_in=None)


@pytest.mark.parametrize(("variant", "algorithm"), list(cases("SOUND")))
def test_a_sound_learner_passes(variant, algorithm):
    result = audited(variant, algorithm)
    is_beyond_the_budget = EVERY and algorithm == "NR1-AVG" and result.undecided == ["weight-range"]  # on arrays
    assert result.passed or (is_beyond_the_budget and not result.findings), str(result)


@pytest.mark.parametrize(("variant", "algorithm"), list(cases("FAULTY")))
def test_a_faulty_learner_is_caught(variant, algorithm):
    result = audited(variant, algorithm)
    failed = {finding.clause for finding in result.findings}
    assert failed & ({"update", "weight-range"} if variant.clause == "weight-range" else {variant.clause}), str(result)
    assert all(finding.kind in (Kind.DEPARTURE, Kind.BREACH) for finding in result.findings)


@pytest.mark.parametrize("algorithm", CHEAPEST_FIRST if EVERY else CHEAPEST_FIRST[:3])
def test_the_reference_passes_every_clause(algorithm):
    reference = getattr(learners, algorithm.lower().replace("-", "_"))
    result = audit(reference, algorithm, profile="default" if EVERY or algorithm == "R1" else "quick")
    assert set(result.data["clauses"].values()) == {"holds"}, str(result)


STYLES = runpy.run_path(str(Path(__file__).with_name("other_styles.py")))
BUGS = {
    ("r1_with_classes", "R1"): ("bit length", "log10", "tests the vote", "drops the last chunk", "sorted weights"),
    ("r2_as_a_generator", "R2"): ("binomials not conditional", "a pass forgives", "the commonest classifier"),
    ("nr_vectorised", "NR1-AVG"): ("half-precision logs", "a temperature", "brackets in B", "a leak"),
}  # fmt: skip
LATE_BUGS = ("a byte for each count", "a decaying step")
if ALL:
    BUGS["r2_as_a_generator", "R2"] += ("a byte for each count",)
    BUGS["nr_vectorised", "NR1-AVG"] += ("a decaying step", "every other round")
if EVERY:
    BUGS |= {("nr_vectorised", name): ("a decaying step", "every other round") for name in ("NR1", "NR2", "NR2-AVG")}
SOUND_TOO = (None,) * ALL  # these take seconds each


@pytest.mark.parametrize(("style", "algorithm", "bug"), [(*key, bug) for key in BUGS for bug in SOUND_TOO + BUGS[key]])
def test_other_styles(style, algorithm, bug):
    learner = partial(STYLES[style], bug=bug, **({"name": algorithm} if style == "nr_vectorised" else {}))
    result = audit(learner, algorithm, profile="default" if EVERY or bug in LATE_BUGS else "quick", save_in=None)
    assert result.findings if bug else result.passed, str(result)


def test_too_few_rounds_are_named_though_they_show_first_in_a_size():
    (variant,) = (each for each in COLLECTION["SOUND"] if each.name == "plain")
    fewer = replace(variant, edits=("150 * math", "100 * math"))
    result = audit(fewer.learner("R2"), "R2", profile="quick", save_in=None)
    assert {finding.clause for finding in result.findings} == {"rounds", "training-size"}


@pytest.mark.parametrize(("dropped", "status"), [(0, "holds"), (1, "fails")])
def test_the_output_is_judged_on_a_short_schedule_where_the_real_one_is_too_dear(dropped, status):
    def learn(task):
        plan, logs, models = task.schedule, np.zeros(task.k), []
        for _ in range(plan["rounds"]):
            sample = task.draw_mixture(np.exp(logs - logs.max()), plan["training_samples"])
            models.append(model := task.fit(sample.X, sample.y))
            errors = np.array([task.draw(player, plan["test_samples"]).error(model) for player in range(task.k)])
            steps = plan["step"] * errors / (plan["slope"] * sample.error(model) + plan["offset"])
            logs += np.log1p(np.minimum(steps, plan["cap"]))
        return lambda X: np.mean([model(X) for model in models[dropped:]], axis=0) > 0.5

    result = audit(learn, "NR1", profile="quick", save_in=None)
    assert result["output"].status == status and not result.passed


def test_a_choice_by_labels_fails_again_when_it_is_replayed(tmp_path):
    (variant,) = (each for each in COLLECTION["FAULTY"] if each.name == "S drawn again if it has one label")
    (finding,) = audit(variant.learner("R1"), "R1", profile="quick", save_in=tmp_path).findings
    assert [each.name for each in replay(finding.saved, variant.learner("R1")).findings] == ["fresh-training"]
