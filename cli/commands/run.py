"""`pacproof run`."""

from contextlib import nullcontext
from typing import Annotated

from typer import Argument, Context, Option

from pacproof.cli import problems as p
from pacproof.cli.destinations import output_option
from pacproof.cli.instances import Dimension, InstanceOption, Players
from pacproof.cli.options import (
    Alpha,
    Changes,
    Html,
    Json,
    Junit,
    ScheduleKind,
    ScheduleOption,
    Seed,
    Verbose,
)
from pacproof.errors import InputError
from pacproof.outputs import CLASSIFIER, TRACE, Output


def run(
    context: Context,
    algorithm: Annotated[str, Argument(metavar="ALGORITHM", help="R1, R2, NR1, NR2, NR1-AVG or NR2-AVG.")],
    epsilon: p.OptionalEpsilon = None,
    delta: p.OptionalDelta = None,
    alpha: Alpha = None,
    instance: InstanceOption = None,
    k: Players = None,
    d: Dimension = None,
    data: p.Data = None,
    group: p.Group = None,
    label: p.Label = None,
    positive: p.Positive = None,
    features: p.Features = None,
    ignore: p.Ignore = None,
    categorical: p.Categorical = None,
    missing: p.Missing = None,
    not_missing: p.NotMissing = None,
    decimal: p.Decimal = None,
    encoding: p.Encoding = None,
    separator: p.Separator = None,
    skip: p.Skip = 0,
    no_header: p.NoHeader = False,
    oracle: Annotated[
        str | None, Option(metavar="CLASS", help='A scikit-learn classifier: "DecisionTreeClassifier(max_depth=3)".')
    ] = None,
    save: Annotated[Output | None, output_option("--save", CLASSIFIER, "Write the learned stumps.")] = None,
    schedule: ScheduleOption = ScheduleKind.PAPER,
    changes: Changes = None,
    seed: Seed = 0,
    trace: Annotated[Output | None, output_option("--trace", TRACE, "Also record every round.")] = None,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Make one full run, with every invariant checked.

    If none of ε, δ and α is given, they are 0.1, 0.1 and 0.5.
    """
    from pacproof.cli.output import announce, finish
    from pacproof.impl.instance import Instance
    from pacproof.impl.problem import require_fit
    from pacproof.properties.collaborative.audit.trace import trace_writer
    from pacproof.properties.collaborative.check.scenario import Case
    from pacproof.properties.collaborative.pace import warn_if_long
    from pacproof.properties.collaborative.run_results import run_report, watching
    from pacproof.properties.runs import checked_run
    from pacproof.spec.results.coverage import chosen_schedule
    from pacproof.spec.schedule import Parameters

    if save and (oracle or not data):
        raise InputError("--save writes the stumps learned from a table: give it with --data, and without --oracle")
    point, problem, seed = p.chosen_point(epsilon, delta, alpha), p.chosen_problem(context.params), seed or 0
    chosen = chosen_schedule(algorithm, Parameters.of(problem.k, problem.d, *point), schedule, changes)
    require_fit(problem, chosen)
    announce(seed, as_json)
    warn_if_long(problem, chosen)
    with trace_writer(trace, chosen) if trace else nullcontext() as writer, watching(chosen, writer) as watch:
        if isinstance(problem, Instance):
            report = run_report(checked_run(problem, chosen, seed, watch=watch), case=Case(chosen, problem, seed))
        else:
            from pacproof.properties.collaborative.table_results import table_report  # polars is slow to import
            from pacproof.properties.tables import run_on_table

            result = run_on_table(problem, chosen, seed, watch)
            report = table_report(result)
    if save:
        save.write(result.classifier.to_json())
    finish(report, as_json=as_json, junit=junit, html=html, verbose=verbose)
