"""Text is given its one natural reading, or each of them, or is refused."""

import pytest
import sympy

from pacproof.errors import InputError
from pacproof.prover.claims.reading import readings
from pacproof.prover.decide import prove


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
        (r"\sin{x}^2 \ge 0", [], ["sin(x)**2", "sin(x**2)"]),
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
        ("x_1^2 + 1 >= 2 x1", "one variable or two"),
        (r"e^{i\pi} > 0", "imaginary"),
        ("exp(-2*i*x) > 0", "imaginary"),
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
