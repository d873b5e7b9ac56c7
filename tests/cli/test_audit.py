import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "audit"


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_a_fault_exits_with_1_and_ends_with_a_command_that_replays_it(pacproof):
    found = pacproof("audit", "learner.py:learn", "--algorithm", "r1", "--profile", "quick")
    assert found.status == 1 and found.out.startswith("seed 0\n") and "Theorem 1" in found.out
    command = shlex.split(found.out.partition("Run it again: pacproof ")[2].splitlines()[0])
    again = pacproof(*command, "--json")
    assert again.status == 1 and again.json["findings"][0]["clause"] == "update"
    assert pacproof(*command, "--learner", "mended:learn").status == 0


def test_a_sound_learner_exits_with_0_and_writes_its_reports(pacproof):
    options = ["--profile", "quick", "--seed", 7, "--json", "--junit", "audit.xml", "--html", "audit.html"]
    result = pacproof("audit", "mended:learn", "--algorithm", "R1", *options)
    assert result.status == 0 and set(result.json["clauses"].values()) == {"holds"} and result.json["seed"] == 7
    assert "tested-classifier" in Path("audit.xml").read_text() and "update" in Path("audit.html").read_text()


def test_constants_that_the_proof_does_not_cover_exit_with_3(pacproof):
    result = pacproof("audit", "--trace", "run.jsonl", "--set", "test.samples=8")
    assert result.status == 3 and "not covered by the proof" in result.out


def test_a_trace_that_run_wrote_is_undecided_only_on_what_never_happened(pacproof):
    assert pacproof("run", "R1", "--epsilon", 0.3, "--delta", 0.1, "--trace", "mine.jsonl").status == 0
    result = pacproof("audit", "--trace", "mine.jsonl")
    assert result.status == 3 and result.out.count("\nundecided") == 1 and "no test in this log" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["audit", "--algorithm", "R1"], "name one thing"),
        (["audit", "mended.py:learn", "--trace", "run.jsonl"], "name one thing"),
        (["audit", "mended.py:learn"], "--algorithm"),
        (["audit", "mended.py:learn", "--algorithm", "R3"], "no algorithm 'R3'"),
        (["audit", "mended.py:learn", "--algorithm", "R1", "--set", "r1.round=4"], "r1.rounds"),
        (["audit", "--trace", "run.jsonl", "--algorithm", "R2"], "a run of R1"),
        (["audit", "--trace", "absent.jsonl"], "cannot read"),
        (["replay", "learner.py"], "not a saved failure"),
        (["replay", "absent.json"], "cannot read"),
    ],
)
def test_bad_input_exits_with_2(pacproof, arguments, message):
    result = pacproof(*arguments)
    assert result.status == 2 and message in result.err


def test_endless_input_is_refused_under_a_cap_on_memory():
    script = """
import os, pathlib, resource
from pacproof.properties.audit import audit_trace, replay
used = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_AS, (used + 2**27,) * 2)
for read in audit_trace, replay:
    try:
        read(pathlib.Path("/dev/zero"))
    except ValueError as error:
        print(error)
"""
    if sys.platform != "linux":
        pytest.skip("it reads /proc")
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.count("the limit") == 2
