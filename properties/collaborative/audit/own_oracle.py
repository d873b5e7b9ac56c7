"""Follow a learner that never asks the task's oracle, as far as its other calls allow.

Its S is what it has read as arrays. If it hands its classifier to `sample.error`, that marks the round and shows the
test errors. If it counts errors itself, only its draws from the mixture mark the rounds.
"""

from collections.abc import Callable
from itertools import dropwhile
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.rounds import Integers
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.recorder import MIXTURE, Draw, RoundRecorder
from pacproof.properties.collaborative.audit.rows import Rows

# Rows at which its output is held to its classifiers: both labels, near the boundary between them and far from it.
POINTS = np.array([(sign * 2.0**power, 1.0) for power in range(-3, 13) for sign in (-1, 1)])


class OwnOracle:
    def __init__(self, recorder: RoundRecorder, rows: Rows) -> None:
        self.possible = True  # until the task's oracle is asked
        self.ones = np.zeros(len(POINTS))  # how many rounds' classifiers say 1 at each of the points
        self.hidden = False  # whether its classifiers were never shown
        self._recorder, self._rows = recorder, rows
        self._read: dict[Draw, None] = {}  # and not yet put to any use

    @property
    def has_read(self) -> bool:
        return self.possible and bool(self._read)

    def read(self, draw: Draw) -> None:
        if self.possible and not draw.round:
            self._read[draw] = None

    def test(self, draw: Draw, h: Callable[[Any], Any], labels: NDArray[Any], y: Integers | None) -> Integers:
        """Note an evaluation of the learner's own classifier, and return the sample's labels."""
        recorder = self._recorder
        tested = draw.player != MIXTURE and y is None
        if draw.player != MIXTURE and any(other.player == MIXTURE for other in self._read):
            self._read = {other: None for other in self._read if other.player == MIXTURE}  # the rest are its tests
        training = [other for other in self._read if other is not draw or not tested]
        if training and training != [draw] * (draw.player != MIXTURE):
            mistakes = sum(_mistakes(h(self._rows.features(part)), self._rows.labels(part)) for part in training)
            self._read = {}
            self.ones += np.asarray(h(POINTS.copy()), float).reshape(-1)
            recorder.train(training, mistakes / max(1, sum(part.size for part in training)))
        self._read.pop(draw, None)
        if not recorder.round or draw.round or draw.player == MIXTURE:
            if draw.round:
                recorder.evaluate(draw, recorder.classifier)
            return self._rows.labels(draw) if y is None else y
        if y is not None:
            recorder.evaluate(draw, recorder.classifier, _mistakes(labels, y))
            return y
        steered = labels.astype(np.int64)  # nobody has seen these labels yet, so they can follow the script
        steered[: recorder.evaluate(draw, recorder.classifier)] ^= 1
        return steered

    def next_mixture(self) -> None:
        """A learner that has read an S and then some tests, and now draws another S, has had a round."""
        since_training = dropwhile(lambda draw: draw.player != MIXTURE, self._read)
        if any(draw.player != MIXTURE for draw in since_training):
            self.hidden = True
            self.finish_hidden_round()

    def finish_hidden_round(self) -> None:
        draws, self._read = self._read, {}
        if training := [draw for draw in draws if draw.player == MIXTURE]:
            self._recorder.train(training, nan)
            for draw in draws:
                self._recorder.evaluate(draw, self._recorder.classifier, 0)

    def unseen(self) -> dict[str, str]:
        """The clauses that do not apply to this learner, with the reason."""
        if not self.possible or not self._recorder.round:
            return {}
        reasons = {clauses.ORACLE.name: "the learner has an oracle of its own, which is taken on trust"}
        if self.hidden:
            why = "the learner has an oracle of its own and counts errors itself: pass its classifier to sample.error"
            hidden = (clauses.FRESH_TRAINING, clauses.TESTED_CLASSIFIER, clauses.UPDATE, clauses.WEIGHT_RANGE)
            reasons |= {clause.name: why for clause in (*hidden, clauses.OUTPUT)}
        return reasons


def _mistakes(labels: Any, y: Integers) -> int:
    return int(np.count_nonzero(np.asarray(labels).reshape(-1) != y))
