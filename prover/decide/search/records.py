"""A proof as plain data: which rules were used, and with what arguments. Reading one has the kernel use them again.

The data may be damaged or forged. So its terms are built by the kernel's own functions, and each argument must have
the type that its rule declares. Then it can do no more than the search can.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from inspect import Parameter, signature
from typing import Any, get_args, get_origin

from pacproof.prover import trusted
from pacproof.prover.decide.kernel.calculus import End
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.functions import apply, power
from pacproof.prover.decide.kernel.goal import Goal, Proof
from pacproof.prover.decide.kernel.logic import SIGNS, All, Formula, Literal, Some, atoms_of
from pacproof.prover.decide.kernel.poly import PI, REPEATED, Atom, Kind, Poly, Rational, product, tidy, total
from pacproof.prover.decide.kernel.signs import Signs

Data = Any  # what JSON can hold
Record = list[Data]  # a rule's name, its arguments, and a record for each premise

_RULES = {rule.__name__: rule for rule in trusted.RULES}
_JUNCTIONS: dict[str, type[All | Some]] = {"all": All, "some": Some}


class Unfit(Exception):
    """The record is of no proof of this goal."""


def record_of(proof: Proof) -> Record:
    return [proof.step.maker.co_name, data_of(proof.step.arguments), [record_of(each) for each in proof.proofs]]


def replayed(record: Record, goal: Goal) -> Proof:
    seconds_left()
    name, given, premises = record
    reader, arguments = Reader(goal), []
    for parameter, data in zip(_parameters(name), given, strict=True):
        each = data if parameter.kind is Parameter.VAR_POSITIONAL else [data]
        arguments += [reader.value(one, parameter.annotation) for one in each]
    rule: Any = _RULES[name]
    if not (step := rule(goal, *arguments)):
        raise Unfit
    return Proof(step, tuple(replayed(*pair) for pair in zip(premises, step.premises, strict=True)))


@cache
def _parameters(rule: str) -> list[Parameter]:
    return list(signature(_RULES[rule], eval_str=True).parameters.values())[1:]


def data_of(value: object) -> Data:
    match value:
        case bool() | str() | None:
            return value
        case int() | Fraction():
            return f"{value.numerator:x}/{value.denominator:x}"  # Python will not spell a long number in decimal
        case Atom():
            return [value.kind, value.name, data_of(value.arguments)]
        case Poly():
            return data_of(value.terms)
        case Literal():
            return [value.comparison, data_of(value.poly)]
        case All() | Some():
            return [type(value).__name__.lower(), data_of(value.parts)]
        case Mapping():
            return data_of(list(value.items()))
        case Sequence():
            return list(map(data_of, value))
    raise Unfit


class Reader:
    """A sum has bound variables, so it is taken only from the goal."""

    def __init__(self, goal: Goal) -> None:
        self._goal = goal

    def value(self, data: Data, kind: Any) -> Any:
        if kind in (bool, str) and type(data) is kind:
            return data
        if kind in (int, Rational) and isinstance(number := _number(data), kind):
            return number
        if kind in (Literal, Some, Formula) and isinstance(formula := self._formula(data), kind):
            return formula
        if kind is Poly:
            return self._poly(data)
        if kind is Atom and (base := self._base(data)) in [atom.poly for atom in base.atoms]:
            return base.atoms[0]
        if kind is End:
            return End(None if data[0] is None else self._poly(data[0]), self.value(data[1], int))
        if get_origin(kind) is Sequence:
            return [self.value(each, *get_args(kind)) for each in data]
        if get_origin(kind) is tuple:
            return tuple(self.value(*each) for each in zip(data, get_args(kind), strict=True))
        if get_origin(kind) is Mapping:
            keys, values = get_args(kind)
            return {self.value(key, keys): self.value(value, values) for key, value in data}
        raise Unfit

    def _formula(self, data: Data) -> Formula:
        sign, inside = data
        if sign in SIGNS:
            return Literal(self._poly(inside), sign)
        return _JUNCTIONS[sign](tuple(map(self._formula, inside)))

    def _poly(self, data: Data) -> Poly:
        return total(
            product(power(self._base(atom), _number(exponent)) for atom, exponent in monomial) * _number(coefficient)
            for monomial, coefficient in data
        )

    def _base(self, data: Data) -> Poly:
        """The value of an atom."""
        kind, name, arguments = Kind(data[0]), self.value(data[1], str), list(map(self._poly, data[2]))
        if kind in REPEATED:
            own = atoms_of(self._goal.claim, *self._goal.facts.formulas)
            return {(each.kind, each.name, each.arguments): each.poly for each in own}[kind, name, tuple(arguments)]
        if kind in (Kind.REAL, Kind.INTEGER, Kind.PI):
            return (PI if kind is Kind.PI else Atom.of(kind, name=name)).poly
        return apply(kind, arguments[: 2 if kind in (Kind.MAX, Kind.POW) else 1], Signs())


def _number(data: Data) -> Rational:
    top, bottom = (int(each, 16) for each in data.split("/"))
    return tidy(Fraction(top, bottom))
