import json
import re
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.outputs import JUNIT
from pacproof.report.document import report_json
from pacproof.report.junit import junit_xml
from pacproof.results import Report, Result, Status

HERE = Path(__file__).parent
SAMPLE = Report(
    "audit",
    "learner.py:learn is not R1",
    [
        Result("R1", "rounds", Status.HOLDS, "it runs at least t rounds"),
        Result("R1", "update", Status.FAILS, "observed 1/2, required ≤ 1/3", "in round 2"),
        Result("R1", "output", Status.UNDECIDED, "not reached"),
        Result("waivers", "test-size", Status.NOTED, "waived"),
    ],
    notes=["A note."],
    seed=7,
)


def test_junit_is_still_version_2():
    assert junit_xml(SAMPLE, 2) == (HERE / "report-v2.xml").read_bytes()


@pytest.mark.parametrize("version", [1, 2])
def test_junit_of_each_version_is_known_for_ours(version):
    assert re.match(JUNIT.signature, (HERE / f"report-v{version}.xml").read_bytes())


def test_json_still_has_every_key_of_version_1():
    assert json.loads((HERE / "report-v1.json").read_text()).items() <= json.loads(report_json(SAMPLE)).items()


def test_junit_counts_an_undecided_item_as_an_error_and_never_as_a_pass():
    root = ElementTree.fromstring(junit_xml(SAMPLE))
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "1"]
    assert [suite.get("skipped") for suite in root] == ["0", "1"]
    assert [case[0].tag for case in root.iter("testcase")] == ["system-out", "failure", "error", "skipped"]


def test_junit_of_a_report_without_items_has_one_case():
    assert len(ElementTree.fromstring(junit_xml(Report("plan", "Done."))).findall(".//testcase")) == 1


def test_json_has_null_for_what_is_not_finite_and_plain_values_for_numpy():
    data = {"a": [float("nan"), -np.inf, np.float32("inf")], "b": np.arange(2), "c": Fraction(1, 3), "d": 10**30}
    document = json.loads(report_json(Report("run", "", data=data)), parse_constant=pytest.fail)
    assert [document[key] for key in data] == [[None] * 3, [0, 1], "1/3", 10**30]


@settings(derandomize=True, max_examples=150, database=None, deadline=None)
@given(st.text(st.characters() | st.sampled_from("<>&\"'\0\x1b\r\n\ud800\ufffe")))
def test_any_text_gives_well_formed_xml_and_ascii_json(text):
    report = Report("run", text, [Result(text, text, Status.FAILS, text, text)])
    assert len(ElementTree.fromstring(junit_xml(report)).findall(".//failure")) == 1
    assert json.loads(report_json(report).encode("ascii"))["status"] == "fails"
