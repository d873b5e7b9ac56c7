"""`pacproof plan`."""

from typing import Annotated

from typer import Option

from pacproof.cli.destinations import output_option
from pacproof.cli.options import Alpha, Changes, Delta, Epsilon, Json, ScheduleKind, ScheduleOption
from pacproof.outputs import SCHEDULES, Output


def plan(
    k: Annotated[str, Option("-k", metavar="K", help="The number of players.")],
    d: Annotated[str, Option("-d", metavar="D", help="The VC dimension.")],
    epsilon: Epsilon,
    delta: Delta,
    alpha: Alpha = None,
    algorithms: Annotated[list[str] | None, Option("--algorithm", metavar="NAME", help="Only this one.")] = None,
    schedule: ScheduleOption = ScheduleKind.PAPER,
    changes: Changes = None,
    save: Annotated[Output | None, output_option("--save", SCHEDULES, "Write the schedules as JSON.")] = None,
    as_json: Json = False,
) -> None:
    """Show the rounds and samples of each algorithm."""
    from pacproof.cli.output import finish
    from pacproof.spec.results.plans import plan_report
    from pacproof.spec.schedule import Parameters

    finish(
        plan_report(Parameters.of(k, d, epsilon, delta, alpha), algorithms, schedule, changes, save), as_json=as_json
    )
