"""Spend draws where a claim about chance looks worst: those cases are made again, more often and with fresh coins."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import inf, prod

from msgspec.structs import replace

from pacproof.properties.specs.case import MAX_ROUNDS, Case, Phase
from pacproof.properties.specs.laws import ChanceClaim
from pacproof.properties.specs.search.explorer import EFFORTS, Explorer, Tried
from pacproof.properties.specs.search.moving import moving_chances
from pacproof.properties.specs.wagers import COARSEST, Power

# Rounds, width and two moves, of runs in which chances drift and come back, or stay uneven: there a wrong draw shows.
# They have small and large parameters in turn.
TRANSIENTS = (
    (300, 2, (2, 3)), (30, 2, (2, 3)), (300, 4, (6, 2)), (90, 3, (3, 2)), (300, 3, (2, 0)), (4500, 2, (2, 3)),
    (4500, 16, (2, 4)), (2000, 1100, (0, 0)),
)  # fmt: skip
# The draws that decide a claim may take this many times the work of a long run, and more if they fall short of this.
DRAWS_WORK, AIMED_RESOLUTION = 3, 0.25
EARNING_TRIES = 3
# A dear case is made again only if some bet against it has grown by e to this power.
SUSPECT = 6
# Sound code seldom lets one grow this far. If the case is still suspect with fresh coins, it gets this much more work.
ALARMING, LAST_WORK = 11, 6


class Tournament:
    def __init__(self, explorer: Explorer) -> None:
        self.explorer, self.model, self.costs = explorer, explorer.model, explorer.costs

    @property
    def claims(self) -> dict[int, ChanceClaim]:
        """Those that still stand, by their places."""
        found = self.explorer.session.found
        return {place: each for place, each in enumerate(self.model.claims) if each.name not in found}

    def run(self) -> None:
        explorer = self.explorer
        # A conclusion follows from the hypotheses. Any other claim is earned by draws alone, whatever the profile.
        earned = [place for place, each in self.claims.items() if self.model.guarantee_only or not each.is_conclusion]
        if self.model.moves and any(self.model.claims[place].each_round for place in earned):
            for case, own in moving_chances(explorer, earned, DRAWS_WORK * explorer.work):
                self._again([case], own)
        if not self.claims:
            return
        work = explorer.work
        if earned and not explorer.has_failed:
            work = DRAWS_WORK * max(work, EFFORTS["default"].work)
        tested = list(filter(self._powers, explorer.tried))
        cheap = [each for each in tested if self._cost_of_one(each.case) <= work // 64] or tested
        field = self._again([*self._worst(cheap, 4), *self._transients()], work // 16)
        field = self._again(self._worst(field, 3), work // 4)
        self._again(self._worst(field, 1), work)
        suspects = [each for each in tested if each not in cheap and self._suspicion(each) > SUSPECT]
        self._again(self._worst(suspects, 1), 2 * work)
        for place in earned:
            if not explorer.has_failed:
                self._earn(place, work)
        field = explorer.tried
        for level, share in () if explorer.has_failed else ((ALARMING, 1), (SUSPECT, LAST_WORK)):
            alarming = [each for each in field if self._suspicion(each) > level]
            field = self._again(self._worst(alarming, 1), share * work)

    def _earn(self, place: int, work: int) -> None:
        """Make the case that says most for its cost, for the power that is stated."""

        def worth(tried: Tried) -> float:
            power = tried.evidence.powers[place]
            return power.information / self.costs.of(tried.case)

        own = [each for each in self.explorer.tried if place in each.evidence.powers and not each.evidence.unmet]
        for case, _ in sorted(own, key=worth, reverse=True)[:EARNING_TRIES]:  # fresh coins change a random input too
            for _, evidence in self._again([case], work):
                if place in evidence.powers and (short := evidence.powers[place].resolution / AIMED_RESOLUTION) > 1:
                    self._again([case], int(min(short**2, 8) * work))  # where runs are dear, those were too few
            powers = (each.powers[place] for _, each in self.explorer.tried if place in each.powers)
            if max(powers, key=lambda each: each.information).resolution <= COARSEST or self.explorer.has_failed:
                break

    def _powers(self, tried: Tried) -> list[Power]:
        return (
            []
            if tried.evidence.unmet
            else [each for place, each in tried.evidence.powers.items() if place in self.claims]
        )

    def _suspicion(self, tried: Tried) -> float:
        return max((power.suspicion for power in self._powers(tried)), default=-inf)

    def _worst(self, field: Iterable[Tried], count: int) -> list[Case]:
        ranked = sorted(field, key=self._suspicion, reverse=True)
        return [each.case for each in ranked[:count]]

    def _cost_of_one(self, case: Case) -> int:
        return self.costs.of(replace(case, repeats=1))

    def _again(self, cases: Iterable[Case], work: int) -> list[Tried]:
        """Each as often as the work allows."""
        explorer, field = self.explorer, []
        for case in cases:
            if self.claims:
                fresh = replace(case, repeats=MAX_ROUNDS, seed=int(explorer.rng.integers(2**32)))
                enough = max(work, min(self._cost_of_one(case), explorer.work))
                field.append(Tried(fresh, explorer.attempt(fresh, enough)))
        return list(filter(self._powers, field))

    def _transients(self) -> Iterator[Case]:
        explorer = self.explorer
        if self.model.moves and any(claim.each_round for claim in self.model.claims):
            for number, (rounds, width, rows) in enumerate(TRANSIENTS):
                if points := explorer.pinned(explorer.at(rounds=rounds), explorer.at(width=width)):
                    some = sorted((explorer.everyday(points) for _ in range(5)), key=lambda point: prod(point.values()))
                    first = Phase("repeat", rounds // 3 if rows[1] else 3, rows[0])
                    yield explorer.case(some[-(number % 2)], first, Phase("repeat", rounds - first.rounds, rows[1]))
