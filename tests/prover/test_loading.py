"""A proof file means what was written: neither Python nor SymPy changes it on the way to the checker."""

import sys

import pytest
import sympy

from pacproof.errors import InputError
from pacproof.prover import language as ours
from pacproof.prover.loading import load_file
from pacproof.prover.proof import Proof

PRELUDE = """\
import functools, math, operator
import sympy as sp
from pacproof.prover.language import *
from sympy import *
x, y = symbols("x y", real=True)
T = symbols("T", integer=True)
t = Index("t", T)
q, X = quantity("q", t), quantity("X")
def lemma(claim, *given):
    return Lemma("L", given=[T >= 1, *given]).conclude(claim)
"""
LINE = PRELUDE.count("\n") + 1


@pytest.fixture
def loaded(tmp_path):
    def load(body):
        (file := tmp_path / "mine.py").write_text(PRELUDE + body, "utf-8")
        return Proof(load_file(file).lemmas)

    return load


def stands(proof):
    return all(proof.standing(lemma) == "proved" for lemma in proof.lemmas)


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("lemma(Count(q(t) == 1, t) <= 0)", r"Eq\(q\(t\), 1\)"),
        ("lemma(x > 0, x != 0)", r"Ne\(x, 0\)"),
        ("lemma((x >= 0) | (q(t) in (0, 1)))", "Eq"),
        ("lemma(Total({0: 0, 1: 1}.get(q(t), 0), t) <= 0)", "spelled"),
        ("lemma(Total([q(t), x].count(1), t) <= 0)", "spelled"),
        ("lemma((0 if x.is_negative else x) <= x)", "neither true nor false"),
        ("import numpy; lemma(x + sum(2**k for k in numpy.arange(70)) <= x + 100)", "overflow"),
        ("import numpy; lemma(x + numpy.prod(range(1, 22)) <= x)", "overflow"),
        ("import math; lemma(x + (1 if math.log(1000, 10) >= 3 else 0) <= x)", "too near"),
        ("import math; lemma(x + min(1, math.tanh(30)) >= x + 1)", "too near"),
        ("lemma((x >= 0) | (0 not in [x, y]))", "Eq"),
        ("lemma(Pr(not ForAll(q(t) > 0, t)) <= 0)", "~p"),
        ("lemma(ForAll(q(t) > 0, t) and x**2 + 1 > 0)", "p & q"),
        ("lemma(x > 0, X or y > 0)", "p | q"),
        ("lemma((1 if q(t) else 0) * x >= x)", "Ind"),
        ("lemma(x < 2, 0 < x < 1)", r"\(a < b\) & \(b < c\)"),
        ("lemma(all(ForAll(q(t) > n, t) for n in (1, 2)) & (x > 0))", "true or false"),
        ("lemma(max(log(2), 1) <= x)", "Max"),
        ("lemma(x * (1 == 2) <= 0)", "Python bool"),
        ("lemma(x <= 9, x <= 10^3)", r"\*\*"),
        ("lemma(x <= 0, x <= math.exp(-800))", "rounded"),
        ("lemma(x >= 1, x >= math.tanh(1000))", "rounded"),
        ("lemma(x >= 2**0.5)", "rounded"),
        ("lemma(x >= N(pi, 3))", "rounded"),
        ("lemma(sympify('x/x') >= 1)", "write the formula in Python"),
        ("lemma(Symbol('n', even=True) >= 2)", "even"),
        ("lemma(T > 3, T >= 2*math.ceil(math.log(125, 5)))", "off by one"),
        ("import numpy; lemma(numpy.dot([0, 1], [log(x), y]) <= y)", "out of our sight"),
        ("A = Matrix([[x]]); lemma((A*A.inv()).trace() >= 1)", "entries out"),
        ("lemma(eval('x/x') >= 1)", "eval"),
        ("lemma(x >= (1 if (x, y) == (y, x) else 0))", "Eq"),
        ("lemma(x >= sp.factorial(2000))", "bits"),
        ("lemma(Eq(Max(0, 1 - x).diff(x).subs(x, 1), -S.Half))", "no derivative"),
        ("lemma(Eq(diff(Abs(x), x).subs(x, 0), 0))", "no derivative"),
        ("lemma(Piecewise((1, log(x) > 0), (1, True)) > 0)", "outside the language"),
        ("lemma(Piecewise((1, log(x) > 0), (y, True)).subs(y, 1) > 0)", "outside the language"),
        ("lemma(Eq(Poly(x**2/x, x).as_expr(), x))", "may be undefined"),
        ("lemma(Eq(lambdify(y, y/y, 'sympy')(0), 1))", "may be undefined"),
        ("lemma(Eq(lambdify([x, y], x/y, 'sympy')(x, x), 1))", "out of our sight"),
        ("import fractions; lemma(x >= fractions.Fraction(math.log(2)))", "rounded"),
        ("import decimal; lemma(x >= decimal.Decimal(math.log(2)))", "rounded"),
        ("lemma(x >= Rational(*math.log(2).as_integer_ratio()))", "rounded"),
        ("lemma(x >= nsimplify(math.log(2)))", "rounded"),
        ("lemma(LambertW(x, -1) >= -1, x > -0.1)", "principal branch"),
        ("Lemma('L', x > 0)", "given="),
        ("induction(x > 0, T)", "Index"),
        ("lemma(Pr(X) <= 1)", "relation is needed"),
        ("lemma(Mean(X > 0) <= 1)", "number is needed"),
    ],
)
def test_what_python_would_misread_is_refused_at_its_line(loaded, body, advice):
    with pytest.raises(InputError, match=f"mine.py, line {LINE}.*{advice}"):
        loaded(body)


