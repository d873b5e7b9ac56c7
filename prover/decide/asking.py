"""Deciding claims: `prove` for users, and `entails` for the checker of linked proofs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pacproof.prover import trusted
from pacproof.prover.claims.reading import Reading, ambiguity, from_sympy, readings
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.clock import OutOfTime, time_limit
from pacproof.prover.decide.questions import entailment, validity
from pacproof.prover.decide.search.proofs import Search
from pacproof.prover.decide.search.store import Store
from pacproof.prover.verdict import CLAIM_SECONDS, Verdict


def prove(claim: Any, assume: Any = (), *, integer: Any = (), seconds: float = CLAIM_SECONDS) -> Decision:
    """Decide whether `claim` holds for all values of its variables that satisfy the assumptions.

    The claim and the assumptions are text or SymPy Booleans. Variables are real unless `integer` names them.
    A claim with a term that may be undefined, or with assumptions that contradict each other, is never proved.
    Text with two natural readings is refused, unless one proof or one witness settles it either way.
    """
    ways = readings(claim, assume, integer)
    with time_limit(seconds):
        decision = validity(ways[0].assumptions, ways[0].claim, Search())
        if len(ways) > 1:
            decision = _agreed(ways, decision)
    if decision.verdict is not Verdict.PROVED and (names := ways[0].real_counts):
        listed = ", ".join(names)
        hint = f"{listed} may be any real here: if whole numbers are meant, assume '{listed} integer'"
        decision = replace(decision, reason="; ".join(filter(None, (decision.reason, hint))))
    return replace(decision, read_as=ways[0].text)


def _agreed(ways: Sequence[Reading], first: Decision) -> Decision:
    note = "".join(f"so it is if read as {way.text}; " for way in ways[1:]).removesuffix("; ")
    decisions = [first]
    for way in ways[1:]:
        decisions.append(validity(way.assumptions, way.claim, Search()))
        if first.verdict is Verdict.UNKNOWN or decisions[-1].verdict is not first.verdict:
            raise ambiguity([ways[0], way])
    for decision in decisions:
        with suppress(OutOfTime):
            if first.verdict is Verdict.PROVED or all(trusted.refutes(decision.point, *way[:2]) for way in ways):
                return replace(decision, reason="; ".join(filter(None, (decision.reason, note))))
    raise ambiguity(ways)


def entails(
    facts: Iterable[Any], claim: Any, *, seconds: float = CLAIM_SECONDS, quick: bool = False, store: Store | None = None
) -> Decision:
    """Like `prove`, on SymPy Booleans, but a fact asserts that its terms are defined, and the facts need not all hold.

    With `quick`, only cheap methods of proof are tried, and no counterexample is sought. What is found goes to `store`.
    """
    with time_limit(seconds):
        question = from_sympy(claim, facts)
        decision = entailment(*question, Search(), quick)
    if store:
        store.keep(*question, quick, decision)
    return decision
