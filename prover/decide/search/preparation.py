"""Steps that are taken without weighing alternatives, since they lose nothing or next to nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice
from math import floor

import numpy as np

from pacproof.prover.decide.kernel import calculus, rules
from pacproof.prover.decide.kernel.forms import Bound, cleared, growth, subtrahends
from pacproof.prover.decide.kernel.functions import derivative
from pacproof.prover.decide.kernel.goal import Facts, Goal, Step, is_simple
from pacproof.prover.decide.kernel.logic import (
    FALSE,
    TRUE,
    Literal,
    Some,
    all_of,
    atoms_of,
    conjuncts,
    domain,
    literals,
    variables_of,
)
from pacproof.prover.decide.kernel.poly import REPEATED, Atom, Intractable, Kind, Poly
from pacproof.prover.decide.search.discrete import discrete_atoms, simplification
from pacproof.prover.decide.search.numeric import SURE
from pacproof.prover.decide.search.position import FUNCTIONS, Chain, chain, points_of

MAX_REMAINDERS = 10  # of one division that are taken one by one
MAX_CASES = 200  # values of one integer that are taken one by one
MANY = 4  # variables, among which weighing the move of each would be slow


def plausible(goal: Goal) -> bool:
    if FALSE in goal.facts.formulas:
        return True
    points = points_of(goal)
    if all(isinstance(fact, Literal) and fact.is_inequality for fact in goal.facts.formulas):
        for part in conjuncts(goal.claim):
            real = all(atom.kind not in (Kind.INTEGER, Kind.CEIL) for atom in atoms_of(part))
            if (
                real
                and isinstance(part, Literal)
                and part.comparison == "!="
                and {1, -1} <= set(points.signs(part.poly))
            ):
                return False  # it is almost surely 0 on the way from one sign to the other
    return not (points.margin(goal.claim) < -SURE).any()


def is_algebraic(goal: Goal) -> bool:
    kinds = {atom.kind for atom in atoms_of(goal.claim, *goal.facts.formulas) if atom.variables}
    return kinds.isdisjoint((*FUNCTIONS, Kind.POW, Kind.LAMBERTW)) and not discrete_atoms(goal)


def focus(goal: Goal) -> Step | None:
    """Forget the facts that no chain of shared variables links to the claim."""
    linked = set(variables_of(goal.claim))
    pending = {fact: variables_of(fact) for fact in goal.facts.formulas}
    while near := [fact for fact, mentioned in pending.items() if not linked.isdisjoint(mentioned)]:
        linked.update(*(pending.pop(fact) for fact in near))
    if not pending or not linked:
        return None
    return rules.forget(goal, [fact for fact in goal.facts.formulas if fact not in pending])


def by_values(goal: Goal) -> Iterator[Step]:
    """The cases of each variable in the claim that takes only listed values, as a loss of 0 or 1 does."""
    for fact in goal.facts.formulas:
        if isinstance(fact, Some) and all(isinstance(part, Literal) and part.comparison == "==" for part in fact.parts):
            variables = variables_of(fact)
            if len(variables) == 1 and variables <= variables_of(goal.claim) and (step := rules.cases(goal, fact)):
                yield step


def leaner(goal: Goal) -> Step | None:
    """Forget facts with functions in them that the claim seems not to need."""
    kept = list(goal.facts.formulas)
    if any(atom.kind in (Kind.POW, Kind.MAX, Kind.CEIL) for atom in atoms_of(goal.claim)):
        return None  # it may need a fact only at a kink, where no sample falls
    for fact in goal.facts.formulas if points_of(goal).count and variables_of(goal.claim) else ():
        if not isinstance(fact, Literal) or any(not atom.is_variable and atom.variables for atom in fact.poly.atoms):
            lean = Goal(Facts.of(other for other in kept if other != fact), goal.claim)
            if any(
                cleared(f.poly, lean.facts.signs) != cleared(f.poly, goal.facts.signs) for f in literals(goal.claim)
            ):
                continue
            margins = points_of(lean).margin(goal.claim)
            if len(margins) and not (margins < -SURE).any() and np.isnan(margins).mean() < 0.2:
                kept.remove(fact)
    return rules.forget(goal, kept) if len(kept) < len(goal.facts.formulas) else None


def substitution(goal: Goal) -> Step | None:
    """Prefers a variable that is defined outright, and keeps integers as long as it can."""
    facts = goal.facts
    chosen: dict[Atom, Poly] = {}
    for fact in facts.forms:
        if fact.comparison == "==" or (not fact.strict and Literal(-fact.poly, ">=") in facts.forms):
            free = sorted(fact.poly.variables - chosen.keys(), key=partial(_awkwardness, goal, fact.poly))
            if fact.comparison == "==" or -fact.poly not in chosen.values():
                chosen.update(islice(((x, fact.poly) for x in free if _may_go(goal, x, facts.solved(fact, x))), 1))
    return rules.substitute(goal, *chosen) if chosen else None


def _may_go(goal: Goal, x: Atom, solution: Bound | None) -> bool:
    """The limits of a sum must stay plainly whole."""
    limits = (end for atom in discrete_atoms(goal) if atom.kind in REPEATED for end in atom.limits)
    return solution is not None and (solution.value.is_integer or all(x not in end.variables for end in limits))


def _awkwardness(goal: Goal, equation: Poly, x: Atom) -> tuple[bool, bool, bool, bool, Atom]:
    coefficient, integer = equation.terms.get(((x, 1),)), x.kind is Kind.INTEGER
    buried = any(x in atom.variables for atom in atoms_of(goal.claim) if atom.kind in FUNCTIONS)
    return integer, integer and coefficient not in (1, -1), coefficient is None, coefficient is None and buried, x


def log_step(goal: Goal) -> Chain | None:
    claim, signs = goal.claim, goal.facts.signs
    if isinstance(claim, Literal) and any(map(growth, claim.poly.terms)):
        for smaller in subtrahends(claim.poly):
            if signs.strict_sign(claim.poly + smaller) > 0 and signs.weak_sign(smaller) > 0:
                with suppress(Intractable):
                    return chain(rules.both_sides(goal, smaller, 0))
    return None


def preparation(goal: Goal, is_easy: Callable[[Goal], object]) -> Step | None:
    """A step that loses nothing, towards a smooth claim about real variables."""
    if isinstance(goal.claim, Literal) and goal.claim.comparison == "==":
        return rules.each_part(goal)
    if (step := rules.without_factors(goal)) and variables_of(step.premises[0].claim) < variables_of(goal.claim):
        may_vanish = any(atom.kind is Kind.POW for atom in atoms_of(goal.claim))  # and then the claim holds as it is
        if not (may_vanish and step.premises[0].claim == FALSE):
            return step
    with suppress(Intractable):
        if step := rules.substitute(goal, *sorted(variables_of(goal.claim))):  # as a*w <= 0 fixes w >= 0, for a > 0
            return step
    atoms = atoms_of(goal.claim, *goal.facts.forms)
    powers = [a for a in atoms if a.kind in (Kind.EXP, Kind.POW) and rules.whole_unit(a, goal.facts.signs)]
    if (step := rules.generalise(goal, *powers)) and is_easy(step.premises[0]):
        return step
    for atom in atoms:
        guarded = isinstance(goal.claim, Some) and goal.facts.signs.settle(all_of(domain(atom.poly))) != TRUE
        if atom.variables and not (guarded and goal.claim != FALSE) and (step := _smoothing(goal, atom)):
            return step
    if discrete_atoms(goal):
        return simplification(goal)
    if step := _worst_case(goal):
        return step
    integers = [atom for atom in atoms if atom.kind is Kind.INTEGER]
    if integers:
        return (
            _relaxed(goal, integers)
            or _remainders(goal)
            or _relaxed(goal, *zip(integers))
            or _small_cases(goal, integers)
        )
    mentioned = variables_of(goal.claim)
    for x in sorted(variables_of(*goal.facts.formulas) - mentioned) if mentioned else ():
        if plausible((step := calculus.project(goal, x)).premises[0]) and points_of(goal).count:
            return step
    for fact in goal.facts.forms if len(mentioned) > 1 else ():
        if is_simple(fact) and not fact.strict and () not in fact.poly.terms:
            step = rules.split(goal, Literal(fact.poly, ">"))
            if is_easy(step.premises[-1]):
                return step
    return None


def ordering(goal: Goal) -> Step | None:
    """Before the cases of an absolute value, half of which may mirror the others."""
    kinked = sorted({x for atom in atoms_of(goal.claim) if atom.kind is Kind.MAX for x in atom.variables})
    with suppress(Intractable):
        return rules.symmetry(goal, *kinked) if len(kinked) > 1 else None
    return None


def _smoothing(goal: Goal, atom: Atom) -> Step | None:
    signs = goal.facts.signs
    if atom.kind is Kind.CEIL:
        return rules.name_ceiling(goal, atom)
    if atom.kind is Kind.LAMBERTW:
        return rules.name_lambertw(goal, atom)
    if atom.kind is Kind.MAX:
        return rules.split(goal, Literal(atom.arguments[0] - atom.arguments[1], ">"))
    if atom.kind is Kind.POW:
        base, exponent = atom.arguments
        if -1 in signs.of(base):
            return rules.parity(goal, atom) or rules.split(goal, Literal(-base, ">"))
        test = base if 1 in signs.of(base) else exponent
        return rules.split(goal, Literal(test, ">")) if {0, 1} <= signs.of(test) else None
    return None


def _worst_case(goal: Goal) -> Step | None:
    """A variable that plainly does most harm at its bound: one that stands for a sum, or for one of many remainders."""
    if not (isinstance(claim := goal.claim, Literal) and claim.is_inequality):
        return None
    facts, variables = goal.facts, claim.poly.variables
    for x in (x for x in sorted(variables) if x.kind is Kind.REAL):
        with suppress(Intractable):
            bounds, slope = facts.bounds(x), derivative(claim.poly, x)
            algebraic = not any(atom.kind in FUNCTIONS for bound in bounds for atom in bound.value.all_atoms)
            simple = (len(bounds) == 1 and slope.rational) or (len(variables) >= MANY and algebraic)
            if not simple or len(bounds) != sum(x in variables_of(fact) for fact in facts.formulas):
                continue
            ends = [bound for bound in bounds if bound.side == facts.signs.weak_sign(slope)]
            if len(ends) == 1 and ends[0].value.variables:
                step = calculus.monotone(goal, x, calculus.End(ends[0].value), claim.strict and ends[0].strict)
                if step and all(map(plausible, step.premises)):
                    return step
    return None


def _relaxed(goal: Goal, *choices: Sequence[Atom]) -> Step | None:
    steps = (rules.relax(goal, *integers) for integers in choices)
    return next((step for step in steps if step and plausible(step.premises[0])), None)


def _remainders(goal: Goal) -> Step | None:
    """An integer term with few values, such as the remainder that a ceiling leaves."""
    for first, second in combinations((fact.poly for fact in goal.facts.forms if fact.comparison == ">="), 2):
        if first.is_integer and len(first.variables) > 1 and 0 < ((first + second).rational or 0) < MAX_REMAINDERS:
            return rules.split(goal, Literal(first, ">"))
    return None


def _small_cases(goal: Goal, integers: list[Atom]) -> Step | None:
    """Branch on an integer between whose values the claim fails."""
    options = []
    for n in integers:
        if step := rules.relax(goal, n):
            relaxed = step.premises[0]
            points, x = points_of(relaxed), Atom.of(Kind.REAL, name=n.name)
            if x in points.variables and len(failing := points[x][points.margin(relaxed.claim) < -SURE]):
                options.append((float(np.ptp(failing)), n, floor(np.median(failing))))
    if not options or min(options)[0] > MAX_CASES:
        return None
    _, n, value = min(options)
    return rules.split(goal, Literal(n.poly - value - 1, ">="))
