"""Work on every core, in forked copies of this process, which share the lemmas that it holds."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")

# Each copy starts with cold caches, so more than this gain little.
MAX_WORKERS = 8

_job: Callable[[int], Any]


def on_every_core(job: Callable[[int], Result], count: int) -> list[Result]:
    """`[job(0), ..., job(count - 1)]`. Results cross a pipe, so they hold plain data only."""
    global _job
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    )  # elsewhere fork is unsafe or absent
    workers = min(cores, count, MAX_WORKERS)
    if workers < 2 or multiprocessing.parent_process():
        return [job(number) for number in range(count)]
    _job = job
    with multiprocessing.get_context("fork").Pool(workers, _start) as pool:
        return pool.map(_run, range(count), chunksize=1)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the pool
    gc.freeze()


def _run(number: int) -> Any:
    return _job(number)
