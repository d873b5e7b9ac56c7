from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from pacproof.errors import InputError
from pacproof.impl import compiled, learners, loop
from pacproof.impl.builtin import built_in
from pacproof.impl.counts import Counts
from pacproof.impl.instance import Instance
from pacproof.impl.loop import rounds_of
from pacproof.impl.rules import Rule
from pacproof.spec.algorithms import ALGORITHMS
from pacproof.spec.schedule import Parameters, schedule_for


def schedule(name, k=3, changes=None, epsilon=0.5):
    return schedule_for(name, Parameters.of(k, 4, epsilon, 0.5, 0.9), changes)


def in_python(world):
    return SimpleNamespace(train=world.train, measure=world.measure, test=world.test)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_compiled_loop_and_the_python_loop_agree_on_a_seed(name):
    instance = built_in("noisy", 3)
    fast = next(rounds_of(schedule(name), instance.world(np.random.default_rng(5)), 40))
    slow = next(rounds_of(schedule(name), in_python(instance.world(np.random.default_rng(5))), 40))
    assert fast.s.any()
    for mine, theirs in zip(fast, slow, strict=True):
        assert np.array_equal(mine, theirs)


@pytest.mark.parametrize("name", ["thresholds", "intervals"])
def test_a_brief_run_is_not_compiled_and_has_the_same_rounds(name, monkeypatch):
    def rounds(**how):
        return next(rounds_of(schedule("R1"), built_in(name, 3).world(np.random.default_rng(5)), **how))

    fast = rounds()
    monkeypatch.delattr(loop, "compiled_loop")
    assert all(map(np.array_equal, fast, rounds(once=True)))


def test_the_length_of_a_record_does_not_change_the_run():
    def run(chunk):
        records = rounds_of(schedule("R2"), built_in("conflict", 3).world(np.random.default_rng(0)), chunk)
        return np.concatenate([record.mixture for record in records])

    assert len(run(7)) == schedule("R2").rounds
    assert np.array_equal(run(7), run(10_000))


