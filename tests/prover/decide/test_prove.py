"""Each method proves a claim, and the claim's false twin is refuted at a point that mpmath confirms."""

import json
import re
from fractions import Fraction
from pathlib import Path

import cvc5
import pytest
import sympy

from pacproof.errors import InputError
from pacproof.prover.decide import prove
from pacproof.prover.decide.kernel import solvers

KL = "p*log(p/q) + (1-p)*log((1-p)/(1-q))"
COINS = "0 < p < 1, 0 < q < 1"
POSITIVE = "a > 0, b > 0, c > 0"

# The claim and its assumptions, then the value of ? that makes it true and the one that makes it false.
TWINS = {
    "exact logs": ("log(12) ? log(3) + 2*log(2)", "", "<=", "<"),
    "beyond doubles": ("(1 + 10^-30)^(10^30) ? E", "", "<", ">="),
    "polynomial": ("(a + b + c)^2 <= ?*(a^2 + b^2 + c^2)", "", "3", "2.9999"),
    "roots": ("x <= ?*a + b^2", "a >= 0, b >= 0, x >= 0, x <= a + b*sqrt(x)", "2", "1.999"),
    "logs of both sides": ("k*exp(-n*t^2/2) <= d", "k >= 1, t > 0, 0 < d < 1, n >= ?*log(k/d)/t^2", "2", "1.999"),
    "derivatives": ("log(1+x) <= x - x^2/2 + ?*x^3", "x >= 0", "1/3", "0.3333"),
    "irrational touch": ("log(x)^2 ? 4*x/E^2", "x >= 1", "<=", "<"),
    "boxes": ("exp(x) <= x + exp(?*x^2)", "", "0.5575", "0.5574"),
    "limit at infinity": ("(1 + 1/x)^(x + ?) >= E", "x > 0", "1/2", "0.4999"),
    "singular ends": ("-p*log(p) - (1-p)*log(1-p) >= ?*p*(1-p)", "0 < p < 1", "4*log(2)", "2.7726"),
    "concavity": ("exp(s*x) <= 1 + (exp(s) - 1)*x", "0 <= x <= ?", "1", "1.0001"),
    "two variables": (f"{KL} >= ?*(p-q)^2/p", "0 < q <= p < 1", "1/2", "0.51"),
    "beside a tie": (f"{KL} >= ?*(p-q)^2", COINS, "2", "2.00001"),
    "tight on a line": (f"{KL} ? 0", COINS, ">=", ">"),
    "hoeffding": ("p*exp(s*(1-p)) + (1-p)*exp(-s*p) <= exp(s^2/?)", "0 <= p <= 1", "8", "8.001"),
    "change of variable": ("exp(a*x) <= 1 + a*x + (a*x)^2", "a > 0, a*x <= ?", "1.79", "1.7933"),
    "implicit bound": ("x >= a*log(x)", "a > 0, x > 0, x >= ?*a*log(a)", "2", "1.5"),
    "a base of 0": ("(1 + x)^r >= 1 + r*x", "x >= -1, r >= ?", "1", "0.999"),
    "max": ("min(1, x)*? <= log(1 + x)", "x >= 0", "log(2)", "0.6932"),
    "small integers": ("2^n >= n^2", "n >= ?", "4", "2"),
    "powers of two": ("2^ceil(log2(n)) <= 2*n - ?", "n >= 2", "2", "3"),
    "remainders": ("floor(n/2)*ceil(n/2) ? n^2/4", "n >= 1", "<=", "<"),
    "parity": ("x^n <= 1", "? <= x <= 1, n >= 0", "-1", "-1.001"),
    "term by term": ("(1 - 1/x)^x + 2^-x <= 1/2", "x >= ?", "2", "1.9"),
    "floor": ("floor(x) >= x/?", "x >= 1", "2", "1.9999"),
    "factorial": ("n! <= ?*sqrt(n)*(n/E)^n", "n >= 1", "E", "2.718"),
    "far out": ("log(log(x)) <= 12 + ?*log(x)", "x >= 3", "1e-5", "0"),
    "disjunction": ("x < ? or exp(x) >= 2", "", "log(2)", "0.693"),
    "whole powers": ("m + ? <= 2^n", "m < 2^n, n >= 0", "1", "2"),
    "induction by ratios": ("binomial(n, k) >= ?", "0 <= k <= n", "1", "2"),
    "a late base": ("n! > 2^n", "n >= ?", "4", "3"),
    "a peak": ("binomial(2*n, k) <= binomial(2*n, n + ?)", "0 <= k <= 2*n, n >= 1", "0", "1"),
    "induction by differences": ("sum(1/sqrt(t), t, 1, n) <= 2*sqrt(n) - ?", "n >= 1", "1", "1.01"),
    "an integral": ("sum(1/i, i, n + 1, 2*n) < ?", "n >= 1", "log(2)", "0.69"),
    "a closed form": ("sum(i^3, i, ?, n) == sum(i, i, 1, n)^2", "n >= 0", "1", "2"),
    "bases of 0": ("(w*a + (1 - w)*b)^p <= w*a^p + (1 - w)*b^p", "a >= 0, b >= 0, 0 <= w <= 1, p >= ?", "1", "0.9"),
    "equal terms": ("sum(1/n, i, ?, n) == 1", "n >= 1", "1", "0"),
    "a series": ("sum(1/i^3, i, 1, inf) <= ?", "", "1.21", "1.19"),
    "a known series": ("sum(x^i, i, 0, inf) >= ?", "-1/2 <= x < 1", "2/3", "0.7"),
    "Sauer": ("sum(binomial(n, i), i, 0, k) <= (?*n/k)^k", "1 <= k <= n", "E", "2"),
    "a product": ("prod(1 - i/n, i, 1, k - 1) <= exp(-k*(k - 1)/(?*n))", "1 <= k <= n", "2", "1.9"),
    "Gautschi": ("gamma(x + 1) <= (x + ?)^(1 - s)*gamma(x + s)", "x > 0, 0 < s < 1", "1", "1/2"),
    "Mills": ("1 - Phi(x) >= x/(? + x^2)*exp(-x^2/2)/sqrt(2*pi)", "x > 0", "1", "0.9"),
    "Lambert": ("lambertw(x) >= log(x) - log(log(x))", "x >= ?", "E", "2.7"),
    "Huygens": ("2*sin(x) + tan(x) > ?*x", "0 < x < pi/2", "3", "3.001"),
    "the circle": ("sin(x) + cos(x) <= ?", "", "sqrt(2)", "1.414"),
    "symmetry": ("(a*b + b*c + c*a)*(1/(a+b)^2 + 1/(b+c)^2 + 1/(c+a)^2) >= ?", "a > 0, b > 0, c > 0", "9/4", "2.26"),
    "Jensen": ("a/sqrt(a + 2*b) + b/sqrt(b + 2*c) + c/sqrt(c + 2*a) >= ?*sqrt(a + b + c)", POSITIVE, "1", "1.001"),
    "a surd": ("a*b*(a^2 - b^2) <= ?*sqrt(2)*(a^2 + b^2)^2", "", "0.177", "0.176"),
    "the diagonal": ("a*log(a) + b*log(b) + c*log(c) >= ?", f"{POSITIVE}, a + b + c == 2", "2*log(2/3)", "-0.81093"),
    "Taylor": ("abs(cos(x) - sum((-1)^i*x^(2*i)/(2*i)!, i, 0, n)) <= ?*x^(2*n + 2)/(2*n + 2)!", "n >= 0", "1", "0.99"),
    "Taylor's series": ("sum(x^i/i, i, 2, inf) <= ?*x^2/(1 - x)", "0 <= x < 1", "1/2", "0.4"),
    "nearly a known series": ("sum(binomial(n, i)/(i + 1), i, 0, n) <= ?*2^n", "n >= 0", "1", "0.9"),
    "a bell": ("sum(exp(-i^2/8), i, 1, n) <= ?", "n >= 0", "sqrt(2*pi)", "2"),
    "a power as a limit": ("sum(1/i, i, 1, 3^n) <= 1 + ?*n", "n >= 0", "log(3)", "0.8"),
    "a ratio of factorials": ("x! < (x + s)!", "x >= ?, s > 0", "1", "0.4"),
    "a slope beside a factorial": ("exp(x) >= ? + x^n/n!", "x > 0, n >= 1", "1", "1.01"),
    "a buried root": ("x <= y + log(1 + y + sqrt(?*y))", "x > 0, y == x - log(1 + x)", "2", "1.9"),
    "equation": ("a*b <= a^p/p + b^q/q", "a > 0, b > 0, p > 1, q > 1, 1/p + 1/q = ?", "1", "0.999"),
}


