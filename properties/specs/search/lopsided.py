"""Runs that take the theorem's numbers beyond the range of doubles, and back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from math import ceil, log

from msgspec.structs import replace

from pacproof.properties.specs.case import POOL, Case, Phase
from pacproof.properties.specs.model import NUMBER_RANGE
from pacproof.properties.specs.monitor import SpecEvidence
from pacproof.properties.specs.parameters import Point
from pacproof.properties.specs.search.explorer import PILOT_ROUNDS, Explorer, Tried, edges_of
from pacproof.properties.specs.strain import DOUBLE, growing, weights_of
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
PILOTS_FOLLOWED = 4
# In binary digits: the least double is 2^-1074, and an aimed run should take an entry at least this far each round.
BEYOND_SUBNORMALS, SLOWEST_SINKING = 1150, 0.25
# Among this few entries, some random move brings one back fast. It gets these shares of the rounds that it fell for.
AIMED_WIDTH, LIFTING_SHARES = 7, (0.5, 2)
NO_WAY_BACK = "no moves were found that bring back an entry from that far behind: bound the rounds with `only`"


def steered(explorer: Explorer, bound: int, rounds: int, width: int) -> Iterator[Case]:
    points = explorer.pinned({}, explorer.at(rounds=rounds, width=width), explorer.at(rounds=rounds))
    for point in chain(points[:1], map(explorer.any_of, repeat(points or explorer.points))):
        yield explorer.case(point, Phase("steer", rounds, bound % POOL))


def strain(explorer: Explorer) -> None:
    """Where rounding or a hypothesis cuts a run short, another pilot may get further."""
    if not (explorer.model.has_rounds and growing(explorer.model)):
        return
    can_steer = explorer.careful and bounds_to_steer_at(explorer.model)  # where no move can be repeated at will
    if can_steer and _sunk_and_lifted(explorer):
        return
    for tried in islice(_steered_pilots(explorer) if can_steer else _pilots(explorer), PILOTS_FOLLOWED):
        for depth in DEPTHS[-1:] if can_steer else DEPTHS:
            tried, explorer.unstrained = _deepen(explorer, tried, depth)
            if explorer.unstrained:
                break
        if explorer.has_failed or not _cut_short(tried.evidence) or not explorer.unstrained:
            break
    if tried.case.phases and not (explorer.has_failed or explorer.careful):
        first, second = tried.case.phases  # the other way round, since code may treat its first entry apart
        turned = replace(first, row=second.row), replace(second, row=first.row)
        explorer.attempt(replace(tried.case, phases=turned), 4 * explorer.work)


def _sunk_and_lifted(explorer: Explorer) -> bool:
    """Aim moves at one entry of the weights. Whether that settles the clause."""
    if not weights_of(explorer.model) or explorer.has_failed:
        return False
    rounds = 3 * PILOT_ROUNDS
    point = next(steered(explorer, 0, rounds, AIMED_WIDTH)).parameters

    def run(sinking: int, lifting: int, seed: int) -> SpecEvidence:
        phases = Phase("sink", sinking), Phase("lift", lifting)
        case = explorer.case(explorer.lasting(point, sinking + lifting), *phases)
        return explorer.attempt(replace(case, start=seed, seed=seed), STRAIN_WORK * explorer.work)

    for seed in range(PILOTS_FOLLOWED):
        if (fall := run(rounds, 1, seed).spread) < rounds * SLOWEST_SINKING:
            continue
        sinking = ceil(rounds * BEYOND_SUBNORMALS / fall)
        for share in LIFTING_SHARES:
            evidence = run(sinking, ceil(sinking * share), seed)
            if NUMBER_RANGE.name in evidence.departures or explorer.has_failed or evidence.returned > DOUBLE:
                return True
            if evidence.spread < DOUBLE:
                return False
        explorer.unstrained = NO_WAY_BACK
        return True
    return False


def _steered_pilots(explorer: Explorer) -> Iterator[Tried]:
    for case in steered(explorer, 0, 3 * PILOT_ROUNDS, 16):
        lasting = replace(case, parameters=explorer.lasting(case.parameters, 3 * PILOT_ROUNDS))
        yield Tried(lasting, explorer.attempt(lasting))


def _pilots(explorer: Explorer) -> list[Tried]:
    """Short runs show which parameters and moves strain the numbers, and how fast. The best comes first."""
    points = explorer.pinned(explorer.at(rounds=3 * PILOT_ROUNDS), explorer.at(width=2)) or explorer.points[-9:]

    # At the edge of a parameter's range, what the code sends may not depend on the strained numbers at all.
    edges = edges_of(points)
    points = [point for point in points if not edges & point.items()] or points

    def pilot(point: Point, rows: Sequence[int]) -> Tried:
        plain = replace(explorer.case(point, *(Phase("repeat", 1, row) for row in rows)), scale=1.0, offset=0.0)
        return Tried(case := _stretched(explorer, plain, 3 * PILOT_ROUNDS), explorer.attempt(case))

    def is_everyday(tried: Tried) -> bool:
        return 0 < tried.evidence.depth <= EVERYDAY_RATE * 2 * PILOT_ROUNDS

    pilots = [pilot(point, REVERSALS[0]) for point in (points[0], *(explorer.any_of(points) for _ in range(5)))]
    for rows in REVERSALS[1:]:
        fastest = max(pilots, key=lambda each: (is_everyday(each), each.evidence.depth))
        pilots.append(pilot(fastest.case.parameters, rows))
    pilots.sort(key=lambda each: (is_everyday(each), round(each.evidence.swing), each.evidence.depth), reverse=True)
    if reversing := [each for each in pilots if _reverses(each.evidence)]:
        explorer.has_reversed = True
        return reversing
    return [each for each in pilots if each.evidence.tied] or pilots  # a tie may have hidden the way back


def _reverses(evidence: SpecEvidence) -> bool:
    return evidence.swing > evidence.depth / 8


def _stretched(explorer: Explorer, case: Case, rounds: int) -> Case:
    """The first move for a third of the run, and the second for the rest."""
    point = explorer.lasting(case.parameters, rounds)
    third = ceil(min(rounds, explorer.parameters.rounds(point) or rounds) / 3)
    phases = (replace(phase, rounds=third * share) for share, phase in enumerate(case.phases, 1))
    return replace(case, parameters=point, phases=tuple(phases), rounds=None)


def _deepen(explorer: Explorer, tried: Tried, depth: int) -> tuple[Tried, str]:
    """Lengthen the run by what its growth so far says that it takes. If the numbers could go further, say why not."""
    case, evidence = tried
    reverses = _reverses(evidence) and not explorer.careful
    power, work = 1.0, explorer.work * (1 if explorer.has_failed else STRAIN_WORK)

    def reach(of: SpecEvidence) -> float:
        return of.swing if reverses else of.depth / (1 if explorer.careful else 2)

    while reach(evidence) < 0.9 * depth and NUMBER_RANGE.name not in evidence.departures:
        if cause := _cut_short(evidence):
            return Tried(case, evidence), cause
        if not reach(evidence) or power < LEAST_POWER:
            return Tried(case, SpecEvidence(evidence.rounds)), ""
        factor = min(max((depth / reach(evidence)) ** (1 / power), 2), 32 if power == 1 else 2**20)
        longer = _stretched(explorer, case, ceil(evidence.rounds * factor))
        if (rounds := explorer.costs.rounds(longer)) <= 1.1 * evidence.rounds:  # the hypotheses allow no longer run
            break
        if explorer.costs.of(replace(longer, careful=explorer.careful)) > work:
            remedy = "try --profile thorough, or bound the rounds with `only`"
            too_long = f"that takes a run of about {rounds:,} rounds: {remedy}"
            return Tried(case, evidence), too_long * (evidence.depth < DOUBLE)
        further = explorer.attempt(longer, work)
        power = log(max(reach(further) / reach(evidence), 1)) / log(rounds / evidence.rounds)
        case, evidence = longer, further
    return Tried(case, evidence), ""


def _cut_short(evidence: SpecEvidence) -> str:
    if evidence.tied:
        return (
            "each run that went that way came to a comparison that rounding may decide: have the code send its outcome"
        )
    if evidence.unmet:
        return f"no inputs that go that way were found to meet {evidence.unmet}: bound the rounds with `only`"
    return evidence.unfinished or "no run that goes that way could be made" * (not evidence.rounds)
