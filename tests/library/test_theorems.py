"""The library's proofs lean on what they assume: the checker does not accept them whatever they say."""

import subprocess
import sys
from dataclasses import replace

import pytest
from sympy import Le

from pacproof.library.catalog import ALGORITHMS, TOPICS, page
from pacproof.prover.checker import check_step


def is_proved(step):
    return check_step(step, {}, seconds=4).verdict == "proved"


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_theorem_needs_each_named_hypothesis(name, monkeypatch):
    theorem = page(name).module.theorem
    named = [each for each in theorem.assumptions if each.duty]
    everything = theorem.assumptions
    assert {each.duty for each in named} == {"user", "algorithm"}
    unneeded = set()
    for dropped in named:
        monkeypatch.setattr(theorem, "assumptions", tuple(each for each in everything if each is not dropped))
        if all(map(is_proved, theorem.steps)):
            unneeded.add(dropped.name)
    # These two are there for the reader and the audit: the law of the draw, and the moments about μ, are enough.
    assert unneeded == {"exp3": {"arm"}, "median-of-means": {"mean"}}.get(name, set())


@pytest.mark.parametrize("name", [*TOPICS, *ALGORITHMS])
def test_no_proof_gives_a_bound_that_is_lower_by_one(name):
    for step in page(name).conclusions.values():
        if isinstance(claim := step.claim, Le):
            assert not is_proved(replace(step, claim=Le(claim.lhs, claim.rhs - 1, evaluate=False))), step.name


def test_a_count_of_unbounded_whole_numbers_needs_no_luck():
    """In a new process, since z3 finds it or not by what it was asked before."""
    code = (
        "import pacproof; from pacproof.library.counting import lemma; print(pacproof.verify(lemma, store=None).status)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "holds"
