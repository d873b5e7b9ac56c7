"""Rebuild rounds from a learner's calls, deciding each sample's outcome at the moment it is first looked at.

A round begins when the oracle is asked. Its tests are the fresh samples on which that classifier is then evaluated,
whenever and in whatever order they were drawn. The last round's tests change nothing, so they are not demanded.
"""

from collections.abc import Callable, Sequence
from math import nan
from typing import NoReturn

import numpy as np

from pacproof.properties.audit.evidence import Clause
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.demands import Demands
from pacproof.properties.collaborative.audit.evidence import ScriptedEvidence
from pacproof.properties.collaborative.audit.judge import Judge, Observed
from pacproof.properties.collaborative.audit.scenario import Case

# Work is counted and not timed, so that a verdict is the same on every machine. An example in an array costs 1.
CALL_WORK = 100
# Extra rounds are sound, but a learner that is still going at 5t rounds, and at 100t if that is cheap, will not stop.
MOST_TIMES, MOST_TIMES_IF_CHEAP, CHEAP_ROUNDS = 5, 100, 100_000
# Blocks of rounds start short and double, so that a fault stops a run soon after it shows.
SHORTEST_BLOCK = 16
MIXTURE = -1  # in place of a player


class Draw:
    """A sample's provenance and use. It holds no examples."""

    __slots__ = ("classifier", "mistakes", "player", "round", "shares", "size", "trained")

    def __init__(self, player: int, size: int, shares: Sequence[float] = ()) -> None:
        self.player, self.size, self.shares = player, size, shares
        self.round = 0  # in which it was used
        self.trained = False
        self.classifier: int | None = None  # of that round
        self.mistakes = 0  # of that classifier


