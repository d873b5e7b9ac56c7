"""Building a term without changing what it means.

SymPy simplifies as it builds. It is left to do so only for sums, products, powers and connectives, and never where
that would drop a part that may be undefined. Relations are never settled, and functions are our own, which are inert.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar

from sympy import (
    Add,
    And,
    Basic,
    Expr,
    Float,
    Ge,
    Gt,
    Implies,
    Le,
    Lt,
    Mul,
    Not,
    Or,
    Pow,
    Rational,
    S,
    Symbol,
    log,
    sympify,
)
from sympy.core.function import Application
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from pacproof.errors import InputError
from pacproof.prover.claims.symbolic import variable_of
from pacproof.prover.floats import Doubtful, decimal_of, in_proof_file

Term = Any  # a SymPy expression or Boolean, or a Python number; SymPy ships no types

# Python prints no longer integer. A power of numbers that would be longer is left as it is.
MAX_BITS = 14_000
NOT_REAL = frozenset({S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity, S.ImaginaryUnit})
_CACHED = 2**16
_SIMPLIFIED = (Add, Mul, Pow, And, Or, Not, Implies)

INSTEAD_OF_BOOLS = "write Eq(a, b) for a == b, Ne(a, b) for a != b, ~p for not p, p & q for and, and p | q for or"


class Node:
    """One of our own kinds of term. It prints as name(arguments)."""

    args: tuple[Term, ...]

    def __new__(cls, *args: Term) -> Any:
        return Basic.__new__(cls, *map(real, args))

    def __bool__(self) -> bool:
        if _asked_by_a_user():
            raise InputError(f"{self} is a term, which Python cannot take for true or false: {INSTEAD_OF_BOOLS}")
        return True

    def __eq__(self, other: object) -> bool:
        if type(other) in (int, float) and _asked_by_a_user():
            raise InputError(f"Python's ==, != and in compare spellings, not values: write Eq({self}, {other}) or Ne")
        return self is other or bool(Basic.__eq__(self, other) is True)

    __hash__ = Basic.__hash__

    def _sympystr(self, printer: Any) -> str:
        return f"{type(self).__name__}({', '.join(printer._print(arg) for arg in self.args)})"

    def conditions(self) -> frozenset[Term]:
        """What stands for its being defined. Two nodes may ask for the same thing over different ranges."""
        return frozenset({self} if any(map(conditions, self.args)) else ())


def _asked_by_a_user() -> bool:
    return sys._getframe(2).f_globals.get("__name__", "").partition(".")[0] not in ("sympy", "pacproof")


def _unsettled(relation: Any) -> Any:
    return lambda left, right: relation(left, right, evaluate=False)


class Real(Node, Expr):  # type: ignore[misc]
    is_real = True
    is_commutative = True
    is_number = False  # so SymPy never looks at its floating-point value

    # SymPy would try to settle these, which takes longer than all else in stating a proof.
    __le__, __lt__, __ge__, __gt__ = map(_unsettled, (Le, Lt, Ge, Gt))


class Truth(Node, Boolean):  # type: ignore[misc]
    pass


class Function(Real):
    """One of SymPy's functions, made inert. It is worked out only where that takes whole-number arithmetic alone."""

    original: ClassVar[Any]
    by_original: ClassVar[dict[type, type[Function]]] = {}

    def __init_subclass__(cls, original: Any = None) -> None:
        super().__init_subclass__()
        if original:
            cls.original = original
            cls.__doc__ = cls.__doc__ or f"SymPy's {original.__name__}, which settles no relation and rounds nothing."
            cls.by_original[original] = cls

    def __new__(cls, argument: Term, evaluate: object = None) -> Any:
        return build(cls, [real(argument)])

    @classmethod
    def exactly(cls, *rationals: Term) -> Term | None:
        return cls.original(*rationals) if not any(rationals) else None

    def conditions(self) -> frozenset[Term]:
        return frozenset().union(*map(conditions, self.args))

    def _eval_evalf(self, prec: int) -> Term:
        return evaluating(self)._eval_evalf(prec)

    def _eval_derivative(self, symbol: Term) -> Term:
        return term(evaluating(self).diff(symbol))


