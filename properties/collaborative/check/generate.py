"""The runs that the properties are tried on. Each is built to meet the theorem's hypotheses; none is filtered."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from pacproof.impl.builtin import built_in
from pacproof.impl.instance import Instance
from pacproof.properties.collaborative.check.adversary import LADDER_DIMENSION, Aim, ladder, telling_levels
from pacproof.properties.collaborative.check.scenario import Case
from pacproof.properties.shrinking import choice
from pacproof.spec.algorithms import Algorithm
from pacproof.spec.schedule import Parameters, Schedule, schedule_for

# A run of more rounds times players than this is cut short, at PREFIX_CELLS.
WHOLE_CELLS, PREFIX_CELLS = 60_000, 8_000
# Enough for the adversary to see NR2 through to its end, with two players.
RIGGED_CELLS = 600_000
LADDER, UNEVEN_LADDER, ARBITRARY = "ladder", "ladder with no perfect classifier", "arbitrary"


@dataclass(frozen=True)
class Recipe:
    """A case in a few plain values, which Hypothesis can shrink."""

    k: int
    epsilon: str
    delta: str
    alpha: str
    instance: str
    aim: Aim | None = None
    rigged: bool = False
    variant: int = 0
    whole_cells: int = WHOLE_CELLS

    def schedule(self, algorithm: Algorithm, changes: Mapping[str, Fraction]) -> Schedule:
        parameters = Parameters.of(self.k, LADDER_DIMENSION, self.epsilon, self.delta, self.alpha)
        return schedule_for(algorithm, parameters, changes)

    def case(self, schedule: Schedule, seed: int) -> Case:
        """Hypothesis's draws are no random sample, so the run's coins come from the seed and all of the recipe."""
        entropy = [seed, zlib.crc32(repr((self, schedule)).encode())]
        own_seed, instance_seed = map(int, np.random.SeedSequence(entropy).generate_state(2, np.uint64))
        k = schedule.parameters.k
        if self.instance == ARBITRARY:
            instance = arbitrary(k, np.random.default_rng(instance_seed), realizable=schedule.algorithm.realizable)
        elif self.instance in (LADDER, UNEVEN_LADDER):
            instance = ladder(k, telling_levels(schedule), perfect=self.instance == LADDER)
        else:
            instance = built_in(self.instance, k)
        rounds = None if schedule.rounds * k <= self.whole_cells else PREFIX_CELLS // k
        return Case(schedule, instance, own_seed, self.aim, self.rigged and bool(self.aim), rounds, every_round=True)


def arbitrary(k: int, rng: np.random.Generator, *, realizable: bool) -> Instance:
    """A random class, and masses of every order of magnitude, with some points that a player never draws."""
    points, count = rng.integers(1, 13), rng.integers(1, 41)
    classifiers = rng.integers(0, 2, (count, points))
    mass = 10 ** rng.uniform(-6, 0, (k, points, 2)) * (rng.random((k, points, 1)) < 0.7)
    mass[:, 0] += 1e-3
    if realizable:
        mass[:, np.arange(points), 1 - classifiers[-1]] = 0
    return Instance.of(mass / mass.sum(axis=(1, 2), keepdims=True), classifiers, LADDER_DIMENSION)


def recipes(algorithm: Algorithm) -> st.SearchStrategy[Recipe]:
    least = 1 if algorithm.name in ("R2", "NR2", "NR2-AVG") else 2
    instances: tuple[str, ...]
    if algorithm.realizable:
        epsilons, instances = ("0.5", "0.1", "1/3", "0.001"), (LADDER, ARBITRARY, "thresholds", "intervals")
    else:
        epsilons, instances = (
            ("0.6", "0.1", "1/3", "0.01"),
            (LADDER, UNEVEN_LADDER, ARBITRARY, "conflict", "outlier", "noisy"),
        )
    return st.builds(
        Recipe,
        k=choice((least, 2, 3, 4, 8, 9, 17, 24)),
        epsilon=choice(epsilons),
        delta=choice(("0.9", "0.1", "0.5", "1e-6")),
        alpha=choice(("0.99", "0.8")),
        instance=choice(instances),
        aim=choice((None, *Aim)),
        rigged=st.booleans(),
        variant=choice(range(16)),
    )


def landmarks(algorithm: Algorithm) -> list[Recipe]:
    """Runs that are always made, so that whatever the seed every premise holds somewhere and the bounds are neared."""
    if algorithm.realizable:  # 2/17 is the nearest that few players come to 1/8
        base = Recipe(17, "0.1", "0.5", "0.99", LADDER)
        others = [replace(base, instance="thresholds")]
    else:
        base = Recipe(2, "0.6", "0.9", "0.99", UNEVEN_LADDER)
        others = [Recipe(200, "0.01", "0.5", "0.99", "outlier")]  # a light player with a large error reaches the cap
    rigged = [replace(base, aim=aim, rigged=True, whole_cells=RIGGED_CELLS) for aim in (Aim.POTENTIAL, Aim.VICTIM)]
    return [*rigged, *(replace(base, aim=aim) for aim in Aim), *others]
