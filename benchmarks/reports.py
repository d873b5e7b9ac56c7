"""Starting the command, and writing each kind of report."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table as RichTable
from sympy.printing.mathml import mathml

from benchmarks.harness import Figure, command, seconds
from pacproof.prover.results.proofs import proof_report
from pacproof.prover.terms import Binder, Defined, Ind, Mean, Quantity
from pacproof.report.document import report_json
from pacproof.report.html.formulas import formula
from pacproof.report.html.page import page
from pacproof.report.junit import junit_xml
from pacproof.report.terminal import Screen, terminal_text
from pacproof.results import Report, Result, Status, Table
from pacproof.spec.checking import verify_paper

PAGE_LIMIT = 2.0  # megabytes


def measure() -> Iterator[Figure]:
    yield _start()
    yield from _formats()
    yield from _proof_page()
    yield from _run_pages()


def _start() -> Figure:
    floor = seconds(lambda: subprocess.run([sys.executable, "-c", "import typer"], check=True), 7)
    return Figure("--help", seconds(lambda: command("--help"), 7), "s", 0.3, beside=f"importing Typer: {floor:.2f} s")


def _listing(size: int) -> Report:
    items = [
        Result(f"g{n % 7}", f"claim {n}", Status.FAILS, f"refuted at x = {n}/7", "why\nand where") for n in range(size)
    ]
    rows = [(f"player {n}", f"{n / size:.6f}", f"{n:,}") for n in range(size)]
    return Report("run", "Refuted.", items, [Table("", ("player", "error", "rows"), rows)])


def _formats() -> Iterator[Figure]:
    small, large = _listing(1000), _listing(10_000)
    floor = seconds(lambda: json.dumps([asdict(item) for item in large.results]), 3)
    writers = {
        "terminal": partial(terminal_text, screen=Screen(100)),
        "JSON": report_json,
        "JUnit": junit_xml,
        "HTML": page,
    }
    for name, write in writers.items():
        short, long = (seconds(partial(write, report), 3) for report in (small, large))
        beside = f"1,000: {short:.3f} s; json.dumps of the items: {floor:.3f} s"
        yield Figure(f"{name}, 10,000 items and rows", long, "s", at_most=5 * floor, beside=beside)

    def with_rich() -> None:
        table, console = RichTable(*small.tables[0].header, box=None), Console(width=100)
        for row in small.tables[0].rows:
            table.add_row(*row)
        with console.capture():
            console.print(table)

    own, peer = (
        seconds(lambda: terminal_text(Report("", "", tables=small.tables), Screen(100)), 3),
        seconds(with_rich, 3),
    )
    yield Figure("a table of 1,000 rows, against Rich's", peer / own, "×", at_least=2, beside=f"Rich: {peer:.3f} s")


def _proof_page() -> Iterator[Figure]:
    proof = verify_paper()
    checking = seconds(proof.checked)
    report = proof_report(proof, proof.lemmas)
    cold, warm = seconds(lambda: page(report)), seconds(lambda: page(report), 3)
    yield Figure("the proof's page", cold, "s", beside=f"warm: {warm:.2f} s; checking the proof: {checking:.1f} s")
    yield Figure("the proof's page, size", len(page(report).encode()) / 1e6, "MB", PAGE_LIMIT)

    claims = {proof.with_numbers(step.claim) for step in proof.steps}
    plain = [claim for claim in claims if not claim.has(Binder, Defined, Ind, Mean, Quantity)]  # all that SymPy knows
    own = seconds(lambda: list(map(formula.__wrapped__, plain)), 3)
    peer = seconds(lambda: [mathml(claim, printer="presentation") for claim in plain], 3)
    yield Figure(
        f"typesetting {len(plain)} steps, against SymPy", peer / own, "×", at_least=2, beside=f"SymPy: {peer:.2f} s"
    )


def _run_pages() -> Iterator[Figure]:
    runs = {"NR2's 5.9 million rounds": ("NR2",), "10,000 players": ("R1", "-k", 10_000)}
    with TemporaryDirectory() as folder:
        file = Path(folder, "run.html")
        for name, arguments in runs.items():
            usage = command("run", *arguments, "--html", file)
            beside = f"the whole command: {usage.seconds:.1f} s"
            yield Figure(f"the page of {name}", file.stat().st_size / 1e6, "MB", PAGE_LIMIT, beside=beside)
