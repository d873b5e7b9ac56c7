"""Learners that raise, hang, exit, print or return nonsense."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pacproof.errors import InputError
from pacproof.properties.audit import Kind, Waiver, audit


def after_a_round(action):
    def learner(task):
        task.oracle(task.draw_mixture([1] * task.k, task.schedule["training_samples"]))
        return action(task)

    return learner


def finding(learner, clause):
    return next(each for each in audit(learner, "R1", profile="quick").findings if each.clause == clause)


@pytest.mark.parametrize(
    ("action", "observed"),
    [
        (lambda task: 1 / 0, "ZeroDivisionError"),
        (lambda task: sys.exit(0), "sys.exit(0)"),
        (lambda task: os._exit(0), "status 0"),
        (lambda task: os.kill(os.getpid(), signal.SIGKILL), "crash"),
        (lambda task: input(), "EOFError"),
    ],
)
def test_a_learner_that_does_not_return_is_reported(action, observed):
    found = finding(after_a_round(action), "completes")
    assert found.kind is Kind.CRASH and observed in found.departure.observed and found.departure.round == 1


@pytest.mark.parametrize(
    ("action", "observed"),
    [
        (lambda task: None, "returned None"),
        (lambda task: lambda X: 1, "shape ()"),
        (lambda task: lambda X: ["yes"] * len(X), "not an array of labels"),
        (lambda task: lambda X: [-1] * len(X), "gave -1"),
        (lambda task: task.draw(task.k, 5), "player is 2"),
        (lambda task: task.draw(0, 5.5), "5.5"),
        (lambda task: task.draw_mixture([1], 5), "list of 2 weights"),
        (lambda task: task.oracle([task.draw(0, 5)]), "oracle(*samples)"),
        (lambda task: task.fit([1, 2], [0, 1]), "shape (2,)"),
        (lambda task: task.sample(0, 5), "no attribute 'sample'"),
    ],
)
def test_a_broken_adapter_is_told_from_a_broken_algorithm(action, observed):
    found = finding(after_a_round(action), "interface")
    assert found.kind is Kind.ADAPTER and observed in found.departure.observed and not found.no_longer_apply


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "absent.py:learn", "no file absent.py"),
        ("", "mine.py", "names no function"),
        ("def fit(task): ...", "mine.py:learn", "it defines fit"),
        ("def learn(X, y): ...", "mine:learn", "one argument"),
        ("learn = 3", "mine.py:learn", "one argument"),
        ("import absent", "mine.py:learn", "No module named 'absent'"),
        ("def learn(task", "mine.py:learn", "SyntaxError"),
        ("import os; os._exit(3)", "mine.py:learn", "status 3"),
        ("def learn(task): return task.players", "mine.py:learn", "before its first draw"),
    ],
)
def test_a_learner_that_cannot_be_started_is_bad_input(source, name, message):
    Path("mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        audit(name, "R1")


def test_a_hang_is_undecided_and_says_where():
    def dawdle(task):
        time.sleep(600)

    result = audit(after_a_round(dawdle), "R1", time_limit=2)
    assert not result.findings and "completes" in result.undecided
    assert "it hung" in str(result) and "in dawdle" in str(result)


def test_a_learner_that_never_stops_is_undecided():
    def endless(task):
        while True:
            f = task.oracle(task.draw_mixture([1] * task.k, task.schedule["training_samples"]))
            [task.draw(i, task.schedule["test_samples"]).error(f) for i in range(task.k)]

    result = audit(endless, "R1", profile="quick", waivers=[Waiver("update", "it has none")])
    assert {"completes", "rounds", "output"} <= set(result.undecided) and "still going" in str(result)


def test_a_learner_that_only_draws_is_undecided():
    def greedy(task):
        while True:
            task.draw(0, 10**6).X  # noqa: B018

    result = audit(greedy, "R1")
    assert not result.findings and result.data["runs"] == 1 and "budget" in str(result)


def test_state_kept_between_calls_is_caught(variant):
    plain, outputs = variant("plain"), []

    def forgetful(task):
        outputs.append(plain(task))
        return outputs[0]

    assert "earlier task" in finding(forgetful, "interface").departure.observed


def test_printing_is_contained(variant, capfd):
    result = audit(variant("prints"), "R1", profile="quick")
    assert result.passed and "The code printed" in result.notes[-1] and capfd.readouterr() == ("", "")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_auditor(blow):
    Path("mine.py").write_text(
        "import os, pathlib, subprocess\n"
        "def learn(task):\n"
        "    child = subprocess.Popen(['sleep', '600'])\n"
        "    pathlib.Path('draft').write_text(f'{os.getpid()} {child.pid}'); os.rename('draft', 'pids')\n"
        "    child.wait()\n"
    )
    line = [sys.executable, "-m", "pacproof.cli.main", "audit", "mine.py:learn", "--algorithm", "R1"]
    with subprocess.Popen(line, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as auditor:
        while auditor.poll() is None and not Path("pids").exists():
            time.sleep(0.05)
        auditor.send_signal(blow)
    pids, deadline = Path("pids").read_text().split(), time.monotonic() + 30
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_running, pids))
