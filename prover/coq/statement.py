"""A claim as Coq states it. This is what a certificate certifies, so nothing here simplifies.

Coq's functions have a value everywhere, as in 1/0 = 0. So what is asserted comes with the conditions for its terms to
be defined. What is assumed comes without them, which only makes the theorem stronger.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import prod

from pacproof.prover.claims.terms import Call, Junction, Statement, Term, Variable, opposite, variables
from pacproof.prover.coq.syntax import (
    AND,
    OR,
    PI,
    Expr,
    Lacking,
    Node,
    chained,
    joined,
    node,
    raised,
    show,
)

MAX_EXPONENT = 1000  # Coq's ^ counts in unary
_FUNCTIONS = {"exp": "exp", "log": "ln", "max": "Rmax", "ceil": "ceil"}
_COMPARISONS = {">": "<", ">=": "<=", "==": "=", "!=": "<>"}
_PLAIN = re.compile(r"[a-zA-HJ-MPT-Y][0-9]*")  # Coq has a meaning for I, N, O, Q, R, S and Z


def variable(name: str) -> Node:
    """Different names stay different, and none can be a keyword, a function or more than a name."""
    if _PLAIN.fullmatch(name):
        return Node(name)
    return Node("v_" + re.sub(r"[^A-Za-z0-9_]", lambda found: f"'{ord(found[0]):x}'", name))


def expression(term: Term) -> Expr:
    if isinstance(term, Fraction):
        return term
    if isinstance(term, Variable):
        return variable(term.name)
    arguments = [expression(argument) for argument in term.arguments]
    match term.operator:
        case "add":
            return sum_of(arguments)
        case "mul":
            return product_of(arguments)
        case "pi":
            return PI
        case "pow":
            exponent = _rational(term.arguments[1])
            if exponent is not None and exponent.denominator == 1 and abs(exponent) <= MAX_EXPONENT:
                return raised(arguments[0], exponent.numerator)
            return node("power", arguments[0], arguments[1] if exponent is None else exponent)
    if term.operator not in _FUNCTIONS:
        raise Lacking(f"a definition of {term.operator}")
    return node(_FUNCTIONS[term.operator], *arguments)


def _rational(term: Term) -> Fraction | None:
    """The value of an exponent such as 1/3."""
    if isinstance(term, Call) and term.operator == "mul":
        factors = [value for value in map(_rational, term.arguments) if value is not None]
        return prod(factors, start=Fraction(1)) if len(factors) == len(term.arguments) else None
    return term if isinstance(term, Fraction) else None


def sum_of(summands: Sequence[Expr]) -> Expr:
    total = chained("+", summands[:1])
    for each in summands[1:]:
        if isinstance(each, Fraction):
            total = node("-" if each < 0 else "+", total, abs(each))
        else:
            total = node("-", total, each.arguments[0]) if _is_unary("-", each) else node("+", total, each)
    return total


def product_of(factors: Sequence[Expr]) -> Expr:
    if len(factors) > 1 and factors[0] == -1:
        return node("-", product_of(factors[1:]))
    total = chained("*", factors[:1])
    for each in factors[1:]:
        if isinstance(each, Fraction) and each.numerator == 1 < each.denominator:
            total = node("/", total, each.denominator)
        elif isinstance(each, Node) and _is_unary("/", each):
            total = node("/", total, each.arguments[0])
        else:
            total = node("*", total, each)
    return total


def _is_unary(head: str, term: Node) -> bool:
    return term.head == head and len(term.arguments) == 1


def conditions(term: Expr, looks_into: Callable[[Node], bool] = lambda _: True) -> list[Node]:
    """What makes a term defined, inner parts first."""
    if isinstance(term, Fraction) or not looks_into(term):
        return []
    inner = (condition for each in term.arguments for condition in conditions(each, looks_into))
    return list(dict.fromkeys([*inner, *_conditions(term)]))


def _conditions(term: Node) -> Iterator[Node]:
    if term.head == "/" and not (isinstance(divisor := term.arguments[-1], Fraction) and divisor):
        yield node("<>", divisor, 0)
    elif term.head == "ln":
        yield node("<", 0, term.arguments[0])
    elif term.head == "power" and not (isinstance(term.arguments[0], Fraction) and term.arguments[0] > 0):
        base, exponent = term.arguments
        if isinstance(exponent, Fraction):
            yield from [node("<=", 0, base)] * (exponent.denominator != 1) + [node("<>", base, 0)] * (exponent < 0)
        else:
            yield node(OR, node("<=", 0, base), node("=", node("ceil", exponent), exponent))
            yield node(OR, node("<>", base, 0), node("<=", 0, exponent))


def proposition(statement: Statement, defined: bool) -> Node:
    """With `defined`, a comparison holds only where both of its sides are defined."""
    if isinstance(statement, Junction):
        parts = (proposition(part, defined) for part in statement.parts)
        return joined(AND if statement.connective == "and" else OR, parts)
    sides = [expression(statement.left), expression(statement.right)]
    compared = node(_COMPARISONS[statement.comparison], *(sides[::-1] if ">" in statement.comparison else sides))
    return joined(AND, [*(conditions(compared) if defined else ()), compared])


class Theorem:
    """That a claim holds wherever its assumptions do or, with `refuted`, that it fails somewhere that they do."""

    def __init__(self, assumptions: Sequence[Statement], claim: Statement, refuted: bool) -> None:
        named = variables(*assumptions, claim)
        self.refuted = refuted
        self.variables = {each: variable(each.name) for each in named}
        self.hypotheses = [node("whole", self.variables[each]) for each in named if each.integer]
        self.hypotheses += [proposition(each, defined=refuted) for each in assumptions]
        self.conclusion = proposition(opposite(claim) if refuted else claim, defined=True)

    def __str__(self) -> str:
        names = " ".join(map(str, self.variables.values()))
        binder = [f"{'exists' if self.refuted else 'forall'} {names} : R,"] if names else []
        link, level = (AND, 79) if self.refuted else ("->", 98)
        lines = [*binder, *(f"{show(each, level)} {link}" for each in self.hypotheses), show(self.conclusion, level)]
        return "\n".join(f"  {line}" for line in lines)
