"""Finding certificates, and building them without pacproof. It needs Coq."""

import json
import statistics
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Figure, command, seconds
from pacproof.parallel import available_cores

CLAIMS = Path(__file__).with_name("claims.jsonl")
EVERY = 8  # of the claims, one in so many
OTHERS = ("sum", "prod", "factorial", "!", "binom", "gamma", "sin", "cos", "tan", "erf", "Phi", "lambert")
WITHOUT_COQ = {"PATH": ""}


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        build = partial(subprocess.run, shell=True, cwd=folder, check=True, capture_output=True)
        found = command("verify", "--no-store", "--coq", folder, "--json", env=WITHOUT_COQ)
        items = json.loads(found.output)["items"]
        beside = f"{sum(bool(each['certificate']) for each in items)} of {len(items)} results"
        yield Figure("the paper: finding the certificates", found.seconds, "s", at_most=300, beside=beside)
        make = f"coq_makefile -f _CoqProject -o CoqMakefile && make -j{available_cores()} -f CoqMakefile"
        yield Figure("the paper: Coq's check, by make", seconds(lambda: build(make)), "s", at_most=180)
    with TemporaryDirectory() as folder:
        library = command("verify", "--library", "--no-store", "--coq", folder, "--json")
        items = json.loads(library.output)["items"]
        share = 100 * sum(each["certified"] for each in items) / len(items)
        yield Figure(
            "the library: certified", share, "%", at_least=90, beside=f"{len(items)} in {library.seconds:.0f} s"
        )
    yield from _claims()


def _claims() -> Iterator[Figure]:
    lines = [
        line
        for line in CLAIMS.read_text("utf-8").splitlines()
        if not any(w in json.loads(line)["claim"] for w in OTHERS)
    ]
    with TemporaryDirectory() as folder:
        (file := Path(folder, "claims.jsonl")).write_text("\n".join(lines[::EVERY]), "utf-8")
        results = json.loads(command("prove", "--file", file, "--coq", folder, "--json", status=1).output)["results"]
        proved = [each for each in results if each["verdict"] == "proved"]
        share = 100 * sum(each["certified"] for each in proved) / len(proved)
        yield Figure(
            "proved claims of exp, log, roots and rounding: certified",
            share,
            "%",
            at_least=90,
            beside=f"of {len(proved)}",
        )

        def checked(name: str) -> float:
            line = ["coqc", "-R", ".", "Pacproof", name]
            return seconds(lambda: subprocess.run(line, cwd=folder, check=True, capture_output=True))

        library = sum(map(checked, ("Vocabulary.v", "Algebra.v", "Bounds.v", "Calculus.v")))
        times = [checked(each["certificate"]) for each in proved if each["certified"]]
        beside = f"the slowest {max(times):.1f} s; the library, once, {library:.1f} s"
        yield Figure("Coq's check of a claim, the median", statistics.median(times), "s", at_most=3, beside=beside)
