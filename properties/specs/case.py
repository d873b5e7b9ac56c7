"""A run's inputs, described in a few numbers however long the run is."""

from __future__ import annotations

from typing import Annotated, Literal

import msgspec

from pacproof.text import counted

# The moves that the world can make in one case. `candidates` says what each is.
POOL = 64
MAX_ROUNDS = 2**24

Row = Annotated[int, msgspec.Meta(ge=0, lt=POOL)]
Count = Annotated[int, msgspec.Meta(ge=1, le=MAX_ROUNDS)]
Play = Literal["repeat", "alternate", "random", "edges", "fresh", "chase", "flee", "steer", "sink", "lift"]

_WORDS = {
    "repeat": "of move {0}",
    "alternate": "of moves {0} and {1} in turn",
    "random": "of random moves",
    "edges": "of random moves from the edge of a hypothesis",
    "fresh": "of random moves that never recur",
    "chase": "of the move most like what the code sent",
    "flee": "of the move least like what the code sent",
    "steer": "of the move that comes nearest to the bound",
    "sink": "of the move that puts entry 0 furthest behind",
    "lift": "of moves that bring it back by degrees",
}
# These try each move on the run as it stands.
AIMED = ("steer", "sink", "lift")


class Phase(msgspec.Struct, frozen=True):
    play: Play
    rounds: Count
    row: Row = 0  # which move; in steering, which bound
    memory: Annotated[int, msgspec.Meta(ge=1, le=POOL)] = 1  # of how many rounds a reaction takes account

    def __str__(self) -> str:
        moves = _WORDS[self.play].format(self.row, self.row ^ 1) + f" in the last {self.memory}" * (self.memory > 1)
        return f"{counted(self.rounds, 'round')} {moves}"


class Case(msgspec.Struct, frozen=True):
    parameters: dict[str, int | float]
    phases: tuple[Phase, ...] = ()  # the last goes on to the end of the run
    start: Row = 0  # which values what is chosen only once has
    scale: Annotated[float, msgspec.Meta(gt=0, le=1e12)] = 1.0  # of what the hypotheses leave unbounded
    offset: Annotated[float, msgspec.Meta(ge=0, le=1e12)] = 0.0  # and how far it is moved from 0
    careful: bool = False  # whether each move is tried against the state of the run before it is made
    rounds: Count | None = None  # the code is stopped after this many
    repeats: Count = 1  # with fresh coins each time
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    smooth: bool = False  # whether the world draws from a uniform law where it may, and not from two points

    @property
    def needs_state(self) -> bool:
        """Whether its moves depend on how the run stands."""
        return self.careful or any(phase.play in AIMED for phase in self.phases)

    def __str__(self) -> str:
        numbers = ", ".join(f"{name} = {value:.10g}" for name, value in self.parameters.items())
        extent = [f"stopped after round {self.rounds:,}" if self.rounds else ""]
        extent.append(f"{self.repeats:,} runs" if self.repeats > 1 else "")
        return "; ".join(filter(None, (numbers, ", then ".join(map(str, self.phases)), *extent))) or "the only one"
