from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.errors import InputError
from pacproof.prover.claims.reading import MAX_ASSUMPTIONS, read
from pacproof.prover.claims.terms import Variable, variables
from pacproof.prover.claims.text import MAX_DEPTH, MAX_LENGTH, parse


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
        ("sin(x) < 1", 1, "sin is not a function"),
        ("log x < 1", 1, "in brackets"),
        ("x > 0 for all x", 7, "expected an operator"),
        ("1/2x < 1", 4, "two ways"),
        ("exp(x, y) > 0", 1, "takes 1 argument, not 2"),
        ("x < oo", 5, "not a real number"),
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
        ("E > 2", ["E > 0"], [], "bounds E"),
        ("x > 0", ["x >"], [], "in the assumption 'x >', column 4"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_their_cause(claim, assume, integer, cause):
    with pytest.raises(InputError, match=cause):
        read(claim, assume, integer)


def test_e_is_the_constant_only_where_a_variable_would_make_no_sense():
    assert variables(read("e^x > 0")[1]) == [Variable("x")]
    assert Variable("e") in variables(read("e^x > 0", "e > 0")[1])
    assert Variable("e") in variables(read("e^2 > 0")[1])


PIECES = [*"()[]|+-*/^<>=,.!' 019xeE≤√²¬", "**", "log(", "max(", "and", "or", "=>", "1e5", "\n", "\0", "\ud800"]


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=12))
def test_any_text_is_read_or_refused_at_a_column(text):
    with suppress(InputError):
        assert parse(text) == parse(f" {text} ")
        return
    with pytest.raises(InputError, match=r"^column \d+: "):
        parse(text)
