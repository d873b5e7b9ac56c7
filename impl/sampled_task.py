"""A task that really samples: draws from the players, held as counts, and an exact oracle."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pacproof.errors import TaskMisuse
from pacproof.impl.instance import Instance
from pacproof.impl.interface import Classifier, Given, Shared, labels_of, shares_of, whole
from pacproof.impl.rounds import Floats, Integers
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


class InstanceExamples:
    """Example 2x + y is point x with label y. Each of its features is x."""

    def __init__(self, instance: Instance, features: int = 1) -> None:
        self.instance, self.cells = instance, instance.players.reshape(instance.k, -1)
        points, self.y = np.divmod(np.arange(self.cells.shape[1]), 2)
        self.X = np.repeat(points.astype(float)[:, None], features, axis=1)
        self.players = [Support.of(player) for player in self.cells]

    def masses(self, shares: Floats) -> Floats:
        masses: Floats = shares @ self.cells
        return masses

    def predict(self, classifier: int, X: Floats) -> NDArray[Any]:
        return np.take(self.instance.classifiers[classifier], X[:, 0].astype(np.int64))

    def fit(self, X: Floats, y: Integers, counts: Floats) -> int:
        costs = np.bincount(X[:, 0].astype(np.int64), counts * (1 - 2 * y), len(self.y) // 2)
        return int(np.einsum("hx,x->h", self.instance.classifiers, costs).argmin())

    def knows(self, X: Floats) -> bool:
        return bool(((X >= 0) & (len(self.y) > 2 * X)).all())

    def errors_of(self, ones: Floats) -> Floats:
        return self.instance.errors_of((ones[0::2] + ones[1::2]) / 2)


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
    def __init__(self, task: Task, support: Support, size: int) -> None:
        self._problem, self._rng, self._meter, self._size = task._problem, task._rng, task._meter, size
        self._examples, self._counts = support.examples, self._rng.multinomial(size, support.chances)

    def __len__(self) -> int:
        return self._size

    @cached_property
    def _drawn(self) -> Integers:
        if self._size * self._problem.X.shape[1] > MAX_ARRAY_CELLS:
            raise TaskMisuse(
                f"a sample of {self._size:,} examples is too large to give as arrays: "
                "use sample.error and task.oracle, or raise ε"
            )
        self._meter(self._size)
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
    """`meter` is called for each draw, with 0, and for each sample that is built as arrays, with its size."""

    def __init__(
        self, schedule: Schedule, problem: Examples, seed: int, meter: Callable[[int], None] = lambda rows: None
    ) -> None:
        super().__init__(schedule, seed)
        self._meter = meter
        self._problem, self._rng = problem, np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[0]))
        self._k, self._last = self.k, Hypothesis(0, problem)

    def draw(self, player: int, n: int, *, training: bool = False) -> Sample:
        return self._sample(self._problem.players[whole(player, "task.draw's player", below=self._k)], n)

    def draw_mixture(self, weights: Iterable[float], n: int) -> Sample:
        shares = shares_of([1] * self._k if n == 0 else weights, self._k)
        return self._sample(Support.of(self._problem.masses(np.array(shares))), n)

    def _sample(self, support: Support, n: int) -> Sample:
        self._meter(0)
        return Sample(self, support, whole(n, "the size of a sample"))

    def oracle(self, *samples: Sample) -> Hypothesis:
        counts = np.zeros(len(self._problem.y))
        for sample in samples:
            if not isinstance(sample, Sample):
                raise TaskMisuse(
                    f"task.oracle takes samples, as in oracle(*samples), and got a {type(sample).__name__}"
                )
            counts[sample._examples] += sample._counts
        return self._hypothesis(self._problem.fit(self._problem.X, self._problem.y, counts))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Hypothesis:
        rows, labels = _rows(self._problem, X), np.ravel(y)
        if len(labels) != len(rows) or not np.isin(labels, (0, 1)).all():
            raise TaskMisuse(f"task.fit needs a label, 0 or 1, for each of its {len(rows):,} examples")
        return self._hypothesis(self._problem.fit(rows, labels.astype(np.int64), np.ones(len(rows))))

    def _hypothesis(self, number: int) -> Hypothesis:
        if number != self._last.number:  # a repeated answer keeps what has been worked out for it
            self._last = Hypothesis(number, self._problem)
        return self._last


def _rows(problem: Examples, X: ArrayLike) -> Floats:
    rows = np.asarray(X, float)
    if rows.shape[1:] != problem.X.shape[1:] or not problem.knows(rows):
        raise TaskMisuse(
            f"X must be rows of a sample's X, of shape (n, {problem.X.shape[1]}), and has shape {rows.shape}"
        )
    return rows
