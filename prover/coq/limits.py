"""Limits that are just values, since the function is continuous there once u ln(u) is taken as a whole."""

from collections.abc import Sequence
from contextlib import suppress

from pacproof.prover.coq.goals import term_of
from pacproof.prover.coq.syntax import Expr, Lacking, chained, node
from pacproof.prover.decide.kernel.functions import divide
from pacproof.prover.decide.kernel.goal import rewritten
from pacproof.prover.decide.kernel.logic import FALSE, all_of, domain
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Kind, Poly
from pacproof.prover.decide.kernel.signs import Signs


def continued(f: Poly, x: Atom, ends: Sequence[object]) -> Expr:
    """`f`, in a form that has a value when `x` is at an end. An end that is no polynomial is infinite."""
    points = [end for end in ends if isinstance(end, Poly)]

    def has_values(poly: Poly) -> bool:
        with suppress(Intractable):
            return all(rewritten(all_of(domain(poly)), Signs(), {x: end}) != FALSE for end in points)
        return False

    summands, parts = [], []
    for log in (atom for atom in f.atoms if atom.kind is Kind.LOG and not has_values(atom.poly)):
        multiple = Poly({monomial: c for monomial, c in f.terms.items() if log in dict(monomial)})
        parts += [coefficient := divide(divide(multiple, log.poly), log.argument), log.argument]
        summands.append(node("*", term_of(coefficient), node("xlnx", term_of(log.argument))))
        f -= multiple
    if len(points) < len(ends) or not all(map(has_values, (f, *parts))):
        raise Lacking("limits")
    return chained("+", [term_of(f), *summands])
