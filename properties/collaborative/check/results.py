"""The proof and the properties, as one report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from typing import NamedTuple

from pacproof.outputs import FOLDER, STORE
from pacproof.parallel import available_cores, on_every_core
from pacproof.progress import progress
from pacproof.properties.audit.auditor import audit_with
from pacproof.properties.audit.session import Options
from pacproof.properties.collaborative.check.driver import REFERENCE_CODE, ReferenceDriver
from pacproof.properties.collaborative.check.suite import PROFILES, TARGETS, tail_bounds, warm_up
from pacproof.properties.collaborative.options import paper_options
from pacproof.properties.collaborative.run_results import finding_data, finding_item
from pacproof.properties.observations import FALSE_ALARM, Observation
from pacproof.prover.results.proofs import NOT_A_DISPROOF, proof_items
from pacproof.results import Report, Result, Status, Table
from pacproof.spec.algorithms import ALGORITHMS
from pacproof.spec.checking import verify_paper


class Group(NamedTuple):
    """One row of the report."""

    name: str
    results: Sequence[Result]
    observations: Sequence[Observation]
    runs: int = 0
    full_rounds: int = 0


def jobs(options: Options) -> list[Callable[[], Group]]:
    """In the order of the report."""
    schedules = ("paper", "tuned") if PROFILES[options.profile].tuned_at else ("paper",)
    audits = [partial(audited, name, options._replace(schedule=each)) for each in schedules for name in ALGORITHMS]
    return [*audits, partial(_tails, options)]


def audited(name: str, options: Options) -> Group:
    """Our own code is given all the time that it takes, so that no load on the machine changes the verdict."""
    driver, is_tuned = ReferenceDriver(name, options), options.schedule == "tuned"
    report, group = audit_with(driver, REFERENCE_CODE, (), inf, FOLDER), name + " tuned" * is_tuned
    reach = () if is_tuned or options.constants else _reach(name, driver.observations)
    results = [replace(each, group=group, name=f"{group}: {each.name}") for each in (*report.results, *reach)]
    return Group(group, results, driver.observations, report.data["runs"], driver.full_rounds)


def _tails(options: Options) -> Group:
    name, found = "tail bounds", tail_bounds(5 * PROFILES[options.profile].examples, options.seed)
    return Group(name, [replace(finding_item(name, each), name=f"{name}: {each.name}") for each in found], found)


def _reach(algorithm: str, observations: Sequence[Observation]) -> Iterator[Result]:
    if algorithm in TARGETS:
        name, target = TARGETS[algorithm]
        nearest = max((each.nearest or 0 for each in observations if each.name == name), default=0)
        what = "growth in a round" if ALGORITHMS[algorithm].realizable else "s_i"
        status = Status.HOLDS if nearest >= target else Status.UNDECIDED
        yield Result(algorithm, "reach", status, f"{algorithm}'s {what} was driven to {nearest:.1%} of its bound.")


def check_report(options: Options, strictly: bool, workers: int | None, verbose: bool) -> Report:
    options = paper_options(options, strictly)
    workers, work = workers or available_cores(), jobs(options)
    proof = verify_paper(options.constants)
    with progress("proof and properties", len(work) + 1) as advance:
        lemmas = [
            item
            for item in proof_items(proof.checked(STORE) if workers > 1 else proof)
            if item.status is not Status.NOTED
        ]
        warm_up()
        advance(1)
        groups = on_every_core(lambda number: work[number](), len(work), workers, lambda: advance(1))
    properties = [item for each in groups for item in each.results]
    rows = [
        (each.name, f"{each.full_rounds:,}" * bool(each.full_rounds), str(each.runs or ""), _score(each.results))
        for each in groups
    ]
    notes = [item.summary for item in properties if item.name.endswith(": reach")]
    notes.append(f"The statistical tests together raise a false alarm with probability at most {FALSE_ALARM:g}.")
    notes.append("† R2's schedule and proof, and NR2's listing, are reconstructed: the appendix does not print them.")
    if any(item.status is Status.FAILS for item in lemmas):
        notes.append(NOT_A_DISPROOF)
    if not verbose:
        notes.append("--verbose shows how often each premise held, and how near a run came to each bound.")
    return Report(
        "check",
        _headline(lemmas, properties),
        [*lemmas, *properties],
        [Table("", ("", "rounds of its full run", "runs", "properties that hold"), rows)],
        notes,
        {
            "profile": options.profile,
            "false_alarm": FALSE_ALARM,
            "runs": [{"group": each.name, "runs": each.runs, "full_rounds": each.full_rounds} for each in groups],
            "properties": [{"group": each.name, **finding_data(seen)} for each in groups for seen in each.observations],
        },
        [proof],
        options.seed,
    )


def _score(items: Sequence[Result]) -> str:
    return f"{sum(item.status is Status.HOLDS for item in items)}/{len(items)}"


def _headline(lemmas: Sequence[Result], properties: Sequence[Result]) -> str:
    for status, verdict in ((Status.FAILS, "Fails"), (Status.UNDECIDED, "Undecided")):
        counts = [sum(item.status is status for item in items) for items in (lemmas, properties)]
        if any(counts):
            return f"{verdict}: {counts[0]} of {len(lemmas)} lemmas, and {counts[1]} of {len(properties)} properties."
    return f"Holds: {len(lemmas)} lemmas and theorems are proved, and {len(properties)} properties hold on the runs."
