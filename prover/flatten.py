"""From statements about a run to inequalities between plain variables, which `decide` can settle.

Each quantity, sum and expectation in normal form becomes a variable about which only the facts at hand are known.
"""

from functools import cache
from itertools import count

from msgspec import Struct
from sympy import And, Eq, Ge, Gt, Implies, Le, Mul, Not, Symbol

from pacproof.prover.binders import canonical
from pacproof.prover.building import rebuild, simplified
from pacproof.prover.domain import conjuncts, where_defined
from pacproof.prover.linearity import normal
from pacproof.prover.terms import Constant, ForAll, Ind, Index, Law, Mean, Quantity, Term, Total

STANDS_FOR: dict[str, Term] = {}  # by the name of its variable
_explained: dict[Term, tuple["Flat", ...]] = {}
_spellings: dict[Term, Term] = {}  # of terms with one canonical spelling, the first that was met


class Flat(Struct, frozen=True, cache_hash=True):
    formula: Term
    variables: frozenset[Term]  # not the constants
    meanings: tuple["Flat", ...]  # what holds of its variables by definition

    @property
    def defines(self) -> Term | None:
        return self.formula.lhs if isinstance(self.formula, Eq) else None


@cache
def flatten(statement: Term) -> tuple[Flat, ...]:
    """One Flat for each conjunct of the statement."""
    return tuple(_flat(conjunct) for conjunct in conjuncts(normal(statement)))


@cache
def _flat(statement: Term) -> Flat:
    meanings: list[Flat] = []

    def plain(part: Term) -> Term:
        if isinstance(part, Mul) and len(events := [arg.args[0] for arg in part.args if isinstance(arg, Ind)]) > 1:
            # One variable for all the events keeps a sum of probabilities linear.
            return plain(simplified(Ind, [And(*events)])) * plain(
                Mul(*(a for a in part.args if not isinstance(a, Ind)))
            )
        if isinstance(part, Constant) or not isinstance(part, Symbol | Quantity | Total | Mean | Ind | ForAll | Law):
            return rebuild(part, [plain(arg) for arg in part.args])
        meanings.extend(_meanings(part))
        return _stand_in(_spellings.setdefault(canonical(part), part))

    formula = plain(statement)
    variables = frozenset(symbol for symbol in formula.free_symbols if not isinstance(symbol, Constant))
    return Flat(formula, variables, tuple(dict.fromkeys(meanings)))


@cache
def _stand_in(part: Term) -> Term:
    names = (str(part) + "'" * primes for primes in count())
    name = next(name for name in names if name not in STANDS_FOR)
    STANDS_FOR[name] = part
    whole = part.is_integer if isinstance(part, Symbol | Quantity) else isinstance(part, Total) and _counts(part)
    variable = Symbol(name, integer=True) if whole else Symbol(name, real=True)
    return Gt(variable, 0, evaluate=False) if isinstance(part, ForAll | Law) else variable


def _meanings(part: Term) -> tuple[Flat, ...]:
    """Cached apart from `_flat`, since a meaning mentions the variable that it explains."""
    if part not in _explained:
        _explained[part] = ()
        _explained[part] = tuple(map(_flat.__wrapped__, _definitions(part)))
    return _explained[part]


def _definitions(part: Term) -> list[Term]:
    if isinstance(part, Index):
        return _between(1, part, part.size)
    if isinstance(part, Symbol):
        return sign_conditions(part)
    if isinstance(part, Ind):
        (event,) = part.args
        values = (Implies(event, Eq(part, 1), evaluate=False), Implies(Not(event), Eq(part, 0), evaluate=False))
        return [*_between(0, part, 1), *(where_defined(event, value) for value in values)]
    if isinstance(part, ForAll) and part.upto == part.index.size:
        return [*_between(1, part.index, part.upto), Implies(part, where_defined(part.body, part.body), evaluate=False)]
    if isinstance(part, Total | Mean) and _counts(part):
        return _between(0, part, part.upto if isinstance(part, Total) else 1)
    return []


def _counts(part: Term) -> bool:
    return all(isinstance(factor, Ind) for factor in Mul.make_args(part.body))


def sign_conditions(symbol: Term) -> list[Term]:
    """What `positive=True` and the like say."""
    signs = (
        (symbol.is_nonnegative, Ge(symbol, 0, evaluate=False)),
        (symbol.is_nonpositive, Le(symbol, 0, evaluate=False)),
    )
    nonzero = [Not(Eq(symbol, 0, evaluate=False))] if symbol.is_nonzero else []
    return [condition for holds, condition in signs if holds] + nonzero


def _between(low: Term, part: Term, high: Term) -> list[Term]:
    return [Ge(part, low, evaluate=False), Le(part, high, evaluate=False)]
