"""A hypothesis with a name, so that a report can say which one a run breaks and what falls with it."""

from dataclasses import dataclass

from pacproof.prover.terms import Term


@dataclass(frozen=True)
class Assumption:
    name: str
    statement: Term
    meaning: str = ""
    duty: str = ""  # who must make it true: the algorithm, the oracle, the user, or nobody (a definition)
