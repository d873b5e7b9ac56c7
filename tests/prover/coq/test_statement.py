"""The printer is what a certificate still trusts, so its text is read back and held against our own evaluator."""

import random
import re
from fractions import Fraction

import mpmath
import pytest

from pacproof.prover.claims.reading import readings
from pacproof.prover.claims.terms import Call, Junction, Relation, Variable, opposite
from pacproof.prover.coq.statement import Theorem, variable
from pacproof.prover.coq.syntax import Lacking
from pacproof.prover.decide.kernel.poly import number
from pacproof.prover.decide.kernel.translate import atom_of, holds_at

VARIABLES = [Variable("x"), Variable("ε'"), Variable("N", integer=True)]
NUMBERS = [Fraction(n, d) for n in (-3, -2, -1, 0, 1, 2, 3) for d in (1, 2)]
TIE = mpmath.mpf(10) ** -60


def snapped(value):
    return mpmath.nint(value) if abs(value - mpmath.nint(value)) < TIE else value


def power(a, b):
    a, b = snapped(a), snapped(b)
    return a**b if a > 0 or (b == int(b) and (a or b >= 0)) else mpmath.mpf(0)


# Coq's own meanings, which are total, and its own levels of precedence.
FUNCTIONS = {
    "exp": mpmath.exp,
    "ln": lambda a: mpmath.log(a) if snapped(a) > 0 else mpmath.mpf(0),
    "ceil": lambda a: mpmath.ceil(snapped(a)),
    "whole": lambda a: a == int(a),
    "Rmax": max,
    "power": power,
}
INFIX = {
    "->": (99, 99, lambda a, b: b or not a),
    "\\/": (85, 85, lambda a, b: a or b),
    "/\\": (80, 80, lambda a, b: a and b),
    "<": (70, 69, lambda a, b: snapped(b - a) > 0),
    "<=": (70, 69, lambda a, b: snapped(b - a) >= 0),
    "=": (70, 69, lambda a, b: snapped(b - a) == 0),
    "<>": (70, 69, lambda a, b: snapped(b - a) != 0),
    "+": (50, 49, lambda a, b: a + b),
    "-": (50, 49, lambda a, b: a - b),
    "*": (40, 39, lambda a, b: a * b),
    "/": (40, 39, lambda a, b: a * power(b, -1)),
    "^": (30, 30, lambda a, b: a ** int(b)),
}


def evaluated(theorem, point):
    """The truth of what follows the quantifier."""
    tokens = re.findall(r"[\w']+|/\\|\\/|->|<=|<>|\S", str(theorem).rpartition(",")[2])[::-1]
    values = {str(variable(x.name)): mpmath.mpf(v.numerator) / v.denominator for x, v in point.items()}

    def operand():
        token = tokens.pop()
        if token == "(":
            inside = read(100)
            assert tokens.pop() == ")"
            return inside
        if token in FUNCTIONS:
            return FUNCTIONS[token](*(operand() for _ in range(2 if token in ("Rmax", "power") else 1)))
        if token in ("-", "/"):
            return -read(35) if token == "-" else power(read(35), -1)
        return mpmath.mpf(token) if token.isdigit() else +mpmath.pi if token == "PI" else values[token]

    def read(level):
        left = operand()
        while tokens and tokens[-1] in INFIX and INFIX[tokens[-1]][0] <= level:
            _, right, operation = INFIX[tokens.pop()]
            left = operation(left, read(right))
        return left

    with mpmath.workdps(100):
        result = read(100)
    assert not tokens
    return bool(result)


def random_term(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice([*VARIABLES * 6, *NUMBERS, Call("pi")])
    operator = rng.choice(["add", "add", "mul", "mul", "pow", "pow", "exp", "log", "max", "ceil"])
    count = {"add": rng.randint(2, 3), "mul": rng.randint(2, 3), "pow": 2, "max": 2}.get(operator, 1)
    arguments = [random_term(rng, depth - 1 if operator != "exp" else 0) for _ in range(count)]
    if operator == "pow":
        arguments[1] = rng.choice([Fraction(-1), random_term(rng, 0), Call("mul", tuple(rng.sample(NUMBERS, 2)))])
    if operator == "mul" and rng.random() < 0.4:
        arguments[0] = Fraction(-1)
    return Call(operator, tuple(arguments))


def random_statement(rng, depth=1):
    if depth and rng.random() < 0.3:
        return Junction(rng.choice(["and", "or"]), (random_statement(rng, depth - 1), random_statement(rng)))
    return Relation(random_term(rng, 3), rng.choice([">", ">", ">=", ">=", "==", "!="]), random_term(rng, 1))


def test_the_printed_statement_is_true_just_where_the_claim_is():
    rng, seen = random.Random(0), set()
    for _ in range(600):
        assumption, claim = random_statement(rng), random_statement(rng)
        point = {x: rng.choice(NUMBERS[::2] if x.integer else NUMBERS) for x in VARIABLES}
        exact = {atom_of(x): number(value) for x, value in point.items()}
        assumed, true, false = (holds_at(exact, each) for each in (assumption, claim, opposite(claim)))
        seen.add((assumed, true, false))
        assert evaluated(Theorem([], claim, refuted=False), point) == true, claim
        assert evaluated(Theorem([assumption], claim, refuted=True), point) == (assumed and false), (assumption, claim)
        if assumed:
            assert evaluated(Theorem([assumption], claim, refuted=False), point) == true, (assumption, claim)
    assert len(seen) == 6  # true, false and undefined, each with and without the assumption


def test_the_quantifier_binds_every_variable_and_integers_are_whole():
    (way,) = readings("log(x) <= n/y", ["x >= 1", "z > 0"], ["n"])
    body = "  whole n {0}\n  1 <= x {0}\n  0 < z {0}\n  "
    assert str(Theorem(*way[:2], refuted=False)) == (
        "  forall n x y z : R,\n" + body.format("->") + "0 < x /\\ y <> 0 /\\ ln x <= n / y"
    )
    assert str(Theorem(*way[:2], refuted=True)) == (
        "  exists n x y z : R,\n" + body.format("/\\") + "(y <> 0 /\\ 0 < x /\\ n / y < ln x)"
    )


def test_names_stay_apart_and_are_only_names():
    names = ["x", "x1", "v_x", "x'", "x'27'", "ε", "'3b5'", "R", "S", "exp", "PI", "forall", "H_0", "_", "1", "a b", ""]
    names += ["x. Axiom oops : False", "x *) Admitted. (*", 'x"', "x\n", "x١"]
    printed = [str(variable(name)) for name in names]
    assert len(set(printed)) == len(names)
    assert all(re.fullmatch(r"[a-zA-Z][0-9]*|v_[A-Za-z0-9_']*", name) for name in printed)


def test_a_function_that_coq_lacks_is_never_printed():
    claim = Relation(Call("zeta", (VARIABLES[0],)), ">", Fraction(0))
    with pytest.raises(Lacking, match="zeta"):
        Theorem([], claim, refuted=False)
