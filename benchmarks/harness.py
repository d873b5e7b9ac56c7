"""What every benchmark shares: a figure with its target, and two ways of timing."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    beside: str = ""  # the peer or floor, from the same run

    @property
    def met(self) -> bool:
        below = self.at_most is None or self.value <= self.at_most
        return below and (self.at_least is None or self.value >= self.at_least)


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float  # the peak of the largest process
    output: str


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """The least wall time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments: object, status: int = 0, env: dict[str, str] | None = None) -> Usage:
    """Run `pacproof` in a new process, which must end with `status`."""
    line = [str(Path(sys.executable).with_name("pacproof")), *map(str, arguments)]
    start = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=os.environ | (env or {})) as process:
        output = process.stdout.read() if process.stdout else ""
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        raise RuntimeError(f"{line} ended with {process.returncode}, not {status}:\n{output}")
    return Usage(time.perf_counter() - start, usage.ru_maxrss / 1024, output)
