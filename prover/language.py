"""Everything that a proof file needs, in one import."""

from pacproof.prover.assumption import Assumption
from pacproof.prover.lemma import Lemma, Step, eq, ge, gt, le, lt
from pacproof.prover.rules import (
    at,
    averaging,
    cases,
    every,
    inclusion,
    induction,
    markov,
    one_term,
    summing,
    union_bound,
)  # fmt: skip
from pacproof.prover.terms import Binomial, Constant, Count, ForAll, Ind, Index, Mean, Pr, Term, Total, define, quantity

__all__ = [
    "Assumption", "Binomial", "Constant", "Count", "ForAll", "Ind", "Index", "Lemma", "Mean", "Pr", "Step", "Term",
    "Total", "at", "averaging", "cases", "define", "eq", "every", "ge", "gt", "inclusion", "induction", "le", "lt",
    "markov", "one_term", "quantity", "summing", "union_bound",
]  # fmt: skip
