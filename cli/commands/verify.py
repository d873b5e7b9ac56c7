"""`pacproof verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pacproof.cli.destinations import output_option
from pacproof.cli.options import Changes, Coq, Html, Json, Junit, Smt, StepSeconds, Verbose
from pacproof.outputs import ERRATA, LATEX, STORE, Output
from pacproof.prover.verdict import STEP_SECONDS


def verify(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Your own proof (.py), or saved schedules (.json).")
    ] = None,
    changes: Changes = None,
    library: Annotated[bool, Option("--library", help="Check every result of the library.")] = False,
    as_printed: Annotated[bool, Option("--as-printed", help="Check the appendix without its repairs.")] = False,
    markdown: Annotated[Output | None, output_option("--markdown", ERRATA, "With --as-printed: the errata.")] = None,
    smt: Smt = None,
    coq: Coq = None,
    seconds: StepSeconds = STEP_SECONDS,
    no_store: Annotated[bool, Option("--no-store", help=f"Neither read nor write {STORE}.")] = False,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    latex: Annotated[Output | None, output_option("--latex", LATEX, "Also write the proof as an appendix.")] = None,
    verbose: Verbose = False,
) -> None:
    """Check the paper's proofs, the library's, or your own."""
    from pacproof.cli.output import finish
    from pacproof.errors import InputError
    from pacproof.prover.results.proofs import Checking
    from pacproof.spec.results import proofs as verifying

    if library and (file or changes or as_printed):
        raise InputError("--library checks the library as it stands: it takes no file, --set or --as-printed")
    if as_printed and (file or changes or smt or latex or coq):
        raise InputError(
            "--as-printed checks the appendix as it stands: leave out the file, --set, --smt, --latex and --coq"
        )
    if markdown and not as_printed:
        raise InputError("--markdown writes the errata: add --as-printed")
    how = Checking(seconds, None if no_store else STORE, smt, coq)
    if library:
        from pacproof.library.results import checked_library

        report = checked_library(how)
    elif as_printed:
        report = verifying.printed_appendix(markdown, seconds)
    elif file and file.suffix.lower() == ".json":
        if changes or smt or latex:
            raise InputError("saved schedules are checked as they stand: leave out --set, --smt and --latex")
        report = verifying.saved_schedules(file, how)
    elif file:
        report = verifying.own_proof(file, changes or [], how)
    else:
        report = verifying.paper(changes or [], how)
    finish(report, as_json=as_json, junit=junit, html=html, latex=latex, verbose=verbose)
