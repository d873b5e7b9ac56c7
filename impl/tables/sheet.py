"""A table's cells by column name, with the place of each row for messages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from unicodedata import normalize

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.rounds import Integers
from pacproof.text import counted

# A table at these limits takes a few GB to encode, and a few tenths of a second a round.
MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000
# Each column costs a few milliseconds, however short it is.
MAX_COLUMNS = 10_000
NO_HEADER = "If the file has no header, add --no-header and give columns by number, from 1."


@dataclass(frozen=True)
class Sheet:
    columns: Mapping[str, pl.Series]
    places: Integers  # each row's line in a text file, or else its number, counted from 1
    repeated: Mapping[str, list[str]] = field(default_factory=dict)  # "x" in the header twice is "x (1)" and "x (2)"
    notes: Sequence[str] = ()
    separator: str | None = None  # of a text file

    @staticmethod
    def of(names: Sequence[str], columns: Sequence[pl.Series]) -> Sheet:
        if len(lengths := {len(cells) for cells in columns}) > 1:
            raise InputError(f"the columns differ in length, from {min(lengths):,} to {max(lengths):,} rows")
        rows = max(lengths, default=0)
        require_size(rows, len(columns))
        names = [" ".join(name.split()) for name in names]
        counts = Counter(filter(None, names))
        repeated = {name: [f"{name} ({n + 1})" for n in range(count)] for name, count in counts.items() if count > 1}
        copies = {name: iter(own) for name, own in repeated.items()}
        names = [next(copies[name]) if name in copies else name for name in names]
        named = {name: cells.alias(name) for name, cells in zip(names, columns, strict=True) if name}
        if len(named) < counts.total():
            raise InputError(f"more than one column is named {listed(repeated)}: rename all but one")
        unnamed = sum(not name and cells.null_count() < rows for name, cells in zip(names, columns, strict=True))
        notes = [f"Left out: {counted(unnamed, 'column')} with no name."] if unnamed else []
        return Sheet(named, np.arange(1, rows + 1), repeated, notes)

    @property
    def unit(self) -> str:
        return "line" if self.separator else "row"

    def place(self, row: int | np.integer) -> str:
        return f"{self.unit} {self.places[row]}"

    def names_of(self, wanted: str) -> list[str]:
        """The columns that a name stands for: one, unless the header repeats it."""
        if wanted in self.columns:
            return [wanted]
        spellings = {plain_name(wanted), f"column {wanted}"}
        matches = [name for name in (*self.columns, *self.repeated) if plain_name(name) in spellings]
        if wanted in matches or len(matches) == 1:
            return self.repeated.get(wanted if wanted in matches else matches[0], matches)
        if matches:
            raise InputError(f"{wanted!r} could be any of the columns {listed(matches)}: spell it as the table does")
        hint = f" {NO_HEADER}" if self.separator and "column_1" not in self.columns else ""
        if not wanted.startswith("column_") and (nearest := get_close_matches(wanted, list(self.columns), n=1)):
            hint = f" Did you mean {nearest[0]!r}?{hint}"
        raise InputError(f"there is no column {wanted!r}: the table has {listed(self.columns, 20)}.{hint}")

    def agree(self, names: Sequence[str]) -> bool:
        return all(self.columns[name].equals(self.columns[names[0]]) for name in names[1:])

    def cells(self, wanted: str) -> pl.Series:
        names = self.names_of(wanted)
        if not self.agree(names):
            raise InputError(f"the columns named {wanted!r} differ: rename one, or ask for one of {listed(names)}")
        return self.columns[names[0]] if len(names) == 1 else self.columns[names[0]].alias(wanted)

    def only(self, keep: NDArray[np.bool_]) -> Sheet:
        if keep.all():
            return self
        mask = pl.Series(keep)
        columns = {name: cells.filter(mask) for name, cells in self.columns.items()}
        return replace(self, columns=columns, places=self.places[keep])


def plain_name(name: str) -> str:
    return " ".join(normalize("NFKC", name).replace("_", " ").casefold().split())


def listed(values: Iterable[object], most: int = 6) -> str:
    """Users' text for a message: quoted, so that no control character gets through, and cut short."""
    items = list(values)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(f"{item!r:.60}" for item in items[:most]) + more


def require_size(rows: int, columns: int) -> None:
    for count, most, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(f"the table has more than the limit of {most:,} {unit}: use a part of it")
