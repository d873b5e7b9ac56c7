"""Options that several commands share."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

from typer import BadParameter, Context, Option


class ScheduleKind(StrEnum):
    PAPER = "paper"
    TUNED = "tuned"


class Profile(StrEnum):
    QUICK = "quick"
    DEFAULT = "default"
    THOROUGH = "thorough"


def writable(path: Path | None) -> Path | None:
    """Refuse now a path that would fail only after the long work."""
    try:
        if path and path.is_dir():
            raise BadParameter(f"{path} is a folder: name a file")
        if path and (path.is_file() or not path.exists()):
            TemporaryFile(dir=next(filter(Path.exists, path.resolve().parents))).close()
    except OSError as error:
        raise BadParameter(f"cannot write {path}: {error.strerror}") from None
    return path


def writable_as(suffix: str) -> Callable[[Path | None], Path | None]:
    """`verify --smt proof.py` is an easy slip. Only a file of the same kind is replaced."""

    def checked(path: Path | None) -> Path | None:
        if path and path.is_file() and path.suffix.lower() != suffix:
            raise BadParameter(f"{path} exists and is no {suffix} file: remove it, or name another")
        return writable(path)

    return checked


def _markup_file(context: Context, path: Path | None) -> Path | None:
    """`verify --html proof.py` is an easy slip, and must not cost the proof."""
    if not path or not writable(path):
        return None
    if path.is_file() and path.suffix.lower() not in (".html", ".xml"):
        with path.open("rb") as present:
            if present.read(1) not in (b"", b"<"):
                raise BadParameter(f"{path} exists and is no HTML or XML file: remove it, or name another")
    written = context.meta.setdefault(__name__, set())
    if path.resolve() in written:
        raise BadParameter(f"--html and --junit both name {path}: give each its own file")
    written.add(path.resolve())
    return path


# Numbers arrive as text, so that 0.1 is exactly 1/10 and 1/3 can be typed.
Epsilon = Annotated[str, Option("--epsilon", metavar="E", help="The accuracy ε.")]
Delta = Annotated[str, Option("--delta", metavar="D", help="The chance δ that the guarantee may fail.")]
Alpha = Annotated[str | None, Option("--alpha", metavar="A", help="The slack α on OPT; not for R1 and R2.")]
ScheduleOption = Annotated[
    ScheduleKind, Option("--schedule", case_sensitive=False, help="The paper's constants, or tuned and certified ones.")
]
Changes = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a constant of the proof.")]
Seed = Annotated[int | None, Option("--seed", min=0, help="The seed of all randomness.")]
ProfileOption = Annotated[Profile, Option("--profile", case_sensitive=False, help="How hard to search.")]
Workers = Annotated[
    int | None, Option("--workers", min=1, metavar="N", help="Processes to use; the result is the same for any number.")
]
TimeLimit = Annotated[
    float | None, Option("--time-limit", min=1, max=10**6, metavar="SECONDS", help="When an audit gives up, undecided.")
]

Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Junit = Annotated[Path | None, Option("--junit", metavar="FILE", callback=_markup_file, help="Also write JUnit XML.")]
Html = Annotated[
    Path | None, Option("--html", metavar="FILE", callback=_markup_file, help="Also write a self-contained page.")
]
Verbose = Annotated[bool, Option("--verbose", "-v", help="List what holds too, and every row.")]
Smt = Annotated[
    Path | None,
    Option("--smt", metavar="FILE.smt2", callback=writable_as(".smt2"), help="Write what z3 was trusted with."),
]
