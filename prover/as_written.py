"""What the operators, tests and calls of a proof file mean.

On ordinary values they are Python's. On terms they build what was written, and refuse to answer true or false.
"""

import builtins
import functools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from numbers import Number
from typing import Any

import sympy
from sympy import Add, Expr, Mul, Pow, S
from sympy.logic.boolalg import BooleanAtom

from pacproof.errors import InputError
from pacproof.prover import functions, inert, trusted
from pacproof.prover.building import INSTEAD_OF_BOOLS, Function, Term, build, real, term
from pacproof.prover.claims.symbolic import from_sympy
from pacproof.prover.floats import Doubtful, Typed, in_proof_file, require_apart, whole_part
from pacproof.prover.foreign import guarded, is_term, require_no_overflow, require_total, terms_in
from pacproof.prover.history import is_fixed

# A calculation on decimals stays exact up to this many bits, which a loop could otherwise double again and again.
MAX_BITS = 2**15

reached: set[tuple[str, int, int]] = set()  # by file, line and column; a call of any kind is at column -1


def _sum(*terms: Term) -> Term:
    return build(Add, list(map(real, terms)))


def _product(*terms: Term) -> Term:
    return build(Mul, list(map(real, terms)))


def _power(base: Term, exponent: Term) -> Term:
    return build(Pow, [real(base), real(exponent)])


def _quotient(top: Term, bottom: Term) -> Term:
    return _product(top, _power(bottom, -1))


def _caret(left: Term, right: Term) -> Term:
    raise InputError(f"^ is Python's exclusive or, in {left}^{right}: write ** for a power")


def _equality(left: Term, right: Term) -> Term:
    raise InputError(
        f"Python's == and != compare how terms are spelled, not their values: write Eq({left}, {right}), "
        f"or Ne({left}, {right})"
    )


_ON_TERMS: dict[str, Callable[[Term, Term], Term]] = {
    "add": _sum,
    "sub": lambda left, right: _sum(left, _product(-1, right)),
    "mul": _product,
    "truediv": _quotient,
    "floordiv": lambda left, right: functions.floor(_quotient(left, right)),
    "mod": lambda left, right: _sum(left, _product(-1, right, functions.floor(_quotient(left, right)))),
    "pow": _power,
    "and": inert.And,
    "or": inert.Or,
    "xor": _caret,
    "rshift": inert.Implies,
    "lshift": lambda left, right: inert.Implies(right, left),
    "lt": inert.Lt,
    "le": inert.Le,
    "gt": inert.Gt,
    "ge": inert.Ge,
    "eq": _equality,
    "ne": _equality,
}
_SEARCHES = ("get", "setdefault", "count", "__contains__")  # they answer even if nothing is found
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")


def _is_open(value: Any) -> bool:
    """Whether it is a term that Python cannot compare, or take for a bool, without guessing."""
    return is_term(value) and not (isinstance(value, BooleanAtom) or value.is_Rational or value is S.Infinity)


def _is_symbolic(value: Any) -> bool:
    return is_term(value) and bool(value.free_symbols or not is_fixed(value))


def _is_operand(value: object) -> bool:
    """A quantity without its indices is one too, so that the slip is named."""
    return is_term(value) or isinstance(value, Number) or (isinstance(value, type) and hasattr(value, "indices"))


def decimal(rounded: float, spelling: str) -> float:
    return Typed.of(rounded, Fraction(spelling))


def operate(name: str, left: Any, right: Any, in_place: bool = False) -> Any:
    if name == "caret":
        if type(left) in (int, Typed):
            _caret(left, right)
        name = "xor"
    native = getattr(operator, f"__{'i' * in_place}{name}__")
    if (is_term(left) or is_term(right)) and _is_operand(left) and _is_operand(right):
        if any(isinstance(each, sympy.Float) for each in (left, right)) and not any(map(_is_symbolic, (left, right))):
            return native(left, right)  # a calculation of the file's own, which no term will accept
        if _is_open(left) or _is_open(right) or name not in ("eq", "ne", "and", "or"):
            return _ON_TERMS[name](left, right)
        return native(*(each if isinstance(each, bool) else term(each) for each in (left, right)))
    require_total(left, right, dividing=name in ("truediv", "pow"))
    if name in ("eq", "ne") and type(left) is type(right) and any(True for _ in terms_in([left, right])):
        _equality(left, right)
    if name in _COMPARISONS:
        require_apart(left, right)
    elif name in ("add", "sub", "mul", "pow", "lshift"):
        require_no_overflow(getattr(operator, name), left, right)
    result = native(*(float(each) if type(each) is Typed else each for each in (left, right)))
    if type(result) is int and Doubtful in (type(left), type(right)):
        return Doubtful(result)
    if all(type(each) in (int, Typed, Fraction) for each in (left, right)):
        exact = [Fraction(getattr(each, "exact", each)) for each in (left, right)]
        if name in _COMPARISONS:
            return native(*exact)
        if type(result) is float:
            bits = max(number.bit_length() for each in exact for number in each.as_integer_ratio())
            if bits * (abs(exact[1]) if name == "pow" else 1) <= MAX_BITS:
                with suppress(ZeroDivisionError):
                    if not isinstance(value := native(*exact), float):
                        return Typed.of(result, Fraction(value))
    return result


