"""A float is the decimal that was typed, or it is refused."""

from __future__ import annotations

import math
import sys
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from typing import Any

from sympy import Float, Rational
from sympy.core.sympify import converter

from pacproof.errors import InputError

# From Python, a float that prints in this many digits was typed as that decimal; a longer one comes of a calculation.
MAX_TYPED_DIGITS = 10
# A calculated float this near a whole number or a half, for its size, may be on the wrong side of it.
NEAR = 1e-9

# Set while a proof file runs. Its decimals are all Typed, so any other float comes of a calculation.
in_proof_file = ContextVar("in_proof_file", default=False)


class Typed(float):
    """A float to Python, and to SymPy the exact value of what the proof file spelled, such as 0.1 or 1/3."""

    exact: Fraction

    def __new__(cls, value: float = 0.0) -> Any:
        """A library that makes one of these from its own result has made an ordinary float."""
        return float(value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Typed.of, (float(self), self.exact)

    @staticmethod
    def of(rounded: float, exact: Fraction) -> Typed:
        typed = float.__new__(Typed, rounded)
        typed.exact = exact
        return typed

    def __neg__(self) -> Typed:
        return Typed.of(-float(self), -self.exact)

    def __pos__(self) -> Typed:
        return self

    def __abs__(self) -> Typed:
        return -self if self.exact < 0 else self

    def __floor__(self) -> int:
        return math.floor(self.exact)

    def __ceil__(self) -> int:
        return math.ceil(self.exact)

    def __int__(self) -> int:
        return int(self.exact)

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.exact.as_integer_ratio()


converter[Typed] = lambda typed: Rational(typed.exact)


class Doubtful(int):
    """An integer that a rounding error may have decided, as in math.ceil(math.log(125, 5)), which is 4."""


def whole_part(value: object, whole: Any) -> Any:
    """`whole` is what Python has rounded `value` to."""
    if type(whole) is not int or isinstance(value, Typed) or not isinstance(value, float | Float | Doubtful):
        return whole
    twice = 2 * float(value)
    return Doubtful(whole) if abs(twice - round(twice)) <= NEAR * max(1, abs(twice)) else whole


def require_apart(*pair: object) -> None:
    """For a comparison of a calculated float with an exact number, as in math.log(1000, 10) >= 3."""
    for rounded, exact in (pair, pair[::-1]) if in_proof_file.get() else ():
        if isinstance(rounded, Typed) or not (isinstance(rounded, float) and isinstance(exact, int | Typed | Fraction)):
            continue
        if math.isfinite(rounded) and abs(Fraction(rounded) - Fraction(exact)) * round(1 / NEAR) <= abs(
            Fraction(exact)
        ):
            raise InputError(f"{rounded!r} is rounded, and too near {exact} to compare: use SymPy's functions")


def decimal_of(number: Float) -> Rational:
    rounded, bits = float(number), number._prec
    typed = Decimal(repr(rounded)).normalize()
    if (
        in_proof_file.get()
        or bits < sys.float_info.mant_dig
        or len(typed.as_tuple().digits) > MAX_TYPED_DIGITS
        or not math.isfinite(rounded)
        or Rational(Float(str(typed), precision=bits)) != Rational(number)
    ):
        raise InputError(
            f"{rounded if rounded else number} is a rounded number, the result of a calculation in floating point: "
            "write the exact one, with Rational(1, 3), sqrt, log, exp or pi from SymPy"
        )
    return Rational(*typed.as_integer_ratio())
