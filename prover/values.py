"""Exact numbers from what users type, and their changes to a proof's constants."""

import difflib
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction

from sympy import Rational

from pacproof.errors import InputError
from pacproof.prover.terms import Constant, Term
from pacproof.settings import project_settings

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


class UnknownConstant(InputError):
    pass


def constant_named(name: str, known: Mapping[str, Constant]) -> Constant:
    by_spelling = {_spelling(own): constant for own, constant in known.items()}
    if name in known or _spelling(name) in by_spelling:
        return known[name] if name in known else by_spelling[_spelling(name)]
    nearest = difflib.get_close_matches(_spelling(name), by_spelling, n=3, cutoff=0)
    hint = f"the nearest are {', '.join(by_spelling[near].name for near in nearest)}" if known else "the proof has none"
    raise UnknownConstant(f"there is no constant {name!r}: {hint}")


def _spelling(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def assigned(assignments: Iterable[str], flag: str = "--set") -> dict[str, Fraction]:
    """Each `NAME=VALUE`, under the name as it was typed."""
    values: dict[str, Fraction] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"{flag} {assignment} has no value: write NAME=VALUE")
        _set_once(values, name, exact(text, name))
    return values


def by_own_name(changes: Mapping[str, Number], known: Mapping[str, Constant]) -> dict[str, Fraction]:
    values: dict[str, Fraction] = {}
    for name, value in changes.items():
        _set_once(values, constant_named(name, known).name, exact(value, name))
    return values


def read_changes(assignments: Iterable[str], known: Mapping[str, Constant]) -> dict[str, Fraction]:
    return by_own_name(assigned(assignments), known)


def changes_in_force(assignments: Iterable[str] | None, known: Mapping[str, Constant]) -> dict[str, Fraction]:
    """Those of `--set`, or without any, those of the project's settings."""
    if assignments:
        return read_changes(assignments, known)
    settings = project_settings()
    try:
        return by_own_name(settings.changes, known)
    except InputError as error:
        raise InputError(f"{settings.file}: {error}") from None


def _set_once(values: dict[str, Fraction], name: str, value: Fraction) -> None:
    if values.setdefault(name, value) != value:
        raise InputError(f"{name} is set to both {values[name]} and {value}: keep one")


def constant_values(changes: Mapping[str, Number] | None, known: Mapping[str, Constant]) -> dict[Term, Term]:
    """The value of every constant, with `changes` in place of its own."""
    values = {constant: constant.value for constant in known.values()}
    for name, value in (changes or {}).items():
        constant = constant_named(name, known)
        values[constant] = Rational(exact(value, name))
        if values[constant] <= 0 < constant.value:
            raise InputError(f"{name} = {value} is not positive, as this constant must be")
    return values
