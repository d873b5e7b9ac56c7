"""What every task gives a user's learner, and the checks on what the learner hands back."""

from collections.abc import Callable
from dataclasses import asdict
from fractions import Fraction
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pacproof.errors import TaskMisuse
from pacproof.impl.rounds import Floats
from pacproof.spec.schedule import Schedule

Classifier = Callable[[Floats], ArrayLike]
Learner = Callable[[Any], Classifier]

# A probability may be rounded to six places or, if it is a float32, be a sum of many rounded terms.
ROUNDING, FLOAT32_ROUNDING = 1e-6, 1e-3


class LostWeights(ValueError):
    """The learner's weights are not numbers any more."""


class Shared:
    """A copy of a sample or a hypothesis is the same sample or hypothesis."""

    __slots__ = ("__weakref__",)

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Given:
    """The part of a task that is only numbers."""

    def __init__(self, schedule: Schedule, seed: int) -> None:
        given = schedule.parameters
        self.k, self.d, self.epsilon, self.delta = given.k, given.d, float(given.epsilon), float(given.delta)
        self.alpha = None if given.alpha is None else float(given.alpha)
        self.rng = np.random.default_rng(seed)
        self.schedule = {
            "rounds": schedule.rounds,
            "training_samples": schedule.training_samples,
            "test_samples": schedule.test_samples,
            **{name: None if value is None else float(value) for name, value in asdict(schedule.update).items()},
        }


def whole(value: Any, name: str, below: float = 2**63) -> int:
    try:
        if value == int(value) and 0 <= value < below:
            return int(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise TaskMisuse(f"{name} is {value!r:.40}, but must be a whole number from 0 to {below - 1:,}")


def shares_of(weights: Any, k: int) -> list[float]:
    """Weights of any scale and any type of number, as shares of their sum."""
    try:
        given = weights.tolist() if isinstance(weights, np.ndarray) else list(weights)
        if len(given) != k or isinstance(weights, dict | str):
            raise TypeError
        largest = max(given)
        usable = 0 < largest < inf and min(given) >= 0
        if usable:
            try:
                scaled = [float(weight / largest) for weight in given]
            except (OverflowError, TypeError):  # a mixture of types, of which some outgrow floats
                scaled = [float(Fraction(weight) / Fraction(largest)) for weight in given]
    except (TypeError, ValueError):
        raise TaskMisuse(f"task.draw_mixture takes a list of {k} weights, and was given {weights!r:.80}") from None
    total = sum(scaled) if usable else 0
    if not total > 0:  # NaN too
        raise LostWeights(f"{given!r:.80}")
    return [weight / total for weight in scaled]


def labels_of(output: Classifier, X: Floats) -> Floats:
    answer = output(X)
    try:
        labels = np.asarray(answer, float)
    except (TypeError, ValueError):
        raise TaskMisuse(f"the returned classifier gave {answer!r:.60}, which is not an array of labels") from None
    if labels.shape not in ((len(X),), (len(X), 1)):
        raise TaskMisuse(
            f"the returned classifier gave shape {labels.shape} for {len(X)} examples, and not one label each"
        )
    if len(bad := labels[~((labels > -ROUNDING) & (labels < 1 + FLOAT32_ROUNDING))]):
        raise TaskMisuse(
            f"the returned classifier gave {bad[0]:g}, which is neither a label, 0 or 1, nor a probability"
        )
    return labels.reshape(-1).clip(0, 1, dtype=np.float64)
