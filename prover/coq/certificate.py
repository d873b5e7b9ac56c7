"""The Coq file for one claim: its statement, and then a proof."""

from collections.abc import Sequence
from contextlib import suppress
from textwrap import indent

import numpy as np

from pacproof.prover.claims.reading import Reading
from pacproof.prover.coq.checking import HEADER
from pacproof.prover.coq.goals import term_of
from pacproof.prover.coq.lemmas import Lemma, Lemmas
from pacproof.prover.coq.logic import prove, read
from pacproof.prover.coq.rules import RULES
from pacproof.prover.coq.scope import Scope, Stuck
from pacproof.prover.coq.statement import Theorem, conditions
from pacproof.prover.coq.syntax import AND, Lacking, Node, joined, replaced, show
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.clock import OutOfTime, time_limit
from pacproof.prover.decide.kernel.poly import Intractable
from pacproof.prover.decide.kernel.translate import atom_of
from pacproof.prover.decide.questions import entailment
from pacproof.prover.decide.search.proofs import Search


def certificate(ways: Sequence[Reading], refuted: bool, seconds: float) -> str:
    """That a claim is true, or is false, in each of its readings. Raises `Lacking` if no proof of that is found."""
    theorems = [Theorem(way.assumptions, way.claim, refuted) for way in ways]
    lemmas, tactics = Lemmas(RULES), []
    try:
        with time_limit(seconds), np.errstate(all="ignore"):
            for way, theorem in zip(ways, theorems, strict=True):
                decision = entailment(way.assumptions, way.claim, Search())
                if decision.timed_out:
                    raise OutOfTime
                if decision.verdict != ("refuted" if refuted else "proved"):
                    raise Lacking("the convention on which the verdict rests")
                tactics.append((_refutation if refuted else _proof)(lemmas, theorem, decision))
    except OutOfTime:
        raise Lacking("time: give more --seconds") from None
    except (Stuck, Intractable):
        step = "to evaluate the claim at its witness" if refuted else "that links the claim to its normal form"
        raise Lacking(f"the algebra {step}") from None
    if len(theorems) == 1:
        statement, proof = str(theorems[0]), tactics[0]
    else:
        statement = f" {AND}\n".join(f"  ({str(theorem).lstrip()})" for theorem in theorems)
        proof = "\n".join([*(f"split. {{ {tactic} }}" for tactic in tactics[:-1]), tactics[-1]])
    sections = [
        f"{HEADER}\nFrom Pacproof Require Import Vocabulary.\n",
        f"Definition statement : Prop :=\n{statement}.\n",
        "(* The rest is its proof, and need not be read. *)\nFrom Pacproof Require Import Bounds Calculus.\n",
        *lemmas.texts,
        f"Theorem certified : statement.\nProof.\n  unfold statement.\n{indent(proof, '  ')}\nQed.\n",
        "Print Assumptions certified.\n",
    ]
    return "\n".join(sections)


def lemma_of(
    lemmas: Lemmas, variables: Sequence[Node], hypotheses: Sequence[Node], conclusion: Node, decision: Decision
) -> Lemma:
    """The claim as it was written, from the kernel's proof of it."""

    def tactic(scope: Scope) -> str:
        assert decision.proof
        read(scope)
        for condition in [each for assumption in scope.unread for each in conditions(assumption)]:
            with suppress(Stuck):  # the kernel takes an assumption to be defined, and Coq must be shown
                prove(scope, condition)
        lemmas.establish(scope, conclusion, decision.proof)
        return f"exact {prove(scope, conclusion)}"

    return lemmas.add(variables, hypotheses, conclusion, tactic, "the claim as it was written")


def _proof(lemmas: Lemmas, theorem: Theorem, decision: Decision) -> str:
    variables = list(theorem.variables.values())
    lemma = lemma_of(lemmas, variables, theorem.hypotheses, theorem.conclusion, decision)
    names = "".join(f" {x}" for x in variables)
    return f"intros{names}; intros; apply ({lemma.name}{names}); assumption."


def _refutation(lemmas: Lemmas, theorem: Theorem, decision: Decision) -> str:
    values = {x: term_of(decision.point[atom_of(named)]) for named, x in theorem.variables.items()}
    there = joined(AND, [*theorem.hypotheses, theorem.conclusion])
    for x, value in values.items():
        there = replaced(there, x, value)
    lemma = lemmas.add([], [], there, lambda scope: f"exact {prove(scope, there)}", "the witness")
    return "".join(f"exists {show(value)}. " for value in values.values()) + f"exact {lemma.name}."
