"""Check one step at a time: turn its reasons into goals, and have the prover decide each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial

from sympy import And, Eq, Ge, Implies, S

from pacproof.errors import InputError
from pacproof.prover.citing import Citation
from pacproof.prover.decide import Decision, entails, satisfy
from pacproof.prover.domain import conjuncts, domain
from pacproof.prover.flatten import STANDS_FOR, Flat, flatten
from pacproof.prover.history import is_fixed
from pacproof.prover.lemma import Goal, Misuse, Rule, Step
from pacproof.prover.models import candidate_runs
from pacproof.prover.premises import Background, Problem, Reach, problem
from pacproof.prover.rules import at
from pacproof.prover.terms import Constant, Index, Quantity, Term, free_indices, parts, substitute
from pacproof.prover.verdict import Verdict

# For one question to the prover. The paper's hardest takes under a second, so a loaded CI machine never meets this.
SECONDS = 15.0

QUICK_TRIES = tuple((reach, True) for reach in (Reach.BOUNDS, Reach.WITHIN, Reach.DEFINITIONS))
FULL_TRIES = tuple((reach, False) for reach in (Reach.WITHIN, Reach.DEFINITIONS, Reach.EVERYTHING))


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


class _Failure(Exception):
    def __init__(self, verdict: Verdict, goal: Goal | None, reason: str, witness: Mapping[str, object]) -> None:
        self.verdict, self.goal, self.reason, self.witness = verdict, goal, reason, witness


def check_step(step: Step, values: Mapping[Term, Term], *, thorough: bool = True) -> Outcome:
    """`values` replaces constants, which otherwise keep their own, and may pin parameters.

    Unless `thorough`, only the prover's cheap methods are tried, and nothing is refuted.
    """
    check = _Check(step, values, thorough)
    verdict, goal, reason, witness = Verdict.PROVED, None, "", {}
    try:
        check.run()
    except (Misuse, InputError) as misuse:  # the second, for a function that the prover does not know
        verdict, reason = Verdict.UNKNOWN, str(misuse)
    except _Failure as failure:
        verdict, goal, reason = failure.verdict, failure.goal, failure.reason
        witness = {STANDS_FOR[name]: value for name, value in failure.witness.items() if name in STANDS_FOR}
    found = frozenset(check.uses), frozenset(check.trusts), frozenset(check.constants), tuple(check.decisions)
    return Outcome(verdict, goal, reason, witness, *found)


def rules_of(step: Step) -> list[Rule]:
    """The step's rules in order, after a citation for each result of another lemma that it names."""
    rules = [reason for reason in step.reasons if isinstance(reason, Rule)]
    return [*(Citation(fact) for fact in step.named if fact.lemma is not step.lemma), *rules]


