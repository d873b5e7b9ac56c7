"""Rebuild rounds from a learner's calls, deciding each sample's outcome at the moment it is first looked at.

A round begins when the oracle is asked. Its tests are the fresh samples on which that classifier is then evaluated,
whenever and in whatever order they were drawn. The last round's tests change nothing, so they are not demanded.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from math import inf, nan
from typing import NoReturn

import numpy as np

from pacproof.properties.audit.evidence import Clause
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.demands import Demands
from pacproof.properties.collaborative.audit.draw import MIXTURE, Draw
from pacproof.properties.collaborative.audit.evidence import ScriptedEvidence
from pacproof.properties.collaborative.audit.judge import Judge, Observed
from pacproof.properties.collaborative.audit.retests import RetestCheck
from pacproof.properties.collaborative.audit.round_tests import RoundTests, pooled
from pacproof.properties.collaborative.audit.scenario import Case

# Work is counted and not timed, so that a verdict is the same on every machine. An example in an array costs 1.
CALL_WORK = 100
# Extra rounds are sound, but a learner that is still going at 5t rounds, and at 100t if that is cheap, will not stop.
MOST_TIMES, MOST_TIMES_IF_CHEAP, CHEAP_ROUNDS = 5, 100, 100_000
# Blocks of rounds start short and double, so that a fault stops a run soon after it shows.
SHORTEST_BLOCK = 16
# Added to the number of a classifier each time that its round trains again on a larger S.
RETRAINED = 2**40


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
        self._judge = Judge(self.demands, self.evidence, _on_trial(case))
        retests = any(move.retest_errors for move in case.script)
        self._retests = RetestCheck(self.demands, self.evidence) if retests else None
        self._block = SHORTEST_BLOCK
        self._reviewed = 0, 0  # the round and the work at the end of the last block
        t = self.demands.rounds
        self._most_rounds = max(MOST_TIMES * t, min(MOST_TIMES_IF_CHEAP * t, CHEAP_ROUNDS))
        self._moves = case.moves()
        self._move = self.upcoming = next(self._moves)  # this round's, and the next one's
        self.tests, self.training_error = RoundTests(self.demands, self._move), 0.0
        self._training: Sequence[Draw] = ()
        self._draws_in_stages = False  # then even an S from one mixture may be from a group that was chosen by chance
        self.looked_at: list[Draw] = []  # in the order of reading, if the case varies their labels
        self._rows: list[tuple[object, ...]] = []
        self._open: tuple[object, ...] = ()  # this round's row, as far as its training
        self._misplaced: dict[int, tuple[Clause, str]] = {}  # evaluations that are no test, by player
        self._reused: dict[int, Draw] = {}  # those of them that were tests before

    def charge(self, work: int) -> None:
        self.work += work
        if self.work > self.allowance:
            self.give_up(f"it used up the budget of calls and examples in round {self.round:,}")

    def share_of_ones(self, draw: Draw) -> float | None:
        """For a sample whose labels are being fixed, if the case sets it."""
        if not self.case.ones:
            return None
        self.looked_at.append(draw)
        return self.case.ones[(len(self.looked_at) - 1) % len(self.case.ones)]

    def give_up(self, why: str, *, trusted: bool = True) -> NoReturn:
        """Unless the rounds so far can be `trusted` to have been read rightly, none is judged."""
        self.evidence.unfinished, self._open = why, ()  # the last S may be incomplete
        if not trusted:
            self._rows = []
            self.evidence.departures.clear()
        self.stop()

    def train(self, draws: Sequence[Draw]) -> int:
        """Begin a round on these samples, and return the number of its classifier."""
        if self.classifier is not None and not any(self.tests.batches):
            if draws == self._training:
                return self.classifier  # the same question twice
            if self._training and not self._reused and set(self._training) < set(draws):  # S grows in stages
                self.classifier = self.answers[-1] = self.classifier + RETRAINED
                self._training, self._open = draws, self._training_row(draws)
                return self.classifier
        if self.round:
            self._close()
        last = self.case.rounds or inf
        if self.round > last:
            self.stop()
        self.round = self.pulse[0] = round_ = self.round + 1
        self._move, self.upcoming = self.upcoming, next(self._moves)
        self.tests.begin(self._move)
        self._training, self._misplaced, self._reused = draws, {}, {}
        self.classifier = self.case.answer(round_, self.demands.rounds)
        self._open = self._training_row(draws)
        self.answers.append(self.classifier)
        # An S that is too small may yet grow.
        if round_ > last and sum(draw.size for draw in draws) >= self.demands.training_size:
            self.stop()
        if round_ > self._most_rounds:
            self.evidence.endless = True
            self.give_up(f"it was still going after {round_ - 1:,} rounds, where t is {self.demands.rounds:,}")
        return self.classifier

    def _training_row(self, draws: Sequence[Draw]) -> tuple[object, ...]:
        size = mistakes = 0
        fresh = []
        for draw in draws:
            if not draw.round or (draw.trained and draw.round == self.round):
                fresh += [draw] * bool(draw.size)
            elif draw.size:
                use = f"{'trained' if draw.trained else 'tested'} on in round {draw.round:,}"
                self.evidence.depart(clauses.FRESH_TRAINING, "S", f"examples already {use}", "fresh ones", self.round)
            draw.round, draw.classifier = self.round, self.classifier
            draw.trained, draw.mistakes = True, draw.training_mistakes(self._move.training_error)
            size, mistakes = size + draw.size, mistakes + draw.mistakes
        self.training_error = mistakes / (size or 1)
        return *self._shares(fresh or draws), size, self.training_error

    def _shares(self, draws: Sequence[Draw]) -> tuple[Sequence[float], bool, bool]:
        """Each player's share, whether it is subject to chance, and whether it is a count that the learner chose."""
        self._draws_in_stages = self._draws_in_stages or any(draw.shares != draws[0].shares for draw in draws)
        if draws and draws[0].player == MIXTURE and not self._draws_in_stages:
            return draws[0].shares, False, False
        shares, size = [0.0] * self.k, sum(draw.size for draw in draws)
        for draw in draws:
            for player, share in enumerate(draw.shares) if draw.player == MIXTURE else ((draw.player, 1),):
                shares[player] += share * draw.size / (size or 1)
        return shares, True, all(draw.player != MIXTURE for draw in draws)

    def evaluate(self, draw: Draw, classifier: int | None, mistakes: int | None = None) -> int:
        """The classifier's mistakes on a sample. The script decides them, unless they are given."""
        player = draw.player
        if classifier != self.classifier:
            if not draw.round:
                self._misplaced[player] = clauses.TESTED_CLASSIFIER, "an earlier round's classifier"
        elif 0 < draw.round < self.round:
            return self._reuse(draw, mistakes)
        elif not draw.round and player != MIXTURE and draw.size:
            draw.round, draw.mistakes = self.round, self.tests.outcome(draw) if mistakes is None else mistakes
            draw.classifier = classifier
            self.tests.batches[player].append(draw)
        return _mistakes(draw, classifier)

    def _reuse(self, draw: Draw, mistakes: int | None) -> int:
        """Once old tests are known to stand in for fresh ones they follow the script, so that the update is judged."""
        self._misplaced[draw.player] = clauses.FRESH_TESTS, f"examples already used in round {draw.round:,}"
        if draw.trained or not draw.size:
            return _mistakes(draw, self.classifier)
        if mistakes is None and clauses.FRESH_TESTS.name in self.evidence.departures:
            mistakes = draw.mistakes if draw.classifier == self.classifier else self.tests.outcome(draw)
            draw.classifier, draw.mistakes = self.classifier, mistakes
        self._reused[draw.player] = seen = Draw(draw.player, draw.size)
        seen.mistakes = _mistakes(draw, self.classifier) if mistakes is None else mistakes
        return seen.mistakes

    def untested(self) -> list[int]:
        """The players that this round has not tested at all, even on old examples."""
        players = range(self.k if self.round else 0)
        return [player for player in players if not self.tests.batches[player] and player not in self._reused]

    def _close(self) -> None:
        sizes, least, most = [nan] * self.k, [nan] * self.k, [nan] * self.k
        for player in range(self.k):
            size, low, high = self.tests.reading(player, self.training_error)
            if size >= self.demands.test_size or not self._explain_shortfall(player, size):
                sizes[player], least[player], most[player] = size, low, high
            elif not size and (old := self._reused.get(player)) and old.size >= self.demands.test_size:
                sizes[player], least[player], most[player] = pooled([old])
        if self._retests:
            self._retests.add(self.tests.batches)
        self._rows.append((*self._open, sizes, least, most))
        self._open = ()
        if len(self._rows) >= self._block:
            self._flush()
            self._block = min(2 * self._block, self._judge.block)
            self._review()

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
            shares, counted, split, *rest = zip(*self._rows, strict=True)
            self._rows = []
            rounds = Observed(np.array(shares), np.array(counted), np.array(split), *(np.array(c, float) for c in rest))
            self._judge.feed(rounds)
            if self._retests:
                self._retests.feed(rounds)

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
            self.evidence.reach(clauses.FRESH_TESTS, clauses.TESTED_PLAYERS)
        if self.round > 1 and len(set(self.answers)) > 1 and (self.case.disputed or not self.case.own_estimator):
            self.evidence.reach(clauses.TESTED_CLASSIFIER)
        self.evidence.rounds = self.round
        unused = accumulate(not draw.round and draw.size > 0 for draw in self.looked_at)
        before = (count for count, draw in zip(unused, self.looked_at, strict=True) if draw.trained)
        self.evidence.passed_over = tuple(dict.fromkeys(map(int, before)))
        return self.evidence


def _on_trial(case: Case) -> Clause:
    if case.padding:
        return clauses.TRAINING_SIZE
    return clauses.TESTED_CLASSIFIER if case.disputed else clauses.UPDATE


def _mistakes(draw: Draw, classifier: int | None) -> int:
    """Any other classifier does worse, so that an update that takes the wrong one's error goes astray."""
    return draw.mistakes + (classifier != draw.classifier) * (draw.size - draw.mistakes) // 4
