"""Hold the returned classifier to the rounds' majority or average, at points where the vote is as close as can be."""

import sys
import tracemalloc
from itertools import count
from math import ceil, log

import numpy as np

from pacproof.impl.interface import FLOAT32_ROUNDING, ROUNDING, Classifier, labels_of
from pacproof.impl.rounds import Floats, Integers
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.recorder import CALL_WORK
from pacproof.properties.collaborative.audit.statistical_tests import OUTPUT_THRESHOLD, kl_evidence, power
from pacproof.properties.collaborative.audit.task import TaskState
from pacproof.properties.collaborative.audit.votes import PinnedVotes, ScriptedVotes

# A learner may stack every round's labels. This many cells take 130 MB, and it will make a copy or two.
MOST_CELLS, MOST_ROWS = 2**24, 2**14
# Random labels wanted at each point, and the work that they may cost.
WANTED_DRAWS, DRAW_WORK = 20_000, 10**8
# The largest X: past the sizes at which code is likely to work in chunks, and a multiple of none of them.
MANY_ROWS, MANY_ROWS_FOR_AN_ESTIMATOR = 2**20 + 7, 2**17 + 7
# One round's say among more than this many is too rare to wait for.
COUNTABLE_ROUNDS = 50_000
# The work of one function call inside the output.
INNER_CALL_WORK = 10


