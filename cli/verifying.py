"""The four things that `verify` checks. Each loads only the part of the spec that it needs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pacproof.cli.proofs import proof_report
from pacproof.cli.proving import write_obligations
from pacproof.cli.report import Item, Report, Status, Table
from pacproof.errors import InputError
from pacproof.outputs import Output
from pacproof.prover.loading import load_lemmas
from pacproof.prover.proof import Proof
from pacproof.spec.values import constant_values, read_changes


def paper(assignments: Sequence[str], smt: Output | None) -> Report:
    changes = read_changes(assignments)
    from pacproof.spec.algorithms import ALGORITHMS
    from pacproof.spec.certify import verify_paper
    from pacproof.spec.paper import THEOREMS

    proof = _checked(verify_paper(changes), smt)
    notes = [f"† {algorithm.reconstructed}." for algorithm in ALGORITHMS.values() if algorithm.reconstructed]
    report = proof_report(proof, [theorem.lemma for theorem in THEOREMS.values()], notes)
    return report if proof.values else _with_sample_bounds(report, proof)


def _with_sample_bounds(report: Report, proof: Proof) -> Report:
    from pacproof.spec.complexity import SAMPLE_BOUNDS

    rows = [(name, proof.standing(bound), proof.shown(bound.claim.rhs)) for name, bound in SAMPLE_BOUNDS.items()]
    table = Table("", ("samples of", "verdict", "at most, for k ≥ 2 and ε, δ, α ≤ 1/2"), rows)
    bounds = [dict(zip(("algorithm", "verdict", "bound"), row, strict=True)) for row in rows]
    theorems, trust = report.tables
    return replace(report, tables=[theorems, table, trust], data={**report.data, "sample_bounds": bounds})


def own_proof(path: Path, assignments: Sequence[str], smt: Output | None) -> Report:
    proof = Proof(load_lemmas(path))
    proof = Proof(proof.lemmas, constant_values(read_changes(assignments, proof.constants), proof.constants))
    if all(lemma.source for lemma in proof.lemmas):
        raise InputError(f"every lemma in {path} is taken on trust, so there is nothing to check")
    cited = {lemma for each in proof.lemmas for lemma in each.cites}
    return proof_report(_checked(proof, smt), [lemma for lemma in proof.lemmas if lemma not in cited])


def printed_appendix(page: Output | None) -> Report:
    from pacproof.cli.errata import errata_page, errata_report
    from pacproof.spec.as_printed import check_errata
    from pacproof.spec.certify import verify_paper

    proof = verify_paper().checked()
    errata = check_errata(proof)
    if page:
        page.write(errata_page(proof, errata).encode())
    return errata_report(proof, errata)


def saved_schedules(path: Path) -> Report:
    from pacproof.cli.schedules import coverage_items
    from pacproof.spec.saved import read_schedules

    items = [
        item
        for schedule in read_schedules(path)
        for item in coverage_items(schedule) or [Item("constants", schedule.name, Status.HOLDS, "the paper's schedule")]
    ]
    proved = sum(item.status is Status.HOLDS for item in items)
    return Report("verify", f"The proof covers {proved} of the {len(items)} schedules in {path}.", items)


def _checked(proof: Proof, smt: Output | None) -> Proof:
    if smt:
        write_obligations(smt, proof.obligations())
    return proof.checked()
