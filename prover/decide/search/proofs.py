"""The search for a proof: depth first, trying the likeliest moves first and unlikelier ones as its allowance grows."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from math import inf

from pacproof.prover.decide.kernel import rules
from pacproof.prover.decide.kernel.boxes import subdivide
from pacproof.prover.decide.kernel.clock import seconds_left
from pacproof.prover.decide.kernel.goal import Facts, Goal, Proof, Step, is_simple
from pacproof.prover.decide.kernel.logic import (
    All,
    Literal,
    Some,
    variables_of,
)
from pacproof.prover.decide.kernel.poly import Intractable
from pacproof.prover.decide.search.algebraic import surd_part
from pacproof.prover.decide.search.discrete import discrete_atoms, discrete_moves
from pacproof.prover.decide.search.expansions import expansions
from pacproof.prover.decide.search.means import poolings
from pacproof.prover.decide.search.moves import moves, moves_beside
from pacproof.prover.decide.search.numeric import SURE
from pacproof.prover.decide.search.position import Chain, Move, Position, chain, hardness, points_of, radicals
from pacproof.prover.decide.search.preparation import (
    by_values,
    focus,
    is_algebraic,
    leaner,
    log_step,
    ordering,
    plausible,
    preparation,
    substitution,
)

LINEAR_EFFORT = 200_000  # z3's own steps
LIGHT_EFFORT, FULL_EFFORT, UTMOST_EFFORT = 30_000, 400_000, 2_000_000  # the last is about a quarter of a second
DEEP = 4  # the allowance from which the slower methods are tried
FEW_BOXES, MANY_BOXES = 400, 3000
MAX_NESTING = 60  # of steps in one proof, well within Python's stack
SECOND_THOUGHTS = 8  # the allowance from which facts that seemed needless, and z3's utmost, are tried after all


class _Impatient(Exception):
    pass


class Search:
    def __init__(self) -> None:
        self.proved: dict[Goal, Proof] = {}
        self.failed: dict[Goal, int] = {}  # with the allowance that was not enough
        self.cut_short = False  # whether a larger allowance could find more
        self._patience = inf
        self._open: set[Goal] = set()
        self._tried: set[tuple[Goal, str]] = set()
        self._moves: dict[Goal, tuple[list[Chain], Iterator[Move]]] = {}

    def at_once(self, goal: Goal) -> Proof | None:
        """Many steps of a long proof need nothing more, and this spares them all work on signs."""
        with suppress(Intractable):
            return self._close(chain(rules.as_it_stands(goal, LINEAR_EFFORT)), 0)
        return None

    def attempt(self, goal: Goal, allowance: int, patience: float = inf) -> Proof | None:
        """Stops after `patience` goals. What it has learnt is kept for the next attempt."""
        self._patience, self.cut_short = patience, False
        try:
            return self.prove(goal, allowance)
        except _Impatient:
            self.cut_short = True
            return None

    def prove(self, goal: Goal, allowance: int) -> Proof | None:
        """With no allowance, this takes only steps that need no sample points."""
        seconds_left()
        if goal in self.proved:
            return self.proved[goal]
        if self.failed.get(goal, -1) >= allowance or goal in self._open or len(self._open) > MAX_NESTING:
            self.cut_short = True
            return None
        self._open.add(goal)
        try:
            proof = self._attack(goal, allowance)
        except Intractable:
            proof = None
        finally:
            self._open.remove(goal)
        if proof:
            self.proved[goal] = proof
        else:
            self.failed[goal] = allowance
        return proof

    def _close(self, steps: Chain | None, allowance: int) -> Proof | None:
        if not steps:
            return None
        step, proofs = steps[0], []
        for index, premise in enumerate(step.premises, 1):
            chained = index == len(step.premises) and len(steps) > 1
            if not (proof := self._close(steps[1:], allowance) if chained else self.prove(premise, allowance)):
                return None
            proofs.append(proof)
        return Proof(step, tuple(proofs))

    def _first_time(self, goal: Goal, method: str) -> bool:
        new = (goal, method) not in self._tried
        self._tried.add((goal, method))
        return new

    def _algebra(self, goal: Goal, effort: int, linear: bool = False) -> Proof | None:
        with suppress(Intractable):
            if self._first_time(goal, f"z3 {linear} {effort}"):
                return self._close(chain(rules.algebra(goal, linear, effort)), 0)
        return None

    def _attack(self, goal: Goal, allowance: int) -> Proof | None:
        if step := rules.plain(goal):
            return Proof(step)
        if step := focus(goal):
            # The facts that do not bear on the claim may still contradict each other.
            return self._close((step,), allowance) or (
                self._algebra(goal, LINEAR_EFFORT, linear=True) if allowance else None
            )
        if isinstance(goal.claim, All):
            return self._close(chain(rules.each_part(goal)), allowance)
        if allowance and not plausible(goal):
            return None
        simpler = None if allowance else log_step(goal)
        if simpler and all(map(rules.plain, simpler[0].premises)):
            return self._close(simpler, 0)
        if proof := self._algebra(goal, LINEAR_EFFORT, linear=True):
            return proof
        if allowance and (proof := self._by_theorems(goal, allowance)):
            return proof
        if step := substitution(goal):
            return self._close((step,), allowance)
        if not allowance and isinstance(goal.claim, Some) and goal.claim.parts:
            simpler = chain(rules.one_part(goal, goal.claim.parts[-1]))
        proof = self._close(simpler, 0) or self._algebra(goal, LIGHT_EFFORT)
        return proof or (self._by_search(goal, allowance) if allowance else None)

    def _by_theorems(self, goal: Goal, allowance: int) -> Proof | None:
        """These need the claim as it was written, before substitution and cases hide its shape."""
        for step in itertools.chain(expansions(goal), poolings(goal)):
            if all(map(plausible, step.premises)) and (proof := self._close((step,), allowance - 1)):
                return proof
        return None

    def _by_search(self, goal: Goal, allowance: int) -> Proof | None:
        self._patience -= 1
        if self._patience < 0:
            raise _Impatient
        for cases in by_values(goal):
            if proof := self._close((cases,), 0):
                return proof
        algebraic = is_algebraic(goal)
        if algebraic and self._suits_z3(goal) and (proof := self._algebra(goal, FULL_EFFORT)):
            return proof
        if step := leaner(goal):
            proof = self._close((step,), allowance)
            if proof or allowance < SECOND_THOUGHTS:
                self.cut_short |= not proof
                return proof
        if step := ordering(goal):
            proof = self._close((step,), allowance)
            if proof or step.premises[0] in self.failed:  # a search with fewer rules declines the step, and goes on
                return proof
        if step := preparation(goal, lambda case: self.prove(case, 0)):
            return self._close((step,), allowance)
        inequality = isinstance(goal.claim, Literal) and goal.claim.is_inequality
        single = len(variables_of(goal.claim)) == 1
        if inequality and single and (proof := self._boxes(goal, FEW_BOXES)):
            return proof
        if algebraic and allowance >= SECOND_THOUGHTS and (proof := self._algebra(goal, UTMOST_EFFORT)):
            return proof
        for rank, steps in enumerate(self._chains(goal)):
            if rank >= allowance:
                self.cut_short = True
                break
            if proof := self._close(steps, allowance - 1 - rank):
                return proof
        self.cut_short |= allowance < (SECOND_THOUGHTS if algebraic else DEEP)
        if allowance < DEEP:
            return None
        if algebraic and (proof := self._algebra(goal, FULL_EFFORT)):
            return proof
        return self._boxes(goal, MANY_BOXES) if inequality else None

    def _suits_z3(self, goal: Goal) -> bool:
        """It gets stuck on roots, and rarely proves in one case a claim that it failed at in general."""
        if not isinstance(goal.claim, Literal):
            return True
        f = goal.claim.poly
        return len(radicals(f)) < 2 and not surd_part(f) and self._first_time(Goal(Facts(()), goal.claim), "z3")

    def _boxes(self, goal: Goal, most: int) -> Proof | None:
        """Only where the claim seems nowhere tight."""
        with suppress(Intractable):
            if self._first_time(goal, f"boxes {most}") and (points_of(goal).margin(goal.claim) > SURE).all():
                return self._close(chain(subdivide(goal, most)), 0)
        return None

    def _chains(self, goal: Goal) -> Iterator[Chain]:
        """The moves whose premises all seem true. They are built only as they are needed, and only once."""
        if goal not in self._moves:
            self._moves[goal] = [], iter(_moves(goal))
        built, pending = self._moves[goal]
        yield from list(built)
        for move in pending:
            seconds_left()
            with suppress(Intractable):
                steps = move.build()
                if not steps or any(steps[-1].premises == other[-1].premises for other in built):
                    continue
                premises = [premise for step in steps for premise in step.premises]
                if goal not in premises and all(map(plausible, premises)):
                    built.append(steps)
                    yield steps


def _moves(goal: Goal) -> Iterable[Move]:
    claim, facts = goal.claim, goal.facts
    if isinstance(claim, Literal) and claim.is_inequality and (atoms := discrete_atoms(goal)):
        cases = (Move(0, partial(chain, rules.cases(goal, fact))) for fact in facts.formulas if isinstance(fact, Some))
        return itertools.chain(discrete_moves(goal, moves_beside(goal, atoms)), cases)
    if isinstance(claim, Literal) and claim.is_inequality and claim.poly.variables:
        return moves(Position(goal))
    steps: list[Step | None] = [rules.cases(goal, fact) for fact in facts.formulas if isinstance(fact, Some)][:3]
    if isinstance(claim, Some) and claim.parts:
        steps = [rules.one_part(goal, part) for part in reversed(claim.parts)] + steps
    elif isinstance(claim, Literal) and claim.comparison == "!=":
        steps = [rules.one_part(goal, Literal(claim.poly * sign, ">")) for sign in (1, -1)] + steps
    else:
        hardest = sorted((fact for fact in facts.forms if not is_simple(fact)), key=lambda f: -hardness(f.poly))
        steps += [rules.contrapose(goal, fact) for fact in hardest[:4]]
    return [Move(0, partial(chain, step)) for step in steps]
