"""Choosing the facts that go to the prover with a goal. Few make a quick proof, and leaving one out is sound."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol, Self, TypeVar

from sympy import And, Implies

from pacproof.prover.domain import conjuncts
from pacproof.prover.flatten import Flat, flatten
from pacproof.prover.inference import Goal
from pacproof.prover.lemma import Step
from pacproof.prover.terms import Term

Background = Mapping[Flat, Step]  # a hypothesis or a recalled result, and the step that answers for it


class Formula(Protocol):
    """A `Flat`, or its like in a certificate."""

    @property
    def variables(self) -> frozenset[Term]: ...
    @property
    def meanings(self) -> Sequence[Self]: ...
    @property
    def defines(self) -> Term | None: ...


Fact = TypeVar("Fact", bound=Formula)


@dataclass(frozen=True)
class Problem:
    facts: tuple[Term, ...]
    claim: Term
    drawn_on: frozenset[Step]


class Reach(IntEnum):
    """How much of the background goes with a goal."""

    BOUNDS = 0  # what it says of each of the goal's variables alone
    WITHIN = 1  # all that it says about those variables
    DEFINITIONS = 2  # and about those in their definitions
    EVERYTHING = 3  # all that bears on them, however indirectly


def problem(goal: Goal, named: Sequence[Term], background: Background, reach: Reach) -> Problem:
    claim, supposed = goal.claim, goal.supposed
    while isinstance(claim, Implies):
        claim, supposed = claim.args[1], (*supposed, claim.args[0])
    claims = flatten(claim)
    core = [flat for statement in (*supposed, *named) for flat in flatten(statement)]
    facts, chosen = selected(claims, core, background, reach)
    claim = claims[0].formula if len(claims) == 1 else And(*(flat.formula for flat in claims))  # And is slow
    return Problem(_detached(facts), claim, frozenset(background[fact] for fact in chosen))


def selected(
    claims: Sequence[Fact], core: Sequence[Fact], background: Collection[Fact], reach: Reach
) -> tuple[list[Fact], list[Fact]]:
    """All the facts that go with the claims, and those of them that are from the background."""
    variables = _variables(_with_meanings([*claims, *core]))
    if reach > Reach.WITHIN:
        variables = _grown(variables, background, _defines if reach is Reach.DEFINITIONS else _touches)
    chosen = [fact for fact in background if fact.variables <= variables and (reach or len(fact.variables) <= 1)]
    return _with_meanings([*core, *chosen], of=claims), chosen


def _with_meanings(flats: Iterable[Fact], of: Iterable[Fact] = ()) -> list[Fact]:
    found = dict.fromkeys(flats)
    waiting = [*found, *of]
    while waiting:
        new = [meaning for meaning in waiting.pop().meanings if meaning not in found]
        found.update(dict.fromkeys(new))
        waiting += new
    return list(found)


def _variables(flats: Iterable[Formula]) -> frozenset[Term]:
    return frozenset().union(*(flat.variables for flat in flats))


def _defines(fact: Formula, variables: frozenset[Term]) -> bool:
    return fact.defines in variables


def _touches(fact: Formula, variables: frozenset[Term]) -> bool:
    return not _variables(_with_meanings([fact])).isdisjoint(variables)


def _grown(
    variables: frozenset[Term], background: Collection[Formula], bears_on: Callable[[Formula, frozenset[Term]], bool]
) -> frozenset[Term]:
    while True:
        more = variables | _variables(_with_meanings(fact for fact in background if bears_on(fact, variables)))
        if more == variables:
            return variables
        variables = more


def _detached(flats: Sequence[Flat]) -> tuple[Term, ...]:
    """The formulas, after modus ponens: the prover does far more with a fact than with an implication."""
    facts = dict.fromkeys(conjunct for flat in flats for conjunct in conjuncts(flat.formula))
    while met := [f for f in facts if isinstance(f, Implies) and all(part in facts for part in conjuncts(f.args[0]))]:
        for implication in met:
            del facts[implication]
            facts.update(dict.fromkeys(conjuncts(implication.args[1])))
    return tuple(facts)
