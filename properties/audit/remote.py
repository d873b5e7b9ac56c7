"""The auditor's end of a JSON Lines protocol: a command in any language that serves task after task."""

import shlex
import subprocess
from contextlib import suppress
from typing import Any

import msgspec

from pacproof.errors import InputError, TaskMisuse

VERSION = 1
# Room for the weights of 100,000 players, or for a few hundred thousand examples.
MAX_LINE_BYTES = 2**24


class Message(msgspec.Struct, tag_field="type", tag=str.lower):
    pass


class Hello(Message):
    protocol: int


class Failed(Message):
    message: str


class CommandFailed(RuntimeError):
    pass


def decode(line: bytes, decoder: msgspec.json.Decoder[Any]) -> Any:
    if len(line) > MAX_LINE_BYTES:
        raise TaskMisuse(f"the command wrote a line of more than {MAX_LINE_BYTES:,} bytes")
    try:
        return decoder.decode(line)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        shown = line[:80].decode(errors="replace").strip()
        raise TaskMisuse(f"the command wrote {shown!r}, which is no message ({error}): log to standard error") from None


class Command:
    """It is started again if a task ends in any way but `stop`."""

    def __init__(self, command: str, messages: Any) -> None:
        self._command, self._decoder = command, msgspec.json.Decoder(messages | Hello | Failed)
        self._start()

    def _start(self) -> None:
        try:
            words = shlex.split(self._command)
            self._process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except (OSError, ValueError, IndexError) as error:
            raise InputError(f"the command {self._command!r} could not be started: {error}") from None
        assert self._process.stdin and self._process.stdout
        self._in, self._out = self._process.stdin, self._process.stdout
        self.owed = False  # whether the command waits for a line of ours, which may end its task
        self._idle = True
        try:
            hello = self.read()
        except (TaskMisuse, CommandFailed) as error:
            raise InputError(f"{self._command!r} does not speak the protocol: {error}") from None
        if hello != Hello(VERSION):
            raise InputError(f'{self._command!r} must first write {{"type": "hello", "protocol": {VERSION}}}')

    def begin(self, task: dict[str, object]) -> None:
        if self.owed:
            self.write({"type": "stop"})
        elif not self._idle:
            self._process.kill()
            self._process.wait()
            self._start()
        self._idle = False
        self.write({**task, "type": "task"})

    def rest(self) -> None:
        """The command has ended its task by itself, and waits for the next."""
        self._idle = True

    def read(self) -> Any:
        while (line := self._out.readline(MAX_LINE_BYTES + 1)).isspace():
            pass
        if not line:
            raise CommandFailed(f"the command ended with status {self._process.wait()}")
        if isinstance(message := decode(line, self._decoder), Failed):
            raise CommandFailed(message.message)
        return message

    def write(self, message: dict[str, object]) -> None:
        self.owed = False
        with suppress(BrokenPipeError):  # the next read says how the command ended
            self._in.write(msgspec.json.encode(message, enc_hook=lambda array: array.tolist()) + b"\n")
            self._in.flush()
