"""`pacproof campaign`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from pacproof.cli import problems as p
from pacproof.cli.instances import Dimension, InstanceOption, Players
from pacproof.cli.options import Alpha, Changes, Html, Json, Junit, ScheduleKind, ScheduleOption, Seed, Workers


def campaign(
    context: Context,
    algorithm: Annotated[str, Argument(metavar="ALGORITHM", help="R1, R2, NR1, NR2, NR1-AVG or NR2-AVG.")],
    learner: Annotated[
        str | None, Option(metavar="FILE.py:FUNCTION", help="Your learner, in place of the reference.")
    ] = None,
    epsilon: p.OptionalEpsilon = None,
    delta: p.OptionalDelta = None,
    alpha: Alpha = None,
    runs: Annotated[int | None, Option(metavar="N", help="How many full runs to make; 1,000 by default.")] = None,
    confidence: Annotated[float | None, Option(metavar="C", help="Of each bound; 0.999 by default.")] = None,
    seed: Seed = 0,
    workers: Workers = None,
    dask: Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")] = None,
    journal: Annotated[Path | None, Option(metavar="FILE", help="Keep every run's result here, and resume.")] = None,
    schedule: ScheduleOption = ScheduleKind.PAPER,
    changes: Changes = None,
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
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
) -> None:
    """Bound the failure rate, by many full runs.

    If none of ε, δ and α is given, they are 0.1, 0.1 and 0.5. After an interruption, the same command resumes.
    """
    from pacproof.cli.output import announce, finish
    from pacproof.properties.campaign.results import watched_campaign
    from pacproof.properties.campaign.running import CONFIDENCE, RUNS
    from pacproof.properties.collaborative.campaign.results import players_report
    from pacproof.properties.collaborative.campaign.trials import trials
    from pacproof.spec.results.coverage import chosen_schedule
    from pacproof.spec.schedule import Parameters

    point, problem, seed = p.chosen_point(epsilon, delta, alpha), p.chosen_problem(context.params), seed or 0
    chosen = chosen_schedule(algorithm, Parameters.of(problem.k, problem.d, *point), schedule, changes)
    announce(seed, as_json)
    made = trials(problem, chosen, seed, learner)
    tally = watched_campaign(
        made,
        journal,
        RUNS if runs is None else runs,
        confidence=CONFIDENCE if confidence is None else confidence,
        workers=workers,
        dask=dask,
    )
    finish(players_report(made, tally, learner), as_json=as_json, junit=junit, html=html)
