"""From statements as written to formulas, with the conditions for each term to be defined spelled out."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

from pacproof.prover.claims.functions import spelled_binomial
from pacproof.prover.claims.terms import REPEATED, Junction, Statement, Term, Variable
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.factors import CACHED
from pacproof.prover.decide.kernel.functions import Rewriter, apply, ceiling, repeated, variable_power
from pacproof.prover.decide.kernel.logic import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    compare,
    lambertw_domain,
    power_domain,
    some_of,
)
from pacproof.prover.decide.kernel.poly import INDEX, Atom, Intractable, Kind, Poly, number, parameter, product, total
from pacproof.prover.decide.kernel.signs import Signs

MAX_WRITTEN_OUT, MAX_AT_A_POINT = 32, 400  # terms of a sum: in a goal, and in the check of a witness


class _NeverDefined(Exception):
    pass


def atom_of(variable: Variable) -> Atom:
    return Atom.of(Kind.INTEGER if variable.integer else Kind.REAL, name=variable.name)


def _is_whole(poly: Poly) -> Formula:
    return compare(ceiling(poly, Signs()) - poly, "==")


class Translator:
    def __init__(self, point: Mapping[Atom, Poly] | None = None) -> None:
        self.point = point
        self.indices: dict[Term, Poly] = {}  # of the sums that are being read
        self.signs = Signs()
        self.conditions: list[Formula] = []  # inner terms first

    def formula(self, statement: Statement) -> Formula:
        if isinstance(statement, Junction):
            return (all_of if statement.connective == "and" else some_of)(map(self.formula, statement.parts))
        seconds_left()
        start, self.indices = len(self.conditions), {}
        try:
            difference = self._poly(statement.left) - self._poly(statement.right)
        except _NeverDefined:
            return FALSE
        return all_of([*self.conditions[start:], compare(difference, statement.comparison)])

    def _poly(self, term: Term) -> Poly:
        if isinstance(term, Fraction):
            return number(term)
        if isinstance(term, Variable):
            return self.indices.get(term) or (self.point or {}).get(atom := atom_of(term), atom.poly)
        if term.operator in REPEATED:
            return self._repeated(Kind(term.operator), *term.arguments)
        if term.operator in ("binomial", "choose"):
            n, k = term.arguments
            if term.operator == "choose":
                whole = all_of(map(_is_whole, (self._poly(n), self._poly(k))))
                self._require(some_of([compare(self._poly(n) - self._poly(k), ">="), whole]))
            return self._poly(spelled_binomial(n, k, may_vanish=term.operator == "choose"))
        arguments = [self._poly(argument) for argument in term.arguments]
        match term.operator:
            case "add":
                return total(arguments)
            case "mul":
                return product(arguments)
            case "pow":
                self._require(power_domain(*arguments))
                return variable_power(arguments[0], arguments[1], self.signs)
            case "log":
                self._require(compare(arguments[0], ">"))
            case "factorial":
                self._require(compare(arguments[0], ">="))
            case "lambertw":
                self._require(lambertw_domain(arguments[0]))
        return apply(Kind(term.operator), arguments, self.signs)

    def _repeated(self, kind: Kind, body: Term, index: Term, *ends: Term) -> Poly:
        """Written out if it is short. Otherwise it asks nothing of its terms, which `requirements` must then do."""
        limits = list(map(self._poly, ends))
        for limit in limits:
            self._require(_is_whole(limit))
        outer = self.indices
        low, high = limits[0].rational, limits[-1].rational
        most = MAX_WRITTEN_OUT if self.point is None else MAX_AT_A_POINT
        if len(limits) > 1 and isinstance(low, int) and isinstance(high, int) and high - low < most:
            terms = []
            for value in range(low, high + 1):
                seconds_left()
                self.indices = {**outer, index: number(value)}
                terms.append(self._poly(body))
            self.indices = outer
            return (total if kind is Kind.SUM else product)(terms)
        if self.point is not None:
            raise Intractable("a sum is too long to write out")
        assert isinstance(index, Variable)
        inner = Translator()
        inner.indices = {**outer, index: atom_of(index).poly}
        try:
            term = inner._poly(body)
        except _NeverDefined:
            raise Intractable("no term of a sum is defined") from None
        free = sorted(term.variables - {atom_of(index)})
        places = {atom_of(index): INDEX.poly} | {x: parameter(n).poly for n, x in enumerate(free)}
        arguments = [*(ceiling(limit, self.signs) for limit in limits), *(x.poly for x in free)]
        return repeated(kind, Rewriter(self.signs, places)(term), arguments, self.signs)

    def _require(self, condition: Formula) -> None:
        if (condition := self.signs.settle(condition)) != TRUE:
            self.conditions.append(condition)
        if condition == FALSE:
            raise _NeverDefined


@lru_cache(CACHED)
def translate(statement: Statement) -> Formula:
    """Holds exactly where `statement` does; where it does not, its negation holds."""
    if isinstance(statement, Junction):  # the conditions on a claim repeat its parts many times
        return (all_of if statement.connective == "and" else some_of)(map(translate, statement.parts))
    return Translator().formula(statement)


def holds_at(point: Mapping[Atom, Poly], statement: Statement) -> bool:
    """The check of a witness: whether `statement`, as written, is certainly defined and true at `point`."""
    if any(value.variables or (x.kind is Kind.INTEGER and not value.is_integer) for x, value in point.items()):
        return False
    try:
        return Translator(point).formula(statement) == TRUE
    except Intractable:
        return False
