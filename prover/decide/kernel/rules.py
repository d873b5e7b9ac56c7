"""The rules of logic and algebra.

Each rule is sound for one reason: a counterexample to its goal gives a counterexample to one of its premises.
A rule that does not apply returns None.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from pacproof.prover.decide.kernel.abstraction import polynomial_problem
from pacproof.prover.decide.kernel.forms import cleared
from pacproof.prover.decide.kernel.functions import Rewriter, divide, exp, log, power
from pacproof.prover.decide.kernel.goal import Facts, Goal, Step, rewritten
from pacproof.prover.decide.kernel.logic import (
    FALSE,
    TRUE,
    All,
    Formula,
    Literal,
    Some,
    all_of,
    at_least_zero,
    atoms_of,
    compare,
    domain,
    implies,
    literals,
    negation,
    variables_of,
)
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, Poly, as_atom
from pacproof.prover.decide.kernel.ranges import Range
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.smt import Problem
from pacproof.prover.decide.kernel.solvers import is_unsatisfiable
from pacproof.prover.decide.kernel.special import lambertw


def plain(goal: Goal) -> Step | None:
    facts, signs = goal.facts, goal.facts.signs
    if signs.settle(goal.claim) == TRUE:
        varies = variables_of(goal.claim)
        return Step(goal, "the ranges of its terms and the signs of its factors" if varies else "arithmetic")
    if FALSE in facts.formulas or signs.contradictory:
        return Step(goal, "this case cannot arise")
    return None


def algebra(goal: Goal, linear: bool, effort: int) -> Step | None:
    problem = polynomial_problem(goal, linear)
    if not is_unsatisfiable(problem, effort):
        return None
    reason = "linear arithmetic (z3)" if linear else "polynomial algebra (z3)"
    if any(not a.is_variable and a.kind is not Kind.BASE for a in atoms_of(goal.claim, *goal.facts.formulas)):
        reason += ", with the standard bounds on its functions"
    return Step(goal, reason, obligation=problem.script)


def as_it_stands(goal: Goal, effort: int) -> Step | None:
    """Linear arithmetic on the formulas as they stand, with no bounds on any function."""
    problem = Problem([*goal.facts.formulas, negation(goal.claim)], linear=True)
    if not is_unsatisfiable(problem, effort):
        return None
    return Step(goal, "linear arithmetic (z3)", obligation=problem.script)


def forget(goal: Goal, keep: Sequence[Formula]) -> Step:
    facts = Facts.of(fact for fact in goal.facts.formulas if fact in keep)
    return Step(goal, "", premises=(Goal.of(facts, goal.claim),))


def each_part(goal: Goal) -> Step | None:
    """A conjunction, with the earlier parts known; or an equation, as two inequalities."""
    if isinstance(goal.claim, Literal) and goal.claim.comparison == "==":
        sides = (Goal.of(goal.facts, at_least_zero(goal.claim.poly * sign)) for sign in (1, -1))
        return Step(goal, "both inequalities hold", premises=tuple(sides))
    if not isinstance(goal.claim, All):
        return None
    facts, premises = goal.facts, []
    for part in goal.claim.parts:
        premises.append(Goal.of(facts, part))
        if len(premises) < len(goal.claim.parts) and isinstance(part, Literal):
            facts = facts.plus(implies(domain(part.poly), part))
    return Step(goal, "each part holds", premises=tuple(premises))


def one_part(goal: Goal, chosen: Formula) -> Step | None:
    """A disjunction, by one of its parts where the others fail."""
    claim = goal.claim
    if isinstance(claim, Literal) and claim.comparison == "!=":
        claim = Some((Literal(claim.poly, ">"), Literal(-claim.poly, ">")))
    if not isinstance(claim, Some) or chosen not in claim.parts:
        return None
    others = all_of(negation(part) for part in claim.parts if part != chosen)
    return Step(goal, "suppose {0}", (others,), (Goal.of(goal.facts.plus(others), chosen),))


def contrapose(goal: Goal, fact: Literal) -> Step | None:
    if fact not in goal.facts.formulas:
        return None
    denied = negation(goal.claim)
    facts = Facts.of([*(other for other in goal.facts.formulas if other != fact), denied])
    return Step(goal, "otherwise {0}, and then {1} fails", (denied, fact), (Goal.of(facts, negation(fact)),))


def cases(goal: Goal, alternatives: Some) -> Step | None:
    """The cases of a fact."""
    if alternatives not in goal.facts.formulas:
        return None
    others = [fact for fact in goal.facts.formulas if fact != alternatives]
    premises = tuple(Goal.of(Facts.of([*others, part]), goal.claim) for part in alternatives.parts)
    return Step(goal, "the cases of {0}", (alternatives,), premises)


def split(goal: Goal, test: Literal) -> Step:
    """A literal is defined, and so either holds or fails."""
    given = {c for found in literals(goal.claim) if found == goal.claim for c in domain(found.poly)}
    needed = goal.facts.signs.settle(all_of(c for c in domain(test.poly) if c not in given))
    premises = [] if needed == TRUE else [Goal.of(goal.facts, needed)]
    premises += [Goal.of(goal.facts.plus(case), goal.claim) for case in (test, negation(test))]
    return Step(goal, "either {0} or {1}", (test, negation(test)), tuple(premises))


def cut(goal: Goal, lemma: Literal) -> Step:
    """A literal is defined and holds, and may then be used."""
    premises = (Goal.of(goal.facts, all_of([*domain(lemma.poly), lemma])), Goal.of(goal.facts.plus(lemma), goal.claim))
    return Step(goal, "first show that {0}", (lemma,), premises)


def replaced(goal: Goal, replacements: dict[Atom, Poly], *added: Formula) -> Goal:
    """The goal with atoms replaced by terms that have their values at the counterexample."""
    signs, formulas = Signs(), list(added)
    for fact in goal.facts.formulas:
        with suppress(Intractable):
            touched = not replacements.keys().isdisjoint(atoms_of(fact))
            formulas.append(rewritten(fact, signs, replacements) if touched else fact)
    facts = Facts.of(formulas)
    return Goal.of(facts, rewritten(goal.claim, facts.signs, replacements))


def substitute(goal: Goal, *variables: Atom) -> Step | None:
    """Variables that the facts fix, by an equation or by two bounds that meet."""
    values: dict[Atom, Poly] = {}
    for x in variables:
        bounds = goal.facts.bounds(x)
        fixed = (bound.value for bound in bounds if bound._replace(side=-bound.side) in bounds)
        value = next((v for v in map(Rewriter(Signs(), values), fixed) if x not in v.variables), None)
        if value is not None:
            rewrite = Rewriter(Signs(), {x: value})
            values = {y: rewrite(v) if x in v.variables else v for y, v in values.items()} | {x: value}
    if not values:
        return None
    premise = replaced(goal, values, *(condition for value in values.values() for condition in domain(value)))
    reason = ", ".join(f"{{{2 * index}}} = {{{2 * index + 1}}}" for index in range(len(values)))
    return Step(goal, f"put {reason}", tuple(term for x in values for term in (x.poly, values[x])), (premise,))


def fresh(goal: Goal, kind: Kind, stem: str) -> Atom:
    taken = {x.name for x in variables_of(goal.claim, *goal.facts.formulas)}
    return Atom.of(kind, name=next(name for n in range(len(taken) + 1) if (name := stem + "'" * n) not in taken))


def name(goal: Goal, term: Poly) -> Step | None:
    """A new variable for a term that is defined wherever the claim is."""
    given = domain(goal.claim.poly) if isinstance(goal.claim, Literal) else ()
    if goal.facts.signs.settle(all_of(c for c in domain(term) if c not in given)) != TRUE:
        return None
    u = fresh(goal, Kind.REAL, "u").poly
    facts = goal.facts.plus(compare(u - term, "=="), *_within(u, goal.facts.signs.range(term)))
    return Step(goal, "write {0} for {1}", (u, term), (Goal.of(facts, goal.claim),))


def name_gap(goal: Goal, x: Atom, below: Poly) -> Step | None:
    """A new variable for the amount by which `x` exceeds a term."""
    if not x.is_variable or x in below.variables or domain(below):
        return None
    gap = fresh(goal, Kind.REAL, "u").poly
    return Step(goal, "write {0} for {1}", (gap, x.poly - below), (replaced(goal, {x: below + gap}),))


def generalise(goal: Goal, *atoms: Atom) -> Step | None:
    """New variables in place of functions, of which only the range, and being whole, are kept."""
    if not atoms or not all(always_defined(goal, atom) and atom.kind is not Kind.BASE for atom in atoms):
        return None
    names, signs = {}, goal.facts.signs
    for place, atom in enumerate(atoms):
        unit = whole_unit(atom, signs)
        names[atom] = fresh(goal, Kind.INTEGER if unit else Kind.REAL, f"s{place or ''}").poly * (unit or 1)
    ranges = [fact for atom, s in names.items() for fact in _within(s, signs.range(atom.poly))]
    reason = "write " + ", ".join(f"{{{2 * place}}} for {{{2 * place + 1}}}" for place in range(len(names)))
    terms = tuple(term for atom, s in names.items() for term in (s, atom.poly))
    return Step(goal, reason, terms, (replaced(goal, names, *ranges),))


def whole_unit(atom: Atom, signs: Signs) -> int:
    """A whole number of which the atom is a whole multiple, or else 0: b^k is a multiple of b, if k >= 1."""
    powers = [atom.arguments] if atom.kind is Kind.POW else []
    if atom.kind is Kind.EXP:
        powers = [(a.argument, divide(atom.argument, a.poly)) for a in atom.argument.atoms if a.kind is Kind.LOG]
    for base, count in powers:
        if base.is_integer and count.is_integer and signs.weak_sign(count) > 0:
            return int(base.rational or 1) if signs.strict_sign(count) > 0 else 1
    return int(atom.poly.is_integer)


def _within(term: Poly, known: Range) -> list[Formula]:
    ends = ((known.low, 1, known.low_open), (known.high, -1, known.high_open))
    return [at_least_zero((term - end) * side, strict) for end, side, strict in ends if not isinstance(end, float)]


def relax(goal: Goal, *integers: Atom) -> Step | None:
    """What holds for every real number holds for every integer."""
    reals = {n: Atom.of(Kind.REAL, name=n.name).poly for n in integers}
    if any(x.variables <= variables_of(goal.claim, *goal.facts.formulas) for x in reals.values()):
        return None
    names = ", ".join(n.name for n in integers)
    return Step(goal, "it holds even for real {0}", (names,), (replaced(goal, reals),))


def name_ceiling(goal: Goal, ceiling: Atom) -> Step | None:
    if ceiling.kind is not Kind.CEIL or not always_defined(goal, ceiling):
        return None
    n, u = fresh(goal, Kind.INTEGER, "j").poly, ceiling.argument
    added = [at_least_zero(n - u), compare(u + 1 - n, ">"), *_within(n, goal.facts.signs.range(ceiling.poly))]
    added += _between_powers(n, u)
    return Step(goal, "write {0} for {1}", (n, ceiling.poly), (replaced(goal, {ceiling: n}, *added),))


def _between_powers(n: Poly, u: Poly) -> list[Formula]:
    """If n - 1 < u = ±log(m)/log(b), the integers m and b^(±(n - 1)) differ by at least 1."""
    for base, side in ((atom, side) for atom in u.atoms for side in (1, -1) if atom.kind is Kind.LOG):
        if isinstance(b := base.argument.rational, int) and b > 1 and (m := exp(u * base.poly * side)).is_integer:
            exponent = (n - 1) * side
            gap = at_least_zero((m - exp(exponent * base.poly)) * side - 1)
            return [implies([at_least_zero(exponent)], gap)]
    return []


def name_lambertw(goal: Goal, atom: Atom) -> Step | None:
    """w = W(u) is the solution of w exp(w) = u that is at least -1, and it increases with u."""
    if atom.kind is not Kind.LAMBERTW or not always_defined(goal, atom):
        return None
    w, u, signs = fresh(goal, Kind.REAL, "w").poly, atom.argument, goal.facts.signs
    added = [compare(w * exp(w) - u, "=="), *_within(w, signs.range(atom.poly))]
    for bound in goal.facts.bounds(as_atom(u)):
        end = lambertw(bound.value, signs)
        if all(each.kind is not Kind.LAMBERTW for each in end.atoms):
            added.append(at_least_zero((w - end) * bound.side, bound.strict))
    return Step(goal, "write {0} for {1}", (w, atom.poly), (replaced(goal, {atom: w}, *added),))


def parity(goal: Goal, raised: Atom) -> Step | None:
    """A power of a negative base is defined only if its exponent is even or odd."""
    if raised.kind is not Kind.POW or not always_defined(goal, raised):
        return None
    (base, exponent), signs = raised.arguments, goal.facts.signs
    if signs.strict_sign(base) >= 0:
        return None
    size, half = exp(exponent * log(-base, signs)), fresh(goal, Kind.INTEGER, "j").poly
    premises = tuple(
        replaced(goal, {raised: size * sign}, compare(exponent - half * 2 - remainder, "=="))
        for remainder, sign in ((0, 1), (1, -1))
    )
    return Step(goal, "{0} is even or odd", (exponent,), premises)


def always_defined(goal: Goal, atom: Atom) -> bool:
    return any(isinstance(f, Literal) and atom in f.poly.all_atoms for f in (goal.claim, *goal.facts.formulas))


def without_factors(goal: Goal) -> Step | None:
    if not isinstance(claim := goal.claim, Literal):
        return None
    core = cleared(claim.poly, goal.facts.signs, weakly=claim.comparison == ">=")
    premise = Goal.of(goal.facts, compare(core, claim.comparison))
    return Step(goal, "clear denominators and drop factors of known sign", premises=(premise,))


def both_sides(goal: Goal, smaller: Poly, exponent: int) -> Step | None:
    """Raise both sides to a power or, for exponent 0, take logs. `smaller` is the side that is to be the smaller."""
    claim = goal.claim
    if not (isinstance(claim, Literal) and claim.is_inequality and smaller.terms.keys() <= claim.poly.terms.keys()):
        return None
    larger = claim.poly + smaller
    signed = [at_least_zero(side, strict=exponent == 0) for side in (larger, smaller)]
    facts = goal.facts.plus(*signed)
    if exponent:
        reason, gap = "raise both sides to the power {0}", power(larger, abs(exponent)) - power(smaller, abs(exponent))
    else:
        reason, gap = "take logs", log(larger, facts.signs) - log(smaller, facts.signs)
    premises = (Goal.of(goal.facts, signed[0]), Goal.of(facts, compare(gap, claim.comparison)))
    return Step(goal, reason, (abs(exponent),), premises)


def combine(goal: Goal, fact: Literal, a: Poly, b: Poly) -> Step | None:
    """f >= 0 follows from g >= 0 and a f >= b g, where a > 0 and b >= 0."""
    claim = goal.claim
    if not (isinstance(claim, Literal) and claim.is_inequality and fact.is_inequality and fact in goal.facts.formulas):
        return None
    inherited = claim.strict and fact.strict
    signed = all_of([*domain(a), *domain(b), compare(a, ">"), at_least_zero(b, inherited)])
    rest = at_least_zero(claim.poly * a - fact.poly * b, claim.strict and not inherited)
    return Step(goal, "use a multiple of {0}", (fact,), (Goal.of(goal.facts, signed), Goal.of(goal.facts, rest)))


def exponentials(goal: Goal, smaller: Poly) -> Step | None:
    """Take exp of both sides."""
    claim = goal.claim
    if not (isinstance(claim, Literal) and smaller.terms.keys() <= claim.poly.terms.keys()):
        return None
    gap = compare(exp(claim.poly + smaller) - exp(smaller), claim.comparison)
    return Step(goal, "take exp of both sides", premises=(Goal.of(goal.facts.plus(*domain(claim.poly)), gap),))


def symmetry(goal: Goal, *variables: Atom) -> Step | None:
    """Variables that may be swapped may be taken in order. Of those that may be rotated, the first may be the least."""

    def keeps_the_goal(cycle: Sequence[Atom]) -> bool:
        renaming = {x: y.poly for x, y in pairwise([*cycle, cycle[0]])}
        claim, *facts = (rewritten(each, Signs(), renaming) for each in (goal.claim, *goal.facts.formulas))
        return claim == goal.claim and set(goal.facts.formulas) <= set(facts)

    if len(set(variables)) < max(2, len(variables)) or {x.kind for x in variables} not in ({Kind.REAL}, {Kind.INTEGER}):
        return None
    pairs = list(pairwise(variables))
    if not all(map(keeps_the_goal, pairs)):
        if not keeps_the_goal(variables):
            return None
        pairs = [(variables[0], y) for y in variables[1:]]
    order = all_of(at_least_zero(y.poly - x.poly) for x, y in pairs)
    return Step(goal, "by symmetry, suppose {0}", (order,), (Goal.of(goal.facts.plus(order), goal.claim),))


def scale(goal: Goal, divisor: Poly) -> Step | None:
    """Divide by a positive term."""
    if not isinstance(claim := goal.claim, Literal):
        return None
    positive = all_of([*domain(divisor), compare(divisor, ">")])
    quotient = compare(divide(claim.poly, divisor), claim.comparison)
    return Step(goal, "divide by {0}", (divisor,), (Goal.of(goal.facts, positive), Goal.of(goal.facts, quotient)))