@pytest.mark.parametrize(
    "partial",
    [
        *["x/x", "0*log(x)", "log(x) - log(x)", "exp(log(x))", "sqrt(x)**2", "1/(1/x)", "x**2/x", "log(x)**0"],
        *["sum([1/x, -1/x])", "math.prod([x, 1/x])", "Mul(x, Pow(x, -1))", "sp.exp(sp.log(x))", "log(x, x + 1)*0"],
        *["functools.reduce(operator.truediv, [x, x])", "list(map(exp, [log(x)]))[0]", "cancel((x**2 + x)/x)"],
        *["(y/x).subs(y, x)", "define('g', 1/x) * 0", "define('g', t/x, t)(0)", "simplify(x/x)", "E**log(x)"],
        *["Lambda(y, y/x)(x)", "Lambda(y, 1)(log(x))", "(y - y).subs(y, log(x))", "Mod(x, x)", "fraction(x/x)[0]"],
        "diff(log(x), x, 2)",
        "(x*y/x).coeff(y)",
        "Ind((log(x) > 0) | (log(x) <= 0))",
    ],
)
def test_a_term_that_cancels_must_still_be_defined(loaded, partial):
    claim = f"p = {partial}\nlemma(p <= 1 + (x + 1)**2"
    proof = loaded(claim + ")")
    assert "is defined" in proof.outcome(proof.failures(*proof.steps)[0]).goal.role
    assert stands(loaded(claim + ", x > 0)"))


