"""The language of claims and proofs, and deciding them. It knows no paper.

`language` has what a proof file needs, `proof` checks one, and `decide` has `prove` for a single inequality. Nothing is
imported here, since a claim in text needs no SymPy and a schedule needs no solver.
"""