class RoundRecorder:
    def __init__(self, case: Case, *, allowance: int, tolerated: frozenset[str], stop: Callable[[], NoReturn]) -> None:
        self.case, self.demands, self.evidence = case, Demands(case.setting.schedule), ScriptedEvidence()
        self.k, self.round, self.work = self.demands.k, 0, 0
        self.allowance = allowance
        self.classifier: int | None = None  # this round's
        self.answers: list[int] = []  # every round's
        self.stop = stop
        self.pulse: list[int] | memoryview = [0]  # the round, where it can be read if this process dies
        self._tolerated = tolerated
        self._judge = Judge(self.demands, self.evidence)
        self._block = SHORTEST_BLOCK
        self._reviewed = 0, 0  # the round and the work at the end of the last block
        t = self.demands.rounds
        self._most_rounds = max(MOST_TIMES * t, min(MOST_TIMES_IF_CHEAP * t, CHEAP_ROUNDS))
        self._moves = case.moves()
        self._training: Sequence[Draw] = ()
        self._rows: list[tuple[object, ...]] = []
        self._open: tuple[object, ...] = ()  # this round's row, as far as its training
        self._tests: list[list[Draw]] = []
        self._pooled: dict[int, tuple[int, int]] = {}  # the size and mistakes so far of a test in batches, by player
        self._misplaced: dict[int, tuple[Clause, str]] = {}  # evaluations that are no test, by player
        self._one_sample_will_do = False  # the learner has settled for one, so any second one is a second chance

    def charge(self, work: int) -> None:
        self.work += work
        if self.work > self.allowance:
            self.give_up(f"it used up the budget of calls and examples in round {self.round:,}")

    def give_up(self, why: str) -> NoReturn:
        self.evidence.unfinished = why
        self.stop()

    def train(self, draws: Sequence[Draw], error: float | None = None) -> int:
        """Begin a round on these samples, and return the number of its classifier. The script gives a missing error."""
        if self.classifier is not None and draws == self._training and not any(self._tests):
            return self.classifier  # the same question twice
        if self.round:
            self._close()
        self.round = self.pulse[0] = round_ = self.round + 1
        self._move = next(self._moves)
        self._training, self._tests, self._pooled, self._misplaced = draws, [[] for _ in range(self.k)], {}, {}
        self.classifier = self.case.answer(round_, self.demands.rounds)
        self._open = self._training_row(draws, error)
        self.answers.append(self.classifier)
        if self.case.rounds is not None and round_ > self.case.rounds:
            self.stop()
        if round_ > self._most_rounds:
            self.evidence.endless = True
            self.give_up(f"it was still going after {round_ - 1:,} rounds, where t is {self.demands.rounds:,}")
        return self.classifier

    def _training_row(self, draws: Sequence[Draw], error: float | None) -> tuple[object, ...]:
        size = mistakes = 0
        counted, rate = False, self._move.training_error
        for draw in draws:
            if draw.round and draw.size:
                use = f"{'trained' if draw.trained else 'tested'} on in round {draw.round:,}"
                self.evidence.depart(clauses.FRESH_TRAINING, "S", f"examples already {use}", "fresh ones", self.round)
            # Errors differ between players, so that only a mean by size gives err_S.
            uneven = rate * rate if draw.player > 0 else rate
            draw.round, draw.classifier = self.round, self.classifier
            draw.trained, draw.mistakes = True, int(uneven * draw.size)
            size, mistakes, counted = size + draw.size, mistakes + draw.mistakes, counted or draw.player != MIXTURE
        if len(draws) == 1 and not counted:
            shares = draws[0].shares
        else:
            shares = [0.0] * self.k
            for draw in draws:
                for player, share in enumerate(draw.shares) if draw.player == MIXTURE else ((draw.player, 1),):
                    shares[player] += share * draw.size / (size or 1)
        return shares, counted or not size, size, mistakes / (size or 1) if error is None else error

    def evaluate(self, draw: Draw, classifier: int | None, mistakes: int | None = None) -> int:
        """The classifier's mistakes on a sample. The script decides them, unless they are given."""
        player = draw.player
        if classifier != self.classifier:
            if not draw.round:
                self._misplaced[player] = clauses.TESTED_CLASSIFIER, "an earlier round's classifier"
        elif 0 < draw.round < self.round:
            self._misplaced[player] = clauses.FRESH_TESTS, f"examples already used in round {draw.round:,}"
        elif not draw.round and player != MIXTURE and draw.size:
            draw.round, draw.mistakes = self.round, self._outcome(draw) if mistakes is None else mistakes
            draw.classifier = classifier
            self._tests[player].append(draw)
        # Any other classifier does worse, so that an update that takes the wrong one's error goes astray.
        return draw.mistakes + (classifier != draw.classifier) * (draw.size - draw.mistakes) // 4

    def _outcome(self, draw: Draw) -> int:
        """The scripted error, rounded away from the threshold. The first of several batches takes all that it can."""
        errors, demands = self._move.test_errors, self.demands
        rate = errors[draw.player % len(errors)]
        if self._is_retest(self._tests[draw.player]):
            return 0  # a learner that lets it overrule the first then goes astray
        if draw.size >= demands.test_size:
            return min(draw.size, int(rate * draw.size) + (rate > demands.threshold))
        size, earlier = self._pooled.get(draw.player, (0, 0))
        size += draw.size
        total = min(earlier + draw.size, int(rate * max(size, demands.test_size)) + (rate > demands.threshold))
        self._pooled[draw.player] = size, total
        return total - earlier

    def _is_retest(self, batches: list[Draw]) -> bool:
        return self._one_sample_will_do and bool(batches) and batches[0].size >= self.demands.test_size

    def _close(self) -> None:
        sizes, least, most = [nan] * self.k, [nan] * self.k, [nan] * self.k
        size: float
        for player, batches in enumerate(self._tests):
            if len(batches) == 1:
                size = batches[0].size
                low = high = batches[0].mistakes / size
            else:
                size, low, high = self._readings(batches)
            if size >= self.demands.test_size or not self._explain_shortfall(player, size):
                sizes[player], least[player], most[player] = size, low, high
        self._one_sample_will_do = self._one_sample_will_do or any(len(batches) == 1 for batches in self._tests)
        self._rows.append((*self._open, sizes, least, most))
        self._open = ()
        if len(self._rows) >= self._block:
            self._flush()
            self._block = min(2 * self._block, self._judge.block)
            self._review()

    def _readings(self, batches: list[Draw]) -> tuple[float, float, float]:
        """A test's size, and the range of errors that a sound learner may take from its batches."""
        if not batches:
            return 0, nan, nan
        sizes = [batch.size for batch in batches]
        errors = [batch.mistakes / batch.size for batch in batches]
        readings = [error for error, size in zip(errors, sizes, strict=True) if size >= self.demands.test_size]
        if self._is_retest(batches):
            del readings[1:]
        readings.append(sum(batch.mistakes for batch in batches) / sum(sizes))
        if max(sizes) - min(sizes) <= len(sizes):  # even but for rounding, so a plain mean will do
            readings.append(sum(errors) / len(errors))
        return sum(sizes), min(readings), max(readings)

    def _explain_shortfall(self, player: int, size: float) -> bool:
        """Report a test that is short for some other reason than its size."""
        if size and player not in self._misplaced:
            return False
        clause, observed = self._misplaced.get(player, (clauses.TESTED_PLAYERS, "no fresh example"))
        required = "this round's classifier on fresh examples from that player"
        self.evidence.depart(clause, f"player {player}'s test", observed, required, self.round)
        return True

    def _flush(self) -> None:
        if self._rows:
            shares, counted, *rest = zip(*self._rows, strict=True)
            self._rows = []
            self._judge.feed(Observed(np.array(shares), np.array(counted), *(np.array(c, float) for c in rest)))

    def _review(self) -> None:
        """Stop a run that has failed, or that at this rate will not get to its end."""
        if self.evidence.departures.keys() - self._tolerated:
            self.stop()
        length, (round_, work) = self.case.rounds or self.demands.rounds, self._reviewed
        self._reviewed = self.round, self.work
        # The first block may hold draws that were made ahead for the whole run, so it predicts nothing.
        if round_ and self.work + (self.work - work) / (self.round - round_) * (length - self.round) > self.allowance:
            self.give_up(f"{length:,} rounds at its rate of calls and examples are beyond the budget")

    def _judge_last(self) -> None:
        if self._open:
            unseen = [nan] * self.k
            self._rows.append((*self._open, unseen, unseen, unseen))
            self._open = ()
        self._flush()

    def count_rounds(self) -> None:
        self._judge_last()
        self._judge.count_rounds()

    def settle(self) -> ScriptedEvidence:
        """Judge the rounds so far. Nothing that the learner does after this counts."""
        self._judge_last()
        if self.round:
            self.evidence.reach(clauses.FRESH_TRAINING, clauses.ORACLE)
        if self.round > 1:
            self.evidence.reach(clauses.FRESH_TESTS, clauses.TESTED_PLAYERS, clauses.TESTED_CLASSIFIER)
        self.evidence.rounds = self.round
        return self.evidence
