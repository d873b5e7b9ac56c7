"""An evaluator that shares nothing with the kernel: mpmath, at 120 digits, on the claim as parsed."""

from fractions import Fraction

import mpmath
import pytest
import sympy

from pacproof.prover.claims.reading import readings
from pacproof.prover.claims.terms import Junction, Variable

DIGITS = 120
TIE = mpmath.mpf(10) ** -90  # sides this close, relative to their size, count as equal
LARGEST_EXPONENT = 10**40
MOST_TERMS = 5000


class NoValue(Exception):
    pass


def value(term, point):
    if isinstance(term, Variable):
        term = point[term.name]
    if isinstance(term, Fraction | int):
        return mpmath.mpf(term.numerator) / term.denominator
    if isinstance(term, sympy.Expr):
        return mpmath.mpf(term.evalf(DIGITS))
    if term.operator in ("sum", "product", "series"):
        return repeated(term.operator, point, *term.arguments)
    parts = [value(argument, point) for argument in term.arguments]
    if term.operator in ("exp", "pow") and abs(parts[-1]) > LARGEST_EXPONENT:
        raise NoValue
    if term.operator == "add":
        total = mpmath.fsum(parts)
        return total if abs(total) > TIE * max(map(abs, parts)) else mpmath.mpf(0)
    functions = {
        "mul": lambda *factors: mpmath.fprod(factors),
        "pow": mpmath.power,
        "max": max,
        "ceil": lambda x: mpmath.ceil(x - TIE * abs(x)),
        "pi": lambda: +mpmath.pi,
        **dict.fromkeys(("sin", "cos"), lambda x: mpmath.chop(getattr(mpmath, term.operator)(x), TIE)),
    }
    try:
        result = (functions.get(term.operator) or getattr(mpmath, term.operator))(*parts)
    except (ZeroDivisionError, ValueError):
        raise NoValue from None
    if not isinstance(result, mpmath.mpf) or not mpmath.isfinite(result):
        raise NoValue
    return result


def repeated(operator, point, body, index, *limits):
    def term(place):
        return value(body, {**point, index.name: int(place)})

    low, *high = (value(limit, point) for limit in limits)
    if not all(map(mpmath.isint, (low, *high))) or (high and high[0] - low > MOST_TERMS):
        raise NoValue
    if not high:
        with mpmath.workdps(30):
            return mpmath.nsum(term, [low, mpmath.inf])
    return (mpmath.fsum if operator == "sum" else mpmath.fprod)(map(term, range(int(low), int(high[0]) + 1)))


def truth(statement, point):
    if isinstance(statement, Junction):
        return (all if statement.connective == "and" else any)(truth(part, point) for part in statement.parts)
    left, right = value(statement.left, point), value(statement.right, point)
    tie = abs(left - right) <= TIE * max(abs(left), abs(right))
    return {">": left > right and not tie, ">=": left > right or tie, "==": tie, "!=": not tie}[statement.comparison]


@pytest.fixture(scope="session")
def holds():
    """Whether a text holds at a point; None where it has no value."""

    def evaluate(text, point):
        try:
            with mpmath.workdps(DIGITS):
                return bool(truth(readings(f"({text})")[0].claim, point))
        except NoValue:
            return None

    return evaluate
