"""The notation for proofs, in one import."""

from pacproof.prover.assumption import Assumption
from pacproof.prover.building import Term
from pacproof.prover.functions import (
    Abs,
    LambertW,
    Max,
    Min,
    Phi,
    atan,
    binomial,
    ceiling,
    cos,
    cosh,
    erf,
    erfc,
    exp,
    factorial,
    floor,
    gamma,
    log,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
)
from pacproof.prover.inert import And, Eq, Ge, Gt, Implies, Le, Lt, Ne, Not, Or, Rational
from pacproof.prover.lemma import Lemma, Step, eq, ge, gt, le, lt
from pacproof.prover.notation import (
    Dot,
    Drawn,
    Entry,
    Exists,
    IsArgMax,
    IsMax,
    IsMin,
    Norm,
    Product,
    Projection,
    Variance,
)  # fmt: skip
from pacproof.prover.rules import (
    at,
    averaging,
    cases,
    every,
    inclusion,
    independence,
    induction,
    markov,
    moments,
    one_term,
    substituting,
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
    Independent,
    Index,
    Mean,
    Pr,
    Total,
    define,
    quantity,
)

__all__ = [
    "Abs", "And", "Assumption", "Binomial", "Constant", "Count", "Dot", "Drawn", "Entry", "Eq", "Exists", "ForAll",
    "FromClass", "Ge", "Gt", "Implies", "Ind", "Independent", "Index", "IsArgMax", "IsMax", "IsMin", "LambertW", "Le",
    "Lemma", "Lt", "Max", "Mean", "Min", "Ne", "Norm", "Not", "Or", "Phi", "Pr", "Product", "Projection", "Rational",
    "Step", "Term", "Total", "Variance", "at", "atan", "averaging", "binomial", "cases", "ceiling", "cos", "cosh",
    "define", "eq", "erf", "erfc", "every", "exp", "factorial", "floor", "gamma", "ge", "gt", "inclusion",
    "independence", "induction", "le", "log", "lt", "markov", "moments", "one_term", "quantity", "sin", "sinh", "sqrt",
    "substituting", "summing", "tan", "tanh", "union_bound",
]  # fmt: skip
