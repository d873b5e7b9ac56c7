"""`pacproof tighten`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pacproof.cli.commands.prove import Assumptions, Integers
from pacproof.cli.options import Changes, Json, Junit
from pacproof.errors import InputError
from pacproof.prover.verdict import CLAIM_SECONDS, STEP_SECONDS


def tighten(
    name: Annotated[str | None, Argument(metavar="[NAME|CLAIM]", help="One constant, or all; or a claim.")] = None,
    least: Annotated[str | None, Option(metavar="NAME", help="Find the least value at which CLAIM holds.")] = None,
    greatest: Annotated[str | None, Option(metavar="NAME", help="Or find the greatest.")] = None,
    assume: Assumptions = None,
    integer: Integers = None,
    proof: Annotated[Path | None, Option(metavar="FILE.py", help="Your own proof, in place of the paper's.")] = None,
    changes: Changes = None,
    epsilon_prime: Annotated[str, Option(metavar="E", help="The ε′ for exact tails of TEST and FASTTEST.")] = "1/1000",
    chance: Annotated[str, Option(metavar="P", help="δ′/k, for exact tails of TEST.")] = "1/3600",
    seconds: Annotated[float | None, Option(metavar="S", help="The time limit for each step or claim.")] = None,
    as_json: Json = False,
    junit: Junit = None,
) -> None:
    """Find the extreme value that a constant may take, in a proof or in one claim."""
    from pacproof.cli.output import finish

    if least or greatest or assume or integer or set(name or "") & set("<>=≤≥\\"):
        if not name or bool(least) == bool(greatest) or proof or changes:
            raise InputError(
                "give one claim and either --least or --greatest, without --proof or --set: "
                'pacproof tighten "exp(-c/32) <= 1/100" --least c'
            )
        from pacproof.prover.best_constant import best_constant
        from pacproof.prover.results.claims import best_constant_report

        unknown, limit = least or greatest or "", CLAIM_SECONDS if seconds is None else seconds
        found = best_constant(name, unknown, assume or (), greatest=not least, integer=integer or (), seconds=limit)
        report = best_constant_report(found)
    else:
        from pacproof.spec.results.constants import tighten_report

        limit = STEP_SECONDS if seconds is None else seconds
        report = tighten_report(name, proof, changes or [], epsilon_prime, chance, limit)
    finish(report, as_json=as_json, junit=junit)
