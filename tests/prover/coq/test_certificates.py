"""Coq accepts what is generated, and nothing that has been tampered with."""

import pytest

from pacproof.prover.claims.reading import readings
from pacproof.prover.coq import certificate as generator
from pacproof.prover.coq.certificate import certificate
from pacproof.prover.coq.statement import Theorem
from pacproof.prover.coq.syntax import Lacking

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("coq")]  # one group, so that the library is compiled once
SECONDS = 600


def written(claim, assume=(), integer=(), refuted=False):
    return certificate(readings(claim, assume, integer), refuted, SECONDS)


@pytest.mark.parametrize(
    ("claim", "assume", "integer"),
    [
        pytest.param("2^(-x) <= 1 - x/2", ["0 <= x <= 1"], [], id="concave"),
        pytest.param("(1 + 1/n)^n <= e", ["n > 0"], [], id="a limit"),
        pytest.param("sqrt(a + b) <= sqrt(a) + sqrt(b)", ["a >= 0", "b >= 0"], [], id="roots"),
        pytest.param("floor(n/2) + ceil(n/2) == n", [], ["n"], id="rounding"),
        pytest.param("log(1 + exp(x)) >= max(0, x)", [], [], id="a maximum"),
        pytest.param("x > 0 => log(x) < x", [], [], id="defined only where it matters"),
        pytest.param("-p*log(p) - (1-p)*log(1-p) <= 2*p*log(1/p)", ["0 < p <= 1/2"], [], id="entropy"),
        pytest.param("k > 0", ["n >= 100", "k >= 1/log(log(n))"], [], id="an assumption that another defines"),
        pytest.param("exp(pi) - pi < 20", [], [], id="constants"),
    ],
)
def test_a_proof_is_certified(coq, claim, assume, integer):
    assert coq.objection("Claim.v", written(claim, assume, integer)) == ""


def test_a_refutation_is_certified_at_a_witness_with_no_fraction(coq):
    text = written("log(x) < x/e", ["x > 0"], refuted=True)
    assert "exists (exp 1)." in text
    assert coq.objection("Claim.v", text) == ""


def test_each_reading_is_certified(coq):
    ways = readings("1/2x > 0", ["x > 0"])
    text = certificate(ways, False, SECONDS)
    assert len(ways) == 2 and all(str(Theorem(*way[:2], False)).strip() in text for way in ways)
    assert coq.objection("Claim.v", text) == ""


def test_names_that_mean_something_to_coq_are_only_variables(coq):
    text = written("R*S + Qed + H_0 + step_1 + ε' > 0", ["R > 0, S > 0, Qed > 0, H_0 > 0, step_1 > 0, ε' > 0"])
    assert "v_Qed" in text
    assert coq.objection("Claim.v", text) == ""


@pytest.fixture(scope="module")
def genuine(coq):
    text = written("log(1 + x) >= x - x^2/2", ["x >= 0"])
    assert "(* monotone *)" in text and coq.objection("Claim.v", text) == ""
    return text


@pytest.mark.parametrize(
    ("old", "new", "count", "objection"),
    [
        pytest.param("x ^ 2 / 2", "x ^ 2 / 3", -1, "Error", id="a constant, throughout"),
        pytest.param("<= ln (1 + x).", "< ln (1 + x).", 1, "Error", id="the statement"),
        pytest.param("  0 <= x ->\n", "", 1, "Error", id="an assumption"),
        pytest.param("monotone false (1)", "monotone false (-1)", 1, "Error", id="a step"),
        pytest.param("Qed.", "Admitted.", 1, "the theorem assumes step_1", id="an admitted step"),
        pytest.param("Print Assumptions certified.", "", 1, "did not list", id="the audit"),
    ],
)
def test_a_change_is_rejected(coq, genuine, old, new, count, objection):
    assert old in genuine
    assert objection in coq.objection("Claim.v", genuine.replace(old, new, count))


def test_an_axiom_off_the_list_is_rejected(coq):
    text = "Axiom classic : False. Theorem certified : 0 = 1. destruct classic. Qed. Print Assumptions certified."
    assert coq.objection("Claim.v", text) == "the theorem assumes classic"


def test_a_rule_that_is_unknown_is_named(monkeypatch):
    monkeypatch.setattr(
        generator, "RULES", {k: v for k, v in generator.RULES.items() if k not in ("monotone", "concave")}
    )
    with pytest.raises(Lacking, match="the rule `monotone`"):
        written("log(1 + x) >= x - x^2/2", ["x >= 0"])


@pytest.mark.parametrize(
    ("claim", "assume"),
    [("x/x <= 1", []), ("x > 0", ["x >= 0", "x*log(x) <= 1"]), ("sin(x) <= 1", []), ("sum(i, i, 1, 3) == 6", [])],
)
def test_what_coq_would_read_another_way_has_no_certificate(claim, assume):
    with pytest.raises(Lacking):
        written(claim, assume)
