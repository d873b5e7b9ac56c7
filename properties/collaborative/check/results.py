"""The proof and the properties, as one report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from pacproof.parallel import available_cores, on_every_core
from pacproof.progress import progress
from pacproof.properties.audit.session import Options
from pacproof.properties.collaborative.check.driver import replay_command
from pacproof.properties.collaborative.check.suite import PROFILES, TARGETS, Evidence, gathered, jobs
from pacproof.properties.collaborative.options import paper_options
from pacproof.properties.collaborative.run_results import finding_data, finding_item
from pacproof.properties.observations import FALSE_ALARM, Observation
from pacproof.prover.results.proofs import NOT_A_DISPROOF, proof_items
from pacproof.results import Report, Result, Status, Table
from pacproof.spec.algorithms import ALGORITHMS
from pacproof.spec.certify import verify_paper


def check_report(options: Options, strictly: bool, workers: int | None, verbose: bool) -> Report:
    changes, profile, seed = paper_options(options, strictly).constants, options.profile, options.seed
    workers, work = workers or available_cores(), jobs(PROFILES[profile], changes, seed)
    proof = verify_paper(changes)
    with progress("proof and properties", len(work) + 1) as advance:
        lemmas = [
            item for item in proof_items(proof.checked() if workers > 1 else proof) if item.status is not Status.NOTED
        ]
        advance(1)
        groups = gathered(on_every_core(lambda number: work[number](), len(work), workers, lambda: advance(1)))
    found = {each.group: [*each.findings, *each.statistical(FALSE_ALARM / len(groups))] for each in groups}
    judged = {each.group: list(_items(each, found[each.group], at_paper=not proof.values)) for each in groups}
    properties = [item for items in judged.values() for item in items]
    rows = [
        (
            each.group,
            f"{each.full_rounds:,}" * bool(each.full_rounds),
            str(len(each.cases) or ""),
            _score(judged[each.group]),
        )
        for each in groups
    ]
    notes = [item.summary for item in properties if item.name.endswith(": reach")]
    notes.append(f"The statistical tests together raise a false alarm with probability at most {FALSE_ALARM:g}.")
    notes.append("† R2's schedule and proof, and NR2's listing, are reconstructed: the appendix does not print them.")
    if any(item.status is Status.FAILS for item in lemmas):
        notes.append(NOT_A_DISPROOF)
    if not verbose:
        notes.append("--verbose shows how often each premise held, and how near a run came to each bound.")
    return Report(
        "check",
        _headline(lemmas, properties),
        [*lemmas, *properties],
        [Table("", ("", "rounds of its full run", "runs", "properties that hold"), rows)],
        notes,
        {
            "profile": profile,
            "false_alarm": FALSE_ALARM,
            "runs": [
                {"group": each.group, "runs": len(each.cases), "full_rounds": each.full_rounds} for each in groups
            ],
            "properties": [{"group": group, **finding_data(each)} for group in found for each in found[group]],
        },
        [proof],
        seed,
    )


def _items(evidence: Evidence, findings: Sequence[Observation], *, at_paper: bool) -> Iterator[Result]:
    group = evidence.group

    @cache
    def witness(position: int | None) -> str:
        if position is None:
            honest = [case for case in evidence.cases if not case.rigged]
            return f"over {len(honest)} runs\n{replay_command(honest)}" if honest else ""
        return f"in {witnesses[position]}\n{replay_command([witnesses[position]])}"

    witnesses = list(evidence.witnesses.values())
    for finding in findings:
        case = evidence.witnesses.get(finding.name)
        position = next((place for place, other in enumerate(witnesses) if other is case), None)
        item = finding_item(group, finding, detail=witness(position) if finding.violation else "")
        yield replace(item, name=f"{group}: {item.name}")
    if evidence.unreached:
        yield Result(group, f"{group}: full run", Status.UNDECIDED, evidence.unreached)
    if at_paper and group in TARGETS:
        name, target = TARGETS[group]
        nearest = max(finding.nearest or 0 for finding in findings if finding.name == name)
        what = "growth in a round" if ALGORITHMS[group].realizable else "s_i"
        status = Status.HOLDS if nearest >= target else Status.UNDECIDED
        yield Result(group, f"{group}: reach", status, f"{group}'s {what} was driven to {nearest:.1%} of its bound.")


def _score(items: Sequence[Result]) -> str:
    return f"{sum(item.status is Status.HOLDS for item in items)}/{len(items)}"


def _headline(lemmas: Sequence[Result], properties: Sequence[Result]) -> str:
    for status, verdict in ((Status.FAILS, "Fails"), (Status.UNDECIDED, "Undecided")):
        counts = [sum(item.status is status for item in items) for items in (lemmas, properties)]
        if any(counts):
            return f"{verdict}: {counts[0]} of {len(lemmas)} lemmas, and {counts[1]} of {len(properties)} properties."
    return f"Holds: {len(lemmas)} lemmas and theorems are proved, and {len(properties)} properties hold on the runs."
