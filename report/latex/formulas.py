"""A term as LaTeX, spelled from the MathML of the page, so that the two cannot differ.

The LaTeX that a quantity was declared with comes that way too, and so none of its author's commands reaches TeX.
"""

from collections.abc import Iterable
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring

from pacproof.prover.terms import Term
from pacproof.report.html import formulas
from pacproof.report.latex.characters import math

# TeX breaks no fraction, root or script. One that is wider than this many signs is written out along the line.
WIDEST = 52
# A bracket is kept on one line unless it is wider than this.
WIDEST_BRACKET = 24

_FENCES = {"()", "[]", "||", "⌈⌉", "⌊⌋"}
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "_", "mover": "^", "munderover": "_^"}
_ACCENTS = {"~": "tilde", "^": "hat", "¯": "bar", "―": "overline", "˙": "dot", "→": "vec"}
_SEPARATORS = {",": r", \ppbreak", "∧": r"\ppjoin\wedge", "∨": r"\ppjoin\vee", "⟹": r"\ppjoin\Longrightarrow"}
_VARIANTS = {"normal": "mathrm", "bold": "mathbf"}


@lru_cache(maxsize=4096)
def formula(term: Term) -> str:
    return f"\\ppmath{{{' '.join(_row(fromstring(f'<mrow>{formulas.formula(term)}</mrow>')).split())}}}"


def _row(elements: Iterable[Element]) -> str:
    return " ".join(map(_spelled, elements))


def _spelled(element: Element) -> str:
    letters = element.text or ""
    match element.tag:
        case "mspace":
            return r"\ppthin"
        case "mi" | "mtext" if len(letters) > 1 and letters.strip("′"):
            return math(letters, "mathrm")
        case "mo" if letters in _SEPARATORS:
            return _SEPARATORS[letters]
        case "mi" | "mn" | "mo" | "mtext":
            return math(letters, _VARIANTS.get(element.get("mathvariant", ""), ""))
        case "mfrac" if len(element) == 2:
            above, below = map(_spelled, element)
            if _width(element) <= WIDEST:
                return rf"\frac{{{above}}}{{{below}}}"
            return _wide(rf"{_wide(above)} \Big/ \ppbreak {_wide(below)}")
        case "msqrt":
            return rf"\sqrt{{{_row(element)}}}" if _width(element) <= WIDEST else _wide(_row(element)) + "^{1/2}"
        case tag if tag in _SCRIPTS and len(element) == len(_SCRIPTS[tag]) + 1:
            return _scripted(element)
    return _bracket(element) if _is_bracket(element) else _row(element)


def _scripted(element: Element) -> str:
    base, *scripts = element
    if element.tag == "mover" and scripts[0].text in _ACCENTS:
        return f"\\{_ACCENTS[scripts[0].text]}{{{_spelled(base)}}}"
    if element.tag == "msup" and _width(scripts[0]) > WIDEST:
        return r"\mathrm{pow}" + _wide(rf"{_spelled(base)}, \ppbreak {_spelled(scripts[0])}")
    # Braces would keep a bracket from breaking, and a sum from having its limits above and below.
    bare = _is_bracket(base) or base.text
    marked = (f"{mark}{{{_spelled(script)}}}" for mark, script in zip(_SCRIPTS[element.tag], scripts, strict=True))
    return (_spelled(base) if bare else f"{{{_spelled(base)}}}") + "".join(marked)


def _is_bracket(element: Element) -> bool:
    return element.tag == "mrow" and len(element) > 2 and f"{element[0].text}{element[-1].text}" in _FENCES


def _bracket(element: Element) -> str:
    left, *inside, right = map(_spelled, element)
    body, tall = " ".join(inside), element[0].get("stretchy") != "false"
    if _width(element) > WIDEST_BRACKET:
        return _wide(body, left, right, "Big" if tall else "big")
    return rf"{{\left{left} {body} \right{right}}}" if tall else rf"{{\mathopen{left} {body} \mathclose{right}}}"


def _wide(body: str, left: str = "(", right: str = ")", size: str = "Big") -> str:
    return rf"\{size}l{left} {body} \{size}r{right}"


def _width(element: Element) -> int:
    """In signs, roughly: an operator has space on each side."""
    own = len(element.text or "") + (element.tag == "mo" and element.get("stretchy") is None)
    return own + (max(map(_width, element), default=0) if element.tag == "mfrac" else sum(map(_width, element)))
