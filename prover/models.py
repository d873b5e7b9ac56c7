"""Small runs on which a lemma's hypotheses may all hold. Finding one shows that the lemma is not vacuous.

Each is a real run with no randomness: one in which nothing changes from index to index, or one a few indices long.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from sympy import Add, And, Eq, Integer, Or, S, ceiling

from pacproof.prover.terms import (
    Binder,
    Binomial,
    Index,
    Mean,
    Quantity,
    Term,
    Total,
    free_indices,
    parts,
    quantity,
    rebuild,
    substitute,
    unfold,
)  # fmt: skip

# Hypotheses that need a longer run than this to be met are reported as unknown.
LONGEST_RUN = 3
# An index whose size is a number is written out in full, up to this size.
LARGEST_FIXED_SIZE = 64


def candidate_runs(hypotheses: Sequence[Term], example: Mapping[Term, Term]) -> Iterator[list[Term]]:
    """The hypotheses about each such run, free of indices, sums and expectations.

    The example gives values to parameters, and to quantities, which keep them throughout.
    """
    statements = [unfold(hypothesis) for hypothesis in hypotheses]
    inside = [part for statement in statements for part in parts(statement)]
    statements = [_without_chance(statement, inside) for statement in statements]
    indices = sorted({part for part in inside if isinstance(part, Index)}, key=str)
    suggested = [Eq(key, value, evaluate=False) for key, value in example.items() if key in inside]
    steady = [_steady(statement, example) for statement in statements]
    if not any(statement.has(Index) for statement in steady):
        yield suggested + steady
    if indices and all(index.size <= LARGEST_FIXED_SIZE for index in indices if index.size.is_number):
        for length in range(1, LONGEST_RUN + 1):
            sizes = {index: index.size if index.size.is_number else Integer(length) for index in indices}
            lengths = [Eq(index.size, size) for index, size in sizes.items()]
            ends = {index.size: size for index, size in sizes.items()}
            run = [_written_out(each, sizes, ends) for s in statements for each in _instances(s, sizes)]
            # Otherwise w(j) and w(1) would get values of their own, though j may be 1.
            if all(arg.is_Integer for each in run for part in each.atoms(Quantity) for arg in part.args):
                yield suggested + lengths + run


def _without_chance(hypothesis: Term, everything: Sequence[Term]) -> Term:
    if isinstance(hypothesis, Binomial) and not hypothesis.has(Index):
        share, n, mean, _ = hypothesis.args
        unknown = isinstance(share, Quantity) and not share.args and share.known_at == S.Infinity
        if unknown and everything.count(share) == 1:  # nothing else speaks of it, so it can simply be binomial
            return _certain(And(_is_count(n), mean >= 0, mean <= 1))
    return _certain(hypothesis)


def _certain(statement: Term) -> Term:
    args = [_certain(arg) for arg in statement.args]
    if isinstance(statement, Mean):
        return args[0]
    if isinstance(statement, Binomial):
        share, n, mean, _ = args
        return And(_is_count(n), Eq(share, mean), Or(Eq(mean, 0), Eq(mean, 1)))
    return rebuild(statement, args)


def _is_count(n: Term) -> Term:
    return And(n >= 1, Eq(n, ceiling(n)))


def _steady(statement: Term, example: Mapping[Term, Term]) -> Term:
    if isinstance(statement, Quantity):
        declared: Term = type(statement)
        return example.get(declared, _one_value(declared)) if statement.args else statement
    if isinstance(statement, Binder):
        body = _steady(statement.body, example)
        if isinstance(statement, Total):
            return statement.upto * body
        return body if statement.upto == statement.index.size else Or(statement.upto < 1, body)
    return rebuild(statement, [_steady(arg, example) for arg in statement.args])


@cache
def _one_value(declared: Term) -> Term:
    return quantity(declared.__name__)


def _instances(statement: Term, sizes: dict[Index, Term]) -> Iterator[Term]:
    free = sorted(free_indices(statement), key=str)
    for values in product(*(range(1, sizes[index] + 1) for index in free)):
        yield substitute(statement, dict(zip(free, values, strict=True)))


def _written_out(statement: Term, sizes: dict[Index, Term], ends: dict[Term, Term]) -> Term:
    if isinstance(statement, Binder):
        values = range(1, int(statement.upto.xreplace(ends)) + 1)
        each = [_written_out(substitute(statement.body, {statement.index: value}), sizes, ends) for value in values]
        return Add(*each) if isinstance(statement, Total) else And(*each)
    if isinstance(statement, Quantity):
        return statement.xreplace(ends)
    return rebuild(statement, [_written_out(arg, sizes, ends) for arg in statement.args])
