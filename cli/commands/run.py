"""`pacproof run`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pacproof.cli.instances import Dimension, InstanceOption, Players, chosen_instance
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
    writable,
)
from pacproof.prover.errors import InputError


def run(
    algorithm: Annotated[str, Argument(metavar="ALGORITHM", help="R1, R2, NR1, NR2, NR1-AVG or NR2-AVG.")],
    epsilon: Annotated[str | None, Option("--epsilon", metavar="E", help="The accuracy ε.")] = None,
    delta: Annotated[
        str | None, Option("--delta", metavar="D", help="The chance δ that the guarantee may fail.")
    ] = None,
    alpha: Alpha = None,
    instance: InstanceOption = None,
    k: Players = None,
    d: Dimension = None,
    schedule: ScheduleOption = ScheduleKind.PAPER,
    changes: Changes = None,
    seed: Seed = 0,
    trace: Annotated[Path | None, Option(metavar="FILE", callback=writable, help="Also record every round.")] = None,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Make one full run, with every invariant checked.

    If none of ε, δ and α is given, they are 0.1, 0.1 and 0.5.
    """
    from pacproof.cli.output import announce, finish
    from pacproof.cli.runs import run_report, watched_run
    from pacproof.cli.schedules import chosen_schedule
    from pacproof.impl.problem import require_fit
    from pacproof.properties.audit.trace import trace_writer
    from pacproof.properties.cases import Case
    from pacproof.spec.schedule import Parameters

    if epsilon is delta is alpha is None:
        epsilon, delta, alpha = "0.1", "0.1", "0.5"
    if epsilon is None or delta is None:
        raise InputError(f"{'--epsilon' if epsilon is None else '--delta'} is missing: give a number between 0 and 1")
    problem, seed = chosen_instance(algorithm, instance, k, d), seed or 0
    chosen = chosen_schedule(algorithm, Parameters.of(problem.k, problem.d, epsilon, delta, alpha), schedule, changes)
    require_fit(problem, chosen)
    announce(seed, as_json)
    with trace_writer(trace, chosen) if trace else nullcontext() as writer:
        result = watched_run(problem, chosen, seed, write=writer.write if writer else None)
    report = run_report(result, case=Case(chosen, problem, seed))
    finish(report, as_json=as_json, junit=junit, html=html, verbose=verbose)
