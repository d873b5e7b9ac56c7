"""A claim as it was read: a tree that prints in one plain way, and from which the prover's own terms are made."""

from __future__ import annotations

from collections.abc import Iterator, Set
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from pacproof.prover.claims.functions import FUNCTIONS, PI, E, repeated
from pacproof.prover.claims.terms import (
    Junction,
    Statement,
    Term,
    Variable,
    call,
    is_whole,
    negative,
    opposite,
    reciprocal,
    relation,
)

# A number prints with an exponent if it would otherwise need more zeros than this.
MOST_ZEROS = 20
SUMS = ("sum", "prod")


class Tree(NamedTuple):
    """Terms: number, name, constant, call, sum, prod, +, *, ^, and the unary - and /. The rest are statements."""

    kind: str
    parts: tuple[Tree, ...] = ()
    text: str = ""  # a number's digits, a name, a function's name, or a chain's comparisons

    def walk(self) -> Iterator[Tree]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def names(self) -> set[str]:
        """Those that are free."""
        names = [part.names for part in self.parts]
        if self.kind in SUMS:  # its parts are the body, the index and one or two limits
            names[:2] = [names[0] - names[1]]
        return {self.text} if self.kind == "name" else set().union(*names)

    @property
    def indices(self) -> set[str]:
        return {part.parts[1].text for part in self.walk() if part.kind in SUMS}

    @property
    def counts(self) -> set[str]:
        """The names that must be whole for a sum to have a value: those of limits such as n, n - 1 and 2n + 1."""
        found = set()
        for limit in (limit for part in self.walk() if part.kind in SUMS for limit in part.parts[2:]):
            first, *rest = limit.parts if limit.kind == "+" else (limit,)
            offsets = (each.parts[0] if each.kind == "-" else each for each in rest)
            factors = first.parts if first.kind == "*" else (first,)
            others = [each for each in (*factors, *offsets) if not (each.kind == "number" and each.text.isdecimal())]
            if len(others) == 1 and others[0].kind == "name" and others[0] in factors:
                found.add(others[0].text)
        return found

    @property
    def conjuncts(self) -> list[Tree]:
        return [each for part in self.parts for each in part.conjuncts] if self.kind in ("and", ",") else [self]


ZERO, ONE = Tree("number", text="0"), Tree("number", text="1")


def joined(kind: str, parts: list[Tree]) -> Tree:
    return parts[0] if len(parts) == 1 else Tree(kind, tuple(parts))


def compared(left: Tree, comparison: str, right: Tree) -> Tree:
    return Tree("chain", (left, right), comparison)


def term_of(tree: Tree, integers: Set[str] = frozenset()) -> Term:
    if tree.kind in SUMS:
        return repeated(tree.kind, *(term_of(part, {*integers, tree.parts[1].text}) for part in tree.parts))
    parts = [term_of(part, integers) for part in tree.parts]
    match tree.kind:
        case "number":
            return Fraction(tree.text)
        case "name":
            return Variable(tree.text, tree.text in integers)
        case "constant":
            return E if tree.text == "E" else PI
        case "call":
            return FUNCTIONS[tree.text](*parts)
        case "-" | "/":
            return (negative if tree.kind == "-" else reciprocal)(parts[0])
    return call("add" if tree.kind == "+" else "mul" if tree.kind == "*" else "pow", *parts)


def statement_of(tree: Tree, integers: Set[str] = frozenset()) -> Statement:
    if tree.kind == "real":  # which only says that a name is a variable
        return Junction("and", ())
    if tree.kind == "integer":
        return is_whole(term_of(tree.parts[0], integers))
    if tree.kind == "chain":
        sides = pairwise(term_of(part, integers) for part in tree.parts)
        links = [relation(left, sign, right) for sign, (left, right) in zip(tree.text.split(), sides, strict=True)]
        return links[0] if len(links) == 1 else Junction("and", tuple(links))
    parts = tuple(statement_of(part, integers) for part in tree.parts)
    if tree.kind == "not":
        return opposite(parts[0])
    if tree.kind == "=>":
        return Junction("or", (opposite(parts[0]), parts[1]))
    return Junction("or" if tree.kind == "or" else "and", parts)


_TIGHTNESS = {"=>": 0, "or": 1, "and": 1, ",": 1, "not": 2, "chain": 3, "integer": 3, "+": 4, "-": 4, "*": 5, "^": 6}


def shown(tree: Tree, above: int = -1) -> str:
    """In brackets, unless it binds more tightly than `above`."""
    level = _TIGHTNESS.get(tree.kind, 7)
    text = _shown(tree, level)
    return text if level > above else f"({text})"


def _shown(tree: Tree, level: int) -> str:
    first, *rest = tree.parts or (tree,)
    match tree.kind:
        case "number":
            number = Decimal(tree.text)
            return f"{number:f}" if abs(number.adjusted()) <= MOST_ZEROS else f"{number:e}"
        case "name" | "constant":
            return tree.text
        case "call":
            return f"{tree.text}({', '.join(map(shown, tree.parts))})"
        case "sum" | "prod":
            return f"{tree.kind}({', '.join([*map(shown, tree.parts), 'inf'][:4])})"
        case "integer" | "real":
            return f"{shown(first)} {tree.kind}"
        case "not":
            return f"not {shown(first, level + 1)}"
        case "-":
            return f"-{shown(first, level)}"
        case "+":
            signed = (f" - {shown(p.parts[0], level)}" if p.kind == "-" else f" + {shown(p, level)}" for p in rest)
            return shown(first, level - (first.kind == "-")) + "".join(signed)
        case "*":
            factors = (f"/{shown(p.parts[0], level)}" if p.kind == "/" else f"*{shown(p, level)}" for p in rest)
            return shown(first, -1 if first.kind == "-" else level) + "".join(factors)
        case "chain":
            return shown(first) + "".join(
                f" {sign} {shown(p)}" for sign, p in zip(tree.text.split(), rest, strict=True)
            )
    joint = {"^": "**", ",": " and "}.get(tree.kind, f" {tree.kind} ")
    return joint.join(shown(part, level) for part in tree.parts)
