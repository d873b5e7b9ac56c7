"""The pipeline's options, as the paper takes them."""

from pacproof.errors import InputError
from pacproof.properties.audit.session import Options
from pacproof.prover.values import by_own_name, changes_in_force
from pacproof.spec.constants import CONSTANTS


def paper_options(options: Options, strictly: bool) -> Options:
    """Unless `strictly`, the constants are those of the project's settings."""
    if options.tolerance is not None:
        raise InputError("the paper's algorithms have a fixed tolerance, of about six places in a share: leave it out")
    changes = by_own_name(options.constants, CONSTANTS) if strictly else changes_in_force(None, CONSTANTS)
    return options._replace(constants=changes)
