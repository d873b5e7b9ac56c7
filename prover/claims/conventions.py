"""Values that the field gives by convention to terms that have none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from pacproof.prover.claims.terms import (
    REPEATED,
    Call,
    Junction,
    Relation,
    Statement,
    Term,
    call,
    opposite,
)

MAX_VANISHING = 6  # factors of one relation that are taken by cases, each of which doubles it


@dataclass(frozen=True)
class Convention:
    says: str
    operators: tuple[str, ...]  # those that it may define
    applied: Callable[[Relation], Statement]  # the same wherever the relation has a value without it

    def __call__(self, statement: Statement) -> Statement:
        if isinstance(statement, Junction):
            return Junction(statement.connective, tuple(map(self, statement.parts)))
        return self.applied(statement)


def _mapped(relation: Relation, change: Callable[[Call], Term]) -> Relation:
    """Inner terms first."""

    def visit(term: Term) -> Term:
        return change(Call(term.operator, tuple(map(visit, term.arguments)))) if isinstance(term, Call) else term

    return Relation(visit(relation.left), relation.comparison, visit(relation.right))


def _choose(relation: Relation) -> Statement:
    return _mapped(relation, lambda term: call("choose", *term.arguments) if term.operator == "binomial" else term)


def _whole_exponent(term: Call) -> int | None:
    exponent = term.arguments[1] if term.operator == "pow" else None
    return int(exponent) if isinstance(exponent, Fraction) and exponent.denominator == 1 else None


def _factors(term: Term) -> list[tuple[Term, Fraction]]:
    """The term as a product of powers."""
    if isinstance(term, Call) and term.operator == "mul":
        return [power for argument in term.arguments for power in _factors(argument)]
    if isinstance(term, Call) and term.operator == "pow" and isinstance(exponent := term.arguments[1], Fraction):
        inner = _factors(term.arguments[0]) if exponent.denominator == 1 else [(term.arguments[0], Fraction(1))]
        return [(base, power * exponent) for base, power in inner]
    return [(term, Fraction(1))]


def _spelling(term: Term) -> str:
    """The same for 1 + x and x + 1."""
    if not isinstance(term, Call):
        return repr(term)
    parts = list(map(_spelling, term.arguments))
    return f"{term.operator}{sorted(parts) if term.operator in ('add', 'mul') else parts}"


def _sites(product: Call) -> Iterator[tuple[Term, Call]]:
    """Each factor x, with a factor log(u) such that u has a factor x or 1/x."""
    factors = _factors(product) if product.operator == "mul" else []
    for log, count in factors:
        if isinstance(log, Call) and log.operator == "log" and count > 0:
            inside = {_spelling(base) for base, _ in _factors(log.arguments[0])}
            for base, exponent in factors:
                if exponent > 0 and not isinstance(base, Fraction) and _spelling(base) in inside:
                    yield base, log


def _vanishing(term: Term) -> Iterator[Term]:
    if isinstance(term, Call) and term.operator not in REPEATED:
        yield from (factor for argument in term.arguments for factor in _vanishing(argument))
        yield from (factor for factor, _ in _sites(term))


def _without(term: Term, factor: Term) -> Term:
    """A product, with 1 in place of one of its factors."""
    if _spelling(term) == _spelling(factor):
        return Fraction(1)
    if isinstance(term, Call) and term.operator == "mul":
        return call("mul", *(_without(each, factor) for each in term.arguments))
    if isinstance(term, Call) and term.operator == "pow":
        return call("pow", _without(term.arguments[0], factor), term.arguments[1])
    return term


def _at_zero(product: Call, factor: Term) -> Term:
    """Where the factor is 0 so is the product. The rest of the logarithm's argument must still be positive."""
    logs = [log for base, log in _sites(product) if _spelling(base) == _spelling(factor)]

    def visit(term: Term) -> Term:
        if isinstance(term, Call) and term in logs:
            return call("log", _without(term.arguments[0], factor))
        if isinstance(term, Call) and (term.operator == "mul" or _whole_exponent(term) is not None):
            return call(term.operator, *map(visit, term.arguments))
        return term

    return visit(product) if logs else product


def _x_log_x(relation: Relation, settled: frozenset[str] = frozenset()) -> Statement:
    found = (each for side in (relation.left, relation.right) for each in _vanishing(side))
    factor = next((each for each in found if _spelling(each) not in settled), None)
    if factor is None or len(settled) == MAX_VANISHING:
        return relation
    settled |= {_spelling(factor)}
    at_zero = _x_log_x(_mapped(relation, lambda term: _at_zero(term, factor)), settled)
    zero = Relation(factor, "==", Fraction(0))
    return Junction(
        "and", (Junction("or", (opposite(zero), at_zero)), Junction("or", (zero, _x_log_x(relation, settled))))
    )


CONVENTIONS = (
    Convention("binomial(n, k) is 0 for whole numbers k > n >= 0", ("binomial",), _choose),
    Convention("x*log(x) is 0 at x = 0", ("log", "pow"), _x_log_x),
)
