"""Put cases to a learner, cheapest first, and keep the smallest that shows each departure."""

import dataclasses
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

from msgspec.structs import replace

from pacproof.progress import progress
from pacproof.properties.audit.session import Session
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.evidence import ScriptedEvidence
from pacproof.properties.collaborative.audit.generate import CaseGenerator
from pacproof.properties.collaborative.audit.own_oracle import ESTIMATOR_WORK
from pacproof.properties.collaborative.audit.recorder import CALL_WORK
from pacproof.properties.collaborative.audit.scenario import Case
from pacproof.properties.collaborative.audit.statistical_tests import HONEST_DELTA
from pacproof.properties.collaborative.audit.trial import ScriptedRequest
from pacproof.properties.shrinking import smallest_failure

# Budgets of work. The full run's is 80 million calls, or NR2-AVG on arrays; the others keep an audit to seconds.
FULL_WORK, LATE_WORK, SHORT_WORK, PREFIX_WORK = 8 * 10**9, 4 * 10**8, 15 * 10**7, 3 * 10**6
# After a finding, only cases of up to this many rounds times players are still run for the other clauses.
AFTERTHOUGHT_CELLS = 3000
SHRINKS = 120
# An estimator that has fitted the rare point in every round of this many runs is taken to be given all of S.
FITTED_RUNS = 5
# An estimator spends about this many times as long on an example as the task's oracle does.
ESTIMATORS_ARE_DEAR = 4
# A longer run has a progress bar of its own.
SHOWN_RUN = 100
# The longest run that is made only to count its rounds: a fraction of a second.
RECOUNTED_ROUNDS = 30_000
# The size of S at which a learner's costs are measured: far above the noise in its memory and lines.
MEASURING_SIZE = 60_000
# Up to this many calls in a round are taken not to grow with the samples. Those that do slow a short case this much.
FEW_CALLS, CALLS_ARE_DEAR = 50, 10
# The largest S for a learner that holds its examples in memory, and for one that fits or steps through them itself.
HELD_SIZE, COUNTED_SIZE = 3_000_000, 300_000
# The largest t for a learner that keeps something for each round from the start.
PLANNED_ROUNDS = 10**7
# The longest honest run: NR1 with two players.
HONEST_ROUNDS, HONEST_EPSILON = 70_000, 0.4


