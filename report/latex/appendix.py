"""The appendix: the verdict and the constants in force, then each lemma after those that it cites."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from importlib.resources import files
from textwrap import fill

from sympy import Symbol

from pacproof.prover.building import term
from pacproof.prover.citing import Citation, is_family
from pacproof.prover.inference import Rule
from pacproof.prover.lemma import Lemma, Step
from pacproof.prover.printing import definitions, variables
from pacproof.prover.proof import Proof, Standing
from pacproof.prover.results.proofs import step_reason, step_verdict, step_witness
from pacproof.prover.results.steps import step_standing
from pacproof.prover.rules import induction
from pacproof.prover.terms import Term
from pacproof.prover.verdict import Verdict
from pacproof.report.latex.characters import text
from pacproof.report.latex.formulas import formula
from pacproof.report.outline import Block, outline, rule_name
from pacproof.results import Report, Status

VERSION = 1
# Suppositions that are nested more deeply are set in no further, to leave room on the line.
MAX_DEPTH = 3

_VERDICTS = {
    Standing.PROVED: "proved",
    Standing.TRUSTED: "cited, not checked",
    Standing.BROKEN: "NOT PROVED: a step fails",
    Standing.UNKNOWN: "NOT PROVED: undecided",
}
_HOW_TO_READ = r"""What was checked is each formal statement; the words in italics are its author's. A statement holds
on every outcome, and at every value of its free indices. $\mathcal{F}_r$ is all that is known at time $r$. A step
may use the hypotheses, the reasons beside it and the earlier steps that are marked as recalled. It has the mark
$\checkmark$ if it is proved, with all that it rests on other than the cited results."""


def appendix(report: Report) -> str:
    (proof,) = (exhibit for exhibit in report.exhibits if isinstance(exhibit, Proof))
    paragraphs = [
        r"\section*{Machine-checked proof}",
        rf"\textbf{{{text(report.headline)}}} Checked by pacproof {text(version('pacproof'))}.",
        _HOW_TO_READ,
        *map(text, report.notes),
        *_constants(proof),
        *(paragraph for lemma in proof.lemmas for paragraph in _LemmaWriter(proof, lemma).paragraphs()),
    ]
    body = "\n\n".join(fill(each, 120, break_long_words=False, break_on_hyphens=False) for each in paragraphs)
    frame = files(__package__).joinpath("frame.tex").read_text("utf-8")
    return f"% pacproof appendix, version {VERSION}\n" + frame.replace("%BODY", body)


def _constants(proof: Proof) -> Iterator[str]:
    if proof.constants:
        yield r"\ppheading{Constants in force}{}"
        yield "Each stands below as its value."
    for name, constant in proof.constants.items():
        remark = text(constant.meaning)
        if constant in proof.changes:  # its author's words were for the other value
            remark = rf"\textbf{{changed}} from {formula(constant.value)}"
        yield _line("", f"{text(name)} = {formula(proof.with_numbers(constant))}", remark)


def _line(label: str, content: str, remark: str = "") -> str:
    return rf"\ppline{{{label}}}{{{content}}}" + (rf" \ppwhy{{{remark}}}" if remark else "")


class _LemmaWriter:
    def __init__(self, proof: Proof, lemma: Lemma) -> None:
        self.proof, self.lemma = proof, lemma
        self.recalled = {fact for step in lemma.steps for fact in step.recalled}

    def paragraphs(self) -> Iterator[str]:
        proof, lemma = self.proof, self.lemma
        standing = proof.standing(lemma)
        yield rf"\ppheading{{{text(lemma.name)}}}{{{_VERDICTS[standing]}}}"
        if words := proof.prose(lemma):
            yield rf"{{\itshape {text(words)}\par}}"
        if lemma.source:
            yield f"Cited from: {text(lemma.source)}"
        yield from self._statement()
        if not lemma.conclusions:
            yield "It concludes nothing."
        if not lemma.source:
            yield r"\pppart{Proof.}" if standing is Standing.PROVED else r"\pppart{Attempted proof.}"
        yield from self._failure(lemma.hypotheses)
        if lemma.source:
            yield from (line for step in lemma.steps for line in self._failure(step))
        else:
            yield from self._steps(outline(lemma.steps), 0)

    def _math(self, statement: Term) -> str:
        return formula(self.proof.with_numbers(statement))

    def _listed(self, statements: Iterable[Term]) -> str:
        return ", ".join(map(self._math, statements))

    def _statement(self) -> Iterator[str]:
        lemma = self.lemma
        everything = [*lemma.stated, *(step.statement for step in lemma.steps)]
        parts = {
            "For": [(each, "") for each in ["; ".join(variables(everything, self._math))] if each],
            "Given": [(self._math(each.statement), text(each.label)) for each in lemma.assumptions],
            "Where": [(f"{self._math(each)} := {self._math(each.body)}", "") for each in definitions(everything)],
            "Then": [(self._math(step.statement), text(step.label or "")) for step in lemma.conclusions],
        }
        for word, lines in parts.items():
            yield from (_line(rf"\textbf{{{word}}}" * (not place), *line) for place, line in enumerate(lines))

    def _steps(self, entries: Sequence[Step | Block], depth: int) -> Iterator[str]:
        for entry in entries:
            if isinstance(entry, Step):
                yield from self._step(entry)
                continue
            yield _line("", f"Suppose {self._listed(entry.supposed)}.")
            yield r"\begingroup" + r"\ppindent" * (depth < MAX_DEPTH)
            yield from self._steps(entry.inside, depth + 1)
            yield r"\endgroup"
            if depth >= MAX_DEPTH:
                yield _line("", f"No longer suppose {self._listed(entry.supposed)}.")

    def _step(self, step: Step) -> Iterator[str]:
        status, standing = step_standing(self.proof, step)
        rules = (self._rule(reason) for reason in step.reasons if isinstance(reason, Rule))
        facts = (f"step~{fact.number}" if fact.lemma is self.lemma else text(fact.name) for fact in step.named)
        reasons = "; ".join((*rules, *facts))
        remarks = [reasons and f"by {reasons}", "recalled" * (step in self.recalled)]
        mark = r"$\checkmark$" if status is Status.HOLDS else rf"\textbf{{[this step is NOT PROVED: {text(standing)}]}}"
        yield _line(
            f"{step.number}.", self._math(step.claim), " ".join(["; ".join(filter(None, remarks)), mark]).strip()
        )
        yield from self._failure(step)

    def _rule(self, rule: Rule) -> str:
        if isinstance(rule, Citation):
            past = f", given time {self._math(rule.time)}" if rule.time != 0 else ""
            return text(rule.conclusion.name) + (f" with {self._values(rule.values, ':=')}" * bool(rule.values)) + past
        if isinstance(rule, induction):
            return f"induction on {self._math(rule.index)} for {self._math(rule.invariant)}"
        on_the_spot = None if rule.premises else getattr(rule, "premise", None)
        return text(rule_name(rule)) + ("" if on_the_spot is None else f", from {self._math(on_the_spot)}")

    def _values(self, values: Mapping[Term, object], sign: str) -> str:
        def shown(value: Term) -> str:
            if isinstance(value, str):
                return formula(Symbol(value))
            return self._math(value(*value.indices) if is_family(value) else term(value))

        return ", ".join(f"{shown(name)}~{sign} {shown(value)}" for name, value in values.items())

    def _failure(self, step: Step) -> Iterator[str]:
        outcome = self.proof.outcome(step)
        if outcome.verdict is Verdict.PROVED:
            return
        goal = outcome.goal
        if not step.number or self.lemma.source:  # it has no line of its own to say so
            yield _line("", rf"\textbf{{{text(step.name)}: {step_verdict(self.proof, step)}}}")
        facts = {
            "needed for": goal.role if goal else "",
            "reason": step_reason(self.proof, step),
        }
        yield from (_line("", f"{text(name)}: {text(fact)}") for name, fact in facts.items() if fact)
        if goal and goal.role:
            yield _line("", f"not shown: {self._math(goal.statement)}")
        if witness := step_witness(self.proof, step):
            yield _line("", f"witness: {self._values(witness, '=')}")
