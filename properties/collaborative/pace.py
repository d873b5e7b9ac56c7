"""Say how long a run will take, before it starts."""

import sys
from time import perf_counter

import numpy as np

from pacproof.impl.loop import rounds_of
from pacproof.impl.problem import Problem
from pacproof.spec.schedule import Schedule
from pacproof.text import say

# A shorter wait needs no warning, and tuning a schedule only to mention it takes a few seconds.
LONG_SECONDS = 20
# Enough rounds are tried to fill this time.
PROBE_SECONDS = 0.01


def warn_if_long(problem: Problem, schedule: Schedule) -> None:
    if (seconds := _expected_seconds(problem, schedule)) < LONG_SECONDS:
        return
    notice = f"{schedule.name} has {schedule.rounds:,} rounds here, and will take about {spoken(seconds)}."
    if not schedule.tuned:
        from pacproof.spec.tuning import tuned_schedule

        if (tuned := tuned_schedule(schedule.name, schedule.parameters)).tuned:
            notice += (
                f" With --schedule tuned it has {tuned.rounds:,} rounds and the same guarantee, "
                f"and takes about {spoken(_expected_seconds(problem, tuned))}."
            )
    say(notice, sys.stderr)


def _expected_seconds(problem: Problem, schedule: Schedule) -> float:
    world = problem.world(np.random.default_rng(0))
    next(rounds_of(schedule, world, chunk=1, once=True))  # the first round loads the compiled loop
    wanted = 1
    while True:
        start = perf_counter()
        played = len(next(rounds_of(schedule, world, chunk=wanted, once=True)).chosen)
        if (seconds := perf_counter() - start) > PROBE_SECONDS or played < wanted:
            return seconds / played * schedule.rounds
        wanted *= 4


def spoken(seconds: float) -> str:
    for unit, length in ("days", 86400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
