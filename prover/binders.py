"""One spelling for terms that differ only in the names of bound indices, or in the order of sums."""

from functools import cache
from itertools import count, permutations

from sympy import Mul, default_sort_key

from pacproof.prover.building import rebuild, simplified
from pacproof.prover.terms import Binder, Index, Term, Total, substitute

# Every order of this many nested sums is tried.
MOST_EXCHANGED = 4

_fresh = count()


@cache
def canonical(part: Term) -> Term:
    """A term that is equal to this one. It serves only as a key."""
    if not isinstance(part, Binder):
        return rebuild(part, [canonical(arg) for arg in part.args])
    part = simplified(type(part), [canonical(part.body), part.index, part.upto])
    if not (isinstance(part, Total) and any(isinstance(factor, Total) for factor in Mul.make_args(part.body))):
        return _renamed(part)
    ranges: dict[Index, Term] = {}
    product = _opened(part, ranges)
    orders = []
    for order in permutations(ranges):
        nested = product
        for index in order:
            nested = _renamed(simplified(Total, [nested, index, ranges[index]]))
        orders.append(nested)
    return min(orders, key=default_sort_key)


def _opened(total: Term, ranges: dict[Index, Term]) -> Term:
    """The product under nested sums, whose indices go into `ranges`. No range depends on another's index."""
    index = Index(f" fresh {next(_fresh)}", total.index.size)
    ranges[index] = total.upto
    factors = []
    for factor in Mul.make_args(substitute(total.body, {total.index: index})):
        opens = isinstance(factor, Total) and factor.upto.free_symbols.isdisjoint(ranges)
        factors.append(_opened(factor, ranges) if opens and len(ranges) < MOST_EXCHANGED else factor)
    return Mul(*factors)


def _renamed(binder: Term) -> Term:
    """With its index named after the number of binders that are nested in it."""
    index = Index(f" {_height(binder)}", binder.index.size)
    return simplified(type(binder), [substitute(binder.body, {binder.index: index}), index, binder.upto])


def _height(part: Term) -> int:
    return isinstance(part, Binder) + max(map(_height, part.args), default=0)
