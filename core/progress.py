"""A progress bar on standard error, if someone is watching it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

from pacproof.text import say

# The bar is drawn this often, in seconds. A log gets a line this often.
REDRAW, LOG_EVERY = 0.1, 30.0

is_shown = ContextVar("is_shown", default=False)  # the command line sets it


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount done. No thread draws, so the work may fork."""
    if not is_shown.get():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = TextColumn(label, markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    watched, start = console.is_interactive, monotonic()
    done, shown = 0, start

    with Progress(
        *columns,
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not watched,
    ) as bar:
        task = bar.add_task(label, total=total)

        def advance(amount: int) -> None:
            nonlocal done, shown
            done += amount
            if monotonic() - shown >= (REDRAW if watched else LOG_EVERY):
                shown = monotonic()
                bar.update(task, completed=done, refresh=True)
                if not watched:
                    say(f"{label}: {done:,} of {total:,} after {shown - start:,.0f} s", sys.stderr)

        yield advance
