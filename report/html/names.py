"""The names in a formula, as MathML: a symbol's own, or the LaTeX that a quantity was declared with."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from sympy.core.alphabets import greeks

from pacproof.prover.printing import quoted
from pacproof.report.html.markup import Markup, tag

_GREEK = {name: unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}") for name in greeks}
_GREEK |= {name.title(): letter.upper() for name, letter in _GREEK.items()}

# What a name needs of MathML. LaTeX can also ask for links and styles, and those are dropped.
_TAGS = {"mi", "mn", "mo", "mtext", "msub", "msup", "msubsup", "mover", "munder", "munderover", "mfrac", "msqrt"}
_ATTRIBUTES = {"mathvariant", "stretchy", "accent"}
# A private-use character holds each index's place while the LaTeX is converted.
_FIRST_PLACE = 0xE000


def row(parts: Sequence[Markup]) -> Markup:
    return parts[0] if len(parts) == 1 else tag("mrow", parts)


@cache
def named(name: str) -> Markup:
    """`alpha_1'` is α with a subscript and a prime."""
    if quoted(name) != name:
        return tag("mtext", quoted(name))
    bare = name.rstrip("′'") or name
    stem, _, index = bare.partition("_")
    if not (stem and index and min(len(stem), len(index)) <= 2) and stem not in _GREEK:
        stem, index = bare, ""  # words joined by underscores
    letters = [tag("mn" if text.isdigit() else "mi", _GREEK.get(text, text)) for text in (stem, index) if text]
    shown = tag("msub", letters) if index else letters[0]
    primes = len(name) - len(bare)
    return row([shown, tag("mtext", "′" * primes)]) if primes else shown


def from_latex(latex: str, indices: Sequence[Markup]) -> Markup | None:
    """`latex` is a format string with a field for each index. None if it cannot be read, or leaves an index out."""
    tree, places = _converted(latex, len(indices)), {chr(_FIRST_PLACE + n): each for n, each in enumerate(indices)}
    if tree is None or not {unescape(each.text or "") for each in tree.iter()}.issuperset(places):
        return None
    shown = _rebuilt(tree, places)
    return row([tag("mo", "("), shown, tag("mo", ")")]) if _has_operator(tree) else shown


def _has_operator(element: Element) -> bool:
    """Outside its scripts and fractions, where it would mix with those of the formula."""
    if element.tag == "mo":
        return unescape(element.text or "") not in "()[]{}|‖,′"
    return element.tag in ("math", "mrow", "mstyle") and any(map(_has_operator, element))


@cache
def _converted(latex: str, indices: int) -> Element | None:
    try:
        return convert_to_element(latex.format(*(chr(_FIRST_PLACE + n) for n in range(indices))))
    except Exception:  # its errors have no base class of their own; a slip in a name must not cost the page
        return None


def _rebuilt(element: Element, places: dict[str, Markup]) -> Markup:
    text = unescape(element.text or "")  # the converter spells symbols as character references
    if text in places:
        return places[text]
    parts = [_rebuilt(child, places) for child in element]
    if element.tag in _TAGS:
        kept = {key: value for key, value in element.attrib.items() if key in _ATTRIBUTES}
        return tag(element.tag, text, parts, **kept)
    letters = [child for child in element if child.tag == "mi" and child.get("mathvariant") == "normal"]
    if 1 < len(letters) == len(parts) and (word := "".join(letter.text or "" for letter in letters)).isalpha():
        return tag("mi", word)  # \mathrm{err} arrives a letter at a time
    return row(parts)
