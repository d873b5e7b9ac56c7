"""Run a learner on one scripted case, in this process."""

import sys
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from types import FrameType
from typing import Any

from pacproof.errors import TaskMisuse
from pacproof.impl.interface import Classifier, Learner, LostWeights
from pacproof.properties.audit.trial import Link, RunRequest, Trial, describe
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.evidence import ScriptedEvidence
from pacproof.properties.collaborative.audit.honest import breach
from pacproof.properties.collaborative.audit.output import OutputCheck
from pacproof.properties.collaborative.audit.protocol import Remote
from pacproof.properties.collaborative.audit.recorder import RoundRecorder
from pacproof.properties.collaborative.audit.task import Task, TaskState

# The output's check has limits of its own, which come to less than this.
OUTPUT_WORK = 4 * 10**9
# Rounds times rows of the largest X that is sent to a command, which gets every label as text.
REMOTE_CELLS = 2**20


@dataclass(frozen=True)
class ScriptedRequest(RunRequest):
    allowance: int = 0  # of work
    draws_cost: bool = False
    measures: bool = False  # whether to find out how the learner's costs grow
    honest: bool = False  # real players and a real oracle, in place of the script


class ScriptedTrial(Trial):
    request: ScriptedRequest
    evidence: ScriptedEvidence

    def __init__(self, request: ScriptedRequest, link: Link) -> None:
        super().__init__(request, link)
        self.recorder = RoundRecorder(
            request.case, allowance=request.allowance, tolerated=request.tolerated, stop=self.stop
        )
        self.recorder.pulse = link.pulse
        self.state, self.evidence = TaskState(self.recorder, request.draws_cost), self.recorder.evidence

    @property
    def work(self) -> int:
        return self.recorder.work

    def play(self, implementation: Learner) -> None:
        if self.request.honest:
            self.evidence.breach = breach(implementation, self.recorder)
            return
        with self._measuring() if self.request.measures else nullcontext():
            output = implementation(Task(self.state))
        if not self.over:
            self._judge_return(output, remote=isinstance(implementation, Remote))

    def close(self) -> None:
        self.recorder.allowance = -1
        evidence = self.recorder.settle()
        if own := self.state.own:
            evidence.unfinished = own.unfinished(evidence.unfinished)
        if evidence.other_kind:
            evidence.departures.clear()
            evidence.reached.clear()
        elif evidence.rounds:
            evidence.reach(clauses.INTERFACE, clauses.COMPLETES)
        evidence.reads_arrays = own.built if own else self.state.rows.built
        if self.request.measures:
            evidence.peak_bytes = tracemalloc.get_traced_memory()[1]

    def blame(self, error: BaseException, where: str) -> None:
        round_ = self.recorder.round
        if isinstance(error, LostWeights) and round_ > 1:
            required = "finite numbers, not negative and not all 0"
            self.evidence.depart(clauses.WEIGHT_RANGE, "the weights", str(error), required, round_ + 1, where)
        elif isinstance(error, OverflowError) and round_:
            self.evidence.depart(clauses.WEIGHT_RANGE, "the code", describe(error), "that it returns", round_, where)
        else:
            super().blame(error, where)

    def _judge_return(self, output: Classifier, *, remote: bool) -> None:
        recorder, own = self.recorder, self.state.own
        if not callable(output):
            raise TaskMisuse(f"the learner returned {output!r:.60}, which is not a classifier: return a function of X")
        if own:
            own.finish()
        elif not recorder.round and self.state.rows.built:
            self.evidence.other_kind = True
        recorder.count_rounds()
        if recorder.round:
            recorder.allowance = recorder.work + OUTPUT_WORK
            (OutputCheck(self.state, output, REMOTE_CELLS) if remote else OutputCheck(self.state, output)).judge()

    @contextmanager
    def _measuring(self) -> Iterator[None]:
        """Count lines and bytes, where a clock would give another answer on another machine."""

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            self.evidence.lines += 1
            return on_line

        before = sys.gettrace()
        tracemalloc.start()
        sys.settrace(on_line)
        try:
            yield
        finally:
            sys.settrace(before)
            tracemalloc.stop()


class ScriptedRunner:
    trial, remote = staticmethod(ScriptedTrial), staticmethod(Remote)
