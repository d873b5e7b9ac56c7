"""From a file, a data frame or an array to named columns. What their cells mean is settled in cells.py."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, product
from os import PathLike
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl

from pacproof.errors import InputError
from pacproof.impl.rounds import Integers

# A table at these limits takes a few GB to encode, and a few tenths of a second a round.
MAX_BYTES = 2**29
MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000
# Each column costs a few milliseconds, however short it is.
MAX_COLUMNS = 10_000
# The header is looked for this far down, below any titles and comments.
MAX_TITLE_LINES = 100
SEPARATORS = ",\t;|"
OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or an archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x1f\x8b": "compressed",
}


@dataclass(frozen=True)
class Sheet:
    columns: Mapping[str, pl.Series]
    places: Integers  # each row's line in a text file, or else its number, counted from 1
    unit: str = "row"
    unnamed: int = 0  # columns left out because they have no name

    def name_of(self, wanted: str) -> str:
        """A column's name as the table spells it."""
        if wanted in self.columns:
            return wanted
        matches = [name for name in self.columns if _plain(name) == _plain(wanted)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"{wanted!r} could be any of the columns {listed(matches)}: spell it as the table does")
        nearest = get_close_matches(wanted, list(self.columns), n=1)
        hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
        raise InputError(f"there is no column {wanted!r}: the header has {listed(self.columns, 20)}.{hint}")

    def place(self, row: int) -> str:
        return f"{self.unit} {self.places[row]}"

    def only(self, keep: np.ndarray[Any, np.dtype[np.bool_]]) -> Sheet:
        mask = pl.Series(keep)
        columns = {name: cells.filter(mask) for name, cells in self.columns.items()}
        return Sheet(columns, self.places[keep], self.unit, self.unnamed)


def listed(values: Iterable[object], most: int = 6) -> str:
    """Users' text for a message: quoted, so that no control character gets through, and cut short."""
    items = list(values)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(f"{item!r:.60}" for item in items[:most]) + more


def read_sheet(data: Any, wanted: Sequence[str], encoding: str = "utf-8") -> Sheet:
    """`data` is a path, a polars or pandas frame, a dict of columns, a list of dicts, or an array.

    An array's columns are x0, x1 and so on. In a text file, the header is the line that names the `wanted` columns.
    """
    if isinstance(data, str | PathLike):
        return _read_file(Path(data), wanted, encoding)
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        return _sheet(data.columns, data.get_columns())
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        data = {name: [row.get(name) for row in data] for name in dict.fromkeys(chain(*data))}
    if hasattr(data, "items") and getattr(data, "ndim", 2) == 2:
        pairs = list(data.items())
        return _sheet([str(name) for name, _ in pairs], [as_cells(cells, f"column {name!r}") for name, cells in pairs])
    array = data if isinstance(data, np.ndarray) else np.asarray(data, object)
    if array.ndim != 2:
        raise InputError(
            f"a {type(data).__name__} of shape {array.shape} is not a table: give a file's path, a data frame, "
            "a dict of columns, or an array of shape (rows, features)"
        )
    _require_size(*array.shape)
    return _sheet([f"x{j}" for j in range(array.shape[1])], [as_cells(cells, "a column") for cells in array.T])


def as_cells(values: Any, name: str) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    array = np.asarray(values) if hasattr(values, "dtype") else np.asarray(values, object)
    if array.shape[1:] == (1,):
        return as_cells(values.squeeze(axis=1) if hasattr(values, "squeeze") else array[:, 0], name)
    if array.ndim != 1:
        raise InputError(f"{name} has shape {array.shape}: it must hold one value for each row")
    if array.dtype.kind in "biuf":
        return pl.Series(array.astype(float) if array.dtype.kind == "f" else array)
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in array.tolist()]
    if hasattr(values, "isna"):
        cells = [None if absent else cell for cell, absent in zip(cells, values.isna(), strict=True)]
    if {type(cell) for cell in cells} - {type(None)} in ({bool}, {int}, {float}):
        with suppress(OverflowError):  # a huge whole number is read from its digits
            return pl.Series(cells)
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def _plain(name: str) -> str:
    return " ".join(normalize("NFKC", name).replace("_", " ").casefold().split())


def _sheet(names: Sequence[str], columns: Sequence[pl.Series], lines: Integers | None = None) -> Sheet:
    if len(lengths := {len(cells) for cells in columns}) > 1:
        raise InputError(f"the columns differ in length, from {min(lengths):,} to {max(lengths):,} rows")
    rows = max(lengths, default=0)
    _require_size(rows, len(columns))
    names = [" ".join(name.split()) for name in names]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"more than one column is named {listed(repeated)}: rename all but one")
    unnamed = sum(not name and cells.null_count() < rows for name, cells in zip(names, columns, strict=True))
    named = {name: cells.alias(name) for name, cells in zip(names, columns, strict=True) if name}
    return (
        Sheet(named, np.arange(1, rows + 1), "row", unnamed) if lines is None else Sheet(named, lines, "line", unnamed)
    )


