"""Certificates of linked proofs: each lemma as one Coq theorem about every finite filtered probability space."""
