"""What CI servers need of a JUnit file: Jenkins's schema, times, and a name for each case."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.cli import main, output
from pacproof.report.junit import junit_xml
from pacproof.results import Report, Result, Status

# Within junit-10.xsd of Jenkins's xUnit plugin: attributes that must be there, others that may be, and children.
RULES = {
    "testsuites": ("", "name time tests failures errors", "testsuite"),
    "testsuite": ("name tests failures errors", "time skipped", "properties testcase"),
    "properties": ("", "", "property"),
    "property": ("name value", "", ""),
    "testcase": ("name", "classname time", "failure error skipped system-out"),
    "system-out": ("", "", ""),
    **dict.fromkeys(("failure", "error", "skipped"), ("", "type message", "")),
}
ALIKE = st.sampled_from(["a", "a (2)", "a (3)", "a (2) (2)", "a\n(2)", "a\t(2)", "\x1b", "\\x1b", ""])


def valid(xml):
    root = ElementTree.fromstring(xml)
    assert root.tag == "testsuites"
    for element in root.iter():
        required, optional, children = (set(each.split()) for each in RULES[element.tag])
        assert required <= element.attrib.keys() <= required | optional
        assert {child.tag for child in element} <= children
        if element.tag.startswith("test"):
            assert re.fullmatch(r"[0-9]+\.[0-9]{3}", element.attrib["time"])
    return root


def of_cases(root, key):
    return [case.get(key) for case in root.iter("testcase")]


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.lists(st.builds(Result, ALIKE, ALIKE, st.sampled_from(Status), ALIKE)), st.floats(0, 1e7))
def test_any_report_is_valid_and_repeats_no_name(results, seconds):
    root = valid(junit_xml(Report("check", "", results, seed=0), seconds))
    assert len(set(of_cases(root, "name"))) == (len(results) or 1)
    assert len({suite.get("name") for suite in root}) == len(root)


def test_only_repeats_are_renamed():
    results = [Result("proof", name, Status.HOLDS, "") for name in ("a", "a", "b", "a (2)", "a")]
    assert of_cases(valid(junit_xml(Report("verify", "", results))), "name") == ["a", "a (3)", "b", "a (2)", "a (4)"]


@pytest.fixture
def twelve_seconds(tmp_path, monkeypatch):
    """A command starts in an empty folder, and ends 12 s later by its clock."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(main, "monotonic", lambda: 100)
    monkeypatch.setattr(output, "monotonic", lambda: 112)


def test_lemmas_share_the_time_of_the_command(pacproof, twelve_seconds):
    Path("proof.py").write_text(
        "from pacproof.prover.language import Lemma\nfrom sympy import Symbol\nx = Symbol('x', real=True)\n"
        "first, second = Lemma('square'), Lemma('square')\nfirst.conclude(x**2 + 1 > 0)\nsecond.conclude(x**2 > 1)\n"
    )
    assert pacproof("verify", "proof.py", "--junit", "report.xml").status == 1
    root = valid(Path("report.xml").read_bytes())
    assert (root.get("time"), root[0].get("time"), of_cases(root, "time")) == ("12.000", "12.000", ["6.000"] * 2)
    assert of_cases(root, "name") == ["square", "square (2)"]


def test_a_claim_has_its_own_time(pacproof, twelve_seconds):
    claims = [{"id": "same", "claim": claim} for claim in ("x^2 + 1 > x", "x > 1")]
    Path("claims.jsonl").write_text("\n".join(map(json.dumps, claims)))
    results = pacproof("prove", "--file", "claims.jsonl", "--json", "--junit", "report.xml").json["results"]
    root = valid(Path("report.xml").read_bytes())
    assert root.get("time") == "12.000" and of_cases(root, "time") == [f"{each['seconds']:.3f}" for each in results]
    assert of_cases(root, "name") == ["same", "same (2)"]
