"""Sound code over many seeds, at the quick profile: every run must pass. The proof does not depend on the seed."""

import runpy
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure
from pacproof.library.catalog import ALGORITHMS as ALGORITHM_PAGES
from pacproof.library.catalog import page
from pacproof.parallel import on_every_core
from pacproof.properties.audit import audit
from pacproof.properties.audit.session import Options
from pacproof.properties.collaborative.check.results import jobs
from pacproof.results import Status
from pacproof.spec.algorithms import ALGORITHMS

SEEDS = 200
COLLECTION = Path(__file__).parents[1] / "tests" / "properties" / "audit" / "collection.py"


def measure() -> Iterator[Figure]:
    yield from _figures("check", on_every_core(_check, SEEDS))
    sound = runpy.run_path(str(COLLECTION))["SOUND"]

    def audited(seed: int) -> tuple[bool, bool]:
        """Each seed takes the next sound learner, and the next algorithm that it implements."""
        variant = sound[seed % len(sound)]
        names = [name for name in ALGORITHMS if name in variant.algorithms]
        name = names[(seed + seed // len(sound)) % len(names)]
        result = audit(variant.learner(name), name, seed=seed, profile="quick", save_in=None)
        if not result.passed:
            print(f"<!-- seed {seed}, {variant.name}, {name}: {result.headline} -->", flush=True)
        return bool(result.findings), not result.passed

    yield from _figures("audits of sound learners", on_every_core(audited, SEEDS))
    yield from _figures("audits of the library's references", on_every_core(_library, SEEDS))


def _library(seed: int) -> tuple[bool, bool]:
    """Each seed takes the next algorithm."""
    name = ALGORITHM_PAGES[seed % len(ALGORITHM_PAGES)]
    result = audit(page(name).module.spec.reference, name, seed=seed, profile="quick", save_in=None)
    if not result.passed:
        print(f"<!-- seed {seed}: {result.headline} -->", flush=True)
    return bool(result.findings), not result.passed


def _check(seed: int) -> tuple[bool, bool]:
    statuses = {result.status for job in jobs(Options(seed, profile="quick")) for result in job().results}
    return Status.FAILS in statuses, statuses != {Status.HOLDS}


def _figures(name: str, results: list[tuple[bool, bool]]) -> Iterator[Figure]:
    alarms, not_passed = map(sum, zip(*results, strict=True))
    yield Figure(f"{name}: false alarms in {SEEDS} seeds", alarms, "", at_most=0)
    yield Figure(f"{name}: undecided in {SEEDS} seeds", not_passed - alarms, "", at_most=0)
