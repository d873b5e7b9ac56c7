"""Bounds on a term, from bounds on its variables. Arb proposes each interval, and Bounds.v checks it."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from pacproof.prover.coq.scope import Stuck
from pacproof.prover.coq.script import Script, lra
from pacproof.prover.coq.syntax import AND, PI, Expr, Node, node, show
from pacproof.prover.decide.kernel.clock import seconds_left

MAX_EXPONENT = 2000  # exp of more than this has too many digits
MAX_DIRECT = 32  # exp of more than this is bounded as a square, since Coq computes in fixed point
PI_LOW, PI_HIGH = Fraction(314159265358, 10**11), Fraction(314159265359, 10**11)  # as in `pi_between`


class Interval(NamedTuple):
    low: Fraction
    high: Fraction
    proof: str  # of low <= term <= high


def _size(value: Fraction) -> int:
    """About its binary logarithm."""
    return value.numerator.bit_length() - value.denominator.bit_length()


class Intervals:
    def __init__(self, script: Script, bits: int, box: Mapping[Expr, Interval] | None = None) -> None:
        self.script, self.bits = script, bits
        self.found = dict(box or {})

    def __call__(self, term: Expr) -> Interval:
        if term not in self.found:
            seconds_left()
            if isinstance(term, Fraction):
                self.found[term] = Interval(term, term, f"(between_refl {show(term)})")
            else:
                low, high, tactic = self._bounds(term)
                between = node(AND, node("<=", low, term), node("<=", term, high))
                self.found[term] = Interval(low, high, self.script.have(between, tactic))
        return self.found[term]

    def _rounded(self, value: Fraction, direction: Callable[[Fraction], int]) -> Fraction:
        if value.denominator.bit_length() + value.numerator.bit_length() <= 2 * self.bits:
            return value
        unit = Fraction(2) ** (_size(value) - self.bits)
        return direction(value / unit) * unit

    def _outward(self, values: list[Fraction]) -> tuple[Fraction, Fraction]:
        return self._rounded(min(values), floor), self._rounded(max(values), ceil)

    def _as(self, other: Expr, equality: str) -> tuple[Fraction, Fraction, str]:
        low, high, proof = self(other)
        return low, high, f"apply (between_equal {proof}); {equality}"

    def _bounds(self, term: Node) -> tuple[Fraction, Fraction, str]:
        if term == PI:
            return PI_LOW, PI_HIGH, lra(["pi_between"])
        first, last = term.arguments[0], term.arguments[-1]
        a = self(first)
        match term.head, len(term.arguments):
            case "-", 1:
                return -a.high, -a.low, f"apply (opposite_between {a.proof}); {lra([])}"
            case "-", 2:
                return self._as(node("+", first, node("-", last)), "reflexivity")
            case "/", 2:
                return self._as(node("*", first, node("/", last)), "reflexivity")
            case "+", 2:
                b = self(last)
                return *self._outward(
                    [a.low + b.low, a.high + b.high]
                ), f"apply (add_between {a.proof} {b.proof}); {lra([])}"
            case "*", 2:
                b = self(last)
                corners = [x * y for x in a[:2] for y in b[:2]]
                return *self._outward(corners), f"apply (mul_between _ _ {a.proof} {b.proof}); {lra([])}"
            case "/" | "inverse", 1 if a.low * a.high > 0:
                return *self._outward([1 / a.low, 1 / a.high]), f"apply (inverse_between _ _ {a.proof}); {lra([])}"
            case "^", 2 if isinstance(last, Fraction):
                return self._power(first, int(last))
            case "exp", 1:
                (low, below), (high, above) = self._exp(a.low, -1), self._exp(a.high, 1)
                return low, high, f"exact (exp_between {a.proof} {below} {above})"
            case "ln", 1 if a.low > 0:
                low, high = self._ln(a.low, -1), self._ln(a.high, 1)
                above, below = self._exp(low, 1)[1], self._exp(high, -1)[1]
                return low, high, f"apply (ln_between {a.proof} {above} {below}); {lra([])}"
            case "power" | "root", 2 if a.low > 0:
                lemma = "apply power_exp" if term.head == "power" else "symmetry; apply exp_root"
                positive = f"apply (between_pos {a.proof}); {lra([])}"
                return self._as(node("exp", node("*", last, node("ln", first))), f"{lemma}; {positive}")
            case "Rmax", 2:
                b = self(last)
                return max(a.low, b.low), max(a.high, b.high), f"apply (max_between {a.proof} {b.proof}); {lra([])}"
            case "ceil", 1:
                bottom, top = Fraction(ceil(a.low)), Fraction(ceil(a.high))
                return bottom, top, f"apply (ceil_between {a.proof}); {lra([])}"
        raise Stuck

    def _power(self, base: Expr, count: int) -> tuple[Fraction, Fraction, str]:
        if count < 2:
            return self._as(base if count else Fraction(1), "apply pow_1" if count else "reflexivity")
        if count % 2:
            return self._as(node("*", base, node("^", base, count - 1)), "reflexivity")
        half = node("^", base, count // 2)
        return self._as(node("*", half, half), f"exact (pow_double {count // 2} _)")

    def _estimate(
        self, at: Fraction, function: Callable[[Any], Any], side: int, least: Fraction = Fraction(0)
    ) -> Fraction:
        """A number just beyond the function's value, on that side. The margin is relative to it, or to `least`."""
        with ctx.workprec(2 * self.bits + 30):
            mantissa, exponent = function(arb(fmpq(at.numerator, at.denominator))).mid().man_exp()
        value = int(mantissa) * Fraction(2) ** int(exponent)
        margin = max(abs(value), least) / 2**self.bits
        return self._rounded(value + side * margin, ceil if side > 0 else floor)

    def _ln(self, at: Fraction, side: int) -> Fraction:
        """With room for the error in exp of it, by which it is checked."""
        return Fraction(0) if at == 1 else self._estimate(at, arb.log, side, least=Fraction(16))

    def _exp(self, at: Fraction, side: int) -> tuple[Fraction, str]:
        """A bound on exp(at), from above if `side` is 1, and its proof."""
        if abs(at) > MAX_EXPONENT:
            if at > 0:
                raise Stuck
            if side < 0:
                return Fraction(0), f"(weaken (exp_pos {show(at)}))"
            bound, proof = self._exp(Fraction(-MAX_EXPONENT), 1)
            return bound, self.script.have(
                node("<=", node("exp", at), bound), f"apply (exp_upper_left {proof}); {lra([])}"
            )
        if abs(at) > MAX_DIRECT:
            half, proof = self._exp(at / 2, side)
            bound = self._rounded(half * half, ceil if side > 0 else floor)
            tactic = f"apply (exp_double_{'upper' if side > 0 else 'lower'} {proof}); {lra([])}"
            return bound, self.script.have(node("<=", *(node("exp", at), bound)[::side]), tactic)
        bound, reach = self._estimate(at, arb.exp, side) if at else Fraction(1), ceil(abs(at))
        halvings = self.bits + 2 * reach.bit_length() + 2
        bits = halvings + self.bits + 4 + (2 * reach if at * side > 0 else 0)
        numbers = " ".join(f"({n})" for n in (halvings, bits, *at.as_integer_ratio(), *bound.as_integer_ratio()))
        sides = (node("exp", at), bound)[::side]
        lemma = "exp_at_most" if side > 0 else "exp_at_least"
        return bound, self.script.have(node("<=", *sides), f"apply ({lemma} {numbers}); [now vm_compute|{lra([])}]")
