"""A folder of certificates, which builds with `coq_makefile` and `make`."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from pacproof.outputs import CERTIFICATE, Output
from pacproof.parallel import on_every_core
from pacproof.prover.claims.files import Entry
from pacproof.prover.claims.reading import readings
from pacproof.prover.coq.certificate import certificate
from pacproof.prover.coq.checking import LIBRARY, OPTIONS, Coq, installed_coq, library
from pacproof.prover.coq.syntax import Lacking
from pacproof.prover.decide.kernel.clock import MAX_SECONDS
from pacproof.prover.verdict import Verdict

PATIENCE = 6  # finding a certificate may take so many times the limit for deciding the claim


@dataclass(frozen=True)
class Outcome:
    certified: bool = False
    file: str = ""  # its name, if one is written
    text: str = ""
    why_not: str = ""


class Project:
    def __init__(self, index: Output, claims: int) -> None:
        """`index` is the _CoqProject. Refuses now any file of the user's that stands in the way."""
        self.index, self.folder = index, index.path.parent
        self.names = [f"Claim{number}.v" for number in range(1, claims + 1)]
        for name in (*LIBRARY, *self.names):
            self._output(name).check()

    def _output(self, name: str) -> Output:
        return replace(self.index, path=self.folder / name, kind=CERTIFICATE)

    @property
    def command(self) -> str:
        return (
            f"cd {shlex.quote(str(self.folder))} && coq_makefile -f _CoqProject -o CoqMakefile && make -f CoqMakefile"
        )

    def certify(self, entries: Sequence[Entry], verdicts: Sequence[Verdict], seconds: float) -> list[Outcome]:
        with installed_coq() as coq:
            jobs = [partial(_certify, coq, *each, seconds) for each in zip(self.names, entries, verdicts, strict=True)]
            outcomes = on_every_core(lambda number: jobs[number](), len(jobs))
        self._write(library() | {outcome.file: outcome.text for outcome in outcomes if outcome.file})
        return outcomes

    def _write(self, files: dict[str, str]) -> None:
        for earlier in self.folder.glob("Claim*.v"):
            if re.fullmatch(r"Claim\d+\.v", earlier.name) and earlier.name not in files:
                self._output(earlier.name).discard()
        for name, text in files.items():
            self._output(name).write(text.encode())
        self.index.write("\n".join(["# pacproof certificates, version 1", " ".join(OPTIONS), *files, ""]).encode())


def _certify(coq: Coq | None, name: str, entry: Entry, verdict: Verdict, seconds: float) -> Outcome:
    if verdict is Verdict.UNKNOWN:
        return Outcome(why_not="it is neither proved nor refuted")
    ways = readings(entry.claim, entry.assume, entry.integer)
    try:
        text = certificate(ways, verdict is Verdict.REFUTED, min(seconds * PATIENCE, MAX_SECONDS))
    except Lacking as lacking:
        return Outcome(why_not=f"certificates lack {lacking}")
    except RecursionError:
        return Outcome(why_not="a term is too long for a certificate")
    except Exception as error:  # the search for a certificate is no part of the verdict, and must not cost it
        return Outcome(why_not=f"the search for a certificate failed with {error!r}: please report this")
    if not coq:
        return Outcome(False, name, text, "Coq is not installed")
    if objection := coq.objection(name, text):
        return Outcome(why_not=f"Coq did not accept its certificate: {objection}")
    return Outcome(True, name, text)
