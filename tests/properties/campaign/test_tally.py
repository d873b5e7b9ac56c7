from fractions import Fraction
from math import comb

import pytest

from pacproof.properties.campaign.tally import Tally, Verdict, lower_bound, upper_bound
from pacproof.properties.campaign.trials import RunResult


def chance_of(counts, runs, rate):
    rate = Fraction(rate)
    return float(sum(comb(runs, count) * rate**count * (1 - rate) ** (runs - count) for count in counts))


@pytest.mark.parametrize("confidence", [0.9, 0.999, 1 - 1e-9])
@pytest.mark.parametrize(("failures", "runs"), [(1, 2), (3, 40), (99, 100)])
def test_each_bound_leaves_exactly_its_tail(failures, runs, confidence):
    tail = pytest.approx(1 - confidence, rel=1e-4)
    assert chance_of(range(failures + 1), runs, upper_bound(failures, runs, confidence)) == tail
    assert chance_of(range(failures, runs + 1), runs, lower_bound(failures, runs, confidence)) == tail


@pytest.mark.parametrize(
    ("met", "missed", "unclear", "verdict"),
    [
        (66, 0, 0, Verdict.AT_MOST),
        (65, 0, 0, Verdict.TOO_FEW),
        (66, 0, 1, Verdict.TOO_FEW),
        (900, 100, 0, Verdict.TOO_FEW),
        (0, 4, 0, Verdict.ABOVE),
        (0, 0, 50, Verdict.TOO_FEW),
    ],
)
def test_the_verdict(met, missed, unclear, verdict):
    outcomes = ["met"] * met + ["missed"] * missed + ["unclear"] * unclear
    tally = Tally([RunResult(*each) for each in enumerate(outcomes)], delta=0.1, confidence=0.999)
    assert (tally.verdict, tally.least_runs) == (verdict, 66)
