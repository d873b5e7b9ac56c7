"""Choosing the facts that go to the prover with a goal. Few make a quick proof, and leaving one out is sound."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from sympy import And, Eq, Implies

from pacproof.prover.domain import conjuncts
from pacproof.prover.flatten import Flat, flatten
from pacproof.prover.lemma import Goal, Step
from pacproof.prover.terms import Term

Background = Mapping[Flat, Step]  # a hypothesis or a recalled result, and the step that answers for it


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
    variables = _variables(_with_meanings([*claims, *core]))
    if reach > Reach.WITHIN:
        variables = _grown(variables, background, _defines if reach is Reach.DEFINITIONS else _touches)
    chosen = [fact for fact in background if fact.variables <= variables and (reach or len(fact.variables) <= 1)]
    facts = _detached(_with_meanings([*core, *chosen], of=claims))
    return Problem(facts, And(*(flat.formula for flat in claims)), frozenset(background[fact] for fact in chosen))


def _with_meanings(flats: Iterable[Flat], of: Iterable[Flat] = ()) -> list[Flat]:
    found = dict.fromkeys(flats)
    waiting = [*found, *of]
    while waiting:
        new = [meaning for meaning in waiting.pop().meanings if meaning not in found]
        found.update(dict.fromkeys(new))
        waiting += new
    return list(found)


def _variables(flats: Iterable[Flat]) -> frozenset[Term]:
    return frozenset().union(*(flat.variables for flat in flats))


def _defines(fact: Flat, variables: frozenset[Term]) -> bool:
    return isinstance(fact.formula, Eq) and fact.formula.lhs in variables


def _touches(fact: Flat, variables: frozenset[Term]) -> bool:
    return not _variables(_with_meanings([fact])).isdisjoint(variables)


def _grown(
    variables: frozenset[Term], background: Background, bears_on: Callable[[Flat, frozenset[Term]], bool]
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
