"""Run a campaign, or what is left of it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pacproof.errors import InputError
from pacproof.impl.instance import Instance
from pacproof.impl.problem import require_fit
from pacproof.properties.audit.task import Learner
from pacproof.properties.campaign.batches import Batches
from pacproof.properties.campaign.cluster import on_cluster
from pacproof.properties.campaign.cores import MAX_WORKERS, on_cores
from pacproof.properties.campaign.journal import Journal
from pacproof.properties.campaign.learner import Entrant
from pacproof.properties.campaign.tally import Tally
from pacproof.properties.campaign.trials import MAX_RUNS, Result, Trials
from pacproof.prover.workers import available_cores
from pacproof.spec.schedule import Schedule

if TYPE_CHECKING:
    from pacproof.impl.tables.table import Table

# Enough to show a rate of at most 0.01 at the usual confidence, if no run fails.
RUNS = 1000
# A false verdict either way has at most the rest of the chance.
CONFIDENCE = 0.999


def run_campaign(
    problem: Instance | Table,
    schedule: Schedule,
    *,
    learner: Learner | str | None = None,
    runs: int = RUNS,
    seed: int = 0,
    confidence: float = CONFIDENCE,
    workers: int | None = None,
    dask: str | None = None,
    journal: str | PathLike[str] | Callable[[str], Path] | None = None,
    progress: Callable[[int], None] = lambda finished: None,
) -> Tally:
    """Run the reference, or `learner`, with many seeds, here or on the Dask cluster at the address `dask`.

    `journal` is a file, or a function that names one after the campaign's fingerprint.
    """
    _require_sensible(runs, seed, confidence, workers)
    require_fit(problem, schedule)
    trials = Trials(schedule, problem, seed, None if learner is None else Entrant.of(learner))
    trials.prepare()
    path = journal(trials.fingerprint) if callable(journal) else journal
    with nullcontext() if path is None else Journal(Path(path), trials.identity) as book:
        results = {run: result for run, result in book.results.items() if run < runs} if book else {}
        spare = len(book.results) - len(results) if book else 0
        resumed, batches = len(results), Batches(run for run in range(runs) if run not in results)

        def record(made: list[Result]) -> None:
            if book:
                book.add(made)
            results.update((result.run, result) for result in made)
            progress(len(results))

        progress(resumed)
        if dask is None:
            on_cores(trials, batches, record, workers or available_cores())
        elif batches.waiting:
            on_cluster(trials, batches, record, dask)
    ordered = [results[run] for run in range(runs)]
    return Tally(ordered, float(schedule.parameters.delta), confidence, trials.bound, resumed, spare)


def _require_sensible(runs: int, seed: int, confidence: float, workers: int | None) -> None:
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"{runs:,} runs were asked for: give from 1 to {MAX_RUNS:,}")
    if not 0 <= seed < 2**63:
        raise InputError(f"the seed is {seed}: give one from 0 to 2^63 − 1")
    if not 0.5 < confidence < 1:
        raise InputError(f"the confidence is {confidence:g}: give one above 0.5 and below 1, such as {CONFIDENCE}")
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"{workers:,} workers were asked for: give from 1 to {MAX_WORKERS:,}")
