"""Whose code is run: a Python function, or a command that speaks the protocol."""

import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from pacproof.errors import InputError
from pacproof.processes import can_fork

Implementation = Callable[[Any], Any]


@dataclass(frozen=True)
class Subject:
    name: str  # FILE.py:FUNCTION, MODULE:FUNCTION, or a command line
    is_command: bool = False
    function: Implementation | None = None

    @staticmethod
    def of(code: "Implementation | str | Subject") -> "Subject":
        if isinstance(code, Subject):
            return code
        if isinstance(code, str):
            return Subject(code)
        name, module = name_of(code), getattr(code, "__module__", "")
        if can_fork():
            return Subject(name, function=code)
        if "<" in name or module == "__main__":
            raise InputError(
                f"without fork, code must be given by name: move {name} to a module, and give FILE.py:FUNCTION"
            )
        return Subject(name)

    @property
    def needs_interpreter(self) -> bool:
        """A function that was given as an object can be reached only by a fork, unless it pickles."""
        return self.function is None or not can_fork()

    def load(self) -> Implementation:
        """This runs the user's code, so it is called in a child."""
        function = self.function or _find(self.name)
        try:
            inspect.signature(function).bind("task")
        except TypeError:
            raise InputError(f"{self.name} cannot be called with one argument: write it as learn(task)") from None
        except ValueError:
            pass  # a compiled function may have no signature
        return function


def name_of(function: object) -> str:
    name, module = getattr(function, "__qualname__", None), inspect.getmodule(function)
    if name and module and module.__package__:  # its file may not run on its own
        return f"{module.__name__}:{name}"
    file = getattr(function, "__globals__", {}).get("__file__") or getattr(module, "__file__", None)
    return f"{from_here(file)}:{name}" if name and file else "<learner>"


def from_here(file: str | Path) -> Path:
    """A path under the working folder is kept relative, so that it holds in another checkout."""
    whole = Path(os.path.abspath(file))  # noqa: PTH100 - a link is not followed
    return whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole


def own_file(name: str, root: Path) -> Path | None:
    """The file under `root` in which the name leads to something at the top, or to a spec's reference."""
    place, _, path = name.rpartition(":")
    files = [place] if place.endswith(".py") else [place.replace(".", "/") + end for end in (".py", "/__init__.py")]
    try:
        found = [file.resolve() for file in (root / each for each in files) if file.is_file()]
    except (OSError, ValueError):
        return None
    inside = (file for file in found if file.is_relative_to(root.resolve()))
    return next(inside, None) if path.removesuffix(".reference").isidentifier() else None


def _find(name: str) -> Implementation:
    place, _, path = name.rpartition(":")
    if not place or not path:
        raise InputError(f"{name} names no function: write FILE.py:FUNCTION or MODULE:FUNCTION, as in learner.py:learn")
    sys.path.insert(0, str(Path.cwd()))
    module = _run_file(Path(place)) if place.endswith(".py") or "/" in place else import_module(place)
    try:
        found: Implementation = reduce(getattr, path.split("."), module)  # type: ignore[assignment]
    except AttributeError:
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise InputError(f"{place} has no {path}: it defines {', '.join(own[:10]) or 'no function'}") from None
    return found


def _run_file(file: Path) -> ModuleType:
    if not file.is_file():
        raise InputError(f"there is no file {file}: give its path from {Path.cwd()}")
    sys.path.insert(0, str(file.resolve().parent))  # as if it were run, so that it finds its neighbours
    if b"pacproof" in (source := file.read_bytes()) and (b"Lemma(" in source or b"Spec(" in source):
        from pacproof.prover.loading import load_file  # a proof may say what plain Python cannot

        return load_file(file).module
    name = f"audited_{file.stem}" if file.stem in sys.modules else file.stem
    loader = SourceFileLoader(name, str(file.resolve()))
    sys.modules[name] = module = module_from_spec(spec_from_loader(name, loader) or ModuleSpec(name, loader))
    loader.exec_module(module)
    return module
