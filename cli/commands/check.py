"""`pacproof check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from pacproof.cli.options import Changes, Html, Json, Junit, Profile, ProfileOption, Seed, Tolerance, Verbose, Workers
from pacproof.cli.output import announce, finish


def check(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Your proof files, or folders of them.", show_default=False),
    ] = None,
    seed: Seed = 0,
    changes: Changes = None,
    profile: ProfileOption = Profile.DEFAULT,
    tolerance: Tolerance = None,
    workers: Workers = None,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Verify proofs, then hold each spec's reference to them. With no path, the paper and its six algorithms."""
    announce(seed or 0, as_json)
    from pacproof.properties import checking
    from pacproof.prover.values import assigned

    constants = assigned(changes) if changes else None
    report = checking.check(
        *paths or (),
        seed=seed,
        constants=constants,
        profile=profile,
        tolerance=tolerance,
        workers=workers,
        verbose=verbose,
    )
    finish(report, as_json=as_json, junit=junit, html=html, verbose=verbose)
