"""An audit, as a report."""

import msgspec

from pacproof.cli.report import Item, Report, Status
from pacproof.cli.schedules import coverage_items
from pacproof.properties.audit import Audit, Finding, Standing
from pacproof.properties.audit.result import CONSTANTS

STATUSES = {
    Standing.HOLDS: Status.HOLDS,
    Standing.VIOLATED: Status.FAILS,
    Standing.UNDECIDED: Status.UNDECIDED,
    Standing.WAIVED: Status.NOTED,
    Standing.NOT_APPLICABLE: Status.NOTED,
}


def audit_report(audit: Audit, command: str) -> Report:
    items = []
    for ruling in audit.rulings:
        if ruling.clause == CONSTANTS:
            items += coverage_items(audit.schedule)  # these say which step of the proof fails
            continue
        detail = ruling.finding.explanation if ruling.finding and ruling.standing is Standing.VIOLATED else ""
        summary = f"does not apply: {ruling.summary}" if ruling.standing is Standing.NOT_APPLICABLE else ruling.summary
        items.append(Item(audit.algorithm, ruling.clause, STATUSES[ruling.standing], summary, detail))
    items += [Item("waivers", waiver.clause, Status.NOTED, waiver.staleness) for waiver in audit.stale_waivers]
    data = {
        "learner": audit.subject,
        "algorithm": audit.algorithm,
        "runs": audit.runs,
        "rounds": audit.rounds,
        "clauses": {ruling.clause: ruling.standing for ruling in audit.rulings},
        "findings": [_data(finding) for finding in audit.findings],
    }
    return Report(command, audit.headline, items, notes=audit.notes, data=data, exhibits=[audit], seed=audit.seed)


def _data(finding: Finding) -> dict[str, object]:
    return {
        **msgspec.to_builtins(finding.departure),
        "kind": finding.kind.name.lower(),
        "no_longer_apply": finding.no_longer_apply,
        "case": msgspec.to_builtins(finding.case),
        "replay": finding.replay,
    }
