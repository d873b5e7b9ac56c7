"""Checked proofs and decided claims, as reports."""
