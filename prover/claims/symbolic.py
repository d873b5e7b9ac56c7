"""Read SymPy expressions as claims."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy

from pacproof.errors import InputError
from pacproof.prover.claims.functions import ALSO_VARIABLES, FUNCTIONS, PI, E, function_named, repeated
from pacproof.prover.claims.terms import Junction, Statement, Term, Variable, call, opposite, relation

_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
_CACHED = 8192  # the steps of one proof share most of their facts


@lru_cache(_CACHED, typed=True)
def from_sympy(boolean: Any, integers: frozenset[str] = frozenset()) -> Statement:
    """The statement that a SymPy Boolean makes. Symbols named in `integers` are integers whatever they declare."""
    if isinstance(boolean, bool):
        raise InputError(
            f"{boolean} is a Python bool, which is what == gives on SymPy terms: write Eq(a, b) or Ne(a, b)"
        )
    if isinstance(boolean, sympy.logic.boolalg.BooleanAtom):
        return Junction("and" if boolean else "or", ())
    if isinstance(boolean, sympy.Rel):
        return relation(_term(boolean.lhs, integers), boolean.rel_op, _term(boolean.rhs, integers))
    if not isinstance(boolean, sympy.And | sympy.Or | sympy.Not | sympy.Implies):
        raise InputError(
            f"{boolean} is not a relation: compare two terms, or join relations with And, Or, Not, Implies"
        )
    parts = tuple(from_sympy(part, integers) for part in boolean.args)
    if isinstance(boolean, sympy.Not):
        return opposite(parts[0])
    if isinstance(boolean, sympy.Implies):
        return Junction("or", (opposite(parts[0]), parts[1]))
    return Junction("and" if isinstance(boolean, sympy.And) else "or", parts)


def require_unsettled(assumptions: Iterable[Any], claim: Any) -> None:
    """SymPy settles some relations as it builds them, at times wrongly. A true assumption does no harm."""
    if claim is sympy.true or any(each is sympy.false for each in (*assumptions, claim)):
        raise InputError(
            "SymPy made a relation True or False before the prover could see it: give it as text, "
            "or write it with Eq, Ne, Le, Lt, Ge or Gt from pacproof.prover.language, which settle nothing"
        )


def declared_signs(booleans: list[Any], integers: frozenset[str] = frozenset()) -> Iterator[Statement]:
    """What the symbols declare about their signs, such as `positive=True`."""
    return (relation(_term(symbol, integers), sign, Fraction(0)) for symbol, sign in _signs(booleans))


def signs_as_text(booleans: list[Any]) -> list[str]:
    return [f"{symbol} {sign} 0" for symbol, sign in _signs(booleans)]


def _signs(booleans: list[Any]) -> Iterator[tuple[Any, str]]:
    by_name: dict[str, Any] = {}
    for symbol in sorted({symbol for boolean in booleans for symbol in _symbols(boolean)}, key=_name):
        if by_name.setdefault(_name(symbol), symbol) != symbol:
            raise InputError(f"two different symbols are named {symbol}: create it once, with one set of assumptions")
        if sign := _sign(symbol):
            yield symbol, sign


@lru_cache(_CACHED)
def _sign(symbol: Any) -> str:
    return next((sign for name, sign in _SIGNS.items() if symbol.assumptions0.get(name)), "")


def names(booleans: list[Any]) -> frozenset[str]:
    return frozenset(_name(symbol) for boolean in booleans for symbol in _symbols(boolean))


def declared_integers(booleans: list[Any]) -> frozenset[str]:
    return frozenset(_name(symbol) for boolean in booleans for symbol in _symbols(boolean) if symbol.is_integer)


@lru_cache(_CACHED)
def _symbols(boolean: Any) -> frozenset[Any]:
    return frozenset(getattr(boolean, "free_symbols", ()))


def _name(symbol: Any) -> str:
    return f"{symbol.name}_{symbol.dummy_index}" if symbol.is_Dummy else str(symbol.name)


@lru_cache(_CACHED)
def variable_of(symbol: Any, integer: bool = False) -> Variable:
    """Refuses what it cannot honour: ignoring `odd=True` would refute true claims."""
    declared = symbol.assumptions0
    honoured = {name: True for name in (*_SIGNS, "integer", "real") if declared.get(name)}
    implied = sympy.Symbol("x", **{"real": True, **honoured}).assumptions0
    unread = sorted(name for name, value in declared.items() if implied.get(name) != value)
    if declared.get("complex") and not declared.get("real"):  # real implies it, so the comparison above misses it
        unread.append("complex")
    if unread:
        raise InputError(
            f"the symbol {symbol} declares {unread[0]}={declared[unread[0]]}, which the prover cannot use: "
            "declare only real, integer or a sign, and state the rest as relations"
        )
    return Variable(_name(symbol), integer or "integer" in honoured)


@lru_cache(_CACHED, typed=True)
def _term(expression: Any, integers: frozenset[str]) -> Term:
    if expression.is_Symbol:
        return variable_of(expression, expression.name in integers)
    if expression.is_Rational:
        return Fraction(int(expression.p), int(expression.q))
    if expression.is_Float:
        raise InputError(f"{expression} is a float, which SymPy rounds as it goes: write Rational('{expression}')")
    if expression in (sympy.E, sympy.pi):
        return E if expression == sympy.E else PI
    if isinstance(expression, sympy.Sum | sympy.Product):
        raise InputError(
            f"SymPy may have changed {expression} as it built it: give the claim as text, with sum or prod"
        )
    arguments = [_term(argument, integers) for argument in expression.args]
    if expression.is_Add or expression.is_Mul or expression.is_Pow:
        return call("add" if expression.is_Add else "mul" if expression.is_Mul else "pow", *arguments)
    if type(expression).__name__ == "AsWritten":
        return arguments[0]
    if type(expression).__name__ == "PlainSum":
        body, index, upto = arguments
        return repeated("sum", body, index, Fraction(1), upto)
    name = function_named(type(expression).__name__) or ALSO_VARIABLES.get(type(expression).__name__)
    if (
        name not in FUNCTIONS
        or len(arguments) > FUNCTIONS[name].most
        or isinstance(expression, sympy.core.function.AppliedUndef)
    ):
        raise InputError(f"{expression} is not a real term that the prover knows: use {', '.join(FUNCTIONS)}")
    return FUNCTIONS[name](*arguments)
