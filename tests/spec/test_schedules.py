import json
import math
import pickle
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from pacproof.errors import InputError
from pacproof.prover.values import read_changes
from pacproof.spec import constants
from pacproof.spec.algorithms import ALGORITHMS
from pacproof.spec.constants import CONSTANTS
from pacproof.spec.exact_tails import exact_test
from pacproof.spec.saved import encode_schedules, read_schedules
from pacproof.spec.schedule import Parameters, schedule_for

STANDARD = Parameters.of(8, 4, 0.1, 0.1, 0.5)


@pytest.mark.parametrize(
    ("name", "rounds", "test_samples"),
    [
        ("R1", 15, 15_723),
        ("R2", 1_050, 8_880),
        ("NR1", 1_426_498, 2_512_321),
        ("NR2", 5_906_762, 1_452_626),
        ("NR1-AVG", 598_880, 343_281),
        ("nr2_avg", 3_011_064, 254_847),
    ],
)
def test_the_standard_point(name, rounds, test_samples):
    schedule = schedule_for(name, STANDARD)
    assert (schedule.rounds, schedule.test_samples) == (rounds, test_samples)
    assert pickle.loads(pickle.dumps(schedule)).total_samples == rounds * (schedule.training_samples + 8 * test_samples)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["R1", "NR1"]), st.integers(2, 1000), st.integers(1, 50), st.integers(2, 60), st.integers(1, 99))
def test_the_training_size_is_the_least_that_will_do(name, k, d, epsilon, delta):
    schedule = schedule_for(name, Parameters.of(k, d, epsilon / 100, delta / 100, 0.9))
    a, e = 0.9 / 35, epsilon / 6000
    front, rate, share = (2, epsilon / 9600 * math.log(2) / 2, 3) if name == "R1" else (4, a * e / (4 * (1 + a)), 4)

    def excess(m):
        return (
            math.log(front)
            + d * math.log(2 * math.e * m / d)
            - rate * m
            - math.log(delta / 100 / share / schedule.rounds)
        )

    assert excess(schedule.training_samples) <= 1e-11 and excess(schedule.training_samples - 1) > -1e-11


@pytest.mark.parametrize(
    ("k", "delta", "doublings"), [(8, "1/2", 4), (9, "9/32", 5), (2**29, "1/2", 30), (1, "0.9", 1)]
)
def test_a_logarithm_that_is_a_whole_number_is_not_rounded_further(k, delta, doublings):
    assert schedule_for("R2", Parameters.of(k, 1, 0.1, delta)).rounds == 150 * doublings


@pytest.mark.parametrize(
    ("name", "point", "says"),
    [
        ("R1", (1, 4, 0.1, 0.1), "k ≥ 2"),
        ("R2", (0, 4, 0.1, 0.1), "k ≥ 1"),
        ("R1", (8, 0, 0.1, 0.1), "d ≥ 1"),
        ("R1", (8, 4, 1, 0.1), "0 < ε < 1"),
        ("R1", (8, 4, 0.1, 0), "0 < δ < 1"),
        ("R1", (8, 4, math.nan, 0.1), "not a finite number"),
        ("R1", (8, 4, "1e-999999999", 0.1), "digits"),
        ("R1", (8.5, 4, 0.1, 0.1), "whole"),
        ("NR1", (8, 4, 0.6, 0.1, 0.7), "α > 7ε/6"),
        ("NR2", (8, 4, 0.1, 0.1, 1), "0 < α < 1"),
        ("NR2", (8, 4, 0.1, 0.1), "needs α"),
        ("R3", (8, 4, 0.1, 0.1), "no algorithm"),
    ],
)
def test_parameters_outside_the_range_are_refused_with_the_condition(name, point, says):
    with pytest.raises(InputError, match=says):
        schedule_for(name, Parameters.of(*point))


def test_a_changed_constant_reaches_the_schedule():
    assert schedule_for("R2", STANDARD, read_changes([" FastTest.Samples = 74 "], CONSTANTS)).test_samples == 4440


@pytest.mark.parametrize(
    ("assignments", "says"),
    [
        (["fastest.sample=1"], "nearest are fasttest.samples"),
        (["r1.rounds"], "NAME=VALUE"),
        (["r1.rounds=five"], "not a finite number"),
        (["r1.rounds=0"], "not positive"),
        (["r1.rounds=4", "r1.rounds=5"], "both"),
    ],
)
def test_a_bad_change_is_refused(assignments, says):
    with pytest.raises(InputError, match=says):
        schedule_for("R1", STANDARD, read_changes(assignments, CONSTANTS))


@pytest.mark.parametrize("eps1", [Fraction(1, 6), Fraction(1, 30), Fraction(2, 7)])
@pytest.mark.parametrize(
    ("test", "chance"), [(constants.FASTTEST, Fraction(1, 100)), (constants.TEST, Fraction(1, 50))]
)
def test_exact_tails_agree_with_a_scan_of_every_size(test, chance, eps1):
    found = exact_test(test, eps1, chance)
    sizes = range(1, found.chernoff_size + 1)
    allowed = [int(3 * eps1 * size / 4) for size in sizes]
    unsafe = (binom.cdf(allowed, sizes, float(eps1)) > chance) | (binom.sf(allowed, sizes, float(eps1 / 2)) > chance)
    assert found.least_size == unsafe.nonzero()[0].max() + 2


def test_exact_tails_allow_85_for_148():
    assert math.ceil(exact_test(constants.FASTTEST, Fraction(1, 10**6), Fraction(1, 100)).least_constant) == 85


def test_saved_schedules_open_again(tmp_path):
    schedules = [schedule_for(name, STANDARD, {"r2.rounds": "51/2"}) for name in ALGORITHMS]
    (file := tmp_path / "schedules.json").write_bytes(encode_schedules(schedules))
    assert read_schedules(file) == schedules


def test_schedules_of_version_1_open():
    schedules = read_schedules(Path(__file__).with_name("schedules-v1.json"))
    assert [(each.name, each.tuned, each.rounds) for each in schedules] == [("R2", True, 59), ("NR1-AVG", True, 2367)]


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (lambda file: file["schedules"][0].update(rounds=14), "rounds = 14"),
        (lambda file: file["schedules"][0]["update"].update(factor="3"), "update"),
        (lambda file: file.update(version=2), "version 2"),
        (lambda file: file.update(schedules=[]), "no schedule"),
        (lambda file: file.pop("format"), "not a file"),
    ],
)
def test_an_edited_file_is_refused(tmp_path, edit, says):
    edit(content := json.loads(encode_schedules([schedule_for("R1", STANDARD)])))
    (file := tmp_path / "schedules.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=says):
        read_schedules(file)
