"""`pacproof predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from pacproof.cli.destinations import output_option
from pacproof.cli.options import Seed
from pacproof.cli.problems import Encoding
from pacproof.outputs import PREDICTIONS, Output


def predict(
    classifier: Annotated[Path, Argument(metavar="CLASSIFIER", help="A file that `run --save` wrote.")],
    rows: Annotated[Path, Argument(metavar="FILE", help="A CSV, TSV or Parquet table of new rows.")],
    output: Annotated[Output | None, output_option("--output", PREDICTIONS, "Write the CSV here.")] = None,
    encoding: Encoding = None,
    seed: Seed = 0,
) -> None:
    """Label new rows with a learned classifier."""
    from pacproof.cli.output import Finished
    from pacproof.cli.predictions import predictions_csv
    from pacproof.impl.tables.classifier import load_classifier
    from pacproof.impl.tables.reading import read_sheet
    from pacproof.results import Exit

    vote = load_classifier(classifier)
    text = predictions_csv(vote, read_sheet(rows, list(vote.columns), encoding or "utf-8"), seed)
    if output:
        output.write(text.encode())
    raise Finished("" if output else text.removesuffix("\n"), Exit.HOLDS)
