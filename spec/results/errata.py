"""The errata, as a report and as a page of the docs."""

from collections.abc import Sequence
from textwrap import indent

from pacproof.prover.proof import Proof, Standing
from pacproof.prover.results.proofs import witness_text
from pacproof.prover.results.statements import statement_text
from pacproof.results import Report, Result, Status
from pacproof.spec.as_printed import CheckedErratum, Evidence
from pacproof.spec.errata import Kind

FAIRNESS = (
    "The appendix was read in a machine transcription, without the paper's main body: "
    "a slip may be the transcription's, and the main body may state a missing condition."
)


def errata_report(proof: Proof, errata: Sequence[CheckedErratum]) -> Report:
    return Report(
        "verify",
        _headline(errata),
        [_item(proof, each) for each in errata],
        notes=[FAIRNESS],
        data={"errata": [_data(proof, each) for each in errata]},
        exhibits=[proof, *errata],
    )


def errata_page(proof: Proof, errata: Sequence[CheckedErratum]) -> str:
    lines = [
        "# Errata",
        "",
        "<!-- Generated: pacproof verify --as-printed --markdown docs/errata.md -->",
        "",
        f"{_headline(errata)} Most are slips of the pen that a reader repairs in passing.",
        "",
        FAIRNESS,
        "",
        "A *counterexample* is computed by the prover and checked on the printed step; `pacproof verify --as-printed`",
        "shows each. A *lemma* is a proved family of counterexamples, or the missing argument. A slip that is only",
        "*read* is one of conditioning, which no solver can see. Every repair is a step of the machine-checked proof.",
    ]
    for kind, title in ((Kind.FALSE, "False steps"), (Kind.GAP, "Gaps")):
        lines += [
            "",
            f"## {title}",
            "",
            "| place | as printed | evidence | repair | outcome |",
            "|---|---|---|---|---|",
        ]
        lines += [
            f"| {one.place} | {one.printed} | {each.evidence} | {one.repair} | {_outcome(each)} |"
            for each in errata
            if (one := each.erratum).kind is kind
        ]
    return "\n".join(lines) + "\n"


def _headline(errata: Sequence[CheckedErratum]) -> str:
    false, gaps = (sum(each.erratum.kind is kind for each in errata) for kind in (Kind.FALSE, Kind.GAP))
    found = f"As printed, the appendix has {false} false steps and {gaps} gaps."
    if not all(map(_survives, errata)):
        return f"{found} Not every theorem is proved after the repairs."
    changed = sum(each.erratum.changes_claim for each in errata)
    return f"{found} Every accuracy guarantee survives its repairs; {changed} sample bounds gain a logarithm."


def _survives(checked: CheckedErratum) -> bool:
    return bool(checked.theorems) and all(standing is Standing.PROVED for standing in checked.theorems.values())


def _outcome(checked: CheckedErratum) -> str:
    names = ", ".join(checked.theorems)
    if not _survives(checked):
        return f"not proved after the repair: {names}"
    return (
        f"{names}: the accuracy survives, the sample bound changes"
        if checked.erratum.changes_claim
        else f"{names} survive{'s' * (len(checked.theorems) == 1)}"
    )


def _evidence(proof: Proof, checked: CheckedErratum) -> str:
    if checked.evidence is Evidence.COUNTEREXAMPLE:
        point = ", ".join(f"{name} = {value}" for name, value in witness_text(checked.witness, proof).items())
        return f"counterexample: {point}"
    if checked.evidence is Evidence.LEMMA and (lemma := checked.erratum.prove):
        return "proved:\n" + indent(statement_text(proof, lemma.lemma), "  ")
    return "read, not machine-checked" if checked.evidence is Evidence.READ else "the prover could not confirm this"


def _item(proof: Proof, checked: CheckedErratum) -> Result:
    erratum = checked.erratum
    status = {Evidence.READ: Status.NOTED, Evidence.UNKNOWN: Status.UNDECIDED}.get(checked.evidence, Status.FAILS)
    detail = f"{_evidence(proof, checked)}\nrepair: {erratum.repair}\n{_outcome(checked)}"
    return Result("errata", f"{erratum.place} [{erratum.id}]", status, f"{erratum.kind}: {erratum.printed}", detail)


def _data(proof: Proof, checked: CheckedErratum) -> dict[str, object]:
    erratum = checked.erratum
    return {
        **{field: getattr(erratum, field) for field in ("id", "kind", "place", "printed", "repair")},
        "evidence": checked.evidence,
        "witness": witness_text(checked.witness, proof),
        "repaired_in": erratum.repaired.name,
        "theorems": checked.theorems,
        "survives": _survives(checked),
        "changes_sample_bound": erratum.changes_claim,
    }
