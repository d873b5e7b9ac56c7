"""The reference algorithms, run against an adversary with every true error in view."""
