"""The cases of an audit: random ones for Hypothesis to draw and shrink, and directed ones that every audit runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import count
from math import ceil, log2
from typing import Any, get_args

import numpy as np
from hypothesis import strategies as st
from msgspec.structs import replace

from pacproof.errors import InputError
from pacproof.properties.collaborative.audit.demands import Demands
from pacproof.properties.collaborative.audit.judge import LOPSIDED
from pacproof.properties.collaborative.audit.scenario import Answers, Case, Move, Setting
from pacproof.properties.shrinking import choice, position
from pacproof.prover.building import evaluating
from pacproof.prover.functions import ceiling
from pacproof.spec.algorithms import Algorithm
from pacproof.spec.constants import CONSTANTS
from pacproof.spec.schedule import Doubling
from pacproof.spec.setting import t

# Nearly the top of the range, where runs are shortest and samples smallest.
CHEAPEST_EPSILON, CHEAPEST_DELTA, CHEAPEST_ALPHA = 0.95, 0.9, 0.99
# An error this near the threshold gives the last count of mistakes on its side, and never a tie or one within rounding.
EDGE = 1e-4
# The logarithm of a ratio between two weights that no double can hold.
BEYOND_DOUBLES = 760.0
# Runs up to this long are cheap enough to be made in full, many times.
SHORT_RUN = 2500
# A non-realizable learner is followed past this round, where a round number or a limit on rounds might show.
LATE_ROUND = 101_000
# R2's long runs: one that outlasts a signed 16-bit counter, and shorter ones for learners that cannot afford it.
LONG_RUNS = (34_500, 5100, 2250)
# With this many players R1 is just long enough to strain its weights.
RACERS = 17
# S is then about twice this, and past the sizes at which an estimator is likely to be given only a part of it.
PADDED_SIZE = 60_000
# R2 gets longer with each halving of δ. After this many, δ′ is still a double.
MOST_HALVINGS = 900
# The last rounds of such a run try the rule near its threshold.
JOSTLING = 400
# Full runs, each with the rounds in another order, for a learner whose votes can be set on only two points at a time.
ORDERS = 7

# Enough that an estimator which is given from a fifth to four fifths of S will both fit a lone row and miss it.
WITNESS_ROUNDS, WITNESS_TRIES = 9, 9
SHARES_OF_ONES = ((0.5,), (0.5, 0.0), (0.0, 0.5), (0.3, 1.0, 0.5), (0.8, 0.1, 0.3, 0.3, 0.5))
FEW_ROUNDS = 21

# (k, d, ε, δ, α) at which each parameter in turn, and then all together, dominate the sizes. Smallest samples first.
CORNERS = (
    (2, 2, 0.75, 0.9, 0.97), (3, 1, 0.7, 0.01, 0.99), (5, 3, 0.7, 0.5, 0.9), (2, 1, 0.75, 1e-12, 0.99),
    (2, 12, 0.75, 0.9, 0.99), (2, 1, 0.1, 0.9, 0.99), (2, 1, 0.2, 0.9, 0.27), (2, 60, 0.75, 0.9, 0.99),
    (3, 1, 0.7, 1e-60, 0.99), (8, 4, 0.1, 0.1, 0.5), (2, 1200, 0.75, 0.9, 0.99), (2, 1, 0.003, 0.9, 0.99),
    (4, 1, 0.02, 0.5, 0.03), (9, 30, 0.01, 0.001, 0.2), (3, 7, 1e-4, 0.05, 0.04),
)  # fmt: skip
# Just past the sizes at which a buffer, a bit mask or a shortcut is likely to end.
MANY_PLAYERS = (9, 17, 40, 70, 130, 300, 1100)


@dataclass(frozen=True)
class Profile:
    random_cases: int
    most_players: int
    late_runs: bool  # besides the one full run
    long_runs: tuple[int, ...] = LONG_RUNS


PROFILES = {
    "quick": Profile(10, 70, late_runs=False),
    "default": Profile(40, 1100, late_runs=True),
    "thorough": Profile(400, 10_000, late_runs=True, long_runs=(67_500, *LONG_RUNS)),
}


@dataclass(frozen=True)
class CaseGenerator:
    """`settle` turns wanted parameters into the setting that is used: it adds the constants, and may move them."""

    algorithm: Algorithm
    settle: Callable[[Setting], Setting]
    profile: Profile
    seed: int
    own_estimator: bool = False  # these two as in a Case
    tests_first: bool = False

    def setting(
        self, k: int = 2, d: int = 1, epsilon: float = CHEAPEST_EPSILON, delta: float = CHEAPEST_DELTA,
        alpha: float = CHEAPEST_ALPHA,
    ) -> Setting:  # fmt: skip
        """The setting, with ε lowered as far as the theorem's range needs."""
        slack = None if self.algorithm.realizable else alpha
        while True:
            try:
                wanted = Setting(algorithm=self.algorithm.name, k=k, d=d, epsilon=epsilon, delta=delta, alpha=slack)
                setting = self.settle(wanted)
                _ = setting.schedule
                return setting
            except InputError:
                if epsilon < 1e-6:
                    raise
                epsilon = float(f"{0.8 * epsilon:.2g}")

    @property
    def _is_capped(self) -> bool:
        return not self.algorithm.realizable and not self.algorithm.averages

    @cached_property
    def cheapest(self) -> Setting:
        """Where ε has no effect on t, it is low enough for s_i to reach its cap. α makes t show how it was rounded."""
        epsilon = 0.4 if self._is_capped else CHEAPEST_EPSILON
        near = (self.setting(epsilon=epsilon, alpha=round(CHEAPEST_ALPHA - step / 1000, 3)) for step in range(10))
        return next(filter(_is_rounded_far, near), self.setting(epsilon=epsilon))

    def opening(self) -> Case:
        return self.case(self.cheapest, [Move((1.0, 0.0))], rounds=2)

    def measuring(self, size: int) -> tuple[Case, Case]:
        """Two cases that differ in d, and so in the size of S alone, which is at least about `size`."""
        small = self._training_on(size)
        return self.case(small, rounds=1), self.case(replace(small, d=4), rounds=1)

    def _training_on(self, size: int) -> Setting:
        plain = self.setting()
        epsilon = float(plain.epsilon) * min(1, plain.schedule.training_samples / size)
        return self.setting(d=2, epsilon=float(f"{epsilon:.2g}"))

    def case(
        self, setting: Setting, script: Sequence[Move] = (Move((0.0,)),), rounds: int | None = None,
        answers: Answers = "distinct", order: int = 0,
    ) -> Case:  # fmt: skip
        whole = rounds is None or rounds >= setting.schedule.rounds
        return Case(
            setting, tuple(script), None if whole else rounds, answers, self.seed,
            own_estimator=self.own_estimator, order=order * self.own_estimator, tests_first=self.tests_first,
        )  # fmt: skip

    def random(self) -> st.SearchStrategy[Case]:
        """Each choice shrinks towards the cheapest and the plainest."""

        @cache  # Hypothesis takes longer to build a strategy than to draw from it
        def scripts(k: int, errors: tuple[float, ...], training: float) -> st.SearchStrategy[list[Move]]:
            tests = st.lists(choice(errors), min_size=1, max_size=k).map(tuple)
            return st.lists(st.builds(Move, tests, st.just(training), choice(range(1, 5))), min_size=1, max_size=4)

        setting_at = cache(self.setting)

        @st.composite
        def cases(draw: st.DrawFn) -> Case:
            def one_of(*options: Any) -> Any:
                return options[draw(position(len(options)))]

            setting = setting_at(
                one_of(*range(2, 13)),
                one_of(1, 2, 3, 5, 10),
                one_of(0.75, 0.6, 0.5, 0.37, 0.3, 0.2, 0.1),
                one_of(0.9, 0.5, 0.3, 0.1, 0.05, 0.01, 1e-3, 1e-6),
                one_of(0.99, 0.9, 0.8, 0.65, 0.5, 0.3) if not self.algorithm.realizable else 0,
            )
            training = one_of(*self._training_errors)
            script = draw(scripts(setting.k, _test_errors(setting, training), training))
            answers = one_of(*get_args(Answers))
            return self.case(setting, script, one_of(*range(1, 25)), answers)

        return cases()

    @property
    def _training_errors(self) -> tuple[float, ...]:
        return (0.0,) if self.algorithm.realizable else (0.0, 0.3, 0.1, 0.02, 0.45)

    def branches(self) -> Iterator[Case]:
        """For each branch of the rule, a case that needs no shrinking."""
        for training in self._training_errors[:2]:
            for error in _test_errors(self.cheapest, training)[1:]:
                yield self.case(self.cheapest, [Move((error, 0.0), training), Move((0.0, error), training, 3)], 4)

    def directed(self) -> Iterator[Case]:
        """Short cases for each corner of the parameters and each way of voting."""
        rng, short = np.random.default_rng(self.seed), self.cheapest.schedule.rounds <= SHORT_RUN

        orders = count(1)

        def mixed(setting: Setting, rounds: int | None, answers: Answers = "distinct") -> Case:
            return self.case(setting, self._rotations(setting, rng), rounds, answers, next(orders))

        yield self._retests()
        for answers in ("distinct", "recurring"):
            yield mixed(self.cheapest, None if short else 60, answers)
        if self.own_estimator and short:
            for number in range(ORDERS - 2):
                yield mixed(self.cheapest, None, "recurring" if number < 2 else "distinct")
        yield self.case(self.setting(9, epsilon=0.75), rounds=12)  # the same weights, so a repeated split of S shows
        yield self.case(self.cheapest, [Move((0.0,))], SHORT_RUN, "constant")
        yield self.case(self.cheapest, [Move((1.0, 0.0))], 300, "constant")
        for k, delta in ((3, 0.3), (4, 0.6), (5, 0.05), (8, 0.25)):
            yield mixed(self.setting(k, epsilon=0.75, delta=delta), None if short else 40, "recurring")
        if not self.algorithm.realizable:
            for setting in (self.cheapest, self.setting(epsilon=0.1)):
                yield self.case(setting, self._tug(setting), 1500, "recurring")
        for k in dict.fromkeys((*MANY_PLAYERS, self.profile.most_players)):
            if k <= self.profile.most_players:
                setting = self.setting(k, epsilon=0.75)
                whole = k * setting.schedule.rounds <= 75 * self.profile.most_players
                yield mixed(setting, None if whole else 12)
                if whole and k == self.profile.most_players:  # only many players make R1 long
                    yield from self._racing(setting)
        for corner in CORNERS:
            yield mixed(self.setting(*corner), 20)

    def essential(self) -> Iterator[Case]:
        """Short cases that alone exercise some clause, and so are never cut short."""
        if self.own_estimator:
            yield replace(self.case(self.setting(3), rounds=12), disputed=True)
        if self.cheapest.schedule.rounds // 3 * _fastest_growth(self.cheapest) <= LOPSIDED:  # as in R1
            for setting in (self.cheapest, self.setting(3), self.setting(RACERS, epsilon=0.75)):
                if (rounds := int(LOPSIDED / _fastest_growth(setting)) + 1) < setting.schedule.rounds:
                    yield self.case(setting, [Move((1.0,) + (0.0,) * (setting.k - 1))], rounds + 3)
                    break

    def padded(self) -> Iterator[tuple[Case, Case]]:
        """A control, and a case with the same examples in an order that only the whole of S makes sense of."""
        for setting in (self.cheapest, self._training_on(PADDED_SIZE)) if self.own_estimator else ():
            case = replace(self.case(setting, rounds=2), disputed=True)
            yield replace(case, padding="later"), replace(case, padding="first")

    def sparse(self) -> Iterator[list[Case]]:
        """For each outer threshold, tries at an S that has one row at an inner point, or a few if it is large."""
        for order in (1, 2) if self.own_estimator else ():
            small = self.case(self.setting(3), rounds=WITNESS_ROUNDS, answers="constant", order=order)
            tries = range(WITNESS_TRIES if self.algorithm.realizable else WITNESS_TRIES // 3)
            yield [replace(small, seed=self.seed + again, disputed=True, padding="but once") for again in tries]
            if self.algorithm.realizable:
                case = self.case(self._training_on(PADDED_SIZE), rounds=4, answers="constant", order=order)
                yield [replace(case, seed=self.seed + again, disputed=True, padding="throughout") for again in range(4)]

    def relabelled(self) -> Iterator[Case]:
        """One case, in which only the samples' labels differ. Chance can give any of them."""
        for ones in SHARES_OF_ONES:
            yield replace(self.case(self.cheapest, rounds=2), ones=ones)

    def shortened(self) -> Iterator[Case]:
        """Full runs on a schedule with few rounds, for code that reads its schedule and cannot afford the real one."""
        setting, name = self.cheapest, f"{self.algorithm.name.lower().replace('-', '_')}.rounds"
        factor = Fraction(setting.constants.get(name, str(CONSTANTS[name].value))) * FEW_ROUNDS
        short = replace(setting, constants=setting.constants | {name: str(factor / setting.schedule.rounds)})
        for order in (1, 2, 3):
            answers: Answers = "distinct" if order < 3 else "recurring"
            yield self.case(short, self._rotations(short, np.random.default_rng(self.seed)), None, answers, order)

    def _retests(self) -> Case:
        """A player's first sample and its later ones disagree, by much and then by little, each way round."""
        over = min(1.0, 1.2 * Demands(self.cheapest.schedule).turn(0.0))
        rounds, none = 1 if self.algorithm.realizable else 8, (0.0, 0.0)
        moves = [Move((1.0, 0.0), 0.0, rounds, none), Move(none, 0.0, rounds, (0.0, 1.0))]
        moves += [Move((over, 0.0), 0.0, rounds, none), Move(none, 0.0, rounds, (0.0, over))]
        return self.case(self.cheapest, moves, 4 * rounds)

    def _racing(self, setting: Setting) -> Iterator[Case]:
        """The first player and the last leave the rest behind: a step apart, then one after the other."""
        rest, t = (0.0,) * (setting.k - 2), setting.schedule.rounds
        first, last, both = (1.0, *rest, 0.0), (0.0, *rest, 1.0), (1.0, *rest, 1.0)
        yield self.case(setting, [Move(last), Move(both, rounds=t)], None, "recurring")
        yield self.case(setting, [Move(first, rounds=max(1, t // 2)), Move(last, rounds=t)], None)

    def _rotations(self, setting: Setting, rng: np.random.Generator) -> list[Move]:
        """Errors that go round the players, so that every share stays large enough to be seen."""
        moves = []
        for training in self._training_errors:
            errors = np.resize(rng.permutation(_test_errors(setting, training)), 7)
            moves += [Move(tuple(np.roll(errors, shift).tolist()), training) for shift in range(len(errors))]
        return moves

    def _tug(self, setting: Setting) -> list[Move]:
        """Few large steps for one player, many small ones for the other: a bias builds up while shares stay even."""
        demands, training = Demands(setting.schedule), self._training_errors[-1]
        ratio = float(demands.growth(1.0) / demands.growth(1.0, training))
        return [Move((1.0, 0.0), 0.0, 4), Move((0.0, 1.0), training, max(1, round(4 * ratio)))]

    def full(self) -> Case:
        """A full run at the cheapest parameters."""
        return replace(self._lopsided(self.cheapest), many_rows=True)

    def late(self) -> Iterator[Case]:
        """Longer runs, if that one is too short to strain the weights. Each after the first is a cheaper substitute."""
        if not self.profile.late_runs:
            return
        for rounds in self.profile.long_runs if self.algorithm.realizable else (LATE_ROUND,):
            if self.cheapest.schedule.rounds < rounds and (setting := self._lasting(rounds)):
                yield self._lopsided(setting)

    def _lasting(self, rounds: int) -> Setting | None:
        """Cheap parameters at which t is a little above `rounds`. None makes R1 long."""
        if self.algorithm.realizable:
            halvings = ceil(rounds / self.cheapest.schedule.rounds * ceil(log2(2 / CHEAPEST_DELTA)))
            setting = self.setting(delta=float(f"{2.0 ** (1.5 - min(halvings, MOST_HALVINGS)):.1e}"))
        else:
            setting = self.setting(3, epsilon=0.4, alpha=0.96)
            if (shortfall := setting.schedule.rounds / rounds) < 1:
                setting = self.setting(3, epsilon=float(f"{0.39 * shortfall:.3g}"), alpha=0.96)
        return setting if setting.schedule.rounds >= rounds else None

    def _lopsided(self, setting: Setting) -> Case:
        """One player pulls far ahead, the others catch up, all climb a step apart, and then they jostle to the end."""
        growth, length = _fastest_growth(setting), setting.schedule.rounds
        apart = ceil(BEYOND_DOUBLES / growth)
        if 2 * apart >= length:
            apart = max(1, length // 3)
        rest = (1.0,) * (setting.k - 1)
        script = [Move((1.0,) + (0.0,) * len(rest), 0.0, apart), Move((0.0, *rest), 0.0, max(1, apart - 1))]
        # Where the rule counts failures, the count should outgrow a narrow integer.
        together = max(0, length - 2 * apart - JOSTLING) * self.algorithm.realizable
        script += [Move((1.0,), 0.0, together)] if together else []
        left = max(1, length - 2 * apart - together)
        stretch = max(1, left // 400)
        for lap in range(min(100, left)):
            training = self._training_errors[lap * len(self._training_errors) // 100]
            error = _test_errors(setting, training)[1 + lap % 3]
            steps = max(1, min(stretch, int(2 / growth)))
            script += [Move((error, 0.0), training, steps), Move((0.0, error), training, steps)]
            script += [Move((float(lap % 2),), training, 4 * stretch - 2 * steps)]
        return self.case(setting, script, None, "distinct" if length <= SHORT_RUN else "recurring", order=1)


def _is_rounded_far(setting: Setting) -> bool:
    """Whether t would be smaller if it were rounded to the nearest whole number, or only once."""
    schedule = setting.schedule
    unrounded = schedule.algorithm.definitions[t].replace(ceiling, lambda inside: inside)
    return schedule.algorithm.realizable or bool(evaluating(unrounded).xreplace(schedule.values) < schedule.rounds - 1)


def _fastest_growth(setting: Setting) -> float:
    return abs(float(Demands(setting.schedule).growth(1.0))) or 1.0  # a changed constant may stop all growth


def _test_errors(setting: Setting, training_error: float) -> tuple[float, ...]:
    """None, all, and errors on each side of the point at which the rule changes branch."""
    update = setting.schedule.update
    if isinstance(update, Doubling):
        turn = float(update.threshold)
        near = (turn * (1 + EDGE), turn * (1 - EDGE), turn * 1.2, turn * 0.8, 0.4)
    else:
        turn = float(update.cap * (update.slope * training_error + update.offset) / update.step) if update.cap else 1
        near = (0.5, 0.03, 0.001, 0.97 * turn, 1.03 * turn)
    return (0.0, 1.0, *dict.fromkeys(error for error in near if error < 1))
