"""The commands that people wait for, beside those of release 0.1.0."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Figure, command

RELEASE = "18b31e5"
REPEATS = 3
# Each with its exit status and its target. The first release keeps no proofs, so this one starts with none.
COMMANDS = {
    "verify": (["verify"], 0, 2),
    "verify, weighted majority": (["verify", "{root}/examples/weighted_majority/proof.py"], 0, 2),
    "run R1": (["run", "R1"], 0, 2),
    "audit of a faulty R1": (["audit", "{root}/examples/audit/learner.py:learn", "--algorithm", "R1"], 1, 2),
    "check": (["check"], 0, 1.5),
}


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        source, installed, cache = (Path(folder, name) for name in ("source", "installed", "cache"))
        source.mkdir()
        subprocess.run(["tar", "-xC", source], input=subprocess.check_output(["git", "archive", RELEASE]), check=True)
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", installed, source], check=True)
        for name, (arguments, status, target) in COMMANDS.items():
            times = []
            for root, path in ((source, installed), (Path.cwd(), "")):
                line = [each.format(root=root) for each in arguments]
                environment = {"PYTHONPATH": str(path), "NUMBA_CACHE_DIR": str(cache)}
                times.append(min(_afresh(line, status, environment) for _ in range(REPEATS if name != "check" else 2)))
            then, now = times
            yield Figure(name, then / now, "× faster", at_least=target, beside=f"{then:.2f} s then, {now:.2f} s now")
            if name == "verify":
                with chdir(folder):
                    now = min(command(name).seconds for _ in range(1 + REPEATS))
                yield Figure("verify again, with its store", then / now, "× faster", beside=f"{now:.2f} s")


def _afresh(line: list[str], status: int, environment: dict[str, str]) -> float:
    """In an empty folder, where nothing is saved from an earlier run."""
    with TemporaryDirectory() as folder, chdir(folder):
        return command(*line, status=status, env=environment).seconds