class _Check:
    def __init__(self, step: Step, values: Mapping[Term, Term], thorough: bool) -> None:
        self.step, self.lemma, self.values, self.thorough = step, step.lemma, values, thorough
        self.pinned = {flatten(s)[0].formula: value for s, value in values.items() if not isinstance(s, Constant)}
        self.uses: set[Step] = set()
        self.trusts: set[str] = set()
        self.constants: set[Constant] = set()
        self.decisions: list[Decision] = []

    def run(self) -> None:
        if self.step is self.lemma.hypotheses:
            self.check_hypotheses()
            return
        step, rules = self.step, rules_of(self.step)
        earlier = [fact for fact in step.named if fact.lemma is self.lemma]
        self.uses |= {self.lemma.hypotheses, *earlier}
        self.uses |= {rule.conclusion for rule in rules if rule.conclusion}
        background = self.hypotheses() | {flat: fact for fact in step.recalled for flat in flatten(fact.statement)}
        facts, goal = [fact.statement for fact in earlier], Goal(step.claim, step.supposed)
        inferences = [rule.apply(step) for rule in rules]
        self.trusts |= {rule.trusts for rule in rules}
        self.check_not_empty([step.statement, *(g.statement for each in inferences for g in each.needs + each.gives)])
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

    def hypotheses(self) -> dict[Flat, Step]:
        return {flat: self.lemma.hypotheses for each in self.lemma.assumptions for flat in flatten(each.statement)}

    def check_hypotheses(self) -> None:
        statements = [each for given in self.lemma.assumptions for each in conjuncts(given.statement)]
        # A hypothesis may lean on those that are defined everywhere, and on those before it.
        background = {flat: self.step for each in statements if not domain(each) for flat in flatten(each)}
        for statement in filter(domain, statements):
            self.check_defined(Goal(statement), [], background)
            background |= dict.fromkeys(flatten(statement), self.step)
        self.check_not_empty(statements)
        self.check_can_be_met(statements)

    def check_not_empty(self, statements: Iterable[Term]) -> None:
        """Every rule assumes that an index takes some value. A fact about "every r" is no evidence that it does."""
        indices = {index for statement in statements for index in _indices(statement)}
        plain = [each for given in self.lemma.assumptions for each in conjuncts(given.statement) if not _indices(each)]
        background = {flat: self.lemma.hypotheses for each in plain for flat in flatten(each)}
        for index in sorted(indices, key=str):
            if not (index.size.is_integer and is_fixed(index.size)) or index.size.has(Index):
                raise Misuse(f"the size of {index}, {index.size}, must be an integer parameter")
            self.decide(Goal(Ge(index.size, 1, evaluate=False), role=f"{index} takes some value"), [], background)

    def check_can_be_met(self, statements: Sequence[Term]) -> None:
        example = {key: value for key, value in self.lemma.example.items() if key not in self.values}
        for hint in ([example] if example else []) + [{}]:
            for run in candidate_runs(statements, hint):
                if (
                    _satisfy(self.filled_in(problem(Goal(S.false), run, {}, Reach.BOUNDS).facts)).verdict
                    is Verdict.PROVED
                ):
                    return
        facts = self.filled_in(problem(Goal(S.false), statements, {}, Reach.BOUNDS).facts)
        if _entails(facts, S.false, False).verdict is Verdict.PROVED:
            raise Misuse("the hypotheses contradict each other, so the lemma would hold vacuously")
        raise Misuse("no run was found that meets the hypotheses: suggest values with Lemma(..., example={...})")

    def check_trusted(self, goal: Goal, facts: Sequence[Term], background: Background) -> None:
        """A cited result is believed, unless it is about numbers alone and the prover has a counterexample."""
        self.check_defined(goal, facts, background)
        statements = [goal.statement, *(each.statement for each in self.lemma.assumptions)]
        if all(map(is_fixed, statements)) and not any(map(_indices, statements)):
            try:
                self.decide(goal, facts, background)
            except _Failure as failure:
                if failure.verdict is Verdict.REFUTED:
                    raise

    def check_not_vacuous(self, background: Background) -> None:
        statement, premises = self.step.statement, []
        while isinstance(statement, Implies):
            premises.append(statement.args[0])
            statement = statement.args[1]
        facts = problem(Goal(S.false, tuple(premises)), [], background, Reach.WITHIN).facts
        if _entails(self.filled_in(facts), S.false, True).verdict is Verdict.PROVED:
            raise Misuse(f"its premise, {And(*premises)}, never holds, so it would hold vacuously")

    def establish(self, goal: Goal, facts: Sequence[Term], background: Background) -> None:
        self.check_defined(goal, facts, background)
        self.decide(goal, [*facts, *(condition.statement for condition in domain(goal.statement))], background)

    def check_defined(self, goal: Goal, facts: Sequence[Term], background: Background) -> None:
        for condition in domain(goal.statement):
            # Most such conditions follow from the hypotheses alone, and then recur from step to step.
            alone = problem(Goal(condition.claim), [], background, Reach.WITHIN)
            if self.settles(alone, quick=True).verdict is not Verdict.PROVED:
                self.decide(condition, facts, background)

    def decide(self, goal: Goal, facts: Sequence[Term], background: Background) -> None:
        """Cheap tries first. Only a witness that meets every fact that bears on the goal refutes it."""
        decision = Decision(Verdict.UNKNOWN)
        for reach, quick in QUICK_TRIES + (FULL_TRIES if self.thorough else ()):
            asked = problem(goal, facts if quick else [*facts, *self.at_the_ends(goal, facts)], background, reach)
            if reach is Reach.EVERYTHING and (decision := self.extended(decision, asked)).verdict is Verdict.REFUTED:
                break
            # Most steps hold for all parameters, and proved that way they need not be proved again at the next point.
            decision = self.settles(asked, quick=quick, pin=reach >= Reach.DEFINITIONS)
            if decision.verdict is Verdict.PROVED:
                return
        raise _Failure(decision.verdict, goal, decision.reason, decision.witness)

    def at_the_ends(self, goal: Goal, facts: Sequence[Term]) -> Iterator[Term]:
        """What holds at every index holds at the first and the last, which a step about w(t) may need."""
        inside = (part for statement in (goal.statement, *facts) for part in parts(statement))
        named = {arg for part in inside if isinstance(part, Quantity) for arg in part.args}
        for fact in (*facts, *(each.statement for each in self.lemma.assumptions)):
            for index in sorted(free_indices(fact), key=str):
                for end in sorted(named & {S.One, index.size}, key=str):
                    with suppress(Misuse):  # a sum up to the one before the last has no normal form
                        flatten(instance := substitute(fact, {index: end}))
                        self.trusts.add(at.trusts)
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
        return _entails((*(point[name] for name in sorted(point)), *facts), claim, False)

    def settles(self, asked: Problem, *, quick: bool, pin: bool = False) -> Decision:
        *facts, claim = self.filled_in((*asked.facts, asked.claim), pin=pin)
        decision = _entails((claim,) if claim in facts else tuple(facts), claim, quick)
        if decision.verdict is Verdict.PROVED:
            self.uses |= asked.drawn_on - {self.step}
            self.decisions.append(decision)
        return decision

    def filled_in(self, formulas: Sequence[Term], *, pin: bool = True) -> tuple[Term, ...]:
        filled = []
        for formula in formulas:
            constants = _constants(formula)
            self.constants |= constants
            values = {constant: self.values.get(constant, constant.value) for constant in constants}
            values |= self.pinned if pin else {}
            filled.append(_substitute(formula, tuple(values.items())) if values else formula)
        return tuple(filled)


@lru_cache(maxsize=4096)
def _entails(facts: tuple[Term, ...], claim: Term, quick: bool) -> Decision:
    return entails(facts, claim, seconds=SECONDS, quick=quick)


_satisfy = lru_cache(maxsize=256)(partial(satisfy, seconds=SECONDS))


@lru_cache(maxsize=16384)
def _substitute(formula: Term, values: tuple[tuple[Term, Term], ...]) -> Term:
    return substitute(formula, dict(values))


@lru_cache(maxsize=16384)
def _constants(formula: Term) -> frozenset[Constant]:
    return frozenset(formula.atoms(Constant))


@lru_cache(maxsize=16384)
def _indices(statement: Term) -> frozenset[Index]:
    return frozenset(part for part in parts(statement) if isinstance(part, Index))
