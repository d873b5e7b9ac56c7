"""The language of claims and proofs, and deciding them. It knows no paper."""
