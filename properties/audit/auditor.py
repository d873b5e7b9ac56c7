"""The audit of a live learner, and the replay of a saved failure."""

import shlex
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

from pacproof.errors import InputError
from pacproof.outputs import FOLDER
from pacproof.properties.audit import clauses
from pacproof.properties.audit.case import Case, Setting
from pacproof.properties.audit.cases import PROFILES, Stagecraft
from pacproof.properties.audit.result import Audit, Finding
from pacproof.properties.audit.ruling import coverage, finding_of, is_covered, notes_on, rulings_on
from pacproof.properties.audit.saved import load_failure, save_failure
from pacproof.properties.audit.search import FULL_WORK, Search
from pacproof.properties.audit.subject import Subject
from pacproof.properties.audit.task import Learner
from pacproof.properties.audit.trial import Order
from pacproof.properties.audit.waivers import Waiver, waivers_for
from pacproof.properties.audit.worker import PATIENCE, Worker
from pacproof.properties.settings import project_settings
from pacproof.spec.algorithms import Algorithm, algorithm_named
from pacproof.spec.schedule import Parameters
from pacproof.spec.values import Number, constant_named

DEFAULT_SEED = 0
# The last resort, in seconds. The dearest learner that the budget of work allows takes about half of it.
TIME_LIMIT = 600.0
# Each tuned schedule has to be searched for and certified, so a tuned audit keeps to these (k, d, ε, δ, α).
TUNED_POINTS = ((2, 1, 0.4, 0.9, 0.99), (8, 4, 0.1, 0.1, 0.5), (40, 2, 0.3, 0.01, 0.8))


def audit(
    learner: Learner | str | Subject,
    algorithm: str,
    *,
    seed: int | None = None,
    constants: Mapping[str, Number] | None = None,
    schedule: str | None = None,
    profile: str | None = None,
    waivers: Iterable[Waiver] | None = None,
    time_limit: float = TIME_LIMIT,
    save_in: Path | None = FOLDER,
) -> Audit:
    """Audit a function, or one named as FILE.py:FUNCTION or MODULE:FUNCTION.

    What is None comes from `[tool.pacproof]`, or else is the default. Failures are saved unless `save_in` is None.
    """
    project = project_settings()
    seed = (project.seed or DEFAULT_SEED) if seed is None else seed
    constants = project.changes if constants is None else constants
    schedule, profile = schedule or project.schedule or "paper", profile or project.profile or "default"
    subject, chosen = Subject.of(learner), algorithm_named(algorithm)
    if profile not in PROFILES:
        raise InputError(f"there is no profile {profile!r}: choose one of {', '.join(PROFILES)}")
    craft = Stagecraft(chosen, _settling(chosen, constants, schedule), PROFILES[profile], seed)
    granted = waivers_for(chosen.name, subject.name, waivers)
    waived = frozenset(waiver.clause for waiver in granted)
    # A rule that is known to be wrong must not stop the lopsided run.
    tolerated = waived | {clauses.WEIGHT_RANGE.name} if clauses.UPDATE.name in waived else waived
    with Worker(subject.load, min(PATIENCE, time_limit / 2)) as worker:
        search = Search(worker, craft, tolerated, time.monotonic() + time_limit)
        search.run()
        if clauses.UPDATE.name in search.found:  # a wrong rule also shows in lopsided runs, and is one fault
            search.found.pop(clauses.WEIGHT_RANGE.name, None)
        blamed = {name for name in search.found.keys() - waived if clauses.CLAUSES[name].assumptions}
        breach = search.breach() if blamed else ""

    findings = {}
    for name, (case, departure) in search.found.items():
        saved = save_failure(save_in, subject, case, departure) if save_in and name not in waived else None
        findings[name] = _placed(finding_of(departure, chosen, breach), case, subject, saved)
    total, unseen = search.total, dict(search.total.unseen)
    unreached = search.stuck or total.unfinished or "it takes a long run, which waits until the findings are mended"
    undecided = {clauses.COMPLETES.name: search.stuck} if search.stuck else {}
    if total.unfinished:  # what only a full run can show is not settled by the prefixes
        undecided |= {clause.name: f"not reached: {unreached}" for clause in (clauses.ROUNDS, clauses.WEIGHT_RANGE)}
    elif not search.stuck and not search.failed:  # every case ran, so what is left never arises
        if total.rounds == search.runs:
            unseen |= dict.fromkeys(clauses.CLAUSES.keys() - total.reached, "these schedules have a single round")
        elif clauses.WEIGHT_RANGE.name not in total.reached:
            unseen.setdefault(clauses.WEIGHT_RANGE.name, "no run was long enough to strain the weights")
    rulings, stale = rulings_on(
        findings, reached=total.reached, undecided=undecided, unseen=unseen, waivers=granted, unreached=unreached
    )
    notes = [*notes_on(total, chosen)]
    if search.skipped and not search.failed:
        notes.append(f"{search.skipped} cases were left out as too large for this learner's way of working.")
    schedules = [craft.setting(k).schedule for k, *_ in TUNED_POINTS] if schedule == "tuned" else []
    doubtful = next((each for each in schedules if not is_covered(each)), craft.cheapest.schedule)
    rulings += coverage(doubtful)
    return Audit(subject.name, doubtful, rulings, search.runs, total.rounds, seed, tuple(notes), stale)


