import json
import shlex
import shutil
import sys
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.errors import InputError, TaskMisuse
from pacproof.properties.audit import Kind, Subject, audit
from pacproof.properties.audit.remote import MAX_LINE_BYTES, decode
from pacproof.properties.collaborative.audit.protocol import Request

JAVASCRIPT = Path(__file__).parents[3] / "examples" / "audit" / "learner.js"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
HELLO = 'print(\'{"type": "hello", "protocol": 1}\', flush=True); input()\n'
A_ROUND = (
    'print(\'{"type": "mixture", "sample": 1, "weights": [1, 1], "size": 1e6}\')\n'
    'print(\'{"type": "oracle", "samples": [1]}\', flush=True); input()\n'
)


def audited(command, algorithm="R1", **options):
    return audit(Subject(command, is_command=True), algorithm, profile="quick", **options)


def python(source):
    Path("mine.py").write_text(source)
    return shlex.join([sys.executable, "-S", "mine.py"])


@needs_node
def test_the_javascript_learner_passes():
    result = audited(shlex.join(["node", str(JAVASCRIPT)]), "R2")
    assert result.passed, str(result)


@needs_node
def test_a_faulty_javascript_learner_is_caught():
    Path("mine.js").write_text(JAVASCRIPT.read_text().replace("?? 0) + 1", "?? 0) || 1"))
    (finding,) = audited("node mine.js", "R2").findings
    assert finding.clause == "output" and finding.replay.endswith("--exec 'node mine.js'")


def test_a_command_may_hold_examples_itself():
    source = """
import json
def ask(**message):
    print(json.dumps(message), flush=True)
    return json.loads(input())
task = ask(type="hello", protocol=1)
print(json.dumps(dict(type="mixture", sample="S", weights=[1] * task["k"], size=3)))
S = ask(type="examples", sample="S")
h = ask(type="fit", X=S["X"], y=S["y"])["hypothesis"]
assert ask(type="predict", hypotheses=[h], X=S["X"])["labels"] == [S["y"]]
ask(type="failed", message="as far as it goes")
"""
    observed = {finding.clause: finding.departure.observed for finding in audited(python(source)).findings}
    assert observed["training-size"] == "3" and "as far as it goes" in observed["completes"]


@pytest.mark.parametrize(
    ("line", "observed"),
    [
        ("round 1 done", "log to standard error"),
        ('{"type": "draw", "sample": 2}', "missing required field `player`"),
        ('{"type": "oracle", "samples": [7]}', "sample 7"),
        ('{"type": "errors", "hypothesis": 5, "samples": [1]}', "hypothesis 5"),
        ('{"type": "labels", "labels": []}', "out of turn"),
    ],
)
def test_a_bad_message_is_a_broken_adapter(line, observed):
    result = audited(python(f"{HELLO}{A_ROUND}print({line!r}, flush=True); input()"))
    finding = next(finding for finding in result.findings if finding.clause == "interface")
    assert finding.kind is Kind.ADAPTER and observed in finding.departure.observed


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import sys; sys.exit('no licence')", "(?s)status 1.*no licence"),
        ("print('hello')", "no message"),
        (HELLO.replace("1}", "2}"), '"protocol": 1'),
        ("while True: print('x' * 99999, end='')", f"more than {MAX_LINE_BYTES:,} bytes"),
    ],
)
def test_a_command_that_does_not_speak_the_protocol_is_bad_input(source, message):
    with pytest.raises(InputError, match=message):
        audited(python(source))


def test_a_command_that_does_not_exist_is_bad_input():
    with pytest.raises(InputError, match="could not be started"):
        audited("./absent")


JSON = st.recursive(st.none() | st.integers() | st.floats() | st.text(max_size=3), st.lists, max_leaves=5)
MESSAGES = st.fixed_dictionaries(
    {"type": st.sampled_from(["draw", "mixture", "oracle", "errors", "fit", "labels", "nonsense"])},
    optional=dict.fromkeys(["sample", "samples", "player", "size", "weights", "hypothesis", "X", "y", "labels"], JSON),
)


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.binary() | MESSAGES.map(lambda message: json.dumps(message).encode()) | st.just(b'{"x":' + b"[" * 10**5))
def test_any_line_is_a_message_or_is_refused(line):
    try:
        assert type(decode(line, msgspec.json.Decoder(Request))).__name__.lower() == json.loads(line)["type"]
    except TaskMisuse as error:
        assert "which is no message" in str(error)
