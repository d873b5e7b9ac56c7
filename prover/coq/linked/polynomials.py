"""Terms as polynomials in their other parts, with proofs. No identity here needs a term to be defined."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from pacproof.prover.coq.linked.binders import CACHED, bound, unused
from pacproof.prover.coq.linked.section import Abstraction, Locals, Section, applied
from pacproof.prover.coq.scope import Normal
from pacproof.prover.coq.syntax import Expr, Node, chained, node, raised, show
from pacproof.prover.decide.kernel.poly import Atom, Kind, Monomial, Poly, number, product, total


class Equal(NamedTuple):
    """What some term equals, and the proof. As in a `Normal`, the proof is empty if the two are spelled alike."""

    term: Expr
    proof: str


def in_turn(*proofs: str) -> str:
    """The proof of a chain of equations."""
    steps = list(filter(None, proofs))
    return reduce(lambda first, second: f"(eq_trans {first} {second})", steps) if steps else ""


def is_arithmetic(term: Node) -> bool:
    if term.head == "/":
        return isinstance(term.arguments[-1], Fraction) and term.arguments[-1] != 0
    return term.head in ("+", "-", "*", "^")


def _without_quotients(term: Expr) -> Expr:
    """a / b as a * / b, which is the same to Coq."""
    if isinstance(term, Fraction):
        return term
    if is_arithmetic(term):
        return Node(term.head, tuple(map(_without_quotients, term.arguments)))
    if term.head == "/" and len(term.arguments) == 2:
        return node("*", _without_quotients(term.arguments[0]), node("/", term.arguments[1]))
    return term


@lru_cache(CACHED)
def order(term: Expr) -> tuple[str, str]:
    """As far as it can, it takes no notice of how variables that are bound elsewhere are named."""
    return re.sub(r"\b[bh]\d+\b", "_", show(term)), show(term)


class Polynomials(ABC):
    def __init__(self, section: Section) -> None:
        self.section = section
        self.unknowns: dict[Atom, Node] = {}
        self._normals: dict[object, Normal] = {}
        self._terms: dict[Poly, Expr] = {}
        self.exchanging = False  # while two sums are tried in the other order, no others are

    @abstractmethod
    def _function(self, context: Locals, term: Node) -> Normal:
        """The normal form of a term that is no sum, product or whole power."""

    def normal(self, context: Locals, term: Expr) -> Normal:
        if isinstance(term, Fraction):
            return Normal(number(term), "")
        context = context.about(term)
        if (key := (context, term, self.exchanging)) not in self._normals:
            plain = _without_quotients(term)
            assert isinstance(plain, Node)
            poly, proof = (self._expanded if is_arithmetic(plain) else self._function)(context, plain)
            equation = node("=", term, self.term(poly))
            changed = self.term(poly) != term
            self._normals[key] = Normal(poly, self.proved(context, equation, proof) if changed else "")
        return self._normals[key]

    def proved(self, context: Locals, equation: Node, proof: str) -> str:
        return self.section.have(context, equation, f"exact {proof or 'eq_refl'}")

    def unknown(self, term: Node) -> Normal:
        atom = Atom.of(Kind.REAL, name=show(term))
        self.unknowns[atom] = term
        return Normal(atom.poly, "")

    def via(self, context: Locals, term: Expr, proof: str) -> Normal:
        """The normal form of something that equals this term."""
        found = self.normal(context, term)
        return Normal(found.poly, in_turn(proof, found.proof))

    def equal(self, context: Locals, left: Expr, right: Expr) -> str | None:
        first, second = self.normal(context, left), self.normal(context, right)
        if first.poly != second.poly:
            return None
        return self.proved(
            context, node("=", left, right), in_turn(first.proof, second.proof and f"(eq_sym {second.proof})")
        )

    def factors(self, monomial: Monomial) -> list[tuple[Node, int]]:
        return sorted(((self.unknowns[atom], int(count)) for atom, count in monomial), key=lambda each: order(each[0]))

    def monomials(self, poly: Poly) -> list[Monomial]:
        def key(monomial: Monomial) -> tuple[object, ...]:
            factors = self.factors(monomial)
            return not factors, [(order(each)[0], count) for each, count in factors], [show(f) for f, _ in factors]

        return sorted(poly.terms, key=key)

    def term(self, poly: Poly) -> Expr:
        if poly not in self._terms:
            summands = []
            for monomial in self.monomials(poly):
                factors = [raised(each, count) for each, count in self.factors(monomial)]
                scale = Fraction(poly.terms[monomial])
                summands.append(chained("*", factors if scale == 1 else [scale, *factors]))
            self._terms[poly] = chained("+", summands)
        return self._terms[poly]

    def _expanded(self, context: Locals, whole: Node) -> Normal:
        changed: dict[Expr, Equal] = {}

        def value(term: Expr) -> Poly:
            if isinstance(term, Fraction):
                return number(term)
            if not is_arithmetic(term):
                poly, proof = self.normal(context, term)
                changed.update({term: Equal(self.term(poly), proof)} if proof else {})
                return poly
            *others, last = term.arguments
            if isinstance(last, Fraction) and term.head in ("^", "/"):
                polys = list(map(value, others))
                return product(polys * last.numerator) if term.head == "^" else product(polys) * (1 / last)
            polys = list(map(value, term.arguments))
            return (
                total(polys[:-1]) - polys[-1] if term.head == "-" else (total if term.head == "+" else product)(polys)
            )

        poly = value(whole)
        return Normal(poly, self.identity(whole, self.term(poly), changed))

    def identity(self, left: Expr, right: Expr, parts: Mapping[Expr, Equal] | None = None) -> str:
        """The proof that two polynomials are equal, once some parts of the first are replaced."""
        if left == right:
            return ""
        parts = parts or {}
        abstract = Abstraction(lambda term: is_arithmetic(term) and term not in parts)
        before = abstract(left)
        abstract.is_kept = is_arithmetic
        statement = node("=", before, abstract(right))
        for old, new in reversed(list(parts.items())):
            statement = node("->", node("=", abstract.variable(old), abstract(new.term)), statement)
        schema = self.section.schema(statement, abstract.values, "R", "intros; subst; field")
        return applied(schema, *(each.proof for each in parts.values()))

    def arguments(self, context: Locals, term: Node, places: Iterable[int]) -> tuple[Node, str]:
        """The term with some of its arguments in normal form, and the proof that it is the same."""
        proofs = []
        for place in places:
            poly, proof = self.normal(context, term.arguments[place])
            if proof:
                x = unused()
                proofs.append(applied("f_equal", bound(x, with_argument(term, place, x)), proof))
                term = with_argument(term, place, self.term(poly))
        return term, in_turn(*proofs)


def with_argument(term: Node, place: int, value: Expr) -> Node:
    return Node(term.head, (*term.arguments[:place], value, *term.arguments[place + 1 :]))
