"""The certificates of claims, each in a file of its own."""

from collections.abc import Sequence
from functools import partial

from pacproof.outputs import Output
from pacproof.parallel import on_every_core
from pacproof.prover.claims.files import Entry
from pacproof.prover.claims.reading import readings
from pacproof.prover.coq.certificate import certificate
from pacproof.prover.coq.checking import FOR_CLAIMS, Coq, installed_coq, library
from pacproof.prover.coq.folder import NOT_INSTALLED, PATIENCE, Certification, Folder, not_found, rejected
from pacproof.prover.decide.kernel.clock import MAX_SECONDS
from pacproof.prover.verdict import Verdict


class Project:
    def __init__(self, index: Output, claims: int) -> None:
        self.names = [f"Claim{number}.v" for number in range(1, claims + 1)]
        self.folder = Folder(index, (*FOR_CLAIMS, *self.names))

    def certify(self, entries: Sequence[Entry], verdicts: Sequence[Verdict], seconds: float) -> list[Certification]:
        with installed_coq(FOR_CLAIMS) as coq:
            jobs = [partial(_certify, coq, *each, seconds) for each in zip(self.names, entries, verdicts, strict=True)]
            outcomes = on_every_core(lambda number: jobs[number](), len(jobs))
        self.folder.write(library(FOR_CLAIMS) | {outcome.file: outcome.text for outcome in outcomes if outcome.file})
        return outcomes


def _certify(coq: Coq | None, name: str, entry: Entry, verdict: Verdict, seconds: float) -> Certification:
    if verdict is Verdict.UNKNOWN:
        return Certification(why_not="it is neither proved nor refuted")
    ways = readings(entry.claim, entry.assume, entry.integer)
    try:
        text = certificate(ways, verdict is Verdict.REFUTED, min(seconds * PATIENCE, MAX_SECONDS))
    except Exception as error:
        return not_found(error)
    if not coq:
        return Certification(False, name, text, NOT_INSTALLED)
    return rejected(objection) if (objection := coq.objection(name, text)) else Certification(True, name, text)
