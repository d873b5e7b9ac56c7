"""Deliver a report, and exit with its status."""

import os
import sys
from typing import NoReturn, TextIO

from pacproof.cli.document import report_json
from pacproof.cli.report import Exit, Report
from pacproof.errors import InputError
from pacproof.outputs import Output


class Finished(Exception):
    """The end of a command. `main` prints the text, since under --json it alone has standard output."""

    def __init__(self, text: str, status: Exit) -> None:
        self.text, self.status = text, status


def say(text: str, stream: TextIO) -> None:
    """A reader that has gone away, as `head` does, must not change the exit status."""
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Python flushes again as it exits
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write the output: {error.strerror}") from None


def announce(seed: int, as_json: bool) -> None:
    """Before the work, so that the log of a job that is killed still has it."""
    say(f"seed {seed}", sys.stderr if as_json else sys.stdout)


def finish(
    report: Report,
    *,
    as_json: bool = False,
    junit: Output | None = None,
    html: Output | None = None,
    verbose: bool | None = None,
) -> NoReturn:
    from pacproof.cli.terminal import Screen, terminal_text

    try:
        _write_files(report, junit, html)
    except Exception:
        say(terminal_text(report, Screen(), verbose), sys.stderr)  # a full disk must not cost the result
        raise
    raise Finished(report_json(report) if as_json else terminal_text(report, Screen.attached(), verbose), report.exit)


def _write_files(report: Report, junit: Output | None, html: Output | None) -> None:
    if junit:
        from pacproof.cli.junit import junit_xml

        junit.write(junit_xml(report))
    if html:
        from pacproof.cli.html.page import page

        html.write(page(report).encode())
