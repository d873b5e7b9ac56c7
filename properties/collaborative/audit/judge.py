"""Hold a stream of rounds to the spec: the sizes, and the weights behind each S. Live runs and traces share it."""

from math import isnan, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.rounds import Floats
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.demands import Demands
from pacproof.properties.collaborative.audit.evidence import RoundView, ScriptedEvidence
from pacproof.properties.collaborative.audit.statistical_tests import MIXTURE_THRESHOLD, kl_evidence, power

# Rounding that is no departure: shares handed over as float32 or to six places, and errors held as float32.
SHARE_TOLERANCE = 2e-6
STEP_TOLERANCE = 2e-7
# An error this near the threshold is a tie. The proofs hold whichever way a tie goes.
TIE = 1e-12
# A first mismatch after weights were this far apart is put down to their range, and not to the rule.
LOPSIDED = log(2**20)
# Rounds on each side of a departure, and players, that a finding shows.
SHOWN_ROUNDS, SHOWN_PLAYERS = 2, 6
# Rounds times players that are judged at one time.
BLOCK_CELLS = 2**13


class Observed(NamedTuple):
    """Consecutive rounds, one a row, as seen from outside. NaN stands for what was not seen."""

    shares: Floats  # each player's share in S
    counted: NDArray[np.bool_]  # whether that is a count of examples, and not a weight
    training_size: Floats
    training_error: Floats
    test_sizes: Floats
    least_error: Floats  # err_T lies between these two, which differ if the calls can be read in several ways
    most_error: Floats


