"""What the stages of a search share: making cases, trying them within a budget, and what they have shown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice, pairwise, product
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pacproof.errors import InputError
from pacproof.properties.audit.session import Session
from pacproof.properties.specs.case import MAX_ROUNDS, POOL, Case, Phase, Play
from pacproof.properties.specs.model import NUMBER_RANGE
from pacproof.properties.specs.monitor import SpecEvidence
from pacproof.properties.specs.parameters import Parameters, Point
from pacproof.properties.specs.search.shrinking import Costs
from pacproof.properties.specs.trial import SpecRequest
from pacproof.properties.specs.world import reacting


class Effort(NamedTuple):
    short_cases: int  # at most
    widths: tuple[int, ...]
    work: int  # for one long case, in the units of `Costs`
    rounds: int  # that one run has, however dear they are


class Tried(NamedTuple):
    case: Case
    evidence: SpecEvidence


EFFORTS = {
    "quick": Effort(40, (70,), 100_000, 260),
    "default": Effort(200, (70, 1100), 400_000, 2100),
    "thorough": Effort(2000, (70, 1100, 10_000), 4_000_000, 10_100),
}
# The scale and the offset of what the hypotheses leave unbounded, in turn. A sum of squares cancels at such an offset.
SPANS = ((1, 0), (4, 0), (2**10, 0), (1, 2**20), (1, 0), (2**-10, 0), (2**33, 0))
MOST_CORNERS = 16
PILOT_ROUNDS = 16


class Stuck(Exception):
    """The code hung, or time ran out."""


def edges_of(points: Sequence[Point]) -> set[tuple[str, float]]:
    """The least and the greatest value of each parameter that has more than one."""
    values = {name: {point[name] for point in points} for name in points[0]}
    return {(name, pick(own)) for name, own in values.items() if len(own) > 1 for pick in (min, max)}


class Explorer:
    """`given` are the parameters that the spec asks for."""

    def __init__(
        self, session: Session, parameters: Parameters, given: Sequence[Point], profile: str, seed: int
    ) -> None:
        self.session, self.parameters, self.model, self.given = session, parameters, parameters.model, given
        self.effort, self.rng, self.costs = EFFORTS[profile], np.random.default_rng(seed), Costs(parameters)
        self.points = [*given, *parameters.points(self.rng)]
        if not self.points:
            raise InputError(
                f"no parameters were found that meet the hypotheses of {self.model.name}: "
                "give its Spec some, as in cases=[{n: 10, epsilon: 0.1}]"
            )
        sizes = (each for each in self.model.parameters if each in parameters.sizes)
        self.widths = [each.name for each in sizes if each != self.model.time.size]
        self.plays: list[Play] = ["repeat", "alternate", "random", "edges", "fresh"]
        self.plays += ["chase", "flee"] if reacting(self.model) else []
        self.tried: list[Tried] = []
        self.spent, self.unmet = 0, Counter[str]()
        self.careful = self.model.is_interactive  # whether moves that are made blind may break a hypothesis
        self.not_yet = {NUMBER_RANGE.name}  # an extreme parameter shows it early, but a long run shows it better
        self.unstrained = ""  # why numbers that can leave their range were not made to
        self.has_reversed = False  # whether two moves were found that send an entry behind and back
        self._spans = cycle(SPANS)

    @property
    def has_failed(self) -> bool:
        """From then on the search looks only briefly for other faults, and for a breach of the guarantee."""
        return bool(self.session.found.keys() - self.session.tolerated - self.not_yet)

    @property
    def work(self) -> int:
        return self.effort.work // (4 if self.has_failed else 1)

    def extent(self) -> list[str]:
        """How large the runs were, since a pass says nothing of larger ones."""
        made = [(case, evidence.rounds // case.repeats) for case, evidence in self.tried if not evidence.unmet]
        sizes = [f"{name} = {max(case.parameters[name] for case, _ in made):,}" for name in self.widths if made]
        if made and self.model.has_rounds:
            sizes.append(f"{max(rounds for _, rounds in made):,} rounds")
        return [f"Runs went up to {', and to '.join(sizes)}."] if sizes else []

    def attempt(self, case: Case, work: int | None = None, *, plots: bool = False, retries: int = 3) -> SpecEvidence:
        session = self.session
        case = self.costs.within(replace(case, careful=case.careful or self.careful), work or self.work)
        is_too_large = self.costs.of(case) > 8 * max(work or 0, self.effort.work)  # and it cannot be cut short
        if is_too_large and self.tried and case.parameters not in self.given:
            return SpecEvidence()
        evidence = SpecEvidence.of(session.run(SpecRequest(case, session.tolerated.union(session.found), plots)))
        played = case.repeats * self.costs.per_run + evidence.rounds * self.costs.per_round(case)
        self.spent += played if self.model.chooses_rounds else self.costs.of(case)
        if session.stuck:
            raise Stuck
        if evidence.unmet:
            self.unmet[evidence.unmet] += 1
            if not case.careful and any(each.name == evidence.unmet for each in self.model.limits_on("run")):
                self.careful = self.unmet[evidence.unmet] > 2
                return self.attempt(replace(case, careful=True), work)
            if retries and not evidence.rounds and (other := self._like_one_built(case)):
                self.unmet[evidence.unmet] -= 1
                return self.attempt(other, work, retries=retries - 1)
        self.tried.append(Tried(case, evidence))
        return evidence

    def _like_one_built(self, case: Case) -> Case | None:
        """With the sizes of this case, and the other parameters of one whose inputs could be built."""
        if not (built := [each for each, evidence in self.tried if evidence.rounds and not evidence.unmet]):
            return None
        other = built[int(self.rng.integers(len(built)))]
        rounds = {name: case.parameters[name] for name in self.at(rounds=1)}
        point = other.parameters | rounds | {name: case.parameters[name] for name in self.widths}
        if point == case.parameters:  # then it is a width that does not fit
            point = other.parameters | rounds
        if not self.parameters.allows(point):
            return None
        return replace(case, parameters=point, start=other.start, scale=other.scale, offset=other.offset)

    def case(self, point: Point, *phases: Phase) -> Case:
        """With random phases, if none is given."""
        if self.model.moves and not phases:
            phases = self._random_phases(self.parameters.rounds(point) or PILOT_ROUNDS)
        (scale, offset), (start, seed) = next(self._spans), self.rng.integers([POOL, 2**32]).tolist()
        smooth = bool(self.model.laws) and seed % 3 == 0
        return Case(
            point, phases if self.model.moves else (), start, float(scale), float(offset), seed=seed, smooth=smooth
        )

    def _random_phases(self, rounds: int) -> tuple[Phase, ...]:
        rng = self.rng
        cuts = sorted({0, rounds, *rng.integers(0, rounds, rng.integers(3)).tolist()})
        rows = rng.integers(rng.choice([16, POOL]), size=3).tolist()
        plays = [self.plays[each] for each in rng.integers(len(self.plays), size=3)]
        lengths = (min(end - start, MAX_ROUNDS) for start, end in pairwise(cuts))
        return tuple(map(Phase, plays, lengths, rows))

    def any_of(self, points: Sequence[Point]) -> Point:
        return points[int(self.rng.integers(len(points)))]

    def extremes(self, points: Sequence[Point]) -> Iterator[Point]:
        for name, extreme in product(points[0], (min, max)):
            value = extreme(point[name] for point in points)
            yield self.any_of([point for point in points if point[name] == value])

    def corners(self, points: Sequence[Point]) -> Iterator[Point]:
        """Every real parameter at one of its extremes. A huge gradient, say, shows only at a tiny rate."""
        reals = [each.name for each in self.model.parameters if not self.parameters.is_whole(each)]
        ends = [[extreme(point[name] for point in points) for extreme in (max, min)] for name in reals]
        for corner in islice(product(*ends), MOST_CORNERS if reals[1:] else 0):
            if self.parameters.allows(point := self.everyday(points) | dict(zip(reals, corner, strict=True))):
                yield point

    def everyday(self, points: Sequence[Point]) -> Point:
        """Away from the edges, where most algorithms do nothing or ignore their inputs."""
        edges = edges_of(points)
        inside = sorted(points, key=lambda point: (len(edges & point.items()), self.parameters.complexity(point)[1]))
        return self.any_of(inside[: 4 + len(inside) // 8])

    def at(self, *, rounds: int = 0, width: int = 0) -> dict[str, float]:
        """The values of parameters that give these sizes, so far as parameters do."""
        size = self.model.time.size
        length = {size.name: min(rounds, MAX_ROUNDS)} if rounds and size in self.model.parameters else {}
        return {**length, **dict.fromkeys(self.widths if width else (), width)}

    def pinned(self, needed: Mapping[str, float], *wanted: Mapping[str, float]) -> list[Point]:
        """With the values that are needed, and the first of those wanted that can be had as well."""
        tries = (self.parameters.points(self.rng, {**each, **needed}, 256) for each in (*wanted, {}))
        return next(filter(None, tries), [])

    def lasting(self, point: Point, rounds: int) -> Point:
        """A point as like this one as can be, with that many rounds or else fewer."""
        widths = {name: point[name] for name in self.widths}
        low, high, wanted, best = 0, rounds + 1, rounds, point
        while high - low > 1 + low // 16:
            if found := self.pinned(self.at(rounds=wanted), point, widths):
                low, best = wanted, found[0]
            else:
                high = wanted
            wanted = (low + high) // 2
        return best
