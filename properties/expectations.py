"""Probabilities and expectations over a binomial variable, worked out from its exact law."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from sympy import Add, Eq, Mul

from pacproof.properties import extended_float as wide
from pacproof.properties.conjuncts import conjuncts_of
from pacproof.properties.evaluator import Evaluator, Table, Unbound
from pacproof.properties.extended_float import Array, Number
from pacproof.prover.building import rebuild
from pacproof.prover.terms import Binomial, ForAll, Mean, Quantity, Term, Total, free_indices, unfold

# Up to this many trials, every outcome is summed.
ALL_OUTCOMES = 5_000
# Above it, those within 12 standard deviations and 100 of the mean. By Bernstein's inequality the rest is below 1e-30.
DEVIATIONS, MARGIN = 12, 100


class Laws:
    """What some assumptions say: which variables are binomial, and which quantities are functions of those."""

    def __init__(self, assumptions: Iterable[Term]) -> None:
        claims = [clause.claim for each in assumptions for clause in conjuncts_of(each) if not clause.premises]
        self.binomials = {claim.given: claim for claim in claims if isinstance(claim, Binomial)}
        equations = (claim for claim in claims if isinstance(claim, Eq) and isinstance(claim.lhs, Quantity))
        self.formulas = tuple((each.lhs, unfold(each.rhs)) for each in equations if not each.has(Mean))

    def settle(self, mean: Term) -> bool:
        """Whether the expectation is over one binomial variable, with all else known."""
        law = self.binomials.get(mean.given)
        return law is not None and _written_out(mean, law, self.formulas) is not None


def is_possible(share: Array, trials: Array, mean: Array, tolerance: float) -> Array:
    """Whether that many trials of that chance can give the share."""
    count = np.round(share * trials)
    whole = abs(share * trials - count) <= tolerance * np.maximum(1, count)
    allowed = (count >= np.where(mean == 1, trials, 0)) & (count <= np.where(mean == 0, 0, trials))
    return whole & allowed & (abs(mean - 0.5) <= 0.5) & (trials >= 1)


class ExactEvaluator(Evaluator):
    """An evaluator in which an expectation has a value, if a law settles it."""

    def __init__(self, evaluator: Evaluator, laws: Laws, ranges: Mapping[Any, range] | None = None) -> None:
        super().__init__(evaluator.indices, evaluator.bindings, ranges or evaluator.ranges, evaluator.tolerance)
        self.laws = laws
        self._outcomes: dict[Term, tuple[Evaluator, Number]] = {}

    def evaluate(self, term: Term) -> Number:
        if not isinstance(term, Mean):
            return super().evaluate(term)
        if not self.laws.settle(term):
            raise Unbound(f"{term} is a matter of chance, and no Binomial hypothesis settles it")
        law = self.laws.binomials[term.given]
        return self._mean(_written_out(term, law, self.laws.formulas), law)

    def _mean(self, body: Term, law: Term) -> Number:
        share = law.args[0]
        if not body.has(share):
            return self.value(body)
        if isinstance(body, Total):
            return self.over(body, self._mean(body.body, law))
        if isinstance(body, Add | Mul) and (known := body.func(*(a for a in body.args if not a.has(share)))) not in (
            0,
            1,
        ):
            rest = self._mean(body.func(*(arg for arg in body.args if arg.has(share))), law)
            own = self.value(known)
            return wide.times(own, rest) if body.is_Mul else wide.combined(np.add, own, rest)
        if any(binder.index in free_indices(share) for binder in body.atoms(Total, ForAll)):
            raise Unbound(f"the mean of {body} needs the joint law of {share}")
        outcomes, chances = self._spread(law)
        mantissa, exponent = wide.levelled(wide.times(outcomes.value(body), chances), -1)
        return wide.ExtendedFloat(mantissa.sum(-1, keepdims=True), exponent)

    def _spread(self, law: Term) -> tuple[Evaluator, Number]:
        """An evaluator in which the variable runs over its outcomes along the last axis, and the chance of each."""
        if law not in self._outcomes:
            from scipy.stats import binom  # takes 0.4 s to import

            share, trials, mean = law.args[:3]
            n, p = int(self.value(trials)), np.array(wide.narrowed(self.value(mean)), ndmin=len(self.indices) + 1)
            reach = n if n <= ALL_OUTCOMES else int(DEVIATIONS * np.sqrt(n * (p * (1 - p)).max())) + MARGIN
            width = min(2 * reach, n)
            counts = np.clip(np.round(n * p) - reach, 0, n - width) + np.arange(width + 1)
            bindings = {**self.bindings, share: counts / n, type(share): Table(counts, (), sample_size=n)}
            if not isinstance(share, Quantity):
                del bindings[type(share)]
            self._outcomes[law] = (
                Evaluator(self.indices, bindings, self.ranges, self.tolerance),
                binom.pmf(counts, n, p),
            )
        return self._outcomes[law]


@lru_cache(maxsize=1024)
def _written_out(mean: Term, law: Term, formulas: tuple[tuple[Term, Term], ...]) -> Term | None:
    """The body in terms of the law's variable and what is known at the time, or None if it depends on more."""
    share, definitions = law.args[0], dict(formulas)

    def unknown(part: Term) -> bool:
        return isinstance(part, Quantity) and part != share and not (mean.given - part.known_at).is_nonnegative

    def expanded(part: Term, seen: frozenset[Term]) -> Term:
        if unknown(part) and part in definitions and part not in seen:
            return expanded(definitions[part], seen | {part})
        return rebuild(part, [expanded(arg, seen) for arg in part.args])

    body = expanded(unfold(mean.body), frozenset())
    return None if any(map(unknown, body.atoms(Quantity))) else body
