"""What is known at one place in a proof, as formulas in normal form, each with its proof."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from pacproof.prover.coq.goals import conjuncts_of
from pacproof.prover.coq.linked.binders import CACHED, opened, proposition, substituted
from pacproof.prover.coq.linked.events import alternatives_of, is_logic
from pacproof.prover.coq.linked.normal_forms import NormalForms
from pacproof.prover.coq.linked.notation import OUTCOME
from pacproof.prover.coq.linked.polynomials import Equal
from pacproof.prover.coq.linked.section import Locals, applied, conjoined
from pacproof.prover.coq.logic import opposite
from pacproof.prover.coq.statement import conditions
from pacproof.prover.coq.syntax import AND, COMPARISONS, OR, PI, ZERO, Expr, Node, joined, node, parts_of

_OF_NUMBERS = frozenset({*COMPARISONS, "+", "-", "*", "/", "^", "exp", "ln", "ceil", "power", "Rmax", PI.head})


class Fact(NamedTuple):
    """What holds for all values of some variables, each of which comes with the proof that it is in range."""

    body: Node
    variables: tuple[Node, ...]
    name: str


class Proved(NamedTuple):
    statement: Node
    proof: str


@dataclass(frozen=True, eq=False)
class Place:
    """`values` gives each index, and the outcome, the value at which facts are taken.

    Facts hold on the outcomes that agree with the section's own until `start`, or without that on all of them.
    """

    forms: NormalForms
    context: Locals
    values: Mapping[Node, Equal]
    start: Expr | None = None
    given: tuple[Proved, ...] = ()
    named: tuple[Fact, ...] = ()
    background: tuple[Fact, ...] = ()
    _meanings: dict[Node, list[FlatFact]] = field(default_factory=dict, init=False)

    def at(self, term: Expr) -> Expr:
        return substituted(term, {x.head: each.term for x, each in self.values.items() if each.term != x})

    def instance(self, fact: Fact) -> Proved:
        return Proved(
            proposition(self.at(fact.body)), applied(fact.name, *(a for x in fact.variables for a in self.values[x]))
        )

    def supposing(self, condition: Node) -> Place:
        inner = self.context.supposing(condition)
        return replace(self, context=inner, given=(*self.given, Proved(condition, inner.last.name)))

    def with_index(self, index: Node, ends: Sequence[Expr]) -> Place:
        inner = self.context.with_index(ends)
        return replace(self, context=inner, values={**self.values, index: Equal(inner.variable, inner.last.name)})

    def with_outcome(self, time: Expr) -> Place:
        """One that cannot be told from the present one at a time."""
        here, near = self.values[OUTCOME]
        inner = self.context.with_outcome(time, here)
        if self.start is not None:
            near = applied(
                "same_onwards", near, self.forms.ranges.in_order(self.context, self.start, time), inner.last.name
            )
        return replace(self, context=inner, values={**self.values, OUTCOME: Equal(inner.variable, near)})

    def flats(self, statement: Node, proof: str) -> Iterator[FlatFact]:
        """One for each conjunct."""
        if statement.head == AND:
            for part, side in zip(parts_of(statement), ("proj1", "proj2"), strict=True):
                yield from self.flats(part, f"({side} {proof})")
        elif (event := self.forms.event(self.context, statement)).formula.head == AND:
            yield from self.flats(event.formula, event.forwards(proof))
        elif conjuncts_of(event.formula):
            yield FlatFact(event.formula, event.forwards(proof), Proved(statement, proof), self)

    @cached_property
    def core(self) -> list[FlatFact]:
        return [flat for each in (*self.given, *map(self.instance, self.named)) for flat in self.flats(*each)]

    @cached_property
    def rest(self) -> list[FlatFact]:
        return [flat for each in self.background for flat in self.flats(*self.instance(each))]

    def meanings(self, atom: Node) -> list[FlatFact]:
        """What holds of a part of a formula by definition."""
        if atom not in self._meanings:
            self._meanings[atom] = [flat for each in self._definitions(atom) for flat in self.flats(*each)]
        return self._meanings[atom]

    def _definitions(self, atom: Node) -> Iterator[Proved]:
        ranges = self.forms.ranges
        match atom:
            case Node("Ind", (Node() as event,)):
                yield Proved(_between(0, atom, 1), applied("Ind_share", event))
                yield _where_defined(event, node("->", event, node("=", atom, 1)), applied("Ind_true", event))
                yield _where_defined(
                    event, node("->", node("~", event), node("=", atom, 0)), applied("Ind_false", event)
                )
            case Node("truth", (Node("All", (upto, body)) as event,)):
                for value, within in self.values.values():
                    if (binder := self.context.binder_of(value)) and binder.guard == node("among", value, 1, upto):
                        each = proposition(opened(body, value))
                        holds = f"(proj2 (truth_iff (iff_refl {event})) all)"
                        proof = f"(fun all => {applied('at_value', body, holds, within)})"
                        yield _where_defined(each, node("->", node("<", 0, atom), each), proof)
            case Node("Mean", (time, Node("fun", (x, Node("Ind", (event,)))), outcome)):
                yield Proved(_between(0, atom, 1), applied("Mean_share", time, node("fun", x, event), outcome))
            case Node("Total", (upto, Node("fun", (x, Node("Ind", (event,)))))):
                whole, counts = ranges.whole(self.context, upto), ranges.at_most(self.context, ZERO, upto)
                if whole and counts:
                    yield Proved(_between(0, atom, upto), applied("Total_share", node("fun", x, event), whole, counts))
            case _ if (binder := self.context.binder_of(atom)) and binder.guard:
                _, low, high = binder.guard.arguments
                yield Proved(_between(low, atom, high), f"(proj2 {binder.name})")

    def detached(self, flats: Iterable[FlatFact]) -> dict[Node, FlatFact]:
        """By their formulas, after modus ponens: the prover does far more with a fact than with an implication."""
        known: dict[Node, FlatFact] = {}
        for flat in flats:
            known.setdefault(flat.formula, flat)
        while met := [(flat, proof) for flat in known.values() if (proof := self._premise(flat, known))]:
            for flat, proof in met:
                del known[flat.formula]
                for new in self.flats(parts_of(flat.stated.statement)[1], applied(flat.stated.proof, proof)):
                    known.setdefault(new.formula, new)
        return known

    def _premise(self, flat: FlatFact, known: Mapping[Node, FlatFact]) -> str | None:
        statement = flat.stated.statement
        return self.found(parts_of(statement)[0], known) if statement.head == "->" else None

    def found(self, goal: Node, known: Mapping[Node, FlatFact]) -> str | None:
        """The proof of a goal whose normal form is among the facts."""
        event = self.forms.event(self.context, goal)
        parts = conjuncts_of(event.formula)
        if not all(part in known for part in parts):
            return None
        return event.backwards(conjoined([known[part].proof for part in parts]))


@dataclass(frozen=True)
class FlatFact:
    formula: Node
    proof: str = field(compare=False)
    stated: Proved = field(compare=False)  # as it was before
    place: Place = field(compare=False)

    @property
    def variables(self) -> frozenset[Node]:
        return frozenset(atoms_of(self.formula))

    @property
    def meanings(self) -> list[FlatFact]:
        return [flat for atom in atoms_of(self.formula) for flat in self.place.meanings(atom)]

    @property
    def defines(self) -> Expr | None:
        if self.stated.statement.head != "=":
            return None
        forms = self.place.forms
        return forms.term(forms.normal(self.place.context, self.stated.statement.arguments[0]).poly)


def is_about_numbers(term: Node) -> bool:
    return term.head in _OF_NUMBERS or is_logic(term)


@lru_cache(CACHED)
def atoms_of(term: Expr) -> tuple[Node, ...]:
    """The parts that the kernel takes for variables."""
    if isinstance(term, Fraction):
        return ()
    return (
        tuple(dict.fromkeys(a for each in term.arguments for a in atoms_of(each)))
        if is_about_numbers(term)
        else (term,)
    )


@lru_cache(CACHED)
def needs_of(formula: Node) -> tuple[Node, ...]:
    """What makes a formula defined, outside its atoms. Each part of a junction may lean on simpler ones."""
    if formula.head in COMPARISONS:
        return tuple(each for each in conditions(formula, is_about_numbers) if atoms_of(each))
    needs, excuses = list[Node](), list[Node]()
    parts = (conjuncts_of if formula.head == AND else alternatives_of)(formula) if formula.head in (AND, OR) else []
    for part in sorted(parts, key=lambda each: len(needs_of(each))):
        needs += (joined(OR, [*excuses, each]) for each in needs_of(part))
        excuses.append(part if formula.head == OR else opposite(part))
    return tuple(dict.fromkeys(needs))


def _between(low: Expr | int, term: Expr, high: Expr | int) -> Node:
    return node(AND, node("<=", low, term), node("<=", term, high))


def _where_defined(event: Node, statement: Node, proof: str) -> Proved:
    """The kernel takes a fact to be defined, which an event inside an atom need not be."""
    for need in reversed(needs_of(event)):
        statement, proof = node("->", need, statement), f"(fun _ => {proof})"
    return Proved(statement, f"({proof} : {statement})")
