"""An honest task for a user's learner: real draws from the players, and an exact oracle. Samples are held as counts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pacproof.impl.rounds import Floats, Integers
from pacproof.properties.audit.trial import Misuse
from pacproof.properties.collaborative.audit.output import labels_of
from pacproof.properties.collaborative.audit.task import Classifier, Given, Shared, shares_of, whole
from pacproof.spec.schedule import Schedule

# sample.X with this many cells takes 800 MB in each worker.
MAX_ARRAY_CELLS = 100_000_000


class Support(NamedTuple):
    """A distribution on the examples that it can give. NumPy would give the remainder even to a cell of mass 0."""

    examples: Integers
    chances: Floats

    @staticmethod
    def of(masses: Floats, examples: Integers | None = None) -> Support:
        possible = np.flatnonzero(masses)
        return Support(possible if examples is None else examples[possible], masses[possible] / masses.sum())


class Examples(Protocol):
    """A problem as labelled examples, and classifiers that go by number."""

    X: Floats  # [example, feature]
    y: Integers
    players: list[Support]

    def masses(self, shares: Floats) -> Floats:
        """Each example's mass in a mixture of the players."""

    def predict(self, classifier: int, X: Floats) -> NDArray[Any]: ...

    def fit(self, X: Floats, y: Integers, counts: Floats) -> int:
        """The first classifier with the fewest mistakes."""

    def knows(self, X: Floats) -> bool:
        """Whether these could be rows of its own X."""

    def errors_of(self, ones: Floats) -> Floats: ...


@dataclass(frozen=True)
class Hypothesis(Shared):
    number: int
    problem: Examples = field(compare=False, repr=False)

    def __call__(self, X: ArrayLike) -> Integers:
        return self.problem.predict(self.number, _rows(self.problem, X)).astype(np.int64)

    @cached_property
    def wrong(self) -> NDArray[np.bool_]:
        wrong: NDArray[np.bool_] = self.problem.predict(self.number, self.problem.X) != self.problem.y
        return wrong


class Sample(Shared):
    def __init__(self, problem: Examples, rng: np.random.Generator, support: Support, size: int) -> None:
        self._problem, self._rng, self._size = problem, rng, size
        self._examples, self._counts = support.examples, rng.multinomial(size, support.chances)

    def __len__(self) -> int:
        return self._size

    @cached_property
    def _drawn(self) -> Integers:
        if self._size * self._problem.X.shape[1] > MAX_ARRAY_CELLS:
            raise Misuse(
                f"a sample of {self._size:,} examples is too large to give as arrays: "
                "use sample.error and task.oracle, or raise ε"
            )
        return self._rng.permutation(np.repeat(self._examples, self._counts))

    @cached_property
    def X(self) -> Floats:
        return self._problem.X[self._drawn]

    @cached_property
    def y(self) -> Integers:
        return self._problem.y[self._drawn]

    def error(self, h: Classifier) -> float:
        if not self._size:
            return 0.0
        if isinstance(h, Hypothesis):
            wrong: NDArray[Any] = h.wrong[self._examples]
        else:
            wrong = abs(labels_of(h, self._problem.X[self._examples]) - self._problem.y[self._examples])
        return float(self._counts @ wrong) / self._size


class Task(Given):
    def __init__(self, schedule: Schedule, problem: Examples, seed: int) -> None:
        super().__init__(schedule, seed)
        self._problem, self._rng = problem, np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[0]))
        self._k, self._last = self.k, Hypothesis(0, problem)

    def draw(self, player: int, n: int) -> Sample:
        return self._sample(self._problem.players[whole(player, "task.draw's player", below=self._k)], n)

    def draw_mixture(self, weights: Iterable[float], n: int) -> Sample:
        return self._sample(Support.of(self._problem.masses(np.array(shares_of(weights, self._k)))), n)

    def _sample(self, support: Support, n: int) -> Sample:
        return Sample(self._problem, self._rng, support, whole(n, "the size of a sample"))

    def oracle(self, *samples: Sample) -> Hypothesis:
        counts = np.zeros(len(self._problem.y))
        for sample in samples:
            if not isinstance(sample, Sample):
                raise Misuse(f"task.oracle takes samples, as in oracle(*samples), and got a {type(sample).__name__}")
            counts[sample._examples] += sample._counts
        return self._hypothesis(self._problem.fit(self._problem.X, self._problem.y, counts))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Hypothesis:
        rows, labels = _rows(self._problem, X), np.ravel(y)
        if len(labels) != len(rows) or not np.isin(labels, (0, 1)).all():
            raise Misuse(f"task.fit needs a label, 0 or 1, for each of its {len(rows):,} examples")
        return self._hypothesis(self._problem.fit(rows, labels.astype(np.int64), np.ones(len(rows))))

    def _hypothesis(self, number: int) -> Hypothesis:
        if number != self._last.number:  # a repeated answer keeps what has been worked out for it
            self._last = Hypothesis(number, self._problem)
        return self._last


def _rows(problem: Examples, X: ArrayLike) -> Floats:
    rows = np.asarray(X, float)
    if rows.shape[1:] != problem.X.shape[1:] or not problem.knows(rows):
        raise Misuse(f"X must be rows of a sample's X, of shape (n, {problem.X.shape[1]}), and has shape {rows.shape}")
    return rows
