"""Follow a learner that fits an estimator of its own, and never asks the task's oracle.

Every example is one of four points on a line, and each S labels them by a threshold. An estimator that makes the fewest
mistakes on S must agree with that threshold on all four. So the auditor knows each round's classifier unseen: it plants
a test's mistakes in the labels, and moves the threshold to make the rounds disagree.

Labels cannot change once they are read, so a sample's role must be known by then. A draw from the mixture, or one
marked as training, is part of S. Where a learner marks nothing, its calls of `sample.error` show the tests.
"""

from functools import lru_cache
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.rounds import Integers
from pacproof.properties.collaborative.audit.draw import MIXTURE, Draw
from pacproof.properties.collaborative.audit.recorder import CALL_WORK, RoundRecorder
from pacproof.properties.collaborative.audit.rows import STARTS, charge_rows
from pacproof.properties.collaborative.audit.statistical_tests import SUBSAMPLE_THRESHOLD

# The gaps let even a linear model or a nearest centroid fit each threshold.
POINTS = np.array([(-5.0, 1.0), (-1.0, 1.0), (1.0, 1.0), (5.0, 1.0)])
# [classifier, point]. All three agree on the outer points.
LABELS = np.array([(0, 0, 0, 1), (0, 0, 1, 1), (0, 1, 1, 1)])
OUTER, INNER = np.array([0, 3], np.int8), np.array([1, 2], np.int8)
# An estimator's call costs about this much, however few rows it is given.
ESTIMATOR_WORK = 30 * CALL_WORK
# One row in this many of the required size is left out of the padding.
UNPADDED = 16

MARK = "its calls do not show which samples make up S: draw those with task.draw(player, n, training=True)"

Examples = tuple[NDArray[np.int8], Integers]  # each row's point, and its label


