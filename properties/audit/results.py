"""From evidence to a result for each clause, for live audits, traces and replays alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from pacproof.properties.audit.evidence import INTERFACE, Departure, Evidence
from pacproof.properties.audit.session import Coverage, Driver
from pacproof.properties.audit.waivers import Waiver, reasons_in_force
from pacproof.results import Report, Result, Status
from pacproof.text import counted

NOT_APPLICABLE = "does not apply: "
# The last lines that the code printed, in a report.
SHOWN_LINES = 5


class Kind(StrEnum):
    DEPARTURE = "The code departs from the proved algorithm, and was not seen to break the guarantee."
    BREACH = "The code was seen to break the guarantee itself: {}."
    ADAPTER = "The adapter is broken: this says nothing about the algorithm behind it."
    CRASH = "The code gives no result on a legal task, so no guarantee holds there."


@dataclass(frozen=True, kw_only=True)
class Finding(Result):
    """The result of a clause that fails."""

    departure: Departure
    kind: Kind
    no_longer_apply: tuple[str, ...]  # lemmas, then the theorem
    case: Any = None  # the smallest found; a trace has none
    saved: Path | None = None
    replay: str | None = None  # the command

    @property
    def clause(self) -> str:
        return self.name


def finding_of(
    driver: Driver, departure: Departure, breach: str = "", case: Any = None, saved: Path | None = None,
    replay: str | None = None,
) -> Finding:  # fmt: skip
    clause = driver.clauses[departure.clause]
    if clause.assumptions:
        kind, fallen = Kind.BREACH if breach else Kind.DEPARTURE, driver.falls_with(clause)
    else:
        kind, fallen = Kind.ADAPTER if clause.name == INTERFACE.name else Kind.CRASH, ()
    lines = [
        *map(str, departure.around),
        departure.detail,
        kind.format(breach),
        f"Lemmas that no longer apply: {'; '.join(fallen)}." if fallen else "",
        f"Smallest case: {case}." if case else "",
        f"Run it again: {replay}" if replay else "",
    ]
    return Finding(
        driver.name, clause.name, Status.FAILS, str(departure), "\n".join(filter(None, lines)), clause.statement,
        departure=departure, kind=kind, no_longer_apply=fallen, case=case, saved=saved, replay=replay,
    )  # fmt: skip


def clause_results(
    driver: Driver, findings: Mapping[str, Finding], total: Evidence, coverage: Coverage, waivers: Sequence[Waiver]
) -> Iterator[Result]:
    reasons = reasons_in_force(waivers, {name: finding.departure for name, finding in findings.items()})
    exceeded = {waiver.clause: waiver.at_least for waiver in waivers if waiver.clause not in reasons}
    for name, clause in driver.clauses.items():
        in_the_way = [need.name for need in clause.needs if need.name in findings]
        if name in total.unseen:
            status, summary = Status.NOTED, NOT_APPLICABLE + total.unseen[name]
        elif name in total.reached and name not in coverage.undecided and not in_the_way:
            status, summary = Status.HOLDS, coverage.summaries.get(name, f"it {clause.demand}")
        elif in_the_way:
            remedy = f": mend that, or waive {name} too" * (in_the_way[0] in reasons)
            status, summary = Status.UNDECIDED, f"it cannot be judged while {in_the_way[0]} fails{remedy}"
        else:
            status, summary = Status.UNDECIDED, coverage.undecided.get(name, f"not reached: {coverage.unreached}")
        result = findings.get(name) or Result(driver.name, name, status, summary, "", clause.statement)
        if name in reasons and result.status in (Status.FAILS, Status.UNDECIDED):
            summary = f"{result.summary} (waived: {reasons[name]})"
            result = Result(driver.name, name, Status.NOTED, summary, "", clause.statement, waived=True)
        elif name in exceeded:
            result = replace(result, summary=f"{result.summary} (its waiver asks for {exceeded[name]} of that)")
        yield result


def audit_report(
    driver: Driver, subject: str, results: Sequence[Result], total: Evidence, coverage: Coverage, runs: int,
    waivers: Sequence[Waiver] = (),
) -> Report:  # fmt: skip
    """`results` are those of the clauses."""
    findings = [result for result in results if isinstance(result, Finding)]
    holding = [result.name for result in results if result.status is Status.HOLDS]
    # After a failure the search was cut short, so a waiver may still be needed.
    stale = [waiver for waiver in waivers if waiver.clause in holding and not findings]
    printed = total.printed.strip().splitlines()[-SHOWN_LINES:]
    report = Report(
        "audit",
        "",
        [*results, *coverage.others, *(Result("waivers", each.clause, Status.NOTED, each.staleness) for each in stale)],
        notes=[*coverage.notes, *(["\n".join(["The code printed, last of all:", *printed])] if printed else [])],
        data={
            "learner": subject,
            "algorithm": driver.name,
            "runs": runs,
            "rounds": total.rounds,
            "clauses": {result.name: _standing(result) for result in results},
            "findings": list(map(_data, findings)),
        },
        exhibits=[*findings, *coverage.exhibits],
        seed=driver.options.seed,
    )
    effort = f"{counted(runs, 'run')}, {counted(total.rounds, 'round')}"
    if findings:
        headline = f"{subject} is not {driver.name}: it fails {', '.join(each.name for each in findings)}"
    elif not report.passed:
        rest = "its theorem is not proved" if report.findings else "is undecided"
        headline = f"{subject} was not seen to depart from {driver.name}, but {rest} ({effort})"
    else:
        rest = f"; waived or not applicable: {len(results) - len(holding)}" * (len(holding) < len(results))
        checked = "the one clause" if len(holding) == 1 else f"all {len(holding)} clauses"
        headline = f"{subject} follows {driver.name} on {checked} checked ({effort}){rest}"
    return replace(report, headline=headline)


def _standing(result: Result) -> str:
    noted = "waived" if result.waived else "not applicable"
    return {Status.FAILS: "violated", Status.NOTED: noted}.get(result.status, result.status)


def _data(finding: Finding) -> dict[str, object]:
    return {
        **msgspec.to_builtins(finding.departure),
        "kind": finding.kind.name.lower(),
        "no_longer_apply": finding.no_longer_apply,
        "case": msgspec.json.decode(msgspec.json.encode(finding.case)),
        "replay": finding.replay,
    }
