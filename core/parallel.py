"""Jobs on several cores, each in a child process."""

import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import ceil
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from pacproof import processes
from pacproof.errors import InputError, SetupError
from pacproof.processes import PULSE, Child, Ended, Line

Job = TypeVar("Job")
Made = TypeVar("Made")

# Each fork that checks a proof starts with cold caches, so more than this gain little.
MAX_FORKS = 8
# A worker may be killed by chance. A job that has taken this many with it is the cause.
MAX_LOSSES = 3
# The control groups that this process is in, and where their limits are.
MEMBERSHIPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def available_cores() -> int:
    """Those that this process may run on, or a container's CPU quota, rounded up, if that is less."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *_quotas()])


def _quotas() -> Iterator[int]:
    """Polars and joblib read these too, but importing either would slow every command's start."""
    with suppress(OSError, ValueError):
        for line in os.fsdecode(MEMBERSHIPS.read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers:  # version 2
                top, files = CGROUPS, ["cpu.max"]
            elif "cpu" in controllers.split(","):
                top, files = CGROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
            else:
                continue
            group = Path(path.lstrip("/"))
            # The groups above bind as well, and a container may find its own at the top, whatever its path is.
            for folder in (group, *group.parents):
                with suppress(OSError, ValueError):  # no quota is "max", or -1 in version 1
                    quota, period = (int(word) for file in files for word in (top / folder / file).read_text().split())
                    if quota > 0 and period > 0:
                        yield ceil(quota / period)


def in_parallel(
    work: Callable[[Job], Made], jobs: Iterable[Job], workers: int, *, fresh: bool
) -> Iterator[tuple[Job, Made]]:
    """Each job with its result, as they end. A job is drawn only when a worker is free, and made again if that dies."""
    inbox: SimpleQueue[tuple[Child, Any]] = SimpleQueue()
    busy: dict[Child, tuple[Job, int]] = {}
    waiting = iter(jobs)

    def give(job: Job, losses: int = 0, child: Child | None = None) -> None:
        child = child or Child(partial(_serve, work), inbox, fresh=fresh)
        busy[child] = job, losses
        child.line.send(job)

    try:
        for _, job in zip(range(workers), waiting, strict=False):
            give(job)
        while busy:
            try:
                child, message = inbox.get(timeout=PULSE)
            except Empty:
                for child in busy:
                    child.poll()
                continue
            if child not in busy:
                continue
            job, losses = busy[child]
            if isinstance(message, BaseException):
                raise message
            if not isinstance(message, Ended):
                yield job, message[0]
                for job in waiting:
                    give(job, child=child)
                    break
                else:
                    del busy[child]
                    child.end()
            elif losses + 1 < MAX_LOSSES:
                del busy[child]
                child.end()
                give(job, losses + 1)
            else:
                raise SetupError(
                    f"a worker died {MAX_LOSSES} times on one job, last by {message}: "
                    "the code exits or crashes there, or memory runs out"
                )
    finally:
        for child in busy:
            child.end()


def _serve(work: Callable[[Job], Made], line: Line) -> None:
    while True:
        job = line.receive()
        try:
            line.send([work(job)])
        except (InputError, SetupError) as error:
            line.send(error)
        except Exception:
            line.send(RuntimeError(traceback.format_exc()))


def dwindling(jobs: Sequence[Job]) -> Iterator[Sequence[Job]]:
    """Batches of neighbours, which share a worker's caches. They get shorter, so that the workers end together."""
    shares = 3 * min(available_cores(), MAX_FORKS)
    while jobs:
        size = max(1, len(jobs) // shares)
        yield jobs[:size]
        jobs = jobs[size:]


def on_every_core(
    work: Callable[[int], Made], count: int, workers: int | None = None, done: Callable[[], object] = lambda: None
) -> list[Made]:
    """Our own `work` at 0, ..., count − 1. It need not pickle, since forks inherit it; its results must."""
    workers = min(workers or min(available_cores(), MAX_FORKS), count)
    if workers < 2 or processes.is_child or sys.platform != "linux" or not processes.can_fork():
        made: Iterable[tuple[int, Made]] = ((number, work(number)) for number in range(count))
    else:
        made = in_parallel(work, range(count), workers, fresh=False)
    results = {}
    for number, result in made:
        results[number] = result
        done()
    return [results[number] for number in range(count)]
