"""What a case costs, and the search for a smaller one that fails in the same way."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import log2

from msgspec.structs import replace

from pacproof.properties.audit.session import Session
from pacproof.properties.specs.case import Case, Phase
from pacproof.properties.specs.parameters import Parameters, Point
from pacproof.properties.specs.trial import SpecRequest

# What a run is taken to last, if the code chooses.
UNKNOWN_ROUNDS = 50
PLAIN_MOVES = (0, 1, 2, 3)


class Costs:
    """Estimates, in units of about a microsecond. They are counted, so that every machine makes the same audit."""

    RUN, ROUND, CYCLIC_ROUND, CAREFUL_ROUND, CELLS_PER_UNIT = 800, 16, 60, 1000, 8
    CELL_IN_PYTHON = 6  # code that is free in its method may well take its entries one at a time

    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self.model = parameters, parameters.model
        self.per_run = self.RUN * (1 + self.model.has_rounds + 10 * self.model.is_cyclic)
        self._sizes = lru_cache(None)(lambda items: (parameters.rounds(dict(items)), parameters.cells(dict(items))))

    def rounds(self, case: Case) -> int:
        whole: int = self._sizes(tuple(case.parameters.items()))[0] or UNKNOWN_ROUNDS
        return min(whole, case.rounds or whole)

    def per_round(self, case: Case) -> int:
        model = self.model
        careful = case.needs_state or model.replies_need_state
        cells: int = self._sizes(tuple(case.parameters.items()))[1] * (8 if careful else 1)
        return (
            self.ROUND
            + model.is_cyclic * self.CYCLIC_ROUND
            + careful * (1 + 2 * model.is_cyclic) * self.CAREFUL_ROUND
            + (cells * self.CELL_IN_PYTHON if model.guarantee_only else cells // self.CELLS_PER_UNIT)
        )

    def of(self, case: Case) -> int:
        return case.repeats * (self.per_run + self.rounds(case) * self.per_round(case))

    def within(self, case: Case, work: int) -> Case:
        """With fewer repeats or, failing that, fewer rounds. A run that is cut short never shows what it returns."""
        model, case = (
            self.model,
            replace(case, repeats=max(1, min(case.repeats, work // self.of(replace(case, repeats=1))))),
        )
        if self.of(case) <= work or model.judged_late or model.needs_whole_run or not model.has_rounds:
            return case
        rounds, size = max(4, work // self.per_round(case)), model.time.size
        if model.returns and size in model.parameters:
            shorter = case.parameters | {size.name: min(rounds, self.rounds(case))}
            if self.parameters.allows(shorter):
                return replace(case, parameters=shorter, rounds=None)
        return replace(case, rounds=rounds)

    def size(self, case: Case) -> tuple[float, ...]:
        """An everyday value of a parameter is worth a run that is twice as long."""
        parameters, point = self.parameters, case.parameters
        odd = sum(
            parameters.rank(each, point[each.name]) for each in self.model.parameters if each not in parameters.sizes
        )
        extent = log2(self.rounds(case) * case.repeats * self._sizes(tuple(point.items()))[1])
        fancy = sum(2 * (phase.play != "repeat") + (phase.row not in PLAIN_MOVES) for phase in case.phases)
        return (
            extent + odd,
            parameters.complexity(point)[0],
            len(case.phases),
            fancy,
            (case.scale != 1) + (case.offset != 0),
            case.careful,
            case.start,
        )


def shrink(session: Session, name: str, costs: Costs, work: int) -> None:
    """The session keeps the smallest case that shows each departure, so it is enough to try smaller ones."""
    tolerated, tried = frozenset(session.tolerated | session.found.keys() - {name}), set()
    work = max(work, 4 * costs.of(session.found[name].case)) if session.found[name].case.repeats == 1 else work
    while True:
        best = session.found[name]
        for case in _smaller(best.case, costs):
            if (key := repr(case)) not in tried and costs.size(case) < costs.size(best.case):
                tried.add(key)
                if (work := work - costs.of(case) - costs.RUN * 2) < 0 or session.stuck:
                    return
                others = dict(session.found)
                session.run(SpecRequest(case, tolerated))
                session.found = others | {name: session.found[name]}
                if session.found[name] is not best:
                    break
        else:
            return


def _smaller(case: Case, costs: Costs) -> Iterator[Case]:
    parameters, rounds = costs.parameters, costs.rounds(case)
    for point in _simpler(case.parameters, parameters, rounds):
        shorter = replace(case, parameters=point)
        yield replace(shorter, rounds=None) if costs.rounds(replace(shorter, rounds=None)) <= rounds else shorter
    for place, phase in enumerate(case.phases):
        before, after = case.phases[:place], case.phases[place + 1 :]
        if before or after:
            yield replace(case, phases=(*before, *after))
        yield from (replace(case, phases=(*before, Phase("repeat", phase.rounds, row), *after)) for row in PLAIN_MOVES)
    yield from (
        replace(case, **{key: value})
        for key, value in (("repeats", 1), ("scale", 1.0), ("offset", 0.0), ("careful", False), ("start", 0))
    )
    for share in (2, 4) if rounds > 8 and case.phases[1:] else ():
        phases = tuple(replace(each, rounds=each.rounds - each.rounds // share) for each in case.phases)
        yield replace(case, phases=phases, rounds=rounds - rounds // share)


def _simpler(point: Point, parameters: Parameters, rounds: int) -> Iterator[Point]:
    """Sizes first, which make every later try cheaper."""
    for symbol in sorted(parameters.model.parameters, key=lambda each: each not in parameters.sizes):
        now, ladder = point[symbol.name], parameters.ladder(symbol)
        values = list(ladder[: min(parameters.rank(symbol, now), 6)])
        if symbol in parameters.sizes:
            values = [
                *values[:3],
                *[rounds] * (symbol == parameters.model.time.size),
                now // 2,
                now - now // 8,
                now - 1,
            ]
        for value in dict.fromkeys(values):
            if value != now and parameters.allows(moved := point | {symbol.name: value}):
                yield moved
