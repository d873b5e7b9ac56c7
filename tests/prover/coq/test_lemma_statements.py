"""A certificate still trusts how a lemma is printed, so the text is read back and held against an exact evaluator."""

import random
import re
from itertools import product

import pytest
import sympy
from sympy import S
from worlds import SIZES, Undefined, World, a, event, i, k, r, t, w, z

from pacproof.errors import InputError
from pacproof.prover.coq.linked.notation import RESERVED, Names, identifier
from pacproof.prover.coq.linked.statements import LemmaStatements
from pacproof.prover.language import Assumption, Constant, Ge, Gt, Lemma, Mean, define, log, quantity
from pacproof.prover.lemma import lemmas_in


def compared(holds):
    def compare(left, right):
        gap = sympy.expand(right - left)
        gap = gap if gap.is_Rational else gap.evalf(60, chop=True)
        return holds(gap if abs(gap) > 1e-50 else 0)

    return compare


def inverse(value):
    return 1 / value if value != 0 else S.Zero


# Coq's own levels of precedence, and its own meanings, which are total.
INFIX = {
    "->": (99, 200, None),
    "\\/": (85, 85, lambda a, b: a or b),
    "/\\": (80, 80, lambda a, b: a and b),
    "<": (70, 69, compared(lambda gap: gap > 0)),
    "<=": (70, 69, compared(lambda gap: gap >= 0)),
    "=": (70, 69, compared(lambda gap: gap == 0)),
    "<>": (70, 69, compared(lambda gap: gap != 0)),
    "+": (50, 49, lambda a, b: a + b),
    "-": (50, 49, lambda a, b: a - b),
    "*": (40, 39, lambda a, b: a * b),
    "/": (40, 39, lambda a, b: a * inverse(b)),
    "^": (30, 30, lambda a, b: a**b),
}
PREFIX = {"-": (35, lambda a: -a), "/": (35, inverse), "~": (75, lambda a: not a)}


def curried(function, count):
    return function() if not count else lambda first: curried(lambda *rest: function(first, *rest), count - 1)


def vocabulary(world):
    """Spaces.v, in this world."""

    def alike(time, outcome):
        return [each for each in world.weights if world.seen(each, time) == world.seen(outcome, time)]

    def mean(time, variable, outcome):
        cell = alike(time, outcome)
        return sum(world.weights[each] * variable(each) for each in cell) / sum(world.weights[each] for each in cell)

    functions = {
        "among": lambda x, low, high: x.is_integer and low <= x <= high,
        "whole": lambda x: x.is_integer,
        "known": lambda time, X: all(X(b) == X(o) for o in world.weights for b in alike(time, o)),
        "Total": lambda n, f: sum((f(S(each)) for each in range(1, n + 1)), S.Zero),
        "All": lambda n, f: all(f(S(each)) for each in range(1, n + 1)),
        "Ind": lambda p: S(int(bool(p))),
        "Mean": mean,
        "Pr": lambda time, happens, outcome: mean(time, lambda each: S(int(bool(happens(each)))), outcome),
        "exp": lambda x: sympy.exp(x),
        "ln": lambda x: sympy.log(x) if x > 0 else S.Zero,
        "ceil": lambda x: sympy.ceiling(x),
        "Rabs": lambda x: abs(x),
        "Rmax": lambda x, y: max(x, y),
    }
    return {name: curried(each, each.__code__.co_argcount) for name, each in functions.items()}


class Reader:
    """Coq's text as a function from the values of names to the value of the text."""

    def __init__(self, text, outcomes):
        self.tokens = re.findall(r"[\w']+|/\\|\\/|->|=>|<=|<>|:=|\S", text)[::-1]
        self.outcomes = outcomes

    def until(self, end):
        return list(iter(self.tokens.pop, end))

    def read(self, level=200):
        left = self.operand()
        while self.tokens[-1] in INFIX and INFIX[self.tokens[-1]][0] <= level:
            _, own, operation = INFIX[self.tokens.pop()]
            left = self.joined(operation, left, self.read(own))
        return left

    @staticmethod
    def joined(operation, left, right):
        return lambda at: operation(left(at), right(at)) if operation else not left(at) or right(at)

    def operand(self):
        if (token := self.tokens[-1]) in PREFIX:
            level, operation = PREFIX[self.tokens.pop()]
            inner = self.read(level)
            return lambda at: operation(inner(at))
        if token in ("fun", "forall", "let"):
            return getattr(self, self.tokens.pop())()
        parts = [self.atom()]
        while self.tokens[-1] == "(" or (self.tokens[-1][0].isalnum() and self.tokens[-1] != "in"):
            parts.append(self.atom())

        def applied(at):
            value = parts[0](at)
            for each in parts[1:]:
                value = value(each(at))
            return value

        return applied

    def atom(self):
        if (token := self.tokens.pop()) != "(":
            return (lambda at: S(token)) if token.isdigit() else lambda at: at[token]
        inside = self.read()
        assert self.tokens.pop() == ")"
        return inside

    def fun(self):
        (name,), body = self.until("=>"), self.read()
        return lambda at: lambda value: body(at | {name: value})

    def forall(self):
        """The lemma's own variables have their values already. An index is tried beyond both ends of its range."""
        (name, *_), body = self.until(","), self.read()
        values = self.outcomes if name == "o" else list(map(S, range(4)))
        return body if name == "(" else lambda at: all(body(at | {name: value}) for value in values)

    def let(self):
        name, *typed = self.until(":=")
        parameters, body, _, rest = typed[1::5], self.read(), self.tokens.pop(), self.read()

        def defined(at):
            return curried(lambda *values: body(at | dict(zip(parameters, values, strict=True))), len(parameters))

        return lambda at: rest(at | {name: defined(at)})