class OutputCheck:
    """`most_cells` bounds the rounds times rows of the largest X."""

    def __init__(self, state: TaskState, output: Classifier, most_cells: int = 2 * MOST_CELLS) -> None:
        self._recorder = recorder = state.recorder
        self._evidence, self._output, self._most_cells = recorder.evidence, output, most_cells
        self._t, self._averages = len(recorder.answers), recorder.demands.schedule.algorithm.averages
        self._votes: PinnedVotes | ScriptedVotes
        if state.own:
            self._votes = PinnedVotes(recorder.answers)
        else:
            self._votes = ScriptedVotes(recorder.answers, recorder.case.seed, averages=self._averages)
            state.probe = self._votes.label
        self._chances = chances = self._votes.ones / self._t
        self._required = chances if self._averages else (chances > 0.5) * 1.0
        self._points = np.flatnonzero(self._averages | (chances != 0.5))
        self._disputed = self._points[chances[self._points] % 1 > 0]
        self._is_random = self._rows_apart = False
        self._call_work = self._row_work = 0  # of an estimator's output, which the recorder does not see

    def judge(self) -> None:
        if isinstance(self._votes, PinnedVotes):
            self._call_work, self._row_work = self._costs()
        if self._averages:
            self._judge_average()
        else:
            self._judge_majority()
        for judge in (self._judge_single_rows, self._judge_many_rows):
            if clauses.OUTPUT.name not in self._evidence.departures:
                judge()
        self._evidence.reach(clauses.OUTPUT)
        if len(self._disputed) or self._t == self._recorder.demands.rounds == 1:
            self._evidence.voters = self._t

    def _ask(self, points: Integers) -> Floats:
        self._recorder.charge(self._call_work + self._row_work * len(points))
        return labels_of(self._output, self._votes.rows(points))

    def _costs(self) -> tuple[int, int]:
        """The work of asking the output, and of each row. Calls are counted, where a clock would vary."""
        calls, works, before = count(), [], sys.getprofile()
        for rows in (3, 3, 11):  # the first may pay for imports and caches
            start = self._recorder.work + INNER_CALL_WORK * next(calls) // 2
            sys.setprofile(lambda *event: next(calls))
            try:
                self._ask(np.resize(self._points, rows))
            finally:
                sys.setprofile(before)
            works.append(self._recorder.work + INNER_CALL_WORK * next(calls) // 2 - start)
        return works[1], max(1, (works[2] - works[1]) // 8)

    def _fail(self, point: int, observed: str, required: str, detail: str = "") -> None:
        subject = f"the output where {self._votes.ones[point]:,} of {self._t:,} rounds say 1{self._votes.names[point]}"
        if isinstance(self._votes, PinnedVotes):
            detail += " Each round's estimator is taken to have fitted its S with the fewest mistakes."
        self._evidence.depart(clauses.OUTPUT, subject, observed, required, detail=detail.strip())

    def _compare(self, points: Integers, labels: Floats, detail: str = "") -> bool:
        """Whether fixed labels or chances are right. Random labels are fixed only where the rounds agree."""
        required = self._required[points]
        is_float32 = (labels == labels.astype(np.float32)).all()
        tolerance = (ROUNDING + FLOAT32_ROUNDING * required * is_float32) * self._averages
        wrong = (abs(labels - required) > tolerance) & ~(self._is_random & (required % 1 > 0))
        for row in np.flatnonzero(wrong)[:1]:
            form = "a chance of {:.6g}" if self._averages else "{:g}"
            self._fail(points[row], form.format(labels[row]), form.format(required[row]), detail)
        return not wrong.any()

    def _compare_counts(self, totals: Floats, draws: Integers | int, detail: str = "") -> bool:
        """Whether so many 1s, in independent draws at each point, are likely enough."""
        draws = np.broadcast_to(draws, totals.shape)
        unlikely = kl_evidence(totals / np.maximum(draws, 1), self._chances, np.maximum(draws, 1)).clip(max=1e9)
        point = int((unlikely * (draws > 0)).argmax())
        if not draws[point] or unlikely[point] <= OUTPUT_THRESHOLD:
            return True
        observed = f"label 1 in {totals[point]:,.0f} of {draws[point]:,} draws"
        self._fail(point, observed, f"a chance of {self._chances[point]:.6g}", detail)
        return False

    def _judge_majority(self) -> None:
        points, limit = self._points, self._recorder.work + 4 * DRAW_WORK
        for chunk in np.array_split(points, min(len(points), ceil(3 * len(points) * self._t / MOST_CELLS))):
            # The limit is met only by an output that asks every round about each row in turn.
            if not self._compare(chunk, self._ask(chunk)) or self._recorder.work > limit:
                return

    def _judge_average(self) -> None:
        first = self._ask(self._points)
        if not len(self._disputed) or ((first % 1).any() and (first == self._ask(self._points)).all()):
            self._compare(self._points, first)
        else:
            self._is_random = True
            self._judge_random_labels()

    def _judge_random_labels(self) -> None:
        # Rows of one call may share their coin. Then only separate calls are independent draws.
        points, even = self._points, int(abs(self._chances - 0.5).argmin())
        self._rows_apart = bool(np.ptp(self._ask(np.full(64, even))) > 0)
        rows = max(len(points), min(MOST_ROWS, MOST_CELLS // self._t))
        repeats = rows // len(points) if self._rows_apart else 1
        totals, draws, limit = np.zeros(len(points)), 0, self._recorder.work + DRAW_WORK
        for call in count(1):
            totals += self._ask(np.tile(points, repeats)).reshape(repeats, -1).sum(axis=0)
            draws += repeats
            done = draws >= WANTED_DRAWS or (self._recorder.work > limit and draws > 4 * OUTPUT_THRESHOLD)
            if (done or call.bit_count() == 1) and not self._compare_counts(totals, draws):
                return
            if done:
                break
        self._evidence.output_power = power(draws, OUTPUT_THRESHOLD)
        if isinstance(votes := self._votes, ScriptedVotes) and self._t <= COUNTABLE_ROUNDS:
            for end, (point, place) in votes.ends.items():
                is_unseen = not totals[point] and place in votes.lone
                if is_unseen and self._is_left_out(votes, point, place, rows if self._rows_apart else 1):
                    self._fail(point, "never label 1", f"a chance of 1/{self._t:,}", f"The {end} round has no say.")

    def _is_left_out(self, votes: ScriptedVotes, point: int, place: int, rows: int) -> bool:
        """Wait for the label that only one round gives, or for proof that its classifier alone is never consulted."""
        peers, limit, doubt = votes.lone - {place}, self._recorder.work + 5 * DRAW_WORK, 0.0
        for _ in range(ceil(OUTPUT_THRESHOLD * self._t / rows)):
            if self._ask(np.full(rows, point)).any() or self._recorder.work > limit:
                return False
            if peers and peers <= votes.consulted:
                if place in votes.consulted and OUTPUT_THRESHOLD * self._t**2 > 20 * DRAW_WORK:
                    return False  # it consults them all, and the wait is beyond the budget
                # Rounds that came once are alike, so in a call each is the only one passed over with equal chance.
                doubt = -np.inf if place in votes.consulted else doubt + log(len(peers) + 1)
                if doubt > OUTPUT_THRESHOLD:
                    break
        return True

    def _judge_single_rows(self) -> None:
        """Array code that squeezes or broadcasts goes wrong on one row, on two, or on as many as there are rounds."""
        order = np.concatenate([self._disputed[:4], self._points[[0, -1]], self._disputed[4:10]])
        totals, draws = np.zeros(len(self._chances)), np.zeros(len(self._chances), np.int64)
        limit, detail = self._recorder.work + DRAW_WORK // 8, "X had one row."
        for asked, point in enumerate(np.tile(order, 64 if self._is_random else 1), 1):
            labels = self._ask(row := np.array([point]))
            totals[point], draws[point] = totals[point] + labels[0], draws[point] + 1
            if not self._compare(row, labels, detail):
                return
            if asked >= 2 and self._recorder.work > limit:
                break
        if self._is_random:
            self._compare_counts(totals, draws, detail)
        for rows in (2, self._t):
            if self._t**2 * CALL_WORK <= DRAW_WORK // 100:
                self._compare(points := np.resize(order, rows), self._ask(points), f"X had {rows:,} rows.")

    def _judge_many_rows(self) -> None:
        if not self._recorder.case.many_rows:
            return
        points = np.random.default_rng(self._recorder.case.seed).choice(self._points, self._affordable_rows())
        labels, detail = self._ask(points), f"X had {len(points):,} rows."
        if self._compare(points, labels, detail) and self._rows_apart:
            totals, draws = (np.bincount(points, weights, len(self._chances)) for weights in (labels, None))
            self._compare_counts(totals.astype(float), draws, detail)

    def _affordable_rows(self) -> int:
        wanted = MANY_ROWS_FOR_AN_ESTIMATOR if isinstance(self._votes, PinnedVotes) else MANY_ROWS
        safe = self._most_cells // self._t
        if self._t > COUNTABLE_ROUNDS:
            start = self._recorder.work
            self._ask(self._points[:1])
            if self._recorder.work - start > self._t:  # it asks every round, so even to measure it would be slow
                return max(1, min(safe, DRAW_WORK // (self._recorder.work - start)))
        rows = min(wanted, DRAW_WORK // (self._row_work or self._costs()[1]))
        if rows > safe > 8 and self._most_cells > MOST_CELLS:  # an output that tallies as it goes can take more
            tracemalloc.start()
            try:
                self._ask(np.resize(self._points, safe // 8))
                safe = max(safe, safe // 8 * 8 * self._most_cells // (tracemalloc.get_traced_memory()[1] + 1))
            finally:
                tracemalloc.stop()
        return max(1, min(rows, safe))
