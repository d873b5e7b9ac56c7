"""One Coq lemma for each goal of a kernel proof: that the goal has no counterexample."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from textwrap import indent
from typing import NamedTuple

from pacproof.prover.coq.detours import detours
from pacproof.prover.coq.goals import conjuncts_of, counterexample, proposition_of
from pacproof.prover.coq.logic import QUICK, Refuter, assume, conclude, prove, refute
from pacproof.prover.coq.scope import Refined, Scope, Stuck
from pacproof.prover.coq.syntax import FALSE, Expr, Lacking, Node, replaced, show
from pacproof.prover.decide.kernel.goal import Goal, Proof

Values = Mapping[Node, Expr]
Rule = Callable[["Lemmas", Scope, Proof], str]  # gives a tactic that proves False, or is stuck


class Lemma(NamedTuple):
    name: str
    variables: Sequence[Node]
    hypotheses: Sequence[Node]  # only those that its proof uses, so that only those need be shown


class Lemmas:
    """The lemmas of one certificate, each after those that it uses."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules
        self.texts: list[str] = []
        self._made: dict[Goal, Lemma | Lacking] = {}

    def add(
        self, variables: Sequence[Node], hypotheses: Sequence[Node], conclusion: Node, tactic: Refuter, note: str
    ) -> Lemma:
        units: dict[Node, Fraction] = {}
        while True:
            with suppress(Refined):
                scope = Scope(units)
                names = [scope.script.hypothesis() for _ in hypotheses]
                for hypothesis, name in zip(hypotheses, names, strict=True):
                    assume(scope, hypothesis, name)
                closing = tactic(scope)
                break
        used = sorted(number for number in scope.script.needed(closing, 0) if number < len(hypotheses))
        lemma = Lemma(f"step_{len(self.texts) + 1}", variables, [hypotheses[number] for number in used])
        binders = [f"({x} : R)" for x in variables] + [f"({names[n]} : {show(hypotheses[n], 99)})" for n in used]
        body = indent(scope.script.block(0, "", closing), "  ")
        heading = " ".join(["Lemma", lemma.name, *binders, ":", show(conclusion, 99)])
        self.texts.append(f"(* {note} *)\n{heading}.\nProof.\n{body}.\nQed.\n")
        return lemma

    def of(self, proof: Proof) -> Lemma:
        if (goal := proof.step.goal) not in self._made:
            self._made[goal] = Lacking("a proof that does not go round in a circle")
            try:
                made = self._attempt(proof)
                others = map(self._attempt, detours(proof.step, self.rules) if isinstance(made, Lacking) else ())
                made = next((each for each in others if isinstance(each, Lemma)), made)
            finally:  # with more time, it may be tried again
                del self._made[goal]
            self._made[goal] = made
        if isinstance(made := self._made[goal], Lacking):
            raise made
        return made

    def _attempt(self, proof: Proof) -> Lemma | Lacking:
        rule = proof.step.maker.co_name
        try:
            return self.add(*counterexample(proof.step.goal), FALSE, lambda scope: self._follow(scope, proof), rule)
        except Lacking as lacking:
            return lacking

    def _follow(self, scope: Scope, proof: Proof) -> str:
        """Where the rule cannot be followed, the goal may still be plain."""
        rule = proof.step.maker.co_name
        try:
            if rule not in self.rules:
                raise Lacking(f"the rule `{rule}`")
            return self.rules[rule](self, scope.fork(), proof)
        except (Stuck, Lacking) as error:
            with suppress(Stuck):
                if proof.proofs or rule not in self.rules:
                    return refute(scope, QUICK)
            if isinstance(error, Lacking):
                raise
            raise Lacking(f"the algebra for one use of the rule `{rule}`") from None

    def apply(self, scope: Scope, proof: Proof, values: Values | None = None) -> str:
        """Refute the scope, by showing that it holds a counterexample to the goal of `proof`."""
        lemma = self.of(proof)
        arguments = [show((values or {}).get(x, x)) for x in lemma.variables]
        arguments += [prove(scope, _at(hypothesis, values)) for hypothesis in lemma.hypotheses]
        return f"exact ({' '.join([lemma.name, *arguments])})"

    def establish(self, scope: Scope, claim: Node, proof: Proof, values: Values | None = None) -> None:
        """Add to the scope a claim that amounts to that of `proof`."""
        parts = conjuncts_of(claim)
        for part in parts:
            with suppress(Stuck):
                if part is not parts[-1] or not proof.proofs:
                    prove(scope, part, QUICK)
            if part not in scope.given:
                conclude(scope, part, lambda inner: self._apply_or_refute(inner, proof, values))

    def _apply_or_refute(self, scope: Scope, proof: Proof, values: Values | None) -> str:
        with suppress(Stuck):
            return self.apply(scope, proof, values)
        return refute(scope)

    def learn(self, scope: Scope, proof: Proof, values: Values | None = None) -> None:
        self.establish(scope, _at(proposition_of(proof.step.goal.claim), values), proof, values)


def _at(proposition: Node, values: Values | None) -> Node:
    for x, value in (values or {}).items():
        proposition = replaced(proposition, x, value)
    return proposition