@dataclass
class Search:
    session: Session
    generator: CaseGenerator
    skipped: int = 0  # cases that this learner could not afford
    late_unfinished: str = ""  # why it could afford no late run
    _advance: Callable[[int], None] = lambda cases: None
    _largest: float = float("inf")  # the largest S that this learner can afford
    _longest: float = float("inf")  # and the largest t
    _work_per_example: float = 0.0
    _draws_cost: bool = False
    _reads_arrays: bool = False

    def run(self) -> None:
        self._learn_habits()
        opening = self._try(self.generator.opening(), SHORT_WORK)
        self.session.require_started(opening, "draw")
        if opening.unfinished and not self.session.stuck:
            self.session.stuck = f"even at the cheapest parameters, {opening.unfinished}"
        self._measure()
        branches, directed = list(self.generator.branches()), list(self.generator.directed())
        count = len(branches) + self.generator.profile.random_cases + len(directed)
        with progress("short runs", count) as self._advance:
            for case in branches:
                self._try_directed(case)
            self._random()
            for case in self.generator.essential():
                self._try_long(case, 4 * SHORT_WORK)
            for case in directed:
                self._try_directed(case)
        self._try_padded()
        self._try_sparse()
        self._try_relabelled()
        self._look_behind_sizes()
        self.session.total.unfinished = self._try_long(self.generator.full(), FULL_WORK)
        if self.session.total.unfinished:
            self._try_shortened()
        for case in () if self.session.total.unfinished else self.generator.late():
            self.late_unfinished = self._try_long(case, LATE_WORK)
            if not self.late_unfinished:
                break
            self.skipped += 1

    def _learn_habits(self) -> None:
        """Find out whether the learner has its own estimator and, if so, whether it reads its tests before its S."""
        own = dataclasses.replace(self.generator, own_estimator=True)
        seen = self._probe(own.opening())
        self._reads_arrays = seen.reads_arrays
        if seen.other_kind or not seen.reads_arrays:
            return
        self.generator = own
        if seen.read_ahead and (seen.departures or seen.unfinished):
            ahead = dataclasses.replace(own, tests_first=True)
            other = self._probe(ahead.opening())
            if not other.unfinished and other.departures.keys() <= seen.departures.keys():
                self.generator = ahead

    def _probe(self, case: Case) -> ScriptedEvidence:
        """A run that counts for nothing."""
        request = ScriptedRequest(case, frozenset(clauses.CLAUSES), SHORT_WORK)
        return ScriptedEvidence.of(self.session.worker.run(request, case.rounds or 1))

    def _try_padded(self) -> None:
        """An estimator that cannot fit the control, as a linear one may not, is not judged on the padded case."""
        for control, case in self.generator.padded():
            if not (self.session.stuck or self.session.failed):
                seen = self._probe(control)
                if not seen.unfinished and clauses.TRAINING_SIZE.name not in seen.departures:
                    self._try(case, SHORT_WORK)

    def _try_sparse(self) -> None:
        """An estimator that fits a rare point in the first round, and misses it later, was given a part of S."""
        for tries in self.generator.sparse():
            fitted = 0
            for case in () if self.session.stuck or self.session.failed else tries:
                seen = self._probe(case)
                missed = seen.departures.get(clauses.TRAINING_SIZE.name)
                if missed and missed.share is None and (missed.round or 0) > 2:
                    self._try(case, SHORT_WORK)
                    break
                fitted += not missed
                if seen.unfinished or fitted == FITTED_RUNS:
                    break

    def _try_relabelled(self) -> None:
        """The driver compares these runs with each other."""
        for case in self.generator.relabelled() if self._reads_arrays else ():
            if not (self.session.stuck or self.session.failed):
                self.attempt(ScriptedRequest(case, frozenset(clauses.CLAUSES), SHORT_WORK, self._draws_cost))

    def _try_shortened(self) -> None:
        """Code that works its schedule out for itself runs on past the end, and is not judged on these."""
        for case in self.generator.shortened():
            if self.session.stuck or self.session.failed:
                return
            if (seen := self._probe(case)).unfinished or seen.rounds > 2 * case.setting.schedule.rounds:
                return
            self._try(case, SHORT_WORK)

    def _try_long(self, case: Case, allowance: int) -> str:
        """Run the whole case, unless there is a finding and it is dear. Why it was cut short, if it was."""
        if self.session.stuck or (self.session.failed and not self._is_afterthought(case)):
            return ""
        worker, length = self.session.worker, case.rounds or case.setting.schedule.rounds
        with progress("rounds of a long run", length) if length > SHOWN_RUN else nullcontext(worker.watch) as advance:
            silent, worker.watch = worker.watch, advance
            unfinished = self._try(case, allowance).unfinished
            worker.watch = silent
        return unfinished

    def _is_afterthought(self, case: Case) -> bool:
        return cells(case) <= AFTERTHOUGHT_CELLS / (ESTIMATORS_ARE_DEAR if case.own_estimator else 1)

    def attempt(self, request: ScriptedRequest) -> ScriptedEvidence:
        stuck, evidence = self.session.stuck, self.session.run(request)
        size = request.case.setting.schedule.training_samples
        if evidence.unfinished and size > HELD_SIZE and time.monotonic() < self.session.deadline:
            # Its cost grows in a way that could not be measured, and smaller cases may still do.
            self._largest, self.session.stuck = min(self._largest, HELD_SIZE), stuck
        if (scripted := ScriptedEvidence.of(evidence)).other_kind:
            self.session.stuck = f"it asks the task's oracle in some runs and not in others, as at {request.case}"
        return scripted

    def _try(self, case: Case, allowance: int) -> ScriptedEvidence:
        return self.attempt(ScriptedRequest(case, self.session.tolerated, allowance, self._draws_cost))

    def _measure(self) -> None:
        """Find out what one more example costs this learner."""
        cases = self.generator.measuring(MEASURING_SIZE)
        runs = [
            self.attempt(ScriptedRequest(case, self.session.tolerated, SHORT_WORK, measures=True))
            for case in cases
            if not self.session.stuck
        ]
        if self.session.stuck:
            return
        (small, large), (least, schedule) = runs, (case.setting.schedule for case in cases)
        added = schedule.training_samples - least.training_samples
        holds_examples = large.peak_bytes - small.peak_bytes > 2 * added or large.reads_arrays
        counts_up = large.lines - small.lines > added
        if counts_up or holds_examples:
            limit = COUNTED_SIZE if counts_up or self.generator.own_estimator else HELD_SIZE
            self._largest = max(limit, 2 * self.generator.cheapest.schedule.training_samples)
        self._draws_cost = holds_examples and not large.reads_arrays
        examples = 2 * schedule.training_samples + schedule.parameters.k * schedule.test_samples
        rate = max(0, large.work - FEW_CALLS * CALL_WORK) / examples
        self._work_per_example = max(float(holds_examples), rate if large.reads_arrays else CALLS_ARE_DEAR * rate)
        if counts_up or holds_examples or self._plans_ahead(large.peak_bytes):
            self._longest = PLANNED_ROUNDS

    def _plans_ahead(self, usual_bytes: int) -> bool:
        """Whether it sets memory aside for all t rounds at the start."""
        case = self.generator.case(self.generator.setting(3, epsilon=0.1, delta=0.5, alpha=0.6), rounds=1)
        evidence = self.attempt(ScriptedRequest(case, self.session.tolerated, SHORT_WORK, measures=True))
        return evidence.peak_bytes - usual_bytes > case.setting.schedule.rounds / 2

    def _try_affordable(self, case: Case) -> set[str]:
        """Run as much of a short case as this learner can afford. The clauses that it fails, waivers aside."""
        self._advance(1)
        schedule = case.setting.schedule
        per_round = self._work_per_example * schedule.total_samples / schedule.rounds
        if case.own_estimator:
            per_round = ESTIMATORS_ARE_DEAR * (per_round + ESTIMATOR_WORK * (case.setting.k + 1))
        too_large = schedule.training_samples > self._largest or schedule.rounds > self._longest
        if self.session.stuck or too_large or 4 * per_round > SHORT_WORK / 2:
            self.skipped += not self.session.stuck
            return set()
        if per_round * (case.rounds or schedule.rounds) > (PREFIX_WORK if case.rounds else SHORT_WORK):
            fewest = 1 if case.own_estimator and per_round > PREFIX_WORK else 3  # one round shows the sizes
            case = replace(case, rounds=min(case.rounds or 3, max(fewest, int(PREFIX_WORK / per_round))))
        evidence = self._try(case, 4 * SHORT_WORK)
        self.skipped += bool(evidence.unfinished)
        return evidence.departures.keys() - self.session.tolerated

    def _random(self) -> None:
        """Hypothesis draws cases, and shrinks the first that fails."""
        if self.session.failed or self.session.stuck:
            return
        failures: dict[str, bool] = {}
        shrinks = 0

        def fails(case: Case) -> bool:
            nonlocal shrinks
            if (key := repr(case)) not in failures:  # shrinking comes back to the same cases
                shrinks += self.session.failed
                failures[key] = shrinks <= SHRINKS and bool(self._try_affordable(case))
            return failures[key]

        smallest_failure(self.generator.random(), fails, self.generator.profile.random_cases, self.generator.seed)

    def _try_directed(self, case: Case) -> None:
        was_failing = self.session.failed
        if was_failing and not self._is_afterthought(case):
            return
        if self._try_affordable(case) and not was_failing:
            name = min(self.session.found.keys() - self.session.tolerated)
            self._lessen(name, 2, "k")
            self._lessen(name, 1, "d")

    def _look_behind_sizes(self) -> None:
        """δ′ depends on t, so too few rounds show first as samples that are too small. A full run tells which it is."""
        sizes, case = {clauses.TRAINING_SIZE.name, clauses.TEST_SIZE.name}, self.generator.case(self.generator.cheapest)
        only_sizes = self.session.failed and self.session.found.keys() - self.session.tolerated <= sizes
        if only_sizes and not self.session.stuck and case.setting.schedule.rounds <= RECOUNTED_ROUNDS:
            self.attempt(ScriptedRequest(case, self.session.tolerated | sizes, SHORT_WORK, self._draws_cost))

    def _lessen(self, name: str, low: int, parameter: str) -> None:
        """Bisect on one parameter of a directed case, which Hypothesis did not draw and so cannot shrink."""
        while (
            low < (high := getattr((case := self.session.found[name].case).setting, parameter))
            and not case.setting.tuned
        ):
            middle = (low + high) // 2
            self._try_affordable(replace(case, setting=replace(case.setting, **{parameter: middle})))
            if getattr(self.session.found[name].case.setting, parameter) == high:
                low = middle + 1

    def breach(self) -> str:
        """Whether an honest run breaks the guarantee. It is not tried where a small δ makes the run too long."""
        setting = self.generator.setting(epsilon=HONEST_EPSILON, delta=HONEST_DELTA)
        if (
            self.session.stuck
            or self.generator.own_estimator  # the players of that run are beyond a threshold
            or setting.delta != HONEST_DELTA
            or setting.schedule.rounds > HONEST_ROUNDS
        ):
            return ""
        request = ScriptedRequest(Case(setting, seed=self.generator.seed), allowance=SHORT_WORK, honest=True)
        return ScriptedEvidence.of(self.session.worker.run(request, setting.schedule.rounds)).breach


def cells(case: Case) -> int:
    return case.setting.k * (case.rounds or case.setting.schedule.rounds)
