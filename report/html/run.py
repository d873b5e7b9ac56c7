"""A run: each error against the guarantee, the potential against its bound, and the weights."""

from collections.abc import Sequence
from math import ceil, floor, log10

import numpy as np

from pacproof.properties.runs import Run
from pacproof.report.html.markup import Markup, section, tag
from pacproof.report.html.plots import BOTTOM, COLOURS, TOP, WIDTH, Axis, Plot

# Up to this many players each has a row of its own; more are drawn as one sorted curve.
MAX_NAMED = 24
LETTERS = 16  # of a name beside its row
# A share this far below an equal one is as good as none, and would flatten the rest of the plot.
DECADES = 6


def run_section(run: Run, pooled: Sequence[float]) -> Markup:
    """`pooled` are the errors of one classifier fitted to all of a table's rows, if there is a table."""
    names = list(run.names or (f"player {number}" for number in range(len(run.errors))))
    weights = _each_weight(run, names) if len(names) == run.history.shares.shape[1] else _spread_of_weights(run)
    return section("The run", tag("div.plots", _errors(run, names, pooled), _potential(run), weights))


def _errors(run: Run, names: Sequence[str], pooled: Sequence[float]) -> Markup:
    errors, k = run.errors.tolist(), len(names)
    scale = Axis.over("error", [0, 1.06 * max(run.bound, *errors, *pooled)])
    levels = (
        (run.opt, "faint.dotted", f"OPT, {run.opt:.4g}"),
        (run.bound, "ink.dashed", f"guarantee, {run.bound:.4g}"),
    )
    if k <= MAX_NAMED:
        rows = range(k, 0, -1)
        labels = [name if len(name) <= LETTERS else name[: LETTERS - 1] + "…" for name in names]
        players = Axis("", 0.4, k + 0.6, list(zip(rows, labels, strict=True)))
        plot = Plot(scale, players, left=14 + 7 * max(map(len, labels)), height=TOP + BOTTOM + max(18 * k, 190))
        for level, style, name in levels:
            plot.line([level] * 2, [players.low, players.high], style, name)
        if pooled:
            plot.dots(pooled, rows, "c1.hollow", "fitted to the pooled rows")
        plot.dots(errors, rows, "c0", run.schedule.name)
    else:
        ranks = np.unique(np.linspace(0, k - 1, WIDTH).round().astype(int))  # the worst is always among them
        plot = Plot(Axis.over("players, from the least error to the greatest", [0, k], whole=True), scale)
        for level, style, name in levels:
            plot.line([0, k], [level] * 2, style, name)
        if pooled:
            plot.line(ranks + 1, np.sort(pooled)[ranks], "c1", "fitted to the pooled rows")
        plot.line(ranks + 1, np.sort(errors)[ranks], "c0", run.schedule.name)
    worst = int(run.errors.argmax())
    side, where = "within" if run.meets_guarantee else "ABOVE", " These are errors on the file's rows." * bool(pooled)
    caption = f"The greatest is {errors[worst]:.4g}, for {names[worst]}: {side} the guarantee.{where}"
    return plot.figure("Errors against the guarantee", caption)


def _rounds(run: Run) -> Axis:
    return Axis.over("round", [0, run.schedule.rounds], whole=True)


def _potential(run: Run) -> Markup:
    history = run.history
    plot = Plot(_rounds(run), Axis.over("ln Φ", [0, *history.log_potential, *history.log_bound]))
    plot.line(
        history.rounds, history.log_bound, "ink.dashed", f"the proof's bound, {history.log_bound[-1]:,.2f} at the end"
    )
    plot.line(history.rounds, history.log_potential, "c0", f"this run, {history.log_potential[-1]:,.2f}")
    caption = (
        "Φ is the sum of the weights. The proof bounds it after the last round; the line is that bound, round by round."
    )
    return plot.figure("The potential against its bound", caption)


def _each_weight(run: Run, names: Sequence[str]) -> Markup:
    shares = np.vstack([np.full(len(names), 1 / len(names)), run.history.shares])
    plot = Plot(_rounds(run), Axis.over("share of Φ", [0, min(1, 1.1 * shares.max())]))
    for name, own, colour in zip(names, shares.T, COLOURS, strict=False):
        plot.line([0, *run.history.rounds], own, colour, f"{name}, {own[-1]:.1%}")
    return plot.figure(
        "The players' weights", "Weight moves to the players who are served worst. Figures are final shares."
    )


def _spread_of_weights(run: Run) -> Markup:
    k, rounds = len(run.errors), [0, *run.history.rounds]
    shares = np.vstack([np.full(5, 1 / k), run.history.spread])
    least, lower, median, upper, greatest = np.log10(np.maximum(shares, 10.0**-DECADES / k)).T.tolist()
    scale = Axis.over(
        "share of Φ", [floor(min(least) - 0.01), ceil(max(greatest))], whole=True, label=lambda power: f"{10**power:g}"
    )
    plot = Plot(_rounds(run), scale)
    plot.band(rounds, least, greatest, "c0", f"all {k:,} players")
    plot.band(rounds, lower, upper, "c0.dense", "the middle half")
    plot.line(rounds, median, "c0", "the median")
    plot.line(rounds, greatest, "c1", f"the heaviest, {shares[-1, -1]:.2%} at the end")
    plot.line([0, rounds[-1]], [-log10(k)] * 2, "faint.dotted", "an equal share")
    return plot.figure("The players' weights", "On a log scale; a share too small for it is drawn at the foot.")
