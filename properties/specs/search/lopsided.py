"""Runs that take the theorem's numbers beyond the range of doubles, and back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from math import ceil, log

from msgspec.structs import replace

from pacproof.properties.specs.case import POOL, Case, Phase
from pacproof.properties.specs.model import NUMBER_RANGE
from pacproof.properties.specs.monitor import SpecEvidence
from pacproof.properties.specs.parameters import Point
from pacproof.properties.specs.search.explorer import PILOT_ROUNDS, Explorer, Tried
from pacproof.properties.specs.strain import DOUBLE, growing
from pacproof.properties.specs.world import bounds_to_steer_at

# Pairs of moves that may first let one entry pull ahead, and then let another catch up.
REVERSALS = ((2, 3), (3, 2), (2, 10), (10, 2), (0, 1))
# In binary digits: past the usual floors and clips, and then past doubles.
DEPTHS = (80, 400, 1300)
# A lopsided run may take this many times the work of a long one.
STRAIN_WORK = 64
# A parameter that strains numbers faster than this, in digits a round, is less telling than an everyday one.
EVERYDAY_RATE = 4
# Digits that grow by a lower power of the rounds than this are taken never to leave the range.
LEAST_POWER = 0.3


def steered(explorer: Explorer, bound: int, rounds: int, width: int) -> Iterator[Case]:
    points = explorer.pinned({}, explorer.at(rounds=rounds, width=width), explorer.at(rounds=rounds))
    for point in chain(points[:1], map(explorer.any_of, repeat(points or explorer.points))):
        yield explorer.case(point, Phase("steer", rounds, bound % POOL))


def strain(explorer: Explorer) -> None:
    if not (explorer.model.has_rounds and growing(explorer.model)):
        return
    if explorer.careful and bounds_to_steer_at(explorer.model):  # no move can be repeated at will, but it can steer
        case = next(steered(explorer, 0, 3 * PILOT_ROUNDS, 16))
        _deepen(explorer, Tried(case, explorer.attempt(case)), DEPTHS[-1])
        return
    tried = _best_pilot(explorer)
    for depth in DEPTHS:
        tried = _deepen(explorer, tried, depth)
    if tried.case.phases and not (explorer.has_failed or explorer.careful):
        first, second = tried.case.phases  # the other way round, since code may treat its first entry apart
        turned = replace(first, row=second.row), replace(second, row=first.row)
        explorer.attempt(replace(tried.case, phases=turned), 4 * explorer.work)


def _best_pilot(explorer: Explorer) -> Tried:
    """Short runs show which parameters and moves strain the numbers, and how fast."""
    points = explorer.pinned(explorer.at(rounds=3 * PILOT_ROUNDS), explorer.at(width=2)) or explorer.points[-9:]

    def pilot(point: Point, rows: Sequence[int]) -> Tried:
        plain = replace(explorer.case(point, *(Phase("repeat", 1, row) for row in rows)), scale=1.0, offset=0.0)
        return Tried(case := _stretched(explorer, plain, 3 * PILOT_ROUNDS), explorer.attempt(case))

    def is_everyday(tried: Tried) -> bool:
        return tried.evidence.depth <= EVERYDAY_RATE * 2 * PILOT_ROUNDS

    pilots = [pilot(point, REVERSALS[0]) for point in (points[0], *(explorer.any_of(points) for _ in range(5)))]
    for rows in REVERSALS[1:]:
        fastest = max(pilots, key=lambda each: (is_everyday(each), each.evidence.depth))
        pilots.append(pilot(fastest.case.parameters, rows))
    return max(pilots, key=lambda each: (is_everyday(each), round(each.evidence.swing), each.evidence.depth))


def _stretched(explorer: Explorer, case: Case, rounds: int) -> Case:
    """The first move for a third of the run, and the second for the rest."""
    point = explorer.lasting(case.parameters, rounds)
    third = ceil(min(rounds, explorer.parameters.rounds(point) or rounds) / 3)
    phases = (replace(phase, rounds=third * share) for share, phase in enumerate(case.phases, 1))
    return replace(case, parameters=point, phases=tuple(phases), rounds=None)


def _deepen(explorer: Explorer, tried: Tried, depth: int) -> Tried:
    """Lengthen the run by what its growth so far says that it takes."""
    case, evidence = tried
    reverses = evidence.swing > evidence.depth / 8 and not explorer.careful
    power, work = 1.0, explorer.work * (1 if explorer.has_failed else STRAIN_WORK)

    def reach(of: SpecEvidence) -> float:
        return of.swing if reverses else of.depth / (1 if explorer.careful else 2)

    while 0 < reach(evidence) < 0.9 * depth and NUMBER_RANGE.name not in evidence.departures:
        factor = min(max((depth / reach(evidence)) ** (1 / power), 2), 32 if power == 1 else 2**20)
        longer = _stretched(explorer, case, ceil(evidence.rounds * factor))
        if (rounds := explorer.costs.rounds(longer)) <= 1.5 * evidence.rounds:  # the hypotheses allow no longer run
            break
        if explorer.costs.of(replace(longer, careful=explorer.careful)) > work:
            explorer.unstrained = f"that takes a run of about {rounds:,} rounds" * (evidence.depth < DOUBLE)
            break
        further = explorer.attempt(longer, work)
        power = log(max(reach(further) / reach(evidence), 1)) / log(rounds / evidence.rounds)
        case, evidence = longer, further
        if power < LEAST_POWER:
            return Tried(case, SpecEvidence())
    return Tried(case, evidence)
