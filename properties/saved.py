"""A failing case as a file: the whole schedule and instance, not just a seed."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from pacproof.errors import InputError
from pacproof.impl.instance_file import InstanceFile, read_text
from pacproof.impl.problem import require_fit
from pacproof.outputs import FAILURE, FOLDER, Output
from pacproof.properties.adversary import Aim
from pacproof.properties.cases import Case
from pacproof.spec.schedule import Parameters, schedule_for

FORMAT = "pacproof-run"


class SavedCase(msgspec.Struct, frozen=True):
    """Numbers are exact, so they are text."""

    seed: Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,400}$")]
    d: int
    epsilon: str
    delta: str
    alpha: str | None
    changes: dict[str, str]
    tuned: bool
    aim: Aim | None
    rigged: bool
    rounds: Annotated[int, msgspec.Meta(ge=1)] | None
    every_round: bool
    instance: InstanceFile


class SavedFailure(msgspec.Struct, frozen=True):
    format: Literal["pacproof-run"]
    version: Literal[1]
    algorithm: str
    cases: Annotated[list[SavedCase], msgspec.Meta(min_length=1)]  # several, if only statistics showed the fault


def save_cases(cases: list[Case], folder: Path = FOLDER) -> Path:
    algorithm = cases[0].schedule.name
    content = msgspec.json.encode(SavedFailure("pacproof-run", 1, algorithm, list(map(_saved, cases)))) + b"\n"
    path = folder / f"{algorithm.lower()}-{hashlib.sha256(content).hexdigest()[:8]}.json"
    Output(path, FAILURE).write(content)
    return path


def load_cases(path: Path) -> list[Case]:
    try:
        failure = msgspec.json.decode(read_text(path), type=SavedFailure)
        return [_case(failure.algorithm, saved) for saved in failure.cases]
    except (InputError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a saved failure that this release can read: {error}") from None


def _saved(case: Case) -> SavedCase:
    given, changes = case.schedule.parameters, {name: str(value) for name, value in case.schedule.changes}
    alpha = None if given.alpha is None else str(given.alpha)
    return SavedCase(
        str(case.seed), given.d, str(given.epsilon), str(given.delta), alpha, changes, case.schedule.tuned, case.aim,
        case.rigged, case.rounds, case.every_round, InstanceFile.of(case.instance),
    )  # fmt: skip


def _case(algorithm: str, saved: SavedCase) -> Case:
    instance = saved.instance.instance()
    parameters = Parameters.of(instance.k, saved.d, saved.epsilon, saved.delta, saved.alpha)
    schedule = replace(schedule_for(algorithm, parameters, saved.changes), tuned=saved.tuned)
    require_fit(instance, schedule)
    return Case(schedule, instance, int(saved.seed), saved.aim, saved.rigged, saved.rounds, saved.every_round)
