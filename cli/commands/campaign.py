"""`pacproof campaign`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from pacproof.cli import problems as p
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
    SpecOption,
    Workers,
)
from pacproof.errors import InputError
from pacproof.properties import catalog


def campaign(
    context: Context,
    algorithm: Annotated[
        str | None, Argument(metavar="[ALGORITHM]", help=f"One of {', '.join(catalog.NAMES)}.", show_default=False)
    ] = None,
    spec: SpecOption = None,
    at: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="With --spec: a parameter's value.")] = None,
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
    separator: p.Separator = None,
    skip: p.Skip = 0,
    no_header: p.NoHeader = False,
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

    name, seed = catalog.chosen(algorithm, spec) or "", seed or 0
    options: dict[str, Any] = {
        "runs": RUNS if runs is None else runs,
        "confidence": CONFIDENCE if confidence is None else confidence,
        "workers": workers,
        "dask": dask,
    }
    if catalog.is_papers(name):
        from pacproof.properties.collaborative.campaign.results import players_report
        from pacproof.properties.collaborative.campaign.trials import default_instance, trials
        from pacproof.spec.results.coverage import chosen_schedule
        from pacproof.spec.schedule import Parameters

        if at:
            raise InputError(f"--at is for a Spec: {name} takes --epsilon, --delta and --alpha")
        default = {} if data or instance else {"instance": default_instance(name)}
        point, problem = p.chosen_point(epsilon, delta, alpha), p.chosen_problem(context.params | default)
        chosen = chosen_schedule(name, Parameters.of(problem.k, problem.d, *point), schedule, changes)
        announce(seed, as_json)
        players = trials(problem, chosen, seed, learner)
        report = players_report(players, watched_campaign(players, journal, **options), learner)
    else:
        from pacproof.properties.specs.campaign import SpecCampaign
        from pacproof.prover.values import assigned
        from pacproof.settings import project_settings

        if data or instance:
            raise InputError("a Spec's inputs follow from its theorem: leave out --data and --instance")
        named = {"epsilon": epsilon, "delta": delta, "alpha": alpha, "k": k, "d": d}
        values = assigned(
            [*(at or ()), *(f"{key}={value}" for key, value in named.items() if value is not None)], "--at"
        )
        own = SpecCampaign(name, assigned(changes) if changes else project_settings().changes, values, bool(changes))
        announce(seed, as_json)
        made = own.trials(seed, learner)
        report = own.report(made, watched_campaign(made, journal, **options), learner)
    finish(report, as_json=as_json, junit=junit, html=html)
