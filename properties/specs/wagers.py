"""Test a claim about chance by betting against it.

If the claim is true, no bet gains on average, whatever came before. By Ville's inequality the mean wealth of all the
bets then ever reaches 1/level with probability at most `level`. So a test may be watched as it runs.
"""

from __future__ import annotations

from collections.abc import Mapping
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from pacproof.properties import extended_float as wide
from pacproof.properties.expectations import is_possible
from pacproof.properties.extended_float import Array
from pacproof.properties.observations import FALSE_ALARM
from pacproof.properties.specs.candidates import Coins
from pacproof.properties.specs.domains import range_of
from pacproof.properties.specs.laws import ChanceClaim
from pacproof.properties.specs.record import FAINT
from pacproof.properties.specs.solver import Solver
from pacproof.properties.specs.staleness import AGES, earlier, stale_gains
from pacproof.prover.terms import Term, free_indices
from pacproof.text import counted

# One test is one claim in one case. An invocation makes at most this many, and they share its budget equally.
MAX_TESTS = 2**20
THRESHOLD = log(MAX_TESTS / FALSE_ALARM)
# The shares of wealth that are staked: high for gross faults, low for slight ones.
STAKES = np.array([0.9, 0.5, 0.25, 0.12, 0.06, 0.03, 0.015])
# The parts: by how high the required mean is in its range, by the doublings of the round, and by whether an earlier
# draw, or the sum of all of them, was high or low.
LEVELS, ERAS, LAGS = 4, 6, (1, 2)
# Stale chances show where the required mean has risen or fallen over this many draws.
DRIFT_LAG = 4
# Coins that are used again show as an echo, which is sought this many draws back.
HISTORY = 2**12
# Of a claim with a free index, this many values are tested: the first, the last, and the most suspect.
CELLS = 8
# An average of many entries is as suspect as it would be after this many like draws, since it is dear to draw.
FORESIGHT = 12
# Draws wait to be bet on until there are this many, but for the first few.
BATCH = 256
# A test that would miss a mean that is off by more than this share of its range has shown nothing.
COARSEST = 0.3
# The normal quantile of 0.999, for the power that is stated.
SURE = 3.1
# A binomial count's quantile is uniform. These are the means of what is bet on: itself, its spread, and each tail.
TAIL = 0.01
QUANTILE_MEANS = np.array([0.5, 0.5, TAIL, TAIL])
FAULTS = [
    ("low", "high"),
    ("even", "spread"),
    *((f"seldom {end}", f"often {end}") for end in ("very low", "very high")),
]
# A shift by one standard deviation moves the mean quantile by 1/(2√π).
DEVIATIONS = 2 * sqrt(np.pi)


class Power(NamedTuple):
    resolution: float  # the error in the mean that shows, as a share of the range
    error: float
    draws: int
    suspicion: float  # the logarithm of the best bet's wealth
    variance: float  # of one draw, as a share of the squared range
    sweep: float = 0.0  # how much of its range the required mean went through
    motion: float = 0.0  # how much it moved in a few draws: the mean square, as a share of the variance

    @property
    def information(self) -> float:
        return self.draws * self.variance


class Refuted(NamedTuple):
    observed: str
    required: str
    where: Mapping[str, int] = {}  # the value of each free index at which the draws were furthest off


