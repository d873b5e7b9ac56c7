"""A parser's place in the tokens: its errors, its depth, and its choices between readings."""

from collections.abc import Callable, Mapping, Sequence, Set
from typing import NamedTuple, NoReturn, TypeVar

from pacproof.prover.claims.names import Choose
from pacproof.prover.claims.tokens import Source, Token

MAX_DEPTH = 40  # brackets, signs and powers inside one another; people stop near 10

_Part = TypeVar("_Part")


class Context(NamedTuple):
    """What the claim and its assumptions, taken together, say about their names."""

    variables: Set[str]  # those that stand somewhere with no bracket after them
    constants: Mapping[str, str]
    choose: Choose
    reals: set[str]  # those declared real, which the parser adds as it meets them


class Cursor:
    def __init__(self, source: Source, tokens: Sequence[Token], context: Context) -> None:
        self.source, self.tokens, self.context = source, list(tokens), context
        self.index = self.depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    def fail(self, cause: str, token: Token | None = None) -> NoReturn:
        self.source.fail(cause, (token or self.next).column)

    def expected(self, what: str) -> NoReturn:
        if self.next.text.startswith("\\"):
            self.fail(f"{self.next.text} is not a command that is known here")
        typed = self.source.text[self.next.column :][:30].split()
        self.fail(f"expected {what}, found {repr(typed[0]) if typed and self.next.text else 'the end'}")

    def take(self, *texts: str) -> str:
        if self.next.text not in texts:
            return ""
        self.index += 1
        return self.tokens[self.index - 1].text

    def deeper(self) -> None:
        if self.depth >= MAX_DEPTH:
            self.fail(f"nested more than {MAX_DEPTH} deep: name the inner part in an assumption")
        self.depth += 1

    def nested(self, part: Callable[[], _Part]) -> _Part:
        self.deeper()
        found = part()
        self.depth -= 1
        return found

    def other_reading(self, what: str) -> bool:
        return self.context.choose((self.source, self.next.column, what))
