"""Terms and statements as written. Nothing here simplifies, so `x/x` still needs `x != 0`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Literal, NamedTuple

from msgspec import Struct

Operator = Literal[
    "add", "mul", "pow", "exp", "log", "max", "ceil", "factorial", "pi", "sin", "cos", "atan", "erfc", "lambertw",
    "binomial", "choose", "sum", "product", "series", "converges",
]  # fmt: skip
# `choose` is a binomial that may be 0 by convention. The arguments of these are a body, its index, and the limits.
# A series has no upper limit, and `converges` is 1 if that series does and 0 if not.
REPEATED = ("sum", "product", "series", "converges")
Comparison = Literal[">", ">=", "==", "!="]
Connective = Literal["and", "or"]


class Variable(NamedTuple):
    name: str
    integer: bool = False


class Call(NamedTuple):
    operator: Operator
    arguments: tuple[Term, ...] = ()


Term = Fraction | Variable | Call


class Relation(Struct, frozen=True, cache_hash=True):
    """True at a point where both sides are defined and compare as stated."""

    left: Term
    comparison: Comparison
    right: Term


class Junction(Struct, frozen=True, cache_hash=True):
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


def is_whole(term: Term) -> Relation:
    return Relation(call("ceil", term), "==", term)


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
    """The free variables, by name."""
    sides = (side for each in statements for found in relations(each) for side in (found.left, found.right))
    return sorted({variable for side in sides for variable in _free(side)})


def _free(term: Term) -> Iterator[Variable]:
    if isinstance(term, Variable):
        yield term
    elif isinstance(term, Call) and term.operator in REPEATED:
        body, index, *limits = term.arguments
        yield from (variable for variable in _free(body) if variable != index)
        yield from (variable for limit in limits for variable in _free(limit))
    elif isinstance(term, Call):
        yield from (variable for argument in term.arguments for variable in _free(argument))


def substituted(statement: Statement, values: Mapping[Variable, Term]) -> Statement:
    """No index has the name of a free variable, so nothing is captured."""

    def visit(term: Term) -> Term:
        if isinstance(term, Call):
            return Call(term.operator, tuple(map(visit, term.arguments)))
        return values.get(term, term) if isinstance(term, Variable) else term

    if isinstance(statement, Junction):
        return Junction(statement.connective, tuple(substituted(part, values) for part in statement.parts))
    return Relation(visit(statement.left), statement.comparison, visit(statement.right))


def has_sums(*statements: Statement) -> bool:
    return any(isinstance(term, Call) and term.operator in REPEATED for term in subterms(*statements))


def requirements(statement: Statement, sparing: bool = True) -> Iterator[tuple[Call, Statement]]:
    """Each term that is not always defined, inner ones first, with what it needs. `a or b` needs b only if a fails.

    Unless `sparing`, only a single relation can excuse another part. That asks more, and is far shorter to say.
    """
    if isinstance(statement, Relation):
        yield from dict.fromkeys((*_needs(statement.left), *_needs(statement.right)))
        return
    for part in statement.parts:
        others = [other for other in statement.parts if other is not part and (sparing or isinstance(other, Relation))]
        # To the kernel a sum always has a value, so that two of them could excuse each other.
        others = [other for other in others if not has_sums(other)]
        excuses = others if statement.connective == "or" else list(map(opposite, others))
        yield from ((term, Junction("or", (*excuses, need))) for term, need in requirements(part, sparing))


def _needs(term: Term) -> Iterator[tuple[Call, Statement]]:
    if not isinstance(term, Call):
        return
    if term.operator in REPEATED:
        yield from _needs_of_sum(term)
        return
    for argument in term.arguments:
        yield from _needs(argument)
    zero = Fraction(0)
    if term.operator in ("log", "factorial"):
        yield term, Relation(term.arguments[0], ">" if term.operator == "log" else ">=", zero)
    elif term.operator in ("binomial", "choose"):
        n, k = term.arguments
        counts = [Junction("and", (is_whole(n), is_whole(k)))] * (term.operator == "choose")
        yield term, Junction("and", (Relation(k, ">=", zero), Relation(n, ">=", zero)))
        yield term, Junction("or", (*counts, Relation(n, ">=", k)))
    elif term.operator == "lambertw":
        yield term, Relation(term.arguments[0], ">=", negative(call("exp", Fraction(-1))))
    elif term.operator == "pow":
        base, exponent = term.arguments
        if not (isinstance(exponent, Fraction) and exponent.denominator == 1):
            yield term, Junction("or", (is_whole(exponent), Relation(base, ">=", zero)))
        if not (isinstance(exponent, Fraction) and exponent >= 0):
            yield term, Junction("or", (Relation(exponent, ">=", zero), Relation(base, "!=", zero)))


def _needs_of_sum(term: Call) -> Iterator[tuple[Call, Statement]]:
    """The index is free in what its terms need, and no other variable has its name."""
    body, index, low, *high = term.arguments
    for limit in (low, *high):
        yield from _needs(limit)
        yield term, is_whole(limit)
    outside = [Relation(low, ">", index), *(Relation(index, ">", limit) for limit in high)]
    yield from ((inner, Junction("or", (*outside, need))) for inner, need in _needs(body))
    if term.operator == "series":
        yield term, Relation(call("converges", *term.arguments), ">", Fraction(0))
