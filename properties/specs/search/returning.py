"""Where no fixed pair of moves sends an entry far behind and back, but some other run has sent one behind."""

from __future__ import annotations

from math import ceil

from msgspec.structs import replace

from pacproof.properties.specs.candidates import PATTERNS
from pacproof.properties.specs.case import Case, Phase
from pacproof.properties.specs.search.explorer import Explorer, Tried
from pacproof.properties.specs.search.lopsided import DEPTHS, NO_WAY_BACK, STRAIN_WORK
from pacproof.properties.specs.strain import DOUBLE

# In binary digits. An entry that has fallen this far behind is followed further.
ADRIFT = 40


def bring_back(explorer: Explorer) -> None:
    """Code that has lost the entry shows that only once it should have come back."""
    adrift = [each for each in explorer.tried if each.evidence.spread > ADRIFT and each.case.phases]
    if not adrift or explorer.has_reversed or explorer.careful or explorer.has_failed or explorer.unstrained:
        return
    falling = min(adrift, key=lambda each: explorer.costs.of(each.case) / each.evidence.spread)
    ways = [*(Phase("repeat", 1, row) for row in range(PATTERNS)), Phase("steer", 1)]
    back = {way: explorer.attempt(_there_and_back(explorer, falling, way, 2 * ADRIFT)).returned for way in ways}
    way = max(back, key=back.__getitem__)
    gap = DEPTHS[-1] * 2 * ADRIFT // int(max(back[way], ADRIFT / 2))
    evidence = explorer.attempt(_there_and_back(explorer, falling, way, gap), STRAIN_WORK * explorer.work)
    if evidence.spread > DOUBLE and (evidence.returned < DOUBLE or evidence.tied):
        explorer.unstrained = NO_WAY_BACK


def _there_and_back(explorer: Explorer, falling: Tried, way: Phase, gap: int) -> Case:
    case, evidence = falling
    rounds, per_run = ceil(evidence.rounds / case.repeats * gap / evidence.spread), evidence.rounds / case.repeats
    phases = [replace(each, rounds=ceil(each.rounds * rounds / per_run)) for each in case.phases[:-1]]
    phases.append(replace(case.phases[-1], rounds=max(1, rounds - sum(each.rounds for each in phases))))
    point = explorer.lasting(case.parameters, rounds + max(rounds, 2 * gap))
    return replace(case, parameters=point, phases=(*phases, way), rounds=None, repeats=1)
