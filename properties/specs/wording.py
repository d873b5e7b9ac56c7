"""How a finding says where it is, and what the theorem's numbers were there."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from sympy import And

from pacproof.properties import extended_float as wide
from pacproof.properties.evaluator import Unbound
from pacproof.properties.specs.model import Demand, Model
from pacproof.properties.specs.solver import Solver
from pacproof.properties.specs.timeline import atoms_in
from pacproof.prover.printing import show
from pacproof.prover.terms import Quantity, free_indices, parts

# For an index, what the code calls its values, and each of them: as in "key", (0, 256, 512).
Names = dict[str, tuple[str, Sequence[object]]]


def at_entry(where: Mapping[str, int], model: Model, names: Names) -> str:
    """Counted from 0, as the code counts."""
    own = {index: at - 1 for index, at in where.items() if index != model.time.name}

    def entry(index: str, at: int) -> str:
        word, values = names.get(index, ("", ()))
        if at < len(values):
            return f"{index} = " * (len(own) > 1) + f"{word} {values[at]}"
        return f"{index} = {at}" if len(own) > 1 else f"entry {at}"

    return f" at {', '.join(entry(*each) for each in own.items())}" * bool(own)


def circumstances(demand: Demand, where: Mapping[str, int], model: Model) -> str:
    """What the code did that brings the clause to bear, and in which round it showed a state."""
    conjunct, sent = demand.conjunct, {channel.atom for channel in model.sent}
    stated = conjunct.premises[: len(conjunct.premises) - conjunct.alternatives]
    own = [show(part) for each in stated for part in And.make_args(each) if not sent.isdisjoint(atoms_in(part))]
    text = f", where {' and '.join(own)}" * bool(own)
    states = (part for part in conjunct.parts if type(part) in model.lagging and part.args[0] == model.time)
    if demand.each_round and not demand.is_conclusion and any(True for _ in states):
        text += f", as the call of round {where[model.time.name] + 1:,} shows"
    return text


def workings(demand: Demand, where: Mapping[str, int], solver: Solver) -> str:
    """Where entries are compared with each other, the numbers behind each that the code does not show."""
    conjunct, model, values = demand.conjunct, solver.model, []
    if len(conjunct.free - {model.time}) < 2:
        return ""
    place = (*(solver.span(each).index(where[each.name]) if each in conjunct.free else 0 for each in solver.indices), 0)
    for part in dict.fromkeys(parts(conjunct.claim)):
        if isinstance(part, Quantity) and type(part) in model.definitions and free_indices(part) <= conjunct.free:
            with suppress(Unbound):
                values.append(f"{show(part)} = {wide.shown(solver.value(part), place, solver.shape(conjunct.free))}")
    return f"By the theorem's equations, {', '.join(values)}." * bool(values)
