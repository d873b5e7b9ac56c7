"""Campaigns: many full runs, to test "with probability at least 1 − δ" head-on."""
