"""The three questions, each answered by turns of looking for a proof and looking for a point."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from pacproof.prover import trusted
from pacproof.prover.claims.terms import Junction, Statement, opposite, requirements
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.clock import OutOfTime, seconds_left
from pacproof.prover.decide.kernel.goal import Proof
from pacproof.prover.decide.kernel.poly import Intractable
from pacproof.prover.decide.printing import show_term
from pacproof.prover.decide.search.proofs import Search
from pacproof.prover.decide.search.rounding import Point
from pacproof.prover.decide.search.witness import Finder
from pacproof.prover.verdict import Verdict

NEVER = Junction("or", ())
FIRST_PATIENCE = 12  # goals searched before the longer hunt for a counterexample: most proofs need fewer
ALLOWANCES = (5, 8, 12, 17, 24)  # for the search for a proof; the last is rarely reached within seconds
_POINTS = "a search for a counterexample"
_CALCULUS = "derivatives, cases and interval arithmetic"
_EXTREMES = "extreme sizes at high precision"


def entailment(facts: Sequence[Statement], claim: Statement, search: Search, quick: bool = False) -> Decision:
    tried: dict[str, None] = {}
    try:
        with np.errstate(all="ignore"):
            for method, attempt in _attempts(facts, claim, search, quick):
                tried[method] = None
                if (found := attempt()) is None:
                    continue
                if isinstance(found, Proof) and trusted.proves(found, facts, claim):
                    return Decision(Verdict.PROVED, proof=found)
                if not isinstance(found, Proof) and trusted.refutes(found, facts, claim):
                    return Decision(Verdict.REFUTED, point=found)
                return Decision(Verdict.UNKNOWN, f"the kernel rejected the result of {method}: please report this")
        seconds_left()  # z3 says nothing when it is stopped
        ending = "found neither a proof nor a counterexample"
    except OutOfTime:
        return Decision(Verdict.UNKNOWN, f"ran out of time; tried {', '.join(tried) or 'nothing'}", timed_out=True)
    except RecursionError:
        ending = "gave up, since a term is nested too deeply"
    except Intractable as error:
        ending = f"gave up, since {error}"
    return Decision(Verdict.UNKNOWN, f"{ending}; tried {', '.join(tried) or 'nothing'}")


def _attempts(
    facts: Sequence[Statement], claim: Statement, search: Search, quick: bool
) -> Iterator[tuple[str, Callable[[], Proof | Point | None]]]:
    given = trusted.goal_of(facts, claim)
    goal = cache(partial(trusted.simplified, given))
    finder = cache(lambda: Finder([*facts, opposite(claim)]))
    algebra = (
        "algebra with the standard bounds on exp and log",
        lambda: search.at_once(given) or search.attempt(goal(), 0),
    )
    glance = _POINTS, lambda: finder().glance()
    if claim == NEVER and not quick:
        yield from (glance, algebra)
    else:
        yield algebra
        if quick:
            return
        yield from (glance, (_CALCULUS, partial(search.attempt, goal(), ALLOWANCES[0], FIRST_PATIENCE)))
    yield _POINTS, finder().search
    yield _EXTREMES, partial(finder().search_widely, 0, 1)
    for turn, allowance in enumerate(ALLOWANCES):
        yield _CALCULUS, partial(search.attempt, goal(), allowance)
        if turn == 1 or not search.cut_short:
            yield _EXTREMES, partial(finder().search_widely, 1 + turn, 3)
        if not search.cut_short:
            break


def satisfiability(facts: Sequence[Statement], search: Search) -> Decision:
    found = entailment(facts, NEVER, search)
    if found.verdict is Verdict.PROVED:
        return Decision(Verdict.REFUTED, "they contradict each other", proof=found.proof)
    if found.verdict is Verdict.REFUTED:
        return Decision(Verdict.PROVED, point=found.point)
    return found


def validity(assumptions: Sequence[Statement], claim: Statement, search: Search) -> Decision:
    """Proved only if every term is defined and the assumptions can hold."""
    known: list[Statement] = []
    pending, doubt = list(assumptions), ""
    while pending and not doubt:
        doubts = {each: _doubt(known, each, search, quick=True) for each in pending}
        if all(doubts.values()):
            doubts = {each: _doubt(known, each, search) for each in pending}
        known += [each for each in doubts if not doubts[each]]
        pending = [each for each in doubts if doubts[each]]
        doubt = doubts[pending[0]] if all(doubts.values()) else ""
    doubt = doubt or _doubt(known, claim, search)
    found = entailment(assumptions, claim, search)
    if found.verdict is Verdict.REFUTED:
        return replace(found, reason=doubt)
    if doubt:
        return Decision(Verdict.UNKNOWN, doubt)
    if found.verdict is Verdict.PROVED and assumptions:
        possible = satisfiability(assumptions, search)
        if possible.verdict is Verdict.REFUTED:
            return Decision(Verdict.UNKNOWN, "the assumptions contradict each other, so the claim says nothing")
        if possible.verdict is Verdict.UNKNOWN:
            return Decision(Verdict.UNKNOWN, "the claim follows, but no point was found at which the assumptions hold")
    return found


def _doubt(known: Sequence[Statement], statement: Statement, search: Search, quick: bool = False) -> str:
    """Which term of `statement` may be undefined where `known` holds, if any."""
    for term, condition in requirements(statement):
        found = entailment(known, condition, search, quick)
        if found.verdict is Verdict.REFUTED:
            at = ", ".join(f"{name} = {value}" for name, value in found.witness_text.items())
            return f"{show_term(term)} is undefined" + (
                f" at {at}: add an assumption that rules this out" if at else ""
            )
        if found.verdict is Verdict.UNKNOWN:
            return f"{show_term(term)} may be undefined: in checking that, {found.reason}"
    return ""
