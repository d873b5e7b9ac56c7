"""The record of finished runs: a header line, then a line for each run. It is only ever appended to.

A line counts once its line break is written, so a kill in mid-write costs that run's time and nothing else.
"""

import os
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import msgspec
from filelock import FileLock, Timeout

from pacproof.errors import InputError
from pacproof.inputs import Format, decode
from pacproof.outputs import require_writable
from pacproof.properties.campaign.trials import MAX_RUNS, RunResult, digest

# The header is the longest line, and takes under 2 kB with every constant changed.
MAX_LINE = 2**16
FORMAT = Format("pacproof-campaign", 1, "a campaign's journal", MAX_LINE)


class _Header(msgspec.Struct):
    format: str
    version: int
    campaign: dict[str, object] = {}  # msgspec copies it


class Journal:
    def __init__(self, path: Path, identity: Mapping[str, object]) -> None:
        self.path, self._identity = path, identity
        self.results: dict[int, RunResult] = {}

    def __enter__(self) -> Self:
        with ExitStack() as held:
            try:
                if self.path.exists() and not self.path.is_file():
                    raise InputError(f"the journal {self.path} is not a regular file: give a file's name")
                require_writable(self.path)
                self.path.parent.mkdir(parents=True, exist_ok=True)
                lock = self.path.resolve().with_name(f".{self.path.resolve().name}.pacproof-lock")
                held.enter_context(FileLock(lock, blocking=False))
                held.callback(_remove, lock)
                self._file = held.enter_context(self.path.open("a+b"))
            except Timeout:
                raise InputError(f"another campaign is writing to {self.path}: let it finish, or stop it") from None
            except OSError as error:
                raise InputError(
                    f"cannot open the journal {self.path}: {error.strerror}. Give another with --journal"
                ) from None
            self._read()
            self._held = held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def add(self, results: Iterable[RunResult]) -> None:
        new = {result.run: result for result in results if result.run not in self.results}
        self._write(msgspec.json.Encoder().encode_lines(new.values()))
        self.results |= new

    def _write(self, lines: bytes) -> None:
        try:
            while lines:  # unbuffered, so that a forked worker holds no copy to write again
                lines = lines[os.write(self._file.fileno(), lines) :]
        except OSError as error:
            raise InputError(f"cannot write the journal {self.path}: {error.strerror}") from None

    def _read(self) -> None:
        header = msgspec.json.encode(_Header(FORMAT.name, FORMAT.version, dict(self._identity))) + b"\n"
        self._file.seek(0)
        first = self._file.readline(MAX_LINE)
        if first != header and header.startswith(first):
            self._file.truncate(0)
            self._write(header)
            return
        self._require_same(first)
        decoder, whole = msgspec.json.Decoder(RunResult), len(first)
        for number, line in enumerate(iter(lambda: self._file.readline(MAX_LINE), b""), 2):
            if not line.endswith(b"\n") and len(line) < MAX_LINE:
                self._file.truncate(whole)
                return
            whole += len(line)
            if not line.strip():
                continue
            try:
                result = decoder.decode(line)
                if not 0 <= result.run < MAX_RUNS or self.results.setdefault(result.run, result) != result:
                    raise ValueError(f"run {result.run} is out of range, or has two results")
            except (ValueError, RecursionError, msgspec.DecodeError) as error:
                raise InputError(
                    f"line {number} of {self.path} is damaged ({error}): delete that line, and its run is made again"
                ) from None
            self._require_unchanged(result.imported)

    def _require_unchanged(self, files: Mapping[str, str]) -> None:
        for name, known in files.items():
            if not ((file := Path(name)).is_file() and digest([file.read_bytes()]) == known):
                raise InputError(
                    f"{self.path} belongs to another campaign: the learner imported {name}, which has changed since. "
                    "Give another --journal, or delete this one to start again"
                )

    def _require_same(self, line: bytes) -> None:
        try:
            header = decode(
                line.removeprefix(BOM_UTF8) if line.endswith(b"\n") else b"", _Header, FORMAT, str(self.path)
            )
        except InputError as error:
            raise InputError(f"{error}. It is left as it is: give another --journal") from None
        for key, value in self._identity.items():
            if header.campaign.get(key) != value:
                raise InputError(
                    f"{self.path} belongs to another campaign: its {key} is {header.campaign.get(key)!r:.60}, not "
                    f"{value!r:.60}. Give another --journal, or delete this one to start again"
                )


def _remove(lock: Path) -> None:
    with suppress(OSError):  # Windows keeps a file that is open
        lock.unlink()
