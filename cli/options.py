"""Options that several commands share."""

from typing import Annotated

from typer import Option

from pacproof.cli.destinations import coq_project, output_option
from pacproof.outputs import HTML, JUNIT, OBLIGATIONS, Output
from pacproof.settings import Profile as Profile
from pacproof.settings import ScheduleKind as ScheduleKind

# Numbers arrive as text, so that 0.1 is exactly 1/10 and 1/3 can be typed.
Epsilon = Annotated[str, Option("--epsilon", metavar="E", help="The accuracy ε.")]
Delta = Annotated[str, Option("--delta", metavar="D", help="The chance δ that the guarantee may fail.")]
Alpha = Annotated[str | None, Option("--alpha", metavar="A", help="The slack α on OPT; not for R1 and R2.")]
ScheduleOption = Annotated[
    ScheduleKind,
    Option("--schedule", case_sensitive=False, help="The paper's constants, or tuned ones that it proves."),
]
Changes = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a constant of the proof.")]
Seed = Annotated[int | None, Option("--seed", min=0, help="The seed of all randomness.")]
ProfileOption = Annotated[Profile, Option("--profile", case_sensitive=False, help="How hard to search.")]
Workers = Annotated[
    int | None, Option("--workers", min=1, metavar="N", help="Processes to use; the result is the same for any number.")
]
TimeLimit = Annotated[
    float | None, Option("--time-limit", min=1, max=10**6, metavar="SECONDS", help="When an audit gives up, undecided.")
]
SpecOption = Annotated[str | None, Option("--spec", metavar="PROOF.py[:NAME]", help="Your own Spec.")]
Tolerance = Annotated[
    float | None, Option("--tolerance", metavar="T", help="The relative error allowed in a number that code sends.")
]
StepSeconds = Annotated[float, Option("--seconds", metavar="S", help="The time limit for each step of a proof.")]

Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Junit = Annotated[Output | None, output_option("--junit", JUNIT, "Also write JUnit XML.")]
Html = Annotated[Output | None, output_option("--html", HTML, "Also write a self-contained page.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="List what holds too, and every row.")]
Coq = Annotated[Output | None, Option(metavar="DIR", parser=coq_project, help="Write certificates for Coq to check.")]
Smt = Annotated[Output | None, output_option("--smt", OBLIGATIONS, "Write what z3 was trusted with, as SMT-LIB.")]
