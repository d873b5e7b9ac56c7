"""Specs of every shape pass sound code, and name the clause that each fault breaks."""

import os

import pytest
from zoo import ZOO

from pacproof import Waiver, replay

NEED_THE_DEFAULT = {"squared", "unweighted, unseen"}
# These take thousands of draws each, and are left to `make planted`.
DRAWN = {"squared", "unweighted, unseen", "unseen", "smoothed", "overflows", "pairs", "low", "unweighted", "greedy"}


def cases(kind):
    planted = bool(os.environ.get("PACPROOF_PLANTED"))
    return [(name, each) for name in ZOO for each in ZOO[name][kind] if (each in DRAWN) == planted]


@pytest.mark.parametrize(("name", "style"), cases(3))
def test_sound_code_passes(audited, name, style):
    spec, make, *_ = ZOO[name]
    report = audited(make(style), spec)
    assert report.passed, str(report)


@pytest.mark.parametrize(("name", "fault"), cases(2))
def test_a_fault_is_named_and_its_saved_case_fails_again(audited, name, fault):
    spec, make, faults, _ = ZOO[name]
    report = audited(make(fault), spec, profile="default" if fault in NEED_THE_DEFAULT else "quick")
    assert faults[fault] in [finding.name for finding in report.findings], str(report)
    saved = report[faults[fault]].saved
    assert faults[fault] in [finding.name for finding in replay(saved, make(fault), spec=spec).findings]
    assert not replay(saved, make(None), spec=spec).findings


def test_a_case_is_shrunk_and_a_breach_is_told_from_a_departure(audited):
    spec, make, *_ = ZOO["hedge"]
    slight, lost = (audited(make(fault), spec).findings[0] for fault in ("rate", "renormalised"))
    assert slight.case.parameters == {"n": 2, "T": 2, "eta": 1} and slight.kind.name == "DEPARTURE"
    assert lost.kind.name == "BREACH" and len(lost.case.phases) == 2 and lost.no_longer_apply == ("hedge",)


def test_a_waiver_excuses_one_clause_and_no_other(audited):
    spec, make, *_ = ZOO["hedge"]
    waivers = [Waiver("number-range", "our streams are short")]
    assert audited(make("renormalised"), spec, waivers=waivers).passed
    assert [each.name for each in audited(make("rate"), spec, waivers=waivers).findings] == ["mixture"]


def test_the_tolerance_can_be_set(audited):
    spec, make, *_ = ZOO["hedge"]

    def rounding(task):
        play, task.play = task.play, lambda p: play(p * (1 + 1e-4))
        make(None)(task)

    assert audited(rounding, spec).findings and audited(rounding, spec, tolerance=1e-3).passed


def test_the_same_seed_gives_the_same_audit(audited):
    spec, make, *_ = ZOO["randomised"]
    assert len({str(audited(make("uniform"), spec, seed=3)) for _ in range(2)}) == 1
