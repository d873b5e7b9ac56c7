"""A scikit-learn classifier as the oracle. It sees S as the table's examples, weighted by their counts."""

from __future__ import annotations

import ast
import hashlib
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.loop import World
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.classifier import Classifier, Columns
from pacproof.impl.tables.dataset import Dataset, Feature
from pacproof.impl.tables.table import Table

# A column of ids would otherwise become as many columns as there are rows. Rarer categories have no column.
MAX_CATEGORIES = 100
# scikit-learn's trees hold features in single precision.
LARGEST = float(np.finfo(np.float32).max)
# On a smaller table, waking threads costs far more than they save.
THREADED_CELLS = 10**6
EXAMPLE = '"DecisionTreeClassifier(max_depth=3)"'


def estimator_from(given: Any) -> Any:
    """An estimator, or text that names one with literal arguments. The text is parsed, never run."""
    if not find_spec("sklearn"):
        raise InputError("this oracle needs scikit-learn: install it with `pip install scikit-learn`")
    from sklearn.base import BaseEstimator, is_classifier
    from sklearn.utils.validation import has_fit_parameter

    estimator = _parsed(given) if isinstance(given, str) else given
    if not isinstance(estimator, BaseEstimator) or not is_classifier(estimator):
        raise InputError(f"{estimator!r:.80} is not a scikit-learn classifier: give one, such as {EXAMPLE}")
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    if not has_fit_parameter(last, "sample_weight"):
        raise InputError(
            f"{type(last).__name__}.fit takes no sample_weight, and S is far too large to give row by row: "
            f"choose a classifier that does, such as {EXAMPLE}"
        )
    return estimator


def _parsed(text: str) -> Any:
    from sklearn.utils import all_estimators

    form = f"write a class's name with literal keyword arguments, as in {EXAMPLE}"
    try:
        call = ast.parse(text.strip(), mode="eval").body
        call = call if isinstance(call, ast.Call) else ast.Call(call, [], [])
        arguments = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
        name = ast.unparse(call.func).rpartition(".")[2]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise InputError(f"the oracle {text!r:.80} cannot be read: {form}") from None
    known = dict(all_estimators("classifier"))
    if name not in known:
        nearest = " or ".join(get_close_matches(name, known, n=2, cutoff=0.4))
        raise InputError(f"scikit-learn has no classifier {name!r:.80}: {f'try {nearest}' if nearest else form}")
    if call.args:
        raise InputError(f"the oracle {text!r:.80} has an argument with no name: {form}")
    try:
        return known[name](**arguments)
    except TypeError as error:
        raise InputError(f"the oracle {text!r:.80} cannot be built: {error}") from None


class _Numbers(NamedTuple):
    """Standardised. A missing cell becomes the mean, with a flag beside it; an infinity, the nearest finite value."""

    name: str
    low: float
    high: float
    mean: float
    spread: float
    flagged: bool

    def encode(self, values: Floats) -> list[Floats]:
        finite = np.nan_to_num(values, nan=self.mean, neginf=self.low, posinf=self.high).clip(-LARGEST, LARGEST)
        scaled = ((finite - self.mean) / self.spread).clip(-LARGEST, LARGEST)
        return [scaled, np.isnan(values).astype(float)] if self.flagged else [scaled]


class _Categories(NamedTuple):
    """One column for each."""

    name: str
    kept: list[str]

    def encode(self, places: Integers) -> list[Floats]:
        return [(places == place).astype(float) for place in range(len(self.kept))]


def _encoded(feature: Feature, rows: Integers) -> tuple[_Numbers | _Categories, list[Floats]]:
    name, codes, levels = feature
    if isinstance(levels, list):
        commonest = np.argsort(-np.bincount(codes), kind="stable")
        categories = _Categories(name, [levels[level] for level in commonest[:MAX_CATEGORIES]])
        return categories, categories.encode(commonest.argsort()[codes[rows]])
    values = levels[np.sort(codes)]
    finite = values[np.isfinite(values)].clip(-LARGEST, LARGEST) if np.isfinite(levels).any() else np.zeros(1)
    numbers = _Numbers(name, finite[0], finite[-1], finite.mean(), finite.std() or 1.0, feature.missing > 0)
    return numbers, numbers.encode(levels[codes[rows]])


def _labels(model: Any, X: Floats) -> NDArray[np.bool_]:
    """A sample with one label gets that label as its model, since many estimators refuse to fit it."""
    return np.full(len(X), model) if isinstance(model, bool) else np.asarray(model.predict(X)) == 1


