"""The user's files that some code may import, as it loads or later. Most are found without running anything."""

import ast
import inspect
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib.machinery import PathFinder
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

# These import or run whatever they are given.
_LOADERS = ("import_module", "__import__", "run_module", "run_path", "spec_from_file_location")
# In place of a module that is found but has no file: nothing under the standard library's folder is the user's.
_BUILT_IN = Path(os.__file__).resolve().parent
# Folders that hold no code of the user's own.
_NOT_SOURCE = ("site-packages", "dist-packages", "node_modules", "__pycache__")


class LateImports:
    """What this process imports from now on, as unpickling or a name that is worked out may make it do."""

    def __init__(self, known: Iterable[bytes]) -> None:
        self._known, self._modules = set(known), set(sys.modules)

    def new(self) -> Iterator[tuple[Path, bytes]]:
        """Each file and its text, once."""
        if len(sys.modules) != len(self._modules):
            before, self._modules = self._modules, set(sys.modules)
            for file in sorted(files_of(sys.modules.get(name) for name in self._modules - before)):
                if file.is_file() and (text := file.read_bytes()) not in self._known:
                    yield file, text


def imported_files(files: Iterable[Path]) -> set[Path]:
    """These files, and all that they lead to."""
    found: set[Path] = set()
    waiting = set(files)
    while waiting:
        found.add(file := waiting.pop())
        with suppress(OSError, SyntaxError, ValueError):  # a compiled module has no text
            reached = _reached_from(file)
            waiting |= set(filter(_is_the_users, reached)) - found
    return found


def files_of(modules: Iterable[object]) -> set[Path]:
    names = (vars(module).get("__file__") for module in modules if inspect.ismodule(module))
    return set(filter(_is_the_users, (Path(name).resolve() for name in names if isinstance(name, str))))


def files_behind(function: object) -> set[Path]:
    """The files of a function, and of what it wraps or refers to. One from a notebook has no file of its own."""
    seen, waiting = {}, [function]
    while waiting:
        if id(value := waiting.pop()) in seen:
            continue
        seen[id(value)] = module = inspect.getmodule(value)
        if isinstance(value, partial):
            waiting += [value.func, *value.args, *value.keywords.values()]
        elif inspect.isfunction(value) and (files_of([module]) or not hasattr(module, "__file__")):
            waiting += [value.__globals__[name] for name in value.__code__.co_names if name in value.__globals__]
            with suppress(ValueError):  # an empty cell
                waiting += [cell.cell_contents for cell in value.__closure__ or ()]
    return files_of(seen.values())


def is_installed(file: Path) -> bool:
    return any(part in _NOT_SOURCE for part in file.parts) or file.is_relative_to(_BUILT_IN)


def _is_the_users(file: Path) -> bool:
    if is_installed(file):
        return file in _installed_from_source()
    return not any(file.is_relative_to(folder) for folder in _our_folders())


@cache
def _our_folders() -> list[Path]:
    """An editable install has them outside site-packages."""
    names = "errors", "cli", "impl", "library", "properties", "prover", "report", "spec"
    specs = (find_spec(f"pacproof.{name}") for name in names)
    return [Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin]


@cache
def _installed_from_source() -> set[Path]:
    """Packages that were installed from a folder or a repository can change without a new version."""
    files = set()
    for package in distributions():
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        is_source = "vcs_info" in origin or origin.get("dir_info") in ({}, {"editable": False})
        if is_source and package.name != "pacproof":
            files |= {Path(str(file.locate())).resolve() for file in package.files or ()}
    return files


def _reached_from(file: Path) -> set[Path]:
    """A file that works out what to import, or where to find it, may reach every Python file near it."""
    source, reached, folders = file.read_bytes(), set[Path](), set[Path]()
    is_dynamic = is_missing = False
    for node in ast.walk(ast.parse(source)):
        located = [set(_located(parts, within)) for parts, within in _imports(node, file)]
        if isinstance(node, ast.Call):
            called = ast.unparse(node.func)
            texts = [each.value for each in node.args if isinstance(each, ast.Constant) and isinstance(each.value, str)]
            if called.startswith("sys.path."):
                folders |= set(map(Path, texts))
            elif called.rpartition(".")[2] in _LOADERS:
                named = [{Path(text).resolve()} for text in texts if text.endswith(".py") and Path(text).is_file()]
                located = named or [set(_located(text.split("."), None)) for text in texts[:1]]
                is_dynamic = is_dynamic or not any(located)
        reached = reached.union(*located)
        is_missing = is_missing or not all(located)
    if is_dynamic or (is_missing and b"sys.path" in source):
        reached = reached.union(*map(_python_files, {file.parent, Path.cwd(), *folders}))
    return reached


def _imports(node: ast.AST, file: Path) -> Iterator[tuple[list[str], list[str] | None]]:
    """Each dotted name in an import statement, with the folder that it is relative to, if any."""
    if isinstance(node, ast.Import):
        yield from ((alias.name.split("."), None) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.level < len(file.parents):
        within = [str(file.parents[node.level - 1])] if node.level else None
        yield from (([*filter(None, (node.module or "").split(".")), alias.name], within) for alias in node.names)


def _located(parts: list[str], folders: list[str] | None) -> Iterator[Path]:
    """A dotted name's module, and the packages on the way to it."""
    for part in parts:
        try:
            spec = find_spec(part) if folders is None else PathFinder.find_spec(part, folders)
        except (ImportError, ValueError):  # it was loaded by hand, and has no spec
            yield from files_of([sys.modules.get(part)])
            return
        if not spec:
            return
        yield Path(spec.origin).resolve() if spec.origin and spec.has_location else _BUILT_IN
        folders = list(spec.submodule_search_locations or ())


def _python_files(folder: Path) -> set[Path]:
    files = set()
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_SOURCE]
        files |= {Path(parent, name).resolve() for name in names if name.endswith(".py")}
    return files
