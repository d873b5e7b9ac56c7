"""Where each value comes from: the code shows it, an equation defines it, or the world chooses it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sympy import S, Symbol

from pacproof.errors import InputError
from pacproof.properties.specs.equations import Definition, present_needs, reachable, solutions, witnesses
from pacproof.properties.specs.model import Model
from pacproof.properties.specs.statements import Part
from pacproof.properties.specs.timeline import Atom, Timeline, atom_name, atom_of, atoms_in
from pacproof.prover.assumption import Duty
from pacproof.prover.building import Term
from pacproof.prover.terms import Quantity, parts, substitute


class Ownership:
    """Fills in a model's definitions, parameters, fixed quantities and moves. What has no source is `unknown`."""

    def __init__(self, model: Model, timeline: Timeline, parts_: Sequence[Part], hidden: Iterable[Term]) -> None:
        self.model, self.timeline, self.time, self.parts = model, timeline, model.time, parts_
        self.shown = [channel.atom for channel in (*model.sent, *model.returns)]
        self.task = atoms_in(*(channel.term for channel in model.task))
        if both := [atom for atom in self.task if atom in self.shown]:
            raise InputError(f"{atom_name(both[0])} is both given to the code and sent by it: keep one")
        told = atoms_in(*(channel.term for channel in (*model.task, *model.gets)))
        self.given = [atom for atom in told if atom not in self.shown]
        self.hidden = atoms_in(*map(timeline.normal, hidden))
        self.shown += [model.length[1].size] if model.length else []
        self.unknown: list[Atom] = []
        self._define()
        self._find_cycles()
        self._find_owners()

    def needs(self, atom: Atom) -> list[Atom]:
        if atom in self.model.definitions:
            return self._with_starts(self.model.definitions[atom].terms)
        base, round_ = self.pinned(atom)
        return [base] if base and (round_ != 0 or base in self.model.lagging) else []

    def behind(self, terms: Iterable[Term]) -> list[Atom]:
        """All that their values depend on."""
        return reachable(self._with_starts(terms), self.needs)

    def sources(self, part: Part) -> list[Atom]:
        return reachable([*part.atoms, *self._with_starts(part.normal.terms if part.normal else ())], self.needs)

    def is_codes(self, part: Part) -> bool:
        if part.role.duty is not Duty.UNSTATED:
            return part.role.duty is Duty.CODE
        return any(atom in self.shown for atom in self.sources(part))

    def pinned(self, atom: Atom) -> tuple[Atom, Term]:
        """The quantity and the round that it stands for, if it is one at a fixed round."""
        return next((key for key, pin in self.timeline.pins.items() if pin is atom), (None, 0))

    def _with_starts(self, terms: Iterable[Term]) -> list[Atom]:
        terms = list(terms)
        earlier = (type(part) for each in terms for part in parts(each) if part.args[:1] == (self.time - 1,))
        return [*atoms_in(*terms), *(self.timeline.start_of(kind) for kind in earlier if self.model.is_timed(kind))]

    def _define(self) -> None:
        """Equations as they are written come first, so that none is rearranged for what another plainly defines."""
        definitions, time = self.model.definitions, self.time
        for added, kind in self.timeline.sums.items():
            target, start = kind(*kind.indices), self.timeline.start_of(kind)
            definitions[kind] = Definition(target, [((), substitute(target, {time: time - 1}) + added)])
            definitions[start] = Definition(start(*start.indices), [((), S.Zero)])
        hypotheses = [(part, part.normal) for part in self.parts if part.normal and not part.role.is_conclusion]
        for rearranged in (False, True):
            for part, normal in hypotheses:
                found = solutions(normal, rearranged=rearranged)
                part.spent = part.spent or any(self._adopt(part, each, rearranged) for each in found)
        for part, normal in hypotheses:
            if not (part.spent or self.is_codes(part)):
                part.spent = any(self._adopt(part, each, False) for each in witnesses(normal))

    def _adopt(self, part: Part, found: Definition, rearranged: bool) -> bool:
        model, atom = self.model, atom_of(found.target)
        if atom in model.lagging:
            model.fills.setdefault(atom, Definition(found.target, [])).pieces += found.pieces
        needs = present_needs({**model.definitions, atom: found}, self.time)
        if not self._may_define(part, found, rearranged) or atom in reachable(needs(atom), needs):
            return False
        own = model.definitions.setdefault(atom, Definition(found.target, []))
        own.pieces += found.pieces
        own.names.append(part.name)
        part.role.defines.append(atom)
        return True

    def _may_define(self, part: Part, found: Definition, rearranged: bool) -> bool:
        model, atom, (premises, formula) = self.model, atom_of(found.target), found.pieces[0]
        base, round_ = self.pinned(atom)
        if atom in self.shown or round_ != 0 or base in model.lagging:
            return False
        if atom in model.definitions and not (premises and model.definitions[atom].pieces[0][0]):
            return False
        if atom in (*self.given, *self.hidden):  # a reply may follow from what was sent, as in Eq(reply, ...)
            is_first = part.normal and atom_of(part.normal.claim.args[0]) == atom
            is_reply = is_first and part.role.duty is not Duty.CODE and atom not in self.task
            return not (premises or rearranged) and bool(is_reply or not self.is_codes(part))
        if not rearranged:
            return True
        if isinstance(atom, Symbol) or (self.time in part.stated.free) != model.is_timed(atom):
            return False
        # Where a divisor is 0, the equation would hold the code to nothing.
        divides = any(each.is_Pow and each.exp.is_negative and each.base.has(Quantity) for each in parts(formula))
        return not (divides and set(part.atoms) & set(self.shown))

    def _find_cycles(self) -> None:
        definitions = self.model.definitions

        def feeds(atom: Atom) -> list[Atom]:
            operation, step = definitions[atom].step(self.time)
            terms = [step] if operation else definitions[atom].terms
            return [each for each in atoms_in(*terms) if each in definitions]

        for atom, own in definitions.items():
            members = [each for each in reachable(feeds(atom), feeds) if atom in reachable(feeds(each), feeds)]
            in_order = reachable(members, present_needs(definitions, self.time))
            own.cycle = tuple(each for each in in_order if each in members)

    def _find_owners(self) -> None:
        """What nobody shows is the world's only where the world's choice of it cannot be held against the code."""
        model, rounds = self.model, self.time.size
        sizes = atoms_in(*(index.size for index in model.indices))
        if rounds in sizes and rounds not in (*self.given, *self.hidden, *model.definitions):
            self.shown.append(rounds)
        hypotheses = [part for part in self.parts if not part.role.is_conclusion and not part.spent]
        binds_code = {atom for part in hypotheses if self.is_codes(part) for atom in self.sources(part)}
        inputs = reachable([*self.given, *self.hidden, *sizes], self.needs)
        tied = set(inputs)
        for part in (part for part in hypotheses if not self.is_codes(part)):
            if part.role.duty is Duty.WORLD or any(isinstance(atom, type) and atom in inputs for atom in part.atoms):
                tied.update(atom for atom in self.sources(part) if not model.is_timed(atom))
        for atom in dict.fromkeys([*inputs, *(atom for part in self.parts for atom in self.sources(part))]):
            if atom in self.shown or atom in model.definitions or self.needs(atom):
                continue
            base, _ = self.pinned(atom)
            if not (base in model.moves if base else atom in tied or not (atom in binds_code or model.is_timed(atom))):
                self.unknown.append(atom)
            elif model.is_timed(atom):
                model.moves.append(atom)
            else:
                (model.fixed if isinstance(atom, type) else model.parameters).append(atom)
