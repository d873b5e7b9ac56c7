"""Coq's terms and propositions about real numbers, and how they are printed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

MAX_BITS = 10_000  # below the 4,300 digits that Python will print
AND, OR = "/\\", "\\/"
BINDERS = {"fun": " =>", "forall": ","}  # the arguments of each are a variable and a body
COMPARISONS = ("<", "<=", "=", "<>")
# Coq's own levels, of the whole and then of each operand. A lower level binds tighter.
_INFIX = {
    **dict.fromkeys(COMPARISONS, (70, 69, 69)),
    **dict.fromkeys("+-", (50, 50, 49)),
    **dict.fromkeys("*/", (40, 40, 39)),
    "^": (30, 29, 0),
    AND: (80, 79, 80),
    OR: (85, 79, 85),
    "<->": (95, 94, 94),
    "->": (99, 98, 200),
}


class Lacking(Exception):
    """What a certificate would need, as a noun phrase."""


class Node(NamedTuple):
    """An operator or a function with its arguments; or, with none, a constant or a variable."""

    head: str
    arguments: tuple[Expr, ...] = ()

    def __str__(self) -> str:
        return show(self, 0)


Expr = Fraction | Node
ZERO, ONE = Fraction(0), Fraction(1)
PI, TRUE, FALSE = Node("PI"), Node("True"), Node("False")


def node(head: str, *arguments: Expr | int) -> Node:
    return Node(head, tuple(Fraction(each) if isinstance(each, int) else each for each in arguments))


def chained(head: str, operands: Iterable[Expr]) -> Expr:
    """A sum or a product."""
    first, *rest = list(operands) or [Fraction(head == "*")]
    return reduce(lambda left, right: node(head, left, right), rest, first)


def joined(head: str, parts: Iterable[Node]) -> Node:
    """A conjunction or a disjunction."""
    *rest, last = list(parts) or [TRUE if head == AND else FALSE]
    return reduce(lambda right, left: node(head, left, right), reversed(rest), last)


def raised(base: Expr, exponent: int) -> Expr:
    whole = base if abs(exponent) == 1 else node("^", base, abs(exponent))
    return node("/", whole) if exponent < 0 else whole


def parts_of(proposition: Node) -> list[Node]:
    return [part for part in proposition.arguments if isinstance(part, Node)]


def subterms(term: Expr) -> Iterator[Node]:
    """Each after those inside it."""
    if isinstance(term, Node):
        for argument in term.arguments:
            yield from subterms(argument)
        yield term


def variables_in(*terms: Expr) -> list[Node]:
    found = {part for term in terms for part in subterms(term) if not part.arguments}
    return sorted(found - {PI, TRUE, FALSE})


def replaced(within: Node, old: Node, new: Expr) -> Node:
    def visit(term: Expr) -> Expr:
        return new if term == old else replaced(term, old, new) if isinstance(term, Node) else term

    return Node(within.head, tuple(map(visit, within.arguments)))


@lru_cache(2**14)
def show(term: Expr, level: int = 0) -> str:
    """In brackets if it binds less tightly than `level`."""
    if isinstance(term, Fraction):
        if max(term.numerator.bit_length(), term.denominator.bit_length()) > MAX_BITS:
            raise Lacking(f"numbers of more than {MAX_BITS:,} bits")
        text = f"{term.numerator} / {term.denominator}" if term.denominator > 1 else str(term.numerator)
        own = 40 if term < 0 or term.denominator > 1 else 0
    elif not term.arguments:
        text, own = term.head, 0
    elif term.head in BINDERS:
        text, own = f"{term.head} {term.arguments[0]}{BINDERS[term.head]} {show(term.arguments[1], 200)}", 200
    elif term.head == "~":
        text, own = f"~ {show(term.arguments[0], 10)}", 75
    elif term.head not in _INFIX:
        text, own = " ".join([term.head, *(show(each, 0) for each in term.arguments)]), 10
    elif len(term.arguments) == 1:
        text, own = f"{term.head} {show(term.arguments[0], 10)}", 35
    else:
        own, left, right = _INFIX[term.head]
        text = f"{show(term.arguments[0], left)} {term.head} {show(term.arguments[1], right)}"
    return f"({text})" if own > level else text
