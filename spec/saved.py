"""Schedules as JSON, for use in other languages and for checking again later."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from pacproof.errors import InputError
from pacproof.spec.schedule import Doubling, Parameters, Schedule, schedule_for

FORMAT, VERSION = "pacproof-schedules", 1
# All six schedules take 6 kB.
MAX_BYTES = 2**20


class _Point(msgspec.Struct):
    k: int
    d: int
    epsilon: str
    delta: str
    alpha: str | None


class SavedSchedule(msgspec.Struct):
    """Fractions are exact strings, such as "3/4"."""

    algorithm: str
    tuned: bool
    parameters: _Point
    constants: dict[str, str]  # those that differ from the paper's
    rounds: int
    training_samples: int
    test_samples: int
    total_samples: int
    update: dict[str, str | None]
    output: str


class _Header(msgspec.Struct):
    format: str
    version: int


class _File(_Header):
    schedules: list[SavedSchedule]


def described(schedule: Schedule) -> SavedSchedule:
    point, update = schedule.parameters, schedule.update
    numbers = {name: None if value is None else str(value) for name, value in vars(update).items()}
    return SavedSchedule(
        schedule.name,
        schedule.tuned,
        _Point(point.k, point.d, str(point.epsilon), str(point.delta), (point.alpha and str(point.alpha)) or None),
        {name: str(value) for name, value in schedule.changes},
        schedule.rounds,
        schedule.training_samples,
        schedule.test_samples,
        schedule.total_samples,
        {"rule": "doubling" if isinstance(update, Doubling) else "proportional", **numbers},
        schedule.algorithm.output.name,
    )


def encode_schedules(schedules: Iterable[Schedule]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_File(FORMAT, VERSION, list(map(described, schedules))))) + b"\n"


def read_schedules(path: Path) -> list[Schedule]:
    """Each is worked out again from its parameters and constants, so that an edited number cannot pass as certified."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than {MAX_BYTES:,} bytes, so it is not a file of schedules")
        text = path.read_text(encoding="utf-8-sig")
        header = msgspec.json.decode(text, type=_Header)
        if (header.format, header.version) != (FORMAT, VERSION):
            raise InputError(f"{path} is {header.format} version {header.version}; this reads {FORMAT} {VERSION}")
        saved = msgspec.json.decode(text, type=_File).schedules
    except (OSError, UnicodeError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is not a file that `pacproof plan --save` writes: {error}") from None
    if not saved:
        raise InputError(f"{path} holds no schedule")
    return [_worked_out(each, path) for each in saved]


def _worked_out(saved: SavedSchedule, path: Path) -> Schedule:
    parameters = Parameters.of(*msgspec.structs.astuple(saved.parameters))
    schedule = replace(schedule_for(saved.algorithm, parameters, saved.constants), tuned=saved.tuned)
    for field in ("rounds", "training_samples", "test_samples", "total_samples", "update", "output"):
        if (found := getattr(saved, field)) != (expected := getattr(described(schedule), field)):
            raise InputError(f"{path}: {saved.algorithm} has {field} = {found}, but its constants give {expected}")
    return schedule
