"""A report as JUnit XML: a suite for each group, and a test case for each item."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pacproof.results import Report, Result, Status
from pacproof.text import one_line, visible

VERSION = 2
# CI shows a skipped test as no cause for alarm, and an undecided item is no pass.
_TAGS = {Status.FAILS: "failure", Status.UNDECIDED: "error", Status.NOTED: "skipped"}


class _Case(NamedTuple):
    item: Result
    name: str
    seconds: float


def junit_xml(report: Report, seconds: float = 0) -> bytes:
    """The report of a command that took `seconds`, within the schema of Jenkins's xUnit plugin."""
    # Many readers take a file with no test case for a broken job.
    items = report.results or [Result(report.command, report.command, report.status, report.headline)]
    cases = list(map(_Case, items, _distinct([one_line(item.name) for item in items]), _times(report, seconds)))
    groups: dict[str, list[_Case]] = {}
    for case in cases:
        groups.setdefault(one_line(case.item.group), []).append(case)
    root = Element("testsuites", _totals(cases, seconds), name=f"pacproof {report.command}")
    del root.attrib["skipped"]  # the schema has it on a suite only
    for group, members in groups.items():
        suite = SubElement(root, "testsuite", _totals(members, sum(case.seconds for case in members)), name=group)
        properties = SubElement(suite, "properties")
        for name, value in (("version", VERSION), ("seed", report.seed)):
            if value is not None:
                SubElement(properties, "property", name=name, value=str(value))
        suite.extend([_element(case, group) for case in members])
    indent(root)
    xml: bytes = tostring(root, "utf-8", xml_declaration=True)
    return xml + b"\n"


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """Repeats are numbered, since a reader may keep one case of each name, and so hide a failure."""
    given = set(names)
    last: dict[str, int] = {}
    for name in names:
        number = last.get(name, 0) + 1
        while number > 1 and f"{name} ({number})" in given:
            number += 1
        last[name] = number
        yield f"{name} ({number})" if number > 1 else name


def _times(report: Report, seconds: float) -> list[float]:
    """A claim is timed alone. Other items share their work, as clauses share runs, so they share its time equally."""
    count = len(report.results) or 1
    claims = report.data.get("results", ()) if report.command == "prove" else ()
    return [claim["seconds"] for claim in claims] if len(claims) == count else [seconds / count] * count


def _totals(cases: Sequence[_Case], seconds: float) -> dict[str, str]:
    count = Counter(case.item.status for case in cases)
    totals = len(cases), count[Status.FAILS], count[Status.UNDECIDED], count[Status.NOTED], f"{seconds:.3f}"
    return dict(zip(("tests", "failures", "errors", "skipped", "time"), map(str, totals), strict=True))


def _element(case: _Case, group: str) -> Element:
    item = case.item
    element = Element("testcase", classname=f"pacproof.{group}", name=case.name, time=f"{case.seconds:.3f}")
    if item.status is Status.HOLDS:
        result = SubElement(element, "system-out")
    else:
        result = SubElement(element, _TAGS[item.status], message=one_line(item.summary))
    result.text = visible("\n".join(filter(None, (item.summary, item.detail, item.statement))))
    return element
