"""A failure as a file: the spec, the code and the whole case, so that it replays whatever NumPy's streams do."""

import hashlib
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from pacproof.errors import InputError
from pacproof.inputs import Format, read
from pacproof.outputs import FAILURE, FOLDER, Output
from pacproof.properties.audit.session import Driver, Failure
from pacproof.properties.catalog import REFERENCE, is_built_in
from pacproof.properties.subject import Subject, own_file

_SAVED_BY_CHECK = ("pacproof-run", 1)


def _from_audit(old: dict[str, Any]) -> dict[str, Any]:
    return old | {"spec": old["case"]["setting"]["algorithm"]}


def _from_check(old: dict[str, Any]) -> dict[str, Any]:
    *earlier, case = ({"algorithm": old["algorithm"], **each} for each in old["cases"] or [{}])
    return {"spec": REFERENCE + old["algorithm"], "case": case, "earlier": earlier}


# One that `check` saves holds its instances, and the largest instance that can be run is under this.
FORMAT = Format(
    "pacproof-audit", 2, "a saved failure", 2**29, {("pacproof-audit", 1): _from_audit, _SAVED_BY_CHECK: _from_check}
)


class SavedFailure(msgspec.Struct, frozen=True, kw_only=True):
    format: str = FORMAT.name
    version: int = FORMAT.version
    spec: str  # an algorithm's name, or PROOF.py:NAME
    constants: dict[str, str] = {}  # msgspec copies it
    tolerance: float | None = None
    learner: str = ""
    command: bool = False  # whether `learner` is a command line
    clause: str = ""
    message: str = ""
    case: msgspec.Raw
    earlier: list[msgspec.Raw] = []

    def cases(self, driver: Driver, file: Path) -> list[Any]:
        """The earlier ones, and then the one that failed."""
        if self.clause and not driver.knows(self.clause):
            raise InputError(f"{file} names the clause {self.clause!r}, which is none of {', '.join(driver.clauses)}")
        try:
            return [
                msgspec.json.decode(each, type=driver.case_type, strict=False) for each in (*self.earlier, self.case)
            ]
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{file} is not {FORMAT.noun}: {error}") from None

    def subject(self, file: Path) -> Subject:
        """A file may come from anyone, so it cannot start a command, or load anything but the project's own code."""
        if self.command:
            raise InputError(f"a saved failure never starts a command itself: add --exec {shlex.quote(self.learner)}")
        return Subject(_located(self.learner, file, "--learner"))

    def spec_name(self, file: Path) -> str:
        return self.spec if is_built_in(self.spec) else _located(self.spec, file, "--spec")


def _located(name: str, file: Path, option: str) -> str:
    """From the folder in which the audit ran, wherever the replay does."""
    for root in _roots(file):
        if found := own_file(name, root):
            if root == Path.cwd():
                return name
            return f"{os.path.relpath(found)}:{name.rpartition(':')[2]}"
    raise InputError(f"{name} is not code under {Path.cwd()}: name it with {option}")


def _roots(file: Path) -> list[Path]:
    folder = file.resolve().parent
    return [*([folder.parent] if folder.name == FOLDER.name else []), Path.cwd()]


def load_failure(file: Path) -> SavedFailure:
    return read(file, SavedFailure, FORMAT)


def save_failure(folder: Path, driver: Driver, subject: Subject, failure: Failure) -> tuple[Path | None, str | None]:
    """The file and the command that replays it. A read-only folder gives neither, and must not cost a finding."""
    saved = SavedFailure(
        spec=driver.locator,
        constants={name: str(value) for name, value in driver.options.constants.items()},
        tolerance=driver.options.tolerance,
        learner=subject.name,
        command=subject.is_command,
        clause=failure.departure.clause,
        message=str(failure.departure),
        case=msgspec.Raw(msgspec.json.encode(failure.case)),
        earlier=[msgspec.Raw(msgspec.json.encode(case)) for case in failure.earlier],
    )
    text = msgspec.json.encode(saved) + b"\n"
    words = re.sub(r"[^a-z0-9]+", "-", f"{driver.name} {saved.clause}".lower())[:60].strip("-")
    file = folder / f"{words}-{hashlib.sha256(text).hexdigest()[:8]}.json"
    try:
        Output(file, FAILURE).write(text)
    except InputError:
        return None, None
    return file, shlex.join(["pacproof", "replay", str(file), *_options(saved, file)])


def _options(saved: SavedFailure, file: Path) -> Sequence[str]:
    """What `replay` must be told, since it trusts a file to name only the project's own code."""

    def is_own(name: str) -> bool:
        return any(own_file(name, root) for root in _roots(file))

    options = [] if is_built_in(saved.spec) or is_own(saved.spec) else ["--spec", saved.spec or "PROOF.py:NAME"]
    if saved.command:
        return [*options, "--exec", saved.learner]
    if saved.learner and not is_own(saved.learner):
        options += ["--learner", "FILE.py:FUNCTION" if "<" in saved.learner else saved.learner]
    return options
