"""A proof file's calls into SymPy and other libraries, whose arithmetic on terms is out of our sight."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import sympy
from sympy import Expr, MatrixBase, Symbol, default_sort_key
from sympy.logic.boolalg import Boolean

from pacproof.errors import InputError
from pacproof.prover.building import Node, Term, conditions, evaluating, keeping_conditions, term
from pacproof.prover.floats import in_proof_file
from pacproof.prover.terms import Defined, parts, substitute, unfold

# These give another function, or a number, so what their argument needed to be defined is not asked of the result.
_TRANSFORMS = ("limit", "integrate", "summation", "product", "series", "removeO", "evalf", "n", "N", "Sum", "Integral")
_REARRANGING = ("simplify", "expand", "factor", "cancel", "together", "doit", "refine", "rewrite", "replace")
_SOLVERS = ("solve", "solveset", "roots", "real_roots", "linsolve", "nonlinsolve", "nsolve")
# What SymPy gives as the slope of Abs, Max or floor. Each has a value at the kink, where there is no slope.
_AT_KINKS = (sympy.Heaviside, sympy.DiracDelta, sympy.sign, sympy.Derivative)
# These would take a rounded number for an exact one.
_EXACT = ("Fraction", "Decimal", "from_float", "as_integer_ratio", "nsimplify")
_ON_INTEGERS = ("prod", "cumprod", "power", "sum", "cumsum", "dot", "multiply", "square")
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
    name = getattr(function, "__name__", "")
    if isinstance(function, sympy.Lambda):
        return lambda *values: _replaced(
            term(function.expr), dict(zip(function.variables, map(term, values), strict=True))
        )
    if name in _EXACT and in_proof_file.get():
        return partial(_on_exact_numbers, partial(_in_sympy, function) if library == "sympy" else function)
    if library in _NUMERICAL or name == "_lambdifygenerated":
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
    if getattr(function, "__name__", "") in _ON_INTEGERS and not options:
        require_no_overflow(function, *args)
    return function(*args, **options)


def require_no_overflow(function: Callable[..., Any], *args: Any) -> None:
    """NumPy's integers wrap round in silence, so the calculation is made with Python's too."""
    if not (in_proof_file.get() and (numpy := sys.modules.get("numpy"))):
        return
    wraps = False
    if function.__name__ in _ON_INTEGERS or any(isinstance(each, numpy.ndarray | numpy.generic) for each in args):
        with suppress(ArithmeticError, TypeError, ValueError), numpy.errstate(all="ignore"):  # the call itself says so
            arrays = list(map(numpy.asarray, args))
            if all(each.dtype.kind in "iu" for each in arrays):
                wraps = not numpy.array_equal(function(*args), function(*(each.astype(object) for each in arrays)))
    if wraps:
        raise InputError("NumPy's integers overflow here: use Python's range, sum and math.prod")


def _on_exact_numbers(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    for value in (getattr(function, "__self__", None), *args):
        if isinstance(value, float | sympy.Basic):
            term(value)  # which refuses a float that was not typed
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
        result = _replaced(result, batch, method.__name__)
    return result


def _replaced(subject: Term, values: dict[Term, Term], method: str = "subs") -> Term:
    """Undefined wherever one of the values is, even if its symbol has cancelled."""
    for part in subject.atoms(sympy.Function):
        if part.has(*values):
            raise _outside_the_language(part.func)
    named = all(isinstance(old, Symbol | Node) for old in values)  # SymPy also finds x*y in 2*x*y
    result = substitute(subject, values) if named else term(getattr(subject, method)(values))
    return _needing(result, [new for old, new in values.items() if not (named and subject.has(old))])


def _needing(result: Any, sources: Sequence[Term]) -> Any:
    if type(result) in (list, tuple):
        return type(result)(_needing(each, sources) for each in result)
    if isinstance(result, Expr) and is_term(result):
        return reduce(keeping_conditions, (each for each in sources if isinstance(each, Expr)), term(result))
    return result


def _outside_the_language(function: Any) -> InputError:
    return InputError(
        f"{function.__name__} is outside the language of proofs, and SymPy may work it out where it has no value: "
        "write it with Ind, Min, Max or floor"
    )


def _in_sympy(function: Any, *args: Any, **options: Any) -> Any:
    """SymPy gets its own functions, which its algorithms know. What it returns is undefined where its input was."""
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
    require_total(owner, *args)
    subject = owner if is_term(owner) else next(iter(args), None)
    if isinstance(subject, Boolean) and not isinstance(subject, Expr) and name in _REARRANGING:
        raise InputError(f"{name} may settle or change {subject}: apply it to each side")
    result = (getattr(_native(owner), name) if is_term(owner) else function)(*map(_native, args), **options)
    given = list(terms_in([owner, *args]))
    if isinstance(function, sympy.FunctionClass) and given and not isinstance(result, function):
        raise _outside_the_language(function)
    if is_term(result) and result.has(*_AT_KINKS) and name in ("diff", "doit"):
        raise InputError(f"{subject} may have no derivative at some point: write the slope of each piece, with Ind")
    unfinished = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit, sympy.Float)
    if not given or name in (*_TRANSFORMS, *_SOLVERS) or any(each.has(*unfinished) for each in given):
        return result
    sources = list(map(term, given))
    if isinstance(result, sympy.Poly) or name == "lambdify":
        for each in (each for each in sources if isinstance(each, Expr)):
            if not conditions(each) <= (conditions(term(_native(each))) if name == "lambdify" else frozenset()):
                raise InputError(f"{name} would hide that {each} may be undefined: write the term out")
    return _needing(result, sources)


def _native(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_native, value))
    return evaluating(unfold(value), exactly=True) if isinstance(value, Expr) and is_term(value) else _sides(value)


def _sides(value: Any) -> Any:
    return value.func(*map(_native, value.args), evaluate=False) if isinstance(value, sympy.Rel) else value
