from contextlib import suppress
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.errors import InputError
from pacproof.prover.claims.cursor import MAX_DEPTH
from pacproof.prover.claims.reading import MAX_ASSUMPTIONS, readings
from pacproof.prover.claims.terms import Variable, variables
from pacproof.prover.claims.tokens import MAX_LENGTH


def parse(text):
    return readings(text)[0].claim


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("x^2 ≤ ln(y)", "x**2 <= log(y)"),
        ("x² ≥ 2·y − 1", "x**2 >= 2*y - 1"),
        ("x⁻¹ ≠ √y", "x**-1 != sqrt(y)"),
        ("-x^2 < 2^-y^2", "-(x**2) < 2**(-(y**2))"),
        ("0 < x <= 1", "0 < x and x <= 1"),
        ("x > 0, y > 0", "(x > 0) and (y > 0)"),
        ("x > 0 => y = 1", "x <= 0 or y == 1"),
        ("not (x > 0 or y > 0)", "x <= 0 and y <= 0"),
        ("2x*(1 + y) > 0", "2*x*(1 + y) > 0"),
        ("4a log(2a) > (1+a)(1-a)", "4*a*log(2*a) > (1+a)*(1-a)"),
        ("|x - |y|| < ⌈x⌉ + ⌊y⌋", "Abs(x - Abs(y)) < ceiling(x) + floor(y)"),
        ("MIN(x, y) < Ceil(x)", "Min(x, y) < ceiling(x)"),
        ("log_2(x) < log10(x)", "log(x, 2) < log(x, 10)"),
        ("exp(x) < [1 + x]", "exp(x) < (1 + x)"),
        ("ϵ′ < µ", "ε' < μ"),
        ("n! >\u00a0 1_000", "factorial(n) > 1e3"),
    ],
)
def test_spellings_mean_the_same(typed, plain):
    assert parse(typed) == parse(plain)


def test_a_decimal_is_the_fraction_that_it_spells():
    assert parse("0.1 > 2.5e-3").left == Fraction(1, 10)
    assert parse("0.1 > 2.5e-3").right == Fraction(1, 400)


