"""Points at which to ask the output, with the number of rounds that say 1 at each."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.rounds import Floats, Integers
from pacproof.properties.collaborative.audit.own_oracle import LABELS, POINTS

# Each random order shows a weighted vote with a chance of about a half.
RANDOM_ORDERS = 16


class PinnedVotes:
    """Those of a learner's own classifiers, which their training has fixed on a few points."""

    def __init__(self, answers: Sequence[int]) -> None:
        self.ones: Integers = np.bincount(answers, minlength=len(LABELS)) @ LABELS
        self.names = [""] * len(POINTS)

    def rows(self, points: Integers) -> Floats:
        rows: Floats = POINTS[points]
        return rows


class ScriptedVotes:
    """Those of the task's hypotheses. The learner has never seen these points, so the auditor chooses every label."""

    def __init__(self, answers: Sequence[int], seed: int, *, averages: bool) -> None:
        votes = Counter(answers)
        self._t, self._counts = len(answers), np.array(list(votes.values()))
        self._places = {number: place for place, number in enumerate(votes)}
        self._asked, self._X, self._rows_asked = np.zeros(0, np.int64), np.zeros((0, 2)), 0
        self.consulted: set[int] = set()  # the classifiers that were asked about the last rows
        self.lone = set(np.flatnonzero(self._counts == 1).tolist())  # those that came once
        ends = {"first": self._places[answers[0]], "last": self._places[answers[-1]]}
        # For each end of the run, the point at which only its classifier says 1, and that classifier.
        self.ends = {end: (2 + 2 * number, place) for number, (end, place) in enumerate(ends.items())}

        everyone = np.arange(len(self._counts))
        points = [("", everyone >= 0)]
        points += [(f", the {end} among them", everyone == place) for end, place in ends.items()]
        points += [(", mostly those whose classifier came once", self._counts == 1)]
        points += [(name, self._narrow_majority(order)) for name, order in self._orders(seed, averages)]
        # Points come in pairs, with every label flipped in the second, so that no tie rule hides a lost vote.
        self.names = [name for said, _ in points for name in (said, "")]
        self._table = np.array([side for _, ones in points for side in (ones, ~ones)], np.int64).T.copy()
        self.ones: Integers = self._counts @ self._table

    def _orders(self, seed: int, averages: bool) -> Iterator[tuple[str, Integers]]:
        places, rng = np.arange(len(self._counts)), np.random.default_rng(seed)
        yield ", mostly early ones", places
        yield ", mostly late ones", places[::-1]
        yield ", with few distinct classifiers among them", np.argsort(-self._counts, kind="stable")
        for _ in range(RANDOM_ORDERS // 4 if averages else RANDOM_ORDERS):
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

    def rows(self, points: Integers) -> Floats:
        """Rows that the output has not seen before."""
        fresh = np.arange(self._rows_asked, self._rows_asked + len(points)) + 1.0
        self._asked, self._X, self.consulted = points, np.column_stack([fresh, -1.0 - points]), set()
        self._rows_asked += len(points)
        return self._X

    def label(self, number: int, X: Floats) -> Integers:
        points = self._asked if X is self._X else (-1 - X[:, 1]).astype(np.int64)
        if (place := self._places.get(number)) is None:  # it was trained on only a part of some S
            return np.zeros(len(X), np.int64)
        self.consulted.add(place)
        labels: Integers = self._table[place].take(points, mode="clip")
        return labels
