"""Sums in which nothing is random, whose terms the prover can look at."""

from collections.abc import Iterable, Iterator

from sympy import And, Eq, Symbol

from pacproof.prover.building import Real, Term
from pacproof.prover.flatten import STANDS_FOR
from pacproof.prover.history import is_fixed
from pacproof.prover.terms import Binder, Ind, Total, substitute


class PlainSum(Real):
    """Its first argument, summed as its second runs from 1 to its third."""

    @property
    def free_symbols(self) -> set[Term]:
        body, index, upto = self.args
        return set(body.free_symbols - {index} | upto.free_symbols)


def sums_spelled_out(formulas: Iterable[Term]) -> Iterator[Term]:
    """For each such sum that a variable of these flat formulas stands for, a statement of what it is."""
    for name in sorted({symbol.name for formula in formulas for symbol in formula.free_symbols}):
        total = STANDS_FOR.get(name)
        if isinstance(total, Total) and is_fixed(total) and not total.body.has(Binder, Ind):
            # Up to a number the sum would be written out, and the equation would then say that its terms are defined.
            index, end = (Symbol(f"the {role} of {name}", integer=True) for role in ("index", "end"))
            plain = PlainSum(substitute(total.body, {total.index: index}), index, end)
            yield And(Eq(end, total.upto, evaluate=False), Eq(total, plain, evaluate=False))
