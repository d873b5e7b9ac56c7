"""`[tool.pacproof]`, from the nearest pyproject.toml."""

import difflib
import tomllib
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from pacproof.errors import InputError

# The largest projects' files, with all their tools' settings, are under a tenth of this.
MAX_BYTES = 2**20


class ScheduleKind(StrEnum):
    PAPER = "paper"
    TUNED = "tuned"


class Profile(StrEnum):
    QUICK = "quick"
    DEFAULT = "default"
    THOROUGH = "thorough"


CHOICES = {"profile": tuple(Profile), "schedule": tuple(ScheduleKind)}
LEAST = {"seed": 0, "workers": 1}
KEYS = (*CHOICES, *LEAST, "set", "waivers")


@dataclass(frozen=True)
class Settings:
    file: Path | None = None
    profile: str | None = None
    schedule: str | None = None
    seed: int | None = None
    workers: int | None = None
    changes: Mapping[str, str] = field(default_factory=dict)  # the table `set`: each constant's value, as typed
    waivers: Any = ()  # as TOML gives them; the audit knows their form


def project_settings() -> Settings:
    files = (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents))
    if not (file := next(filter(Path.is_file, files), None)):
        return Settings()
    try:
        table = _own_table(file)
        return Settings(file, **dict(_setting(key, value) for key, value in table.items()))
    except RecursionError:
        raise InputError(f"{file} is nested too deeply to be read") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8, as TOML must be: save it in that encoding") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {error}") from None


def unapplied_settings(assignments: Sequence[str], known: Container[str] | None = None) -> list[str]:
    """A note on the constants of the settings, for a command that does not read them. `known` are its proof's."""
    try:
        settings = project_settings()
    except InputError as error:
        return [f"The settings were not read: {error}."]
    given = {each.partition("=")[0] for each in assignments}
    left = [
        f"--set {name}={value}"
        for name, value in settings.changes.items()
        if name not in given and (known is None or name in known)
    ]
    return [f"The constants in {settings.file} are NOT applied here. To check under them, add {' '.join(left)}"] * bool(
        left
    )


def _own_table(file: Path) -> dict[str, Any]:
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
    # A decimal stays as it was typed, so that it is the exact fraction that it spells.
    tools = tomllib.loads(file.read_text("utf-8-sig"), parse_float=str).get("tool")
    if not isinstance(tools, dict):
        return {}
    if miscased := [name for name in tools if name != "pacproof" and name.lower() == "pacproof"]:
        raise InputError(f"TOML tells capitals apart: write [tool.pacproof], not [tool.{miscased[0]}]")
    table = tools.get("pacproof", {})
    if not isinstance(table, dict):
        raise InputError("tool.pacproof must be one table: write [tool.pacproof]")
    return table


def _setting(key: str, value: Any) -> tuple[str, Any]:
    """The field of `Settings` for a key, and its value."""
    if key not in KEYS:
        nearest = difflib.get_close_matches(key.lower(), KEYS, cutoff=0.5)
        hint = f"did you mean {' or '.join(nearest)}?" if nearest else f"the keys are {', '.join(KEYS)}"
        raise InputError(f"[tool.pacproof] has no key {key!r}: {hint}")
    if key in CHOICES:
        if str(value).lower() not in CHOICES[key]:
            raise InputError(f"{key} = {value!r} is none of {', '.join(CHOICES[key])}")
        return key, value.lower()
    if key in LEAST and (type(value) is not int or value < LEAST[key]):
        raise InputError(f"{key} = {value!r} must be a whole number from {LEAST[key]} up, without quotes")
    if key == "set":
        if not isinstance(value, dict):
            raise InputError("set must be a table: write set.r1.rounds = 6")
        return "changes", _changes(value)
    return key, value


def _changes(table: Mapping[str, Any]) -> dict[str, str]:
    changes: dict[str, str] = {}
    for name, value in _leaves(table):
        if changes.setdefault(name, value) != value:
            raise InputError(f"set.{name} is both {changes[name]} and {value}: keep one")
    return changes


def _leaves(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """TOML reads r1.rounds as a table inside a table, and "r1.rounds" as one key. Both name the same constant."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, str(value)
