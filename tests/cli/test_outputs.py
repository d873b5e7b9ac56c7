"""No output flag costs a user a file, and no old report outlives an error."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROVE = ("prove", "x*x >= 0")
RUN = ("run", "R1", "--epsilon", 0.8, "--delta", 0.9)
TABLE = (*RUN, "--data", "table.csv", "--group", "g", "--label", "y")
FLAGS = {
    "junit": (*PROVE, "--junit"),
    "html": (*PROVE, "--html"),
    "latex": ("verify", "proof.py", "--latex"),
    "smt": (*PROVE, "--smt"),
    "schedules": ("plan", "-k", 2, "-d", 1, "--epsilon", 0.5, "--delta", 0.5, "--save"),
    "trace": (*RUN, "--trace"),
    "classifier": (*TABLE, "--save"),
    "predictions": ("predict", "vote.json", "table.csv", "--output"),
}
LOOKALIKES = {
    "junit": '<?xml version="1.0"?>\n<testsuites name="pytest tests"></testsuites>',
    "html": "<!doctype html>\n<html><title>My page about pacproof</title>",
    "latex": "% pacproof appendix of my own\n\\section{Proofs}",
    "smt": "(set-logic QF_NRA)",
    "schedules": '{"format": "pacproof-classifier", "version": 1}',
    "trace": (ROOT / "examples/audit/run.jsonl").read_text(),
    "classifier": '{"players": []}',
    "predictions": "line,label,x\n1,a,2\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text("g,x,y\na,1,no\na,5,yes\nb,2,no\nb,6,yes\n")
    Path("proof.py").write_text("from pacproof.prover.language import *\nLemma('L').conclude(exp(1) > 2)")


def command(*arguments):
    return [sys.executable, "-m", "pacproof.cli.main", *map(str, arguments)]


@pytest.mark.parametrize("kind", FLAGS)
def test_only_our_own_output_is_replaced_unless_forced(pacproof, kind):
    if kind == "predictions":
        pacproof(*TABLE, "--save", "vote.json")
    out = Path("out")
    out.write_text(LOOKALIKES[kind])
    refused = pacproof(*FLAGS[kind], out)
    assert (refused.status, out.read_text()) == (2, LOOKALIKES[kind]) and "--force" in refused.err
    assert pacproof(*FLAGS[kind], out, "--force").status == 0
    assert pacproof(*FLAGS[kind], out).status == 0
    written = out.read_text()
    assert written != LOOKALIKES[kind]
    out.chmod(0o444)
    refused = pacproof(*FLAGS[kind], out, "--force")
    assert (refused.status, out.read_text()) == (2, written) and "read-only" in refused.err


def test_a_path_through_a_missing_folder_is_checked_where_it_leads(pacproof):
    Path("mine.py").write_text("mine")
    assert pacproof(*PROVE, "--html", "build/../mine.py").status == 2
    assert pacproof(*PROVE, "--html", "build/../same", "--junit", "same").status == 2
    assert Path("mine.py").read_text() == "mine"


def test_our_output_of_another_kind_is_kept(pacproof):
    assert pacproof(*PROVE, "--html", "report").status == 0
    assert pacproof(*PROVE, "--junit", "report").status == 2
    assert Path("report").read_text().startswith("<!doctype")


@pytest.mark.parametrize(
    "arguments",
    [
        (*PROVE, "--junit", "same", "--html", "./sub/../same"),
        (*TABLE, "--trace", "same", "--save", "same"),
        (*TABLE, "--trace", "link.csv"),
        (*TABLE, "--junit", "hard.csv"),
        ("campaign", "R1", "--journal", "same", "--html", "same"),
        ("audit", "table.csv:learn", "--algorithm", "R1", "--junit", "table.csv"),
        ("audit", "--exec", "node table.csv", "--algorithm", "R1", "--html", "table.csv"),
    ],
)
def test_one_path_for_two_things_is_refused_even_if_forced(pacproof, arguments):
    Path("link.csv").symlink_to("table.csv")
    Path("hard.csv").hardlink_to("table.csv")
    before = Path("table.csv").read_text()
    refused = pacproof(*arguments, "--force")
    assert refused.status == 2 and "both name" in refused.err
    assert Path("table.csv").read_text() == before and not Path("same").exists()


@pytest.mark.parametrize("error", [("prove", "x +"), (*PROVE, "--no-such-flag"), (*PROVE, "--html", "/dev/full")])
def test_an_error_leaves_no_green_report(pacproof, error):
    assert pacproof(*PROVE, "--junit", "report.xml").status == 0
    assert pacproof(*error, "--junit=report.xml").status == 2
    assert not Path("report.xml").exists()


@pytest.mark.parametrize("mode", ["a", "w"])
def test_a_redirected_stream_is_appended_to(mode):
    with Path("log").open(mode) as log:
        print("earlier", file=log, flush=True)
        subprocess.run(command(*PROVE, "--junit", "/dev/stdout"), stdout=log, check=True)
    text = Path("log").read_text()
    assert text.startswith("earlier\n<?xml") and "</testsuites>\nproved" in text


def test_a_replaced_file_keeps_its_link_and_its_permissions(pacproof):
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    assert pacproof(*PROVE, "--smt", "link").status == 0
    assert Path("link").is_symlink() and Path("private").stat().st_mode & 0o777 == 0o600


def test_sigterm_leaves_no_partial_file():
    with subprocess.Popen(command("run", "NR2", "--trace", "out/run.jsonl"), stdout=subprocess.DEVNULL) as running:
        while running.poll() is None and not (Path("out").exists() and any(Path("out").iterdir())):
            time.sleep(0.02)
        os.kill(running.pid, signal.SIGTERM)
    assert running.returncode == -signal.SIGTERM and not any(Path("out").iterdir())
