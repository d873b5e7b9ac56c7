"""A goal as a polynomial problem: each function becomes an unknown that obeys a few lemmas."""

from collections.abc import Sequence

from pacproof.prover.decide.kernel.forms import cleared, logged
from pacproof.prover.decide.kernel.goal import Goal
from pacproof.prover.decide.kernel.lemmas import function_lemmas, multiples, range_lemmas
from pacproof.prover.decide.kernel.logic import (
    TRUE,
    Formula,
    Literal,
    atoms_of,
    domain,
    literals,
    map_literals,
    negation,
    tightened,
)
from pacproof.prover.decide.kernel.poly import Atom, Kind, Poly, Rational, magnitude
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.smt import MAX_DEGREE, Problem


def polynomial_problem(goal: Goal, linear: bool) -> Problem:
    """What a counterexample satisfies, with functions as unknowns. With `linear`, products are unknowns too."""
    facts, signs = goal.facts, goal.facts.signs
    denied = map_literals(negation(goal.claim), tightened)
    compound = [fact for fact in facts.formulas if not isinstance(fact, Literal)]
    if linear:
        formulas = [denied, *compound, *(form for forms in facts.forms.values() for form in forms)]
        formulas += [*_without_denominators([denied, *compound], signs), *_logs_of_facts(goal)]
        formulas += multiples([form for forms in facts.forms.values() for form in forms], formulas, signs)
    else:
        formulas = _without_denominators([denied, *compound, *(forms[-1] for forms in facts.forms.values())], signs)
    lemmas = function_lemmas(formulas, signs, linear)
    formulas += lemmas if linear else _without_denominators(lemmas, signs)
    ranged = formulas if linear else [Literal(Poly({(p,): 1}), ">") for p in _opaque_powers(formulas)]
    return Problem([f for f in (*formulas, *range_lemmas(ranged, signs)) if f != TRUE], linear)


def _opaque_powers(formulas: Sequence[Formula]) -> list[tuple[Atom, Rational]]:
    powers = (power for literal in literals(*formulas) for monomial in literal.poly.terms for power in monomial)
    whole = (Kind.REAL, Kind.INTEGER, Kind.BASE)
    opaque = ((a, e) if a.kind is Kind.EXP or e % 1 or magnitude(e) > MAX_DEGREE else (a, 1) for a, e in powers)
    return [(a, e) for a, e in dict.fromkeys(opaque) if e != 1 or a.kind not in whole]


def _without_denominators(formulas: Sequence[Formula], signs: Signs) -> list[Formula]:
    def change(literal: Literal) -> Formula:
        if any(e < 0 for monomial in literal.poly.terms for _, e in monomial):
            return Literal(cleared(literal.poly, signs), literal.comparison)
        return literal

    return [map_literals(formula, change) for formula in formulas]


def _logs_of_facts(goal: Goal) -> list[Formula]:
    """The facts through logs, where that speaks of a log that the goal has."""
    logs = {atom for atom in atoms_of(goal.claim, *goal.facts.formulas) if atom.kind is Kind.LOG and atom.variables}
    found: list[Formula] = []
    for fact in goal.facts.forms if logs else ():
        if fact.comparison != "!=" and all(atom.kind is not Kind.LOG for atom in fact.poly.atoms):
            form = logged(fact.poly, goal.facts.signs)
            if form and logs.intersection(form.atoms):
                found += [Literal(form, fact.comparison), *domain(form)]
    return found
