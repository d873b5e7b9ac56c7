"""`pacproof predict`."""

import secrets
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from pacproof.cli import problems as p
from pacproof.cli.destinations import output_option
from pacproof.cli.options import Seed
from pacproof.outputs import PREDICTIONS, Output


def predict(
    classifier: Annotated[Path, Argument(metavar="CLASSIFIER", help="A file that `run --save` wrote.")],
    rows: Annotated[Path, Argument(metavar="FILE", help="A CSV, TSV or Parquet table of new rows.")],
    output: Annotated[Output | None, output_option("--output", PREDICTIONS, "Write the CSV here.")] = None,
    decimal: p.Decimal = None,
    encoding: p.Encoding = None,
    separator: p.Separator = None,
    skip: p.Skip = 0,
    no_header: p.NoHeader = False,
    seed: Seed = None,
) -> None:
    """Label new rows with a learned classifier.

    The AVG algorithms' labels are random. Without --seed, each call draws fresh coins.
    """
    from pacproof.cli.output import Finished
    from pacproof.cli.predictions import predictions_csv
    from pacproof.impl.tables.classifier import load_classifier
    from pacproof.results import Exit
    from pacproof.text import say, visible

    vote, seed = load_classifier(classifier), secrets.randbits(32) if seed is None else seed
    prediction = vote.read(
        rows, decimal=decimal, encoding=encoding or "utf-8", separator=separator, skip=skip, no_header=no_header
    )
    if vote.averages:
        say(f"seed {seed}", sys.stderr)
    for note in prediction.notes:
        say(f"warning: {visible(note)}", sys.stderr)
    text = predictions_csv(vote, prediction, seed)
    if output:
        output.write(text.encode())
    raise Finished("" if output else text.removesuffix("\n"), Exit.HOLDS)
