"""Who is audited: a Python function, or a command that speaks the protocol."""

import inspect
import shlex
import sys
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

from pacproof.errors import InputError
from pacproof.properties.audit.protocol import Remote
from pacproof.properties.audit.task import Learner


@dataclass(frozen=True)
class Subject:
    name: str  # FILE.py:FUNCTION, MODULE:FUNCTION, or a command line
    is_command: bool = False
    function: Learner | None = None

    @staticmethod
    def of(learner: "Learner | str | Subject") -> "Subject":
        if isinstance(learner, Subject):
            return learner
        if isinstance(learner, str):
            return Subject(learner)
        name, file = getattr(learner, "__qualname__", None), getattr(inspect.getmodule(learner), "__file__", None)
        if not name or not file:
            return Subject("<learner>", function=learner)
        module = inspect.getmodule(learner)
        if module and module.__package__:  # its file may not run on its own
            return Subject(f"{module.__name__}:{name}", function=learner)
        place = Path(file).relative_to(Path.cwd()) if Path(file).is_relative_to(Path.cwd()) else file
        return Subject(f"{place}:{name}", function=learner)

    @property
    def replay_option(self) -> str:
        """What `pacproof replay` must be told, since a saved failure is trusted to name only the user's own code."""
        if self.is_command:
            return f" --exec {shlex.quote(self.name)}"
        if is_own_code(self.name):
            return ""
        return f" --learner {'FILE.py:FUNCTION' if '<' in self.name else shlex.quote(self.name)}"

    def load(self) -> Learner:
        """This runs the user's code, so it is called in the worker."""
        if self.is_command:
            return Remote(self.name)
        learner = self.function or _find(self.name)
        try:
            inspect.signature(learner).bind("task")
        except TypeError:
            raise InputError(f"{self.name} cannot be called with one argument: write it as learn(task)") from None
        except ValueError:
            pass  # a compiled function may have no signature
        return learner


def is_own_code(name: str) -> bool:
    """Whether the name leads to a function at the top of a file under the working directory."""
    place, _, path = name.rpartition(":")
    files = [place] if place.endswith(".py") else [place.replace(".", "/") + end for end in (".py", "/__init__.py")]
    try:
        found = [file.resolve() for file in map(Path, files) if file.is_file()]
    except (OSError, ValueError):
        return False
    return path.isidentifier() and any(file.is_relative_to(Path.cwd().resolve()) for file in found)


def _find(name: str) -> Learner:
    place, _, path = name.rpartition(":")
    if not place or not path:
        raise InputError(f"{name} names no function: write FILE.py:FUNCTION or MODULE:FUNCTION, as in learner.py:learn")
    sys.path.insert(0, str(Path.cwd()))
    module = _run_file(Path(place)) if place.endswith(".py") or "/" in place else import_module(place)
    try:
        learner: Learner = reduce(getattr, path.split("."), module)  # type: ignore[assignment]
    except AttributeError:
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise InputError(f"{place} has no {path}: it defines {', '.join(own[:10]) or 'no function'}") from None
    return learner


def _run_file(file: Path) -> ModuleType:
    if not file.is_file():
        raise InputError(f"there is no file {file}: give its path from {Path.cwd()}")
    sys.path.insert(0, str(file.resolve().parent))  # as if it were run, so that it finds its neighbours
    name = f"audited_{file.stem}" if file.stem in sys.modules else file.stem
    loader = SourceFileLoader(name, str(file.resolve()))
    spec = spec_from_loader(name, loader)
    assert spec
    sys.modules[name] = module = module_from_spec(spec)
    loader.exec_module(module)
    return module
