"""A report as JUnit XML: a suite for each group, and a test case for each item."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pacproof.results import Report, Result, Status
from pacproof.text import one_line, visible

VERSION = 1
# CI shows a skipped test as no cause for alarm, and an undecided item is no pass.
_TAGS = {Status.FAILS: "failure", Status.UNDECIDED: "error", Status.NOTED: "skipped"}


def junit_xml(report: Report) -> bytes:
    # Many readers take a file with no test case for a broken job.
    items = report.results or [Result(report.command, report.command, report.status, report.headline)]
    groups: dict[str, list[Result]] = {}
    for item in items:
        groups.setdefault(item.group, []).append(item)
    root = Element("testsuites", _totals(items), name=f"pacproof {report.command}")
    for group, members in groups.items():
        suite = SubElement(root, "testsuite", _totals(members), name=one_line(group))
        properties = SubElement(suite, "properties")
        for name, value in (("version", VERSION), ("seed", report.seed)):
            if value is not None:
                SubElement(properties, "property", name=name, value=str(value))
        suite.extend([_case(item) for item in members])
    indent(root)
    xml: bytes = tostring(root, "utf-8", xml_declaration=True)
    return xml + b"\n"


def _totals(items: Sequence[Result]) -> dict[str, str]:
    count = Counter(item.status for item in items)
    totals = len(items), count[Status.FAILS], count[Status.UNDECIDED], count[Status.NOTED]
    return dict(zip(("tests", "failures", "errors", "skipped"), map(str, totals), strict=True))


def _case(item: Result) -> Element:
    case = Element("testcase", classname=f"pacproof.{one_line(item.group)}", name=one_line(item.name))
    if item.status is Status.HOLDS:
        result = SubElement(case, "system-out")
    else:
        result = SubElement(case, _TAGS[item.status], message=one_line(item.summary))
    result.text = visible("\n".join(filter(None, (item.summary, item.detail, item.statement))))
    return case
