"""Each erratum beside its repair."""

from collections.abc import Sequence

from pacproof.prover.results.proofs import STATUS
from pacproof.report.html.lemmas import ProofView
from pacproof.report.html.markup import Markup, badge, facts, joined, section, tag
from pacproof.results import Status
from pacproof.spec.as_printed import CheckedErratum, Evidence
from pacproof.spec.errata import Kind


def errata_section(view: ProofView, errata: Sequence[CheckedErratum]) -> Markup:
    return section("Errata", (_erratum(view, each) for each in errata))


def _erratum(view: ProofView, checked: CheckedErratum) -> Markup:
    erratum = checked.erratum
    status = Status.FAILS if erratum.kind is Kind.FALSE else Status.NOTED
    printed = tag("div", tag("h4", "As printed"), tag("p", erratum.printed), _evidence(view, checked))
    theorems = (
        joined(badge(STATUS[standing], f"{name} {standing}"), " ") for name, standing in checked.theorems.items()
    )
    repair = tag(
        "div",
        tag("h4", "Repair"),
        tag("p", erratum.repair, " This changes the stated bound." * erratum.changes_claim),
        facts(("in", view.link(erratum.repaired)), ("step", view.statement(erratum.repaired)), ("after it", theorems)),
    )
    title = tag("h3", erratum.place, " ", badge(status, erratum.kind), " ", tag("span.label", erratum.id))
    return tag(f"article.{status}", title, tag("div.pair", printed, repair))


def _evidence(view: ProofView, checked: CheckedErratum) -> Markup:
    refuted, lemma = checked.erratum.refute, checked.erratum.prove
    if checked.evidence is Evidence.COUNTEREXAMPLE and refuted:
        return facts(("needs", view.math(refuted.claim)), ("false at", view.witness(checked.witness)))
    if checked.evidence is Evidence.LEMMA and lemma:
        return facts(
            ("shown by", view.link(lemma)),
            ("given", view.listed(each.statement for each in lemma.lemma.assumptions)),
            ("proved", view.statement(lemma)),
        )
    read = checked.evidence is Evidence.READ
    return tag("p.note", "Read, not machine-checked." if read else "The prover could not confirm this.")
