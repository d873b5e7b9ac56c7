"""A proof file's calls into SymPy and other libraries, whose arithmetic on terms is out of our sight."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import sympy
from sympy import Expr, MatrixBase, Symbol, default_sort_key
from sympy.logic.boolalg import Boolean

from pacproof.errors import InputError
from pacproof.prover.building import Node, Term, conditions, evaluating, keeping_conditions, term
from pacproof.prover.terms import Defined, parts, substitute, unfold

# These give another function, or a number, so what their argument needed to be defined is not asked of the result.
_TRANSFORMS = ("limit", "integrate", "summation", "product", "series", "removeO", "evalf", "n", "N", "Sum", "Integral")
_REARRANGING = ("simplify", "expand", "factor", "cancel", "together", "doit", "refine", "rewrite", "replace")
_NUMERICAL = ("numpy", "statistics", "mpmath", "scipy")


def is_term(value: object) -> bool:
    return isinstance(value, Expr | Boolean) and not isinstance(value, MatrixBase | sympy.MatrixExpr)


def terms_in(value: Any) -> Iterator[Term]:
    """The terms that are not plain fractions, in a value or in its lists and matrices."""
    if is_term(value):
        yield from () if value.is_Atom and not (value.is_Symbol or value.is_NumberSymbol) else (value,)
    elif isinstance(value, list | tuple | MatrixBase) or getattr(value, "dtype", None) == "O":
        for each in value.flat if hasattr(value, "dtype") else value:
            yield from terms_in(each)


def require_total(*operands: Any, dividing: bool = False) -> None:
    """For arithmetic on matrices, in which SymPy would cancel what may be undefined."""
    if any(isinstance(each, MatrixBase) for each in operands) and (
        any(conditions(term(each)) for each in terms_in(operands)) or (dividing and list(terms_in(operands[-1])))
    ):
        raise InputError(
            "a matrix would hide that a quotient, root or logarithm may be undefined: write its entries out"
        )


def guarded(function: Any) -> Any:
    """What to call in place of a library's function."""
    library = str(getattr(function, "__module__", "")).partition(".")[0]
    if isinstance(function, sympy.Lambda):
        return lambda *values: substitute(term(function.expr), dict(zip(function.variables, values, strict=True)))
    if library in _NUMERICAL:
        return partial(_on_numbers, function)
    if library != "sympy":
        return function
    if is_term(getattr(function, "__self__", None)) and function.__name__ in ("subs", "xreplace"):
        return partial(_substituted, function)
    return partial(_in_sympy, function)


def _on_numbers(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    for found in terms_in(args):
        raise InputError(
            f"{function.__name__} would work on {found} out of our sight: use sum, math.prod and operators"
        )
    return function(*args, **options)


def _substituted(method: Any, *args: Any, simultaneous: bool = False) -> Term:
    """In SymPy's order."""
    given = args[0] if len(args) == 1 else [args]
    pairs = sorted(given.items(), key=lambda pair: default_sort_key(pair[0])) if isinstance(given, Mapping) else given
    result = term(method.__self__)
    by_name = {symbol.name: symbol for symbol in result.free_symbols}
    pairs = [(by_name.get(old, Symbol(old)) if isinstance(old, str) else term(old), term(new)) for old, new in pairs]
    for batch in [dict(pairs)] if simultaneous or method.__name__ == "xreplace" else ({old: new} for old, new in pairs):
        bodies = (part.body for part in parts(result) if isinstance(part, Defined) and part not in batch)
        if any(body.has(*(old for old in batch if not hasattr(old, "size"))) for body in bodies):
            result = unfold(result)
        named = all(isinstance(old, Symbol | Node) for old in batch)  # SymPy also finds x*y in 2*x*y
        result = substitute(result, batch) if named else term(getattr(result, method.__name__)(batch))
    return result


def _in_sympy(function: Any, *args: Any, **options: Any) -> Any:
    """SymPy gets its own functions, which its algorithms know. What it returns is undefined where its input was."""
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
    require_total(owner, *args)
    subject = owner if is_term(owner) else next(iter(args), None)
    if isinstance(subject, Boolean) and not isinstance(subject, Expr) and name in _REARRANGING:
        raise InputError(f"{name} may settle or change {subject}: apply it to each side")
    result = (getattr(_native(owner), name) if is_term(owner) else function)(*map(_native, args), **options)
    if not (isinstance(subject, Expr) and is_term(subject) and isinstance(result, Expr) and is_term(result)):
        return result
    if name in _TRANSFORMS or subject.has(sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit, sympy.Float):
        return result
    return keeping_conditions(term(result), term(subject))


def _native(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_native, value))
    return evaluating(unfold(value), exactly=True) if isinstance(value, Expr) and is_term(value) else _sides(value)


def _sides(value: Any) -> Any:
    return value.func(*map(_native, value.args), evaluate=False) if isinstance(value, sympy.Rel) else value
