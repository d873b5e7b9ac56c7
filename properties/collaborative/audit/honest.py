"""A run on real players, to see whether a learner that departs from the algorithm breaks the guarantee too."""

import numpy as np

from pacproof.impl.instance import Instance
from pacproof.impl.interface import Learner, labels_of
from pacproof.impl.sampled_task import InstanceExamples, Task
from pacproof.properties.collaborative.audit.recorder import CALL_WORK, RoundRecorder
from pacproof.properties.collaborative.audit.statistical_tests import OUTPUT_THRESHOLD, kl_evidence

# Calls of an output with random labels. They show an error that is 0.25 above the bound.
DRAWS = 400


def _instance(k: int) -> Instance:
    """Player i draws the points 2i and 2i + 1, with labels 0 and 1. Classifier i errs on them, and the last on none."""
    owners, labels = np.divmod(np.arange(2 * k), 2)
    players = np.zeros((k, 2 * k, 2))
    players[owners, np.arange(2 * k), labels] = 0.5
    return Instance.of(players, labels ^ (np.arange(k + 1)[:, None] == owners))


def breach(learner: Learner, recorder: RoundRecorder) -> str:
    """How the learner's output breaks the guarantee, if it does."""
    schedule, examples = recorder.demands.schedule, InstanceExamples(_instance(recorder.k), features=2)
    task = Task(schedule, examples, recorder.case.seed, lambda rows: recorder.charge(CALL_WORK * (1 + rows // 10)))
    output, bound, totals = learner(task), schedule.bound(0), np.zeros(recorder.k)
    for draws in range(1, DRAWS + 1):
        recorder.charge(CALL_WORK * schedule.rounds)
        totals += examples.errors_of(labels_of(output, examples.X.copy()))
        error = totals.max() / draws
        if error <= bound:
            break
        if not schedule.algorithm.averages or kl_evidence(error, bound, draws) > OUTPUT_THRESHOLD:
            observed = f"player {totals.argmax()}'s error was {error:.3g}, where the theorem allows {bound:g}"
            return f"in an honest run at {recorder.case.setting}, {observed}"
    return ""