def replay(file: Path, learner: Learner | str | Subject | None = None, *, time_limit: float = TIME_LIMIT) -> Audit:
    """Run a saved case again, on the learner that the file names unless another is given. No waiver applies."""
    saved = load_failure(file)
    subject, case = Subject.of(learner or saved.subject), saved.case
    chosen, deadline = case.setting.schedule.algorithm, time.monotonic() + time_limit
    others = frozenset(clauses.CLAUSES) - {saved.clause}
    with Worker(subject.load, min(PATIENCE, time_limit / 2)) as worker:
        evidence = worker.run(Order(case, FULL_WORK, others), deadline)
        if not evidence.departures and not evidence.unfinished:  # state that is kept between calls shows the next time
            evidence = worker.run(Order(case, FULL_WORK, others), deadline)
    findings = {
        name: _placed(finding_of(departure, chosen), case, subject, file)
        for name, departure in evidence.departures.items()
    }
    undecided = {saved.clause: f"not reached: {evidence.unfinished}"} if evidence.unfinished else {}
    rulings, _ = rulings_on(
        findings, reached=evidence.reached, undecided=undecided, unseen=evidence.unseen, waivers=(),
        unreached="this case no longer gets as far",
    )  # fmt: skip
    shown = tuple(ruling for ruling in rulings if ruling.finding or ruling.clause == saved.clause)
    notes = () if findings else ("This one case no longer fails. Run the audit again for the others.",)
    return Audit(subject.name, case.setting.schedule, shown, 1, evidence.rounds, case.seed, notes)


def _placed(finding: Finding, case: Case, subject: Subject, file: Path | None) -> Finding:
    command = f"pacproof replay {shlex.quote(str(file))}{subject.replay_option}" if file else None
    return replace(finding, case=case, saved=file, replay=command)


def _settling(algorithm: Algorithm, constants: Mapping[str, Number], kind: str) -> Callable[[Setting], Setting]:
    """The constants have the last word, over tuned ones too."""
    changes = {constant_named(name).name: str(value) for name, value in constants.items()}
    if kind == "paper":
        return lambda setting: msgspec.structs.replace(setting, constants=changes)
    if kind != "tuned":
        raise InputError(f"there is no schedule {kind!r}: choose paper or tuned")
    from pacproof.spec.tuning import tuned_schedule

    @cache
    def tuned(point: tuple[float, ...]) -> Setting:
        setting = Setting.of(tuned_schedule(algorithm, Parameters.of(*point)))
        return msgspec.structs.replace(setting, constants=setting.constants | changes)

    return lambda setting: tuned(next((point for point in TUNED_POINTS if setting.k <= point[0]), TUNED_POINTS[-1]))
