"""A report as one page: the verdict, what failed, the exhibits, and then all that was checked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from pacproof.report.html.markup import Markup, anchor, badge, fitting, folded, joined, left_out, section, table, tag
from pacproof.results import Report, Result, Status

VERSION = 1
# Should anything ever slip through unescaped, the browser still runs no script and fetches nothing.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
# With more groups of checks than this, each starts folded.
OPEN_GROUPS = 3

_HEAD = (
    f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    f'<meta name="pacproof-report-version" content="{VERSION}"><link rel="icon" href="data:,">'
)


def page(report: Report) -> str:
    style = Markup(files(__package__).joinpath("page.css").read_text("utf-8"))
    head = tag("head", Markup(_HEAD), tag("title", f"pacproof {report.command}: {report.status}"), tag("style", style))
    return "<!doctype html>\n" + tag("html", head, tag("body", body(report)), lang="en")


def body(report: Report) -> Markup:
    sections = [each for each in _sections(report) if each]
    titles = [title for each in sections for title in re.findall("<h2>(.*?)</h2>", each)]
    seed = "" if report.seed is None else f" · seed {report.seed}"
    header = tag(
        f"header.{report.status}",
        tag("p.note", badge(report.status), f" pacproof {report.command}{seed}"),
        tag("h1", report.headline),
        tag("nav", (tag("a", title, href=f"#{anchor(title)}") for title in titles)),
    )
    footer = tag("footer.note", f"pacproof {version('pacproof')} · exit status {report.exit:d}")
    return joined(header, tag("main", sections), footer)


def _sections(report: Report) -> Iterator[Markup | None]:
    # By the name of the class, so that the page of a run need not load the prover, nor that of a proof NumPy.
    exhibits: dict[str, list[Any]] = defaultdict(list)
    for exhibit in report.exhibits:
        exhibits[type(exhibit).__name__].append(exhibit)
    view = None
    if exhibits["Proof"]:
        from pacproof.report.html.lemmas import ProofView

        view = ProofView(exhibits["Proof"][0])
    items = [item for item in report.results if not (view and item.group in ("proof", "errata"))]

    yield view.failures() if view else None
    if exhibits["Finding"]:
        from pacproof.report.html.audit import audit_section

        yield audit_section(exhibits["Finding"])
    yield _findings([item for item in items if item.status in (Status.FAILS, Status.UNDECIDED)])
    if exhibits["Curves"]:
        from pacproof.report.html.audit import bounds_section

        yield bounds_section(exhibits["Curves"])
    runs = [(each.run, list(each.pooled_errors.values())) for each in exhibits["TableRun"]]
    for run, pooled in runs or [(each, []) for each in exhibits["Run"]]:
        from pacproof.report.html.run import run_section

        yield run_section(run, pooled)
    if view and exhibits["CheckedErratum"]:
        from pacproof.report.html.errata import errata_section

        yield _summary(report)
        yield errata_section(view, exhibits["CheckedErratum"])
        yield view.graph()
    else:
        yield view.graph() if view else None
        yield _summary(report)
    yield _checks([item for item in items if item.status in (Status.HOLDS, Status.NOTED)])
    yield view.lemmas() if view else None


def _findings(items: Sequence[Result]) -> Markup | None:
    def card(item: Result) -> Markup:
        title = tag("h3", item.name, " ", badge(item.status))
        return tag(f"article.{item.status}", title, tag("p", item.summary), _detail(item))

    cards = fitting(map(card, sorted(items, key=lambda item: item.status is not Status.FAILS)))
    return section("Findings", cards, left_out(len(items) - len(cards), "findings")) if items else None


def _detail(item: Result) -> Markup | None:
    text = "\n".join(filter(None, (item.detail, item.statement)))
    return tag("pre", text) if text else None


def _summary(report: Report) -> Markup | None:
    content = joined((table(each) for each in report.tables if each.rows), (tag("p.note", n) for n in report.notes))
    return section("Summary", content) if content else None


def _checks(items: Sequence[Result]) -> Markup | None:
    def entry(item: Result) -> Markup:
        return tag("li", badge(item.status), " ", tag("b", item.name), tag("span.why", item.summary), _detail(item))

    lines = fitting(map(entry, items))
    groups: dict[str, list[Markup]] = defaultdict(list)
    for item, line in zip(items, lines, strict=False):
        groups[item.group].append(line)
    lists = (
        folded(f"{group}: {len(own)}", tag("ul.checks", own), open=len(groups) <= OPEN_GROUPS)
        for group, own in groups.items()
    )
    return section("Checks", lists, left_out(len(items) - len(lines), "checks")) if items else None
