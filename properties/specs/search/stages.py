"""The order of a search, and its plainer stages."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import cycle, islice, pairwise, product

from msgspec.structs import replace

from pacproof.properties.specs.candidates import EDGES, FINE, LAW_STYLES, RAMP
from pacproof.properties.specs.case import Phase, Play
from pacproof.properties.specs.model import NUMBER_RANGE
from pacproof.properties.specs.parameters import Point
from pacproof.properties.specs.search.explorer import PILOT_ROUNDS, Explorer, Stuck, Tried
from pacproof.properties.specs.search.lopsided import steered, strain
from pacproof.properties.specs.search.returning import bring_back
from pacproof.properties.specs.search.shrinking import shrink
from pacproof.properties.specs.search.thresholds import near_whole_numbers
from pacproof.properties.specs.search.tournament import Tournament
from pacproof.properties.specs.world import bounds_to_steer_at
from pacproof.results import Curves

PILOT_REPEATS = 12
DENSE_PLAYS: tuple[Play, ...] = ("edges", "fresh", "random")
WIDE_ROUNDS = (8, 1200, 20)  # a stream needs as many rounds as there are keys
# Code that tries each of its choices first shows its rule only after as many rounds. This many pass a byte.
MANY_CHOICES = 260
PAUSES = 8
# The entries in a round's largest array, up to which sums of draws often tie.
FEW_DRAWS = (1, 4, 16)
LARGE_CHOICE = 2**17


def search(explorer: Explorer) -> None:
    session = explorer.session
    with suppress(Stuck):
        _open(explorer)
        _short_runs(explorer)
        _plain_laws(explorer)
        near_whole_numbers(explorer)
        _wide_runs(explorer)
        _many_choices(explorer)
        _large_choice(explorer)
        _steered_runs(explorer)
        strain(explorer)
        _long_runs(explorer)
        _dear_long_run(explorer)
        bring_back(explorer)
        explorer.not_yet = set()
        Tournament(explorer).run()
    failed = session.found.keys() - session.tolerated
    if any(session.driver.clauses[name].statement for name in failed - explorer.model.conclusions):
        session.found.pop(NUMBER_RANGE.name, None)  # a wrong rule shows in lopsided runs too, and is one fault
    for name in [name for name in session.found if name in failed and not session.stuck]:
        shrink(session, name, explorer.costs, explorer.effort.work)


def _open(explorer: Explorer) -> None:
    """With ordinary parameters, so that a failure before the first call is not one at an edge."""
    ordinary = [each for each in explorer.points if min(each.values(), default=1) > 0 and 1 not in each.values()]
    case = min(map(explorer.case, (ordinary or explorer.points)[:8]), key=explorer.costs.of)
    opening = explorer.attempt(replace(case, scale=1.0, offset=0.0))
    explorer.session.require_started(opening, "call" if explorer.model.exchanges else "result")


def _short_runs(explorer: Explorer) -> None:
    draws_once_a_run = any(not claim.each_round for claim in explorer.model.claims)
    for number, point in enumerate(_short_points(explorer)):
        is_given = point in explorer.given
        case = replace(
            explorer.case(point), repeats=PILOT_REPEATS if draws_once_a_run and (number % 2 or is_given) else 1
        )
        explorer.attempt(case if is_given else explorer.costs.within(case, explorer.work // 16))


def _plain_laws(explorer: Explorer) -> None:
    """Plain numbers and few outcomes give exact ties and zeros: in single draws, and in sums of a few."""
    for point, law in product(_plain_points(explorer) if explorer.model.laws else (), range(LAW_STYLES)):
        if not explorer.has_failed:
            case = replace(explorer.case(point), start=law, scale=1.0, offset=0.0, repeats=PILOT_REPEATS, smooth=False)
            first = explorer.attempt(case, explorer.work // (2 if explorer.model.chooses_rounds else 8))
            # A run whose length the code chooses is taken to be long, and so is seldom repeated. Even odds tie most.
            if explorer.model.chooses_rounds and not law and 1 < first.rounds <= PILOT_ROUNDS:
                case = replace(case, careful=explorer.careful)
                explorer.attempt(case, explorer.costs.of(case))


def _plain_points(explorer: Explorer) -> list[Point]:
    """The simplest, and the simplest with each parameter at 0; and the same where the code must take a few draws."""
    points, cells = explorer.points, cache(lambda place: explorer.parameters.cells(explorer.points[place]))
    kinds = [range(len(points)), *([at for at, point in enumerate(points) if point[name] == 0] for name in points[0])]
    places = [each[0] for each in kinds if each]
    if not explorer.widths:  # then the parameters settle how many draws there are
        for own, (least, most) in product(kinds, pairwise(FEW_DRAWS)):
            places += islice((at for at in own[:200] if least < cells(at) <= most), 2)
    return [points[at] for at in dict.fromkeys(places)]


def _short_points(explorer: Explorer) -> Iterator[Point]:
    effort, points = explorer.effort, explorer.points
    budget = effort.work * (10 if explorer.model.chooses_rounds else 3)  # then there are no long runs to pay for
    yield from (*explorer.given, *points[:3])
    for number in range(effort.short_cases):
        if number < 10 or (not explorer.has_failed and explorer.spent < budget):
            yield explorer.everyday(points) if number % 3 == 2 else explorer.any_of(points)
    for _ in range(1 if explorer.has_failed else 3):
        yield from explorer.extremes(points)
    yield from () if explorer.has_failed else explorer.corners(points)
    for premises in dict.fromkeys(each.conjunct.premises for each in explorer.model.demands):
        narrower = explorer.parameters.meeting(premises)
        if narrower and (meeting := narrower.points(explorer.rng, tries=512)):
            yield from (meeting[0], explorer.any_of(meeting), explorer.any_of(meeting))


def _wide_runs(explorer: Explorer) -> None:
    """What shows only at a large size. What is fixed takes each pattern in turn, and the moves are mostly dense."""
    for size, width in product(explorer.widths, explorer.effort.widths):
        lengths = [found for each in WIDE_ROUNDS if (found := explorer.pinned({size: width}, explorer.at(rounds=each)))]
        limit = explorer.spent + explorer.work
        for number, points in zip(range(explorer.effort.short_cases // 5), cycle(lengths)):
            if explorer.spent > limit or (explorer.has_failed and (number > 1 or width > explorer.effort.widths[0])):
                break
            phases = [Phase(play, 1) for play in DENSE_PLAYS[number % 4 : number % 4 + 1]]
            case = explorer.case(explorer.any_of(points), *phases)
            case = case if number % 2 else replace(case, start=number // 2)
            explorer.attempt(case, explorer.work // 4)


def _many_choices(explorer: Explorer) -> None:
    if any(channel.among for channel in explorer.model.sent) and not explorer.has_failed:
        points = explorer.pinned(explorer.at(rounds=2 * MANY_CHOICES + 10, width=MANY_CHOICES))
        if points:
            case = replace(explorer.case(explorer.everyday(points), Phase("random", 1)), start=RAMP)
            explorer.attempt(case, 20 * explorer.work)


def _large_choice(explorer: Explorer) -> None:
    """Parameters at which the code must choose a large size, and so would meet any cap of its own."""
    parameters = explorer.parameters
    large = (point for point in explorer.points if LARGE_CHOICE < parameters.cells(point) <= 8 * LARGE_CHOICE)
    if explorer.model.length and not explorer.has_failed and (point := next(large, None)):
        explorer.attempt(case := explorer.case(point), explorer.costs.of(replace(case, careful=explorer.careful)))


def _steered_runs(explorer: Explorer) -> None:
    for bound, width in product(range(len(bounds_to_steer_at(explorer.model))), (3, 16)):
        for case in islice(steered(explorer, bound, 24, width), 1 + explorer.effort.short_cases // 200):
            explorer.attempt(case, explorer.work // 4)


def _long_runs(explorer: Explorer) -> None:
    """What shows only after many rounds or many changes, such as a narrow counter."""
    if not explorer.model.has_rounds or explorer.model.chooses_rounds or explorer.has_failed:
        return
    points = [point for width in (2, 3) for point in explorer.pinned(explorer.at(rounds=100), explorer.at(width=width))]
    pilots = _long_pilots(explorer, points := points or explorer.points)
    # In one what the code sends keeps changing, and in the other numbers are strained least.
    lively = max(pilots, key=lambda each: (each.evidence.activity // 8, -each.evidence.depth)).case
    gentle = min(pilots, key=lambda each: (not each.evidence.depth, each.evidence.depth)).case
    rounds = max(4, explorer.work // explorer.costs.per_round(lively))
    pause = Phase("repeat", max(1, rounds // 2), 2)
    longest, uneven = rounds * (1 if explorer.model.is_cyclic else 3), FINE - 1
    for point, length, phases, start in (
        (lively.parameters, longest, lively.phases, lively.start),
        (lively.parameters, rounds * 5 // 8, (pause, *lively.phases), lively.start),
        (
            explorer.everyday(points[-len(points) // 2 :]),
            longest,
            (Phase("chase" if "chase" in explorer.plays else "random", 1),),
            uneven,
        ),
    ):
        longer = replace(lively, parameters=explorer.lasting(point, length), phases=phases, start=start, rounds=None)
        was_in_range = NUMBER_RANGE.name not in explorer.session.found
        if NUMBER_RANGE.name in explorer.attempt(longer, 4 * explorer.work).departures and was_in_range:
            # The cause may be the run's length, and not its numbers.
            explorer.attempt(replace(longer, parameters=explorer.lasting(gentle.parameters, length)), 4 * explorer.work)
    for row in (
        range(PAUSES) if explorer.model.moves and not explorer.careful else ()
    ):  # code may take a rest for the end
        point = explorer.lasting(explorer.everyday(points), rounds // 16)
        explorer.attempt(explorer.case(point, Phase("repeat", max(1, rounds // 20), 7 * row), Phase("random", 1)))
    for size in explorer.widths if explorer.model.moves else ():
        wide = explorer.pinned({size: 71}, lively.parameters)[:1]
        for point, start in product(wide, (lively.start, EDGES, uneven)):
            explorer.attempt(replace(lively, parameters=point, start=start), explorer.work // 4)


def _dear_long_run(explorer: Explorer) -> None:
    """Where rounds are so dear that the long runs were short. It is wide, with new moves, so as not to settle."""
    model, rounds = explorer.model, explorer.effort.rounds
    longest = max((evidence.rounds // case.repeats for case, evidence in explorer.tried), default=0)
    if not model.has_rounds or model.chooses_rounds or explorer.has_failed or longest >= rounds:
        return
    for width in (rounds // 4, 16):
        points = explorer.pinned({}, explorer.at(rounds=100, width=width), explorer.at(rounds=100)) or explorer.points
        point = explorer.lasting(explorer.everyday(points), rounds)
        case = replace(explorer.case(point, Phase("fresh", 1)), scale=1.0, offset=0.0, careful=explorer.careful)
        case = replace(case, rounds=rounds) if explorer.costs.rounds(case) > rounds else case
        if (length := explorer.costs.rounds(case)) <= longest:
            return
        if explorer.attempt(case, min(explorer.costs.of(case), 32 * explorer.work)).rounds >= length:
            return


def _long_pilots(explorer: Explorer, points: list[Point]) -> list[Tried]:
    chosen = [explorer.any_of(points), *explorer.extremes(points)]
    chosen += [explorer.any_of(points) for _ in range(explorer.effort.short_cases // 10)]
    plays, before = cycle(explorer.plays[2:4]), len(explorer.tried)
    for case in [explorer.case(point, Phase(next(plays), 100)) for point in chosen[: 1 if explorer.careful else None]]:
        explorer.attempt(case, explorer.work // 16)
    return explorer.tried[before:] or explorer.tried


def plotted(explorer: Explorer) -> list[Curves]:
    """Make again the run that broke the guarantee or came nearest to it, and record each bound along it."""
    model, work = explorer.model, explorer.effort.work
    places = [place for place, each in enumerate(model.demands) if each.is_conclusion and each.conjunct.sides]

    def interest(tried: Tried) -> tuple[float, ...]:
        nearest = [tried.evidence.seen[place].nearest or 0 for place in places if place in tried.evidence.seen]
        return bool(tried.evidence.breach), tried.evidence.rounds >= PILOT_ROUNDS, sum(nearest)

    cheap = [each for each in explorer.tried if explorer.costs.of(each.case) <= work // 2 and not each.evidence.unmet]
    if places and cheap and model.has_rounds and not explorer.session.stuck:
        with suppress(Stuck):
            case = replace(max(cheap, key=interest).case, repeats=1)
            return list(explorer.attempt(case, work, plots=True).curves.values())
    return []
