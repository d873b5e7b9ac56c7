"""The functions that a claim may use, each spelled in the few operators that the prover knows."""

from collections.abc import Callable
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from pacproof.errors import InputError
from pacproof.prover.claims.terms import Relation, Term, call, negative, reciprocal, subterms

ONE, TWO, HALF = Fraction(1), Fraction(2), Fraction(1, 2)
E = call("exp", ONE)
PI = call("pi")
MAX_SIZE = 10_000  # parts of one term; the longest step of a paper has a few hundred
MAX_ARGUMENTS = 50  # of min and max: each one is a case of the proof


class Function(NamedTuple):
    build: Callable[..., Term]
    fewest: int = 1
    most: int = 1

    def __call__(self, *arguments: Term) -> Term:
        """Some spellings repeat an argument, so that nesting them doubles the size each time."""
        term = self.build(*arguments)
        if next(islice(subterms(Relation(term, ">", ONE)), MAX_SIZE, None), None) is not None:
            raise InputError(
                f"a term has more than {MAX_SIZE:,} parts once spelled out: name its inner part in an assumption"
            )
        return term


def _minus(left: Term, right: Term) -> Term:
    return call("add", left, negative(right))


def _over(top: Term, bottom: Term) -> Term:
    return call("mul", top, reciprocal(bottom))


def _exp(x: Term) -> Term:
    return call("exp", x)


def _log(x: Term, base: Term | None = None) -> Term:
    return call("log", x) if base is None else _over(call("log", x), call("log", base))


def _max(*terms: Term) -> Term:
    middle = len(terms) // 2
    return call("max", _max(*terms[:middle]), _max(*terms[middle:])) if middle else terms[0]


def _tanh(x: Term) -> Term:
    return _minus(ONE, _over(TWO, call("add", _exp(call("mul", TWO, x)), ONE)))


def _binomial(n: Term, k: Term) -> Term:
    return _over(call("factorial", n), call("mul", call("factorial", k), call("factorial", _minus(n, k))))


FUNCTIONS = {
    "abs": Function(lambda x: _max(x, negative(x))),
    "atanh": Function(lambda x: _over(_minus(_log(call("add", ONE, x)), _log(_minus(ONE, x))), TWO)),
    "binomial": Function(_binomial, 2, 2),
    "ceil": Function(lambda x: call("ceil", x)),
    "cosh": Function(lambda x: _over(call("add", _exp(x), _exp(negative(x))), TWO)),
    "exp": Function(_exp),
    "expm1": Function(lambda x: _minus(_exp(x), ONE)),
    "factorial": Function(lambda n: call("factorial", n)),
    "floor": Function(lambda x: negative(call("ceil", negative(x)))),
    "log": Function(_log, 1, 2),
    "log10": Function(lambda x: _log(x, Fraction(10))),
    "log1p": Function(lambda x: _log(call("add", ONE, x))),
    "log2": Function(lambda x: _log(x, TWO)),
    "max": Function(_max, 2, MAX_ARGUMENTS),
    "min": Function(lambda *terms: negative(_max(*map(negative, terms))), 2, MAX_ARGUMENTS),
    "pow": Function(lambda base, exponent: call("pow", base, exponent), 2, 2),
    "sigmoid": Function(lambda x: reciprocal(call("add", ONE, _exp(negative(x))))),
    "sinh": Function(lambda x: _over(_minus(_exp(x), _exp(negative(x))), TWO)),
    "sqrt": Function(lambda x: call("pow", x, HALF)),
    "tanh": Function(_tanh),
}
_OTHER_NAMES = {
    "arctanh": "atanh", "artanh": "atanh", "binom": "binomial", "ceiling": "ceil", "comb": "binomial", "fabs": "abs",
    "ln": "log", "maximum": "max", "minimum": "min", "power": "pow",
}  # fmt: skip


def function_named(typed: str) -> str | None:
    """In any letter case, and with or without underscores."""
    name = typed.lower().replace("_", "")
    return name if name in FUNCTIONS else _OTHER_NAMES.get(name)
