"""The least or the greatest value of an unknown at which a claim holds. Each end is decided on its own."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from itertools import chain
from math import ceil, floor, isqrt, log10
from typing import Any

import numpy as np

from pacproof.errors import InputError
from pacproof.prover.claims.conventions import CONVENTIONS
from pacproof.prover.claims.reading import Reading, ambiguity, readings
from pacproof.prover.claims.terms import (
    Junction,
    Relation,
    Statement,
    Term,
    Variable,
    call,
    is_whole,
    negative,
    opposite,
    relation,
    substituted,
    variables,
)
from pacproof.prover.claims.tokens import variable_name
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.balls import constant_sign
from pacproof.prover.decide.kernel.clock import OutOfTime, time_limit
from pacproof.prover.decide.kernel.goal import Facts
from pacproof.prover.decide.kernel.poly import Intractable, Poly
from pacproof.prover.decide.kernel.translate import atom_of, translate
from pacproof.prover.decide.printing import show
from pacproof.prover.decide.questions import entailment, validity
from pacproof.prover.decide.search.proofs import Search
from pacproof.prover.decide.search.rounding import simplest
from pacproof.prover.decide.search.turns import closed_forms
from pacproof.prover.verdict import CLAIM_SECONDS, Verdict

DIGITS = 5  # the two ends of a bracket differ by one in this digit
MOST_TIMEOUTS = 2  # in narrowing one end
MOST_CANDIDATES = 3  # closed forms that are tried for the exact value
_SIZES = [Fraction(size) for size in (2, 10, 100, 10**4, 10**8, 10**16)]
_POSITIVE = sorted([Fraction(1), *_SIZES, *(1 / size for size in _SIZES)])
LADDER = [*(-value for value in reversed(_POSITIVE)), Fraction(0), *_POSITIVE]

Point = Mapping[Variable, Term]


@dataclass(frozen=True)
class BestConstant:
    """Values are exact text."""

    name: str
    greatest: bool
    read_as: str
    proved: str = ""  # the claim is proved here
    refuted: str = ""  # and refuted here, at the witness
    witness: Mapping[str, str] = field(default_factory=dict)
    narrow: bool = False  # whether those two are neighbours
    none_beyond: bool = False  # whether it was proved to fail at `refuted` and at every value beyond
    exact: bool = False  # whether it was proved to fail at every value beyond `proved`
    reason: str = ""


def best_constant(
    claim: Any, name: str, assume: Any = (), *, greatest: bool, integer: Any = (), seconds: float = CLAIM_SECONDS
) -> BestConstant:
    """`seconds` is the limit for each value that is tried."""
    ways = readings(claim, assume, integer, known=[name])
    if len(ways) > 1:
        raise ambiguity(ways)
    named = {each.name: each for each in variables(*ways[0].assumptions, ways[0].claim)}
    if variable_name(name) not in named:
        raise InputError(f"{name!r} is not a variable of the claim, whose variables are: {', '.join(named) or 'none'}")
    return _Question(ways[0], named[variable_name(name)], 1 if greatest else -1, seconds).answer()


class _Question:
    def __init__(self, reading: Reading, unknown: Variable, way: int, seconds: float) -> None:
        self.reading, self.unknown, self.way, self.seconds = reading, unknown, way, seconds
        self.range = [each for each in reading.assumptions if variables(each) == [unknown]]
        self.about = unknown.name, way > 0, reading.text
        self.at = cache(self._decided)

    def _decided(self, value: Term) -> Decision:
        *assumptions, claim = (substituted(each, {self.unknown: value}) for each in self._statements)
        with time_limit(self.seconds):
            return validity(assumptions, claim, Search())

    @property
    def _statements(self) -> list[Statement]:
        return [*self.reading.assumptions, self.reading.claim]

    def answer(self) -> BestConstant:
        ladder = [value for value in LADDER[:: self.way] if value.denominator == 1 or not self.unknown.integer]
        start = ladder.index(Fraction(1))
        good = self._first([*ladder[start::-1], *ladder[start + 1 :]], Verdict.PROVED)
        if good is None:
            found = self.at(Fraction(1))
            reasons = [f"at {self.unknown.name} = 1 it is {found.verdict}", found.reason]
            return BestConstant(*self.about, reason="; ".join(filter(None, reasons)))
        beyond = ladder[ladder.index(good) + 1 :]
        bad = self._first(beyond, Verdict.REFUTED)
        edge = next((value for value in beyond if self.at(value).verdict is not Verdict.PROVED), None)
        if edge is None:
            return BestConstant(*self.about, _text(ladder[-1]))
        good, edge = self._narrowed(ladder[ladder.index(edge) - 1], edge, Verdict.PROVED)
        if self.at(edge).verdict is Verdict.REFUTED:
            bad = edge
        elif bad is not None:
            bad, _ = self._narrowed(bad, edge, Verdict.REFUTED)
        if bad is None:
            return BestConstant(*self.about, _text(good), reason=f"at {_text(edge)}, {self.at(edge).reason}")
        return self._confirmed(good, bad)

    def _first(self, values: list[Fraction], wanted: Verdict) -> Fraction | None:
        timeouts = 0
        for value in values:
            if self.at(value).verdict is wanted:
                return value
            if (timeouts := timeouts + self.at(value).timed_out) > MOST_TIMEOUTS:
                break
        return None

    def _narrowed(self, inside: Fraction, outside: Fraction, wanted: Verdict) -> tuple[Fraction, Fraction]:
        """Bisect between a value that has the verdict and one that has not."""
        timeouts = 0
        while timeouts < MOST_TIMEOUTS and (middle := self._between(inside, outside)) is not None:
            timeouts += self.at(middle).timed_out
            inside, outside = (middle, outside) if self.at(middle).verdict is wanted else (inside, middle)
        return inside, outside

    def _between(self, first: Fraction, second: Fraction) -> Fraction | None:
        """A short decimal near the middle, unless the two are neighbours."""
        low, high = sorted((first, second))
        if high <= 0:
            middle = self._between(-high, -low) if high else None
            return None if middle is None else -middle
        if low <= 0:
            return None
        unit = Fraction(10) ** floor(log10(high))
        finest = Fraction(1) if self.unknown.integer else Fraction(10) ** (floor(log10(low)) + 1 - DIGITS)
        if high > 50 * low:
            return low * isqrt(int(high / low))
        while unit >= finest:
            if abs((middle := round((low + high) / 2 / unit) * unit) - (low + high) / 2) <= (high - low) / 4:
                return middle
            unit /= 10
        return None

    def _confirmed(self, good: Fraction, bad: Fraction) -> BestConstant:
        """The bracket or, if a closed form in it is proved and all beyond that is refuted, the exact value."""
        values = self._values(self.at(bad))
        witness, from_bad = _terms(values), self._beyond(bad, strictly=False)
        bracket = BestConstant(
            *self.about,
            proved=_text(good),
            refuted=_text(bad),
            witness=self.at(bad).witness_text,
            narrow=self._between(good, bad) is None,
            none_beyond=self._fails(witness, from_bad),
            reason=self.at(good).reason,
        )
        if not bracket.none_beyond or self.unknown.integer:
            return replace(bracket, exact=bracket.none_beyond and abs(good - bad) == 1)
        for value in list(dict.fromkeys(self._candidates(good, bad, [*_limits(values), witness])))[:MOST_CANDIDATES]:
            if self.at(best := _term(value)).verdict is Verdict.PROVED:
                fixed = chain([witness], self._tight_points(best), _limits(values))
                points = chain(self._on_bounds(witness), fixed, self._paths(values, best, bad))
                if any(self._fails(point, self._beyond(best, strictly=True), opposite(from_bad)) for point in points):
                    text = _text(best) if isinstance(best, Fraction) else show(value)
                    return replace(bracket, proved=text, exact=True, reason=self.at(best).reason)
        return bracket

    def _values(self, found: Decision) -> dict[Variable, Poly]:
        return {x: found.point[atom_of(x)] for x in variables(*self._statements) if atom_of(x) in found.point}

    def _on_bounds(self, point: Point) -> Iterator[Point]:
        """With one variable, such as a sample size, at a bound that the unknown sets."""
        for x in point:
            others = {y: value for y, value in point.items() if y != x}
            with suppress(Intractable):
                facts = Facts.of(translate(substituted(each, others)) for each in self.reading.assumptions)
                moving = (bound.value for bound in facts.bounds(atom_of(x)) if bound.value.variables)
                yield from ({**others, x: _term(value)} for value in moving)

    def _tight_points(self, best: Term) -> Iterator[Point]:
        """Where the two sides are equal."""
        *assumptions, claim = (substituted(each, {self.unknown: best}) for each in self._statements)
        if isinstance(claim, Relation) and claim.comparison == ">=":
            with time_limit(self.seconds):
                found = entailment(assumptions, Relation(claim.left, ">", claim.right), Search())
            yield from [_terms(self._values(found))] if found.verdict is Verdict.REFUTED else []

    def _beyond(self, value: Term, strictly: bool) -> Statement:
        return relation(self.unknown, "<>"[self.way > 0] + "=" * (not strictly), value)

    def _fails(self, point: Point, *where: Statement) -> bool:
        """Whether the point is proved to meet the assumptions and break the claim, at each such value."""
        *assumptions, claim = (substituted(each, point) for each in self._statements)
        for convention in CONVENTIONS:
            claim = convention(claim)
        whole = [is_whole(value) for x, value in point.items() if x.integer]
        facts, search = [*self.range, *where], Search()
        with time_limit(self.seconds):
            if validity(facts, Junction("and", (*whole, *assumptions)), search).verdict is not Verdict.PROVED:
                return False
            return entailment(facts, opposite(claim), search).verdict is Verdict.PROVED

    def _candidates(self, good: Fraction, bad: Fraction, points: list[Point]) -> list[Poly]:
        """Closed forms in the bracket: a simple one, and those at which the claim is tight at one of the points."""
        low, high = sorted((good, bad))
        found: list[Poly] = []
        with suppress(Intractable, OutOfTime), time_limit(self.seconds), np.errstate(all="ignore"):
            closed = list(closed_forms(np.array([float(low), float(high)])))
            for point in points:
                tight = Facts.of(translate(substituted(each, point)) for each in (*self.range, self.reading.claim))
                closed += (bound.value for bound in tight.bounds(atom_of(self.unknown)) if not bound.value.variables)
            found = [each for each in closed if {constant_sign(each - low), constant_sign(-each + high)} <= {0, 1}]
        return found

    def _paths(self, values: Mapping[Variable, Poly], best: Term, bad: Fraction) -> Iterator[Point]:
        """Witnesses that tend to a limit, or to infinity, as the unknown tends to its best value."""
        share = call("mul", _minus(self.unknown, best), call("pow", _minus(bad, best), Fraction(-1)))
        for limit in _limits(values):
            for speed in (Fraction(1), Fraction(2)):
                near, far = (call("pow", share, power) for power in (speed, -speed))
                yield {
                    x: call("add", limit[x], call("mul", _minus(_term(value), limit[x]), near))
                    if abs(value.rational or 0) < _SIZES[2]
                    else call("mul", _term(value), far)
                    for x, value in values.items()
                }


def _terms(values: Mapping[Variable, Poly]) -> Point:
    return {x: _term(value) for x, value in values.items()}


def _minus(left: Term, right: Term) -> Term:
    return call("add", left, negative(right))


def _limits(values: Mapping[Variable, Poly]) -> Iterator[Point]:
    """The simple point that a witness is near."""
    room = Fraction(1, 20)
    if values and all(value.rational is not None for value in values.values()):
        near = {x: Fraction(value.rational or 0) for x, value in values.items()}
        yield {x: simplest(value - room, value + room) for x, value in near.items()}


def _term(value: Poly) -> Term:
    """Through its text, so that what is shown is what was decided."""
    if value.rational is not None:
        return Fraction(value.rational)
    equation = readings(f"{show(value)} == 0")[0].claim
    assert not isinstance(equation, Junction)
    return equation.left


def _text(value: Fraction) -> str:
    """A decimal where one will do."""
    places = next((n for n in range(ceil(log10(LADDER[-1])) + DIGITS + 1) if (value * 10**n).denominator == 1), None)
    if not places:
        return str(value)
    digits = f"{abs(int(value * 10**places)):0{places + 1}}"
    return f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:]}"
