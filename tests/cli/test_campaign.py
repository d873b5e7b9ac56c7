"""The command, with real processes: signals, and a Dask scheduler and workers on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from pacproof.properties.campaign import cluster

LEARNER = """
import os, pathlib, time
import odds_of_learner

def learn(task):
    print("noise")
    gate, draw = os.environ.get("GATE"), task.rng.random()
    while gate and draw > 0.9 and not os.path.exists(gate):
        pathlib.Path(gate + "-reached").touch()
        time.sleep(0.02)
    if draw < odds_of_learner.ODDS:
        return lambda X: [draw] * len(X)
    return task.oracle(task.draw_mixture([1] * task.k, 9999))
"""
COMMAND = "campaign", "R1", "--learner", "own/learner.py:learn", "--runs", "200", "--seed", "1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("own").mkdir()
    Path("own/learner.py").write_text(LEARNER)
    set_odds(0.5)
    yield
    sys.modules.pop("learner", None)


def set_odds(odds):
    Path("own/odds_of_learner.py").write_text(f"ODDS = {odds}\n")
    sys.modules.pop("odds_of_learner", None)


@pytest.fixture
def start(tmp_path):
    """Processes in which some runs wait until there is a file named `gate`."""
    with ExitStack() as stack:

        def process(*arguments, cwd=None, stream=subprocess.PIPE):
            environment = os.environ | {"GATE": str(tmp_path / "gate"), "TMPDIR": str(tmp_path)}
            line = [sys.executable, "-B", "-m", *map(str, arguments)]
            started = subprocess.Popen(line, cwd=cwd, env=environment, text=True, stdout=stream, stderr=stream)
            stack.enter_context(started)
            stack.callback(started.kill)
            return started

        yield process


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.04)
    pytest.fail("it never happened")


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def recorded(path):
    return sorted(Path(path).read_text().splitlines()[1:])


@pytest.mark.parametrize(("odds", "runs", "status"), [(0, 200, 0), (0.5, 200, 1), (0, 20, 3)])
def test_the_exit_status_is_the_verdict(pacproof, odds, runs, status):
    set_odds(odds)
    done = pacproof(*COMMAND, "--runs", runs, "--json")
    assert (done.status, done.json["runs"]) == (status, runs)
    assert done.json["failure_rate"]["lower"] <= odds <= done.json["failure_rate"]["upper"]
    assert not list(Path(".pacproof").rglob("*.jsonl"))


def test_a_journal_is_not_resumed_once_the_learner_has_changed(pacproof):
    pacproof(*COMMAND, "--journal", "journal")
    set_odds(0)
    assert "learner's source" in pacproof(*COMMAND, "--journal", "journal").err


@pytest.mark.parametrize("algorithm", ["R1", "NR1", "NR1-AVG"])
@pytest.mark.parametrize("label", [0, 1])
def test_a_constant_fails_on_the_default_instance(pacproof, algorithm, label):
    Path("own/learner.py").write_text(f"learn = lambda task: lambda X: [{label}] * len(X)")
    assert pacproof("campaign", algorithm, *COMMAND[2:], "--runs", 5, "--workers", 1).status == 1


def test_a_constant_that_meets_the_guarantee_is_undecided(pacproof):
    Path("own/learner.py").write_text("learn = lambda task: lambda X: [0] * len(X)")
    done = pacproof("campaign", "NR1-AVG", *COMMAND[2:], "--instance", "noisy", "--workers", 1)
    assert done.status == 3 and "always saying 0 meets the guarantee" in done.out


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_a_stopped_campaign_leaves_no_process_and_resumes(pacproof, start, stop):
    running = start("pacproof.cli.main", *COMMAND, "--workers", 2)
    wait_until(lambda: Path("gate-reached").exists() and any(map(recorded, Path(".pacproof").rglob("*.jsonl"))))
    assert "another campaign is writing" in pacproof(*COMMAND).err
    workers = psutil.Process(running.pid).children(recursive=True)
    running.send_signal(stop)
    assert running.wait(60) == (130 if stop == signal.SIGINT else -stop)
    wait_until(lambda: all(map(gone, workers)))
    assert len(workers) == 2
    kept = len(recorded(next(Path(".pacproof").rglob("*.jsonl"))))
    set_odds(0.5)
    resumed, afresh = pacproof(*COMMAND, "--json").json, pacproof(*COMMAND, "--json").json
    assert (resumed["resumed"], afresh["resumed"]) == (kept, 0)
    assert resumed["failed_runs"] == afresh["failed_runs"] != []


@pytest.mark.slow
def test_dask_gives_the_same_results_though_a_worker_is_killed(pacproof, start, tmp_path):
    elsewhere, loopback = tmp_path / "elsewhere", ("--host", "127.0.0.1", "--no-dashboard")
    elsewhere.mkdir()
    shared = "--scheduler-file", tmp_path / "scheduler.json", "--dashboard-address", "127.0.0.1:0"

    def dask(role, *options):
        return start(
            f"distributed.cli.dask_{role}", *loopback, *shared, *options, cwd=elsewhere, stream=subprocess.DEVNULL
        )

    dask("scheduler", "--port", 0)
    doomed = dask("worker", "--no-nanny", "--nthreads", 1)
    wait_until(lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}"))
    address = json.loads(Path("scheduler.json").read_text())["address"]
    assert address.startswith("tcp://127.0.0.1:")
    client = start("pacproof.cli.main", *COMMAND, "--dask", address, "--journal", "there")
    wait_until(Path("gate-reached").exists)
    dask("worker", "--no-nanny", "--nthreads", 2)
    doomed.kill()  # in the middle of a run
    doomed.wait()
    Path("gate").touch()
    assert client.wait(120) == pacproof(*COMMAND, "--journal", "here").status == 1, client.stderr.read()
    assert recorded("there") == recorded("here")
    assert len(recorded("there")) == 200

    set_odds(0)  # the worker must not keep the old source
    assert pacproof(*COMMAND, "--dask", address).status == 0
    Path("model.txt").touch()  # where no worker looks
    for fault, status in (("open('model.txt').close() or 1 / 0", 2), ("1 / 0", 1)):
        Path("own/learner.py").write_text(f"learn = lambda task: {fault}")
        assert pacproof(*COMMAND, "--dask", address).status == status
    reference = "campaign", "NR1-AVG", "--epsilon", 0.6, "--delta", 0.1, "--alpha", 0.9, "-k", 2, "--runs", 4
    pacproof(*reference, "--journal", "reference here")
    pacproof(*reference, "--journal", "reference there", "--dask", address)
    assert recorded("reference there") == recorded("reference here") != []
    shutil.copytree(Path(__file__).parents[2] / "examples" / "poll", "poll")
    Path("poll/wrong.py").write_text("def poll(task):\n    return 1000, task.p * (task.rng.random() < 0.5)")
    for code, status in (((), 0), (("--learner", "poll/wrong.py:poll"), 1)):
        own = "campaign", "--spec", "poll/proof.py", "--at", "p=0.2", "--at", "delta=0.1", "--runs", 200, *code
        assert pacproof(*own, "--journal", f"{status} there", "--dask", address).status == status
        assert pacproof(*own, "--journal", f"{status} here").status == status
        assert recorded(f"{status} there") == recorded(f"{status} here") != []


def test_a_cluster_that_cannot_be_used_is_bad_set_up(pacproof, monkeypatch):
    done = pacproof(*COMMAND, "--dask", "nonsense://127.0.0.1")
    assert (done.status, "no Dask scheduler" in done.err) == (2, True)
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    assert "dask[distributed]" in pacproof(*COMMAND, "--dask", "nonsense://127.0.0.1").err
