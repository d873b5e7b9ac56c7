"""Check each erratum, and whether the theorems that pass through it survive the repair."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from pacproof.prover.checker import check_step
from pacproof.prover.proof import Proof, Standing
from pacproof.prover.terms import Term
from pacproof.prover.verdict import Verdict
from pacproof.spec.complexity import SAMPLE_BOUNDS
from pacproof.spec.errata import ERRATA, Erratum
from pacproof.spec.paper import THEOREMS


class Evidence(StrEnum):
    COUNTEREXAMPLE = "counterexample"  # computed, and checked on the printed step
    LEMMA = "lemma"  # proved: a family of counterexamples, or the argument that was missing
    READ = "read"  # a slip of conditioning, which no solver can see
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class CheckedErratum:
    erratum: Erratum
    evidence: Evidence
    witness: Mapping[Term, object]
    theorems: Mapping[str, Standing]  # with the repair, for each theorem that it bears on


def check_errata(proof: Proof) -> list[CheckedErratum]:
    return [CheckedErratum(each, *_evidence(each, proof), _theorems(each, proof)) for each in ERRATA]


def _evidence(erratum: Erratum, proof: Proof) -> tuple[Evidence, Mapping[Term, object]]:
    if erratum.refute:
        outcome = check_step(erratum.refute, {})
        # A witness that only makes a term undefined is not a counterexample to the step.
        refuted = outcome.verdict is Verdict.REFUTED and outcome.goal is not None and not outcome.goal.role
        return (Evidence.COUNTEREXAMPLE, outcome.witness) if refuted else (Evidence.UNKNOWN, {})
    if erratum.prove:
        return Evidence.LEMMA if proof.standing(erratum.prove) is Standing.PROVED else Evidence.UNKNOWN, {}
    return Evidence.READ, {}


def _theorems(erratum: Erratum, proof: Proof) -> dict[str, Standing]:
    """Those named in its place or, for a lemma, those that rest on it; a sample bound counts with its theorem."""
    resting = {
        THEOREMS[name].name: THEOREMS[name]
        for name in THEOREMS
        if erratum.repaired in proof.support(THEOREMS[name], SAMPLE_BOUNDS[name])
    }
    named = {name: theorem for name, theorem in resting.items() if erratum.place.startswith(name)}
    return {name: proof.standing(theorem) for name, theorem in (named or resting).items()}
