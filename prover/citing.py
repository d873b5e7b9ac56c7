"""Using one lemma's conclusion in another: every hypothesis of the first must be met in the second.

A lemma holds on every probability space, whatever its parameters, indices and quantities are. So it holds with others
in their place, and given all that is known at some time, from which its own clock then runs.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from sympy import Eq, Ge, Gt, Le, Lt, Ne, S, Symbol
from sympy.printing.pretty.pretty_symbology import greek_unicode

from pacproof.prover.building import real, rebuild
from pacproof.prover.history import is_fixed, known_by, no_later
from pacproof.prover.inference import Goal, Inference, Misuse, Rule
from pacproof.prover.terms import (
    Constant,
    Defined,
    Index,
    Law,
    Mean,
    Quantity,
    Term,
    free_indices,
    parts,
    substitute,
    unfold,
)

if TYPE_CHECKING:
    from pacproof.prover.lemma import Step

_SIGNS = {"positive": Gt, "nonnegative": Ge, "negative": Lt, "nonpositive": Le, "nonzero": Ne}


class Citation(Rule):
    trusts = "citing a lemma, given the past"

    conclusion: Step

    def __init__(self, conclusion: Step, values: Mapping[Term | str, Term] | None = None, given: Term = 0) -> None:
        self.conclusion, self.time = conclusion, real(given)
        self.values = {key: value if is_family(value) else real(value) for key, value in (values or {}).items()}

    @property
    def statements(self) -> list[Term]:
        """The conclusion, and then the hypotheses."""
        return [self.conclusion.statement, *(each.statement for each in self.conclusion.lemma.assumptions)]

    @property
    def instance(self) -> Instance | None:
        """None if the lemma is cited as it stands, about the same run."""
        if self.values or self.time != 0 or all(_is_general(part) for each in self.statements for part in parts(each)):
            return Instance(self, list(map(unfold, self.statements)))
        return None

    def apply(self, step: Step) -> Inference:
        cited = self.conclusion
        if cited.label is None:
            raise Misuse(f"{cited.name} is not a conclusion, so no other lemma may use it")
        statements = self.statements
        needs: list[Goal] = []
        renames: frozenset[Term] = frozenset()
        if instance := self.instance:
            for old, new in instance.indices.items():
                if old == new and old in instance.inside and _foreign(old.size, step):
                    raise Misuse(f"{cited.name} runs over {old} = 1..{old.size}: give one of your indices as {old}=")
            supposed = tuple(filter(instance.is_constant, step.supposed))
            needs += [Goal(claim, supposed, role) for claim, role in instance.conditions()]
            statements, renames = [instance.of(unfold(each)) for each in statements], frozenset(instance.values)
        else:
            supposed = tuple(kept for kept in step.supposed if is_fixed(kept) and not free_indices(kept))
        own = {assumption.statement for assumption in step.lemma.assumptions}
        for assumption, statement in zip(cited.lemma.assumptions, statements[1:], strict=True):
            if statement not in own:
                role = f"the hypothesis '{assumption.name}' of {cited.lemma.name}"
                if missing := _foreign(statement, step):
                    role += f", if you cite it without {'= and '.join(missing)}="
                needs.append(Goal(statement, supposed, role))
        return Inference(tuple(needs), (Goal(statements[0], supposed),), renames)


class Instance:
    """The cited statements at the values of a citation. Whatever is given no value stands for itself."""

    def __init__(self, citation: Citation, statements: Sequence[Term]) -> None:
        self.name, self.start = citation.conclusion.name, citation.time
        self.inside = dict.fromkeys(part for statement in statements for part in parts(statement))
        names = dict.fromkeys(name for part in self.inside for name in _names(part))
        self.values = self._resolved(citation.values, list(names))
        self.indices = {name: self.values.get(name) for name in names if isinstance(name, Index)}
        self._rename_indices()
        times = [time for part in self.inside if isinstance(part, Mean | Law) for time in part.times]
        # What is known by the horizon is as good as a number. A lemma without expectations speaks of one outcome at a
        # time; one that may look back before its time 0 would see such a number vary.
        self.horizon = self.start if all(no_later(S.Zero, time) for time in times) else S.NegativeInfinity
        self.horizon = self.horizon if times else S.Infinity

    def _resolved(self, given: Mapping[Term, Term], names: Sequence[Term]) -> dict[Term, Term]:
        values: dict[Term, Term] = {}
        for key, value in given.items():
            matches = [name for name in names if key == (_spelling(name) if isinstance(key, str) else name)]
            matches = matches or [name for name in names if _spelling(name) == greek_unicode.get(key)]
            if len(matches) != 1:
                listed = ", ".join(sorted(map(_spelling, names))) or "none"
                raise Misuse(f"{_spelling(key)} does not name one symbol of {self.name}, which has {listed}")
            if values.setdefault(name := matches[0], value) != value:
                raise Misuse(f"{_spelling(key)} is given two values in citing {self.name}: keep one")
            if isinstance(name, Index) and not isinstance(value, Index):
                raise Misuse(f"{name} is an index of {self.name}, and {value} is not: give an Index, and then use at")
            if is_family(value) and len(value.indices) != len(getattr(name, "indices", ())):
                raise Misuse(f"{_spelling(value)} cannot stand for {_spelling(name)} as it is: write out its indices")
        return values

    def _rename_indices(self) -> None:
        for old, new in self.indices.items():
            if new is not None and type(old.size) is Symbol and old.size != new.size:
                self.values.setdefault(old.size, new.size)
        for old, new in self.indices.items():
            size = substitute(old.size, self.values)
            if new is not None and new.size != size:
                raise Misuse(f"{old} runs up to {size} in {self.name}, and {new} up to {new.size}: make them agree")
            self.indices[old] = Index(old.name, size) if new is None else new
        if len(set(self.indices.values())) < len(self.indices):
            raise Misuse(f"two indices of {self.name} would become one: give each its own Index")

    def of(self, statement: Term) -> Term:
        """In one pass, so that no value is put into the new time, and no value's own expectations are moved to it."""
        if isinstance(statement, Index):
            return self.indices[statement]
        if statement in self.values:
            return self.values[statement]
        args = [self.of(arg) for arg in statement.args]
        if isinstance(statement, Quantity) and (value := self.values.get(type(statement))) is not None:
            places = dict(zip((self.indices[index] for index in statement.indices), args, strict=True))
            return real(value(*args)) if is_family(value) else substitute(value, places)
        if isinstance(statement, Mean | Law):
            first = -len(statement.times)
            args[first:] = (self.start + time for time in args[first:])
        return rebuild(statement, args)

    def is_constant(self, statement: Term) -> bool:
        """Whether it is the same at every index and on every outcome that the cited lemma looks at."""
        return known_by(statement, self.horizon) and free_indices(statement).isdisjoint(self.indices.values())

    def conditions(self) -> Iterator[tuple[Term, str]]:
        """What must be proved for the values to stand for the names, and why."""
        if not is_fixed(self.start):
            raise Misuse(f"{self.name} cannot be cited at the random time {self.start}: give a fixed one")
        self._check_not_captured(self.start, "the time")
        for old, new in self.values.items():
            if not isinstance(old, Index) and not is_family(new):
                self._check_not_captured(new, f"the value of {_spelling(old)}", getattr(old, "indices", ()))
            if isinstance(old, Symbol) and not isinstance(old, Index):
                yield from self._of_parameter(old, new)
        for old in self.inside:
            if isinstance(old, Quantity):
                yield from self._of_quantity(old, self.of(old))

    def _check_not_captured(self, value: Term, what: str, own: Sequence[Index] = ()) -> None:
        for old, new in self.indices.items():
            if new in free_indices(value) and old not in own:
                raise Misuse(f"{what} varies with {new}, over which {self.name} runs: cite it with another {old}=")

    def _of_parameter(self, old: Term, new: Term) -> Iterator[tuple[Term, str]]:
        if not known_by(new, self.horizon):
            when = "fixed" if self.horizon is S.NegativeInfinity else f"known at time {self.horizon}"
            raise Misuse(f"{old} is a parameter, but {new} is not {when}")
        yield Eq(new, new, evaluate=False), f"the value of {old} is defined"
        for quality, holds in old._assumptions_orig.items():
            if holds and quality in _SIGNS:
                yield _SIGNS[quality](new, 0, evaluate=False), f"the value of {old} is {quality}"
            elif quality not in ("real", "commutative") and getattr(unfold(new), f"is_{quality}") != holds:
                raise Misuse(f"{old} is declared {quality}={holds}, which {new} is not known to be")

    def _of_quantity(self, old: Term, new: Term) -> Iterator[tuple[Term, str]]:
        """For each entry that the statements mention. The others may be taken for 0."""
        if self.horizon is not S.Infinity and old.known is not S.Infinity:
            time = self.start + self.of(unfold(old.known_at))
            if not (is_fixed(time) and known_by(new, time)):
                raise Misuse(
                    f"{self.name} needs {old} to be known at time {time}, and {new} may not be: "
                    "declare its quantities with known=, or cite it with a later given="
                )
        if old.is_integer and not unfold(new).is_integer:
            raise Misuse(f"{old} is declared integer=True, which {new} is not known to be")
        if not isinstance(new, Quantity):
            yield Eq(new, new, evaluate=False), f"the value of {old} is defined"


