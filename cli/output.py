"""Deliver a report, and exit with its status."""

import sys
from contextvars import ContextVar
from time import monotonic
from typing import NoReturn

from pacproof.outputs import Output
from pacproof.report.document import report_json
from pacproof.results import Exit, Report
from pacproof.text import say, visible

began: ContextVar[float] = ContextVar("began")  # when the command did, by `monotonic`


class Finished(Exception):
    """The end of a command. `main` prints the text, since under --json it alone has standard output."""

    def __init__(self, text: str, status: Exit) -> None:
        self.text, self.status = text, status


def announce(seed: int, as_json: bool) -> None:
    """Before the work, so that the log of a job that is killed still has it."""
    say(f"seed {seed}", sys.stderr if as_json else sys.stdout)


def finish(
    report: Report,
    *,
    as_json: bool = False,
    junit: Output | None = None,
    html: Output | None = None,
    latex: Output | None = None,
    verbose: bool | None = None,
) -> NoReturn:
    from pacproof.report.terminal import Screen, terminal_text

    for error in report.errors:
        say(f"error: {visible(error)}", sys.stderr)
    try:
        _write_files(report, junit, html, latex)
    except Exception:
        say(terminal_text(report, Screen(), verbose), sys.stderr)  # a full disk must not cost the result
        raise
    raise Finished(report_json(report) if as_json else terminal_text(report, Screen.attached(), verbose), report.exit)


def _write_files(report: Report, junit: Output | None, html: Output | None, latex: Output | None) -> None:
    if junit:
        from pacproof.report.junit import junit_xml

        junit.write(junit_xml(report, monotonic() - began.get()))
    if html:
        from pacproof.report.html.page import page

        html.write(page(report).encode())
    if latex:
        from pacproof.report.latex.appendix import appendix

        latex.write(appendix(report).encode())
