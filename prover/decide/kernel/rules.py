"""The rules of logic and algebra.

Each rule is sound for one reason: a counterexample to its goal gives a counterexample to one of its premises.
A rule that does not apply returns None.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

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
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, Poly
from pacproof.prover.decide.kernel.ranges import Range
from pacproof.prover.decide.kernel.signs import Signs
from pacproof.prover.decide.kernel.smt import Problem
from pacproof.prover.decide.kernel.solvers import is_unsatisfiable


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


def _replaced(goal: Goal, replacements: dict[Atom, Poly], *added: Formula) -> Goal:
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
    premise = _replaced(goal, values, *(condition for value in values.values() for condition in domain(value)))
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


def _within(term: Poly, known: Range) -> list[Formula]:
    ends = ((known.low, 1, known.low_open), (known.high, -1, known.high_open))
    return [at_least_zero((term - end) * side, strict) for end, side, strict in ends if not isinstance(end, float)]


def relax(goal: Goal, *integers: Atom) -> Step | None:
    """What holds for every real number holds for every integer."""
    reals = {n: Atom.of(Kind.REAL, name=n.name).poly for n in integers}
    if any(x.variables <= variables_of(goal.claim, *goal.facts.formulas) for x in reals.values()):
        return None
    names = ", ".join(n.name for n in integers)
    return Step(goal, "it holds even for real {0}", (names,), (_replaced(goal, reals),))


def name_ceiling(goal: Goal, ceiling: Atom) -> Step | None:
    if ceiling.kind is not Kind.CEIL or not _always_defined(goal, ceiling):
        return None
    n, u = fresh(goal, Kind.INTEGER, "j").poly, ceiling.argument
    added = [at_least_zero(n - u), compare(u + 1 - n, ">"), *_within(n, goal.facts.signs.range(ceiling.poly))]
    added += _between_powers(n, u)
    return Step(goal, "write {0} for {1}", (n, ceiling.poly), (_replaced(goal, {ceiling: n}, *added),))


def _between_powers(n: Poly, u: Poly) -> list[Formula]:
    """If n - 1 < u = ±log(m)/log(b), the integers m and b^(±(n - 1)) differ by at least 1."""
    for base, side in ((atom, side) for atom in u.atoms for side in (1, -1) if atom.kind is Kind.LOG):
        if isinstance(b := base.argument.rational, int) and b > 1 and (m := exp(u * base.poly * side)).is_integer:
            exponent = (n - 1) * side
            gap = at_least_zero((m - exp(exponent * base.poly)) * side - 1)
            return [implies([at_least_zero(exponent)], gap)]
    return []


def stirling(goal: Goal, factorial: Atom) -> Step | None:
    """u! = sqrt(2 pi u) (u/e)^u exp(r), where 1/(12u) - 1/(360u^3) < r < 1/(12u), for every real u > 0."""
    u, signs = factorial.argument, goal.facts.signs
    if factorial.kind is not Kind.FACTORIAL or not _always_defined(goal, factorial) or signs.strict_sign(u) <= 0:
        return None
    r, most = fresh(goal, Kind.REAL, "r").poly, power(u * 12, -1)
    value = exp(u * log(u, signs) - u + log(Atom.of(Kind.PI).poly * u * 2, signs) * Fraction(1, 2) + r)
    added = [compare(most - r, ">"), compare(r - most + power(u, -3) * Fraction(1, 360), ">")]
    reason = "Stirling's series, with remainder {0}, for {1}"
    return Step(goal, reason, (r, factorial.poly), (_replaced(goal, {factorial: value}, *added),))


def parity(goal: Goal, raised: Atom) -> Step | None:
    """A power of a negative base is defined only if its exponent is even or odd."""
    if raised.kind is not Kind.POW or not _always_defined(goal, raised):
        return None
    (base, exponent), signs = raised.arguments, goal.facts.signs
    if signs.strict_sign(base) >= 0:
        return None
    size, half = exp(exponent * log(-base, signs)), fresh(goal, Kind.INTEGER, "j").poly
    premises = tuple(
        _replaced(goal, {raised: size * sign}, compare(exponent - half * 2 - remainder, "=="))
        for remainder, sign in ((0, 1), (1, -1))
    )
    return Step(goal, "{0} is even or odd", (exponent,), premises)


def _always_defined(goal: Goal, atom: Atom) -> bool:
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


def scale(goal: Goal, divisor: Poly) -> Step | None:
    """Divide by a positive term."""
    if not isinstance(claim := goal.claim, Literal):
        return None
    positive = all_of([*domain(divisor), compare(divisor, ">")])
    quotient = compare(divide(claim.poly, divisor), claim.comparison)
    return Step(goal, "divide by {0}", (divisor,), (Goal.of(goal.facts, positive), Goal.of(goal.facts, quotient)))
