"""The options that choose a finite instance."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from pacproof.errors import InputError

if TYPE_CHECKING:
    from pacproof.impl.instance import Instance

STANDARD_PLAYERS = 8

InstanceOption = Annotated[
    str | None,
    Option(
        "--instance",
        metavar="FILE|NAME",
        help="A JSON file, or a built-in instance: thresholds, intervals, noisy, conflict, outlier or minority.",
    ),
]
Players = Annotated[
    int | None, Option("-k", metavar="K", help=f"The players of a built-in instance; {STANDARD_PLAYERS} by default.")
]
Dimension = Annotated[int | None, Option("-d", metavar="D", help="A bound on the VC dimension, in place of its own.")]


def chosen_instance(algorithm: str, source: str | None, k: int | None = None, d: int | None = None) -> "Instance":
    """A built-in name wins over a file of that name, which is still reached as ./NAME."""
    from pacproof.impl.builtin import BUILT_IN, built_in
    from pacproof.impl.instance import Instance
    from pacproof.impl.instance_file import read_instance
    from pacproof.spec.algorithms import algorithm_named

    if source is None:
        source = "thresholds" if algorithm_named(algorithm).realizable else "noisy"
    if source.lower() in BUILT_IN or (source.isalpha() and not Path(source).exists()):
        instance = built_in(source, STANDARD_PLAYERS if k is None else k)
    else:
        instance = read_instance(Path(source))
        if k not in (None, instance.k):
            raise InputError(f"-k is {k}, but {source} has {instance.k} players: leave -k out")
    return instance if d is None else Instance.of(instance.players, instance.classifiers, d)
