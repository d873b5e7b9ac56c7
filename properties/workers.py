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
from multiprocessing import active_children, get_context
from typing import TypeVar

Result = TypeVar("Result")

# How often a worker looks for its parent, in seconds.
PULSE = 0.2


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


def _start(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            threading.Event().wait(PULSE)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the workers
    gc.freeze()
    threading.Thread(target=watch, daemon=True).start()
