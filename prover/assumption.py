"""A hypothesis with a name, so that a report can say which one a run breaks and what falls with it."""

from dataclasses import dataclass
from enum import Enum, auto

from sympy import S

from pacproof.prover.building import Term, event


class Duty(Enum):
    WORLD = auto()
    CODE = auto()
    UNSTATED = auto()


_DUTIES = {
    **dict.fromkeys(("user", "world", "adversary", "environment", "input", "inputs", "data", "nature"), Duty.WORLD),
    **dict.fromkeys(("", "definition", "nobody"), Duty.UNSTATED),
}


@dataclass(frozen=True)
class Assumption:
    """A named hypothesis. `meaning` is for the reader, and `duty` says who must make it true."""

    name: str
    statement: Term
    meaning: str = ""
    duty: str = ""  # the algorithm, the oracle, the user, or nobody (a definition)

    def __post_init__(self) -> None:
        # One that SymPy finds true, as p > 0 of a positive symbol, gives the proof nothing.
        object.__setattr__(self, "statement", S.true if self.statement is S.true else event(self.statement))

    @property
    def label(self) -> str:
        """The name that its author gave it, if any. One without is named after its statement."""
        return "" if self.name == str(self.statement) else self.name

    @property
    def whose(self) -> Duty:
        """A word that we do not know is taken for the code's, since what is the code's duty is never assumed."""
        return _DUTIES.get(self.duty.strip().lower().removeprefix("the "), Duty.CODE)