class Judge:
    def __init__(self, demands: Demands, evidence: ScriptedEvidence) -> None:
        self.demands, self.evidence = demands, evidence
        self.block = max(2 * SHOWN_ROUNDS, BLOCK_CELLS // demands.k)
        self._judged = 0
        self._recent: Observed | None = None  # the last few rounds, so that a block has a past
        self._logs = np.zeros(demands.k)  # ln w_i before the first of them ...
        self._doubt = np.zeros(demands.k)  # ... give or take this
        self._spread = 0.0
        self._following = True  # past a mismatch, or a test that was not seen, the weights are unknown

    def feed(self, rounds: Observed) -> None:
        first = self._judged + 1
        self._judged += len(rounds.shares)
        self._sizes(rounds, first)
        if self._recent:
            first -= len(self._recent.shares)
            rounds = Observed._make(map(np.concatenate, zip(self._recent, rounds, strict=True)))
        self._recent = Observed._make(column[-SHOWN_ROUNDS:] for column in rounds)
        if self._following:
            self._weights(rounds, first)

    def count_rounds(self) -> None:
        """Once the run has ended."""
        self.evidence.reach(clauses.ROUNDS)
        if self._judged < self.demands.rounds:
            required = f"at least {self.demands.rounds:,}"
            self.evidence.depart(clauses.ROUNDS, "the number of rounds", f"{self._judged:,}", required)

    def _sizes(self, rounds: Observed, first: int) -> None:
        demands, evidence, schedule = self.demands, self.evidence, self.demands.schedule
        evidence.reach(clauses.TRAINING_SIZE)
        for row in np.flatnonzero(rounds.training_size < demands.training_size)[:1].tolist():
            size, required = f"{rounds.training_size[row]:,.0f}", f"at least {schedule.training_samples:,}"
            evidence.depart(clauses.TRAINING_SIZE, "the size of S", size, required, first + row)
        if not np.isnan(rounds.test_sizes).all():
            evidence.reach(clauses.TEST_SIZE)
        for row, player in np.argwhere(rounds.test_sizes < demands.test_size)[:1].tolist():
            size, required = f"{rounds.test_sizes[row, player]:,.0f}", f"at least {schedule.test_samples:,}"
            evidence.depart(clauses.TEST_SIZE, f"the size of player {player}'s test", size, required, first + row)

    def _weights(self, rounds: Observed, first: int) -> None:
        low, high = (
            self.demands.growth(errors, rounds.training_error[:, None])
            for errors in (rounds.least_error * (1 - TIE), rounds.most_error * (1 + TIE))
        )
        growth, doubt = (low + high) / 2, abs(high - low) / 2 + STEP_TOLERANCE * abs(high)
        logs, doubts = _before_each(self._logs, growth), _before_each(self._doubt, doubt)
        kept = max(0, len(logs) - SHOWN_ROUNDS)
        self._logs, self._doubt = logs[kept], doubts[kept]

        unseen = np.flatnonzero(np.isnan(rounds.least_error).any(axis=1) | np.isnan(rounds.training_error))
        known = int(unseen[0]) + 1 if len(unseen) else len(logs)
        required = _shares(logs)
        wrong = self._mismatches(rounds, required, doubts)
        # Doubt builds up over ties, so each round is also held to the one before it, where both show their weights.
        shown = ~(rounds.counted[1:] | rounds.counted[:-1])[:, None]
        grown = rounds.shares[:-1] * np.exp(growth[:-1])
        stepped = grown / grown.sum(axis=1, keepdims=True)
        margin = 4 * np.exp(abs(growth).max()) * _tolerance(stepped)
        local = shown & (abs(rounds.shares[1:] - _nearest(rounds.shares[1:], stepped, doubt[:-1])) > margin)
        required[1:] = np.where((local & ~wrong[1:]).any(axis=1, keepdims=True), stepped, required[1:])
        wrong[1:] |= local

        bad = np.flatnonzero(wrong[:known].any(axis=1))
        sound = int(bad[0]) if len(bad) else known
        self._follow(np.ptp(logs[:sound], axis=1), first)
        self._following = not len(bad) and not len(unseen)
        if len(bad):
            self._report(rounds, first, sound, required, wrong[sound], np.expm1(growth))

    def _mismatches(self, rounds: Observed, required: Floats, doubts: Floats) -> NDArray[np.bool_]:
        nearest = _nearest(rounds.shares, required, doubts)
        gap = rounds.shares - nearest
        wrong: NDArray[np.bool_] = abs(gap) > _tolerance(required)
        if rounds.counted.any():
            size = np.maximum(rounds.training_size[:, None], 1)
            # Sharing S out in whole examples moves a count by less than k.
            excess = np.maximum(abs(gap) - self.demands.k / size - _tolerance(required), 0)
            unlikely = kl_evidence(nearest + np.sign(gap) * excess, np.clip(nearest, 1e-300, 1 - 1e-16), size)
            wrong &= ~rounds.counted[:, None] | (unlikely > MIXTURE_THRESHOLD)
            if rounds.counted.all():
                largest = float(size.max())
                self.evidence.mixture_power = min(1.0, power(largest, MIXTURE_THRESHOLD) + self.demands.k / largest)
        return wrong

    def _follow(self, spreads: Floats, first: int) -> None:
        """Note how far the weights have been followed."""
        if first + len(spreads) > 1:
            self.evidence.reach(clauses.START)
        if first + len(spreads) > 2:
            self.evidence.reach(clauses.UPDATE)
        widest = np.maximum.accumulate(np.append(self._spread, spreads))
        self._spread = float(widest[-1])
        self.evidence.depth = float(widest[1:][spreads < 1].max(initial=self.evidence.depth))
        if self._spread > LOPSIDED:
            self.evidence.reach(clauses.WEIGHT_RANGE)

    def _report(
        self, rounds: Observed, first: int, row: int, required: Floats, wrong: NDArray[np.bool_], steps: Floats
    ) -> None:
        player = int((abs(rounds.shares[row] - required[row]) * wrong).argmax())
        clause, detail = clauses.START if first + row == 1 else clauses.UPDATE, ""
        if self._spread > LOPSIDED:
            clause = clauses.WEIGHT_RANGE
            detail = f"The rule had taken two weights a factor of 2^{self._spread / log(2):,.0f} apart. "
        if rounds.counted[row]:
            detail += f"The share is a count among {rounds.training_size[row]:,.0f} examples, too far off for chance."
        others = [other for other in range(min(self.demands.k, SHOWN_PLAYERS)) if other != player]
        players = sorted([player, *others[: SHOWN_PLAYERS - 1]])
        steps = np.where(np.isnan(rounds.least_error), np.nan, steps)
        around = tuple(
            RoundView(
                first + near,
                tuple(players),
                tuple(rounds.shares[near, players].tolist()),
                tuple(required[near, players].tolist()),
                _seen(rounds.training_error[near]),
                tuple(map(_seen, rounds.least_error[near, players])),
                tuple(map(_seen, steps[near, players])),
            )
            for near in range(max(0, row - SHOWN_ROUNDS), row + 1)
        )
        observed, expected = f"{rounds.shares[row, player]:.7g}", f"{required[row, player]:.7g}"
        subject = f"player {player}'s share of the mixture"
        self.evidence.depart(clause, subject, observed, expected, first + row, detail.strip(), around)


def _before_each(start: Floats, gains: Floats) -> Floats:
    return np.cumsum(np.vstack([start, gains[:-1]]), axis=0)


def _shares(logs: Floats) -> Floats:
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _tolerance(shares: Floats) -> Floats:
    tolerance: Floats = SHARE_TOLERANCE * (1 + shares.shape[1] * shares)
    return tolerance


def _nearest(observed: Floats, shares: Floats, doubts: Floats) -> Floats:
    """The share nearest to the observed one, among those that weights within their doubts can give."""
    reach = doubts + doubts.max(axis=1, keepdims=True)
    with np.errstate(divide="ignore", over="ignore"):
        odds = np.log(np.clip(shares, 1e-300, None)) - np.log(np.clip(1 - shares, 1e-300, None))
        return np.clip(observed, 1 / (1 + np.exp(reach - odds)), 1 / (1 + np.exp(-reach - odds)))


def _seen(value: float) -> float | None:
    return None if isnan(value) else float(value)
