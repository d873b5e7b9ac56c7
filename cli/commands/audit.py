"""`pacproof audit`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pacproof.cli.options import (
    Changes,
    Html,
    Json,
    Junit,
    Profile,
    ProfileOption,
    ScheduleKind,
    ScheduleOption,
    Seed,
    SpecOption,
    TimeLimit,
    Tolerance,
    Verbose,
)
from pacproof.cli.output import announce, finish
from pacproof.errors import InputError
from pacproof.processes import warming_up
from pacproof.properties import catalog


def audit(
    learner: Annotated[str | None, Argument(help="FILE.py:FUNCTION or MODULE:FUNCTION.", show_default=False)] = None,
    algorithm: Annotated[str | None, Option(metavar="NAME", help=f"One of {', '.join(catalog.NAMES)}.")] = None,
    spec: SpecOption = None,
    command: Annotated[str | None, Option("--exec", metavar="COMMAND", help="A learner in any language.")] = None,
    trace: Annotated[Path | None, Option(metavar="FILE", help="A recorded run.")] = None,
    seed: Seed = 0,
    changes: Changes = None,
    schedule: ScheduleOption = ScheduleKind.PAPER,
    profile: ProfileOption = Profile.DEFAULT,
    tolerance: Tolerance = None,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Audit someone else's implementation, and name the lemmas that it breaks. The learner is code, and is run."""
    if sum(way is not None for way in (learner, command, trace)) != 1:
        raise InputError("name one thing to audit: FILE.py:FUNCTION, MODULE:FUNCTION, --exec COMMAND or --trace FILE")
    name = catalog.chosen(algorithm, spec, required=trace is None)
    if not trace:
        announce(seed or 0, as_json)
    with warming_up(catalog.child_imports(name)) if name and not trace else nullcontext():
        from pacproof.properties.audit import Subject, auditor
        from pacproof.prover.values import assigned

        constants = assigned(changes) if changes else None
        if trace:
            report = auditor.audit_trace(trace, name, constants=constants, schedule=schedule, tolerance=tolerance)
        else:
            report = auditor.audit(
                Subject(command or learner or "", is_command=command is not None),
                name,
                seed=seed,
                constants=constants,
                schedule=schedule,
                profile=profile,
                tolerance=tolerance,
                time_limit=time_limit or auditor.TIME_LIMIT,
            )
    finish(report, as_json=as_json, junit=junit, html=html, verbose=verbose)