def decided(name, value):
    claim, assume = (text.replace("?", value) for text in TWINS[name][:2])
    integer = set(re.findall(r"\b[kmn]\b", claim)) if name != "logs of both sides" else []
    return prove(claim, [assume] if assume else [], integer=integer, seconds=60), claim, assume


@pytest.mark.parametrize("name", TWINS)
def test_a_true_claim_is_proved_and_cvc5_agrees_with_z3(name):
    decision, _, _ = decided(name, TWINS[name][2])
    assert decision.verdict == "proved", decision.reason
    assert decision.steps
    for script in decision.obligations:
        solver = cvc5.Solver(cvc5.TermManager())
        solver.setOption("rlimit", "200000")
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, name)
        answers = []
        while not (command := parser.nextCommand()).isNull():
            answers.append(command.invoke(solver, parser.getSymbolManager()))
        assert answers[-1].startswith(("unsat", "unknown"))


@pytest.mark.parametrize("name", TWINS)
def test_its_false_twin_is_refuted_at_a_true_counterexample(name, holds):
    decision, claim, assume = decided(name, TWINS[name][3])
    assert decision.verdict == "refuted", decision.reason
    assert holds(claim, decision.witness) is False
    assert not assume or holds(assume, decision.witness)


@pytest.mark.parametrize(
    ("claim", "assume", "witness"),
    [
        ("x*(1-x)^2 < 4/27", "0 <= x <= 1", Fraction(1, 3)),
        ("log(x) < x/E", "x > 0", sympy.E),
        ("x^2 != 2", "x > 0", sympy.sqrt(2)),
        ("x < 3", "x > 0", 3),
        ("log(x) <= 100", "x > 1", 10**44),
    ],
)
def test_a_witness_is_exact_and_simple(claim, assume, witness):
    assert prove(claim, assume, seconds=60).witness == {"x": witness}


