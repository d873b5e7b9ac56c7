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
from pacproof.prover.decide import prove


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


@pytest.mark.parametrize(
    ("claim", "assume", "read_as"),
    [
        ("e⁻ˣ >= 2ⁿ⁺¹", [], "E**(-x) >= 2**(n + 1)"),
        ("e^x > 0", ["e > 0"], "e**x > 0, given e > 0"),
        ("Pi > x₁", ["x_{1} < 3"], "pi > x_1, given x_1 < 3"),
        ("x > 0, y > 0 => x*y > 0", [], "x > 0 and y > 0 => x*y > 0"),
        ("log(1+x) <= x, x > -1", [], "log(1 + x) <= x, given x > -1"),
        ("log(1+x) <= x (|x| < 1)", [], "log(1 + x) <= x, given abs(x) < 1"),
        ("2^n > n for all integers n >= 0", [], "2**n > n, given n >= 0 and n integer"),
        ("for all x, y in (0, oo): x y > 0", [], "x*y > 0, given 0 < x and 0 < y"),
        ("if a, b > 0, then a + b > 0.", [], "a + b > 0, given a > 0 and b > 0"),
        ("a + b + c < 3", ["0 < a, b, c < 1"], "a + b + c < 3, given 0 < a < 1 and 0 < b < 1 and 0 < c < 1"),
        ("k <= n", ["1 <= k, k <= n"], "k <= n, given 1 <= k and k <= n"),
        ("x^2 + y^2 >= 2xy^2", [], "x**2 + y**2 >= 2*x*y**2"),
        ("nlogn >= lnn", ["n > 1"], "n*log(n) >= log(n), given n > 1"),
        ("log 2x log x > log 1/δ", [], "log(2*x)*log(x) > log(1/δ)"),
        ("Log[2, x] > log(2, x)", [], "log(x, 2) > log(2, x)"),
        (r"\frac12 nt^2 \geq \sqrt[3]{\delta}", ["delta > 0"], "(1/2)*n*t**2 >= δ**(1/3), given δ > 0"),
        (r"$e^{ax} > 1$ for all $x > 0$", [], "E**(a*x) > 1, given x > 0"),
        (r"\log(1+x) \le x \quad x > -1", [], "log(1 + x) <= x, given x > -1"),
        ("x + y > 0 for positive x and y", [], "x + y > 0, given x > 0 and y > 0"),
        ("x + y > 0", ["x, y positive"], "x + y > 0, given x > 0 and y > 0"),
        ("0 < e < 1 => e^2 > e", [], "0 < e < 1 => e**2 > e"),
        ("e^2 >= e for e in R", [], "e**2 >= e"),
        ("x^2(1-x)y^2x^2 <= sqrt(xy)", ["y > 0"], "x**2*(1 - x)*y**2*x**2 <= sqrt(x*y), given y > 0"),
        ("log₂n > 1.e-3", ["n > 1"], "log2(n) > 0.001, given n > 1"),
        (r"\log(1+x) \le x \quad -1 < x", [], "log(1 + x) <= x, given -1 < x"),
        (r"$\log(1+x) \le x$ $-1 < x$", [], "log(1 + x) <= x, given -1 < x"),
        (r"x \le y \\ \quad - z", [], "x <= y - z"),
        (r"n\left(1+x\right) \ge n2^n", [], "n*(1 + x) >= n*2**n"),
        ("0 < x ∧ x < y ⇒ y > 0", [], "0 < x and x < y => y > 0"),
        ("x¹ᐟ² >= 0", [], "x**(1/2) >= 0"),
        ("cost > c (1 + sinx)", ["x > 0"], "cost > c*(1 + sin(x)), given x > 0"),
        ("lr^2 < x2^2", ["0 < lr < 1"], "lr**2 < x2**2, given 0 < lr < 1"),
        (r"\sum_{t=1}^{T} \frac{1}{\sqrt{t}} + 1 > 0", [], "sum(1/sqrt(t), t, 1, T) + 1 > 0, given T integer"),
        (r"\left(\sum\limits_{k=0}^\infty x^k\right)^2 > 0", [], "sum(x**k, k, 0, inf)**2 > 0"),
        (
            r"2\prod_{1 \le i \le n} (1-x)i < \sum_{k \ge 1} k",
            [],
            "2*prod((1 - x)*i, i, 1, n) < sum(k, k, 1, inf), given n integer",
        ),
        ("Σ_{i=1}^n i < Sum(j, (j, 1, oo))", [], "sum(i, i, 1, n) < sum(j, j, 1, inf), given n integer"),
        (r"\Phi(x) < \Gamma(x) \sin^2 x + pi^2", [], "Phi(x) < gamma(x)*sin(x)**2 + pi**2"),
        ("gamma*(1 - gamma) < sum + Phi", [], "gamma*(1 - gamma) < sum + Phi"),
        (r"\gamma(1 - \gamma) < \Gamma(x)", [], "γ*(1 - γ) < gamma(x)"),
        ("x!=0", ["n!=1", "x!=y", "x!=1/2"], "x != 0, given n != 1 and x != y and x != 1/2"),
        ("n≠2^n and n != 2^n", [], "n != 2**n and n != 2**n"),
        ("sum(1, i, 1, x) >= x", ["x integer"], "sum(1, i, 1, x) >= x, given x integer"),
        ("sum(1, i, 1, floor(x)) <= x", ["x real"], "sum(1, i, 1, floor(x)) <= x"),
        ("for all n: sum(1, i, 1, n) >= n", [], "sum(1, i, 1, n) >= n, given n integer"),
        (r"-\sum_{i=1}^3 i / n < 0", [], "-sum(i/n, i, 1, 3) < 0"),
        (r"\prod_{i=1}^3 (i/n) > 0", [], "prod(i/n, i, 1, 3) > 0"),
        (r"\prod_{i=1}^3 i / \prod_{i=1}^2 i > 0", [], "prod(i, i, 1, 3)/prod(i, i, 1, 2) > 0"),
        ("log(x) >= 1", ["e <= x"], "log(x) >= 1, given E <= x"),
        ("log(x)/x <= 1/e", ["x >= e"], "log(x)/x <= 1/E, given x >= E"),
        ("x^x >= 1/e", ["1/e <= x <= 1"], "x**x >= 1/E, given 1/E <= x <= 1"),
        ("m >= e", ["m >= log(e/d)"], "m >= E, given m >= log(E/d)"),
        ("𝑥 + 𝜀 > µ", ["x > 0", "ε > μ"], "x + ε > μ, given x > 0 and ε > μ"),
        (r"\epsilon < \ln \ell", ["ε < 0", "ℓ > 1"], "ε < log(l), given ε < 0 and l > 1"),
        ("|x - E| < max_iter*Σ_1 + d/(d*x)", [], "abs(x - E) < max_iter*Σ_1 + d/(d*x)"),
        ("a > 0", ["a >= 1 and a integer"], "a > 0, given a >= 1 and a integer"),
        (r"n_\text{tr}^2 \le n_{\mathrm{tr}} L_\mathcal{D}", [], "n_tr**2 <= n_tr*L_mathcalD"),
        ("2*-x < y * -1 + x**-2 + ln (2)", [], "2*(-x) < y*(-1) + x**(-2) + log(2)"),
        (r"{\displaystyle e^{x}\geq 1+x.}", [], "E**x >= 1 + x"),
        (r"\begin{align*} x &\le y \\ &\le z. \label{eq:a} \end{align*}", [], "x <= y <= z"),
        (r"\[ \tanh x \le x \,, \qquad x \ge 0 \,. \]", [], "tanh(x) <= x, given x >= 0"),
        (r"For any $a, b \geq 0$, we have $a b \ge 0$.", [], "a*b >= 0, given a >= 0 and b >= 0"),
        (r"Let $x > 0$. Then we have $\ln x / x \le 1$.", [], "log(x)/x <= 1, given x > 0"),
        (r"Prove that $x^2 \ge x, \text{ valid for } x \ge 1$.", [], "x**2 >= x, given x >= 1"),
        ("x^n > 0 for every integer n ≥ 0 and every real x > 0", [], "x**n > 0, given n >= 0 and x > 0 and n integer"),
        ("sum(1, i, 1, m) > 0", ["m = ceil(n/2)"], "sum(1, i, 1, m) > 0, given m == ceil(n/2) and m integer"),
        ("For all x and all t > 0, t x^2 >= 0", [], "t*x**2 >= 0, given t > 0"),
        ("x y > 0 for positive x and all y", [], "x*y > 0, given x > 0"),
        ("For every integer n and every p in (0, 1], n p < 1", [], "n*p < 1, given 0 < p <= 1 and n integer"),
        ("m n > 0 for integers m, n >= 1", [], "m*n > 0, given m >= 1 and n >= 1 and m integer and n integer"),
        ("SX <= X", ["SX^2 = X", "SX > 1"], "SX <= X, given SX**2 == X and SX > 1"),
        ("5e-3 < 1e-1", [], "0.005 < 0.1"),
        ("k^2 >= k for all integers 0 <= k <= 10", [], "k**2 >= k, given 0 <= k <= 10 and k integer"),
        ("k < 2^n for integers 1 <= k <= n", [], "k < 2**n, given 1 <= k <= n and k integer and n integer"),
        ("n^2 >= n for integers -5 <= n <= 5", [], "n**2 >= n, given -5 <= n <= 5 and n integer"),
        (r"{\displaystyle e^{x}\geq 1{\text{ for }}x>0}", [], "E**x >= 1, given x > 0"),
        (r"{\displaystyle e^{x}\geq 1} for {\displaystyle x>0}.", [], "E**x >= 1, given x > 0"),
        (r"2{\textstyle \sum_{i=1}^n i+1} > 0", [], "2*(sum(i, i, 1, n) + 1) > 0, given n integer"),
        (r"\sum_{k=0}^{2n+1} k \ge 0", [], "sum(k, k, 0, 2*n + 1) >= 0, given n integer"),
        (r"{x \over 1+x} < 1", [r"x \in \mathbb{R}_{>0}"], "x/(1 + x) < 1, given x > 0"),
        ("n^2 > 0", ["n ∈ ℕ⁺"], "n**2 > 0, given n > 0 and n integer"),
        ("t > 0", ["t in [T]"], "t > 0, given t >= 1 and t <= T and T integer and t integer"),
        ("t > 0", [r"t \in \{2, 3, \dots\}"], "t > 0, given t >= 2 and t integer"),
        (r"\begin{align} x^2 &\ge 0 \\ x &\ge 1 \end{align}", [], "x**2 >= 0 and x >= 1"),
        ("For a > 0, a <= b, x in (0, 1), x b > 0", [], "x*b > 0, given a > 0 and a <= b and 0 < x < 1"),
        (r"\begin{align} x^2 &\ge 0, \\ x &\ge 1. \end{align}", [], "x**2 >= 0 and x >= 1"),
        (r"\begin{align} x &< x+1 \\ &< 3 \text{ for } x < 1 \end{align}", [], "x < x + 1 < 3, given x < 1"),
        ("Let x > 0. Show that log x < x.", [], "log(x) < x, given x > 0"),
        ("x^2 < x", ["x in ]0, 1["], "x**2 < x, given 0 < x < 1"),
        ("x^2 >= x, x <= 0 or x >= 1", [], "x**2 >= x, given (x <= 0 or x >= 1)"),
        ("Let a, b be non-negative reals. Show that a b >= 0.", [], "a*b >= 0, given a >= 0 and b >= 0"),
    ],
)
def test_the_one_natural_reading(claim, assume, read_as):
    assert [reading.text for reading in readings(claim, assume)] == [read_as]


