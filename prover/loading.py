"""Run a user's proof file, so that its terms mean what was written. It is Python, and runs with the user's rights."""

import ast
import gc
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from functools import cached_property
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import NamedTuple

from pacproof.errors import InputError
from pacproof.prover import as_written
from pacproof.prover.floats import in_proof_file
from pacproof.prover.lemma import Lemma, lemmas_in, recording
from pacproof.prover.rewriting import HOOKS, rewritten
from pacproof.prover.specification import Spec
from pacproof.prover.unrun import lemma_never_written, lemma_under_guard

NAME = "__proof__"
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


class ProofFile(NamedTuple):
    module: ModuleType
    lemmas: list[Lemma]  # all that it writes, whether or not it keeps a name for each, and those that they cite


def load_file(path: Path) -> ProofFile:
    if not path.is_file():
        raise InputError(f"there is no proof file {path}")
    loader = _Loader(NAME, str(path))
    as_written.reached.clear()
    with _rewriting_imports(path.resolve().parent) as finder, recording() as written, redirect_stdout(sys.stderr):
        finder.loaders.append(loader)
        sys.modules[NAME] = module = module_from_spec(spec_from_loader(NAME, loader) or ModuleSpec(NAME, loader))
        try:
            loader.exec_module(module)
        except (Exception, SystemExit) as error:
            files = {each.path for each in finder.loaders}
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
            where = "; in ".join(
                dict.fromkeys(f"{each.filename}, line {each.lineno}" for each in frames[:1] + frames[-1:])
            )
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            raise InputError(f"{where or path}: {cause}") from error
    trees = [ast.parse(each.source) for each in finder.loaders]
    if line := lemma_under_guard(trees[0], trees[1:], vars(module), path.parent):
        raise InputError(
            f"{path}, line {line}: a lemma is written only when the file runs as __main__, so it would not be checked: "
            "write it outside that block"
        )
    if line := lemma_never_written(trees[0], trees[1:], loader.path):
        raise InputError(
            f"{path}, line {line}: this never ran, so its lemma would not be checked: call it, or remove it"
        )
    specs = [value.lemma for value in vars(module).values() if isinstance(value, Spec)]
    if not (lemmas := lemmas_in([*written, *vars(module).values(), *specs])):
        raise InputError(f"{path} writes no Lemma, so there is nothing to check")
    _restore_functions(finder.loaders)
    return ProofFile(module, lemmas)


class _Loader(SourceFileLoader):
    """It neither reads nor writes cached bytecode, which is that of the file as it stands."""

    @cached_property
    def source(self) -> str:
        return self.get_source(self.name) or ""

    def get_code(self, fullname: str | None) -> CodeType:
        return rewritten(self.source, self.path)

    def exec_module(self, module: ModuleType) -> None:
        self.names = vars(module)
        setattr(module, HOOKS, as_written)
        super().exec_module(module)


def _restore_functions(loaders: Sequence[_Loader]) -> None:
    """Once the lemmas are written, an implementation that stands beside them must run as it does in plain Python."""

    def nested(code: CodeType) -> Iterator[CodeType]:
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                yield from (inner, *nested(inner))

    def place(code: CodeType) -> tuple[object, ...]:
        return code.co_filename, code.co_qualname, code.co_firstlineno, code.co_freevars

    plain: dict[tuple[object, ...], list[CodeType]] = {}
    for loader in loaders:
        for code in nested(compile(loader.source, loader.path, "exec", dont_inherit=True)):
            plain.setdefault(place(code), []).append(code)
    if plain:
        for function in gc.get_referrers(*(each.names for each in loaders if hasattr(each, "names"))):
            # Two lambdas on one line cannot be told apart, and stay as they are.
            if isinstance(function, FunctionType) and len(same := plain.get(place(function.__code__), [])) == 1:
                function.__code__ = same[0]


class _Finder:
    """Finds a module as Python would, and has it rewritten if it may be a part of the proof."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.loaders: list[_Loader] = []

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name.partition(".")[0] in ("pacproof", "sympy"):
            return None
        others = (finder.find_spec(name, path, target) for finder in sys.meta_path if not isinstance(finder, _Finder))
        spec = next(filter(None, others), None)
        if spec and spec.origin and spec.origin.endswith(".py") and self._is_the_users(Path(spec.origin)):
            spec.loader = _Loader(name, spec.origin)
            self.loaders.append(spec.loader)
        return spec

    def _is_the_users(self, file: Path) -> bool:
        if not file.is_file():  # it is in an archive
            return False
        if str(file).startswith(_INSTALLED):
            return b"pacproof" in file.read_bytes()
        near = any(map(file.resolve().is_relative_to, (self.folder, Path.cwd())))
        return near or any(word in file.read_bytes() for word in (b"pacproof", b"sympy"))


@contextmanager
def _rewriting_imports(folder: Path) -> Iterator[_Finder]:
    """What is rewritten is forgotten afterwards, so that an ordinary import of it is the file as it stands."""
    finder, path, token = _Finder(folder), list(sys.path), in_proof_file.set(True)
    sys.path.insert(0, str(folder))
    sys.meta_path.insert(0, finder)
    try:
        with chdir(Path.cwd()):  # the command's other paths start from here
            yield finder
    finally:
        in_proof_file.reset(token)
        sys.meta_path.remove(finder)
        sys.path[:] = path
        for loader in finder.loaders:
            sys.modules.pop(loader.name, None)
