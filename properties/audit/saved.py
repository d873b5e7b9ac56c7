"""A failure as a file: the learner's name and the whole case, so that it replays whatever NumPy's streams do."""

import hashlib
import shlex
from pathlib import Path
from typing import Final, Literal, TypeVar

import msgspec

from pacproof.errors import InputError
from pacproof.outputs import FAILURE, FOLDER, Output
from pacproof.properties.audit import clauses
from pacproof.properties.audit.case import Case
from pacproof.properties.audit.evidence import Departure
from pacproof.properties.audit.subject import Subject, is_own_code

FORMAT: Final = "pacproof-audit"
# A case is a few kilobytes, and one with an error for each of 100,000 players is under this.
MAX_BYTES = 2**24

Form = TypeVar("Form")


class SavedFailure(msgspec.Struct, frozen=True):
    format: Literal["pacproof-audit"]
    version: int
    learner: str
    command: bool  # whether `learner` is a command line
    clause: str
    message: str
    case: Case

    @property
    def subject(self) -> Subject:
        """A file may come from anyone, so it cannot start a command, or import anything but the user's own code."""
        if self.command:
            raise InputError(f"a saved failure never starts a command itself: add --exec {shlex.quote(self.learner)}")
        if not is_own_code(self.learner):
            raise InputError(f"{self.learner} is not a function under {Path.cwd()}: name the learner with --learner")
        return Subject(self.learner)


def save_failure(folder: Path, subject: Subject, case: Case, departure: Departure) -> Path | None:
    """The file's path, or None where the folder is read-only: that must not cost the finding."""
    failure = SavedFailure(FORMAT, 1, subject.name, subject.is_command, departure.clause, str(departure), case)
    text = msgspec.json.encode(failure) + b"\n"
    file = folder / f"{case.setting.algorithm.lower()}-{departure.clause}-{hashlib.sha256(text).hexdigest()[:8]}.json"
    try:
        Output(file, FAILURE).write(text)
    except InputError:
        return None
    return file


class _Heading(msgspec.Struct):
    format: str
    version: int


def format_of(file: Path) -> str:
    """`check` saves failures too, in a format of its own."""
    return _read(file, _Heading).format


def load_failure(file: Path) -> SavedFailure:
    if (heading := _read(file, _Heading)).format == FORMAT and heading.version > 1:
        raise InputError(f"{file} has version {heading.version}, from a later release: upgrade pacproof")
    failure = _read(file, SavedFailure)
    if failure.clause not in clauses.CLAUSES:
        raise InputError(f"{file} names the clause {failure.clause!r}, which is none of {', '.join(clauses.CLAUSES)}")
    return failure


def _read(file: Path, form: type[Form]) -> Form:
    try:
        with file.open(encoding="utf-8-sig") as stream:
            if len(text := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        return msgspec.json.decode(text, type=form, strict=False)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(f"{file} is not a saved failure ({error}): name a file from {FOLDER}/") from None