def _halves(chances: Array, favoured: Array) -> Array:
    """Sets of outcomes, for each draw. Among many outcomes each is too rare to test, but half of them is not."""
    place = np.arange(chances.shape[1])
    sets = (place < len(place) // 2, place % 2, chances < chances.mean(1, keepdims=True), favoured)
    return np.array(np.broadcast_arrays(*sets))


class Wager:
    def __init__(self, claim: ChanceClaim, coins: Coins) -> None:
        self.claim, self.coins = claim, coins
        self.sides = [sign for sign, other in ((1, "≥"), (-1, "≤")) if claim.sign != other]
        self.waiting: list[Array] = []
        self.cells, self.restarts = 0, 0
        self.is_pooled = False  # whether a last cell is the average of all entries, which is far steadier than one
        self.wealth: Array = np.full((), -np.inf)  # logarithms
        self.stale: Array = np.full((), -np.inf)  # the same, of the bets on old chances
        self.levels, self.motion = (1.0, 0.0), 0.0  # the required mean's least and greatest, and its summed motion
        self.totals: Array = np.zeros(
            ()
        )  # for each part and cell: draws, their sum, that of their bounds, variance, range
        self.raw = np.zeros(3)  # of a binomial share: draws, their sum, that of their means
        self.excess: Array = np.zeros(())  # for every cell, not only those that are bet on
        self.lengths: dict[str, int] = {}  # of the free indices
        self.history: Array = None  # how far off the latest draws were
        self.unbounded = ""
        self.refuted: Refuted | None = None

    def add(self, solver: Solver) -> None:
        claim, model = self.claim, solver.model
        axes = [model.time] * claim.each_round
        axes += sorted({index for term in claim.terms for index in free_indices(term)} - {model.time}, key=str)
        free = axes[claim.each_round :]
        self.lengths = dict(zip(map(str, free), solver.lengths(free), strict=True))
        count = len(solver.rounds) if claim.each_round else 1

        def every(term: Term) -> Array:
            return solver.along(wide.narrowed(solver.value(term)), axes).reshape(count, -1)

        favoured = self.excess > 0  # by the earlier draws alone
        chosen = self._cells(every(claim.drawn), every(claim.bound))

        def cells(term: Term) -> Array:
            return every(term)[:, chosen]

        drawn, bound = cells(claim.drawn), cells(claim.bound)
        if claim.is_one_of_many and (chances := every(claim.bound)).shape[1] > CELLS:
            drawn, bound = (
                np.hstack([own, (_halves(chances, favoured) * every(term)).sum(-1).T])
                for own, term in ((drawn, claim.drawn), (bound, claim.bound))
            )
        elif self.is_pooled:
            drawn, bound = (
                np.hstack([own, every(term).mean(1, keepdims=True)])
                for own, term in ((drawn, claim.drawn), (bound, claim.bound))
            )
        live = np.isfinite(drawn) & np.isfinite(bound)
        for premise in claim.premises:
            live &= cells(premise)
        if claim.trials is None:
            low, high = range_of(claim.drawn, model.domains, model.formulas, solver.real)
        else:
            low, high = 0, 1
        trials = 0 if claim.trials is None else cells(claim.trials)
        rounds = np.array(solver.rounds[-count:])[:, None]
        self.waiting.append(np.array(np.broadcast_arrays(drawn, bound, live, low, high, trials, rounds), float))
        self.slack = solver.slack
        if sum(each.shape[1] for each in self.waiting) >= min(BATCH, 1 + self.restarts**3):
            self.settle()

    def _cells(self, drawn: Array, bound: Array) -> Array:
        """Those that were furthest off in the earlier draws. To choose by these draws would void the test."""
        count = drawn.shape[1]
        if not self.cells:
            claim, self.cells = self.claim, min(CELLS, count)
            self.is_pooled = count > CELLS and claim.trials is None and not (claim.premises or claim.is_one_of_many)
        chosen = np.linspace(0, count - 1, self.cells).round().astype(int)
        if np.shape(self.excess) != (count,):
            self.excess = np.zeros(count)
        elif count > CELLS:
            chosen[1:-1] = self._suspects(self.sides)[: self.cells - 2]
        self.excess += np.nan_to_num(drawn - bound).sum(0)
        return chosen

    def _suspects(self, sides: list[int]) -> Array:
        return np.argsort(-np.max([sign * self.excess for sign in sides], 0), kind="stable")

    def settle(self) -> None:
        """Bet on the draws that are waiting."""
        if not self.waiting or self.refuted:
            return
        (drawn, bound, live, low, high, trials, rounds), self.waiting = np.concatenate(self.waiting, 1), []
        live = live > 0
        if self.claim.trials is not None:
            self.raw += live.sum(), drawn[live].sum(), bound[live].sum()
            quantile = self._quantiles(drawn, trials, bound, live)
            drawn = np.hstack([quantile, abs(2 * quantile - 1), quantile < TAIL, quantile > 1 - TAIL])
            live, bound = np.tile(live & (bound % 1 > 0), 4), np.repeat(QUANTILE_MEANS, self.cells) + 0 * drawn
            low, high = 0 * drawn, 0 * drawn + 1
        self._bet(drawn, bound, live & (low <= drawn) & (drawn <= high), low, high, rounds[:, :1])

    def _bet(self, drawn: Array, bound: Array, live: Array, low: Array, high: Array, rounds: Array) -> None:
        """Errors in opposite directions cancel in a total, so there are bets on parts of the draws too."""
        width = high - low
        level, era = np.nan_to_num((bound - low) / width) * LEVELS // 1, np.log2(rounds) // 1 % ERAS
        parts = [True, *(level == each for each in range(LEVELS)), *(era == each for each in range(ERAS))]
        off = np.where(live, drawn - bound, 0)
        for past in (*self._pasts(off), bound - earlier(bound, DRIFT_LAG)):
            parts += [past > 0, past < 0]
        among = np.array([np.broadcast_to(each, live.shape).T for each in parts], float).transpose(1, 0, 2)
        margin = self.slack * np.maximum(abs(bound), FAINT * np.where(np.isfinite(width), width, 0))
        gains, tested = [], np.zeros_like(live)
        for sign in self.sides:
            room, beyond = (bound - low, high - bound) if sign > 0 else (high - bound, bound - low)
            if np.isinf(room[live]).any():
                self.unbounded = "below" if sign > 0 else "above"
            own = live & np.isfinite(room) & (beyond > 0)
            tested |= own
            excess, room = np.where(own, sign * (drawn - bound) - margin, 0), np.maximum(room + margin, 1e-300)
            for unit in (room, np.maximum(room, width)):  # the first is for rare events, the second for small biases
                odds = np.clip(np.nan_to_num(excess / unit), -1, 1e300).T[..., None]
                gains.append((among @ np.log1p(STAKES * odds)).T)
        self.restarts += 1  # a fresh purse for each stretch, so that a fault that starts late is not paid for twice
        purse = -log(self.restarts * (self.restarts + 1))
        self.wealth = np.logaddexp(self.wealth, purse) + np.array(gains)
        bounded = np.isfinite(width)
        variance = np.where(bounded, np.maximum(0, (bound - low) * (high - bound)), (drawn - bound) ** 2)
        extent = np.where(bounded, width, np.minimum(abs(bound - low), abs(high - bound)))
        counted = np.where(tested, [1 + 0 * drawn, drawn, bound, variance, extent], 0)
        self.totals = self.totals + (among @ counted.T).T
        spread = np.where(live & bounded & (variance > 0), variance, np.inf)
        self.stale = np.logaddexp(self.stale, purse) + stale_gains(off, bound, spread, margin, self.sides)
        self._follow(bound[:, 0], spread[:, 0], ((bound - low) / width)[:, 0])
        purses = np.append(self.wealth, self.stale)
        evidence = float(np.logaddexp.reduce(purses)) - log(purses.size)
        if evidence >= THRESHOLD and not self.refuted:
            self.refuted = self._refutation(evidence)

    def _follow(self, bound: Array, variance: Array, level: Array) -> None:
        """A search steers by how the required mean moves."""
        self.motion += float(np.nansum((bound - earlier(bound, DRIFT_LAG)) ** 2 / variance))
        self.levels = np.fmin.reduce(level, initial=self.levels[0]), np.fmax.reduce(level, initial=self.levels[1])

    def _pasts(self, off: Array) -> list[Array]:
        """For each draw, how far off some earlier ones were. One lag is that which the earlier batches suggest."""
        before = np.zeros((HISTORY, off.shape[1])) if self.history is None else self.history
        own = before[:, 0] - before[:, 0].mean()
        echoes = np.fft.irfft(abs(np.fft.rfft(own, 2 * HISTORY)) ** 2)[1:HISTORY]
        both = np.concatenate([before, off])
        self.history = both[-HISTORY:]
        lagged = [both[HISTORY - lag : -lag] for lag in (*LAGS, 1 + int(abs(echoes).argmax()))]
        return [*lagged, np.pad(np.cumsum(off, 0), [(1, 0), (0, 0)])[:-1]]

    def _quantiles(self, share: Array, trials: Array, mean: Array, live: Array) -> Array:
        from scipy.special import betaincc

        count = np.round(share * trials)
        if (impossible := live & ~is_possible(share, trials, mean, self.slack)).any():
            seen, n, p = (each[impossible][0] for each in (share, trials, mean))
            self.refuted = Refuted(f"{seen:.13g}", f"a share that {n:,.0f} trials of chance {p:.6g} can give")
        below, upto = (
            np.where(k < 0, 0, np.where(k >= trials, 1, betaincc(k + 1, trials - k, mean))) for k in (count - 1, count)
        )
        return below + self.coins.uniform(*share.shape) * (upto - below)

    def _refutation(self, evidence: float) -> Refuted:
        bet, _, part, cell = map(int, np.unravel_index(self.wealth.argmax(), self.wealth.shape))
        totals = self.totals[:, part, cell]
        draws, drawn, bound = totals[:3] if self.claim.trials is None else self.raw
        chance = f"chance gives such draws with probability below 1e-{min(evidence / log(10), 999):.0f}"
        if self.stale.max() > self.wealth.max():
            age, _, cell = map(int, np.unravel_index(self.stale.argmax(), self.stale.shape))
            old = f"the means of about {counted(AGES[age], 'round')} before"
            return Refuted(
                f"{self.totals[0, 0, cell]:,.0f} draws that follow {old} ({chance})", "those of their own round"
            )
        if self.claim.trials is None:
            which = ", picked by the draws before them" * (part > LEVELS + ERAS)
            which += ", of a set of the values together" * (cell >= self.cells and not self.is_pooled)
            which += ", averaged over all entries" * (self.is_pooled and cell == self.cells)
            seen = f"a mean of {drawn / draws:.4g} in {draws:,.0f} draws{which} ({chance})"
            return Refuted(seen, f"{self.claim.sign} {bound / draws:.4g}", self._where(cell, self.sides[bet // 2]))
        feature, excess = cell // self.cells, int(totals[1] > totals[2])
        how = FAULTS[feature][excess]
        seen = f"{draws:,.0f} shares that are too {how}, with a mean of {drawn / draws:.4g} ({chance})"
        return Refuted(seen, f"the binomial law, with a mean of {bound / draws:.4g}")

    def _where(self, cell: int, side: int) -> dict[str, int]:
        """The entry that a cell stands for. An average, or each suspect in turn, stands for the worst of them."""
        count = self.excess.size
        if (
            cell >= self.cells and not self.is_pooled
        ) or count < self.cells:  # a set of outcomes, or the entries changed from run to run
            return {}
        place = np.linspace(0, count - 1, self.cells).round()[cell if cell < self.cells else 1]
        place = self._suspects([side])[0] if count > CELLS and 0 < place < count - 1 else place
        places = np.unravel_index(int(place), tuple(self.lengths.values())) if self.lengths else ()
        return {index: int(at) + 1 for index, at in zip(self.lengths, places, strict=True)}

    def power(self) -> Power | None:
        """From the normal approximation, for the cell whose draws say most."""
        if not self.restarts or not self.totals[0].any():
            return None
        draws, _, _, variance, extent = self.totals[:, self.totals[0] > 0]
        suspicion = float(max(self.wealth.max(), self.stale.max()))
        if self.is_pooled and 0 < (pooled := self.totals[0, 0, -1]) < FORESIGHT:
            suspicion = max(suspicion, float((self.wealth[..., 0, -1].max() + log(2)) * FORESIGHT / pooled))
        best = int((draws + variance / np.maximum(extent / draws, 1e-300) ** 2).argmax())
        count, spread, width = draws[best], variance[best] / draws[best], max(extent[best] / draws[best], 1e-300)
        needed = THRESHOLD + log(2 * self.wealth.size)
        error = 1.1 * (sqrt(2 * needed) + SURE) * sqrt(spread / count) + needed * width / count
        scaled = error if self.claim.trials is None else DEVIATIONS * error
        sweep, motion = float(self.levels[1] - self.levels[0]), float(self.motion / count)
        return Power(error / width, scaled, int(count), suspicion, spread / width**2, sweep, motion)

    @property
    def obstacle(self) -> str:
        """Why a side of the claim could not be tested."""
        remedy = f"no draws can bound the mean of what may be unbounded {self.unbounded}"
        return f"{remedy}: add a hypothesis that bounds each quantity in it" * bool(self.unbounded)
