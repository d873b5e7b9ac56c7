"""What the spec demands of a round. Its own statements are evaluated, by the evaluator that judges the reference."""

from fractions import Fraction
from functools import cache
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pacproof.impl.rounds import Floats
from pacproof.properties.evaluator import Evaluator
from pacproof.properties.extended_float import narrowed
from pacproof.prover.terms import Term, unfold
from pacproof.spec.algorithms import Algorithm
from pacproof.spec.schedule import Doubling, Schedule
from pacproof.spec.setting import UPDATE, err_S, err_T, i, r, s, w

# A size worked out in doubles is off by about 1e-15 of itself. Above this that may tip its ceiling once in 1e9 cases.
EXACT_SIZES = 10**6
# No sample comes near this size, and it still fits a double.
HUGE_SIZE = 10**300
# An error this near the threshold is a tie. The proofs hold whichever way a tie goes.
TIE = 1e-12


class Demands:
    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.k, self.rounds = schedule.parameters.k, schedule.rounds
        self.training_size = _less_rounding(schedule.training_samples)
        self.test_size = _less_rounding(schedule.test_samples)
        update = schedule.update
        self.threshold = float(update.threshold) if isinstance(update, Doubling) else inf
        self._factor, symbols = _factor(schedule.algorithm)
        self._fixed = {symbol: Fraction(schedule.values[symbol]) for symbol in symbols}

    def turn(self, training_error: Any) -> Any:
        """The test error above which s_i grows no more."""
        update = self.schedule.update
        if isinstance(update, Doubling) or not update.cap:
            return self.threshold
        return float(update.cap / update.step) * (float(update.slope) * training_error + float(update.offset))

    def mistakes(self, error: float, size: int) -> int:
        """The count that gives this error, rounded away from the threshold."""
        return min(size, int(error * size) + (error > self.threshold))

    def is_certain(self, size: Any, mistakes: Any, training_error: Any) -> Any:
        """Whether a test that stops here has the s_i that it would have had at its full size."""
        whole = float(self.test_size)
        fails = mistakes >= self.turn(training_error) * whole * (1 - TIE)
        return fails | ((self.threshold < inf) & (mistakes + whole - size <= self.threshold * whole * (1 + TIE)))

    def growth(self, test_error: ArrayLike, training_error: ArrayLike = 0.0) -> Floats:
        """What a round adds to ln w_i, under the update that the theorem assumes."""
        errors = {err_T(r, i): np.nan_to_num(test_error), err_S(r): np.nan_to_num(training_error)}
        factor = Evaluator((r, i), self._fixed | errors, tolerance=0).value(self._factor)
        growth: Floats = np.log(narrowed(factor))
        return growth


def _less_rounding(size: int) -> int:
    return size if size <= EXACT_SIZES else min(size - 1 - size // 10**13, HUGE_SIZE)


@cache
def _factor(algorithm: Algorithm) -> tuple[Term, set[Term]]:
    """w(r, i)/w(r − 1, i), and the symbols of the schedule in it."""
    factor = UPDATE.statement.rhs.xreplace({w(r - 1, i): 1, s(r, i): algorithm.update.statement.rhs})
    return factor, unfold(factor).free_symbols - {r, i}
