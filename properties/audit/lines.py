"""A recorded run is JSON Lines, with a header first. It is read as a stream."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO, TypeVar

import msgspec

from pacproof.errors import InputError
from pacproof.inputs import Format, decode
from pacproof.spelling import near_miss

Form = TypeVar("Form")

# The limit is on a line: room for a round of 100,000 players.
FORMAT = Format("pacproof-trace", 1, "the header of a trace", 2**23)
ONE_RUN = "A log shows one run, at one choice of parameters: a branch of the rule that it never took was not checked."


class TraceLines:
    def __init__(self, stream: TextIO, name: str) -> None:
        self.name, self.number = name, 0
        self._lines = enumerate(iter(partial(stream.readline, FORMAT.max_bytes), ""), 1)

    def refuse(self, why: str) -> InputError:
        return InputError(f"{self.name}, line {self.number:,}: {why}")

    def header(self, form: type[Form], optional: Mapping[str, Sequence[str]]) -> Form:
        """`optional` are the keys that a slip would lose in silence, each with its synonyms."""
        if not (text := next(self._texts(), None)):
            raise InputError(
                f'{self.name} is empty: a trace begins with {{"format": "{FORMAT.name}", "version": 1, ...}}'
            )
        header = decode(text, form, FORMAT, f"{self.name}, line {self.number:,},")
        self.require_no_slip(msgspec.json.decode(text), optional)
        return header

    def decoded(self, form: Any, optional: Mapping[str, Sequence[str]]) -> Iterator[Any]:
        """A log that was cut off in mid-line has no end, and is read as far as it goes."""
        # Most logs have no other keys, and are then decoded once.
        exact = msgspec.defstruct(form.__name__, [], bases=(form,), forbid_unknown_fields=True)
        strictly, loosely, keys = (msgspec.json.Decoder(each, strict=False).decode for each in (exact, form, dict))
        for text in self._texts():
            try:
                try:
                    yield strictly(text)
                except msgspec.ValidationError:
                    self.require_no_slip(keys(text), optional)
                    yield loosely(text)
            except msgspec.ValidationError as error:
                raise self.refuse(f"{error} (see docs/formats.md)") from None
            except (msgspec.DecodeError, RecursionError) as error:
                if text.endswith("\n"):
                    raise self.refuse(f"{error}: each line must be one JSON object") from None

    def require_no_slip(self, fields: Mapping[str, object], optional: Mapping[str, Sequence[str]]) -> None:
        if slip := near_miss(fields, optional):
            raise self.refuse(slip)

    def _texts(self) -> Iterator[str]:
        for self.number, text in self._lines:  # noqa: B020
            if len(text) >= FORMAT.max_bytes:
                raise self.refuse(
                    f"it is longer than the limit of {FORMAT.max_bytes:,} characters: write a line a round"
                )
            if not text.isspace():
                yield text


@contextmanager
def trace_lines(file: Path) -> Iterator[TraceLines]:
    try:
        with file.open(encoding="utf-8-sig") as stream:
            yield TraceLines(stream, str(file))
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: decompress it, or save it in that encoding") from None
