"""Notation that a claim cannot have, and that would otherwise pass for a product of variables."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pacproof.prover.claims.tokens import POWERS, PREFIXES, Source, Token

_MEAN = "a claim has no expectations or probabilities, but a proof file has Mean and Pr"
_SUM = "give a sum or a product its limits, as in \\sum_{i=1}^{n}"
_D = r"(?:\\mathrm\s*\{d\}|d)"
_BY_DX = rf"\\[dt]?frac\s*\{{\s*{_D}[^{{}}+-]{{0,8}}\}}\s*\{{\s*{_D}\s*(?:[a-zA-Z]|\\[a-z]+)(?:\^\d)?\s*\}}"
_STARRED = r"(?<=[^\W\d]|['}])[*∗]\s*[-+−–]|(?<!\*)[*∗]\s*(?:\+|[-−–]\s)"
_BOLD = "𝐀-𝐳𝑨-𝒛𝚨-𝛡𝜜-𝝕"
_IN_TEXT = {
    r"[𝔼ℙ𝕍𝕀𝟙]|\\operatorname\s*\{[EP]\}": _MEAN,
    rf"{_BY_DX}|\bd\w?/d[^\W\d]\b": "this may be a derivative: write out its value, or put * between factors",
    rf"(?<![\w)|])\|\|[^|<>=≤≥]*\|\||[{_BOLD}]": "a claim has no vectors, but a proof file has Dot and Norm",
    _STARRED: "this * may mark an optimum: give it another name, such as x_opt, or write a*(-b) for a product",
    r"\|\s*E\s*\|": "E is 2.718... here: give the set or the variable another name",
    r"\\(?:overline|bar|(?:wide)?(?:hat|tilde))\s*\{[a-zA-Z]{2}": "an accent may stand on one letter only: rename this",
    r"(?:Φ|\bPhi|\\Phi)(?:⁻¹|\^\{?-1\}?)\s*(?:\(|\\left)": "Φ has no inverse here: name it z, and assume Phi(z) = p",
    r"\b(?:np|numpy|torch)\.(?:max|min)\(": "its second argument is an axis: write max(a, b) or min(a, b)",
    r"\s[³⁴]√": "write this root as a power, as in x^(1/3)",
    r"log_\d+\s*/": "put the base in brackets, as in log(x, 1/2)",
    r"\b0[xob]\d|\d\.\d*\(\d+\)|\.\d*\\(?:overline|bar|dot)": "write this number as a decimal or a fraction",
}
_FUNCTION_LETTER = "[fghFGHφψ]'*"
_OPERATORS = {"E": _MEAN, "Σ": _SUM, "Π": _SUM}
_OPENINGS = ("(", "[", "|", "set", "⌈", "⌊", *PREFIXES)


def refuse_operators(source: Source, tokens: Sequence[Token]) -> None:
    for pattern, cause in _IN_TEXT.items():
        if found := re.search(pattern, source.text):
            source.fail(cause, found.start())
    _refuse_functions(source, tokens)
    for token, after in pairwise(tokens):
        letter, rest = token.text[0], token.text[1:]
        if token.kind != "name" or letter not in _OPERATORS:
            continue
        if rest[:1].isalpha():  # EX may be a name, until a power tells E(X²) from (EX)²
            applied = letter != "E" or (after.text in POWERS and bool(re.fullmatch(r"[^a-z](_.*)?", rest)))
        else:
            applied = (after.kind in ("name", "number") or after.text in _OPENINGS) and not _closes(tokens, after)
        if applied:
            source.fail(f"{letter} may be an operator here: {_OPERATORS[letter]}. For a product, write *", token.column)


def _refuse_functions(source: Source, tokens: Sequence[Token]) -> None:
    """An assumption such as f > 0 does not show that f is a number."""
    uses = [(token, after.text == "(" and not after.spaced) for token, after in pairwise(tokens)]
    bare = {token.text for token, applied in uses if not applied}
    for token, _ in uses:
        if token.kind == "name" and token.text not in bare and re.fullmatch(_FUNCTION_LETTER, token.text):
            source.fail(
                f"{token.text} is not a function that is known here; a product is {token.text}*(...)", token.column
            )


def _closes(tokens: Sequence[Token], bar: Token) -> bool:
    """As in |x - E|."""
    return bar.text == "|" and sum(each.text == "|" and each.column < bar.column for each in tokens) % 2 == 1
