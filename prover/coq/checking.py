"""Having Coq check certificates. Nothing else may say "certified"."""

import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from pacproof.errors import SetupError

HEADER = "(* pacproof certificate, version 1 *)"
# The library's files, each after those that it needs.
FOR_CLAIMS = ("Vocabulary.v", "Algebra.v", "Bounds.v", "Calculus.v")
FOR_LEMMAS = (*FOR_CLAIMS, "Spaces.v", "Linearity.v", "Rules.v")
OPTIONS = ("-R", ".", "Pacproof")
# What Coq's own real numbers rest on.
AXIOMS = frozenset(
    {
        "ClassicalDedekindReals.sig_forall_dec",
        "ClassicalDedekindReals.sig_not_dec",
        "Classical_Prop.classic",
        "FunctionalExtensionality.functional_extensionality_dep",
    }
)
SECONDS = 120  # for one file


def library(names: Iterable[str]) -> dict[str, str]:
    return {name: (files(__package__) / "theories" / name).read_text("utf-8") for name in names}


class Coq:
    """Compiles in a private folder, so that no compiled file of the user's is trusted or replaced."""

    def __init__(self, program: str, folder: Path, names: Iterable[str]) -> None:
        self.program, self.folder = program, folder
        for name, text in library(names).items():
            if error := self.error(name, text):
                raise SetupError(f"{program} cannot compile {name} ({error}): install Coq 8.16")

    def _compile(self, name: str, text: str) -> tuple[str, str]:
        """What Coq printed, and its error if there was one."""
        (self.folder / name).write_text(text, "utf-8")
        command = [self.program, "-q", "-noglob", *OPTIONS, name]
        try:
            done = subprocess.run(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            return "", f"it took over {SECONDS} seconds"
        except OSError as error:
            return "", str(error.strerror)
        message = " ".join(done.stderr.split())[:300] or f"it ended with status {done.returncode}"
        return done.stdout, message if done.returncode else ""

    def error(self, name: str, text: str) -> str:
        """Why a file does not compile, or nothing if it does. That alone certifies nothing."""
        return self._compile(name, text)[1]

    def objection(self, name: str, text: str) -> str:
        """Why a certificate is not accepted, or nothing if it is. Coq itself passes an admitted proof."""
        printed, error = self._compile(name, text)
        if error:
            return error
        heading, _, listed = printed.partition("\n")
        if heading not in ("Axioms:", "Closed under the global context"):
            return "it did not list the assumptions of the theorem"
        others = sorted(set(re.findall(r"^\S+", listed, re.MULTILINE)) - AXIOMS)
        return f"the theorem assumes {', '.join(others)}" if others else ""


@contextmanager
def installed_coq(names: Iterable[str]) -> Iterator[Coq | None]:
    program = shutil.which("coqc")
    with TemporaryDirectory(prefix="pacproof-coq-") as folder:
        yield Coq(str(Path(program).absolute()), Path(folder), names) if program else None
