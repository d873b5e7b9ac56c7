"""A user's learner with its source, which tells one version from another and can be sent to a cluster."""

from __future__ import annotations

import atexit
import inspect
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pacproof import processes
from pacproof.errors import InputError
from pacproof.properties.audit.trial import describe
from pacproof.properties.campaign.imports import files_behind, files_of, imported_files, is_installed
from pacproof.properties.subject import Implementation, Subject

# A learner may use the global random generators and may print, so a process runs one at a time.
TURN = threading.RLock()

Sources = tuple[tuple[str, bytes], ...]


@dataclass(frozen=True)
class PortableLearner:
    name: str
    function: Implementation
    sources: Sources  # its own file and the user's code that it imports, by the paths at which workers get them
    origin: str = ""  # the name by which it was given, if it was

    @staticmethod
    def of(learner: Implementation | str) -> PortableLearner:
        subject, before = Subject.of(learner), set(sys.modules)
        function, learner = _load(subject), subject.function or subject.name
        loaded = [module for name, module in list(sys.modules.items()) if name not in before]
        if not isinstance(learner, str):
            source = ""
            with suppress(OSError, TypeError):
                source += inspect.getsource(function)  # two lambdas have one name
                source += inspect.getsource(inspect.getmodule(function) or function)
            files = imported_files(files_behind(function)) - files_of([inspect.getmodule(function)])
            return PortableLearner(subject.name, function, (("", source.encode()), *_contents(files, ())))
        place, _, path = learner.rpartition(":")
        is_file = place.endswith(".py") or "/" in place
        own = Path(place if is_file else getattr(sys.modules[place], "__file__", None) or "").resolve()
        roots = (own.parent, Path.cwd()) if is_file else (Path.cwd(),)
        files = imported_files({own} | files_of(loaded) | files_behind(function))
        contents = _contents(files - {own}, roots)
        if own.is_file():
            contents.append((_sent_as(own, roots), own.read_bytes()))
        return PortableLearner(f"{own.name}:{path}" if is_file else learner, function, tuple(sorted(contents)), learner)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin:
            return _received, (self.name, self.sources, self.origin)
        return PortableLearner, (self.name, self.function, self.sources)


@contextmanager
def learners_turn() -> Iterator[None]:
    with TURN, Path(os.devnull).open("w", errors="ignore") as nowhere, redirect_stdout(nowhere):
        yield


def _contents(files: set[Path], roots: tuple[Path, ...]) -> list[tuple[str, bytes]]:
    return sorted((_sent_as(file, roots), file.read_bytes()) for file in files if file.is_file())


def _sent_as(file: Path, roots: tuple[Path, ...]) -> str:
    """A file from elsewhere has no name: it counts for the version, but is not sent."""
    inside = (str(file.relative_to(root)) for root in roots if file.is_relative_to(root))
    return "" if is_installed(file) else next(inside, "")


def _load(subject: Subject) -> Implementation:
    try:
        with learners_turn():
            return subject.load()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"the learner could not be loaded: {describe(error)}") from None


def _received(name: str, sources: Sources, origin: str) -> PortableLearner:
    """A cluster's worker may not have the files, and may have run another version of them before."""
    if processes.is_child:
        return PortableLearner(name, _load(Subject(origin)), sources, origin)
    files: Mapping[str, bytes] = {path: content for path, content in sources if path}
    with TURN:
        for key, module in list(sys.modules.items()):
            if str(vars(module).get("__file__") if inspect.ismodule(module) else "").startswith(str(_inbox())):
                del sys.modules[key]
        sys.path[:] = [entry for entry in sys.path if not entry.startswith(str(_inbox()))]
        folder = Path(tempfile.mkdtemp(dir=_inbox()))
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        sys.path.insert(0, str(folder))
        function = _load(Subject(str(folder / name) if name.rpartition(":")[0] in files else name))
    return PortableLearner(name, function, sources, origin)


@cache
def _inbox() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="pacproof-learners-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
