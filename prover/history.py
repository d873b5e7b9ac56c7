"""What is known when. Every answer errs towards "not yet known"."""

from functools import cache

from sympy import S

from pacproof.prover.terms import Binder, Defined, Index, Law, Mean, Quantity, Term, unfold


@cache
def no_later(first: Term, second: Term) -> bool:
    """Whether first ≤ second for all values of the indices. Times are linear in indices and signed symbols."""
    if S.Infinity in (first, second):
        return bool(second == S.Infinity)
    gap, sizes = unfold(second - first).expand(), set()
    for index in gap.atoms(Index):
        slope = gap.coeff(index)
        if not slope.is_Rational:
            return False
        gap = (gap + slope * ((1 if slope > 0 else index.size) - index)).expand()
        sizes.add(index.size)
    for symbol in gap.free_symbols:
        is_count = symbol in sizes or (symbol.is_integer and symbol.is_positive)
        slope = gap.coeff(symbol)
        if (is_count or symbol.is_nonnegative) and slope.is_Rational and slope > 0:
            gap += slope * ((1 if is_count else 0) - symbol)
    return bool(gap.is_Rational and gap >= 0)


@cache
def known_by(statement: Term, time: Term) -> bool:
    return all(no_later(moment, time) for moment in _moments(statement))


@cache
def _moments(statement: Term) -> frozenset[Term]:
    """Times such that the statement is known once all have passed."""
    if isinstance(statement, Defined):
        return _moments(statement.unfold())
    if isinstance(statement, Mean | Law):
        return frozenset(statement.times)
    if isinstance(statement, Binder):
        return frozenset(_latest(moment, statement) for moment in _moments(statement.body))
    own = {statement.known_at} if isinstance(statement, Quantity) else set()
    return frozenset(own).union(*map(_moments, statement.args))


def _latest(moment: Term, binder: Binder) -> Term:
    slope = moment.expand().coeff(binder.index)
    rises = slope.is_Rational and slope >= 0 and not (moment - slope * binder.index).expand().has(binder.index)
    return moment.xreplace({binder.index: binder.upto}) if rises else S.Infinity


def is_fixed(statement: Term) -> bool:
    """Whether the statement depends on parameters and indices alone."""
    return not _moments(statement)
