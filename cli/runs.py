"""A run, or a saved failure made again, as a report."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pacproof.cli.progress import progress
from pacproof.cli.report import Item, Report, Status, Table
from pacproof.cli.schedules import coverage_items
from pacproof.errors import InputError
from pacproof.impl.problem import Problem
from pacproof.impl.rounds import Rounds
from pacproof.properties.cases import Case
from pacproof.properties.findings import Finding
from pacproof.properties.runs import Run, checked_run
from pacproof.properties.saved import load_cases, save_cases
from pacproof.spec.schedule import Schedule


def watched_run(
    problem: Problem,
    schedule: Schedule,
    seed: int,
    *,
    write: Callable[[Rounds], object] | None = None,
) -> Run:
    with progress(f"{schedule.name} rounds", schedule.rounds) as advance:

        def watch(record: Rounds) -> None:
            if write:
                write(record)
            advance(len(record.chosen))

        return checked_run(problem, schedule, seed, watch=watch)


def finding_item(group: str, finding: Finding, *, idle: Status = Status.UNDECIDED, detail: str = "") -> Item:
    """`idle` is the status of a statement whose premise never held."""
    if finding.violation:
        return Item(group, finding.name, Status.FAILS, str(finding), detail)
    status = Status.HOLDS if finding.passed else Status.UNDECIDED if finding.skipped else idle
    return Item(group, finding.name, status, str(finding))


def finding_data(finding: Finding) -> dict[str, object]:
    violation = finding.violation and vars(finding.violation)
    return {**vars(finding), "violation": violation}


def replay_hint(cases: list[Case]) -> str:
    """Save the cases. A folder that cannot be written must not cost the finding."""
    try:
        return f"pacproof replay {shlex.quote(str(save_cases(cases)))}"
    except InputError as error:
        return f"the case was not saved: {error}"


def run_report(run: Run, names: Sequence[str] | None = None, case: Case | None = None) -> Report:
    """With a `case`, a violation is saved for replay."""
    schedule, errors = run.schedule, run.errors.tolist()
    coverage = coverage_items(schedule)
    covered = all(item.status is Status.HOLDS for item in coverage)
    hint = replay_hint([case]) if case and run.violations else ""
    invariants = [finding_item("invariants", each, idle=Status.NOTED, detail=hint) for each in run.findings]
    worst_first = sorted(range(len(errors)), key=lambda player: -errors[player])
    rows = [(names[each] if names else str(each), f"{errors[each]:.6f}") for each in worst_first]
    sizes = f"|S| = {schedule.training_samples:,} and |T_i| = {schedule.test_samples:,}"
    notes = [
        f"k = {schedule.parameters.k}, d = {schedule.parameters.d}; {sizes}; {schedule.total_samples:.3g} samples."
    ]
    if run.unlucky:
        notes.append(f"Unlucky, as a run may be: the unlikely event of {'; '.join(run.unlucky)} came to pass.")
    if schedule.algorithm.reconstructed:
        notes.append(f"† {schedule.algorithm.reconstructed}.")
    return Report(
        "run",
        _headline(run, covered),
        [*coverage, _guarantee(run, covered), *invariants],
        [Table("", ("player", "expected error" if schedule.algorithm.averages else "error"), rows)],
        notes,
        {
            "algorithm": schedule.name,
            "k": schedule.parameters.k,
            "d": schedule.parameters.d,
            "rounds": schedule.rounds,
            "training_samples": schedule.training_samples,
            "test_samples": schedule.test_samples,
            "total_samples": schedule.total_samples,
            "errors": errors,
            "opt": run.opt,
            "bound": run.bound,
            "unlucky": list(run.unlucky),
            "properties": list(map(finding_data, run.findings)),
        },
        [replace(run, names=names)],
        run.seed,
    )


def _guarantee(run: Run, covered: bool) -> Item:
    summary = f"the worst error is {run.errors.max():.6g}, against a bound of {run.bound:.6g}"
    if run.meets_guarantee:
        return Item("guarantee", "guarantee", Status.HOLDS, summary)
    if covered and not run.violations:
        summary += f"; a sound run may miss it with probability {float(run.schedule.parameters.delta):g}"
    return Item("guarantee", "guarantee", Status.UNDECIDED, summary)


def _headline(run: Run, covered: bool) -> str:
    name = f"{'tuned ' * run.schedule.tuned}{run.schedule.name}"
    errors = f"the worst error is {run.errors.max():.4g} (OPT {run.opt:.4g}, bound {run.bound:.4g})"
    if run.violations:
        cause = "That is a bug, not bad luck." if covered else "The proof does not cover these constants."
        return f"Violated: {name} broke {run.violations[0].name}. {cause}"
    verdict = "Not covered by the proof" if not covered else "Holds" if run.meets_guarantee else "Unlucky"
    return f"{verdict}: {name} kept every invariant for {run.schedule.rounds:,} rounds, and {errors}."


def replay_report(path: Path) -> Report:
    from pacproof.properties.suite import Evidence

    cases = load_cases(path)
    evidence = Evidence(cases[0].schedule.name)
    for case in cases:
        evidence.observe(case)
    findings = [each for each in (*evidence.findings, *evidence.statistical()) if each.held or each.violation]
    violated = [finding.name for finding in findings if finding.violation]
    return Report(
        "replay",
        f"Still violated: {'; '.join(violated)}." if violated else "No longer fails: every statement reached holds.",
        [finding_item(evidence.group, finding) for finding in findings],
        notes=[str(cases[0]) if len(cases) == 1 else f"{len(cases)} runs of {evidence.group}"],
        data={"properties": list(map(finding_data, findings))},
    )
