"""Each algorithm's reference passes its own audit, one slip in it does not, and the published findings stand."""

import inspect
import re
from pathlib import Path

import pytest

from pacproof import audit
from pacproof.library.catalog import ALGORITHMS, page
from pacproof.properties.catalog import LIBRARY

PUBLISHED = Path(__file__).parents[2] / "examples" / "published"
SLIPS = {
    "hedge": ("task.eta *", "1.001 * task.eta *", "mixture"),
    "exp3": ("task.k * chances[chosen]", "task.k * chances[chosen] + 1e-4", "mixture"),
    "ucb1": ("np.log(done)", "np.log(done + 1)", "choice"),
    "adaboost": ("right / mistaken", "right / (mistaken + 1e-4)", "weights"),
    "perceptron": ("point) <= 0", "point) < 0", "update"),
    "ogd": ("np.sqrt(point @ point)", "abs(point).max()", "update"),
    "median-of-means": ("np.ceil", "np.floor", "blocks"),
    "count-min": ("(a * key + b) % PRIME", "(key + b)", "seldom above"),
}
# What a reader needs to find the slip.
WORDS = {
    "count-min": r"delta at key \d+: .* key = \(0, \d+",
    "perceptron": r"in round 1, .* as the call of round 2 shows: observed 0.* round 2: w = \(0\)",
    "ucb1": r"at i = \d, j = \d, where arm\(t\) = i: .* pulls\(t - 1, j\) = \d",
}


def test_every_algorithm_can_be_asked_for_by_name():
    assert sorted(LIBRARY) == sorted(ALGORITHMS) == sorted(SLIPS)


@pytest.mark.parametrize("name", LIBRARY)
@pytest.mark.slow
def test_the_reference_passes(name):
    report = audit(page(name).module.spec.reference, name, profile="quick", save_in=None)
    assert report.passed, str(report)


@pytest.mark.parametrize("name", LIBRARY)
def test_a_slip_is_named(name):
    (old, new, clause), module = SLIPS[name], page(name).module
    names = dict(vars(module))
    exec(inspect.getsource(module.spec.reference).replace(old, new), names)
    report = audit(names[module.spec.reference.__name__], name, profile="quick", save_in=None)
    assert clause in [finding.name for finding in report.findings], str(report)
    assert re.search(WORDS.get(name, ""), str(report), re.DOTALL), str(report)


@pytest.mark.parametrize(
    ("adapter", "name", "clause"), [("exp3", "exp3", "number-range"), ("counter", "count-min", "never below")]
)
@pytest.mark.slow
def test_a_finding_in_river(adapter, name, clause):
    report = audit(f"{PUBLISHED}/of_river.py:{adapter}", name, profile="quick", save_in=None)
    assert clause in [finding.name for finding in report.findings], str(report)
