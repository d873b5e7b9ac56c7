"""The properties on all six reference algorithms: what `pacproof check` runs after the proof."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

from hypothesis import strategies as st

from pacproof.errors import InputError
from pacproof.impl.builtin import built_in
from pacproof.impl.loop import require_drawable
from pacproof.properties.collaborative.chances import Bets, pooled, verdicts
from pacproof.properties.collaborative.check.adversary import LADDER_DIMENSION
from pacproof.properties.collaborative.check.generate import Recipe, landmarks, recipes
from pacproof.properties.collaborative.check.scenario import Case, Observed
from pacproof.properties.collaborative.statements import about_runs
from pacproof.properties.lemmas import check_run, check_runs
from pacproof.properties.observations import FALSE_ALARM, Observation, merged
from pacproof.properties.shrinking import choice, smallest_failure
from pacproof.prover.lemma import Lemma
from pacproof.prover.terms import Binomial
from pacproof.spec.algorithms import ALGORITHMS
from pacproof.spec.paper import LEMMAS
from pacproof.spec.schedule import Parameters, schedule_for

Changes = Mapping[str, Fraction]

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


@dataclass
class Evidence:
    """What some runs of one algorithm have shown."""

    group: str
    findings: list[Observation] = field(default_factory=list)
    bets: Bets = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    witnesses: dict[str, Case] = field(default_factory=dict)  # for each violated statement, the case reported
    full_rounds: int = 0
    unreached: str = ""  # why some of the runs could not be made

    def observe(self, case: Case) -> Observed:
        observed = case.observe()
        self.include(Evidence(self.group, list(observed.findings), observed.bets, [case]))
        self.witnesses |= {finding.name: case for finding in observed.findings if finding.violation}
        return observed

    def include(self, later: Evidence) -> None:
        """The later violation of a statement is kept, since Hypothesis shrinks as it goes."""
        self.findings = merged([*later.findings, *self.findings])
        self.bets = pooled([self.bets, later.bets])
        self.cases += later.cases
        self.witnesses |= later.witnesses
        self.full_rounds += later.full_rounds
        self.unreached = self.unreached or later.unreached

    def statistical(self, budget: float = FALSE_ALARM) -> list[Observation]:
        return verdicts(self.bets, budget)


def jobs(effort: Effort, changes: Changes, seed: int) -> list[Callable[[], Evidence]]:
    """Each is a function of its arguments alone. The order puts long jobs first, and compiles two loops at once."""
    longest_first = sorted(ALGORITHMS, key=lambda name: -schedule_for(name, effort.full_run_at).rounds)
    full = [partial(full_run, name, effort.full_run_at, changes, seed) for name in longest_first]
    searches = [partial(search, name, effort.examples, changes, seed) for name in ALGORITHMS]
    tuned = [partial(tuned_runs, name, at, seed) for name in ALGORITHMS for at in effort.tuned_at]
    return [
        full[0],
        searches[0],
        *full[1:3],
        *tuned,
        *searches[1:],
        *full[3:],
        partial(tail_bounds, 5 * effort.examples, seed),
    ]


def gathered(results: Iterable[Evidence]) -> list[Evidence]:
    groups: dict[str, Evidence] = {}
    for result in sorted(results, key=lambda each: -each.full_rounds):  # so that a short witness replaces a long one
        groups.setdefault(result.group, Evidence(result.group)).include(result)
    order = [*ALGORITHMS, *(f"{name} tuned" for name in ALGORITHMS)]
    return sorted(groups.values(), key=lambda each: order.index(each.group) if each.group in order else len(order))


def full_run(algorithm: str, parameters: Parameters, changes: Changes, seed: int) -> Evidence:
    try:
        schedule = schedule_for(algorithm, parameters, changes)
        require_drawable(schedule)
    except InputError as reason:
        return Evidence(algorithm, unreached=str(reason))
    if schedule.rounds > MAX_ROUNDS:
        return Evidence(algorithm, unreached=f"a full run has more than {MAX_ROUNDS:,} rounds: use `pacproof run`")
    instance = built_in("thresholds" if schedule.algorithm.realizable else "conflict", parameters.k)
    evidence = Evidence(algorithm, full_rounds=schedule.rounds)
    evidence.observe(Case(schedule, instance, seed))
    return evidence


def search(name: str, examples: int, changes: Changes, seed: int) -> Evidence:
    algorithm, evidence = ALGORITHMS[name], Evidence(name)
    seen: dict[Recipe, bool] = {}  # a run that is made twice is one piece of evidence, not two

    def fails(recipe: Recipe) -> bool:
        if recipe not in seen:
            try:
                seen[recipe] = evidence.observe(recipe.case(recipe.schedule(algorithm, changes), seed)).violated
            except InputError:  # changed constants may put these parameters out of range
                if not changes:
                    raise
                seen[recipe] = False
        return seen[recipe]

    for recipe in landmarks(algorithm):
        fails(recipe)
    if smallest := smallest_failure(recipes(algorithm), fails, examples, seed):
        case = smallest.case(smallest.schedule(algorithm, changes), seed)
        violated = [replace(each, cases=0, held=0) for each in case.observe().findings if each.violation]
        evidence.include(Evidence(name, violated, witnesses={each.name: case for each in violated}))
    return evidence


def tuned_runs(name: str, parameters: Parameters, seed: int) -> Evidence:
    """Tuned schedules have little slack, so the adversary comes much nearer to their bounds."""
    from pacproof.spec.tuning import tuned_schedule

    schedule, evidence = tuned_schedule(name, parameters), Evidence(f"{name} tuned")
    for recipe in landmarks(schedule.algorithm):
        case = recipe.case(schedule, seed)
        evidence.observe(case if recipe.aim and not recipe.rigged else replace(case, rounds=None, every_round=False))
    evidence.full_rounds = schedule.rounds
    return evidence


def tail_lemmas() -> list[Lemma]:
    """The lemmas about any average of coins, such as the Chernoff bounds."""
    with_law = (lemma for lemma in LEMMAS if any(each.statement.has(Binomial) for each in lemma.assumptions))
    return [lemma for lemma in with_law if not any(about_runs(each.statement) for each in lemma.assumptions)]


def tail_bounds(examples: int, seed: int) -> Evidence:
    def fractions(text: str) -> st.SearchStrategy[Fraction]:
        return choice([Fraction(each) for each in text.split()])

    values = {
        "n": choice((1, 2, 7, 24, 100, 1480, 5000, 343_281)),
        "μ": fractions("0 1 1/2 1/10 1/60 1/1000 9/10 1/3"),
        "X": fractions("0 1"),
        "s": fractions("1/4 1 1/100 1/2 999/1000 2 3/2 10"),
        "λ": fractions("0 1/1000 -1/1000 1/100"),
        "level": fractions("1 1/100"),
        "α′": fractions("1 1/12 1/35 1/1000"),
        "ε′": fractions("1/25 1/600 1/2 1/100000"),
    }
    far_tail = {"n": 1, "μ": 0, "X": 0, "s": 1, "λ": 0, "level": 1, "α′": 1, "ε′": 1}  # s ≥ 1, whatever the seed
    findings: list[Observation] = []
    for lemma in tail_lemmas():
        with warnings.catch_warnings(action="ignore"):  # many of these values are meant to be left out
            searched = check_runs(lemma, st.fixed_dictionaries(values), examples=examples, seed=seed)
        concluded = {step.name for step in lemma.conclusions}  # they are summed over the law, and X is not drawn
        findings += [
            each for each in (*searched.findings, *check_run(lemma, far_tail).findings) if each.name in concluded
        ]
    return Evidence("tail bounds", merged(findings))
