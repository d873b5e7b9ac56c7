"""The store spares the search. Whatever it holds, the verdicts are the kernel's."""

import json
import random
from pathlib import Path

import pytest

from pacproof import prove, verify
from pacproof.prover.decide import asking
from pacproof.prover.decide.kernel.clock import time_limit
from pacproof.prover.decide.search import store
from pacproof.prover.decide.search.records import record_of, replayed

PROOF = """
from sympy import symbols
from pacproof.prover.language import Lemma, exp, log
x = symbols("x", real=True)
lemma = Lemma("L", given=[x >= 0])
lemma.step(exp(x) >= 1 + x + x**2 / 2)
lemma.conclude(log(1 + x) >= x - x**2 / {divisor})
"""
ABOUT_THE_LAST = """
from sympy import symbols
from pacproof.prover.language import Index, Lemma, quantity
T = symbols("T", integer=True)
t = Index("t", T)
w = quantity("w", t)
Lemma("L", given=[T >= 1, w(t) > 2]).conclude({claim})
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def searches(monkeypatch):
    made, entails = [], asking.entails
    monkeypatch.setattr(asking, "entails", lambda *args, **more: made.append(args[1]) or entails(*args, **more))
    return made


def verified(divisor=2, **options):
    Path("proof.py").write_text(PROOF.format(divisor=divisor))
    return verify("proof.py", **options)


@pytest.mark.parametrize(("claim", "needs_the_last"), [("w(T) > 1", True), ("w(T) ** 2 >= 0", False)])
def test_a_rule_is_listed_as_trusted_only_if_it_was_used(claim, needs_the_last):
    verified()  # so that the store is searched
    Path("other.py").write_text(ABOUT_THE_LAST.format(claim=claim))
    for _ in range(2):
        report = verify("other.py")
        assert report.passed and ("from any index" in str(report)) == needs_the_last


def test_only_a_step_that_changed_is_searched_for_again(searches):
    first = verified()
    searches.clear()
    assert first.passed and str(verified()) == str(first) and not searches
    assert verified(1).passed and len(set(searches)) == 1


def test_no_store_is_no_file(pacproof):
    assert verified(store=None).passed and pacproof("verify", "proof.py", "--no-store").status == 0
    assert not Path(".pacproof").exists()


def test_a_proof_of_something_else_is_not_believed(monkeypatch):
    verified()
    for entry in json.loads(Path(".pacproof/proofs.json").read_text())["found"].values():
        Path("forged").write_text(json.dumps({"format": "pacproof-proofs", "version": 1, "found": {"any": entry}}))
        monkeypatch.setattr(store, "_key", lambda *question: "any")
        assert verified(3, store="forged").exit == 1


def test_damage_changes_no_verdict_and_a_file_that_is_not_ours_is_kept():
    verified()
    text, rng = Path(".pacproof/proofs.json").read_text(), random.Random(0)
    for _ in range(10):
        places = rng.sample([place for place, each in enumerate(text) if each == "/"], 6)
        damaged = "".join(rng.choice(["f/", "0/", '"]', ""]) if n in places else each for n, each in enumerate(text))
        Path(".pacproof/proofs.json").write_text(damaged)
        assert verified().passed
    Path("mine").write_text("notes")
    assert verified(store="mine").passed and Path("mine").read_text() == "notes"


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("2^n >= n^2", "n >= 4, n integer"),
        ("sum(1/sqrt(t), t, 1, T) <= 2*sqrt(T)", "T >= 1"),
        ("kl(p, q) >= 2*(p - q)^2", "0 < p < 1, 0 < q < 1"),
        ("sin(x) >= 2*x/pi", "0 <= x <= pi/2"),
        ("ceil(log2(n)) < log2(n) + 1", "n > 0"),
    ],
)
def test_a_proof_comes_back_from_its_record(claim, assume):
    proof = prove(claim, assume, seconds=60).proof
    with time_limit(60):
        assert replayed(json.loads(json.dumps(record_of(proof))), proof.step.goal) == proof
