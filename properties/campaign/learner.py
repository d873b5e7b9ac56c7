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
from pacproof.properties.subject import Implementation, Subject

# A learner may use the global random generators and may print, so a process runs one at a time.
TURN = threading.RLock()

Sources = tuple[tuple[str, bytes], ...]


@dataclass(frozen=True)
class PortableLearner:
    name: str
    function: Implementation
    sources: Sources  # its own file and those beside it that it imports, by their paths from there
    origin: str = ""  # the name by which it was given, if it was

    @staticmethod
    def of(learner: Implementation | str) -> PortableLearner:
        subject, before = Subject.of(learner), set(sys.modules)
        function, learner = _load(subject), subject.function or subject.name
        if not isinstance(learner, str):
            source = ""
            with suppress(OSError, TypeError):
                source += inspect.getsource(function)  # two lambdas have one name
                source += inspect.getsource(inspect.getmodule(function) or function)
            return PortableLearner(subject.name, function, (("", source.encode()),))
        place, _, path = learner.rpartition(":")
        is_file = place.endswith(".py") or "/" in place
        own = Path(place if is_file else getattr(sys.modules[place], "__file__", None) or "").resolve()
        root = own.parent if is_file else Path.cwd()
        loaded = (getattr(module, "__file__", None) for name, module in list(sys.modules.items()) if name not in before)
        files = {Path(file).resolve() for file in loaded if isinstance(file, str) and not _is_installed(Path(file))}
        sources = {str(file.relative_to(root)): file for file in files | {own} if file.is_relative_to(root)}
        if not own.is_relative_to(root):
            sources[""] = own  # a module from elsewhere counts for the version, but is not sent
        contents = tuple(sorted((name, file.read_bytes()) for name, file in sources.items() if file.is_file()))
        return PortableLearner(f"{own.name}:{path}" if is_file else learner, function, contents, learner)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin:
            return _received, (self.name, self.sources, self.origin)
        return PortableLearner, (self.name, self.function, self.sources)


@contextmanager
def learners_turn() -> Iterator[None]:
    with TURN, Path(os.devnull).open("w", errors="ignore") as nowhere, redirect_stdout(nowhere):
        yield


def _is_installed(file: Path) -> bool:
    return (
        "site-packages" in file.parts or "dist-packages" in file.parts or file.is_relative_to(Path(os.__file__).parent)
    )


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
