"""Deliver a report, and exit with its status."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import NoReturn

import typer

from pacproof.cli.report import Report, Status


def finish(
    report: Report, *, as_json: bool = False, junit: Path | None = None, html: Path | None = None, verbose: bool = False
) -> NoReturn:
    if as_json:
        print(json.dumps({"headline": report.headline, "items": [asdict(i) for i in report.items], **report.data}))
    else:
        print(report.headline)
        for item in report.items:
            if verbose or item.status is not Status.HOLDS:
                print(f"{item.status:9} {item.name}: {item.summary}\n{item.detail}".rstrip())
        for table in report.tables:
            print(table.title, *("  ".join(row) for row in (table.header, *table.rows)), sep="\n")
        print(*report.notes, sep="\n")
    raise typer.Exit(report.exit)
