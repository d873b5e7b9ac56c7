"""What a round does to a player's weight, with every number taken from the schedule."""

from __future__ import annotations

from math import floor, inf
from typing import NamedTuple

from pacproof.errors import InputError
from pacproof.spec.schedule import Doubling, Schedule

# Products of a few numbers up to this, or down to its inverse, stay within floats.
LIMIT = 1e60
# A weight is updated as w + w·s, which loses digits when the factor 1 + s is near 0.
LEAST_FACTOR = 1e-3


class Rule(NamedTuple):
    """w_i is multiplied by 1 + s_i. Plain numbers and plain methods, so that Numba can compile them."""

    doubles: bool
    largest: float  # no s_i is above this
    threshold: float = inf
    rate: float = 0.0
    slope: float = 0.0
    offset: float = 0.0
    cap: float = inf

    @staticmethod
    def of(schedule: Schedule) -> Rule:
        update, n = schedule.update, schedule.test_samples
        for name, value in vars(update).items():
            if value is not None and not (LEAST_FACTOR if name == "factor" else 1 / LIMIT) <= value <= LIMIT:
                raise InputError(f"the update's {name} is too extreme for floats: use constants nearer to the paper's")
        if isinstance(update, Doubling):
            # Halfway between two counts of mistakes, so that rounding cannot fail an error of exactly 3ε′/4.
            threshold = (floor(update.threshold * n) + 0.5) / n
            return Rule(doubles=True, largest=float(update.factor - 1), threshold=threshold)
        cap = inf if update.cap is None else float(update.cap)
        rate, slope, offset = float(update.step), float(update.slope), float(update.offset)
        return Rule(doubles=False, largest=min(rate / offset, cap), rate=rate, slope=slope, offset=offset, cap=cap)

    def passes(self, err_T: float) -> bool:
        """TEST and FASTTEST, which differ only in the size of T_i."""
        return err_T <= self.threshold

    def step(self, err_T: float, err_S: float) -> float:
        if self.doubles:
            return 0.0 if self.passes(err_T) else self.largest
        return min(self.rate * err_T / (self.slope * err_S + self.offset), self.cap)
