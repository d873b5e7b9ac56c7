"""Parse a claim as people type it. Text is never evaluated."""

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple, NoReturn, TypeVar

from flint import arb

from pacproof.errors import InputError
from pacproof.prover.claims.functions import FUNCTIONS, PI, E
from pacproof.prover.claims.terms import (
    Call,
    Connective,
    Junction,
    Statement,
    Term,
    Variable,
    call,
    negative,
    opposite,
    reciprocal,
    relation,
)

MAX_LENGTH = 10_000  # characters; the longest step of a paper has a few hundred
MAX_DEPTH = 40  # brackets, signs and powers inside one another; people stop near 10
MAX_DIGITS = 2000  # of a number as typed, and of its exponent's value
MAX_POWER_DIGITS = 1_000_000  # of a power of numbers: 2**1000000 passes, 9**9**9 does not

_SPELLINGS = {
    **dict.fromkeys(["≤", "⩽", "≦", "=<"], "<="),
    **dict.fromkeys(["≥", "⩾", "≧"], ">="),
    **dict.fromkeys(["×", "·", "⋅", "∗", "∙"], "*"),
    **dict.fromkeys(["−", "–"], "-"),
    **dict.fromkeys(["÷", "⁄", "∕"], "/"),
    **dict.fromkeys(["&", "&&", "∧"], "and"),
    **dict.fromkeys(["=>", "==>", "->", "⇒", "⟹", "→"], "implies"),
    "≠": "!=",
    "=": "==",
    "**": "^",
    "∨": "or",
    "¬": "not",
}
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|", "⌈": "⌉", "⌊": "⌋"}
_BRACKET_FUNCTIONS = {"|": "abs", "⌈": "ceil", "⌊": "floor"}
_CONSTANTS = {"E": E, "ℯ": E, "pi": PI, "π": PI}
_NOT_NUMBERS = {"oo", "inf", "infinity", "nan", "zoo"}
_KEYWORDS = ("and", "or", "not", "implies")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+(?:_[0-9]{{3}})*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<raised>⁻?[{_RAISED}]+)
    |(?P<name>[^\W\d{_RAISED}¼-¾⅐-⅞](?:[^\W{_RAISED}]|[\u0300-\u036f])*['′’″]*)
    |(?P<symbol>==>|\*\*|<=|>=|==|!=|=<|=>|->|&&|\S)""",
    re.VERBOSE,
)
_Part = TypeVar("_Part")


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


def variable_name(typed: str) -> str:
    """One spelling for names that look alike, such as ε and ϵ, or eps' and eps′."""
    return unicodedata.normalize("NFKC", typed).replace("′", "'").replace("’", "'")


def _function_name(typed: str) -> str:
    return variable_name(typed).lower().replace("_", "")


def parse(text: str, integers: frozenset[str] = frozenset(), e_is_constant: bool = False) -> Statement:
    if len(text) > MAX_LENGTH:
        raise InputError(f"a claim of {len(text):,} characters is over the limit of {MAX_LENGTH:,}: split it up")
    return _Parser(text, integers, _CONSTANTS | ({"e": E} if e_is_constant else {})).whole()


class _Parser:
    def __init__(self, text: str, integers: frozenset[str], constants: dict[str, Term]) -> None:
        self.text, self.integers, self.constants = text, integers, constants
        self.tokens = [
            _Token(
                "symbol" if found[0] in _KEYWORDS else str(found.lastgroup),
                _SPELLINGS.get(found[0], found[0]),
                found.start(),
            )
            for found in _TOKEN.finditer(text)
        ]
        self.tokens.append(_Token("end", "", len(text.rstrip())))
        self.index = self.depth = 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.index]

    def fail(self, cause: str, token: _Token | None = None) -> NoReturn:
        column = (token or self.next).column
        start = max(0, column - 60)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : column + 30])
        raise InputError(f"column {column + 1}: {cause}\n  {shown}\n  {' ' * (column - start)}^")

    def expected(self, what: str) -> NoReturn:
        self.fail(f"expected {what}, found {repr(self.next.text[:30]) if self.next.text else 'the end'}")

    def take(self, *texts: str) -> str:
        if self.next.text not in texts:
            return ""
        self.index += 1
        return self.tokens[self.index - 1].text

    def nested(self, part: Callable[[], _Part]) -> _Part:
        if self.depth >= MAX_DEPTH:
            self.fail(f"nested more than {MAX_DEPTH} deep: name the inner part in an assumption")
        self.depth += 1
        found = part()
        self.depth -= 1
        return found

    def whole(self) -> Statement:
        parts = [self.implication()]
        while self.take(",", ";"):
            parts.append(self.implication())
        if self.next.kind != "end":
            self.expected("an operator or the end")
        return parts[0] if len(parts) == 1 else Junction("and", tuple(parts))

    def implication(self) -> Statement:
        first = self.junction("or", lambda: self.junction("and", self.comparison))
        return Junction("or", (opposite(first), self.nested(self.implication))) if self.take("implies") else first

    def junction(self, connective: Connective, part: Callable[[], Statement]) -> Statement:
        parts = [part()]
        while self.take(connective):
            parts.append(part())
        return parts[0] if len(parts) == 1 else Junction(connective, tuple(parts))

    def comparison(self) -> Statement:
        if self.take("not"):
            return opposite(self.nested(self.comparison))
        if self.opens_statement():
            self.index += 1
            inner = self.nested(self.implication)
            return inner if self.take(")") else self.expected("')'")
        left, links = self.sum(), []
        while comparison := self.take(*_COMPARISONS):
            right = self.sum()
            links.append(relation(left, comparison, right))
            left = right
        if not links:
            self.expected("an operator or a comparison such as <=")
        return links[0] if len(links) == 1 else Junction("and", tuple(links))

    def opens_statement(self) -> bool:
        """Whether a bracket opens here with a comparison inside it."""
        depth = 0
        for index in range(self.index, len(self.tokens)):
            text = self.tokens[index].text
            depth += (text == "(") - (text == ")")
            if depth <= 0:
                return False
            if text in _COMPARISONS:
                return self.closes(index, depth)
        return False

    def closes(self, start: int, depth: int) -> bool:
        """A bracket that is never closed is better reported as part of a term."""
        return sum((token.text == ")") - (token.text == "(") for token in self.tokens[start:]) >= depth

    def sum(self) -> Term:
        parts = [self.product()]
        while sign := self.take("+", "-"):
            parts.append(self.product() if sign == "+" else negative(self.product()))
        return parts[0] if len(parts) == 1 else call("add", *parts)

    def product(self) -> Term:
        parts, divided = [self.signed()], False
        while True:
            if operator := self.take("*", "/"):
                divided = operator == "/"
                parts.append(reciprocal(self.signed()) if divided else self.signed())
            elif self.next.kind == "name" or self.next.text in ("(", "√", "⌈", "⌊"):
                before = self.tokens[self.index - 1]
                spaced = self.text[self.next.column - 1].isspace()
                if spaced and self.next.kind == "name" and _function_name(self.next.text) not in FUNCTIONS:
                    self.expected("an operator")  # or the words of "x > 0 for all x" would multiply
                if divided or (before.kind == "name" and self.next.text == "("):
                    self.fail("this could be read in two ways: write * for a product, and brackets round a divisor")
                parts.append(self.power())
            else:
                return parts[0] if len(parts) == 1 else call("mul", *parts)

    def signed(self) -> Term:
        if sign := self.take("+", "-"):
            return self.nested(self.signed) if sign == "+" else negative(self.nested(self.signed))
        return self.power()

    def power(self) -> Term:
        base = self.primary()
        if self.take("!"):
            base = call("factorial", base)
        token = self.next
        if token.kind == "raised":
            self.index += 1
            exponent: Term = self.number(token, variable_name(token.text).replace("−", "-"))
        elif self.take("^"):
            exponent = self.nested(self.signed)
        else:
            return base
        if _is_absurd(base, exponent):
            self.fail(f"this power has more than {MAX_POWER_DIGITS:,} digits: compare logarithms instead", token)
        return call("pow", base, exponent)

    def number(self, token: _Token, text: str) -> Fraction:
        exponent = text.lower().partition("e")[2]
        if len(text) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
            self.fail(f"this number has more than {MAX_DIGITS:,} digits: write it as a power", token)
        return Fraction(text)

    def primary(self) -> Term:
        token = self.next
        if opening := self.take(*_BRACKETS):
            inner = self.nested(self.sum)
            if not self.take(_BRACKETS[opening]):
                self.expected(f"{_BRACKETS[opening]!r} to close the {opening!r} of column {token.column + 1}")
            return FUNCTIONS[_BRACKET_FUNCTIONS[opening]](inner) if opening in _BRACKET_FUNCTIONS else inner
        if self.take("√"):
            return FUNCTIONS["sqrt"](self.nested(self.primary))
        if token.kind not in ("number", "name"):
            self.expected("a number, a name or '('")
        self.index += 1
        if token.kind == "number":
            return self.number(token, token.text)
        name = variable_name(token.text)
        if _function_name(name) in FUNCTIONS:
            return self.application(token, _function_name(name))
        if self.next.text == "(" and self.next.column == token.column + len(token.text):
            self.fail(
                f"{name} is not a function that is known here ({', '.join(FUNCTIONS)}); a product is {name}*(...)",
                token,
            )
        if name.lower() in _NOT_NUMBERS:
            self.fail(f"{name} is not a real number: leave out a bound that is infinite", token)
        return self.constants.get(token.text, Variable(name, name in self.integers))

    def application(self, token: _Token, name: str) -> Term:
        _, fewest, most = FUNCTIONS[name]
        if not self.take("("):
            self.fail(f"{token.text} is a function: put its argument in brackets, as in {name}(x)", token)
        arguments = [self.nested(self.sum)]
        while self.take(","):
            arguments.append(self.nested(self.sum))
        if not self.take(")"):
            self.expected(f"')' to close {token.text}(")
        if not fewest <= len(arguments) <= most:
            count = fewest if fewest == most else f"{fewest} to {most}"
            self.fail(f"{token.text} takes {count} argument{'s' * (most > 1)}, not {len(arguments)}", token)
        return FUNCTIONS[name](*arguments)


def _value(term: Term) -> Any:
    """A ball round a term made of numbers, sums, products and powers; for any other term, None."""
    if isinstance(term, Fraction):
        return arb(term.numerator) / term.denominator
    if not isinstance(term, Call) or term.operator not in ("add", "mul", "pow"):
        return None
    values = [value for value in map(_value, term.arguments) if value is not None]
    if len(values) < len(term.arguments):
        return None
    return sum(values) if term.operator == "add" else prod(values) if term.operator == "mul" else pow(*values)


def _is_absurd(base: Term, exponent: Term) -> bool:
    if (b := _value(base)) is None or (e := _value(exponent)) is None:
        return False
    return bool(abs(abs(b).log() * e) > arb(10).log() * MAX_POWER_DIGITS)
