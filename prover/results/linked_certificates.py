"""A report on linked proofs, with what Coq made of each result."""

from collections.abc import Sequence
from dataclasses import replace

from pacproof.outputs import Output
from pacproof.prover.coq.checking import FOR_LEMMAS, installed_coq, library
from pacproof.prover.coq.folder import Certification, Folder
from pacproof.prover.coq.linked.project import LinkedProject
from pacproof.prover.coq.linked.statements import sources
from pacproof.prover.lemma import Lemma
from pacproof.results import Report, Status


def with_certificates(report: Report, subjects: Sequence[tuple[LinkedProject, Lemma]], index: Output) -> Report:
    """`subjects` has the lemma of each of the report's results. A certificate, or its lack, changes no verdict."""
    projects = list(dict.fromkeys(project for project, _ in subjects))
    folder = Folder(index, (*FOR_LEMMAS, *(name for project in projects for name in project.names)))
    files, outcomes = library(FOR_LEMMAS), dict[LinkedProject, dict[Lemma, Certification]]()
    with installed_coq(FOR_LEMMAS) as coq:
        for project in projects:
            outcomes[project], written = project.certify(coq)
            files |= written
    folder.write(files)
    pairs = [
        (result, outcomes[project][lemma]) for result, (project, lemma) in zip(report.results, subjects, strict=True)
    ]
    proved = [(result, outcome) for result, outcome in pairs if result.status is Status.HOLDS]
    notes = [f"{result.name}: proved but not certified: {each.why_not}" for result, each in proved if not each.file]
    certified, statements = sum(each.certified for _, each in proved), folder.path / f"{projects[0].main}.v"
    summary = f"{certified:,} of {len(proved):,} proved results certified by Coq: read the statements in {statements}"
    assumed = {
        result.name: [each.name for each in sources(lemma)]
        for result, (_, lemma) in zip(report.results, subjects, strict=True)
    }
    if names := dict.fromkeys(name for result, each in proved if each.certified for name in assumed[result.name]):
        summary += f". They assume what is cited: {'; '.join(names)}"
    notes += [summary if coq else folder.unchecked] * any(each.file for _, each in proved)
    return replace(
        report,
        results=[replace(each, data=outcome.data | {"assumes": assumed[each.name]}) for each, outcome in pairs],
        notes=[*report.notes, *notes],
    )
