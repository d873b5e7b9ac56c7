"""Adapters for the Count-Min sketches of Apache DataSketches 5.2.0 and pyprobables 0.7.1."""

from datasketches import count_min_sketch
from probables import CountMinSketch


def datasketches(task):
    rows, columns = (
        count_min_sketch.suggest_num_hashes(1 - task.delta),
        count_min_sketch.suggest_num_buckets(task.epsilon),
    )
    counts = count_min_sketch(rows, columns, int(task.rng.integers(2**32)))
    for key, amount in task.stream:
        counts.update(key, amount)
    return counts.get_estimate


def probables(task):
    counts = CountMinSketch(confidence=1 - task.delta, error_rate=task.epsilon)
    for key, amount in task.stream:
        counts.add(str(key), amount)
    return lambda key: counts.check(str(key))
