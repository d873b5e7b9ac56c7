"""Any text as ASCII that pdflatex prints with amsmath and amssymb alone. Nothing in it can become a command."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from string import ascii_letters

from latex2mathml.symbols_parser import SYMBOLS_FILE

from pacproof.text import one_line

# A longer word, such as an address, may be broken.
LONGEST_WORD = 24

# LaTeX's default font has other signs in the places of some of these.
_IN_TEXT = {
    **{sign: f"\\{sign}" for sign in "#%&_{}"},
    **{sign: rf"\texttt{{\char{ord(sign)}}}" for sign in '"$\\^`~'},
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "§": r"\S{}", "\N{NO-BREAK SPACE}": "~",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}",
    "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}",
}  # fmt: skip
_IN_MATH = {
    "′": "{}'", "″": "{}''", "·": r"\cdot", "√": r"\surd", "⫫": r"\mathrel{\perp\!\!\!\perp}", "µ": r"\mu",
    "≤": r"\le", "≥": r"\ge", "∞": r"\infty", "\N{NARROW NO-BREAK SPACE}": r"\,",
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_PACKAGES = {"amsmath", "amssymb", "amsfonts", "eufrak", "mathbb"}  # the first two provide the rest
_SCRIPTS = {"<sub>": "_", "<super>": "^"}


def text(words: str) -> str:
    spelled = "".join(_word(word) for word in re.split("( )", unicodedata.normalize("NFC", one_line(words))))
    return spelled.replace("$$", " ")  # neighbouring signs, as in ε′, share one formula


def math(signs: str, font: str = "") -> str:
    """For use inside a formula."""
    pieces = ("".join(map(_in_math, piece)) for piece in _pieces(signs))
    return r"\allowbreak ".join(f"\\{font}{{{piece}}}" if font else piece for piece in pieces)


def _word(word: str) -> str:
    return r"\allowbreak{}".join("".join(map(_in_text, piece)) for piece in _pieces(word))


def _pieces(word: str) -> list[str]:
    return [word[start : start + LONGEST_WORD] for start in range(0, len(word), LONGEST_WORD)]


@cache
def _in_text(character: str) -> str:
    if character in _IN_TEXT or character.isascii():
        return _IN_TEXT.get(character, character)
    if symbol := _symbol(character):
        return f"${symbol}$"
    apart = unicodedata.normalize("NFD", character)
    if apart[0] in ascii_letters and apart[1:] in _ACCENTS:
        return f"\\{_ACCENTS[apart[1:]]}{{{apart[0]}}}"
    return f"[U+{ord(character):04X}]"  # no font has it, and to drop it could make two names one


def _in_math(character: str) -> str:
    if character.isascii() and (character.isalnum() or character in "!()*+,-./:;<=>?[]|"):
        return character
    symbol = _symbol(character)
    return symbol + " " * symbol[-1].isalpha() if symbol else rf"\text{{{text(character)}}}"


def _symbol(character: str) -> str | None:
    style, _, code = unicodedata.decomposition(character).partition(" ")
    if style in _SCRIPTS and " " not in code:
        return f"{{{_SCRIPTS[style]}{{{_in_math(chr(int(code, 16)))}}}}}"
    return _IN_MATH.get(character) or _symbols().get(character)


@cache
def _symbols() -> dict[str, str]:
    """latex2mathml's table lists the packages that give a command, and after a minus, those that break it."""
    lines = Path(SYMBOLS_FILE).read_text("utf-8").splitlines()
    rows = (line.split("^") for line in lines if not line.startswith("#"))
    return {
        character: command
        for _, character, command, _, _, role, needs, *_ in rows
        if command and not character.isascii() and role not in ("mathaccent", "mathradical", "mathover", "mathunder")
        if not needs or needs.startswith("-") or not _PACKAGES.isdisjoint(needs.split())
    }
