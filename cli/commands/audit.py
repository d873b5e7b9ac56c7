"""`pacproof audit`."""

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
    TimeLimit,
    Verbose,
)
from pacproof.cli.output import announce, finish


def audit(
    learner: Annotated[str | None, Argument(help="FILE.py:FUNCTION or MODULE:FUNCTION.", show_default=False)] = None,
    algorithm: Annotated[str | None, Option(metavar="NAME", help="R1, R2, NR1, NR2, NR1-AVG or NR2-AVG.")] = None,
    command: Annotated[str | None, Option("--exec", metavar="COMMAND", help="A learner in any language.")] = None,
    trace: Annotated[Path | None, Option(metavar="FILE", help="A recorded run.")] = None,
    seed: Seed = None,
    changes: Changes = None,
    schedule: ScheduleOption = ScheduleKind.PAPER,
    profile: ProfileOption = Profile.DEFAULT,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Audit someone else's implementation, and name the lemmas that it breaks. The learner is code, and is run."""
    from pacproof.cli.auditing import audit_report
    from pacproof.errors import InputError
    from pacproof.properties.audit import Subject, audit_trace, auditor
    from pacproof.spec.algorithms import ALGORITHMS
    from pacproof.spec.values import read_changes

    if sum(way is not None for way in (learner, command, trace)) != 1:
        raise InputError("name one thing to audit: FILE.py:FUNCTION, MODULE:FUNCTION, --exec COMMAND or --trace FILE")
    constants = read_changes(changes or ())
    if trace:
        result = audit_trace(trace, algorithm, constants=constants, schedule=schedule)
    elif not algorithm:
        raise InputError(f"say which algorithm the learner implements: --algorithm {', '.join(ALGORITHMS)}")
    else:
        announce(seed := auditor.DEFAULT_SEED if seed is None else seed, as_json)
        subject = Subject(command or learner or "", is_command=command is not None)
        limit = time_limit or auditor.TIME_LIMIT
        result = auditor.audit(
            subject, algorithm, seed=seed, constants=constants, schedule=schedule, profile=profile, time_limit=limit
        )
    finish(audit_report(result, "audit"), as_json=as_json, junit=junit, html=html, verbose=verbose)
