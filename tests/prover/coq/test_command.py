import json
import shutil
import subprocess
from pathlib import Path

import pytest

from pacproof.prover.coq import checking, project

CLAIM = ("prove", "1 + x <= exp(x)", "--seconds", 60, "--coq", "out")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_coq(monkeypatch):
    monkeypatch.setattr(checking.shutil, "which", lambda _: None)


def claims(*entries):
    Path("claims.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return "prove", "--file", "claims.jsonl", "--seconds", 60, "--coq", "out"


@pytest.mark.skipif(not shutil.which("coq_makefile"), reason="needs Coq")
@pytest.mark.slow
def test_only_what_coq_accepted_is_certified_and_the_folder_builds_alone(pacproof, monkeypatch):
    genuine = project.certificate
    monkeypatch.setattr(
        project, "certificate", lambda ways, *rest: genuine(ways, *rest).replace("0 <= y ^ 2", "0 < y ^ 2", 1)
    )
    command = claims(
        {"id": "*) Axiom oops : False. (*", "claim": "1 + x <= exp(x)"},
        {"claim": "x^2 >= x"},
        {"claim": "y^2 >= 0"},
        {"claim": "factorial(x) > 0", "assume": "x > 0"},
        {"claim": "log(x) < x"},
        {"claim": "x >"},
    )
    results = pacproof(*command, "--json").json["results"]
    assert [(each["verdict"], each["certified"], each["certificate"]) for each in results] == [
        ("proved", True, "Claim1.v"),
        ("refuted", True, "Claim2.v"),
        *[("proved", False, None)] * 2,
        *[("unknown", False, None)] * 2,
    ]
    assert "Coq did not accept" in results[2]["not_certified"] and "factorial" in results[3]["not_certified"]
    assert "oops" not in Path("out/Claim1.v").read_text()
    build = "coq_makefile -f _CoqProject -o CoqMakefile && make -f CoqMakefile"
    subprocess.run(build, shell=True, cwd="out", check=True, capture_output=True)
    assert sorted(path.name for path in Path("out").glob("Claim*.vo")) == ["Claim1.vo", "Claim2.vo"]


def test_without_coq_the_files_are_written_and_nothing_is_certified(pacproof, no_coq):
    outcome = pacproof(*CLAIM)
    said = " ".join(outcome.out.split())
    assert outcome.status == 0
    assert "proved but not certified: Coq is not installed" in said and "cd out && coq_makefile" in said
    assert Path("out/_CoqProject").read_text().split()[-5:] == [*checking.FOR_CLAIMS, "Claim1.v"]
    assert "1 + x <= exp x" in Path("out/Claim1.v").read_text()
    assert pacproof(*CLAIM, "--json").json["results"][0]["certified"] is False


def test_a_coq_that_does_not_work_is_an_error(pacproof, monkeypatch):
    false = shutil.which("false")
    monkeypatch.setattr(checking.shutil, "which", lambda _: false)
    outcome = pacproof(*CLAIM)
    assert outcome.status == 2 and "cannot compile Vocabulary.v" in outcome.err


def test_what_is_lacking_is_said(pacproof, no_coq):
    outcome = pacproof("prove", "factorial(x) > 0", "--assume", "x > 0", "--seconds", 60, "--coq", "out")
    assert outcome.status == 0
    assert "proved but not certified: certificates lack a definition of factorial" in outcome.out


@pytest.mark.parametrize("name", ["_CoqProject", "Algebra.v", "Claim1.v"])
def test_a_file_of_the_users_is_replaced_only_by_force(pacproof, no_coq, name):
    Path("out").mkdir()
    (mine := Path("out", name)).write_text("(* mine *)")
    refused = pacproof(*CLAIM)
    assert (refused.status, mine.read_text(), list(Path("out").iterdir())) == (2, "(* mine *)", [mine])
    assert pacproof(*CLAIM, "--force").status == 0 and "pacproof" in mine.read_text()


def test_no_earlier_certificate_outlives_its_claim(pacproof, no_coq):
    pacproof(*claims({"claim": "x^2 >= 0"}, {"claim": "x^4 >= 0"}))
    Path("out/Claim3.v").write_text("(* mine *)")
    assert Path("out/Claim2.v").exists()
    pacproof("prove", "log(x) < x", "--coq", "out")
    assert [path.name for path in Path("out").glob("Claim*")] == ["Claim3.v"]


def test_a_file_is_no_folder(pacproof):
    Path("out").write_text("mine")
    outcome = pacproof(*CLAIM)
    assert outcome.status == 2 and "no folder" in outcome.err


def test_a_failure_to_make_a_certificate_costs_no_verdict(pacproof, no_coq, monkeypatch):
    long = " + ".join(["x"] * 1500) + " == 1500*x"
    (result,) = pacproof("prove", long, "--seconds", 60, "--coq", "out", "--json").json["results"]
    assert (result["verdict"], result["not_certified"]) == ("proved", "a term is too long for a certificate")
    monkeypatch.setattr(project, "certificate", lambda *_: {}["bug"])
    outcome = pacproof(*CLAIM)
    assert outcome.status == 0 and "KeyError" in outcome.out
