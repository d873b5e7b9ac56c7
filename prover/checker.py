"""Check one step at a time: turn its reasons into goals, and have the prover decide each."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

from sympy import Eq, Ge, Implies, Not, S, Symbol

from pacproof.errors import InputError
from pacproof.prover import trusted
from pacproof.prover.building import real
from pacproof.prover.citing import Citation
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.search.store import Store
from pacproof.prover.domain import domain
from pacproof.prover.flatten import Flat, flatten
from pacproof.prover.goals import ALL_TRIES, FULL_TRIES, QUICK_TRIES, Failure, GoalProver, hypotheses_of, in_terms
from pacproof.prover.history import is_fixed
from pacproof.prover.inference import Goal, Misuse, Rule
from pacproof.prover.lemma import Step
from pacproof.prover.models import certain_runs, random_runs
from pacproof.prover.premises import Background, Reach, problem
from pacproof.prover.printing import names_in, shared_name, show
from pacproof.prover.terms import (
    Binder,
    Constant,
    FromClass,
    Ind,
    Index,
    Law,
    Mean,
    Quantity,
    Term,
    parts,
)
from pacproof.prover.verdict import STEP_SECONDS, Verdict

# To tell a false claim from one that does not follow. Either way the step is not proved.
SECONDS_TO_CONFIRM = 4.0
# To look for a run on which a cited result is false. Each true one costs this much.
SECONDS_TO_DOUBT = 2.0


@dataclass(frozen=True)
class Outcome:
    """What became of one step, taking the steps that it uses for granted."""

    verdict: Verdict
    goal: Goal | None = None  # the one that failed
    reason: str = ""
    witness: Mapping[Term, object] = field(default_factory=dict)
    uses: frozenset[Step] = frozenset()
    trusts: frozenset[str] = frozenset()
    constants: frozenset[Constant] = frozenset()  # those whose values the verdict depends on
    decisions: tuple[Decision, ...] = ()


def check_step(
    step: Step,
    values: Mapping[Term, Term],
    *,
    thorough: bool = True,
    seconds: float = STEP_SECONDS,
    store: Store | None = None,
) -> Outcome:
    """`values` replaces constants, which otherwise keep their own, and may pin parameters.

    Unless `thorough`, only the prover's cheap methods are tried, and nothing is refuted.
    """
    check = _Check(step, values, thorough, seconds, store)
    verdict, goal, reason, witness = Verdict.PROVED, None, "", {}
    try:
        check.run()
    except (Misuse, InputError) as misuse:  # the second, for a function that the prover does not know
        verdict, reason = Verdict.UNKNOWN, str(misuse)
    except Failure as failure:
        verdict, goal, reason = failure.verdict, failure.goal, failure.reason
        witness = in_terms(failure.witness)
    found = frozenset(check.uses), frozenset(check.trusts), frozenset(check.constants), tuple(check.decisions)
    return Outcome(verdict, goal, reason, witness, *found)


def counterexample(
    step: Step, refuted: Outcome, values: Mapping[Term, Term], seconds: float = STEP_SECONDS
) -> Mapping[Term, object] | None:
    """Values at which the goal that failed is false on a real run, if a small one is found.

    The outcome's own witness may not be: it takes each sum and expectation for a number, of which only the facts at
    hand are known, and w(r) and w(r − 1) for two.
    """
    assert refuted.goal
    hypotheses, denied = hypotheses_of(step.lemma), Not(refuted.goal.statement)
    about_runs = Index | Binder | Mean | Law
    inside = (part for statement in (*hypotheses, denied) for part in parts(statement))
    simple = not any(isinstance(part, about_runs) or (isinstance(part, Quantity) and part.args) for part in inside)
    if simple and not any(map(_may_wait, hypotheses)):
        return refuted.witness
    if step is step.lemma.hypotheses:  # some of which may be undefined, and so no run meets them
        hypotheses = [each for each in hypotheses if not domain(each)]
    plain = {key: real(value) for key, value in refuted.witness.items() if type(key) is Symbol}
    check = GoalProver(step, values, True, min(seconds, SECONDS_TO_CONFIRM))
    with suppress(Misuse, InputError, Failure):
        if not any(isinstance(key, Binder | Mean | Law) for key in refuted.witness):
            for hint in (step.lemma.example | plain, plain):
                if check.run_with(certain_runs(hypotheses, hint, denied)) is not None:
                    return refuted.witness
        for runs in (certain_runs, random_runs):
            if (found := check.run_with(runs(hypotheses, {}, denied))) is not None:
                return {key: value for key, value in in_terms(found).items() if not isinstance(key, Ind)}
    return None


def rules_of(step: Step) -> list[Rule]:
    """The step's rules in order, after a citation for each result of another lemma that it names."""
    rules = [reason for reason in step.reasons if isinstance(reason, Rule)]
    return [*(Citation(fact) for fact in step.named if fact.lemma is not step.lemma), *rules]


