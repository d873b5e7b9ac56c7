"""Compile the loop for one kind of world, and keep the machine code between runs."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

from pacproof.impl.rules import Rule

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime nothing can be allocated, and no time goes on counting references to arrays.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "forceinline": True}

_unregistered: list[Callable[..., Any]] = []


def compilable(function: Function) -> Function:
    """Let a world's compiled methods call this function. Called from Python, it stays as it is."""
    _unregistered.append(function)
    return function


def register() -> None:
    """Tell Numba of the compilable functions. It is imported only now, since a brief run does without it."""
    from numba.extending import register_jitable

    while _unregistered:
        register_jitable(**OPTIONS)(_unregistered.pop())


def compiled_loop(play: Callable[..., None], world: tuple[Any, ...]) -> Callable[..., None]:
    return _compiled(play, *(type(part) for part in (world, *world) if isinstance(part, tuple)))


@cache
def _compiled(play: Callable[..., None], world: type, *inner: type) -> Callable[..., None]:
    from numba import njit

    register()
    for kind in (Rule, world, *inner):
        for name, member in vars(kind).items():
            if isinstance(member, FunctionType) and not name.startswith("_"):
                _expose_method(name)
    # Numba watches only the loop's own file for changes. It files the code under the function's name, so we name it
    # after everything that goes into it.
    loop = FunctionType(play.__code__, play.__globals__)
    loop.__qualname__ = f"play_{world.__name__}_{_fingerprint(world)}"
    try:
        compiled: Callable[..., None] = njit(cache=True, nogil=True, **OPTIONS)(loop)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        compiled = njit(nogil=True, **OPTIONS)(loop)
    return compiled


@cache
def _expose_method(name: str) -> None:
    """Numba knows a NamedTuple's fields but not its methods."""
    from numba import types
    from numba.extending import overload_method

    def method_of(self: Any, *args: Any) -> Any:
        method = _compilable_once(getattr(self.instance_class, name))
        register()
        return lambda self, *args: method(self, *args)

    method_of.__annotations__ = {}  # Numba compares this signature with the lambda's
    options: dict[str, Any] = {"jit_options": OPTIONS}
    overload_method(types.BaseNamedTuple, name, **options)(method_of)


_compilable_once = cache(compilable)


def _fingerprint(world: type) -> str:
    folders = {Path(__file__).parent, Path(inspect.getfile(world)).parent}
    sources = sorted(path for folder in folders for path in folder.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
