"""The three answers, and how long we wait for one by default."""

from enum import StrEnum

CLAIM_SECONDS = 5.0
# The paper's hardest step takes about a second, so a loaded CI machine never meets this.
STEP_SECONDS = 40.0


class Verdict(StrEnum):
    PROVED = "proved"  # by an exact or rigorous method
    REFUTED = "refuted"  # by a witness, checked on the original claim
    UNKNOWN = "unknown"
