"""What `--schedule` and `--set` choose, and what must be said about the choice."""

from collections.abc import Iterable
from dataclasses import replace

from pacproof.prover.values import changes_in_force
from pacproof.prover.verdict import STEP_SECONDS
from pacproof.results import Result, Status
from pacproof.settings import ScheduleKind
from pacproof.spec.constants import CONSTANTS
from pacproof.spec.schedule import Parameters, Schedule, schedule_for


def chosen_schedule(
    algorithm: str, parameters: Parameters, kind: ScheduleKind, assignments: Iterable[str] | None
) -> Schedule:
    """`--set` has the last word, over tuned constants too."""
    changes = changes_in_force(assignments, CONSTANTS)
    if kind is ScheduleKind.PAPER:
        return schedule_for(algorithm, parameters, changes)
    from pacproof.spec.tuning import tuned_schedule  # loads the prover, which the paper's schedule does not need

    tuned = tuned_schedule(algorithm, parameters)
    return replace(schedule_for(algorithm, parameters, dict(tuned.changes) | changes), tuned=tuned.tuned)


def coverage_items(schedule: Schedule, seconds: float = STEP_SECONDS) -> list[Result]:
    """Whether the proof covers constants that are not the paper's. If not, the command cannot end with status 0."""
    if not schedule.changes:
        return []
    from pacproof.prover.results.proofs import failure_detail
    from pacproof.prover.results.statements import statement_text
    from pacproof.spec.checking import covers, proof_of
    from pacproof.spec.paper import THEOREMS

    name, theorem = f"{schedule.name} constants", THEOREMS[schedule.name]
    covered, proof = covers(schedule, seconds), proof_of(schedule, seconds)
    stated = statement_text(proof, theorem.lemma)
    if covered:
        scope = "at these parameters" if schedule.tuned else "under these constants"
        return [Result("constants", name, Status.HOLDS, f"{theorem.name} is proved {scope}", "", stated)]
    summary = f"not covered by the proof, so {theorem.name} guarantees nothing here"
    detail = failure_detail(proof, proof.failures(theorem)[0])
    return [Result("constants", name, Status.UNDECIDED, summary, detail, stated)]
