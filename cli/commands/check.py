"""`pacproof check`."""

from pacproof.cli.options import Changes, Html, Json, Junit, Profile, ProfileOption, Seed, Verbose, Workers


def check(
    seed: Seed = 0,
    changes: Changes = None,
    profile: ProfileOption = Profile.DEFAULT,
    workers: Workers = None,
    as_json: Json = False,
    junit: Junit = None,
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Prove the paper's lemmas, then test all six algorithms against them."""
    from pacproof.cli.output import announce, finish

    announce(seed or 0, as_json)
    from pacproof.properties.collaborative.check.results import check_report
    from pacproof.prover.values import changes_in_force
    from pacproof.spec.constants import CONSTANTS

    report = check_report(changes_in_force(changes, CONSTANTS), profile, seed or 0, workers, verbose)
    finish(report, as_json=as_json, junit=junit, html=html, verbose=verbose)
