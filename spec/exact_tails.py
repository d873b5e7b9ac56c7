"""How small TEST and FASTTEST could be, if their proofs used exact binomial tails in place of Chernoff's bounds."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, log
from typing import Any

from flint import ctx

from pacproof.errors import InputError
from pacproof.prover.decide.kernel.balls import ball
from pacproof.spec import constants as c
from pacproof.spec.rigorous import GUARD_BITS

# The scan is quadratic in ln(1/chance), and takes seconds here.
SMALLEST_CHANCE = Fraction(1, 10**30)


@dataclass(frozen=True)
class ExactTest:
    name: str
    eps1: Fraction
    chance: Fraction  # of misjudging one player
    chernoff_size: int
    least_size: int  # this and every larger size is enough
    least_constant: float  # that size as the c of the paper's formula


def exact_test(test: c.TestConstants, eps1: Fraction, chance: Fraction) -> ExactTest:
    """The worst players have errors ε′ and ε′/2. One more example can make a test worse, so every size is covered."""
    if not 0 < eps1 < 1:
        raise InputError(f"ε′ = {eps1} is out of range: it must lie between 0 and 1")
    if not SMALLEST_CHANCE <= chance < Fraction(1, 2):
        raise InputError(f"a chance of {float(chance):g} is out of range: it must lie between 1e-30 and 1/2")
    unit = (1 if test is c.FASTTEST else Fraction(log(1 / chance))) / eps1
    per_example, low = Fraction(test.threshold.value) * eps1, Fraction(test.low.value) * eps1
    chernoff_size = ceil(int(test.samples.value) * unit)

    with ctx.workprec(GUARD_BITS + chernoff_size.bit_length() + chance.denominator.bit_length()):
        least = 1
        # Sizes that allow the same number of mistakes form a block. In it, (a) gets easier and (b) harder with size.
        for allowed in range(floor(chernoff_size * per_example), -1, -1):
            first, last = max(1, ceil(allowed / per_example)), ceil((allowed + 1) / per_example) - 1
            if not 1 - _at_most(allowed, last, low) <= ball(chance):
                least = last + 1
                break
            if not _at_most(allowed, first, eps1) <= ball(chance):
                least = _first_safe(allowed, first, last + 1, eps1, chance)
                break
    return ExactTest(test.samples.name, eps1, chance, chernoff_size, least, float(least / unit))


def _first_safe(allowed: int, unsafe: int, safe: int, eps1: Fraction, chance: Fraction) -> int:
    while safe - unsafe > 1:
        middle = (safe + unsafe) // 2
        unsafe, safe = (unsafe, middle) if _at_most(allowed, middle, eps1) <= ball(chance) else (middle, safe)
    return safe


def _at_most(mistakes: int, size: int, error: Fraction) -> Any:
    """Pr[Binomial(size, error) ≤ mistakes]."""
    odds = ball(error / (1 - error))
    total = mass = ball(1 - error) ** size
    for count in range(min(mistakes, size)):
        mass *= odds * (size - count) / (count + 1)
        total += mass
    return total
