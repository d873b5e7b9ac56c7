import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pacproof.errors import InputError
from pacproof.impl.loop import rounds_of
from pacproof.outputs import TRACE, Output
from pacproof.properties.audit import audit_trace
from pacproof.properties.audit.lines import FORMAT
from pacproof.properties.collaborative.audit.trace import trace_writer
from pacproof.spec.schedule import Parameters, schedule_for

SAMPLE = Path(__file__).with_name("samples") / "trace-1.jsonl"


class Noisy:
    """Players whose errors lie around R2's threshold."""

    rng = np.random.default_rng(0)

    def train(self, mixture, size):
        return 0, self.training_mistakes / size, 0.0

    def measure(self, classifier, errors):
        errors.fill(0.0125)

    def test(self, classifier, player, error, size):
        return self.rng.binomial(size, error) / size


def recorded(name, parameters, training_mistakes=0):
    schedule, world = schedule_for(name, Parameters.of(*parameters)), Noisy()
    world.training_mistakes = training_mistakes
    with trace_writer(Output(Path("run.jsonl"), TRACE), schedule) as writer:
        for record in rounds_of(schedule, world):
            writer.write(record)
    return lines_of(Path("run.jsonl"))


def lines_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def audited(lines, **options):
    Path("edited.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return audit_trace("edited.jsonl", **options)


def failures(result):
    return [(finding.clause, finding.departure.round) for finding in result.findings]


def test_a_trace_in_version_1_passes_and_says_what_a_log_cannot_show():
    result = audit_trace(SAMPLE)
    unseen = {name for name, standing in result.data["clauses"].items() if standing == "not applicable"}
    assert result.passed and {"fresh-tests", "tested-classifier", "output"} <= unseen and "update" not in unseen


def test_a_written_run_passes_and_one_changed_count_is_caught():
    lines = recorded("NR1-AVG", (2, 1, 0.95, 0.9, 0.99), training_mistakes=500)
    assert audited(lines).undecided == ["weight-range"]
    lines[4096]["test_mistakes"][0] += 100  # the last round of a block
    assert failures(audited(lines)) == [("update", 4097)]


def test_ties_may_go_either_way_and_hide_no_later_fault():
    lines = recorded("R2", (3, 1, 0.1, 0.1))
    assert sum(111 in line.get("test_mistakes", ()) for line in lines) > 20  # exactly 3ε′/4
    assert audited(lines).passed
    even = max(range(300, 700), key=lambda r: min(lines[r]["weights"]) * (111 not in lines[r]["test_mistakes"]))
    heaviest = int(np.argmax(lines[even]["weights"]))
    lines[even]["test_mistakes"][heaviest] = 222 - lines[even]["test_mistakes"][heaviest]
    assert [round_ for _, round_ in failures(audited(lines))] == [even + 1]


@pytest.mark.parametrize(
    ("round_", "change", "clause"),
    [
        (2, {"training_size": 100}, "training-size"),
        (3, {"test_size": [900, 100]}, "test-size"),
        (3, {"weights": None, "counts": [100, 4900], "training_size": None}, "update"),
        (4, {"training_mistakes": 1}, "oracle"),
    ],
)
def test_a_departure_is_found_in_its_round(round_, change, clause):
    lines = lines_of(SAMPLE)
    lines[round_] |= change
    assert failures(audited(lines)) == [(clause, round_)]


def test_after_a_wrong_start_the_update_is_followed_from_there():
    header, *rounds = lines_of(SAMPLE)[:4]
    for line in rounds:
        line["weights"][0] *= 3
    assert failures(audited([header, *rounds])) == [("start", 1)]
    rounds[2]["weights"][0] *= 2
    assert failures(audited([header, *rounds])) == [("start", 1), ("update", 3)]


@pytest.mark.parametrize("mistakes", [0, 900])
def test_an_update_that_never_moved_the_mixture_is_undecided(mistakes):
    header, first, *_, end = lines_of(SAMPLE)
    rounds = [first | {"round": number, "test_mistakes": [mistakes] * 2} for number in range(1, 6)]
    assert audited([header, *rounds, end]).undecided == ["update"]


def test_a_schedule_of_one_round_has_no_update_to_exercise():
    header, first, *_, end = lines_of(SAMPLE)
    result = audited([header | {"constants": {"r1.rounds": 1}}, first, end])
    assert result.data["clauses"]["update"] == "not applicable"


def test_a_test_may_stop_once_its_result_is_certain():
    lines = lines_of(SAMPLE)
    lines[1]["test_size"] = [900, 120]
    assert audited(lines).passed
    lines[1] |= {"test_size": [900, 60], "test_mistakes": [0, 60]}
    assert failures(audited(lines)) == [("test-size", 1)]


def test_sizes_beyond_a_double_are_no_crash():
    header, first, *_ = lines_of(SAMPLE)
    header |= {"algorithm": "NR2", "epsilon": 1e-200, "alpha": 1e-190}
    assert ("training-size", 1) in failures(audited([header, first | {"training_mistakes": 0}]))


def test_a_short_run_fails_but_a_cut_log_is_undecided():
    lines = lines_of(SAMPLE)
    assert failures(audited([*lines[:4], lines[-1]])) == [("rounds", None)]
    assert audited(lines[:4]).undecided == ["rounds"]
    Path("cut.jsonl").write_text(SAMPLE.read_text()[:-40])
    assert audit_trace("cut.jsonl").undecided == ["rounds"]


def test_a_trace_cannot_excuse_itself_with_constants_that_the_proof_does_not_cover():
    lines = lines_of(SAMPLE)
    lines[0]["constants"] = {"r1.rounds": 1}
    assert audited(lines).undecided == ["R1 constants"]


def test_a_trace_saved_on_windows_gives_the_same_result():
    Path("windows.jsonl").write_bytes(b"\xef\xbb\xbf" + SAMPLE.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert audit_trace("windows.jsonl").results == audit_trace(SAMPLE).results


@pytest.mark.parametrize(
    ("line", "change", "message"),
    [
        (0, {"version": 2}, "line 1.*version"),
        (0, {"k": 10**9}, "line 1.*100000"),
        (0, {"epsilon": 2}, "0 < ε < 1"),
        (2, {"round": 3}, "line 3: round 2 is due"),
        (2, {"weights": [1]}, "line 3.*k = 2"),
        (2, {"weights": [-1, 1]}, "round 2.*negative"),
        (2, {"test_mistakes": [0.1, 0]}, "line 3.*test_mistakes"),
        (2, {"test_mistakes": [10**6, 0]}, "round 2.*more mistakes"),
        (2, {"test_mistakes": None}, "only the last"),
        (2, {"end": True}, "after its end"),
    ],
)
def test_a_malformed_trace_is_refused_with_its_line(line, change, message):
    lines = lines_of(SAMPLE)
    lines[line] |= change
    with pytest.raises(InputError, match=message):
        audited(lines)


@pytest.mark.parametrize(
    "text", ["", "[" * FORMAT.max_bytes, '{"x":' + "[" * 10**5 + "\n"], ids=["empty", "long", "deep"]
)
def test_input_past_the_limits_is_refused(text):
    Path("bad.jsonl").write_text(text)
    with pytest.raises(InputError, match=r"empty|limit|recursion"):
        audit_trace("bad.jsonl")


VALUES = st.none() | st.booleans() | st.integers(-1, 10**20) | st.floats() | st.text("1/e-R", max_size=4)
KEYS = ["k", "d", "epsilon", "alpha", "algorithm", "round", "weights", "counts", "end"]
KEYS += ["training_size", "training_mistakes", "test_size", "test_mistakes"]


@settings(
    max_examples=150, derandomize=True, database=None, deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)  # fmt: skip
@given(st.integers(0, 6), st.dictionaries(st.sampled_from(KEYS), VALUES | st.lists(VALUES, max_size=3), max_size=2))
def test_any_edit_gives_an_audit_or_a_clear_error(line, change):
    lines = lines_of(SAMPLE)
    lines[line] |= change
    try:
        assert audited(lines).results
    except InputError as error:
        assert str(error)
