"""The learned classifier, which labels new rows, and its file."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite, isnan
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.learners import combine
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.cells import Digits, Spelling, as_text, keys_of, shown_mark
from pacproof.impl.tables.dataset import Label
from pacproof.impl.tables.reading import Sheet, read_sheet
from pacproof.inputs import Format, Heading, read

# A stump takes under 200 bytes, and no table that can be run in a day votes for more than a million of them.
FORMAT = Format("pacproof-classifier", 1, "a classifier that `pacproof run --save` writes", 2**28)

Columns = Mapping[str, Floats | pl.Series]  # numbers, or the keys of categories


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

    @property
    @abstractmethod
    def columns(self) -> Mapping[str, bool]:
        """The columns that it reads, and whether each is numeric."""

    @abstractmethod
    def _votes(self, columns: Columns, rows: int) -> tuple[Floats, int]:
        """How many rounds give each row label 1, and how many there are."""

    def chance(self, rows: Any) -> Floats:
        """Each row's chance of the second label. Under a majority it is 0 or 1."""
        sheet = rows if isinstance(rows, Sheet) else read_sheet(rows, list(self.columns))
        cells = {name: sheet.columns[sheet.name_of(name)] for name in self.columns}
        digits = {name: Digits(cells[name], self.spelling) for name, numeric in self.columns.items() if numeric}
        mark = shown_mark(digits.values()) or self.spelling.decimal
        columns = {
            name: digits[name].numbers(sheet, mark, "leave it empty")
            if name in digits
            else keys_of(as_text(cells[name]), self.spelling)
            for name in cells
        }
        return combine(*self._votes(columns, len(sheet.places)), averages=self.averages).astype(float)

    def predict(self, rows: Any, seed: int | None = None) -> NDArray[Any]:
        """Labels as the table spells them. The AVG algorithms' are random, and their guarantee is for these."""
        return np.where(self.drawn(self.chance(rows), seed), self.labels[1], self.labels[0])

    @staticmethod
    def drawn(chance: Floats, seed: int | None) -> NDArray[np.bool_]:
        return np.random.default_rng(seed).random(len(chance)) < chance

    def to_json(self) -> bytes:
        raise InputError("only a vote of stumps can be saved: a scikit-learn model has no safe file format")

    def places(self, keys: pl.Series, categories: Sequence[str]) -> Integers:
        """The place of each cell among the categories, or one past the last."""
        known = keys_of(as_text(pl.Series(categories, dtype=pl.String)), self.spelling)
        place = {key: number for number, key in enumerate(known)}
        return keys.replace_strict(place, default=len(known), return_dtype=pl.Int64).to_numpy()


@dataclass(frozen=True, eq=False)
class StumpVote(Classifier):
    stumps: Sequence[tuple[Stump, int]]  # each with its number of rounds

    @property
    def columns(self) -> Mapping[str, bool]:
        return {stump.column: stump.equals is None for stump, _ in self.stumps if stump.column is not None}

    def _votes(self, columns: Columns, rows: int) -> tuple[Floats, int]:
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
            if isinstance(cells, pl.Series):
                ones += np.array([*steps, 0])[self.places(cells, tests)]
            else:
                ones += np.cumsum([0, *steps])[np.where(np.isnan(cells), 0, np.searchsorted(tests, cells, "right"))]
        return ones, sum(count for _, count in self.stumps)

    def to_json(self) -> bytes:
        stumps = [
            _SavedStump(count, 1 if stump.label else 0, stump.column, _as_json(stump.at_least), stump.equals)
            for stump, count in self.stumps
        ]
        output: Literal["average", "majority"] = "average" if self.averages else "majority"
        return (
            msgspec.json.format(
                msgspec.json.encode(_File(FORMAT.name, FORMAT.version, self.labels, output, self.spelling, stumps))
            )
            + b"\n"
        )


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
    stumps: Annotated[list[_SavedStump], msgspec.Meta(min_length=1)]


def _as_json(threshold: float | None) -> float | str | None:
    return threshold if threshold is None or isfinite(threshold) else str(threshold)  # JSON has no infinity


def load_classifier(file: str | PathLike[str]) -> StumpVote:
    path = Path(file)
    saved = read(path, _File, FORMAT)
    try:
        stumps = [(_stump(each), each.votes) for each in saved.stumps]
        vote = StumpVote(saved.labels, saved.spelling, saved.output == "average", stumps)
        kinds = vote.columns
        if any(stump.column is not None and kinds[stump.column] != (stump.equals is None) for stump, _ in stumps):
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
