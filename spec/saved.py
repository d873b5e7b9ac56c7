"""Schedules as JSON, for use in other languages and for checking again later."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from pacproof.errors import InputError
from pacproof.inputs import Format, Heading, read
from pacproof.spec.schedule import Doubling, Parameters, Schedule, schedule_for

# All six schedules take 6 kB.
FORMAT = Format("pacproof-schedules", 1, "a file that `pacproof plan --save` writes", 2**20)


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


class _File(Heading):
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
    return (
        msgspec.json.format(msgspec.json.encode(_File(FORMAT.name, FORMAT.version, list(map(described, schedules)))))
        + b"\n"
    )


def read_schedules(path: Path) -> list[Schedule]:
    """Each is worked out again from its parameters and constants, so that an edited number cannot pass as proved."""
    if not (saved := read(path, _File, FORMAT).schedules):
        raise InputError(f"{path} holds no schedule")
    return [_worked_out(each, path) for each in saved]


def _worked_out(saved: SavedSchedule, path: Path) -> Schedule:
    parameters = Parameters.of(*msgspec.structs.astuple(saved.parameters))
    schedule = replace(schedule_for(saved.algorithm, parameters, saved.constants), tuned=saved.tuned)
    for field in ("rounds", "training_samples", "test_samples", "total_samples", "update", "output"):
        if (found := getattr(saved, field)) != (expected := getattr(described(schedule), field)):
            raise InputError(f"{path}: {saved.algorithm} has {field} = {found}, but its constants give {expected}")
    return schedule
