"""A run on a table, as a report."""

from dataclasses import replace

from pacproof.impl.tables.estimator import FittedTable
from pacproof.properties.collaborative.run_results import run_report
from pacproof.properties.tables import TableRun
from pacproof.results import Report, Result, Status
from pacproof.results import Table as Grid


def table_report(result: TableRun) -> Report:
    table, run, dataset = result.table, result.run, result.table.dataset
    report, names = run_report(run, dataset.groups.names), dataset.groups.names
    errors, pooled, sizes = result.errors, result.pooled_errors, dict(zip(names, table.sizes.tolist(), strict=True))
    bound = "none" if result.bound is None else f"{result.bound:.4f}"
    rows = [
        (name, f"{sizes[name]:,}", f"{errors[name]:.4f}", f"{run.opt:.4f}", bound, f"{pooled[name]:.4f}")
        for name in sorted(names, key=lambda name: -errors[name])
    ]
    error = "expected error" if run.schedule.algorithm.averages else "error"
    title = f"Errors on the table's own {table.sizes.sum():,} rows. They say nothing about new rows."
    if isinstance(table, FittedTable):
        report, notes = _resting_on_assumptions(report, result), _fitted_notes(table)
    else:
        best, fit = (table.describe(stump).spelled(dataset.labels) for stump in (table.best, table.pooled()))
        notes = [f"OPT is the worst error of: {best}.", f"The pooled stump is: {fit}."]
    if result.bound is not None and result.bound >= 1 / 2:
        notes.append("The guarantee says little here, since a coin's error is 0.5.")
    return replace(
        report,
        tables=[Grid(title, ("group", "rows", error, "OPT", "guarantee", "pooled"), rows)],
        notes=[*notes, *dataset.notes, *report.notes],
        data={
            **report.data,
            "bound": result.bound,
            "groups": names,
            "rows": list(sizes.values()),
            "pooled_errors": list(pooled.values()),
            "labels": list(dataset.labels),
            "features": {each.name: "numeric" if each.numeric else "categorical" for each in dataset.features},
            "rows_left_out": dataset.left_out,
            "missing_cells": {each.name: each.missing for each in dataset.features if each.missing},
            "assumed": result.assumed,
        },
        exhibits=[] if result.lapses else [result],  # the page draws the errors against the bound
    )


def _resting_on_assumptions(report: Report, result: TableRun) -> Report:
    item = Result(
        "oracle", "the oracle's assumptions", Status.UNDECIDED if result.lapses else Status.NOTED, result.caveat
    )
    headline, results = report.headline, report.results
    if result.lapses:
        void = Result("guarantee", "guarantee", Status.UNDECIDED, "the oracle fell short, so no bound applies")
        results = [void if each.name == void.name else each for each in results]
    if not result.run.violations:
        verdict, _, rest = headline.partition(": ")
        if result.lapses:
            verdict, rest = (
                "No guarantee, since the oracle fell short",
                rest.replace(f", bound {result.run.bound:.4g}", ""),
            )
        else:
            verdict += ", if the oracle is sound"
        headline = f"{verdict}: {rest.replace('every invariant', 'every invariant that needs no exact oracle')}"
    return replace(report, headline=headline, results=[item, *results])


def _fitted_notes(table: FittedTable) -> list[str]:
    opt = "OPT is that of decision stumps: this class's own is unknown." if table.opt else "A classifier has no error."
    return [f"{opt} The pooled classifier is {table.oracle}, fitted to all rows."]
