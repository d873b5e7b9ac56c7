import os
import random

import numpy as np
import pytest

from pacproof.errors import InputError, SetupError
from pacproof.impl.instance import Instance
from pacproof.impl.learners import r1
from pacproof.impl.tables.dataset import read_dataset
from pacproof.impl.tables.table import Table
from pacproof.properties.campaign.running import run_campaign
from pacproof.properties.campaign.tally import Verdict
from pacproof.properties.campaign.trials import seed_of
from pacproof.properties.runs import checked_run
from pacproof.spec.schedule import Parameters, schedule_for

# Each player has a point of its own, and only the last classifier is right for both.
PAIR = Instance.of([[[0, 1], [0, 0]], [[0, 0], [0, 1]]], [[0, 0], [0, 1], [1, 0], [1, 1]])
# The same with a label each, so that no constant will do.
OPPOSED = Instance.of([[[0, 1], [0, 0]], [[0, 0], [1, 0]]], PAIR.classifiers)
CONFLICT = Instance.of([[[0, 1]], [[0.7, 0.3]]], [[0], [1]])
TABLE = Table(read_dataset({"x": [1, 2, 3, 4], "c": list("abab")}, [0, 0, 1, 1], [0, 0, 1, 1]))


def campaign(learner=None, problem=PAIR, algorithm="R1", **options):
    schedule = schedule_for(algorithm, Parameters.of(problem.k, problem.d, 0.4, 0.1, 0.9))
    return run_campaign(problem, schedule, learner=learner, **{"runs": 70, "workers": 1, **options})


def by_samples(task):
    return task.oracle(task.draw(0, 100), task.draw_mixture([0, 2], 100))


def by_arrays(task):
    sample = task.draw_mixture([1, 1], 200)
    fitted = task.fit(sample.X, sample.y)
    assert fitted == task.oracle(sample)
    assert sample.error(lambda X: 1 - fitted(X)) == 1
    return fitted


@pytest.mark.parametrize("problem", [OPPOSED, TABLE], ids=["instance", "table"])
@pytest.mark.parametrize("learner", [None, r1, by_samples, by_arrays])
def test_a_sound_learner_is_shown_to_hold(learner, problem):
    tally = campaign(learner, problem)
    assert (tally.failed, tally.verdict) == ([], Verdict.AT_MOST)


def test_the_failure_rate_of_a_hasty_learner_is_bracketed():
    tally = campaign(lambda task: task.oracle(task.draw_mixture([1, 1], 3)), runs=2000)
    assert 0.1 < tally.lower < 1 / 4 < tally.upper < 0.3  # all three examples come from one player
    assert tally.verdict is Verdict.ABOVE


def test_results_do_not_depend_on_the_workers_even_with_global_generators():
    def gambler(task):
        chance = (random.random() + np.random.random() + task.rng.random()) / 3
        return lambda X: np.full(len(X), chance)

    one, three = (campaign(gambler, workers=workers).results for workers in (1, 3))
    assert one == three != campaign(gambler, seed=1).results
    assert len({result.error for result in one}) == 70


def test_a_run_of_the_reference_is_the_checked_run_with_its_seed():
    noisy = Instance.of([[[0.3, 0.7]], [[0.7, 0.3]]], [[0], [1]])
    schedule = schedule_for("NR1-AVG", Parameters.of(2, 1, 0.4, 0.1, 0.9))
    first, second = run_campaign(noisy, schedule, runs=2, seed=5).results
    assert second.error == round(checked_run(noisy, schedule, seed_of(5, 1)).errors.max(), 12) != first.error


@pytest.mark.parametrize(("chance", "outcome"), [(0.95, "met"), (0.6, "unclear"), (0.3, "missed")])
def test_random_labels_are_judged_by_their_expected_error(chance, outcome):
    def learner(task):
        return lambda X: np.full(len(X), task.rng.random() < chance)

    assert campaign(learner, algorithm="NR1-AVG", runs=1).results[0].outcome == outcome


def test_meeting_a_guarantee_that_a_constant_meets_is_undecided():
    ones = Instance.of([[[0, 1]], [[0.1, 0.9]]], [[0], [1]])
    tally = campaign(by_samples, ones, "NR1")
    assert tally.verdict is Verdict.TOO_EASY and "always saying 1" in tally.too_easy
    assert campaign(lambda task: lambda X: np.zeros(len(X)), ones, "NR1").verdict is Verdict.ABOVE


def test_an_exception_is_a_failed_run():
    assert campaign(lambda task: 1 / 0, runs=1).failed[0].fault == "ZeroDivisionError: division by zero"


def test_a_worker_that_dies_once_costs_nothing(tmp_path):
    def learner(task):
        if not (tmp_path / "died").exists() and task.rng.random() < 0.2:
            (tmp_path / "died").touch()
            os._exit(9)
        return by_samples(task)

    assert campaign(learner).results == campaign(by_samples).results
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        (lambda task: None, {}, "not a classifier"),
        (lambda task: task.draw(2, 1), {}, "player"),
        (lambda task: task.draw(0, 10**10).X, {}, "too large"),
        (lambda task: __import__("absent"), {}, "No module named 'absent'"),
        ("absent.py:learn", {}, "no file"),
        ("absent:learn", {}, "could not be loaded"),
        (None, {"problem": CONFLICT}, "OPT = 0"),
        (None, {"runs": 10**12}, "runs were asked for"),
        (None, {"confidence": 99}, "below 1"),
    ],
)
def test_what_cannot_be_run_is_refused(learner, options, message):
    with pytest.raises(InputError, match=message):
        campaign(learner, **options)


def test_a_run_that_keeps_killing_its_worker_is_bad_set_up():
    with pytest.raises(SetupError, match=r"died 3 times.*status 7"):
        campaign(lambda task: os._exit(7))


def test_a_journal_grows_and_shrinks_with_the_runs_asked_for(tmp_path):
    counts = [campaign(runs=runs, journal=tmp_path / "journal").resumed for runs in (10, 30, 20)]
    assert counts == [0, 10, 20]
    with pytest.raises(InputError, match="its problem is"):
        campaign(problem=Instance.of(PAIR.players[::-1], PAIR.classifiers), journal=tmp_path / "journal")
