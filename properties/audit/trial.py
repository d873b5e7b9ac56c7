"""Run a learner on one case, in this process."""

import sys
import threading
import traceback
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from pacproof.properties.audit import clauses
from pacproof.properties.audit.case import Case
from pacproof.properties.audit.evidence import Evidence
from pacproof.properties.audit.honest import breach
from pacproof.properties.audit.ledger import Ledger
from pacproof.properties.audit.rows import Misuse
from pacproof.properties.audit.task import Classifier, Learner, LostWeights, Sample, Stage, Task
from pacproof.properties.audit.votes import Ballot

# Frames of the learner's own code that a finding shows.
SHOWN_FRAMES = 3


@dataclass(frozen=True)
class Order:
    case: Case
    allowance: int  # of work
    tolerated: frozenset[str] = frozenset()  # a departure from these clauses does not stop the run
    draws_cost: bool = False
    measures: bool = False  # whether to find out how the learner's costs grow
    honest: bool = False  # real players and a real oracle, in place of the script


class Stop(BaseException):
    """The auditor has seen enough. Not an Exception, so that a learner's broad `except` lets it through."""


class Trial:
    """`deliver` gets the evidence once, as soon as it is settled. `ignored` is called if the learner will not stop."""

    def __init__(self, order: Order, deliver: Callable[[Evidence], None], ignored: Callable[[], NoReturn]) -> None:
        self._order, self._deliver, self._ignored = order, deliver, ignored
        self.ledger = Ledger(order.case, allowance=order.allowance, tolerated=order.tolerated, stop=self._stop)
        self._stage, self._evidence = Stage(self.ledger, order.draws_cost), self.ledger.evidence
        self._running, self._settling = True, threading.Lock()

    def run(self, learner: Learner) -> None:
        try:
            if self._order.honest:
                self._evidence.breach = breach(learner, self.ledger)
            else:
                with self._measuring() if self._order.measures else nullcontext():
                    output = learner(Task(self._stage))
                if not self._stage.over:
                    self._judge_return(output)
        except BaseException as error:  # SystemExit and KeyboardInterrupt too: here they can only be the learner's
            if not self._stage.over:
                self._judge_error(error)
        self._settle()
        self._running = False

    def _stop(self) -> NoReturn:
        if not self._running:
            raise Misuse("an earlier task was used: the learner keeps state between calls")
        if not self._settle() and threading.current_thread() is threading.main_thread():
            self._ignored()
        raise Stop

    def _settle(self) -> bool:
        """Whether this call was the one to deliver. The learner's threads may all be stopped at once."""
        with self._settling:
            if first := not self._stage.over:
                self._deliver(self._final_evidence())
        return first

    def _final_evidence(self) -> Evidence:
        self._stage.over, self.ledger.allowance = True, -1  # so any further call comes back to `_stop`
        evidence = self.ledger.settle()
        evidence.unseen = self._stage.own.unseen()
        if evidence.rounds:
            evidence.reach(clauses.INTERFACE, clauses.COMPLETES)
        evidence.reads_arrays = self._stage.rows.built
        if self._order.measures:
            evidence.peak_bytes = tracemalloc.get_traced_memory()[1]
        return evidence

    def _judge_return(self, output: Classifier) -> None:
        ledger, own = self.ledger, self._stage.own
        if not callable(output):
            raise Misuse(f"the learner returned {output!r:.60}, which is not a classifier: return a function of X")
        if own.hidden:
            own.finish_hidden_round()
        if not ledger.round and own.has_read:
            ledger.give_up("it has an oracle of its own, and its calls do not show where a round begins")
        ledger.count_rounds()
        if ledger.round and not own.hidden:
            Ballot(self._stage, output).judge()

    def _judge_error(self, error: BaseException) -> None:
        evidence, round_ = self._evidence, self.ledger.round or None
        where = own_frames(traceback.extract_tb(error.__traceback__))
        if isinstance(error, MemoryError):
            evidence.unfinished = "it ran out of memory"
        elif isinstance(error, LostWeights) and round_ and round_ > 1:
            required = "finite numbers, not negative and not all 0"
            evidence.depart(clauses.WEIGHT_RANGE, "the weights", str(error), required, round_ + 1, where)
        elif isinstance(error, Misuse) or _is_unknown_name(error):
            evidence.depart(clauses.INTERFACE, "the adapter", str(error), "the documented interface", round_, where)
        else:
            clause = clauses.WEIGHT_RANGE if isinstance(error, OverflowError) and round_ else clauses.COMPLETES
            evidence.depart(clause, "the learner", describe(error), "a classifier", round_, where)

    @contextmanager
    def _measuring(self) -> Iterator[None]:
        """Count lines and bytes, where a clock would give another answer on another machine."""

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            self._evidence.lines += 1
            return on_line

        before = sys.gettrace()
        tracemalloc.start()
        sys.settrace(on_line)
        try:
            yield
        finally:
            sys.settrace(before)
            tracemalloc.stop()


def describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"a call of sys.exit({error.code!r})"
    with suppress(Exception):  # its own __str__ may raise
        return f"{type(error).__name__}: {error!s:.300}".removesuffix(": ")
    return type(error).__name__


def _is_unknown_name(error: BaseException) -> bool:
    return isinstance(error, AttributeError) and isinstance(error.obj, Task | Sample)


def own_frames(stack: traceback.StackSummary) -> str:
    """The last few frames of the learner's own code."""
    inside = dropwhile(lambda frame: frame.filename != __file__, stack)
    frames = [frame for frame in inside if Path(frame.filename).parent != Path(__file__).parent]
    return "".join(traceback.format_list(frames[-SHOWN_FRAMES:])).rstrip()
