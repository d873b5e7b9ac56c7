"""Branches that ordinary runs hide: each of these fails under a one-token change that the other tests let through."""

from itertools import islice, product
from math import log2
from types import SimpleNamespace

import numpy as np
import pytest

from pacproof.errors import InputError
from pacproof.impl import learners
from pacproof.impl.dimension import dimension_for
from pacproof.impl.instance import Instance
from pacproof.impl.loop import CHUNK_DOUBLINGS, rounds_of
from pacproof.impl.rules import Rule
from pacproof.properties.collaborative.audit.demands import Demands
from pacproof.spec.schedule import Parameters, schedule_for

# Player 0 is always wrong, and player 1 never.
LOPSIDED = SimpleNamespace(
    train=lambda mixture, size: (0, 0.0, 0.0),
    measure=lambda f, errors: None,
    test=lambda f, player, error, size: float(player == 0),
)


def schedule(name, epsilon=0.1):
    return schedule_for(name, Parameters.of(2, 1, epsilon, 0.5, 0.9))


@pytest.mark.parametrize(("name", "epsilon"), list(product(["NR1", "NR1-AVG"], [0.1, 0.7])))
def test_the_step_is_that_of_the_spec_and_largest_is_its_maximum(name, epsilon):
    chosen = schedule(name, epsilon)
    rule, demands = Rule.of(chosen), Demands(chosen)
    for errors in product([0, 0.02, 0.5, 1], [0, 0.3]):
        assert rule.step(*errors) == pytest.approx(np.expm1(demands.growth(*errors)))
    assert rule.largest == pytest.approx(rule.step(1, 0))


def test_weights_that_are_no_powers_of_two_carry_over_from_record_to_record():
    chosen = schedule("NR1")
    mixtures = np.concatenate([record.mixture for record in islice(rounds_of(chosen, LOPSIDED, 7), 5)])
    assert mixtures[:, 0] / mixtures[:, 1] == pytest.approx((1 + Rule.of(chosen).largest) ** np.arange(35))


def test_a_record_is_as_long_as_its_weights_allow():
    record = next(rounds_of(schedule("NR1"), LOPSIDED))
    assert CHUNK_DOUBLINGS - 1 < log2(record.w.max()) <= CHUNK_DOUBLINGS


@pytest.mark.parametrize("best", range(3))
def test_the_oracle_finds_the_best_classifier_wherever_it_stands(best):
    instance = Instance.of([[[0.5, 0], [0.1, 0.4]]] * 2, np.roll([[0, 1], [0, 0], [1, 1]], best, axis=0))
    assert set(next(rounds_of(schedule("NR1"), instance.world(np.random.default_rng(0)), 20)).chosen) == {best}


def test_a_large_minority_is_outvoted():
    assert learners.combine(np.array([49.0, 51.0]), 100, averages=False).tolist() == [0, 1]


def test_an_error_above_1_is_refused():
    sample = SimpleNamespace(error=lambda h: 1.5)
    task = SimpleNamespace(k=2, draw_mixture=lambda weights, n: sample, oracle=lambda S: 0)
    with pytest.raises(InputError, match=r"gave 1\.5"):
        learners.learn(task, schedule("R1"))


@pytest.mark.parametrize("players", [[[0.5, 0.5]], [[["0.5", "0.5"]]]])
def test_players_of_the_wrong_depth_or_type_are_refused(players):
    with pytest.raises(InputError, match="not a table of numbers"):
        Instance.of(players, [[0]])


def test_a_shattered_set_is_found_among_the_last_points():
    """The first six points are copies of one another, and are 1 only where both of the last two are."""
    rows = [[both] * 6 + [x, y] for x, y, both in [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 1)] * 2]
    rows[3][:6] = [0] * 6
    rows.append([1] * 8)
    assert dimension_for(np.array(rows, np.uint8), None) == 2
