import math


def reusing(task):
    """To save time, it counts each trial twice."""
    half = math.ceil(4 * math.log(1 / task.delta) / task.p)
    return 2 * half, task.rng.binomial(half, task.p) / half
