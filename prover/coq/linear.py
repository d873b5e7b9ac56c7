"""z3 picks the few facts that contradict each other: for Coq's `lra`, with each monomial as an unknown, or in full."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache

import z3

from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.logic import All, Formula, Literal, literals
from pacproof.prover.decide.kernel.poly import Intractable, Monomial, Poly, Rational, bits
from pacproof.prover.decide.kernel.smt import MAX_BITS

EFFORT = 1_500_000  # z3's own steps
FEW = 20


@cache
def _context() -> z3.Context:
    z3.set_param("ctrl_c", False)
    return z3.Context()


def _ask(commands: str) -> str:
    return str(z3.Z3_eval_smtlib2_string(_context().ref(), commands)).strip()


@lru_cache(2**14)
def _name(monomial: Monomial) -> str:
    return "|" + " ".join(f"{atom.name}^{exponent}" for atom, exponent in monomial) + "|"


def _number(value: Rational) -> str:
    if bits(value) > MAX_BITS:
        raise Intractable("a number is too long for z3")
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size


def _sum(poly: Poly) -> str:
    summands = (f"(* {_number(c)} {_name(m)})" if m else _number(c) for m, c in poly.terms.items())
    return f"(+ 0.0 0.0 {' '.join(summands)})"


@lru_cache(2**14)
def _text(formula: Formula) -> str:
    if isinstance(formula, Literal):
        return (
            f"({ {'==': '=', '!=': 'distinct'}.get(formula.comparison, formula.comparison) } {_sum(formula.poly)} 0.0)"
        )
    return f"({'and true' if isinstance(formula, All) else 'or false'} {' '.join(map(_text, formula.parts))})"


def _check(formulas: Sequence[Formula], linear: bool = True) -> str:
    seconds_left()
    monomials = dict.fromkeys(m for literal in literals(*formulas) for m in literal.poly.terms if m)
    unknowns = monomials if linear else dict.fromkeys(((atom, 1),) for each in monomials for atom, _ in each)
    lines = [f"(reset)(set-option :produce-unsat-cores true)(set-logic {'QF_LRA' if linear else 'QF_NRA'})"]
    lines += [f"(declare-const {_name(monomial)} Real)" for monomial in unknowns]
    for monomial in (each for each in monomials if each not in unknowns):
        factors = " ".join(_name(((atom, 1),)) for atom, exponent in monomial for _ in range(int(exponent)))
        lines.append(f"(define-fun {_name(monomial)} () Real (* {factors}))")
    lines += [f"(assert (! {_text(formula)} :named f{number}))" for number, formula in enumerate(formulas)]
    check = "(check-sat)" if linear else f"(check-sat-using (try-for qfnra-nlsat {round(seconds_left() * 1000) + 1}))"
    try:
        return _ask(
            "".join(lines) + f"(set-option :reproducible-resource-limit {EFFORT if linear else EFFORT // 5}){check}"
        )
    except z3.Z3Exception:  # which is how it may report that the effort is spent
        return "unknown"


def _core(formulas: Sequence[Formula]) -> list[Formula]:
    return [formulas[number] for number in sorted(map(int, re.findall(r"\d+", _ask("(get-unsat-core)"))))]


def nonlinear_core(formulas: Sequence[Formula]) -> list[Formula] | None:
    """Some of the formulas that cannot all hold, of which none can be spared. Long ones are the first to go.

    If there are few and z3 cannot tell, all of them.
    """
    if (answer := _check(formulas, linear=False)) != "unsat":
        return list(formulas) if answer != "sat" and len(formulas) <= FEW else None
    core = _core(formulas)
    for each in sorted(core, key=lambda formula: -len(_text(formula))):
        if each in core and _check(fewer := [other for other in core if other != each], linear=False) == "unsat":
            core = _core(fewer)
    return core


def contradiction(facts: Mapping[Formula, str]) -> list[str] | None:
    """The proofs of some facts that cannot all hold."""
    formulas = list(facts)
    if _check(formulas) != "unsat":
        return None
    core = _core(formulas)
    cases = [formula for formula in core if not isinstance(formula, Literal)]
    for case in cases if len(cases) > 2 else ():  # each one multiplies the work of `lra`
        if _check(fewer := [formula for formula in core if formula != case]) == "unsat":
            core = fewer
    return [facts[formula] for formula in core]


def solution(facts: Sequence[Formula], polys: Sequence[Poly]) -> list[Fraction] | None:
    """The values of some polynomials, at one point where the facts hold."""
    if _check(facts) != "sat":
        return None
    values = []
    for poly in polys:
        text = _ask(f"(eval {_sum(poly)} :completion true)")
        top, bottom, *_ = (*map(int, re.findall(r"(\d+)\.0", text)), 1)
        values.append(Fraction(-top if "-" in text else top, bottom))
    return values
