"""The proof as a graph from lemmas to theorems."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from textwrap import wrap

from pacproof.prover.lemma import Lemma
from pacproof.prover.proof import Standing
from pacproof.prover.results.proofs import STATUS
from pacproof.report.html.layers import Layout, Place, layered
from pacproof.report.html.markup import SIGNS, Markup, badge, tag
from pacproof.results import Status

# Beyond this a graph is a tangle, and the list of lemmas serves better.
MAX_NODES = 120

WIDTH, HEIGHT, GAP, MARGIN = 140, 34, 48, 4
LETTERS = 16  # on a line of a node's label

_MEANINGS = {
    Standing.PROVED: "every step is proved",
    Standing.TRUSTED: "cited from elsewhere",
    Standing.BROKEN: "has a refuted step, or rests on one",
    Standing.UNKNOWN: "has an undecided step, or rests on one",
}


def graph(standings: Mapping[Lemma, Standing], anchors: Mapping[Lemma, str]) -> Markup:
    """`standings` has each lemma after those that it cites."""
    if len(standings) > MAX_NODES:
        return tag("p.note", f"A graph is drawn for up to {MAX_NODES} lemmas, and this proof has {len(standings):,}.")
    lemmas = list(standings)
    layout = layered([[lemmas.index(cited) for cited in each.cites] for each in lemmas], HEIGHT + 10, 12)
    statuses = [STATUS[standing] for standing in standings.values()]
    edges = []
    for status in (Status.HOLDS, Status.UNDECIDED, Status.FAILS):  # a failure is drawn on top, as far as it spreads
        own = [
            e for e in layout.routes if (statuses[e[0]] if statuses[e[0]] is statuses[e[1]] else Status.HOLDS) is status
        ]
        edges.append(tag(f"path.edge.{status}", d=_path(layout, own)) if own else None)
    nodes = [_node(layout, number, each, standings[each], anchors[each]) for number, each in enumerate(lemmas)]
    width = _left(max(layout.columns)) + WIDTH + MARGIN
    height = round(max(layout.heights.values()) + HEIGHT / 2 + MARGIN)
    size = f"max-width:{width}px;min-width:{round(0.8 * width)}px"  # on a phone it scrolls, and stays legible
    picture = tag(
        "svg.graph", edges, nodes, viewBox=f"0 0 {width} {height}", style=size, aria_label="The proof's graph"
    )
    legend = [tag("span", badge(STATUS[s], s), f" {says}") for s, says in _MEANINGS.items() if s in standings.values()]
    caption = (
        "Each result rests on those to its left; a line that others imply is left out. Choose one to read its proof."
    )
    return tag("figure", tag("div.scroll", picture), tag("figcaption", tag("p.legend", legend), caption))


def _left(column: int) -> int:
    return MARGIN + column * (WIDTH + GAP)


def _path(layout: Layout, edges: Iterable[tuple[int, int]]) -> str:
    def curve(start: Place, end: Place) -> str:
        x, y, to = _left(start[1]) + WIDTH, round(layout.heights[start]), round(layout.heights[end])
        onward = f"h{WIDTH}" if start[0] == end[0] else ""
        return f"M{x} {y}C{x + GAP // 2} {y} {x + GAP // 2} {to} {x + GAP} {to}{onward}"

    return "".join(dict.fromkeys(curve(*link) for edge in edges for link in pairwise(layout.routes[edge])))


def _node(layout: Layout, number: int, lemma: Lemma, standing: Standing, anchor: str) -> Markup:
    status, column = STATUS[standing], layout.columns[number]
    x, y = _left(column), round(layout.heights[number, column])
    lines = wrap(lemma.name, LETTERS, max_lines=2, placeholder="…")
    return tag(
        f"a.node.{status}",
        tag("title", f"{lemma.name}: {standing}"),
        tag("path.near", d=_path(layout, (edge for edge in layout.routes if number in edge))),
        tag("rect", x=x, y=y - HEIGHT // 2, width=WIDTH, height=HEIGHT, rx=6),
        tag("text.sign", SIGNS[status], x=x + 7, y=y + 4),
        (tag("text", line, x=x + 22, y=y + 4 + 13 * (row - (len(lines) - 1) / 2)) for row, line in enumerate(lines)),
        href=f"#{anchor}",
    )
