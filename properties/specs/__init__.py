"""The driver for any Spec: inputs, clauses and tests all follow from its theorem."""
