"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class ScheduleKind(StrEnum):
    PAPER = "paper"
    TUNED = "tuned"


# Numbers arrive as text, so that 0.1 is exactly 1/10 and 1/3 can be typed.
Epsilon = Annotated[str, Option("--epsilon", metavar="E", help="The accuracy ε.")]
Delta = Annotated[str, Option("--delta", metavar="D", help="The chance δ that the guarantee may fail.")]
Alpha = Annotated[str | None, Option("--alpha", metavar="A", help="The slack α on OPT; not for R1 and R2.")]
ScheduleOption = Annotated[
    ScheduleKind, Option("--schedule", case_sensitive=False, help="The paper's constants, or tuned and certified ones.")
]
Changes = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a constant of the proof.")]
Seed = Annotated[int | None, Option("--seed", min=0, help="The seed of all randomness.")]

Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Junit = Annotated[Path | None, Option("--junit", metavar="FILE", help="Also write JUnit XML.")]
Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Also write a self-contained page.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="List what holds too.")]
