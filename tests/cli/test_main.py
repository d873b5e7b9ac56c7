"""How the command ends, whatever happens inside it."""

import json
import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

from pacproof.errors import InputError
from pacproof.results import Report, Result, Status
from pacproof.spec.results import proofs as verifying

COMMAND = [sys.executable, "-m", "pacproof.cli.main"]


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def verify_does(monkeypatch):
    """Put something in place of the long work of `verify`."""
    return lambda work: monkeypatch.setattr(verifying, "paper", lambda *_: work())


def report(status=Status.HOLDS):
    return Report("verify", "The verdict.", [Result("proof", "a lemma", status, "so it is")])


def raising(error):
    def work():
        raise error

    return work


def test_version(pacproof):
    outcome = pacproof("--version")
    assert (outcome.status, outcome.out) == (0, f"pacproof {version('pacproof')}\n")


def test_help_loads_no_mathematics():
    script = "import sys, pacproof.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "typer" in loaded and not {"numpy", "sympy", "z3", "flint", "hypothesis", "polars"} & set(loaded)


@pytest.mark.parametrize(
    ("status", "code"), [(Status.HOLDS, 0), (Status.NOTED, 0), (Status.FAILS, 1), (Status.UNDECIDED, 3)]
)
def test_the_exit_status_is_the_worst_item(pacproof, verify_does, status, code):
    verify_does(lambda: report(status))
    outcome = pacproof("verify", "--json")
    assert outcome.status == outcome.json["exit"] == pacproof("verify").status == code


@pytest.mark.parametrize("line", ["", "chek", "verify --nope", "plan", "check --seed -1", "check --profile slow"])
def test_a_usage_error_exits_with_2(pacproof, line):
    outcome = pacproof(*line.split())
    assert outcome.status == 2 and "Usage:" in outcome.out + outcome.err
    outcome = pacproof(*line.split(), "--json")
    assert outcome.status == outcome.json["exit"] == 2 and outcome.json["error"]


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (InputError("no such \x1b[2J thing"), 2),
        (KeyboardInterrupt(), 130),
        (ValueError("a bug"), 4),
        (SystemExit(0), 4),
        (SystemExit(1), 4),
        (EOFError(), 4),
        (BrokenPipeError(32, "a child's pipe"), 4),
        (MemoryError(), 4),
    ],
    ids=repr,
)
def test_no_error_reads_as_a_verdict(pacproof, verify_does, monkeypatch, error, code):
    for stream in ("stdout", "stderr"):  # Typer replaces both after a broken pipe
        monkeypatch.setattr(sys, stream, getattr(sys, stream))
    verify_does(raising(error))
    outcome = pacproof("verify", "--json", "--junit", "out.xml")
    assert outcome.status == outcome.json["exit"] == code and outcome.json["status"] == "error"
    assert ("Traceback" in outcome.err) == (code == 4) and "\x1b" not in outcome.err
    assert not list(Path().iterdir())


def test_what_others_print_stays_out_of_the_json(pacproof, verify_does):
    verify_does(lambda: print("from Python") or (os.write(1, b"from C") and report()))
    outcome = pacproof("verify", "--json")
    assert outcome.json["headline"] == "The verdict." and "from Python" in outcome.err and "from C" in outcome.err


@pytest.mark.parametrize("flag", ["--html", "--junit"])
@pytest.mark.parametrize("path", ["folder", "proof.py/out.xml", "x" * 300, "proof.py"], ids=lambda path: path[:16])
def test_a_path_that_cannot_or_must_not_be_written_is_refused_before_the_work(pacproof, verify_does, flag, path):
    Path("folder").mkdir()
    Path("proof.py").write_text("precious")
    verify_does(raising(AssertionError("the work began")))
    outcome = pacproof("verify", flag, path)
    assert outcome.status == 2 and path in outcome.err and Path("proof.py").read_text() == "precious"


def test_two_reports_cannot_share_a_file(pacproof):
    assert "both name" in pacproof("verify", "--html", "out", "--junit", "./out").err


def test_reports_go_into_new_folders_and_over_old_reports(pacproof, verify_does):
    for status in (Status.HOLDS, Status.FAILS):
        verify_does(lambda status=status: report(status))
        pacproof("verify", "--html", "a/b/page.html", "--junit", "a/junit")
    assert "<failure" in Path("a/junit").read_text() and "verify: fails" in Path("a/b/page.html").read_text("utf-8")


def test_a_file_that_fails_at_the_end_does_not_cost_the_result(pacproof, verify_does):
    verify_does(lambda: Path("out.xml").write_text("made meanwhile") and report())
    outcome = pacproof("verify", "--junit", "out.xml")
    assert outcome.status == 2 and "The verdict." in outcome.err and Path("out.xml").read_text() == "made meanwhile"


def test_a_locale_without_greek_letters_is_no_crash():
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*COMMAND, "plan", "--help"], capture_output=True, env=ascii_only)
    assert done.returncode == 0 and b"--epsilon" in done.stdout and not done.stderr
    line = ["plan", "-k", "2", "-d", "1", "--epsilon", "0.1", "--delta", "0.1"]
    done = subprocess.run([*COMMAND, *line], capture_output=True, env=ascii_only)
    assert done.returncode == 0 and rb"R2 \u2020" in done.stdout


@pytest.mark.parametrize(("claim", "code"), [("x^2 >= 0", 0), ("x >= 0", 1)])
def test_a_closed_pipe_leaves_the_exit_status_alone(claim, code):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "prove", claim], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (code, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_neither_a_pass_nor_a_refutation():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "--version"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and done.stderr.startswith("error: cannot write the output")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere `check` has no workers")
def test_ctrl_c_exits_with_130_and_leaves_no_process_and_no_file():
    def alive(workers):
        return [each for each in workers if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]

    def wait_until(done):
        deadline = time.monotonic() + 120
        while not done():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    line = [*COMMAND, "check", "--workers", "2", "--json", "--html", "page.html"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:  # fmt: skip
        assert process.stderr.readline() == "seed 0\n"
        wait_until(lambda: len(psutil.Process(process.pid).children()) > 1)
        workers = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        out, err = process.communicate()
    assert (process.returncode, json.loads(out)["exit"], err.strip()) == (130, 130, "error: interrupted")
    wait_until(lambda: not alive(workers))
    assert not list(Path().iterdir())
