"""Ceilings and comparisons for schedules, in Arb's ball arithmetic, so that no size is off by a rounding error."""

from collections.abc import Callable, Mapping
from math import prod

from flint import arb, ctx, fmpq
from sympy import Add, E, Mul, Pow, Rational

from pacproof.errors import InputError
from pacproof.prover.building import evaluating
from pacproof.prover.functions import ceiling, exp, log
from pacproof.prover.terms import Term

# Bits beyond the length of the inputs. A ball this narrow holds an integer only if the value is one, bar a freak.
GUARD_BITS = 128


def exact_value(formula: Term, values: Mapping[Term, Term]) -> Term:
    """The value of a formula whose only irrational parts stand inside ceilings."""
    formula = Rational(formula) if isinstance(formula, int) else formula
    if isinstance(formula, ceiling):
        return Rational(round_up(formula.args[0], values))
    if not formula.args:
        return values.get(formula, formula)
    value = formula.func(*(exact_value(arg, values) for arg in formula.args))
    if not value.is_Rational:
        raise InputError(f"{formula} has no value under these constants: move them nearer to the paper's")
    return value


def round_up(formula: Term, values: Mapping[Term, Term]) -> int:
    formula = formula.xreplace({inner: exact_value(inner, values) for inner in formula.atoms(ceiling)})
    number = formula.xreplace(values)
    if number.is_Rational:
        return int(ceiling(number))
    with ctx.workprec(_bits(number)):
        ball = _enclose(number, {})
        low, high = (_whole(end.ceil(), formula) for end in (ball.lower(), ball.upper()))
    # log(8)/log(2) is 3 exactly. Any other straddle rounds up, which is the safe side.
    return low if low < high and evaluating(number - low).expand(log=True, factor=True).is_zero else high


def at_most(left: Term, right: Term, values: Mapping[Term, Term], *, varying: Term) -> Callable[[int], bool]:
    """A test of whether left ≤ right for certain, at a whole value of one symbol."""
    bits = _bits(*values.values())
    with ctx.workprec(bits):
        balls = {symbol: _enclose(values[symbol], {}) for symbol in (left - right).free_symbols - {varying}}

    def holds(value: int) -> bool:
        with ctx.workprec(bits + value.bit_length()):
            point = balls | {varying: arb(value)}
            return bool(_enclose(left, point) <= _enclose(right, point))

    return holds


def _whole(ball: arb, formula: Term) -> int:
    if (whole := ball.unique_fmpz()) is None:
        raise InputError(f"{formula} has no value under these constants: move them nearer to the paper's")
    return int(whole)


def _bits(*numbers: Term) -> int:
    fractions = [fraction for number in numbers for fraction in number.atoms(Rational)]
    return GUARD_BITS + 2 * max(int(max(abs(f.p), f.q).bit_length()) for f in fractions)


def _enclose(formula: Term, balls: Mapping[Term, arb]) -> arb:
    if formula.is_Rational:
        return arb(fmpq(formula.p, formula.q))
    if not formula.args:
        return arb.const_e() if formula is E else balls[formula]
    args = [_enclose(arg, balls) for arg in formula.args]
    operations: dict[Term, Callable[[], arb]] = {
        Add: lambda: sum(args, arb(0)),
        Mul: lambda: prod(args, start=arb(1)),
        Pow: lambda: args[0] ** args[1],
        exp: lambda: args[0].exp(),
        log: lambda: args[0].log(),
    }
    return operations[formula.func]()