@pytest.mark.parametrize(
    ("false", "true"),
    [
        ("ceiling(x) < 3.0, x <= 3", "ceiling(x) <= 3.0, x <= 3"),
        ("x >= 1, x >= floor(tanh(1000))", "x >= 0, x >= floor(tanh(1000))"),
        ("log(1 + Rational(1, 10**10)) <= 0", "log(1 + Rational(1, 10**10)) > 0"),
        ("exp(x*log(1 + S(1)/10**10)) <= 1", "exp(x*log(1 + S(1)/10**10)) <= 1, x <= 0"),
        ("Pr(X >= 0) <= 0.9999999999999999", "Pr(X >= 0) <= 1.0"),
        ("Pr(X >= 0) <= 1 - 1e-20, X >= 0", "Pr(X >= 0) <= 1 + 1e-20"),
        ("x < 1/3, x <= Rational(1, 3)", "3*x <= 1, x <= 1/3"),
        ("x <= 0, x <= 2**-1100", "x <= 1e-330, x <= 2**-1100"),
        ("x > 0.3, x >= 0.1 + 0.2", "x >= 0.3, x >= 0.1 + 0.2"),
        ("10*Constant('c', 0.1) > 1", "10*Constant('c', 0.1) >= 1"),
        ("10*x > 1, x >= Rational(0.1)", "10*x >= 1, x >= Rational(0.1)"),
        ("x >= 4, x >= math.ceil(0.1*30)", "x >= 3, x >= math.ceil(0.1*30)"),
        ("(1/(1 + 1/y)).subs(y, 0) <= x**2", "(1/(1 + 1/y)).subs(y, 1) <= 1 + x**2"),
        ("define('M', x).subs(x, 2*x) <= x, x > 0", "define('M', x).subs(x, x/2) <= x, x > 0"),
        ("diff(define('F', x**2), x) + x <= x, x > 0", "diff(define('F', x**2), x) >= x, x > 0"),
        ("x*min(1, 1 - 1e-20) >= x, x > 0", "x*max(1, 1 - 1e-20) >= x, x > 0"),
        ("x >= solve(exp(y) - 2, y)[0], x >= 0.69", "x >= solve(exp(y) - 2, y)[0], x >= 0.7"),
        ("x > int(ceiling(8*log(20))), x >= 24", "x >= math.ceil(8*math.log(20)), x >= 24"),
        ("integrate(exp(-y), (y, 0, x)) < x", "integrate(exp(-y), (y, 0, x)) <= x + limit(log(1 + y), y, 0)"),
        ("(1 - x)**(T - 2) >= 0, x <= 1", "(1 - x)**T >= 0, x <= 1"),
        ("(x < 0) | (log(x) <= x)", "(x <= 0) | (log(x) <= x)"),
        ("Ind((X > 0) & (log(X) > 1)) >= Ind(X > 0)", "Ind((X > 0) & (log(X) > 1)) <= Ind(X > 0)"),
        ("Ind((X > 0) & (log(log(X)) > 0)) <= 1", "Ind((X > 0) & (log(X) > 0) & (log(log(X)) > 0)) <= Ind(X > 1)"),
        ("X <= 1, Eq(X, 0), Pr((X > 0) & (1/X > 1)) >= 0.5", "X <= 1, Eq(X, 0), Pr((X > 0) & (1/X > 1)) <= 0.5"),
        ("(-1)**Total(q(t), t) <= 1", "(-1)**Count(q(t) > 0, t) <= 1"),
        ("(-1)**(Ind(X > 0)/2) <= 1", "(-1)**Ind(X > 0) <= 1"),
        ("(-1)**X <= 1, X >= 0, X <= 1", "(-1)**X <= 1, Eq(X, 0) | Eq(X, 1)"),
        ("Total(1/sqrt(t), t) <= 2*sqrt(T) - 1.1", "Total(1/sqrt(t), t) <= 2*sqrt(T) - 1"),
        ("Total(x/t, t) <= x*(1 + log(T))", "Total(x/t, t) <= x*(1 + log(T)), x >= 0"),
        ("Total(q(t)/t, t) <= 1 + log(T)", "Total(1/t**2, t, t) <= 2"),
        (
            "(x > 0) & (Total(log(x*Index('u', 2)), Index('u', 2)) < 9), x < 1",
            "(x <= 0) | (Total(log(x*Index('u', 2)), Index('u', 2)) < 9), x < 1",
        ),
        ("1 - Phi(X) <= exp(-X**2/2)/2", "1 - Phi(X) <= exp(-X**2/2)/2, X >= 0"),
        ("0*tan(x) <= 1", "sin(x) <= tan(x), x >= 0, x < pi/2"),
        ("Eq(gamma(x) - gamma(x), 0), x >= 0", "Eq(gamma(x + 1), x*gamma(x)), x > 0"),
        ("binomial(T, 2) >= 1", "binomial(T, 2) >= 1, T >= factorial(2)"),
        ("LambertW(x) >= -1", "LambertW(x) <= x, x >= 0"),
        ("(x > 0) & (x <= 0)", "(x > 0) | (x <= 0), x > 0"),
        ("Rational(1, 2) < Rational(2, 5)", "Rational(99, 100)**3000 < 1"),
        ("sqrt(-1)**2 <= x**2", "x**2 >= 0"),
        ("Eq(Total(q(t), t), Total(q(1), t))", "Eq(Total(q(t), t), Total(q(Index('u', T)), Index('u', T)))"),
        ("Eq(Mean(Abs(X - x)), Mean(Abs(X + x)))", "Eq(Mean(Abs(X - x)), Mean(Abs(x - X)))"),
        ("Eq(Mean(exp(X + x)), Mean(exp(X)))", "Eq(Mean(exp(X + x)), exp(x)*Mean(exp(X/2)**2))"),
    ],
)
def test_a_false_lemma_and_its_true_twin(loaded, false, true):
    assert not stands(loaded(f"lemma({false})")) and stands(loaded(f"lemma({true})"))


