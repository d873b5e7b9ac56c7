"""The files that a command line names for output, checked together before any work starts."""

import inspect
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import BadParameter, Option

from pacproof.errors import InputError
from pacproof.outputs import COQ_PROJECT, HTML, JUNIT, LATEX, Kind, Output, same_file

Force = Annotated[bool, Option("--force", help="Replace an output file even if pacproof did not write it.")]
REPORTS = {"--junit": JUNIT, "--html": HTML, "--latex": LATEX}


def output_option(flag: str, kind: Kind, help: str) -> Any:
    def parsed(text: str) -> Output:
        if text.startswith("-") or text.endswith(("/", os.sep)):
            raise BadParameter(f"{text} is no file's name: give one, or /dev/stdout")
        return Output(Path(text), kind)

    return Option(flag, metavar="FILE", parser=parsed, help=help)


def coq_project(folder: str) -> Output:
    """The folder's list of files stands for it, so that it is guarded like any other output."""
    if not folder or folder.startswith("-") or (os.path.lexists(folder) and not Path(folder).is_dir()):
        raise BadParameter(f"{folder!r} is no folder: name one, which need not exist yet")
    return Output(Path(folder, "_CoqProject"), COQ_PROJECT)


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with --force, and with its outputs checked first."""
    signature = inspect.signature(command)
    if not any(Output | None in get_args(each.annotation) for each in signature.parameters.values()):
        return command

    @wraps(command)
    def checked(*, force: bool, **options: Any) -> None:
        outputs = {name: replace(value, force=force) for name, value in options.items() if isinstance(value, Output)}
        others = list(_files_in(options))
        for name, output in outputs.items():
            _require_apart(f"--{name}", output, others)
            output.check()
            others.append((f"--{name}", output.path))
        command(**options | outputs)

    force = inspect.Parameter("force", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Force)
    vars(checked)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), force])
    checked.__annotations__ = {**command.__annotations__, "force": Force}
    return checked


def discard_reports(arguments: Sequence[str]) -> None:
    """From the bare arguments, so that no way of ending, a mistyped option included, leaves an old verdict behind."""
    if {"-h", "--help", "--version"}.isdisjoint(arguments):
        for flag, path in (*pairwise(arguments), *(each.partition("=")[::2] for each in arguments)):
            if flag in REPORTS:
                Output(Path(path), REPORTS[flag]).discard()


def _files_in(options: Mapping[str, Any]) -> Iterator[tuple[str, Path]]:
    """What else the command uses, each with its role."""
    yield from ((f"the {name}", value) for name, value in options.items() if isinstance(value, Path))
    learner = (options.get("learner") or "").rpartition(":")[0]
    named = [("the learner", learner), ("the learner", f"{learner.replace('.', '/')}.py")]
    named += [("the spec", (options.get("spec") or "").partition(".py")[0] + ".py")]
    named += [("a proof", path) for path in options.get("paths") or ()]
    named += [("the settings", "pyproject.toml"), ("the instance", options.get("instance"))]
    with suppress(ValueError):  # the audit reports an open quotation
        named += [("--exec", word) for word in shlex.split(options.get("command") or "")]
    yield from ((role, Path(name)) for role, name in named if name and os.path.isfile(name))  # noqa: PTH113


def _require_apart(flag: str, output: Output, others: Sequence[tuple[str, Path]]) -> None:
    if same_file(output.path, Path(os.devnull)):
        return
    for role, path in others:
        if same_file(output.path, path):
            raise InputError(f"{flag} and {role} both name {output.path}: give each its own file")
    with suppress(OSError):
        if not output.is_stream and any(os.path.samestat(output.target.stat(), os.fstat(each)) for each in (1, 2)):
            raise InputError(f"{flag} names {output.path}, to which the command's own output is redirected")
