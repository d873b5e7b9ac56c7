"""What a notebook shows for a lemma, a step, a decision and a report.

A lemma or a step is checked afresh each time that it is shown, since it may have changed since the last.
"""

import re
from collections import Counter
from importlib.resources import files

from pacproof.prover.decide.decision import Decision
from pacproof.prover.lemma import Lemma, Step
from pacproof.prover.proof import Proof
from pacproof.prover.results.claims import STATUSES
from pacproof.prover.results.proofs import lemma_item, proof_items
from pacproof.prover.results.steps import step_report
from pacproof.report.html.claims import claim
from pacproof.report.html.lemmas import ProofView
from pacproof.report.html.markup import Content, badge, facts, folded, tag
from pacproof.report.html.page import body
from pacproof.results import Report, Result, Status

STALE = "A lemma has changed since this report was made: verify it again."


def bundle(value: Lemma | Step | Decision | Report) -> dict[str, str]:
    """The value as text and as HTML, by media type."""
    match value:
        case Lemma():
            plain, content = _lemma(value)
        case Step():
            plain, content = _report(step_report(Proof([value]), value))
        case Decision():
            plain, content = _decision(value)
        case Report():
            plain, content = _report(value)
    # The other classes keep the notebook's MathJax off users' words.
    html = tag("div.pacproof.tex2jax_ignore.mathjax_ignore", content)
    # Outputs share one page, so a link could lead to an earlier output's verdict.
    unlinked = re.sub(r'(<a\b[^<>]*) href="[^"]*"', r"\1", html)
    return {"text/plain": plain, "text/html": f"<style>{_style()}</style>{unlinked}"}


def _style() -> str:
    """The page's own, nested so that it touches nothing else in the notebook."""
    page, own = (files("pacproof.report.html").joinpath(name).read_text("utf-8") for name in ("page.css", "cell.css"))
    return f".pacproof {{ {re.sub(r'(:root|body) {', '& {', page)} {own} }}"


def _lemma(lemma: Lemma) -> tuple[str, Content]:
    proof = Proof([lemma])
    item = lemma_item(proof, lemma)
    return f"{item}\n{item.statement}", ProofView(proof).lemma(lemma, unfolded=True)


def _report(report: Report) -> tuple[str, Content]:
    match report.exhibits:
        case [Proof() as proof, Step() as step]:
            return str(report), ProofView(proof).step(step, report.results[0])
        case [Proof() as proof, *_]:
            if Counter(item for item in report.results if item.group == "proof") - Counter(proof_items(proof)):
                report = Report(
                    report.command, STALE, [Result("proof", "this report", Status.UNDECIDED, "out of date")]
                )
    return str(report), body(report)


def _decision(decision: Decision) -> tuple[str, Content]:
    status = STATUSES[decision.verdict]
    witness = ", ".join(f"{name} = {value}" for name, value in decision.witness_text.items())
    details = [("false at", witness if status is Status.FAILS else ""), ("reason", decision.reason)]
    lines = [f"{decision.verdict}: {decision.read_as}", *(f"  {name}: {fact}" for name, fact in details if fact)]
    return "\n".join(lines), tag(
        f"article.{status}",
        tag("div.result", badge(status, decision.verdict), tag("span.math", claim(decision.read_as))),
        facts(("read as", tag("code", decision.read_as)), *details),
        folded("Proof", tag("pre", "\n".join(decision.steps))) if decision.steps else None,
    )
