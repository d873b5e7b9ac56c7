from fractions import Fraction

import pytest
import sympy
from sympy import Eq, Function, Implies, Max, Rational, Symbol, ceiling, exp, log, symbols

from pacproof.errors import InputError
from pacproof.prover import language as inert
from pacproof.prover.decide.asking import entails, prove

x, y, k = symbols("x y k", real=True)
t = Symbol("t", integer=True)


def test_declared_signs_and_integers_are_assumptions():
    p, n = Symbol("p", positive=True), Symbol("n", integer=True)
    assert prove(log(p) <= p - 1).verdict == "proved"
    assert prove(log(x) <= x - 1).verdict == "unknown"
    assert prove(n**2 >= n).verdict == "proved"
    assert prove("n^2 >= n", [n > -5]).verdict == "proved"
    assert prove(x**2 >= x).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (x + 1, "not a relation"),
        ((x + 1) ** 2 == x**2 + 2 * x + 1, "write Eq"),
        (x < 0.1, "float"),
        (sympy.zeta(x) < 2, "not a real term"),
        (Function("log")(x) < x, "not a real term"),
        (sympy.Lt(x, sympy.oo, evaluate=False), "not a real term"),
        (Symbol("n", odd=True) > 5, "cannot use"),
        (x > Symbol("x"), "two different symbols"),
    ],
)
def test_what_cannot_be_honoured_is_refused(claim, cause):
    with pytest.raises(InputError, match=cause):
        prove(claim)


def test_a_decision_is_not_a_bool():
    with pytest.raises(TypeError, match="verdict"):
        bool(prove(x <= Max(x, y)))


def test_a_fact_asserts_that_its_terms_are_defined_where_it_applies():
    assert entails([log(x) > y], x > 0).verdict == "proved"
    assert entails([Implies(k > 0, log(x) > y)], x > 0).verdict == "refuted"
    assert entails([], Implies(x > 0, log(x) < x), quick=True).verdict == "proved"
    assert entails([], log(x) < x).verdict == "unknown"


def test_quick_entailment_seeks_no_witness():
    facts = [x >= 1, y > 0, k >= 32 * log(x) / y]
    assert entails(facts, exp(-y * k / 32) <= 1 / x, quick=True).verdict == "proved"
    assert entails(facts, exp(-y * k / 33) <= 1 / x, quick=True).verdict == "unknown"
    assert entails(facts, exp(-y * k / 33) <= 1 / x).verdict == "refuted"


def test_a_witness_solves_for_defined_variables():
    facts = [x > 0, x < 1, k >= 2, Eq(t, ceiling(147 / x)), Eq(y, log(k))]
    witness = entails(facts, exp(-x * t / 32) < Rational(1, 100)).witness
    assert isinstance(witness["x"], Fraction)
    assert witness["t"] == ceiling(147 / Rational(witness["x"]))
    assert witness["y"] == log(witness["k"])


@pytest.mark.parametrize("settled", [log(1 + Rational(1, 10**10)) <= 0, exp(x) < 0, sympy.floor(sympy.tanh(1000)) >= 1])
def test_a_claim_that_sympy_has_settled_is_refused(settled):
    with pytest.raises(InputError, match="before the prover could see it"):
        prove(settled)


def test_the_inert_forms_leave_it_to_the_prover():
    assert prove(inert.log(1 + Rational(1, 10**10)) <= 0).verdict == "refuted"
    assert prove(inert.floor(inert.tanh(1000)) >= 1).verdict == "refuted"
    assert prove(inert.ceiling(x) < 3, [x <= 3]).verdict == "refuted"
    assert prove(inert.exp(inert.log(x)) <= x**2 + 1).verdict == "unknown"
    assert prove(inert.Ge(x**2, 0)).read_as == "x**2 >= 0"
