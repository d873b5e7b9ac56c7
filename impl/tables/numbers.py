"""A column as numbers. Its decimal mark comes from the user or from its own cells, and never from another column."""

from __future__ import annotations

from typing import Literal, NamedTuple, NoReturn

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.rounds import Floats
from pacproof.impl.tables.cells import Column, Spelling
from pacproof.impl.tables.sheet import Sheet

# The cells that are looked at to choose the quick way of reading a column. The slow way gives the same numbers.
GLANCE = 100
# What spreadsheets put round a number.
ORNAMENT = r"^'|^=\"|\"$|\p{Sc}\B|\B\p{Sc}|%"
_DIGITS = r"[-+]?\d[\d.,' ]*"
_SUFFIX = r"( [\p{L}°/]{1,7}\.?|[kcm]?[gml]|°[CF]|[kKMGT]i?[Bb]|[kKMB]|bn|[mµ]s|min)"
AMOUNT = rf"^((\p{{Lu}}{{3}} |\p{{Lu}}{{1,2}}\p{{Sc}} ?){_DIGITS}|\p{{Sc}}?{_DIGITS}{_SUFFIX})$"
# Fewer different ones are as good as a scale of categories.
MANY_AMOUNTS = 6
# A column such as 0, 1, 2, 3+ has fewer different numbers than this.
MANY_NUMBERS = 10

Mark = Literal[".", ","]
MARKS: tuple[Mark, Mark] = ".", ","


class Numbers(NamedTuple):
    values: Floats  # NaN for a missing cell
    mark: Mark | None  # the decimal mark, if anything shows it
    unit: str = ""  # % or a currency sign


def decimal_mark(given: str | None) -> Mark | None:
    if given is None or given in MARKS:
        return given
    raise InputError(f"the decimal mark is {given!r}: it must be '.' or ','")


def plain_numbers(cells: pl.Series, spelling: Spelling) -> Numbers | None:
    """Most columns need no cleaning, and have either no mark or one that cannot lie between thousands."""
    if cells.dtype.is_numeric():
        return Numbers(
            _without_codes(cells.cast(pl.Float64).to_numpy(), spelling), None if cells.dtype.is_integer() else "."
        )
    if cells.dtype != pl.String:
        return None
    head = cells.head(GLANCE)
    if head.str.starts_with(" ").any():
        cells, head = cells.str.strip_chars(), head.str.strip_chars()
    if not head.str.contains(r"^-?[\d.,]+(e|$)").any():
        return None
    shown = head.str.extract(r"([.,])(?:\d\d?|\d{4,})(?:e|$)").fill_null(head.str.extract(r"^-?0([.,])")).drop_nulls()
    mark = shown[0] if len(shown) else None
    if mark == "," and cells.str.contains(".", literal=True).any():
        return None
    pointed = cells.str.replace(",", ".", literal=True) if mark == "," else cells
    values = pointed.cast(pl.Float64 if mark else pl.Int64, strict=False).cast(pl.Float64)
    if values.null_count() > cells.null_count():
        rest = Column.of(cells.filter(values.is_null()))
        if values.null_count() == len(values) or not spelling.absent(rest, among_numbers=True).all():
            return None
    return Numbers(_without_codes(values.to_numpy(), spelling), mark)


def _without_codes(values: Floats, spelling: Spelling) -> Floats:
    """With --missing -999, so is -999.000."""
    if not spelling.missing:
        return values
    return np.where(
        np.isin(values, pl.Series(spelling.missing).str.replace(",", ".").cast(pl.Float64, strict=False)),
        np.nan,
        values,
    )