@pytest.mark.parametrize("name", ["N", "S", "I", "O", "beta", "gamma", "lambda", "eps'", "δ", "x_1", "__import__"])
def test_any_name_is_a_variable(name):
    assert variables(parse(f"{name} > 0")) == [Variable(name)]


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("x + * 2 > 0", 5, "expected a number"),
        ("log(1 + x > 0", 11, "to close log"),
        ("x + 1", 6, "comparison"),
        ("", 1, "found the end"),
        ("x > 0 )", 7, "expected an operator"),
        ("cot(x) < 1", 1, "cot is not a function"),
        ("log < 1", 1, "in brackets"),
        ("x > 0 always", 7, "expected an operator"),
        ("x^2 >= x for fixed x >= 1", 20, "expected an operator"),
        ("cot^2 x <= x", 1, "not a function"),
        ("a(n+1) >= a(n) + a", 11, "not a function"),
        ("x^2 >= x for x >= 1, x^2 <= x for x >= 0", 31, "second claim"),
        ("x <= 2 > y", 8, "up and down"),
        ("3!=7", 2, "factorial"),
        (r"n!=\Gamma(n+1)", 2, "factorial"),
        ("n!=2^n", 2, "factorial"),
        ("n!=24", 2, "factorial"),
        ("x!=2^x", 2, "factorial"),
        ("x!=gamma(y)", 2, "factorial"),
        ("1 <= (n+1)!= 2^n", 11, "factorial"),
        ("gamma(1 - gamma) < 1", 1, "also a variable"),
        ("gamma(T+1) >= 2 gamma", 1, "also a variable"),
        ("gamma (T+1) >= γ", 1, "also a variable"),
        (r"2\frac{1}{2} < 2", 2, "sum or a product"),
        ("max(1,000, x) > 1", 7, "comma inside"),
        ("a != b != c", 12, "each relation"),
        ("|2|x| - 1| > 0", 4, "comparison"),
        ("log^-1(x) > 0", 1, "inverse"),
        ("1½ > x", 2, "sum or a product"),
        ("x => y", 3, "comparison"),
        (r"w^{(t)} > 0", 3, "index or a power"),
        (r"\int x > 0", 1, "not a command"),
        ("exp(x, y) > 0", 1, "takes 1 argument, not 2"),
        ("x < oo", 5, "not a real number"),
        (r"H\left(p+q\right) \ge 0", 1, "H is not a function"),
        (r"H \big(p+q\big) \ge 0", 1, "H is not a function"),
        (r"H{\left(p+q\right)} \ge H", 1, "H is not a function"),
        ("H (p + q) >= H (2p)", 1, "H is not a function"),
        ("H (p) >= 0", 1, "H is not a function"),
        ("H^2(p) >= 0", 2, "H is not a function"),
        ("a ∧ b ≤ 1 ⇒ a ≤ 1", 3, "minimum"),
        (r"0 \le a \vee b \le 1", 9, "minimum"),
        ("x ≤ a ∧ b", 10, "minimum"),
        (r"(x-1)^+ + 1 \le x", 7, "positive or negative part"),
        ("x^- - x >= 0", 3, "positive or negative part"),
        ("x_+ - x >= 0", 1, "positive or negative part"),
        (r"\log^{(2)} n \ge 0", 1, "iterate"),
        ("log⁽²⁾ n >= 0", 1, "iterate"),
        ("xˆ2 >= 0", 2, "looks like a sign"),
        (r"\sum_{i=1}^n x_i \ge 0", 1, "x_i seems to vary with i"),
        ("sum(xi^2, i, 1, n) >= 0", 1, "xi seems to vary with i"),
        (r"\sum_i i \ge 0", 6, "limits"),
        (r"\sum_{i \le n} i \ge 0", 1, "both limits"),
        ("sum(sum(i, i, 1, i), i, 1, n) > 0", 1, "rename one"),
        ("sum(1, 2, 1, n) > 0", 1, "must be a name"),
        ("sum(1/i, i, n) > 0", 14, "as in sum"),
        (r"\max_i (x_i + y_i) \ge m a x_i", 1, "not a function"),
        (r"0 \le \min_{ij} a_{ij}", 7, "not a function"),
        (r"\log_{ab} x \ge 0", 1, "not a function"),
        ("(𝔼 X)² ≥ 0", 2, "no expectations"),
        (r"0 \le \operatorname{E} X", 7, "no expectations"),
        ("E|X| <= 1", 1, "operator"),
        ("(EX)^2 >= EX^2", 11, "operator"),
        ("0 <= E_x f", 6, "operator"),
        ("Σ |x_i| ≥ 0", 1, "its limits"),
        ("Σᵢ aᵢ ≥ Πb", 1, "its limits"),
        (r"\frac{d}{dx} x^2 = x", 1, "derivative"),
        ("0 < dy/dx", 5, "derivative"),
        ("0.(3) < 1/3", 1, "as a decimal"),
        ("||x*y|| = ||x||*||y||", 1, "vector"),
        ("0 <= 𝐱·𝐲", 6, "vector"),
        ("μ* − μ ≤ Δ", 2, "optimum"),
        ("L*+eps <= 1", 2, "optimum"),
        ("x_1 * - y <= 1", 5, "optimum"),
        ("sum_{i=1}^n-1 i <= n", 12, "upper limit"),
        (r"\sum_{i=1}^2n i <= n", 13, "upper limit"),
        (r"\prod_{i=1}^n 1 + 1/n \le 2", 17, "in brackets"),
        ("x > 1 => x^2 > x, x > 0 => x^3 > x", 7, "two implications"),
        ("x^2 >= 4 for x >= 2 and y >= 1 for y > 0", 32, "second claim"),
        ("x ≤ ln(1+x) (2.1)", 13, "number of an equation"),
        ("x ≤ 1   (3a).", 9, "number of an equation"),
        ("(2) x >= 2", 1, "number of an equation"),
        ("Phi^-1(x) < 1", 1, "no inverse"),
        ("|E| <= 3n", 1, "another name"),
        (r"\overline{xy} \le \overline{x} y", 1, "one letter"),
        ("x < 0,5", 8, "comparison"),
        ("x < 9**9**9", 6, "digits"),
        ("x < 1e999999999", 5, "digits"),
        ("__import__('os').system('ls') > 0", 1, "not a function"),
        ("(" * 5000 + "x > 0", MAX_DEPTH + 2, "nested"),
        ("-" * 5000 + "x > 0", MAX_DEPTH + 2, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_points_at_its_column(text, column, cause):
    with pytest.raises(InputError, match=f"column {column}: .*{cause}"):
        parse(text)


@pytest.mark.parametrize(
    ("claim", "assume", "integer", "cause"),
    [
        ("x+" * MAX_LENGTH + "x > 0", [], [], "over the limit"),
        ("abs(" * 30 + "x" + ")" * 30 + " > 0", [], [], "once spelled out"),
        ("x > 0", ["x > 1"] * (MAX_ASSUMPTIONS + 1), [], "more than the limit"),
        ("n > 0", [], ["m"], "'m' is not a variable"),
        (r"\sum_{1 \le i \le n} 1/i \ge \log(n+1)", [r"n \in \mathbb{R}"], [], "n is a limit .* is real"),
        ("sum(1, i, 1, n) >= n", ["n real"], [], "is real"),
        ("sum(1, i, 1, n) >= n", ["n in [1, oo)"], [], "is real"),
        ("sum(1, i, 1, n) >= n", [sympy.Symbol("n", real=True) >= 1], [], "is real"),
        ("prod(2, i, 1, n - 1) >= n for all positive reals n", [], [], "is real"),
        (r"\sum_{1 \le i \le x} 1 \ge x", ["x >= 1"], [], "may be real"),
        ("gamma(T+1) >= 1", ["T >= 1", "0 < gamma < 1"], [], "also a variable"),
        (r"\epsilon \le 1", [r"\varepsilon \le 1"], [], "two forms"),
        ("nϕ > 0", ["n > 0", "φ > 0"], [], "two forms"),
        ("𝓍 >= 0", ["x >= 0"], [], "two forms"),
        (r"\ell x = lx", [], [], "two forms"),
        ("sum(2^k, k, 0, K) >= T", ["K = log2(T)", "T >= 2"], [], "may be real"),
        ("E > 2", ["E > 0"], [], "bounds E"),
        (r"\sum_{i=1}^n i + i^2 > 0", [], [], "also used outside"),
        ("sum(1/i, i, 0, n) > 0", ["i >= 1"], [], "also used outside"),
        ("x > 0", ["x >"], [], "in the assumption 'x >', column 4"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_their_cause(claim, assume, integer, cause):
    with pytest.raises(InputError, match=cause):
        readings(claim, assume, integer)


PIECES = [
    *"()[]|+-*/^<>=,.!' 019xeE≤√²¬",
    "ⁿ",
    "for ",
    " in ",
    "\\frac",
    "{",
    "}",
    ":",
    ";",
    "if ",
    "**",
    "log(",
    "max(",
    "and",
    "or",
    "=>",
    "1e5",
    "\n",
    "\0",
    "\ud800",
]


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=12))
def test_any_text_is_read_or_refused_at_a_column(text):
    with suppress(InputError):
        assert parse(text) == parse(f" {text} ")
        return
    with pytest.raises(InputError, match=r"^column \d+: |two ways|bounds"):
        parse(text)
