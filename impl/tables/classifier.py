"""The learned classifier, which labels new rows, and its file."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite, isnan
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.learners import combine
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.cells import Column, Spelling
from pacproof.impl.tables.dataset import Feature, Label
from pacproof.impl.tables.delimited import Layout
from pacproof.impl.tables.numbers import Digits, Mark, decimal_mark, plain_numbers
from pacproof.impl.tables.reading import read_sheet
from pacproof.impl.tables.sheet import Sheet, listed
from pacproof.inputs import Format, Heading, read

# A column with more categories than this holds names or ids, which a classifier's file should not list.
MAX_REMEMBERED = 10_000


class Trained(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How training read a column."""

    decimal: Mark | None = None
    categories: list[str] | None = None
    widths: list[int] | None = None  # in a file with no header, where a column that is left out would shift it
    verbatim: bool = False  # as in a Column
    unit: str | None = None  # as in Numbers, if it is known

    @staticmethod
    def of(feature: Feature, widths: list[int] | None) -> Trained:
        levels = feature.levels
        remembered = levels if isinstance(levels, list) and len(levels) <= MAX_REMEMBERED else None
        return Trained(feature.mark, remembered, widths, feature.verbatim, feature.unit if feature.numeric else None)


class Prediction(NamedTuple):
    sheet: Sheet
    chance: Floats
    notes: list[str]  # on cells unlike those of training


@dataclass(frozen=True)
class Stump:
    """It says `label` if the row passes its test, and the other label if not. Without a column, every row passes."""

    label: int
    column: str | None = None
    at_least: float | None = None  # a missing cell fails
    equals: str | None = None  # "" is a missing cell

    def spelled(self, labels: tuple[Label, Label]) -> str:
        if self.column is None:
            return f"always {labels[self.label]!r}"
        if self.at_least is None:
            test = f"is {self.equals!r}" if self.equals else "is missing"
        else:
            test = "is not missing" if self.at_least == -np.inf else f"≥ {self.at_least:.15g}"
        return f"{labels[self.label]!r} if {self.column!r} {test}, else {labels[1 - self.label]!r}"


@dataclass(frozen=True, eq=False)
class Classifier(ABC):
    """New rows are a file's path, a data frame, a dict of columns or an array. Columns are found by name."""

    labels: tuple[Label, Label]
    spelling: Spelling
    averages: bool  # whether each label comes from a random round, and not from the majority
    trained: Mapping[str, Trained]

    @property
    @abstractmethod
    def columns(self) -> Mapping[str, Sequence[str] | None]:
        """The columns that it reads, each with the categories that it tells apart, or None if it is numeric."""

    @abstractmethod
    def _votes(self, columns: Mapping[str, NDArray[Any]], rows: int) -> tuple[Floats, int]:
        """How many rounds give each row label 1, and how many there are. A category is given by its place."""

    def read(self, rows: Any, *, decimal: str | None = None, **layout: Any) -> Prediction:
        """`decimal` is the new rows' mark, if it is not that of training. `layout` has the fields of a Layout."""
        mark, sheet = decimal_mark(decimal), read_sheet(rows, list(self.columns), Layout(**layout))
        columns: dict[str, NDArray[Any]] = {}
        notes = []
        for name, categories in self.columns.items():
            cells, trained = sheet.cells(name), self.trained.get(name, Trained())
            if layout.get("no_header") and trained.widths and len(sheet.columns) not in trained.widths:
                raise InputError(
                    f"the rows have {len(sheet.columns)} cells, but those of training had {trained.widths[0]}: with no "
                    "header, keep every column in its place. The label's cells may be empty"
                )
            if categories is None:
                columns[name] = self._numbers(sheet, cells, mark or trained.decimal, trained.unit)
                if len(cells) and np.isnan(columns[name]).all():
                    notes.append(f"Column {name!r} has no number, so each cell counts as missing.")
            else:
                column = Column.of(cells, verbatim=trained.verbatim)
                columns[name] = self._places(column, categories)[column.rows]
                notes += self._unseen(sheet, column, trained.categories, categories)
        chance = combine(*self._votes(columns, len(sheet.places)), averages=self.averages).astype(float)
        return Prediction(sheet, chance, notes)

    def chance(self, rows: Any, **reading: Any) -> Floats:
        """Each row's chance of the second label. Under a majority it is 0 or 1."""
        prediction = self.read(rows, **reading)
        for note in prediction.notes:
            warnings.warn(note, stacklevel=2)
        return prediction.chance

    def predict(self, rows: Any, seed: int | None = None, **reading: Any) -> NDArray[Any]:
        """Labels as the table spells them. The AVG algorithms' are random, and their guarantee is for these."""
        return np.where(self.drawn(self.chance(rows, **reading), seed), self.labels[1], self.labels[0])

    @staticmethod
    def drawn(chance: Floats, seed: int | None) -> NDArray[np.bool_]:
        return np.random.default_rng(seed).random(len(chance)) < chance

    def to_json(self) -> bytes:
        raise InputError("only a vote of stumps can be saved: a scikit-learn model has no safe file format")

    def _numbers(self, sheet: Sheet, cells: pl.Series, mark: Mark | None, unit: str | None) -> Floats:
        plain = plain_numbers(cells, self.spelling)
        if plain and unit != "%" and (plain.mark in (None, mark) or cells.dtype.is_numeric()):
            return plain.values
        return Digits(sheet, Column.of(cells), self.spelling).new_numbers(mark, unit)

    def _places(self, column: Column, categories: Sequence[str]) -> Integers:
        """The place of each spelling among the categories, or one past the last."""
        known = Column.of(pl.Series(categories, dtype=pl.String), verbatim=column.verbatim)
        place = {key: number for number, key in enumerate(self.spelling.keys(known).gather(known.rows))}
        return np.array([place.get(key, len(categories)) for key in self.spelling.keys(column)], np.int64)

    def _unseen(self, sheet: Sheet, column: Column, seen: Sequence[str] | None, tested: Sequence[str]) -> list[str]:
        """Without a list of all that was `seen`, only a column that meets no test at all is pointed out."""
        known = seen or tested
        unknown = self._places(column, known) == len(known)
        rows = column.where(unknown)
        if not len(rows) or not (seen or unknown.all()):
            return []
        found = f"{listed(sorted(set(column.text.filter(unknown))))}, first in {sheet.place(rows[0])}"
        if not seen:
            extent = "no value is one that the classifier tests, so perhaps none was seen in training"
        elif unknown.all():
            extent = "no value was seen in training"
        else:
            extent = f"{len(rows):,} of {len(column.rows):,} values were not seen in training"
        return [f"In column {column.cells.name!r}, {extent}: {found}. Such a cell equals none of {listed(known)}."]


