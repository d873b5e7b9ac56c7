"""Runs and `check`, beside the floor: the binomial draws of a round, made in one NumPy call."""

import json
import tempfile
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.harness import Figure, command, seconds
from pacproof.impl.builtin import built_in
from pacproof.impl.instance import Instance
from pacproof.impl.loop import rounds_of
from pacproof.properties.collaborative.check.suite import STANDARD
from pacproof.properties.runs import checked_run
from pacproof.spec.schedule import Parameters, schedule_for

FLOOR_ROUNDS = 100_000
LARGE = 10_000


def dense(k: int, points: int, classifiers: int) -> Instance:
    """Every cell has mass, so no draw can be skipped."""
    rng = np.random.default_rng(0)
    players = rng.dirichlet(np.ones(2 * points), k).reshape(k, points, 2)
    return Instance.of(players, rng.integers(0, 2, (classifiers, points)))


def floor_of(instance: Instance, size: int, rounds: int) -> float:
    """Seconds a round. With one n and one p, NumPy sets up its sampler only once."""
    draws = instance.players[0].size - 1 + instance.k
    return seconds(lambda: np.random.default_rng(0).binomial(size, 0.1, draws * rounds), repeats=3) / rounds


def standard_point() -> Iterator[Figure]:
    instance, schedule = dense(8, 16, 32), schedule_for("NR1", STANDARD)
    floor = floor_of(instance, schedule.test_samples, FLOOR_ROUNDS)
    next(rounds_of(schedule, instance.world(np.random.default_rng(0))))  # loads the compiled loop
    jobs = {
        "the loop alone": (lambda: deque(rounds_of(schedule, instance.world(np.random.default_rng(0))), 0), 1.5),
        "every invariant checked": (lambda: checked_run(instance, schedule), 2.5),
    }
    for name, (job, target) in jobs.items():
        each = seconds(job, repeats=2) / schedule.rounds
        beside = f"{each * 1e6:.2f} µs a round; the floor is {floor * 1e6:.2f} µs"
        yield Figure(f"NR1 at the standard point, {name}", each / floor, "× floor", at_most=target, beside=beside)


def large_instances() -> Iterator[Figure]:
    for name, instance in (
        ("players", dense(LARGE, 16, 32)),
        ("points", dense(8, LARGE, 32)),
        ("classifiers", dense(8, 16, LARGE)),
    ):
        schedule, rounds = schedule_for("NR1", Parameters.of(instance.k, instance.d, 0.1, 0.1, 0.5)), 600
        records = rounds_of(schedule, instance.world(np.random.default_rng(0)), 6)
        each = seconds(partial(deque, islice(records, rounds // 6), 0)) / rounds
        beside = f"its binomial draws take {floor_of(instance, schedule.test_samples, 50) * 1e6:.1f} µs"
        yield Figure(f"a round with {LARGE:,} {name}", each * 1e6, "µs", beside=beside)


def commands() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        cold = command("check", env={"NUMBA_CACHE_DIR": folder})
        yield Figure("check, with nothing compiled", cold.seconds, "s", at_most=60)
        yield Figure("check, memory of the largest process", cold.megabytes, "MB", at_most=500)
        instance, file = built_in("thresholds", LARGE), Path(folder, "instance.json")
        file.write_text(
            json.dumps({"players": instance.players.tolist(), "classifiers": instance.classifiers.tolist()})
        )
        many = command("run", "R2", "--instance", file)
        yield Figure(f"run R2 on a file of {LARGE:,} players", many.seconds, "s", beside=f"{many.megabytes:.0f} MB")
    short, long = command("run", "R1"), command("run", "NR2")
    yield Figure("run R1, 15 rounds", short.seconds, "s")
    yield Figure("run NR2, 5,906,762 rounds", long.seconds, "s")
    yield Figure("run NR2, memory", long.megabytes, "MB", at_most=500, beside=f"R1 takes {short.megabytes:.0f} MB")


def measure() -> Iterator[Figure]:
    yield from standard_point()
    yield from large_instances()
    yield from commands()
