"""Run a campaign, or what is left of it."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from pacproof.errors import InputError
from pacproof.parallel import available_cores, in_parallel
from pacproof.processes import can_fork
from pacproof.properties.campaign.batches import Batches, timed
from pacproof.properties.campaign.cluster import on_cluster
from pacproof.properties.campaign.journal import Journal
from pacproof.properties.campaign.tally import Tally
from pacproof.properties.campaign.trials import MAX_RUNS, RunResult, Trials
from pacproof.properties.catalog import trials_for
from pacproof.properties.subject import Implementation

# More processes than any one machine has cores.
MAX_WORKERS = 1024
# Enough to show a rate of at most 0.01 at the usual confidence, if no run fails.
RUNS = 1000
# A false verdict either way has at most the rest of the chance.
CONFIDENCE = 0.999


def run_campaign(
    problem: Any, schedule: Any = None, *, learner: Implementation | str | None = None, seed: int = 0, **options: Any
) -> Tally:
    """Run the reference, or `learner`, with many seeds. The other options are those of `run_trials`.

    Give an instance or a table with one of the paper's schedules, or a Spec alone.
    """
    return run_trials(trials_for(problem, schedule, seed, learner), **options)


def run_trials(
    trials: Trials,
    *,
    runs: int = RUNS,
    confidence: float = CONFIDENCE,
    workers: int | None = None,
    dask: str | None = None,
    journal: str | PathLike[str] | None = None,
    progress: Callable[[int], None] = lambda finished: None,
) -> Tally:
    """On this machine's cores, or on the Dask cluster at the address `dask`."""
    _require_sensible(runs, trials.seed, confidence, workers)
    with nullcontext() if journal is None else Journal(Path(journal), trials.identity) as book:
        results = {run: result for run, result in book.results.items() if run < runs} if book else {}
        spare = len(book.results) - len(results) if book else 0
        resumed, batches = len(results), Batches(run for run in range(runs) if run not in results)

        def record(made: list[RunResult]) -> None:
            if book:
                book.add(made)
            results.update((result.run, result) for result in made)
            progress(len(results))

        progress(resumed)
        if dask is None:
            _on_cores(trials, batches, record, workers or available_cores())
        elif batches.waiting:
            on_cluster(trials, batches, record, dask)
    ordered = [results[run] for run in range(runs)]
    return Tally(ordered, trials.delta, confidence, resumed, spare, trials.too_easy)


def _on_cores(trials: Trials, batches: Batches, record: Callable[[list[RunResult]], None], workers: int) -> None:
    fresh = bool(trials.learner and trials.learner.origin) or not can_fork()
    if not fresh:
        trials.prepare()  # forks inherit what it compiles
    jobs = iter(partial(batches.take, workers), [])
    for _, made in in_parallel(partial(timed, trials), jobs, workers, fresh=fresh):
        record(batches.learn_from(made))


def _require_sensible(runs: int, seed: int, confidence: float, workers: int | None) -> None:
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"{runs:,} runs were asked for: give from 1 to {MAX_RUNS:,}")
    if not 0 <= seed < 2**63:
        raise InputError(f"the seed is {seed}: give one from 0 to 2^63 − 1")
    if not 0.5 < confidence < 1:
        raise InputError(f"the confidence is {confidence:g}: give one above 0.5 and below 1, such as {CONFIDENCE}")
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"{workers:,} workers were asked for: give from 1 to {MAX_WORKERS:,}")