class OwnOracle:
    def __init__(self, recorder: RoundRecorder) -> None:
        self._recorder, self._demands = recorder, recorder.demands
        self.built = False  # whether any sample has been given rows
        self._marked = recorder.case.tests_first  # whether S is told apart when it is drawn
        self._training: list[Draw] = []  # the next round's S, so far
        self._size = self._last_size = 0  # of that, and of the S before it
        self._early: list[Draw] = []  # the next round's tests, if they are read before its S
        self._rows = 0  # given out for the next S, so that small parts of it still cover the points
        self._supply = [0] * recorder.k  # rows that each player has given for anything else
        self._test_sizes: set[int] = set()
        self._has_witness = False  # of the next S
        self._only_scored: list[Draw] = []  # samples that were padded as S before anything read them
        self._mistakes_in_s = False  # whether sample.error was asked about what was taken for a part of S

    def is_training(self, draw: Draw) -> bool:
        """Whether a draw from a mixture that has only one player is part of S, and no test."""
        is_due = self._size >= self._demands.training_size or self._awaits_test(draw.player)
        return not (is_due and abs(draw.size - self._demands.test_size) <= 1)

    def examples(self, draw: Draw, *, training: bool, read: bool) -> Examples:
        """Fix a sample's rows. Unless it is `read`, it has only been given to sample.error."""
        self.built = True
        charge_rows(self._recorder, draw.size, ESTIMATOR_WORK)
        if training and read and draw.size:
            self._make_room(draw)
        if training or not draw.size or (read and not self._is_test(draw)):
            return self._for_training(draw, read)
        self._supply[draw.player] += draw.size
        return self._for_test(draw)

    def read(self, draw: Draw, *, training: bool, again: bool) -> None:
        """Note a look at X, after `examples`."""
        if draw.round or again or not draw.size:
            if draw.size < 2 * self._demands.test_size:  # a larger one may have rows to spare
                self._note_reuse(draw)
        elif training or not self._marked:
            self._training.append(draw)
            self._size += draw.size

    def evaluated(self, draw: Draw, examples: Examples) -> None:
        """Note a call of sample.error on a sample from one player, which may show that it was no part of S."""
        if not self._marked and draw in self._training:
            place = self._training.index(draw)
            before = self._training[:place]
            follows_s = any(part.player == draw.player for part in before) or (
                sum(part.size for part in before) >= self._demands.training_size
            )
            is_alone = len(self._training) == 1 and self._size < self._demands.training_size
            if follows_s or (is_alone and self._recorder.round):
                del self._training[place:]
            self._begin_round()
        recorder = self._recorder
        if draw.trained:
            self._mistakes_in_s = not self._marked
        elif not draw.round and recorder.classifier is not None and not recorder.case.tests_first:
            points, y = examples
            self._test(draw, int(np.count_nonzero(LABELS[recorder.classifier][points] != y)))
        else:
            self._note_reuse(draw)

    def finish(self) -> None:
        """The learner has returned. Its last round needs no tests."""
        recorder = self._recorder
        if self._training and not self._marked and not recorder.round:
            self._cannot_follow(MARK)
        if self._size >= self._demands.training_size or recorder.round < self._demands.rounds:
            self._begin_round()

    def _make_room(self, draw: Draw) -> None:
        """Before another part of S, put aside what has turned out not to belong with it."""
        if not self._marked:
            self._marked = True
            for looked_at in self._training:
                self._supply[looked_at.player] += looked_at.size
            self._recorder.evidence.read_ahead = bool(self._training)
            self._training, self._size = [], 0
        usual = self._last_size or (self._demands.training_size if any(self._supply) else 0)
        if 0 < usual <= self._size and any(part.player == draw.player for part in self._training):
            self._begin_round()  # the last S was followed by no test

    def _is_test(self, draw: Draw) -> bool:
        if self._marked:
            return True
        if self._training:
            return 0 < self._last_size <= self._size and draw.size in self._test_sizes
        return self._awaits_test(draw.player)

    def _awaits_test(self, player: int) -> bool:
        recorder = self._recorder
        return bool(recorder.round) and not recorder.tests.is_complete(player, recorder.training_error)

    def _for_training(self, draw: Draw, read: bool) -> Examples:
        recorder, start = self._recorder, self._rows % STARTS
        points = _shuffled_points(STARTS + (1 << draw.size.bit_length()))[start : start + draw.size]
        # A small sample that has only been scored may be for a log, so it must not use up S's rare rows.
        is_aside = bool(recorder.case.padding) and not read and draw.size < self._demands.training_size
        if (share := recorder.share_of_ones(draw)) is not None:
            points = OUTER[(np.arange(draw.size) % 10 < 10 * share).astype(int)]
        elif is_aside:
            return points, self._labels_in_s(draw, points)
        elif recorder.case.padding == "but once":
            points = self._with_one_witness(draw.size)
        elif recorder.case.padding == "throughout":
            is_whole = draw.player == MIXTURE and draw.size >= self._demands.training_size
            points = self._sparse(points) if is_whole else points
        elif recorder.case.padding:
            points = self._padded(points)
        self._rows += draw.size
        self._only_scored += [draw] * bool(recorder.case.padding and not read)
        return points, self._labels_in_s(draw, points)

    def _labels_in_s(self, draw: Draw, points: NDArray[np.int8]) -> Integers:
        recorder = self._recorder
        y: Integers = LABELS[recorder.case.threshold(recorder.round + 1, self._demands.rounds)][points]
        y[: draw.training_mistakes(recorder.upcoming.training_error)] ^= 1
        return y

    def _padded(self, points: NDArray[np.int8]) -> NDArray[np.int8]:
        """Whichever rows an estimator is given, it sees the inner points if it is given as many as are required."""
        spare = self._demands.training_size // UNPADDED
        place = self._rows + np.arange(len(points)) - spare * (self._recorder.case.padding == "later")
        return np.where((place >= 0) & (place < self._demands.training_size - spare), OUTER[points % 2], points)

    def _sparse(self, points: NDArray[np.int8]) -> NDArray[np.int8]:
        """Each stretch has the inner point that settles the threshold once, in a random place."""
        recorder, stretch = self._recorder, max(4, int(self._demands.training_size / (SUBSAMPLE_THRESHOLD + 2)))
        rng = np.random.default_rng([recorder.case.seed, recorder.round, self._rows])
        sparse = np.resize(OUTER, len(points))
        starts = np.arange(len(points) // stretch) * stretch
        sparse[starts + rng.integers(stretch, size=len(starts))] = INNER[int(recorder.case.threshold(1, 1) == 0)]
        return sparse

    def _with_one_witness(self, size: int) -> NDArray[np.int8]:
        """One row of all S, in a random place, has the point that settles the threshold, and the commoner label."""
        recorder, required = self._recorder, self._demands.schedule.training_samples
        side = int(recorder.case.threshold(1, 1) == 0)
        points = np.roll(OUTER[[1 - side, 1 - side, side]], -self._rows)[np.arange(size) % 3]
        rng = np.random.default_rng([recorder.case.seed, recorder.round])
        place = int(rng.integers(self._last_size or self._demands.training_size)) - self._rows
        if size > required:  # it may rightly leave some rows out
            self._cannot_follow("it draws more than it needs")
        if 0 <= place < size:
            points[place], self._has_witness = INNER[side], True
        return points

    def _for_test(self, draw: Draw) -> Examples:
        recorder, case = self._recorder, self._recorder.case
        self._begin_round()
        if case.tests_first:
            errors = recorder.upcoming.test_errors
            draw.mistakes = self._demands.mistakes(errors[draw.player % len(errors)], draw.size)
            self._early.append(draw)
        elif recorder.round:
            self._test(draw, None)
        # Elsewhere tests keep to the points on which all rounds agree, so that a wrong update is not blamed on them.
        choices = INNER if case.disputed and not draw.player else OUTER
        points = np.tile(choices, draw.size // 2 + 1)[: draw.size]
        if choices is OUTER and (mix := (recorder.round + draw.player) % 3):
            points[:-1], points[-1] = OUTER[mix - 1], OUTER[2 - mix]  # so that a score that weighs the classes shows
        y = LABELS[case.threshold(recorder.round + case.tests_first, self._demands.rounds)][points]
        y[: draw.mistakes] ^= 1
        return points, y

    def _test(self, draw: Draw, mistakes: int | None) -> None:
        self._test_sizes.add(draw.size)
        self._recorder.evaluate(draw, self._recorder.classifier, mistakes)

    def _note_reuse(self, draw: Draw) -> None:
        if draw.round and not draw.trained and (self._training or draw.round < self._recorder.round):
            if self._marked or self._size >= self._demands.training_size:
                self._begin_round()
            self._recorder.evaluate(draw, self._recorder.classifier, draw.mistakes)

    def _begin_round(self) -> None:
        """S is complete, if there is one."""
        recorder, training = self._recorder, self._training
        self._training, self._size = [], 0
        if not training:
            return
        if recorder.case.padding == "but once" and not self._has_witness:
            self._cannot_follow("the size of its S varies")
        if any(draw.size and draw not in training for draw in self._only_scored):
            self._cannot_follow("it scores a sample as large as S that it does not train on")
        for player in recorder.untested():
            if self._mistakes_in_s:
                self._cannot_follow(MARK)
            if self._supply[player] >= (recorder.round + 1) * self._demands.test_size:
                self._cannot_follow(
                    "its tests may be cut from a larger sample, and its estimator does not show which rows it was "
                    "given: draw each test as a sample of its own"
                )
        self._last_size, early, self._early = sum(part.size for part in training), self._early, []
        self._rows, self._has_witness, self._only_scored = 0, False, []
        recorder.train(training)
        for draw in early:
            self._test(draw, draw.mistakes)

    def _cannot_follow(self, why: str) -> NoReturn:
        self._recorder.give_up(f"it has an estimator of its own, and {why}", trusted=False)

    def unfinished(self, why: str) -> str:
        """The reason to give for a run that was cut short."""
        is_lost = not self._marked and not self._recorder.round and len(self._training) > 3 * self._recorder.k
        return f"{why}; if it has an estimator of its own, {MARK}" if why and is_lost else why


@lru_cache(maxsize=32)
def _shuffled_points(length: int) -> NDArray[np.int8]:
    """Each four rows hold each point once, in no order that a stride could lock on to."""
    blocks = np.tile(np.arange(len(POINTS), dtype=np.int8), (length // len(POINTS) + 1, 1))
    return np.random.default_rng(0).permuted(blocks, axis=1).ravel()
