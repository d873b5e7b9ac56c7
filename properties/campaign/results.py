"""A campaign, as the command runs and reports it."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from pathlib import Path
from typing import Any

from pacproof.outputs import FOLDER
from pacproof.progress import progress
from pacproof.properties.campaign.running import run_trials
from pacproof.properties.campaign.tally import Tally, Verdict
from pacproof.properties.campaign.trials import Trials, seed_of
from pacproof.results import Report, Result, Status, Table
from pacproof.text import say, visible

JOURNALS = FOLDER / "campaigns"
SHOWN_FAILURES = 5
STATUS = {Verdict.AT_MOST: Status.HOLDS, Verdict.ABOVE: Status.FAILS}


def watched_campaign(trials: Trials, journal: Path | None, runs: int, **options: Any) -> Tally:
    """Run a campaign. Use a temporary journal if none is given."""
    path, finished = journal or JOURNALS / f"{trials.fingerprint}.jsonl", 0
    with progress("runs", runs) as advance:

        def count(done: int) -> None:
            nonlocal finished
            if done > finished:
                advance(done - finished)
            finished = done

        try:
            tally = run_trials(trials, runs=runs, journal=path, progress=count, **options)
        except KeyboardInterrupt:
            if finished:
                say(visible(f"{finished:,} runs are in {path}: the same command resumes from there."), sys.stderr)
            raise
    if not journal and not tally.spare:
        with suppress(OSError):
            path.unlink()
    return tally


def campaign_report(
    tally: Tally, who: str, seed: int, coverage: Sequence[Result], notes: Sequence[str], data: Mapping[str, object]
) -> Report:
    """`coverage` says whether the proof stands behind the guarantee."""
    runs, failed, delta = len(tally.results), tally.failed, f"δ = {tally.delta:g}"
    # Rounded outwards, so that what is printed is a bound too.
    upper = f"{Context(3, ROUND_CEILING).create_decimal_from_float(tally.upper):f}"
    lower = f"{Context(3, ROUND_FLOOR).create_decimal_from_float(tally.lower):f}"
    verdict, shown = {
        Verdict.AT_MOST: ("Holds", f"at most {upper}, within {delta}"),
        Verdict.ABOVE: ("Violated", f"at least {lower}, above {delta}"),
        Verdict.TOO_FEW: ("Too few runs to say", f"at least {lower} and at most {upper}, against {delta}"),
        Verdict.TOO_EASY: ("Undecided", f"at most {upper}, but {tally.too_easy}"),
    }[tally.verdict]
    rate = f"its failure rate is {shown}"
    more = f"Give more with --runs: it takes {tally.least_runs:,} if none fails."
    status = STATUS.get(tally.verdict, Status.UNDECIDED)
    item = Result("campaign", "failure rate", status, rate, more * (tally.verdict is Verdict.TOO_FEW))
    if tally.verdict is Verdict.AT_MOST and any(each.status is Status.UNDECIDED for each in coverage):
        verdict = "Not covered by the proof"
    rows = [
        (str(each.run), str(seed_of(seed, each.run)), each.fault or ("" if each.error is None else f"{each.error:.6f}"))
        for each in failed[:SHOWN_FAILURES]
    ]
    return Report(
        "campaign",
        f"{verdict}: {who} missed the guarantee in {len(failed):,} of {runs:,} runs. "
        f"With confidence {tally.confidence:.15g}, {rate}.",
        [*coverage, item],
        [Table("The first runs that missed", ("run", "seed", "worst error" * any(row[2] for row in rows)), rows)]
        if rows
        else [],
        [*notes, *[f"{tally.resumed:,} runs came from the journal."] * bool(tally.resumed)],
        {
            **data,
            "runs": runs,
            "failures": len(failed),
            "unclear": tally.unclear,
            "failed_runs": [each.run for each in failed],
            "failure_rate": {"observed": len(failed) / runs, "lower": tally.lower, "upper": tally.upper},
            "confidence": tally.confidence,
            "delta": tally.delta,
            "resumed": tally.resumed,
        },
        seed=seed,
    )