def truth(value: Any) -> Any:
    if _is_open(value):
        if not isinstance(value, Expr) and not _is_symbolic(value):  # about numbers alone, so the kernel can tell
            for answer, denied in ((False, value), (True, sympy.Not(value))):
                if trusted.refutes({}, [], from_sympy(denied)):
                    return answer
        raise InputError(
            f"Python cannot take {value} for true or false, as not, and, or and if do: {INSTEAD_OF_BOOLS}; "
            "for cases, write Implies(p, q) or Ind(p)"
        )
    return value


def chained(value: Any) -> Any:
    if _is_open(value):
        raise InputError(f"Python would join the comparisons round {value} with and: write (a < b) & (b < c)")
    return value


def matched(value: Any) -> Any:
    if _is_open(value):
        raise InputError(f"Python cannot match {value} by its value: write Ind(Eq(a, b)) for each case")
    return value


def is_in(member: Any, container: Any) -> bool:
    """A dictionary or a set of symbols may be asked whether it has one."""
    if isinstance(container, Iterable) and not isinstance(container, str) and iter(container) is not container:
        keyed = isinstance(container, Mapping | Set) and not any(isinstance(each, Number) for each in container)
        by_value = isinstance(member, Number) and isinstance(container, list | tuple | Set)
        if (_is_open(member) and not keyed) or (by_value and any(map(_is_open, container))):
            raise InputError(f"Python's in compares how terms are spelled: write Eq({member}, a) | Eq({member}, b)")
    return member in container


def callee(function: Any) -> Any:
    """What to call in place of `function`."""
    caller = sys._getframe(1)
    reached.add((caller.f_code.co_filename, caller.f_lineno, -1))
    owner: Any = getattr(function, "__self__", None)
    searches = isinstance(owner, dict | list | tuple | set) and getattr(function, "__name__", "") in _SEARCHES
    if searches and in_proof_file.get():
        return functools.partial(_searched, function, owner)
    return _REPLACED.get(id(function)) or guarded(function)


def _searched(method: Callable[..., Any], container: Iterable[Any], *args: Any) -> Any:
    for term_, other in (pair for each in container for pair in permutations((*args[:1], each), 2)):
        if _is_open(term_) and isinstance(other, Number):
            raise InputError(f"Python's {method.__name__} compares how terms are spelled: write Eq({term_}, {other})")
    return method(*args)


def asked(value: Any, name: str) -> Any:
    """An attribute such as is_positive. SymPy's None for "it depends" would pass for false."""
    if (answer := getattr(value, name)) is None and is_term(value):
        raise InputError(f"{name} is neither true nor false of {value}: for cases, write Max, Min, Abs or Ind(p)")
    return answer


def ran(place: tuple[str, int, int], function: Any) -> Any:
    """A call that writes a lemma has been reached."""
    reached.add(place)
    return function


