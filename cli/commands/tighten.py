"""`pacproof tighten`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pacproof.cli.options import Changes, Json, Junit, StepSeconds
from pacproof.prover.verdict import STEP_SECONDS


def tighten(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="One constant; all of them if left out.")] = None,
    proof: Annotated[Path | None, Option(metavar="FILE.py", help="Your own proof, in place of the paper's.")] = None,
    changes: Changes = None,
    epsilon_prime: Annotated[str, Option(metavar="E", help="The ε′ for exact tails of TEST and FASTTEST.")] = "1/1000",
    chance: Annotated[str, Option(metavar="P", help="δ′/k, for exact tails of TEST.")] = "1/3600",
    seconds: StepSeconds = STEP_SECONDS,
    as_json: Json = False,
    junit: Junit = None,
) -> None:
    """Find the extreme value that a constant may take."""
    from pacproof.cli.output import finish
    from pacproof.spec.results.constants import tighten_report

    finish(tighten_report(name, proof, changes or [], epsilon_prime, chance, seconds), as_json=as_json, junit=junit)
