"""Schedules side by side."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import msgspec

from pacproof.errors import InputError
from pacproof.outputs import Output
from pacproof.prover.values import changes_in_force
from pacproof.results import Report, Status, Table
from pacproof.settings import ScheduleKind
from pacproof.spec.algorithms import ALGORITHMS, Algorithm, algorithm_named
from pacproof.spec.constants import CONSTANTS
from pacproof.spec.results.coverage import chosen_schedule, coverage_items
from pacproof.spec.saved import described, encode_schedules
from pacproof.spec.schedule import Parameters, Schedule, schedule_for


def plan_report(
    point: Parameters,
    names: Sequence[str] | None,
    kind: ScheduleKind,
    changes: Sequence[str] | None,
    save: Output | None,
) -> Report:
    every = [algorithm for algorithm in ALGORITHMS.values() if algorithm.realizable or point.alpha is not None]
    papers = _paper_schedules([algorithm_named(name) for name in names] if names else every, point)
    chosen = [chosen_schedule(paper.name, point, kind, changes) for paper in papers]
    items = [item for schedule in chosen for item in coverage_items(schedule)]
    covered = all(item.status is Status.HOLDS for item in items)
    if save and not covered:
        raise InputError(f"the proof does not cover these constants, so {save.path} is not written: see `verify --set`")
    if save:
        save.write(encode_schedules(chosen))

    compared = any(schedule.changes for schedule in chosen)
    header = ["algorithm", "schedule", "rounds", "size of S", "size of T_i", "total samples", "saving"]
    rows = [
        _row(schedule, paper, bool(changes_in_force(changes, CONSTANTS)))[: None if compared else -1]
        for paper, own in zip(papers, chosen, strict=True)
        for schedule in dict.fromkeys((paper, own))
    ]
    cheapest = min(chosen, key=lambda schedule: schedule.total_samples)
    notes = [f"† {schedule.algorithm.reconstructed}." for schedule in chosen if schedule.algorithm.reconstructed]
    notes += ["Give --alpha for the four algorithms that allow OPT > 0."] * (point.alpha is None and not names)
    notes += ["A tuned schedule changes the update rule's numbers too: --json and --save give them."] * (
        kind is ScheduleKind.TUNED
    )
    total = _figure(cheapest.total_samples)
    draws = f"the fewest examples here: {total}" if len(chosen) > 1 else f"{total} examples here"
    return Report(
        "plan",
        f"{cheapest.name} draws {draws}." if covered else "The proof does not cover these constants.",
        items,
        [Table("", header[: None if compared else -1], rows)],
        notes,
        {
            "plans": [
                {**msgspec.to_builtins(described(own)), "paper_total_samples": paper.total_samples}
                for paper, own in zip(papers, chosen, strict=True)
            ]
        },
    )


def _paper_schedules(algorithms: Sequence[Algorithm], point: Parameters) -> list[Schedule]:
    schedules, refusals = [], []
    for algorithm in algorithms:
        try:
            schedules.append(schedule_for(algorithm, point))
        except InputError as refusal:
            refusals.append(str(refusal))
    if refusals:
        others = " ".join(f"--algorithm {schedule.name}" for schedule in schedules)
        raise InputError("\n".join(refusals + [f"For the others, add {others}"] * bool(schedules)))
    return schedules


def _row(schedule: Schedule, paper: Schedule, changed: bool) -> list[str]:
    kind = "paper" if not schedule.changes else "changed" if changed else "tuned"
    sizes = (schedule.rounds, schedule.training_samples, schedule.test_samples, schedule.total_samples)
    saving = f"{float(Fraction(paper.total_samples, schedule.total_samples)):,.1f}×" if schedule.changes else ""
    return [schedule.name + " †" * bool(schedule.algorithm.reconstructed), kind, *map(_figure, sizes), saving]


def _figure(count: int) -> str:
    """In full while it fits a column."""
    return f"{count:,}" if count < 10**15 else f"{Decimal(count):.3e}"
