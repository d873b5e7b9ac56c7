"""Cases in which the chances of a draw move. Where the code does not show them, only these tell how it keeps them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from pacproof.properties.specs.case import Case, Phase
from pacproof.properties.specs.parameters import Point
from pacproof.properties.specs.search.explorer import Explorer
from pacproof.properties.specs.wagers import Power

# The rounds of a pilot, of the run in which a long lead is turned round, and of each restless run.
PILOT, TURNING, RESTLESS = 128, 4500, 1024
# A reaction to several rounds comes late, and so overshoots: the chances swing, and never settle at an end.
SWINGS = (Phase("flee", 1, memory=9), Phase("chase", 1, memory=9), Phase("alternate", 1, 2))


def moving_chances(explorer: Explorer, claims: Sequence[int], work: int) -> Iterator[tuple[Case, int]]:
    """Each with its work. A fading lead shows where chances go furthest, and stale ones where they move fastest."""
    points = explorer.pinned(explorer.at(rounds=PILOT), explorer.at(width=2))
    if not points or explorer.has_failed:
        return
    count = min(len(points), 4 + explorer.effort.short_cases // 25)
    points = [points[len(points) * each // count] for each in range(count)]

    def turning(point: Point, rounds: int) -> Case:
        return explorer.case(point, Phase("repeat", rounds // 3, 2), Phase("repeat", rounds - rounds // 3, 3))

    def best(cases: Iterable[Case], measure: Callable[[Power], float]) -> Case:
        def worth(case: Case) -> float:
            powers = explorer.attempt(case, explorer.work // 4).powers
            return max((measure(powers[place]) for place in claims if place in powers), default=0)

        return max(cases, key=worth)

    widest = best((turning(point, PILOT) for point in points), lambda power: power.sweep).parameters
    yield turning(explorer.lasting(widest, TURNING), TURNING), explorer.work // 4
    if not explorer.has_failed:
        plays = (explorer.case(widest, each) for each in SWINGS if each.play in explorer.plays)
        phases = best(plays, lambda power: power.motion).phases
        fastest = best((explorer.case(point, *phases) for point in points), lambda power: power.motion)
        yield replace(fastest, parameters=explorer.lasting(fastest.parameters, RESTLESS)), work
