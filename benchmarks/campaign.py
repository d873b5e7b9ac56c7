"""Campaigns: the gain from a second core, and the overhead beside a bare loop over the same runs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import LocalCluster

from benchmarks.harness import Figure, command, seconds
from pacproof.impl.builtin import built_in
from pacproof.impl.learners import r1
from pacproof.properties.campaign.running import run_campaign
from pacproof.properties.collaborative.campaign.trials import PlayerTrials
from pacproof.spec.schedule import Parameters, schedule_for

RUNS = 3000


def measure() -> Iterator[Figure]:
    instance = built_in("thresholds", 8)
    point = Parameters.of(instance.k, instance.d, 0.1, 0.1)
    schedule = schedule_for("R2", point)
    trials, campaign = PlayerTrials(schedule, instance, 0), partial(run_campaign, instance, schedule, runs=RUNS)
    trials.prepare()
    bare = seconds(lambda: list(map(trials.make, range(RUNS))))
    with TemporaryDirectory() as folder:
        one, two = (seconds(partial(campaign, workers=n, journal=Path(folder, str(n)))) for n in (1, 2))
        yield Figure("3,000 runs of R2, one worker against a bare loop", one / bare, "×", 1.2, beside=f"{bare:.1f} s")
        yield Figure("two workers against one, Python", one / two, "×", at_least=1.7, beside=f"two: {two:.1f} s")
        yield Figure("resume 3,000 finished runs", seconds(partial(campaign, journal=Path(folder, "1"))), "s")

        def timed(*options: object) -> float:
            return command("campaign", *options, "--journal", Path(folder, "-".join(map(str, options)))).seconds

        yield Figure("1,000 runs of R1, command", timed("R1"), "s")
        runs = round(25 * RUNS / bare)  # long enough that starting up does not hide the gain
        one, two = (timed("R2", "--runs", runs, "--workers", n) for n in (1, 2))
        yield Figure("two workers against one, command", one / two, "×", at_least=1.7, beside=f"two: {two:.1f} s")

    by_learner = partial(run_campaign, instance, schedule_for("R1", point), learner=r1)
    yield Figure("1,000 runs of R1 as a user's learner", seconds(by_learner), "s")
    loopback = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **loopback) as cluster:
        campaign(dask=cluster.scheduler_address, runs=100)  # the workers import and load the loop
        there = seconds(partial(campaign, dask=cluster.scheduler_address))
    yield Figure("two Dask workers against a bare loop", bare / there, "×", beside=f"{there:.1f} s")
