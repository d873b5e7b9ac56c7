"""From statements as written to formulas, with the conditions for each term to be defined spelled out."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

from pacproof.prover.claims.terms import Junction, Statement, Term, Variable
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.factors import CACHED
from pacproof.prover.decide.kernel.functions import apply, variable_power
from pacproof.prover.decide.kernel.logic import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    compare,
    power_domain,
    some_of,
)
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, Poly, number, product, total
from pacproof.prover.decide.kernel.signs import Signs


class _NeverDefined(Exception):
    pass


def atom_of(variable: Variable) -> Atom:
    return Atom.of(Kind.INTEGER if variable.integer else Kind.REAL, name=variable.name)


class Translator:
    def __init__(self, point: Mapping[Atom, Poly] | None = None) -> None:
        self.point = point or {}
        self.signs = Signs()
        self.conditions: list[Formula] = []  # inner terms first

    def formula(self, statement: Statement) -> Formula:
        if isinstance(statement, Junction):
            return (all_of if statement.connective == "and" else some_of)(map(self.formula, statement.parts))
        seconds_left()
        start = len(self.conditions)
        try:
            difference = self._poly(statement.left) - self._poly(statement.right)
        except _NeverDefined:
            return FALSE
        return all_of([*self.conditions[start:], compare(difference, statement.comparison)])

    def _poly(self, term: Term) -> Poly:
        if isinstance(term, Fraction):
            return number(term)
        if isinstance(term, Variable):
            return self.point.get(atom := atom_of(term), atom.poly)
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
        return apply(Kind(term.operator), arguments, self.signs)

    def _require(self, condition: Formula) -> None:
        if (condition := self.signs.settle(condition)) != TRUE:
            self.conditions.append(condition)
        if condition == FALSE:
            raise _NeverDefined


@lru_cache(CACHED)
def translate(statement: Statement) -> Formula:
    """Holds exactly where `statement` does; where it does not, its negation holds."""
    return Translator().formula(statement)


def holds_at(point: Mapping[Atom, Poly], statement: Statement) -> bool:
    """The check of a witness: whether `statement`, as written, is certainly defined and true at `point`."""
    if any(value.variables or (x.kind is Kind.INTEGER and not value.is_integer) for x, value in point.items()):
        return False
    try:
        return Translator(point).formula(statement) == TRUE
    except Intractable:
        return False