@dataclass(frozen=True, eq=False)
class StumpVote(Classifier):
    stumps: Sequence[tuple[Stump, int]]  # each with its number of rounds

    @property
    def columns(self) -> Mapping[str, Sequence[str] | None]:
        tested: dict[str, set[str]] = defaultdict(set)
        for stump, _ in self.stumps:
            if stump.column is not None:
                tested[stump.column].update([] if stump.equals is None else [stump.equals])
        return {name: sorted(categories) or None for name, categories in tested.items()}

    def _votes(self, columns: Mapping[str, NDArray[Any]], rows: int) -> tuple[Floats, int]:
        ones = np.zeros(rows)
        gains: dict[str, dict[Any, float]] = defaultdict(lambda: defaultdict(float))  # what passing each test adds
        ones += sum(count for stump, count in self.stumps if stump.label == (stump.column is None))
        for stump, count in self.stumps:
            if stump.column is not None:
                test = stump.at_least if stump.equals is None else stump.equals
                gains[stump.column][test] += count if stump.label else -count
        for name, gain in gains.items():
            cells, tests = columns[name], sorted(gain)
            steps = [gain[test] for test in tests]
            if isinstance(tests[0], str):
                ones += np.array([*steps, 0])[cells]
            else:
                ones += np.cumsum([0, *steps])[np.where(np.isnan(cells), 0, np.searchsorted(tests, cells, "right"))]
        return ones, sum(count for _, count in self.stumps)

    def to_json(self) -> bytes:
        stumps = [
            _SavedStump(count, 1 if stump.label else 0, stump.column, _as_json(stump.at_least), stump.equals)
            for stump, count in self.stumps
        ]
        output: Literal["average", "majority"] = "average" if self.averages else "majority"
        trained = {name: self.trained[name] for name in self.columns if name in self.trained}
        file = _File(FORMAT.name, FORMAT.version, self.labels, output, self.spelling, trained, stumps)
        return msgspec.json.format(msgspec.json.encode(file)) + b"\n"


class _SavedStump(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    votes: Annotated[int, msgspec.Meta(ge=1, le=2**53)]
    label: Literal[0, 1]
    column: str | None = None
    at_least: float | str | None = None
    equals: str | None = None


class _File(Heading):
    labels: tuple[Label, Label]
    output: Literal["average", "majority"]
    spelling: Spelling
    columns: dict[str, Trained]
    stumps: Annotated[list[_SavedStump], msgspec.Meta(min_length=1)]


def _from_version_1(file: dict[str, Any]) -> dict[str, Any]:
    """It has one decimal mark for the whole table, and lists no categories."""
    mark = file["spelling"]["decimal"]
    return file | {"columns": {each["column"]: {"decimal": mark} for each in file["stumps"] if "at_least" in each}}


# A stump takes under 200 bytes, and no table that can be run in a day votes for more than a million of them.
FORMAT = Format(
    "pacproof-classifier",
    3,
    "a classifier that `pacproof run --save` writes",
    2**28,
    {("pacproof-classifier", 1): _from_version_1, ("pacproof-classifier", 2): dict},  # version 2 has no units
)


def _as_json(threshold: float | None) -> float | str | None:
    return threshold if threshold is None or isfinite(threshold) else str(threshold)  # JSON has no infinity


def load_classifier(file: str | PathLike[str]) -> StumpVote:
    path = Path(file)
    saved = read(path, _File, FORMAT)
    try:
        stumps = [(_stump(each), each.votes) for each in saved.stumps]
        vote = StumpVote(saved.labels, saved.spelling, saved.output == "average", saved.columns, stumps)
        categories = vote.columns
        if any(stump.at_least is not None and categories[stump.column or ""] for stump, _ in stumps):
            raise ValueError("one column has both thresholds and categories")
    except ValueError as error:
        raise InputError(f"{path} is not {FORMAT.noun}: {error}") from None
    return vote


def _stump(saved: _SavedStump) -> Stump:
    stump = Stump(saved.label, saved.column, equals=saved.equals)
    if (saved.at_least is not None) + (saved.equals is not None) != (saved.column is not None):
        raise ValueError("a stump has a column with either `at_least` or `equals`, or else none of the three")
    if saved.at_least is not None and isnan(float(saved.at_least)):
        raise ValueError("a threshold is not a number")
    return stump if saved.at_least is None else replace(stump, at_least=float(saved.at_least))
