"""What stands beside a formula on a page, and would otherwise pass for a factor or an assumption."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from pacproof.prover.claims.functions import ALSO_VARIABLES, function_named
from pacproof.prover.claims.term_parser import COMPARISONS
from pacproof.prover.claims.tokens import GREEK, Source, Token

_ITEM = r"\s*(?:\([\d.]+\)\s|(?:\((?:[a-h]|[ivx]+)\)|\d+\.)\s+[\w(\\$])"  # of a list


def refuse_remarks(source: Source, tokens: Sequence[Token]) -> None:
    _refuse_conditions_of_one_row(source, tokens)
    if label := _label(source.text, tokens):
        cause = "this may be a remark or the number of an equation: leave it out, or write * for a product"
        source.fail(cause, label.column)


def _refuse_conditions_of_one_row(source: Source, tokens: Sequence[Token]) -> None:
    """A condition in words belongs to its own row of a display, but would be assumed for all, or joined to the next."""
    rows: list[list[Token]] = [[]]
    for before, token in pairwise((tokens[0], *tokens)):
        rows += [[]] * (before.text == ";" or "\\\\" in source.text[before.column : token.column])
        rows[-1].append(token)
    earlier = False  # whether a row before this one has a claim
    for row, following in pairwise((*rows, tokens[-1:])):
        word = next((token for token in row if token.text in ("for", "given", "if")), None)
        claims = any(token.text in COMPARISONS for token in row[: row.index(word) if word else None])
        is_second = earlier and claims and row[0].text not in COMPARISONS
        if word and claims and (is_second or following[0].text in COMPARISONS):
            source.fail("this condition may be for one row or for all: put it first, or give one claim", word.column)
        earlier = earlier or claims


def _label(text: str, tokens: Sequence[Token]) -> Token | None:
    """A bracket that stands apart from the formula, as (2) or (3a) does in a line that is copied from a paper."""
    if re.match(_ITEM, text):
        return tokens[0]
    for place, (before, bracket) in enumerate(pairwise(tokens), 1):
        is_function = function_named(before.text.partition("_")[0]) or before.text in ALSO_VARIABLES
        ended = before.text in (")", "]", "}", "|", "!", "⌉", "⌋") or (before.kind != "symbol" and not is_function)
        wide = text.endswith(("  ", "\t"), 0, bracket.column)
        inside = r"[\w.*]{1,6}" if wide else r"[\d.]+"
        is_last = re.match(rf"(?:\({inside}\)|\[\d+\])[\s.,$]*$", text[bracket.column :])
        if ended and bracket.spaced and (is_last or (bracket.text == "(" and _is_remark(tokens, place))):
            return bracket
    return None


def _is_remark(tokens: Sequence[Token], opening: int) -> bool:
    """Whether the bracket holds only words that stand nowhere else, as (strictly) and (AM-GM) do."""
    inside = takewhile(lambda token: token.text != ")", tokens[opening + 1 :])
    words = [token.text for token in inside if token.text != "-"]
    are_words = all(word.isalpha() and len(word) > 1 and word not in GREEK for word in words)
    return bool(words) and are_words and sum(token.text in words for token in tokens) == len(words)
