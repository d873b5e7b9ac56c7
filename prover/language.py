"""Everything that a proof file needs, in one import."""

from pacproof.prover.assumption import Assumption
from pacproof.prover.building import Term
from pacproof.prover.functions import Abs, Max, Min, ceiling, cosh, exp, floor, log, sinh, sqrt, tanh
from pacproof.prover.inert import And, Eq, Ge, Gt, Implies, Le, Lt, Ne, Not, Or, Rational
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
from pacproof.prover.terms import (
    Binomial,
    Constant,
    Count,
    ForAll,
    FromClass,
    Ind,
    Index,
    Mean,
    Pr,
    Total,
    define,
    quantity,
)

__all__ = [
    "Abs", "And", "Assumption", "Binomial", "Constant", "Count", "Eq", "ForAll", "FromClass", "Ge", "Gt", "Implies",
    "Ind", "Index", "Le", "Lemma", "Lt", "Max", "Mean", "Min", "Ne", "Not", "Or", "Pr", "Rational", "Step", "Term",
    "Total", "at", "averaging", "cases", "ceiling", "cosh", "define", "eq", "every", "exp", "floor", "ge", "gt",
    "inclusion", "induction", "le", "log", "lt", "markov", "one_term", "quantity", "sinh", "sqrt", "summing", "tanh",
    "union_bound",
]  # fmt: skip
