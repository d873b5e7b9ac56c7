"""A claim as MathML, in the order that it was written. It has no SymPy term: its source is the text that was read."""

from collections.abc import Iterator

from pacproof.errors import InputError
from pacproof.prover.claims.cursor import Context
from pacproof.prover.claims.parser import Parser
from pacproof.prover.claims.syntax import Tree, shown
from pacproof.prover.claims.tokens import Source, tokens_of
from pacproof.report.html.formulas import NEGATIVE, RELATIONS, SPACE, Parts, between, breakable, fenced
from pacproof.report.html.markup import Markup, joined, tag
from pacproof.report.html.names import named, row

_CONNECTIVES = {"and": "∧", ",": "∧", "or": "∨", "=>": "⟹"}
_FENCES = {"abs": "||", "ceil": "⌈⌉", "floor": "⌊⌋"}
_NAMES = {"log": "ln", "gamma": "Γ"}


def claim(read_as: str) -> Markup | None:
    """None if the text cannot be read back, as SymPy's spelling of some connectives cannot."""
    source = Source(read_as)
    try:
        context = Context(set(), {"E": "E", "pi": "pi"}, lambda _: False, set())
        conditions, tree = Parser(source, tokens_of(source), context).claim()
    except InputError:
        return None
    listed = Markup(", ".join(breakable(_parts(each)) for each in conditions))
    return joined(breakable(_parts(tree)), *([", given ", listed] if listed else []))


def _parts(tree: Tree) -> Parts:
    first, *rest = tree.parts or (tree,)
    match tree.kind:
        case "number":
            return [tag("mn", shown(tree))]
        case "name" | "constant":  # E stays E, since the text does not say whether a SymPy symbol has that name
            return [named(tree.text)]
        case "call" if tree.text == "sqrt":
            return [tag("msqrt", _parts(first))]
        case "call" if tree.text in _FENCES:
            return [fenced(_parts(first), _FENCES[tree.text])]
        case "call":
            name = "log" if tree.text == "log" and rest else _NAMES.get(tree.text, tree.text)
            return [named(name), fenced(between(",", map(_parts, tree.parts)))]
        case "sum" | "prod":
            index, low, high = [*map(_parts, rest), [tag("mi", "∞")]][:3]
            sign = tag("mo", "∑" if tree.kind == "sum" else "∏")
            return [tag("munderover", sign, row(between("=", (index, low))), row(high)), *_within(first, "*", "^")]
        case "^":
            tight = first.kind in ("name", "number", "constant") or first.text in _FENCES
            return [tag("msup", row(_parts(first)) if tight else fenced(_parts(first)), row(_parts(rest[0])))]
        case "*":
            return _product(tree)
        case "-":
            return [NEGATIVE, *_within(first, "*", "^")]
        case "+":
            return [*_within(first, "-", "*", "^", "sum"), *(part for each in rest for part in _signed(each))]
        case "chain":
            links = zip(tree.text.split(), rest, strict=True)
            return [
                *_parts(first),
                *(part for sign, each in links for part in (tag("mo", RELATIONS[sign]), *_parts(each))),
            ]
        case "integer" | "real":
            return [*_parts(first), tag("mo", "∈"), tag("mi", "ℤ" if tree.kind == "integer" else "ℝ")]
        case "not":
            return [tag("mo", "¬"), fenced(_parts(first))]
    return between(_CONNECTIVES[tree.kind], (_within(each, "chain", "integer", "not") for each in tree.parts))


def _within(tree: Tree, *bare: str) -> Parts:
    """In brackets, unless it is one sign or a function's value, or of one of these kinds."""
    return _parts(tree) if tree.kind in ("name", "number", "constant", "call", *bare) else [fenced(_parts(tree))]


def _signed(summand: Tree) -> Parts:
    negative = summand.kind == "-"
    return [tag("mo", "−" if negative else "+"), *_within(summand.parts[0] if negative else summand, "*", "^", "sum")]


def _product(tree: Tree) -> Parts:
    def factors(trees: list[Tree]) -> Iterator[Markup]:
        for place, each in enumerate(trees):
            # A space alone would join two numbers, or make a function of a name before a bracket.
            yield from [SPACE if trees[place - 1].kind == "number" and each.kind == "name" else tag("mo", "⋅")][:place]
            yield from _parts(each) if len(trees) == 1 else _within(each, "^", *["-"][: not place])

    above = [each for each in tree.parts if each.kind != "/"]
    below = [each.parts[0] for each in tree.parts if each.kind == "/"]
    return [tag("mfrac", row(list(factors(above))), row(list(factors(below))))] if below else list(factors(above))
