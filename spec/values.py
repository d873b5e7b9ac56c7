"""Exact numbers from what users type, and their changes to the paper's constants."""

import difflib
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction

from sympy import Rational

from pacproof.errors import InputError
from pacproof.prover.terms import Constant, Term
from pacproof.spec.constants import CONSTANTS

Number = int | float | str | Fraction

# Doubles end near 1e±308, and `Fraction` would spend minutes writing out 1e999999999.
MAX_DIGITS = 400


def exact(value: Number, name: str) -> Fraction:
    """The fraction that a number spells: 0.1 is 1/10."""
    text = str(value).strip()
    exponent = re.search(r"[eE][-+]?([\d_]+)$", text)
    try:
        if len(text) > MAX_DIGITS or (exponent and int(exponent[1]) > MAX_DIGITS):
            raise OverflowError
        return Fraction(text)
    except OverflowError:
        raise InputError(f"{name} = {text[:20]} has more than {MAX_DIGITS} digits: use a moderate number") from None
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{name} = {text} is not a finite number: write a decimal or a fraction, as in 0.1") from None


def constant_named(name: str, known: Mapping[str, Constant] = CONSTANTS) -> Constant:
    by_spelling = {_spelling(own): constant for own, constant in known.items()}
    if name in known or _spelling(name) in by_spelling:
        return known[name] if name in known else by_spelling[_spelling(name)]
    nearest = difflib.get_close_matches(_spelling(name), by_spelling, n=3, cutoff=0)
    hint = f"the nearest are {', '.join(by_spelling[near].name for near in nearest)}" if known else "the proof has none"
    raise InputError(f"there is no constant {name!r}: {hint}")


def _spelling(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def read_changes(assignments: Iterable[str], known: Mapping[str, Constant] = CONSTANTS) -> dict[str, Fraction]:
    """Each `NAME=VALUE` of `--set`, under the constant's own name."""
    changes: dict[str, Fraction] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment} has no value: write NAME=VALUE, as in fasttest.samples=147")
        name = constant_named(name, known).name
        value = exact(text, name)
        if changes.setdefault(name, value) != value:
            raise InputError(f"{name} is set to both {changes[name]} and {value}: keep one")
    return changes


def constant_values(
    changes: Mapping[str, Number] | None = None, known: Mapping[str, Constant] = CONSTANTS
) -> dict[Term, Term]:
    """The value of every constant, with `changes` in place of its own."""
    values = {constant: constant.value for constant in known.values()}
    for name, value in (changes or {}).items():
        constant = constant_named(name, known)
        values[constant] = Rational(exact(value, name))
        if values[constant] <= 0 < constant.value:
            raise InputError(f"{name} = {value} is not positive, as this constant must be")
    return values
