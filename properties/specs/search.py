"""Which cases an audit of a spec tries: short ones first, then wide, steered, lopsided and long ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, cycle, islice, pairwise, product, repeat
from math import ceil, prod
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pacproof.errors import InputError
from pacproof.properties.audit.session import Session
from pacproof.properties.specs.candidates import EDGES, FINE
from pacproof.properties.specs.case import MAX_ROUNDS, POOL, Case, Phase, Play
from pacproof.properties.specs.model import NUMBER_RANGE
from pacproof.properties.specs.monitor import SpecEvidence
from pacproof.properties.specs.parameters import Parameters, Point
from pacproof.properties.specs.shrinking import Costs, shrink
from pacproof.properties.specs.strain import DOUBLE, growing
from pacproof.properties.specs.trial import SpecRequest
from pacproof.properties.specs.wagers import Power
from pacproof.properties.specs.world import bounds_to_steer_at, reacting


class Effort(NamedTuple):
    short_cases: int  # at most
    widths: tuple[int, ...]
    work: int  # for one long case, in the units of `Costs`


EFFORTS = {
    "quick": Effort(40, (70,), 100_000),
    "default": Effort(200, (70, 1100), 400_000),
    "thorough": Effort(2000, (70, 1100, 10_000), 4_000_000),
}
# The scale and the offset of what the hypotheses leave unbounded, in turn. A sum of squares cancels at such an offset.
SPANS = ((1, 0), (4, 0), (2**10, 0), (1, 2**20), (1, 0), (2**-10, 0), (2**33, 0))
# Pairs of moves that may first let one entry pull ahead, and then let another catch up.
REVERSALS = ((2, 3), (3, 2), (2, 10), (10, 2), (0, 1))
PILOT_ROUNDS, PILOT_REPEATS = 16, 12
# Lopsided runs go to these depths, in binary digits: past the usual floors and clips, and then past doubles.
DEPTHS = (80, 400, 1300)
# A lopsided run may take this many times the work of a long one.
STRAIN_WORK = 64
# Rounds, width and two moves, of runs in which chances drift and come back, or stay uneven: there a wrong draw shows.
# They have small and large parameters in turn.
TRANSIENTS = (
    (300, 2, (2, 3)), (30, 2, (2, 3)), (300, 4, (6, 2)), (90, 3, (3, 2)), (300, 3, (2, 0)), (4500, 2, (2, 3)),
    (4500, 16, (2, 4)), (2000, 1100, (0, 0)),
)  # fmt: skip
# The draws that decide a claim may take this many times the work of a long run.
DRAWS_WORK = 3
AIMED_RESOLUTION = 0.25
# A parameter that strains numbers faster than this, in digits a round, is less telling than an everyday one.
EVERYDAY_RATE = 4


class _Stuck(Exception):
    pass


class Search:
    def __init__(
        self, session: Session, parameters: Parameters, given: Sequence[Point], profile: str, seed: int
    ) -> None:
        self.session, self.parameters, self.model, self.given = session, parameters, parameters.model, given
        self.effort, self.rng, self.costs = EFFORTS[profile], np.random.default_rng(seed), Costs(parameters)
        self.points = [*given, *parameters.points(self.rng)]
        self.tried: list[tuple[Case, SpecEvidence]] = []
        self.unmet = Counter[str]()
        self.careful = self.model.is_interactive  # whether moves that are made blind may break a hypothesis
        self._not_yet = {NUMBER_RANGE.name}  # an extreme parameter shows it early, but a long run shows it better
        self._spans = cycle(SPANS)
        self.spent = 0
        self.unstrained = ""  # why numbers that can leave their range were not made to
        self.plays: list[Play] = ["repeat", "alternate", "random", "edges"]
        self.plays += ["chase", "flee"] if reacting(self.model) else []
        if not self.points:
            raise InputError(
                f"no parameters were found that meet the hypotheses of {self.model.name}: "
                "give its Spec some, as in cases=[{n: 10, epsilon: 0.1}]"
            )

    def run(self) -> None:
        with suppress(_Stuck):
            ordinary = [each for each in self.points if min(each.values(), default=1) > 0 and 1 not in each.values()]
            opening = self.attempt(
                replace(min(map(self._case, (ordinary or self.points)[:8]), key=self.costs.of), scale=1.0, offset=0.0)
            )
            self.session.require_started(opening, "call" if self.model.exchanges else "result")
            for case in self._short_cases():
                self.attempt(case)
            self._steer()
            self._strain()
            self._long_runs()
            self._not_yet = set()
            self._chances()
        found = self.session.found
        if any(
            self.session.driver.clauses[name].statement
            for name in found.keys() - self.session.tolerated - self.model.conclusions
        ):
            found.pop(NUMBER_RANGE.name, None)  # a wrong rule shows in lopsided runs too, and is one fault
        for name in [name for name in found if name not in self.session.tolerated and not self.session.stuck]:
            shrink(self.session, name, self.costs, self.effort.work)

    @property
    def has_failed(self) -> bool:
        """From then on the search looks only briefly for other faults, and for a breach of the guarantee."""
        return bool(self.session.found.keys() - self.session.tolerated - self._not_yet)

    @property
    def work(self) -> int:
        return self.effort.work // (4 if self.has_failed else 1)

    def attempt(self, case: Case, work: int | None = None, *, plots: bool = False, retries: int = 3) -> SpecEvidence:
        case = self.costs.within(replace(case, careful=case.careful or self.careful), work or self.work)
        if (
            self.costs.of(case) > 8 * max(work or 0, self.effort.work)
            and self.tried
            and case.parameters not in self.given
        ):
            return SpecEvidence()  # it is too large, and cannot be cut short
        evidence = SpecEvidence.of(
            self.session.run(SpecRequest(case, self.session.tolerated.union(self.session.found), plots))
        )
        self.spent += self.costs.of(case)
        if self.session.stuck:
            raise _Stuck
        if evidence.unmet:
            self.unmet[evidence.unmet] += 1
            if not case.careful and any(each.name == evidence.unmet for each in self.model.limits_on("run")):
                self.careful = self.unmet[evidence.unmet] > 2
                return self.attempt(replace(case, careful=True), work)
            if retries and not evidence.rounds and (other := self._like_one_built(case)):
                self.unmet[evidence.unmet] -= 1
                return self.attempt(other, work, retries=retries - 1)
        self.tried.append((case, evidence))
        return evidence

    def _like_one_built(self, case: Case) -> Case | None:
        """With the sizes of this case, and the other parameters of one whose inputs could be built."""
        if not (built := [each for each, evidence in self.tried if evidence.rounds and not evidence.unmet]):
            return None
        model = built[int(self.rng.integers(len(built)))]
        sizes = {
            name: value for name, value in case.parameters.items() if name in (*self._widths(), *self._rounds_at(1))
        }
        if model.parameters | sizes == case.parameters:  # then it is a width that does not fit
            sizes = {name: value for name, value in sizes.items() if name not in self._widths()}
        point = model.parameters | sizes
        return (
            replace(case, parameters=point, start=model.start, scale=model.scale, offset=model.offset)
            if self.parameters.allows(point)
            else None
        )

    def _case(self, point: Point, *phases: Phase) -> Case:
        """With random phases, if none is given."""
        rng, rounds = self.rng, self.parameters.rounds(point) or PILOT_ROUNDS
        if self.model.moves and not phases:
            cuts = sorted({0, rounds, *rng.integers(0, rounds, rng.integers(3)).tolist()})
            rows = rng.integers(rng.choice([16, POOL]), size=3).tolist()
            plays = [self.plays[each] for each in rng.integers(len(self.plays), size=3)]
            phases = tuple(
                Phase(p, min(b - a, MAX_ROUNDS), row)
                for p, (a, b), row in zip(plays, pairwise(cuts), rows, strict=False)
            )
        scale, offset = next(self._spans)
        start, seed = rng.integers([POOL, 2**32]).tolist()
        return Case(point, phases if self.model.moves else (), start, float(scale), float(offset), seed=seed)

    def _short_cases(self) -> Iterator[Case]:
        once_a_run = any(not claim.each_round for claim in self.model.claims)
        for number, point in enumerate(self._short_points()):
            case = self._case(point)
            case = replace(case, repeats=PILOT_REPEATS) if once_a_run and number % 2 else case
            yield case if point in self.given else self.costs.within(case, self.work // 16)

    def _short_points(self) -> Iterator[Point]:
        yield from (*self.given, *self.points[:3])
        for number in range(self.effort.short_cases):
            if number < 10 or (not self.has_failed and self.spent < 3 * self.effort.work):
                yield self._any(self.points)
        for _ in range(1 if self.has_failed else 3):
            yield from self._extremes(self.points)
        for premises in dict.fromkeys(each.conjunct.premises for each in self.model.demands):
            if (narrower := self.parameters.meeting(premises)) and (points := narrower.points(self.rng, tries=512)):
                yield from (points[0], self._any(points), self._any(points))
        for size in self._widths():
            for width in self.effort.widths[: 1 if self.has_failed else None]:
                yield from self._pinned({size: width}, self._rounds_at(20))[1::97][:2]

    def _extremes(self, points: Sequence[Point]) -> Iterator[Point]:
        for name, extreme in product(points[0], (min, max)):
            value = extreme(point[name] for point in points)
            yield self._any([point for point in points if point[name] == value])

    def _any(self, points: Sequence[Point]) -> Point:
        return points[int(self.rng.integers(len(points)))]

    def _widths(self) -> list[str]:
        return [s.name for s in self.model.parameters if s in self.parameters.sizes and s != self.model.time.size]

    def _rounds_at(self, rounds: int) -> dict[str, float]:
        size = self.model.time.size
        return {size.name: min(rounds, MAX_ROUNDS)} if size in self.model.parameters else {}

    def _pinned(self, needed: Mapping[str, float], *wanted: Mapping[str, float]) -> list[Point]:
        """With the values that are needed, and the first of those wanted that can be had as well."""
        tries = (self.parameters.points(self.rng, {**each, **needed}, 256) for each in (*wanted, {}))
        return next(filter(None, tries), [])

    def _lasting(self, point: Point, rounds: int) -> Point:
        """A point as like this one as can be, with that many rounds or else the most that are allowed."""
        widths = {name: point[name] for name in self._widths()}
        for wanted in (rounds, rounds // 4, rounds // 16):
            if found := self._pinned(self._rounds_at(max(1, wanted)), point, widths):
                return found[0]
        return point

    def _steering(self, bound: int, rounds: int, width: int) -> Iterator[Case]:
        points = self._pinned(
            {}, self._rounds_at(rounds) | dict.fromkeys(self._widths(), width), self._rounds_at(rounds)
        )
        for point in chain(points[:1], map(self._any, repeat(points or self.points))):
            yield self._case(point, Phase("steer", rounds, bound % POOL))

    def _steer(self) -> None:
        for bound, width in product(range(len(bounds_to_steer_at(self.model))), (3, 16)):
            for case in islice(self._steering(bound, 24, width), 1 + self.effort.short_cases // 200):
                self.attempt(case, self.work // 4)

    def _lopsided(self, case: Case, rounds: int) -> Case:
        """The first move for a third of the run, and the second for the rest."""
        point = self._lasting(case.parameters, rounds)
        third = ceil(min(rounds, self.parameters.rounds(point) or rounds) / 3)
        phases = (replace(phase, rounds=third * share) for share, phase in enumerate(case.phases, 1))
        return replace(case, parameters=point, phases=tuple(phases), rounds=None)

    def _strain(self) -> None:
        """Short pilots show which moves strain the theorem's numbers, and how fast."""
        if not (self.model.has_rounds and growing(self.model)):
            return
        if self.careful and bounds_to_steer_at(
            self.model
        ):  # a move cannot be repeated at will, but a bound can be chased
            case = next(self._steering(0, 3 * PILOT_ROUNDS, 16))
            self._deepen(case, self.attempt(case), DEPTHS[-1])
            return
        points = self._pinned(self._rounds_at(3 * PILOT_ROUNDS), dict.fromkeys(self._widths(), 2)) or self.points[-9:]
        pilots: list[tuple[Case, SpecEvidence]] = []

        def pilot(point: Point, rows: Sequence[int]) -> None:
            case = replace(self._case(point, *(Phase("repeat", 1, row) for row in rows)), scale=1.0, offset=0.0)
            pilots.append((case := self._lopsided(case, 3 * PILOT_ROUNDS), self.attempt(case)))

        def merit(tried: tuple[Case, SpecEvidence]) -> tuple[float, ...]:
            return tried[1].depth <= EVERYDAY_RATE * 2 * PILOT_ROUNDS, round(tried[1].swing), tried[1].depth

        for point in (points[0], *(self._any(points) for _ in range(5))):
            pilot(point, REVERSALS[0])
        for rows in REVERSALS[1:]:
            pilot(max(pilots, key=lambda each: (merit(each)[0], each[1].depth))[0].parameters, rows)
        case, evidence = max(pilots, key=merit)
        for depth in DEPTHS:
            case, evidence = self._deepen(case, evidence, depth)
        if case.phases and not (
            self.has_failed or self.careful
        ):  # the other way round, since code may treat its first entry apart
            self.attempt(
                replace(
                    case,
                    phases=tuple(replace(a, row=b.row) for a, b in zip(case.phases, case.phases[::-1], strict=True)),
                ),
                4 * self.work,
            )

    def _deepen(self, case: Case, evidence: SpecEvidence, depth: int) -> tuple[Case, SpecEvidence]:
        def reach(of: SpecEvidence) -> float:
            return of.swing if reverses else of.depth / (1 if self.careful else 2)

        reverses, power, work = (
            evidence.swing > evidence.depth / 8 and not self.careful,
            1.0,
            self.work * (1 if self.has_failed else STRAIN_WORK),
        )
        while 0 < reach(evidence) < 0.9 * depth and NUMBER_RANGE.name not in evidence.departures:
            factor = min(max((depth / reach(evidence)) ** (1 / power), 2), 32 if power == 1 else 2**20)
            longer = self._lopsided(case, ceil(evidence.rounds * factor))
            if (rounds := self.costs.rounds(longer)) <= 1.5 * evidence.rounds:  # the hypotheses allow no longer run
                break
            if self.costs.of(replace(longer, careful=self.careful)) > work:
                self.unstrained = f"that takes a run of about {rounds:,} rounds" * (evidence.depth < DOUBLE)
                break
            further = self.attempt(longer, work)
            power = float(np.log(max(reach(further) / reach(evidence), 1)) / np.log(rounds / evidence.rounds))
            case, evidence = longer, further
            if power < 0.3:  # the digits grow no faster than a logarithm
                return case, SpecEvidence()
        return case, evidence

    def _long_runs(self) -> None:
        """What shows only after many rounds or many changes, such as a narrow counter. Pilots find a lively case."""
        if not self.model.has_rounds or self.has_failed:
            return
        points = [
            point
            for width in (2, 3)
            for point in self._pinned(self._rounds_at(100), dict.fromkeys(self._widths(), width))
        ] or self.points
        chosen = [
            self._any(points),
            *self._extremes(points),
            *(self._any(points) for _ in range(self.effort.short_cases // 10)),
        ]
        plays = cycle(self.plays[2:4])
        pilots = [self._case(point, Phase(next(plays), 100)) for point in chosen[: 1 if self.careful else None]]
        start = len(self.tried)
        for case in pilots:
            self.attempt(case, self.work // 16)
        lively = max(
            self.tried[start:], key=lambda each: (each[1].activity // 8, -each[1].depth), default=(pilots[0],)
        )[0]
        rounds = max(4, self.work // self.costs.per_round(lively))
        pause = Phase("repeat", max(1, rounds // 8), 2)
        for point, length, phases in (
            (lively.parameters, rounds * (1 if self.model.is_cyclic else 3), lively.phases),
            (lively.parameters, rounds // 4, (pause, *lively.phases)),
            (self._everyday(points), rounds // 2, (Phase(self.plays[-2], 1),)),
        ):
            longer = replace(lively, parameters=self._lasting(point, length), phases=phases, rounds=None)
            self.attempt(longer, 4 * self.work)
        for size in self._widths()[: None if self.model.moves else 0]:
            for point, start in product(
                self._pinned({size: 71}, lively.parameters)[:1], (lively.start, EDGES, FINE - 1)
            ):
                self.attempt(replace(lively, parameters=point, start=start), self.work // 4)

    def _everyday(self, points: Sequence[Point]) -> Point:
        """Away from the edges, where most algorithms do nothing or ignore their inputs."""
        edges = {(name, pick(point[name] for point in points)) for name in points[0] for pick in (min, max)}
        inside = sorted(points, key=lambda point: (len(edges & point.items()), self.parameters.complexity(point)[1]))
        return self._any(inside[: 4 + len(inside) // 8])

    def _chances(self) -> None:
        """A tournament: the cases whose draws look worst are made again, more often and with fresh coins."""
        if not (
            claims := [place for place, each in enumerate(self.model.claims) if each.name not in self.session.found]
        ):
            return

        def powers(evidence: SpecEvidence) -> list[Power]:
            return [evidence.powers[place] for place in claims if place in evidence.powers and not evidence.unmet]

        def suspicion(tried: tuple[Case, SpecEvidence]) -> float:
            return max(power.suspicion for power in powers(tried[1]))

        def again(cases: Iterable[Case], work: int) -> list[tuple[Case, SpecEvidence]]:
            fresh = (replace(case, repeats=MAX_ROUNDS, seed=int(self.rng.integers(2**32))) for case in cases)
            wanted = (
                case
                for case in fresh
                if any(self.model.claims[place].name not in self.session.found for place in claims)
            )
            return [
                (case, evidence)
                for case in wanted
                if powers(
                    evidence := self.attempt(case, max(work, min(self.costs.of(replace(case, repeats=1)), self.work)))
                )
            ]

        # A conclusion follows from the hypotheses. Any other claim is earned by draws alone, whatever the profile.
        earned = [place for place in claims if self.model.guarantee_only or not self.model.claims[place].is_conclusion]
        work = self.work if self.has_failed or not earned else DRAWS_WORK * max(self.work, EFFORTS["default"].work)
        tested = [each for each in self.tried if powers(each[1])]
        cheap = [each for each in tested if self.costs.of(replace(each[0], repeats=1)) <= work // 64] or tested
        entrants = [case for case, _ in sorted(cheap, key=suspicion, reverse=True)[:4]] + list(self._transients())
        field = again(entrants, work // 16)
        for count, share in ((3, 4), (1, 1)):
            field = again((case for case, _ in sorted(field, key=suspicion, reverse=True)[:count]), work // share)
        for place in claims:  # the case that says most, for the power that is stated
            own = [(each.powers[place], case) for case, each in self.tried if place in each.powers and not each.unmet]
            if own and not self.has_failed and place in earned:
                _, case = max(own, key=lambda each: each[0].draws * each[0].variance / self.costs.of(each[1]))
                for _, evidence in again([case], work):  # where runs are dear, that may have been too few
                    if place in evidence.powers and (short := evidence.powers[place].resolution / AIMED_RESOLUTION) > 1:
                        again([case], int(min(short**2, 8) * work))

    def _transients(self) -> Iterator[Case]:
        if self.model.moves and any(claim.each_round for claim in self.model.claims):
            for number, (rounds, width, rows) in enumerate(TRANSIENTS):
                if points := self._pinned(self._rounds_at(rounds), dict.fromkeys(self._widths(), width)):
                    some = sorted((self._everyday(points) for _ in range(5)), key=lambda point: prod(point.values()))
                    first = Phase("repeat", rounds // 3 if rows[1] else 3, rows[0])
                    yield self._case(some[-(number % 2)], first, Phase("repeat", rounds - first.rounds, rows[1]))

    def plots(self) -> SpecEvidence:
        """Make again the run that broke the guarantee or came nearest to it, and record each bound along it."""
        places = [place for place, each in enumerate(self.model.demands) if each.is_conclusion and each.conjunct.sides]

        def interest(tried: tuple[Case, SpecEvidence]) -> tuple[float, ...]:
            nearest = [tried[1].seen[place].nearest or 0 for place in places if place in tried[1].seen]
            return bool(tried[1].breach), tried[1].rounds >= PILOT_ROUNDS, sum(nearest)

        cheap = [each for each in self.tried if self.costs.of(each[0]) <= self.effort.work // 2 and not each[1].unmet]
        if places and cheap and self.model.has_rounds and not self.session.stuck:
            with suppress(_Stuck):
                return self.attempt(replace(max(cheap, key=interest)[0], repeats=1), self.effort.work, plots=True)
        return SpecEvidence()
