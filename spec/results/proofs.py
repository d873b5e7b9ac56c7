"""The four things that `verify` checks. Each loads only the part of the spec that it needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from pacproof.errors import InputError
from pacproof.outputs import COQ_PROJECT, STORE, Output
from pacproof.prover.lemma import Lemma, lemmas_in
from pacproof.prover.loading import load_file
from pacproof.prover.proof import Proof
from pacproof.prover.results.proofs import Checking, main_results
from pacproof.prover.values import Number, constant_values, read_changes
from pacproof.prover.verdict import STEP_SECONDS
from pacproof.results import Report, Result, Status
from pacproof.settings import unapplied_settings
from pacproof.spec.constants import CONSTANTS


def verify(
    proof: str | PathLike[str] | Lemma | Iterable[Lemma] | None = None,
    *,
    constants: Mapping[str, Number] | None = None,
    seconds: float = STEP_SECONDS,
    store: str | PathLike[str] | None = STORE,
    coq: str | PathLike[str] | None = None,
) -> Report:
    """Check a proof file, some lemmas, or with neither, the paper.

    What the search finds is kept in `store`. Certificates go to the folder `coq`, and Coq checks them.
    """
    project = None if coq is None else Output(Path(coq, "_CoqProject"), COQ_PROJECT)
    if project:
        project.check()
    how = Checking(seconds, None if store is None else Path(store), coq=project)
    assignments = [f"{name}={value}" for name, value in (constants or {}).items()]
    if proof is None:
        return paper(assignments, how)
    if isinstance(proof, str | PathLike):
        return own_proof(Path(proof), assignments, how)
    return _of_lemmas(lemmas_in(proof if isinstance(proof, Iterable) else [proof]), "the proof", assignments, how)


def paper(assignments: Sequence[str], how: Checking) -> Report:
    changes = read_changes(assignments, CONSTANTS)
    from pacproof.spec.algorithms import ALGORITHMS
    from pacproof.spec.checking import verify_paper
    from pacproof.spec.paper import THEOREMS

    proof = verify_paper(changes, how.seconds)
    notes = [f"† {algorithm.reconstructed}." for algorithm in ALGORITHMS.values() if algorithm.reconstructed]
    results = [theorem.lemma for theorem in THEOREMS.values()]
    if proof.values:
        return how.report(proof, results, [*notes, *unapplied_settings(assignments)])
    from pacproof.spec.complexity import SAMPLE_BOUNDS

    results += [bound.lemma for bound in SAMPLE_BOUNDS.values()]
    report = how.report(proof, results, [*notes, *unapplied_settings(assignments)])
    bounds = [
        {"algorithm": name, "verdict": proof.standing(bound), "bound": proof.shown(bound.claim.rhs)}
        for name, bound in SAMPLE_BOUNDS.items()
    ]
    return replace(report, data={**report.data, "sample_bounds": bounds})


def own_proof(path: Path, assignments: Sequence[str], how: Checking) -> Report:
    return _of_lemmas(load_file(path).lemmas, str(path), assignments, how)


def _of_lemmas(lemmas: list[Lemma], name: str, assignments: Sequence[str], how: Checking) -> Report:
    known = Proof(lemmas).constants
    proof = Proof(lemmas, constant_values(read_changes(assignments, known), known), how.seconds)
    if all(lemma.source for lemma in proof.lemmas):
        raise InputError(f"every lemma in {name} is taken on trust, so there is nothing to check")
    return how.report(proof, main_results(proof), unapplied_settings(assignments, known))


def printed_appendix(page: Output | None, seconds: float) -> Report:
    from pacproof.spec.as_printed import check_errata
    from pacproof.spec.checking import verify_paper
    from pacproof.spec.results.errata import errata_page, errata_report

    proof = verify_paper(seconds=seconds).checked()
    errata = check_errata(proof)
    if page:
        page.write(errata_page(proof, errata).encode())
    return errata_report(proof, errata)


def saved_schedules(path: Path, how: Checking) -> Report:
    from pacproof.spec.results.coverage import coverage_items
    from pacproof.spec.saved import read_schedules

    schedules = read_schedules(path)
    items = [
        item
        for schedule in schedules
        for item in coverage_items(schedule, how.seconds)
        or [Result("constants", schedule.name, Status.HOLDS, "the paper's schedule")]
    ]
    proved = sum(item.status is Status.HOLDS for item in items)
    report = Report("verify", f"The proof covers {proved} of the {len(items)} schedules in {path}.", items)
    if not (how.coq and schedules):
        return report
    from pacproof.prover.coq.linked.project import LinkedProject
    from pacproof.prover.results.linked_certificates import with_certificates
    from pacproof.spec.checking import proof_of
    from pacproof.spec.paper import THEOREMS

    subjects = []
    for number, schedule in enumerate(schedules, 1):
        theorem, prefix = THEOREMS[schedule.name].lemma, f"Schedule{number}" * (len(schedules) > 1)
        subjects.append((LinkedProject(proof_of(schedule, how.seconds).checked(), [theorem], prefix), theorem))
    return with_certificates(report, subjects, how.coq)
