"""Files of claims: one JSON object a line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pacproof.errors import InputError
from pacproof.spelling import near_miss

MAX_BYTES = 16 * 2**20  # some 50,000 claims, which take about an hour to decide
_EXAMPLE = '{"id": "a", "claim": "log(x) < x", "assume": ["x > 0"]}'
_BETWEEN = re.compile(r"[\s,\[\]\ufeff\x1a]*")  # so that a JSON list of claims, or several files joined, reads alike
_LOST_BACKSLASH = re.compile(r"[\b\f][a-z]+|\n(u|e|eq|ot)\b|\r(ho|ight|ceil|floor)|\t(heta|au|imes|ext|frac|ilde)")
_SYNONYMS = {
    "assume": (
        *("assuming", "assumptions", "given", "hypotheses", "hyps", "premises", "conditions", "preconditions"),
        *("constraints", "requires", "suppose", "where", "when", "if", "provided", "domain", "such_that", "subject_to"),
        *("side_conditions", "for_all", "for", "range", "bounds"),
    ),
    "integer": ("ints", "integer_variables", "integer_vars", "is_integer", "naturals", "nats", "whole"),
}


class Entry(NamedTuple):
    id: str | int
    claim: str
    assume: tuple[str, ...] = ()
    integer: tuple[str, ...] = ()
    place: str = ""  # the file and line


def read_claims(path: Path) -> list[Entry]:
    """The entries of a file. Their text is not parsed here, so that one slip need not stop the other claims."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 2**20} MB: split it into several files")
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    entries = [_entry(fields, line, f"{path}, line {line}") for line, fields in _objects(text, path)]
    if not entries:
        raise InputError(f"{path} has no claims: write one on each line, such as {_EXAMPLE}")
    return entries


def _objects(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(object_pairs_hook=tuple)  # a dict would hide a key that is given twice
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            found, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = f"column {error.colno}: {error.msg.lower()}" if error.lineno == line else "the object is not closed"
            raise InputError(f"{path}, line {line}: {cause}. Each line must be JSON, such as {_EXAMPLE}") from None
        except (RecursionError, ValueError):
            raise InputError(f"{path}, line {line}: a value is too long or nested too deeply: remove it") from None
        yield line, found


def _entry(pairs: Any, line: int, place: str) -> Entry:
    if not isinstance(pairs, tuple):
        raise InputError(f"{place}: expected an object, such as {_EXAMPLE}")
    fields: dict[str, Any] = {}
    for typed, value in pairs:
        if (key := typed.strip().lower()) in fields and key in Entry._fields[:-1]:
            raise InputError(f'{place}: "{key}" is given twice: keep one')
        fields[key] = value
    if not isinstance(claim := fields.get("claim"), str):
        raise InputError(f'{place}: "claim" is missing or is not text: write it as in {_EXAMPLE}')
    if slip := near_miss(fields, _SYNONYMS):
        raise InputError(f"{place}: {slip}")
    if lost := next(filter(None, map(_LOST_BACKSLASH.search, (claim, *_texts(fields, "assume", place)))), None):
        raise InputError(f"{place}: JSON reads {json.dumps(lost[0])} as a control code: double each backslash")
    name = fields.get("id")
    if not isinstance(name, str | int | None):
        raise InputError(f'{place}: "id" must be text or a whole number')
    name = f"line {line}" if name is None else name
    return Entry(name, claim, _texts(fields, "assume", place), _texts(fields, "integer", place), place)


def _texts(fields: dict[str, Any], key: str, place: str) -> tuple[str, ...]:
    value = fields.get(key)
    texts = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f'{place}: "{key}" must be a list of text, each in double quotes')
    return tuple(text for text in texts if text.strip())
