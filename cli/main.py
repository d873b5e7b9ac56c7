"""The `pacproof` command."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from pacproof.cli.report import Exit

COMMANDS = ("check", "verify", "prove", "tighten", "plan", "run", "audit", "replay", "campaign")

app = typer.Typer(
    help="Check a learning-theory proof, then hold code to it.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)
for name in COMMANDS:
    if find_spec(f"pacproof.cli.commands.{name}"):
        app.command()(getattr(import_module(f"pacproof.cli.commands.{name}"), name))


def main() -> None:
    try:
        app(prog_name="pacproof")
    except ValueError as error:
        from pacproof.prover.errors import InputError

        if not isinstance(error, InputError):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)


if __name__ == "__main__":
    main()
