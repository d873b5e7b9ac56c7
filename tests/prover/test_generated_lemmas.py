"""Whatever the checker proves from hypotheses that hold in a world must hold in that world."""

import os
import random
from collections import Counter

import pytest
from random_lemmas import RULES, in_steps, is_proved, written
from worlds import SIZES, World, X, b, i, r, t, w, z

from pacproof.errors import InputError
from pacproof.prover.language import Binomial, Eq, Lemma, Not
from pacproof.prover.models import certain_runs

# Set PACPROOF_TRIALS for a longer hunt.
TRIALS = int(os.environ.get("PACPROOF_TRIALS", 120))


@pytest.mark.parametrize("rule", [*RULES, in_steps], ids=lambda rule: rule.__name__)
def test_what_is_proved_holds(rule):
    seen = Counter()
    for seed in range(TRIALS):
        rng = random.Random(f"{rule.__name__} {seed}")
        world = World(rng)
        try:
            step = written(rule, rng, world)
        except InputError:
            continue
        true, proved = world.holds(step.statement), is_proved(step)
        assert true or not proved, (seed, step.statement, step.lemma.assumptions)
        seen[true, proved] += 1
    assert seen[True, True] >= 3 and seen[False, False] >= 3  # the rule was used both rightly and wrongly


def test_a_hypothesis_cannot_vouch_for_its_own_denominator():
    lemma = Lemma("L", given=[*SIZES, Eq(z(r), b / w(r, i))])
    assert not is_proved(lemma.step(Not(Eq(w(r, i), 0))))
    assert not is_proved(lemma.step(Not(Eq(w(t, i), 0))))
    assert not is_proved(lemma.hypotheses)


def test_no_run_is_offered_for_a_law_that_is_denied():
    assert list(certain_runs([Binomial(X, 1, 1)], {})) and not list(certain_runs([Not(Binomial(X, 1, 1))], {}))
