"""The linked proof stands, and falls when it is broken on purpose."""

from dataclasses import replace

import cvc5
import pytest

from pacproof.prover.checker import check_step
from pacproof.prover.proof import Proof, Standing
from pacproof.prover.verdict import Verdict
from pacproof.spec import chernoff, lemma_b1, screening, theorem_1
from pacproof.spec.checking import verify_paper
from pacproof.spec.constants import CONSTANTS
from pacproof.spec.paper import THEOREMS, lemmas_behind

pytestmark = pytest.mark.xdist_group("paper")  # they share one process's caches


@pytest.fixture(scope="module")
def proof():
    return verify_paper()


def test_every_lemma_is_proved_but_the_two_that_are_cited(proof):
    standings = {lemma.name: proof.standing(lemma) for lemma in proof.lemmas}
    assert {name: standing for name, standing in standings.items() if standing is not Standing.PROVED} == dict.fromkeys(
        ("VC theorem", "Relative VC theorem"), Standing.TRUSTED
    )
    assert {"Lemma A.1", "Lemma A.2", "Lemma 2.1", "Corollary", "Claim 1", "Lemma B.1", "Lemma B.2", "Lemma B.3"} < set(
        standings
    )


def test_the_proof_uses_every_constant(proof):
    assert proof.constants == CONSTANTS


def test_every_step_serves_a_conclusion(proof):
    needed = set(proof.support(*(step for lemma in proof.lemmas for step in lemma.conclusions)))
    assert [step.place for step in proof.steps if step not in needed] == []


@pytest.mark.parametrize("algorithm", THEOREMS)
def test_the_lemmas_behind_a_theorem_include_all_that_it_rests_on(proof, algorithm):
    assert {step.lemma for step in proof.support(THEOREMS[algorithm])} <= set(lemmas_behind(algorithm))


@pytest.mark.parametrize(
    ("name", "holds", "breaks", "fallen"),
    [
        ("test.samples", "32", "31.99", ["R1"]),
        ("fasttest.samples", "147.37", "147.36", ["R2"]),
        ("r1.rounds", "4.35", "4.34", ["R1"]),
        ("r1.learner_divisor", "15.993", "15.992", ["R1"]),
        ("r1.epsilon_divisor", "6", "5.99", ["R1"]),
        ("r1.delta_divisor", "3", "2.99", ["R1"]),
        ("r2.rounds", "25", "24", ["R2"]),
        ("nr1.alpha_divisor", "30.31", "30.30", ["NR1"]),
        ("nr1.epsilon_divisor", "53.18", "53.17", ["NR1"]),
        ("nr1.test_samples", "3", "2.9", ["NR1"]),
        ("nr2.alpha_divisor", "37.06", "37.05", ["NR2"]),
        ("nr2.epsilon_divisor", "53.09", "53.08", ["NR2"]),
        ("nr1_avg.alpha_divisor", "11.53", "11.52", ["NR1-AVG"]),
        ("nr1_avg.epsilon_divisor", "24.53", "24.52", ["NR1-AVG"]),
        ("nr2_avg.alpha_divisor", "14.84", "14.83", ["NR2-AVG"]),
        ("nr2_avg.epsilon_divisor", "25.27", "25.26", ["NR2-AVG"]),
        ("b1.epsilon_factor", "19", "18.9", ["NR1", "NR2", "NR1-AVG", "NR2-AVG"]),
    ],
)
def test_a_constant_past_its_limit_breaks_the_theorems_that_use_it(name, holds, breaks, fallen):
    within, past = verify_paper({name: holds}), verify_paper({name: breaks})
    assert {within.standing(THEOREMS[each]) for each in fallen} == {Standing.PROVED}
    assert {past.standing(THEOREMS[each]) for each in fallen} == {Standing.BROKEN}
    spared = "R2" if "R1" in fallen else "R1"
    assert past.standing(THEOREMS[spared]) is Standing.PROVED


@pytest.mark.parametrize(
    ("algorithm", "dropped"),
    [
        *(("R1", name) for name in ("k", "rounds", "test-size", "training-size", "fresh-tests", "majority", "step")),
        *(("R2", name) for name in ("consistent", "mixture", "start", "update")),
        *(("NR1", name) for name in ("alpha", "alpha-above-epsilon", "near-minimiser", "best")),
        *(("NR2-AVG", name) for name in ("average", "fresh-training")),
    ],
)
def test_a_theorem_fails_without_one_of_its_hypotheses(monkeypatch, algorithm, dropped):
    theorem = THEOREMS[algorithm]
    kept = tuple(each for each in theorem.lemma.assumptions if each.name != dropped)
    assert len(kept) == len(theorem.lemma.assumptions) - 1
    monkeypatch.setattr(theorem.lemma, "assumptions", kept)
    proof = Proof([theorem])
    assert any(
        proof.outcome(step).verdict is not Verdict.PROVED for step in (theorem.lemma.hypotheses, *theorem.lemma.steps)
    )


@pytest.mark.parametrize("lemma", [chernoff.a1, screening.l21, theorem_1.claim_1, lemma_b1.b1], ids=repr)
def test_a_step_fails_without_its_reasons(lemma):
    reasoned = [step for step in lemma.steps if any(not isinstance(why, type(step)) for why in step.reasons)]
    assert len(reasoned) > 3
    for step in reasoned:
        assert check_step(replace(step, reasons=()), {}).verdict is not Verdict.PROVED, step.place


def test_a_theorem_fails_when_a_step_is_dropped():
    last = THEOREMS["R1"]
    (chain,) = last.reasons
    for dropped in (link for link in chain.named if link.reasons):
        shortened = replace(last, reasons=tuple(link for link in chain.named if link is not dropped))
        assert check_step(shortened, {}).verdict is not Verdict.PROVED
    assert check_step(replace(last, reasons=tuple(chain.named)), {}).verdict is Verdict.PROVED


@pytest.mark.slow
def test_cvc5_agrees_on_every_polynomial_obligation(proof):
    scripts = proof.obligations()
    assert len(scripts) > 200
    answers = [_cvc5(script) for script in scripts]
    assert "sat" not in answers
    assert answers.count("unsat") == len(answers)


def _cvc5(script):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", "20000")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, parser.getSymbolManager())
    return output.strip()
