"""The values that hypotheses allow a single quantity, and the range of a term that follows from those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from math import inf

import numpy as np
from sympy import Add, Eq, Ge, Gt, Le, Lt, Mul, Ne, Pow, S

from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.specs.timeline import Atom, atom_of, is_general
from pacproof.prover.building import AsWritten, Term
from pacproof.prover.functions import Abs, Max, Min, ceiling, exp, floor, log, sqrt
from pacproof.prover.terms import Ind, Index, Quantity, Total, free_indices

Range = tuple[float, float]

_RISING: dict[type, Callable[..., float]] = {
    exp: np.exp, log: lambda x: np.log(max(x, 0)), floor: np.floor, ceiling: np.ceil, Min: min, Max: max,
    Add: lambda *terms: sum(terms), AsWritten: float,
}  # fmt: skip


@dataclass
class Domain:
    """Each term is in the parameters alone."""

    lows: list[tuple[Term, bool]] = field(default_factory=list)  # each with whether it is strict
    highs: list[tuple[Term, bool]] = field(default_factory=list)
    values: list[Term] = field(default_factory=list)  # if there are only these
    whole: bool = False

    def ends(self, number: Callable[[Term], float]) -> Range:
        if self.values:
            return min(map(number, self.values)), max(map(number, self.values))
        lows, highs = ([number(bound) for bound, _ in bounds] for bounds in (self.lows, self.highs))
        return max(lows, default=-inf), min(highs, default=inf)


def domains_of(conjuncts: Iterable[Conjunct]) -> dict[Atom, Domain]:
    domains: dict[Atom, Domain] = {}
    for conjunct in conjuncts:
        if len(conjunct.premises) > conjunct.alternatives or not conjunct.claim.is_Relational:
            continue
        for claim in (conjunct.claim, conjunct.claim.reversed):
            side, bound = claim.args
            symmetric = isinstance(side, Abs) or (side.is_Pow and side.exp == 2)
            target = side.args[0] if symmetric else side
            if not is_general(target):
                continue
            domain = domains.setdefault(atom_of(target), Domain())
            domain.whole |= isinstance(claim, Eq) and bound in (floor(target), ceiling(target)) and not symmetric
            if _is_fixed(bound):
                bound = sqrt(bound) if side.is_Pow else bound
                _narrow(domain, claim, [bound, -bound] if symmetric else [bound], conjunct.premises, target)
    return domains


def _narrow(domain: Domain, claim: Term, bounds: list[Term], others: tuple[Term, ...], target: Term) -> None:
    """`others` are the negations of the claim's alternatives."""
    strict = isinstance(claim, Lt | Gt)
    if isinstance(claim, Eq):
        values = [each.rhs if each.lhs == target else each.lhs for each in others if isinstance(each, Ne)]
        if len(values) == len(others) and all(map(_is_fixed, values)) and all(target in each.args for each in others):
            domain.values = [*values, *bounds]
    elif isinstance(claim, Le | Lt) and not others:
        domain.highs.append((bounds[0], strict))
        domain.lows += [(bound, strict) for bound in bounds[1:]]
    elif isinstance(claim, Ge | Gt) and not others and not bounds[1:]:
        domain.lows.append((bounds[0], strict))


def _is_fixed(statement: Term) -> bool:
    return not statement.has(Quantity, Index)


def choices(index: Index) -> Domain:
    return Domain([(S.One, False)], [(index.size, False)], whole=True)


def range_of(
    statement: Term, domains: Mapping[Atom, Domain], known: Mapping[Atom, Term], number: Callable[[Term], float]
) -> Range:
    """By interval arithmetic. `known` are formulas for quantities, and `number` gives a parameter's value."""

    def of(part: Term) -> Range:
        if not part.has(Quantity) and not free_indices(part) and not isinstance(part, Ind):
            return number(part), number(part)
        if isinstance(part, Index):
            return 1, number(part.size)
        if isinstance(part, Ind):
            return 0, 1
        if isinstance(part, Quantity):
            low, high = domains.get(type(part), Domain()).ends(number)
            least, most = of(known[type(part)]) if type(part) in known else (-inf, inf)
            return max(low, least), min(high, most)
        if isinstance(part, Total):
            return _times(of(part.body), of(part.upto))
        ranges = [of(argument) for argument in part.args]
        if type(part) in _RISING:
            low, high = (_RISING[type(part)](*ends) for ends in zip(*ranges, strict=True))
            return low, high
        if isinstance(part, Mul):
            product: Range = (1, 1)
            for each in ranges:
                product = _times(product, each)
            return product
        if isinstance(part, Abs):
            return _absolute(ranges[0])
        return _power(*ranges) if isinstance(part, Pow) else (-inf, inf)

    low, high = of(statement)
    return (-inf if np.isnan(low) else float(low)), (inf if np.isnan(high) else float(high))


def _times(left: Range, right: Range) -> Range:
    products = [a * b if a and b else 0.0 for a in left for b in right]
    return min(products), max(products)


def _absolute(ends: Range) -> Range:
    return max(ends[0], -ends[1], 0), max(-ends[0], ends[1])


def _power(base: Range, degree: Range) -> Range:
    if degree[0] == degree[1] and degree[0] % 2 == 0:
        base = _absolute(base)
    if base[0] < 0:
        return -inf, inf
    powers = [float(np.float64(a) ** b) for a in base for b in degree]
    return min(powers), max(powers)
