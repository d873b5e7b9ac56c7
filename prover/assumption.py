"""A hypothesis with a name, so that a report can say which one a run breaks and what falls with it."""

from dataclasses import dataclass

from sympy import S

from pacproof.prover.building import Term, event


@dataclass(frozen=True)
class Assumption:
    name: str
    statement: Term
    meaning: str = ""
    duty: str = ""  # who must make it true: the algorithm, the oracle, the user, or nobody (a definition)

    def __post_init__(self) -> None:
        # One that SymPy finds true, as p > 0 of a positive symbol, gives the proof nothing.
        object.__setattr__(self, "statement", S.true if self.statement is S.true else event(self.statement))
