"""The terms of a lemma in Coq's syntax. This is what a certificate certifies, so nothing here simplifies."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial, reduce

from sympy import Add, And, Implies, Mul, Not, Or, Pow, S, Symbol

from pacproof.prover import functions
from pacproof.prover.building import AsWritten, Function
from pacproof.prover.claims.functions import FUNCTIONS, function_named
from pacproof.prover.claims.terms import Variable
from pacproof.prover.coq.statement import MAX_EXPONENT, expression, product_of, sum_of
from pacproof.prover.coq.syntax import AND, FALSE, OR, PI, TRUE, Expr, Lacking, Node, joined, node, raised, replaced
from pacproof.prover.history import is_fixed
from pacproof.prover.terms import (
    Binder,
    Constant,
    Defined,
    FromClass,
    Ind,
    Law,
    Mean,
    Quantity,
    Term,
    substitute,
    with_numbers,
)  # fmt: skip
from pacproof.text import one_line

OUTCOME, START = Node("o"), Node("start")
# Coq's keywords, and every name that a statement may use.
RESERVED = frozenset(
    [
        "Axiom",
        "CoFixpoint",
        "Definition",
        "Fixpoint",
        "Hypothesis",
        "IF",
        "Parameter",
        "Prop",
        "SProp",
        "Set",
        "Theorem",
        "Type",
        "Variable",
        "as",
        "at",
        "by",
        "cofix",
        "else",
        "end",
        "exists",
        "exists2",
        "fix",
        "for",
        "forall",
        "fun",
        "if",
        "in",
        "let",
        "match",
        "mod",
        "return",
        "then",
        "using",
        "where",
        "with",
        "All",
        "Binomial",
        "False",
        "FromClass",
        "Given",
        "Ind",
        "Independent",
        "Mean",
        "PI",
        "Pr",
        "R",
        "Rabs",
        "Relation",
        "Rmax",
        "Rmin",
        "Space",
        "Total",
        "True",
        "among",
        "ceil",
        "exp",
        "known",
        "ln",
        "o",
        "power",
        "start",
        "whole",
        "Ω",
    ]
)
_COMPARISONS = {"<": "<", "<=": "<=", ">": "<", ">=": "<=", "==": "=", "!=": "<>"}


def identifier(text: str) -> str:
    """Latin and Greek letters, digits and primes. A mark or a sign is spelled: θ̂ is θ_circumflex, and x⁺ is x_plus."""

    def spelled(found: re.Match[str]) -> str:
        words = [word for word in unicodedata.name(found[0], "").split() if word != "COMBINING"]
        return "_" + words[0].lower() * (unicodedata.category(found[0])[0] in "MS") if words else "_"

    plain = unicodedata.normalize("NFKD", text.replace("′", "'"))
    name = re.sub("_+", "_", re.sub(r"[^A-Za-z0-9'Α-ΡΣ-Ωα-ω]", spelled, plain).replace("-", "_")).strip("_")
    return name if name[:1].isalpha() else f"x{name}"


def comment(text: str) -> str:
    """Without a star or a quotation mark, which could end it, or anything unseen."""
    return f"(* {' '.join(one_line(text).replace('*', '∗').replace(chr(34), chr(39)).split())} *)"


class Names:
    """A different name for each thing, as near to its own as Coq allows."""

    def __init__(self, taken: Iterable[str] = (), prefix: str = "") -> None:
        self._taken, self._prefix = {*RESERVED, *taken}, prefix
        self._given: dict[object, str] = {}

    def __call__(self, thing: object, spelling: str) -> str:
        if thing not in self._given:
            name = self._prefix + identifier(spelling)
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._given[thing] = name
        return self._given[thing]


def key_of(part: Term) -> Term:
    """What a name belongs to: a symbol, or a quantity or an abbreviation at any indices."""
    return part if isinstance(part, Symbol) else type(part)


def takes_outcome(part: Term) -> bool:
    """Whether it is a quantity, or an abbreviation of something random."""
    return isinstance(part, Quantity) or (isinstance(part, Defined) and not is_fixed(part.body))


class Writer:
    """Writes terms at the outcome `o`, with numbers for the constants and for the parameters that `values` pins.

    With `shifted`, time 0 is `start`, as in a lemma that is cited given the past.
    """

    def __init__(self, names: Names, values: Mapping[Term, Term], shifted: bool) -> None:
        self.names, self.values, self.shifted = names, values, shifted
        self.pinned = {key: value for key, value in values.items() if not isinstance(key, Constant)}

    def __call__(self, term: Term) -> Expr:
        return self._written(substitute(with_numbers(term, self.values), self.pinned))

    def event(self, statement: Term) -> Node:
        written = self(statement)
        assert isinstance(written, Node)
        return written

    def name(self, part: Term) -> Node:
        return Node(self.names(key_of(part), part.name if isinstance(part, Symbol) else type(part).__name__))

    def time(self, term: Term) -> Expr:
        time = self(term)
        return time if not self.shifted else START if time == 0 else node("+", START, time)

    def _written(self, term: Term) -> Expr:
        if term.is_Rational:
            return Fraction(int(term.p), int(term.q))
        if isinstance(term, Symbol):
            return self.name(term)
        if constant := {S.true: TRUE, S.false: FALSE, S.Pi: PI, S.Exp1: node("exp", 1)}.get(term):
            return constant
        if isinstance(term, Binder):
            body = node("fun", self.name(term.index), self._written(term.body))
            return node("Total" if term.sign == "Σ" else "All", self._written(term.upto), body)
        if isinstance(term, Mean):
            return node("Mean", self.time(term.given), self._random(term.body), OUTCOME)
        if isinstance(term, Law):
            random, others = 1 + isinstance(term, FromClass), len(term.args) - len(term.times)
            variables, numbers = map(self._random, term.args[:random]), map(self._written, term.args[random:others])
            return node(type(term).__name__, *variables, *numbers, *map(self.time, term.times), OUTCOME)
        if isinstance(term, Quantity | Defined):
            return node(self.name(term).head, *map(self._written, term.args), *[OUTCOME] * takes_outcome(term))
        if isinstance(term, Add):
            return sum_of([self._written(each) for each in sorted(term.args, key=_is_subtracted)])
        if isinstance(term, Mul):
            return product_of([self._written(each) for each in sorted(term.args, key=_is_divisor)])
        return self._applied(term, [self._written(each) for each in term.args])

    def _random(self, term: Term) -> Node:
        return node("fun", OUTCOME, self._written(term))

    def _applied(self, term: Term, arguments: list[Expr]) -> Expr:
        if term.is_Relational:
            return node(_COMPARISONS[term.rel_op], *arguments[:: -1 if ">" in term.rel_op else 1])
        if isinstance(term, And | Or):
            return joined(AND if isinstance(term, And) else OR, (each for each in arguments if isinstance(each, Node)))
        if isinstance(term, Not | Implies | Ind):
            return node({Not: "~", Implies: "->", Ind: "Ind"}[type(term)], *arguments)
        if isinstance(term, AsWritten):
            return arguments[0]
        if isinstance(term, Pow):
            whole = term.exp.is_Integer and abs(term.exp) <= MAX_EXPONENT
            return raised(arguments[0], int(term.exp)) if whole else node("power", *arguments)
        if isinstance(term, functions.Abs):
            return node("Rabs", *arguments)
        if isinstance(term, functions.Max | functions.Min):
            return reduce(partial(node, f"R{type(term).__name__.lower()}"), arguments)
        name = function_named(type(term).__name__)
        if not (isinstance(term, Function) and name and len(arguments) == 1):
            raise Lacking(f"a definition of {type(term).__name__}")
        spelled = expression(FUNCTIONS[name](Variable("x")))
        assert isinstance(spelled, Node)
        return replaced(spelled, Node("x"), arguments[0])


def _is_subtracted(summand: Term) -> bool:
    return bool(summand.as_coeff_Mul()[0] < 0)


def _is_divisor(factor: Term) -> bool:
    """Or one of the form 1/3, which is written as a division."""
    return bool((factor.is_Pow and factor.exp.is_Integer and factor.exp < 0) or (factor.is_Rational and factor.p == 1))
