"""Terms with bound variables. Each is named after the depth of binders below it, so that equal terms look alike."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from pacproof.prover.coq.syntax import BINDERS, Expr, Node, node

CACHED = 2**16
_unused = (Node(f"u{number}") for number in count())


class Lambda(NamedTuple):
    """What a name with arguments stands for."""

    parameters: tuple[Node, ...]
    body: Expr

    @property
    def term(self) -> Expr:
        body = self.body
        for parameter in reversed(self.parameters):
            body = bound(parameter, body)
        return body


def unused() -> Node:
    """A variable that is in no term yet."""
    return next(_unused)


@lru_cache(CACHED)
def names_in(term: Expr) -> frozenset[str]:
    """Its free variables, and its functions."""
    if isinstance(term, Fraction):
        return frozenset()
    if term.head in BINDERS:
        return names_in(term.arguments[1]) - names_in(term.arguments[0])
    return frozenset({term.head}).union(*map(names_in, term.arguments))


@lru_cache(CACHED)
def _height(term: Expr) -> int:
    return 0 if isinstance(term, Fraction) else (term.head in BINDERS) + max(map(_height, term.arguments), default=0)


def bound(variable: Node, body: Expr, binder: str = "fun") -> Node:
    def renamed(term: Expr) -> Expr:
        if isinstance(term, Fraction) or variable.head not in names_in(term):
            return term
        return new if term == variable else Node(term.head, tuple(map(renamed, term.arguments)))

    new = Node(f"h{_height(body) + 1}")
    return node(binder, new, renamed(body))


def opened(function: Expr, value: Expr) -> Expr:
    assert isinstance(function, Node)
    variable, body = function.arguments
    return substituted(body, {str(variable): value})


def substituted(term: Expr, values: Mapping[str, Expr | Lambda]) -> Expr:
    """All at once, and without capture."""
    if isinstance(term, Fraction) or names_in(term).isdisjoint(values):
        return term
    if term.head in BINDERS:
        variable = unused()
        return bound(variable, substituted(term.arguments[1], {**values, str(term.arguments[0]): variable}), term.head)
    arguments = tuple(substituted(each, values) for each in term.arguments)
    value = values.get(term.head, Node(term.head, arguments))
    if isinstance(value, Lambda):
        return substituted(value.body, {x.head: each for x, each in zip(value.parameters, arguments, strict=True)})
    return value


def canonical(term: Expr) -> Expr:
    """A term that was written with its author's names for bound variables."""
    if isinstance(term, Fraction):
        return term
    arguments = tuple(map(canonical, term.arguments))
    if term.head in BINDERS and isinstance(arguments[0], Node):
        return bound(arguments[0], arguments[1], term.head)
    return Node(term.head, arguments)


def proposition(term: Expr) -> Node:
    """For the type checker: a proposition is never a number."""
    assert isinstance(term, Node)
    return term
