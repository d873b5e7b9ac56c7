"""`pacproof prove`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pacproof.cli.options import Coq, Html, Json, Junit, Smt, Verbose
from pacproof.errors import InputError
from pacproof.prover.verdict import CLAIM_SECONDS

Assumptions = Annotated[list[str] | None, Option(metavar="RELATION", help='Such as "0 < x <= 1". Repeatable.')]
Integers = Annotated[list[str] | None, Option(metavar="NAME", help="A variable that is an integer.")]


def prove(
    claim: Annotated[str | None, Argument(metavar="[CLAIM]", help='An inequality, such as "1 + x <= exp(x)".')] = None,
    assume: Assumptions = None,
    integer: Integers = None,
    file: Annotated[Path | None, Option(metavar="CLAIMS.jsonl", help="Decide each claim of a file.")] = None,
    explain: Annotated[bool, Option("--explain", help="Print each proof as steps.")] = False,
    smt: Smt = None,
    coq: Coq = None,
    seconds: Annotated[float, Option(metavar="S", help="The time limit for each claim.")] = CLAIM_SECONDS,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Prove or refute an inequality with exp, log, powers, factorials and sums."""
    if (claim is None) == (file is None):
        raise InputError('give either one claim, in quotes, or --file: pacproof prove "log(x) < x" --assume "x > 0"')
    if file and (assume or integer):
        raise InputError('--assume and --integer are for one claim: in a file, use the keys "assume" and "integer"')

    from pacproof.cli.output import finish
    from pacproof.prover.claims.files import Entry, read_claims
    from pacproof.prover.results.claims import claims_report

    text = (claim or "").lstrip(" ")
    entries = read_claims(file) if file else [Entry(text, text, tuple(assume or ()), tuple(integer or ()))]
    if coq:
        from pacproof.prover.results.certificates import certified_report

        report = certified_report(entries, seconds, explain, smt, coq)
    else:
        report = claims_report(entries, seconds, explain, smt)
    finish(report, as_json=as_json, junit=junit, html=html, verbose=verbose or explain)
