"""The normal form of each function, with its proof. Logs and roots of products are split as far as signs allow."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from math import gcd, lcm
from typing import NamedTuple

from pacproof.prover.claims.terms import Comparison
from pacproof.prover.coq import ring
from pacproof.prover.coq.intervals import Intervals
from pacproof.prover.coq.scope import Normal, Pair, Refined, Scope, Stuck
from pacproof.prover.coq.script import lra
from pacproof.prover.coq.signs import derive, nonzero_factors, sign, sign_unknowns
from pacproof.prover.coq.statement import MAX_EXPONENT
from pacproof.prover.coq.syntax import Expr, Node, chained, node, raised, show, variables_in
from pacproof.prover.decide.kernel.factors import primes
from pacproof.prover.decide.kernel.logic import All, Literal, Some
from pacproof.prover.decide.kernel.poly import ONE, ZERO, Atom, Poly, number, product

BITS = 48  # of the bounds on a constant such as ln 2
MAX_DEGREE = 100  # an exponential or a root is not written as a higher power of another


def normal(scope: Scope, term: Expr) -> Normal:
    return ring.expand(scope, term, partial(_function, scope))


def equal(scope: Scope, left: Expr, right: Expr) -> str:
    return ring.equal(scope, left, right, partial(_function, scope))


def _function(scope: Scope, term: Node) -> Normal:
    arguments = [normal(scope, argument) for argument in term.arguments]
    polys = [argument.poly for argument in arguments]
    value, proof = _RULES[term.head](scope, *polys)
    poly, expanded = normal(scope, value)
    congruence = f"f_equal{'2' * (len(polys) - 1)} {'Rinv' if term.head == '/' else term.head}"
    chain = f"eq_trans ({congruence} {' '.join(each.proof for each in arguments)}) (eq_trans {proof} {expanded})"
    if scope.term(poly) == term:
        return Normal(poly, f"(eq_refl {term})")
    return Normal(poly, scope.script.have(node("=", term, scope.term(poly)), f"exact ({chain})"))


def _need(scope: Scope, poly: Poly, comparison: Comparison) -> str:
    sign_unknowns(scope)
    if proof := derive(scope, Literal(poly, comparison), nonlinear=True):
        return proof
    raise Stuck


def _new(scope: Scope, term: Node, operand: Poly | None = None) -> Atom:
    atom = scope.unknown(term)
    if operand is not None:
        scope.operands[atom] = operand
    return atom


def bound_constant(scope: Scope, atom: Atom) -> None:
    if not variables_in(term := scope.unknowns[atom]) and scope.first_time("bounds", atom):
        low, high, proof = Intervals(scope.script, BITS)(term)
        scope.add_row(Literal(atom.poly - low, ">="), lra([proof]))
        scope.add_row(Literal(-atom.poly + high, ">="), lra([proof]))


def _inverse(scope: Scope, poly: Poly) -> tuple[Expr, str]:
    coefficient, powers = nonzero_factors(scope, poly, _need(scope, poly, "!="))
    for base in (base for base, count in powers.items() if count > 0):
        if (term := node("inverse", scope.term(base))) not in scope.normals:
            atom = _new(scope, term, base)
            ring.relate(scope, atom, base * atom.poly - 1, lra([f"(inverse_spec {scope.rows[Literal(base, '!=')]})"]))
            for side, lemma in ((1, "inverse_pos"), (-1, "inverse_neg")):
                clause = Some((Literal(base * -side, ">="), Literal(atom.poly * side, ">")))
                scope.clauses[clause] = f"({lemma} {show(scope.term(base))})"
    value = ring.multiplied(scope, 1 / coefficient, {base: -count for base, count in powers.items()})
    return value, f"(inverse_unique {ring.equal(scope, node('*', scope.term(poly), value), Fraction(1))})"


class _Exponential(NamedTuple):
    """Like a `Pair`, before its terms are expanded."""

    log: Expr
    value: Expr
    proof: str

    def power(self, count: int) -> "_Exponential":
        log, value, proof = self
        if (size := abs(count)) != 1:
            log, value, proof = node("*", size, log), node("^", value, size), f"(exp_of_multiple {size} {proof})"
        if count < 0:
            log, value, proof = node("-", log), node("/", value), f"(exp_of_opposite {proof})"
        return _Exponential(log, value, proof)

    def times(self, other: "_Exponential") -> "_Exponential":
        proof = f"(exp_of_sum {self.proof} {other.proof})"
        return _Exponential(node("+", self.log, other.log), node("*", self.value, other.value), proof)


_ORIGIN = _Exponential(Fraction(0), Fraction(1), "exp_0")
ORIGIN = Pair(ZERO, ONE, "exp_0")


def _unit(scope: Scope, key: Node, wanted: Fraction) -> Fraction:
    """The power of `key` of which the one that is wanted, and all others in this lemma, are whole multiples."""
    unit = scope.units.setdefault(key, wanted)
    finer = Fraction(gcd(unit.numerator, wanted.numerator), lcm(unit.denominator, wanted.denominator))
    if max(wanted, unit) / finer > MAX_DEGREE:
        return wanted
    if finer != unit:
        scope.units[key] = finer
        raise Refined
    return unit


def add_pair(scope: Scope, pair: Pair) -> None:
    if pair.log not in scope.pairs and pair.log.terms:
        scope.pairs[pair.log] = pair
        add_order(scope, pair, ORIGIN)
        add_tangent(scope, pair, ORIGIN)


def add_order(scope: Scope, first: Pair, second: Pair) -> None:
    scope.clauses[same_signs(first.log - second.log, first.value - second.value)] = (
        f"(exp_order {first.proof} {second.proof})"
    )


def same_signs(left: Poly, right: Poly) -> Some:
    strictly = (All((Literal(left * side, ">"), Literal(right * side, ">"))) for side in (1, -1))
    return Some((*strictly, All((Literal(left, "=="), Literal(right, "==")))))


def add_tangent(scope: Scope, point: Pair, touch: Pair) -> None:
    run, rise = point.log - touch.log, point.value - touch.value
    gap = rise - touch.value * run
    scope.add_row(Literal(gap, ">="), lra([f"(exp_above_tangent {point.proof} {touch.proof})"]))
    touching = All((Literal(run, "=="), Literal(rise, "==")))
    scope.clauses[Some((Literal(gap, ">"), touching))] = f"(exp_tangent {point.proof} {touch.proof})"


def _cancelled(scope: Scope, poly: Poly) -> Poly:
    """Without the denominators that cancel, as in s/sqrt(s)^2."""
    if all(scope.unknowns[atom].head != "inverse" for atom in poly.atoms):
        return poly
    simpler = normal(scope, ring.multiplied(scope, *ring.factored(scope, poly))).poly
    return simpler if len(simpler.atoms) < len(poly.atoms) else poly


def _exp(scope: Scope, poly: Poly) -> tuple[Expr, str]:
    parts = []
    for monomial, rational in sorted(_cancelled(scope, poly).terms.items()):
        summand, coefficient = Poly({monomial: 1}), Fraction(rational)
        size, side = abs(coefficient), 1 if coefficient > 0 else -1
        if summand in scope.pairs and len(monomial) == 1 and scope.unknowns[monomial[0][0]].head == "ln":
            log, base = scope.term(summand), scope.operands[monomial[0][0]]
            if size.denominator == 1 and size <= MAX_DEGREE:
                parts.append(_Exponential(log, scope.term(base), scope.pairs[summand].proof).power(int(coefficient)))
                continue
            if max(size.as_integer_ratio()) <= MAX_DEGREE:
                proof = f"(exp_root {show(size)} {_need(scope, base, '>')})"
                parts.append(
                    _Exponential(node("*", size, log), node("root", scope.term(base), size), proof).power(side)
                )
                continue
        unit = _unit(scope, node("exp", scope.term(summand)), size)
        atom = _new(scope, term := node("exp", scope.term(summand * unit)), summand * unit)
        scope.add_row(Literal(atom.poly, ">"), "apply exp_pos")
        bound_constant(scope, atom)
        add_pair(scope, Pair(summand * unit, atom.poly, f"(eq_refl {term})"))
        parts.append(_Exponential(term.arguments[0], term, f"(eq_refl {term})").power(int(coefficient / unit)))
    log, value, proof = reduce(_Exponential.times, parts or [_ORIGIN])
    proof = f"(eq_trans (f_equal exp {equal(scope, scope.term(poly), log)}) {proof})"
    expanded = normal(scope, value)
    stated = node("=", node("exp", scope.term(poly)), scope.term(expanded.poly))
    add_pair(scope, Pair(poly, expanded.poly, scope.script.have(stated, f"exact (eq_trans {proof} {expanded.proof})")))
    return value, proof


def _lone(scope: Scope, poly: Poly, head: str) -> Atom | None:
    """The unknown that `poly` is, if that applies this function."""
    found = len(poly.atoms) == 1 and poly == poly.atoms[0].poly and scope.unknowns[poly.atoms[0]].head == head
    return poly.atoms[0] if found else None


def _signed_factors(scope: Scope, poly: Poly, factors: ring.Factored) -> list[tuple[Poly, int]]:
    """A term that is at least 0, as a product of powers of such terms."""
    coefficient, powers = factors
    rows = {base: sign(scope, base, nonlinear=True) for base in powers}
    unknown = {base: count for base, count in powers.items() if not rows[base]}
    if any(count % 2 for count in unknown.values()) and not all(row.literal.strict for row in rows.values() if row):
        return [(poly, 1)]  # a factor that may be 0 hides the sign of the others
    found = [(number(prime), count) for prime, count in primes(abs(coefficient))]
    for base, row in rows.items():
        if row:
            found.append((row.literal.poly, powers[base]))
            coefficient *= 1 if row.literal.poly == base else (-1) ** abs(powers[base])
    if any(count % 2 for count in unknown.values()):
        return [*found, (normal(scope, ring.multiplied(scope, coefficient / abs(coefficient), unknown)).poly, 1)]
    sizes = (normal(scope, node("Rmax", scope.term(base), scope.term(-base))).poly for base in unknown)
    return [*found, *zip(sizes, unknown.values(), strict=True)]


def _ln(scope: Scope, poly: Poly) -> tuple[Expr, str]:
    _need(scope, poly, ">")
    factors = _signed_factors(scope, poly, nonzero_factors(scope, poly, _need(scope, poly, "!=")))
    parts = [_log_of_factor(scope, base).power(count) for base, count in factors]
    log, value, proof = reduce(_Exponential.times, parts or [_ORIGIN])
    return log, f"(ln_of_exp {proof} {equal(scope, scope.term(poly), value)})"


def _log_of_factor(scope: Scope, base: Poly) -> _Exponential:
    value = scope.term(base)
    if atom := _lone(scope, base, "exp"):
        return _Exponential(scope.unknowns[atom].arguments[0], value, f"(eq_refl {value})")
    if atom := _lone(scope, base, "root"):
        inner, exponent = scope.unknowns[atom].arguments
        proof = f"(exp_root {show(exponent)} {_need(scope, scope.operands[atom], '>')})"
        return _Exponential(node("*", exponent, node("ln", inner)), value, proof)
    proof = f"(exp_ln _ {_need(scope, base, '>')})"
    atom = _new(scope, node("ln", value), base)
    bound_constant(scope, atom)
    add_pair(scope, Pair(atom.poly, base, proof))
    return _Exponential(node("ln", value), value, proof)


def _xlnx(scope: Scope, poly: Poly) -> tuple[Expr, str]:
    if zero := derive(scope, Literal(poly, "==")):
        return Fraction(0), f"(xlnx_zero {zero})"
    return node("*", scope.term(poly), node("ln", scope.term(poly))), f"(eq_refl {node('xlnx', scope.term(poly))})"


def _root(scope: Scope, poly: Poly, exponent: Poly) -> tuple[Expr, str]:
    top, bottom = Fraction(exponent.rational or 0).as_integer_ratio()
    _need(scope, poly, ">=")
    factors = _signed_factors(scope, poly, ring.factored(scope, poly)) if poly.terms else []
    parts = [_root_of_factor(scope, base, Fraction(count, bottom)) for base, count in factors]
    value, unit = chained("*", parts) if poly.terms else Fraction(0), show(Fraction(1, bottom))
    expanded = normal(scope, value)
    nonnegative = f"(nonneg_equal {_need(scope, expanded.poly, '>=')} {expanded.proof})"
    identity = equal(scope, node("^", value, bottom), scope.term(poly))
    stated = node("=", node("root", scope.term(poly), Fraction(top, bottom)), node("^", value, top))
    tactic = f"apply (root_unique {bottom - 1} {top - 1} {unit} {nonnegative} {identity}); clear; simpl; lra"
    return node("^", value, top), scope.script.have(stated, tactic)


def _root_of_factor(scope: Scope, base: Poly, exponent: Fraction) -> Expr:
    if exponent.denominator == 1:
        return raised(scope.term(base), int(exponent))
    if atom := _lone(scope, base, "exp"):
        return node("exp", scope.term(scope.operands[atom] * exponent))
    if atom := _lone(scope, base, "root"):
        return _root_of_factor(scope, scope.operands[atom], exponent / scope.relations[atom].leading[0][1])
    unit = _unit(scope, node("root", scope.term(base)), Fraction(1, exponent.denominator))
    if (term := node("root", scope.term(base), unit)) not in scope.unknowns.values():
        nonnegative, atom = _need(scope, base, ">="), _new(scope, term, base)
        defining = f"apply (root_spec {unit.denominator - 1} _ {nonnegative}); clear; simpl; lra"
        proof = scope.script.have(node("=", node("^", term, unit.denominator), scope.term(base)), defining)
        ring.relate(scope, atom, product([atom.poly] * unit.denominator) - base, lra([proof]))
        scope.add_row(Literal(atom.poly, ">="), "apply root_nonneg")
        scope.clauses[same_signs(base, atom.poly)] = f"(root_sign {show(unit)} {nonnegative})"
        bound_constant(scope, atom)
    return raised(term, int(exponent / unit))


def _power(scope: Scope, base: Poly, exponent: Poly) -> tuple[Expr, str]:
    a, b, value = scope.term(base), scope.term(exponent), exponent.rational
    term = node("power", a, b)
    if value is not None and value.denominator == 1 and abs(value.numerator) <= MAX_EXPONENT:
        size = node("^", a, abs(value.numerator))
        whole = node("/", size) if value < 0 else size
        return whole, f"(power_whole {show(a)} ({value}) : {node('=', term, whole)})"
    sign_unknowns(scope)
    if value is not None and value > 0 and max(value.numerator, value.denominator) <= MAX_DEGREE:
        return node("root", a, b), f"(power_root {_need(scope, base, '>=')} {_need(scope, exponent, '>')})"
    if positive := derive(scope, Literal(base, ">"), nonlinear=True):
        return node("exp", node("*", b, node("ln", a))), f"(power_exp {show(b)} {positive})"
    if (zero := derive(scope, Literal(base, "=="))) and (positive := derive(scope, Literal(exponent, ">"), True)):
        return Fraction(0), f"(power_of_zero {zero} {positive})"
    if zero := derive(scope, Literal(exponent, "==")):
        return Fraction(1), f"(power_zero {show(a)} {zero})"
    atom = _new(scope, term)
    scope.clauses[Some((Literal(-base, ">"), Literal(atom.poly, ">=")))] = f"(power_nonneg {show(a)} {show(b)})"
    return term, f"(eq_refl {term})"


def _max(scope: Scope, left: Poly, right: Poly) -> tuple[Expr, str]:
    a, b = scope.term(left), scope.term(right)
    term, spec = node("Rmax", a, b), f"(max_spec {show(a)} {show(b)})"
    sign_unknowns(scope)
    if row := sign(scope, left - right, nonlinear=True):
        larger = a if row.literal.poly == left - right else b
        return larger, scope.script.have(node("=", term, larger), lra([spec, row.proof]))
    if right.key < left.key:
        return node("Rmax", b, a), f"(Rmax_comm {show(a)} {show(b)})"
    atom = _new(scope, term)
    gaps = (atom.poly - left, atom.poly - right)
    for gap in gaps:
        scope.add_row(Literal(gap, ">="), lra([spec]))
    scope.clauses[Some(tuple(Literal(gap, "==") for gap in gaps))] = f"(proj2 (proj2 {spec}))"
    if left == -right:
        proof = f"(abs_square {ring.equal(scope, b, node('-', a))})"
        ring.relate(scope, atom, atom.poly * atom.poly - left * left, lra([proof]))
    return term, f"(eq_refl {term})"


def _ceil(scope: Scope, poly: Poly) -> tuple[Expr, str]:
    outside = Poly({m: c for m, c in poly.terms.items() if ring.whole(scope, Poly({m: c}))})
    if outside.terms:
        inside = scope.term(poly - outside)
        identity = ring.equal(scope, scope.term(poly), node("+", inside, scope.term(outside)))
        return node(
            "+", node("ceil", inside), scope.term(outside)
        ), f"(ceil_shift {ring.whole(scope, outside)} {identity})"
    term = node("ceil", scope.term(poly))
    if not variables_in(term):
        low, high, proof = Intervals(scope.script, BITS)(term)
        if low == high:
            return low, scope.script.have(node("=", term, low), lra([proof]))
    atom, spec = _new(scope, term), f"(ceil_spec {show(scope.term(poly))})"
    scope.wholes[atom] = f"(whole_ceil {show(scope.term(poly))})"
    for row in (Literal(atom.poly - poly, ">="), Literal(poly + 1 - atom.poly, ">")):
        scope.add_row(row, lra([spec]))
        scope.stated_rows.append(row)
    return term, f"(eq_refl {term})"


# Each takes normal arguments, and gives a term that equals the function of them, with the proof.
_RULES: dict[str, Callable[..., tuple[Expr, str]]] = {
    "/": _inverse,
    "inverse": _inverse,
    "exp": _exp,
    "ln": _ln,
    "xlnx": _xlnx,
    "root": _root,
    "power": _power,
    "Rmax": _max,
    "ceil": _ceil,
}
