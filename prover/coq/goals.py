"""The kernel's terms, formulas and goals in Coq's syntax."""

from fractions import Fraction

from pacproof.prover.coq.scope import compared
from pacproof.prover.coq.statement import MAX_EXPONENT, variable
from pacproof.prover.coq.syntax import AND, OR, PI, TRUE, Expr, Lacking, Node, chained, joined, node, parts_of, raised
from pacproof.prover.decide.kernel.goal import Goal
from pacproof.prover.decide.kernel.logic import All, Formula, Literal, domain, negation, variables_of
from pacproof.prover.decide.kernel.poly import Atom, Kind, Poly, Rational, exponent_of_e

_FUNCTIONS = {Kind.LOG: "ln", Kind.MAX: "Rmax", Kind.CEIL: "ceil", Kind.POW: "power"}


def term_of(poly: Poly) -> Expr:
    summands = []
    for monomial, coefficient in sorted(poly.terms.items()):
        factors = [_power(atom, exponent) for atom, exponent in monomial if atom.kind is not Kind.EXP]
        if (exponent := exponent_of_e(monomial)).terms:
            factors.append(node("exp", term_of(exponent)))
        summands.append(chained("*", factors if coefficient == 1 else [Fraction(coefficient), *factors]))
    return chained("+", summands)


def _power(atom: Atom, exponent: Rational) -> Expr:
    if exponent.denominator != 1:
        return raised(node("root", _atom(atom), abs(Fraction(exponent))), 1 if exponent > 0 else -1)
    if abs(exponent.numerator) > MAX_EXPONENT:
        return node("power", _atom(atom), Fraction(exponent))
    return raised(_atom(atom), exponent.numerator)


def _atom(atom: Atom) -> Expr:
    if atom.is_variable:
        return variable(atom.name)
    if atom.kind is Kind.PI:
        return PI
    if atom.kind is Kind.BASE:
        return term_of(atom.argument)
    if atom.kind not in _FUNCTIONS:
        raise Lacking(f"a definition of {atom.kind}")
    return node(_FUNCTIONS[atom.kind], *map(term_of, atom.arguments))


def proposition_of(formula: Formula, defined: bool = False) -> Node:
    """With `defined`, a literal says that its term is defined, as it does in the kernel."""
    if not isinstance(formula, Literal):
        return joined(AND if isinstance(formula, All) else OR, (proposition_of(p, defined) for p in formula.parts))
    conditions = map(proposition_of, domain(formula.poly)) if defined else ()
    return joined(AND, [*conditions, compared(term_of(formula.poly), formula.comparison)])


def conjuncts_of(proposition: Node) -> list[Node]:
    if proposition.head == AND:
        return [each for part in parts_of(proposition) for each in conjuncts_of(part)]
    return [] if proposition == TRUE else [proposition]


def counterexample(goal: Goal) -> tuple[list[Node], list[Node]]:
    """The variables of a goal, and what holds of them if it is false."""
    atoms = sorted(variables_of(goal.claim, *goal.facts.formulas))
    hypotheses = [node("whole", variable(atom.name)) for atom in atoms if atom.kind is Kind.INTEGER]
    for formula in (*goal.facts.formulas, negation(goal.claim)):
        hypotheses += conjuncts_of(proposition_of(formula, defined=True))
    return list(dict.fromkeys(variable(atom.name) for atom in atoms)), list(dict.fromkeys(hypotheses))