@pytest.mark.parametrize(
    ("claim", "assume", "reason"),
    [
        ("x/x == 1", [], "1/x is undefined at x = 0"),
        ("0/x == 0", [], "undefined at x = 0"),
        ("exp(log(x)) == x", [], "log(x) is undefined"),
        ("sqrt(x)^2 == x", [], "sqrt(x) is undefined at x = -1"),
        ("y*log(x) <= 0", ["0 <= x <= y <= 1"], "log(x) is undefined at x = 0"),
        ("x*log(x)/x <= x", ["x >= 0"], "1/x is undefined at x = 0"),
        ("x*log(x/y) >= x - y", ["x >= 0", "y >= 0"], "1/y is undefined"),
        ("binomial(x, y) >= 0", ["x >= 0", "y >= 0"], "binomial(x, y) is undefined"),
        ("tan(x)^2 >= 0", [], "undefined"),
        ("lambertw(x) >= -1", [], "lambertw(x) is undefined"),
        ("sum(1/i, i, 1, n/2) >= 0", ["n >= 1"], "limits must be whole"),
        ("sum(i/i, i, 0, n) >= 0", ["n >= 1, n integer"], "1/i is undefined at i = 0"),
        ("sum(0/i, i, 0, n) >= 0 or sum(0/i^2, i, 0, n) >= 0", ["n >= 1, n integer"], "undefined"),
        ("sum(1/i, i, 1, inf) >= 0", [], "may not converge"),
        ("sum(x^i, i, 0, inf) >= 0", ["0 <= x <= 1"], "may not converge"),
        ("0*sum((-1)^i, i, 0, inf) == 0", [], "may not converge"),
        ("x^y >= 0", ["x >= 0"], "undefined"),
        ("(-8)^(1/3) < 0", [], "undefined"),
        ("log(log(6) - log(2) - log(3)) < 1", [], "undefined"),
        ("x > 1", ["log(x) > 0"], "log(x) is undefined"),
        ("x > 5", ["x > 1", "x < 0"], "contradict"),
        ("y > 5", ["exp(x) < x"], "contradict"),
        ("x > 5", ["x > 0", "log(1 + x) < x - x^2/2"], "contradict"),
    ],
)
def test_undefined_terms_and_contradictions_are_reported_and_never_proved(claim, assume, reason):
    decision = prove(claim, assume, seconds=60)
    assert decision.verdict == "unknown"
    assert reason in decision.reason


