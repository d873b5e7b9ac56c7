"""Audit anyone's implementation: play the players and the oracle, and hold each round to the spec."""

from pacproof.properties.audit.auditor import audit, replay
from pacproof.properties.audit.result import Audit, Finding, Kind, Ruling, Standing
from pacproof.properties.audit.subject import Subject
from pacproof.properties.audit.trace import audit_trace
from pacproof.properties.audit.waivers import Waiver

__all__ = ["Audit", "Finding", "Kind", "Ruling", "Standing", "Subject", "Waiver", "audit", "audit_trace", "replay"]
