"""How far one constant can move, with the others fixed, before a step of the proof is refuted."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from sympy import Rational, ceiling, floor, log

from pacproof.errors import InputError
from pacproof.parallel import on_every_core
from pacproof.prover.checker import Outcome, check_step
from pacproof.prover.lemma import Step
from pacproof.prover.proof import Proof, Standing
from pacproof.prover.terms import Constant, Term
from pacproof.prover.verdict import Verdict

# The two ends of a bracket differ by one in this digit of the constant.
DIGITS = 5
# A constant that can be scaled by this with no step failing is called free.
FARTHEST = 1024


@dataclass(frozen=True)
class Bracket:
    constant: Constant
    proved: Term  # the whole proof stands here
    refuted: Term | None = None  # the step that binds is refuted here; None if no such value was found
    binds: str = ""  # the step that fails first, if any does


def bearing_on(proof: Proof, constants: Collection[Constant]) -> Proof:
    """The lemmas that mention these constants or changed ones, those that cite them, and what all these rest on."""
    moved = {*constants, *proof.changes}
    mentioning = {lemma for lemma in proof.lemmas if lemma.constants & moved}
    return Proof([lemma for lemma in proof.lemmas if mentioning & {lemma, *lemma.cites}], proof.values, proof.seconds)


def tighten_all(proof: Proof, constants: Sequence[Constant]) -> list[Bracket]:
    proof.checked()
    return on_every_core(lambda number: tighten(proof, constants[number]), len(constants))


def tighten(proof: Proof, constant: Constant) -> Bracket:
    """Each end is checked on its own, so the answer does not rely on the proof being monotone in the constant."""
    if any(proof.standing(lemma) not in (Standing.PROVED, Standing.TRUSTED) for lemma in proof.lemmas):
        raise InputError(f"the proof does not stand as it is, so there is no value of {constant} to start from")
    start = proof.values.get(constant, constant.value)
    steps = [step for step in proof.steps if constant in proof.outcome(step).constants]
    steps.sort(key=lambda step: step is step.lemma.hypotheses)  # the dearest to check, and seldom the ones that bind

    @cache
    def outcome(step: Step, value: Term, thorough: bool) -> Outcome:
        return check_step(step, {**proof.values, constant: value}, thorough=thorough, seconds=proof.seconds)

    # The search uses the prover's cheap methods, except on steps where they turn out to stop short of the limit.
    hard: set[Step] = set()
    while True:
        near, far, binds = _search(
            start, constant.tightens, steps, lambda step, value: _holds(outcome(step, value, step in hard))
        )
        if binds is None:
            return Bracket(constant, near)
        if not _holds(last := outcome(binds, far, True)):
            return Bracket(constant, near, far if last.verdict is Verdict.REFUTED else None, _described(binds, last))
        hard.add(binds)


def _search(
    start: Term, direction: int, steps: Sequence[Step], holds: Callable[[Step, Term], bool]
) -> tuple[Term, Term, Step | None]:
    """A value at which every step holds, and its neighbour, at which the step returned does not."""
    unit = Rational(10) ** (floor(log(abs(start) or 1, 10)) - DIGITS + 1)

    def first_failure(value: Term) -> Step | None:
        return next((step for step in steps if not holds(step, value)), None)

    good = start
    for far in _outwards(start, direction):
        if failing := first_failure(far):
            break
        good = far
    while binds := failing:
        near, middle = good, good + direction * unit  # many constants are tight, so the neighbour is tried first
        while middle is not None and (middle - far) * direction < 0:
            near, far = (middle, far) if holds(binds, middle) else (near, middle)
            middle = _between(near, far, unit)
        if near == good or not (failing := first_failure(near)):
            return near, far, binds
        far = near  # another step binds sooner
    return good, None, None


def _holds(outcome: Outcome) -> bool:
    return outcome.verdict is Verdict.PROVED


def _described(step: Step, outcome: Outcome) -> str:
    role = f": {outcome.goal.role}" if outcome.goal and outcome.goal.role else ""
    return f"{step.name} ({step.place}){role}"


def _outwards(start: Term, direction: int) -> Iterator[Term]:
    """Ever further values. They scale the constant, so that it keeps its sign."""
    for scale in (Rational(5, 4), 2, 8, FARTHEST):
        growing = bool(start > 0) == (direction > 0)
        yield direction * scale if start == 0 else start * scale if growing else start / scale


def _between(good: Term, bad: Term, unit: Term) -> Term | None:
    """A multiple of `unit` strictly between the two, if there is one."""
    low, high = floor(min(good, bad) / unit) + 1, ceiling(max(good, bad) / unit) - 1
    return None if low > high else (low + high) // 2 * unit
