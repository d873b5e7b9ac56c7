"""Tell a power of numbers that is too large to work out, without working it out."""

from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import Any

from flint import arb

from pacproof.prover.claims.syntax import Tree

MAX_POWER_DIGITS = 1_000_000  # of a power of numbers: 2**1000000 passes, 9**9**9 does not
TOO_LARGE = f"this power has more than {MAX_POWER_DIGITS:,} digits: compare logarithms instead"


def _value(tree: Tree) -> Any:
    """A ball round a term made of numbers, sums, products and powers; for any other term, None."""
    if tree.kind == "number":
        number = Fraction(tree.text)
        return arb(number.numerator) / number.denominator
    operations: dict[str, Callable[[list[Any]], Any]] = {
        "+": sum, "*": prod, "^": lambda values: pow(*values), "-": lambda v: -v[0], "/": lambda v: 1 / v[0],
    }  # fmt: skip
    if tree.kind not in operations:
        return None
    values = [_value(part) for part in tree.parts]
    return None if any(value is None for value in values) else operations[tree.kind](values)


def is_absurd(base: Tree, exponent: Tree) -> bool:
    if (b := _value(base)) is None or (e := _value(exponent)) is None:
        return False
    return bool(abs(abs(b).log() * e) > arb(10).log() * MAX_POWER_DIGITS)