@pytest.mark.parametrize(
    ("claim", "assume", "both"),
    [
        ("2^2n <= 4n", ["n >= 1"], ["2**2*n", "2**(2*n)"]),
        ("x^2 > 0", ["x ∈ ℝ₊"], ["x > 0", "x >= 0"]),
        ("m >= x + 1 for integers m > x", [], ["m integer", "x integer"]),
        ("√2x >= √x", ["x >= 0"], ["sqrt(2)*x", "sqrt(2*x)"]),
        ("√x^2 >= 0", [], ["sqrt(x)**2", "sqrt(x**2)"]),
        ("2e+1 > 7", [], ["20 > 7", "2*E + 1"]),
        ("3e-2 < 1", ["e > 1"], ["0.03", "3*e - 2"]),
        ("p*q < 1", ["0 < p, q < 1"], ["0 < p and q < 1", "0 < p < 1 and 0 < q < 1"]),
        ("1/2x <= 1", ["x >= 1"], ["1/2*x", "1/(2*x)"]),
        ("x^1/2 >= 1", ["x >= 1"], ["x**1/2", "x**(1/2)"]),
        ("e^-x/2 <= 1/2", ["x >= 0"], ["E**(-x)/2", "E**(-x/2)"]),
        ("log n/2 >= 0", ["n >= 1"], ["log(n)/2", "log(n/2)"]),
        ("x + y >= 2", ["x > 0", "y > 0", "xy = 1"], ["x*y == 1", "xy == 1"]),
        ("a^2 <= a*b + b^2, a^2 <= b^2/4", [], ["b**2 and a**2", "given a**2 <= b**2/4"]),
        ("x^2 > 4, x > 3", ["x > 2"], ["and x > 3, given", "given x > 2 and x > 3"]),
        ("ax^2 + 1 > 0", ["x > 0"], ["a*x**2", "ax**2"]),
        ("e^x >= 1 + x for all x, and e^x >= 1 + 2x", [], ["given E**x", "and E**x"]),
        (r"\ln(1+1/n)^n \le 0.7", ["n >= 1"], ["log(1 + 1/n)**n", "log((1 + 1/n)**n)"]),
        ("x >= 1 for integer n, x > 0", [], ["x integer", "x > 0"]),
        ("[n/2] + [n/2] = n", [], ["n/2", "floor(n/2)"]),
        ("nε² ≥ 1 for nε ≥ 1, 0 < ε < 1", [], ["n*ε**2", "nε**2"]),
        ("nT^2 >= 1", ["nT >= 1", "0 < T < 1"], ["n*T**2", "nT**2"]),
        ("neps^2 >= 1", ["neps >= 1", "0 < eps < 1"], ["n*eps**2", "neps**2"]),
        ("e^-x²/2 <= 1/2", [], ["E**(-x**2)/2", "E**(-x**2/2)"]),
        ("e^x^2/2 >= cosh(x)", [], ["E**(x**2)/2", "E**(x**2/2)"]),
        ("e^-(x-1)²/2 <= 1/2", [], ["**2)/2", "**2/2)"]),
        (r"err \ge 0", [], ["E*r*r", "err >= 0"]),
        ("log(1+x) <= x\n-1 < x", [], ["given -1 < x", "x - 1 < x"]),
        ("cost <= 1", ["t > 0"], ["cos(t)", "cost"]),
        ("n2^n >= n", ["n >= 1"], ["n*2**n", "n2**n"]),
        (r"\prod_{i=1}^{3} i / \prod_{j=1}^{2} j \le 1", [], ["prod(i/prod(", "3)/prod("]),
        (r"\prod_{i=1}^3 (1+1/i) / 4 = 1", [], ["/4, i", "3)/4"]),
        (r"\prod_{i=1}^2 (1-p) \cdot p \le p^2", ["0 < p < 1"], ["*p, i", "2)*p"]),
        (r"\prod_{i=1}^3 i \frac12 \le 1", [], ["(1/2), i", "3)*(1/2)"]),
        (r"1 / \sum_{i=1}^3 i / 6 = 1", [], ["i/6, i", "3)/6"]),
        (r"\sum_{i=1}^3 i // 2 = 2", [], ["sum(floor(", "floor(sum("]),
        ("n^2 > 0", ["n in N"], ["n >= 0", "n >= 1"]),
        ("ln(1+1/n)^n <= 0.7", ["n >= 1"], ["log(1 + 1/n)**n", "log((1 + 1/n)**n)"]),
        (r"\sin(n+\frac12)x \le x", ["x > 0"], [")*x", "*x)"]),
        ("1 + e >= 1", ["|e| <= 1/n", "n > 0"], ["1 + e", "1 + E"]),
        ("1 + e >= 1", ["e <= 1/n", "n > 0"], ["1 + e", "1 + E"]),
        ("1 + e >= 1", ["e <= b"], ["1 + e", "1 + E"]),
        ("log(1 + e) >= 0", ["b >= e"], ["1 + e", "1 + E"]),
        ("x*e >= 0", ["x >= 0", "e = x - y"], ["x*e", "x*E"]),
        ("p + e >= p", ["p + e < 1"], ["p + e", "p + E"]),
        ("x > 2", ["x >= e", "e >= y"], ["x >= e", "x >= E"]),
        ("Pi*x >= 0", ["x >= 0", "Pi <= y"], ["Pi*x", "pi*x"]),
        (r"\sin(2n)x \le x", ["x > 0", "n >= 1"], [")*x", "*x)"]),
        ("cosh(n/2)x >= x", ["x > 0", "n >= 1"], [")*x", "*x)"]),
        ("ln(2n)ⁿ <= 1", ["n = 1.3"], ["log(2*n)**n", "log((2*n)**n)"]),
        ("log(n-1)! <= n", ["2 <= n <= 20"], ["factorial(log(", "log(factorial("]),
        (r"\log [x(1-x)]^2 \ge 0", ["0 < x < 1"], ["))**2 >=", "**2) >="]),
        (r"\log{x}^2 = 2\log x", ["x > 0"], ["log(x)**2", "log(x**2)"]),
        ("T^2/3 >= T", ["T >= 3"], ["T**2/3", "T**(2/3)"]),
        (r"\sin \pi / 6 < 1/2", [], ["sin(pi)/6", "sin(pi/6)"]),
        (r"\log{2} / \delta \ge 5", [r"0 < \delta < 0.1"], ["log(2)/δ", "log(2/δ)"]),
        ("For any positive integer n and p in [0,1], n p <= 1", [], ["p integer", "0 <= p <= 1 and n integer"]),
        ("n x >= 1 for all positive integers n, x > 0", [], ["x integer", "x > 0 and n integer"]),
        ("For all x and t > 0, t x > 0", [], ["x > 0 and t > 0", "given t > 0"]),
        ("x*n >= 1", ["0 < x <= n integer"], ["x integer", "n integer"]),
        ("√(2n)! <= 2n", ["n = 2", "n integer"], ["factorial(sqrt(", "sqrt(factorial("]),
    ],
)
def test_readings_that_disagree_are_both_shown(claim, assume, both):
    with pytest.raises(InputError, match="two ways") as refusal:
        prove(claim, assume, seconds=60)
    assert all(reading in line for reading, line in zip(both, str(refusal.value).splitlines()[1:], strict=True))


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (r"\epsilon \le \varepsilon", "two forms"),
        ("ℓ = l", "two forms"),
        ("Let n >= 1. m >= 1. Then n >= m.", "expected"),
        ("sum(pi*log(1/pi), i, 1, n) <= 0", "pi seems to vary"),
        ("sigmoid(-z) <= 1(z <= 0)", "no indicators"),
        ("log(1+x) >= x/2, x >= 0, log(1+x) <= x, 0 <= x <= 1", "its own range"),
        ("log(1+x) >= x/2 for x >= 0, log(1+x) <= x, 0 <= x <= 1", "its own range"),
        (r"e^x \le 1 + x + x^2 \quad (x \le 2), \qquad e^x \ge 1 + x \quad (x \le 1)", "its own range"),
        (r"\begin{align} e^x &\le 1+2x \text{ for } 0 \le x \le 1 \\ &\le 1+x \end{align}", "one row or for all"),
        (r"\begin{align} e^x &\ge 1 \\ \log x &< x \quad \text{for } x > 0 \end{align}", "one row or for all"),
        ("e^x >= 1; log x < x for x > 0", "one row or for all"),
        ("e^x >= 1 + x/2. For x >= 0, log(1+x) <= x.", "expected"),
        ("exp(x) - 1 - x >= 0 (strictly)", "a remark"),
        (r"x^2 \ge 0 \text{ (AM-GM) for } x > 0", "a remark"),
        ("2. e^x >= 1 + 2x", "a remark"),
        ("(ii) x^2 >= 0", "a remark"),
        (r"x \le 2 \quad [3]", "a remark"),
        ("2^k > k for 0 <= k <= n, integers", "expected"),
        (r"e x ≥ 1 + x {\displaystyle e^{x}\geq 1+x}", "expected"),
        ("np.max(x, 0) >= 0", "an axis"),
        ("For x > 0, ln x <= x - 2, e^x >= 1 + x", "two ways"),
        ("For x > 0, sqrt x <= x, x^2 > 0, e^x >= 1 + x", "two ways"),
        ("log x >= x - 1 for x > 0, with equality when x = 1", "'equality' is no variable"),
        ("x^2 >= x, for example if x > 1", "'example' is no variable"),
        ("Let E = a - b. Then E + a >= b.", "E, which is a constant"),
        ("E >= 1 for E <= b", "E, which is a constant"),
        (r"\pi(1-\pi) \le 1/4, \pi \in [0,1]", "pi, which is a constant"),
        ("Φ⁻¹(1 - d) >= 0", "no inverse"),
        (r"t > 0, t \in \{1, 3, \dots, T\}", "run of whole numbers"),
        ("{x+y} = {x}+{y}", "fractional part"),
        (sympy.Ge(sympy.Symbol("z", complex=True) ** 2, 0), "complex=True"),
    ],
)
def test_what_would_be_proved_of_something_else_is_refused(claim, cause):
    with pytest.raises(InputError, match=cause):
        prove(claim)


def test_a_function_that_is_bounded_is_still_no_factor():
    with pytest.raises(InputError, match="not a function"):
        prove("f(x+1) >= f(x-1)", "f > 0")


def test_a_factorial_of_a_real_is_pointed_out():
    assert "assume 'n integer'" in prove("n! >= 1", "n >= 0", seconds=60).reason
    assert not prove("n! >= 2", "n >= 0", integer="n", seconds=60).reason


def test_readings_that_agree_need_no_choice():
    assert prove("exp(x) >= 1 + x, x^2 >= 0", seconds=60).verdict == "proved"
    assert prove("1/2x < 0", "x > 0", seconds=60).verdict == "refuted"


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
