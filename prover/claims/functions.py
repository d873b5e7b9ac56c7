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


def spelled_binomial(n: Term, k: Term, may_vanish: bool) -> Term:
    """With `may_vanish`, it is 0 if k >= n + 1."""
    rest = _minus(n, k)
    top, bottom = call("factorial", n), call("factorial", _max(rest, Fraction(0)) if may_vanish else rest)
    if may_vanish:
        top = call("mul", top, _minus(_max(call("add", rest, ONE), Fraction(0)), _max(rest, Fraction(0))))
    return _over(top, call("mul", call("factorial", k), bottom))


def repeated(name: str, body: Term, index: Term, low: Term, high: Term | None = None) -> Term:
    """An infinite product is one of positive factors, whose logarithms converge."""
    if high is not None:
        return call("sum" if name == "sum" else "product", body, index, low, high)
    return call("series", body, index, low) if name == "sum" else _exp(call("series", _log(body), index, low))


def _arcsin(x: Term) -> Term:
    cosine = call("pow", _minus(ONE, call("pow", x, TWO)), HALF)
    return call("mul", TWO, call("atan", _over(x, call("add", ONE, cosine))))


def _normal_distribution(x: Term) -> Term:
    return _over(call("erfc", _over(negative(x), call("pow", TWO, HALF))), TWO)


def _entropy(p: Term) -> Term:
    return negative(call("add", *(call("mul", each, _log(each)) for each in (p, _minus(ONE, p)))))


def _kl(p: Term, q: Term) -> Term:
    return call("add", *(call("mul", a, _log(_over(a, b))) for a, b in ((p, q), (_minus(ONE, p), _minus(ONE, q)))))


FUNCTIONS = {
    "Phi": Function(_normal_distribution),
    "abs": Function(lambda x: _max(x, negative(x))),
    "arccos": Function(lambda x: _minus(_over(PI, TWO), _arcsin(x))),
    "arcsin": Function(_arcsin),
    "arctan": Function(lambda x: call("atan", x)),
    "atanh": Function(lambda x: _over(_minus(_log(call("add", ONE, x)), _log(_minus(ONE, x))), TWO)),
    "binomial": Function(lambda n, k: call("binomial", n, k), 2, 2),
    "ceil": Function(lambda x: call("ceil", x)),
    "cos": Function(lambda x: call("cos", x)),
    "cosh": Function(lambda x: _over(call("add", _exp(x), _exp(negative(x))), TWO)),
    "entropy": Function(_entropy),
    "erf": Function(lambda x: _minus(ONE, call("erfc", x))),
    "erfc": Function(lambda x: call("erfc", x)),
    "exp": Function(_exp),
    "expm1": Function(lambda x: _minus(_exp(x), ONE)),
    "factorial": Function(lambda n: call("factorial", n)),
    "floor": Function(lambda x: negative(call("ceil", negative(x)))),
    "gamma": Function(lambda x: _over(call("factorial", x), x)),
    "kl": Function(_kl, 2, 2),
    "lambertw": Function(lambda x: call("lambertw", x)),
    "log": Function(_log, 1, 2),
    "log10": Function(lambda x: _log(x, Fraction(10))),
    "log1p": Function(lambda x: _log(call("add", ONE, x))),
    "log2": Function(lambda x: _log(x, TWO)),
    "max": Function(_max, 2, MAX_ARGUMENTS),
    "min": Function(lambda *terms: negative(_max(*map(negative, terms))), 2, MAX_ARGUMENTS),
    "pow": Function(lambda base, exponent: call("pow", base, exponent), 2, 2),
    "sigmoid": Function(lambda x: reciprocal(call("add", ONE, _exp(negative(x))))),
    "sin": Function(lambda x: call("sin", x)),
    "sinh": Function(lambda x: _over(_minus(_exp(x), _exp(negative(x))), TWO)),
    "sqrt": Function(lambda x: call("pow", x, HALF)),
    "tan": Function(lambda x: _over(call("sin", x), call("cos", x))),
    "tanh": Function(_tanh),
}
_OTHER_NAMES = {
    "arctanh": "atanh", "artanh": "atanh", "binom": "binomial", "ceiling": "ceil", "comb": "binomial", "fabs": "abs",
    "ln": "log", "maximum": "max", "minimum": "min", "power": "pow", "acos": "arccos", "asin": "arcsin",
    "atan": "arctan", "productlog": "lambertw",
}  # fmt: skip
# These are also common names of variables, and are functions only in a claim that does not use them so.
ALSO_VARIABLES = {
    "gamma": "gamma", "Gamma": "gamma", "Γ": "gamma", "Phi": "Phi", "Φ": "Phi", "entropy": "entropy", "kl": "kl",
    "KL": "kl", "sum": "sum", "Sum": "sum", "summation": "sum", "prod": "prod", "Prod": "prod", "product": "prod",
    "Product": "prod",
}  # fmt: skip


def function_named(typed: str) -> str | None:
    """In any letter case, and with or without underscores."""
    name = typed.lower().replace("_", "")
    return name if name in FUNCTIONS and name not in ALSO_VARIABLES else _OTHER_NAMES.get(name)
