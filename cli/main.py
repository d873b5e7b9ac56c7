"""The `pacproof` command: its subcommands, and every way in which it can end."""

import gc
import io
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from importlib import import_module
from time import monotonic
from typing import Annotated, Any

import typer

from pacproof import progress
from pacproof.cli.defaults import option_defaults
from pacproof.cli.destinations import discard_reports, guarded
from pacproof.cli.output import Finished, began
from pacproof.errors import InputError, SetupError
from pacproof.report.document import error_json
from pacproof.results import Exit
from pacproof.text import say, visible

COMMANDS = ("check", "verify", "prove", "library", "tighten", "plan", "run", "predict", "audit", "replay", "campaign")

# SymPy builds millions of small objects that stay alive, and Python's default of 700 would scan them over and over.
YOUNG_OBJECTS = 50_000

UsageError: Any = typer.BadParameter.__base__  # Typer exports only this subclass of it

app = typer.Typer(
    help="Check a learning-theory proof, then hold code to it.",
    epilog="Exit status: 0 everything holds; 1 something is refuted or violated; 2 bad input or set-up; "
    "3 nothing failed, but something is undecided.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class _Error(Finished):
    """An end with no verdict."""


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        raise Finished(f"pacproof {version('pacproof')}", Exit.HOLDS)


@app.callback()
def _before_any_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    group: Any = context.command
    command = group.commands[context.invoked_subcommand]
    context.default_map = {command.name: option_defaults(command)}


for name in COMMANDS:
    app.command()(guarded(getattr(import_module(f"pacproof.cli.commands.{name}"), name)))


def main() -> None:
    began.set(monotonic())
    gc.set_threshold(YOUNG_OBJECTS)
    progress.is_shown.set(True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every locale has ε
    as_json = "--json" in sys.argv[1:]
    discard_reports(sys.argv[1:])
    with _others_to_stderr() if as_json else nullcontext():
        end = _ending(as_json)
    try:
        if end.text:
            say(end.text, sys.stdout)
    except InputError as error:
        say(f"error: {error}", sys.stderr)
        end = _Error("", Exit.BAD_INPUT)
    if isinstance(end, _Error):  # one report may have been written before the error
        discard_reports(sys.argv[1:])
    gc.freeze()  # or Python would spend a tenth of a second on collecting what is about to go anyway
    sys.exit(end.status)


def _arguments() -> list[str]:
    """Typer would read the claim "-log(b) <= 1/b" as options, unless a space comes first."""
    given = sys.argv[1:]
    takes_a_claim = given[:1] in (["prove"], ["tighten"])
    return [" " + each if takes_a_claim and re.match("-(?!-).*[<>=≤≥≠]", each) else each for each in given]


def _ending(as_json: bool) -> Finished:
    try:
        status = Exit(app(_arguments(), prog_name="pacproof", standalone_mode=False))
        if status is not Exit.INTERRUPTED:  # which is how Typer reports Ctrl-C
            return Finished("", status)
        message = "interrupted"
    except Finished as finished:
        return finished
    except KeyboardInterrupt:
        status, message = Exit.INTERRUPTED, "interrupted"
    except UsageError as error:
        error.show()
        return _Error(error_json(error.format_message(), Exit.BAD_INPUT) * as_json, Exit.BAD_INPUT)
    except (InputError, SetupError) as error:
        status, message = Exit.BAD_INPUT, str(error)
    except BaseException as error:  # a stray sys.exit(0) too, which would read as a pass
        say(visible(traceback.format_exc()), sys.stderr)
        status, message = Exit.CRASHED, f"pacproof stopped on {error!r} and has no verdict: please report this as a bug"
    say(f"error: {visible(message)}", sys.stderr)
    return _Error(error_json(message, status) * as_json, status)


@contextmanager
def _others_to_stderr() -> Iterator[None]:
    """Whatever a proof file, a library or a child process prints must stay out of the JSON document."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


if __name__ == "__main__":
    main()
