"""`[tool.pacproof]` as the defaults of a command's options, so that a flag wins over a setting."""

from collections.abc import Container, Sequence
from typing import Any

from pacproof.errors import InputError
from pacproof.properties.settings import Settings, project_settings

# These ask about a proof or a saved failure as it stands, and a team's variant of the constants is not part of that.
WITHOUT_SETTINGS = ("verify", "prove", "tighten", "replay")


def option_defaults(command: Any) -> dict[str, object]:
    """By parameter name, for those of a Typer command's options that have a setting."""
    if command.name in WITHOUT_SETTINGS:
        return {}
    settings = project_settings()
    by_flag = {f"--{key}": getattr(settings, key) for key in ("profile", "schedule", "seed", "workers")}
    by_flag["--set"] = _assignments(settings)
    return {
        option.name: by_flag[flag] for option in command.params for flag in option.opts if by_flag.get(flag) is not None
    }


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


def _assignments(settings: Settings) -> list[str] | None:
    if not settings.changes:
        return None
    from pacproof.spec.values import read_changes

    assignments = [f"{name}={value}" for name, value in settings.changes.items()]
    try:
        read_changes(assignments)
    except InputError as error:
        raise InputError(f"{settings.file}: {error}") from None
    return assignments