def test_ordinary_python_is_unchanged(loaded):
    body = """
import dataclasses, numpy as np
@dataclasses.dataclass
class Box:
    size: "int | None" = 2
    def grown(self):
        self.size += 1
        return super().__repr__() and self.size
rows, calls = np.zeros((2, 2)), []
view = rows[0]
rows[calls.append(1) or 0, :] += 0.5
total = 0.0
for n in range(3000):
    total = total * 0.7 + 0.1
match Box().grown():
    case 3 | 4.5 if 1 < 2 < 3: size = f"{0.5:.{1 + 1}f}"
assert (list(view), calls, size, sum([[1]], []), max([], default=1)) == ([0.5, 0.5], [1], "0.50", [1], 1)
assert math.isclose(total, 1/3) and {x: 1}[x] == 1 and x in {x, y} and "a" in "abc" and Rational(1, 2) < 1
assert type(float("0.5") * np.ones(1)[0]) is np.float64 and isinstance(x > 0, Gt) and 0xF0 ^ 0x0F == 255
assert log(20) < 3 and log(x).subs(x, 20).evalf() < 3 and latex(Max(x, y)).startswith(r"\\max")
lemma(diff(x*log(x), x) <= x, x > 0)
"""
    assert stands(loaded(body))


def test_a_module_of_the_users_is_read_in_the_same_way_and_then_forgotten(loaded, tmp_path):
    (tmp_path / "helper.py").write_text("def ratio(a, b):\n    return a / b\ndef same(a):\n    return a == 1")
    assert not stands(loaded("import helper\nlemma(helper.ratio(x, x) >= 1)"))
    with pytest.raises(InputError, match=f"mine.py, line {LINE + 1}; in .*helper.py, line 4"):
        loaded("import helper\nhelper.same(x)")
    assert "helper" not in sys.modules and not (tmp_path / "__pycache__").exists()


@pytest.mark.parametrize("guarded", ["lemma(x > 0)", "Lemma('M')", "main()", "import more", "L.step(x > 0)"])
def test_a_lemma_under_a_main_guard_is_not_passed_over(loaded, tmp_path, guarded):
    (tmp_path / "more.py").write_text("L.conclude(x > 0)")
    body = "L = lemma(x**2 >= 0).lemma\ndef main():\n    if x: lemma(x > 0)\nif __name__ == '__main__':\n    "
    assert stands(loaded(body + "print(L)"))
    with pytest.raises(InputError, match=f"line {LINE + 4}: .*__main__"):
        loaded(body + guarded)


@pytest.mark.parametrize(
    "unrun",
    [
        "def test_it():\n    Lemma('M')",
        "def more():\n    lemma(x > 0)",
        "for n in []:\n    L.conclude(x > 0, label='n')",
    ],
)
def test_a_lemma_that_never_runs_is_not_passed_over(loaded, unrun):
    with pytest.raises(InputError, match=f"line {LINE + 2}: this never ran"):
        loaded("L = lemma(x**2 >= 0).lemma\n" + unrun)


x, X = sympy.Symbol("x", real=True), ours.quantity("X")


@pytest.mark.parametrize(
    "slip",
    [
        lambda: (x > 0) | (X == 1),
        lambda: X in (0, 1),
        lambda: 1 if X else 0,
        lambda: ours.Pr(x == 1),
        lambda: ours.Or(x > 0, x == 1),
        lambda: ours.Ind(sympy.log(1 + sympy.Rational(1, 10**10)) <= 0),
        lambda: ours.Lemma("L", given=[x != 0]),
        lambda: ours.Lemma("L").conclude(x <= 0.9999999999999999),
        lambda: ours.Lemma("L").conclude(0.1 * x + 0.2 * x <= 1),
        lambda: ours.Constant("c", 1 / 3),
        lambda: Proof([], {ours.Constant("c", 1): 0.1 + 0.2}),
    ],
)
def test_from_python_what_can_be_seen_is_refused(slip):
    with pytest.raises(InputError):
        slip()
