from dataclasses import replace
from pathlib import Path

import pytest

from pacproof.errors import InputError
from pacproof.impl.tables.classifier import load_classifier

SAMPLE = Path(__file__).with_name("classifier-1.json")
ROWS = {
    "other": [0] * 5,
    "COLOUR": [" red", "violet", None, "Red", "red"],
    "mass": [10.5, 10, None, -999, float("inf")],
}


def test_a_version_1_file_labels_rows_with_unseen_categories_gaps_and_columns_in_another_order():
    assert (load_classifier(SAMPLE).chance(ROWS) * 16).tolist() == [9, 5, 8, 3, 9]


def test_a_majority_is_fixed_and_an_average_is_drawn():
    vote = load_classifier(SAMPLE)
    assert replace(vote, averages=False).predict(ROWS).tolist() == ["yes", "no", "no", "no", "yes"]
    drawn = vote.predict({"mass": [10] * 4000, "colour": ["violet"] * 4000}, seed=1)
    assert (drawn == "yes").mean() == pytest.approx(5 / 16, abs=0.04)


def test_saving_changes_nothing(tmp_path):
    vote = load_classifier(SAMPLE)
    (tmp_path / "again.json").write_bytes(vote.to_json())
    assert vars(load_classifier(tmp_path / "again.json")) == vars(vote)


@pytest.mark.parametrize(
    ("rows", "message"),
    [({"mass": [1]}, "no column 'colour'"), ({"mass": ["heavy"], "colour": ["red"]}, "'heavy' in row 1")],
)
def test_rows_that_do_not_fit_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        load_classifier(SAMPLE).predict(rows)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ('"votes": 8', '"votes": 0', "votes"),
        ('"-inf"', '"nan"', "not a number"),
        (', "at_least": 10.5', "", "either"),
        ('"at_least": 10.5', '"equals": "x"', "both thresholds and categories"),
        ("{", "[" * 100_000, "is not a classifier"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "bad.json").write_text(SAMPLE.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        load_classifier(tmp_path / "bad.json")
