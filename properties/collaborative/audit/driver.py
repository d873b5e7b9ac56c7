"""The audit of the six algorithms, as the pipeline sees it."""

from collections.abc import Callable, Sequence
from functools import cache
from math import log, ulp
from pathlib import Path

from msgspec.structs import replace

from pacproof.properties.audit.evidence import Clause, Departure, Evidence
from pacproof.properties.audit.lines import ONE_RUN
from pacproof.properties.audit.session import Coverage, Driver, Options, Session
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.evidence import ScriptedEvidence
from pacproof.properties.collaborative.audit.generate import PROFILES, CaseGenerator
from pacproof.properties.collaborative.audit.judge import LOPSIDED, beyond_reach
from pacproof.properties.collaborative.audit.scenario import Case, Setting
from pacproof.properties.collaborative.audit.search import FULL_WORK, Search, cells
from pacproof.properties.collaborative.audit.statistical_tests import MISS
from pacproof.properties.collaborative.audit.trace import judge_trace
from pacproof.properties.collaborative.audit.trial import ScriptedRequest, ScriptedRunner
from pacproof.properties.collaborative.options import paper_options
from pacproof.properties.observations import FALSE_ALARM
from pacproof.spec.algorithms import algorithm_named
from pacproof.spec.results.coverage import coverage_items
from pacproof.spec.schedule import Parameters, Schedule

# Each tuned schedule has to be searched for and proved, so a tuned audit keeps to these (k, d, ε, δ, α).
TUNED_POINTS = ((2, 1, 0.4, 0.9, 0.99), (8, 4, 0.1, 0.1, 0.5), (40, 2, 0.3, 0.01, 0.8))
# The logarithm of the ratio at which a normalised double is lost.
LEAST_DOUBLE = -log(ulp(0))

OWN_ESTIMATOR = "no call shows whether its own estimator always makes the fewest mistakes on the whole of S"
CHEAPER = (
    "Runs are short under --schedule tuned, if the learner reads task.schedule, and cheap if it passes samples to "
    "task.oracle and sample.error and builds no arrays"
)
UNMOVED = (
    "no test in this log visibly changed the mixture of a later round: "
    "record a run in which some players fail and others pass, or audit the code"
)
UNSTRAINED = (
    "no two weights in this log were a factor of 2^20 apart: "
    "record a more lopsided run, audit the code, or waive the clause"
)


