"""What a scripted run shows, beyond what any run does."""

from collections.abc import Sequence
from dataclasses import dataclass

from pacproof.properties.audit.evidence import Evidence


@dataclass(frozen=True)
class RoundView:
    """One round near a departure, with an entry for each of `players`."""

    round: int
    players: tuple[int, ...]
    observed_shares: tuple[float, ...]
    required_shares: tuple[float, ...]
    training_error: float | None
    test_errors: tuple[float | None, ...]
    steps: tuple[float | None, ...]

    def __str__(self) -> str:
        def listed(values: Sequence[float | None]) -> str:
            return f"({', '.join('?' if value is None else f'{value:.6g}' for value in values)})"

        start = f"round {self.round:,}, players {listed(self.players)}: shares {listed(self.observed_shares)}"
        if listed(self.observed_shares) != listed(self.required_shares):
            start += f", required {listed(self.required_shares)}"
        if all(error is None for error in self.test_errors):
            return start
        training = f"err_S {self.training_error:.6g}, " if self.training_error else ""
        return f"{start}; {training}err_T {listed(self.test_errors)}, so s = {listed(self.steps)}"


@dataclass
class ScriptedEvidence(Evidence):
    depth: float = 0.0  # the largest ln(w_i/w_j) that a player came back from
    mixture_power: float | None = None  # if only counts were seen: the error in a share that was sure to show
    output_power: float | None = None  # the same for a label's chance, if only random labels were seen
    moved: bool = False  # whether weights that never changed would have been caught
    voters: int = 0  # the rounds whose vote the output was held to, if they disagreed
    reads_arrays: bool = False
    read_ahead: bool = False  # it read samples from players before its first S
    passed_over: tuple[int, ...] = ()  # before each sample in S, how many had been read and were never used
    other_kind: bool = False  # it uses the oracle and the case is for an estimator, or the reverse: nothing was judged
    peak_bytes: int = 0  # these two only if they are measured
    lines: int = 0

    @staticmethod
    def of(evidence: Evidence) -> "ScriptedEvidence":
        """A run that hung or crashed has shown none of this."""
        return evidence if isinstance(evidence, ScriptedEvidence) else ScriptedEvidence(**vars(evidence))
