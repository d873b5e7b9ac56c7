"""One full run of a reference algorithm, with every invariant checked on every round."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, Queue
from typing import Any

import numpy as np

from pacproof.impl.loop import count_votes, rounds_of
from pacproof.impl.problem import Problem, outcome_of, require_fit
from pacproof.impl.rounds import Floats, Rounds
from pacproof.properties.collaborative.chances import Bets, Chances
from pacproof.properties.collaborative.checker import RunChecker
from pacproof.properties.collaborative.history import RunHistory
from pacproof.properties.collaborative.statements import statements_of
from pacproof.properties.observations import Observation
from pacproof.spec.schedule import Schedule


@dataclass(frozen=True)
class Run:
    schedule: Schedule
    seed: int
    votes: Mapping[int, int]  # how many rounds chose each classifier
    errors: Floats
    opt: float
    findings: Sequence[Observation]  # on what must hold in every run
    unlucky: Sequence[str]  # the statements whose unlikely event came to pass, as it may with probability δ
    bets: Bets
    history: RunHistory
    names: Sequence[str] | None = None  # of the players

    @property
    def bound(self) -> float:
        return self.schedule.bound(self.opt)

    @property
    def meets_guarantee(self) -> bool:
        return bool(self.errors.max() <= self.bound)

    @property
    def violations(self) -> list[Observation]:
        """A violated invariant is a bug, never bad luck."""
        return [finding for finding in self.findings if finding.violation]


def checked_run(
    problem: Problem,
    schedule: Schedule,
    seed: int = 0,
    *,
    without: Iterable[str] = (),
    watch: Callable[[Rounds], object] | None = None,
    overlap: bool = True,
    chunk: int | None = None,
) -> Run:
    """`without` names assumptions that are not meant to hold, and `watch` sees each record of `chunk` rounds.

    With `overlap`, a second thread plays the next rounds while these are checked. The result is the same.
    """
    require_fit(problem, schedule)
    chances = Chances(schedule.name, frozenset(without), every_round=False)
    checker = RunChecker(
        schedule, problem.best_errors, statements_of(schedule.name, frozenset(without)), chances=chances
    )
    history, votes = RunHistory(schedule), Counter[int]()
    records = rounds_of(schedule, problem.world(np.random.default_rng(seed)), chunk, once=True)
    with closing(_ahead(records) if overlap else records) as stream:
        for record in stream:
            checker.feed(record)
            history.feed(record)
            count_votes(votes, record)
            if watch:
                watch(record)
    outcome = outcome_of(problem, schedule, votes)
    findings = checker.finish(outcome)
    return Run(schedule, seed, votes, outcome.errors, problem.opt, findings, chances.unlucky, chances.bets, history)


def _ahead(records: Iterator[Rounds]) -> Generator[Rounds, None, None]:
    """The same records, made in a thread that never keeps the program from ending."""
    ready: Queue[Any] = Queue(maxsize=2)
    abandoned = threading.Event()

    def produce() -> None:
        try:
            for record in records:
                if abandoned.is_set():
                    return
                ready.put(record)
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    threading.Thread(target=produce, daemon=True).start()
    try:
        while (record := ready.get()) is not None:
            if isinstance(record, BaseException):
                raise record
            yield record
    finally:
        abandoned.set()
        with suppress(Empty):
            while True:
                ready.get_nowait()
