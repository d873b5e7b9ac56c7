"""Notation. Each function returns an ordinary term, which needs no rule of its own and which reports show in full."""

from sympy import Add, Mul, Pow, S

from pacproof.errors import InputError
from pacproof.prover.building import Term, build, event, real
from pacproof.prover.functions import Max, exp, log, sqrt
from pacproof.prover.inert import And, Eq, Ge, Le, Not
from pacproof.prover.terms import ForAll, Ind, Index, Mean, Pr, Total, free_indices


def _times(*factors: Term) -> Term:
    """Python's * would let SymPy cancel a part that may be undefined."""
    return build(Mul, list(map(real, factors)))


def _apart(value: Term, index: Index) -> Term:
    if index in free_indices(value := real(value)):
        raise InputError(f"{value} varies with {index}, which is run over here: use a second Index for one of them")
    return value


def Exists(happens: Term, index: Index, upto: Term = None) -> Term:
    """The event that it happens at some value of the index."""
    return Not(ForAll(Not(event(happens)), index, upto))


def Product(factor: Term, index: Index, upto: Term = None) -> Term:
    """The product of positive factors over an index."""
    return exp(Total(log(factor), index, upto))


def Entry(body: Term, index: Index, chosen: Term) -> Term:
    """The body where the index is `chosen`, which may be random. It is 0 if that is no value of the index."""
    return Total(_times(Ind(Eq(_apart(chosen, index), index)), body), index)


def IsMax(value: Term, body: Term, index: Index) -> Term:
    """The event that `value` is the greatest that the body takes over the index."""
    return And(ForAll(Le(body, _apart(value, index)), index), Exists(Ge(body, value), index))


def IsMin(value: Term, body: Term, index: Index) -> Term:
    """The event that `value` is the least that the body takes over the index."""
    return And(ForAll(Ge(body, _apart(value, index)), index), Exists(Le(body, value), index))


def IsArgMax(chosen: Term, body: Term, index: Index) -> Term:
    """The event that `chosen` is a value of the index at which the body is greatest."""
    return And(Exists(Eq(chosen, index), index), ForAll(Le(body, Entry(body, index, chosen)), index))


def Drawn(chosen: Term, chance: Term, index: Index, given: Term = 0) -> Term:
    """Given what is known at a time, `chosen` takes each value of the index with this chance."""
    return Eq(Pr(Eq(_apart(chosen, index), index), given), chance)


def Variance(variable: Term, given: Term = 0) -> Term:
    """The variance, given all that is known at a time."""
    deviation = build(Add, [real(variable), -Mean(variable, given)])
    return Mean(_times(deviation, deviation), given)


def Dot(first: Term, second: Term, index: Index) -> Term:
    """The inner product of two vectors, each given by its entry at the index."""
    return Total(_times(first, second), index)


def Norm(entry: Term, index: Index) -> Term:
    """The Euclidean length of a vector."""
    return sqrt(Dot(entry, entry, index))


def Projection(entry: Term, index: Index, radius: Term) -> Term:
    """The entry, at the index, of the vector's Euclidean projection onto the ball of this radius round 0."""
    return _times(entry, _apart(radius, index), build(Pow, [Max(radius, Norm(entry, index)), S.NegativeOne]))
