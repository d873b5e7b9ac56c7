"""Proving propositions in a scope: by taking them apart, and refuting the opposite of each comparison."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from operator import eq, le, lt, ne
from typing import Any

from pacproof.prover.claims.terms import Comparison
from pacproof.prover.coq import ring
from pacproof.prover.coq.arithmetic import by_branching, contradictions
from pacproof.prover.coq.elimination import by_elimination
from pacproof.prover.coq.functions import equal, normal
from pacproof.prover.coq.intervals import Intervals
from pacproof.prover.coq.scope import Scope, Stuck
from pacproof.prover.coq.script import lra
from pacproof.prover.coq.signs import BY_CONTRADICTION
from pacproof.prover.coq.syntax import (
    AND,
    COMPARISONS,
    FALSE,
    OR,
    TRUE,
    Expr,
    Node,
    node,
    parts_of,
    replaced,
    show,
    variables_in,
)
from pacproof.prover.decide.kernel.logic import All, Formula, Literal, Some

LINEAR, QUICK, THOROUGH = range(3)
PRECISIONS = (32, 96, 300)  # bits, for comparing constants
_ROWS: dict[str, tuple[Comparison, str]] = {
    "<": (">", "lt_row"), "<=": (">=", "le_row"), "=": ("==", "eq_row"), "<>": ("!=", "neq_row")
}  # fmt: skip
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {"<": lt, "<=": le, "=": eq, "<>": ne}

Refuter = Callable[[Scope], str]  # gives a tactic that proves False, or is stuck


def opposite(proposition: Node) -> Node:
    if proposition.head in (AND, OR):
        return node(OR if proposition.head == AND else AND, *map(opposite, parts_of(proposition)))
    if proposition in (TRUE, FALSE):
        return FALSE if proposition == TRUE else TRUE
    head = {"<": "<=", "<=": "<", "=": "<>", "<>": "="}[proposition.head]
    return Node(head, proposition.arguments[:: -1 if proposition.head in ("<", "<=") else 1])


def assume(scope: Scope, proposition: Node, proof: str) -> None:
    if proposition not in scope.given:
        scope.given[proposition] = proof
        if proposition.head == AND:
            for part, projection in zip(parts_of(proposition), ("proj1", "proj2"), strict=True):
                assume(scope, part, f"({projection} {proof})")
        elif proposition.head == "whole" and isinstance(x := proposition.arguments[0], Node) and not x.arguments:
            scope.wholes[scope.unknown(x)] = proof
        elif proposition.head in COMPARISONS:
            scope.unread.append(proposition)


def afresh(scope: Scope) -> Scope:
    """With the same things given, but not yet read: under the signs that are now known they may be simpler."""
    new = Scope(scope.units, scope.script, done={work for work in scope.done if work[0] == "cases"})
    for proposition, proof in scope.given.items():
        assume(new, proposition, proof)
    return new


def substituted(scope: Scope, x: Node, value: Expr, equality: str) -> Scope:
    """A new scope, with what was given in this one about `x` said of a term that equals it."""
    inner = Scope(scope.units, scope.script)
    for proposition, proof in scope.given.items():
        if (changed := replaced(proposition, x, value)) != proposition:
            transported = f"exact (eq_ind {x} (fun {x} => {show(proposition, 99)}) {proof} {show(value)} {equality})"
            assume(inner, changed, scope.script.have(changed, transported))
        else:
            assume(inner, proposition, proof)
    return inner


def read(scope: Scope) -> None:
    """Make rows of the comparisons that are given, short ones first, since the others may need their signs."""
    pending = sorted(scope.unread, key=lambda each: len(str(each)))
    for proposition in pending:
        with suppress(Stuck):
            comparison, lemma = _ROWS[proposition.head]
            poly, proof = normal(scope, node("-", *proposition.arguments[::-1]))
            scope.add_row(Literal(poly, comparison), f"exact ({lemma} {scope.given[proposition]} {proof})")
            scope.stated_rows.append(Literal(poly, comparison))
            scope.unread.remove(proposition)
    if 0 < len([each for each in pending if each in scope.unread]) < len(pending):
        read(scope)


def _read_alternatives(scope: Scope) -> None:
    """As clauses, among which z3 finds the cases that matter."""

    def visit(proposition: Node) -> tuple[Formula, str]:
        """The proof is that the proposition implies the formula."""
        if proposition.head in (AND, OR):
            parts, proofs = zip(*map(visit, parts_of(proposition)), strict=True)
            kind, lemma = (All, "and_rows") if proposition.head == AND else (Some, "or_rows")
            return kind(parts), f"({lemma} {' '.join(proofs)})"
        if proposition.head not in COMPARISONS:
            raise Stuck
        comparison, lemma = _ROWS[proposition.head]
        poly, proof = normal(scope, node("-", *proposition.arguments[::-1]))
        return Literal(poly, comparison), f"(fun holds => {lemma} holds {proof})"

    for proposition in [each for each in scope.given if each.head == OR and scope.first_time("read", each)]:
        with suppress(Stuck):
            formula, proof = visit(proposition)
            scope.clauses[formula] = scope.script.have(
                scope.stated(formula), f"exact ({proof} {scope.given[proposition]})"
            )
            scope.stated_clauses.append(formula)


def supposing(scope: Scope, proposition: Node, refuter: Refuter) -> str:
    """The proof that the proposition implies False."""
    inner, start = scope.fork(), scope.script.position
    assume(inner, proposition, supposed := scope.script.hypothesis())
    tactic = scope.script.block(start, f"intros {supposed}", refuter(inner))
    return scope.script.have(node("->", proposition, FALSE), tactic)


def conclude(scope: Scope, proposition: Node, refuter: Refuter) -> str:
    """Prove a proposition by refuting its opposite, and add it to the scope."""
    refuted = supposing(scope, opposite(proposition), refuter)
    if proposition.head in COMPARISONS:
        tactic = f"{BY_CONTRADICTION[proposition.head]}exact {refuted}"
    else:
        tactic = f"destruct {_either_way(proposition)} as [holds|fails]; [exact holds|destruct ({refuted} fails)]"
    assume(scope, proposition, scope.script.have(proposition, tactic))
    return scope.given[proposition]


def _either_way(proposition: Node) -> str:
    """The proof that it holds or its opposite does."""
    if proposition.head in (AND, OR):
        return (
            f"({'and' if proposition.head == AND else 'or'}_cases {' '.join(map(_either_way, parts_of(proposition)))})"
        )
    if proposition in (TRUE, FALSE):
        return "(@or_introl _ False I)" if proposition == TRUE else "(@or_intror False _ I)"
    lemma = {"<": "Rlt_or_le", "<=": "Rle_or_lt", "=": "Req_dec", "<>": "neq_cases"}[proposition.head]
    return str(Node(lemma, proposition.arguments))


def prove(scope: Scope, proposition: Node, effort: int = THOROUGH) -> str:
    """The proof of a proposition, which is added to the scope."""
    if proposition == TRUE:
        return "I"
    if proposition not in scope.given:
        assume(scope, proposition, _proof(scope, proposition, effort))
    return scope.given[proposition]


def _proof(scope: Scope, proposition: Node, effort: int) -> str:
    if proposition.head == AND:
        return f"(conj {' '.join(prove(scope, part, effort) for part in parts_of(proposition))})"
    if proposition.head == OR:
        left, right = parts_of(proposition)
        for part, side in ((left, f"@or_introl _ {right}"), (right, f"@or_intror {left} _")):
            with suppress(Stuck):
                return f"({side} {prove(scope, part, min(effort, QUICK))})"
    if proposition.head in COMPARISONS and not variables_in(proposition):
        with suppress(Stuck):
            return _by_intervals(scope, proposition)
    read(scope)
    if proposition.head == "whole":
        poly, proof = normal(scope, proposition.arguments[0])
        if not (whole := ring.whole(scope, poly)):
            raise Stuck
        return f"(whole_equal {whole} (eq_sym {proof}))"
    if proposition.head in COMPARISONS:
        with suppress(Stuck):
            comparison, lemma = _ROWS[proposition.head]
            poly, proof = normal(scope, node("-", *proposition.arguments[::-1]))
            if row := scope.rows.get(Literal(poly, comparison)):
                return scope.script.have(proposition, f"exact ({lemma}_back {row} {proof})")
            if proposition.head == "=":
                return scope.script.have(proposition, f"exact {equal(scope, *proposition.arguments)}")
    return conclude(scope, proposition, lambda inner: refute(inner, effort))


def _by_intervals(scope: Scope, comparison: Node) -> str:
    if not parts_of(comparison) and _COMPARE[comparison.head](*comparison.arguments):
        return scope.script.have(comparison, lra([]))
    for bits in PRECISIONS:
        enclose = Intervals(scope.script, bits)
        left, right = map(enclose, comparison.arguments)
        below, above = left.high < right.low, right.high < left.low
        tie = left.low == left.high == right.low == right.high
        if {"<": below, "<=": left.high <= right.low, "=": tie, "<>": below or above}[comparison.head]:
            lemma = f"compare_between {left.proof} {right.proof} (fun a b => a {comparison.head} b)"
            return scope.script.have(comparison, f"apply ({lemma}); clear; intros a b; lra")
        if below or above or tie:
            break
    raise Stuck


def refute(scope: Scope, effort: int = THOROUGH) -> str:
    """A tactic that proves False."""
    if FALSE in scope.given:
        return f"exact {scope.given[FALSE]}"
    if tactic := next(filter(None, _attempts(scope, effort)), None):
        return tactic
    raise Stuck


def _attempts(scope: Scope, effort: int) -> Iterator[str | None]:
    read(scope)
    _read_alternatives(scope)
    if effort == LINEAR:
        yield by_branching(scope)
        return
    attempts = contradictions(scope, effort == THOROUGH)
    yield next(attempts)
    if effort == THOROUGH:
        yield by_elimination(scope) or _by_an_equation(scope)
    if alternatives := [each for each in scope.given if each.head == OR and ("cases", each) not in scope.done]:
        # The latest is the likeliest to matter: it may be the opposite of the goal.
        scope.first_time("cases", alternatives[-1])
        yield by_cases(scope, alternatives[-1], *[lambda inner: refute(inner, effort)] * 2)
    yield from attempts
    for term in list(scope.unknowns.values()) if effort == THOROUGH else ():
        if term.head == "Rmax" and scope.first_time("cases", term):
            yield split(scope, Node("<", term.arguments), *[lambda inner: refute(afresh(inner))] * 2)


def _by_an_equation(scope: Scope) -> str | None:
    """Functions of equal terms are equal, which shows once a variable is replaced by what it equals."""
    inside = variables_in(*(term for term in scope.unknowns.values() if term.arguments))
    for row in (each for each in scope.stated_rows if each.comparison == "=="):
        for atom in (each for each in row.poly.atoms if scope.unknowns[each] in inside):
            x, slope = scope.unknowns[atom], row.poly.terms.get(((atom, 1),))
            if slope and x not in variables_in(value := scope.term(atom.poly - row.poly * (1 / Fraction(slope)))):
                with suppress(Stuck):
                    equality = scope.script.have(node("=", x, value), lra([scope.rows[row]]))
                    return refute(substituted(scope, x, value, equality), QUICK)
    return None


def by_cases(scope: Scope, alternatives: Node, first: Refuter, second: Refuter) -> str:
    left, right = parts_of(alternatives)
    proofs = supposing(scope, left, first), supposing(scope, right, second)
    return f"exact (or_ind {proofs[0]} {proofs[1]} {scope.given[alternatives]})"


def split(scope: Scope, test: Node, holds: Refuter, fails: Refuter) -> str:
    proofs = supposing(scope, test, holds), supposing(scope, opposite(test), fails)
    return f"exact (or_ind {proofs[0]} {proofs[1]} {_either_way(test)})"
