"""Terms and proofs as text. A printed term can be read back as a claim."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, count, repeat

from flint import fmpz

from pacproof.prover.claims.terms import Term, Variable
from pacproof.prover.decide.kernel.factors import factor, grouped
from pacproof.prover.decide.kernel.functions import Rewriter
from pacproof.prover.decide.kernel.goal import Proof
from pacproof.prover.decide.kernel.logic import FALSE, All, Formula, Literal, Some
from pacproof.prover.decide.kernel.poly import (
    INDEX,
    ONE,
    REPEATED,
    Atom,
    Intractable,
    Kind,
    Monomial,
    Poly,
    Rational,
    exponent_of_e,
    magnitude,
)
from pacproof.prover.decide.kernel.signs import Signs

_NAMES = {Kind.MAX: "Max", Kind.CEIL: "ceiling", Kind.ATAN: "arctan"}


def _integer(value: int) -> str:
    return str(fmpz(value))  # Python's own str stops at 4,300 digits


def show(poly: Poly) -> str:
    text = ""
    for monomial, coefficient in sorted(poly.terms.items(), key=lambda item: (item[1] < 0, item[0])):
        sign = ("-" if coefficient < 0 else "") if not text else " - " if coefficient < 0 else " + "
        text += sign + _product(magnitude(coefficient), monomial)
    return text or "0"


def _product(coefficient: Rational, monomial: Monomial) -> str:
    above = [_integer(coefficient.numerator)] if coefficient.numerator != 1 else []
    below = [_integer(coefficient.denominator)] if coefficient.denominator != 1 else []
    for atom, exponent in monomial:
        if atom.kind is not Kind.EXP:
            (above if exponent > 0 else below).append(_power(atom, magnitude(exponent)))
    if (power := exponent_of_e(monomial)).terms:
        above.append("E" if power == ONE else f"exp({show(power)})")
    top, bottom = "*".join(above) or "1", "*".join(below)
    return top if not below else f"{top}/{bottom}" if len(below) == 1 else f"{top}/({bottom})"


def _power(atom: Atom, exponent: Rational) -> str:
    inside = ", ".join(map(show, atom.arguments))
    if atom.is_variable or atom.kind is Kind.PI:
        base = atom.name or "pi"
    elif atom.kind in REPEATED:
        base = _sum(atom)
    elif atom.kind is Kind.BASE:
        base = inside if inside.isdigit() else f"({inside})"
    elif atom.kind is Kind.POW:
        base = "(({})**({}))".format(*map(show, atom.arguments))
    elif atom.kind is Kind.MAX and atom.arguments[0] == -atom.arguments[1]:
        base = f"Abs({min(map(show, atom.arguments), key=len)})"
    else:
        base = f"{_NAMES.get(atom.kind, atom.kind)}({inside})"
    if exponent == Fraction(1, 2):
        return f"sqrt({inside if atom.kind is Kind.BASE else base})"
    return base if exponent == 1 else f"{base}**{exponent}" if exponent.denominator == 1 else f"{base}**({exponent})"


def _sum(atom: Atom) -> str:
    taken = {x.name for x in atom.variables}
    index = next(name for primes in count() if (name := "i" + "'" * primes) not in taken)
    try:
        body = show(Rewriter(Signs(), {INDEX: Atom.of(Kind.INTEGER, name=index).poly, **atom.parameters})(atom.body))
    except Intractable:
        body = "undefined"
    return _shown_sum(atom.kind, [body, index, *map(show, atom.limits)])


def _shown_sum(kind: str, parts: list[str]) -> str:
    text = f"{'prod' if kind == 'product' else 'sum'}({', '.join([*parts, 'inf'][:4])})"
    return f"converges({text})" if kind == "converges" else text


def show_formula(formula: Formula) -> str:
    if not isinstance(formula, Literal):
        parts = [show_formula(p) if isinstance(p, Literal) else f"({show_formula(p)})" for p in formula.parts]
        return " and ".join(parts) or "true" if isinstance(formula, All) else " or ".join(parts) or "false"
    expanded = _balanced(formula)
    collected = f"{_collected(formula.poly)} {formula.comparison} 0"
    return collected if len(collected) + 8 < len(expanded) else expanded


def _collected(poly: Poly) -> str:
    """Each function once, times its coefficient in factors."""
    parts = []
    for functions, multiple in sorted(grouped(poly).items(), reverse=True):
        coefficient, powers = factor(multiple)
        forms = ["-" * (coefficient < 0) + _product(magnitude(coefficient), (*powers, *functions))]
        forms += [show(multiple * Poly({functions: 1}))]
        parts.append(min(forms, key=len))
    return " + ".join(parts).replace(" + -", " - ") or "0"


def _balanced(formula: Literal) -> str:
    left = Poly({m: c for m, c in formula.poly.terms.items() if c > 0})
    right, comparison = left - formula.poly, str(formula.comparison)
    if right.variables and not left.variables:
        left, right, comparison = right, left, comparison.replace(">", "<")
    return f"{show(left)} {comparison} {show(right)}"


def show_term(term: Term) -> str:
    """A term as it was written, up to the spelling of its functions."""
    if isinstance(term, Fraction):
        return show(ONE * term)
    if isinstance(term, Variable):
        return term.name
    parts = [show_term(argument) for argument in term.arguments]
    wrapped = [part if part.replace("_", "").isalnum() else f"({part})" for part in parts]
    if term.operator in REPEATED:
        return _shown_sum(term.operator, parts)
    if term.operator == "add":
        return " + ".join(parts).replace("+ -", "- ")
    if term.operator == "mul":
        return "-" + "*".join(wrapped[1:]) if parts[0] == "-1" else "*".join(wrapped).replace("*(1/", "/(")
    if term.operator == "pow":
        return {"-1": f"1/{wrapped[0]}", "1/2": f"sqrt({parts[0]})"}.get(parts[1], "**".join(wrapped))
    return f"{term.operator.replace('choose', 'binomial')}({', '.join(parts)})" if parts else term.operator


def explain(proof: Proof, known: tuple[Formula, ...] = (), depth: int = 0, role: str = "") -> Iterator[str]:
    """Two lines for each goal, above the goals that it rests on. Only facts that its parent lacked are listed."""
    step = proof.step
    if not step.reason:
        yield from explain(proof.proofs[0], known, depth, role)
        return
    facts = step.goal.facts.formulas
    new = ", ".join(show_formula(fact) for fact in facts if fact not in known and fact != FALSE)
    terms = [
        show(t) if isinstance(t, Poly) else show_formula(t) if isinstance(t, Literal | All | Some) else t
        for t in step.terms
    ]
    claim = "a contradiction" if step.goal.claim == FALSE else show_formula(step.goal.claim)
    yield f"{'    ' * depth}{role and f'{role}: '}{claim}{new and f'  where {new}'}"
    yield f"{'    ' * depth}  - {step.reason.format(*terms)}"
    for part, its_role in zip(proof.proofs, chain(step.roles, repeat("")), strict=False):
        yield from explain(part, facts, depth + 1, its_role.format(*terms))
