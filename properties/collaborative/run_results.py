"""A run, as a report."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pacproof.impl.rounds import Rounds
from pacproof.progress import progress
from pacproof.properties.collaborative.audit.trace import TraceWriter
from pacproof.properties.collaborative.check.driver import replay_command
from pacproof.properties.collaborative.check.scenario import Case
from pacproof.properties.observations import Observation
from pacproof.properties.runs import Run
from pacproof.results import Report, Result, Status, Table
from pacproof.spec.results.coverage import coverage_items
from pacproof.spec.schedule import Schedule


@contextmanager
def watching(schedule: Schedule, writer: TraceWriter | None) -> Iterator[Callable[[Rounds], None]]:
    """What to do with each stretch of a run: show its progress, and add it to the trace."""
    with progress(f"{schedule.name} rounds", schedule.rounds) as advance:

        def watch(record: Rounds) -> None:
            if writer:
                writer.write(record)
            advance(len(record.chosen))

        yield watch


def finding_item(group: str, finding: Observation, *, idle: Status = Status.UNDECIDED, detail: str = "") -> Result:
    """`idle` is the status of a statement whose premise never held."""
    if finding.violation:
        return Result(group, finding.name, Status.FAILS, str(finding), detail)
    status = Status.HOLDS if finding.passed else Status.UNDECIDED if finding.skipped else idle
    return Result(group, finding.name, status, str(finding))


def finding_data(finding: Observation) -> dict[str, object]:
    violation = finding.violation and vars(finding.violation)
    return {**vars(finding), "violation": violation}


def run_report(run: Run, names: Sequence[str] | None = None, case: Case | None = None) -> Report:
    """With a `case`, a violation is saved for replay."""
    schedule, errors = run.schedule, run.errors.tolist()
    coverage = coverage_items(schedule)
    covered = all(item.status is Status.HOLDS for item in coverage)
    hint = replay_command(case) if case and run.violations else ""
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


def _guarantee(run: Run, covered: bool) -> Result:
    summary = f"the worst error is {run.errors.max():.6g}, against a bound of {run.bound:.6g}"
    if run.meets_guarantee:
        return Result("guarantee", "guarantee", Status.HOLDS, summary)
    if covered and not run.violations:
        summary += f"; a sound run may miss it with probability {float(run.schedule.parameters.delta):g}"
    return Result("guarantee", "guarantee", Status.UNDECIDED, summary)


def _headline(run: Run, covered: bool) -> str:
    name = f"{'tuned ' * run.schedule.tuned}{run.schedule.name}"
    errors = f"the worst error is {run.errors.max():.4g} (OPT {run.opt:.4g}, bound {run.bound:.4g})"
    if run.violations:
        cause = "That is a bug, not bad luck." if covered else "The proof does not cover these constants."
        return f"Violated: {name} broke {run.violations[0].name}. {cause}"
    verdict = "Not covered by the proof" if not covered else "Holds" if run.meets_guarantee else "Unlucky"
    return f"{verdict}: {name} kept every invariant for {run.schedule.rounds:,} rounds, and {errors}."
