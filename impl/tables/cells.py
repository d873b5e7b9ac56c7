"""What a cell means: missing, a number or a category. New rows are read by the same rules as the table."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from pacproof.errors import InputError
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.reading import Sheet

MISSING = ("na", "n/a", "#n/a", "#na", "<na>", "nan", "nat", "null", "\\n", "?")
# Each of these can be a category, but not a number.
MISSING_NUMBER = (
    "none", "nil", "missing", "unknown", "n.a.", "n.a", "n/d", "tbd", ".", "..", "...", "-", "--", "---", "–", "—",
    "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?",
)  # fmt: skip
# Codes this short keep their case, since Aa and aa are different genotypes.
CODE_LENGTH = 2
# The cells that are looked at to choose the quick way of reading a column. The slow way gives the same numbers.
GLANCE = 100
# What spreadsheets put round a number or between its thousands.
ORNAMENT = r"^'|^=\"|\"$|[\p{Sc}%]"


@dataclass(frozen=True)
class Spelling:
    missing: tuple[str, ...] = ()  # beside the usual spellings
    not_missing: tuple[str, ...] = ()  # usual spellings that are values here
    decimal: str | None = None  # "." or ","; without it, the table's own numbers must show which

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is {self.decimal!r}: it must be '.' or ','")

    def absent(self, text: pl.Series, *, among_numbers: bool = False) -> pl.Series:
        usual = MISSING + MISSING_NUMBER if among_numbers else MISSING
        added, kept = (
            as_text(pl.Series(each, dtype=pl.String)).str.to_lowercase() for each in (self.missing, self.not_missing)
        )
        absent = text.str.to_lowercase().is_in(["", *added, *(each for each in usual if each not in kept.to_list())])
        if codes := added.cast(pl.Float64, strict=False).drop_nulls().to_list():  # -999 is also -999.0 and -999,0
            absent |= text.str.replace(",", ".").cast(pl.Float64, strict=False).is_in(codes).fill_null(False)
        return absent


class Categories(NamedTuple):
    codes: Integers  # for each row, its place in `names`
    names: list[str]  # sorted; "" stands for the missing cells, and comes first


def _as_string(cells: pl.Series) -> pl.Series:
    try:
        return cells.cast(pl.String) if cells.dtype != pl.Duration else cells.dt.to_string()
    except pl.exceptions.PolarsError:
        raise InputError(
            f"column {cells.name!r} holds {cells.dtype}, neither numbers nor text: leave it out with --ignore"
        ) from None


def as_text(cells: pl.Series) -> pl.Series:
    """Cells without stray spaces. A null is the empty text."""
    return _as_string(cells).fill_null("").str.normalize("NFKC").str.replace_all(r"[\s\u200b]+", " ").str.strip_chars()


def keys_of(text: pl.Series, spelling: Spelling) -> pl.Series:
    """Cells with the same key are the same category."""
    key = text.str.replace(r"(\w)\.$", "$1")
    key = key.zip_with(key.str.len_chars() <= CODE_LENGTH, key.str.to_lowercase())
    key = key.str.replace(r"^(-?\d+)[.,]00?$", "$1")  # a column of whole numbers with a gap is often saved as floats
    return key.set(spelling.absent(text), "")


def categories_of(text: pl.Series, keys: pl.Series) -> Categories:
    """Each is named by its commonest spelling. Numbers sort by value."""
    rows = pl.DataFrame({"key": keys, "name": text.set(keys == "", "")})
    value = pl.col("key").cast(pl.Float64, strict=False)
    names = (
        rows.group_by("key", "name")
        .len()
        .sort("len", "name", descending=[True, False])
        .unique("key", keep="first")
        .sort(pl.col("key") != "", value, "key", nulls_last=True)
    )
    codes = keys.replace_strict(names["key"], pl.int_range(len(names), eager=True), return_dtype=pl.Int64)
    return Categories(codes.to_numpy(), names["name"].to_list())


class Digits:
    """A column read as numbers in both ways: with a decimal point, and with a decimal comma."""

    def __init__(self, cells: pl.Series, spelling: Spelling) -> None:
        self.cells = cells
        if not spelling.missing and (cells.dtype.is_numeric() or self._plain(cells)):
            point = cells.cast(pl.Float64, strict=False).to_numpy()
            self.present = ~np.isnan(point)
            self.readings = {".": point, ",": point if cells.dtype.is_numeric() else np.full(len(point), np.nan)}
            return
        cells = _as_string(cells).fill_null("")
        text, back = as_text(cells.unique().sort()), cells.rank("dense").to_numpy() - 1  # each spelling is read once
        present = ~spelling.absent(text, among_numbers=True).to_numpy()
        bare = text.str.to_lowercase().str.replace_all(ORNAMENT, "").str.replace_all("−", "-").str.strip_chars()
        bare = bare.str.replace(r"^\( ?(.*?) ?\)$", "-$1").str.replace(r"^([+-]) ", "$1").str.replace("∞", "inf")
        bare = bare.str.replace(r"^(.*\d)-$", "-$1")  # as ledgers write it
        point = np.where(present, _read(bare, ".", ","), np.nan)[back]
        comma = point if self.cells.dtype.is_numeric() else np.where(present, _read(bare, ",", "."), np.nan)[back]
        self.present, self.readings = present[back], {".": point, ",": comma}

    @staticmethod
    def _plain(cells: pl.Series) -> bool:
        """Most columns of decimals need no cleaning, and have a cell whose point cannot be between thousands."""
        return (
            cells.dtype == pl.String
            and cells.cast(pl.Float64, strict=False).null_count() == cells.null_count()
            and cells.head(GLANCE).str.contains(r"\.(\d\d?|\d{4,})$").any()
        )

    def strays(self, marks: Iterable[str] = ".,") -> Integers:
        """The rows whose cell is neither missing nor a number with one of the marks."""
        return np.flatnonzero(np.logical_and.reduce([self.present, *(np.isnan(self.readings[m]) for m in marks)]))

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks with which every cell can be read."""
        return [mark for mark in ".," if not len(self.strays(mark))]

    def numbers(self, sheet: Sheet, mark: str | None, remedy: str) -> Floats:
        """NaN for a missing cell. `mark` settles a column that can be read in both ways."""
        marks = self.marks
        if not marks:
            strays = self.strays() if len(self.strays()) else min(map(self.strays, ".,"), key=len)
            raise InputError(f"{self._cell(sheet, strays[0])}, among numbers: correct it, or {remedy}")
        differing = np.flatnonzero(self.present & (self.readings["."] != self.readings[","]))
        if len(marks) == 2 and len(differing) and mark is None:
            if "," in self.cells[int(differing[0])]:
                point, comma = (self.readings[each][differing[0]] for each in ".,")
                raise InputError(
                    f"{self._cell(sheet, differing[0])}, which may be {point:g} or {comma:g}: "
                    "name the decimal mark with --decimal . or --decimal ,"
                )
            mark = "."
        return self.readings[mark if mark in marks else marks[0]]

    def _cell(self, sheet: Sheet, row: int) -> str:
        return f"column {self.cells.name!r} has {self.cells[int(row)]!r:.60} in {sheet.place(row)}"


def _read(bare: pl.Series, mark: str, group: str) -> Floats:
    """NaN where a cell is no number with this decimal mark, and this mark between thousands."""
    thousands = rf"[1-9]\d{{0,2}}((\{group}\d{{2,3}})*\{group}\d{{3}}|([ '’]\d{{3}})+)"
    fits = bare.str.contains(rf"^[+-]?((\d*|{thousands})(\{mark}\d*)?(e[+-]?\d+)?|inf(inity)?)$")
    digits = bare.str.replace_all(f"[{group} '’]", "").str.replace(",", ".", literal=True)
    return np.where(fits.to_numpy(), digits.cast(pl.Float64, strict=False).to_numpy(), np.nan)


def shown_mark(columns: Iterable[Digits]) -> str | None:
    """The decimal mark of the columns that can be read in one way only, if they agree."""
    shown = {marks[0] for column in columns if len(marks := column.marks) == 1}
    return shown.pop() if len(shown) == 1 else None
