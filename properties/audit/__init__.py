"""The pipeline: cases, run in a child, judged, shrunk, saved and reported. A driver brings what is particular."""

from pacproof.properties.audit.auditor import audit, audit_trace, replay
from pacproof.properties.audit.results import Finding, Kind
from pacproof.properties.audit.waivers import Waiver
from pacproof.properties.subject import Subject

__all__ = ["Finding", "Kind", "Subject", "Waiver", "audit", "audit_trace", "replay"]
