"""Other kernel proofs of a goal whose own proof takes a limit or uses a rule that certificates lack."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import takewhile

from pacproof.prover.coq.limits import continued
from pacproof.prover.coq.syntax import Lacking
from pacproof.prover.decide.kernel import calculus, rules
from pacproof.prover.decide.kernel.functions import exp, power
from pacproof.prover.decide.kernel.goal import Goal, Proof, Step
from pacproof.prover.decide.kernel.logic import Literal
from pacproof.prover.decide.kernel.poly import ZERO, Intractable, Poly
from pacproof.prover.decide.search.position import Chain
from pacproof.prover.decide.search.proofs import Search

ALLOWANCE, PATIENCE = 8, 40  # of each search


class _SearchWithin(Search):
    """Takes only steps that certificates can follow."""

    def __init__(self, known: Collection[str]) -> None:
        super().__init__()
        self.known = known

    def _close(self, steps: Chain | None, allowance: int) -> Proof | None:
        if steps and (steps[0].maker.co_name not in self.known or _takes_a_limit(steps[0])):
            return None
        return super()._close(steps, allowance)


def _takes_a_limit(step: Step) -> bool:
    """One that is not just a value."""
    if step.maker.co_name not in ("monotone", "concave"):
        return False
    (x, *ends), claim = step.terms, step.goal.claim
    assert isinstance(x, Poly) and isinstance(claim, Literal)
    with suppress(Lacking):
        continued(claim.poly, x.atoms[0], ends)
        return False
    return True


def detours(step: Step, known: Collection[str]) -> Iterator[Proof]:
    if step.maker.co_name == "monotone" and isinstance(x := step.terms[0], Poly) and isinstance(step.terms[1], str):
        away = x * (1 if step.terms[1] == "infinity" else -1)
        for vanishing in (power(away, -1), exp(-away), power(away + 1, -1)):
            with suppress(Intractable):
                yield from _from_zero(step.goal, x, vanishing)
    if step.maker.co_name not in known or _takes_a_limit(step) or step.maker.co_name == "subdivide":
        yield from filter(None, [_SearchWithin(set(known) - {"subdivide"}).attempt(step.goal, ALLOWANCE, PATIENCE)])


def _from_zero(goal: Goal, x: Poly, vanishing: Poly) -> Iterator[Proof]:
    """In a variable that tends to 0 as x grows, the limit may be a plain value."""
    if not (named := rules.name(goal, vanishing)) or not (put := rules.substitute(named.premises[0], x.atoms[0])):
        return
    u = named.terms[0]
    assert isinstance(u, Poly)
    for strictly in (False, True):
        if step := calculus.monotone(put.premises[0], u.atoms[0], calculus.End(ZERO, 1), strictly):
            if _takes_a_limit(step):
                return
            proofs = list(takewhile(bool, (Search().attempt(each, ALLOWANCE, PATIENCE) for each in step.premises)))
            if len(proofs) == len(step.premises):
                yield Proof(named, (Proof(put, (Proof(step, tuple(filter(None, proofs))),)),))
                return
