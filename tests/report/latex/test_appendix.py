"""The appendix says what was checked, and pdflatex sets it within the margins."""

import re
import shutil
import subprocess

import pytest
from sympy import Add, Symbol, symbols

from pacproof import verify
from pacproof.prover.building import term
from pacproof.prover.language import Assumption, Constant, Index, Lemma, Pr, Total, exp, log, quantity, sqrt
from pacproof.report.latex.appendix import appendix
from pacproof.report.latex.characters import math, text
from pacproof.report.latex.formulas import formula
from pacproof.spec.paper import THEOREMS

x, y = symbols("x y", real=True)
i = Index("i", Symbol("n", integer=True))


@pytest.fixture
def compiled(tmp_path):
    """The words of the PDF."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")

    def run(source):
        (tmp_path / "main.tex").write_text(source, "ascii")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
        assert done.returncode == 0, done.stdout[-1000:]
        assert not re.findall("Overfull.*|Missing character.*", (tmp_path / "main.log").read_text("latin-1"))
        return " ".join(subprocess.check_output(["pdftotext", "main.pdf", "-"], cwd=tmp_path, text=True).split())

    return run


@pytest.mark.parametrize(
    ("statement", "latex"),
    [
        (x / (1 + y) <= sqrt(Symbol("ε′")), r"\frac{x}{1 + y} \le \sqrt{\varepsilon {}'}"),
        (Total(x**i, i), r"\sum _{i = 1}^{n} x^{i}"),
        (Pr(x > 0, 1), r"\mathrm{Pr} {\mathopen[ x > 0 \mid \mathcal{F}_{1} \mathclose]}"),
        (quantity("w", i, latex=r"\tilde w_{{{0}}}")(i), r"{\tilde{w}}_{i}"),
    ],
    ids=str,
)
def test_a_formula(statement, latex):
    assert formula(term(statement)) == rf"\ppmath{{{latex}}}"


def test_a_theorem_of_the_paper_compiles_with_all_that_it_cites(compiled):
    report = verify(THEOREMS["R1"].lemma)
    verdicts = re.findall(r"^\\ppheading.*\{(proved|cited)", source := appendix(report), re.M)
    assert verdicts == [each["verdict"].replace("trusted", "cited") for each in report.data["lemmas"]]
    assert not re.search(r"NOT PROVED|\[U\+", compiled(source))


def test_a_changed_constant_is_shown_and_what_falls_is_not_called_proved(pacproof, tmp_path, compiled):
    (proof := tmp_path / "proof.py").write_text(
        "from pacproof.prover.language import *\nfrom sympy.abc import x\n"
        "Lemma('Tangent', 'With 2.41.', given=[x > 0]).conclude(log(x) <= x / Constant('ratio', 2.41))"
    )
    assert pacproof("verify", proof, "--set", "ratio=3", "--latex", tmp_path / "a.tex").status == 1
    words = compiled(r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}\input{a}Next.\end{document}")
    assert "ratio = 3" in words and "Tangent NOT PROVED" in words and "witness" in words
    assert "2.41" not in words and "Next." in words


def test_only_what_stands_has_a_mark():
    c = Constant("c", 1)
    cited, base, user = (Lemma(name, given=[x > 0], source="a book" * (name == "A")) for name in "ABC")
    tangent = base.conclude(log(x) <= x - c, cited.conclude(log(x) <= x - 1))
    user.step(x > -1)
    user.conclude(log(x) < x, tangent)
    sound, broken = (" ".join(appendix(verify(user, constants={"c": c})).split("{A}")[1].split()) for c in (1, 2))
    assert sound.startswith("{cited, not checked}") and "a book" in sound
    assert (sound.count("{proved}"), sound.count("checkmark")) == (2, 3)
    assert (broken.count("{proved}"), broken.count("checkmark")) == (0, 1) and "falls with B" in broken


def test_names_and_words_stay_text(compiled):
    odd = r"\input{secret} 5% #1 a_b $ & ^ ~ } Erdős ε′ x² 中"
    z, w = Symbol(odd, real=True), quantity("w", latex=r"\input{{secret}}\def\x{{%}}")
    lemma = Lemma(odd, f"{odd}\n\n{'long' * 90}", given=[Assumption(odd, z > Constant(odd + "c", 1, odd)), w > 0])
    lemma.conclude(z**2 > 1, label=odd)
    words = compiled(appendix(verify(lemma)))
    assert words.count(r"\input{secret} 5% #1") >= 5 and "[U+4E2D]" in words


def test_every_character_compiles(compiled):
    codes = (*range(0x500), *range(0x1D00, 0x1F00), *range(0x2000, 0x3000), *range(0x1D400, 0x1D800))
    known = [each for each in map(chr, codes) if not text(each).startswith("[U+")]
    lines = "\n\n".join(f"{text(each)} ${math(each)} {math(each)}^2$" for each in known)
    assert "α" in compiled(
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{lines}\end{{document}}"
    )


def test_long_formulas_stay_on_the_page(compiled):
    long = Add(*(each**2 for each in symbols("a:z", real=True)), *(x**power for power in range(2, 40, 2)))
    lemma = Lemma("Long", source="a book", given=[Symbol("long" * 40, real=True) > 10**150])
    lemma.conclude(sqrt(long) + long / (1 + long) + exp(long) + 2**long + log(1 + long) ** 2 >= quantity("Q"))
    user = Lemma("User")
    user.conclude(exp(1) > 2)
    assert "pow" in compiled(appendix(verify([lemma, user])))


def test_an_old_appendix_is_ours_and_does_not_outlive_an_error(pacproof, tmp_path):
    old = tmp_path / "old.tex"
    old.write_text("% pacproof appendix, version 1\n")
    refused = pacproof("verify", "--as-printed", "--latex", old)
    assert refused.status == 2 and "--latex" in refused.err and not old.exists()
