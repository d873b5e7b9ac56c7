"""Jobs on several cores, in processes that end when this one does, however it ends."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import partial
from multiprocessing import active_children, get_context, parent_process
from typing import Any, TypeVar

Result = TypeVar("Result")

# How often a worker looks for its parent, in seconds.
PULSE = 0.2
# Each fork that checks a proof starts with cold caches, so more than this gain little.
MAX_FORKS = 8

_inherited: list[Callable[[int], Any]] = []


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def results_of(jobs: Sequence[Callable[[], Result]], workers: int, done: Callable[[], object]) -> list[Result]:
    """The results in the jobs' order. `done` is called as each one ends."""
    if min(workers, len(jobs)) < 2:
        return [(job(), done())[0] for job in jobs]
    others = set(active_children())
    context = get_context("fork" if sys.platform == "linux" else "spawn")  # a fork need not import the spec again
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _start, (os.getpid(),))
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # on forking NumPy's idle threads
            futures = [pool.submit(job) for job in jobs]
        for future in as_completed(futures):
            future.result()
            done()
        return [future.result() for future in futures]
    finally:
        for worker in set(active_children()) - others:
            worker.kill()
        pool.shutdown(cancel_futures=True)


def on_every_core(job: Callable[[int], Result], count: int) -> list[Result]:
    """`job` at 0, ..., count - 1. It need not pickle, since forked workers inherit it; its results must."""
    forks = sys.platform == "linux" and not parent_process()
    _inherited.append(job)
    try:
        jobs = [partial(_inherited_job, number) for number in range(count)]
        return results_of(jobs, min(available_cores(), MAX_FORKS) if forks else 1, lambda: None)
    finally:
        _inherited.pop()


def _inherited_job(number: int) -> Any:
    return _inherited[-1](number)


def die_with(parent: int, last_act: Callable[[], object] = lambda: None) -> None:
    """End this process when its parent has gone, even if that was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            threading.Event().wait(PULSE)
        last_act()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _start(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the workers
    gc.freeze()
    die_with(parent)
