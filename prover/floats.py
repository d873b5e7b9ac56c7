"""A float is the decimal that was typed, or it is refused."""

from __future__ import annotations

import math
import sys
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction

from sympy import Float, Rational
from sympy.core.sympify import converter

from pacproof.errors import InputError

# From Python, a float that prints in this many digits was typed as that decimal; a longer one comes of a calculation.
MAX_TYPED_DIGITS = 10

# Set while a proof file runs. Its decimals are all Typed, so any other float comes of a calculation.
in_proof_file = ContextVar("in_proof_file", default=False)


class Typed(float):
    """A float to Python, and to SymPy the exact value of what the proof file spelled, such as 0.1 or 1/3."""

    exact: Fraction

    @staticmethod
    def of(rounded: float, exact: Fraction) -> Typed:
        typed = Typed(rounded)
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