class OneByOne:
    """The listings' own way: every example is drawn, by first drawing its player."""

    def __init__(self, instance, rng):
        self.instance, self.rng = instance, rng
        self.cumulative = instance.players.reshape(instance.k, -1).cumsum(axis=1)

    def mistakes(self, players):
        cells = (self.rng.random((len(players), 1)) > self.cumulative[players]).sum(axis=1)
        return (self.instance.classifiers[:, cells // 2] != cells % 2).mean(axis=1)

    def train(self, mixture, size):
        errors = self.mistakes(self.rng.choice(len(mixture), size, p=mixture))
        return errors.argmin(), errors.min(), errors[self.instance.best]

    def test(self, classifier, player, error, size):
        return self.mistakes(np.full(size, player))[classifier]


def test_counts_have_the_law_of_drawing_examples_one_by_one():
    instance, mixture = built_in("conflict", 3), np.array([0.2, 0.45, 0.35])

    def outcomes(world, mixture):
        seen = Counter()
        for _ in range(6000):
            f, err_S, best_S = world.train(mixture, 60)
            err_T = world.test(f, 1, instance.errors[f, 1], 80)
            seen[f, int(err_S * 20.01), int((best_S - err_S) * 20.01), int(err_T * 10.01)] += 1
        return seen

    def agreement(first, second):
        common = [key for key in first + second if first[key] + second[key] >= 20]
        return stats.chi2_contingency([[side[key] for key in common] for side in (first, second)]).pvalue

    literal = outcomes(OneByOne(instance, np.random.default_rng(0)), mixture)
    assert agreement(literal, outcomes(instance.world(np.random.default_rng(1)), mixture)) > 1e-4
    assert agreement(literal, outcomes(instance.world(np.random.default_rng(1)), np.full(3, 1 / 3))) < 1e-9


def test_a_player_far_behind_is_not_lost():
    """Player 0 fails 1,500 times, and then player 1 as often."""
    chosen = schedule("R2", k=2, changes={"r2.rounds": 1501})
    played = iter(range(chosen.rounds * 2))
    world = SimpleNamespace(
        train=lambda mixture, size: (0, 0.0, 0.0),
        measure=lambda f, errors: None,
        test=lambda f, player, error, size: float(player == next(played) // 2 // 1500),
    )
    mixtures = np.concatenate([record.mixture for record in rounds_of(chosen, world)])
    assert mixtures[1500].tolist() == [1, 0]
    assert mixtures[3000].tolist() == [0.5, 0.5]


def test_an_error_of_exactly_three_quarters_passes():
    chosen = schedule("R2", epsilon=0.1)
    rule, n = Rule.of(chosen), chosen.test_samples
    assert Fraction(111, n) == chosen.update.threshold
    assert [rule.step(error, 0) for error in (111 / n, np.nextafter(111 / n, 1), 112 / n)] == [0, 0, 1]


def test_a_sample_too_large_to_draw_is_refused():
    with pytest.raises(InputError, match="accurately only up to 1e"):
        next(rounds_of(schedule("R1", epsilon=1e-13), built_in("thresholds", 3).world(np.random.default_rng(0))))


def test_memory_does_not_grow_with_the_rounds():
    records = rounds_of(schedule("NR2", epsilon=0.01), built_in("conflict", 3).world(np.random.default_rng(0)))
    first, second = islice(records, 2)
    assert first.w.size < 100_000 and second.first == first.last + 1


def test_the_loop_compiles_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert compiled._compiled.__wrapped__(loop.play, Counts).stats.cache_path is None


@dataclass(frozen=True)
class Threshold:
    at: float

    def __call__(self, X):
        return (X[:, 0] >= self.at).astype(int)


@dataclass
class Sample:
    X: np.ndarray
    y: np.ndarray

    def error(self, h):
        return np.mean(h(self.X) != self.y)


class OwnTask:
    """Thresholds on the real line, with samplers and an oracle that the project has never seen."""

    k, d, epsilon, delta, alpha = 2, 1, 0.5, 0.5, None

    def __init__(self):
        self.rng = np.random.default_rng(0)

    def draw(self, player, n):
        return self.draw_mixture(np.eye(2)[player], n)

    def draw_mixture(self, weights, n):
        x = self.rng.choice(2, n, p=weights) + self.rng.random(n)
        return Sample(x[:, np.newaxis], (x >= 1.25).astype(int))

    def oracle(self, sample):
        return Threshold(sample.X[sample.y == 1].min())


@pytest.mark.parametrize("learn", [learners.r1, learners.r2])
def test_a_user_can_bring_samplers_and_an_oracle(learn):
    assert learn(OwnTask())(np.array([[0.3], [1.2], [1.3], [1.9]])).tolist() == [0, 0, 1, 1]


def test_an_error_that_is_no_share_is_refused(monkeypatch):
    monkeypatch.setattr(Sample, "error", lambda self, h: float("nan"))
    with pytest.raises(InputError, match="gave nan"):
        learners.r1(OwnTask())


def test_the_two_ways_of_combining():
    votes, X = {Threshold(1): 3, Threshold(2): 1}, np.array([[0], [1], [2]])
    assert learners.Vote(votes, averages=False)(X).tolist() == [0, 1, 1]
    assert learners.Vote(votes, averages=True)(X).tolist() == [0, 0.75, 1]


def test_the_oracle_is_exact():
    instance = Instance.of([[[0.5, 0], [0.1, 0.4]]], [[1, 1], [0, 0], [0, 1]])
    record = next(rounds_of(schedule("NR2", k=1), instance.world(np.random.default_rng(0)), 50))
    assert set(record.chosen) == {2} and record.err_S.mean() == pytest.approx(0.1, abs=0.001)
