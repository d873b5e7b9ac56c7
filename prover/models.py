"""Small runs on which some statements may all hold. Each is a real run, on a finite probability space.

Finding one shows that a lemma's hypotheses can be met, or that a claim is false and not merely unproved.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from sympy import Add, And, Eq, Ge, Gt, Implies, Integer, Le, Mul, Or, Rational, S

from pacproof.prover.building import Term, rebuild, simplified
from pacproof.prover.functions import ceiling
from pacproof.prover.history import known_by
from pacproof.prover.terms import (
    Binder,
    Binomial,
    ForAll,
    Independent,
    Index,
    Law,
    Mean,
    Quantity,
    Total,
    free_indices,
    parts,
    quantity,
    substitute,
    unfold,
)

# Hypotheses that need a longer run than this to be met are reported as unknown.
LONGEST_RUN = 3
# An index whose size is a number is written out in full, up to this size.
LARGEST_FIXED_SIZE = 64
# The sides of the die that is thrown after each time, and the most outcomes of a run.
SIDES, MOST_OUTCOMES = (2, 3, 4), 8

Outcome = tuple[int, ...]


class _Run(NamedTuple):
    always: list[Term]
    sometimes: Term
    ends: dict[Term, Term]  # the values of the indices' sizes


def certain_runs(
    always: Sequence[Term], example: Mapping[Term, Term], sometimes: Term = S.true
) -> Iterator[list[Term]]:
    """For each run without chance, formulas free of indices, sums and expectations.

    They say that each of `always` holds throughout, and `sometimes` at some indices. The example gives values to
    parameters, and to quantities, which keep them throughout.
    """
    for run in _without_indices(always, example, sometimes, steady=True):
        yield _Space(run, (), 1, fair=True).formulas()


def random_runs(always: Sequence[Term], example: Mapping[Term, Term], sometimes: Term = S.true) -> Iterator[list[Term]]:
    """Likewise for runs with a few outcomes, on each of which `always` holds, and on one `sometimes`."""
    for run in _without_indices(always, example, sometimes, steady=False):
        times = {at for each in (*run.always, run.sometimes) for part in each.atoms(Mean, Law) for at in part.times}
        if times and all(time.is_Rational for time in times):
            for fair, sides in product((True, False), SIDES):
                if sides ** len(times) <= MOST_OUTCOMES:
                    yield _Space(run, sorted(times), sides, fair).formulas()


def _without_indices(
    always: Sequence[Term], example: Mapping[Term, Term], sometimes: Term, *, steady: bool
) -> Iterator[_Run]:
    """With `steady`, first the run in which nothing changes from index to index; then runs a few indices long."""
    *statements, exception = map(unfold, (*always, sometimes))
    if not all(map(_only_asserts_laws, (*statements, exception))):
        return
    inside = [part for statement in (*statements, exception) for part in parts(statement)]
    statements = [_if_unconstrained(statement, inside) for statement in statements]
    indices = sorted({part for part in inside if isinstance(part, Index)}, key=str)
    suggested = [Eq(key, value, evaluate=False) for key, value in example.items() if key in inside]
    if steady:
        *unchanging, once = (_steady(statement, example) for statement in (*statements, exception))
        # A time has no bearing on a run without chance.
        if not any(_without_times(statement).has(Index) for statement in (*unchanging, once)):
            yield _Run(suggested + unchanging, once, {})
    times = [part.given if isinstance(part, Mean | Law) else getattr(part, "known", S.Zero) for part in inside]
    timed = [] if steady else [time for time in dict.fromkeys(times) if time.free_symbols and not time.has(Index)]
    for length in range(1, LONGEST_RUN + 1) if indices or timed else () if steady else (1,):
        ends = _ends([*(index.size for index in indices), *timed], length)
        ends |= {size: example[size] for size in ends if example.get(size) in range(1, LONGEST_RUN + 1)}
        sizes = {index: substitute(index.size, ends) for index in indices}
        if all(size.is_Integer and 1 <= size <= LARGEST_FIXED_SIZE for size in sizes.values()):
            run = [_written_out(each, ends) for statement in statements for each in _instances(statement, sizes)]
            once = Or(*(_written_out(each, ends) for each in _instances(exception, sizes)))
            # Otherwise w(j) and w(1) would get values of their own, though j may be 1.
            entries = (arg for each in (*run, once) for part in each.atoms(Quantity) for arg in part.args)
            if all(arg.is_Integer for arg in entries) and not any(each.has(Binder) for each in (*run, once)):
                lengths = [Eq(size, value, evaluate=False) for size, value in ends.items()]
                yield _Run([*suggested, *lengths, *run], once, ends)


def _ends(sizes: Sequence[Term], length: int) -> dict[Term, Term]:
    """Values that make each size or time small: for the integers in it or, if it has other symbols, for all of it."""
    ends: dict[Term, Term] = {}
    for size in (size for size in sizes if not size.is_Integer):
        whole = size.free_symbols and all(symbol.is_integer for symbol in size.free_symbols)
        ends |= dict.fromkeys(sorted(size.free_symbols, key=str) if whole else [size], Integer(length))
    return ends


def _only_asserts_laws(statement: Term) -> bool:
    """A small run can show that a law holds, but not that it fails."""
    if isinstance(statement, Implies):
        return not statement.args[0].has(Law) and _only_asserts_laws(statement.args[1])
    if isinstance(statement, And | Or | ForAll):
        return all(map(_only_asserts_laws, statement.args))
    return not any(arg.has(Law) for arg in statement.args)


def _if_unconstrained(hypothesis: Term, everything: Sequence[Term]) -> Term:
    """A variable of which nothing else speaks can simply be binomial."""
    if isinstance(hypothesis, Binomial) and not hypothesis.has(Index):
        share, n, mean, given = hypothesis.args
        unknown = isinstance(share, Quantity) and not share.args and share.known_at == S.Infinity
        if (
            unknown
            and given.is_finite
            and everything.count(share) == 1
            and known_by(n, given)
            and known_by(mean, given)
        ):
            return And(_is_count(n), Ge(mean, 0, evaluate=False), Le(mean, 1, evaluate=False))
    return hypothesis


def _equal(left: Term, right: Term) -> Term:
    return Eq(left, right, evaluate=False)


def _is_count(n: Term) -> Term:
    return And(Ge(n, 1, evaluate=False), _equal(n, ceiling(n)))


def _is_bit(value: Term) -> Term:
    return Or(_equal(value, 0), _equal(value, 1))


def _steady(statement: Term, example: Mapping[Term, Term]) -> Term:
    if isinstance(statement, Quantity):
        declared: Term = type(statement)
        value = example.get(declared, _one_value(declared)) if statement.args else statement
        return _one_value(declared) if statement.is_integer and not value.is_integer else value
    if isinstance(statement, Binder):
        body = _steady(statement.body, example)
        if isinstance(statement, Total):
            return statement.upto * body
        return body if statement.upto == statement.index.size else Or(statement.upto < 1, body)
    return rebuild(statement, [_steady(arg, example) for arg in statement.args])


def _without_times(statement: Term) -> Term:
    args = [_without_times(arg) for arg in statement.args]
    return rebuild(statement, [*args[:-1], S.Zero] if isinstance(statement, Mean | Law) else args)


@cache
def _one_value(declared: Term) -> Term:
    return quantity(declared.__name__, integer=declared.is_integer is True)


def _instances(statement: Term, sizes: dict[Index, Term]) -> Iterator[Term]:
    free = sorted(free_indices(statement), key=str)
    for values in product(*(range(1, sizes[index] + 1) for index in free)):
        yield substitute(statement, dict(zip(free, values, strict=True)))


def _written_out(statement: Term, ends: dict[Term, Term]) -> Term:
    if statement in ends:
        return ends[statement]
    if isinstance(statement, Binder) and (upto := _written_out(statement.upto, ends)).is_Integer:
        each = [_written_out(substitute(statement.body, {statement.index: n}), ends) for n in range(1, upto + 1)]
        return Add(*each) if isinstance(statement, Total) else And(*each)
    return rebuild(statement, [_written_out(arg, ends) for arg in statement.args])


class _Space:
    """Just after each of `times` a die is thrown. A quantity depends on the throws before it is known."""

    def __init__(self, run: _Run, times: Sequence[Term], sides: int, fair: bool) -> None:
        self.run, self.times, self.sides, self.fair = run, times, range(1, sides + 1), fair
        self.outcomes = list(product(self.sides, repeat=len(times)))

    def formulas(self) -> list[Term]:
        always, sometimes, _ = self.run
        formulas = [self._at(statement, outcome) for statement in always for outcome in self.outcomes]
        pasts = dict.fromkeys(each[:throws] for each in self.outcomes for throws in range(len(self.times)))
        for chances in ([self._chance((*past, side)) for side in self.sides] for past in pasts if not self.fair):
            formulas += [*(Gt(chance, 0) for chance in chances), _equal(Add(*chances), 1)]
        return [*dict.fromkeys(formulas), Or(*(self._at(sometimes, outcome) for outcome in self.outcomes))]

    def _chance(self, throws: Outcome) -> Term:
        """Of the last throw, given those before it."""
        return Rational(1, len(self.sides)) if self.fair else _unknown("chance", throws)

    def _throws_by(self, time: Term) -> int:
        """If the time is not a number, a quantity that depends on no throw is known by then all the same."""
        return sum(1 for each in self.times if time == S.Infinity or (time.is_Rational and each < time))

    def _futures(self, outcome: Outcome, time: Term) -> list[tuple[Term, Outcome]]:
        """The outcomes that are still possible at a time, each with its chance."""
        past = self._throws_by(time)
        possible = (each for each in self.outcomes if each[:past] == outcome[:past])
        return [(Mul(*(self._chance(each[: n + 1]) for n in range(past, len(each)))), each) for each in possible]

    def _mean(self, body: Term, outcome: Outcome, time: Term) -> Term:
        return Add(*(chance * self._at(body, future) for chance, future in self._futures(outcome, time)))

    def _at(self, statement: Term, outcome: Outcome) -> Term:
        if isinstance(statement, Quantity):
            past = outcome[: self._throws_by(substitute(statement.known_at, self.run.ends))]
            return _unknown(statement, past) if past else statement
        if isinstance(statement, Mean):
            return self._mean(statement.body, outcome, statement.given)
        if isinstance(statement, Law):
            futures = self._futures(outcome, min(statement.times, key=self._throws_by))
            return And(*(self._law(statement, future, outcome) for _, future in futures))
        return (
            simplified(statement.func, [self._at(arg, outcome) for arg in statement.args])
            if statement.args
            else statement
        )

    def _law(self, law: Term, outcome: Outcome, any_other: Outcome) -> Term:
        """What is enough for the law to hold, if it is so on each outcome that the history allows."""
        if isinstance(law, Independent):  # the dice are fair, and it ignores those thrown between the two times
            first, last = sorted(map(self._throws_by, law.times))
            other = (*outcome[:first], *[1] * (last - first), *outcome[last:])
            same = _equal(self._at(law.args[0], outcome), self._at(law.args[0], other))
            return same if self.fair or first == last else S.false
        here, there = ([self._at(arg, each) for arg in law.args[:-1]] for each in (outcome, any_other))
        if isinstance(law, Binomial):  # one trial, or trials that are certain
            share, n, mean = here
            fixed = (_equal(n, there[1]), _equal(mean, self._mean(law.args[0], outcome, law.given)))
            return And(*fixed, _is_count(n), _is_bit(share), Or(_equal(n, 1), _equal(share, mean)))
        error, sample_error, m, d = here  # a class of two classifiers, one always right and one always wrong
        fixed = (_equal(m, there[2]), _equal(d, there[3]))
        return And(*fixed, _is_count(m), Ge(d, 1, evaluate=False), _is_bit(error), _equal(error, sample_error))


@cache
def _unknown(what: Term, throws: Outcome) -> Term:
    whole = isinstance(what, Quantity) and bool(what.is_integer)
    return quantity(f"{what} in outcome {'.'.join(map(str, throws))}", integer=whole)
