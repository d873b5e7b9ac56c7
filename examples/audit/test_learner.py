"""`pytest examples/audit` runs one audit, and reports a test for each clause."""

from mended import learn

from pacproof.properties.audit.testing import clause_tests

test_learner = clause_tests(learn, "R1")
