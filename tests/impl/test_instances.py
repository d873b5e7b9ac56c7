import json
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.errors import InputError
from pacproof.impl import instance_file
from pacproof.impl.builtin import BUILT_IN, built_in
from pacproof.impl.dimension import dimension_for
from pacproof.impl.instance import Instance
from pacproof.impl.instance_file import read_instance

PLAYERS = [[[0.5, 0], [0.25, 0.25]], [[0, 0.1], [0, 0.9]]]
CLASSIFIERS = [[0, 0], [0, 1], [1, 1]]


def test_errors_and_opt_are_exact():
    instance = Instance.of(PLAYERS, CLASSIFIERS)
    assert instance.errors == pytest.approx(np.array([[0.25, 1], [0.25, 0.1], [0.75, 0]]))
    assert (instance.best, instance.opt, instance.d) == (1, 0.25, 1)
    ones = instance.votes_for_one({0: 2, 2: 2})
    assert instance.errors_of(ones / 4) == pytest.approx([0.5, 0.5])
    assert instance.outvoted(ones, 4).tolist() == [1, 1]


@pytest.mark.parametrize("k", [1, 8, 10_000])
@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_instances(name, k):
    instance = built_in(name, k)
    assert instance.k == k
    assert instance.d == {"thresholds": 1, "intervals": 2, "noisy": 4, "conflict": 3, "outlier": 1, "minority": 3}[name]
    assert (instance.opt == 0) == (name in ("thresholds", "intervals") or (k == 1 and name != "noisy"))


def vc_dimension(table):
    points = range(table.shape[1])
    sets = (chosen for size in range(len(points) + 1) for chosen in combinations(points, size))
    return max(len(chosen) for chosen in sets if len({tuple(row) for row in table[:, chosen]}) == 2 ** len(chosen))


@pytest.mark.parametrize("seed", range(40))
def test_the_dimension_of_a_small_class_is_exact(seed):
    rng = np.random.default_rng(seed)
    table = (rng.random((rng.integers(1, 70), rng.integers(1, 8))) < rng.random()).astype(np.uint8)
    true = max(1, vc_dimension(table))
    assert dimension_for(table, None) == true == dimension_for(table, true)
    if true > 1:
        with pytest.raises(InputError, match="too small"):
            dimension_for(table, true - 1)


def test_a_search_that_runs_out_falls_back_on_a_proved_bound(monkeypatch):
    monkeypatch.setattr("pacproof.impl.dimension.SEARCH_CELLS", 0)
    assert dimension_for(built_in("intervals", 1).classifiers, None) == 7
    with pytest.raises(InputError, match="Sauer"):
        dimension_for(np.array(list(product((0, 1), repeat=5)), np.uint8), 4)


def written(tmp_path, content):
    path = tmp_path / "instance.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"players": []}, "`players` is empty"),
        ({"players": [[[0.5, 0.2], [0.1, 0.1]]]}, r"players\[0\] sums to 0.9"),
        ({"players": [[[1.5, -0.5], [0, 0]]]}, r"players\[0\]\[0\]\[0\] = 1.5 is not a probability"),
        ({"players": [[[1, 0], [0, 0]], [[1, 0]]]}, "differ in length"),
        ({"players": [[0.5, 0.5]]}, r"players\[0\] must be a list of \[chance"),
        ({"players": [[["0.5", 0.5], [0, 0]]]}, "got `str`"),
        ({"classifiers": [[0, 1, 1]]}, "label 3 points, but the players have 2"),
        ({"classifiers": [[0, 1], [-1, 1]]}, r"classifiers\[1\]\[0\] = -1 is neither"),
        ({"classifiers": [[0, 0.5]]}, "0.5 is neither"),
        ({"classifiers": [[0, 0], [0, 1], [1, 0], [1, 1]], "d": 1}, "d = 1 is too small"),
        ({"d": 0}, "d = 0 is not a whole number of at least 1"),
        ({"d": 2.5}, "d = 2.5 is not"),
        ({"d": "4"}, "got `str`"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_instance(written(tmp_path, {"players": PLAYERS, "classifiers": CLASSIFIERS} | change))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an instance"),
        (b'{"players": []}', "classifiers"),
        (b'{"players": [[[NaN, 1]]], "classifiers": [[0]]}', "on line 1, at 'NaN"),
        (b'{"players": ' + b"[" * 100_000, "not an instance"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
    ids=["empty", "no class", "NaN", "nested", "UTF-16"],
)
def test_what_is_no_instance_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_instance(written(tmp_path, content))


def test_a_file_as_people_save_it(tmp_path):
    content = {
        "name": "mine",
        "players": [[[0.333333, 0.333333], [0.333333, 0]]],
        "classifiers": [[True, 0.0]],
        "d": 4.0,
    }
    instance = read_instance(written(tmp_path, json.dumps(content, indent=1).replace("\n", "\r\n").encode("utf-8-sig")))
    assert instance.opt == pytest.approx(1 / 3, rel=1e-14) and instance.d == 4


def test_limits(tmp_path, monkeypatch):
    path = written(tmp_path, b"")
    with path.open("wb") as file:
        file.truncate(instance_file.MAX_BYTES + 1)
    with pytest.raises(InputError, match="than the limit"):
        read_instance(path)
    with pytest.raises(InputError, match="above the limit"):
        Instance.of(np.tile([[[1.0, 0]]], (10_000, 1, 1)), np.zeros((10_000, 1)))


NUMBERS = st.sampled_from([0, 1, 0.5, -1, 1e308, 10**30, True, None, "1"])
NESTED = st.recursive(NUMBERS, lambda inner: st.lists(inner, max_size=2), max_leaves=6)


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(NESTED | st.just(PLAYERS), NESTED | st.just(CLASSIFIERS), NUMBERS)
def test_any_file_is_read_or_refused(tmp_path_factory, players, classifiers, d):
    path = written(tmp_path_factory.getbasetemp(), {"players": players, "classifiers": classifiers, "d": d})
    try:
        assert 0 <= read_instance(path).opt <= 1
    except InputError as error:
        assert str(path) in str(error)


def test_keys_may_be_in_any_letter_case(tmp_path):
    (file := tmp_path / "instance.json").write_text('{"Players": [[[1, 0]]], "CLASSIFIERS": [[0]], "D": 7}')
    assert read_instance(file).d == 7
    file.write_text('{"players": [[[1, 0]]], "classifiers": [[0]], "d": 1, "D": 7}')
    with pytest.raises(InputError, match="keep one"):
        read_instance(file)
