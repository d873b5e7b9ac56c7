"""Arrays of numbers beyond the range of floats, such as a potential of e^940."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from math import log as ln
from typing import Any, NamedTuple

import numpy as np

Array = Any  # a NumPy array or scalar, or a Python float
# Past this many doublings from 1 a number gets an exponent of its own, which leaves room to multiply a few of them.
PLAIN_BITS = 256
# The exponent that stands for 0, below that of any other number.
LOWEST = -1e300


class ExtendedFloat(NamedTuple):
    """mantissa·2^exponent. The exponent is whole, and usually a far smaller array that broadcasts."""

    mantissa: Array
    exponent: Array


Number = Any  # a Fraction, which is exact; an Array; or an ExtendedFloat


def widened(number: Number) -> ExtendedFloat:
    if isinstance(number, Fraction):
        bits = number.numerator.bit_length() - number.denominator.bit_length()
        if abs(bits) > PLAIN_BITS:
            return ExtendedFloat(np.float64(number / Fraction(2) ** bits), float(bits))
        number = np.float64(number)
    return number if isinstance(number, ExtendedFloat) else ExtendedFloat(number, 0.0)


def narrowed(number: Number) -> Array:
    """As plain floats, which may overflow."""
    mantissa, exponent = widened(number)
    return _shifted(mantissa, exponent)


def aligned(left: Number, right: Number) -> tuple[Array, Array, Array]:
    """Both mantissas at one exponent, and that exponent."""
    (a, p), (b, q) = widened(left), widened(right)
    if p is q or np.array_equal(p, q) or (np.ndim(b) == 0 and b == 0):
        return a, b, p
    if np.ndim(a) == 0 and a == 0:
        return a, b, q
    if np.max(abs(p - q)) > PLAIN_BITS:  # then the exponents alone do not tell which number is the larger
        (a, p), (b, q) = _normalised(a, p), _normalised(b, q)
    top = np.maximum(p, q)
    return _shifted(a, p - top), _shifted(b, q - top), top


def combined(operation: Any, left: Number, right: Number) -> Number:
    """An operation that commutes with scaling: a sum, a minimum or a maximum."""
    a, b, exponent = aligned(left, right)
    return _joined(operation(a, b), exponent)


def times(left: Number, right: Number) -> Number:
    (a, p), (b, q) = widened(left), widened(right)
    return _joined(a * b, p if _plain(q) else q if _plain(p) else p + q)


def absolute(number: Number) -> Number:
    mantissa, exponent = widened(number)
    return _joined(abs(mantissa), exponent)


def log(number: Number) -> Array:
    mantissa, exponent = widened(number)
    return np.log(mantissa) + exponent * ln(2)


def exp(number: Number) -> Number:
    power = narrowed(number)
    extreme = np.isfinite(power) & (abs(power) > PLAIN_BITS * ln(2))
    if not extreme.any():
        return np.exp(power)
    bits = np.where(extreme, np.floor(power / ln(2)), 0)
    return ExtendedFloat(np.exp(power - bits * ln(2)), bits)


def power(base: Number, degree: Number) -> Number:
    (mantissa, exponent), degree = widened(base), narrowed(degree)
    if np.ndim(degree) == 0 and degree in (-1, 2):
        return _joined(mantissa ** int(degree), exponent * degree)
    logarithm = degree * log(absolute(base))
    if _plain(exponent) and not (np.isfinite(logarithm) & (abs(logarithm) > PLAIN_BITS * ln(2))).any():
        return mantissa**degree
    return times(np.sign(mantissa) ** degree, exp(np.where(degree == 0, 0, logarithm)))


def selected(events: Sequence[Array], choices: Sequence[Number]) -> Number:
    """The first choice whose event holds, and not a number where none does."""
    mantissas, exponents = zip(*map(widened, choices), strict=True)
    exponent = 0.0 if all(map(_plain, exponents)) else np.select(events, exponents, 0.0)
    return _joined(np.select(events, mantissas, np.nan), exponent)


def running_product(initial: Number, factors: Number) -> Number:
    """Along the first axis. Powers of two are set aside as it goes, so that no digit is lost."""
    (start, start_bits), (mantissa, exponent) = widened(initial), widened(factors)
    if _plain(exponent) and np.size(start_bits) == 1:  # one exponent for each row serves while its entries stay close
        shift = np.frexp(start.max())[1]
        product, bits = _products(
            np.ldexp(start, -shift), mantissa, mantissa[(slice(None), *[slice(1)] * (mantissa.ndim - 1))]
        )
        if product.min() > 2.0**-PLAIN_BITS and product.max() < 2.0**PLAIN_BITS:
            bits = bits + (start_bits + shift)
            return ExtendedFloat(product, bits) if abs(bits).max() > PLAIN_BITS / 2 else product * np.exp2(bits)
    start, shift = np.frexp(start)
    product, bits = _products(start, mantissa, mantissa)
    return ExtendedFloat(product, bits + (start_bits + shift) + (0 if _plain(exponent) else np.cumsum(exponent, 0)))


def _products(start: Array, factors: Array, guide: Array) -> ExtendedFloat:
    """The exponents are those of the guide's own running product."""
    bits = np.round(np.cumsum(np.log2(abs(guide), out=np.zeros(guide.shape), where=guide != 0), 0))
    product = np.cumprod(factors * np.exp2(-np.diff(bits, axis=0, prepend=0)), 0)
    return ExtendedFloat(product * start, bits)


def levelled(number: Number, axis: int) -> ExtendedFloat:
    """With one exponent along an axis, ready to be summed."""
    mantissa, exponent = widened(number)
    if np.ndim(exponent) == 0 or exponent.shape[axis] == 1:
        return ExtendedFloat(mantissa, exponent)
    if exponent.shape == np.shape(mantissa):
        mantissa, exponent = _normalised(mantissa, exponent)
    top = exponent.max(axis, keepdims=True)
    return ExtendedFloat(_shifted(mantissa, exponent - top), top)


def shown(number: Number, place: tuple[int, ...], shape: tuple[int, ...]) -> str:
    mantissa, exponent = (float(np.broadcast_to(part, shape)[place]) for part in widened(number))
    if abs(exponent) < PLAIN_BITS or not mantissa or not np.isfinite(mantissa):
        return f"{_shifted(mantissa, exponent):.13g}"
    context = Context(Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
    return f"{context.multiply(Decimal(mantissa), context.power(2, int(exponent))):.13g}"


def _plain(exponent: Array) -> bool:
    return isinstance(exponent, float) and exponent == 0


def _joined(mantissa: Array, exponent: Array) -> Number:
    return mantissa if _plain(exponent) else ExtendedFloat(mantissa, exponent)


def _shifted(mantissa: Array, bits: Array) -> Array:
    if _plain(bits):
        return mantissa
    if np.max(bits) <= 0:
        return mantissa * np.exp2(bits)  # several times as fast as ldexp
    return np.ldexp(mantissa, np.clip(bits, -9999, 9999).astype(np.int32))


def _normalised(mantissa: Array, exponent: Array) -> ExtendedFloat:
    fraction, bits = np.frexp(mantissa)
    return ExtendedFloat(fraction, np.where(fraction == 0, LOWEST, exponent + bits))
