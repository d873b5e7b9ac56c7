"""`pacproof replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pacproof.cli.options import Html, Json, Junit, SpecOption, TimeLimit, Verbose
from pacproof.cli.output import finish


def replay(
    file: Annotated[Path, Argument(help="A failure that `audit` or `check` has saved.", show_default=False)],
    learner: Annotated[
        str | None, Option(metavar="FILE.py:FUNCTION", help="Put an audit's case to this learner instead.")
    ] = None,
    command: Annotated[str | None, Option("--exec", metavar="COMMAND", help="Or to this command.")] = None,
    spec: SpecOption = None,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Run a saved failure again."""
    from pacproof.errors import InputError
    from pacproof.properties.audit import auditor
    from pacproof.properties.subject import Subject

    if learner and command:
        raise InputError("--learner and --exec both name a learner: keep one")
    subject = Subject(command, is_command=True) if command else learner
    report = auditor.replay(file, subject, spec=spec, time_limit=time_limit or auditor.TIME_LIMIT)
    finish(report, as_json=as_json, junit=junit, html=html, verbose=verbose)
