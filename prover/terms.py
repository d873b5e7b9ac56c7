"""What statements are made of, beyond SymPy's own arithmetic.

A statement holds on every outcome, and for every value of each index that is free in it. Plain symbols are parameters,
fixed before the run. Quantities are random, and each is known from a stated time on.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from sympy import Basic, Expr, S, Symbol

from pacproof.errors import InputError
from pacproof.prover import functions  # noqa: F401 - `term` needs each inert function to have been defined
from pacproof.prover.building import Node, Real, Truth, conditions, event, real, rebuild, term
from pacproof.prover.building import Term as Term
from pacproof.prover.inert import rational


class Index(Symbol):  # type: ignore[misc]
    """A variable that runs over 1, ..., size: the players, say, or the rounds."""

    size: Term

    def __new__(cls, name: str, size: Term) -> Index:
        index: Index = Symbol.__xnew__(cls, name, integer=True)
        index.size = unfold(real(size))  # so that a citation's values reach its symbols
        return index

    def _hashable_content(self) -> tuple[Term, ...]:
        return (*super()._hashable_content(), self.size)


class Constant(Symbol):  # type: ignore[misc]
    """A named number. Proofs are written over the symbol, and checked at `value` or at whatever replaces it."""

    value: Term
    meaning: str
    tightens: int  # -1 if the interesting extreme is the least value, +1 if the greatest

    def __new__(cls, name: str, value: Term, meaning: str = "", *, greatest: bool = False) -> Constant:
        constant: Constant = Symbol.__xnew__(cls, name, real=True)
        constant.value, constant.meaning, constant.tightens = rational(value), meaning, 1 if greatest else -1
        return constant

    def _hashable_content(self) -> tuple[Term, ...]:
        return (*super()._hashable_content(), self.value)

    def __getnewargs_ex__(self) -> tuple[tuple[object, ...], dict[str, object]]:
        return (self.name, self.value, self.meaning), {"greatest": self.tightens > 0}


class Quantity(Real):
    """A random quantity at particular indices, such as w(r - 1, i). `quantity` declares one."""

    indices: ClassVar[tuple[Index, ...]]
    known: ClassVar[Term]
    latex: ClassVar[str | None]

    def __new__(cls, *args: Term) -> Any:
        _check_arity(cls.__name__, cls.indices, args)
        return super().__new__(cls, *args)

    @property
    def known_at(self) -> Term:
        return self.known.xreplace(dict(zip(self.indices, self.args, strict=True)))

    def _sympystr(self, printer: Any) -> str:
        return super()._sympystr(printer).removesuffix("()")


def quantity(
    name: str, *indices: Index, known: Term = S.Infinity, integer: bool = False, latex: str | None = None
) -> Any:
    """Declare a random quantity. With indices it is a function of them; without, it is the term itself."""
    known = real(known)
    _check_indices(f"the time from which {name} is known", known, indices)
    whole = {"is_integer": True} if integer else {}
    declared = type(name, (Quantity,), {"indices": indices, "known": known, "latex": latex, **whole})
    return declared if indices else declared()


class Defined:
    """An abbreviation at particular indices, such as Φ(r). `define` declares one."""

    indices: ClassVar[tuple[Index, ...]]
    body: ClassVar[Term]
    latex: ClassVar[str | None]
    args: tuple[Term, ...]

    def unfold(self) -> Term:
        _check_arity(type(self).__name__, self.indices, self.args)
        return substitute(self.body, dict(zip(self.indices, self.args, strict=True)))

    @property
    def free_symbols(self) -> set[Term]:
        return set(self.body.free_symbols - set(self.indices)).union(*(arg.free_symbols for arg in self.args))

    def _eval_subs(self, old: Term, new: Term) -> Term | None:
        """SymPy's subs and diff would otherwise take no notice of the body."""
        return unfold(self).subs(old, new) if not isinstance(old, Index) and unfold(self).has(old) else None

    def _eval_derivative(self, symbol: Term) -> Term:
        return unfold(self).diff(symbol)

    def conditions(self) -> frozenset[Term]:
        return frozenset({self} if conditions(self.body) or any(map(conditions, self.args)) else ())

    def _sympystr(self, printer: Any) -> str:
        return Node._sympystr(self, printer).removesuffix("()")  # type: ignore[arg-type]


def define(name: str, body: Term, *indices: Index, latex: str | None = None) -> Any:
    """Name an expression or an event. With indices it is a function of them; without, it is the term itself."""
    body = real(body) if isinstance(term(body), Expr) else event(body)
    _check_indices(f"the definition of {name}", body, indices)
    kind = Real if isinstance(body, Expr) else Truth
    declared = type(name, (Defined, kind), {"indices": indices, "body": body, "latex": latex})
    return declared if indices else declared()


def _check_indices(what: str, statement: Term, indices: tuple[Index, ...]) -> None:
    if len(set(indices)) < len(indices) or not all(isinstance(index, Symbol) for index in indices):
        raise InputError(f"{what} has the indices {indices}: each must be an Index, and none may come twice")
    if stray := free_indices(statement) - set(indices):
        raise InputError(f"{what} depends on {sorted(map(str, stray))}: list each as an index")


def _check_arity(name: str, indices: tuple[Index, ...], args: tuple[Term, ...]) -> None:
    if len(args) != len(indices):
        raise InputError(f"{name} takes the indices {indices}, but was given {args}")