class _Check(GoalProver):
    def run(self) -> None:
        if self.step is self.lemma.hypotheses:
            self.check_hypotheses()
            return
        step, rules = self.step, rules_of(self.step)
        earlier = [fact for fact in step.named if fact.lemma is self.lemma]
        self.uses |= {self.lemma.hypotheses, *earlier}
        self.uses |= {rule.conclusion for rule in rules if rule.conclusion}
        facts, goal = [fact.statement for fact in earlier], Goal(step.claim, step.supposed)
        background = self.background(facts)
        for rule in rules:
            if type(rule).__module__.removeprefix("pacproof.prover.") not in trusted.MODULES[trusted.LINKED_RULES]:
                raise Misuse(f"{type(rule).__name__} is not one of the trusted rules")
        inferences = [rule.apply(step) for rule in rules]
        self.trusts |= {rule.trusts for rule in rules}
        self.check_declarations(
            [step.statement, *(g.statement for each in inferences for g in each.needs + each.gives)]
        )
        for inference in inferences:
            if pinned := inference.renames & set(self.values):
                raise Misuse(f"the cited lemma is checked at one value of {min(pinned, key=str)} only")
            for need in inference.needs:
                self.establish(need, facts, background)
            for given in inference.gives:
                # A fact vouches that its terms are defined, which a supposition must first be shown to be.
                self.check_defined(Goal(S.true, given.supposed), facts, background)
                facts.append(given.statement)
        if self.lemma.source:
            self.check_trusted(goal, facts, background)
        else:
            self.establish(goal, facts, background)
        if step.label is not None and isinstance(step.statement, Implies):
            self.check_not_vacuous(background)

    def background(self, facts: Sequence[Term]) -> dict[Flat, Step]:
        """The hypotheses and what is recalled. A hypothesis such as p = w/W counts only once W is known not to be 0."""
        statements = hypotheses_of(self.lemma)
        hypotheses = _answered_by(self.lemma.hypotheses, (each for each in statements if not _may_wait(each)))
        recalled = {flat: fact for fact in self.step.recalled for flat in flatten(fact.statement)}
        for statement in filter(_may_wait, statements):
            usable = (
                self.is_defined(statement, [], hypotheses, QUICK_TRIES)
                or self.is_defined(statement, facts, hypotheses | recalled, QUICK_TRIES)
                or self.is_defined(statement, [], hypotheses, FULL_TRIES[-1:])
            )
            if usable:
                hypotheses |= _answered_by(self.lemma.hypotheses, [statement])
            else:
                self.withheld.append(statement)
        return hypotheses | recalled

    def check_defined(self, goal: Goal, facts: Sequence[Term], background: Background) -> None:
        """The rules need a body to be defined past `upto` too. A witness that may lie there refutes nothing."""
        try:
            super().check_defined(goal, facts, background)
        except Failure as failure:
            if failure.goal is None or failure.verdict is not Verdict.REFUTED:
                raise
            for part in parts(goal.statement):
                if isinstance(part, Binder) and part.upto != part.index.size and failure.goal.claim.has(part.index):
                    reason = f"the body of {show(part)} must be defined at every {part.index}, even past its upto"
                    raise Failure(Verdict.UNKNOWN, failure.goal, f"{reason}: guard it with Max", {}) from None
            raise

    def check_hypotheses(self) -> None:
        if name := shared_name(self.lemma.stated):  # a reader of the lemma must be able to tell what it says
            raise Misuse(f"two different things are named {name}: declare it once, or give each its own name")
        statements = hypotheses_of(self.lemma)
        # A hypothesis may lean on those that are defined everywhere, and on those before it.
        background = _answered_by(self.step, (each for each in statements if not domain(each)))
        for statement in sorted(filter(domain, statements), key=_may_wait):
            if self.lemma.source and _may_wait(statement):  # whoever cites it shows that
                continue
            try:
                self.check_defined(Goal(statement), [], background)
            except Failure:
                # No step has used this hypothesis without showing it to be defined, so there is no circle.
                shown = {flat: step for step in self.lemma.steps if not step.supposed for flat in flatten(step.claim)}
                if not _may_wait(statement) or not self.is_defined(statement, [], shown | background, ALL_TRIES):
                    raise
            background |= _answered_by(self.step, [statement])
        self.check_declarations(statements)
        self.check_can_be_met(statements)

    def check_declarations(self, statements: Sequence[Term]) -> None:
        """Sizes and times are defined, and an index takes some value. A fact about "every r" is no evidence of that."""
        indices = {index for statement in statements for index in _indices(statement)}
        plain = [each for each in hypotheses_of(self.lemma) if not _indices(each)]
        background = _answered_by(self.lemma.hypotheses, (each for each in plain if not _may_wait(each)))
        for name in names_in(statements):
            if isinstance(name, Index) or (isinstance(name, Quantity) and name.known not in (S.Infinity, -S.Infinity)):
                declared = name.size if isinstance(name, Index) else name.known
                self.check_defined(Goal(Eq(declared, declared, evaluate=False)), [], background)
        for index in sorted(indices, key=str):
            if not (index.size.is_integer and is_fixed(index.size)) or index.size.has(Index):
                raise Misuse(
                    f"the size of {index}, {index.size}, must be a whole number: "
                    "make it of symbols with integer=True, or take its ceiling"
                )
            self.decide(Goal(Ge(index.size, 1, evaluate=False), role=f"{index} takes some value"), [], background)

    def check_can_be_met(self, statements: Sequence[Term]) -> None:
        example = {key: value for key, value in self.lemma.example.items() if key not in self.values}
        hints = [example, {}] if example else [{}]
        if any(self.run_with(certain_runs(statements, hint)) is not None for hint in hints):
            return
        facts = self.filled_in(problem(Goal(S.false), statements, {}, Reach.BOUNDS).facts)
        if self.ask(facts, S.false, quick=False).verdict is Verdict.PROVED:
            raise Misuse("the hypotheses contradict each other, so the lemma would hold vacuously")
        if all(self.run_with(random_runs(statements, hint)) is None for hint in hints):
            raise Misuse("no run was found that meets the hypotheses: suggest values with Lemma(..., example={...})")

    def check_trusted(self, goal: Goal, facts: Sequence[Term], background: Background) -> None:
        """A cited result is believed, unless the prover has a counterexample, in numbers or on a small run."""
        if not (_may_wait(goal.statement) and any(map(_may_wait, hypotheses_of(self.lemma)))):
            self.check_defined(goal, facts, background)
        statements = [goal.statement, *(each.statement for each in self.lemma.assumptions)]
        self.constants |= self.lemma.constants
        for constant in sorted(self.lemma.constants, key=str):
            if self.values.get(constant, constant.value) != constant.value:
                raise Misuse(f"its source vouches for it only at {constant} = {constant.value}")
        if all(map(is_fixed, statements)) and not any(map(_indices, statements)):
            try:
                self.decide(goal, facts, background)
            except Failure as failure:
                if failure.verdict is Verdict.REFUTED:
                    raise
        elif not any(isinstance(part, FromClass) for each in statements for part in parts(each)):  # we know no class
            search, found = GoalProver(self.step, self.values, True, SECONDS_TO_DOUBT), None
            runs = (each(hypotheses_of(self.lemma), {}, Not(goal.statement)) for each in (certain_runs, random_runs))
            with suppress(Misuse, InputError, Failure):
                found = search.run_with(chain.from_iterable(runs))
            if found is not None:
                raise Failure(Verdict.REFUTED, goal, "its source must assume more than these hypotheses", found)

    def check_not_vacuous(self, background: Background) -> None:
        statement, premises = self.step.statement, []
        while isinstance(statement, Implies):
            premises.append(statement.args[0])
            statement = statement.args[1]
        facts = problem(Goal(S.false, tuple(premises)), [], background, Reach.WITHIN).facts
        if self.ask(self.filled_in(facts), S.false, quick=True).verdict is Verdict.PROVED:
            raise Misuse(f"its premise, {' and '.join(map(show, premises))}, never holds, so it would hold vacuously")


def _answered_by(step: Step, statements: Iterable[Term]) -> dict[Flat, Step]:
    return {flat: step for statement in statements for flat in flatten(statement)}


@lru_cache(maxsize=16384)
def _may_wait(hypothesis: Term) -> bool:
    """Whether its being defined depends on the run, and so may take steps to show."""
    return not all(is_fixed(condition.claim) for condition in domain(hypothesis))


@lru_cache(maxsize=16384)
def _indices(statement: Term) -> frozenset[Index]:
    return frozenset(part for part in parts(statement) if isinstance(part, Index))