class FittedTable(Table):
    """The class's own OPT is unknown. In its place stands the best stump's, or 0 if the pooled fit makes no mistake."""

    def __init__(self, dataset: Dataset, estimator: Any) -> None:
        from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]  # it comes with scikit-learn

        super().__init__(dataset)
        self.estimator, self._threads = estimator, ThreadpoolController()
        encoded = [_encoded(feature, self.rows) for feature in dataset.features]
        self.encoders = [encoder for encoder, _ in encoded]
        self.X = np.column_stack([column for _, columns in encoded for column in columns])
        self._numbers: dict[bytes, int] = {}  # models that label the table alike are one classifier
        self._models: list[Any] = []
        self._packed: list[NDArray[np.uint8]] = []
        self._warned: set[type[Warning]] = set()
        self._pooled = self.fit(self.masses(self.sizes), seed=0)
        if (self.says(self._pooled) == self.y).all():
            self.best_labels = self.says(self._pooled)

    def fit(self, counts: NDArray[Any], seed: int) -> int:
        from sklearn.base import clone

        drawn = counts > 0
        y, model = self.y[drawn], clone(self.estimator)
        unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
        model.set_params(**dict.fromkeys(unseeded, seed))
        # As heavy in all as the table, so that a penalty means what it would in an ordinary fit.
        weights = counts[drawn] * (self.sizes.sum() / counts.sum())
        keyword = f"{model.steps[-1][0]}__sample_weight" if hasattr(model, "steps") else "sample_weight"
        try:
            threads = self._threads.limit(limits=1 if self.X.size < THREADED_CELLS else None)
            with threads, warnings.catch_warnings(record=True) as caught:
                model = bool(y[0]) if y.min() == y.max() else model.fit(self.X[drawn], y, **{keyword: weights})
                packed = np.packbits(_labels(model, self.X))
        except (ValueError, TypeError) as error:
            raise InputError(f"the oracle {self.estimator!r} cannot be fitted to this table: {error}") from None
        for warning in caught:
            if warning.category not in self._warned:  # or it would come again in each of thousands of rounds
                self._warned.add(warning.category)
                warnings.warn(warning.message, stacklevel=1)
        number = self._numbers.setdefault(hashlib.sha256(packed.tobytes()).digest(), len(self._models))
        if number == len(self._models):
            self._models.append(model)
            self._packed.append(packed)
        return number

    def says(self, classifier: int) -> NDArray[np.bool_]:
        return np.unpackbits(self._packed[classifier], count=len(self.y)).astype(bool)

    def pooled(self) -> int:
        return self._pooled

    def votes_for_one(self, votes: Mapping[int, int]) -> Floats:
        return np.asarray(sum(count * self.says(number) for number, count in votes.items()), float)

    def world(self, rng: np.random.Generator) -> World:
        return _FittedWorld(self, rng)

    def classifier(self, votes: Mapping[int, int], *, averages: bool) -> Classifier:
        models = [(self._models[number], count) for number, count in votes.items()]
        return ModelVote(self.dataset.labels, self.dataset.spelling, averages, self.encoders, models)


@dataclass
class _FittedWorld:
    table: FittedTable
    rng: np.random.Generator

    def train(self, mixture: Floats, size: int) -> tuple[int, float, float]:
        table, masses = self.table, self.table.masses(mixture)
        counts, possible = np.zeros(len(masses), np.int64), masses > 0  # NumPy gives the remainder to the last cell
        counts[possible] = self.rng.multinomial(size, masses[possible] / masses.sum())
        number = table.fit(counts, seed=int(self.rng.integers(2**31)))
        return number, counts @ (table.says(number) != table.y) / size, counts @ (table.best_labels != table.y) / size

    def measure(self, classifier: int, errors: Floats) -> None:
        errors[:] = self.table.errors_of(self.table.says(classifier))

    def test(self, classifier: int, player: int, error: float, size: int) -> float:
        return self.rng.binomial(size, error) / size


@dataclass(frozen=True, eq=False)
class ModelVote(Classifier):
    encoders: Sequence[_Numbers | _Categories]
    models: Sequence[tuple[Any, int]]  # each with its number of rounds

    @property
    def columns(self) -> Mapping[str, bool]:
        return {encoder.name: isinstance(encoder, _Numbers) for encoder in self.encoders}

    def _votes(self, columns: Columns, rows: int) -> tuple[Floats, int]:
        encoded = []
        for encoder in self.encoders:
            cells = columns[encoder.name]
            if isinstance(encoder, _Numbers):
                encoded += encoder.encode(np.asarray(cells))
            else:
                encoded += encoder.encode(self.places(pl.Series(cells), encoder.kept))
        X = np.column_stack(encoded)
        ones = np.zeros(rows) + sum(count * _labels(model, X) for model, count in self.models if rows)
        return ones, sum(count for _, count in self.models)
