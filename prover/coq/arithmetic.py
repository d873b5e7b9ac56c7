"""Finding a contradiction among the rows of a scope, by ever stronger means."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product
from math import floor, lcm

from pacproof.prover.coq import ring
from pacproof.prover.coq.elimination import by_elimination
from pacproof.prover.coq.functions import BITS, ORIGIN, add_order, add_tangent, bound_constant, normal, same_signs
from pacproof.prover.coq.intervals import Intervals
from pacproof.prover.coq.linear import solution
from pacproof.prover.coq.products import known_sign, monomials_of, products
from pacproof.prover.coq.scope import Scope, Stuck
from pacproof.prover.coq.script import lra
from pacproof.prover.coq.signs import absurd, clear_factors, derive, linear_facts, sign, sign_unknowns, whole_gap
from pacproof.prover.coq.syntax import PI, Expr, node
from pacproof.prover.decide.kernel.functions import divide
from pacproof.prover.decide.kernel.logic import Literal, Some
from pacproof.prover.decide.kernel.poly import Atom, Monomial, Poly, Rational, magnitude, number, total
from pacproof.prover.decide.kernel.signs import Signs

MAX_PAIRED = 8  # exponentials and logs that are compared with one another
MAX_BRANCHES = 8  # on whole numbers
MAX_ROOT = 4  # the highest power to which both sides are raised
MAX_LOG_COEFFICIENT = 12  # in a row of which exp is taken


def contradictions(scope: Scope, thorough: bool) -> Iterator[str | None]:
    """The outcome of each attempt: a tactic that proves False, or None. The first attempt is cheap."""
    if PI in scope.normals:
        bound_constant(scope, scope.unknown(PI))
    yield absurd(linear_facts(scope)) or _by_factors(scope, nonlinear=False)
    for first, second in combinations(list(scope.pairs.values())[:MAX_PAIRED], 2):
        add_order(scope, first, second)
    yield by_branching(scope)
    yield absurd(next(products(scope, thorough=False)))
    if not thorough:
        return
    _add_ranges(scope)
    sign_unknowns(scope, again=True)
    _settle_cases(scope)
    yield _by_factors(scope, nonlinear=True)
    _add_exponentials(scope)
    _add_whole_powers(scope)
    _settle_cases(scope)
    for pair in list(scope.pairs.values()):
        add_tangent(scope, ORIGIN, pair)
    yield absurd(next(products(scope, thorough=False)))
    _through_functions(scope)
    yield _by_factors(scope, nonlinear=True) or by_branching(scope)
    yield by_elimination(scope)
    yield from map(absurd, products(scope, thorough=True))


def _by_factors(scope: Scope, nonlinear: bool) -> str | None:
    sign_unknowns(scope)
    for row in scope.stated_rows[::-1]:
        if scope.first_time("cleared", row, nonlinear):
            clear_factors(scope, row, nonlinear)
            if nonlinear and (tactic := absurd(linear_facts(scope))):
                return tactic
    return absurd(linear_facts(scope))


def by_branching(scope: Scope) -> str | None:
    """Branch and bound: wherever a whole number gets a fractional value, that gap is ruled out."""
    for _ in range(MAX_BRANCHES if scope.wholes else 0):
        facts = list(linear_facts(scope))
        wholes = [Poly({m: 1}) for m in monomials_of(facts) if all(atom in scope.wholes for atom, _ in m)]
        wholes += [a + b * side for a, b in combinations(wholes[:MAX_PAIRED], 2) for side in (1, -1)]
        wholes += [row.poly for row in scope.stated_rows[::-1] if scope.wholes.keys() >= set(row.poly.atoms)]
        values = zip(wholes, solution(facts, wholes) or (), strict=False)
        if not (gaps := [(poly, floor(value)) for poly, value in values if value.denominator > 1]):
            break
        for poly, below in gaps:
            if proof := whole_gap(scope, poly, below):
                scope.clauses[Some((Literal(-poly + below, ">="), Literal(poly - below - 1, ">=")))] = proof
    return absurd(linear_facts(scope))


def _add_ranges(scope: Scope) -> None:
    """Numerical bounds on each unknown, from those on its operand."""
    for atom, term in list(scope.unknowns.items()):
        ranges = Signs(scope.rows)
        for side in (1, -1):
            with suppress(Stuck):
                if (operand := scope.operands.get(atom)) and operand.atoms:
                    end = ranges.range(operand * side).low
                    if not isinstance(end, float) and derive(scope, Literal(operand * side - end, ">="), True):
                        _bound_by_end(scope, atom, side, Fraction(end * side))
                elif not term.arguments and not isinstance(end := ranges.range(atom.poly * side).low, float):
                    derive(scope, Literal(atom.poly * side - end, ">="), nonlinear=True)


def _bound_by_end(scope: Scope, atom: Atom, side: int, end: Fraction) -> None:
    term = scope.unknowns[atom]
    if term.head == "inverse":
        if end and (row := known_sign(scope, atom.poly)) and (row.literal.poly == atom.poly) == (end > 0):
            derive(scope, Literal((number(1 / end) - atom.poly) * side, ">="), nonlinear=True)
    elif end > 0 or (term.head == "exp" and end):
        low, high, proof = Intervals(scope.script, BITS)(node(term.head, end, *term.arguments[1:]))
        operand, bound = scope.operands[atom], low if side > 0 else high
        ordered = (end, scope.term(operand))[::side]
        premises = [scope.rows[Literal((operand - end) * side, ">=")]]
        if term.head != "exp":
            premises += filter(None, [derive(scope, Literal(operand, ">" if term.head == "ln" else ">="))])
        monotone = node("<=", *(node(term.head, each, *term.arguments[1:]) for each in ordered))
        rises = scope.script.have(monotone, f"apply {term.head}_monotone; {lra(premises)}")
        scope.add_row(Literal((atom.poly - bound) * side, ">="), lra([proof, rises]))


def _add_exponentials(scope: Scope) -> None:
    """A product of exponentials obeys the bounds on one."""
    found = (
        total(scope.operands[atom] * count for atom, count in monomial if scope.unknowns[atom].head == "exp")
        for monomial in monomials_of(scope.rows)
    )
    for exponent in list(dict.fromkeys(found))[:MAX_PAIRED]:
        normal(scope, node("exp", scope.term(exponent)))


def _add_whole_powers(scope: Scope) -> None:
    """Powers such as 2^n and 2^(n - 1) are whole, unless the exponent is negative."""
    logs = [a.poly for a, base in scope.operands.items() if scope.unknowns[a].head == "ln" and base.is_integer]
    for pair, log in product(list(scope.pairs.values()), logs if scope.wholes else ()):
        count = divide(pair.log, log)
        if count.atoms and ring.whole(scope, count) and scope.first_time("power", pair.log):
            for exponent in (count, count - 1):
                _add_whole_power(scope, exponent, log)


def _add_whole_power(scope: Scope, count: Poly, log: Poly) -> None:
    if not (signed := derive(scope, Literal(count, ">="), nonlinear=True)):
        return
    value, equality = normal(scope, node("exp", node("*", scope.term(count), scope.term(log))))
    tactic = f"apply (whole_power {ring.whole(scope, count)} {signed} {equality}); {lra([])}"
    raised = scope.script.have(node("whole", scope.term(value)), tactic)
    for atom, proof in scope.wholes.items():
        for gap, both in ((atom.poly - value, f"{proof} {raised}"), (value - atom.poly, f"{raised} {proof}")):
            scope.clauses[Some((Literal(-gap, ">="), Literal(gap - 1, ">=")))] = f"(whole_apart {both})"


def _settle_cases(scope: Scope) -> None:
    """A case that is known to hold becomes a row, so that it can be multiplied."""
    for first, second in combinations([ORIGIN, *list(scope.pairs.values())[:MAX_PAIRED]], 2):
        add_order(scope, first, second)
        if sign(scope, first.value - second.value):
            sign(scope, first.log - second.log)
    for atom, term in list(scope.unknowns.items()):
        for side in term.arguments if term.head == "Rmax" else ():
            derive(scope, Literal(atom.poly - normal(scope, side).poly, "=="))


def _through_functions(scope: Scope) -> None:
    """What each row says once exp, logs or powers are taken of its sides."""
    for row in scope.stated_rows[::-1]:
        heads = {scope.unknowns[atom].head for atom in row.poly.atoms}
        if row.comparison == "!=" or not scope.first_time("through", row):
            continue
        sides = _sides(scope, row.poly, {m: c for m, c in row.poly.terms.items() if c < 0})
        with suppress(Stuck):
            if "ln" in heads and all(magnitude(c) <= MAX_LOG_COEFFICIENT for c in row.poly.terms.values()):
                compare_exps(scope, *sides)
        with suppress(Stuck):
            if heads & {"exp", "root"} or len(row.poly.terms) == 2:
                compare_logs(scope, *sides)
        _without_roots(scope, row)


def _sides(scope: Scope, poly: Poly, moved: dict[Monomial, Rational]) -> tuple[Expr, Expr]:
    return scope.term(poly - Poly(moved)), scope.term(-Poly(moved))


def _radicals(scope: Scope, monomial: Monomial) -> Monomial:
    return tuple(p for p in monomial if p[0] in scope.relations and scope.unknowns[p[0]].head != "inverse")


def _without_roots(scope: Scope, row: Literal) -> None:
    terms = row.poly.terms
    radicals = {_radicals(scope, monomial) for monomial in terms} - {()}
    degree = lcm(*(int(scope.relations[atom].leading[0][1]) for radical in radicals for atom, _ in radical))
    negative = {m: c for m, c in terms.items() if c < 0}
    groups = [{m: c for m, c in terms.items() if bool(_radicals(scope, m)) == rooted} for rooted in (True, False)]
    for moved in (*groups, negative) if 1 < degree <= MAX_ROOT else ():
        with suppress(Stuck):
            raised = compare_powers(scope, *_sides(scope, row.poly, moved), degree)
            if raised and len({_radicals(scope, monomial) for monomial in raised.poly.terms} - {()}) < len(radicals):
                _without_roots(scope, raised)
                return


def _compare(scope: Scope, before: tuple[Expr, Expr], after: tuple[Expr, Expr], order: str) -> Literal | None:
    """`order` shows that the two pairs of terms compare alike. What follows for the second pair becomes a row."""
    old, new = normal(scope, node("-", *before)), normal(scope, node("-", *after))
    scope.clauses[same_signs(old.poly, new.poly)] = f"(order_rows {order} {old.proof} {new.proof})"
    if not (new.poly.atoms and (row := sign(scope, new.poly))):
        return None
    scope.stated_rows.append(row.literal)
    scope.first_time("through", row.literal)
    return row.literal


def _signed(scope: Scope, term: Expr, strict: bool) -> str:
    poly, proof = normal(scope, term)
    sign_unknowns(scope)
    if not (row := derive(scope, Literal(poly, ">" if strict else ">="), nonlinear=True)):
        raise Stuck
    return f"({'pos' if strict else 'nonneg'}_equal {row} {proof})"


def compare_exps(scope: Scope, left: Expr, right: Expr) -> None:
    values = node("exp", left), node("exp", right)
    _compare(scope, (left, right), values, f"(exp_order (eq_refl {values[0]}) (eq_refl {values[1]}))")


def compare_logs(scope: Scope, left: Expr, right: Expr) -> None:
    order = f"(ln_order {_signed(scope, left, True)} {_signed(scope, right, True)})"
    _compare(scope, (left, right), (node("ln", left), node("ln", right)), order)


def compare_powers(scope: Scope, left: Expr, right: Expr, degree: int) -> Literal | None:
    order = f"(pow_order {degree - 1} {_signed(scope, left, False)} {_signed(scope, right, False)})"
    return _compare(scope, (left, right), (node("^", left, degree), node("^", right, degree)), order)