def _require_size(rows: int, columns: int) -> None:
    for count, most, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(f"the table has more than the limit of {most:,} {unit}: use a part of it")


def _read_file(path: Path, wanted: Sequence[str], encoding: str) -> Sheet:
    try:
        with path.open("rb") as stream:  # polars would take a name for a pattern or an address
            content = b"" if (large := path.stat().st_size > MAX_BYTES) else stream.read(MAX_BYTES + 1)
        if large or len(content) > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES >> 20} MB: use a part of it")
        if content.startswith(b"PAR1"):
            return _read_parquet(content)
        for start, kind in OTHER_FORMATS.items():
            if content.startswith(start):
                raise InputError(f"it is {kind}: save the table as CSV, TSV or Parquet")
        return _read_text(_decoded(content, encoding), wanted)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (InputError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"cannot read {path}: {str(error).partition(chr(10))[0]}") from None


def _read_parquet(content: bytes) -> Sheet:
    scan = pl.scan_parquet(io.BytesIO(content))
    _require_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))  # from its footer alone
    frame = scan.collect()
    names = ["" if name.startswith("__index_level_") else name for name in frame.columns]  # pandas's unnamed index
    return _sheet(names, frame.get_columns())


def _decoded(content: bytes, encoding: str) -> str:
    remedy = "save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16"
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except LookupError:
        raise InputError(f"there is no text encoding {encoding!r}: {remedy}") from None
    except UnicodeError as error:
        raise InputError(f"it is not {encoding} text ({error}): {remedy}") from None
    if "\0" in text:
        raise InputError(f"it holds NUL bytes, so it is not {encoding} text: {remedy}")
    return text.removeprefix("\ufeff")


def _read_text(text: str, wanted: Sequence[str]) -> Sheet:
    _require_size(text.count("\n") - MAX_TITLE_LINES, 0)  # before each line becomes an object
    lines = text.split("\n")
    start, separator, names = _header(lines[:MAX_TITLE_LINES], wanted)
    _require_size(len(lines) - start - 1, len(names))
    numbers, records = _records(lines, start, separator, len(names))
    if not records:
        raise InputError("it has a header, but no rows")
    body = "\n".join([separator.join("x" * len(names)), *records])  # the first record sets the count of columns
    frame = pl.read_csv(
        body.encode(), has_header=False, separator=separator, infer_schema=False, truncate_ragged_lines=True
    )
    return _sheet(names, frame[1:].get_columns(), np.array(numbers))


def _header(lines: Sequence[str], wanted: Sequence[str]) -> tuple[int, str, list[str]]:
    """The count of lines above the first row, the separator and the names.

    Of the lines that name the most wanted columns, the header is the first that has the most cells.
    """
    plain = set(map(_plain, wanted))
    best: tuple[tuple[int, int], int, str, list[str]] | None = None
    for start, separator in product(range(len(lines)), SEPARATORS):
        if lines[start].count(separator) > 2 * MAX_COLUMNS:  # too many to lie inside quotes
            _require_size(0, lines[start].count(separator))
        try:
            names, length = _cells(lines, start, separator)
        except InputError:
            continue
        score = len(plain.intersection(map(_plain, names))), sum(bool(name.strip()) for name in names)
        if score[1] and (best is None or score > best[0]):
            best = score, start + length, separator, names
    if best is None:
        raise InputError(f"its first {MAX_TITLE_LINES} lines hold no header" if any(lines) else "it is empty")
    return best[1:]


def _records(lines: Sequence[str], header: int, separator: str, width: int) -> tuple[list[int], list[str]]:
    """The rows below the header that are not blank, and the line on which each starts.

    polars fills a short row with missing cells, names no line, and loses count at a quote inside a cell. So a row of
    the wrong width is refused here, and a row with quotes is written again in the standard way.
    """
    numbers, records, start, blank = [], [], header, f'{separator}" \t\n'
    while start < len(lines):
        line, length = lines[start], 1
        if '"' in line or line.count(separator) != width - 1:
            cells, length = _cells(lines, start, separator)
            if len(cells) != width and any(cell.strip() for cell in cells[width if len(cells) > width else 1 :]):
                raise InputError(
                    f"line {start + 1} has {len(cells)} cells, but the header on line {header} has {width}: "
                    f"give every row a cell for each column, and put a cell that holds {separator!r} in quotes"
                )
            line = separator.join([cell and '"' + cell.replace('"', '""') + '"' for cell in cells])
        if line.strip(blank):
            numbers.append(start + 1)
            records.append(line)
        start += length
    return numbers, records


def _cells(lines: Sequence[str], start: int, separator: str) -> tuple[list[str], int]:
    """The row that starts here, and how many lines it takes."""
    rest = (lines[number] + "\n" for number in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        remedy = "close each quoted cell, and double each quote inside it"
        raise InputError(f"the row on line {start + 1} cannot be split into cells ({error}): {remedy}") from None
