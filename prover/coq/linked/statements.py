"""A lemma as Coq states it: what is declared of its names, its hypotheses, and its conclusions.

What is concluded comes with the conditions for its terms to be defined. What is assumed comes without them, which only
makes the theorem stronger.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from types import UnionType
from typing import NamedTuple

from sympy import S, Symbol

from pacproof.prover.assumption import Assumption
from pacproof.prover.coq.linked.notation import OUTCOME, START, Names, Writer, comment, key_of, takes_outcome
from pacproof.prover.coq.syntax import AND, Expr, Node, node, show, subterms
from pacproof.prover.domain import domain
from pacproof.prover.flatten import sign_conditions
from pacproof.prover.inference import Goal
from pacproof.prover.lemma import Lemma, Step, lemmas_in
from pacproof.prover.printing import names_in
from pacproof.prover.terms import Constant, Defined, FromClass, Index, Law, Mean, Quantity, Term, free_indices, parts

WIDTH = 120
# A line that is too long is broken after a connective, or between two groups of variables.
_BREAKS = re.compile(r"(?<=->|/\\) (?=[^RΩ])|(?<= R\)) (?=\()")


class IndexRange(NamedTuple):
    """The values that an index takes. Without ends, it is any real number."""

    index: Term
    variable: Node
    ends: tuple[Expr, ...] = ()

    def over(self, body: Node) -> Node:
        guarded = node("->", node("among", self.variable, *self.ends), body) if self.ends else body
        return node("forall", self.variable, guarded)


class Quantified(NamedTuple):
    """What holds at every value of some indices."""

    ranges: tuple[IndexRange, ...]
    body: Node
    random: bool = False  # whether it speaks of the outcome `o`
    note: str = ""

    @property
    def at_one_outcome(self) -> Node:
        body = self.body
        for each in reversed(self.ranges):
            body = each.over(body)
        return body


def sources(lemma: Lemma) -> list[Lemma]:
    """The cited theorems on which a lemma rests."""
    return [] if lemma.source else [each for each in lemmas_in([lemma]) if each.source]


class LemmaStatement:
    """With a `write` that is shifted, the statement is in general form: it holds given what an outcome `o` has shown
    by any time `start`, if the hypotheses hold on all outcomes that agree with `o` until then. Without `timed` it says
    nothing of chance, and they need hold at `o` alone.

    `terms` are all that the lemma's names are taken from, and `cited` the statements that it may use.
    """

    def __init__(self, lemma: Lemma, write: Writer, terms: Sequence[Term], cited: Sequence["LemmaStatement"]) -> None:
        self.lemma, self.write, self.general = lemma, write, write.shifted
        self._inside = {part for each in terms for part in parts(each)}
        self.timed: bool = self._has(Mean | Law) or any(each.timed for each in cited)
        self.random: bool = self.timed or any(map(takes_outcome, self._inside)) or any(each.random for each in cited)
        self.from_class: bool = self._has(FromClass) or any(each.from_class for each in cited)
        named = [each for each in names_in(terms) if not isinstance(each, Constant) and each not in write.pinned]
        for each in named:  # in this order, so that those of the statement keep their own spelling
            write.name(each)
        self.indices = [each for each in named if isinstance(each, Index)]
        self.definitions = _in_order([each for each in named if isinstance(each, Defined)])
        self.parameters = [each for each in named if isinstance(each, Symbol) and not isinstance(each, Index)]
        self.quantities = [each for each in named if isinstance(each, Quantity)]
        self.hypotheses = [
            *self._declarations(),
            *(
                self.clause(Goal(each.statement), self._note(each))
                for each in lemma.assumptions
                if each.statement is not S.true
            ),
        ]
        self.conclusions = {step: list(self._concluded(step)) for step in lemma.conclusions}
        self.concluding = [each for clauses in self.conclusions.values() for each in clauses]

    def _note(self, assumption: Assumption) -> str:
        """Its author's words were written for the constants as they stand."""
        changed = any(getattr(key, "value", None) != value for key, value in self.write.values.items())
        return ": ".join(filter(None, [assumption.label, assumption.meaning * (not changed)]))

    def _has(self, kind: type | UnionType) -> bool:
        return any(isinstance(part, kind) for part in self._inside)

    def clause(self, goal: Goal, note: str = "") -> Quantified:
        body = self.write.event(goal.claim)
        for supposed in reversed(goal.supposed):
            body = node("->", self.write.event(supposed), body)
        free = free_indices(goal.statement)
        return Quantified(
            tuple(self.range(each) for each in self.indices if each in free), body, _is_random(body), note
        )

    def range(self, index: Index, low: int = 1) -> IndexRange:
        return IndexRange(index, self.write.name(index), (Fraction(low), self.write(index.size)))

    def _declarations(self) -> Iterator[Quantified]:
        for symbol in self.parameters:
            if symbol.is_integer:
                yield Quantified((), node("whole", self.write(symbol)))
            yield from (self.clause(Goal(condition)) for condition in sign_conditions(symbol))
        for each in self.quantities:
            ranges = tuple(self._mentioned(each, place) for place in range(len(each.indices)))
            if each.known is not S.Infinity and (self.timed or not self.general):
                yield Quantified(
                    ranges, node("known", self.write.time(each.known), node("fun", OUTCOME, self.write(each)))
                )
            if each.is_integer:
                yield Quantified(ranges, node("forall", OUTCOME, node("whole", self.write(each))))

    def _mentioned(self, quantity: Quantity, place: int) -> IndexRange:
        """In general form, a declaration speaks only of the entries that are mentioned, which is easier to meet."""
        index = quantity.indices[place]
        values = {part.args[place] for part in self._inside if key_of(part) is type(quantity)}
        for low in (1, 0) if self.general and isinstance(index, Index) else ():
            within = {each for each in self.indices if each.size == index.size} | {S.One, index.size}
            if values <= within | {each - 1 + low for each in within}:
                return self.range(index, low)
        return IndexRange(index, self.write.name(index))

    def _concluded(self, step: Step) -> Iterator[Quantified]:
        conditions = () if self.lemma.source else domain(step.statement)
        yield from dict.fromkeys(self.clause(each, "a term of the next conclusion is defined") for each in conditions)
        yield self.clause(Goal(step.claim, step.supposed), f"conclusion {step.label}")

    def assumed(self, clause: Quantified) -> Node:
        if self.general and self.timed and clause.random:
            return node("Given", START, OUTCOME, node("fun", OUTCOME, clause.at_one_outcome))
        return self.concluded(clause)

    def concluded(self, clause: Quantified) -> Node:
        everywhere = clause.random and not self.general
        return node("forall", Node(f"{OUTCOME} : Ω"), clause.at_one_outcome) if everywhere else clause.at_one_outcome

    @property
    def setting(self) -> dict[str, str]:
        """The names that a cited theorem shares with the lemma that cites it, with their types."""
        return ({"Ω": "Space"} if self.random else {}) | ({"FromClass": "Relation Ω"} if self.from_class else {})

    @property
    def variables(self) -> dict[str, str]:
        """All other names, with their types."""
        typed = {START.head: "R"} if self.general and self.timed else {}
        typed |= {OUTCOME.head: "Ω"} if self.general and self.random else {}
        typed |= {self.write.name(each).head: "R" for each in self.parameters}
        return typed | {self.write.name(each).head: "R -> " * len(each.args) + "Ω -> R" for each in self.quantities}


