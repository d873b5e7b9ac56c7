"""In a real kernel, which has threads, an event loop and its own handling of signals."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from sympy import symbols

from pacproof import InputError, prove, try_step, verify
from pacproof.prover.language import Abs, Lemma, log
from pacproof.report.html.claims import claim

nbclient, nbformat = map(pytest.importorskip, ("nbclient", "nbformat"))
pytestmark = pytest.mark.xdist_group("notebook")
x = symbols("x", real=True)

PRELUDE = """
import math
from sympy import symbols
from pacproof.prover.language import *
from pacproof import prove, try_step, verify
x, y = symbols("x y", real=True)
c = Constant("c", 1)
def tangent():
    lemma = Lemma("Tangent", "<script>in words</script>", given=[x > 0])
    lemma.conclude(log(x) <= x - c)
    return lemma
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The last output of a cell."""
    client = nbclient.NotebookClient(nbformat.v4.new_notebook(), timeout=60, allow_errors=True)

    def execute(source):
        client.nb.cells = [nbformat.v4.new_code_cell(source)]
        return (client.execute_cell(client.nb.cells[0], 0).outputs or [None])[-1]

    with client.setup_kernel(cwd=str(tmp_path_factory.mktemp("notebook"))):
        assert execute(PRELUDE) is None
        yield execute


def badges(output):
    return re.findall(r'class="badge \w+">. ([^<]*)', output.data["text/html"])


def formulas(output):
    return re.sub("<[^>]*>", "", "".join(re.findall("<math>.*?</math>", output.data["text/html"])))


def test_a_lemma_is_shown_formally_and_as_it_now_stands(run):
    shown = run("lemma = tangent(); lemma")
    assert badges(shown) == ["proved"] and "x&gt;0" in formulas(shown) and "ln(x)≤x−1" in formulas(shown)
    assert "<script>" not in shown.data["text/html"] and "given  x > 0" in shown.data["text/plain"]
    assert badges(run("lemma.step(x > 1); lemma")) == ["broken", "refuted"]
    assert badges(run("lemma = Lemma('Cited', source='a book'); lemma.conclude(exp(x) > x); lemma")) == ["trusted"]
    assert badges(run("lemma.steps[0]")) == ["taken on trust"]


def test_a_step_is_proved_only_with_all_that_it_rests_on(run):
    assert badges(run("lemma = Lemma('L', given=[x > 0]); lemma.step(x > -1)")) == ["proved"]
    assert badges(run("lemma.step(x > 1, lemma.step(x > 2))")) == ["falls with L, step 2", "refuted"]
    assert "proved" not in badges(run("Lemma('Vacuous', given=[x > 0, x < 0]).step(x > 1)"))


def test_a_step_is_tried_and_not_kept(run):
    tried = run("lemma = tangent(); try_step(lemma, log(x) < x - 1)")
    assert badges(tried)[0] == "refuted" and "not kept" in tried.data["text/html"]
    assert badges(run("lemma")) == ["proved"]


def test_a_decision(run):
    assert badges(proved := run("prove('log(x) <= x - 1', 'x > 0')")) == ["proved"]
    assert formulas(proved) == "ln(x)≤x−1x&gt;0"
    assert badges(refuted := run("prove('exp(x) <= 1 + x')")) == ["refuted"]
    assert "false at: x = " in refuted.data["text/plain"]


def test_a_report_is_at_its_own_constants_and_knows_when_it_is_old(run):
    changed = run("lemma = tangent(); verify(lemma, constants={'c': 2})")
    assert "proved" not in badges(changed) and "ln(x)≤x−2" in formulas(changed)
    assert badges(run("report = verify([lemma, tangent()]); report"))[0] == "holds"  # two lemmas, so it forks
    assert set(badges(run("lemma.step(x > 1); report"))) == {"undecided"}


def test_an_interrupted_check_leaves_the_kernel_working(run):
    source = """
import os, signal, threading
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
while True:
    verify([tangent(), tangent()])
"""
    assert run(source).ename == "KeyboardInterrupt"
    assert badges(run("tangent()")) == ["proved"]


@pytest.mark.parametrize(("written", "says"), [("x == y", "Python bool"), ("x <= math.log(2)", "rounded number")])
def test_a_cell_has_the_guards_of_an_import(run, written, says):
    assert says in run(f"tangent().step({written})").evalue


def test_a_file_written_from_a_cell_has_every_guard(run):
    assert badges(shown := run("try_step(tangent(), Eq(y / y, 1))")) == ["proved"] and "1=1" in formulas(shown)
    run(f"%%writefile proof.py\n{PRELUDE}\ntangent().step(Eq(y / y, 1))")
    assert badges(run("verify('proof.py')"))[0] == "fails"


def test_trying_a_step_outside_a_notebook():
    lemma = Lemma("L", given=[x > 0])
    lemma.conclude(log(x) < x)
    with lemma.suppose(x > 2):
        assert try_step(lemma, x > 1)
    assert "witness: x = " in str(failed := try_step(lemma, x > 1)) and not failed
    assert verify(lemma).headline == "Proved: 1 result in 1 linked step."
    with pytest.raises(InputError, match="is no Lemma"):
        try_step(x > 1, lemma)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("x - (y - 1)*2 < -(x + 1)^2", "x−(y−1)⋅2<−(x+1)^{2}"),
        ("x/(2*y)/3 <= 2*3*x", "{x}/{(2y)⋅3}≤2⋅3x"),
        ("sum(k + 1, k, 1, n)*x >= sum(k, k, 1, n) - 1", "(∑_{k=1}^{n}(k+1))⋅x≥∑_{k=1}^{n}k−1, given n∈ℤ"),
        ("(x > 0 or y > 0) and not x == y => x != 0", "((x>0∨y>0)∧¬(x=y))⟹x≠0"),
        (Abs(x) >= x, "|x|≥x"),
    ],
    ids=str,
)
def test_a_claim_keeps_its_grouping(written, read):
    shapes = {"mfrac": "{{{}}}/{{{}}}", "msup": "{}^{{{}}}", "munderover": "{}_{{{}}}^{{{}}}"}

    def spelled(element):
        inside = [spelled(child) for child in element]
        return (element.text or "") + shapes.get(element.tag, "{}" * len(inside)).format(*inside) + (element.tail or "")

    assert spelled(ElementTree.fromstring(f"<all>{claim(prove(written, seconds=0.1).read_as)}</all>")) == read


def test_importing_in_ipython_loads_nothing_to_show_with():
    source = "import sys, pacproof; print([name for name in sys.modules if name.startswith(('pacproof.', 'sympy'))])"
    command = [sys.executable, "-m", "IPython", "--quick", "--HistoryManager.enabled=False", "-c", source]
    assert subprocess.check_output(command, text=True).strip().endswith("[]")
