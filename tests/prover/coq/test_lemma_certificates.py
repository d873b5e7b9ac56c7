import json
import random
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from random_lemmas import RULES, in_steps, is_proved, written
from sympy import symbols
from worlds import World

from pacproof import verify
from pacproof.errors import InputError
from pacproof.prover.coq import checking
from pacproof.prover.coq.linked import project as linked
from pacproof.prover.coq.linked.project import LinkedProject
from pacproof.prover.language import (
    Constant,
    Index,
    Lemma,
    Mean,
    Pr,
    Total,
    averaging,
    define,
    le,
    markov,
    quantity,
    summing,
)
from pacproof.prover.proof import Proof, Standing

ROOT = Path(__file__).parents[3]
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("coq")]  # one group, so that the library is compiled once

n, a = symbols("n", integer=True), symbols("a", real=True)
i = Index("i", n)
X, slack = quantity("X", i), Constant("slack", 2)

PROOF = """
from sympy import symbols
from pacproof.prover.language import *
x = symbols("x", real=True)
trusted = Lemma("Trusted", given=[x > 5], source="a book").conclude(2**x > x**2)
Lemma("Cites", given=[x > 6]).conclude(2**x > x, trusted)
sine = Lemma("Sine").conclude(sin(x) <= 1)
Lemma("Cites the sine").conclude(x**2 >= 0, sine)
Lemma("False").conclude(x > 0)
"""


def tail():
    lemma = Lemma("Tail", given=[n >= 1, a > 0, X(i) >= 0, Mean(X(i)) <= 1])
    total = lemma.step(Total(X(i), i) >= 0, summing(X(i) >= 0, i))
    mean = lemma.step(Mean(Total(X(i), i)) <= n, summing(Mean(X(i)) <= 1, i), averaging(total))
    lemma.conclude(lemma.chain(Pr(Total(X(i), i) >= a), le(slack * n / a, mean, total, markov(Total(X(i), i), a))))
    return lemma


@pytest.fixture(scope="module")
def files(coq):
    lemma = tail()
    outcomes, files = LinkedProject(Proof([lemma]), [lemma]).certify(coq)
    assert outcomes[lemma].certified
    return files


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("Statements.v", "<= 2 * n / a", "<= 3 * n / a"),  # a constant, even to one that is true
        ("Statements.v", "0 < a ->", "0 <= a ->"),
        ("Proof1.v", "(summing ", "(summing_equal "),
        ("Proof1.v", "Proof. exact stated. Qed.", "Admitted."),
    ],
)
def test_coq_rejects_a_changed_certificate(coq, files, file, old, new):
    assert old in files[file]
    *parts, summary = (files | {file: files[file].replace(old, new)}).items()
    assert any(coq.error(*each) for each in parts) or coq.objection(*summary)


def test_an_admitted_proof_is_not_certified(coq, monkeypatch):
    monkeypatch.setattr(linked, "proof_of", lambda *_: "Lemma stated : Statements.Tail. Admitted.")
    lemma = tail()
    outcome = LinkedProject(Proof([lemma]), [lemma]).certify(coq)[0][lemma]
    assert not outcome.certified and not outcome.file and "assumes Proof1.stated" in outcome.why_not


def test_the_definitions_mean_what_they_say_of_a_coin(coq):
    coin = Path(__file__).with_name("Coin.v")
    assert coq.error(coin.name, coin.read_text("utf-8")) == ""


def test_each_item_says_whether_it_is_certified(pacproof, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checking.shutil, "which", lambda _: None)
    Path("proof.py").write_text(PROOF)
    outcome = pacproof("verify", "proof.py", "--coq", "out", "--json")
    items = {
        each["name"]: (each["certified"], each["certificate"], each["not_certified"]) for each in outcome.json["items"]
    }
    assert outcome.status == 1 and items == {
        "Cites": (False, "Proof2.v", "Coq is not installed"),
        "Sine": (False, None, "certificates lack a definition of sin"),
        "Cites the sine": (False, None, "it rests on Sine, which has no certificate"),
        "False": (False, None, "it is not proved"),
    }
    assert {each["name"]: each["assumes"] for each in outcome.json["items"] if each["assumes"]} == {
        "Cites": ["Trusted"]
    }
    assert "cd out && coq_makefile" in outcome.json["notes"][-1]
    statements = Path("out/Statements.v").read_text()
    assert re.search(r"Definition Cites : Prop :=\s+Trusted ->", statements) and "ASSUMED, from: a book" in statements
    assert re.findall(r"Definition (\w+)", statements) == ["Trusted", "Cites"]
    Path("out/Proof2.v").write_text("(* mine *)")
    assert pacproof("verify", "proof.py", "--coq", "out").status == 2
    assert Path("out/Proof2.v").read_text() == "(* mine *)"


def test_a_definition_of_nothing_random_is_certified(coq):
    rest, later = define("rest", 1 - a), define("later", i + 1, i)
    Y, lemma = quantity("Y", i, known=later(i)), Lemma("Fixed", given=[n >= 1, a > 0])
    lemma.conclude(2 * rest < 2 - a)
    lemma.conclude(Mean(Y(i), i + 1) <= Y(i), label="known")
    outcomes, _ = LinkedProject(Proof([lemma]), [lemma]).certify(coq)
    assert outcomes[lemma].certified, outcomes[lemma].why_not


def generated(rule):
    """A proved lemma that uses the rule."""
    for seed in range(200):
        rng = random.Random(f"{rule.__name__} {seed}")
        with suppress(InputError):
            if is_proved(step := written(rule, rng, World(rng))):
                step.lemma.conclude(step)
                if Proof([step.lemma]).standing(step.lemma) is Standing.PROVED:
                    return step.lemma
    raise AssertionError(rule)


def test_every_rule_is_certified(coq):
    lemmas = {rule.__name__: generated(rule) for rule in (*RULES, in_steps) if "looking back" not in rule.__name__}
    outcomes, _ = LinkedProject(Proof(lemmas.values()).checked(), []).certify(coq)
    assert {name: outcomes[each].why_not for name, each in lemmas.items() if not outcomes[each].certified} == {}


@pytest.mark.parametrize(
    "arguments", [pytest.param([], id="paper"), pytest.param(["--library"], id="library", marks=pytest.mark.slowest)]
)
def test_every_result_is_certified(pacproof, coq, tmp_path, arguments):
    items = pacproof("verify", *arguments, "--coq", tmp_path, "--json").json["items"]
    assert len(items) > 40 and {each["name"]: each["not_certified"] for each in items if not each["certified"]} == {}
    if not arguments:
        statements = (tmp_path / "Statements.v").read_text("utf-8")
        assert set(re.findall(r"^  (\w+) Ω FromClass ->", statements, re.M)) == {"VC_theorem", "Relative_VC_theorem"}
        assert all(f"Definition Theorem_{number} :" in statements for number in range(1, 7))


@pytest.mark.slowest
@pytest.mark.skipif(not shutil.which("coq_makefile"), reason="needs Coq")
def test_a_users_proof_builds_alone(tmp_path):
    report = verify(ROOT / "examples/weighted_majority/proof.py", store=None, coq=tmp_path)
    assert all(each.data["certified"] for each in report.results), json.dumps(report.notes)
    build = "coq_makefile -f _CoqProject -o CoqMakefile && make -j2 -f CoqMakefile"
    assert (
        "Axioms:" in subprocess.run(build, shell=True, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    )
