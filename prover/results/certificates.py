"""A report on claims, with what Coq made of each."""

from collections.abc import Sequence
from dataclasses import replace

from pacproof.outputs import Output
from pacproof.prover.claims.files import Entry
from pacproof.prover.coq.folder import Certification
from pacproof.prover.coq.project import Project
from pacproof.prover.results.claims import claims_report
from pacproof.prover.verdict import Verdict
from pacproof.results import Report


def certified_report(
    entries: Sequence[Entry], seconds: float, explain: bool, smt: Output | None, coq: Output
) -> Report:
    """A certificate, or the lack of one, changes no verdict."""
    project = Project(coq, len(entries))
    report = claims_report(entries, seconds, explain, smt)
    verdicts = [document["verdict"] for document in report.data["results"]]
    outcomes = project.certify(entries, verdicts, seconds)
    documents = [document | each.data for document, each in zip(report.data["results"], outcomes, strict=True)]
    decided = [each for each in zip(report.results, verdicts, outcomes, strict=True) if each[1] is not Verdict.UNKNOWN]
    notes = [
        f"{f'{result.name}: ' if len(entries) > 1 else ''}{verdict} but not certified: {outcome.why_not}"
        for result, verdict, outcome in decided
        if not outcome.file or (len(entries) == 1 and not outcome.certified)
    ]
    notes += _summary(project, outcomes, len(decided))
    return replace(report, data={**report.data, "results": documents}, notes=[*report.notes, *notes])


def _summary(project: Project, outcomes: Sequence[Certification], decided: int) -> list[str]:
    written = [outcome for outcome in outcomes if outcome.file]
    if not written:
        return []
    if not written[0].certified:
        return [project.folder.unchecked]
    if len(outcomes) == 1:
        return [f"certified by Coq: read the statement at the top of {project.folder.path / written[0].file}"]
    return [f"{len(written):,} of {decided:,} verdicts certified by Coq, in {project.folder.path}"]
