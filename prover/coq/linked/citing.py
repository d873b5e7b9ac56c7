"""Applying the general form of one lemma in the proof of another."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from pacproof.prover.coq.linked.binders import Lambda, opened, proposition, substituted
from pacproof.prover.coq.linked.facts import Place, Proved
from pacproof.prover.coq.linked.goals import Goals
from pacproof.prover.coq.linked.notation import OUTCOME, START
from pacproof.prover.coq.linked.polynomials import Equal
from pacproof.prover.coq.linked.section import applied
from pacproof.prover.coq.linked.statements import Quantified
from pacproof.prover.coq.syntax import AND, ONE, Expr, Lacking, Node, joined


class Cited(NamedTuple):
    """A lemma in general form, at the values of a citation."""

    theorem: str
    variables: Mapping[str, Expr | Lambda]  # in the theorem's order
    indices: Mapping[Node, Node]  # the citing lemma's for each of its own
    hypotheses: list[Quantified]
    conclusions: list[Quantified]


class Application:
    def __init__(self, goals: Goals, place: Place, cited: Cited) -> None:
        self.goals, self.place, self.cited = goals, place, cited

    @cached_property
    def _whole(self) -> Proved:
        """All its conclusions."""
        values = self.cited.variables
        arguments = [each.term if isinstance(each, Lambda) else each for each in values.values()]
        hypotheses = [self._hypothesis(each) for each in self.cited.hypotheses]
        statement = joined(AND, (proposition(substituted(c.at_one_outcome, values)) for c in self.cited.conclusions))
        proof = applied(self.cited.theorem, *arguments, *hypotheses)
        return Proved(statement, self.place.forms.section.have(self.place.context, statement, f"exact {proof}"))

    def conclusion(self, number: int) -> Proved:
        """One of them, at the indices of the place."""
        proof, clause = self._whole.proof, self.cited.conclusions[number]
        for _ in range(number):
            proof = f"(proj2 {proof})"
        proof = f"(proj1 {proof})" if number + 1 < len(self.cited.conclusions) else proof
        values = dict(self.cited.variables)
        for each in clause.ranges:
            value = values[each.variable.head] = self.place.values.get(
                self.cited.indices[each.variable], Equal(ONE, "")
            ).term
            ends = (substituted(end, self.cited.variables) for end in each.ends)
            if not (within := self.place.forms.ranges.among(self.place.context, value, *ends)):
                raise Lacking("a proof that an index is within the cited lemma's range")
            proof = applied(proof, value, within)
        return Proved(proposition(substituted(clause.body, values)), proof)

    def _hypothesis(self, clause: Quantified) -> str:
        place, values = self.place, dict(self.cited.variables)
        if clause.random and isinstance(time := values.get(START.head), Fraction | Node):
            place = place.with_outcome(time)
            values[OUTCOME.head] = place.context.variable
        for each in clause.ranges:
            index = self.cited.indices.get(each.variable) if each.ends[:1] == (ONE,) else None
            inner = place.context.with_index([substituted(end, self.cited.variables) for end in each.ends])
            values[each.variable.head] = inner.variable
            place = replace(place, context=inner)
            if index and index in place.values and (own := place.context.binder_of(self.place.values[index].term)):
                within = own.guard and place.forms.ranges.among(inner, inner.variable, *own.guard.arguments[1:])
                place = (
                    replace(place, values={**place.values, index: Equal(inner.variable, within)}) if within else place
                )
        proof = self._body(place, proposition(substituted(clause.body, values)))
        return place.context.closed(proof, self.place.context)

    def _body(self, place: Place, body: Node) -> str:
        forms, context = place.forms, place.context
        if body.head == "known":
            time, function = body.arguments
            first = context.with_outcome()
            context = first.with_outcome(time, first.variable)
            if not (
                proof := forms.equal(context, opened(function, context.variable), opened(function, first.variable))
            ):
                raise Lacking("a proof that a value is known in time")
            return context.closed(proof, place.context)
        if body.head == "forall":
            context = context.with_outcome()
            body = proposition(opened(body, context.variable))
        if body.head != "whole":
            return self.goals.prove(place, body)
        if not (proof := forms.ranges.whole(context, body.arguments[0])):
            raise Lacking("a proof that a value is whole")
        return context.closed(proof, place.context)