def is_family(value: object) -> bool:
    """Whether it is a quantity or an abbreviation that still needs its indices."""
    return isinstance(value, type) and issubclass(value, Quantity | Defined)


def _names(part: Term) -> Iterator[Term]:
    """What may be given a value in this part, or in its declaration."""
    declared: tuple[Term, ...] = ()
    if isinstance(part, Quantity):
        yield type(part) if part.indices else part
        declared = (*part.indices, part.known)
    elif isinstance(part, Symbol) and not isinstance(part, Constant):
        yield part
        declared = (part.size,) if isinstance(part, Index) else ()
    yield from (name for each in declared for inner in parts(each) for name in _names(inner))


@cache
def _names_in(statement: Term) -> frozenset[Term]:
    """The parameters and quantities that it mentions."""
    inside = (part for part in parts(statement) if isinstance(part, Symbol | Quantity) and not isinstance(part, Index))
    return frozenset(part.func if part.args else part for part in inside if not isinstance(part, Constant))


def _foreign(statement: Term, step: Step) -> list[str]:
    """Names that only the cited lemma has, though they may look like the citing one's. They were given no value."""
    known = (step.statement, *(each.statement for each in step.lemma.assumptions))
    return sorted(map(_spelling, _names_in(statement).difference(*map(_names_in, known))))


def _spelling(name: Term) -> str:
    return name.__name__ if isinstance(name, type) else str(name)


def _is_general(part: Term) -> bool:
    """Whether a part of a statement makes sense on any probability space, with no rounds and no clock."""
    if isinstance(part, Mean | Law):
        return all(time == 0 for time in part.times)
    if isinstance(part, Quantity):
        return not part.indices and not part.known_at.is_finite and not part.known_at.free_symbols
    return not isinstance(part, Index)
