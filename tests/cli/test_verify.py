"""`verify`, `plan` and `tighten`, as users call them."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/weighted_majority/proof.py"
STANDARD = ["-k", 8, "-d", 4, "--epsilon", 0.1, "--delta", 0.1, "--alpha", 0.5]
PRELUDE = "from sympy import *\nfrom pacproof.prover.language import *\nx = Symbol('x', real=True)\n"

on_the_paper = pytest.mark.xdist_group("paper")


@on_the_paper
def test_a_what_if_names_the_step_its_witness_and_what_falls(pacproof):
    outcome = pacproof("verify", "--set", "fasttest.samples=147", "--json")
    (failure,) = outcome.json["failures"]
    assert outcome.status == 1
    assert failure["step"].startswith("Lemma 2.1") and failure["falls"][-1] == "Theorem 2"
    assert 147 <= Fraction(failure["witness"]["n"]) * Fraction(failure["witness"]["ε′"]) < 147.3655
    assert failure["verdict"] == "refuted" and "may still be true" in outcome.out


@on_the_paper
@pytest.mark.slow
def test_the_errata_are_checked_and_their_page_is_current(pacproof, tmp_path):
    outcome = pacproof("verify", "--as-printed", "--json", "--markdown", tmp_path / "errata.md")
    errata = outcome.json["errata"]
    assert outcome.status == 1
    assert [sum(each["kind"] == kind for each in errata) for kind in ("false step", "gap")] == [15, 16]
    assert all(each["survives"] and each["evidence"] != "unknown" for each in errata)
    assert all(bool(each["witness"]) == (each["evidence"] == "counterexample") for each in errata)
    assert {each["id"] for each in errata if each["evidence"] == "read"} == {"T4.5", "T4.7", "T6.5", "T6.7"}
    assert (tmp_path / "errata.md").read_text("utf-8") == (ROOT / "docs/errata.md").read_text("utf-8")


@on_the_paper
@pytest.mark.slowest
def test_the_least_values_in_the_docs_are_those_that_tighten_finds():
    from pacproof.prover.proof import Proof
    from pacproof.prover.tightening import tighten
    from pacproof.spec.constants import CONSTANTS
    from pacproof.spec.paper import LEMMAS

    rows = re.findall(
        r"^\| `(\S+)` \| [^|]+ \| ([\d.]+) \| ([\d.]+) \|", (ROOT / "docs/constants.md").read_text("utf-8"), re.M
    )
    proof = Proof(LEMMAS)
    assert len(rows) > 10
    for name, proved, refuted in rows:
        found = tighten(proof, CONSTANTS[name])
        assert (name, Fraction(found.proved), Fraction(found.refuted)) == (name, Fraction(proved), Fraction(refuted))


@on_the_paper
def test_tighten_shows_exact_tails_too(pacproof):
    outcome = pacproof("tighten", "fasttest.samples", "--epsilon-prime", "0.1", "--json")
    assert outcome.status == 0
    assert (outcome.json["constants"][0]["proved"], outcome.json["exact_tails"][0]["least_size"]) == ("147.37", 762)


def test_tighten_works_on_a_users_proof(pacproof):
    (found,) = pacproof("tighten", "--proof", EXAMPLE, "--json").json["constants"]
    assert (found["proved"], found["refuted"]) == ("2.4095", "2.4094")  # 1/log2(4/3) is 2.40942


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        ("Lemma('L', given=[x > 0]).conclude(log(x) < x)", 0, "Proved"),
        ("def hidden():\n    Lemma('L', given=[x > 0]).conclude(x > 1)\nhidden()", 1, "witness"),
        ("Lemma('L', given=[x > 0])", 3, "concludes nothing"),
        ("Lemma('L', given=[x > 0, x < -1]).conclude(x > 5)", 3, "contradict"),
        ("Lemma('L', source='a book').conclude(x > 0)", 2, "nothing to check"),
        ("Lemma('M').conclude(exp(x) > x, Lemma('L', source='[my] book').conclude(exp(x) >= 1 + x))", 0, "[my] book"),
        ("Lemma('M').conclude(x > -1, Lemma('L', source='a book').conclude(x > 0))", 1, "witness"),
        ("", 2, "writes no Lemma"),
        ("1 / 0", 2, "line 4: ZeroDivisionError"),
        ("raise SystemExit(0)", 2, "SystemExit"),
        ("def broken(:", 2, "SyntaxError"),
        ("Lemma('L').step('x > 0')", 2, "not a formula"),
    ],
)
def test_a_users_file(pacproof, tmp_path, body, status, says):
    (file := tmp_path / "mine.py").write_text(PRELUDE + body)
    outcome = pacproof("verify", file)
    assert (outcome.status, "Traceback" in outcome.err) == (status, False)
    assert says in outcome.out + outcome.err


def test_what_a_proof_file_prints_stays_out_of_the_json(pacproof, tmp_path):
    (file := tmp_path / "mine.py").write_text(PRELUDE + "print('hello')\nLemma('L', given=[x > 1]).conclude(x > 0)")
    assert pacproof("verify", file, "--json").json["lemmas"][0]["verdict"] == "proved"


def test_obligations_are_exported(pacproof, tmp_path):
    assert pacproof("verify", EXAMPLE, "--smt", tmp_path / "all.smt2").status == 0
    assert (tmp_path / "all.smt2").read_text().count("(check-sat)") > 3


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["verify", "--set", "fasttest.sample=1"], "fasttest.samples"),
        (["verify", "missing.py"], "no proof file"),
        (["verify", "--as-printed", "--set", "r1.rounds=4"], "as it stands"),
        (["verify", "--smt", EXAMPLE], "left as it is"),
        (["plan", *STANDARD, "--save", EXAMPLE], "left as it is"),
        (["tighten", "r1.round"], "r1.rounds"),
        (["tighten", "test.samples", "--epsilon-prime", "2"], "between 0 and 1"),
        (["plan", "-k", 1, *STANDARD[2:]], "--algorithm R2"),
        (["plan", *STANDARD[:-1], 0.11], "α > 7ε/6"),
        (["plan", *STANDARD[:-1], "nan"], "not a finite number"),
    ],
)
def test_bad_input_names_its_cause(pacproof, arguments, says):
    outcome = pacproof(*arguments)
    assert outcome.status == 2 and says in outcome.err


def test_plan(pacproof):
    plans = pacproof("plan", *STANDARD, "--json").json["plans"]
    assert [(each["algorithm"], each["rounds"]) for each in plans[2:4]] == [("NR1", 1_426_498), ("NR2", 5_906_762)]
    assert [each["algorithm"] for each in pacproof("plan", *STANDARD[:-2], "--json").json["plans"]] == ["R1", "R2"]


@pytest.mark.xdist_group("tuning")
def test_a_tuned_plan_stands_beside_the_papers_and_is_saved(pacproof, tmp_path):
    outcome = pacproof("plan", *STANDARD, "--algorithm", "r2", "--schedule", "tuned", "--save", tmp_path / "plan.json")
    assert outcome.status == 0 and "paper" in outcome.out and "tuned" in outcome.out
    assert outcome.out.startswith("R2 draws") and "fewest" not in outcome.out  # there is no other to compare
    assert pacproof("verify", tmp_path / "plan.json").status == 0


def test_a_plan_that_the_proof_does_not_cover_says_so_and_is_not_saved(pacproof, tmp_path):
    arguments = ["plan", *STANDARD, "--algorithm", "R1", "--set", "test.samples=31"]
    outcome = pacproof(*arguments)
    assert outcome.status == 3 and "not covered by the proof" in outcome.out
    assert pacproof(*arguments, "--save", tmp_path / "plan.json").status == 2
    assert not list(tmp_path.iterdir())


@pytest.fixture
def on_file(pacproof, tmp_path):
    def run(body, *arguments):
        (file := tmp_path / "mine.py").write_text(PRELUDE + body)
        return pacproof(*(file if each == "FILE" else each for each in arguments or ("verify", "FILE")))

    return run


def test_every_report_gives_the_statement_at_the_constants_in_force(on_file, tmp_path):
    body = "Lemma('L', 'Thrice is at most twice.', given=[x > 0]).conclude(3*x <= Constant('c', 2)*x)"
    outcome = on_file(body, "verify", "FILE", "--set", "c=4", "--junit", tmp_path / "j", "--html", tmp_path / "h")
    assert outcome.status == 0 and "for    x real\n  given  x > 0\n  then   3*x <= 4*x" in outcome.out
    assert "3*x &lt;= 4*x" in (tmp_path / "j").read_text()
    assert "Thrice" not in outcome.out + (tmp_path / "h").read_text("utf-8")
    (lemma,) = on_file(body, "verify", "FILE", "--set", "c=4", "--json").json["lemmas"]
    assert [each["statement"] for each in lemma["hypotheses"] + lemma["conclusions"]] == ["x > 0", "3*x <= 4*x"]
    assert "3*x <= 3*x" in on_file(body, "tighten", "--proof", "FILE", "--set", "c=4").out


@pytest.mark.parametrize(("bound", "verdict"), [(1, "does not follow"), ("Rational(1, 2)", "refuted")])
def test_only_what_is_false_on_a_real_run_is_called_refuted(on_file, bound, verdict):
    body = f"X = quantity('X')\nLemma('L', given=[X <= 1]).conclude(Mean(X) <= {bound})"
    outcome = on_file(body, "verify", "FILE", "--json")
    assert (outcome.status, outcome.json["failures"][0]["verdict"]) == (1, verdict)
    assert outcome.json["headline"].startswith(verdict.capitalize())


def test_tighten_needs_the_whole_proof_to_stand(on_file):
    body = "Lemma('L', given=[x >= Constant('c', 8)]).conclude(x >= 4)\nLemma('M').conclude(x >= 1)"
    outcome = on_file(body, "tighten", "--proof", "FILE")
    assert outcome.status == 1 and "proved at" not in outcome.out


def test_a_cited_constant_cannot_be_moved(on_file):
    body = (
        "X = quantity('X')\ncited = Lemma('A', given=[X <= 8], source='a book').conclude(Mean(X) <= Constant('c', 8))\n"
        "Lemma('L', given=[X <= 8]).conclude(Mean(X) <= 9, cited)"
    )
    assert on_file(body).status == 0 and on_file(body, "verify", "FILE", "--set", "c=1").status == 3


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        ("Lemma('L', given=[x >= Constant('c', 8)]).conclude(x >= Constant('c', 4))", 2, "two constants are named c"),
        ("Lemma('L', given=[x > 0]).conclude(Symbol('x', positive=True) > -x)", 3, "two different things"),
        ("Lemma('L').conclude(define('x', x + 1) > x)", 3, "things are named x"),
        ("Lemma('L').conclude(define('F', x**2) < define('F', x**2 + 1))", 3, "things are named F"),
        ("Lemma('L').conclude(define('F', x**2) <= define('F', x**2))", 0, "Proved"),
        (
            "X = quantity('X')\nLemma('L', given=[X >= 0]).conclude(define('X', Min(X, 1)) <= 1)",
            3,
            "things are named X",
        ),
        (
            "t = Index('t', Symbol('T', integer=True, positive=True))\nw = quantity('w', t)\n"
            "Lemma('L', given=[w(t) <= 1]).conclude(w(t) * define('T', 1) <= 1)",
            3,
            "things are named T",
        ),
        *(
            (
                f"T, X = Symbol('T', {sign}=True), quantity('X')\n"
                f"Lemma('L').conclude(Eq(Mean(Mean(X, {time})), Mean(X)))",
                *end,
            )
            for sign, time, *end in [
                ("positive", "T", 0, "Proved"),
                ("integer=True, positive", "define('last', T - 1)", 0, "Proved"),
                ("positive", "T - 1", 1, "declared signs"),
                ("integer", "T", 1, "declared signs"),
            ]
        ),
        ("Lemma('L').conclude(Symbol('y', zero=True) <= 0)", 0, "y zero integer"),
        (
            "X = quantity('X')\nL = Lemma('L', given=[Independent(X, 1)])\n"
            "L.conclude(Eq(Mean(X, 1), Mean(X)), independence(L.step(Independent(X, 1)), X))",
            0,
            "Proved",
        ),
        ("D = define('D', x, Index('x', 2))\nLemma('L').conclude(Eq(D(1), D(2)))", 3, "things are named x"),
        ("w = quantity('w', Index('x', 2), known=x)\nLemma('L').conclude(Eq(Mean(w(2), x), w(2)))", 3, "are named x"),
        (
            "s, t = Index('s', 3), Index('t', 3)\nLemma('L').conclude(Total(log(t - s), s, upto=t - 1) ** 2 >= 0)",
            3,
            "must be defined at every s",
        ),
        (
            "s, t = Index('s', 3), Index('t', 3)\n"
            "Lemma('L').conclude(Total(log(Max(t - s, 1)), s, upto=t - 1) ** 2 >= 0)",
            0,
            "Proved",
        ),
        ("Lemma('L').conclude(define('δ', x + 1) > define('delta', x))", 3, "things are named δ"),
        ("Lemma('L').conclude(define('next', x + 1, latex='x') > x)", 3, "things are named x"),
        (
            "i = Index('i', 3)\ng = quantity('erf', i)\nLemma('L', given=[g(i) < -1]).conclude(g(i) < erf(i))",
            3,
            "things are named erf",
        ),
        ("Lemma('L').conclude(gamma(define('gamma', x**2 + 1)) > 0)", 0, "Proved"),
        ("Lemma('L', given=[x > 0]).conclude(2 * define('1-x', 1 - x) < 2 - x)", 0, "2*“1-x” < 2 - x"),
        ("Lemma('L', given=[Eq(x, 0)]).conclude(Index('u', ceiling(3 * x / x)) <= 3)", 1, "1/x is defined"),
        ("Lemma('L', given=[x > 0]).conclude(Index('u', ceiling(3 * x / x)) <= 3)", 0, "Proved"),
        ("b = quantity('b', Index('u', ceiling(log(x))))\nLemma('L').conclude(b(1) ** 2 >= 0)", 1, "log(x) is defined"),
        ("Lemma('L').conclude(quantity('W', known=ceiling(1 / x)) ** 2 >= 0)", 1, "1/x is defined"),
        (
            "n = Symbol('n', integer=True, positive=True)\nv = Index('v', define('N', 2 * n))\n"
            "cited = Lemma('A').conclude(v <= 2 * n)\nLemma('L').conclude(v <= 2, cited(n=1))",
            1,
            "Not proved: L",
        ),
        (
            "n = Symbol('n', integer=True)\ncited = Lemma('A').conclude(n**2 >= n)\n"
            "N = define('N', ceiling(x))\nLemma('L').conclude(N**2 >= N, cited(n=N))",
            0,
            "Proved",
        ),
        ("X = quantity('X')\nLemma('L', given=[Eq(X**2, 1), Eq(Mean(X), 0)]).conclude(Mean(X) < 1)", 0, "Proved"),
        (
            "from pacproof.spec.cited import vc, vc_bound, err_mix, r\n"
            "Lemma('L', given=[*vc.assumptions, Eq(err_mix(r), 1)]).conclude(x**2 >= 0)",
            3,
            "no run was found",
        ),
        (
            "from pacproof.prover.lemma import *\nclass Mine(Rule):\n    trusts = 'me'\n"
            "    def apply(self, step):\n        return Inference(gives=(Goal(step.claim),))\n"
            "Lemma('L').conclude(x > 0, Mine())",
            3,
            "not one of the trusted rules",
        ),
    ],
)
def test_what_a_lemma_may_rest_on(on_file, body, status, says):
    outcome = on_file(body)
    assert outcome.status == status and says in outcome.out + outcome.err


def test_a_step_has_a_time_limit(on_file):
    outcome = on_file("Lemma('L', given=[x > 0]).conclude(log(x) < x + 17)", "verify", "FILE", "--seconds", 1e-6)
    assert outcome.status == 3 and "--seconds" in outcome.out


def test_a_hypothesis_may_divide_by_what_is_later_proved_positive(on_file):
    body = """
T = Symbol("T", integer=True)
t = Index("t", T)
w, p = quantity("w", t), quantity("p", t)
L = Lemma("L", given=[T >= 1, Eq(w(0), 1), Eq(w(t), 2*w(t - 1)), Eq(p(t), 1/w(t))])
"""
    assert on_file(body + "L.conclude(p(t) > 0, L.step(w(t) > 0, induction(w(t) > 0, t)))").status == 0
    assert "1/w(t) is defined" in on_file(body + "L.conclude(p(t) > 0)").out
