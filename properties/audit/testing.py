"""The audit as pytest tests, one for each clause."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import pytest

from pacproof.properties.audit.auditor import audit
from pacproof.properties.audit.clauses import CLAUSES
from pacproof.properties.audit.result import CONSTANTS, Audit, Standing
from pacproof.properties.audit.subject import Subject
from pacproof.properties.audit.task import Learner
from pacproof.spec.algorithms import algorithm_named


def clause_tests(learner: Learner | str | Subject, algorithm: str, **options: Any) -> Callable[[str], None]:
    """Assign the result to a name that begins with `test_`. The options are those of `audit`, which runs once."""
    name = algorithm_named(algorithm).name

    @cache
    def outcome() -> Audit | Exception:
        try:
            return audit(learner, name, **options)
        except Exception as error:  # or each clause would try again
            return error

    @pytest.mark.parametrize("clause", [*CLAUSES, CONSTANTS], ids=lambda clause: f"{name}-{clause}")
    def test(clause: str) -> None:
        if isinstance(result := outcome(), Exception):
            raise result
        ruling = next((ruling for ruling in result.rulings if ruling.clause == clause), None)
        if ruling is None or ruling.standing is Standing.HOLDS:  # the paper's own constants need no ruling
            for waiver in result.stale_waivers:
                if waiver.clause == clause:
                    warnings.warn(waiver.staleness, stacklevel=1)
        elif ruling.standing is Standing.WAIVED:
            pytest.xfail(ruling.summary)
        elif ruling.standing is Standing.NOT_APPLICABLE or (result.findings and not ruling.finding):
            pytest.skip(ruling.summary)
        else:
            pytest.fail(str(ruling.finding or f"{clause} is undecided: {ruling.summary}"), pytrace=False)

    return test
