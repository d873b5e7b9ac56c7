"""What is typeset must say what was checked."""

import math
from fractions import Fraction
from xml.etree import ElementTree

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import And, Implies, Or, Rational, Symbol, ceiling, exp, log, symbols

from pacproof.prover.building import term as inert
from pacproof.prover.terms import Binomial, ForAll, Ind, Independent, Mean, Pr, Total, quantity
from pacproof.report.html.formulas import formula as typeset
from pacproof.spec.setting import Phi, alpha1, err, i, k, r, w

x, y = symbols("x y", real=True)
SHAPES = {"mfrac": "(({})/({}))", "msup": "{}**({})", "msub": "{}_{}", "msqrt": "sqrt({})", "munderover": "{}[{}..{}]"}


def formula(term):
    return typeset(inert(term))


def read(element):
    """As a reader takes it: only a bar, a root or a script groups without brackets."""
    inside = [read(child) for child in element]
    if element.tag in SHAPES:
        return SHAPES[element.tag].format(*(["".join(inside)] if element.tag == "msqrt" else inside))
    return "*" if element.tag == "mspace" else (element.text or "") + "".join(inside)


def tree(term):
    return ElementTree.fromstring(f"<all>{formula(term)}</all>")


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (1 + alpha1, "1+α′"),
        (x - 1, "x−1"),
        (1234567 * x, "1\u202f234\u202f567*x"),
        ((2 + x) * Symbol("OPT") + y, "(2+x)*OPT+y"),
        (-x / (2 * y), "−((x)/(2*y))"),
        (3 * 2**x, "3⋅2**(x)"),
        (8 * Ind(x > 0), "8⋅𝟏[x>0]"),
        (sympy.gamma(x), "Γ(x)"),
        (Rational(9, 8) ** x, "(((9)/(8)))**(x)"),
        (ceiling(log(k)), "⌈ln(k)⌉"),
        (sympy.factorial(k + 1), "(1+k)!"),
        (Independent(x, 1, r), "x⫫ℱ_r∣ℱ_1"),
        (Symbol("lambda_1"), "λ_1"),
        (Symbol("total_error"), "total_error"),
        (Phi(r - 1), "Φ**((r−1))"),
        (err(r, i), "err_D_i(f**((r)))"),
        (Total(1 + i, i) * y, "y*∑[i=1..k](1+i)"),
        (Total(i, i) ** 2, "(∑[i=1..k]i)**(2)"),
        (Total(i, i) * Total(r, r, upto=r), "(∑[i=1..k]i)*∑[r=1..r]r"),
        (Pr(x > 0, r - 1), "Pr[x>0∣ℱ_r−1]"),
        (Mean(x * Ind(y > 0)), "𝔼[x*𝟏[y>0]]"),
        (Binomial(x, k, y), "k*x∼Binomial(k,y)"),
        (And(x > 0, x <= 1), "0<x≤1"),
        (And(x >= 0, x > y, x <= 1), "x≥0∧y<x≤1"),
        (Or(And(x > 0, y > 0), x > 1), "x>1∨(x>0∧y>0)"),
        (Implies(Implies(x > 0, y > 0), x > 1), "(x>0⟹y>0)⟹x>1"),
        (Implies(ForAll(i > x, i), y > 0), "(∀i,i>x)⟹y>0"),
        (~ForAll(r > x, r, upto=r), "¬(∀r≤r,r>x)"),
    ],
    ids=str,
)
def test_reads_as(term, text):
    assert read(tree(term)) == text


def _grown(terms):
    pairs = st.tuples(terms, terms)
    exponents = st.sampled_from([-2, -1, 2, Rational(1, 2), Rational(-1, 2), Rational(2, 3), x, -y])
    return st.one_of(
        *(pairs.map(lambda pair, join=join: join(*pair)) for join in (sympy.Add, sympy.Mul, lambda a, b: a - b)),
        pairs.map(lambda pair: pair[0] / pair[1]),
        st.tuples(terms, exponents).map(lambda pair: pair[0] ** pair[1]),
        terms.map(lambda term: log(1 + term**2)),
        terms.map(lambda term: exp(-term)),
    )


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.recursive(st.sampled_from([x, y, *map(Rational, (2, -3, "1/3", "-5/2"))]), _grown, max_leaves=6))
def test_a_formula_read_back_has_the_value_of_its_term(term):
    value = term.evalf(subs={x: Fraction(7, 10), y: Fraction(13, 10)})
    assume(value.is_real and not term.has(sympy.I, sympy.Abs, sympy.zoo) and abs(value) < 1e9)
    text = read(tree(term)).replace("−", "-").replace("⋅", "*").replace("\u202f", "")
    names = {"x": 0.7, "y": 1.3, "e": math.e, "ln": sympy.log, "exp": sympy.exp, "sqrt": sympy.sqrt}
    assert complex(eval(text, names)) == pytest.approx(complex(value), rel=1e-6, abs=1e-9)


def test_a_long_formula_can_break_between_its_terms_and_not_inside_a_bracket():
    assert [read(piece) for piece in tree(1 + x <= y * (1 + x))] == ["1", "+x", "≤y*(1+x)"]


@pytest.mark.parametrize(
    "term",
    [
        Symbol("</math><script>alert(1)</script>"),
        quantity("<script>", i)(i),
        quantity("q", latex=r"\text{{<script>&lt;script&gt;}}"),
        quantity("q", latex=r"\href{{javascript:alert(1)}}{{q}}\style{{color:red}}{{q}}"),
    ],
)
def test_a_name_cannot_become_markup(term):
    assert all(each.tag[0] == "m" and not {"href", "style"} & set(each.attrib) for each in tree(term).findall(".//"))


@pytest.mark.parametrize("latex", ["w^{(", "{5}", r"\left( w", "w_1_2", "w"])
def test_latex_that_cannot_be_read_gives_way_to_the_name(latex):
    assert read(tree(quantity("weight", i, latex=latex)(i))) == "weight(i)"


@pytest.mark.parametrize(
    ("name", "shown"),
    [(quantity("S", latex="a+b"), "2(a+b)"), (quantity("S", latex="a^*"), "2a*"), (Symbol("1-p"), "2“1-p”")],
)
def test_a_name_that_reads_as_a_formula_is_kept_together(name, shown):
    assert "".join(tree(2 * name).itertext()) == shown


def test_an_index_lands_where_its_field_stands():
    (scripts,) = tree(w(r - 1, i)).iter("msubsup")
    assert [read(part) for part in scripts] == ["w", "i", "(r−1)"]