class AsWritten(Real):
    """Holds a term such as x/x, out of SymPy's reach."""

    def conditions(self) -> frozenset[Term]:
        return conditions(self.args[0])

    def _sympystr(self, printer: Any) -> str:
        inner = self.args[0]
        return ("{}" if inner.is_Symbol or isinstance(inner, Node) else "({})").format(printer._print(inner))


def term(value: Term) -> Term:
    """`value` as an exact term, with inert functions. Text is never evaluated."""
    if isinstance(value, bool):
        raise InputError(f"{value} is a Python bool, which has lost what it was about: {INSTEAD_OF_BOOLS}")
    if isinstance(value, type) and hasattr(value, "indices"):
        name = value.__name__
        raise InputError(f"{name} needs its indices: write {name}({', '.join(map(str, value.indices))})")
    if isinstance(value, Doubtful):
        raise InputError(
            f"{value} was rounded from a float, and may be off by one: write ceiling, floor and log from SymPy"
        )
    try:
        built = sympify(Fraction(value) if isinstance(value, Decimal) else value, strict=True)
    except (ValueError, OverflowError):
        built = None
    if not isinstance(built, Expr | Boolean):
        raise InputError(f"{value!r} is not a formula: build it from SymPy symbols and numbers")
    return _inert(built, in_proof_file.get())


def real(value: Term) -> Term:
    if not isinstance(built := term(value), Expr):
        raise InputError(
            f"{built} is an event, where a number is needed: Ind(event) is 1 or 0, and Pr(event) its chance"
        )
    return built


def event(value: Term) -> Term:
    if isinstance(built := term(value), Expr):
        raise InputError(f"{built} is a number, where a relation is needed: compare it with something")
    if isinstance(built, BooleanAtom):
        raise InputError(
            f"SymPy made a relation {built} before the checker could see it: "
            "write it with Eq, Ne, Le, Lt, Ge or Gt from pacproof.prover.language, which settle nothing"
        )
    return built


@lru_cache(_CACHED, typed=True)
def _inert(statement: Term, strictly: bool) -> Term:
    """`strictly` only keeps the cache apart: floats are read differently in a proof file."""
    if isinstance(statement, Float):
        return decimal_of(statement)
    if isinstance(statement, Rational) and _bits(statement) > MAX_BITS:
        raise InputError(f"a number has more than {MAX_BITS:,} bits: write it as a power")
    if type(statement) is Symbol:
        variable_of(statement)  # refuses what it declares and the prover cannot use
    args = [_inert(arg, strictly) for arg in statement.args]
    if type(statement) in Function.by_original:
        return Function.by_original[type(statement)](*args)
    return statement if tuple(args) == statement.args else build(statement.func, args)


def evaluating(statement: Term, *, exactly: bool = False) -> Term:
    """The term with SymPy's own functions, for its calculus and numerics.

    With `exactly`, those stay inert that it would work out in floating point: of numbers alone, and floor and ceiling.
    """
    args = [evaluating(arg, exactly=exactly) for arg in statement.args]
    if isinstance(statement, AsWritten):
        return args[0]
    if isinstance(statement, Function) and not (exactly and (statement.is_integer or not statement.free_symbols)):
        return statement.original(*args)
    if isinstance(statement, Node | Relational):
        return simplified(type(statement), args) if args else statement
    return statement.func(*args) if args else statement


def rebuild(original: Term, args: Sequence[Term]) -> Term:
    """`original` with new arguments."""
    unchanged = all(new is old for new, old in zip(args, original.args, strict=True))
    return original if unchanged else build(original.func, args)