class Binder:
    """A body over index = 1, ..., upto. The index is bound in the body and not in `upto`."""

    args: tuple[Term, ...]
    sign: ClassVar[str]

    def __new__(cls, body: Term, index: Index, upto: Term = None) -> Any:
        if not isinstance(index, Index):
            raise InputError(f"{cls.__name__} runs over an Index, and {index} is not one")
        body = real(body) if issubclass(cls, Real) else event(body)
        return Basic.__new__(cls, body, index, index.size if upto is None else real(upto))

    @property
    def body(self) -> Term:
        return self.args[0]

    @property
    def index(self) -> Index:
        index: Index = self.args[1]
        return index

    @property
    def upto(self) -> Term:
        return self.args[2]

    @property
    def free_symbols(self) -> set[Term]:
        return set(self.body.free_symbols - {self.index} | self.upto.free_symbols)

    def _sympystr(self, printer: Any) -> str:
        limit = "" if self.upto == self.index.size else f"≤{printer._print(self.upto)}"
        return f"{self.sign}{self.index}{limit}[{printer._print(self.body)}]"


class Total(Binder, Real):
    """The sum of the body over an index."""

    sign = "Σ"


class ForAll(Binder, Truth):
    """The event that the body holds at every value of an index."""

    sign = "∀"


class Ind(Real):
    """1 where an event holds, 0 elsewhere."""

    def __new__(cls, happens: Term) -> Any:
        return Basic.__new__(cls, event(happens))

    def _sympystr(self, printer: Any) -> str:
        return f"1[{printer._print(self.args[0])}]"


class Mean(Real):
    """The expectation of the body, given all that is known at a time. Time 0 is before the run."""

    def __new__(cls, body: Term, given: Term = 0) -> Any:
        return super().__new__(cls, body, given)

    @property
    def body(self) -> Term:
        return self.args[0]

    @property
    def given(self) -> Term:
        return self.args[1]

    @property
    def times(self) -> tuple[Term, ...]:
        return self.args[1:]

    def _sympystr(self, printer: Any) -> str:
        sign, inside = ("Pr", self.body.args[0]) if isinstance(self.body, Ind) else ("E", self.body)
        history = "" if self.given == 0 else f" | time {printer._print(self.given)}"
        return f"{sign}[{printer._print(inside)}{history}]"


def Pr(event: Term, given: Term = 0) -> Term:
    """The chance of the event, given all that is known at a time."""
    return Mean(Ind(event), given)


def Count(event: Term, index: Index) -> Term:
    """The number of values of the index at which the event holds."""
    return Total(Ind(event), index)


class Law(Truth):
    """A statement about how things are distributed, given all that is known at a time, which is its last argument."""

    @property
    def given(self) -> Term:
        return self.args[-1]

    @property
    def times(self) -> tuple[Term, ...]:
        return self.args[-1:]


class Independent(Law):
    """The variable is independent of all that is known at a time: its law given that is its law given time 0.

    Time 0 is an argument too, before the other, since it moves when a lemma is cited given the past.
    """

    def __new__(cls, variable: Term, time: Term, later: Term = None) -> Any:
        return super().__new__(cls, variable, *((0, time) if later is None else (time, later)))

    @property
    def times(self) -> tuple[Term, ...]:
        return self.args[1:]

    def _sympystr(self, printer: Any) -> str:
        variable, since, given = map(printer._print, self.args)
        return f"{variable} is independent of time {given}" + ("" if self.args[1] == 0 else f", given time {since}")


class Binomial(Law):
    """Given the history, `share` is the average of n independent 0/1 variables whose mean is `mean`."""

    def __new__(cls, share: Term, n: Term, mean: Term, given: Term = 0) -> Any:
        return super().__new__(cls, share, n, mean, given)


class FromClass(Law):
    """The two errors are those of one classifier, on a distribution and on m independent examples from it.

    The history fixes the distribution, and a class of VC dimension at most d. The classifier is a member of that class,
    and may depend on the examples.
    """

    def __new__(cls, error: Term, sample_error: Term, m: Term, d: Term, given: Term = 0) -> Any:
        return super().__new__(cls, error, sample_error, m, d, given)


def substitute(statement: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free symbols, or quantities without indices, all at once. Abbreviations stay folded."""
    if statement in values:
        return term(values[statement])
    if not isinstance(statement, Binder):
        return rebuild(statement, [substitute(arg, values) for arg in statement.args])
    inner = {old: new for old, new in values.items() if old != statement.index and statement.body.has(old)}
    if any(statement.index in term(new).free_symbols for new in inner.values()):
        raise InputError(f"{statement} would capture the index {statement.index}: use a second Index for one of them")
    return rebuild(statement, [substitute(statement.body, inner), statement.index, substitute(statement.upto, values)])


def with_numbers(statement: Term, values: Mapping[Term, Term]) -> Term:
    """The statement with each constant's value in place of its name. `values` holds those that are changed."""
    return substitute(statement, {each: values.get(each, each.value) for each in statement.atoms(Constant)})


def unfold(statement: Term) -> Term:
    """The statement with every abbreviation written out."""
    if isinstance(statement, Defined):
        return unfold(statement.unfold())
    return rebuild(statement, [unfold(arg) for arg in statement.args])


def parts(statement: Term) -> Iterator[Term]:
    """The statement and everything in it, through abbreviations."""
    yield statement
    for arg in (statement.unfold(),) if isinstance(statement, Defined) else statement.args:
        yield from parts(arg)


def free_indices(statement: Term) -> set[Index]:
    return {symbol for symbol in statement.free_symbols if isinstance(symbol, Index)}
