"""A folder of certificates, which builds with `coq_makefile` and `make`."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from pacproof.outputs import CERTIFICATE, Output
from pacproof.prover.coq.checking import OPTIONS
from pacproof.prover.coq.syntax import Lacking

PATIENCE = 6  # finding a certificate may take so many times the limit for deciding
NOT_INSTALLED = "Coq is not installed"
_GENERATED = re.compile(r"(Claim\d+|(Schedule\d+)?(Proof\d+|Statements|Auxiliary|Certified))\.v")


@dataclass(frozen=True)
class Certification:
    certified: bool = False
    file: str = ""  # its name, if one is written
    text: str = ""
    why_not: str = ""

    @property
    def data(self) -> dict[str, object]:
        return {"certified": self.certified, "certificate": self.file or None, "not_certified": self.why_not}


def not_found(error: Exception) -> Certification:
    """The search for a certificate is no part of the verdict, and must not cost it."""
    if isinstance(error, Lacking):
        return Certification(why_not=f"certificates lack {error}")
    if isinstance(error, RecursionError):
        return Certification(why_not="a term is too long for a certificate")
    return Certification(why_not=f"the search for a certificate failed with {error!r}: please report this")


def rejected(objection: str) -> Certification:
    return Certification(why_not=f"Coq did not accept its certificate: {objection}")


class Folder:
    def __init__(self, index: Output, names: Iterable[str]) -> None:
        """`index` is the _CoqProject. Refuses now any file of the user's that stands in the way of these."""
        self.index, self.path = index, index.path.parent
        for name in names:
            self._output(name).check()

    def _output(self, name: str) -> Output:
        return replace(self.index, path=self.path / name, kind=CERTIFICATE)

    @property
    def unchecked(self) -> str:
        command = (
            f"cd {shlex.quote(str(self.path))} && coq_makefile -f _CoqProject -o CoqMakefile && make -f CoqMakefile"
        )
        return (
            f"Nothing in {self.path} has been checked, since coqc was not found. "
            f"Install Coq (on Debian, `apt-get install coq`), then run this again, or: {command}"
        )

    def write(self, files: Mapping[str, str]) -> None:
        for earlier in self.path.glob("*.v"):
            if _GENERATED.fullmatch(earlier.name) and earlier.name not in files:
                self._output(earlier.name).discard()
        for name, text in files.items():
            self._output(name).write(text.encode())
        self.index.write("\n".join(["# pacproof certificates, version 1", " ".join(OPTIONS), *files, ""]).encode())
