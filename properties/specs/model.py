"""All that a run needs to know of a spec. It holds no code of the user's, and is what a child process is sent."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal

from sympy import Eq, Mul, Symbol

from pacproof.properties.audit.evidence import Clause
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.specs.domains import Domain
from pacproof.properties.specs.equations import Definition, reachable
from pacproof.properties.specs.laws import ChanceClaim, WorldLaw
from pacproof.properties.specs.timeline import Atom, Kind, atom_of, atoms_in
from pacproof.prover.building import Term
from pacproof.prover.terms import Index, Total, free_indices, parts

ROUNDS = Clause("rounds", "makes each call once in each round", ("rounds",))
NUMBER_RANGE = Clause("number-range", "sends finite numbers", ("",))


@dataclass(frozen=True)
class Channel:
    """One value that passes between the code and the world."""

    name: str
    term: Term
    axes: tuple[Index, ...]  # of the array that passes
    among: Index | None = None  # if it passes as a position
    shares: bool = False
    optional: bool = False

    @property
    def atom(self) -> Atom:
        return atom_of(self.term)

    @cached_property
    def one_hot(self) -> bool:
        return self.among in self.term.free_symbols


@dataclass(frozen=True)
class Exchange:
    name: str
    sends: tuple[Channel, ...]
    gets: tuple[Channel, ...]


@dataclass(frozen=True, eq=False)
class Demand:
    """One relation of a hypothesis or a conclusion."""

    name: str
    text: str
    conjunct: Conjunct
    each_round: bool
    running: Conjunct  # as it would stand if the run ended in round t
    is_conclusion: bool = False


# What a hypothesis on the inputs is about: each is built to meet it, but for the last, which may need a search.
Scope = Literal["parameters", "start", "move", "run"]


@dataclass
class Model:
    name: str
    time: Index  # of size 1, if there are no rounds
    tolerance: float
    constants: dict[Term, Fraction]
    indices: list[Index] = field(default_factory=list)

    task: list[Channel] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    returns: tuple[Channel, ...] = ()
    has_rounds: bool = False
    length: tuple[Kind, Index] | None = None  # what is sent to say how far an index runs in each round
    guarantee_only: bool = False
    is_interactive: bool = False  # whether the world has a stated duty that depends on the state of the run

    parameters: list[Symbol] = field(default_factory=list)  # that the world chooses, once
    fixed: list[Kind] = field(default_factory=list)  # the same for quantities
    moves: list[Kind] = field(default_factory=list)  # that it chooses in each round
    limits: list[tuple[Scope, Demand]] = field(default_factory=list)
    laws: dict[Kind, WorldLaw] = field(default_factory=dict)
    domains: dict[Atom, Domain] = field(default_factory=dict)
    # How many rounds old a value of the code's must be before the world may react to it; None if it never may.
    delays: dict[Kind, int | None] = field(default_factory=dict)

    definitions: dict[Atom, Definition] = field(default_factory=dict)
    fills: dict[Kind, Definition] = field(default_factory=dict)  # for the round that the code has not yet shown
    pins: dict[tuple[Kind, Term], Kind] = field(default_factory=dict)
    needs_whole_run: bool = False
    replies_need_state: bool = False  # whether a reply or a draw cannot be prepared ahead of its round

    demands: list[Demand] = field(default_factory=list)
    claims: list[ChanceClaim] = field(default_factory=list)

    @cached_property
    def sent(self) -> list[Channel]:
        return [channel for exchange in self.exchanges for channel in exchange.sends]

    @cached_property
    def gets(self) -> list[Channel]:
        return [channel for exchange in self.exchanges for channel in exchange.gets]

    @cached_property
    def lagging(self) -> set[Kind]:
        """What the code sends in round t as it stood after round t − 1."""
        return {channel.atom for channel in self.sent if channel.term.args[:1] == (self.time - 1,)}

    @cached_property
    def chooses_rounds(self) -> bool:
        """Whether the number of rounds is the code's to choose."""
        size = self.time.size
        return isinstance(size, Symbol) and size not in (*self.parameters, *self.definitions, *self.constants)

    @cached_property
    def judged_late(self) -> bool:
        """Whether only the end of a run shows that its inputs met the hypotheses."""
        return any(scope == "run" and not limit.each_round for scope, limit in self.limits)

    @cached_property
    def conclusions(self) -> frozenset[str]:
        demanded = (each.name for each in self.demands if each.is_conclusion)
        return frozenset((*demanded, *(each.name for each in self.claims if each.is_conclusion)))

    @cached_property
    def arrays(self) -> list[tuple[Index, ...]]:
        """The axes, but for the round, of each array that a run is judged with."""
        terms = [each for definition in self.definitions.values() for each in (definition.target, *definition.terms)]
        terms += [kind(*kind.indices) for kind in (*self.fixed, *self.moves)]
        terms += [each for claim in self.claims for each in claim.terms] + [c.term for c in (*self.sent, *self.returns)]
        free = [each.conjunct.free for each in (*self.demands, *(limit for _, limit in self.limits))]
        terms += [each.conjunct.claim for each in self.demands] + [limit.conjunct.claim for _, limit in self.limits]
        free += [free_indices(part) for term in terms for part in parts(term)]
        return list({tuple(sorted(each - {self.time}, key=str)) for each in free})

    @cached_property
    def decisive(self) -> set[Atom]:
        """What later rounds build on, so that after a close comparison in it nothing more can be judged."""
        whole = self.needs_whole_run or not self.has_rounds
        own = [each for each in self.demands if each.each_round or not (whole or each.is_conclusion)]
        terms = [term for each in (*own, *self.limits_on("run")) for term in each.conjunct.terms]
        terms += [term for claim in self.claims if not claim.is_conclusion for term in claim.terms]
        bases = {pin: kind for (kind, _), pin in self.pins.items()}

        def needs(atom: Atom) -> list[Atom]:
            if atom in self.definitions:
                return atoms_in(*self.definitions[atom].terms)
            return [bases[atom]] if atom in bases else []

        return {*reachable(atoms_in(*terms), needs), *(atom for atom, each in self.definitions.items() if each.cycle)}

    @cached_property
    def free_choices(self) -> set[Atom]:
        """What the code sends and no equation fixes, so that it is no rounded form of some other number."""
        equations = (each.conjunct.claim for each in self.demands if isinstance(each.conjunct.claim, Eq))
        return {channel.atom for channel in (*self.sent, *self.returns)} - set(atoms_in(*equations))

    @cached_property
    def is_cyclic(self) -> bool:
        return any(definition.cycle for definition in self.definitions.values())

    @cached_property
    def formulas(self) -> dict[Kind, Term]:
        """For what is defined with no recurrence, and for sums over rounds: a term with the same range."""
        found = {}
        for kind, own in self.definitions.items():
            operation, step = own.step(self.time)
            start = self.definitions.get(self.pins.get((kind, 0)))
            if not (own.cycle or own.pieces[0][0] or operation is Mul or (operation and not start)):
                found[kind] = start.pieces[0][1] + Total(step, self.time, self.time) if operation and start else step
        for (kind, round_), pin in self.pins.items():
            if kind in found and round_ != 0:
                found[pin] = found[kind].replace(
                    lambda part: isinstance(part, Total) and part.upto == self.time,
                    lambda part, at=round_: Total(part.body, part.index, at),
                )
        return found

    @cached_property
    def axis(self) -> dict[Index, int]:
        return {index: place for place, index in enumerate(self.indices)}

    @cached_property
    def steady(self) -> dict[tuple[Atom, ...], set[Term]]:
        """For each cycle, the parts of its equations that do not depend on it."""

        def needs(atom: Atom) -> list[Atom]:
            return atoms_in(*self.definitions[atom].terms) if atom in self.definitions else []

        return {
            cycle: {
                part
                for kind in cycle
                for term in self.definitions[kind].terms
                for part in parts(term)
                if set(cycle).isdisjoint(reachable(atoms_in(part), needs))
            }
            for cycle in {own.cycle for own in self.definitions.values()}
        }

    def limits_on(self, *scopes: Scope) -> list[Demand]:
        return [limit for scope, limit in self.limits if scope in scopes]

    def is_bounded(self, kind: Kind) -> bool:
        """By a range of its own or, it may be, by a hypothesis on a sum."""
        own = self.domains.get(kind, Domain())
        sums = (part for _, limit in self.limits for part in limit.conjunct.parts if isinstance(part, Total))
        return bool(own.values or (own.lows and own.highs)) or any(part.has(kind) for part in sums)

    def is_timed(self, atom: Atom) -> bool:
        return isinstance(atom, type) and getattr(atom, "indices", ())[:1] == (self.time,)

    def axes(self, kind: Kind) -> tuple[Index, ...]:
        return tuple(index for index in kind.indices if index != self.time)
