"""Hold a stream of rounds to the spec: the sizes, and the weights behind each S. Live runs and traces share it."""

from collections.abc import Iterable
from math import isnan, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacproof.impl.rounds import Floats
from pacproof.properties.audit.evidence import Clause
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.demands import HUGE_SIZE, TIE, Demands
from pacproof.properties.collaborative.audit.evidence import RoundView, ScriptedEvidence
from pacproof.properties.collaborative.audit.statistical_tests import MIXTURE_THRESHOLD, SplitTest, kl_evidence, power
from pacproof.spec.schedule import Schedule

# Rounding that is no departure: shares handed over as float32 or to six places, and errors held as float32.
SHARE_TOLERANCE = 2e-6
STEP_TOLERANCE = 2e-7
# A first mismatch after weights were this far apart is put down to their range, and not to the rule.
LOPSIDED = log(2**20)
# With more doubt than this in ln w_i, the spread of a count is not known.
KNOWN_WEIGHTS = 0.01
# Rounds on each side of a departure, and players, that a finding shows.
SHOWN_ROUNDS, SHOWN_PLAYERS = 2, 6
# Rounds times players that are judged at one time.
BLOCK_CELLS = 2**13

PARTIAL_FIT = (
    "A row that settles the classifier was fitted in one round and missed in another. S was subsampled, split or "
    "rebalanced, or the estimator does not always make the fewest mistakes on it."
)


class Observed(NamedTuple):
    """Consecutive rounds, one a row, as seen from outside. NaN stands for what was not seen."""

    shares: Floats  # each player's share in S
    counted: NDArray[np.bool_]  # whether that is a count of examples, and not a weight
    split: NDArray[np.bool_]  # whether the learner chose each of those counts itself
    training_size: Floats
    training_error: Floats
    test_sizes: Floats
    least_error: Floats  # err_T lies between these two, which differ if the calls can be read in several ways
    most_error: Floats


