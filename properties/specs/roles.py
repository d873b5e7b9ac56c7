"""Give each name of a theorem its owner, and each hypothesis its role: it selects inputs, defines, or is checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product

from sympy import Eq, Ge, Gt, Le, Lt, Ne, S, Symbol

from pacproof.errors import InputError
from pacproof.properties.conjuncts import Conjunct, conjuncts_of
from pacproof.properties.specs.domains import Domain, choices, domains_of
from pacproof.properties.specs.equations import Definition, present_needs, reachable, solutions, witnesses
from pacproof.properties.specs.interface import Interface
from pacproof.properties.specs.laws import (
    Untestable,
    chance_claim,
    is_about_chance,
    is_joint,
    is_met_by_independence,
    world_law,
)
from pacproof.properties.specs.model import Demand, Model, Scope
from pacproof.properties.specs.timeline import Atom, Timeline, atom_name, atom_of, atoms_in, is_integer
from pacproof.prover.assumption import Assumption, Duty
from pacproof.prover.building import Term
from pacproof.prover.functions import floor
from pacproof.prover.history import no_later
from pacproof.prover.printing import show
from pacproof.prover.specification import Spec, term_of
from pacproof.prover.terms import Index, Quantity, free_indices, parts, substitute

_SIGNS = {"positive": Gt, "negative": Lt, "nonnegative": Ge, "nonpositive": Le, "nonzero": Ne}


@dataclass
class Role:
    """Of one hypothesis or conclusion. Its parts may differ, so several of these may be set."""

    statement: Term
    hypothesis: str = ""  # its name in the proof
    duty: Duty = Duty.UNSTATED
    checked: bool = False
    excused: bool = False  # only the guarantee is demanded
    defines: list[Atom] = field(default_factory=list)
    through: list[str] = field(default_factory=list)  # the clauses that rest on what it defines
    undecided: str = ""
    is_conclusion: bool = False

    @property
    def doubt(self) -> str:
        """Why it cannot be judged in full."""
        if (
            self.duty is Duty.CODE
            and self.defines
            and not (self.through or self.undecided or self.checked or self.excused)
        ):
            return "nothing that the code sends or returns is checked against it: let the code show what it defines"
        return self.undecided

    @property
    def is_clause(self) -> bool:
        return self.checked or bool(self.doubt)


@dataclass
class _Part:
    name: str
    role: Role
    stated: Conjunct
    normal: Conjunct | None  # None if it is about chance
    atoms: list[Atom]
    text: str = ""  # what a report calls it, if not its formula
    spent: bool = False  # on a definition


def analysed(spec: Spec, constants: Mapping[Term, Fraction], tolerance: float) -> tuple[Model, dict[str, Role]]:
    analysis = _Analysis(spec, constants, tolerance)
    return analysis.model, analysis.roles


class _Analysis:
    def __init__(self, spec: Spec, constants: Mapping[Term, Fraction], tolerance: float) -> None:
        self.spec = spec
        self.time = time = next((call.each for call in spec.calls if call.each), Index("round", 1))
        items = [*spec.task.values(), *spec.returns, *spec.hidden]
        items += [item for call in spec.calls for item in (*call.sends, *call.optional, *call.gets)]
        stated = [*spec.lemma.stated, *spec.only, *(each.statement for each in spec.demands), *map(term_of, items)]
        self.timeline = Timeline(time, stated)
        self.model = model = Model(spec.name, time, tolerance, dict(constants), guarantee_only=spec.guarantee_only)
        inside = [
            each for statement in stated for part in parts(statement) for each in (part, *getattr(part, "indices", ()))
        ]
        among = [item.among for item in items if hasattr(item, "among")]
        model.indices = list(dict.fromkeys([time, *(each for each in (*inside, *among) if isinstance(each, Index))]))
        self.roles: dict[str, Role] = {}
        self.parts: list[_Part] = []
        interface = Interface(spec, model, self.timeline)
        self._gather(interface, [*stated, *(index.size for index in model.indices)])
        self._define()
        self._name_after_hypotheses(interface)
        self._find_owners()
        for part in sorted(self.parts, key=lambda part: bool(part.normal is None and is_joint(part.stated))):
            try:
                self._assign(part)
            except Untestable as reason:
                part.role.undecided = str(reason)
        self._finish()

    def _gather(self, interface: Interface, stated: list[Term]) -> None:
        spec, model = self.spec, self.model
        self.shown = [channel.atom for channel in (*model.sent, *model.returns)]
        gets = [channel for exchange in model.exchanges for channel in exchange.gets]
        self.given = [each for each in atoms_in(*(c.term for c in (*model.task, *gets))) if each not in self.shown]
        self.task = atoms_in(*(channel.term for channel in model.task))
        if both := [each for each in self.task if each in self.shown]:
            raise InputError(f"{atom_name(both[0])} is both given to the code and sent by it: keep one")
        self.shown += [model.length[1].size] if model.length else []
        only = (Assumption(show(own), own, duty="user") for own in spec.only)
        for each in (*spec.lemma.assumptions, *only, *(replace(own, duty="code") for own in spec.demands)):
            if each.statement is not S.true:
                name = show(each.statement) if each.name == str(each.statement) else each.name
                self._add(name, Role(each.statement, each.name, each.whose), conjuncts_of(each.statement))
        for symbol in (atom for atom in atoms_in(*stated) if isinstance(atom, Symbol)):
            for relation in [kind for sign, kind in _SIGNS.items() if symbol.assumptions0.get(sign)][:1]:
                declared = relation(symbol, 0, evaluate=False)
                self._add(show(declared), Role(declared), [Conjunct((), declared)])
        for channel in (
            each for each in (*model.sent, *model.returns) if isinstance(each.term, Quantity) and not each.among
        ):
            if channel.term.is_integer:
                whole = Eq(channel.term, floor(channel.term), evaluate=False)
                self._add(f"{channel.name} is whole", Role(whole, duty=Duty.CODE), [Conjunct((), whole)])
        for name, equation, _ in interface.equations:
            self._add(name, Role(equation.claim, duty=Duty.CODE), [equation])
            is_returned = any(equation.claim.lhs == channel.term for channel in model.returns)
            self.parts[-1].text = f"the {name} that the code {'returns' if is_returned else 'sends'}"
        for step in spec.conclusions:
            name = step.label or "guarantee"
            name = f"conclusion {name}" if name in self.roles else name
            self._add(name, Role(step.statement, is_conclusion=True), conjuncts_of(step.statement))

    def _add(self, name: str, role: Role, conjuncts: Iterable[Conjunct]) -> None:
        own = self.roles.setdefault(name, role)
        if own is not role:
            own.statement &= role.statement
        for each in conjuncts:
            normal = None if is_about_chance(each) else self.timeline.conjunct(each)
            terms = (*normal.premises, normal.claim) if normal else self._random_terms(each)
            self.parts.append(_Part(name, own, each, normal, atoms_in(*terms)))

    def _random_terms(self, conjunct: Conjunct) -> Iterable[Term]:
        try:
            return chance_claim("", conjunct, self.timeline).terms
        except Untestable:
            return [self.timeline.normal(part) for part in conjunct.parts if isinstance(part, Quantity | Symbol)]

    def _define(self) -> None:
        model, time = self.model, self.time
        for added, kind in self.timeline.sums.items():
            target, start = kind(*kind.indices), self.timeline.start_of(kind)
            model.definitions[kind] = Definition(target, [((), substitute(target, {time: time - 1}) + added)])
            model.definitions[start] = Definition(start(*start.indices), [((), S.Zero)])
        for rearranged in (False, True):
            for part in self.parts:
                if part.normal and not part.spent and not part.role.is_conclusion:
                    part.spent = any(
                        self._adopt(part, each, rearranged) for each in solutions(part.normal, rearranged=rearranged)
                    )

        for part in self.parts:
            if part.normal and not (part.spent or part.role.is_conclusion or self._is_codes(part)):
                part.spent = any(self._adopt(part, each, False) for each in witnesses(part.normal))

    def _name_after_hypotheses(self, interface: Interface) -> None:
        """That the code sends what one hypothesis defines is a clause with that hypothesis's name."""
        for name, _, term in interface.equations:
            own = self.model.definitions.get(atom_of(term))
            if own and len(own.names) == 1 and own.names[0] != show(self.roles[own.names[0]].statement):
                part = next(part for part in self.parts if part.name == name)
                if self.roles.pop(name).statement == part.stated.claim:
                    part.name, part.role = own.names[0], self.roles[own.names[0]]
                else:
                    self.roles[name] = part.role

    def _adopt(self, part: _Part, found: Definition, rearranged: bool) -> bool:
        model, atom, premised = self.model, atom_of(found.target), bool(found.pieces[0][0])
        base, round_ = self._pinned().get(atom, (None, 0))
        if atom in model.lagging:
            model.fills.setdefault(atom, Definition(found.target, [])).pieces += found.pieces
        is_sent = atom in self.shown or round_ != 0 or base in model.lagging
        is_open = atom not in model.definitions or (premised and bool(model.definitions[atom].pieces[0][0]))
        if is_sent or not is_open:
            return False
        if atom in self.given or atom in self._hidden():  # a reply may follow from what was sent, as in Eq(reply, ...)
            replies = part.normal and atom_of(part.normal.claim.args[0]) == atom and part.role.duty is not Duty.CODE
            if premised or rearranged or (self._is_codes(part) and not (replies and atom not in self.task)):
                return False
        if rearranged and (isinstance(atom, Symbol) or (self.time in part.stated.free) != model.is_timed(atom)):
            return False
        if rearranged and set(part.atoms) & set(self.shown) and _divides(found.pieces[0][1]):
            return False  # where the divisor is 0, the equation would hold the code to nothing
        trial = {**model.definitions, atom: found}
        needs = present_needs(trial, self.time)
        if atom in reachable(needs(atom), needs):
            return False
        own = model.definitions.setdefault(atom, Definition(found.target, []))
        own.pieces += found.pieces
        own.names.append(part.name)
        part.role.defines.append(atom)
        return True

    def _pinned(self) -> dict[Atom, tuple[Atom, Term]]:
        return {pin: key for key, pin in self.timeline.pins.items()}

    def _hidden(self) -> list[Atom]:
        return atoms_in(*(self.timeline.normal(term_of(item)) for item in self.spec.hidden))

    def _needs(self, atom: Atom) -> list[Atom]:
        if atom in self.model.definitions:
            return self._with_starts(self.model.definitions[atom].terms)
        base, round_ = self._pinned().get(atom, (None, None))
        return [base] if base and (round_ != 0 or base in self.model.lagging) else []

    def _with_starts(self, terms: Iterable[Term]) -> list[Atom]:
        terms = list(terms)
        earlier = (type(part) for each in terms for part in parts(each) if part.args[:1] == (self.time - 1,))
        return [*atoms_in(*terms), *(self.timeline.start_of(kind) for kind in earlier if self.model.is_timed(kind))]

    def _sources(self, part: _Part) -> list[Atom]:
        """All that its truth depends on."""
        terms = (*part.normal.premises, part.normal.claim) if part.normal else ()
        return reachable([*part.atoms, *self._with_starts(terms)], self._needs)

    def _is_codes(self, part: _Part) -> bool:
        if part.role.duty is not Duty.UNSTATED:
            return part.role.duty is Duty.CODE
        return any(atom in self.shown for atom in self._sources(part))

    def _find_owners(self) -> None:
        """What nobody shows is the world's only where the world's choice of it cannot be held against the code."""
        model, size = self.model, self.time.size
        sizes = atoms_in(*(index.size for index in model.indices))
        if (
            isinstance(size, Symbol)
            and size in sizes
            and size not in (*self.given, *self._hidden(), *model.definitions)
        ):
            self.shown.append(size)
        hypotheses = [part for part in self.parts if not part.role.is_conclusion and not part.spent]
        codes = {atom for part in hypotheses if self._is_codes(part) for atom in self._sources(part)}
        inputs = reachable([*self.given, *self._hidden(), *sizes], self._needs)
        tied = set(inputs)
        for part in (part for part in hypotheses if not self._is_codes(part)):
            if part.role.duty is Duty.WORLD or any(isinstance(atom, type) and atom in inputs for atom in part.atoms):
                tied.update(atom for atom in self._sources(part) if not model.is_timed(atom))
        self.unknown = []
        every = [*inputs, *(atom for part in self.parts for atom in self._sources(part))]
        for atom in dict.fromkeys(every):
            base, _ = self._pinned().get(atom, (None, None))
            if atom in self.shown or self._needs(atom) or atom in model.definitions:
                continue
            if (base in model.moves) if base else (atom in tied or not (atom in codes or model.is_timed(atom))):
                (
                    model.moves if model.is_timed(atom) else model.fixed if isinstance(atom, type) else model.parameters
                ).append(atom)
            else:
                self.unknown.append(atom)

    def _assign(self, part: _Part) -> None:
        model, role, sources = self.model, part.role, self._sources(part)
        if (
            model.guarantee_only
            and not role.is_conclusion
            and (self._is_codes(part) or set(sources) & set(self.unknown))
        ):
            role.excused = True
            return
        if unknown := [atom_name(atom) for atom in sources if atom in self.unknown]:
            raise Untestable(
                f"nothing gives the value of {', '.join(unknown)}: let the code send or return it, "
                "give an equation for it, or list it in `hidden` if it is the world's choice"
            )
        if part.spent:
            return
        if not (role.is_conclusion or self._is_codes(part)):
            if part.normal:
                model.limits.append((scope := self._scope(part.normal, sources), self._demand(part, part.normal)))
                model.is_interactive |= scope == "run" and role.duty is Duty.WORLD
            else:
                self._add_law(part)
        elif not (role.is_conclusion or any(atom in self.shown for atom in sources)):
            raise Untestable("it is the code's duty, but is about nothing that the code sends or returns")
        else:
            if part.normal:
                model.demands.append(self._demand(part, part.normal))
            else:
                claim = chance_claim(part.name, part.stated, self.timeline)
                model.claims.append(replace(claim, is_conclusion=role.is_conclusion))
            role.checked = True
            for name in (
                name for atom in sources if atom in model.definitions for name in model.definitions[atom].names
            ):
                self.roles[name].through += [part.name] * (not role.is_conclusion and part.name != name)

    def _demand(self, part: _Part, normal: Conjunct) -> Demand:
        running = self.timeline.conjunct(part.stated, running=True)
        text = part.text or show(part.stated.claim)
        return Demand(part.name, text, normal, self.time in normal.free, running, part.role.is_conclusion)

    def _add_law(self, part: _Part) -> None:
        if any(is_met_by_independence(part.stated, own, self.timeline) for own in self.model.laws.values()):
            return
        model, law = self.model, world_law(part.stated, self.timeline)
        kind = type(law.target)
        own = model.laws.setdefault(kind, law) if kind in (*model.moves, *model.fixed) else None
        if (
            own is None
            or law.target != own.target
            or (
                own is not law
                and (len({law.mean, own.mean} - {None}) > 1 or own.trials or law.trials or own.chance or law.chance)
            )
        ):
            raise Untestable(f"inputs cannot be built to meet it together with what else is said of {atom_name(kind)}")
        own.mean = law.mean if own.mean is None else own.mean
        own.variance = law.variance if own.variance is None else own.variance

    def _is_prepared(self, terms: Iterable[Term], sent: Iterable[Atom] = ()) -> bool:
        """Whether these follow from one round's moves and `sent`, whichever round it is."""
        model, terms = self.model, list(terms)
        sources = reachable(self._with_starts(terms), self._needs)
        terms += [each for atom in sources if atom in model.definitions for each in model.definitions[atom].terms]
        counts = any(self.time in part.args for each in terms for part in parts(each) if not isinstance(part, Quantity))
        return not (
            counts
            or self.time in terms
            or any(a in self._pinned() or (a in self.shown and a not in sent) for a in sources)
        )

    def _scope(self, limit: Conjunct, sources: list[Atom]) -> Scope:
        model = self.model
        if not self._is_prepared((*limit.premises, limit.claim)):
            return "run"
        if any(atom in model.moves for atom in sources):
            return "move"
        with_indices = any(isinstance(part, Index) for part in limit.parts)
        return "start" if with_indices or any(isinstance(atom, type) for atom in sources) else "parameters"

    def _finish(self) -> None:
        model, time = self.model, self.time
        self._find_domains()
        self._find_cycles()
        drawn = [name for name, role in self.roles.items() if role.undecided and not role.is_conclusion]
        if unmet := [
            name for name in drawn if not any(self._is_codes(part) for part in self.parts if part.name == name)
        ]:
            model.demands = [each for each in model.demands if not each.is_conclusion]
            model.claims = [each for each in model.claims if not each.is_conclusion]
            for role in (role for role in self.roles.values() if role.is_conclusion):
                role.checked, role.undecided = False, f"the inputs may not meet {unmet[0]}"
        model.pins = self.timeline.pins
        late = {pin for (_, round_), pin in model.pins.items() if round_ != 0} | ({time.size} & set(self.shown))
        late |= {channel.atom for channel in model.returns}
        streamed = [[*each.conjunct.premises, each.conjunct.claim] for each in model.demands if each.each_round]
        streamed += [
            [*limit.conjunct.premises, limit.conjunct.claim] for limit in model.limits_on("run") if limit.each_round
        ]
        streamed += [list(claim.terms) for claim in model.claims if claim.each_round]
        streamed += [each.terms for atom, each in model.definitions.items() if model.is_timed(atom)]
        waits = any(atom in late for terms in streamed for atom in reachable(atoms_in(*terms), self._needs))
        model.needs_whole_run = self.timeline.needs_whole_run or waits or time.size in self.shown or bool(model.length)
        positions = [channel.atom for channel in model.sent if channel.among and not channel.axes]
        replies = [channel.term for exchange in model.exchanges for channel in exchange.gets]
        draws = [each for kind, law in model.laws.items() if kind in model.moves for each in law.terms]
        model.replies_need_state = bool(model.length) or not (
            self._is_prepared(replies, positions) and self._is_prepared(draws)
        )
        model.delays = {channel.atom: self._delay(channel.term) for channel in model.sent if model.has_rounds}
        self._drop_idle_parameters()
        self._refuse_foresight()
        if idle := [each.name for each in (*model.sent, *model.returns) if not self._is_used(each.atom)]:
            raise InputError(f"the code shows {idle[0]}, but {self.spec.lemma.name} says nothing about it")

    def _drop_idle_parameters(self) -> None:
        """Those of a part of the theorem that is not judged, which would only clutter each case."""
        model = self.model
        limits = {limit: atoms_in(*limit.conjunct.premises, limit.conjunct.claim) for _, limit in model.limits}
        terms = [term for each in model.demands for term in (*each.conjunct.premises, each.conjunct.claim)]
        terms += [term for each in model.claims for term in each.terms]
        terms += [term for each in model.laws.values() for term in each.terms]
        terms += [self.time.size, *(index.size for axes in model.arrays for index in axes)]
        joint = [atom for atoms in limits.values() if atoms[1:] for atom in atoms]
        needed = reachable([*atoms_in(*terms), *self.given, *joint], self._needs)
        idle = set(model.parameters) - set(needed)
        model.parameters = [each for each in model.parameters if each not in idle]
        model.limits = [(scope, limit) for scope, limit in model.limits if idle.isdisjoint(limits[limit])]

    def _refuse_foresight(self) -> None:
        """No code can send what depends on a move that it has not yet been told."""
        model, told = self.model, set[Atom]()

        def present(*terms: Term) -> list[Atom]:
            now = (part for term in terms for part in parts(term) if isinstance(part, Quantity))
            return [type(part) for part in now if part.args[:1] == (self.time,)]

        def behind(*terms: Term) -> list[Atom]:
            return reachable(
                present(*terms),
                lambda atom: present(*model.definitions[atom].terms) if atom in model.definitions else [],
            )

        plain = [each for each in model.demands if not (each.conjunct.premises or each.is_conclusion)]
        for exchange in model.exchanges:
            for channel, each in product(exchange.sends, plain):
                claim = each.conjunct.claim
                is_formula = isinstance(claim, Eq) and channel.term in claim.args and channel.atom not in model.lagging
                if is_formula and (early := [a for a in behind(claim) if a in model.moves and a not in told]):
                    raise InputError(
                        f"task.{exchange.name} sends {channel.name}, which by {each.name} depends on this round's "
                        f"{atom_name(early[0])} before the code has it: send it at {self.time} - 1, or in a later call"
                    )
            told.update(behind(*(channel.term for channel in exchange.gets)))

    def _is_used(self, atom: Atom) -> bool:
        return any(atom in self._sources(part) for part in self.parts)

    def _find_domains(self) -> None:
        """A draw meets its quantity's own range by construction; any other limit on it can only be watched."""
        model = self.model
        hypotheses = [part.normal for part in self.parts if part.normal and not part.role.is_conclusion]
        model.domains = domains_of(hypotheses)
        gets = (channel for exchange in model.exchanges for channel in exchange.gets)
        for channel in (*model.task, *gets, *model.sent, *model.returns):
            if channel.among is not None and isinstance(channel.term, Quantity):
                zero_or_one = Domain(values=[S.Zero, S.One])
                model.domains[channel.atom] = zero_or_one if channel.one_hot else choices(channel.among)
        for kind in filter(is_integer, (*model.fixed, *model.moves)):
            model.domains.setdefault(kind, Domain()).whole = True
        for (base, _), pin in self.timeline.pins.items():
            if base in model.domains:
                model.domains.setdefault(pin, model.domains[base])
        for place, (_, limit) in enumerate(model.limits):
            terms = (*limit.conjunct.premises, limit.conjunct.claim)
            if any(atom in model.laws for atom in reachable(atoms_in(*terms), self._needs)):
                own_range = any(domain != Domain() for domain in domains_of([limit.conjunct]).values())
                model.limits[place] = ("move" if own_range else "run", limit)
        for implied in (each for kind in model.laws for each in self._implied_by_law(kind)):
            limit = Demand(show(implied.claim), show(implied.claim), implied, self.time in implied.free, implied)
            model.limits.append((self._scope(implied, reachable(atoms_in(implied.claim), self._needs)), limit))
        implied_too = domains_of([*hypotheses, *(limit.conjunct for _, limit in model.limits)])
        model.domains |= {
            atom: own for atom, own in implied_too.items() if model.domains.get(atom, Domain()) == Domain()
        }

    def _implied_by_law(self, kind: Atom) -> Iterator[Conjunct]:
        law, domain = self.model.laws[kind], self.model.domains.get(kind, Domain())
        lows, highs = [low for low, _ in domain.lows], [high for high, _ in domain.highs]
        if domain.values and all(value.is_Rational for value in domain.values):
            lows, highs = [min(domain.values)], [max(domain.values)]
        if law.chance or law.trials is not None:
            lows, highs = [S.Zero], [S.One]
        mean = law.chance[1] if law.chance else law.mean
        for relation, bounds in ((Ge, lows), (Le, highs)) if mean is not None else ():
            yield from (Conjunct((), relation(mean, bound, evaluate=False)) for bound in bounds)

    def _find_cycles(self) -> None:
        model = self.model

        def feeds(atom: Atom) -> list[Atom]:
            own = model.definitions[atom]
            operation, step = own.step(self.time)
            return [each for each in atoms_in(*([step] if operation else own.terms)) if each in model.definitions]

        for atom, own in model.definitions.items():
            members = [each for each in reachable(feeds(atom), feeds) if atom in reachable(feeds(each), feeds)]
            own.cycle = tuple(
                each for each in reachable(members, present_needs(model.definitions, self.time)) if each in members
            )

    def _delay(self, sent: Term) -> int | None:
        """A move that is known from some time on cannot depend on what is settled only later."""

        def known(part: Term) -> Term:
            return part.known_at.xreplace({index: index.size for index in free_indices(part) - {self.time}})

        moves = [known(kind(*kind.indices)) for kind in self.model.moves]
        earlier = (substitute(sent, {self.time: self.time - delay}) for delay in (0, 1))
        return next((n for n, each in enumerate(earlier) if all(no_later(known(each), own) for own in moves)), None)


def _divides(formula: Term) -> bool:
    return any(part.is_Pow and part.exp.is_negative and part.base.has(Quantity) for part in parts(formula))
