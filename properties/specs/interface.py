"""What passes between the code and the world, as channels."""

from __future__ import annotations

from sympy import Eq, Expr

from pacproof.errors import InputError
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.specs.model import Channel, Exchange, Model
from pacproof.properties.specs.timeline import Timeline, is_general, new_kind
from pacproof.prover.building import Term
from pacproof.prover.specification import Choice, Item, Length, Shares, Spec, name_of, term_of
from pacproof.prover.terms import Ind, Index, Total, free_indices, parts, substitute, unfold


class Interface:
    """Fills in a model's channels. The code may send a term, such as w/W, and it is then held to equal that term."""

    def __init__(self, spec: Spec, model: Model, timeline: Timeline) -> None:
        self.timeline, self.time = timeline, timeline.time
        self.equations: list[tuple[str, Conjunct, Term]] = []  # each with the name and the term of what is sent
        self.model = model
        model.task = [self._given(item, "the task", False, name) for name, item in spec.task.items()]
        model.has_rounds = any(call.each for call in spec.calls)
        for call in spec.calls:
            where, timed = f"the call {call.name}", model.has_rounds
            sends = [self._sent(item, where, timed) for item in call.sends]
            sends += [self._sent(item, where, timed, optional=True) for item in call.optional]
            gets = [self._given(item, where, timed) for item in call.gets]
            model.exchanges.append(Exchange(call.name, tuple(sends), tuple(gets)))
        model.returns = tuple(self._sent(item, "`returns`", False) for item in spec.returns)
        if not (model.sent or model.returns):
            raise InputError(f"the code of {spec.name} shows nothing to audit: give `returns`, or a Call that `sends`")
        if late := [
            each.name for exchange in model.exchanges[1:] for each in exchange.sends if each.atom in model.lagging
        ]:
            raise InputError(f"{late[0]} is from the round before, so the round's first call must send it")

    def _given(self, item: Item, where: str, timed: bool, name: str = "") -> Channel:
        if isinstance(item, Shares | Length):
            raise InputError(f"{where} gives {type(item).__name__}, which is only for what the code sends")
        term = self._normal(item, where, timed)
        among = item.among if isinstance(item, Choice) else None
        return Channel(name or name_of(item), term, self._axes(term_of(item), among), among)

    def _sent(self, item: Item, where: str, timed: bool, *, optional: bool = False) -> Channel:
        name, term = name_of(item), self._normal(item, where, timed)
        among = item.among if isinstance(item, Choice) else None
        if timed and self.time not in free_indices(term):
            raise InputError(f"{where} sends {name} in every round: make it a quantity with the index {self.time}")
        if isinstance(item, Length):
            if not (timed and is_general(term) and term.args == (self.time,)):
                raise InputError(
                    f"a Length is a quantity with one value a round: elsewhere, send {item.along.size} itself"
                )
            self.model.length = type(term), item.along
        present = substitute(term, {self.time: self.time + 1}) if term.args[:1] == (self.time - 1,) else term
        is_ours = type(term) in (*self.timeline.pins.values(), *self.timeline.sums.values())
        if optional or is_ours or isinstance(item, Shares) or not is_general(present):
            indices = [self.time] * timed + list(self._axes(term_of(item), None))
            stated = _number(term_of(item))
            if isinstance(item, Shares) and indices[timed:]:
                stated = stated / Total(stated, indices[-1])
            sent, term = term, new_kind(name, indices)(*indices)
            self.equations.append((name, Conjunct((), Eq(term, stated, evaluate=False)), sent))
        return Channel(name, term, self._axes(term_of(item), among), among, isinstance(item, Shares), optional)

    def _normal(self, item: Item, where: str, timed: bool) -> Term:
        term = self.timeline.normal(_number(term_of(item)))
        if not timed and self.time in free_indices(term):
            remedy = f"pass it in a call, or at one round such as {self.time.size}"
            raise InputError(f"{where} has {name_of(item)}, which differs from round to round: {remedy}")
        return term

    def _axes(self, term: Term, among: Index | None) -> tuple[Index, ...]:
        free = free_indices(term) - {self.time, among}
        return tuple(dict.fromkeys(part for part in (*term.args, *parts(unfold(term))) if part in free))


def _number(term: Term) -> Term:
    """An event passes as 1 or 0."""
    return term if isinstance(term, Expr) else Ind(term)
