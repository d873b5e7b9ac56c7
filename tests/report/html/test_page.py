"""The page, as a browser shows it."""

import os
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from sympy import Rational, Symbol, symbols

from pacproof.impl.builtin import built_in
from pacproof.properties.collaborative.history import RunHistory
from pacproof.properties.collaborative.run_results import run_report
from pacproof.properties.runs import checked_run
from pacproof.prover.language import Constant, Lemma, le
from pacproof.prover.proof import Proof, Standing
from pacproof.prover.results.proofs import proof_report
from pacproof.report.html import graph, lemmas
from pacproof.report.html.page import page
from pacproof.results import Report, Result, Status, Table
from pacproof.spec.as_printed import CheckedErratum, Evidence
from pacproof.spec.errata import Erratum, Kind
from pacproof.spec.results.errata import errata_report
from pacproof.spec.schedule import Parameters, schedule_for

HOSTILE = "</title></svg></math><script>alert(1)</script><img src=x>\"'&amp;"
LIMIT = 2_000_000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
FAULTY = """
def learn(task):
    for _ in range(5):
        h = task.oracle(task.draw_mixture([1] * task.k, 10**9))
        for player in range(task.k):
            task.draw(player, 10**9).error(h)
    return h
"""


@pytest.fixture(scope="module")
def proof():
    x, named = symbols("x", real=True), Symbol(HOSTILE, real=True)
    cited = Lemma("Cited", given=[x > 0], source="a book")
    known = cited.conclude(x + 1 > 1)
    sound = Lemma(HOSTILE, HOSTILE, given=[x > 0, named > 0])
    with sound.suppose(x > 1):
        sound.conclude(sound.chain(x * named, le(x**2 * named, known), le(x**3 * named)), label=HOSTILE)
    false = Lemma("False", given=[x > 0, x <= 1])
    slip = false.conclude(x**2 + Rational(1, 4) > x, known)
    theorem = Lemma("Theorem", given=[x > 0, x <= 1])
    theorem.conclude(x**2 + 1 > x, slip)
    return Proof([sound, theorem])


@pytest.fixture(scope="module")
def run():
    return checked_run(built_in("thresholds", 3), schedule_for("R1", Parameters.of(3, 1, 0.1, 0.1)))


@pytest.fixture(scope="module")
def reports(proof, run):
    _, sound, false, _ = proof.lemmas
    erratum = Erratum("E1", Kind.FALSE, "Page 3", "a strict sign", "Write ≥.", sound.steps[-1], false.steps[0])
    witness = proof.outcome(false.steps[0]).witness
    checked = CheckedErratum(erratum, Evidence.COUNTEREXAMPLE, witness, {"Theorem 9": Standing.PROVED})
    items = [Result(HOSTILE, HOSTILE, status, HOSTILE, HOSTILE) for status in Status]
    return {
        "proof": proof_report(proof, proof.lemmas),
        "errata": errata_report(proof, [checked]),
        "run": run_report(run, [HOSTILE, "b", "c"]),
        "text": Report("audit", HOSTILE, items, [Table(HOSTILE, [HOSTILE], [[HOSTILE]])], [HOSTILE]),
    }


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as driver:
        root = hasattr(os, "geteuid") and os.geteuid() == 0
        launched = driver.chromium.launch(executable_path=chromium, args=QUIET + ["--no-sandbox"] * root)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def show(browser, tmp_path_factory):
    """Open a page, which must ask for nothing else and draw no complaint."""
    tab, file, events = browser.new_page(), tmp_path_factory.mktemp("pages") / "page.html", []
    tab.on("request", lambda request: events.append(request.url))
    tab.on("console", lambda message: events.append(message.text))

    def opened(html, width=1280, scheme="light"):
        file.write_text(html, "utf-8")
        events.clear()
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        tab.goto(file.as_uri())
        assert events == [file.as_uri()]
        return tab

    return opened


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.append((name, dict(attributes)))
    parser.feed(html)
    return found


KINDS = pytest.mark.parametrize("kind", ["proof", "errata", "run", "text"])


@KINDS
def test_a_page_has_no_script_and_every_link_ends_inside_it(reports, kind):
    found = elements(page(reports[kind]))
    ids = [attributes["id"] for _, attributes in found if "id" in attributes]
    links = {attributes["href"] for _, attributes in found if "href" in attributes}
    assert len(ids) == len(set(ids)) and links - {f"#{each}" for each in ids} == {"data:,"}
    assert not [name for name, attributes in found if name == "script" or "src" in attributes]


@KINDS
def test_on_a_phone_it_fits_the_screen_and_users_text_stays_text(show, reports, kind):
    tab = show(page(reports[kind]), width=360)
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert HOSTILE in tab.inner_text("body") and tab.locator("script, img").count() == 0


