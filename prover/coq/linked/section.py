"""The Coq file of one lemma while it is written: small lemmas, of which only those that are needed are printed."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import NamedTuple

from pacproof.prover.coq.linked.binders import names_in
from pacproof.prover.coq.linked.notation import comment
from pacproof.prover.coq.syntax import ONE, Expr, Node, node, show

_NAME = re.compile(r"\b(?:fact|identity|step)_\d+\b")


def applied(function: str, *arguments: Expr | str) -> str:
    """A proof is a Coq term, as text."""
    return f"({' '.join(filter(None, [function, *(a if isinstance(a, str) else show(a) for a in arguments)]))})"


def conjoined(proofs: Sequence[str]) -> str:
    *rest, last = proofs or ["I"]
    return reduce(lambda right, left: applied("conj", left, right), reversed(rest), last)


class Local(NamedTuple):
    """A variable, a hypothesis, or a variable with a hypothesis about it."""

    variable: Node | None
    kind: str
    guard: Node | None
    name: str  # of the hypothesis

    @property
    def names(self) -> list[str]:
        return [self.variable.head] + [self.name] * bool(self.guard) if self.variable else [self.name]

    def __str__(self) -> str:
        typed = [f"({self.variable} : {self.kind})"] if self.variable else []
        return " ".join(typed + ([f"({self.name} : {show(self.guard, 99)})"] if self.guard else []))

    def over(self, proof: str) -> str:
        return f"(fun {self} => {proof})"


class Locals(NamedTuple):
    """The indices, outcomes and suppositions at one place in a proof, outermost first."""

    binders: tuple[Local, ...] = ()

    @property
    def last(self) -> Local:
        return self.binders[-1]

    @property
    def variable(self) -> Node:
        assert self.last.variable
        return self.last.variable

    def _with(self, variable: Node | None, kind: str, guard: Callable[[Node], Node | None]) -> Locals:
        depths = (int(name[1:]) for each in self.binders for name in each.names if re.fullmatch(r"b\d+", name))
        variable = variable or Node(f"b{max(depths, default=0) + 1}")
        return Locals((*self.binders, Local(variable, kind, guard(variable), f"of_{variable}")))

    def with_index(self, ends: Sequence[Expr], variable: Node | None = None) -> Locals:
        return self._with(variable, "R", lambda x: node("among", x, *ends) if ends else None)

    def with_outcome(self, *agreeing: Expr) -> Locals:
        """`agreeing` is a time and an outcome that it cannot be told from then."""
        return self._with(None, "Ω", lambda b: node("same", *agreeing, b) if agreeing else None)

    def supposing(self, condition: Node) -> Locals:
        return Locals((*self.binders, Local(None, "", condition, f"if_{len(self.binders)}")))

    def up_to(self, size: Expr) -> Locals:
        return self.with_index((ONE, size))

    def closed(self, proof: str, outer: Locals) -> str:
        """A proof in this context, as one in a context that it extends."""
        for binder in reversed(self.binders[len(outer.binders) :]):
            proof = binder.over(proof)
        return proof

    def binder_of(self, variable: Expr) -> Local | None:
        """Only if something is known of it."""
        return next((each for each in self.binders if each.variable == variable and each.guard), None)

    def last_index(self, term: Expr) -> str | None:
        """If the term is an index, the proof that it is in its range. A sum up to it has a last term to split off."""
        binder = self.binder_of(term)
        return binder.name if binder and binder.guard and binder.guard.arguments[:2] == (term, ONE) else None

    def about(self, term: Expr) -> Locals:
        """The variables on which a term depends. What holds with these alone can be shared."""
        needed, kept = set(names_in(term)), []
        for each in reversed(self.binders):
            if each.variable and each.variable.head in needed:
                kept.append(each)
                needed |= names_in(each.guard or each.variable)
        return Locals(tuple(reversed(kept)))


class Section:
    def __init__(self) -> None:
        self.general: dict[str, str] = {}  # lemmas about any numbers, which stand before the section
        self._facts: dict[str, str] = {}
        self._stated: dict[object, str] = {}
        self._taken: set[str] = set()
        self._numbers = count(1)

    def lemma(self, context: Locals, statement: Node, tactic: str, note: str = "") -> str:
        """Its name."""
        if (context, statement) not in self._stated:
            self._stated[context, statement] = name = f"fact_{next(self._numbers)}"
            heading = " ".join(["Lemma", name, *map(str, context.binders), ":", show(statement, 99)])
            self._facts[name] = f"{comment(note)}\n" * bool(note) + f"{heading}.\nProof. {tactic}. Qed.\n"
        return self._stated[context, statement]

    def have(self, context: Locals, statement: Node, tactic: str) -> str:
        """The proof, in this context."""
        return applied(self.lemma(context, statement, tactic), *(n for each in context.binders for n in each.names))

    def schema(self, statement: Node, values: Mapping[Node, Expr], kind: str, tactic: str) -> str:
        """The proof of a statement that holds for any values of its variables, at these."""
        if statement not in self._stated:
            self._stated[statement] = name = f"identity_{next(self._numbers)}"
            typed = [f"({' '.join(map(str, values))} : {kind})"] * bool(values)
            heading = " ".join(["Lemma", name, *typed, ":", show(statement, 99)])
            self.general[name] = f"{heading}.\nProof. {tactic}. Qed.\n"
        return applied(self._stated[statement], *values.values())

    def take(self, proof: str) -> tuple[list[str], list[str]]:
        """The texts of the lemmas behind a proof: those before the section, and those in it. That ends the section."""
        texts, found, pending = self.general | self._facts, set[str](), _NAME.findall(proof)
        while pending:
            if (name := pending.pop()) not in found and name not in self._taken:
                found.add(name)
                pending += _NAME.findall(texts.get(name, ""))  # a comment may look like a name
        before, within = (
            [text for name, text in each.items() if name in found] for each in (self.general, self._facts)
        )
        self._stated = {key: name for key, name in self._stated.items() if name not in self._facts}
        self._facts, self._taken = {}, self._taken | found
        return before, within


class Abstraction:
    """Gives a variable to each part of a term below those that are kept."""

    def __init__(self, is_kept: Callable[[Node], bool]) -> None:
        self.is_kept = is_kept
        self.variables: dict[Expr, Node] = {}

    def __call__(self, term: Expr) -> Expr:
        if isinstance(term, Fraction):
            return term
        return Node(term.head, tuple(map(self, term.arguments))) if self.is_kept(term) else self.variable(term)

    def variable(self, term: Expr) -> Node:
        return self.variables.setdefault(term, Node(f"x{len(self.variables) + 1}"))

    @property
    def values(self) -> dict[Node, Expr]:
        return {variable: term for term, variable in self.variables.items()}
