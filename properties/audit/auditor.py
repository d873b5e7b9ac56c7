"""The three ways in: an audit of live code, of a recorded run, and the replay of a saved failure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from pacproof.errors import InputError
from pacproof.outputs import FOLDER
from pacproof.properties.audit.results import audit_report, clause_results, finding_of
from pacproof.properties.audit.saved import load_failure, save_failure
from pacproof.properties.audit.session import Coverage, Driver, Options, Session
from pacproof.properties.audit.waivers import Waiver, reasons_in_force, waivers_for
from pacproof.properties.catalog import driver_for, spec_of_trace
from pacproof.properties.subject import Implementation, Subject
from pacproof.results import Report, Status
from pacproof.settings import Profile, ScheduleKind, project_settings

# The last resort, in seconds. The dearest learner that the budget of work allows takes about half of it.
TIME_LIMIT = 600.0


def audit(
    learner: Implementation | str | Subject,
    algorithm: Any,
    *,
    seed: int | None = None,
    constants: Mapping[str, Any] | None = None,
    schedule: str | None = None,
    profile: str | None = None,
    tolerance: float | None = None,
    waivers: Iterable[Waiver] | None = None,
    time_limit: float = TIME_LIMIT,
    save_in: Path | None = FOLDER,
) -> Report:
    """Audit a function, or one named as FILE.py:FUNCTION or MODULE:FUNCTION.

    `algorithm` is a known one's name, a Spec, or PROOF.py[:NAME]. What is None comes from `[tool.pacproof]`, or else is
    the default. Failures are saved unless `save_in` is None.
    """
    subject, options = Subject.of(learner), options_from(seed, constants, schedule, profile, tolerance)
    driver = driver_for(algorithm, options, strictly=constants is not None)
    return audit_with(driver, subject, waivers_for(driver, subject.name, waivers), time_limit, save_in)


def audit_with(
    driver: Driver, subject: Subject, granted: Sequence[Waiver], time_limit: float, save_in: Path | None
) -> Report:
    """The pipeline: run the driver's cases in a child, save what fails, and give each clause its result."""
    waived = frozenset(waiver.clause for waiver in granted)
    with Session(driver, subject, waived, time_limit) as session:
        driver.search(session)
        failures = dict(session.found)
        waived = frozenset(reasons_in_force(granted, {name: each.departure for name, each in failures.items()}))
        blamed = any(driver.clauses[name].assumptions for name in failures.keys() - waived)
        breach = driver.breach(session) if blamed else ""
    findings = {}
    for name, failure in failures.items():
        saved = save_failure(save_in, driver, subject, failure) if save_in and name not in waived else (None, None)
        findings[name] = finding_of(driver, failure.departure, breach, failure.case, *saved)
    coverage = driver.coverage(session)
    results = list(clause_results(driver, findings, session.total, coverage, granted))
    return audit_report(driver, subject.name, results, session.total, coverage, len(session.cases), granted)


def audit_trace(
    file: str | PathLike[str],
    algorithm: Any = None,
    *,
    constants: Mapping[str, Any] | None = None,
    schedule: str = "paper",
    tolerance: float | None = None,
    waivers: Iterable[Waiver] | None = None,
) -> Report:
    """Audit a recorded run. `schedule` serves if its header names no constants, and `constants` have the last word."""
    changes = project_settings().changes if constants is None else constants
    options = Options(constants=changes, schedule=schedule, tolerance=tolerance)
    driver = driver_for(algorithm or spec_of_trace(Path(file)), options, strictly=constants is not None)
    evidence, coverage = driver.read_trace(Path(file))
    granted = waivers_for(driver, str(file), waivers)
    findings = {name: finding_of(driver, departure, evidence.breach) for name, departure in evidence.departures.items()}
    results = list(clause_results(driver, findings, evidence, coverage, granted))
    return replace(audit_report(driver, str(file), results, evidence, coverage, 1), seed=None)


def replay(
    file: str | PathLike[str],
    learner: Implementation | str | Subject | None = None,
    *,
    spec: Any = None,
    time_limit: float = TIME_LIMIT,
) -> Report:
    """Run a saved case again, on the code that the file names unless other code is given. No waiver applies."""
    saved = load_failure(path := Path(file))
    options = Options(constants=saved.constants, tolerance=saved.tolerance)
    driver = driver_for(spec or saved.spec_name(path), options)
    *earlier, case = saved.cases(driver, path)
    subject = Subject.of(learner or (None if saved.learner else driver.reference) or saved.subject(path))
    others = frozenset(driver.clauses) - {saved.clause} if saved.clause else frozenset()
    with Session(driver, subject, others, time_limit) as session:
        evidence = session.run(driver.replaying(case, others))
        if not session.failed and not evidence.unfinished:  # it may need what the earlier cases left behind
            session.worker.end()
            for each in (*earlier, case) if earlier else (case, case):
                if not (session.failed or session.stuck):
                    evidence = session.run(driver.replaying(each, others))
    findings = {
        name: finding_of(driver, failure.departure, "", failure.case, path) for name, failure in session.found.items()
    }
    undecided = {saved.clause: f"not reached: {evidence.unfinished}"} if evidence.unfinished else {}
    coverage = Coverage("this case no longer gets as far", undecided)
    results = [
        result
        for result in clause_results(driver, findings, session.total, coverage, ())
        if result.status is Status.FAILS
        or result.name == saved.clause
        or (not saved.clause and result.status is Status.HOLDS)
    ]
    coverage.notes = () if findings else ("This one case no longer fails. Run the audit again for the others.",)
    report = audit_report(driver, subject.name, results, session.total, coverage, len(session.cases))
    return replace(report, command="replay", seed=int(case.seed))


def options_from(
    seed: int | None,
    constants: Mapping[str, Any] | None,
    schedule: str | None,
    profile: str | None,
    tolerance: float | None,
) -> Options:
    project = project_settings()
    return Options(
        (project.seed or 0) if seed is None else seed,
        project.changes if constants is None else constants,
        _one_of(ScheduleKind, schedule or project.schedule or "paper", "schedule"),
        _one_of(Profile, profile or project.profile or "default", "profile"),
        tolerance,
    )


def _one_of(choices: type[Profile | ScheduleKind], value: str, what: str) -> str:
    if value not in tuple(choices):
        raise InputError(f"there is no {what} {value!r}: choose one of {', '.join(choices)}")
    return value
