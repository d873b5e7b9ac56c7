"""The search for a proof: depth first, trying the likeliest moves first and unlikelier ones as its allowance grows."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from math import floor, inf

import numpy as np

from pacproof.prover.decide.kernel import calculus, rules
from pacproof.prover.decide.kernel.boxes import subdivide
from pacproof.prover.decide.kernel.forms import cleared, growth, subtrahends
from pacproof.prover.decide.kernel.goal import Facts, Goal, Proof, Step, is_simple
from pacproof.prover.decide.kernel.logic import (
    FALSE,
    All,
    Literal,
    Some,
    atoms_of,
    variables_of,
)
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind
from pacproof.prover.decide.search.clock import Clock
from pacproof.prover.decide.search.moves import Chain, Move, Moves, chain, hardness, points_of
from pacproof.prover.decide.search.numeric import SURE

LINEAR_EFFORT = 200_000  # z3's own steps
LIGHT_EFFORT, FULL_EFFORT, UTMOST_EFFORT = 30_000, 400_000, 2_000_000  # the last is about a quarter of a second
DEEP = 4  # the allowance from which the slower methods are tried
FEW_BOXES, MANY_BOXES = 400, 3000
MAX_NESTING = 60  # of steps in one proof, well within Python's stack
STIRLING_FROM = 6  # a claim that is too tight for Stirling's bounds is tight at a smaller integer than this
SECOND_THOUGHTS = 8  # the allowance from which facts that seemed needless are tried after all
MAX_CASES = 200  # values of one integer that are taken one by one


class _Impatient(Exception):
    pass


class Search:
    def __init__(self, seconds: float) -> None:
        self.clock = Clock(seconds)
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
            return self._close(chain(rules.linear(goal, LINEAR_EFFORT)), 0)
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
        self.clock.left()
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

    def _algebra(self, goal: Goal, strength: int, effort: int) -> Proof | None:
        with suppress(Intractable):
            if self._first_time(goal, f"z3 {strength} {effort}"):
                return self._close(chain(rules.algebra(goal, strength, effort, self.clock.left())), 0)
        return None

    def _attack(self, goal: Goal, allowance: int) -> Proof | None:
        if step := rules.plain(goal):
            return Proof(step)
        if step := _focus(goal):
            # The facts that do not bear on the claim may still contradict each other.
            return self._close((step,), allowance) or (self._algebra(goal, 0, LINEAR_EFFORT) if allowance else None)
        if isinstance(goal.claim, All):
            return self._close(chain(rules.each_part(goal)), allowance)
        if allowance and not plausible(goal):
            return None
        simpler = None if allowance else _log_step(goal)
        if simpler and all(map(rules.plain, simpler[0].premises)):
            return self._close(simpler, 0)
        if proof := self._algebra(goal, 0, LINEAR_EFFORT):
            return proof
        if step := _substitution(goal):
            return self._close((step,), allowance)
        if not allowance and isinstance(goal.claim, Some) and goal.claim.parts:
            simpler = chain(rules.one_part(goal, goal.claim.parts[-1]))
        proof = self._close(simpler, 0) or self._algebra(goal, 1, LIGHT_EFFORT)
        return proof or (self._by_search(goal, allowance) if allowance else None)

    def _by_search(self, goal: Goal, allowance: int) -> Proof | None:
        self._patience -= 1
        if self._patience < 0:
            raise _Impatient
        algebraic = is_algebraic(goal)
        if algebraic and (proof := self._algebra(goal, 1, FULL_EFFORT)):
            return proof
        if step := _leaner(goal):
            proof = self._close((step,), allowance)
            if proof or allowance < SECOND_THOUGHTS:
                self.cut_short |= not proof
                return proof
        if step := self._preparation(goal):
            return self._close((step,), allowance)
        inequality = isinstance(goal.claim, Literal) and goal.claim.is_inequality
        single = len(variables_of(goal.claim)) == 1
        if inequality and single and (proof := self._boxes(goal, FEW_BOXES)):
            return proof
        if algebraic and allowance >= DEEP and (proof := self._algebra(goal, 1, UTMOST_EFFORT)):
            return proof
        for rank, steps in enumerate(self._chains(goal)):
            if rank >= allowance:
                self.cut_short = True
                break
            if proof := self._close(steps, allowance - 1 - rank):
                return proof
        if allowance < DEEP:
            self.cut_short = True
            return None
        proof = None if algebraic else self._algebra(goal, 2, LIGHT_EFFORT * 3)
        return proof or (self._boxes(goal, MANY_BOXES) if inequality else None)

    def _boxes(self, goal: Goal, most: int) -> Proof | None:
        """Only where the claim seems nowhere tight."""
        with suppress(Intractable):
            if self._first_time(goal, f"boxes {most}") and (points_of(goal).margin(goal.claim) > SURE).all():
                return self._close(chain(subdivide(goal, most, self.clock.left)), 0)
        return None

    def _chains(self, goal: Goal) -> Iterator[Chain]:
        """The moves whose premises all seem true. They are built only as they are needed, and only once."""
        if goal not in self._moves:
            self._moves[goal] = [], iter(_moves(goal))
        built, pending = self._moves[goal]
        yield from list(built)
        for move in pending:
            self.clock.left()
            with suppress(Intractable):
                steps = move.build()
                if not steps or any(steps[-1].premises == other[-1].premises for other in built):
                    continue
                premises = [premise for step in steps for premise in step.premises]
                if goal not in premises and all(map(plausible, premises)):
                    built.append(steps)
                    yield steps

    def _preparation(self, goal: Goal) -> Step | None:
        """A step that loses nothing, towards a smooth claim about real variables."""
        if isinstance(goal.claim, Literal) and goal.claim.comparison == "==":
            return rules.each_part(goal)
        if (step := rules.without_factors(goal)) and variables_of(step.premises[0].claim) < variables_of(goal.claim):
            return step
        atoms = atoms_of(goal.claim, *goal.facts.forms)
        for atom in atoms:
            if atom.variables and (step := _smoothing(goal, atom)):
                return step
        integers = [atom for atom in atoms if atom.kind is Kind.INTEGER]
        for chosen in dict.fromkeys([tuple(integers), *zip(integers)]) if integers else ():
            if (step := rules.relax(goal, *chosen)) and plausible(step.premises[0]):
                return step
        if integers:
            return _small_cases(goal, integers)
        mentioned = variables_of(goal.claim)
        for x in sorted(variables_of(*goal.facts.formulas) - mentioned) if mentioned else ():
            if plausible((step := calculus.project(goal, x)).premises[0]) and points_of(goal).count:
                return step
        for fact in goal.facts.forms if len(mentioned) > 1 else ():
            if is_simple(fact) and not fact.strict and () not in fact.poly.terms:
                step = rules.split(goal, Literal(fact.poly, ">"))
                if self.prove(step.premises[-1], 0):
                    return step
        return None


def plausible(goal: Goal) -> bool:
    if FALSE in goal.facts.formulas:
        return True
    points = points_of(goal)
    return not (points.margin(goal.claim) < -SURE).any()


def is_algebraic(goal: Goal) -> bool:
    atoms = atoms_of(goal.claim, *goal.facts.formulas)
    return all(atom.kind not in (Kind.EXP, Kind.LOG, Kind.POW) or not atom.variables for atom in atoms)


def _focus(goal: Goal) -> Step | None:
    """Forget the facts that no chain of shared variables links to the claim."""
    linked = set(variables_of(goal.claim))
    pending = {fact: variables_of(fact) for fact in goal.facts.formulas}
    while near := [fact for fact, mentioned in pending.items() if not linked.isdisjoint(mentioned)]:
        linked.update(*(pending.pop(fact) for fact in near))
    if not pending or not linked:
        return None
    return rules.forget(goal, [fact for fact in goal.facts.formulas if fact not in pending])


def _leaner(goal: Goal) -> Step | None:
    """Forget facts with functions in them that the claim seems not to need."""
    kept = list(goal.facts.formulas)
    for fact in goal.facts.formulas if points_of(goal).count and variables_of(goal.claim) else ():
        if not isinstance(fact, Literal) or any(not atom.is_variable and atom.variables for atom in fact.poly.atoms):
            lean = Goal(Facts.of(other for other in kept if other != fact), goal.claim)
            if isinstance(claim := goal.claim, Literal):
                if cleared(claim.poly, lean.facts.signs) != cleared(claim.poly, goal.facts.signs):
                    continue
            margins = points_of(lean).margin(goal.claim)
            if len(margins) and not (margins < -SURE).any() and np.isnan(margins).mean() < 0.2:
                kept.remove(fact)
    return rules.forget(goal, kept) if len(kept) < len(goal.facts.formulas) else None


def _substitution(goal: Goal) -> Step | None:
    """Prefers a variable that is defined outright, and keeps integers as long as it can."""
    facts, chosen = goal.facts, {}
    for fact in facts.forms:
        if fact.comparison == "==" or (not fact.strict and Literal(-fact.poly, ">=") in facts.forms):
            free = sorted(
                fact.poly.variables - chosen.keys(),
                key=lambda x: (x.kind is Kind.INTEGER, ((x, 1),) not in fact.poly.terms, x),
            )
            if fact.comparison == "==" or -fact.poly not in chosen.values():
                chosen.update(islice(((x, fact.poly) for x in free if facts.solved(fact, x)), 1))
    return rules.substitute(goal, *chosen) if chosen else None


def _log_step(goal: Goal) -> Chain | None:
    claim, signs = goal.claim, goal.facts.signs
    if isinstance(claim, Literal) and any(map(growth, claim.poly.terms)):
        for smaller in subtrahends(claim.poly):
            if signs.strict_sign(claim.poly + smaller) > 0 and signs.weak_sign(smaller) > 0:
                with suppress(Intractable):
                    return chain(rules.both_sides(goal, smaller, 0))
    return None


def _smoothing(goal: Goal, atom: Atom) -> Step | None:
    signs = goal.facts.signs
    if atom.kind is Kind.CEIL:
        return rules.name_ceiling(goal, atom)
    if atom.kind is Kind.MAX:
        return rules.split(goal, Literal(atom.arguments[0] - atom.arguments[1], ">"))
    if atom.kind is Kind.FACTORIAL:
        step, low = rules.stirling(goal, atom), signs.range(atom.argument).low
        if step and plausible(step.premises[0]):
            return step
        smallest = low < STIRLING_FROM and atom.argument.is_integer
        return rules.split(goal, Literal(atom.argument - max(low, 0), ">")) if smallest else None
    if atom.kind is Kind.POW:
        base, exponent = atom.arguments
        test = base if 1 in signs.of(base) else exponent
        return rules.split(goal, Literal(test, ">")) if {0, 1} <= signs.of(test) else None
    return None


def _small_cases(goal: Goal, integers: list[Atom]) -> Step | None:
    """Branch on an integer between whose values the claim fails."""
    options = []
    for n in integers:
        if step := rules.relax(goal, n):
            relaxed = step.premises[0]
            points, x = points_of(relaxed), Atom.of(Kind.REAL, name=n.name)
            if x in points.variables and len(failing := points[x][points.margin(relaxed.claim) < -SURE]):
                options.append((float(np.ptp(failing)), n, floor(np.median(failing))))
    if not options or min(options)[0] > MAX_CASES:
        return None
    _, n, value = min(options)
    return rules.split(goal, Literal(n.poly - value - 1, ">="))


def _moves(goal: Goal) -> Iterable[Move]:
    claim, facts = goal.claim, goal.facts
    if isinstance(claim, Literal) and claim.is_inequality and claim.poly.variables:
        return Moves(goal).all()
    steps: list[Step | None] = [rules.cases(goal, fact) for fact in facts.formulas if isinstance(fact, Some)][:3]
    if isinstance(claim, Some):
        steps = [rules.one_part(goal, part) for part in reversed(claim.parts)] + steps
    elif isinstance(claim, Literal) and claim.comparison == "!=":
        steps = [rules.one_part(goal, Literal(claim.poly * sign, ">")) for sign in (1, -1)] + steps
    else:
        hardest = sorted((fact for fact in facts.forms if not is_simple(fact)), key=lambda f: -hardness(f.poly))
        steps += [rules.contrapose(goal, fact) for fact in hardest[:4]]
    return [Move(0, partial(chain, step)) for step in steps]
