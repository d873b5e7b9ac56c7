"""The three questions, each answered by turns of looking for a proof and looking for a point."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from pacproof.prover import trusted
from pacproof.prover.claims.conventions import CONVENTIONS
from pacproof.prover.claims.terms import (
    REPEATED,
    Junction,
    Relation,
    Statement,
    has_sums,
    opposite,
    requirements,
    variables,
)
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.clock import OutOfTime, seconds_left
from pacproof.prover.decide.kernel.goal import Proof
from pacproof.prover.decide.kernel.poly import Intractable
from pacproof.prover.decide.kernel.translate import atom_of
from pacproof.prover.decide.printing import show_term
from pacproof.prover.decide.search.proofs import Search
from pacproof.prover.decide.search.rounding import Point
from pacproof.prover.decide.search.witness import Finder
from pacproof.prover.verdict import Verdict

NEVER = Junction("or", ())
FIRST_PATIENCE = 12  # goals searched before the longer hunt for a counterexample: most proofs need fewer
SECOND_PATIENCE = 50  # and before the longest
WITNESS_PATIENCE = 20  # goals searched for each thing that a witness needs, since it may be no witness at all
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
                if not isinstance(found, Proof) and has_sums(*facts, claim):
                    if _provably_holds(found, [*facts, opposite(claim)]):
                        return Decision(Verdict.REFUTED, point=found)
                    continue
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


def _provably_holds(point: Point, statements: Sequence[Statement]) -> bool:
    """Where a sum is too long to write out, the statements and all that they need are proved at the point."""
    pins = []
    for variable in variables(*statements):
        value = point[atom].rational if (atom := atom_of(variable)) in point else None
        if value is None or (variable.integer and value.denominator != 1):
            return False
        pins.append(Relation(variable, "==", Fraction(value)))
    search, needs = Search(), (need for each in statements for _, need in requirements(each))
    for statement in (*needs, *statements):
        goal = trusted.simplified(trusted.goal_of(pins, statement))
        proof = search.attempt(goal, ALLOWANCES[1], WITNESS_PATIENCE)
        if not (proof and trusted.proves(proof, pins, statement)):
            return False
    return True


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
    yield _POINTS, finder().search_long_sums
    if claim != NEVER:
        yield _CALCULUS, partial(search.attempt, goal(), ALLOWANCES[0], SECOND_PATIENCE)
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
    """Proved only if every term is defined and the assumptions can hold. It names each convention that it needed."""
    statements = [*assumptions, claim]
    notes: list[str] = []
    doubt = _first_doubt(statements, search)
    unused = list(CONVENTIONS)
    while convention := next((each for each in unused if doubt.operator in each.operators), None):
        unused.remove(convention)
        if (changed := list(map(convention, statements))) != statements:
            statements, notes = changed, [*notes, f"by convention, {convention.says}"]
            doubt = _first_doubt(statements, search)
    equations = [new for old, new in zip(assumptions, statements, strict=False) if _is_equation(old)]
    # An equation must not vouch for a term that a convention defines, which would rule out the very case.
    equations = [each for each in equations if all(convention(each) == each for convention in unused)]
    if doubt.text and equations and not _first_doubt(statements, search, equations).text:
        doubt, notes = _Doubt(), [*notes, "an equation that is assumed is taken to have both its sides defined"]
    *facts, goal = statements
    found = entailment(facts, goal, search)
    if found.verdict is Verdict.REFUTED:
        with suppress(OutOfTime):
            notes = [] if notes and trusted.refutes(found.point, assumptions, claim) else notes
        return replace(found, reason="; ".join(filter(None, [doubt.text, *notes])))
    if doubt.text:
        return Decision(Verdict.UNKNOWN, doubt.text, timed_out=found.timed_out)
    if found.verdict is Verdict.PROVED and facts:
        possible = satisfiability(facts, search)
        if possible.verdict is Verdict.REFUTED:
            return Decision(Verdict.UNKNOWN, "the assumptions contradict each other, so the claim says nothing")
        if possible.verdict is Verdict.UNKNOWN:
            return Decision(Verdict.UNKNOWN, "the claim follows, but no point was found at which the assumptions hold")
    return replace(found, reason="; ".join(notes)) if found.verdict is Verdict.PROVED else found


class _Doubt(NamedTuple):
    """About a term that may be undefined."""

    text: str = ""
    operator: str = ""


def _is_equation(statement: Statement) -> bool:
    return isinstance(statement, Relation) and statement.comparison == "=="


def _first_doubt(statements: Sequence[Statement], search: Search, vouched: Sequence[Statement] = ()) -> _Doubt:
    """The last statement is the claim. An assumption may lean on any others that are known to be defined."""
    known, pending = list(vouched), [each for each in statements[:-1] if each not in vouched]
    while pending:
        doubts = {each: _doubt(known, each, search, quick=True) for each in pending}
        if all(doubt.text for doubt in doubts.values()):
            doubts = {each: _doubt(known, each, search) for each in pending}
        if all(doubt.text for doubt in doubts.values()):
            return doubts[pending[0]]
        known += [each for each in doubts if not doubts[each].text]
        pending = [each for each in doubts if doubts[each].text]
    return _doubt(known, statements[-1], search)


def _doubt(known: Sequence[Statement], statement: Statement, search: Search, quick: bool = False) -> _Doubt:
    """Which term of `statement` may be undefined where `known` holds, if any."""
    needs = zip(requirements(statement), requirements(statement, sparing=False), strict=True)
    for (term, condition), (_, short) in needs:
        if short != condition and entailment(known, short, search, quick=True).verdict is Verdict.PROVED:
            continue
        found = entailment(known, condition, search, quick)
        at = ", ".join(f"{name} = {value}" for name, value in found.witness_text.items())
        if found.verdict is Verdict.REFUTED:
            remedy = (
                "its limits must be whole" if term.operator in REPEATED else "add an assumption that rules this out"
            )
            return _Doubt(f"{show_term(term)} is undefined" + (f" at {at}: {remedy}" if at else ""), term.operator)
        if found.verdict is Verdict.UNKNOWN:
            fear = "may not converge" if term.operator == "series" else "may be undefined"
            return _Doubt(f"{show_term(term)} {fear}: in checking that, {found.reason}", term.operator)
    return _Doubt()
