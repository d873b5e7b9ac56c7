"""An audit: the round in which each departure was seen, and how near a run came to each bound."""

from collections.abc import Sequence

from pacproof.properties.audit import Finding
from pacproof.properties.collaborative.audit.evidence import RoundView
from pacproof.report.html.markup import Markup, facts, section, tag
from pacproof.report.html.plots import COLOURS, Axis, Plot
from pacproof.results import Curves

_HEADER = ("round", "player", "share", "required", "err_S", "err_T", "s")


def audit_section(findings: Sequence[Finding]) -> Markup | None:
    cards = [_departure(finding) for finding in findings if finding.departure.round]
    return section("Where it went wrong", cards) if cards else None


def bounds_section(curves: Sequence[Curves]) -> Markup:
    return section("Each bound along a run", tag("div.pair", map(_against_bound, curves)))


def _against_bound(curves: Curves) -> Markup:
    plot = Plot(Axis.over("round", curves.rounds, whole=True), Axis.over("", [0, *curves.observed, *curves.bound]))
    plot.line(curves.rounds, curves.bound, f"{COLOURS[1]}.dashed", "bound")
    plot.line(curves.rounds, curves.observed, COLOURS[0], "the run")
    return plot.figure(curves.title, curves.caption)


def _departure(finding: Finding) -> Markup:
    departure = finding.departure
    return tag(
        "article.fails",
        tag("h3", f"Round {departure.round:,}: {departure.clause}"),
        facts(("measured", departure.subject), ("observed", departure.observed), ("required", departure.required)),
        tag("div.pair", _shares(departure.around), _rounds(departure.around, departure.round))
        if any(isinstance(each, RoundView) for each in departure.around)
        else None,
    )


def _shares(views: Sequence[RoundView]) -> Markup:
    rounds = [view.round for view in views]
    shares = [share for view in views for share in (*view.observed_shares, *view.required_shares)]
    across = Axis("round", rounds[0] - 0.3, rounds[-1] + 0.3, [(number, f"{number:,}") for number in rounds])
    plot = Plot(across, Axis.over("share", [0, 1.1 * max(shares)]))
    for column, (player, colour) in enumerate(zip(views[0].players, COLOURS, strict=False)):
        observed, required = zip(*((v.observed_shares[column], v.required_shares[column]) for v in views), strict=True)
        plot.line(rounds, required, f"{colour}.dashed")
        plot.dots(rounds, required, f"{colour}.hollow")
        plot.line(rounds, observed, colour)
        plot.dots(rounds, observed, colour, f"player {player}")
    return plot.figure("Shares of the mixture", "Dots are the learner's; diamonds are what the update rule requires.")


def _rounds(views: Sequence[RoundView], failed: int | None) -> Markup:
    def row(view: RoundView, column: int) -> Markup:
        per_player = (view.observed_shares, view.required_shares, view.test_errors, view.steps)
        observed, required, *test = (_figure(values[column]) for values in per_player)
        cells = (f"{view.round:,}", str(view.players[column]), observed, required, _figure(view.training_error), *test)
        wrong = view.round == failed and observed != required
        return tag("tr.fails" if wrong else "tr", (tag("td.number", cell) for cell in cells), tag("td", "✗" * wrong))

    head = tag("thead", tag("tr", (tag("th.number", name) for name in _HEADER), tag("th")))
    body = tag("tbody", (row(view, column) for view in views for column in range(len(view.players))))
    return tag("div.scroll", tag("table.rounds", head, body))


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.6g}"
