import re
import sys

import pytest
from rich.cells import cell_len

from pacproof.report.terminal import MAX_ROWS, Screen, terminal_text
from pacproof.results import Report, Result, Status, Table

LONG = "with probability at least 1 − δ every player has an error of at most ε " * 2
REPLAY = "pacproof replay .pacproof/" + "long-name-" * 9 + ".json --learner learner.py:learn"


def lines(report, width=None, verbose=False):
    return re.sub(r"\x1b\[\d+m", "", terminal_text(report, Screen(width), verbose)).splitlines()


def mixed():
    items = [
        Result("g", "fine", Status.HOLDS, "as it should be"),
        Result("g", "open", Status.UNDECIDED, "not reached"),
        Result("g", "Theorem 1", Status.FAILS, "falls with the lemma"),
        Result("g", "Theorem 2", Status.FAILS, "falls with the lemma"),
        Result("g", "the lemma", Status.FAILS, LONG, f"witness: x = 1\n{REPLAY}"),
    ]
    table = Table("Results", ("name", "count", "says"), [("日本語", "1,000", LONG), ("b", "7", "short")])
    return Report("verify", "Refuted.", items, [table], [LONG])


def test_the_verdict_comes_first_then_causes_then_consequences():
    shown = lines(mixed())
    assert shown[0] == "Refuted."
    entries = [line.split(":")[0] for line in shown if line.startswith(("fails", "undecided", "holds"))]
    assert entries == ["fails      the lemma", "fails      Theorem 1; Theorem 2", "undecided  open"]


def test_what_holds_is_listed_only_when_asked():
    assert "holds      fine: as it should be" in lines(mixed(), verbose=True)


@pytest.mark.parametrize("width", [40, 80, 100])
def test_everything_but_a_command_fits_the_width_and_no_word_is_lost(width):
    shown = lines(mixed(), width)
    assert [line.strip() for line in shown if cell_len(line) > width] == [REPLAY]
    assert sorted(" ".join(shown).split()) == sorted(" ".join(lines(mixed())).split())


def test_columns_line_up_with_numbers_flush_right_and_wide_letters_counted():
    assert lines(Report("run", "", tables=[Table("", ("name", "n"), [("日本語", "1,000"), ("b", "7")])])) == [
        "name        n",
        "日本語  1,000",
        "b           7",
    ]


def test_a_long_table_is_cut_only_where_verbose_would_show_it():
    report = Report("run", "Holds.", tables=[Table("", ("player",), [(f"p{n}",) for n in range(5000)])])
    assert lines(report)[-1] == f"and {5000 - MAX_ROWS:,} more rows: --verbose lists them"
    assert lines(report, verbose=True)[-1] == lines(report, verbose=None)[-1] == "p4999"


def test_no_failure_is_ever_cut():
    items = [Result("g", f"claim {n}", Status.FAILS, "refuted", f"x = {n}") for n in range(300)]
    assert sum(line.strip().startswith("x = ") for line in lines(Report("prove", "Refuted.", items), 80)) == 300


@pytest.mark.parametrize("width", [None, 200])
def test_users_text_is_neither_markup_nor_escape_codes(width):
    name = "[red]a[/] \x1b[2J\x9b\r\u202e\udcff"
    report = Report(
        "run", name, [Result(name, name, Status.FAILS, name, name)], [Table(name, (name,), [(name,)])], [name]
    )
    assert "\n".join(lines(report, width)).count(r"[red]a[/] \x1b[2J\x9b\r\u202e\udcff") == 8


@pytest.mark.parametrize(
    ("terminal", "variables", "coloured"),
    [
        (True, {}, True),
        (True, {"NO_COLOR": ""}, True),
        (True, {"NO_COLOR": "1"}, False),
        (True, {"TERM": "dumb"}, False),
        (False, {}, False),
    ],
)
def test_colour_and_wrapping_are_for_a_terminal_only(monkeypatch, terminal, variables, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    for name, value in {"NO_COLOR": "", "TERM": "xterm", "COLUMNS": "60", **variables}.items():
        monkeypatch.setenv(name, value)
    text = terminal_text(mixed(), Screen.attached())
    assert ("\x1b[31m" in text) == ("\x1b" in text) == (LONG.strip() not in text) == coloured
