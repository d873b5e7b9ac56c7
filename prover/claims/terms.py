"""Terms and statements as written. Nothing here simplifies, so `x/x` still needs `x != 0`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

Operator = Literal["add", "mul", "pow", "exp", "log", "max", "ceil", "factorial", "pi"]
Comparison = Literal[">", ">=", "==", "!="]
Connective = Literal["and", "or"]


class Variable(NamedTuple):
    name: str
    integer: bool = False


class Call(NamedTuple):
    operator: Operator
    arguments: tuple[Term, ...] = ()


Term = Fraction | Variable | Call


@dataclass(frozen=True)
class Relation:
    """True at a point where both sides are defined and compare as stated."""

    left: Term
    comparison: Comparison
    right: Term


@dataclass(frozen=True)
class Junction:
    connective: Connective
    parts: tuple[Statement, ...]


Statement = Relation | Junction


def call(operator: Operator, *arguments: Term) -> Term:
    return Call(operator, arguments)


def negative(term: Term) -> Term:
    return -term if isinstance(term, Fraction) else call("mul", Fraction(-1), term)


def reciprocal(term: Term) -> Term:
    return 1 / term if isinstance(term, Fraction) and term else call("pow", term, Fraction(-1))


def relation(left: Term, comparison: str, right: Term) -> Relation:
    stated: dict[str, Comparison] = {"<": ">", "<=": ">=", ">": ">", ">=": ">=", "==": "==", "!=": "!="}
    if comparison.startswith("<"):
        left, right = right, left
    return Relation(left, stated[comparison], right)


def opposite(statement: Statement) -> Statement:
    """What holds where the terms of `statement` are defined and it is false."""
    if isinstance(statement, Junction):
        return Junction("or" if statement.connective == "and" else "and", tuple(map(opposite, statement.parts)))
    flipped = {">": "<=", ">=": "<", "==": "!=", "!=": "=="}[statement.comparison]
    return relation(statement.left, flipped, statement.right)


def relations(statement: Statement) -> Iterator[Relation]:
    if isinstance(statement, Relation):
        yield statement
    else:
        for part in statement.parts:
            yield from relations(part)


def subterms(*statements: Statement) -> Iterator[Term]:
    pending = [side for each in statements for found in relations(each) for side in (found.left, found.right)]
    while pending:
        yield (term := pending.pop())
        pending += term.arguments if isinstance(term, Call) else ()


def variables(*statements: Statement) -> list[Variable]:
    """The variables, by name."""
    return sorted({term for term in subterms(*statements) if isinstance(term, Variable)})


def requirements(statement: Statement) -> Iterator[tuple[Term, Statement]]:
    """Each term that is not always defined, inner ones first, with what it needs. `a or b` needs b only if a fails."""
    if isinstance(statement, Relation):
        yield from dict.fromkeys((*_needs(statement.left), *_needs(statement.right)))
        return
    for part in statement.parts:
        others = [other for other in statement.parts if other is not part]
        excuses = others if statement.connective == "or" else list(map(opposite, others))
        yield from ((term, Junction("or", (*excuses, need))) for term, need in requirements(part))


def _needs(term: Term) -> Iterator[tuple[Term, Statement]]:
    if not isinstance(term, Call):
        return
    for argument in term.arguments:
        yield from _needs(argument)
    zero = Fraction(0)
    if term.operator in ("log", "factorial"):
        yield term, Relation(term.arguments[0], ">" if term.operator == "log" else ">=", zero)
    elif term.operator == "pow":
        base, exponent = term.arguments
        if not (isinstance(exponent, Fraction) and exponent.denominator == 1):
            yield term, Junction("or", (Relation(call("ceil", exponent), "==", exponent), Relation(base, ">=", zero)))
        if not (isinstance(exponent, Fraction) and exponent >= 0):
            yield term, Junction("or", (Relation(exponent, ">=", zero), Relation(base, "!=", zero)))
