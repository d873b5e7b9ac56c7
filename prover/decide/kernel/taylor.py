"""Taylor's theorem, for any number of terms of a standard expansion, or for all of them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from pacproof.prover.decide.kernel.functions import apply, divide, exp, log, power, variable_power
from pacproof.prover.decide.kernel.goal import Goal, Step
from pacproof.prover.decide.kernel.logic import Formula, all_of, at_least_zero, compare, domain, implies, some_of
from pacproof.prover.decide.kernel.poly import ONE, Atom, Kind, Poly, number, total
from pacproof.prover.decide.kernel.rules import fresh, replaced
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.special import arctan, sine
from pacproof.prover.decide.kernel.sums import between, index_of, term_at, usable

ENTIRE = ("exp", "cosh", "sinh", "cos", "sin")  # whose series converge everywhere, and not only for |x| < 1
FUNCTIONS = (*ENTIRE, "log", "atanh", "arctan")


class Expansion(NamedTuple):
    """By the integral form of the remainder, the value less the terms before j is r times term j.

    Here r is a mean over [0, x] of a function that stays between 1 and `far`.
    """

    term: Poly
    value: Poly
    far: Poly
    conditions: Sequence[Formula] = ()


def expansion(name: str, x: Poly, j: Poly, signs: Signs) -> Expansion:
    """Terms are counted from j = 0. "log" is -log(1 - x)."""

    def over(degree: Poly, factorial: bool = False) -> Poly:
        return divide(variable_power(x, degree, signs), apply(Kind.FACTORIAL, [degree], signs) if factorial else degree)

    half, odd = Fraction(1, 2), int(name.startswith("sin"))
    match name:
        case "exp":
            return Expansion(over(j, True), exp(x), exp(x))
        case "log":
            return Expansion(over(j + 1), -log(ONE - x, signs), power(ONE - x, -1), [compare(ONE - x, ">")])
        case "atanh":
            value, inside = log(ONE + x, signs) - log(ONE - x, signs), [compare(x * s + 1, ">") for s in (1, -1)]
            return Expansion(over(j * 2 + 1), value * half, power(ONE - x * x, -1), inside)
        case "arctan":
            return Expansion(over(j * 2 + 1) * variable_power(-ONE, j, signs), arctan(x), power(ONE + x * x, -1))
        case "cosh" | "sinh":
            value = exp(x) + exp(-x) * (-1 if odd else 1)
            return Expansion(over(j * 2 + odd, True), value * half, (exp(x) + exp(-x)) * half)
        case "cos" | "sin":
            return Expansion(over(j * 2 + odd, True) * variable_power(-ONE, j, signs), sine(x, 1 - odd), -ONE)
    raise ValueError(f"there is no expansion of {name}")


def taylor(goal: Goal, atom: Atom, name: str, x: Poly, scale: Poly, skipped: int) -> Step | None:
    """The terms of the sum are `scale` times those of the expansion, but for its first `skipped`."""
    i, signs = index_of(goal), goal.facts.signs
    r, given = fresh(goal, Kind.REAL, "r").poly, x.variables | scale.variables
    if not usable(goal, atom, Kind.SUM, Kind.SERIES, Kind.CONVERGES) or skipped < 0 or (i + r).variables & given:
        return None
    low, *high = atom.limits
    inside = between(goal, low, *high)
    term, known = term_at(atom, i, inside.signs), expansion(name, x, i - low + skipped, inside.signs)
    each = Goal.of(inside, all_of([term.defined, compare(term.poly - known.term * scale, "==")]))
    count = high[0] - low + 1 + skipped if high else number(skipped)
    following, whole, far, conditions = expansion(name, x, count, signs)
    needed = [*domain(x), *domain(scale), *conditions, at_least_zero(count - skipped)]
    value = (whole - total(expansion(name, x, number(j), signs).term for j in range(skipped))) * scale
    if high:
        value -= r * following * scale
        bounds = [some_of(all_of([at_least_zero((r - 1) * s), at_least_zero((far - r) * s)]) for s in (1, -1))]
        if name == "exp":  # each later term is at most x/(count + 1) times the one before
            bounds.append(implies([at_least_zero(x)], at_least_zero(count + 1 - r * (count + 1 - x))))
        reason = "by Taylor's theorem, {0} = {1}, for some {2} between 1 and {3}"
    else:
        needed += [] if name in ENTIRE else [compare(x * s + 1, ">") for s in (1, -1)]
        value, bounds, reason = ONE if atom.kind is Kind.CONVERGES else value, [], "by Taylor's series, {0} = {1}"
    premises = (Goal.of(goal.facts, all_of(needed)), each, replaced(goal, {atom: value}, *bounds))
    return Step(goal, reason, (atom.poly, value, r, far), premises, ("where it applies", "each term"))
