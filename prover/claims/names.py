"""What each word of a claim stands for, which depends on the claim's other words: is xy a variable, or x times y?"""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache

from pacproof.prover.claims.functions import function_named
from pacproof.prover.claims.tokens import GREEK, Token

# Whether to take the second of two natural readings. The argument tells one such place from another.
Choose = Callable[[object], bool]

# Names longer than this are words, and are not tried as products.
LONGEST_PRODUCT = 24
_GLUED = re.compile(r"(.*?)(ln|log|sqrt|exp)(.+)")
_ALWAYS = ("π", "pi")
_AROUND_A_SIDE = ("", "<", "<=", ">", ">=", "==", "!=", ",", "and", "in")


class Vocabulary:
    def __init__(self, assumptions: Sequence[Sequence[Token]], claim: Sequence[Token], declared: Set[str]) -> None:
        """`declared` are variables for certain: those named as integers, and SymPy's symbols."""
        texts = (*assumptions, claim)
        self.declared = declared
        self.words = declared | {each.text for tokens in texts for each in tokens if each.kind == "name"}
        self.defined = {
            each.text
            for tokens in assumptions
            for place, each in enumerate(tokens)
            if tokens[place - 1].text in _AROUND_A_SIDE and tokens[(place + 1) % len(tokens)].text in _AROUND_A_SIDE
        }
        self.has_e = any(
            each.text in ("e", "E") and tokens[place + 1].text not in ("^", "**", "raised")
            for tokens in texts
            for place, each in enumerate(tokens)
        )

    def resolved(self, tokens: Sequence[Token], choose: Choose) -> list[Token]:
        """The tokens, with what was typed as one but stands for several taken apart."""
        resolved = []
        for place, token in enumerate(tokens):
            pieces = [token.text]
            if token.kind == "number" and self._may_hold_e(token.text) and choose(token.text):
                pieces = re.split(r"([eE])([-+])", token.text)
            elif token.kind == "name":
                pieces = self._pieces(token, tokens[place - 1], tokens[place + 1], choose)
            if pieces == [token.text]:
                resolved.append(token)
            else:
                resolved += (
                    Token(_kind(text), text, token.column, token.spaced and not n) for n, text in enumerate(pieces)
                )
        return resolved

    def _may_hold_e(self, number: str) -> bool:
        """2e+1 may be twice e, plus 1. Nobody writes 1e for e."""
        found = re.fullmatch(r"([\d.]+)[eE]([-+])([1-9]\d*)", number)
        if not found or found[1] == "1":
            return False
        return self.has_e or (found[1].isdigit() and (found[3] == "1" or (found[2] == "+" and len(found[3]) == 1)))

    def _pieces(self, token: Token, before: Token, after: Token, choose: Choose) -> list[str]:
        name = token.text
        if name in self.declared or function_named(name) or len(name) > LONGEST_PRODUCT:
            return [name]
        if (stem := re.match(r"[a-zA-Z]*", name)) and stem[0] in GREEK:
            spelled = GREEK[stem[0]] + name[stem.end() :]
            return [spelled if spelled in self.words else name]
        raised = after.text in ("^", "**", "raised")
        if pieces := self._product(name, ("e",) * raised):
            usual = before.kind == "number" and not token.spaced and name not in self.defined
            return pieces if usual or not choose(name) else [name]
        if after.text == "(" and (glued := re.fullmatch(r"(.+?)(ln|log|log2|sqrt|exp)", name)):
            return (
                [*(self._factors(glued[1]) or [glued[1]]), glued[2]]
                if self._factors(glued[1]) or len(glued[1]) == 1
                else [name]
            )
        if (glued := _GLUED.fullmatch(name)) and after.text != "(":
            left, function, argument = glued.groups()
            outside, inside = self._factors(left), [argument] if argument.isdecimal() else self._factors(argument)
            if (outside or len(left) <= 1) and (inside or (len(argument) == 1 and argument.isalpha())):
                usual = bool(inside) and name not in self.defined
                applied = [*(outside or left), function, *(inside or argument)]
                return applied if usual or not choose(name) else [name]
        return [name]

    def _factors(self, name: str) -> list[str]:
        return self._product(name, ()) or [name] * (name in self.words)

    def _product(self, name: str, more: Sequence[str]) -> list[str]:
        """The most other variables that spell the name, if any do."""
        known = {word for word in (*self.words, *_ALWAYS, *more) if word != name and not function_named(word)}

        @cache
        def split(start: int) -> tuple[str, ...] | None:
            return max(ways(start), key=len, default=None) if start < len(name) else ()

        def ways(start: int) -> Iterator[tuple[str, ...]]:
            for end in range(start + 1, len(name) + 1):
                if name[start:end] in known and (rest := split(end)) is not None:
                    yield (name[start:end], *rest)

        return list(split(0) or ())


def _kind(text: str) -> str:
    return "symbol" if text in ("+", "-") else "number" if text[0] in "0123456789." else "name"
