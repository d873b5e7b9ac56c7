import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pacproof.impl.rules import Rule
from pacproof.properties.collaborative.check import results as checking
from pacproof.prover.proof import Proof
from pacproof.prover.values import constant_values
from pacproof.spec.constants import CONSTANTS
from pacproof.spec.paper import LEMMAS

FASTTEST = [lemma for lemma in LEMMAS if lemma.name == "Lemma 2.1"]


@pytest.fixture
def check(pacproof, tmp_path, monkeypatch):
    """`check` on one lemma and two algorithms. The spec's tests verify the whole proof, and the suite's run all six."""
    everything = checking.jobs
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        checking, "verify_paper", lambda changes: Proof(FASTTEST, changes and constant_values(changes, CONSTANTS))
    )
    monkeypatch.setattr(
        checking, "jobs", lambda *args: [job for job in everything(*args) if job.args[0] in ("R1", "R2")]
    )
    return lambda *arguments: pacproof("check", "--profile", "quick", "--workers", 1, *arguments)


def test_everything_holds_and_the_seed_comes_first(check):
    outcome = check("--seed", 5)
    assert outcome.status == 0 and outcome.out.startswith("seed 5\nHolds:")


def test_a_changed_constant_reaches_the_proof(check):
    outcome = check("--set", "fasttest.samples=147", "--json")
    assert outcome.status == 1
    assert [item["name"] for item in outcome.json["items"] if item["status"] == "fails"] == ["Lemma 2.1"]


def test_a_bug_fails_with_a_command_that_replays_it(check, pacproof, monkeypatch):
    sound = Rule.of
    monkeypatch.setattr(Rule, "of", lambda s: sound(s)._replace(threshold=1.0) if s.name == "R1" else sound(s))
    outcome = check("--json")
    step = next(item for item in outcome.json["items"] if item["name"] == "R1: step")
    assert outcome.status == 1 and "observed 0, required = 1" in step["summary"]
    assert pacproof(*step["detail"].rpartition("pacproof ")[2].split()).status == 1


def test_a_premise_that_never_held_is_no_pass(check, monkeypatch):
    monkeypatch.setattr("pacproof.properties.collaborative.check.suite.landmarks", lambda algorithm: [])
    monkeypatch.setattr("pacproof.properties.collaborative.check.suite.smallest_failure", lambda *args: None)
    assert check().status == 3


WAITING = """
import time
from pacproof.parallel import on_every_core
on_every_core(lambda number: time.sleep(60 * number), 4, 2, lambda: print(flush=True))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command(ending):
    def running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    def hear_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([sys.executable, "-c", WAITING], stdout=-1, stderr=-3, preexec_fn=hear_ctrl_c) as parent:
        parent.stdout.readline()
        workers = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
        os.kill(parent.pid, ending)
    deadline = time.monotonic() + 20
    while any(map(running, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(workers) == 2 and not any(map(running, workers))
