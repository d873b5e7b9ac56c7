"""A finite instance as JSON: {"players": P, "classifiers": C, "d": 4}."""

from __future__ import annotations

import re
from pathlib import Path

import msgspec
import numpy as np

from pacproof.errors import InputError
from pacproof.impl.instance import Instance
from pacproof.inputs import read_text

# Room for 10,000 classifiers on 10,000 points, at three bytes a label.
MAX_BYTES = 2**29
FORM = 'an instance is {"players": P, "classifiers": C, "d": 4}, where d may be left out'


class InstanceFile(msgspec.Struct, omit_defaults=True):
    """Rows are decoded one at a time, since a Python number takes up to 30 times the room of an array's entry."""

    players: list[msgspec.Raw]
    classifiers: list[msgspec.Raw]
    d: int | float | None = None

    @staticmethod
    def of(instance: Instance) -> InstanceFile:
        def rows(table: np.ndarray) -> list[msgspec.Raw]:
            return [msgspec.Raw(msgspec.json.encode(row.tolist())) for row in table]

        return InstanceFile(rows(instance.players), rows(instance.classifiers), instance.d)

    def instance(self) -> Instance:
        players = [_row(row, f"players[{i}]", list[tuple[float, float]]) for i, row in enumerate(self.players)]
        classifiers = [_labels(row, f"classifiers[{h}]") for h, row in enumerate(self.classifiers)]
        return Instance.of(players, classifiers, self.d)


def read_instance(path: Path) -> Instance:
    text = read_text(path, MAX_BYTES)
    try:
        given = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        fields = {key.strip().lower(): value for key, value in given.items()}
        if len(fields) < len(given):
            raise InputError(f"two of the keys {', '.join(given)} differ only in letter case or spaces: keep one")
        respelled = text if fields.keys() == given.keys() else msgspec.json.encode(fields)
        return msgspec.json.decode(respelled, type=InstanceFile).instance()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is not an instance ({_located(str(error), text)}): {FORM}") from None


def _located(error: str, text: str) -> str:
    """The error with a line and a quotation in place of a byte's number."""
    if not (byte := re.search(r"\(byte (\d+)\)", error)):
        return error
    before = text.encode()[: int(byte[1])].decode(errors="ignore")
    line = before.count("\n") + 1
    return error.replace(byte[0], f"on line {line}, at {text[len(before) : len(before) + 12]!r}")


def _row(row: msgspec.Raw, name: str, kind: object) -> np.ndarray:
    try:
        return np.array(msgspec.json.decode(row, type=kind), float)
    except msgspec.DecodeError as error:
        form = "a list of [chance with label 0, chance with label 1]" if name[0] == "p" else "a list of 0s and 1s"
        raise InputError(f"{name} must be {form}, one for each point ({error})") from None


def _labels(row: msgspec.Raw, name: str) -> np.ndarray:
    labels = _row(row, name, list[bool | float])
    return labels.astype(np.uint8) if ((labels == 0) | (labels == 1)).all() else labels  # Instance names a bad one