def _is_random(body: Node) -> bool:
    return OUTCOME in subterms(body)


def _in_order(definitions: Sequence[Term]) -> list[Term]:
    """Each after those in its body."""
    return sorted(definitions, key=lambda each: len({type(p) for p in parts(each) if isinstance(p, Defined)}))


class LemmaStatements:
    """The statements of a proof's lemmas, for a reader. A cited theorem is in general form."""

    def __init__(self, lemmas: Sequence[Lemma], values: Mapping[Term, Term]) -> None:
        titles = Names()
        self.titles = {lemma: titles(lemma, lemma.name) for lemma in lemmas}
        self.values = values
        self._stated: dict[Lemma, LemmaStatement] = {}

    def __getitem__(self, lemma: Lemma) -> LemmaStatement:
        if lemma not in self._stated:
            names = Names(self.titles[each] for each in sources(lemma))
            self._stated[lemma] = self.written(lemma, Writer(names, self.values, shifted=bool(lemma.source)))
        return self._stated[lemma]

    def written(self, lemma: Lemma, write: Writer) -> LemmaStatement:
        return LemmaStatement(lemma, write, lemma.stated, [] if lemma.source else [self[each] for each in lemma.cites])

    def cited(self, source: Lemma) -> str:
        return " ".join([self.titles[source], *self[source].setting])

    def text(self, lemma: Lemma) -> str:
        stated = self[lemma]
        setting = _binders(stated.setting)
        # A cited theorem is about the space of the lemma that assumes it.
        parameters, own = ([setting], []) if lemma.source else ([], [f"forall {setting},"])
        title = " ".join(filter(None, ["Definition", self.titles[lemma], *parameters, ": Prop :="]))
        opening = [*own * bool(setting), *(f"{self.cited(each)} ->" for each in sources(lemma))]
        lines = [*(f"  {each}" for each in opening), *map(_filled, self._body(stated))]
        origin = f"{lemma.name}. ASSUMED, from: {lemma.source}" if lemma.source else lemma.name
        return "\n".join([comment(origin), title, *lines]) + "\n"

    def _body(self, stated: LemmaStatement) -> Iterator[list[str]]:
        """Each paragraph, as its sentences."""
        write = stated.write
        yield from [[f"forall {_binders(stated.variables)},"]] * bool(stated.variables)
        for each in stated.definitions:
            arguments = [*(f"({write.name(x)} : R)" for x in each.indices), *["(o : Ω)"] * takes_outcome(each)]
            name = " ".join([write.name(each).head, *arguments])
            yield [f"let {name} := {show(_readable(write(each.body)), 99)} in"]
        for note, clauses in groupby(stated.hypotheses, lambda each: each.note):
            yield [*[comment(note)] * bool(note), *(f"{show(_readable(stated.assumed(c)), 98)} ->" for c in clauses)]
        yield []
        for number, each in enumerate(stated.concluding, 1):
            joint = f" {AND}" if number < len(stated.concluding) else "."
            yield [comment(each.note), show(_readable(stated.concluded(each)), 79) + joint]


