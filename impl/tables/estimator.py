"""A scikit-learn classifier as the oracle. It sees S as the table's examples, weighted by their counts."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.loop import World
from pacproof.impl.rounds import Floats
from pacproof.impl.tables.classifier import Classifier
from pacproof.impl.tables.dataset import Dataset
from pacproof.impl.tables.table import Table

if TYPE_CHECKING:
    from pacproof.impl.tables.oracle import Encoder, Oracle

# On a smaller table, waking threads costs far more than they save.
THREADED_CELLS = 10**6


def oracle_from(given: Any) -> Oracle:
    if not find_spec("sklearn"):
        raise InputError("this oracle needs scikit-learn: install it with `pip install scikit-learn`")
    from pacproof.impl.tables.oracle import Oracle

    return Oracle(given)


def _labels(model: Any, X: Floats) -> NDArray[np.bool_]:
    """A sample with one label gets that label as its model, since many estimators refuse to fit it."""
    return np.full(len(X), model) if isinstance(model, bool) else np.asarray(model.predict(X)) == 1


class FittedTable(Table):
    """The class's own OPT is unknown. In its place stands the best stump's, or 0 if the pooled fit makes no mistake."""

    def __init__(self, dataset: Dataset, oracle: Oracle) -> None:
        from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]  # it comes with scikit-learn

        super().__init__(dataset)
        self.oracle, self._threads = oracle, ThreadpoolController()
        self.encoder, self.X = oracle.encoded(dataset.features, self.rows)
        self._numbers: dict[bytes, int] = {}  # models that label the table alike are one classifier
        self._models: list[Any] = []
        self._packed: list[NDArray[np.uint8]] = []
        self._warned: set[type[Warning]] = set()
        self._pooled = self.fit(self.masses(self.sizes), seed=0)
        if (self.says(self._pooled) == self.y).all():
            self.best_labels = self.says(self._pooled)

    def fit(self, counts: NDArray[Any], seed: int) -> int:
        drawn = counts > 0
        # As heavy in all as the table, so that a penalty means what it would in an ordinary fit.
        y, weights = self.y[drawn], counts[drawn] * (self.sizes.sum() / counts.sum())
        try:
            threads = self._threads.limit(limits=1 if self.X.size < THREADED_CELLS else None)
            with threads, warnings.catch_warnings(record=True) as caught:
                model = bool(y[0]) if y.min() == y.max() else self.oracle.fit(self.X[drawn], y, weights, seed)
                packed = np.packbits(_labels(model, self.X))
        except (ValueError, TypeError, LookupError, AttributeError, NotImplementedError) as error:
            cause = str(error).strip().rpartition("\n")[2] if "Traceback" in str(error) else error  # a search's log
            raise InputError(f"the oracle {self.oracle} cannot be fitted to this table: {cause}") from None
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
        return ModelVote(self.dataset.labels, self.dataset.spelling, averages, self.trained, self.encoder, models)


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
    encoder: Encoder
    models: Sequence[tuple[Any, int]]  # each with its number of rounds

    @property
    def columns(self) -> Mapping[str, Sequence[str] | None]:
        return self.encoder.columns

    def _votes(self, columns: Mapping[str, NDArray[Any]], rows: int) -> tuple[Floats, int]:
        ones = np.zeros(rows)
        if rows:
            X = self.encoder.encode(list(columns.values()))
            ones += sum(count * _labels(model, X) for model, count in self.models)
        return ones, sum(count for _, count in self.models)
