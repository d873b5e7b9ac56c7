"""The runs that `pacproof check` makes of each reference algorithm, and its search of the tail bounds."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from hypothesis import strategies as st

from pacproof.errors import InputError
from pacproof.impl.builtin import built_in
from pacproof.impl.loop import require_drawable
from pacproof.properties.collaborative.check.adversary import LADDER_DIMENSION
from pacproof.properties.collaborative.check.generate import Recipe, landmarks, recipes
from pacproof.properties.collaborative.check.scenario import Case
from pacproof.properties.collaborative.statements import about_runs
from pacproof.properties.lemmas import check_run, check_runs
from pacproof.properties.observations import Observation, merged
from pacproof.properties.shrinking import choice, smallest_failure
from pacproof.prover.lemma import Lemma
from pacproof.prover.terms import Binomial
from pacproof.spec.algorithms import ALGORITHMS
from pacproof.spec.paper import LEMMAS
from pacproof.spec.schedule import Parameters, schedule_for

Changes = Mapping[str, Fraction]
# It makes a run, and says whether that broke an exact statement.
Attempt = Callable[[Case], bool]

STANDARD = Parameters.of(8, 4, "0.1", "0.1", "0.5")
CHEAP = Parameters.of(2, 4, "0.6", "0.5", "0.99")
# Constants under which a run has more rounds than this would keep `check` busy for many minutes.
MAX_ROUNDS = 50_000_000
# How near its bound the search must drive a statement, at the paper's constants: R1's 9/8, and the cap on s_i.
TARGETS = {"R1": ("Potential of R1: one round", 0.99), "NR1": ("Steps: range", 1.0), "NR2": ("Steps: range", 1.0)}


@dataclass(frozen=True)
class Effort:
    examples: int  # Hypothesis's, for each algorithm
    full_run_at: Parameters
    tuned_at: Sequence[Parameters]


_TUNED = Parameters.of(9, LADDER_DIMENSION, "0.3", "0.1", "0.9")
PROFILES = {
    "quick": Effort(5, CHEAP, ()),
    "default": Effort(25, STANDARD, (_TUNED,)),
    "thorough": Effort(300, STANDARD, (_TUNED, replace(STANDARD, k=17, d=LADDER_DIMENSION))),
}


def full_run(algorithm: str, parameters: Parameters, changes: Changes, seed: int) -> Case:
    schedule = schedule_for(algorithm, parameters, changes)
    require_drawable(schedule)
    if schedule.rounds > MAX_ROUNDS:
        raise InputError(f"a full run has more than {MAX_ROUNDS:,} rounds: use `pacproof run`")
    return Case(schedule, built_in("thresholds" if schedule.algorithm.realizable else "conflict", parameters.k), seed)


def search(attempt: Attempt, name: str, examples: int, changes: Changes, seed: int) -> None:
    algorithm = ALGORITHMS[name]

    @cache
    def fails(recipe: Recipe) -> bool:
        with suppress(*[InputError] * bool(changes)):  # changed constants may put these parameters out of range
            schedule = recipe.schedule(algorithm, changes)
            require_drawable(schedule)
            return attempt(recipe.case(schedule, seed))
        return False

    for recipe in landmarks(algorithm):
        fails(recipe)
    smallest_failure(recipes(algorithm), fails, examples, seed)


def tuned_runs(name: str, parameters: Parameters, seed: int) -> list[Case]:
    """Tuned schedules have little slack, so the adversary comes much nearer to their bounds."""
    from pacproof.spec.tuning import tuned_schedule

    schedule = tuned_schedule(name, parameters)
    cases = (recipe.case(schedule, seed) for recipe in landmarks(schedule.algorithm))
    return [case if case.aim and not case.rigged else replace(case, rounds=None, every_round=False) for case in cases]


def warm_up() -> None:
    """Load the compiled loops once, for every fork to inherit."""
    for recipe in landmarks(ALGORITHMS["R1"])[-2:]:
        recipe.case(recipe.schedule(ALGORITHMS["R1"], {}), 0).observe()


def tail_lemmas() -> list[Lemma]:
    """The lemmas about any average of coins, such as the Chernoff bounds."""
    with_law = (lemma for lemma in LEMMAS if any(each.statement.has(Binomial) for each in lemma.assumptions))
    return [lemma for lemma in with_law if not any(about_runs(each.statement) for each in lemma.assumptions)]


def tail_bounds(examples: int, seed: int) -> list[Observation]:
    def fractions(text: str) -> st.SearchStrategy[Fraction]:
        return choice([Fraction(each) for each in text.split()])

    values = {
        "n": choice((1, 2, 7, 24, 100, 1480, 5000, 343_281)),
        "μ": fractions("0 1 1/2 1/10 1/60 1/1000 9/10 1/3"),
        "s": fractions("1/4 1 1/100 1/2 999/1000 2 3/2 10"),
        "λ": fractions("0 1/1000 -1/1000 1/100"),
        "level": fractions("1 1/100"),
        "α′": fractions("1 1/12 1/35 1/1000"),
        "ε′": fractions("1/25 1/600 1/2 1/100000"),
    }
    # A share that the law cannot give would be a failure, and end the search.
    runs = st.fixed_dictionaries(values).map(lambda run: run | {"X": int(run["μ"] == 1)})
    far_tail = {"n": 1, "μ": 0, "X": 0, "s": 1, "λ": 0, "level": 1, "α′": 1, "ε′": 1}  # s ≥ 1, whatever the seed
    findings: list[Observation] = []
    for lemma in tail_lemmas():
        with warnings.catch_warnings(action="ignore"):  # many of these values are meant to be left out
            searched = check_runs(lemma, runs, examples=examples, seed=seed)
        concluded = {step.name for step in lemma.conclusions}  # they are summed over the law, and X is not drawn
        findings += [
            each for each in (*searched.findings, *check_run(lemma, far_tail).findings) if each.name in concluded
        ]
    return merged(findings)