def _filled(sentences: Sequence[str]) -> str:
    lines = [" "]
    for sentence in sentences:
        for number, piece in enumerate(_BREAKS.split(sentence)):
            if lines[-1].strip() and len(lines[-1]) + len(piece if number else sentence) >= WIDTH:
                lines.append("   " if number else " ")
            lines[-1] += f" {piece}"
    return "\n".join(lines).rstrip()


def _binders(typed: Mapping[str, str]) -> str:
    """Neighbours of one type share their brackets."""
    groups: list[tuple[list[str], str]] = []
    for name, kind in typed.items():
        if not groups or groups[-1][1] != kind:
            groups.append(([], kind))
        groups[-1][0].append(name)
    return " ".join(f"({' '.join(names)} : {kind})" for names, kind in groups)


def _readable(term: Expr) -> Expr:
    """The same term to Coq, with Pr for the mean of an indicator, and w r i for fun o => w r i o."""
    if isinstance(term, Fraction):
        return term
    match term:
        case Node("Mean", (time, Node("fun", (_, Node("Ind", (event,)))), outcome)):
            term = node("Pr", time, node("fun", OUTCOME, event), outcome)
        case Node("fun", (variable, Node(head, (*indices, last)))) if variable == last == OUTCOME:
            if head != "forall" and not any(OUTCOME in subterms(each) for each in indices):
                term = node(head, *indices)
    return node(term.head, *map(_readable, term.arguments))