def test_the_graph_tells_verdicts_by_sign_and_by_colour_and_leads_to_each_lemma(show, reports):
    tab = show(page(reports["proof"]))
    assert tab.locator(".node .sign").all_text_contents() == ["◇", "✓", "✗", "✗"]
    assert len(set(tab.eval_on_selector_all(".node rect", "all => all.map(r => getComputedStyle(r).stroke)"))) == 3
    tab.locator(".node rect").last.click(position={"x": 3, "y": 3})
    assert tab.inner_text(":target h3") == "Theorem ✗ broken" and "falls with False" in tab.inner_text(":target")


def test_a_failing_step_comes_first_typeset_with_its_witness(show, reports):
    tab = show(page(reports["proof"]))
    witness = tab.locator("main > :first-child dt:text('witness') + dd")
    assert witness.text_content() == "x = 12"
    above, below = (number.bounding_box() for number in witness.locator("mfrac > mn").all())
    assert above["y"] + above["height"] <= below["y"]


def test_a_changed_constant_is_named_and_typeset_at_its_new_value():
    x, slack = symbols("x", real=True), Constant("slack", 3)
    lemma = Lemma("Slack", given=[x > 0])
    lemma.conclude(x + slack > 1)
    html = page(proof_report(Proof([lemma], {slack: Rational(47)}), [lemma]))
    assert "Checked with slack = 47 in place of 3." in html and "<mn>47</mn>" in html and "<mn>3</mn>" not in html


def test_an_erratum_stands_beside_its_repair(show, reports):
    printed, repair = show(page(reports["errata"])).locator("#errata .pair > div").all()
    assert "a strict sign" in printed.inner_text() and "false at" in printed.inner_text()
    assert "Write ≥." in repair.inner_text() and printed.bounding_box()["y"] == repair.bounding_box()["y"]


def test_light_and_dark(show, reports):
    def brightness(scheme, what):
        colour = show(page(reports["text"]), scheme=scheme).evaluate(f"getComputedStyle(document.body).{what}")
        return int(colour.removeprefix("rgb(").split(",")[0])

    assert brightness("light", "color") < 60 < 200 < brightness("light", "backgroundColor")
    assert brightness("dark", "backgroundColor") < 60 < 200 < brightness("dark", "color")


@pytest.mark.parametrize(("worst", "beyond"), [(0.09, False), (0.11, True)])
def test_an_error_is_drawn_on_its_own_side_of_the_guarantee(show, run, worst, beyond):
    tab = show(page(run_report(replace(run, errors=np.array([0.0, worst, 0.01])))))
    errors, potential, _ = tab.locator(".plot").all()
    dots, line = (errors.locator(mark).bounding_box() for mark in (".dots", ".dashed"))
    assert (dots["x"] + dots["width"] > line["x"]) == beyond == ("ABOVE" in tab.inner_text("#the-run"))
    assert potential.locator(".dashed").bounding_box()["y"] < potential.locator(".c0").bounding_box()["y"]


def test_an_audit_shows_the_round_where_it_went_wrong(show, pacproof, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "never_updates.py").write_text(FAULTY)
    line = ("audit", "never_updates.py:learn", "--algorithm", "R1", "--profile", "quick", "--json", "--html", "a.html")
    (update,) = (each for each in pacproof(*line).json["findings"] if each["clause"] == "update")
    tab = show((tmp_path / "a.html").read_text("utf-8"))
    assert f"Round {update['round']}: update" in tab.inner_text("#where-it-went-wrong")
    assert set(tab.locator("tr.fails td:first-child").all_inner_texts()) == {str(update["round"])}


def test_millions_of_rounds_and_thousands_of_players_make_a_small_page(run):
    schedule = schedule_for("NR2", Parameters.of(10_000, 4, 0.1, 0.1, 0.5))
    history, errors = RunHistory(schedule), np.linspace(0, 0.05, 10_000)
    history.spread[:] = [0, 1e-9, 1e-5, 1e-4, 0.25]
    html = page(run_report(replace(run, schedule=schedule, errors=errors, history=history)))
    assert schedule.rounds > 6_000_000 and len(html.encode()) < LIMIT / 10
    assert "the heaviest, 25.00%" in html and "0.05, for player 9999" in html and "nan" not in html.split("<body>")[1]


def test_a_flood_of_findings_is_cut_and_says_so():
    items = [Result("g", f"n{n}", status, "<" * 10**5, "ε" * 10**5) for n in range(500) for status in Status]
    html = page(Report("audit", "", items, [Table("", ["a"], [["&" * 10**5]] * 500)]))
    assert len(html.encode()) < LIMIT and html.count("are left to --json") == 3


def test_a_proof_too_large_for_the_page_keeps_what_failed(reports, monkeypatch):
    monkeypatch.setattr(lemmas, "MAX_BYTES", 5000)
    monkeypatch.setattr(graph, "MAX_NODES", 3)
    found = elements(html := page(reports["proof"]))
    assert "1 more lemmas" in html and "this proof has 4" in html
    assert [each["id"] for name, each in found if name == "article" and "id" in each] == ["l0", "l2", "l3"]
