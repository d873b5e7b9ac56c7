"""From evidence to a ruling on each clause, for live audits and traces alike."""

from collections.abc import Mapping, Sequence
from math import log, ulp

from pacproof.properties.audit import clauses
from pacproof.properties.audit.chance import MISS
from pacproof.properties.audit.evidence import Departure, Evidence
from pacproof.properties.audit.judge import LOPSIDED
from pacproof.properties.audit.result import CONSTANTS, Finding, Kind, Ruling, Standing
from pacproof.properties.audit.waivers import Waiver
from pacproof.properties.findings import FALSE_ALARM
from pacproof.spec.algorithms import Algorithm
from pacproof.spec.schedule import Schedule


def rulings_on(
    findings: Mapping[str, Finding],
    *,
    reached: set[str],
    undecided: Mapping[str, str],
    unseen: Mapping[str, str],
    waivers: Sequence[Waiver],
    unreached: str,
) -> tuple[tuple[Ruling, ...], tuple[Waiver, ...]]:
    """A ruling on each clause, and the waivers that excuse nothing. `unreached` says why a clause may not be."""
    reasons = {waiver.clause: waiver.reason for waiver in waivers}
    rulings = []
    for name, clause in clauses.CLAUSES.items():
        finding, in_the_way = findings.get(name), [need.name for need in clause.needs if need.name in findings]
        if finding:
            standing, summary = Standing.VIOLATED, str(finding.departure)
        elif name in unseen:
            standing, summary = Standing.NOT_APPLICABLE, unseen[name]
        elif name in reached and name not in undecided and not in_the_way:
            standing, summary = Standing.HOLDS, f"it {clause.demand}"
        elif in_the_way:
            excused = reasons.keys() >= set(in_the_way)
            standing = Standing.NOT_APPLICABLE if excused else Standing.UNDECIDED
            summary = f"it cannot be judged while {in_the_way[0]} fails"
        else:
            standing, summary = Standing.UNDECIDED, undecided.get(name, f"not reached: {unreached}")
        if name in reasons and standing in (Standing.VIOLATED, Standing.UNDECIDED):
            standing, summary = Standing.WAIVED, f"{summary} (waived: {reasons[name]})"
        rulings.append(Ruling(name, standing, summary, finding))
    holding = {ruling.clause for ruling in rulings if ruling.standing is Standing.HOLDS}
    failed = any(ruling.standing is Standing.VIOLATED for ruling in rulings)  # then the search was cut short
    return tuple(rulings), tuple(waiver for waiver in waivers if waiver.clause in holding and not failed)


def finding_of(departure: Departure, algorithm: Algorithm, breach: str = "") -> Finding:
    clause = clauses.CLAUSES[departure.clause]
    if not clause.assumptions:
        return Finding(departure, Kind.ADAPTER if clause is clauses.INTERFACE else Kind.CRASH, ())
    kind = Kind.BREACH if breach else Kind.DEPARTURE
    return Finding(departure, kind, clauses.no_longer_apply(clause, algorithm), breach=breach)


def is_covered(schedule: Schedule) -> bool:
    from pacproof.spec.certify import covers  # loads the prover, which the paper's own constants do not need

    return covers(schedule)


def coverage(schedule: Schedule) -> tuple[Ruling, ...]:
    """Following an algorithm is worth something only under constants that the proof covers."""
    if not schedule.changes:
        return ()
    theorem = schedule.algorithm.theorem
    if is_covered(schedule):
        return (Ruling(CONSTANTS, Standing.HOLDS, f"{theorem} is proved for these constants"),)
    summary = f"the proof does not cover these constants, so {theorem} guarantees nothing here"
    return (Ruling(CONSTANTS, Standing.UNDECIDED, summary),)


def notes_on(evidence: Evidence, algorithm: Algorithm) -> Sequence[str]:
    odds = f"The chance of a false alarm is at most {FALSE_ALARM:g}, and of missing that much at most {MISS:g}."
    notes = []
    if evidence.mixture_power:
        share = f"a share that is off by {evidence.mixture_power:.2g} shows in the largest S"
        notes.append(f"S was drawn player by player, so its weights were judged by counts: {share}. {odds}")
    if evidence.output_power:
        chance = f"a chance that is off by {evidence.output_power:.2g} shows"
        notes.append(f"The output gives random labels, so it was judged by counts: {chance}. {odds}")
    if clauses.WEIGHT_RANGE.name in evidence.reached and evidence.depth > LOPSIDED:
        further = " The thorough profile goes beyond the range of doubles." * (evidence.depth < -log(ulp(0)))
        notes.append(f"A player's weight came back from 2^-{evidence.depth / log(2):,.0f} of another's.{further}")
    if algorithm.reconstructed:
        notes.append(f"† {algorithm.reconstructed}.")
    if evidence.printed.strip():
        notes.append("\n".join(["The learner printed, last of all:", *evidence.printed.strip().splitlines()[-5:]]))
    return notes
