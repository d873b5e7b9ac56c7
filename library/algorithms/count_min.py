"""The Count-Min sketch: each of `depth` rows hashes n keys into `width` counters, and a key's estimate is its least."""

from collections import Counter
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from sympy import E, Rational, symbols

from pacproof.library.counting import exactly_one
from pacproof.library.repetition import every_time
from pacproof.prover.language import (
    Assumption, Eq, ForAll, Implies, Ind, Index, IsMin, Lemma, Max, Mean, Ne, Pr, Total, at, ceiling, define, every,
    exp, inclusion, le, log, markov, quantity, substituting, summing,
)  # fmt: skip
from pacproof.prover.specification import Spec

n, depth, width = symbols("n depth width", integer=True)
epsilon, delta = symbols("epsilon delta", real=True)
t, i, j = Index("t", depth), Index("i", n), Index("j", n)

count = quantity("count", i, known=0)  # all that the stream adds to key i
bucket = quantity("bucket", t, i, known=t, integer=True)  # row t's hash of key i
estimate = quantity("estimate", i, known=depth)
collide = Eq(bucket(t, i), bucket(t, j))
total = define("total", Total(count(j), j))
counter = define("counter", Total(Ind(collide) * count(j), j), t, i)

theorem = Lemma(
    "Count-Min",
    "No estimate is below its count, and each is at most ε × the total above it, but for a chance of δ.",
    given=[
        n >= 1,
        depth >= 1,
        epsilon > 0,
        delta > 0,
        delta < 1,
        Assumption("counts", count(i) >= 0, duty="user"),
        Assumption("stream", total > 0, duty="user"),
        Assumption("width", width >= E / epsilon, duty="algorithm"),
        Assumption("depth", depth >= log(1 / delta), duty="algorithm"),
        Assumption("hashing", Implies(Ne(i, j), Pr(collide, t - 1) <= 1 / width), duty="algorithm"),
        Assumption("estimate", IsMin(estimate(i), counter(t, i), t), duty="algorithm"),
    ],
)

# A key's counter holds its own count, and those of the keys that collide with it.
others = Total(Ind(Ne(i, j)) * Ind(collide) * count(j), j)
each = theorem.step(
    Eq(Ind(collide) * count(j), Ind(Eq(i, j)) * count(i) + others.body),
    substituting(count(j), j, i),
    substituting(bucket(t, j), j, i),
)
splits = theorem.step(Eq(counter(t, i), count(i) + others), summing(each, j), exactly_one(i=j, K=i))
theorem.recall(theorem.step(count(j) >= 0, at(count(i) >= 0, i, j)))
theorem.recall(theorem.step(others >= 0, summing(others.body >= 0, j)))
with theorem.suppose(estimate(i) < count(i)):
    below_all = theorem.step(ForAll(counter(t, i) > estimate(i), t), splits, every(counter(t, i) > estimate(i), t))
never_below = theorem.conclude(estimate(i) >= count(i), below_all, label="never below")

# By Markov's inequality, one row is too high with a chance of at most 1/e.
surplus = others - epsilon * total
one_row = theorem.chain(
    Pr(surplus > 0, t - 1),
    le(Pr(others >= epsilon * total, t - 1), inclusion),
    le(Mean(others, t - 1) / (epsilon * total), markov(others, epsilon * total, t - 1)),
    le(1 / (epsilon * width), summing(Ind(Ne(i, j)) * Pr(collide, t - 1) * count(j) <= count(j) / width, j)),
    le(exp(-1)),
)
too_high = estimate(i) > count(i) + epsilon * total
with theorem.suppose(too_high):
    least = theorem.step(ForAll(counter(t, i) >= estimate(i), t))
    in_every_row = theorem.step(ForAll(surplus > 0, t), splits, least, every(surplus > 0, t))
seldom_above = theorem.conclude(
    theorem.chain(
        Pr(too_high),
        le(Pr(ForAll(surplus > 0, t)), in_every_row, inclusion),
        le(exp(-depth), one_row, every_time(t=t, X=surplus, a=1)),
        le(delta),
    ),
    label="seldom above",
)


PRIME, KEYS = 2**61 - 1, 2**31
# A hash that is taken modulo one of these cannot tell it from 0.
USUAL_PRIMES = (
    2**31 - 1, 10**9 + 7, 1_000_003, 998_244_353, 65_537, 10**9 + 9, 10_007, 100_003, 999_983, 65_521, 15_485_863,
    104_729, 7919, 2**19 - 1, 2**17 - 1, 8191, 1009, 997,
)  # fmt: skip


def sketch(task: Any) -> Callable[[int], int]:
    columns, rows = np.ceil([np.e / task.epsilon, np.log(1 / task.delta)]).astype(int).tolist()
    hashes, counters = task.rng.integers([1, 0], PRIME, (rows, 2)).tolist(), Counter[tuple[int, int]]()

    def cells(key: int) -> list[tuple[int, int]]:
        return [(row, (a * key + b) % PRIME % columns) for row, (a, b) in enumerate(hashes)]

    for key, amount in task.stream:
        counters.update(dict.fromkeys(cells(key), amount))
    return lambda key: min(counters[cell] for cell in cells(key))


def on_a_stream(implementation: Callable[[Any], Any]) -> Callable[[Any], list[float]]:
    """Give the counts keys on which weak hashes collide, spread each over the stream, and ask about every key."""

    def estimates(task: Any) -> list[float]:
        strides = (1, 2**8, 2**16, 2**24, int(np.ceil(np.e / task.epsilon)), 720_720, 2_654_435_761)
        spaced = [place * strides[task.layout % len(strides)] % KEYS for place in range(len(task.count))]
        wanted = spaced if task.layout < len(strides) else [0, *USUAL_PRIMES, *spaced]
        keys = list(dict.fromkeys([*wanted, *range(len(spaced))]))[: len(spaced)]  # a long stride comes round again
        task.name_entries(i, "key", keys)
        parts = [
            (key, part)
            for share in (0, 1)
            for key, whole in zip(keys, task.count.tolist(), strict=True)
            if (part := (int(whole) + share) // 2)
        ]
        query = implementation(SimpleNamespace(epsilon=task.epsilon, delta=task.delta, stream=parts, rng=task.rng))
        return [float(query(key)) for key in keys]

    return estimates


# The hardest stream has as many keys as can each be above ε × the total; the others are absent, or come once.
layout, bits, light = symbols("layout bits light", integer=True)
spec = Spec(
    theorem,
    name="count-min",
    task=[epsilon, delta, count, layout],
    returns=estimate,
    only=[
        Eq(count(i), Ind((i > 1) & (i < 1 + 1 / epsilon)) * (8**bits + 1) + light * Ind(i > n / 2)),
        Eq(n, Max(48, ceiling(1 / epsilon))),
        (layout >= 0) & (layout <= 7) & (bits >= 0) & (bits <= 12) & (light >= 0) & (light <= 1),
        (epsilon >= Rational(1, 10_000)) & (epsilon <= Rational(1, 2)) & (delta <= Rational(1, 2)),
    ],
    cases=[{layout: each, epsilon: 0.05, delta: 0.1, bits: 3} for each in range(8)]
    + [
        {layout: 6, epsilon: least, delta: chance, bits: 0, light: 0} for least, chance in ((0.001, 0.001), (1e-4, 0.1))
    ],
    tolerance=1e-12,
    guarantee_only=True,
    adapter=on_a_stream,
    reference=sketch,
)