@pytest.mark.parametrize(
    ("claim", "assume", "verdict", "note"),
    [
        ("x*log(x) >= x - 1", "x >= 0", "proved", "x*log(x) is 0"),
        ("x*log(x) >= x - 1", "x > 0", "proved", ""),
        ("x*log2(1/x) > 0", "0 <= x < 1", "refuted", "x*log(x) is 0"),
        ("x*log(x) > 0", "x > 0", "refuted", ""),
        ("kl(p, q) >= 0", "0 <= p <= 1, 0 < q < 1", "proved", "x*log(x) is 0"),
        ("p > 0", "0 <= p < 1, h == p*log(p)", "refuted", "x*log(x) is 0"),
        ("binomial(n, k) <= binomial(n + 1, k)", "n >= 0, k >= 0, n, k integer", "proved", "binomial(n, k) is 0"),
        ("binomial(n, k) >= 1", "n >= 0, k >= 0, n, k integer", "refuted", "binomial(n, k) is 0"),
        ("q > 1", "p > 1, 1/p + 1/q == 1", "proved", "equation"),
    ],
)
def test_a_verdict_names_the_convention_that_it_needs(claim, assume, verdict, note):
    decision = prove(claim, assume, seconds=60)
    assert decision.verdict == verdict
    assert note in decision.reason and bool(note) == bool(decision.reason)


def test_a_sum_over_no_index_is_0():
    assert prove("sum(1/i, i, 5, n) == 0 and prod(i, i, 5, n) == 1", "n <= 4", integer="n").verdict == "proved"
    assert prove("sum(1, i, 1, n) == n", integer="n", seconds=60).witness["n"] < 0


def test_a_sum_is_refuted_where_it_is_too_long_to_add_up():
    decision = prove("sum(1/i, i, 1, n) <= 20", "n >= 1", seconds=60)
    assert decision.verdict == "refuted"
    assert sympy.log(decision.witness["n"]) + sympy.EulerGamma > 20


def test_assumptions_may_define_each_other_in_any_order():
    assert prove("y > 0", ["y >= sqrt(log(x))", "x > 1"], seconds=60).verdict == "proved"


def test_an_integer_between_its_bounds_must_exist():
    assert prove("n > 7", "0 < n < 1", integer="n", seconds=60).verdict == "unknown"


def test_running_out_of_time_is_unknown():
    decision = prove(f"{KL} >= 2*(p-q)^2", COINS, seconds=1e-9)
    assert decision.verdict == "unknown"
    assert "ran out of time" in decision.reason
    with pytest.raises(InputError, match="time limit"):
        prove("1 > 0", seconds=float("nan"))


def test_the_prover_outlives_a_crash_of_z3():
    assert prove("a^2 + 3*b^2 >= 3*a*b", seconds=60).verdict == "proved"
    solvers._idle.server.process.kill()
    assert prove("a^2 + 3*b^2 >= 4*a*b", seconds=60).verdict == "refuted"
    assert prove("a^2 + 4*b^2 >= 3*a*b", seconds=60).verdict == "proved"


def test_steps_say_what_a_reader_must_check():
    assert prove("log(1+x) >= x - x^2/2", "x >= 0", seconds=60).steps == (
        "x**2/2 + log(1 + x) >= x  where x >= 0",
        "  - by its derivative in x, the difference of the sides is least at x = 0",
        "    at x = 0: 0 >= 0",
        "      - arithmetic",
        "    it rises with x: x + 1/(1 + x) >= 1  where x > 0",
        "      - the ranges of its terms and the signs of its factors",
    )


def test_textbook_claims_get_their_labels():
    lines = (Path(__file__).parents[3] / "benchmarks" / "claims.jsonl").read_text().splitlines()
    for claim in [claim for claim in map(json.loads, lines) if claim["id"].startswith("unseen")][::4]:
        decision = prove(claim["claim"], claim["assume"], integer=claim.get("integer", ()), seconds=60)
        assert decision.verdict == ("proved" if claim["true"] else "refuted"), claim
