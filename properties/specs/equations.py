"""Which of a theorem's equations give the value of something."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from sympy import Add, Eq, Gt, Lt, Mul, Not
from sympy.core.relational import Relational

from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.specs.timeline import Atom, atom_of, is_general
from pacproof.prover.building import Real, Term
from pacproof.prover.terms import Binder, ForAll, Index, Quantity, free_indices, parts, substitute


@dataclass
class Definition:
    target: Term  # a parameter, or a quantity at its own indices
    pieces: list[tuple[tuple[Term, ...], Term]]  # the first whose premises hold gives the value
    names: list[str] = field(default_factory=list)  # of the hypotheses that say so
    cycle: tuple[Atom, ...] = ()  # those that are worked out together with it, if it feeds back on itself

    @property
    def terms(self) -> list[Term]:
        return [each for premises, value in self.pieces for each in (*premises, value)]

    @property
    def relations(self) -> list[Term]:
        return [part for each in self.terms for part in parts(each) if isinstance(part, Relational)]

    def step(self, time: Index) -> tuple[type | None, Term]:
        """Add or Mul, with what each round adds or multiplies by, if the recurrence is as simple as that."""
        (premises, value), *others = self.pieces
        return (None, value) if premises or others else _step(self.target, value, time)


@lru_cache(maxsize=4096)
def _step(target: Term, value: Term, time: Index) -> tuple[type | None, Term]:
    before = substitute(target, {time: time - 1})
    if isinstance(value, Add | Mul) and before in value.args and before != target:
        return type(value), value.func(*(argument for argument in value.args if argument != before))
    return None, value


class Greatest(Binder, Real):
    """The greatest value of the body over an index."""

    sign = "max "


def witnesses(existence: Conjunct) -> Iterator[Definition]:
    """A value for what some entry must reach, as in IsMax and IsMin: the most extreme entry."""
    claim = existence.claim
    if isinstance(claim, Not) and isinstance(every := claim.args[0], ForAll) and not existence.premises:
        for relation in (every.body, every.body.reversed) if isinstance(every.body, Lt | Gt) else ():
            target, sign = relation.rhs, 1 if isinstance(relation, Lt) else -1
            if is_general(target) and every.index not in free_indices(target) and not _at_once(target, relation.lhs):
                yield _at_own_indices(target, (), sign * Greatest(sign * relation.lhs, every.index, every.upto))


def solutions(equation: Conjunct, *, rearranged: bool) -> Iterator[Definition]:
    """For what stands alone on a side or, if `rearranged`, as a term or factor of one."""
    if isinstance(equation.claim, Eq) and not equation.alternatives:
        left, right = equation.claim.args
        for side, other in ((left, right), (right, left)):
            for target, value in isolated(side, other) if rearranged else [(side, other)]:
                rest = (value, *equation.premises)
                is_whole = is_general(target) and equation.free <= free_indices(target)
                if is_whole and not any(_at_once(target, each) for each in rest):
                    yield _at_own_indices(target, equation.premises, value)


def isolated(side: Term, other: Term, *, roots: bool = False) -> Iterator[tuple[Term, Term]]:
    """Each term or factor of one side, with its value where the sides are equal. With `roots`, one such value."""
    yield side, other
    for argument in side.args if isinstance(side, Add | Mul) else ():
        rest = side.func(*(each for each in side.args if each is not argument))
        yield from isolated(argument, other - rest if side.is_Add else other / rest, roots=roots)
    if side.is_Pow and side.exp.is_Rational and roots:
        yield from isolated(side.base, other ** (1 / side.exp), roots=roots)


def _at_once(target: Term, statement: Term) -> bool:
    """Whether the statement needs the target in the same round."""
    return any(atom_of(part) == atom_of(target) and part.args[:1] == target.args[:1] for part in parts(statement))


def _at_own_indices(target: Term, premises: tuple[Term, ...], value: Term) -> Definition:
    own = dict(zip(target.args, target.indices, strict=True)) if isinstance(target, Quantity) else {}
    swap = own | {new: old for old, new in own.items() if new not in own}

    def renamed(statement: Term) -> Term:
        return statement.xreplace(swap) if any(old != new for old, new in own.items()) else statement

    return Definition(renamed(target), [(tuple(map(renamed, premises)), renamed(value))])


def reachable(start: list[Atom], needs: Callable[[Atom], list[Atom]]) -> list[Atom]:
    """Those at the start and all that they need, each after what it needs but for cycles."""
    entered: set[Atom] = set()
    found: list[Atom] = []

    def visit(atom: Atom) -> None:
        if atom not in entered:
            entered.add(atom)
            for each in needs(atom):
                visit(each)
            found.append(atom)

    for atom in start:
        visit(atom)
    return found


def present_needs(definitions: Mapping[Atom, Definition], time: Index) -> Callable[[Atom], list[Atom]]:
    """What each definition takes from its own round."""

    def needs(atom: Atom) -> list[Atom]:
        inside = (part for each in definitions[atom].terms for part in parts(each)) if atom in definitions else ()
        return [atom_of(part) for part in inside if atom_of(part) in definitions and part.args[:1] != (time - 1,)]

    return needs
