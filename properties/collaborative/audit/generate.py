"""The cases of an audit: random ones for Hypothesis to draw and shrink, and directed ones that every audit runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import get_args

import numpy as np
from hypothesis import strategies as st
from msgspec.structs import replace

from pacproof.errors import InputError
from pacproof.properties.collaborative.audit.demands import Demands
from pacproof.properties.collaborative.audit.scenario import Answers, Case, Move, Setting
from pacproof.properties.shrinking import choice
from pacproof.prover.building import evaluating
from pacproof.prover.functions import ceiling
from pacproof.spec.algorithms import Algorithm
from pacproof.spec.schedule import Doubling
from pacproof.spec.setting import t

# Nearly the top of the range, where runs are shortest and samples smallest.
CHEAPEST_EPSILON, CHEAPEST_DELTA, CHEAPEST_ALPHA = 0.95, 0.9, 0.99
# An error this near the threshold gives the last count of mistakes on its side, and never a tie or one within rounding.
EDGE = 1e-4
# Logarithms of ratios between weights: just beyond the largest double, well within doubles, and beyond the least one.
OVERFLOW, WITHIN_DOUBLES, BEYOND_DOUBLES = 712.0, 555.0, 760.0
# Runs up to this long are cheap enough to be made in full, many times.
SHORT_RUN = 2500
# A non-realizable learner is followed past this round, where a round number or a limit on rounds might show.
LATE_ROUND = 101_000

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
    deep: bool = False  # every algorithm's weights are taken beyond the reach of doubles and back


PROFILES = {
    "quick": Profile(10, 70, late_runs=False),
    "default": Profile(40, 1100, late_runs=True),
    "thorough": Profile(400, 10_000, late_runs=True, deep=True),
}


@dataclass(frozen=True)
class CaseGenerator:
    """`settle` turns wanted parameters into the setting that is used: it adds the constants, and may move them."""

    algorithm: Algorithm
    settle: Callable[[Setting], Setting]
    profile: Profile
    seed: int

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
        return self._case(self.cheapest, [Move((1.0, 0.0))], rounds=2)

    def measuring(self, size: int) -> tuple[Case, Case]:
        """Two cases that differ in d, and so in the size of S alone, which is at least about `size`."""
        plain = self.setting()
        epsilon = float(plain.epsilon) * min(1, plain.schedule.training_samples / size)
        small = self.setting(d=2, epsilon=float(f"{epsilon:.2g}"))
        return Case(small, rounds=1, seed=self.seed), Case(replace(small, d=4), rounds=1, seed=self.seed)

    def _case(
        self, setting: Setting, script: Sequence[Move], rounds: int | None, answers: Answers = "distinct"
    ) -> Case:
        whole = rounds is None or rounds >= setting.schedule.rounds
        return Case(setting, tuple(script), None if whole else rounds, answers, self.seed)

    def random(self) -> st.SearchStrategy[Case]:
        """Each choice shrinks towards the cheapest and the plainest."""

        @st.composite
        def cases(draw: st.DrawFn) -> Case:
            setting = self.setting(
                draw(choice(range(2, 13))),
                draw(choice((1, 2, 3, 5, 10))),
                draw(choice((0.75, 0.6, 0.5, 0.37, 0.3, 0.2, 0.1))),
                draw(choice((0.9, 0.5, 0.3, 0.1, 0.05, 0.01, 1e-3, 1e-6))),
                draw(choice((0.99, 0.9, 0.8, 0.65, 0.5, 0.3))) if not self.algorithm.realizable else 0,
            )
            training = draw(choice(self._training_errors))
            errors = choice(_test_errors(setting, training))
            tests = st.lists(errors, min_size=1, max_size=setting.k).map(tuple)
            script = draw(
                st.lists(st.builds(Move, tests, st.just(training), choice(range(1, 5))), min_size=1, max_size=4)
            )
            answers: Answers = draw(choice(get_args(Answers)))
            return self._case(setting, script, draw(choice(range(1, 25))), answers)

        return cases()

    @property
    def _training_errors(self) -> tuple[float, ...]:
        return (0.0,) if self.algorithm.realizable else (0.0, 0.3, 0.1, 0.02, 0.45)

    def directed(self) -> Iterator[Case]:
        """Short cases for each branch of the rule, each corner of the parameters and each way of voting."""
        rng, short = np.random.default_rng(self.seed), self.cheapest.schedule.rounds <= SHORT_RUN

        def mixed(setting: Setting, rounds: int | None, answers: Answers = "distinct") -> Case:
            return self._case(setting, self._rotations(setting, rng), rounds, answers)

        for training in self._training_errors[:2]:
            for error in _test_errors(self.cheapest, training)[1:]:
                yield self._case(self.cheapest, [Move((error, 0.0), training), Move((0.0, error), training, 3)], 4)
        for answers in ("distinct", "recurring"):
            yield mixed(self.cheapest, None if short else 60, answers)
        yield self._case(self.cheapest, [Move((0.0,))], SHORT_RUN, "constant")
        yield self._case(self.cheapest, [Move((1.0, 0.0))], 300, "constant")
        for k, delta in ((3, 0.3), (4, 0.6), (5, 0.05), (8, 0.25)):
            yield mixed(self.setting(k, epsilon=0.75, delta=delta), None if short else 40, "recurring")
        if not self.algorithm.realizable:
            for setting in (self.cheapest, self.setting(epsilon=0.1)):
                yield self._case(setting, self._tug(setting), 1500, "recurring")
        for k in dict.fromkeys((*MANY_PLAYERS, self.profile.most_players)):
            if k <= self.profile.most_players:
                setting = self.setting(k, epsilon=0.75)
                whole = k * setting.schedule.rounds <= 75 * self.profile.most_players
                yield mixed(setting, None if whole else 12)
                if whole and k == self.profile.most_players:  # only many players make R1 long
                    yield from self._racing(setting)
        for corner in CORNERS:
            yield mixed(self.setting(*corner), 20)

    def _racing(self, setting: Setting) -> Iterator[Case]:
        """The first player and the last leave the rest behind: a step apart, then one after the other."""
        rest, t = (0.0,) * (setting.k - 2), setting.schedule.rounds
        first, last, both = (1.0, *rest, 0.0), (0.0, *rest, 1.0), (1.0, *rest, 1.0)
        yield self._case(setting, [Move(last), Move(both, rounds=t)], None, "recurring")
        yield self._case(setting, [Move(first, rounds=max(1, t // 2)), Move(last, rounds=t)], None)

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

    def long(self) -> Iterator[Case]:
        """A full run at the cheapest parameters; then, if that was too short to strain the weights, a longer one."""
        yield self._lopsided(self.cheapest, None)
        rounds = self._straining_rounds(self.cheapest)
        if self.profile.late_runs and self.cheapest.schedule.rounds < rounds:
            realizable = self.algorithm.realizable
            for power in range(1, 40):
                if realizable:
                    setting = self.setting(delta=float(f"1e-{power}"))
                else:
                    setting = self.setting(3, epsilon=round(0.4 / power, 3), alpha=0.96)
                rounds = self._straining_rounds(setting)
                if setting.schedule.rounds >= rounds:
                    yield self._lopsided(setting, None if realizable else rounds)
                    return
                if setting.schedule.rounds == self.cheapest.schedule.rounds:
                    return  # no parameter makes R1 long

    @property
    def _strain(self) -> tuple[float, float]:
        """How far apart the weights go, and how much further they then climb together, as logarithms.

        NR1 and NR2 leave the range of doubles, and come back, within their cheapest run. By the proof of Theorem 2,
        R2's weights stay within it unless δ/k is below 1e-10.
        """
        if self._is_capped or self.profile.deep:
            return BEYOND_DOUBLES, 0
        return WITHIN_DOUBLES, 0 if self.algorithm.realizable else OVERFLOW - WITHIN_DOUBLES

    def _straining_rounds(self, setting: Setting) -> int:
        depth, climb = self._strain
        rounds = ceil((2 * depth + climb) / _fastest_growth(setting)) + 10
        return rounds if self.algorithm.realizable else max(rounds, LATE_ROUND)

    def _lopsided(self, setting: Setting, rounds: int | None) -> Case:
        """One player pulls far ahead, the others catch up, all climb together, and then they jostle to the end."""
        growth, length = _fastest_growth(setting), rounds or setting.schedule.rounds
        apart, together = (ceil(part / growth) for part in self._strain)
        if 2 * apart + together >= length:
            apart, together = max(1, length // 3), 0
        rest = (1.0,) * (setting.k - 1)
        script = [Move((1.0,) + (0.0,) * len(rest), 0.0, apart), Move((0.0, *rest), 0.0, apart)]
        script += [Move((1.0,), 0.0, together)] if together else []
        left = max(1, length - 2 * apart - together)
        stretch = max(1, left // 400)
        for lap in range(min(100, left)):
            training = self._training_errors[lap * len(self._training_errors) // 100]
            error = _test_errors(setting, training)[1 + lap % 3]
            steps = max(1, min(stretch, int(2 / growth)))
            script += [Move((error, 0.0), training, steps), Move((0.0, error), training, steps)]
            script += [Move((float(lap % 2),), training, 4 * stretch - 2 * steps)]
        return self._case(setting, script, rounds, "distinct" if length <= SHORT_RUN else "recurring")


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
