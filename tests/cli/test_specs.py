"""A user's own spec, through every command."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pacproof import audit, audit_trace, check, replay, verify
from pacproof.errors import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = "--profile", "quick"
HEDGE = "--spec", "hedge/proof.py"


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    for name in ("hedge", "poll"):
        shutil.copytree(EXAMPLES / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def test_check_verifies_a_folder_and_writes_each_report(pacproof):
    done = pacproof("check", "hedge", *QUICK, "--json", "--junit", "r.xml", "--html", "r.html")
    assert done.status == 0 and {"Hedge", "Hedge: mixture"} <= {item["name"] for item in done.json["items"]}
    assert "Each bound along a run" in Path("r.html").read_text() and "Hedge: regret" in Path("r.xml").read_text()


def test_a_faulty_reference_replays_as_printed_and_from_another_folder(pacproof, monkeypatch):
    edit("hedge/proof.py", "scores -= task.eta", "scores -= 2 * task.eta")
    done = pacproof("check", "hedge/proof.py", *QUICK)
    command = shlex.split(done.out.partition("Run it again: pacproof ")[2].splitlines()[0])
    assert done.status == pacproof(*command).status == 1
    monkeypatch.chdir("poll")
    edit("../hedge/proof.py", "2 * task.eta", "task.eta")
    assert pacproof("replay", Path("..", command[1])).status == 0


@pytest.mark.slow
def test_a_constant_reaches_the_proof_and_the_clauses(pacproof):
    code = "audit", "poll/proof.py:simulate", "--spec", "poll/proof.py", *QUICK, "--json"
    assert [each["clause"] for each in pacproof(*code, "--set", "samples=9").json["findings"]] == ["enough"]
    Path("pyproject.toml").write_text("[tool.pacproof.set]\nsamples = 7\nr1.rounds = 6")
    done = pacproof(*code)
    assert done.status == 3 and "no constant r1.rounds" in done.json["notes"][-1]
    assert not verify("poll/proof.py", constants={"samples": 7}) and verify("poll/proof.py")


def test_a_spec_without_a_reference_is_undecided():
    edit("hedge/proof.py", ", reference=in_logarithms", "")
    assert check("hedge").undecided == ["Hedge: reference"]


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
@pytest.mark.slow
def test_a_command_in_another_language(pacproof):
    assert pacproof("audit", "--exec", "node hedge/hedge.js", "--algorithm", "hedge", *QUICK).status == 0
    edit("hedge/hedge.js", "score - top", "score")
    done = pacproof("audit", "--exec", "node hedge/hedge.js", "--algorithm", "hedge", *QUICK, "--json")
    assert [each["clause"] for each in done.json["findings"]] == ["number-range"]


def traced(change, lines=slice(None)):
    kept = [json.loads(line) for line in Path("hedge/run.jsonl").read_text().splitlines()]
    kept[2] = {key: value for key, value in (kept[2] | change).items() if value is not None}
    Path("log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in kept[lines]))
    return audit_trace("log.jsonl", "hedge")


def test_a_trace():
    assert not traced({}).findings and traced({}).undecided == ["number-range"]
    assert [(each.name, each.departure.round) for each in traced({"p": [0.4, 0.6]}).findings] == [("mixture", 2)]
    assert "inputs" in traced({"loss": [2, 0]}).undecided and "rounds" in traced({}, slice(3)).undecided
    for change, message in ({"p": [1]}, "line 3.*shape"), ({"loss": None, "los": [0, 0]}, "los"), ({"round": 5}, "due"):
        with pytest.raises(InputError, match=message):
            traced(change)


def test_a_campaign_counts_the_bad_event(pacproof):
    command = "campaign", "--spec", "poll/proof.py", "--at", "p=0.2", "--delta", 0.1, "--runs", 150, "--json"
    Path("hasty.py").write_text("def poll(task):\n    return 2, task.rng.binomial(2, task.p) / 2")
    hasty = pacproof(*command, "--learner", "hasty.py:poll")
    assert pacproof(*command).status == 0 and hasty.status == 1
    assert hasty.json["failure_rate"]["lower"] < 0.8**2 < hasty.json["failure_rate"]["upper"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["audit", "hedge/mine.py:linear", "--spec", "hedge/mine.py"], "writes no Lemma"),
        (["audit", "hedge/mine.py:linear", "--spec", "hedge/proof.py:other"], "has the specs hedge"),
        (["audit", "hedge/mine.py:linear", *HEDGE, "--algorithm", "hedge"], "keep one"),
        (["audit", "hedge/mine.py:linear", *HEDGE, "--tolerance", 5], "tolerance is 5"),
        (["audit", "hedge/mine.py:linear", *HEDGE, "--html", "hedge/proof.py", "--force"], "both name"),
        (["audit", "--trace", "hedge/run.jsonl"], "give its --spec"),
        (["campaign", *HEDGE], "no failure rate"),
        (["check", "absent"], "no proof file"),
        (["check", "poll", "--set", "sample=3"], "the nearest are samples"),
    ],
)
def test_bad_input_exits_with_2(pacproof, arguments, message):
    done = pacproof(*arguments)
    assert done.status == 2 and message in done.err


SOUND = "from hedge.proof import in_logarithms\n"


def test_a_failure_that_needs_earlier_calls_replays():
    Path("stale.py").write_text(
        "import numpy as np\nscores = {}\ndef play(task):\n"
        "    own = scores.setdefault(task.n, np.zeros(task.n))\n"
        "    for _ in range(task.T):\n"
        "        weights = np.exp(own - own.max())\n"
        "        own -= task.eta * task.play(weights / weights.sum())\n"
    )
    assert replay(audit("stale.py:play", "hedge", profile="quick")["mixture"].saved).findings


def test_a_worker_that_is_killed_from_outside_is_started_again():
    Path("unlucky.py").write_text(
        f"import os, pathlib\n{SOUND}def play(task):\n"
        "    if task.n > 2 and not os.path.exists('killed'):\n"
        f"        pathlib.Path('killed').touch(); os.kill(os.getpid(), {int(signal.SIGKILL)})\n"
        "    in_logarithms(task)\n"
    )
    assert audit("unlucky.py:play", "hedge", profile="quick").passed and Path("killed").exists()


def test_audits_and_campaigns_need_neither_fork_nor_fcntl():
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("import os, sys\ndel os.fork\nsys.modules['fcntl'] = None")
    for status, line in (
        (1, "audit hedge/mine.py:linear --algorithm hedge --profile quick"),
        (0, "campaign --spec poll/proof.py --runs 80 --journal kept.jsonl"),
    ):
        command = [sys.executable, "-m", "pacproof.cli.main", *line.split()]
        done = subprocess.run(command, env=os.environ | {"PYTHONPATH": "site"}, capture_output=True, text=True)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr


def test_a_sound_learner_is_not_hung_by_threads_that_ran_here():
    import polars

    polars.DataFrame({"a": range(10**5)}).sort("a", descending=True)
    Path("framed.py").write_text(
        f"import polars\n{SOUND}def play(task):\n"
        "    polars.DataFrame({'a': range(10**4)}).sort('a', descending=True)\n"
        "    in_logarithms(task)\n"
    )
    assert audit("framed.py:play", "hedge", profile="quick", time_limit=120).passed
