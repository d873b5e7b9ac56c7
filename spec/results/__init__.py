"""The paper's proof, errata, constants and schedules, as reports."""
