"""One run that the auditor stages: the parameters, the oracle's answers and the outcome of every sample."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import count, cycle
from math import gcd
from random import Random
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pacproof.spec.schedule import Parameters, Schedule, schedule_for

# Ten times the most players that we benchmark. A round keeps a few numbers for each.
MAX_PLAYERS = 100_000
# Rounds at each end of a run whose classifiers never recur, so that the loss of one round shows in the output.
LONE_ROUNDS = 8

Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[int, Meta(ge=1)]
Answers = Literal["distinct", "recurring", "constant"]


class Move(Struct, frozen=True, forbid_unknown_fields=True):
    """The classifier's errors for some rounds in a row. Players beyond the list take its entries again."""

    test_errors: Annotated[tuple[Share, ...], Meta(min_length=1)]
    training_error: Share = 0.0
    rounds: Positive = 1
    retest_errors: tuple[Share, ...] = ()  # on a player's later whole samples, if they differ from the first


class Setting(Struct, frozen=True, kw_only=True):
    """An algorithm at one choice of parameters and constants."""

    algorithm: str
    k: Annotated[int, Meta(ge=1, le=MAX_PLAYERS)]
    d: Positive
    epsilon: float | str
    delta: float | str
    alpha: float | str | None = None
    constants: dict[str, int | float | str] = {}  # those that differ from the paper's; msgspec copies it
    tuned: bool = False  # whether they were chosen, and proved, for these parameters alone

    @staticmethod
    def of(schedule: Schedule) -> "Setting":
        given = schedule.parameters
        return Setting(
            algorithm=schedule.name,
            k=given.k,
            d=given.d,
            epsilon=_spelled(given.epsilon),
            delta=_spelled(given.delta),
            alpha=None if given.alpha is None else _spelled(given.alpha),
            constants={name: str(value) for name, value in schedule.changes},
            tuned=schedule.tuned,
        )

    @property
    def schedule(self) -> Schedule:
        parameters = Parameters.of(self.k, self.d, self.epsilon, self.delta, self.alpha)
        schedule = schedule_for(self.algorithm, parameters, self.constants)
        return _as_tuned(schedule) if self.tuned else schedule

    def __str__(self) -> str:
        alpha = "" if self.alpha is None else f", α = {self.alpha}"
        return f"k = {self.k}, d = {self.d}, ε = {self.epsilon}, δ = {self.delta}{alpha}"


@lru_cache(maxsize=16)
def _as_tuned(schedule: Schedule) -> Schedule:
    return replace(schedule, tuned=True)


def _spelled(number: Fraction) -> float | str:
    """A float stands for the decimal that it prints as, so 1/3 has to be text."""
    return float(number) if Fraction(str(float(number))) == number else str(number)


@lru_cache(maxsize=16)
def _progression(t: int, order: int, seed: int) -> tuple[int, int]:
    """The step and start of a sequence that visits every remainder of t, and needs no memory however long it is."""
    if order in (1, 2):
        return (1, 0) if order == 1 else (-1, -1)
    random = Random(f"{seed} {order}")
    step, start = (random.randrange(t), random.randrange(t)) if order else (t * 618 // 1000, 0)
    return next(each for each in count(step) if gcd(each, t) == 1), start


class Case(Struct, frozen=True, forbid_unknown_fields=True):
    setting: Setting
    script: Annotated[tuple[Move, ...], Meta(min_length=1)] = (Move((0.0,)),)  # it starts over when it runs out
    rounds: Positive | None = None  # the learner is stopped once it has trained for the next; None is a full run
    answers: Answers = "distinct"  # whether the oracle returns the same classifier again
    seed: Annotated[int, Meta(ge=0)] = 0  # of the learner's own coins
    many_rows: bool = False  # whether the output is also asked about a very large X
    ones: tuple[Share, ...] = ()  # the share of label 1 in each sample that is read, in turn; () is the usual one
    own_estimator: bool = False  # whether the examples are a few points; the fields below matter only then
    order: Annotated[int, Meta(ge=0)] = 0  # in which the rounds take sides: mixed, early first, late first, or random
    disputed: bool = False  # whether player 0 is tested where the rounds' classifiers differ
    padding: Literal["", "first", "later", "throughout", "but once"] = ""  # where S has the outer points alone
    tests_first: bool = False  # whether the learner reads a round's tests before its S

    def moves(self) -> Iterator[Move]:
        for move in cycle(self.script):
            for _ in range(move.rounds):
                yield move

    def answer(self, round_: int, t: int) -> int:
        """The number of the classifier that the oracle returns. Recurring ones come in groups of all sizes."""
        if self.own_estimator:
            return self.threshold(round_, t)
        if self.answers != "recurring":
            return round_ if self.answers == "distinct" else 1
        from_end = min(round_ - 1, abs(t - round_))
        if from_end < LONE_ROUNDS and from_end < t // 5:
            return round_
        if round_ % 8 in (2, 3):
            return 0
        return -(8 * from_end.bit_length() + 2 * (from_end % 3) + (2 * round_ > t))

    def threshold(self, round_: int, t: int) -> int:
        """How many of the two inner points a round's S labels 1. At one or both, the vote is as close as can be."""
        if self.answers == "constant":
            return (1 + self.order) % 3
        step, start = _progression(t, self.order, self.seed)
        rank, majority = (start + step * (round_ - 1)) % t, t // 2 + 1
        if self.answers == "recurring" and self.order > 2:  # the majority is not the middle one of the three
            ones = 2 if rank < majority else rank % 2
            return ones if self.order % 2 else 2 - ones
        return (rank < majority) + (rank < t - majority)

    def __str__(self) -> str:
        length = "a full run" if self.rounds is None else f"the first {self.rounds + 1:,} rounds"
        return f"{self.setting}; {length}"