def build(kind: Any, args: Sequence[Term]) -> Term:
    """Simplified, unless that would hide a part that may be undefined, or settle a statement."""
    built = simplified(kind, args)
    if kind not in _SIMPLIFIED or isinstance(built, AsWritten):
        return built
    needed = frozenset().union(*map(conditions, args), _of_power(*args) if kind is Pow else ())
    settled = isinstance(built, BooleanAtom) and not any(isinstance(arg, BooleanAtom) for arg in args)
    return _as_written(kind, args) if settled or (needed and not needed <= conditions(built)) else built


def simplified(kind: Any, args: Sequence[Term]) -> Term:
    """Equal to the term wherever that is defined."""
    if kind is AsWritten:
        return args[0]
    if issubclass(kind, Function) and all(arg.is_Rational for arg in args):
        return Basic.__new__(kind, *args) if (value := kind.exactly(*args)) is None else value
    if issubclass(kind, Node):
        return Basic.__new__(kind, *args)
    if issubclass(kind, Relational):
        return kind(*args, evaluate=False)
    if kind is Pow and args[0].is_Rational and _of_power(*args):  # 1/0 would be infinite, and the root of −1 complex
        return _as_written(kind, args)
    if kind is Pow and args[1].is_Rational and _bits(args[0].as_coeff_Mul()[0]) * abs(args[1]) > MAX_BITS / 4:
        return _as_written(kind, args)
    built = kind(*args)
    # E·E is SymPy's exp(2), and the root of a square its Abs.
    bases = (factor.base if factor.is_Pow else factor for factor in Mul.make_args(built)) if kind in (Mul, Pow) else ()
    return term(built) if any(type(base) in Function.by_original for base in bases) else built


def _bits(number: Term) -> int:
    return int(max(abs(number.p), number.q).bit_length() - 1) if number.is_Rational else 0


def _as_written(kind: Any, args: Sequence[Term]) -> Term:
    if kind in (And, Or):  # SymPy always simplifies these, unless no two relations are spelled alike
        flat = [each for arg in args for each in kind.make_args(arg)]
        return kind(*(_respelled(each, times) if each.is_Relational else each for times, each in enumerate(flat)))
    built = kind(*args, evaluate=False)
    return Basic.__new__(AsWritten, built) if isinstance(built, Expr) else built


def _respelled(relation: Term, times: int) -> Term:
    left = relation.lhs
    for _ in range(times):
        left = Basic.__new__(AsWritten, left)
    return relation.func(left, relation.rhs, evaluate=False)


def keeping_conditions(result: Term, original: Term) -> Term:
    """What SymPy made of a term, undefined wherever that term is."""
    lost = not conditions(original) <= conditions(result)
    return build(Add, [result, build(Mul, [S.Zero, original])]) if lost else result


@lru_cache(_CACHED)
def conditions(statement: Term) -> frozenset[Term]:
    """Tokens for all that the term needs to be defined. One that is lost in simplifying shows that a need was lost."""
    own: frozenset[Term] = frozenset()
    if isinstance(statement, Node):
        own = frozenset({statement} if getattr(statement, "original", None) is log else ())
        return own | statement.conditions()
    if isinstance(statement, Pow):
        own = _of_power(*statement.args)
    elif (isinstance(statement, Application) and not isinstance(statement, Boolean)) or statement in NOT_REAL:
        own = frozenset({statement})  # a function that we do not know
    return own.union(*map(conditions, statement.args))


def _of_power(base: Term, exponent: Term) -> frozenset[Term]:
    if (base.is_Rational and base > 0) or base is S.Exp1 or (exponent.is_Integer and exponent >= 0):
        return frozenset()
    if exponent.is_Integer:  # a product is 0 only if a factor is
        factors = (factor.base if factor.is_Pow and factor.exp.is_Integer else factor for factor in Mul.make_args(base))
        return frozenset((factor, "!=") for factor in factors if not (factor.is_Rational and factor))
    if not exponent.is_Rational:
        return frozenset({(base, exponent)})
    weak = exponent > 0
    scale, rest = base.as_coeff_Mul()
    signed = rest if scale > 0 else base
    return frozenset() if weak and base is S.Zero else frozenset({(signed, ">=" if weak else ">")})
