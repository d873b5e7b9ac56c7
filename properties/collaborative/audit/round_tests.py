"""A round's tests: the mistakes that each batch is given, and the errors that a sound learner may read from them."""

from math import floor, inf, nan

from pacproof.properties.collaborative.audit.demands import Demands
from pacproof.properties.collaborative.audit.draw import Draw
from pacproof.properties.collaborative.audit.scenario import Move

Reading = tuple[float, float, float]  # a test's size, and its least and greatest error


class RoundTests:
    """One object serves a run, since a learner's habits in one round decide what it is given in the next."""

    def __init__(self, demands: Demands, move: Move) -> None:
        self._demands = demands
        self._planned = demands.test_size  # or the learner's own size, once that has been seen to be smaller
        self._one_sample_will_do = False  # the learner has settled for one, so any second one is a second chance
        self.batches: list[list[Draw]] = []
        self.begin(move)

    def begin(self, move: Move) -> None:
        self._one_sample_will_do = self._one_sample_will_do or any(len(batches) == 1 for batches in self.batches)
        self._move, self.batches = move, [[] for _ in range(self._demands.k)]
        self._pooled: dict[int, tuple[int, int]] = {}  # the size and mistakes so far of a test in batches, by player

    def outcome(self, draw: Draw) -> int:
        """The scripted error, rounded away from the threshold. The first of several batches takes all that it can."""
        errors, demands, batches = self._move.test_errors, self._demands, self.batches[draw.player]
        if batches and batches[0].size >= demands.test_size:
            if self._one_sample_will_do:
                return 0  # a learner that lets it overrule the first then goes astray
            errors = self._move.retest_errors or errors
        rate = errors[draw.player % len(errors)]
        if draw.size >= self._planned:
            return demands.mistakes(rate, draw.size)
        size, earlier = self._pooled.get(draw.player, (0, 0))
        size += draw.size
        wanted = demands.mistakes(rate, max(size, self._planned))
        if demands.threshold < inf and size < self._planned:
            # A pass stays in doubt to the last example, so a test that is a little short is not taken for one that
            # was stopped with its result certain.
            wanted = max(wanted, floor(demands.threshold * self._planned) + 1 - (self._planned - size))
        mistakes = min(draw.size, max(0, wanted - earlier))
        self._pooled[draw.player] = size, earlier + mistakes
        return mistakes

    def is_complete(self, player: int, training_error: float) -> bool:
        batches = self.batches[player]
        size, mistakes = sum(batch.size for batch in batches), sum(batch.mistakes for batch in batches)
        return size >= self._demands.test_size or bool(self._demands.is_certain(size, mistakes, training_error))

    def reading(self, player: int, training_error: float) -> Reading:
        """A test that was stopped with its result certain counts as a whole one."""
        batches, whole = self.batches[player], self._demands.test_size
        if not batches:
            return 0, nan, nan
        if len(batches) == 1 and (size := batches[0].size) >= whole:
            return size, batches[0].mistakes / size, batches[0].mistakes / size
        singles = [batch.mistakes / batch.size for batch in batches if batch.size >= whole]
        if self._one_sample_will_do and batches[0].size >= whole:
            del singles[1:]
        total, *errors = pooled(batches)
        if self.is_complete(player, training_error):
            total = max(total, whole)
        else:
            self._planned = int(total)
        return total, min(*singles, *errors), max(*singles, *errors)


def pooled(batches: list[Draw]) -> Reading:
    sizes = [batch.size for batch in batches]
    error = mean = sum(batch.mistakes for batch in batches) / sum(sizes)
    if max(sizes) - min(sizes) <= len(sizes):  # even but for rounding, so a plain mean will do
        mean = sum(batch.mistakes / batch.size for batch in batches) / len(batches)
    return sum(sizes), min(error, mean), max(error, mean)
