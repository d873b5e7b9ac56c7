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


# A child's peak memory starts from its parent's, so commands are started from this small process.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(f"\\n{status} {time.perf_counter() - start} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}", end="")
"""


def command(*arguments: object, status: int = 0, env: dict[str, str] | None = None) -> Usage:
    """Run `pacproof` in a new process, which must end with `status`."""
    line = [str(Path(sys.executable).with_name("pacproof")), *map(str, arguments)]
    launched = [sys.executable, "-c", LAUNCHER, *line]
    output, _, usage = subprocess.check_output(launched, text=True, env=os.environ | (env or {})).rpartition("\n")
    ended, took, kilobytes = map(float, usage.split())
    if ended != status:
        raise RuntimeError(f"{line} ended with {ended:.0f}, not {status}:\n{output}")
    return Usage(took, kilobytes / 1024, output)
