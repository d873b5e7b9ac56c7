"""The part that must be trusted: exact algebra, rigorous bounds, the rules of proof and the check of a witness.

Nothing here searches. `search/` chooses which rule or point to try, and a mistake there can only cost an answer.
"""
