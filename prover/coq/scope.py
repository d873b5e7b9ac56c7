"""What is known at one place in a proof.

Terms are brought to polynomials in *unknowns*: the variables, and the applications of functions. These are the kernel's
polynomials, with each unknown as a variable that is named by its Coq text.
"""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import NamedTuple

from pacproof.prover.coq.script import Script
from pacproof.prover.coq.syntax import AND, OR, Expr, Node, chained, joined, node, raised
from pacproof.prover.decide.kernel.logic import All, Formula, Literal
from pacproof.prover.decide.kernel.poly import Atom, Kind, Monomial, Poly


class Stuck(Exception):
    """No proof of this was found."""


class Refined(Exception):
    """An exponential or a root turned out to be a power of a finer one, so the lemma must be begun again."""


class Normal(NamedTuple):
    """A polynomial, and the proof that some term equals it."""

    poly: Poly
    proof: str


class Pair(NamedTuple):
    """The proof that exp(log) = value."""

    log: Poly
    value: Poly
    proof: str


class Relation(NamedTuple):
    """The proof that a polynomial is 0, by which its leading monomial is rewritten."""

    poly: Poly
    leading: Monomial
    proof: str


@dataclass
class Scope:
    units: dict[Node, Fraction]  # the least power of each exponential and root, which outlasts a `Refined`
    script: Script = field(default_factory=Script)
    unknowns: dict[Atom, Node] = field(default_factory=dict)  # each after those inside it
    operands: dict[Atom, Poly] = field(default_factory=dict)  # of exp, ln, inverse and root
    relations: dict[Atom, Relation] = field(default_factory=dict)
    wholes: dict[Atom, str] = field(default_factory=dict)
    normals: dict[Expr, Normal] = field(default_factory=dict)
    pairs: dict[Poly, Pair] = field(default_factory=dict)
    rows: dict[Literal, str] = field(default_factory=dict)  # each proof is of exactly `stated(literal)`
    stated_rows: list[Literal] = field(default_factory=list)  # those that come from what was given
    stated_clauses: list[Formula] = field(default_factory=list)  # likewise
    clauses: dict[Formula, str] = field(default_factory=dict)  # each proof is of something that `lra` reads alike
    given: dict[Node, str] = field(default_factory=dict)  # propositions as they were assumed or proved
    unread: list[Node] = field(default_factory=list)  # those of them that are not yet among the rows
    done: set[tuple[object, ...]] = field(default_factory=set)  # work that need not be repeated

    def fork(self) -> Scope:
        shared = ("units", "script")
        return replace(self, **{f.name: copy(getattr(self, f.name)) for f in fields(self) if f.name not in shared})

    @property
    def facts(self) -> dict[Formula, str]:
        return dict([*self.clauses.items(), *self.rows.items()])

    @property
    def stated_facts(self) -> set[Formula]:
        return {*self.stated_rows, *self.stated_clauses}

    def first_time(self, *work: object) -> bool:
        new = work not in self.done
        self.done.add(work)
        return new

    def unknown(self, term: Node) -> Atom:
        atom = Atom.of(Kind.REAL, name=str(term))
        self.unknowns[atom] = term
        self.normals[term] = Normal(atom.poly, f"(eq_refl {term})")
        return atom

    def term(self, poly: Poly) -> Expr:
        summands = []
        for monomial, coefficient in sorted(poly.terms.items()):
            factors = [raised(self.unknowns[atom], int(exponent)) for atom, exponent in monomial]
            summands.append(chained("*", factors if coefficient == 1 else [Fraction(coefficient), *factors]))
        return chained("+", summands)

    def stated(self, formula: Formula) -> Node:
        if not isinstance(formula, Literal):
            return joined(AND if isinstance(formula, All) else OR, map(self.stated, formula.parts))
        return compared(self.term(formula.poly), formula.comparison)

    def add_row(self, literal: Literal, tactic: str) -> str:
        if literal not in self.rows:
            self.rows[literal] = self.script.have(self.stated(literal), tactic)
        return self.rows[literal]


def compared(term: Expr, comparison: str) -> Node:
    """The term compared with 0, in the kernel's spelling of a comparison."""
    if comparison in (">", ">="):
        return node("<" if comparison == ">" else "<=", 0, term)
    return node("=" if comparison == "==" else "<>", term, 0)
