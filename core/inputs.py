"""The one reader of the JSON files that we write, each of which carries its format and version."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from pacproof.errors import InputError

# What comes through a pipe has no size to ask for, and may have no end.
MAX_PIPED_BYTES = 2**25

Form = TypeVar("Form")
Migration = Callable[[dict[str, Any]], dict[str, Any]]


class Format(NamedTuple):
    name: str
    version: int
    noun: str  # as in "x.json is not ..."
    max_bytes: int
    earlier: Mapping[tuple[str, int], Migration] = {}  # by format and version, what makes a current file of each


class Heading(msgspec.Struct):
    format: str
    version: int


def read(path: Path, form: type[Form], kind: Format) -> Form:
    return decode(read_text(path, kind.max_bytes), form, kind, str(path))


def decode(text: str | bytes, form: type[Form], kind: Format, place: str) -> Form:
    """A whole file, or the header of one in JSON Lines."""
    try:
        heading = msgspec.json.decode(text, type=Heading, strict=False)
        if migrate := kind.earlier.get((heading.format, heading.version)):
            text = msgspec.json.encode(
                migrate(msgspec.json.decode(text)) | {"format": kind.name, "version": kind.version}
            )
        elif heading.format == kind.name and heading.version > kind.version:
            raise InputError(f"{place} has version {heading.version}, from a later release: upgrade pacproof")
        elif (heading.format, heading.version) != (kind.name, kind.version):
            raise InputError(f"{place} is not {kind.noun}: it is {heading.format!r:.60}, version {heading.version}")
        return msgspec.json.decode(text, type=form, strict=False)
    except (msgspec.DecodeError, RecursionError, LookupError, TypeError, UnicodeError) as error:
        raise InputError(f"{place} is not {kind.noun}: {error}") from None


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            max_bytes = max_bytes if size else min(max_bytes, MAX_PIPED_BYTES)
            content = b"" if size > max_bytes else file.read(size or max_bytes)
            if file.read(1):
                raise InputError(f"{path} is larger than the limit of {max_bytes // 2**20} MB")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
