"""Rewrite statements so that a run can be judged a stretch at a time.

Afterwards the round is each quantity's first argument, and is t or t − 1. A sum over rounds is a quantity with a
recurrence, and a quantity at a fixed round, such as w(0, i) or w(T, i), is a quantity of its own, with no round.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from sympy import Lt, Not, S, Symbol

from pacproof.properties.conjuncts import Conjunct
from pacproof.prover.building import Term, simplified
from pacproof.prover.printing import show
from pacproof.prover.terms import Constant, ForAll, Ind, Index, Quantity, Total, free_indices, parts, substitute, unfold

Kind = Any  # the class of a quantity
Atom = Any  # a Kind, or a parameter's symbol


def new_kind(name: str, indices: Iterable[Index], known: Term = S.Infinity, like: Kind = None) -> Kind:
    whole = {"is_integer": True} if is_integer(like) else {}
    return type(name, (Quantity,), {"indices": tuple(indices), "known": known, "latex": None, **whole})


def is_integer(atom: Atom) -> bool:
    return getattr(atom, "is_integer", None) is True


def atom_name(atom: Atom) -> str:
    return str(atom.__name__ if isinstance(atom, type) else atom.name)


def atoms_in(*statements: Term) -> list[Atom]:
    """In the order in which they come, so that an audit does not depend on how they hash."""
    found: dict[Atom, None] = {}
    for part in (part for statement in statements for part in parts(statement)):
        if isinstance(part, Quantity):
            found[type(part)] = None
        elif isinstance(part, Symbol) and not isinstance(part, Index | Constant):
            found[part] = None
    return list(found)


def is_general(part: Term) -> bool:
    """Whether this is a parameter, or a quantity at every value of its indices."""
    if not isinstance(part, Quantity):
        return isinstance(part, Symbol) and not isinstance(part, Index | Constant)
    ranges = [argument.size if isinstance(argument, Index) else None for argument in part.args]
    return len(set(part.args)) == len(part.args) and ranges == [index.size for index in part.indices]


def atom_of(part: Term) -> Atom:
    return type(part) if isinstance(part, Quantity) else part


class Timeline:
    def __init__(self, time: Index, statements: Iterable[Term]) -> None:
        self.time = time
        self.sums: dict[Term, Kind] = {}  # by what each round adds
        self.pins: dict[tuple[Kind, Term], Kind] = {}  # by the quantity and the round
        self.needs_whole_run = False
        timed = [part for each in statements for part in parts(each) if self._place(part) is not None]
        # A textbook's w(1) and w(t + 1) are our w(0) and w(t).
        self._ahead = {type(part) for part in timed if part.args[self._place(part)] == time + 1}
        self._kinds: dict[Kind, Kind] = {}

    def conjunct(self, given: Conjunct, *, running: bool = False) -> Conjunct:
        inside = (
            part for each in given.parts if (place := self._place(each)) is not None for part in [each.args[place]]
        )
        aliases = {index for argument in inside for index in free_indices(argument)} & given.free
        same = {index: self.time for index in aliases if index.size == self.time.size and len(aliases) == 1}
        *premises, claim = (
            self.normal(substitute(unfold(each), same), running=running) for each in (*given.premises, given.claim)
        )
        return Conjunct(tuple(premises), claim, given.alternatives)

    def normal(self, statement: Term, *, running: bool = False) -> Term:
        """With `running`, the last round is round t: the statement is as it would stand if the run ended there."""
        return self._normal(unfold(statement), running)

    def start_of(self, kind: Kind) -> Kind:
        return self._pin(kind, S.Zero)

    def _normal(self, statement: Term, running: bool) -> Term:
        if isinstance(statement, Total | ForAll) and self._runs_over_rounds(statement):
            if statement.index == self.time or self.time not in free_indices(statement.body):
                return self._sum(statement, running)
            self.needs_whole_run = True
        if not statement.args:
            return statement
        args = [self._normal(argument, running) for argument in statement.args]
        if (place := self._place(statement)) is None:
            return simplified(type(statement), args)
        round_ = args.pop(place) - (type(statement) in self._ahead) * S.One
        return self._at(self._kind(type(statement), place), round_, args, running)

    def _sum(self, binder: Term, running: bool) -> Term:
        body = self._normal(substitute(binder.body, {binder.index: self.time}), False)
        added = body if isinstance(binder, Total) else Ind(Not(body))
        others = sorted(free_indices(added) - {self.time}, key=str)
        if added not in self.sums:
            self.sums[added] = new_kind(f"Σ{self.time}[{show(added)}]", [self.time, *others])
        total = self._at(self.sums[added], self._normal(binder.upto, running), others, running)
        return total if isinstance(binder, Total) else Lt(total, S.Half, evaluate=False)

    def _at(self, kind: Kind, round_: Term, others: list[Term], running: bool) -> Term:
        round_ = self.time if running and round_ == self.time.size else round_
        if not free_indices(round_) and not round_.has(Quantity):
            return self._pin(kind, round_)(*others)
        self.needs_whole_run |= round_ not in (self.time, self.time - 1)
        if round_ != self.time:
            self.start_of(kind)
        return kind(round_, *others)

    def _pin(self, kind: Kind, round_: Term) -> Kind:
        if (kind, round_) not in self.pins:
            self.pins[kind, round_] = new_kind(
                f"{kind.__name__} at {self.time} = {round_}", kind.indices[1:], like=kind
            )
        return self.pins[kind, round_]

    def _kind(self, kind: Kind, place: int) -> Kind:
        if not place and kind not in self._ahead:
            return kind
        if kind not in self._kinds:
            others = (index for index in kind.indices if index != self.time)
            known = kind.known.xreplace({self.time: self.time + 1}) if kind in self._ahead else kind.known
            self._kinds[kind] = new_kind(kind.__name__, [self.time, *others], known, kind)
        return self._kinds[kind]

    def _place(self, part: Term) -> Any:
        """Which of a quantity's arguments is the round."""
        return part.indices.index(self.time) if isinstance(part, Quantity) and self.time in part.indices else None

    def _runs_over_rounds(self, binder: Term) -> bool:
        rounds = (part.args[place] for part in parts(binder.body) if (place := self._place(part)) is not None)
        return binder.index == self.time or any(binder.index in free_indices(each) for each in rounds)
