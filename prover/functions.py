"""Inert forms of SymPy's functions. They settle no relation, cancel nothing, and never use floating point."""

from __future__ import annotations

from typing import Any

import sympy
from sympy import Mul, Pow, S

from pacproof.errors import InputError
from pacproof.prover.building import Function, Term, build, real

LARGEST_COUNT = 10_000  # whose factorial is worked out


class exp(Function, original=sympy.exp):
    pass


class log(Function, original=sympy.log):
    def __new__(cls, argument: Term, base: Term = None, evaluate: object = None) -> Any:
        natural = S.One if argument is S.Exp1 else build(cls, [real(argument)])
        return natural if base is None else build(Mul, [natural, build(Pow, [cls(base), S.NegativeOne])])

    @classmethod
    def exactly(cls, *rationals: Term) -> Term | None:
        return S.Zero if rationals[0] == 1 else None


class sinh(Function, original=sympy.sinh):
    pass


class cosh(Function, original=sympy.cosh):
    pass


class tanh(Function, original=sympy.tanh):
    pass


class sin(Function, original=sympy.sin):
    pass


class cos(Function, original=sympy.cos):
    pass


class atan(Function, original=sympy.atan):
    pass


class erf(Function, original=sympy.erf):
    pass


class erfc(Function, original=sympy.erfc):
    pass


class _Partial(Function):
    """One that is not defined everywhere. `domain` says where it is."""

    def conditions(self) -> frozenset[Term]:
        return super().conditions() | {self}


class tan(_Partial, original=sympy.tan):
    pass


class LambertW(_Partial, original=sympy.LambertW):
    def __new__(cls, argument: Term, branch: Term = 0, evaluate: object = None) -> Any:
        if branch not in (0, S.Zero):
            raise InputError("only the principal branch of LambertW is known here")
        return build(cls, [real(argument)])


class _ExactOnCounts(_Partial):
    @classmethod
    def exactly(cls, *rationals: Term) -> Term | None:
        small = all(each.is_Integer and int(cls is gamma) <= each <= LARGEST_COUNT for each in rationals)
        return cls.original(*rationals) if small else None


class gamma(_ExactOnCounts, original=sympy.gamma):
    pass


class factorial(_ExactOnCounts, original=sympy.factorial):
    pass


class binomial(_ExactOnCounts, original=sympy.binomial):
    def __new__(cls, n: Term, k: Term, evaluate: object = None) -> Any:
        return build(cls, [real(n), real(k)])


class _ExactOnRationals(Function):
    @classmethod
    def exactly(cls, *rationals: Term) -> Term | None:
        return cls.original(*rationals)

    def _eval_is_integer(self) -> bool | None:
        return all(arg.is_integer for arg in self.args) or None


class floor(_ExactOnRationals, original=sympy.floor):
    is_integer = True


class ceiling(_ExactOnRationals, original=sympy.ceiling):
    is_integer = True


class Abs(_ExactOnRationals, original=sympy.Abs):
    pass


class _Extreme(_ExactOnRationals):
    def __new__(cls, *arguments: Term, evaluate: object = None) -> Any:
        if not arguments:
            raise InputError(f"{cls.__name__} needs something to compare")
        if not arguments[1:] and any(hasattr(each, "size") for each in real(arguments[0]).free_symbols):
            name, body = cls.__name__, arguments[0]
            raise InputError(
                f"{name}({body}) runs over no index: for that, assume Is{name}(m, {body}, index) of some m"
            )
        if len(arguments) == 2 and hasattr(over := arguments[1], "size") and real(arguments[0]).has(over):
            name, body = cls.__name__, arguments[0]
            raise InputError(
                f"{name}({body}, {over}) does not run over {over}: for that, assume Is{name}(m, {body}, {over}) of a "
                f"quantity m; to compare with the number {over}, write it first"
            )
        return build(cls, list(map(real, arguments))) if arguments[1:] else real(arguments[0])


class Min(_Extreme, original=sympy.Min):
    pass


class Max(_Extreme, original=sympy.Max):
    pass


def sqrt(argument: Term, evaluate: object = None) -> Term:
    """The square root, which is defined from 0 on."""
    return build(Pow, [real(argument), S.Half])


def Phi(argument: Term) -> Term:
    """The standard normal distribution function."""
    return build(Mul, [S.Half, erfc(build(Mul, [-sqrt(S.Half), real(argument)]))])