class Judge:
    """`on_trial` is the clause that a wrong share is put down to."""

    def __init__(self, demands: Demands, evidence: ScriptedEvidence, on_trial: Clause = clauses.UPDATE) -> None:
        self.demands, self.evidence, self._on_trial = demands, evidence, on_trial
        self._split_test = SplitTest()
        self.block = max(2 * SHOWN_ROUNDS, BLOCK_CELLS // demands.k)
        self._judged = 0
        self._recent: Observed | None = None  # the last few rounds, so that a block has a past
        self._logs = np.zeros(demands.k)  # ln w_i before the first of them ...
        self._doubt = np.zeros(demands.k)  # ... give or take this
        self._first_shares = _shares(self._logs[None])
        self._spread = 0.0
        self._following = True  # past a mismatch, or a test that was not seen, the weights are unknown

    def feed(self, rounds: Observed) -> None:
        first = self._judged + 1
        self._judged += len(rounds.shares)
        self._sizes(rounds, first)
        repeated = len(self._recent.shares) if self._recent else 0
        if not self._recent:
            self._start(Observed._make(column[:1] for column in rounds))
        else:
            rounds = Observed._make(map(np.concatenate, zip(self._recent, rounds, strict=True)))
        self._recent = Observed._make(column[-SHOWN_ROUNDS:] for column in rounds)
        if self._following:
            self._weights(rounds, first - repeated, repeated)

    def count_rounds(self) -> None:
        """Once the run has ended."""
        self.evidence.reach(clauses.ROUNDS)
        if self._judged < self.demands.rounds:
            required = f"at least {self.demands.rounds:,}"
            share = self._judged / self.demands.rounds
            self.evidence.depart(clauses.ROUNDS, "the number of rounds", f"{self._judged:,}", required, share=share)

    def _sizes(self, rounds: Observed, first: int) -> None:
        demands, schedule = self.demands, self.demands.schedule
        self.evidence.reach(clauses.TRAINING_SIZE)
        if (size := rounds.training_size[row := int(rounds.training_size.argmin())]) < demands.training_size:
            self._too_small(clauses.TRAINING_SIZE, "the size of S", size, schedule.training_samples, first + row)
        if not np.isnan(rounds.test_sizes).all():
            self.evidence.reach(clauses.TEST_SIZE)
            row, player = divmod(int(np.nanargmin(rounds.test_sizes)), demands.k)
            if (size := rounds.test_sizes[row, player]) < demands.test_size:
                subject = f"the size of player {player}'s test"
                self._too_small(clauses.TEST_SIZE, subject, size, schedule.test_samples, first + row)

    def _too_small(self, clause: Clause, subject: str, size: float, required: int, round_: int) -> None:
        share = int(size) / max(1, required - 1)  # the required size was rounded up
        self.evidence.depart(clause, subject, f"{size:,.0f}", f"at least {required:,}", round_, share=share)

    def _start(self, first: Observed) -> None:
        """After a wrong start the update is followed from the weights that were seen."""
        self.evidence.reach(clauses.START)
        if (wrong := self._mismatches(first, self._first_shares, self._doubt[None])[0]).any():
            steps = np.expm1(self.demands.growth(first.least_error, first.training_error[:, None]))
            self._report(clauses.START, first, 1, 0, self._first_shares, wrong, steps)
            self._first_shares = seen = np.maximum(first.shares, SHARE_TOLERANCE)
            size = max(1, first.training_size[0])
            off = _tolerance(seen) + first.counted[0] * (power(size, MIXTURE_THRESHOLD) + self.demands.k / size)
            self._logs, self._doubt = np.log(seen[0]), -np.log(np.maximum(1 - off[0] / seen[0], 1e-300))

    def _weights(self, rounds: Observed, first: int, repeated: int) -> None:
        low, high = (
            self.demands.growth(errors, rounds.training_error[:, None])
            for errors in (rounds.least_error * (1 - TIE), rounds.most_error * (1 + TIE))
        )
        growth, doubt = (low + high) / 2, abs(high - low) / 2 + STEP_TOLERANCE * abs(high)
        logs, doubts = _before_each(self._logs, growth), _before_each(self._doubt, doubt)
        kept = max(0, len(logs) - SHOWN_ROUNDS)
        self._logs, self._doubt = logs[kept], doubts[kept]

        unseen = np.flatnonzero(np.isnan(rounds.least_error).any(axis=1))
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
        self._follow(np.ptp(logs[:sound], axis=1))
        if first + sound > 2:
            self.evidence.reach(clauses.UPDATE)
        if not self.evidence.moved:
            frozen = rounds._replace(shares=np.broadcast_to(self._first_shares, required.shape))
            self.evidence.moved = bool(self._mismatches(frozen, required, doubts)[:sound].any())
        if rounds.split[new := slice(repeated, sound)].any():
            usable = rounds.split[new] & (doubts[new].max(axis=1) < KNOWN_WEIGHTS)
            self._judge_split(
                rounds.shares[new] * rounds.training_size[new, None], required[new], usable, first + repeated
            )
        self._following = not len(bad) and not len(unseen)
        if len(bad):
            clause = clauses.WEIGHT_RANGE if self._spread > LOPSIDED else self._on_trial
            self._report(clause, rounds, first, sound, required, wrong[sound], np.expm1(growth))

    def _judge_split(self, counts: Floats, shares: Floats, usable: NDArray[np.bool_], first: int) -> None:
        if (row := self._split_test.first_unlikely(np.rint(counts), shares, usable)) is not None:
            observed, required = "counts too regular for chance", "multinomial counts, drawn afresh in each round"
            subject = "the split of S among the players"
            self.evidence.depart(clauses.FRESH_TRAINING, subject, observed, required, first + row)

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

    def _follow(self, spreads: Floats) -> None:
        """Note how far the weights have been followed."""
        widest = np.maximum.accumulate(np.append(self._spread, spreads))
        self._spread = float(widest[-1])
        self.evidence.depth = float(widest[1:][spreads < 1].max(initial=self.evidence.depth))
        if self._spread > LOPSIDED:
            self.evidence.reach(clauses.WEIGHT_RANGE)

    def _report(
        self,
        clause: Clause,
        rounds: Observed,
        first: int,
        row: int,
        required: Floats,
        wrong: NDArray[np.bool_],
        steps: Floats,
    ) -> None:
        player = int((abs(rounds.shares[row] - required[row]) * wrong).argmax())
        detail = ""
        if clause is clauses.TRAINING_SIZE:
            observed = f"fewer than the {rounds.training_size[row]:,.0f} examples that were drawn"
            required_size = f"at least {self.demands.schedule.training_samples:,}"
            subject = "what the estimator is given of S"
            self.evidence.depart(clause, subject, observed, required_size, first + row, PARTIAL_FIT)
            return
        if clause is clauses.TESTED_CLASSIFIER:
            detail = (
                "A classifier that fits this round's S makes no mistake on these tests, yet a weight moved. Another "
                "classifier was tested, or the estimator was fitted to other examples, or does not fit its S. "
            )
        elif clause is clauses.WEIGHT_RANGE:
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


def beyond_reach(schedules: Iterable[Schedule], longest: int) -> dict[str, str]:
    """The clauses that no run on these schedules can exercise, if the longest run has this many rounds."""
    rounds = [(schedule.rounds, float(Demands(schedule).growth(1.0))) for schedule in schedules]
    lacking = {}
    if all(growth * min(t - 1, HUGE_SIZE) <= LOPSIDED for t, growth in rounds):
        lacking[clauses.WEIGHT_RANGE.name] = "the schedule is too short for weights to move far apart"
    if longest == 1 and all(t == 1 for t, _ in rounds):
        tests = clauses.TEST_SIZE, clauses.FRESH_TESTS, clauses.TESTED_PLAYERS, clauses.TESTED_CLASSIFIER
        lacking |= {clause.name: "the schedule has a single round" for clause in (*tests, clauses.UPDATE)}
    return lacking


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
