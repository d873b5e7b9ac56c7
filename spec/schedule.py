"""An algorithm's formulas, worked out exactly at one choice of parameters."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from sympy import Rational

from pacproof.errors import InputError
from pacproof.prover.terms import Term, substitute
from pacproof.spec import constants as c
from pacproof.spec import setting
from pacproof.spec.algorithms import Algorithm, algorithm_named
from pacproof.spec.rigorous import at_most, exact_value, round_up
from pacproof.spec.setting import OPT, alpha1, cap, delta1, eps1, m, n, step, t
from pacproof.prover.values import Number, constant_values, exact


@dataclass(frozen=True)
class Parameters:
    k: int
    d: int
    epsilon: Fraction
    delta: Fraction
    alpha: Fraction | None = None

    @staticmethod
    def of(k: Number, d: Number, epsilon: Number, delta: Number, alpha: Number | None = None) -> Parameters:
        """From numbers as users hold them. A float stands for the decimal that it prints as."""
        slack = None if alpha is None else exact(alpha, "α")
        return Parameters(_whole(k, "k"), _whole(d, "d"), exact(epsilon, "ε"), exact(delta, "δ"), slack)

    @property
    def values(self) -> dict[Term, Term]:
        given = {name: value for name, value in vars(self).items() if value is not None}
        return {getattr(setting, name): Rational(value) for name, value in given.items()}


def _whole(value: Number, name: str) -> int:
    number = exact(value, name)
    if number.denominator != 1:
        raise InputError(f"{name} = {value} is not a whole number")
    return int(number)


@dataclass(frozen=True)
class Doubling:
    """w_i is multiplied by `factor` when err_T is above `threshold`."""

    threshold: Fraction
    factor: Fraction


@dataclass(frozen=True)
class Proportional:
    """w_i is multiplied by 1 + min(step·err_T / (slope·err_S + offset), cap). The AVG algorithms have no cap."""

    step: Fraction
    slope: Fraction
    offset: Fraction
    cap: Fraction | None


@dataclass(frozen=True)
class Schedule:
    name: str
    parameters: Parameters
    changes: tuple[tuple[str, Fraction], ...] = ()  # the constants that differ from the paper's
    tuned: bool = False

    @property
    def algorithm(self) -> Algorithm:
        return algorithm_named(self.name)

    @cached_property
    def values(self) -> Mapping[Term, Term]:
        """The exact value of every parameter, constant and symbol of the schedule."""
        algorithm = self.algorithm
        values = self.parameters.values | constant_values(dict(self.changes), c.CONSTANTS)
        _check_range(algorithm, values)
        for symbol, formula in algorithm.definitions.items():
            values[symbol] = exact_value(formula, values)
        values[n] = Rational(max(1, round_up(algorithm.test_size, values)))
        values[m] = Rational(_least_training_size(algorithm, values))
        return values

    @property
    def rounds(self) -> int:
        return int(self.values[t])

    @property
    def training_samples(self) -> int:
        """The size of one S."""
        return int(self.values[m])

    @property
    def test_samples(self) -> int:
        """The size of one T_i."""
        return int(self.values[n])

    @property
    def total_samples(self) -> int:
        return self.rounds * (self.training_samples + self.parameters.k * self.test_samples)

    @cached_property
    def update(self) -> Doubling | Proportional:
        own, test = self.algorithm.constants, self.algorithm.test
        if isinstance(own, c.RealizableConstants) and test:
            return Doubling(self.value(test.threshold * eps1), self.value(own.factor))
        largest = None if self.algorithm.averages else self.value(cap)
        return Proportional(
            self.value(step), self.value(1 + c.B2_ALPHA * alpha1), self.value(c.B2_EPSILON * eps1), largest
        )

    def bound(self, opt: float) -> float:
        """The error that the theorem guarantees to every player."""
        return float(self.algorithm.guarantee.xreplace({**self.values, OPT: opt}))

    def value(self, formula: Term) -> Fraction:
        return Fraction(formula.xreplace(self.values))

    def __reduce__(self) -> tuple[type[Schedule], tuple[object, ...]]:
        return Schedule, (self.name, self.parameters, self.changes, self.tuned)  # SymPy values are worked out afresh


def schedule_for(
    algorithm: str | Algorithm, parameters: Parameters, changes: Mapping[str, Number] | None = None
) -> Schedule:
    """The paper's schedule, with `changes` to its constants. Parameters outside the theorem's range are refused."""
    chosen = algorithm_named(algorithm) if isinstance(algorithm, str) else algorithm
    if chosen.realizable:
        parameters = Parameters(parameters.k, parameters.d, parameters.epsilon, parameters.delta)
    elif parameters.alpha is None:
        raise InputError(f"{chosen.name} needs α, the slack on OPT in its guarantee: give --alpha, below 1")
    values = constant_values(changes, c.CONSTANTS) if changes else {}
    changed = sorted((name.name, Fraction(value)) for name, value in values.items() if value != name.value)
    return _worked_out(Schedule(chosen.name, parameters, tuple(changed)))


@lru_cache(maxsize=1024)
def _worked_out(schedule: Schedule) -> Schedule:
    _ = schedule.values  # bad parameters are refused now, not at first use
    return schedule


def _check_range(algorithm: Algorithm, values: Mapping[Term, Term]) -> None:
    for condition in algorithm.range:
        if condition.statement.xreplace(values):
            continue
        free = sorted((s for s in condition.statement.free_symbols if s.name not in c.CONSTANTS), key=str)
        given = " and ".join(f"{symbol} = {float(values[symbol].evalf()):g}" for symbol in free)
        needs = condition.meaning
        if len(free) > 1:
            constants = {symbol: values[symbol] for symbol in c.CONSTANTS.values()}
            needs = f"{str(substitute(condition.statement, constants)).replace('*', '')} (that is {needs})"
        raise InputError(f"{algorithm.name} needs {needs}, but {given}: {algorithm.theorem} does not apply")


def _least_training_size(algorithm: Algorithm, values: Mapping[Term, Term]) -> int:
    """The failure bound is log-concave in m, and far above 1 at the floor, so it crosses δ′ once."""
    floor = max(int(values[setting.d]), round_up(algorithm.training_floor, values))
    enough = at_most(algorithm.training_failure, delta1, values, varying=m)
    if enough(floor):
        return floor
    low, high = floor, 2 * floor
    while not enough(high):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high
