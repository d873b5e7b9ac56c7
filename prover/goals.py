"""Have the prover decide the goals of one step, from few facts first, and record what each answer rests on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from time import monotonic
from typing import NamedTuple

from sympy import Eq, S

from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.clock import checked_seconds
from pacproof.prover.decide.recalling import recalled
from pacproof.prover.decide.search.store import Store
from pacproof.prover.domain import conjuncts, domain
from pacproof.prover.flatten import STANDS_FOR, flatten
from pacproof.prover.inference import Goal, Misuse
from pacproof.prover.lemma import Lemma, Step
from pacproof.prover.plain_sums import sums_spelled_out
from pacproof.prover.premises import Background, Problem, Reach, problem
from pacproof.prover.printing import show
from pacproof.prover.rules import at
from pacproof.prover.terms import (
    Constant,
    Quantity,
    Term,
    free_indices,
    parts,
    substitute,
)
from pacproof.prover.verdict import Verdict

LEAST_SECONDS = 0.005
# The steps of a proof ask many questions again.
MOST_ANSWERS = 4096

Tries = Sequence[tuple[Reach, bool]]  # how many facts to take, and whether to use only the cheap methods
QUICK_TRIES = tuple((reach, True) for reach in (Reach.BOUNDS, Reach.WITHIN, Reach.DEFINITIONS))
FULL_TRIES = tuple((reach, False) for reach in (Reach.WITHIN, Reach.DEFINITIONS, Reach.EVERYTHING))
ALL_TRIES = QUICK_TRIES + FULL_TRIES


class Try(NamedTuple):
    reach: Reach
    asked: Problem
    quick: bool
    pin: bool  # whether parameters take their pinned values
    trusts: frozenset[str] = frozenset()  # the rules that gave some of its facts


class Failure(Exception):
    def __init__(self, verdict: Verdict, goal: Goal | None, reason: str, witness: Mapping[str, object]) -> None:
        self.verdict, self.goal, self.reason, self.witness = verdict, goal, reason, witness


class GoalProver:
    def __init__(
        self, step: Step, values: Mapping[Term, Term], thorough: bool, seconds: float, store: Store | None = None
    ) -> None:
        self.deadline, self.store = monotonic() + checked_seconds(seconds), store
        self.step, self.lemma, self.values, self.thorough = step, step.lemma, values, thorough
        self.pinned = {flatten(s)[0].formula: value for s, value in values.items() if not isinstance(s, Constant)}
        self.uses: set[Step] = set()
        self.trusts: set[str] = set()
        self.constants: set[Constant] = set()
        self.decisions: list[Decision] = []
        self.withheld: list[Term] = []  # hypotheses that are not yet known to be defined

    def is_defined(self, statement: Term, facts: Sequence[Term], background: Background, tries: Tries) -> bool:
        def holds(goal: Goal) -> bool:
            asked = ((problem(goal, facts, background, reach), quick) for reach, quick in tries)
            return any(
                self.settles(each, quick=quick, pin=not quick).verdict is Verdict.PROVED for each, quick in asked
            )

        return all(map(holds, domain(statement)))

    def run_with(self, runs: Iterable[Sequence[Term]]) -> Mapping[str, object] | None:
        """The values of the first of these runs whose formulas can all hold."""
        for run in runs:
            facts = self.filled_in(problem(Goal(S.false), run, {}, Reach.BOUNDS).facts)
            if (found := self.ask(facts, S.false, quick=False)).verdict is Verdict.REFUTED:
                return found.witness
        return None

    def establish(self, goal: Goal, facts: Sequence[Term], background: Background) -> None:
        self.check_defined(goal, facts, background)
        self.decide(goal, [*facts, *(condition.statement for condition in domain(goal.statement))], background)

    def check_defined(self, goal: Goal, facts: Sequence[Term], background: Background) -> None:
        for condition in domain(goal.statement):
            # Most such conditions follow from the hypotheses alone, and then recur from step to step.
            alone = problem(Goal(condition.claim), [], background, Reach.WITHIN)
            if self.is_stored(Try(Reach.WITHIN, alone, True, False)) or self.was_decided(condition, facts, background):
                continue
            if self.settles(alone, quick=True).verdict is not Verdict.PROVED:
                self.decide(condition, facts, background)

    def decide(self, goal: Goal, facts: Sequence[Term], background: Background) -> None:
        """Cheap tries first. Only a witness that meets every fact that bears on the goal refutes it."""
        if self.was_decided(goal, facts, background):
            return
        decision = Decision(Verdict.UNKNOWN)
        for each in self.tries(goal, facts, background):
            is_last = each.reach is Reach.EVERYTHING
            if is_last and (decision := self.extended(decision, each.asked)).verdict is Verdict.REFUTED:
                break
            if (decision := self.attempt(each)).verdict is Verdict.PROVED:
                return
        if self.thorough and (spelled_out := self.by_its_sums(goal, facts, background)) is not None:
            decision = spelled_out
        if decision.verdict is Verdict.PROVED:
            return
        unused = [
            f"{show(each)} was not used: name or recall a step that shows it to be defined" for each in self.withheld
        ]
        raise Failure(decision.verdict, goal, "; ".join(filter(None, [decision.reason, *unused])), decision.witness)

    def tries(self, goal: Goal, facts: Sequence[Term], background: Background) -> Iterator[Try]:
        for reach, quick in ALL_TRIES if self.thorough else QUICK_TRIES:
            ends = [] if quick else list(self.at_the_ends(goal, facts))
            asked, trusts = problem(goal, [*facts, *ends], background, reach), frozenset([at.trusts] if ends else [])
            # Most steps hold for all parameters, and proved that way they need not be proved again at the next point.
            yield Try(reach, asked, quick, pin=reach >= Reach.DEFINITIONS, trusts=trusts)

    def attempt(self, each: Try, *, searching: bool = True) -> Decision:
        decision = self.settles(each.asked, quick=each.quick, pin=each.pin, searching=searching)
        if decision.verdict is Verdict.PROVED:
            self.trusts |= each.trusts
        return decision

    def was_decided(self, goal: Goal, facts: Sequence[Term], background: Background) -> bool:
        """Whether the store has a proof for any of the tries. Those that failed before it need not be made again."""
        tries = self.tries(goal, facts, background) if self.store and not self.store.is_empty else ()
        return any(map(self.is_stored, tries))

    def is_stored(self, each: Try) -> bool:
        return bool(self.store) and self.attempt(each, searching=False).verdict is Verdict.PROVED

    def by_its_sums(self, goal: Goal, facts: Sequence[Term], background: Background) -> Decision | None:
        """The last resort, since most steps need to know nothing of what is summed.

        If there are such sums, a witness that takes each for any number refutes nothing.
        """
        near, decision = problem(goal, facts, background, Reach.WITHIN), None
        sums = list(sums_spelled_out((*near.facts, near.claim)))
        for reach, _ in FULL_TRIES if sums else ():
            decision = self.settles(problem(goal, [*facts, *sums], background, reach), quick=False, pin=True)
            if decision.verdict is Verdict.PROVED:
                break
        return decision

    def at_the_ends(self, goal: Goal, facts: Sequence[Term]) -> Iterator[Term]:
        """What holds at every index holds at the first and the last, which a step about w(t) may need."""
        inside = (part for statement in (goal.statement, *facts) for part in parts(statement))
        named = {arg for part in inside if isinstance(part, Quantity) for arg in part.args}
        for fact in (*facts, *(each for each in hypotheses_of(self.lemma) if each not in self.withheld)):
            for index in sorted(free_indices(fact), key=str):
                for end in sorted(named & {S.One, index.size}, key=str):
                    with suppress(Misuse):  # a sum up to the one before the last has no normal form
                        flatten(instance := substitute(fact, {index: end}))
                        yield instance

    def extended(self, earlier: Decision, whole: Problem) -> Decision:
        """A witness against fewer facts, with the lemma's example for the other variables, usually meets them all."""
        if earlier.verdict is not Verdict.REFUTED:
            return earlier
        *facts, claim = self.filled_in((*whole.facts, whole.claim))
        point = {}
        for variable in claim.free_symbols.union(*(fact.free_symbols for fact in facts)):
            meaning, example = STANDS_FOR[variable.name], self.lemma.example
            value = earlier.witness.get(variable.name, example.get(meaning, example.get(type(meaning))))
            if value is not None:
                point[variable.name] = Eq(variable, value, evaluate=False)
        return self.ask((*(point[name] for name in sorted(point)), *facts), claim, quick=False)

    def settles(self, asked: Problem, *, quick: bool, pin: bool = False, searching: bool = True) -> Decision:
        *facts, claim = self.filled_in((*asked.facts, asked.claim), pin=pin)
        decision = self.ask((claim,) if claim in facts else tuple(facts), claim, quick=quick, searching=searching)
        if decision.verdict is Verdict.PROVED:
            self.uses |= asked.drawn_on - {self.step}
            self.decisions.append(decision)
        return decision

    def ask(self, facts: tuple[Term, ...], claim: Term, *, quick: bool, searching: bool = True) -> Decision:
        """A question may take half of the time that is left, so that one hard way does not shut out an easy one."""
        if (key := (facts, claim, quick, store := self.store)) not in _answers:
            if (seconds := (self.deadline - monotonic()) / 2) < LEAST_SECONDS:
                raise Failure(Verdict.UNKNOWN, None, "ran out of time: split the step, or give more --seconds", {})
            decision = recalled(facts, claim, seconds=seconds, quick=quick, store=store) if store else None
            if decision is None and not searching:
                return Decision(Verdict.UNKNOWN)
            if decision is None:
                from pacproof.prover.decide.asking import entails  # the search needs NumPy, and may not be needed

                decision = entails(facts, claim, seconds=seconds, quick=quick, store=store)
            if decision.timed_out:
                return decision
            if len(_answers) >= MOST_ANSWERS:
                del _answers[next(iter(_answers))]
            _answers[key] = decision
        return _answers[key]

    def filled_in(self, formulas: Sequence[Term], *, pin: bool = True) -> tuple[Term, ...]:
        filled = []
        for formula in formulas:
            constants = _constants(formula)
            self.constants |= constants
            values = {constant: self.values.get(constant, constant.value) for constant in constants}
            values |= self.pinned if pin else {}
            filled.append(_substitute(formula, tuple(values.items())) if values else formula)
        return tuple(filled)


_answers: dict[tuple[tuple[Term, ...], Term, bool, Store | None], Decision] = {}


def hypotheses_of(lemma: Lemma) -> list[Term]:
    return [each for given in lemma.assumptions for each in conjuncts(given.statement)]


def in_terms(witness: Mapping[str, object]) -> dict[Term, object]:
    return {STANDS_FOR[name]: value for name, value in witness.items() if name in STANDS_FOR}


@lru_cache(maxsize=16384)
def _substitute(formula: Term, values: tuple[tuple[Term, Term], ...]) -> Term:
    return substitute(formula, dict(values))


@lru_cache(maxsize=16384)
def _constants(formula: Term) -> frozenset[Constant]:
    return frozenset(formula.atoms(Constant))
