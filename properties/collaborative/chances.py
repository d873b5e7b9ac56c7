"""Statements about probabilities, held to runs with a false-alarm rate that is proved, not estimated.

Each says that some X ≥ 0 has mean at most b, given the past. A bettor who stakes a share θ of their wealth on X/b
cannot then expect to gain, so by Ville's inequality their wealth ever reaches 1/level with probability at most `level`,
whatever the instances, and however many rounds there are.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache

import numpy as np

from pacproof.impl.rounds import Floats
from pacproof.properties import extended_float as wide
from pacproof.properties.collaborative.statements import assumptions_of, probabilistic, statements_of
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.evaluator import Evaluator, Unbound
from pacproof.properties.expectations import ExactEvaluator, Laws
from pacproof.properties.observations import FALSE_ALARM, Observation, Violation
from pacproof.properties.streaming import Observations
from pacproof.prover.functions import exp, log, sqrt
from pacproof.prover.terms import Binomial, Mean
from pacproof.spec.setting import i, r

# The shares of wealth that are staked, each from its own equal purse: high for gross faults, low for slight ones.
STAKES = np.array([0.9, 0.2, 0.02])
EXACT = " (exact law)"


@dataclass(frozen=True)
class Bet:
    """The evidence against one clause. Bets on independent runs add."""

    cases: int = 0
    held: int = 0
    observed: float = 0.0  # the sum of X/b where the premise held
    log_wealth: Floats = field(default_factory=lambda: np.zeros(len(STAKES)))

    def __add__(self, other: Bet) -> Bet:
        return Bet(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def finding(self, name: str, claim: str, level: float) -> Observation:
        ratio = self.observed / self.held if self.held else None
        evidence = float(np.logaddexp.reduce(self.log_wealth) - np.log(len(STAKES)))
        violation = None
        if not evidence < -np.log(level):
            chance = f"chance gives that with probability below 1e-{min(evidence / np.log(10), 999):.0f}"
            violation = Violation(claim, f"{ratio:.4g} times the bound in {self.held:,} cases ({chance})", "≤ 1", {})
        return Observation(name, self.cases, self.held, ratio, violation)


Bets = dict[tuple[str, str], Bet]  # by the statement's name and the claim


class Chances:
    """Gathers the evidence of one run. With `every_round` off, only from what is said about the run as a whole."""

    def __init__(self, algorithm: str, without: frozenset[str] = frozenset(), *, every_round: bool = True) -> None:
        self.laws = _laws_of(algorithm)
        stated = probabilistic(statements_of(algorithm, without))
        self.claims = {
            (name + aspect, label): part
            for name, clauses in stated.items()
            for clause in clauses
            for aspect, label, part in _bounds_on_means(clause)
            if every_round or r not in part.free
        }
        self.bets: Bets = dict.fromkeys(self.claims, Bet())
        settled = {name: [c for c in clauses if self._settled(c)] for name, clauses in stated.items() if every_round}
        self.exact = Observations({name + EXACT: clauses for name, clauses in settled.items() if clauses})
        self._pooled: dict[tuple[str, str], tuple[float, int]] = {}

    def _settled(self, clause: Conjunct) -> bool:
        return bool(clause.means) and all(map(self.laws.settle, clause.means))

    @property
    def clauses(self) -> Iterable[Conjunct]:
        return self.claims.values()

    @property
    def unlucky(self) -> list[str]:
        """The statements about a whole run whose unlikely event came to pass."""
        whole = (key for key, clause in self.claims.items() if r not in clause.free)
        return [name for name, claim in whole if self.bets[name, claim].observed > 0]

    def feed(self, evaluator: Evaluator) -> None:
        exactly = cache(lambda round_: ExactEvaluator(evaluator, self.laws, {r: range(round_, round_ + 1)}))
        for clause in self.exact.found:  # a sum over outcomes is dear: take the first and the last round that apply
            rows = np.flatnonzero(np.broadcast_to(clause.applies(evaluator), evaluator.shape({r, i})).any(axis=(1, 2)))
            for row in sorted({*rows[:1], *rows[-1:]}) or [0]:
                self.exact.judge(exactly(evaluator.span(r)[row]), [clause])
        for key, clause in self.claims.items():
            if r in clause.free:
                self._stake(key, evaluator)

    def finish(self, evaluator: Evaluator | None) -> None:
        for key, clause in self.claims.items():
            if evaluator and r not in clause.free:
                self._stake(key, evaluator)
        for key, (total, count) in self._pooled.items():
            self.bets[key] += Bet(log_wealth=_gain(np.array([total / count])))

    def _stake(self, key: tuple[str, str], evaluator: Evaluator) -> None:
        clause = self.claims[key]
        if not clause.sides or not isinstance(clause.sides[0], Mean):
            raise Unbound(f"{clause.claim} is not an upper bound on a mean")
        (mean, bound), shape = clause.sides, evaluator.shape(clause.free)
        value, largest, _ = wide.aligned(evaluator.value(mean.body), evaluator.value(bound))
        applies = np.broadcast_to(clause.applies(evaluator), shape)
        ratios = np.where(applies, np.where(value == 0, 0, value / largest), 1)  # without the premise, no stake
        held = int(np.count_nonzero(applies))
        bet = Bet(ratios.size, held, float(ratios.sum()) - (ratios.size - held))
        if mean.given.has(r):  # the players of one round need not be independent, so they share one stake
            bet += Bet(log_wealth=_gain(ratios.mean(axis=(1, 2))))
        else:  # nor need the rounds of one run, when the statement is not given the past
            total, count = self._pooled.get(key, (0.0, 0))
            self._pooled[key] = total + float(ratios.sum()), count + ratios.size
        self.bets[key] += bet


@cache
def _laws_of(algorithm: str) -> Laws:
    return Laws(each.statement for each in assumptions_of(algorithm))


def _gain(ratios: Floats) -> Floats:
    gain: Floats = np.log1p(np.outer(STAKES, ratios - 1)).sum(axis=1)
    return gain


@lru_cache(maxsize=1024)
def _bounds_on_means(clause: Conjunct) -> list[tuple[str, str, Conjunct]]:
    """The clause itself or, for a binomial law, what it implies for the moment generating function."""
    if not isinstance(clause.claim, Binomial):
        return [("", str(clause.claim), clause)]
    share, n, p, given = clause.claim.args
    unit = 1 / sqrt(n * p * (1 - p) + 1)
    high, low = (exp(n * (tilt * share - log(1 + p * (exp(tilt) - 1)))) for tilt in (unit, -unit))
    moments = {"not too high": high, "not too low": low, "not too spread": (high + low) / 2}
    return [
        (f": {aspect}", f"the moments of {clause.claim}", Conjunct(clause.premises, Mean(moment, given) <= 1))
        for aspect, moment in moments.items()
    ]


def pooled(runs: Iterable[Mapping[tuple[str, str], Bet]]) -> Bets:
    total: Bets = {}
    for bets in runs:
        for key, bet in bets.items():
            total[key] = total.get(key, Bet()) + bet
    return total


def verdicts(bets: Bets, budget: float = FALSE_ALARM) -> list[Observation]:
    """One finding for each claim. They share the budget equally."""
    return [bet.finding(name, claim, budget / len(bets)) for (name, claim), bet in bets.items()]
