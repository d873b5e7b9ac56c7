"""Whether the proof stands: at the paper's constants, at others, or for one tuned schedule."""

import threading
from collections.abc import Mapping
from functools import lru_cache

from pacproof.prover.proof import Proof, Standing
from pacproof.prover.values import Number, constant_values
from pacproof.prover.verdict import STEP_SECONDS
from pacproof.spec.constants import CONSTANTS
from pacproof.spec.paper import LEMMAS, THEOREMS
from pacproof.spec.schedule import Schedule
from pacproof.spec.setting import t


def verify_paper(changes: Mapping[str, Number] | None = None, seconds: float = STEP_SECONDS) -> Proof:
    """The whole proof. The explicit sample bounds belong to the paper's constants, so `changes` leaves them out."""
    values = constant_values(changes, CONSTANTS)
    if any(value != constant.value for constant, value in values.items()):
        return Proof(LEMMAS, values, seconds)
    from pacproof.spec.complexity import COMPLEXITY  # a quarter of the spec, which a schedule's check does not need

    return Proof([*LEMMAS, *COMPLEXITY], seconds=seconds)


@lru_cache(maxsize=64)
def proof_of(schedule: Schedule, seconds: float) -> Proof:
    """The theorem under a schedule's constants: for all parameters or, if it is tuned, for its own."""
    point = schedule.parameters.values | {t: schedule.values[t]} if schedule.tuned else {}
    return Proof([THEOREMS[schedule.name]], constant_values(dict(schedule.changes), CONSTANTS) | point, seconds)


def covers(schedule: Schedule, seconds: float = STEP_SECONDS) -> bool:
    """Whether the guarantee is proved for this schedule. That of the paper's own constants is the job of `verify`."""
    if not schedule.changes:
        return True
    proof = proof_of(schedule, seconds)
    if threading.active_count() == 1:  # a fork is safe only in a program without threads
        proof.checked()
    return proof.standing(THEOREMS[schedule.name]) is Standing.PROVED
