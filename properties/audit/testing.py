"""An audit as pytest tests, one for each clause."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import pytest

from pacproof.properties.audit.auditor import audit
from pacproof.properties.audit.session import Options
from pacproof.properties.catalog import driver_for
from pacproof.properties.subject import Implementation, Subject
from pacproof.results import Report, Status

# The id of the one test for all that is no clause: whether the proof stands, at the constants in force.
CONSTANTS = "constants"


def clause_tests(learner: Implementation | str | Subject, algorithm: Any, **options: Any) -> Callable[[str], None]:
    """Assign the result to a name that begins with `test_`. The options are those of `audit`, which runs once."""
    driver = driver_for(algorithm, Options())
    names = list(dict.fromkeys([*driver.clauses, CONSTANTS]))
    return result_tests(lambda: audit(learner, algorithm, **options), names, f"{driver.name}-")


def result_tests(work: Callable[[], Report], names: Sequence[str], prefix: str = "") -> Callable[[str], None]:
    """A test for each name. The last also answers for any result that has no test of its own."""

    @cache
    def outcome() -> Report | Exception:
        try:
            return work()
        except Exception as error:  # or each test would try again
            return error

    @pytest.mark.parametrize("clause", names, ids=lambda name: prefix + name)
    def test(clause: str) -> None:
        if isinstance(report := outcome(), Exception):
            raise report
        others = (each for each in report.results if each.name not in names and each.status is not Status.NOTED)
        for result in (
            *(each for each in report.results if each.name == clause),
            *(others if clause == names[-1] else ()),
        ):
            if result.group == "waivers":
                warnings.warn(result.summary, stacklevel=1)
            elif result.waived:
                pytest.xfail(result.summary)
            elif result.status is Status.NOTED or (result.status is Status.UNDECIDED and report.findings):
                pytest.skip(result.summary)
            elif result.status is not Status.HOLDS:
                pytest.fail(str(result), pytrace=False)

    return test
