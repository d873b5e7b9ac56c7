"""Which of the spec's statements speak of an algorithm's runs, and in what way."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from pacproof.properties.conjuncts import Conjunct, conjuncts_of
from pacproof.prover.assumption import Assumption
from pacproof.prover.terms import Binomial, FromClass, Pr, Quantity, Term, Total, parts
from pacproof.spec.paper import THEOREMS, lemmas_behind
from pacproof.spec.setting import i, r, t, wrong

# The one probability that a finished run settles exactly, since it is over a fresh example alone.
OUTVOTED = Pr(Total(wrong(r, i), r) >= t / 2, t)

Statements = dict[str, tuple[Conjunct, ...]]


@cache
def assumptions_of(algorithm: str) -> list[Assumption]:
    """What the theorem assumes about a run, as against its parameters and schedule."""
    return [each for each in THEOREMS[algorithm].lemma.assumptions if about_runs(each.statement)]


@cache
def statements_of(algorithm: str, without: frozenset[str] = frozenset()) -> list[Assumption]:
    """Those assumptions, and every conclusion about a run that the theorem rests on.

    `without` names assumptions that a run is not meant to keep. The lemmas that need them are left out too.
    """
    lemmas = (lemma for lemma in lemmas_behind(algorithm) if without.isdisjoint(a.name for a in lemma.assumptions))
    conclusions = (step for lemma in lemmas for step in lemma.conclusions)
    derived = [Assumption(step.name, step.statement) for step in conclusions if about_runs(step.statement)]
    return [*(each for each in assumptions_of(algorithm) if each.name not in without), *derived]


def about_runs(statement: Term) -> bool:
    return any(isinstance(part, Quantity) and part.indices for part in parts(statement))


def pathwise(statements: Iterable[Assumption]) -> Statements:
    """The clauses that must hold on every run, however unlucky."""
    return _selected(statements, by_chance=False)


def probabilistic(statements: Iterable[Assumption]) -> Statements:
    return _selected(statements, by_chance=True)


def _selected(statements: Iterable[Assumption], *, by_chance: bool) -> Statements:
    chosen = {
        each.name: tuple(
            c for c in conjuncts_of(each.statement) if not _settled_before(c) and _by_chance(c) == by_chance
        )
        for each in statements
    }
    return {name: clauses for name, clauses in chosen.items() if clauses}


def _by_chance(clause: Conjunct) -> bool:
    return isinstance(clause.claim, Binomial) or any(mean != OUTVOTED for mean in clause.means)


def _settled_before(clause: Conjunct) -> bool:
    """`wrong` is a mistake on an example that no run draws, and an instance's class is checked before any run."""
    return isinstance(clause.claim, FromClass) or (wrong(r, i) in clause.parts and OUTVOTED not in clause.parts)