class Digits:
    """Each of a column's spellings, read in both ways: with a decimal point, and with a decimal comma."""

    def __init__(self, sheet: Sheet, column: Column, spelling: Spelling) -> None:
        self.sheet, self.column, self.spelling = sheet, column, spelling
        self.present = ~spelling.absent(column, among_numbers=True).to_numpy()
        self.raised = column.text.str.contains(r"^\P{L}*\p{No}\P{L}*$").to_numpy()  # such as 10³ and 1½
        bare = column.plain.str.to_lowercase().str.replace_all(ORNAMENT, "").str.replace_all("−", "-").str.strip_chars()
        bare = bare.str.replace(r"^\( ?(.*?) ?\)$", "-$1").str.replace(r"^([+-]) ", "$1").str.replace("∞", "inf")
        self.bare = bare.str.replace(r"^(.*\d)-$", "-$1").set(pl.Series(~self.present | self.raised), "")
        self.readings = {".": _read(self.bare, ".", ","), ",": _read(self.bare, ",", ".")}
        self.unread = {mark: self.present & np.isnan(values) for mark, values in self.readings.items()}
        self.words = self.unread["."] & self.unread[","]
        self.ambiguous = ~(self.unread["."] | self.unread[","]) & self.present & np.not_equal(*self.readings.values())

    @property
    def are_categories(self) -> bool:
        """Mostly words, or a short scale whose words recur. Other text among numbers may be a slip."""
        counts, numbers = np.bincount(self.column.rows), self.present & (~self.words | self.raised)
        words = self.present & ~numbers
        if numbers.sum() >= MANY_NUMBERS:
            return bool(words.sum() > numbers.sum())
        recurring = words.any() and counts[words].min() > 1 and not self.raised.any()
        return bool(recurring or counts[words].sum() >= counts[numbers].sum() + numbers.any())

    def numbers(self, mark: Mark | None) -> Numbers:
        """As in training. `mark` settles a column that can be read in both ways."""
        marks = self._marks("use --missing VALUE if it stands for no value, or --categorical COLUMN if they are names")
        unit = self._unit()
        if len(marks) == 1:
            mark = marks[0]
        elif mark is None and self.ambiguous.any():
            # Where commas split the cells, a point that every number has is a decimal point, as in 1.250 and 2.000.
            pointed = self.bare.filter(self.present).str.contains(".", literal=True).all()
            if not (pointed and self.sheet.separator in (",", None)):
                self._refuse_ambiguous()
            mark = "."
        return Numbers(self._values(mark or "."), mark, unit)

    def new_numbers(self, mark: Mark | None, unit: str | None) -> Floats:
        """`mark` and `unit` are those of training. Other rows can get a cell refused, but never change its value."""
        marks, own = self._marks("leave it empty"), self._unit()
        counted = self.present & (self.readings["."] != 0)
        if unit not in (None, own) and counted.any() and ("%" in (unit, own) or (unit and own)):
            raise InputError(
                f"{self.first(counted)}, but in training its numbers had {unit or 'no unit'}: write them in that way"
            )
        if not self.ambiguous.any():
            return self._values(marks[0])
        if mark is None and len(marks) == 1:  # it may show that the mark in 1,250 is decimal, but never that it is not
            mark = marks[0]
            if not self.bare.filter(self.ambiguous).str.contains(str(mark), literal=True).all():
                self._refuse_ambiguous()
        if mark is None or mark not in marks:
            self._refuse_ambiguous()
        return self._values(mark)

    def _marks(self, remedy: str) -> list[Mark]:
        """The decimal marks with which every cell can be read."""
        if self.words.any():
            raise InputError(f"{self.first(self.words)}, among numbers: correct it, or {remedy}")
        if marks := [mark for mark in MARKS if not self.unread[mark].any()]:
            return marks
        point = self.column.where(self.unread[","])[0]
        raise InputError(
            f"{self.first(self.unread['.'])}, but {self.column.cells[int(point)]!r:.60} in {self.sheet.place(point)}: "
            "write all its numbers with one decimal mark"
        )

    def _unit(self) -> str:
        """$5 beside 5 is five dollars, but 12% beside 0.14 or 14 may be on either scale."""
        units = self.column.plain.str.extract(r"(\p{Sc}|%)").fill_null("").to_numpy()
        counted = self.present & (self.readings["."] != 0) & ((units != "") | (units == "%").any())
        if len(kinds := np.unique(units[counted])) > 1:
            row = int(self.column.where(counted & (units == kinds[1]))[0])
            raise InputError(
                f"{self.first(counted & (units == kinds[0]))}, but {self.column.cells[row]!r:.60} in "
                f"{self.sheet.place(row)}: write all its numbers in one unit"
            )
        return str(kinds[0]) if len(kinds) else ""

    def _values(self, mark: str) -> Floats:
        return _without_codes(self.readings[mark], self.spelling)[self.column.rows]

    def _refuse_ambiguous(self) -> NoReturn:
        spelling = self.column.rows[self.column.where(self.ambiguous)[0]]
        point, comma = (values[spelling] for values in self.readings.values())
        raise InputError(
            f"{self.first(self.ambiguous)}, which may be {point:g} or {comma:g}: "
            "name the decimal mark with --decimal . or --decimal ,"
        )

    def first(self, spellings: NDArray[np.bool_]) -> str:
        row, cells = int(self.column.where(spellings)[0]), self.column.cells
        return f"column {cells.name!r} has {cells[row]!r:.60} in {self.sheet.place(row)}"


def refuse_amounts(sheet: Sheet, column: Column, present: pl.Series) -> None:
    """Such as 100 kg, which as categories would lose their order."""
    spellings = column.plain.filter(present)
    if len(spellings) >= MANY_AMOUNTS and all(
        each.str.contains(AMOUNT).all() for each in (spellings.head(1), spellings)
    ):
        row = int(column.where(present)[0])
        raise InputError(
            f"column {column.cells.name!r} has cells such as {column.cells[row]!r:.60} in {sheet.place(row)}, which "
            "may be amounts or names: take the unit out, or use --categorical COLUMN"
        )


def _read(bare: pl.Series, mark: str, group: str) -> Floats:
    """NaN where a cell is no number with this decimal mark, and this mark between thousands."""
    lakhs = r"|(,\d\d)+,\d{3}" if group == "," else ""
    thousands = rf"[1-9]\d{{0,2}}((\{group}\d{{3}})+|([ '’]\d{{3}})+{lakhs})"
    fits = bare.str.contains(rf"^[+-]?(\d*(\{mark}\d*)?(e[+-]?\d+)?|{thousands}(\{mark}\d*)?|inf(inity)?)$")
    digits = bare.str.replace_all(f"[{group} '’]", "").str.replace(",", ".", literal=True)
    return np.where(fits.to_numpy(), digits.cast(pl.Float64, strict=False).to_numpy(), np.nan)
