"""Recurrences that are solved a stretch at a time agree with a plain loop in exact numbers."""

from fractions import Fraction

import numpy as np
import pytest
from zoo import T, i, n, t, theorem

from pacproof import Call, Spec, quantity
from pacproof.properties import extended_float as wide
from pacproof.properties.specs.roles import analysed
from pacproof.properties.specs.solver import State, number_in, table_of
from pacproof.prover.language import Eq, Implies, Max, Total

x, g, seen = quantity("x", t, i), quantity("g", t, i), quantity("seen", t, i)
last = x(t - 1, i)
RULES = {
    "sum": ([Eq(x(t, i), last + g(t, i))], lambda a, b, total: a + b),
    "product past doubles": ([Eq(x(t, i), last * g(t, i) ** 40)], lambda a, b, total: a * b**40),
    "rearranged": ([Eq(2 * (x(t, i) - g(t, i)), last)], lambda a, b, total: a / 2 + b),
    "coupled": ([Eq(x(t, i), Max(last, g(t, i) + Total(last, i) / 8))], lambda a, b, total: max(a, b + total / 8)),
    "by cases": (
        [Implies(last > 3, Eq(x(t, i), last / 4)), Implies(last <= 3, Eq(x(t, i), last + g(t, i)))],
        lambda a, b, total: a / 4 if a > 3 else a + b,
    ),
}


@pytest.mark.parametrize("stretch", [1, 7, 90])
@pytest.mark.parametrize("rule", RULES)
def test_a_recurrence(rule, stretch):
    equations, step = RULES[rule]
    lemma = theorem(rule, [n >= 1, T >= 1, Eq(x(0, i), 1), *equations, seen(t, i) <= x(t, i)], T >= 1)
    model, _ = analysed(Spec(lemma, task=[n, T], calls=Call("play", sends=seen, gets=g, each=t)), {}, 1e-6)
    moves = np.random.default_rng(0).integers(1, 9, (90, 3)) / [16, 4, 2]
    state, exact = State(model, {n: Fraction(3), T: Fraction(90)}), [Fraction(1)] * 3
    for first in range(0, 90, stretch):
        rows = moves[first : first + stretch]
        with np.errstate(all="ignore"):
            state.advance(state.solver(len(rows), {g: table_of(rows[..., None])}))
        for row in rows:
            exact = [step(a, Fraction(b), sum(exact)) for a, b in zip(exact, row, strict=True)]
        found = wide.log(number_in(state.before[x])).ravel()
        assert found == pytest.approx([float(wide.log(each)) for each in exact], abs=1e-10)
