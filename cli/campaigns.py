"""A campaign, as a report."""

from __future__ import annotations

import sys
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pacproof.cli.output import say
from pacproof.cli.progress import progress
from pacproof.cli.report import Item, Report, Status, Table
from pacproof.cli.schedules import coverage_items
from pacproof.cli.text import visible
from pacproof.impl.instance import Instance
from pacproof.properties.campaign.running import run_campaign
from pacproof.properties.campaign.tally import Tally, Verdict
from pacproof.properties.campaign.trials import seed_of
from pacproof.spec.schedule import Schedule

if TYPE_CHECKING:
    from pacproof.impl.tables.table import Table as Data

JOURNALS = Path(".pacproof", "campaigns")
SHOWN_FAILURES = 5
STATUS = {Verdict.AT_MOST: Status.HOLDS, Verdict.ABOVE: Status.FAILS, Verdict.TOO_FEW: Status.UNDECIDED}


def watched_campaign(problem: Instance | Data, schedule: Schedule, journal: Path | None, **options: Any) -> Tally:
    """Without a `journal` of the user's, one is kept until the campaign ends."""
    path, finished = journal, 0

    def own_journal(fingerprint: str) -> Path:
        nonlocal path
        path = JOURNALS / f"{fingerprint}.jsonl"
        return path

    with progress("runs", options["runs"]) as advance:

        def count(done: int) -> None:
            nonlocal finished
            if done > finished:
                advance(done - finished)
            finished = done

        try:
            tally = run_campaign(problem, schedule, journal=journal or own_journal, progress=count, **options)
        except KeyboardInterrupt:
            if finished:
                say(visible(f"{finished:,} runs are in {path}: the same command resumes from there."), sys.stderr)
            raise
    if path and not journal and not tally.spare:
        with suppress(OSError):
            path.unlink()
    return tally


def campaign_report(
    tally: Tally, problem: Instance | Data, schedule: Schedule, learner: str | None, seed: int
) -> Report:
    runs, failed, delta = len(tally.results), tally.failed, f"δ = {tally.delta:g}"
    # Rounded outwards, so that what is printed is a bound too.
    upper = f"{Context(3, ROUND_CEILING).create_decimal_from_float(tally.upper):f}"
    lower = f"{Context(3, ROUND_FLOOR).create_decimal_from_float(tally.lower):f}"
    verdict, shown = {
        Verdict.AT_MOST: ("Holds", f"at most {upper}, within {delta}"),
        Verdict.ABOVE: ("Violated", f"at least {lower}, above {delta}"),
        Verdict.TOO_FEW: ("Too few runs to say", f"at least {lower} and at most {upper}, against {delta}"),
    }[tally.verdict]
    who = learner or f"{'tuned ' * schedule.tuned}{schedule.name}"
    counted = f"{who} missed the guarantee in {len(failed):,} of {runs:,} runs"
    rate = f"its failure rate is {shown}"
    more = f"Give more with --runs: it takes {tally.least_runs:,} if none fails."
    item = Item("campaign", "failure rate", STATUS[tally.verdict], rate, more * (tally.verdict is Verdict.TOO_FEW))
    coverage = coverage_items(schedule)
    if tally.verdict is Verdict.AT_MOST and any(each.status is not Status.HOLDS for each in coverage):
        verdict = "Not covered by the proof"
    worst = max((result.error for result in tally.results if result.error is not None), default=None)
    seen = "" if worst is None else f"; the worst error in any run was {worst:.4g}"
    notes = [
        f"This is about these {problem.k:,} players alone. OPT is {problem.opt:.4g}, and the guarantee is "
        f"{tally.bound:.4g}{seen}."
    ]
    if tally.bound >= 1:
        notes.append("No error can be above this guarantee, so only a learner that crashes can miss it.")
    if tally.unclear:
        notes.append(
            f"In {tally.unclear:,} runs the error of random labels was too near the guarantee to tell, and they count "
            "against either verdict. Return the probability of label 1, and errors are exact."
        )
    if tally.resumed:
        notes.append(f"{tally.resumed:,} runs came from the journal.")
    if schedule.algorithm.reconstructed:
        notes.append(f"† {schedule.algorithm.reconstructed}.")
    rows = [
        (str(each.run), str(seed_of(seed, each.run)), each.fault or f"{each.error:.6f}")
        for each in failed[:SHOWN_FAILURES]
    ]
    return Report(
        "campaign",
        f"{verdict}: {counted}. With confidence {tally.confidence:.15g}, {rate}.",
        [*coverage, item],
        [Table("The first runs that missed", ("run", "seed", "worst error"), rows)] if rows else [],
        [*notes, *(() if isinstance(problem, Instance) else problem.dataset.notes)],
        {
            "algorithm": schedule.name,
            "learner": learner,
            "runs": runs,
            "failures": len(failed),
            "unclear": tally.unclear,
            "failed_runs": [each.run for each in failed],
            "failure_rate": {"observed": len(failed) / runs, "lower": tally.lower, "upper": tally.upper},
            "confidence": tally.confidence,
            "delta": tally.delta,
            "opt": problem.opt,
            "bound": tally.bound,
            "worst_error": worst,
            "resumed": tally.resumed,
        },
        seed=seed,
    )
