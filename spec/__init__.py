"""The paper in SymPy: constants, schedules, lemmas and theorems."""
