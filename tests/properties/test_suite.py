from functools import cache, partial
from pathlib import Path

import pytest

from pacproof.errors import InputError
from pacproof.impl.rules import Rule
from pacproof.parallel import on_every_core
from pacproof.properties.audit import replay
from pacproof.properties.audit.saved import load_failure
from pacproof.properties.audit.session import Options
from pacproof.properties.collaborative.chances import EXACT
from pacproof.properties.collaborative.check import suite
from pacproof.properties.collaborative.check.adversary import Aim
from pacproof.properties.collaborative.check.driver import driver
from pacproof.properties.collaborative.check.results import audited
from pacproof.properties.collaborative.statements import about_runs, assumptions_of
from pacproof.spec.algorithms import ALGORITHMS
from pacproof.spec.paper import LEMMAS, lemmas_behind


@cache
def evidence(name):
    return audited(name, Options(profile="quick")).observations


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_statement_about_a_run_has_a_property_that_passes(name):
    steps = [step for lemma in lemmas_behind(name) for step in lemma.conclusions if about_runs(step.statement)]
    stated = {step.name for step in steps} | {each.name for each in assumptions_of(name)}
    assert stated - {finding.name for finding in evidence(name)} == {"true-error", "from-class"}  # settled before
    assert [f"{each.name}: {each}" for each in evidence(name) if not each.passed] == []


def test_no_statement_about_a_run_belongs_to_no_algorithm():
    behind = {lemma for name in ALGORITHMS for lemma in lemmas_behind(name)}
    assert not [step for lemma in set(LEMMAS) - behind for step in lemma.conclusions if about_runs(step.statement)]


@pytest.mark.parametrize("name", suite.TARGETS)
def test_the_search_drives_the_bounds(name):
    statement, target = suite.TARGETS[name]
    assert target <= next(each.nearest for each in evidence(name) if each.name == statement) <= 1


def test_the_tests_and_the_expected_potential_meet_exact_laws():
    exact = {each.name.removesuffix(EXACT) for name in ALGORITHMS for each in evidence(name) if EXACT in each.name}
    assert exact >= {"Lemma A.2(a), one player", "Lemma 2.1(b)", "Potential of R2: one round", "Small tests: one round"}


def test_the_chernoff_bounds_meet_exact_tails():
    findings = suite.tail_bounds(25, 0)
    assert {"Lemma A.1 (1)", "Lemma A.1 (3)", "Corollary (6)"} <= {each.name for each in findings}
    assert all(each.passed for each in findings)


def test_a_tuned_schedule_withstands_the_adversary():
    assert {each.status for each in audited("R2", Options(schedule="tuned")).results} == {"holds"}


def test_a_fault_is_shrunk_saved_and_made_again(tmp_path, monkeypatch):
    sound = Rule.of
    monkeypatch.setattr(Rule, "of", lambda schedule: sound(schedule)._replace(rate=1e-3))
    monkeypatch.chdir(tmp_path)
    step = next(each for each in audited("NR1-AVG", Options(profile="quick")).results if each.name.endswith(": step"))
    assert step.case.case.instance.k == 2  # the last of the fixed cases, which fails too, has 200
    assert "step" in [finding.name for finding in replay(step.saved).findings]


def test_a_version_1_file_still_opens(tmp_path):
    sample = Path(__file__).with_name("failure-v1.json")
    (saved,) = load_failure(sample).cases(driver("R1", Options(), True), sample)
    case = saved.case
    assert (case.schedule.name, case.aim, case.rigged, case.instance.k) == ("R1", Aim.VICTIM, True, 2)
    assert replay(sample).passed
    (tmp_path / "later.json").write_text(sample.read_text().replace('"version":1', '"version":2'))
    with pytest.raises(InputError, match="version"):
        replay(tmp_path / "later.json")


def test_workers_give_the_same_findings_in_the_same_order():
    jobs = [partial(audited, name, Options(7, profile="quick")) for name in ("R2", "R1")]
    alone, together = (on_every_core(lambda n: jobs[n](), 2, workers) for workers in (1, 2))
    assert alone == together
