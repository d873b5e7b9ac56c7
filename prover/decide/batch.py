"""Decide many claims, with results as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from time import perf_counter

from pacproof.errors import InputError
from pacproof.parallel import on_every_core
from pacproof.prover.claims.files import Entry
from pacproof.prover.decide import prove
from pacproof.prover.verdict import Verdict

FEW = 4  # claims: no more than this are decided sooner than other processes would start


@dataclass(frozen=True)
class Decided:
    verdict: Verdict
    reason: str = ""
    witness: dict[str, str] = field(default_factory=dict)
    steps: tuple[str, ...] = ()
    obligations: tuple[str, ...] = ()
    seconds: float = 0
    read_as: str = ""
    unreadable: bool = False  # and `reason` says why


def decide_all(entries: Sequence[Entry], seconds: float, *, steps: bool, obligations: bool) -> list[Decided]:
    def decide(index: int) -> Decided:
        entry, start = entries[index], perf_counter()
        try:
            found = prove(entry.claim, entry.assume, integer=entry.integer, seconds=seconds)
        except InputError as error:
            return Decided(Verdict.UNKNOWN, str(error), unreadable=True)
        took = perf_counter() - start
        proof = (found.steps if steps else (), found.obligations if obligations else ())
        return Decided(found.verdict, found.reason, dict(found.witness_text), *proof, took, found.read_as)

    if len(entries) <= FEW:
        return [decide(index) for index in range(len(entries))]
    return on_every_core(decide, len(entries))
