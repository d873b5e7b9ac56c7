"""`[tool.pacproof]` as the defaults of a command's options, so that a flag wins over a setting."""

from typing import Any

from pacproof.settings import project_settings

# These ask about a proof or a saved failure as it stands, and a team's variant of the constants is not part of that.
WITHOUT_SETTINGS = ("verify", "prove", "library", "tighten", "replay")


def option_defaults(command: Any) -> dict[str, object]:
    """By parameter name, for those of a Typer command's options that have a setting.

    The constants are left to whatever loads the proof, which alone knows their names.
    """
    if command.name in WITHOUT_SETTINGS:
        return {}
    settings = project_settings()
    by_flag = {f"--{key}": getattr(settings, key) for key in ("profile", "schedule", "seed", "workers")}
    return {
        option.name: by_flag[flag] for option in command.params for flag in option.opts if by_flag.get(flag) is not None
    }
