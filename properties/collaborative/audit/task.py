"""What an audited learner sees: the task, its samples and its hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pacproof.errors import TaskMisuse
from pacproof.impl.interface import Classifier, Given, Shared, shares_of, whole
from pacproof.impl.rounds import Floats, Integers
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.draw import MIXTURE, Draw
from pacproof.properties.collaborative.audit.own_oracle import POINTS, Examples, OwnOracle
from pacproof.properties.collaborative.audit.recorder import CALL_WORK, RoundRecorder
from pacproof.properties.collaborative.audit.rows import Rows, as_rows


class TaskState:
    """The auditor's side of a task."""

    def __init__(self, recorder: RoundRecorder, draws_cost: bool) -> None:
        self.recorder, self.rows = recorder, Rows(recorder)
        self.own = OwnOracle(recorder) if recorder.case.own_estimator else None
        self.draws_cost = draws_cost  # the learner spends memory on each example, even without sample.X
        self.probe: Callable[[int, Floats], Integers] | None = None  # labels the points that test the output


class Hypothesis(Shared):
    __slots__ = ("_number", "_state")

    def __init__(self, state: TaskState, number: int) -> None:
        self._state, self._number = state, number

    def __call__(self, X: ArrayLike) -> Integers:
        state, rows = self._state, as_rows(X)
        state.recorder.charge(CALL_WORK + len(rows) // 4)
        if state.probe and len(rows) and rows[0, 1] < 0:
            return state.probe(self._number, rows)
        return state.rows.predict(rows, self._number)

    def __eq__(self, other: object) -> bool:
        return type(other) is Hypothesis and other._number == self._number and other._state is self._state

    def __hash__(self) -> int:
        return self._number

    def __repr__(self) -> str:
        return f"<hypothesis {self._number}>"


class Sample(Shared):
    __slots__ = ("_X", "_draw", "_state", "_y")

    def __init__(self, state: TaskState, draw: Draw) -> None:
        self._state, self._draw = state, draw
        self._X: Floats | None = None
        self._y: Integers | None = None

    def __len__(self) -> int:
        return self._draw.size

    @property
    def X(self) -> Floats:
        if self._X is None:
            self._X = self._state.rows.features(self._draw)
        return self._X

    @property
    def y(self) -> Integers:
        if self._y is None:
            self._y = self._state.rows.labels(self._draw)
        return self._y

    def error(self, h: Classifier) -> float:
        draw, state = self._draw, self._state
        if not draw.size:
            return 0.0
        if type(h) is Hypothesis and h._state is state and (self._X is None or not state.rows.is_split(draw)):
            return state.recorder.evaluate(draw, h._number) / draw.size
        return float(np.mean(_labels(h, self.X) != self.y))


class PinnedSample(Sample):
    """A sample for a learner with its own estimator."""

    __slots__ = ("_examples", "_own", "_training")

    def __init__(self, state: TaskState, own: OwnOracle, draw: Draw, training: bool) -> None:
        super().__init__(state, draw)
        self._own, self._training = own, training
        self._examples: Examples | None = None

    def _fixed(self, read: bool) -> Examples:
        if self._examples is None:
            self._examples = self._own.examples(self._draw, training=self._training, read=read)
        return self._examples

    @property
    def X(self) -> Floats:
        points, _ = self._fixed(read=True)
        self._own.read(self._draw, training=self._training, again=self._X is not None)
        if self._X is None:
            self._X = POINTS.take(points, axis=0)
        return self._X

    @property
    def y(self) -> Integers:
        if self._y is None:
            self._y = self._fixed(read=True)[1].copy()
        return self._y

    def error(self, h: Classifier) -> float:
        if not self._draw.size:
            return 0.0
        points, y = examples = self._fixed(read=False)
        if not self._training:
            self._own.evaluated(self._draw, examples)
        return float(np.mean(_labels(h, POINTS.copy()).take(points) != y))


def _labels(h: Classifier, X: Floats) -> NDArray[Any]:
    if not callable(h):
        raise TaskMisuse(f"sample.error takes a classifier, and was given a {type(h).__name__}")
    labels = np.asarray(h(X)).reshape(-1)
    if len(labels) != len(X):
        raise TaskMisuse(f"the classifier given to sample.error gave {len(labels):,} labels for {len(X):,} examples")
    return labels


class Task(Given):
    def __init__(self, state: TaskState) -> None:
        super().__init__(state.recorder.demands.schedule, state.recorder.case.seed)
        self._state, self._recorder, self._k = state, state.recorder, self.k

    def draw(self, player: int, n: int, *, training: bool = False) -> Sample:
        if type(player) is not int or not 0 <= player < self._k:
            player = whole(player, "task.draw's player", below=self._k)
        draw, own = self._draw(player, n), self._state.own
        return PinnedSample(self._state, own, draw, training) if own else Sample(self._state, draw)

    def draw_mixture(self, weights: Iterable[float], n: int) -> Sample:
        shares, own = shares_of([1] * self._k if n == 0 else weights, self._k), self._state.own
        is_one_player = shares.count(0) == self._k - 1  # then it may as well be a test
        draw = self._draw(shares.index(1), n) if is_one_player else self._draw(MIXTURE, n, shares)
        if own:
            return PinnedSample(self._state, own, draw, not is_one_player or own.is_training(draw))
        return Sample(self._state, draw)

    def _draw(self, player: int, n: int, shares: Any = ()) -> Draw:
        if type(n) is not int or n < 0:
            n = whole(n, "the size of a sample")
        self._recorder.charge(CALL_WORK + n if self._state.draws_cost and self._recorder.round else CALL_WORK)
        return Draw(player, n, shares)

    @property
    def is_void(self) -> bool:
        """Whether it was staged for the other kind of learner."""
        return self._recorder.evidence.other_kind

    def _require_no_estimator(self) -> None:
        if self._state.own:
            self._recorder.evidence.other_kind = True
            self._recorder.stop()

    def oracle(self, *samples: Sample) -> Hypothesis:
        self._require_no_estimator()
        draws = []
        for sample in samples:
            if type(sample) is not Sample:
                raise TaskMisuse(
                    f"task.oracle takes samples, as in oracle(*samples), and got a {type(sample).__name__}"
                )
            if sample._state is not self._state:
                raise TaskMisuse("a sample from an earlier task was used: the learner keeps state between calls")
            if sample._X is not None and self._state.rows.is_split(sample._draw):
                draws += [part for part, _, _ in self._state.rows.uses(sample._X)]
            else:
                draws.append(sample._draw)
        return self._train(draws)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Hypothesis:
        self._require_no_estimator()
        rows, labels, recorder = as_rows(X), np.asarray(y).reshape(-1), self._recorder
        if len(labels) != len(rows):
            raise TaskMisuse(f"task.fit was given {len(rows):,} examples and {len(labels):,} labels")
        uses = list(self._state.rows.uses(rows))
        strange = len(rows) - sum(draw.size if ranks is None else len(ranks) for draw, _, ranks in uses)
        if changed := strange or np.count_nonzero(labels != (rows[:, 0] > 0)):
            observed = f"{changed:,} {'rows that were never drawn' if strange else 'examples with changed labels'}"
        else:
            observed = self._state.rows.selection(rows, uses)
        if observed:
            recorder.evidence.depart(clauses.FRESH_TRAINING, "S", observed, "examples as drawn", recorder.round + 1)
        return self._train([draw for draw, _, _ in uses])

    def _train(self, draws: list[Draw]) -> Hypothesis:
        self._recorder.charge(CALL_WORK)
        return Hypothesis(self._state, self._recorder.train(list(dict.fromkeys(draws)) if draws[1:] else draws))
