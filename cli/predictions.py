"""A classifier's labels as CSV."""

import re

import polars as pl

from pacproof.impl.tables.classifier import Classifier, Prediction
from pacproof.impl.tables.dataset import Label
from pacproof.text import visible


def predictions_csv(classifier: Classifier, prediction: Prediction, seed: int) -> str:
    (sheet, chance, _), (zero, one) = prediction, map(_as_cell, classifier.labels)
    labels = pl.Series([zero, one]).gather(classifier.drawn(chance, seed).astype(int))
    return pl.DataFrame({sheet.unit: sheet.places, "label": labels, f"chance of {one}": chance}).write_csv()


def _as_cell(label: Label) -> str:
    """A spreadsheet would run text that starts like a formula."""
    text = visible(str(label))
    return f"'{text}" if re.match(r"[=@]|[+-](?![\d.]*$)", text.lstrip()) else text
