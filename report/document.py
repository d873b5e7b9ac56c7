"""The one JSON document that a command prints under --json."""

import json
from typing import Any

from pacproof.results import Exit, Report, Result

VERSION = 1


def report_json(report: Report) -> str:
    return _encoded(
        {
            **({} if report.seed is None else {"seed": report.seed}),
            "version": VERSION,
            "command": report.command,
            "status": report.status,
            "exit": report.exit,
            "headline": report.headline,
            "items": [_item(item) for item in report.results],
            "notes": list(report.notes),
            **report.data,
            **({"status": "error", "error": report.errors[0]} if report.errors else {}),
        }
    )


def _item(result: Result) -> dict[str, object]:
    always = {key: getattr(result, key) for key in ("group", "name", "status", "summary", "detail")}
    return always | ({"statement": result.statement} if result.statement else {}) | dict(result.data)


def error_json(message: str, status: Exit) -> str:
    return _encoded({"version": VERSION, "status": "error", "exit": status, "error": message})


def _encoded(document: dict[str, object]) -> str:
    """In ASCII, which every locale can print. JSON has no NaN or infinity, so a second pass makes them null."""
    return json.dumps(json.loads(json.dumps(document, default=_plain), parse_constant=lambda _: None))


def _plain(value: Any) -> object:
    """NumPy's arrays and scalars as lists and numbers; a fraction or a path as its text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
