from dataclasses import replace

import pytest

from pacproof.spec import tuning
from pacproof.spec.checking import covers
from pacproof.spec.schedule import Parameters, schedule_for

pytestmark = pytest.mark.xdist_group("tuning")  # they share one process's caches

STANDARD = Parameters.of(8, 4, 0.1, 0.1, 0.5)
# What a search that keeps the update rule reaches at the standard point.
SAVINGS = {"R1": 2.7, "R2": 6.1, "NR1": 124, "NR2": 143, "NR1-AVG": 91, "NR2-AVG": 162}


def saving(name, point):
    return schedule_for(name, point).total_samples / tuning.tuned_schedule(name, point).total_samples


@pytest.mark.parametrize("name", SAVINGS)
def test_savings_at_the_standard_point(name):
    assert saving(name, STANDARD) > SAVINGS[name]


@pytest.mark.parametrize("name", SAVINGS)
@pytest.mark.parametrize("point", [(10_000, 100, 0.001, 1e-9, 0.01), (2, 1, 0.7, 0.9, 0.99)], ids=str)
@pytest.mark.slow
def test_savings_far_from_it(name, point):
    assert saving(name, Parameters.of(*point)) > (6 if name.startswith("R") else 50)


@pytest.mark.parametrize("name", ["R2", "NR1", "NR2-AVG"])
def test_a_tenth_fewer_rounds_is_not_covered(name):
    tuned = tuning.tuned_schedule(name, STANDARD)
    changes = {key: value * 9 / 10 if key.endswith(".rounds") else value for key, value in tuned.changes}
    assert covers(tuned)
    assert not covers(replace(schedule_for(name, STANDARD, changes), tuned=True))


def test_constants_tuned_for_one_point_are_not_covered_for_all():
    assert not covers(replace(tuning.tuned_schedule("R1", STANDARD), tuned=False))


def test_what_the_proof_rejects_is_never_returned(monkeypatch):
    too_good = replace(schedule_for("R2", STANDARD, {"fasttest.samples": 10}), tuned=True)
    monkeypatch.setattr(tuning, "_candidates", lambda paper: [too_good])
    assert tuning.tuned_schedule.__wrapped__("R2", STANDARD) == schedule_for("R2", STANDARD)
