"""Notation means what its name says, and sums are equal by exchange only where they are."""

import random
from math import prod

import pytest
import sympy
from sympy import Rational, S
from worlds import SIZES, World, X, arm, i, j, k, r, t, u, w, x, z

from pacproof.errors import InputError
from pacproof.prover.checker import check_step
from pacproof.prover.functions import Max
from pacproof.prover.language import (
    Dot,
    Drawn,
    Entry,
    Eq,
    Exists,
    IsArgMax,
    IsMax,
    IsMin,
    Lemma,
    Mean,
    Norm,
    Pr,
    Product,
    Projection,
    Total,
    Variance,
    exp,
)
from pacproof.prover.printing import show


@pytest.mark.parametrize("seed", range(20))
def test_each_has_its_usual_value(seed):
    world = World(random.Random(seed))
    world.parameters[k] = S(3)

    def value(term, outcome=None, at=1):
        return world.value(term, {i: S(at)}, outcome or next(iter(world.weights)))

    entries, other, chosen = [value(x(i), at=at) for at in (1, 2, 3)], value(X), value(arm(1))
    length = sympy.sqrt(sum(each**2 for each in entries))
    assert value(Exists(x(i) > X, i)) == any(each > other for each in entries)
    assert value(IsMax(X, x(i), i)) == (max(entries) == other) and value(IsMin(X, x(i), i)) == (min(entries) == other)
    assert value(Entry(x(i), i, arm(1))) == (entries[chosen - 1] if chosen >= 1 else 0)
    assert value(IsArgMax(arm(1), x(i), i)) == (chosen >= 1 and entries[chosen - 1] == max(entries))
    assert sympy.simplify(value(Product(x(i) + 2, i))) == prod(each + 2 for each in entries)
    assert value(Dot(x(i), i, i)) == entries[0] + 2 * entries[1] + 3 * entries[2] and value(Norm(x(i), i)) == length
    assert value(Projection(x(i), i, 2)) == (entries[0] if length <= 2 else 2 * entries[0] / length)
    assert value(Variance(X, 1)) == value(Mean(X**2, 1)) - value(Mean(X, 1)) ** 2
    assert value(Drawn(arm(1), Rational(1, 2), i)) == (value(Pr(Eq(arm(1), 1))) == Rational(1, 2))


@pytest.mark.parametrize("notation", [lambda: Entry(x(i), i, i), lambda: IsMax(x(i), x(i), i)])
def test_an_index_that_would_be_captured_is_refused(notation):
    with pytest.raises(InputError, match="use a second Index"):
        notation()


def test_max_does_not_pass_for_a_maximum_over_an_index():
    with pytest.raises(InputError, match="IsMax"):
        Max(w(r, i), i)
    with pytest.raises(InputError, match="IsMax"):
        Max(w(r, i))
    assert Max(i, w(r, i)).subs(r, 1).has(i)


def test_exists_prints_as_it_reads():
    assert show(Exists(z(r) > 0, r, upto=u)) == "∃r≤u[z(r) > 0]"


@pytest.mark.parametrize(
    ("left", "right", "equal"),
    [
        (Total(Total(w(r, i), i), r), Total(Total(w(u, j), u), j), True),
        (Total(z(r) * Total(w(r, i) * x(i), i), r), Total(x(i) * Total(w(r, i) * z(r), r), i), True),
        (exp(Total(Total(w(r, i), i), r, upto=u - 1)), exp(Total(Total(w(r, i), r, upto=u - 1), i)), True),
        (Total(Total(w(r, i), i), r, upto=u - 1), Total(Total(w(r, i), r), i), False),
        (Total(Total(w(u, r), u, upto=r - 1), r), Total(Total(w(u, r), r, upto=u - 1), u), False),
        (Total(Total(w(r, i), i) ** 2, r), Total(Total(w(r, i), r) ** 2, i), False),
        (Total(w(r, i) * Total(w(r, i), i), r), Total(Total(w(r, i) ** 2, r), i), False),
        (Total(Total(w(i, r), i), r), Total(Total(w(r, i), i), r), False),
        (Total(Total(w(r, i), i), r), t * Total(w(r, i), i), False),
    ],
)
def test_exchange(left, right, equal):
    step = Lemma("L", given=SIZES).conclude(Eq(left, right))
    assert (check_step(step, {}).verdict == "proved") is equal
