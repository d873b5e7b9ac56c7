"""The protocol of any spec: a command in any language, made to look like a Python function."""

from typing import Any

from pacproof.errors import TaskMisuse
from pacproof.properties.audit.remote import Command, Message
from pacproof.properties.specs.model import Model


class Call(Message):
    name: str
    args: list[Any] = []  # noqa: RUF012 - msgspec copies it


class Done(Message):
    value: Any = None


class Remote:
    def __init__(self, command: str) -> None:
        self._command = Command(command, Call | Done)

    def play(self, model: Model, task: Any) -> Any:
        command, calls = self._command, {each.name: getattr(task, each.name) for each in model.exchanges}
        given = {channel.name: getattr(task, channel.name) for channel in model.task}
        command.begin({"task": given, "seed": int(task.rng.integers(2**32))})
        while isinstance(message := command.read(), Call):
            command.owed = True
            if message.name not in calls:
                raise TaskMisuse(
                    f"the command called {message.name!r:.60}, but the task has {', '.join(calls) or 'no call'}"
                )
            command.write({"type": "reply", "value": calls[message.name](*map(_numbers, message.args))})
        if not isinstance(message, Done):
            raise TaskMisuse("the command wrote hello out of turn")
        command.rest()
        return _numbers(message.value)


def _numbers(value: Any) -> Any:
    """JavaScript writes null for NaN and Infinity."""
    return list(map(_numbers, value)) if isinstance(value, list) else float("nan") if value is None else value
