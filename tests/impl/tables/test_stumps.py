"""The oracle, OPT, d and the votes, against a search through every stump written out by hand."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.impl.loop import rounds_of
from pacproof.impl.tables.dataset import read_dataset
from pacproof.impl.tables.table import Table
from pacproof.spec.schedule import Parameters, schedule_for

quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)
NUMBERS = [-np.inf, -1e308, -1.0, 0.0, 1.0, np.nextafter(1, 2), 2.5, 1e308, np.inf, np.nan]


def random_table(seed, most_rows=40):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(2, most_rows))
    columns = {}
    for j in range(rng.integers(1, 4)):
        values = [NUMBERS, ["red", "green", "blue", "grey", ""], rng.normal(size=50)][rng.integers(3)]
        columns[f"c{j}"] = rng.choice(rng.permutation(values)[: rng.integers(1, len(values) + 1)], rows)
    y = np.array([0, 1, *rng.integers(2, size=rows - 2)])
    groups = rng.integers(rng.integers(1, 6), size=rows)
    return columns, groups, y, Table(read_dataset(columns, groups, y))


def every_stump(columns):
    rows = len(next(iter(columns.values())))
    tests = [np.zeros(rows, bool)]
    for cells in columns.values():
        tests += [cells >= value if cells.dtype.kind == "f" else cells == value for value in cells]
    return np.array([*tests, *(~test for test in tests)])


def errors(labels, groups, y):
    return np.array([np.mean(abs(labels[..., groups == g] - y[groups == g]), axis=-1) for g in np.unique(groups)]).T


@quick
@given(st.integers(0, 2**32))
def test_opt_and_the_pooled_stump_are_those_of_a_full_search(seed):
    columns, groups, y, table = random_table(seed)
    stumps = every_stump(columns)
    assert table.opt == errors(stumps, groups, y).max(axis=1).min()
    assert (table.says(table.pooled())[table.example] != y).sum() == (stumps != y).sum(axis=1).min()


@quick
@given(st.integers(0, 2**32))
def test_the_class_is_every_stump_and_each_is_described_as_it_acts(seed):
    columns, _, _, table = random_table(seed, most_rows=12)
    own = [table.says(stump)[table.example] for stump in range(2 * table.stumps.starts[-1])]
    assert set(map(tuple, own)) == set(map(tuple, every_stump(columns)))
    for stump in np.random.default_rng(seed).choice(len(own), 4).tolist():
        assert (table.classifier({stump: 1}, averages=False).predict(columns) == own[stump]).all()


@quick
@given(st.integers(0, 2**32))
def test_votes_give_the_same_errors_on_the_table_and_through_the_classifier(seed):
    columns, groups, y, table = random_table(seed)
    votes = Counter(np.random.default_rng(seed).integers(2 * table.stumps.starts[-1], size=10).tolist())
    ones = sum(count * table.says(stump)[table.example] for stump, count in votes.items())
    assert (table.votes_for_one(votes)[table.example] == ones).all()
    assert (table.classifier(votes, averages=True).chance(columns) == ones / 10).all()
    assert table.errors_of(table.votes_for_one(votes) / 10) == pytest.approx(errors(ones / 10, groups, y))
    outvoted = [np.mean(abs(ones - 10 * y)[groups == g] >= 5) for g in np.unique(groups)]
    assert table.outvoted(table.votes_for_one(votes), 10) == pytest.approx(outvoted)


@quick
@given(st.integers(0, 2**32))
def test_the_compiled_oracle_makes_the_fewest_mistakes_on_its_sample(seed):
    columns, groups, y, table = random_table(seed)
    world = table.world(np.random.default_rng(seed))
    schedule = schedule_for("R2", Parameters.of(table.k, table.d, 0.5, 0.5))
    record = next(rounds_of(schedule, world, chunk=1))
    counts, size, chosen = world.tree[len(table.y) :], schedule.training_samples, table.says(record.chosen[0])
    assert counts.sum() == size
    assert abs(counts / size - table.masses(record.mixture[0])).max() < 0.03
    fewest = ((every_stump(columns)[:, table.rows] != table.y) @ counts).min()
    assert (chosen != table.y) @ counts == fewest
    assert record.err_S[0] == fewest / size
    assert record.best_S[0] == (table.best_labels != table.y) @ counts / size
    assert record.err[0] == pytest.approx(errors(chosen[table.example], groups, y))


@quick
@given(st.integers(0, 2**32))
def test_no_more_than_d_rows_are_shattered(seed):
    columns, _, _, table = random_table(seed, most_rows=11)
    stumps, size = every_stump(columns), table.d + 1
    for rows in combinations(range(stumps.shape[1]), size):
        assert len(set(map(bytes, stumps[:, rows]))) < 2**size


@pytest.mark.parametrize(
    ("columns", "d"),
    [
        ({"x": [1, 1, 1, 1]}, 1),
        ({"x": [1, 2, 3, 4]}, 2),
        ({"x": ["red", "green", "blue", "red"]}, 3),
        ({"x": [1, 2, 3, 4], "y": [1, 3, 2, 4], "z": [2, 4, 3, 1]}, 4),
    ],
)
def test_d_is_tight_for_small_classes(columns, d):
    assert Table(read_dataset(columns, [0, 0, 1, 1], [0, 1, 0, 1])).d == d
