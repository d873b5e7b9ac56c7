"""A spec: a theorem, and how an implementation talks to the world. The audit follows from the two."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sympy import Symbol

from pacproof.errors import InputError
from pacproof.prover.assumption import Assumption
from pacproof.prover.building import Term, event, term
from pacproof.prover.lemma import Lemma, Step
from pacproof.prover.terms import Index

# A number in a double that has come through a long run is right to about 1e-11, and no slip is as small as this.
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Choice:
    """One value of an index, which the code counts from 0.

    In the theorem it is a quantity that takes the values 1, ..., size, or one that is 1 at that index and 0 elsewhere.
    """

    of: Term
    among: Index


@dataclass(frozen=True)
class Shares:
    """Numbers that the code may send at any scale. They are divided by their sum."""

    of: Term


@dataclass(frozen=True)
class Length:
    """How many values of an index the code asks for in this round. The index's size is the most that it ever does."""

    of: Term
    along: Index


Item = Any  # a symbol, a quantity, any other term, a Choice, Shares or a Length


class Call:
    """`task.name(*sends, *optional)` returns `gets`: once for each value of the index `each`, or else once."""

    def __init__(
        self, name: str, *, sends: Item = (), gets: Item = (), optional: Item = (), each: Index | None = None
    ) -> None:
        if not (each is None or isinstance(each, Index)):
            raise InputError(f"the call {name} has each={each!r}: give the Index of the rounds")
        self.name, self.each = _attribute(name), each
        self.sends, self.gets, self.optional = _items(sends), _items(gets), _items(optional)


class Spec:
    """The implementation is a function of `task`, which has `task.rng`, the values of `task` and the `calls`.

    `task` is a list, or a dict from each attribute's name. `returns` is what the function returns.
    `reference` is the implementation that `check` audits. docs/specs.md has the other options.
    """

    def __init__(
        self,
        theorem: Lemma | Step,
        *,
        task: Iterable[Item] | Mapping[str, Item] = (),
        calls: Call | Iterable[Call] = (),
        returns: Item = (),
        reference: Callable[[Any], Any] | None = None,
        name: str = "",
        hidden: Item = (),
        only: Iterable[Term] = (),
        demands: Iterable[Assumption] = (),
        cases: Iterable[Mapping[Term, Any]] = (),
        tolerance: float = TOLERANCE,
        guarantee_only: bool = False,
        adapter: Callable[[Any], Any] | None = None,
    ) -> None:
        if not isinstance(theorem, Lemma | Step):
            raise InputError(f"a Spec starts from a Lemma or one of its conclusions, and not from {theorem!r:.60}")
        if not (reference is None or callable(reference)):
            raise InputError(f"the reference is {reference!r:.60}: give the function itself, which takes a task")
        self.theorem = theorem
        self.lemma = theorem if isinstance(theorem, Lemma) else theorem.lemma
        self.name, self.reference, self.tolerance = name or self.lemma.name, reference, checked_tolerance(tolerance)
        named = task.items() if isinstance(task, Mapping) else ((name_of(each), each) for each in _items(task))
        self.task = {_attribute(key): _item(value) for key, value in named}
        self.calls = (calls,) if isinstance(calls, Call) else tuple(calls)
        if not all(isinstance(call, Call) for call in self.calls):
            raise InputError('each of `calls` must be a Call, as in Call("play", sends=p, gets=loss, each=t)')
        self.returns, self.hidden = _items(returns), _items(hidden)
        self.only = tuple(map(event, only if isinstance(only, Iterable) else [only]))
        self.demands = tuple(demands) if isinstance(demands, Iterable) else (demands,)
        if not all(isinstance(each, Assumption) for each in self.demands):
            raise InputError('each of `demands` becomes a clause, and needs a name: write Assumption("name", ...)')
        self.guarantee_only, self.adapter = guarantee_only, adapter
        self.cases = [dict(case) for case in ([cases] if isinstance(cases, Mapping) else cases)]
        names = [*self.task, *(call.name for call in self.calls)]
        if repeated := {each for each in names if names.count(each) > 1}:
            raise InputError(f"the task of {self.name} has two things named {min(repeated)}: give each its own name")
        if len({call.each for call in self.calls}) > 1:
            raise InputError(
                f"the calls of {self.name} differ in `each`: give all the same index, "
                "and put what is passed only once in `task` or `returns`"
            )
        self.written_in = sys._getframe(1).f_globals  # a saved failure finds the spec again by its name there

    @property
    def conclusions(self) -> list[Step]:
        return self.lemma.conclusions if isinstance(self.theorem, Lemma) else [self.theorem]

    def __repr__(self) -> str:
        return f"Spec({self.name!r})"


def checked_tolerance(tolerance: float) -> float:
    if not 0 <= tolerance <= 0.1:
        raise InputError(f"the tolerance is {tolerance}: give a relative error from 0 to 0.1, such as {TOLERANCE}")
    return float(tolerance)


def term_of(item: Item) -> Term:
    return item.of if isinstance(item, Choice | Shares | Length) else item


def name_of(item: Item) -> str:
    if isinstance(inner := term_of(item), type):
        return inner.__name__
    return str(
        inner.name if isinstance(inner, Symbol) else type(inner).__name__ if hasattr(inner, "indices") else inner
    )


def _attribute(name: str) -> str:
    if not (isinstance(name, str) and name.isidentifier()) or name == "rng" or name.startswith("_"):
        raise InputError(f'{name!r} cannot be an attribute of the task: name it in a dict, as in task={{"eta": η}}')
    return name


def _items(given: Item) -> tuple[Item, ...]:
    return tuple(map(_item, given if isinstance(given, list | tuple) else [given]))


def _item(item: Item) -> Item:
    """A quantity without its indices stands at its own."""
    if isinstance(item, Choice):
        if not isinstance(item.among, Index):
            raise InputError(f"a Choice is among the values of an Index, and {item.among} is not one")
        return Choice(_item(item.of), item.among)
    if isinstance(item, Length):
        if not (isinstance(item.along, Index) and isinstance(item.along.size, Symbol)):
            raise InputError(f"a Length is along an Index whose size is a symbol, and {item.along} is not one")
        return Length(_item(item.of), item.along)
    if isinstance(item, Shares):
        return Shares(_item(item.of))
    return item(*item.indices) if isinstance(item, type) and hasattr(item, "indices") else term(item)
