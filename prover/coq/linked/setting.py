"""A statement's names and hypotheses as a Coq section, in which its conclusions are proved."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache

from sympy import Symbol

from pacproof.prover.coq.linked.binders import Lambda, proposition, substituted
from pacproof.prover.coq.linked.citing import Cited
from pacproof.prover.coq.linked.facts import Fact, Place, Proved
from pacproof.prover.coq.linked.general_forms import GeneralForms
from pacproof.prover.coq.linked.goals import Goals
from pacproof.prover.coq.linked.inequalities import Inequalities
from pacproof.prover.coq.linked.normal_forms import NormalForms
from pacproof.prover.coq.linked.notation import OUTCOME, START, key_of
from pacproof.prover.coq.linked.polynomials import Equal
from pacproof.prover.coq.linked.ranges import Declaration
from pacproof.prover.coq.linked.section import Locals, applied, conjoined
from pacproof.prover.coq.linked.statements import IndexRange, LemmaStatement, Quantified, sources
from pacproof.prover.coq.syntax import AND, ONE, Expr, Lacking, Node, joined, node, parts_of, show
from pacproof.prover.lemma import Lemma
from pacproof.prover.terms import Quantity, Term


class LemmaSection:
    """Its `place` is at any outcome and any values of the indices, so that what is proved there holds at all."""

    def __init__(self, statement: LemmaStatement, general: GeneralForms, inequalities: Inequalities) -> None:
        self.statement, self.write, self.general = statement, statement.write, general
        self.section, self.goals, self.sources = inequalities.section, Goals(inequalities), sources(statement.lemma)
        self.ranges = [statement.range(each) for each in statement.indices]
        assumed = cache(lambda claim: self.goals.prove(fixed, claim))
        self.forms = NormalForms(self.section, list(dict.fromkeys(each.ends[1] for each in self.ranges)), assumed)
        hypotheses = tuple(fact for each in enumerate(statement.hypotheses) for fact in self._assumed(*each))
        fixed = Place(self.forms, Locals(), {}, background=tuple(each for each in hypotheses if not each.variables))
        context, values = Locals(), dict[Node, Equal]()
        if statement.general and statement.timed:
            context = context.with_outcome(START, OUTCOME)
            values[OUTCOME] = Equal(context.variable, context.last.name)
        elif statement.random and not statement.general:
            context = context.with_outcome()
            values[OUTCOME] = Equal(context.variable, "")
        context, start = _with_indices(context, self.ranges, values), START if statement.general else None
        self.place = Place(self.forms, context, values, start, background=hypotheses)

    def _assumed(self, number: int, clause: Quantified) -> Iterator[Fact]:
        """A declaration goes to the normal forms instead."""
        name, body = f"given_{number}", parts_of(clause.body)[1] if clause.body.head == "forall" else clause.body
        if body.head == "known":
            quantity = parts_of(parts_of(body)[-1])[1]
            self.forms.ranges.known[quantity.head] = Declaration(clause.ranges, name, body.arguments[0])
        elif body.head == "whole":
            self.forms.ranges.wholes[parts_of(body)[0].head] = Declaration(clause.ranges, name)
        else:
            everywhere = clause.random and (self.statement.timed or not self.statement.general)
            yield Fact(body, (OUTCOME,) * everywhere + tuple(each.variable for each in clause.ranges), name)

    def fact(self, place: Place, supposed: Sequence[Term], prove: Callable[[Place], Proved]) -> Fact:
        """What can be proved under some suppositions."""
        inner, premises = place, [proposition(place.at(self.write(each))) for each in supposed]
        for each in premises:
            inner = inner.supposing(each)
        statement, proof = prove(inner)
        for each in reversed(premises):
            statement = node("->", each, statement)
        return self.generalised(Proved(statement, inner.context.closed(proof, place.context)))

    def proved(self, place: Place, clause: Quantified, note: str = "") -> Fact:
        goal = proposition(place.at(clause.body))
        return self.generalised(Proved(goal, self.goals.prove(place, goal)), note)

    def generalised(self, given: Proved, note: str = "") -> Fact:
        name = self.section.lemma(self.place.context, given.statement, f"exact {given.proof}", note)
        back = {str(each.term): x for x, each in self.place.values.items()}
        return Fact(proposition(substituted(given.statement, back)), tuple(self.place.values), name)

    def cited(self, lemma: Lemma, values: Mapping[Term, Term], indices: Mapping[Term, Term], time: Expr) -> Cited:
        """`values` are by the cited lemma's own names. What has none stands for itself, or for a number."""
        theirs, mine = self.general[lemma], self.statement
        variables: dict[str, Expr | Lambda] = {START.head: time} if theirs.timed else {}
        variables |= {OUTCOME.head: self.place.at(OUTCOME)} if theirs.random else {}
        own = {key_of(each) for each in (*mine.parameters, *mine.quantities)}
        for each in (*theirs.parameters, *theirs.quantities):
            name, written = theirs.write.name(each).head, self.write(values.get(each, each))
            if each not in values and key_of(each) not in own:
                written = Fraction(-1 if isinstance(each, Symbol) and each.is_nonpositive else 1)
            if isinstance(each, Quantity):
                parameters = (self.write.name(indices[index] if each in values else index) for index in each.indices)
                variables[name] = Lambda((*parameters, OUTCOME), written)
            else:
                variables[name] = self.place.at(written)
        renamed = {theirs.write.name(each): self.write.name(indices.get(each, each)) for each in theirs.indices}
        return Cited(self._theorem(lemma), variables, renamed, theirs.hypotheses, theirs.concluding)

    def _theorem(self, lemma: Lemma) -> str:
        """Its general form, on this space."""
        if lemma.source:
            return f"cited_{self.sources.index(lemma)}"
        name = "general" if lemma is self.statement.lemma else f"{self.general.modules[lemma]}.general"
        return " ".join([name, *self.general[lemma].setting, *map(self._theorem, sources(lemma))])

    def closed(self, clause: Quantified, fact: Fact) -> str:
        """The proof of a conclusion. The indices that it does not mention are 1."""
        context, values = Locals(), dict[Node, Equal]()
        if OUTCOME in self.place.values and self.statement.general:
            values[OUTCOME] = Equal(OUTCOME, applied("same_self", START, OUTCOME))
        elif OUTCOME in self.place.values:
            context = context.with_outcome()
            values[OUTCOME] = Equal(context.variable, "")
        context = _with_indices(context, clause.ranges, values)
        for each in self.ranges:
            if not (within := self.forms.ranges.among(Locals(), ONE, *each.ends)):
                raise Lacking(f"a proof that {each.index} takes some value")
            values.setdefault(each.variable, Equal(ONE, within))
        proof = context.closed(Place(self.forms, context, values).instance(fact).proof, Locals())
        needless = OUTCOME in values and not self.statement.general and not clause.random
        return applied("on_some_outcome", proof) if needless else proof

    def text(self, theorem: str, proofs: Sequence[str]) -> str:
        """The section, which ends with the theorem that all the conclusions hold, after the lemmas before it."""
        stated, main = self.statement, self.general.main
        assumed = {self._theorem(each): f"{main}.{self.general.statements.cited(each)}" for each in self.sources}
        given = {f"given_{number}": show(stated.assumed(each), 99) for number, each in enumerate(stated.hypotheses)}
        opening = (
            f"Variable {name} : {kind}." for name, kind in (stated.setting | assumed | stated.variables | given).items()
        )
        claim, proof = joined(AND, map(stated.concluded, stated.concluding)), conjoined(proofs)
        closing = f"Theorem {theorem} : {show(claim, 99)}.\nProof using All. exact {proof}. Qed.\nEnd Of_{theorem}.\n"
        before, within = self.section.take(proof)
        return "\n".join([*before, f"Section Of_{theorem}.", *opening, "", *within, closing])


def _with_indices(context: Locals, ranges: Sequence[IndexRange], values: dict[Node, Equal]) -> Locals:
    """Each stands for itself, which goes into `values`."""
    for each in ranges:
        context = context.with_index(each.ends, each.variable)
        values[each.variable] = Equal(each.variable, context.last.name)
    return context
