"""The three answers."""

from enum import StrEnum


class Verdict(StrEnum):
    PROVED = "proved"  # by an exact or rigorous method
    REFUTED = "refuted"  # by a witness, checked on the original claim
    UNKNOWN = "unknown"
