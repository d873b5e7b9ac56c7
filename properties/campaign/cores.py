"""Make runs on this machine's cores, in forked processes that end when this one does, however it ends."""

import gc
import os
import signal
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from typing import NoReturn

from pacproof.errors import InputError
from pacproof.properties.campaign.batches import Batches, timed
from pacproof.properties.campaign.trials import Result, Trials
from pacproof.prover.workers import PULSE, die_with

# A worker may be killed by chance. A run that has taken this many with it is the cause.
MAX_LOSSES = 3
# More processes than any one machine has cores.
MAX_WORKERS = 1024


class _Worker:
    def __init__(self, trials: Trials) -> None:
        context = get_context("fork")  # it inherits the compiled loop, and a learner need not be picklable
        self.line, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(trials, far_end, os.getpid()))
        self.runs: list[int] = []
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # NumPy's idle threads
            self.process.start()
        far_end.close()

    def give(self, runs: list[int]) -> None:
        self.runs = runs
        with suppress(OSError):  # it is dead, as the next look will show
            self.line.send(runs)

    def end(self) -> None:
        assert self.process.pid
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()  # it may not have a group yet
        self.process.join()
        self.line.close()


def on_cores(trials: Trials, batches: Batches, record: Callable[[list[Result]], None], workers: int) -> None:
    pool: list[_Worker] = []
    losses = Counter[int]()
    try:
        while batches.waiting or any(worker.runs for worker in pool):
            idle = [worker for worker in pool if not worker.runs]
            while batches.waiting and (idle or len(pool) < workers):
                if not idle:
                    pool.append(_Worker(trials))
                (idle.pop() if idle else pool[-1]).give(batches.take(workers))
            ready = wait([worker.line for worker in pool], PULSE)
            for worker in [each for each in pool if each.line in ready or not each.process.is_alive()]:
                try:
                    reply = worker.line.recv() if worker.line.poll() else None
                except (EOFError, OSError):
                    reply = None
                if isinstance(reply, Exception):
                    raise reply
                if reply:
                    record(batches.learn_from(reply))
                    worker.runs = []
                    continue
                pool.remove(worker)
                worker.end()
                batches.waiting.extendleft(reversed(worker.runs))
                losses.update(worker.runs)
                if lost := [run for run in worker.runs if losses[run] >= MAX_LOSSES]:
                    raise InputError(
                        f"a worker died {MAX_LOSSES} times in the runs from {lost[0]} to {lost[-1]}, with status "
                        f"{worker.process.exitcode}: the learner exits or crashes there, or memory runs out"
                    )
    finally:
        for worker in pool:
            worker.end()


def _serve(trials: Trials, line: Connection, parent: int) -> NoReturn:
    try:
        os.setsid()  # Ctrl-C reaches only the parent, which ends this process and all that it began
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)
        gc.freeze()
        die_with(parent, lambda: os.killpg(0, signal.SIGKILL))
        while True:
            line.send(timed(trials, line.recv()))
    except Exception as error:
        line.send(error)
    finally:
        os._exit(1)
