"""A checked proof, typeset: each lemma's hypotheses, conclusions and steps, and each failure with its witness."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from pacproof.prover.assumption import Assumption
from pacproof.prover.building import term
from pacproof.prover.citing import Citation
from pacproof.prover.inference import Rule
from pacproof.prover.lemma import Lemma, Step
from pacproof.prover.printing import definitions, variables
from pacproof.prover.proof import Proof, Standing
from pacproof.prover.results.proofs import STATUS, step_reason, step_verdict, step_witness
from pacproof.prover.terms import Term
from pacproof.prover.verdict import Verdict
from pacproof.report.html.formulas import formula
from pacproof.report.html.graph import graph
from pacproof.report.html.markup import Markup, badge, facts, fitting, folded, joined, left_out, section, tag
from pacproof.report.outline import Block, outline, rule_name
from pacproof.results import Result, Status
from pacproof.text import counted

# The lemmas' share of a page of 2 MB. The paper needs about two thirds of it.
MAX_BYTES = 1_300_000
# The first few failures are the ones to mend; the rest are marked in their lemmas.
MAX_FAILURES = 12

_STEP_STATUS = {Verdict.PROVED: Status.HOLDS, Verdict.REFUTED: Status.FAILS, Verdict.UNKNOWN: Status.UNDECIDED}


class ProofView:
    def __init__(self, proof: Proof) -> None:
        self.proof = proof
        self.anchors = {lemma: f"l{number}" for number, lemma in enumerate(proof.lemmas)}

    @cached_property
    def standings(self) -> dict[Lemma, Standing]:
        return {lemma: self.proof.standing(lemma) for lemma in self.proof.lemmas}

    def failures(self) -> Markup | None:
        failed = [step for step in self.proof.steps if self._fails(step)]
        cards = [
            tag(f"article.{self._status(step)}", tag("h3", self.link(step)), self._failure(step), self._falls(step))
            for step in failed[:MAX_FAILURES]
        ]
        more = (
            tag("p.note", f"And {len(failed) - MAX_FAILURES:,} more, marked below.") if failed[MAX_FAILURES:] else None
        )
        return section("Failing steps", cards, more) if failed else None

    def graph(self) -> Markup | None:
        changes = _commas(
            joined(f"{name} = {value} in place of {name.value}") for name, value in self.proof.changes.items()
        )
        checked_with = tag("p", "Checked with ", changes, ".") if changes else None
        return section("Proof", checked_with, graph(self.standings, self.anchors)) if self.standings else None

    def lemmas(self) -> Markup:
        """If they will not all fit, those that are not proved come first in the choice."""
        by_need = sorted(self.standings, key=lambda each: self.standings[each] is Standing.PROVED)
        articles = dict(zip(by_need, fitting(map(self.lemma, by_need), MAX_BYTES), strict=False))
        return section(
            "Lemmas",
            tag("p.note", "Constants are shown at the values that were checked. ℱ is all that is known at a time."),
            left_out(len(by_need) - len(articles), "lemmas"),
            (articles.get(lemma) for lemma in self.standings),
        )

    def lemma(self, lemma: Lemma, *, unfolded: bool = False) -> Markup:
        standing = self.proof.standing(lemma)
        causes = [] if standing is Standing.PROVED else self.proof.failures(*lemma.steps)
        unfolded |= any(map(self._fails, lemma.steps))
        steps = counted(len(lemma.steps), "step")
        return tag(
            f"article.{STATUS[standing]}",
            tag("h3", lemma.name, " ", badge(STATUS[standing], standing)),
            tag("p.says", lemma.says) if self.proof.prose(lemma) else None,
            tag("p.note", f"Taken on trust: {lemma.source}.") if lemma.source else None,
            tag("p", "It falls with ", _commas(map(self.link, causes[:MAX_FAILURES])), ".") if causes else None,
            None if lemma.source else self._cited(lemma.steps),
            None if lemma.conclusions else tag("p", "It concludes nothing: end it with conclude(...)."),
            (tag("div.result", tag("span.label", step.label), self.math(step.statement)) for step in lemma.conclusions),
            self._failure(lemma.hypotheses) if self._fails(lemma.hypotheses) else None,
            self._hypotheses(lemma, lemma.steps, unfolded=True),
            None if lemma.source else folded(f"Proof, in {steps}", self._steps(outline(lemma.steps)), open=unfolded),
            id=self.anchors[lemma],
        )

    def step(self, step: Step, result: Result) -> Markup:
        """On its own, with the hypotheses that its verdict assumes."""
        reasons, failures = _commas(self._reasons(step)), self.proof.failures(step)[-MAX_FAILURES:]
        return tag(
            f"article.{result.status}",
            tag("h3", step.name, " ", badge(result.status, result.summary)),
            tag("div.result", self.statement(step), tag("span.why", "by ", reasons) if reasons else None),
            None if step in step.lemma.checks else tag("p.note", "Tried, and not kept."),
            self._cited([step]),
            ((None if each is step else tag("h4", each.name), self._failure(each)) for each in failures),
            self._hypotheses(step.lemma, [step], unfolded=False),
        )

    def math(self, statement: Term) -> Markup:
        return tag("span.math", formula(self.proof.with_numbers(statement)))

    def listed(self, statements: Iterable[Term]) -> Markup:
        return _commas(map(self.math, statements))

    def link(self, step: Step, text: str = "") -> Markup:
        if step.lemma not in self.anchors:
            return joined(step.name)
        return tag("a", text or step.name, href=f"#{self._anchor(step)}")

    def statement(self, step: Step) -> Markup:
        return tag(
            "div.line", self.math(step.claim), *([" where ", self.listed(step.supposed)] if step.supposed else [])
        )

    def witness(self, values: Mapping[Term, object]) -> Markup:
        return _commas(
            tag("span.math", formula(self.proof.with_numbers(name)), " = ", formula(term(value)))
            for name, value in values.items()
        )

    def _anchor(self, step: Step) -> str:
        listed = step.number and not step.lemma.source
        return self.anchors[step.lemma] + (f"-{step.number}" if listed else "")

    def _status(self, step: Step) -> Status:
        return _STEP_STATUS[self.proof.outcome(step).verdict]

    def _fails(self, step: Step) -> bool:
        return self._status(step) is not Status.HOLDS

    def _cited(self, steps: Sequence[Step]) -> Markup | None:
        names = dict.fromkeys(each.lemma.name for each in self.proof.support(*steps) if each.lemma.source)
        return tag("p.note", f"It rests on what is taken on trust: {'; '.join(names)}.") if names else None

    def _hypotheses(self, lemma: Lemma, steps: Sequence[Step], *, unfolded: bool) -> Markup | None:
        def remark(given: Assumption) -> str:
            duty = f"the {given.duty}'s duty" if given.duty not in ("", "definition") else given.duty
            return "; ".join(filter(None, (given.meaning, duty)))

        statements = [given.statement for given in lemma.assumptions] + [step.statement for step in steps]
        declared, defined = Markup("; ".join(variables(statements, self.math))), definitions(statements)
        lines = [
            *([tag("li", declared)] if declared else []),
            *(tag("li", self.math(each.statement), tag("span.why", remark(each))) for each in lemma.assumptions),
            *(tag("li", self.math(each), " stands for ", self.math(each.body)) for each in defined),
        ]
        title = "Hypotheses and notation" if defined else "Hypotheses"
        return folded(title, tag("ul.steps", lines), open=unfolded) if lines else None

    def _steps(self, entries: Sequence[Step | Block]) -> Markup:
        def line(entry: Step | Block) -> Markup:
            if isinstance(entry, Step):
                return self._step(entry)
            head = tag("div.line", "Suppose ", self.listed(entry.supposed), ".")
            return tag("li.suppose", head, self._steps(entry.inside))

        return tag("ul.steps", map(line, entries))

    def _step(self, step: Step) -> Markup:
        reasons = _commas(self._reasons(step))
        return tag(
            f"li.{self._status(step)}" if self._fails(step) else "li",
            tag("span.n", str(step.number), title=step.place),
            self.math(step.claim),
            tag("span.why", "by ", reasons) if reasons else None,
            self._failure(step) if self._fails(step) else None,
            id=self._anchor(step),
        )

    def _reasons(self, step: Step) -> Iterator[Markup]:
        for rule in (reason for reason in step.reasons if isinstance(reason, Rule)):
            if isinstance(rule, Citation):
                yield self.link(rule.conclusion)
            else:
                yield tag("abbr", rule_name(rule), title=rule.trusts)
        for fact in step.named:
            yield self.link(fact, f"step {fact.number}" if fact.lemma is step.lemma else "")

    def _failure(self, step: Step) -> Markup:
        outcome = self.proof.outcome(step)
        goal = outcome.goal or (step if step.number else None)
        return facts(
            ("verdict", joined(badge(self._status(step), step_verdict(self.proof, step)), f" at {step.place}")),
            ("claim", self.math(goal.claim) if goal else None),
            ("supposing", self.listed(goal.supposed) if goal else None),
            ("needed for", outcome.goal.role if outcome.goal else None),
            ("reason", step_reason(self.proof, step)),
            ("witness", self.witness(step_witness(self.proof, step))),
        )

    def _falls(self, step: Step) -> Markup | None:
        fallen = [
            self.link(lemma.hypotheses, lemma.name)
            for lemma, standing in self.standings.items()
            if standing is not Standing.PROVED and step in self.proof.failures(*lemma.steps)
        ]
        return facts(("falls", _commas(fallen[: 4 * MAX_FAILURES]))) if fallen else None


def _commas(pieces: Iterable[Markup]) -> Markup:
    return Markup(", ".join(pieces))
