"""The audit through each of its four ways in, beside the learner's own cost and the cost of parsing alone."""

import json
import runpy
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Figure, command, seconds

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples" / "audit"
# One for each algorithm, and from the cheapest kind of fault to the dearest.
FAULTS = {
    "R1": "threshold a little low",
    "R2": "duplicates dropped",
    "NR1": "no cap",
    "NR2": "T rounded down",
    "NR1-AVG": "the last round dropped",
    "NR2-AVG": "exp(s)",
}
TRACE_ROUNDS, TRACE_PLAYERS = 10**6, 8


def measure() -> Iterator[Figure]:
    collection = runpy.run_path(str(ROOT / "tests" / "properties" / "audit" / "collection.py"))
    variants = {variant.name: variant for variant in (*collection["SOUND"], *collection["FAULTY"])}

    def audited(name: str, algorithm: str, status: int) -> tuple[float, float]:
        Path("mine.py").write_text(f"{variants[name].source()}\ndef run(task): return learn(task, {algorithm!r})")
        usage = command("audit", "mine.py:run", "--algorithm", algorithm, status=status)
        return usage.seconds, usage.megabytes

    with TemporaryDirectory() as folder, chdir(folder):
        start_up = seconds(lambda: subprocess.run([sys.executable, "-c", "import numpy, sympy, hypothesis"]))
        floor = f"importing NumPy, SymPy and Hypothesis: {start_up:.1f} s"
        faults = [audited(name, algorithm, 1)[0] for algorithm, name in FAULTS.items()]
        yield Figure("audit: the median fault, found and shrunk", statistics.median(faults), "s", 5, beside=floor)
        for algorithm, limit in (("R1", 15), ("R2", 15), ("NR1", 60)):
            yield Figure(f"audit: a sound {algorithm}", audited("plain", algorithm, 0)[0], "s", limit, beside=floor)
        took, megabytes = audited("stacked votes", "NR2", 0)
        yield Figure("audit: a sound NR2 that stacks all its votes", took, "s", 60)
        yield Figure("audit: memory for that NR2", megabytes, "MB", 1000)
        yield from _other_ways(variants["plain"].learner("R1"))
        yield from _long_trace()


def _other_ways(learner: object) -> Iterator[Figure]:
    from pacproof.properties.audit import audit

    yield Figure("audit: a sound R1 from Python, warm", seconds(lambda: audit(learner, "R1"), repeats=2), "s", 15)
    line = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", EXAMPLES]
    took = seconds(lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL))
    yield Figure("audit: a sound R1 through pytest", took, "s", 15)
    if shutil.which("node"):
        usage = command("audit", "--exec", f"node {EXAMPLES / 'learner.js'}", "--algorithm", "R2")
        yield Figure("audit: a sound R2 in JavaScript", usage.seconds, "s", 15)


def _long_trace() -> Iterator[Figure]:
    header = {"format": "pacproof-trace", "version": 1, "algorithm": "NR1", "k": TRACE_PLAYERS, "d": 4}
    header |= {"epsilon": 0.1, "delta": 0.1, "alpha": 0.6}
    body = {"weights": [1 / 7] * TRACE_PLAYERS, "training_size": 2 * 10**7, "training_mistakes": 123_456}
    rest = json.dumps(body | {"test_size": 3 * 10**6, "test_mistakes": [54_321] * TRACE_PLAYERS})[1:]
    with Path("run.jsonl").open("w") as file:
        file.write(json.dumps(header) + "\n")
        file.writelines(f'{{"round": {round_}, {rest}\n' for round_ in range(1, TRACE_ROUNDS + 1))
        file.write('{"end": true}\n')
    with Path("run.jsonl").open() as file:
        parsing = seconds(lambda: all(map(json.loads, file)))
    usage = command("audit", "--trace", "run.jsonl", status=3)  # its weights never move
    yield Figure("audit: a trace of a million rounds", usage.seconds, "s", beside=f"json.loads alone: {parsing:.1f} s")
    yield Figure(
        "audit: memory for that trace",
        usage.megabytes,
        "MB",
        500,
        beside=f"the file: {Path('run.jsonl').stat().st_size / 2**20:.0f} MB",
    )
