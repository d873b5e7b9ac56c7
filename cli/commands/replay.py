"""`pacproof replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pacproof.cli.options import Html, Json, Junit, TimeLimit, Verbose
from pacproof.cli.output import finish


def replay(
    file: Annotated[Path, Argument(help="A failure that `audit` or `check` has saved.", show_default=False)],
    learner: Annotated[
        str | None, Option(metavar="FILE.py:FUNCTION", help="Put an audit's case to this learner instead.")
    ] = None,
    command: Annotated[str | None, Option("--exec", metavar="COMMAND", help="Or to this command.")] = None,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Run a saved failure again."""
    from pacproof.cli.auditing import audit_report
    from pacproof.errors import InputError
    from pacproof.properties.audit import Subject, auditor, saved

    if learner and command:
        raise InputError("--learner and --exec both name a learner: keep one")
    if saved.format_of(file) == "pacproof-run":
        from pacproof.cli.runs import replay_report

        report = replay_report(file)
    else:
        subject = Subject(command, is_command=True) if command else learner
        report = audit_report(auditor.replay(file, subject, time_limit=time_limit or auditor.TIME_LIMIT), "replay")
    finish(report, as_json=as_json, junit=junit, html=html, verbose=verbose)
