"""Elements. A plain `str` is always text, so users' names cannot become markup by an oversight."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from pacproof.report.terminal import numeric_columns
from pacproof.results import Status, Table
from pacproof.text import visible

# Nobody reads more than this in one place, and a learner's error message can be megabytes.
MAX_TEXT = 4000
# The bytes that one table or list may take of a page of 2 MB: some hundreds of rows.
LIST_BYTES = 80_000

# Each verdict has a sign as well as a colour.
SIGNS = {Status.HOLDS: "✓", Status.FAILS: "✗", Status.UNDECIDED: "?", Status.NOTED: "◇"}


class Markup(str):
    """Finished HTML, SVG or MathML."""


Content: TypeAlias = str | Iterable["Content"] | None


def joined(*content: Content) -> Markup:
    return Markup("".join(map(_piece, content)))


def _piece(content: Content) -> str:
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        return escape(visible(content[:MAX_TEXT]) + "…" * (len(content) > MAX_TEXT), quote=False)
    return joined(*content) if content else ""


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """`name` may carry classes, as in "p.note". An attribute's `_` is written `-`; None and False leave it out."""
    name, *classes = name.split(".")
    given = {"class": " ".join(classes) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{_value(value)}"'
        for key, value in given.items()
        if value is not None and value is not False
    )
    return Markup(f"<{name}{written}>{joined(*content)}</{name}>")


def _value(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else "" if value is True else escape(visible(str(value)))


def badge(status: Status, word: str = "") -> Markup:
    return tag(f"span.badge.{status}", f"{SIGNS[status]} {word or status}")


def section(title: str, *content: Content) -> Markup:
    return tag("section", tag("h2", title), *content, id=anchor(title))


def anchor(title: str) -> str:
    return "-".join(title.lower().split())


def folded(summary: Content, *content: Content, open: bool = False) -> Markup:
    return tag("details", tag("summary", summary), *content, open=open)


def facts(*pairs: tuple[str, Content]) -> Markup:
    return tag("dl", ((tag("dt", name), tag("dd", value)) for name, value in pairs if value))


def table(source: Table) -> Markup:
    kinds = [".number" * numeric for numeric in numeric_columns(source)]

    def row(cell: str, texts: Iterable[str]) -> Markup:
        return tag("tr", (tag(cell + kind, text) for text, kind in zip(texts, kinds, strict=True)))

    caption = tag("caption", source.title) if source.title else None
    rows = fitting(row("td", each) for each in source.rows)
    whole = tag("table", caption, tag("thead", row("th", source.header)), tag("tbody", rows))
    return joined(tag("div.scroll", whole), left_out(len(source.rows) - len(rows), "rows"))


def fitting(pieces: Iterable[Markup], room: int = LIST_BYTES) -> list[Markup]:
    """The first pieces, as many as fit in so many bytes."""
    kept = []
    for piece in pieces:
        if (room := room - len(piece.encode())) < 0:
            break
        kept.append(piece)
    return kept


def left_out(count: int, noun: str) -> Markup | None:
    return tag("p.note", f"To keep the page small, {count:,} more {noun} are left to --json.") if count else None
