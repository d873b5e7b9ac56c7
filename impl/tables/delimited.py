"""From a CSV file, or one like it, to named columns of text."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.rounds import Integers
from pacproof.impl.tables.sheet import MAX_COLUMNS, MAX_ROWS, NO_HEADER, Sheet, plain_name, require_size
from pacproof.text import counted

# The header is looked for this far down, below any titles and comments.
MAX_TITLE_LINES = 100
# Splitting a line takes some twenty times its length in memory.
MAX_LINE = 10_000_000
# A second header is known in another order too, up to this many columns.
REORDERED_NAMES = 50
# Bytes are counted in blocks that fit the processor's cache.
BLOCK = 2**18
CR, LF = b"\r\n"
# Those that are the least likely to stand inside a cell come first.
SEPARATORS = "\t;|, "


@dataclass(frozen=True)
class Layout:
    encoding: str = "utf-8"
    separator: str | None = None
    skip: int = 0  # lines at the top that are no part of the table
    no_header: bool = False

    def __post_init__(self) -> None:
        if self.separator not in (None, *SEPARATORS):
            raise InputError(f"the separator is {self.separator!r}: it must be ',', ';', '|', a tab or a space")
        if not 0 <= self.skip <= MAX_ROWS:
            raise InputError(f"cannot skip {self.skip} lines: give a number from 0 to {MAX_ROWS:,}")


class _Top(NamedTuple):
    """The header, or the first row of a table that has none."""

    start: int  # the count of lines above it
    end: int
    separator: str
    cells: list[str]


def read_delimited(stream: BinaryIO, wanted: Sequence[str], layout: Layout) -> Sheet:
    head = _lines(stream, layout.encoding, layout.skip + MAX_TITLE_LINES)
    top = _top(head, () if layout.no_header else wanted, layout)
    if not layout.no_header:
        _require_names(top, wanted)
    titles = _count_titles(head, top, layout)
    start, width = top.start if layout.no_header else top.end, len(top.cells)
    count, plain = _count_lines(stream)
    require_size(count - start, width)  # before each line becomes an object
    frame = _tidy_rows(stream, start, top, count - start) if plain and layout.encoding == "utf-8" else None
    if frame is None:
        frame, lines = _untidy_rows(_lines(stream, layout.encoding), start, top)
    else:
        lines = np.arange(len(frame)) + start + 1
    names = [f"column_{n + 1}" for n in range(width)] if layout.no_header else top.cells
    sheet = Sheet.of(names, frame.get_columns())
    notes = [f"Left out: {counted(titles, 'line')} of text above line {top.start + 1}."] if titles else []
    sheet = replace(sheet, places=lines, separator=top.separator, notes=[*notes, *sheet.notes])
    sheet = sheet.only(_filled_rows(frame, lines, names))
    if not len(sheet.places):
        raise InputError("it has a header, but no rows")
    return sheet


def _lines(stream: BinaryIO, encoding: str, most: int | None = None) -> list[str]:
    remedy = "save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16"
    try:
        stream.seek(0)
        text = io.TextIOWrapper(stream, encoding)
        lines = list(islice(text, most))
        text.detach()
    except LookupError:
        raise InputError(f"there is no text encoding {encoding!r}: {remedy}") from None
    except UnicodeError:
        stream.seek(0)
        line = stream.read().decode(encoding, "replace").partition("\ufffd")[0].count("\n") + 1
        raise InputError(f"line {line} is not {encoding} text: {remedy}") from None
    if line := next((number for number, each in enumerate(lines, 1) if len(each) > MAX_LINE), 0):
        raise InputError(f"line {line} is longer than the limit of {MAX_LINE:,} characters: leave some columns out")
    if line := next((number for number, each in enumerate(lines, 1) if "\0" in each), 0):
        raise InputError(f"line {line} holds NUL bytes, so it is not {encoding} text: {remedy}")
    return [each.removeprefix("\ufeff") for each in lines]


def _top(lines: Sequence[str], wanted: Sequence[str], layout: Layout) -> _Top:
    """The first line that names the most wanted columns. One with a row of its own width below goes before a title."""
    plain, filled = set(map(plain_name, wanted)), [n for n in range(layout.skip, len(lines)) if lines[n].strip()]
    found: dict[tuple[int, bool, bool], _Top] = {}
    for start, separator in product(filled, layout.separator or SEPARATORS):
        if separator != " " and lines[start].count(separator) > 2 * MAX_COLUMNS:  # too many to lie inside quotes
            require_size(0, lines[start].count(separator))
        cells, end = _cells(lines, start, separator)
        below = next((_cells(lines, n, separator)[0] for n in filled if n >= end), cells)
        if cells and any(map(str.strip, cells)):
            fits = sum(bool(cell.strip()) for cell in cells) > 1 and len(below or ()) == len(cells)
            score = len(plain.intersection(map(plain_name, cells))), fits, separator != " "
            found.setdefault(score, _Top(start, end, separator, cells))
            if score == (len(plain), True, True):
                break
    if not found:
        raise InputError(f"its first {MAX_TITLE_LINES} lines hold no header" if filled else "it is empty")
    return found[max(found)]


def _require_names(top: _Top, wanted: Sequence[str]) -> None:
    """A row may hold the numbers of the wanted columns by chance. A header that numbers its columns counts upwards."""
    numbers = [float(cell) for cell in top.cells if cell.strip().isdecimal()]
    by_number = len(wanted) > 1 and all(each.isdecimal() and float(each) <= len(top.cells) for each in wanted)
    if by_number and (np.diff(numbers) != 1).any():
        raise InputError(f"line {top.start + 1} looks like a row, and not like a header. {NO_HEADER}")


def _count_titles(lines: Sequence[str], top: _Top, layout: Layout) -> int:
    """The lines of text above the table. Any that may be rows are refused."""
    titles, rows = 0, []
    for number in range(layout.skip, top.start):
        cells = _cells(lines, number, top.separator)[0] or [lines[number]]
        filled = [cell.strip() for cell in cells if cell.strip()]
        titles += bool(filled)
        wide = len(filled) > 2 and 0 <= len(top.cells) - len(cells) + 1 <= 2
        if (wide or (layout.no_header and len(filled) > 1)) and not filled[0].startswith("#"):
            rows.append(number + 1)
            if len(rows) > 1 or layout.no_header or any(cell.replace(".", "").isdigit() for cell in filled):
                raise InputError(
                    f"line {rows[0]} looks like a row, but the table starts on line {top.start + 1}: correct it, or "
                    f"leave out what is above with --skip {top.start}. {'' if layout.no_header else NO_HEADER}".strip()
                )
    return titles


def _blocks(stream: BinaryIO, start: int = 0) -> Iterator[tuple[bytes, NDArray[np.uint8]]]:
    """Whole lines, from line `start` on."""
    stream.seek(0)
    for _ in range(start):
        stream.readline()
    while block := stream.read(BLOCK) + stream.readline():
        block += b"" if block.endswith(b"\n") else b"\n"
        yield block, np.frombuffer(block, np.uint8)


def _count_lines(stream: BinaryIO) -> tuple[int, bool]:
    """And whether they are free of what polars would misread: a NUL, a lone CR, or a space before a quote."""
    count, plain = 0, True
    for block, data in _blocks(stream):
        ends, returns = data == LF, data == CR if b"\r" in block else np.zeros(1, bool)
        count += int(max(np.count_nonzero(ends), np.count_nonzero(returns)))
        lone_return = (returns[:-1] > ends[1 : len(returns)]).any()
        spaced_quote = b'"' in block and ((data[:-1] == ord(" ")) & (data[1:] == ord('"'))).any()
        plain &= not (lone_return or spaced_quote or b"\0" in block)
    return count, plain


def _tidy_rows(stream: BinaryIO, start: int, top: _Top, count: int) -> pl.DataFrame | None:
    """What polars reads, if each line is empty or one whole row. It would fill a short row, and names no line."""
    width, separator = len(top.cells), top.separator
    if separator == " ":
        return None
    try:
        stream.seek(0)
        frame = pl.read_csv(stream, has_header=False, separator=separator, skip_lines=start, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None
    if frame.shape != (count, width):
        return None
    if not frame[:, -1].has_nulls():  # a short row has no last cell
        return frame
    surplus, quoted = 0, False
    for block, data in _blocks(stream, start):
        ends = np.flatnonzero(data == LF)
        rows = np.count_nonzero(np.diff(ends, prepend=-1) > 1 + (data[ends - 1] == CR))
        surplus += int(np.count_nonzero(data == ord(separator)) - rows * (width - 1))
        quoted |= b'"' in block
    inside = pl.all().str.count_matches(separator, literal=True).sum()
    return frame if surplus == (sum(frame.select(inside).row(0)) if quoted else 0) else None


def _untidy_rows(lines: Sequence[str], start: int, top: _Top) -> tuple[pl.DataFrame, Integers]:
    """The rows, and the line on which each starts. Each is checked, and written again as polars needs it."""
    separator, width = top.separator, len(top.cells)
    numbers, records, whole = [], [separator.join("x" * width) + "\n"], False
    while start < len(lines):
        line, end = " ".join(lines[start].split()) + "\n" if separator == " " else lines[start], start + 1
        if '"' in line or line.count(separator) != width - 1:
            cells, end = _cells(lines, start, separator)
            if cells is None:
                remedy = "close each quoted cell, and double each quote inside it"
                raise InputError(f"the row on line {start + 1} cannot be split into cells: {remedy}")
            # A lone cell is a footnote, and is counted among the rows with no label, unless it may be a row itself.
            footnote = whole and width - 1 not in map(line.count, SEPARATORS.strip(" "))
            if len(cells) != width and any(map(str.strip, cells[width if len(cells) > width else footnote :])):
                raise InputError(
                    f"line {start + 1} has {counted(len(cells), 'cell')}, but line {top.start + 1} has {width}: give "
                    f"every row a cell for each column, and put a cell that holds {separator!r} in quotes. If the "
                    "table starts lower down, or is split by something else, say so with --skip or --separator"
                )
            cells = [*cells, *[""] * width][:width]
            line = separator.join([cell and '"' + cell.replace('"', '""') + '"' for cell in cells]) + "\n"
        if line.strip():
            whole = True
            numbers.append(start + 1)
            records.append(line)
        start = end
    frame = pl.read_csv("".join(records).encode(), has_header=False, separator=separator, infer_schema=False)
    return frame[1:], np.array(numbers, np.int64)


def _cells(lines: Sequence[str], start: int, separator: str) -> tuple[list[str] | None, int]:
    """The row that starts here, unless its quotes are broken, and where the next one starts."""
    rest = (lines[n].strip() if separator == " " else lines[n] for n in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), start + reader.line_num
    except csv.Error:
        return None, start + 1


def _filled_rows(frame: pl.DataFrame, lines: Integers, names: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each row holds anything. One that holds the header's names starts a second table, and is refused."""
    rows, named = np.arange(len(frame)), np.zeros(len(frame), np.int64)
    for name, column in zip(names, frame, strict=True):
        if len(rows):
            cells = column if len(rows) == len(frame) else column.gather(rows)
            known = "|".join(pl.escape_regex(each.strip()) for each in (name, *names[:REORDERED_NAMES]))
            alike = cells.str.contains(rf'(?i)^[\s\ufeff"]*({known}|)[\s"]*$').fill_null(True)
            filled = cells.filter(alike).str.contains(r"\S").fill_null(False)
            rows, named = rows[alike.to_numpy()], named[alike.to_numpy()] + filled.to_numpy()
    if len(again := rows[named >= max(2, sum(bool(name.strip()) for name in names))]):
        raise InputError(
            f"line {lines[again[0]]} is a second header: remove it, and give all rows one order of columns"
        )
    filled_rows = np.ones(len(frame), bool)
    filled_rows[rows[named == 0]] = False
    return filled_rows
