"""Deciding claims: `prove` for users, and `entails` and `satisfy` for the checker of linked proofs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pacproof.prover.claims.reading import has_free_e, read
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.clock import time_limit
from pacproof.prover.decide.questions import entailment, satisfiability, validity
from pacproof.prover.decide.search.proofs import Search
from pacproof.prover.verdict import Verdict

__all__ = ["Decision", "entails", "prove", "satisfy"]

SECONDS = 5.0


def prove(claim: Any, assume: Any = (), *, integer: Any = (), seconds: float = SECONDS) -> Decision:
    """Decide whether `claim` holds for all values of its variables that satisfy the assumptions.

    The claim and the assumptions are text or SymPy Booleans. Variables are real unless `integer` names them.
    A claim with a term that may be undefined, or with assumptions that contradict each other, is never proved.
    """
    assumptions, statement = read(claim, assume, integer)
    ambiguous = isinstance(claim, str) and has_free_e(assumptions, statement)
    with time_limit(seconds):
        decision = validity(assumptions, statement, Search())
        if ambiguous and decision.verdict is Verdict.REFUTED:
            eulers = [*assumptions, read("e == E")[1]]
            if validity(eulers, statement, Search()).verdict is Verdict.PROVED:
                reason = "true if e is 2.718..., and false if it is a variable: write E, or give e a range"
                return Decision(Verdict.UNKNOWN, reason)
    if decision.verdict is Verdict.PROVED or not isinstance(claim, str):
        return decision
    names = set(decision.witness_text)
    products = sorted(name for name in names if len(name) > 1 and set(name) <= names)
    hints = [f"{name} was read as one variable: write {'*'.join(name)} for a product" for name in products]
    hints += ["e was read as a variable: write E for 2.718..."] * ambiguous
    return replace(decision, reason="; ".join(filter(None, [*hints, decision.reason])))


def entails(facts: Iterable[Any], claim: Any, *, seconds: float = SECONDS, quick: bool = False) -> Decision:
    """Like `prove`, but a fact asserts that its terms are defined, and the facts need not be satisfiable.

    With `quick`, only cheap methods of proof are tried, and no counterexample is sought.
    """
    with time_limit(seconds):
        return entailment(*read(claim, facts), Search(), quick)


def satisfy(facts: Iterable[Any], *, seconds: float = SECONDS) -> Decision:
    """Proved, with a witness, if the facts can all hold; refuted if they cannot."""
    with time_limit(seconds):
        return satisfiability(read("0 == 0", facts)[0], Search())
