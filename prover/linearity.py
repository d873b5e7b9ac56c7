"""The normal form of sums and expectations, in which linearity and the tower rule hold by inspection.

Afterwards each Total, Mean and Ind stands around a single product, with every factor taken out that may come out.
"""

from collections.abc import Callable
from functools import cache

from sympy import Add, And, Ge, Gt, Implies, Mul, Not, Or, Pow, S, default_sort_key, expand_mul
from sympy.core.relational import Relational

from pacproof.prover.building import simplified
from pacproof.prover.functions import Abs, Max, Min, exp, log
from pacproof.prover.history import is_fixed, known_by, no_later
from pacproof.prover.inference import Misuse
from pacproof.prover.terms import Binder, Defined, ForAll, Ind, Index, Mean, Quantity, Term, Total, substitute

TRUSTS = "linearity and the tower rule"

# Multiplying out is exponential in the number of factors; no readable step comes near this many terms.
MAX_TERMS = 2000


@cache
def normal(statement: Term) -> Term:
    if isinstance(statement, Defined):
        return normal(statement.unfold())
    if isinstance(statement, Binder):
        return _bound(statement)
    if isinstance(statement, Quantity | Mean):
        for position in statement.args if isinstance(statement, Quantity) else (statement.given,):
            if not is_fixed(position):
                raise Misuse(f"in {statement}, the index or time {position} is random: for a random index, write Entry")
    if isinstance(statement, Mean):
        return _mean(normal(statement.body), statement.given)
    if isinstance(statement, Ind):
        return _indicator(_event(normal(statement.args[0])))
    return _spelled(statement.func, [normal(arg) for arg in statement.args]) if statement.args else statement


def _spelled(kind: Term, args: list[Term]) -> Term:
    """One spelling for terms that are plainly equal, since a sum or an expectation is known by its spelling."""
    first = args[0]
    if kind is Mul:
        return _product(*args)
    if kind is Pow and isinstance(first, exp):
        return exp(first.args[0] * args[1])
    if kind is Pow and isinstance(first, Abs) and args[1].is_Integer and args[1].is_even:
        return simplified(Pow, [first.args[0], args[1]])
    if (kind, first.func) in ((exp, log), (log, exp)):
        return first.args[0]
    if kind is Abs and not first.is_Rational:
        scale, rest = first.as_content_primitive()
        return scale * Abs(-rest if rest.could_extract_minus_sign() else rest)
    return simplified(kind, sorted(args, key=default_sort_key) if kind in (Min, Max) else args)


def _product(*factors: Term) -> Term:
    """With at most one exponential."""
    exponents, others = [], []
    for factor in Mul.make_args(simplified(Mul, factors)):
        base, power = factor.as_base_exp()
        if isinstance(base, exp):
            exponents.append(base.args[0] * power)
        else:
            others.append(factor)
    return Mul(*others, exp(Add(*exponents)) if exponents else 1)


def _bound(binder: Binder) -> Term:
    body, index, upto = binder.args
    is_sum = isinstance(binder, Total)
    if upto == 0:
        return S.Zero if is_sum else S.true
    if upto != index.size and not any(isinstance(end, Index) and end.size == index.size for end in (upto, upto + 1)):
        raise Misuse(f"{binder} must stop at {index.size}, at an index of that size, or one before it")
    if isinstance(upto, Index):  # split the last term off, which is what a step of an induction needs
        earlier, last = type(binder)(body, index, upto - 1), substitute(body, {index: upto})
        return (Add if is_sum else And)(normal(earlier), normal(last))
    return _total(normal(body), index, upto) if is_sum else simplified(ForAll, [_event(normal(body)), index, upto])


def _total(body: Term, index: Index, upto: Term) -> Term:
    terms = _multiplied_out(body, lambda part: index in part.free_symbols)
    return Add(*(outside * (upto if inside == 1 else Total(inside, index, upto)) for outside, inside in terms))


def _mean(body: Term, time: Term) -> Term:
    terms = _multiplied_out(body, lambda part: not known_by(part, time))
    return Add(*(outside * _mean_of_product(inside, time) for outside, inside in terms))


def _mean_of_product(product: Term, time: Term) -> Term:
    if product == 1:
        return product
    factors = Mul.make_args(product)
    for factor in factors:
        rest = Mul(*(other for other in factors if other is not factor))
        if isinstance(factor, Total) and factor.index not in rest.free_symbols | time.free_symbols:
            return _total(_mean(rest * factor.body, time), factor.index, factor.upto)
        if isinstance(factor, Mean) and no_later(time, factor.given) and known_by(rest, factor.given):
            return _mean(rest * factor.body, time)
    return Mean(product, time)


def _multiplied_out(body: Term, varies: Callable[[Term], bool]) -> list[tuple[Term, Term]]:
    """The body as a sum of products, each split into the factors that do not vary and those that do."""
    if not varies(body):
        return [(body, S.One)]
    if isinstance(body, Add):
        return [pair for summand in body.args for pair in _multiplied_out(summand, varies)]
    if isinstance(body, exp):
        pairs = _multiplied_out(body.args[0], varies)
        summands = [
            part * inside for outside, inside in pairs for part in Add.make_args(expand_mul(outside, deep=False))
        ]
        fixed, varying = (Add(*(part for part in summands if varies(part) is wanted)) for wanted in (False, True))
        return [(exp(fixed), exp(varying))]
    if isinstance(body, Mul):
        factors = body.args
    elif isinstance(body, Pow) and isinstance(body.base, Add) and body.exp.is_Integer and 0 < body.exp < MAX_TERMS:
        factors = (body.base,) * int(body.exp)
    else:
        return [(S.One, body)]
    terms = [(S.One, S.One)]
    for factor in factors:
        pairs = _multiplied_out(factor, varies)
        if len(terms) * len(pairs) > MAX_TERMS:
            raise Misuse(f"{body} multiplies out to more than {MAX_TERMS} terms: give a part of it a symbol")
        terms = [(outside * out, _product(inside, in_)) for outside, inside in terms for out, in_ in pairs]
    return terms


def _indicator(event: Term) -> Term:
    if event in (S.true, S.false):
        return S.One if event else S.Zero
    return Mul(*map(Ind, And.make_args(event)))


def _event(event: Term, negated: bool = False) -> Term:
    """One spelling of an event: negations pushed inwards, and inequalities pointing one way."""
    if isinstance(event, Not):
        return _event(event.args[0], not negated)
    if isinstance(event, Implies):
        premise, conclusion = event.args
        return (And if negated else Or)(_event(premise, not negated), _event(conclusion, negated))
    if isinstance(event, And | Or):
        return (And if isinstance(event, And) != negated else Or)(*(_event(arg, negated) for arg in event.args))
    if isinstance(event, Relational):
        event = event.negated if negated else event
        return event.reversed if isinstance(event, Ge | Gt) else event
    return Not(event) if negated else event
