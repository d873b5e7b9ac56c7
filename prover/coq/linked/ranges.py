"""What the ranges of indices and the declarations of names show: that a term is whole, or a time no later."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from pacproof.prover.coq.linked.binders import opened, substituted
from pacproof.prover.coq.linked.polynomials import Polynomials
from pacproof.prover.coq.linked.section import Locals, applied
from pacproof.prover.coq.linked.statements import IndexRange
from pacproof.prover.coq.script import lra
from pacproof.prover.coq.syntax import Expr, Lacking, Node, node

_KEEP_WHOLE = {
    ("+", 2): "whole_add", ("-", 2): "whole_sub", ("-", 1): "whole_opp", ("*", 2): "whole_mul",
    ("Rmax", 2): "whole_max", ("Rmin", 2): "whole_min", ("Rabs", 1): "whole_abs",
}  # fmt: skip


class Declaration(NamedTuple):
    """A hypothesis about a name: that it is whole, or known at a time."""

    ranges: Sequence[IndexRange]
    name: str
    time: Expr = Fraction(0)


class Ranges:
    """Each method gives a proof, or None. `assumed` proves a claim about parameters from the hypotheses."""

    def __init__(self, forms: Polynomials, sizes: Sequence[Expr], assumed: Callable[[Node], str]) -> None:
        self.forms, self.sizes, self.assumed = forms, sizes, assumed
        self.wholes: dict[str, Declaration] = {}
        self.known: dict[str, Declaration] = {}
        self._orders: dict[object, str | None] = {}

    def at_most(self, context: Locals, first: Expr, second: Expr) -> str | None:
        claim = node("<=", first, second)
        context = context.about(claim)
        if (context, claim) not in self._orders:
            self._orders[context, claim] = self._at_most(context, claim)
        return self._orders[context, claim]

    def in_order(self, context: Locals, first: Expr, second: Expr) -> str:
        """For times that must be so, which may take the hypotheses to show."""
        claim = node("<=", first, second)
        with suppress(Lacking):
            if proof := self.at_most(context, first, second) or self._at_most(context.about(claim), claim, insist=True):
                return proof
        raise Lacking("expectations given a time that may be before 0")

    def _at_most(self, context: Locals, claim: Node, insist: bool = False) -> str | None:
        """Each index in turn is put at the end of its range where the gap is least, and then each size at 1."""
        gap = self.forms.normal(context, node("-", *claim.arguments[::-1])).poly
        reasons = []
        for binder in reversed(context.binders):
            if binder.guard and binder.guard.head == "among":
                x, low, high = (self.forms.normal(context, each).poly for each in binder.guard.arguments)
                if slope := gap.terms.get(next(iter(x.terms)), 0):
                    gap += ((low if slope > 0 else high) - x) * slope
                    reasons.append(f"(proj2 {binder.name})")
        sizes = []
        for size in self.sizes:
            poly = self.forms.normal(context, size).poly
            monomial = next((each for each in poly.terms if each), ())
            if monomial and (slope := Fraction(gap.terms.get(monomial, 0)) / poly.terms[monomial]) > 0:
                gap -= (poly - 1) * slope
                sizes.append(size)
        if gap.rational is None and insist:
            reasons.append(self.assumed(node("<=", 0, self.forms.term(gap))))
        elif gap.rational is None or gap.rational < 0:
            return None
        reasons += (self.assumed(node("<=", 1, each)) for each in sizes)
        return self.forms.section.have(context, claim, lra(reasons))

    def among(self, context: Locals, value: Expr, low: Expr, high: Expr) -> str | None:
        claim = node("among", value, low, high)
        if (binder := context.binder_of(value)) and binder.guard == claim:
            return binder.name
        whole = self.whole(context, value)
        above, below = self.at_most(context, low, value), self.at_most(context, value, high)
        if not (whole and above and below):
            return None
        return self.forms.section.have(context.about(claim), claim, f"exact (conj {whole} (conj {above} {below}))")

    def declared(self, context: Locals, declaration: Declaration, indices: Sequence[Expr]) -> str | None:
        """The declaration at these indices."""
        arguments: list[Expr | str] = []
        for each, value in zip(declaration.ranges, indices, strict=True):
            if (within := self.among(context, value, *each.ends) if each.ends else "") is None:
                return None
            arguments += [value, within]
        return applied(declaration.name, *arguments)

    def time_of(self, quantity: Node) -> Expr | None:
        if not (known := self.known.get(quantity.head)):
            return None
        return substituted(
            known.time, {each.variable.head: x for each, x in zip(known.ranges, quantity.arguments, strict=False)}
        )

    def whole(self, context: Locals, term: Expr) -> str | None:
        if isinstance(term, Fraction):
            return f"(whole_number ({term}))" if term.denominator == 1 else None
        if (binder := context.binder_of(term)) and binder.kind == "R":
            return f"(proj1 {binder.name})"
        if term.head in self.wholes:
            proof = self.declared(context, self.wholes[term.head], term.arguments[:-1])
            return proof and applied(proof, *term.arguments[-1:])
        if term.head in ("ceil", "Ind"):
            return applied(f"whole_{term.head}", *term.arguments)
        if term.head == "Total":
            inner = context.up_to(term.arguments[0])
            each = self.whole(inner, opened(term.arguments[1], inner.variable))
            return each and applied("whole_Total", term.arguments[1], inner.last.over(each))
        if term.head == "^":
            base = self.whole(context, term.arguments[0])
            return base and applied("whole_pow", term.arguments[1], base)
        if lemma := _KEEP_WHOLE.get((term.head, len(term.arguments))):
            parts = [self.whole(context, each) or "" for each in term.arguments]
            return applied(lemma, *parts) if all(parts) else None
        return None
