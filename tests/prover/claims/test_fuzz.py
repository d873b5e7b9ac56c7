"""Random terms are printed in each style by a printer that knows nothing of the parser, and must be read back."""

import math
import random
import re
from fractions import Fraction

import pytest

from pacproof.errors import InputError
from pacproof.prover.claims.reading import readings
from pacproof.prover.claims.terms import Variable

POINT = {"x": 1.37, "y": 0.61, "n": 2.0, "δ": 0.83}
ASSUME = ["x > 0", "y > 0", "n > 0", "δ > 0"]
MEANINGS = {
    "+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b, "/": lambda a, b: a / b, "^": math.pow,
    "neg": lambda a: -a, "log": math.log, "exp": math.exp, "sqrt": math.sqrt, "abs": abs, "ceil": math.ceil, "max": max,
}  # fmt: skip
LEVELS = {"+": 1, "-": 1, "neg": 1, "*": 2, "/": 2, "^": 3}
RAISED = str.maketrans("0123456789xyn+-", "⁰¹²³⁴⁵⁶⁷⁸⁹ˣʸⁿ⁺⁻")


def grown(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice([*POINT, *POINT, "2", "3", "10", "0.5"])
    kind = rng.choice([*MEANINGS, "*", "*", "*", "/", "^", "+"])
    return (kind, *(grown(rng, depth - 1) for _ in range(2 if kind in (*"+-*/^", "max") else 1)))


def meaning(tree):
    if isinstance(tree, str):
        return POINT.get(tree) or float(tree)
    return MEANINGS[tree[0]](*map(meaning, tree[1:]))


def printed(tree, style, rng, above=0):
    """The "hasty" style leaves out signs and brackets as people do."""
    if isinstance(tree, str):
        return r"\delta " if style == "latex" and tree == "δ" else tree
    kind, level = tree[0], LEVELS.get(tree[0], 4)

    def part(number, above=0):
        return printed(tree[number], style, rng, above)

    if kind in ("+", "-"):
        text = f"{part(1)} {kind.replace('-', '−') if style == 'unicode' else kind} {part(2, 1)}"
    elif kind == "neg":
        text = "-" + part(1, 1)
    elif kind == "*":
        left, right = part(1, 1), part(2, 2)
        glued = style in ("hasty", "latex") and not right[0].isdigit() and not left.endswith("|")
        sign = {"latex": r" \cdot ", "unicode": "·"}.get(style, "*")
        word = left[-1].isalpha() and right[:3].isalpha() and len(right) > 1
        text = left + (" " if word else rng.choice(["", " "])) + right if glued else left + sign + right
    elif kind == "/":
        text = rf"\frac{{{part(1)}}}{{{part(2)}}}" if style == "latex" else f"{part(1, 1)}/{part(2, 2)}"
    elif kind == "^":
        base, plain = part(1, 4 if style == "hasty" else 3), part(2, 3)
        raised = part(2).replace(" ", "").replace("−", "-").translate(RAISED)
        text = {"latex": f"{base}^{{{part(2)}}}", "python": f"{base}**{plain}"}.get(style, f"{base}^{plain}")
        if style == "unicode" and set(part(2)) <= set("0123456789xyn+-− "):
            text = base + raised
    else:
        inside = ", ".join(part(number) for number in range(1, len(tree)))
        brackets = {"abs": rf"\left|{inside}\right|", "ceil": rf"\lceil {inside}\rceil ", "sqrt": rf"\sqrt{{{inside}}}"}
        text = {
            "latex": brackets.get(kind, rf"\{kind}\left({inside}\right)"),
            "python": f"{rng.choice(['math.', 'sympy.', ''])}{kind}({inside})",
            "unicode": {"abs": f"|{inside}|", "ceil": f"⌈{inside}⌉", "sqrt": f"√({inside})"}.get(kind),
        }.get(style) or f"{kind}({inside})"
        if style == "hasty" and kind in ("log", "sqrt") and isinstance(tree[1], str):
            text = f"log {inside}" if kind == "log" else f"√{inside}"
    return text if level > above else f"({text})"


def value(term):
    if isinstance(term, Fraction):
        return float(term)
    if isinstance(term, Variable):
        return POINT.get(term.name, math.nan)
    parts = [value(part) for part in term.arguments]
    own = {"add": lambda *each: sum(each), "mul": lambda *each: math.prod(each), "pow": math.pow}
    return (own.get(term.operator) or MEANINGS[term.operator])(*parts)


def values(ways):
    for way in ways:
        try:
            yield value(way.claim.left)
        except (ArithmeticError, ValueError):
            yield math.nan


@pytest.mark.parametrize("style", ["plain", "python", "unicode", "latex", "hasty"])
def test_what_is_printed_is_read_back(style):
    read = 0
    for seed in range(700):
        rng = random.Random(seed)
        tree = grown(rng, 3)
        try:
            expected = meaning(tree)
        except (ArithmeticError, ValueError):
            continue
        text = printed(tree, style, rng) + (r" \geq 0" if style == "latex" else " >= 0")
        try:
            ways = readings(text, ASSUME)
        except InputError as refusal:
            assert style == "hasty" or "digits" in str(refusal) or ("||" in text and "vectors" in str(refusal)), text
            continue
        found = list(values(ways))
        assert pytest.approx(expected, rel=1e-6, abs=1e-9) in (found if style == "hasty" else found[:1]), text
        doubtful = r"log|([xyn])\w?\1" if style == "latex" else r"(log|ln)\(.*\)\^\D"
        assert len(ways) == 1 or style == "hasty" or re.search(doubtful, text), text
        again = next(values(readings(ways[0].text)))
        assert again == pytest.approx(found[0], rel=1e-6, abs=1e-9, nan_ok=True), ways[0].text
        read += 1
    assert read > 450
