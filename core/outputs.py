"""The one writer. A file is written whole or not at all, and replaces only our own output of the same kind."""

import os
import re
import signal
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, NamedTuple

from pacproof.errors import InputError

FOLDER = Path(".pacproof")  # where failures are saved
STORE = FOLDER / "proofs.json"  # and what the search for proofs has found
# Every signature lies within this many bytes of the start.
HEAD = 4096
# The kernel's own limit on a chain of symbolic links.
MAX_LINKS = 40

_discarded: dict[Path, int] = {}  # the mode of each, for the file that takes its place


class Kind(NamedTuple):
    noun: str
    signature: bytes  # a pattern for how our own output starts, and a user's file in the same format does not


JUNIT = Kind("JUnit report", rb"<\?xml [^>]*>\s*<testsuites [^>]*name=\"pacproof \w+\"")
HTML = Kind("HTML report", rb"<!doctype html>\s*<html[^\n]*<meta name=\"pacproof-report-version\"")
LATEX = Kind("LaTeX appendix", rb"% pacproof appendix, version ")
OBLIGATIONS = Kind("file of obligations", rb"; pacproof obligations, version ")
CERTIFICATE = Kind("certificate", rb"\(\* pacproof certificate, version ")
COQ_PROJECT = Kind("list of certificates", rb"# pacproof certificates, version ")
ERRATA = Kind("errata page", rb"# Errata\s+<!-- Generated: pacproof verify ")
SCHEDULES = Kind("file of schedules", rb'\{\s*"format": "pacproof-schedules"')
CLASSIFIER = Kind("classifier", rb'\{\s*"format": "pacproof-classifier"')
PREDICTIONS = Kind("file of predictions", rb'(line|row),label,(chance of [^,\n]*|"chance of ([^"]|"")*")\n')
TRACE = Kind("trace", rb'\{"format":"pacproof-trace","version":\d+,"writer":"pacproof"')
PROOFS = Kind("store of proofs", rb'\{"format":"pacproof-proofs"')
FAILURE = Kind("saved failure", rb'\{"format":"pacproof-(audit|run)"')


@dataclass(frozen=True)
class Output:
    path: Path
    kind: Kind
    force: bool = False  # whether to replace a file that is not ours

    def check(self) -> None:
        """Refuse now what would otherwise be refused only after the long work."""
        with self._reporting():
            if self.target.is_dir():
                raise InputError(f"{self.path} is a folder: name a file")
            if self.is_stream:
                return
            require_writable(self.target)
            if self.target.exists() and self.target.stat().st_size and not (self.force or self._is_ours()):
                raise InputError(
                    f"{self.path} exists and is no {self.kind.noun} that pacproof wrote, so it is left as it is: "
                    "name another file, or add --force to replace it"
                )
            TemporaryFile(dir=next(filter(Path.exists, self.target.parents))).close()

    @property
    def target(self) -> Path:
        """What is written, and so what is checked: `missing/../file` does not exist, but leads to a file that does."""
        return Path(os.path.realpath(self.path))

    @property
    def is_stream(self) -> bool:
        """A device, a pipe or an open descriptor. It is appended to, and never replaced."""
        return _descriptor(self.path) is not None or (self.target.exists() and not self.target.is_file())

    def discard(self) -> None:
        """Remove our own earlier output, so that nobody takes it for that of this run."""
        with suppress(OSError, RuntimeError, ValueError):
            if not self.is_stream and self._is_ours():
                require_writable(self.target)
                _discarded[self.target] = self.target.stat().st_mode
                self.target.unlink()

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The file takes its name only if the block ends well. Missing folders are made."""
        self.check()
        with self._reporting():
            if self.is_stream:
                # Opening /dev/stdout afresh would give a second position in a redirected file.
                number = _descriptor(self.path)
                with self.target.open("ab") if number is None else os.fdopen(os.dup(number), "wb") as stream:
                    yield stream
                return
            target = self.target
            target.parent.mkdir(parents=True, exist_ok=True)
            with _draft_beside(target) as draft:
                with draft.open("xb") as stream:
                    if mode := target.stat().st_mode if target.exists() else _discarded.get(target):
                        draft.chmod(stat.S_IMODE(mode))
                    yield stream
                self.check()
                draft.replace(target)

    def write(self, content: bytes) -> None:
        with self.open() as stream:
            stream.write(content)

    def _is_ours(self) -> bool:
        with self.target.open("rb") as present:
            return bool(re.match(self.kind.signature, present.read(HEAD)))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from None


def require_writable(path: Path) -> None:
    """Renaming would replace a read-only file, and root may write to one."""
    with suppress(FileNotFoundError):
        if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            raise InputError(f"{path} is read-only, so it is left as it is: name another file")


def same_file(first: Path, second: Path) -> bool:
    first, second = (Path(os.path.realpath(each)) for each in (first, second))
    with suppress(OSError):
        return first.samefile(second)
    return first == second


def _descriptor(path: Path) -> int | None:
    """The descriptor of this process that a path such as /dev/stdout leads to."""
    for _ in range(MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    """A name that is removed however the block ends, by SIGTERM too."""
    draft, owner = target.with_name(f".pacproof-{os.urandom(6).hex()}.part"), os.getpid()

    def stop(number: int, _: object) -> None:
        if os.getpid() == owner:  # a fork inherits the handler
            draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    endings = (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP"))
    in_main = threading.current_thread() is threading.main_thread()
    caught = [number for number in endings if in_main and signal.getsignal(number) is signal.SIG_DFL]
    try:
        for number in caught:
            signal.signal(number, stop)
        yield draft
    finally:
        draft.unlink(missing_ok=True)
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
