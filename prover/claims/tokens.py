"""From plain text, code or LaTeX to one kind of token."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple, NoReturn

from pacproof.errors import InputError
from pacproof.prover.claims.functions import ALSO_VARIABLES, function_named
from pacproof.prover.claims.pasted import without_surroundings

MAX_LENGTH = 10_000  # characters; the longest step of a paper has a few hundred

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega"
)
GREEK = {name: unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('mbd', 'md')}") for name in _GREEK_NAMES.split()}
GREEK |= {name.title(): letter.upper() for name, letter in GREEK.items()} | {"eps": "ε"}

_SYMBOLS = {
    "<=": r"≤ ⩽ ≦ =< \le \leq \leqslant \leqq",
    ">=": r"≥ ⩾ ≧ \ge \geq \geqslant \geqq",
    "<": r"\lt",
    ">": r"\gt",
    "!=": r"≠ \ne \neq",
    "==": "=",
    "*": r"× · ⋅ ∗ ∙ \cdot \times",
    "-": "− – ‐ ‑",
    "/": r"÷ ⁄ ∕ \div",
    "|": r"∣ \vert \lvert \rvert",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "and": r"and AND And & && ∧ \land \wedge",
    "or": r"or OR Or ∨ \lor \vee",
    "not": r"not NOT Not ¬ \neg \lnot",
    "=>": r"implies ==> -> ⇒ ⟹ → \implies \Rightarrow \Longrightarrow",
    "in": r"in ∈ \in",
    "for": r"for For forall ∀ \forall",
    "if": "if If",
    "then": "then",
    "given": "given Given where when When whenever with provided assuming such Let Suppose Assume",
    "∞": r"oo inf Inf infinity Infinity \infty",
    "frac": r"\frac \dfrac \tfrac",
    "binom": r"\binom \dbinom \tbinom",
    "root": r"\sqrt",
    "choose": r"\choose",
    "…": r"… \dots \ldots \cdots",
    "over": r"\over",
    "set": r"\{ \lbrace",
    "}": r"\} \rbrace",
}
PREFIXES = ("√", "frac", "binom", "root", "∑", "∏")
POWERS = ("^", "**", "raised")
_SPELLINGS = {typed: symbol for symbol, spellings in _SYMBOLS.items() for typed in spellings.split()}
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "overline": "\u0304", "tilde": "\u0303"}
_LAYOUT = r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|textstyle)(?![a-zA-Z])|\\[,:! ()\[\]]|\$"
_WIDE = r"\\q?quad(?![a-zA-Z])|\$+\s+\$+|(?<=[^\s$])\$\$(?=[^\s$.,])|\\[)\]]\s*\\[(\[]"
_GAP = rf"{_WIDE}|\\[;\\]|\n"
_ALIGNED_ROW = r"\s*\\\\[^&]*&\s*(?:[<>=≤≥]|\\[lgn][et])"
_RAISED = {"ᐟ": "/", "⸍": "/", "ᐧ": "."}  # Unicode has no raised slash or point, and these stand in for them
_SIGNS = ("<", "<=", ">", ">=", "==", "!=", "in")
# These are words in LaTeX too, where other runs of small letters are products.
_WORDS = ("all", "any", "are", "each", "every", "integer", "integers", "is", "negative", "positive", "real", "that")
# Such as \mathcal{D}, which is all of a subscript even without braces round it.
_STYLED = (
    r"\\(?:text[a-z]*|math[a-z]+|operatorname|boldsymbol|(?:wide)?(?:hat|tilde)|bar|overline)(?:\s*\{[^{}]*\}|\s+\w)"
)
_SUBSCRIPT = rf"_\{{(?:{_STYLED}|[^{{}}]){{1,40}}\}}|_{_STYLED}"
_PRIMES = r"(?:['′’″]|\^\\prime|\^\{\\prime\})*"
_LETTER = r"[^\W\d_ℕℤℝ][\u0300-\u036f]*"
_PIECE = re.compile(
    rf"""(?P<gap>{_GAP})
    |(?P<space>[^\S\n]+|{_LAYOUT}|\b(?:[mM]ath|np|numpy|jnp|torch|sympy|sp|mpmath|scipy\.special)\.(?=\w))
    |(?P<then>[.,]\s*(?:[Tt]hen|(?:[Ss]how|[Pp]rove)\ that)\b)
    |(?P<nonnegative>\bnon-negative\b)
    |(?P<again>(?:,\s*)?\band\s+(?=(?:all|any|each|every)\b))
    |(?P<colon>(?:,\s*)?\b(?:we\ have|one\ has|it\ holds)(?:\ that)?\b)
    |(?P<number>(?:[0-9]+(?:_[0-9]{{3}})*(?:\.(?!\s+(?!(?:for|and|or|if)\b)[\w(|\\$])[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |\\(?:text|textrm|mathrm|operatorname|mbox)\s*\{{(?P<words>[^{{}}]*)\}}
    |(?P<big>\\sum|\\prod|[∑∏]|(?:[ΣΠ]|sum|prod)(?=_[{{(][^}})]*[=≤≥]))(?:\s*\\(?:no)?limits)?\s*_?
    |(?:\\mathbb\s*\{{?|(?=[ℕℤℝ]))(?P<set>[NZRℕℤℝ])(?:(?<=\{{.)\s*\}})?(?:\s*(?P<lowered>[_₊₀]))?
    |(?P<name>
        (?:\\(?P<accent>{"|".join(_ACCENTS)})\s*(?P<brace>\{{)?)?
        (?P<stem>\\[a-zA-Z]+|(?:{_LETTER}|_(?!\{{))(?:{_LETTER}|[0-9]|_(?![{{\\]))*)(?(brace)\}})
        (?P<tail>{_PRIMES}(?:{_SUBSCRIPT}|_\\[a-zA-Z]+|_[0-9]+|_[^\W_])?{_PRIMES})
    )
    |(?P<symbol>==>|\*\*|//|<=|>=|==|!=|=<|=>|->|&&|\\?\S)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # number, name, symbol or end; or gap, for a comma that may be no more than a space
    text: str
    column: int
    spaced: bool = False  # whether a space comes before it
    typeset: bool = False  # whether it is in LaTeX, where letters multiply and spaces mean nothing


class Source(NamedTuple):
    text: str
    role: str = ""  # to say in an error, if it is not the claim itself

    @property
    def is_latex(self) -> bool:
        return "\\" in self.text or "$" in self.text

    def fail(self, cause: str, column: int) -> NoReturn:
        start = max(0, column - 60)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : column + 30])
        place = f"in {self.role}, column" if self.role else "column"
        raise InputError(f"{place} {column + 1}: {cause}\n  {shown}\n  {' ' * (column - start)}^")


def tokens_of(source: Source) -> list[Token]:
    if len(source.text) > MAX_LENGTH:
        raise InputError(f"a claim of {len(source.text):,} characters is over the limit of {MAX_LENGTH:,}: split it up")
    tokens: list[Token] = []
    column, maths = 0, [range(*found.span()) for found in re.finditer(r"\$+[^$]*\$+|\\\(.*?\\\)", source.text)]

    def in_latex(place: int) -> bool:
        return any(place in each for each in maths) if maths else source.is_latex

    for style, run in groupby(without_surroundings(source.text), _style):
        text = "".join(run)
        if style == "<super>":
            raised = _tokens(
                unicodedata.normalize("NFKC", text.translate(str.maketrans(_RAISED))), column, lambda _: True
            )
            tokens += [Token("symbol", "raised", column), Token("symbol", "{", column), *raised]
            tokens.append(Token("symbol", "}", column + len(text) - 1))
        elif style == "<fraction>":
            top, _, bottom = unicodedata.normalize("NFKC", text).partition("⁄")
            if (tokens and tokens[-1].kind == "number") or not bottom.isdigit():
                source.fail("this could be a sum or a product: write + or *", column)
            tokens += [each._replace(column=column) for each in _tokens(f"({top}/{bottom})", column, lambda _: False)]
        else:
            for place in (place for place, character in enumerate(text) if _only_looks_like_a_sign(character)):
                source.fail("this looks like a sign, but is a letter in Unicode: type the sign itself", column + place)
            tokens += _tokens(text, column, in_latex)
        column += len(text)
    return list(_without_gaps([*tokens, Token("end", "", len(source.text.rstrip()))], source.text))


def _only_looks_like_a_sign(character: str) -> bool:
    """Such as the ˆ that is copied from a PDF."""
    modifier = unicodedata.category(character) == "Lm" and _position(character) != "<sub>"
    return modifier or unicodedata.name(character, "").startswith("CANADIAN SYLLABICS")


def _without_gaps(tokens: list[Token], text: str) -> Iterator[Token]:
    """A wide space or a new line between two operands parts them, as a comma does. It is never a product."""
    before: Token | None = None
    gap: Token | None = None
    for place, token in enumerate(tokens):
        if token.kind == "gap":
            gap = gap or token
            continue
        ended = before and (before.kind != "symbol" or before.text in (")", "]", "}", "|", "!", "⌉", "⌋"))
        starts = token.kind in ("name", "number") or token.text in ("(", "|", "⌈", "⌊", *PREFIXES)
        apart = gap or text.endswith(("  ", "\t", "\\ ", "\\,"), 0, token.column)
        signed = ended and apart and token.text in ("+", "-")
        if gap and starts and before and (ended or before.text == ",") and re.match(_ALIGNED_ROW, text[gap.column :]):
            yield Token("symbol", "and", gap.column)  # it is a claim, however simple
        elif gap and ended and starts:
            yield Token("symbol", ",", gap.column)
        elif signed and _compares(reversed(tokens[:place])) and _compares(tokens[place:]):
            # The sign may start a relation of its own, or carry a long one on to the next line.
            yield Token("symbol" if gap and re.match(_WIDE, gap.text) else "gap", ",", token.column)
        yield token._replace(spaced=True) if gap else token
        before, gap = token, None


def _compares(tokens: Iterable[Token]) -> bool:
    """Whether a comparison comes before the clause ends."""
    depth = 0
    for token in tokens:
        depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
        if not depth and token.text in (*_SIGNS, ",", "and", "or", "=>", "for", "given", "if"):
            return token.text in _SIGNS
    return False


def variable_name(typed: str) -> str:
    """One spelling for names that look alike, such as ε and ϵ, eps' and eps′, or x₁, x_1 and x_{1}."""
    typed = re.sub(r"\^\{?\\prime\}?|[′’]", "'", typed.replace("″", "''"))
    typed = re.sub(_STYLED, lambda found: re.sub(r"^\\(text[a-z]*|mathrm|operatorname)|[\\{}\s]", "", found[0]), typed)
    typed = re.sub(r"\\(?:var)?([a-zA-Z]+)", lambda found: GREEK.get(found[1], found[1]), typed)
    typed = "".join("_" * (style == "<sub>") + "".join(run) for style, run in groupby(typed, _position))
    typed = re.sub(r"_\{(\w+)\}", r"_\1", unicodedata.normalize("NFKC", typed).replace(" ", ""))
    return re.sub(r"('+)(_.*)", r"\2\1", typed)


def _position(character: str) -> str:
    return unicodedata.decomposition(character).partition(" ")[0] if character > "\x7f" else ""


def _style(character: str) -> str:
    if character in _RAISED:
        return "<super>"
    return style if (style := _position(character)) in ("<super>", "<fraction>") else ""


def _tokens(text: str, offset: int, in_latex: Callable[[int], bool]) -> Iterator[Token]:
    spaced = False
    for found in _PIECE.finditer(text):
        column, typed = offset + found.start(), found[0]
        if found["space"]:
            spaced = True
            continue
        if found["gap"]:
            yield Token("gap", typed, column)
        elif found["again"]:  # a second quantifier starts conditions of its own
            yield from (Token("symbol", text, column, True) for text in (",", "for"))
        elif found["then"] or found["colon"]:
            yield Token("symbol", "then" if found["then"] else ":", column, True)
        elif found["nonnegative"]:
            yield Token("name", "nonnegative", column, True)
        elif found["words"] is not None:
            yield from (each._replace(spaced=True) for each in _tokens(found["words"], column, lambda _: False))
        elif typed == "e" and text[: found.start()].endswith(("math.", "np.", "numpy.", "torch.")):
            yield Token("name", "E", column, spaced)
        elif found["big"]:
            yield Token("symbol", "∑" if found["big"] in ("\\sum", "∑", "Σ", "sum") else "∏", column, spaced)
        elif found["set"]:
            yield Token("symbol", found["set"].translate(str.maketrans("NZR", "ℕℤℝ")), column, spaced)
            if mark := found["lowered"]:  # it says what a raised one does
                marks = ["^", *unicodedata.normalize("NFKC", mark).strip("_")]
                yield from (Token("symbol", each, offset + found.start("lowered")) for each in marks)
        elif typed in _SPELLINGS or found["symbol"]:
            yield Token("symbol", _SPELLINGS.get(typed, typed), column, spaced)
        elif found["number"]:
            yield Token("number", typed, column, spaced)
        else:
            apart = re.fullmatch(r"\s[a-z]{3,}\s", text[max(0, found.start() - 1) : found.end() + 1])
            letters = in_latex(column) and not apart and typed not in _WORDS
            for place, name in enumerate(_names(found, letters)):
                kind = "symbol" if name.startswith("\\") else "number" if name.isdecimal() else "name"
                yield Token(kind, name, column + place, spaced and not place, letters)
        spaced = False


def _names(found: re.Match[str], letters: bool) -> list[str]:
    """With `letters`, each small letter is a name of its own, unless the run may be a word, such as err."""
    stem, accent = found["stem"], _ACCENTS.get(found["accent"] or "", "")
    letters &= bool(accent) or not re.fullmatch(r"([a-z]{3,}|([a-z])\2)(_[0-9]+|_\w)?", stem)
    if stem.startswith("\\"):
        word = stem[1:].removeprefix("var")
        if not (word in GREEK or word == "ell" or function_named(word)):
            return [stem]
        stems = [GREEK.get(word, word.replace("ell", "ℓ"))]
    elif (
        letters
        and stem.islower()
        and stem not in (*GREEK, *ALSO_VARIABLES)
        and not function_named(stem.partition("_")[0])
    ):
        stems = re.findall(rf"{_LETTER}(?:_(?:[0-9]+|\w))?|[0-9]+|_", stem)
    else:
        stems = [stem]
    stems[0] += accent
    stems[-1] += found["tail"]
    return list(map(variable_name, stems))
