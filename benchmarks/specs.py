"""Audits that follow from a spec: what a checked run costs, and an audit beside a plain test of the bound."""

import inspect
import itertools
import statistics
import subprocess
import sys
import tracemalloc
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Figure, command, seconds
from pacproof.library.algorithms import hedge
from pacproof.properties.audit.session import Options
from pacproof.properties.audit.trial import Link
from pacproof.properties.catalog import LIBRARY, driver_for
from pacproof.properties.specs.case import Case, Phase
from pacproof.properties.specs.trial import SpecRequest

# One slip in each reference, as text to replace.
FAULTS = {
    "hedge": ("task.eta *", "2 * task.eta *"),
    "exp3": ("(task.k * chances[chosen])", "task.k"),
    "ucb1": ("2 * np.log", "np.log"),
    "adaboost": ("np.log(right / mistaken) / 2", "np.log(right / mistaken)"),
    "perceptron": ("point) <= 0", "point) < 0"),
    "ogd": ("max(task.radius, np.sqrt(point @ point))", "max(task.radius, point @ point)"),
    "median-of-means": ("np.median", "np.mean"),
    "count-min": ("(a * key + b) % PRIME", "(key + b)"),
}
BY_STATISTICS = ("exp3", "count-min")
PLAIN_TEST = """
import math, types, numpy as np
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from mine import play

@settings(database=None, deadline=None, derandomize=True)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=50), elements=st.floats(0, 1)), st.floats(0.01, 2))
def test(losses, eta):
    (T, n), played = losses.shape, []
    play(types.SimpleNamespace(n=n, T=T, eta=eta, play=lambda p: played.append(p) or losses[len(played) - 1]))
    assert (played * losses).sum() - losses.sum(0).min() <= math.log(n) / eta + eta * T / 8 + 1e-9
test()
"""


def measure() -> Iterator[Figure]:
    yield from _checked_runs()
    with TemporaryDirectory() as folder, chdir(folder):
        faults, sound = {}, {}
        for name in LIBRARY:
            sound[name] = command("audit", _reference(name), "--algorithm", name).seconds
            faults[name] = command("audit", _reference(name, *FAULTS[name]), "--algorithm", name, status=1).seconds
        _reference("hedge", *FAULTS["hedge"])
        ended: list[int] = []
        took = seconds(
            lambda: ended.append(
                subprocess.run([sys.executable, "-c", PLAIN_TEST], stderr=subprocess.DEVNULL).returncode
            )
        )
        peer = f"Hypothesis on Hedge's bound: {took:.1f} s, and it {'finds' if ended[0] else 'misses'} the fault"
        yield Figure("the median fault, found and shrunk", statistics.median(faults.values()), "s", 2, beside=peer)
        yield Figure(f"the slowest fault, in {max(faults, key=faults.__getitem__)}", max(faults.values()), "s")
        for name, took in sound.items():
            yield Figure(f"a sound {name}", took, "s", 20 if name in BY_STATISTICS else 10)
        yield Figure("verify --library", command("verify", "--library", "--no-store").seconds, "s", 20)


def _reference(name: str, old: str = "", new: str = "") -> str:
    """The library's own code, in a file that imports no proof."""
    spec = driver_for(name, Options()).spec
    head = "from collections import Counter\nfrom typing import Any, Callable\nimport numpy as np\n"
    source = inspect.getsource(spec.reference)
    assert old in source
    Path("mine.py").write_text(f"{head}PRIME = 2**61 - 1\n{source.replace(old, new)}")
    return f"mine.py:{spec.reference.__name__}"


def _checked_runs() -> Iterator[Figure]:
    runner = driver_for("hedge", Options()).runner

    def checked(n: int, rounds: int) -> None:
        request = SpecRequest(Case({"n": n, "T": rounds, "eta": 0.1}, (Phase("random", rounds),)))
        trial = runner.trial(request, Link(lambda evidence: None, sys.exit, [0]))
        trial.run(hedge.play)
        assert trial.evidence.rounds == rounds and not trial.evidence.departures

    def bare(n: int, rounds: int) -> None:
        losses = itertools.cycle(np.random.default_rng(0).random((64, n)))
        hedge.play(SimpleNamespace(n=n, T=rounds, eta=0.1, play=lambda p: next(losses)))

    def by_hand(n: int, rounds: int) -> None:
        """The least that a check in NumPy can do: copy what passes, and work the mixtures out again in blocks."""
        moves, sent, start = np.random.default_rng(0).random((64, n)), [], np.ones(n)

        def play(p: np.ndarray) -> np.ndarray:
            nonlocal start
            sent.append(p.copy())
            if len(sent) == len(moves):
                weights = np.cumprod(np.vstack([start, np.exp(-0.1 * moves)]), 0)
                shares = weights / weights.sum(1, keepdims=True)
                assert (abs(np.array(sent) - shares[:-1]) <= 1e-6 * shares[:-1] + 1e-12).all()
                start, sent[:] = shares[-1], []
            return moves[len(sent) - 1].copy()

        hedge.play(SimpleNamespace(n=n, T=rounds, eta=0.1, play=play))

    for n, rounds in ((10, 100_000), (100, 50_000), (1000, 10_000)):
        runs = checked, bare, by_hand
        own, floor, least = (seconds(partial(run, n, rounds), repeats=3) / rounds * 1e6 for run in runs)
        beside = f"{own:.1f} µs a round; bare, {floor:.1f} µs; with a check written by hand, {least:.1f} µs"
        yield Figure(f"Hedge on {n:,} experts, checked against bare", own / floor, "×", 2, beside=beside)
    peaks = []
    for rounds in (100_000, 500_000):
        tracemalloc.start()
        with patch("pacproof.properties.streaming.KEPT_BYTES", 0):  # a block that is never touched
            checked(10, rounds)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    yield Figure(
        "its memory at 500,000 rounds against 100,000",
        peaks[1] / peaks[0],
        "×",
        1.2,
        beside=f"{peaks[0] / 2**20:.1f} MB",
    )
