"""Hold the returned classifier to the rounds' majority or average, at points where the vote is as close as can be.

The learner has never seen these points, so the auditor is free to choose each classifier's label there.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from math import ceil, log

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.interface import FLOAT32_ROUNDING, ROUNDING, Classifier, labels_of
from pacproof.impl.rounds import Floats, Integers
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.own_oracle import POINTS
from pacproof.properties.collaborative.audit.statistical_tests import OUTPUT_THRESHOLD, kl_evidence, power
from pacproof.properties.collaborative.audit.task import TaskState

# A learner may stack every round's labels. This many cells take 130 MB, and it will make a copy or two.
MOST_CELLS, MOST_ROWS = 2**24, 2**14
# Each random order shows a weighted vote with a chance of about a half.
RANDOM_ORDERS = 16
# Random labels wanted at each point, and the work that they may cost.
WANTED_DRAWS, DRAW_WORK = 20_000, 10**8


class OutputCheck:
    def __init__(self, state: TaskState, output: Classifier) -> None:
        self._recorder, self._evidence, self._output = state.recorder, state.recorder.evidence, output
        answers = state.recorder.answers
        votes = Counter(answers)
        self._t, self._counts = len(answers), np.array(list(votes.values()))
        self._places = {number: place for place, number in enumerate(votes)}
        self._ends = {"first": self._places[answers[0]], "last": self._places[answers[-1]]}
        self._table = np.zeros((len(votes), 0), np.int64)  # [classifier, point]
        self._names: list[str] = []
        self._asked = np.zeros(0, np.int64)
        self._X, self._rows_asked = np.zeros((0, 2)), 0
        self._consulted: set[int] = set()
        self._averages = state.recorder.demands.schedule.algorithm.averages
        self._state = state

    def judge(self) -> None:
        if self._state.own.possible:
            self._judge_own()
        else:
            self._state.probe = self._label
            self._design()
            if self._averages:
                self._judge_average()
            else:
                self._judge_majority()
        self._evidence.reach(clauses.OUTPUT)

    def _design(self) -> None:
        """Points in pairs, with every label flipped in the second, so that no tie rule hides a lost vote."""
        everyone = np.arange(len(self._counts))
        points = [("", everyone >= 0)]
        points += [(f", the {end} among them", everyone == place) for end, place in self._ends.items()]
        points += [(", mostly those whose classifier came once", self._counts == 1)]
        points += [(name, self._narrow_majority(order)) for name, order in self._orders()]
        self._names = [name for said, _ in points for name in (said, "")]
        self._table = np.array([side for _, ones in points for side in (ones, ~ones)], np.int64).T.copy()
        self._ones = self._counts @ self._table

    def _orders(self) -> Iterator[tuple[str, Integers]]:
        places, rng = np.arange(len(self._counts)), np.random.default_rng(self._recorder.case.seed)
        yield ", mostly early ones", places
        yield ", mostly late ones", places[::-1]
        yield ", with few distinct classifiers among them", np.argsort(-self._counts, kind="stable")
        for _ in range(RANDOM_ORDERS // 4 if self._averages else RANDOM_ORDERS):
            yield "", rng.permutation(places)

    def _narrow_majority(self, order: Integers) -> NDArray[np.bool_]:
        """Classifiers, as early in the order as can be, that together hold just over half of the votes."""
        needed, chosen = self._t // 2 + 1, np.zeros(len(order), bool)
        chosen[order[: np.searchsorted(np.cumsum(self._counts[order]), needed) + 1]] = True
        spare = self._counts[chosen].sum() - needed
        for place in np.argsort(-self._counts, kind="stable") if spare else ():
            if chosen[place] and self._counts[place] <= spare:
                chosen[place], spare = False, spare - self._counts[place]
        return chosen

    def _label(self, number: int, X: Floats) -> Integers:
        place = self._places[number]
        self._consulted.add(place)
        points = self._asked if X is self._X else (-1 - X[:, 1]).astype(np.int64)
        labels: Integers = self._table[place].take(points, mode="clip")
        return labels

    def _ask(self, points: Integers) -> Floats:
        """The output at rows that it has not seen before."""
        fresh = np.arange(self._rows_asked, self._rows_asked + len(points)) + 1.0
        self._asked, self._X, self._consulted = points, np.column_stack([fresh, -1.0 - points]), set()
        self._rows_asked += len(points)
        return labels_of(self._output, self._X)

    def _fail(self, point: int, observed: str, required: str, detail: str = "") -> None:
        subject = f"the output where {self._ones[point]:,} of {self._t:,} rounds say 1{self._names[point]}"
        self._evidence.depart(clauses.OUTPUT, subject, observed, required, detail=detail)

    def _judge_majority(self) -> None:
        points, limit = np.flatnonzero(2 * self._ones != self._t), self._recorder.work + 4 * DRAW_WORK
        for chunk in np.array_split(points, min(len(points), ceil(3 * len(points) * self._t / MOST_CELLS))):
            for point, label in zip(chunk, self._ask(chunk), strict=True):
                if label != (majority := int(2 * self._ones[point] > self._t)):
                    return self._fail(point, f"{label:g}", str(majority))
            if self._recorder.work > limit:  # it asks every round about each row in turn
                break
        return None

    def _judge_average(self) -> None:
        chances, points = self._ones / self._t, np.arange(len(self._ones))
        first = self._ask(points)
        if len(self._counts) == 1 or (((first > 0) & (first < 1)).any() and (first == self._ask(points)).all()):
            tolerance = ROUNDING + FLOAT32_ROUNDING * chances * (first == first.astype(np.float32)).all()
            for point in np.flatnonzero(abs(first - chances) > tolerance)[:1]:
                self._fail(point, f"a chance of {first[point]:.6g}", f"{chances[point]:.6g}")
            return
        self._judge_random_labels(chances, points)

    def _judge_random_labels(self, chances: Floats, points: Integers) -> None:
        # Rows of one call may share their coin. Then only separate calls are independent draws.
        even = int(abs(chances - 0.5).argmin())
        apart = np.ptp(self._ask(np.full(64, even))) > 0
        rows = max(len(points), min(MOST_ROWS, MOST_CELLS // self._t))
        repeats = rows // len(points) if apart else 1
        totals, draws, limit = np.zeros(len(points)), 0, self._recorder.work + DRAW_WORK
        for call in count(1):
            totals += self._ask(np.tile(points, repeats)).reshape(repeats, -1).sum(axis=0)
            draws += repeats
            done = draws >= WANTED_DRAWS or (self._recorder.work > limit and draws > 4 * OUTPUT_THRESHOLD)
            if done or call.bit_count() == 1:
                unlikely = kl_evidence(totals / draws, chances, draws)
                if unlikely[point := int(unlikely.argmax())] > OUTPUT_THRESHOLD:
                    observed = f"label 1 in {totals[point]:,.0f} of {draws:,} draws"
                    return self._fail(point, observed, f"a chance of {chances[point]:.6g}")
            if done:
                break
        self._evidence.output_power = power(draws, OUTPUT_THRESHOLD)
        for point, (end, place) in zip((2, 4), self._ends.items(), strict=True):
            if not totals[point] and self._counts[place] == 1 and self._is_left_out(point, place, rows if apart else 1):
                self._fail(point, "never label 1", f"a chance of 1/{self._t:,}", f"The {end} round has no say.")
        return None

    def _is_left_out(self, point: int, place: int, rows: int) -> bool:
        """Wait for the label that only one round gives, or for proof that its classifier alone is never consulted."""
        peers = set(np.flatnonzero(self._counts == 1).tolist()) - {place}
        limit, doubt = self._recorder.work + 5 * DRAW_WORK, 0.0
        for _ in range(ceil(OUTPUT_THRESHOLD * self._t / rows)):
            if self._ask(np.full(rows, point)).any() or self._recorder.work > limit:
                return False
            if peers and peers <= self._consulted:
                if place in self._consulted and OUTPUT_THRESHOLD * self._t**2 > 20 * DRAW_WORK:
                    return False  # it consults them all, and the wait is beyond the budget
                # Rounds that came once are alike, so in a call each is the only one passed over with equal chance.
                doubt = -np.inf if place in self._consulted else doubt + log(len(peers) + 1)
                if doubt > OUTPUT_THRESHOLD:
                    break
        return True

    def _judge_own(self) -> None:
        """The learner's own classifiers cannot be set against each other, so the vote is judged as it falls."""
        chances, labels = self._state.own.ones / self._t, labels_of(self._output, POINTS.copy())
        decided = (chances == 0) | (chances == 1) if self._averages else chances != 0.5
        for point in np.flatnonzero(decided & (labels != (chances > 0.5)))[:1]:
            subject = f"the output where {chances[point] * self._t:,.0f} of {self._t:,} rounds say 1"
            self._evidence.depart(clauses.OUTPUT, subject, f"{labels[point]:g}", str(int(chances[point] > 0.5)))