class ScriptedDriver(Driver):
    clauses, case_type, runner = clauses.CLAUSES, Case, ScriptedRunner()

    def __init__(self, name: str, options: Options) -> None:
        self.algorithm, self.options = algorithm_named(name), options
        self.name = self.locator = self.algorithm.name
        self.seen = ScriptedEvidence()
        self._choices: dict[Schedule, tuple[int, ...]] = {}
        self._own_estimator: bool | None = None  # known once a saved case has turned out to be of the other kind

    def search(self, session: Session) -> None:
        generator = CaseGenerator(self.algorithm, self._settling(), PROFILES[self.options.profile], self.options.seed)
        if clauses.UPDATE.name in session.tolerated:  # a rule that is known to be wrong must not stop the lopsided run
            session.tolerated |= {clauses.WEIGHT_RANGE.name}
        self.searched = Search(session, generator)
        self.searched.run()
        if clauses.UPDATE.name in session.found:  # a wrong rule also shows in lopsided runs, and is one fault
            session.found.pop(clauses.WEIGHT_RANGE.name, None)

    def coverage(self, session: Session) -> Coverage:
        total, generator = session.total, self.searched.generator
        unreached = session.stuck or (
            "it takes a long run, which waits until the findings are mended"
            if session.failed
            else f"{total.unfinished or 'the runs that exercise it are beyond the budget'}. {CHEAPER}"
        )
        undecided = {clauses.COMPLETES.name: session.stuck} if session.stuck else {}
        for clause, is_exercised in ((clauses.UPDATE, self.seen.moved), (clauses.OUTPUT, self.seen.voters)):
            if not is_exercised:
                undecided[clause.name] = f"not reached: {unreached}"
        if total.unfinished:  # what only a full run can show is not settled by the prefixes
            undecided |= {clause.name: f"not reached: {unreached}" for clause in (clauses.ROUNDS, clauses.WEIGHT_RANGE)}
        elif self.searched.late_unfinished and self.seen.depth < LEAST_DOUBLE:
            why = f"the weights were not taken beyond the range of doubles: {self.searched.late_unfinished}"
            undecided[clauses.WEIGHT_RANGE.name] = f"{why}. {CHEAPER}. --profile quick asks for less"
        if not session.stuck and not session.failed:  # every case ran, so these schedules are all that there are
            schedules = {case.setting.schedule for case in session.cases}
            lacking = beyond_reach(schedules, self.seen.rounds)
            total.unseen |= {name: why for name, why in lacking.items() if name not in total.reached}
        if generator.own_estimator:
            total.unseen[clauses.ORACLE.name] = OWN_ESTIMATOR
        notes = self._notes(total)
        if self.searched.skipped and not session.failed:
            notes.append(f"{self.searched.skipped} cases were left out as too large for this learner's way of working.")
        points = TUNED_POINTS if self.options.schedule == "tuned" else ()
        settings = [generator.setting(k) for k, *_ in points] or [generator.cheapest]
        covered = [result for setting in settings for result in coverage_items(setting.schedule)]
        return Coverage(unreached, undecided, others=sorted(covered, key=lambda each: not each.detail)[:1], notes=notes)

    def read_trace(self, file: Path) -> tuple[Evidence, Coverage]:
        self.seen, schedule, unreached = judge_trace(file, self.algorithm, self.options)
        self.seen.depth = 0
        undecided = {clauses.UPDATE.name: UNMOVED} if not self.seen.moved else {}
        if clauses.WEIGHT_RANGE.name not in self.seen.reached:
            undecided[clauses.WEIGHT_RANGE.name] = UNSTRAINED
        notes = [ONE_RUN, *self._notes(self.seen)]
        return self.seen, Coverage(unreached, undecided, others=coverage_items(schedule), notes=notes)

    def falls_with(self, clause: Clause) -> tuple[str, ...]:
        from pacproof.spec.paper import THEOREMS  # stating the paper takes time that a pass need not spend

        return THEOREMS[self.name].lemma.assuming(clause.assumptions)

    def digest(self, request: ScriptedRequest, evidence: Evidence) -> None:
        seen, run = self.seen, ScriptedEvidence.of(evidence)
        if request.case.ones:
            self._compare_choices(request.case, evidence)
            return
        if run.other_kind:
            self._own_estimator = not request.case.own_estimator
        seen.rounds, seen.moved = max(seen.rounds, run.rounds), seen.moved or run.moved
        seen.depth, seen.voters = max(seen.depth, run.depth), max(seen.voters, run.voters)
        seen.mixture_power = min(filter(None, (seen.mixture_power, run.mixture_power)), default=None)
        seen.output_power = min(filter(None, (seen.output_power, run.output_power)), default=None)

    def _compare_choices(self, case: Case, evidence: Evidence) -> None:
        """Which samples are trained on must not depend on their labels. Such a run shows nothing else."""
        passed_over = ScriptedEvidence.of(evidence).passed_over
        is_whole = evidence.rounds > (case.rounds or 0) and not evidence.unfinished
        evidence.departures.clear()
        evidence.reached.clear()
        if is_whole and (first := self._choices.setdefault(case.setting.schedule, passed_over)) != passed_over:
            detail = (
                f"In two runs that differed only in their labels, the samples in S came after {_listed(first)} and "
                f"after {_listed(passed_over)} that were read and put aside."
            )
            observed = "samples chosen by their labels"
            evidence.depart(clauses.FRESH_TRAINING, "S", observed, "examples as drawn", detail=detail)

    def breach(self, session: Session) -> str:
        return self.searched.breach()

    def replaying(self, case: Case, tolerated: frozenset[str]) -> ScriptedRequest:
        if self._own_estimator is not None:
            case = replace(case, own_estimator=self._own_estimator, disputed=False, padding="")
        return ScriptedRequest(case, tolerated, FULL_WORK)

    def length(self, case: Case) -> int:
        return case.rounds or case.setting.schedule.rounds

    def size(self, case: Case) -> tuple[float, ...]:
        return cells(case), case.setting.d, case.setting.schedule.training_samples, len(case.script)

    def cut(self, case: Case, departure: Departure) -> Case:
        if departure.round is None or departure.round + 1 >= case.setting.schedule.rounds:
            return case
        weighs = departure.clause in (clauses.START.name, clauses.UPDATE.name, clauses.TRAINING_SIZE.name)
        rounds = max(1, departure.round - weighs)
        if departure.clause in (clauses.INTERFACE.name, clauses.COMPLETES.name) and case.rounds is None:
            return case  # it may have failed on its way out
        script, covered = [], 0
        for move in case.script:
            if covered <= rounds:
                script.append(move)
                covered += move.rounds
        if any(move.retest_errors for move in case.script):
            script = list(case.script)
        return replace(case, rounds=min(rounds, case.rounds or rounds), script=tuple(script))

    def _settling(self) -> Callable[[Setting], Setting]:
        """The constants have the last word, over tuned ones too."""
        changes = {name: str(value) for name, value in self.options.constants.items()}
        if self.options.schedule == "paper":
            return lambda setting: replace(setting, constants=changes)
        from pacproof.spec.tuning import tuned_schedule

        @cache
        def tuned(point: Sequence[float]) -> Setting:
            setting = Setting.of(tuned_schedule(self.algorithm, Parameters.of(*point)))
            return replace(setting, constants=setting.constants | changes)

        return lambda setting: tuned(next((each for each in TUNED_POINTS if setting.k <= each[0]), TUNED_POINTS[-1]))

    def _notes(self, total: Evidence) -> list[str]:
        odds = f"The chance of a false alarm is at most {FALSE_ALARM:g}, and of missing that much at most {MISS:g}."
        notes, seen = [], self.seen
        if seen.mixture_power:
            share = f"a share that is off by {seen.mixture_power:.2g} shows in the largest S"
            notes.append(f"Some S came from single players, so its weights were judged by counts: {share}. {odds}")
        if seen.output_power:
            chance = f"a chance that is off by {seen.output_power:.2g} shows"
            notes.append(f"The output gives random labels, so it was judged by counts: {chance}. {odds}")
        if seen.voters:
            notes.append(f"The output was held to the votes of up to {seen.voters:,} rounds.")
        if clauses.WEIGHT_RANGE.name in total.reached and seen.depth > LOPSIDED:
            further = " The default profile goes further." * (
                seen.depth < LEAST_DOUBLE and self.options.profile == "quick"
            )
            notes.append(f"A player's weight came back from 2^-{seen.depth / log(2):,.0f} of another's.{further}")
        return notes + [f"† {self.algorithm.reconstructed}."] * bool(self.algorithm.reconstructed)


def _listed(counts: Sequence[int]) -> str:
    return f"({', '.join(map(str, counts))})"


def driver(name: str, options: Options, strictly: bool) -> Driver:
    return ScriptedDriver(name, paper_options(options, strictly))
