"""The conditions under which a statement's terms are defined."""

from collections.abc import Iterator
from functools import cache

from sympy import Add, And, Eq, Ge, Gt, Implies, Lt, Mul, Ne, Not, NumberSymbol, Or, Pow, Rational, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from pacproof.prover.building import NOT_REAL, Node, build
from pacproof.prover.functions import LambertW, binomial, ceiling, cos, exp, factorial, gamma, log, tan
from pacproof.prover.history import known_by, no_later
from pacproof.prover.inference import Goal, Misuse
from pacproof.prover.printing import show
from pacproof.prover.terms import Binder, Defined, Independent, Law, Mean, Term

# `_own_condition` knows where these are undefined. Anything else could be, unseen, or could bind a symbol.
_KNOWN = (Symbol, Rational, NumberSymbol, Add, Mul, Pow, BooleanAtom, Relational, And, Or, Not, Implies, Node)


@cache
def domain(statement: Term) -> tuple[Goal, ...]:
    """Inner terms come first, so each condition is itself defined once those before it hold."""
    return tuple(dict.fromkeys(_conditions(statement, ())))


def _conditions(statement: Term, supposed: tuple[Term, ...]) -> Iterator[Goal]:
    if statement in NOT_REAL:
        raise Misuse(f"a term is {statement}, which is not a real number")
    if not isinstance(statement, _KNOWN):
        raise Misuse(f"{statement} is outside the language of proofs: write it with exp, log, powers, Total and Ind")
    if isinstance(statement, Defined):
        for part in (*statement.args, statement.unfold()):
            yield from _conditions(part, supposed)
    elif isinstance(statement, Implies):
        premise, conclusion = statement.args
        yield from _conditions(premise, supposed)
        yield from _conditions(conclusion, (*supposed, premise))
    elif isinstance(statement, And | Or):  # as in x <= 0 or log(x) <= x
        for arg in sorted(statement.args, key=lambda arg: len(domain(arg))):  # each may lean on those before it
            yield from _conditions(arg, supposed)
            supposed = (*supposed, arg if isinstance(statement, And) else Not(arg))
    else:
        # A sum or an expectation looks at other indices and outcomes, where only some suppositions still hold.
        if isinstance(statement, Binder):
            supposed = tuple(kept for kept in supposed if statement.index not in kept.free_symbols)
        elif isinstance(statement, Mean | Law):
            supposed = tuple(kept for kept in supposed if known_by(kept, statement.given))
        for arg in filter(domain, statement.args):  # most have none, as the cache knows
            yield from _conditions(arg, supposed)
        if (condition := _own_condition(statement)) is not None:
            yield Goal(condition, supposed, f"{show(statement)} is defined")


def _own_condition(part: Term) -> Term | None:
    """What a function, a power or a law asks of its arguments."""
    if isinstance(part, Independent):  # it compares two times, and means what it says only if they are in order
        return None if no_later(*part.times) else Ge(part.given, part.times[0], evaluate=False)
    if isinstance(part, gamma | factorial):
        return (Gt if isinstance(part, gamma) else Ge)(part.args[0], 0, evaluate=False)
    if isinstance(part, binomial):
        return build(And, [Ge(part.args[1], 0, evaluate=False), Ge(*part.args, evaluate=False)])
    if isinstance(part, LambertW):
        return Ge(part.args[0], -exp(-1), evaluate=False)
    if isinstance(part, tan):
        return Ne(cos(*part.args), 0, evaluate=False)
    if not isinstance(part, log | Pow) or (part.args[0].is_Rational and part.args[0] > 0):
        return None
    if isinstance(part, log):
        return Gt(part.args[0], 0, evaluate=False)
    if part.exp.is_Integer:
        return Ne(part.base, 0, evaluate=False) if part.exp < 0 else None
    if part.exp.is_Rational:
        return (Ge if part.exp > 0 else Gt)(part.base, 0, evaluate=False)
    not_inverted = Ge(part.exp, 0, evaluate=False)
    if part.exp.is_integer:
        return Or(Ne(part.base, 0, evaluate=False), not_inverted)
    whole = And(Lt(part.base, 0, evaluate=False), Eq(ceiling(part.exp), part.exp, evaluate=False))
    return Or(Gt(part.base, 0, evaluate=False), And(Ge(part.base, 0, evaluate=False), not_inverted), whole)


def where_defined(event: Term, fact: Term) -> Term:
    """The fact, asserted only where the event's terms are defined."""
    conditions = [goal.statement for goal in domain(event)]
    return Goal(fact, tuple(conditions)).statement if conditions else fact


def conjuncts(statement: Term) -> tuple[Term, ...]:
    return tuple(statement.args) if isinstance(statement, And) else (statement,)