def _on_terms(native: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **options: (ours if any(map(_is_open, args)) else native)(*args, **options)


def _folded(name: str, empty: int) -> Callable[..., Any]:
    def fold(values: Iterable[Any], /, start: Any = empty) -> Any:
        return functools.reduce(functools.partial(operate, name), values, start)

    return fold


def _choosing(native: Callable[..., Any], ours: str) -> Callable[..., Any]:
    def choose(*args: Any, **options: Any) -> Any:
        values = list(args[0]) if len(args) == 1 else args
        if "key" not in options and (found := next(filter(_is_open, values), None)) is not None:
            raise InputError(f"Python's {native.__name__} cannot compare {found}: write {ours}")
        if "key" not in options and len(values) == 2:
            require_apart(*values)
        return native(values, **{"key": lambda value: value.exact if type(value) is Typed else value} | options)

    return choose


def _parsed(native: Callable[..., Any]) -> Callable[..., Any]:
    def parse(value: Any, *args: Any, **options: Any) -> Any:
        if isinstance(value, str) and not value.isidentifier():
            with suppress(InputError):
                return inert.rational(value)
            raise InputError(f"SymPy would simplify {value!r} as it reads it: write the formula in Python")
        return term(value) if isinstance(value, bool) else native(value, *args, **options)

    return parse


def _float(value: Any = 0.0) -> float:
    if isinstance(value, Typed):
        return value
    rounded = float(value)
    if math.isfinite(rounded) and rounded and isinstance(value, str | int | Fraction | sympy.Rational):
        return Typed.of(rounded, Fraction(value))
    return rounded


def _rounding(native: Callable[..., Any], ours: Callable[[Term], Term] | None) -> Callable[..., Any]:
    def rounded(value: Any = 0, *args: Any, **options: Any) -> Any:
        if args or options or not _is_open(value):
            return whole_part(value, native(value, *args, **options))
        if ours:
            return ours(value)
        guess = native(float(value))
        if not truth(inert.Lt(functions.Abs(value - guess), S.Half if native is round else 1)) or not (
            native is round or truth(inert.Le(abs(guess), functions.Abs(value)))
        ):
            raise InputError(f"floating point cannot round {value}: write floor or ceiling")
        return guess

    return rounded


def _unseen(*_: Any) -> None:
    raise InputError("eval and exec would build terms out of our sight: write the code out")


def _ignoring_options(ours: Callable[..., Term]) -> Callable[..., Term]:
    return lambda *args, evaluate=None: ours(*args)


def _relation(left: Term, right: Term, comparison: str = "==", evaluate: object = None) -> Term:
    return build(sympy.Rel.ValidRelationOperator[comparison], [real(left), real(right)])


_REPLACEMENTS: list[tuple[Any, Callable[..., Any]]] = [
    *Function.by_original.items(),
    *((getattr(sympy, name), getattr(inert, name)) for name in ("Eq", "Ne", "Le", "Lt", "Ge", "Gt", "Rational")),
    *((getattr(sympy, name), getattr(inert, name)) for name in ("And", "Or", "Not", "Implies")),
    *((native, _ignoring_options(ours)) for native, ours in ((Add, _sum), (Mul, _product), (Pow, _power))),
    *((native, _parsed(native)) for native in (S, sympy.sympify, sympy.parse_expr)),
    *((getattr(operator, f"__{name}__"), functools.partial(operate, name)) for name in _ON_TERMS),
    (sympy.Rel, _relation),
    (sympy.Mod, _ignoring_options(_ON_TERMS["mod"])),
    (sympy.Float, lambda value, *_, **__: inert.rational(value)),
    (sympy.sqrt, functions.sqrt),
    (sympy.cbrt, lambda value: _power(value, sympy.Rational(1, 3))),
    (sympy.root, lambda value, degree: _power(value, _power(degree, -1))),
    (sympy.prod, _folded("mul", 1)),
    (math.prod, _folded("mul", 1)),
    (math.floor, _rounding(math.floor, functions.floor)),
    (math.ceil, _rounding(math.ceil, functions.ceiling)),
    *((native, _rounding(native, None)) for native in (int, round, math.trunc)),
    (builtins.divmod, lambda left, right: (operate("floordiv", left, right), operate("mod", left, right))),
    (builtins.eval, _unseen),
    (builtins.exec, _unseen),
    (builtins.sum, _folded("add", 0)),
    (builtins.abs, _on_terms(abs, functions.Abs)),
    (builtins.pow, lambda *args: operate("pow", *args) if len(args) == 2 else pow(*args)),
    (builtins.float, _float),
    (builtins.min, _choosing(min, "Min(a, b)")),
    (builtins.max, _choosing(max, "Max(a, b)")),
    (builtins.sorted, _choosing(sorted, "Min and Max")),
    (builtins.bool, lambda value=False: bool(truth(value))),
    (builtins.any, lambda values: any(map(truth, values))),
    (builtins.all, lambda values: all(map(truth, values))),
    (builtins.filter, lambda test, values: (each for each in values if truth(callee(test)(each) if test else each))),
    (builtins.map, lambda function, *args, **options: map(callee(function), *args, **options)),
    (functools.reduce, lambda function, *args: functools.reduce(callee(function), *args)),
    (functools.partial, lambda function, /, *args, **options: functools.partial(callee(function), *args, **options)),
    (operator.not_, lambda value: not truth(value)),
]
_REPLACED = {id(native): ours for native, ours in _REPLACEMENTS}
