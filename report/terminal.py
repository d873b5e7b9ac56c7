"""A report as lines of text: the verdict, whatever did not hold, then the tables and notes."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from textwrap import wrap

from rich.cells import cell_len
from typer import style

from pacproof.results import Report, Result, Status, Table
from pacproof.text import one_line, visible

# More rows than this push the verdict off a screen.
MAX_ROWS = 12
# After more lines of statements than this, the verdict is given again.
SCREENFUL = 40
# A column is not squeezed below this; on a screen too narrow for that, the terminal folds the lines.
LEAST_COLUMN = 12

COLOURS = {Status.HOLDS: "green", Status.FAILS: "red", Status.UNDECIDED: "yellow", Status.NOTED: "cyan"}
_ORDER = (Status.FAILS, Status.UNDECIDED, Status.NOTED, Status.HOLDS)
_GAP = "  "
_NUMBER = re.compile(r"[-−+]?[\d.,/]*(e[-+]?\d+)?[%×]?")


@dataclass(frozen=True)
class Screen:
    """Where the lines go. Without a width they are plain: no colour, and no wrapping."""

    width: int | None = None

    @staticmethod
    def attached() -> "Screen":
        plain = (
            os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not (sys.stdout and sys.stdout.isatty())
        )
        return Screen(None if plain else shutil.get_terminal_size().columns)

    def styled(self, text: str, status: Status | None = None) -> str:
        return style(text, fg=COLOURS[status] if status else None, bold=True) if self.width and text else text

    def wrapped(self, line: str, first: str = "", rest: str = "") -> list[str]:
        """A line that holds a command stays whole, so that it can be pasted."""
        if not self.width or "pacproof " in line or not line:
            return [(first + line).rstrip()]
        return wrap(
            line,
            self.width,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )


def terminal_text(report: Report, screen: Screen, verbose: bool | None = None) -> str:
    """`verbose` is None for a command that has no --verbose, whose tables are then never cut."""
    headline = [line for each in visible(report.headline).splitlines() for line in screen.wrapped(each)]
    blocks = [
        [screen.styled(line, report.status) for line in headline],
        list(_items([item for item in report.results if verbose or item.status is not Status.HOLDS], screen, verbose)),
        *(list(_indented(statement, screen, "")) for statement in report.statements if not verbose),
        *(list(_table(table, screen, MAX_ROWS if verbose is False else None)) for table in report.tables if table.rows),
        [
            line
            for note in report.notes
            for each in visible(note).splitlines()
            for line in screen.wrapped(each, "", _GAP)
        ],
    ]
    if report.statements and sum(map(len, blocks)) > SCREENFUL:
        blocks.append(blocks[0])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _items(items: Sequence[Result], screen: Screen, verbose: bool | None) -> Iterator[str]:
    """The worst first, and causes before what follows from them. Items that say the same share an entry."""
    entries: dict[tuple[Status, str, str], list[str]] = {}
    for item in sorted(items, key=lambda item: (_ORDER.index(item.status), not item.detail)):
        detail = "\n".join(filter(None, (item.detail, item.statement if verbose else "")))
        entries.setdefault((item.status, item.summary, detail), []).append(item.name)
    margin = max((len(item.status) for item in items), default=0)
    indent = " " * margin + _GAP
    for (status, summary, detail), names in entries.items():
        title = one_line(f"{'; '.join(names)}: {summary}" if summary else "; ".join(names))
        first, *rest = screen.wrapped(title, indent, indent)
        yield screen.styled(status, status) + first[len(status) :]
        yield from rest
        yield from _indented(detail, screen, indent + _GAP)


def _indented(text: str, screen: Screen, indent: str) -> Iterator[str]:
    for line in visible(text).expandtabs().splitlines():
        own = " " * (len(line) - len(line.lstrip()))
        yield from screen.wrapped(line, indent, indent + own + _GAP)


def numeric_columns(table: Table) -> list[bool]:
    """Which columns hold only numbers, and so are set flush right."""
    return [all(map(_NUMBER.fullmatch, column)) for column in zip(*table.rows, strict=True)]


def _table(table: Table, screen: Screen, most: int | None) -> Iterator[str]:
    shown = table.rows if most is None or len(table.rows) <= most + 1 else table.rows[:most]
    rows = [[one_line(cell) for cell in row] for row in (table.header, *shown)]
    widths = _fitted([max(map(cell_len, column)) for column in zip(*rows, strict=True)], screen.width)
    numeric = numeric_columns(table)
    if table.title:
        yield from map(screen.styled, screen.wrapped(one_line(table.title)))
    for number, row in enumerate(rows):
        cells = [
            [cell] if cell_len(cell) <= width else wrap(cell, width) for cell, width in zip(row, widths, strict=True)
        ]
        for pieces in zip_longest(*cells, fillvalue=""):
            line = _GAP.join(map(_padded, pieces, widths, numeric)).rstrip()
            yield line if number else screen.styled(line)
    if hidden := len(table.rows) - len(shown):
        yield f"and {hidden:,} more rows: --verbose lists them"


def _fitted(widths: list[int], room: int | None) -> list[int]:
    """Narrow the widest columns, all to the same width, until the table fits."""
    if room is None:
        return widths
    room -= len(_GAP) * (len(widths) - 1)
    caps = range(min(max(widths), room), LEAST_COLUMN, -1)
    cap = next((cap for cap in caps if sum(min(width, cap) for width in widths) <= room), LEAST_COLUMN)
    return [min(width, cap) for width in widths]


def _padded(cell: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(cell))
    return padding + cell if right else cell + padding
