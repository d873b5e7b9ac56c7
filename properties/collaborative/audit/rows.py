"""Examples as arrays. A row says where it was drawn, so that it is recognised however the learner moves it about.

A row is (x, serial). The serial numbers the sample, and the label is 1 where x > 0. |x| is the example's place in one
stream of random labels, of which each sample takes a stretch. Both fit a float32. A negative serial marks a point at
which the output is probed.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pacproof.errors import TaskMisuse
from pacproof.impl.rounds import Floats, Integers
from pacproof.properties.collaborative.audit.draw import Draw
from pacproof.properties.collaborative.audit.recorder import RoundRecorder
from pacproof.properties.collaborative.audit.statistical_tests import LABEL_THRESHOLD, kl_evidence

# 24 bytes a row, and a learner makes copies. A case that needs more is given up.
MAX_ROWS = 10**7
# A sample that is used in parts keeps two numbers for each row until the run ends. This charge holds that to 250 MB.
SPLIT_WORK = 100
# Samples begin within this many places of the stream's start.
STARTS = 2**16
# Not a half, so that an S that has been balanced shows.
CHANCE_OF_ONE = 0.3


def charge_rows(recorder: RoundRecorder, rows: int, work: int = 0) -> None:
    """For building both arrays of a sample."""
    if rows > MAX_ROWS:
        recorder.give_up(f"it asked for an array of {rows:,} examples, and the limit is {MAX_ROWS:,}")
    recorder.charge(rows + work)


@lru_cache(maxsize=3)
def _stream(seed: int, length: int, chance: float) -> Floats:
    """A longer one begins with a shorter one."""
    ones = np.random.default_rng([seed, 2]).random(length) < chance
    x: Floats = np.arange(1.0, length + 1) * np.where(ones, 1, -1)
    return x


class _Split:
    """A sample whose rows are put to different uses. Each use is a Draw of its own."""

    def __init__(self, size: int) -> None:
        self.parts: list[Draw] = []
        self.part = np.full(size, -1, np.int32)
        self.rank = np.zeros(size, np.int32)  # within its part


class Rows:
    def __init__(self, recorder: RoundRecorder) -> None:
        self._recorder = recorder
        self._serials = count(1)
        self._draws: dict[float, Draw] = {}
        self._splits: dict[Draw, _Split] = {}
        self._starts: dict[Draw, int] = {}
        self._chances: dict[Draw, float] = {}  # of label 1, where the case sets it
        self._rows = self._length = 0

    def features(self, draw: Draw) -> Floats:
        X = np.empty((draw.size, 2))
        X[:, 0], X[:, 1] = self._stretch(draw), (serial := next(self._serials))
        self._draws[serial] = draw
        return X

    def labels(self, draw: Draw) -> Integers:
        return (self._stretch(draw) > 0).astype(np.int64)

    def _stretch(self, draw: Draw) -> Floats:
        if draw not in self._starts:
            charge_rows(self._recorder, draw.size)
            self._starts[draw], self._rows = self._rows % STARTS, self._rows + draw.size
            self._length = max(self._length, STARTS + (1 << draw.size.bit_length()))
            if (chance := self._recorder.share_of_ones(draw)) is not None:
                self._chances[draw] = chance
        stream = _stream(self._recorder.case.seed, self._length, self._chances.get(draw, CHANCE_OF_ONE))
        return stream[self._starts[draw] :][: draw.size]

    @property
    def built(self) -> bool:
        return bool(self._draws)

    def is_split(self, draw: Draw) -> bool:
        return draw in self._splits

    def predict(self, X: Floats, classifier: int) -> Integers:
        """A classifier errs on the first few examples of each sample, as many as the recorder decides."""
        labels = (X[:, 0] > 0).astype(np.int64)
        for draw, where, ranks in self.uses(X):
            mistakes = self._recorder.evaluate(draw, classifier)
            if ranks is None:
                labels[where][:mistakes] ^= 1
            else:
                labels[where] ^= ranks < mistakes
        return labels

    def uses(self, X: Floats) -> Iterator[tuple[Draw, Any, Integers | None]]:
        """The samples among the rows: each with its places in X, and its ranks unless it stands whole and in order."""
        start = 0
        while start < len(X):
            draw = self._draws.get(float(X[start, 1]))
            block = X[start : start + draw.size] if draw else X[:0]
            if not draw or draw in self._splits or not self._is_whole(block, draw):
                yield from self._scattered(X, start)
                return
            yield draw, slice(start, start + draw.size), None
            start += draw.size

    def _is_whole(self, block: Floats, draw: Draw) -> bool:
        if not 0 < len(block) == draw.size:
            return False
        return bool((block[:, 0] == self._stretch(draw)).all() and (block[:, 1] == block[0, 1]).all())

    def _scattered(self, X: Floats, start: int) -> Iterator[tuple[Draw, Integers, Integers]]:
        for serial, places in _groups(X[start:, 1]):
            if not (draw := self._draws.get(serial)):
                continue
            where = start + places
            index = np.clip(np.nan_to_num(abs(X[where, 0])) - self._starts[draw], 1, draw.size).astype(np.int64) - 1
            genuine = X[where, 0] == self._stretch(draw)[index]
            where, index = where[genuine], index[genuine]
            if draw not in self._splits and (draw.round or len(_distinct(index)) == draw.size):
                yield draw, where, index
                continue
            split = self._claim(draw, index)
            for part, chosen in _groups(split.part[index]):
                yield split.parts[part], where[chosen], split.rank[index[chosen]]

    def selection(self, X: Floats, uses: list[tuple[Draw, Any, Integers | None]]) -> str:
        """How these rows were picked by their labels, if they were."""
        if self._chances:
            return ""
        if _is_lopsided(X[:, 0]) and _is_lopsided(kept := np.unique(X[:, 0])):
            return f"rows chosen by their labels: {np.mean(kept > 0):.0%} are 1s, against {CHANCE_OF_ONE:.0%} as drawn"
        if all(ranks is None for _, _, ranks in uses):
            return ""
        for serial, places in _groups(X[:, 1]):
            drawn = self._stretch(draw := self._draws[serial])
            copies = np.bincount(abs(X[places, 0]).astype(np.int64) - 1 - self._starts[draw], minlength=draw.size)
            if _is_lopsided(drawn[copies == 0]):
                return f"rows left out for their labels: {np.mean(drawn[copies == 0] > 0):.0%} of those are 1s"
            if np.ptp(copies[copies > 0]):
                return f"{np.count_nonzero(copies > 1):,} examples that are repeated, while others are not"
        return ""

    def _claim(self, draw: Draw, index: Integers) -> _Split:
        """Make a part of those rows that belong to none yet."""
        if draw not in self._splits:
            self._recorder.charge(SPLIT_WORK * draw.size)
            self._splits[draw] = _Split(draw.size)
        split = self._splits[draw]
        new = _distinct(index[split.part[index] < 0])
        if len(new):
            split.part[new], split.rank[new] = len(split.parts), np.arange(len(new))
            split.parts.append(Draw(draw.player, len(new), draw.shares))
        return split


def as_rows(X: object) -> Floats:
    try:
        rows = np.asarray(X, float)
    except (TypeError, ValueError):
        raise TaskMisuse(f"X must be an array of examples, such as sample.X, and not a {type(X).__name__}") from None
    if rows.ndim != 2 or rows.shape[1] != 2:
        raise TaskMisuse(f"X has shape {rows.shape}, but examples have shape (n, 2), as sample.X does")
    return rows


def _is_lopsided(x: Floats) -> bool:
    """Whether these distinct examples have too many of one label for chance."""
    return bool(len(x) and kl_evidence(np.count_nonzero(x > 0) / len(x), CHANCE_OF_ONE, len(x)) > LABEL_THRESHOLD)


def _distinct(index: Integers) -> Integers:
    ordered = np.sort(index)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])] if len(index) > 1 else index


def _groups(keys: NDArray[Any]) -> Iterator[tuple[Any, Integers]]:
    """Each value among the keys, with the places where it stands."""
    if len(keys) and (keys == keys[0]).all():
        yield keys[0].item(), np.arange(len(keys))
    elif len(keys):
        order = np.argsort(keys, kind="stable")
        for places in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            yield keys[places[0]].item(), places
