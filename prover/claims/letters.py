"""Forms of one letter, such as ϵ and ε, or x1 and x_1. Whoever uses both may mean one variable or two."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from pacproof.prover.claims.functions import function_named
from pacproof.prover.claims.tokens import GREEK, Source, Token

_COMMAND_OR_WORD = re.compile(r"\\[a-zA-Z]+|[a-zA-Z]+|\w")
# These look like the plain letter, as a formula copied from a PDF sets it.
_PLAIN_LOOKING = re.compile(r"MATHEMATICAL ITALIC|PLANCK CONSTANT$|MICRO SIGN|OHM SIGN|KELVIN SIGN")


def refuse_two_forms(texts: dict[Source, list[Token]]) -> None:
    """Among the claim and all its assumptions."""
    seen, names = dict[str, str](), dict[str, str]()
    for source, tokens in texts.items():
        for column, letter, form in _forms(source.text, tokens):
            if (first := seen.setdefault(letter, form)) != form:
                source.fail(f"{first} and {form} are two forms of one letter: use one, or rename a variable", column)
        for token in (each for each in tokens if each.kind == "name" and not function_named(each.text)):
            if (first := names.setdefault(re.sub(r"_(?=\w)", "", token.text), token.text)) != token.text:
                source.fail(f"{first} and {token.text} may be one variable or two: use one, or rename", token.column)


def _forms(text: str, tokens: Sequence[Token]) -> Iterator[tuple[int, str, str]]:
    """Each column, letter and form. A Greek command is compared with commands alone, since people mix notations."""
    signs = {token.column for token in tokens if token.kind == "symbol" and token.text != "raised"}
    for found in _COMMAND_OR_WORD.finditer(text):
        column, typed = found.start(), found[0]
        if typed == r"\ell":
            yield column, "l", "ℓ"
        elif typed.startswith("\\"):
            yield column, typed.replace("\\var", "\\"), typed
        elif typed.isascii():
            word = column in signs or typed in GREEK or function_named(typed) or len(typed) > 2
            yield from () if word else ((column, each, each) for each in typed)
        elif not unicodedata.decomposition(typed).startswith(("<sub>", "<super>")):
            yield column, unicodedata.normalize("NFKC", typed), _face(typed)


def _face(character: str) -> str:
    if _PLAIN_LOOKING.match(unicodedata.name(character, "")):
        return chr(int(unicodedata.decomposition(character).split()[-1], 16))
    return character
