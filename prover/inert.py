"""Inert forms of SymPy's relations and connectives, which refuse Python bools and settle nothing."""

from collections.abc import Callable
from fractions import Fraction

import sympy

from pacproof.errors import InputError
from pacproof.prover.building import Term, build, event, real
from pacproof.text import counted


def _inert(name: str, argument: Callable[[Term], Term], count: int | None) -> Callable[..., Term]:
    kind = getattr(sympy, name)

    def built(*args: Term, evaluate: object = None) -> Term:
        if count is not None and count != len(args):
            raise InputError(f"{name} takes {counted(count, 'argument')}, not {len(args)}")
        return build(kind, list(map(argument, args)))

    built.__name__ = built.__qualname__ = name
    built.__doc__ = f"SymPy's {name}, left as it is written."
    return built


Eq = _inert("Eq", real, 2)
Ne = _inert("Ne", real, 2)
Le = _inert("Le", real, 2)
Lt = _inert("Lt", real, 2)
Ge = _inert("Ge", real, 2)
Gt = _inert("Gt", real, 2)
And = _inert("And", event, None)
Or = _inert("Or", event, None)
Not = _inert("Not", event, 1)
Implies = _inert("Implies", event, 2)


def Rational(numerator: Term, denominator: Term = 1) -> Term:
    """SymPy's takes a float at its binary value, so that ten times Rational(0.1) is above 1."""
    return build(sympy.Mul, [rational(numerator), build(sympy.Pow, [rational(denominator), sympy.S.NegativeOne])])


def rational(value: Term) -> Term:
    try:
        number = real(Fraction(value) if isinstance(value, str) else value)
    except (ValueError, ZeroDivisionError) as error:
        raise error if isinstance(error, InputError) else InputError(f"{value!r} is no decimal or fraction") from None
    if not number.is_Rational:
        raise InputError(f"{number} is not a whole number, a decimal or a fraction")
    return number
