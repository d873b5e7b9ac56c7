"""Answers from earlier runs, each checked by the kernel again."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pacproof.prover import trusted
from pacproof.prover.claims.reading import from_sympy
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.clock import OutOfTime, time_limit
from pacproof.prover.decide.kernel.goal import Proof
from pacproof.prover.decide.kernel.poly import Intractable
from pacproof.prover.decide.search.store import Store
from pacproof.prover.verdict import Verdict


def recalled(facts: Iterable[Any], claim: Any, *, seconds: float, quick: bool, store: Store) -> Decision | None:
    """What `entails` found before, if the kernel accepts it again."""
    if store.is_empty:
        return None
    with time_limit(seconds), suppress(OutOfTime, Intractable):
        question = from_sympy(claim, facts)
        found = store.proposal(*question, quick)
        if isinstance(found, Proof):
            return Decision(Verdict.PROVED, proof=found) if trusted.proves(found, *question) else None
        if found is not None and trusted.refutes(found, *question):
            return Decision(Verdict.REFUTED, point=found)
    return None
