"""Formulas about plain numbers: the kernel finds a proof, and a lemma follows it."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from pacproof.prover.claims import terms
from pacproof.prover.coq.certificate import lemma_of
from pacproof.prover.coq.lemmas import Lemma, Lemmas
from pacproof.prover.coq.linked.binders import proposition
from pacproof.prover.coq.linked.events import is_logic
from pacproof.prover.coq.linked.facts import needs_of
from pacproof.prover.coq.linked.polynomials import is_arithmetic
from pacproof.prover.coq.linked.section import Abstraction, Section, applied
from pacproof.prover.coq.logic import LINEAR, prove
from pacproof.prover.coq.rules import RULES
from pacproof.prover.coq.scope import Scope, Stuck
from pacproof.prover.coq.syntax import AND, COMPARISONS, TRUE, Expr, Lacking, Node, node, show, variables_in
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.clock import OutOfTime, time_limit
from pacproof.prover.decide.kernel.poly import Intractable
from pacproof.prover.decide.questions import entailment
from pacproof.prover.decide.search.proofs import Search
from pacproof.prover.verdict import Verdict

GLANCE = 1 / 40  # of the time limit: for a certificate from all the facts, and to see whether one can be spared
_OPERATORS: dict[str, terms.Operator] = {
    "+": "add", "*": "mul", "^": "pow", "power": "pow", "exp": "exp", "ln": "log", "Rmax": "max", "ceil": "ceil",
    "PI": "pi",
}  # fmt: skip


class Question(NamedTuple):
    wholes: tuple[Node, ...]
    facts: tuple[Node, ...]
    goal: Node
    quick: bool

    @property
    def hypotheses(self) -> list[Node]:
        """The kernel takes a fact to be defined, and Coq must be told."""
        needs = (need for each in self.facts for need in needs_of(each))
        return list(dict.fromkeys([*(node("whole", each) for each in self.wholes), *self.facts, *needs]))

    def decided(self, seconds: float) -> Decision:
        with time_limit(seconds):
            return entailment(list(map(self._statement, self.facts)), self._statement(self.goal), Search(), self.quick)

    def _statement(self, formula: Node) -> terms.Statement:
        if formula.head in COMPARISONS:
            left, right = map(self._term, formula.arguments)
            return terms.relation(left, {"=": "==", "<>": "!="}.get(formula.head, formula.head), right)
        parts = tuple(self._statement(proposition(each)) for each in formula.arguments)
        return terms.Junction("and" if formula.head in (AND, TRUE.head) else "or", parts)

    def _term(self, part: Expr) -> terms.Term:
        if isinstance(part, Fraction):
            return part
        arguments = list(map(self._term, part.arguments))
        if part.head == "/":
            return terms.reciprocal(*arguments)
        if part.head in _OPERATORS:
            return terms.call(_OPERATORS[part.head], *arguments)
        return terms.Variable(part.head, part in self.wholes)


class Inequalities:
    def __init__(self, section: Section, seconds: float) -> None:
        self.section, self.seconds = section, seconds
        self.lemmas = Lemmas(RULES)
        self.lacking: Lacking | None = None  # for the latest proof that could not be followed
        self._found: dict[Question, Lemma | None] = {}

    def lemma(self, question: Question) -> Lemma | None:
        if question not in self._found:
            with np.errstate(all="ignore"):
                self._found[question] = self._lemma(question)
            self.section.general |= {f"step_{number}": text for number, text in enumerate(self.lemmas.texts, 1)}
        return self._found[question]

    def _lemma(self, question: Question) -> Lemma | None:
        with time_limit(self.seconds), suppress(Stuck, OutOfTime, Intractable):
            return self._linear(question)
        if (decision := question.decided(self.seconds / 2)).verdict is not Verdict.PROVED:
            return None
        return self._followed(question, decision, self.seconds * GLANCE) or self._followed(
            *self._with_few_facts(question, decision), self.seconds
        )

    def _linear(self, question: Question) -> Lemma:
        """Most goals follow with every function and every product taken for an unknown."""
        abstract = Abstraction(
            lambda term: is_arithmetic(term) or is_logic(term) or term.head in (*COMPARISONS, "whole")
        )
        plain = {proposition(abstract(each)): each for each in question.hypotheses}
        goal, variables = proposition(abstract(question.goal)), variables_in(*question.hypotheses, question.goal)
        lemma = self.lemmas.add(
            list(abstract.values), list(plain), goal, lambda s: f"exact {prove(s, goal, LINEAR)}", "linear"
        )
        values, hypotheses = list(map(proposition, abstract.variables)), [plain[each] for each in lemma.hypotheses]
        if set(values) <= set(variables):
            return Lemma(lemma.name, values, hypotheses)

        def tactic(scope: Scope) -> str:
            return f"exact {applied(lemma.name, *values, *(scope.given[each] for each in hypotheses))}"

        return self.lemmas.add(variables, hypotheses, question.goal, tactic, "the same, of functions")

    def _with_few_facts(self, question: Question, decision: Decision) -> tuple[Question, Decision]:
        """The kernel is far better at ignoring a fact than the search for a certificate is."""
        for fact in sorted(question.facts, key=lambda each: -len(show(each))):
            fewer = question._replace(facts=tuple(each for each in question.facts if each != fact))
            if (found := fewer.decided(self.seconds * GLANCE)).verdict is Verdict.PROVED:
                question, decision = fewer, found
        return question, decision

    def _followed(self, question: Question, decision: Decision, seconds: float) -> Lemma | None:
        hypotheses: Sequence[Node] = question.hypotheses
        try:
            with time_limit(seconds):
                return lemma_of(
                    self.lemmas, variables_in(*hypotheses, question.goal), hypotheses, question.goal, decision
                )
        except Lacking as lacking:
            self.lacking = lacking
        except OutOfTime:
            self.lacking = Lacking("time: give more --seconds")
        except (Stuck, Intractable):
            self.lacking = Lacking("the algebra that links a goal to its normal form")
        return None
