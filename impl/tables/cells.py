"""Which cells are missing, and which are one category. A cell's key never depends on the other rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.rounds import Integers

MISSING = ("na", "n/a", "#n/a", "#na", "<na>", "nan", "nat", "null", "\\n", "?")
# Each of these can be a category, but not a number.
MISSING_NUMBER = (
    "none", "nil", "missing", "unknown", "n.a.", "n.a", "n/d", "tbd", ".", "..", "...", "-", "--", "---", "–", "—",
    "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?",
)  # fmt: skip
# Codes this short keep their case, since Aa and aa are different genotypes.
CODE_LENGTH = 2
# Whole numbers in a column with a gap are often saved as floats.
AS_FLOAT = r"^(-?\d+)[.,]00?$"
# Most columns show all their spellings this early, which saves a pass over the rest.
FIRST_ROWS = 5000


@dataclass(frozen=True)
class Spelling:
    missing: tuple[str, ...] = ()  # beside the usual spellings
    not_missing: tuple[str, ...] = ()  # usual spellings that are values here

    def absent(self, column: Column, *, among_numbers: bool = False) -> pl.Series:
        """For each of the column's spellings."""
        kept = {each.strip().lower() for each in self.not_missing}
        usual = {"", "na"} | ({*MISSING, *MISSING_NUMBER} - kept) if among_numbers else {""} | (set(MISSING) - kept)
        absent = column.plain.str.to_lowercase().is_in(list(usual))
        if self.missing:
            added = Column.of(pl.Series(self.missing))
            absent |= column.keys.str.to_lowercase().is_in(added.keys.str.to_lowercase().to_list())
        return absent

    def keys(self, column: Column) -> pl.Series:
        """Spellings with one key are one category. That of a missing cell is ""."""
        return column.keys.set(self.absent(column), "")


class Categories(NamedTuple):
    codes: Integers  # for each row, its place in `names`
    names: list[str]  # sorted; "" stands for the missing cells, and comes first


@dataclass(frozen=True, eq=False)
class Column:
    """Cells as their different spellings, so that each is read only once."""

    cells: pl.Series
    text: pl.Series  # the spellings, without stray spaces
    rows: Integers  # for each row, its place in `text`
    verbatim: bool = False  # whether 250 and 250.0 are two names, as codes of diseases are

    @staticmethod
    def of(cells: pl.Series, *, verbatim: bool = False) -> Column:
        try:
            text = (cells.cast(pl.String) if cells.dtype != pl.Duration else cells.dt.to_string()).fill_null("")
        except pl.exceptions.PolarsError:
            raise InputError(
                f"column {cells.name!r} holds {cells.dtype}, neither numbers nor text: leave it out with --ignore"
            ) from None
        spellings = text.head(FIRST_ROWS).unique()
        if (places := text.cast(pl.Enum(spellings), strict=False)).has_nulls():
            spellings = spellings.append(text.filter(places.is_null()).unique())
            places = text.cast(pl.Enum(spellings))
        rows = places.to_physical().to_numpy().astype(np.int64)
        return Column(cells, spellings.str.replace_all(r"[\s\u200b]+", " ").str.strip_chars(), rows, verbatim)

    @cached_property
    def plain(self) -> pl.Series:
        """Wide letters and digits become ordinary ones, but 10³ does not become 103."""
        if self.text.str.len_bytes().equals(self.text.str.len_chars()):
            return self.text
        return self.text.str.replace_all(r"(\d)([\p{No}⁺⁻])", "$1^$2").str.normalize("NFKC")

    @cached_property
    def keys(self) -> pl.Series:
        key = self.plain.str.replace(r"(\w)\.$", "$1")
        key = key.zip_with(key.str.len_chars() <= CODE_LENGTH, key.str.to_lowercase())
        return key if self.verbatim else key.str.replace(AS_FLOAT, "$1")

    def respelled(self) -> list[int]:
        """Two rows that have one whole number in two spellings, if any do."""
        if not self.plain.str.contains(AS_FLOAT).any():
            return []
        spellings = pl.DataFrame({"key": self.keys, "typed": replace(self, verbatim=True).keys}).with_row_index()
        clashing = spellings.unique("typed").filter(pl.col("key").is_duplicated()).sort("key", "typed")
        return [int(np.argmax(self.rows == place)) for place in clashing["index"].head(2)]

    def where(self, spellings: pl.Series | NDArray[np.bool_]) -> Integers:
        """The rows that have one of the marked spellings."""
        return np.flatnonzero(np.asarray(spellings)[self.rows]) if spellings.any() else self.rows[:0]

    def categories(self, keys: pl.Series) -> Categories:
        """Each is named by its commonest spelling. Numbers sort by value."""
        key, counts = pl.col("key"), np.bincount(self.rows, minlength=len(keys))
        spellings = pl.DataFrame({"key": keys, "name": self.text.set(keys == "", ""), "count": counts})
        ordered = spellings.with_row_index().sort(
            key != "", key.cast(pl.Float64, strict=False), key, -pl.col("count"), "name", nulls_last=True
        )
        first = ordered["key"].ne_missing(ordered["key"].shift())
        codes = np.empty(len(keys), np.int64)
        codes[ordered["index"].to_numpy()] = first.to_numpy().cumsum() - 1
        return Categories(codes[self.rows], ordered["name"].filter(first).to_list())
