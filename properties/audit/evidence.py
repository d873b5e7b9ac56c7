"""What one run has shown."""

from dataclasses import dataclass, field

from pacproof.properties.audit.clauses import Clause


@dataclass(frozen=True)
class RoundView:
    """One round near a departure, with an entry for each of `players`, who are counted from 0."""

    round: int
    players: tuple[int, ...]
    observed_shares: tuple[float, ...]
    required_shares: tuple[float, ...]
    training_error: float | None
    test_errors: tuple[float | None, ...]
    steps: tuple[float | None, ...]


@dataclass(frozen=True)
class Departure:
    clause: str
    subject: str  # what was measured
    observed: str
    required: str
    round: int | None = None
    detail: str = ""
    around: tuple[RoundView, ...] = ()

    def __str__(self) -> str:
        place = f"in round {self.round:,}, " if self.round else ""
        return f"{place}{self.subject}: observed {self.observed}, required {self.required}"


@dataclass
class Evidence:
    rounds: int = 0
    reached: set[str] = field(default_factory=set)  # the clauses that were put to the test
    departures: dict[str, Departure] = field(default_factory=dict)  # the first from each clause
    unseen: dict[str, str] = field(default_factory=dict)  # the clauses that do not apply, with the reason
    unfinished: str = ""  # why the run ended before the case did
    endless: bool = False  # it hung, met the time limit, or went on with its rounds
    work: int = 0
    depth: float = 0.0  # the largest ln(w_i/w_j) that a player came back from
    mixture_power: float | None = None  # if only counts were seen: the error in a share that was sure to show
    output_power: float | None = None  # the same for a label's chance, if only random labels were seen
    reads_arrays: bool = False
    peak_bytes: int = 0  # these two only if they are measured
    lines: int = 0
    breach: str = ""  # how an honest run broke the guarantee
    printed: str = ""

    def reach(self, *clauses: Clause) -> None:
        self.reached.update(clause.name for clause in clauses)

    def depart(
        self, clause: Clause, subject: str, observed: str, required: str, round_: int | None = None, detail: str = "",
        around: tuple[RoundView, ...] = (),
    ) -> None:  # fmt: skip
        self.reach(clause)
        if clause.name not in self.departures:
            self.departures[clause.name] = Departure(clause.name, subject, observed, required, round_, detail, around)
