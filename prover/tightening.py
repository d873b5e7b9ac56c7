"""How far one constant can move, with the others fixed, before a step of the proof is refuted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from sympy import Rational, ceiling, floor, log

from pacproof.prover.checker import check_step
from pacproof.prover.forking import on_every_core
from pacproof.prover.lemma import Step
from pacproof.prover.proof import Proof
from pacproof.prover.terms import Constant, Term
from pacproof.prover.verdict import Verdict

# The two ends of a bracket differ by one in this digit of the constant.
DIGITS = 5
# A constant that can be scaled by this with no step failing is called free.
FARTHEST = 1024


@dataclass(frozen=True)
class Bracket:
    constant: Constant
    proved: Term | None  # every step that depends on the constant is proved here; None if not even at its own value
    refuted: Term | None = None  # `binds` is refuted here; None if no such value was found
    binds: Step | None = None


def tighten_all(proof: Proof, constants: Sequence[Constant]) -> list[Bracket]:
    steps = proof.checked().steps

    def job(number: int) -> tuple[Term, Term, int | None]:
        found = tighten(proof, constants[number])
        return found.proved, found.refuted, found.binds and steps.index(found.binds)

    return [
        Bracket(constant, proved, refuted, None if binds is None else steps[binds])
        for constant, (proved, refuted, binds) in zip(constants, on_every_core(job, len(constants)), strict=True)
    ]


def tighten(proof: Proof, constant: Constant) -> Bracket:
    """Each end is certified on its own, so the answer does not rely on the proof being monotone in the constant."""
    start = proof.values.get(constant, constant.value)
    steps = [step for step in proof.steps if constant in proof.outcome(step).constants]
    if broken := proof.failures(*steps):
        return Bracket(constant, None, binds=broken[0])
    steps.sort(key=lambda step: step is step.lemma.hypotheses)  # the dearest to check, and seldom the ones that bind

    @cache
    def verdict(step: Step, value: Term, thorough: bool = True) -> Verdict:
        return check_step(step, {**proof.values, constant: value}, thorough=thorough).verdict

    def first_failure(value: Term) -> Step | None:
        return next((step for step in steps if verdict(step, value) is not Verdict.PROVED), None)

    unit = Rational(10) ** (floor(log(abs(start) or 1, 10)) - DIGITS + 1)
    good = start
    for bad in _outwards(start, constant.tightens):
        if binds := first_failure(bad):
            break
        good = bad
    else:
        return Bracket(constant, good)

    def limit_of(step: Step, near: Term, far: Term, thorough: bool) -> tuple[Term, Term]:
        while (middle := _between(near, far, unit)) is not None:
            near, far = (middle, far) if verdict(step, middle, thorough) is Verdict.PROVED else (near, middle)
        return near, far

    while True:
        # The cheap methods nearly always reach the step's limit. Where they stop short, go on with all of them.
        near, far = limit_of(binds, good, bad, thorough=False)
        if verdict(binds, far) is Verdict.PROVED:
            near, far = limit_of(binds, far, bad, thorough=True)
        sooner = first_failure(near) if near != good else None
        if sooner is None:
            return Bracket(constant, near, far if verdict(binds, far) is Verdict.REFUTED else None, binds)
        binds, bad = sooner, near


def _outwards(start: Term, direction: int) -> Iterator[Term]:
    """Ever further values. They scale the constant, so that it keeps its sign."""
    for scale in (Rational(5, 4), 2, 8, FARTHEST):
        growing = bool(start > 0) == (direction > 0)
        yield direction * scale if start == 0 else start * scale if growing else start / scale


def _between(good: Term, bad: Term, unit: Term) -> Term | None:
    """A multiple of `unit` strictly between the two, if there is one."""
    low, high = floor(min(good, bad) / unit) + 1, ceiling(max(good, bad) / unit) - 1
    return None if low > high else (low + high) // 2 * unit