def printed(lemma, values=None):
    statements = LemmaStatements(lemmas_in([lemma]), values or {})
    return statements.text(lemma), statements[lemma]


def is_true(lemma, world):
    text, stated = printed(lemma)
    at = vocabulary(world) | {str(stated.write.name(each)): world.parameters[each] for each in stated.parameters}

    def entry(kind, *arguments):
        return world.value(kind(*arguments[:-1]), {}, arguments[-1])

    for each in stated.quantities:
        at[str(stated.write.name(each))] = curried(entry, len(each.args) + 2)(type(each))
    reader = Reader(re.sub(r"(?s)\(\*.*?\*\)", "", text).partition(":=")[2], list(world.weights))
    truth = reader.read()(at)
    assert reader.tokens == ["."]
    return bool(truth)


def lemma_of(claim, *given):
    lemma = Lemma("L", given=[*SIZES, *given])
    lemma.conclude(claim)
    return lemma


def test_the_printed_statement_is_true_just_where_the_lemma_is():
    seen = set()
    for seed in range(150):
        world = World(rng := random.Random(seed))
        try:
            premise, claim = event(rng, 0), event(rng, 2)
        except InputError:
            continue
        assumed, true = world.holds(premise), world.holds(claim)
        assert is_true(lemma_of(claim), world) == true, (seed, claim)
        assert is_true(lemma_of(claim, premise), world) == (true or not assumed), (seed, premise, claim)
        seen.add((assumed, true))
    assert seen == set(product((True, False), repeat=2))


@pytest.mark.parametrize("term", [1 / z(r) ** 2, Mean(log(z(r) ** 2) ** 2, r - 1)])
def test_being_defined_is_part_of_the_conclusion(term):
    def is_defined(world):
        try:
            return all(world.value(term, at, each) is not None for at in world.places(term) for each in world.weights)
        except Undefined:
            return False

    worlds = [World(random.Random(seed)) for seed in range(12)]
    defined = list(map(is_defined, worlds))
    assert [is_true(lemma_of(Ge(term, 0)), world) for world in worlds] == defined and len(set(defined)) == 2


def test_constants_and_pinned_parameters_are_numbers():
    c = Constant("c", 3)
    text, _ = printed(lemma_of(Gt(define("scaled", c * w(r, i), r, i)(r, i), k * a)), {c: S(7), t: S(4)})
    assert "7 * w r i o" in text and "among r 1 4" in text and not re.search(r"\b[ct]\b", text)


def test_a_users_text_is_never_code():
    hostile = 'x*). Axiom oops : False. " (*\n'
    X = quantity(hostile)
    lemma = Lemma(hostile, hostile, given=[Assumption(hostile, X >= 0), Ge(sympy.Symbol("exp", real=True), 0)])
    lemma.conclude(X >= 0, label=hostile)
    text, _ = printed(lemma)
    code = re.sub(r"(?s)\(\*.*?\*\)", "", text)
    assert code.count(".") == 1 and "Axiom oops" not in code and "*" not in code and "0 <= exp_ ->" in code
    assert '"' not in text and text.count("(*") == text.count("*)")


def test_different_things_have_different_names():
    names, spellings = Names(), ["ε′", "ε'", "a b", "a_b", "a b", "", "中", "1", *RESERVED]
    given = [names(number, each) for number, each in enumerate(spellings)]
    assert len(set(given)) == len(given) and RESERVED.isdisjoint(given) and given[0] == "ε'"
    assert all(re.fullmatch(r"[^\W\d][\w']*", each) for each in given)
    assert list(map(identifier, ["Lemma A.1", "θ̂", "x⁺", "ℓ"])) == ["Lemma_A_1", "θ_circumflex", "x_plus", "l"]
