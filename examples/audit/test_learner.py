"""`pytest examples/audit` runs one audit, and reports a test for each clause."""

from pathlib import Path

from pacproof.properties.audit.testing import clause_tests

# The function itself will do as well as its name.
test_learner = clause_tests(f"{Path(__file__).with_name('mended.py')}:learn", "R1")
