"""The hypotheses on inputs, as what the world must keep to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sympy import Ge, Le, S

from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.specs.domains import Domain, choices, domains_of
from pacproof.properties.specs.equations import reachable
from pacproof.properties.specs.laws import Untestable, is_met_by_independence, world_law
from pacproof.properties.specs.model import Demand, Scope
from pacproof.properties.specs.ownership import Ownership
from pacproof.properties.specs.timeline import Atom, Kind, atom_name, atoms_in, is_integer
from pacproof.prover.building import Term
from pacproof.prover.history import no_later
from pacproof.prover.printing import show
from pacproof.prover.terms import Index, Quantity, free_indices, parts, substitute


class Limits:
    """Fills in a model's limits, laws, domains and delays."""

    def __init__(self, owners: Ownership) -> None:
        self.owners, self.model, self.time = owners, owners.model, owners.time

    def add(self, limit: Demand) -> Scope:
        model, conjunct = self.model, limit.conjunct
        sources = self.owners.behind(conjunct.terms)
        scope: Scope = "parameters"
        if not self._is_prepared(conjunct.terms):
            scope = "run"
        elif any(atom in model.moves for atom in sources):
            scope = "move"
        elif any(isinstance(each, Index) for each in conjunct.parts) or any(isinstance(a, type) for a in sources):
            scope = "start"
        model.limits.append((scope, limit))
        return scope

    def add_law(self, stated: Conjunct) -> None:
        """A second law of one quantity may only add a variance to a mean."""
        model, timeline = self.model, self.owners.timeline
        if any(is_met_by_independence(stated, own, timeline) for own in model.laws.values()):
            return
        law = world_law(stated, timeline)
        kind = type(law.target)
        own = model.laws.setdefault(kind, law) if kind in (*model.moves, *model.fixed) else None
        if own is law:
            return
        is_whole = any(each.trials is not None or each.chance for each in (law, own or law))
        if not own or is_whole or law.target != own.target or len({law.mean, own.mean} - {None}) > 1:
            raise Untestable(f"inputs cannot be built to meet it together with what else is said of {atom_name(kind)}")
        own.mean = law.mean if own.mean is None else own.mean
        own.variance = law.variance if own.variance is None else own.variance

    def finish(self, hypotheses: list[Conjunct]) -> None:
        model = self.model
        self._find_domains(hypotheses)
        positions = [channel.atom for channel in model.sent if channel.among and not channel.axes]
        draws = [each for kind, law in model.laws.items() if kind in model.moves for each in law.terms]
        is_prepared = self._is_prepared((each.term for each in model.gets), positions) and self._is_prepared(draws)
        model.replies_need_state = bool(model.length) or not is_prepared
        model.delays = {channel.atom: self._delay(channel.term) for channel in model.sent if model.has_rounds}
        self._drop_idle_parameters()

    def _is_prepared(self, terms: Iterable[Term], sent: Iterable[Atom] = ()) -> bool:
        """Whether these follow from one round's moves and `sent`, whichever round it is."""
        definitions, owners = self.model.definitions, self.owners
        sources = owners.behind(terms := list(terms))
        if any(owners.pinned(atom)[0] or (atom in owners.shown and atom not in sent) for atom in sources):
            return False
        terms += [each for atom in sources if atom in definitions for each in definitions[atom].terms]
        inside = (part for each in terms for part in parts(each) if not isinstance(part, Quantity))
        return self.time not in terms and not any(self.time in part.args for part in inside)

    def _find_domains(self, hypotheses: list[Conjunct]) -> None:
        model = self.model
        domains = model.domains = domains_of(hypotheses)
        for channel in (*model.task, *model.gets, *model.sent, *model.returns):
            if channel.among is not None and isinstance(channel.term, Quantity):
                domains[channel.atom] = Domain(values=[S.Zero, S.One]) if channel.one_hot else choices(channel.among)
        for kind in filter(is_integer, (*model.fixed, *model.moves)):
            domains.setdefault(kind, Domain()).whole = True
        for (base, _), pin in model.pins.items():
            if base in domains:
                domains.setdefault(pin, domains[base])
        # A draw meets its quantity's own range by construction; any other limit on it can only be watched.
        for place, (_, limit) in enumerate(model.limits):
            if any(atom in model.laws for atom in reachable(atoms_in(*limit.conjunct.terms), self.owners.needs)):
                is_own_range = any(domain != Domain() for domain in domains_of([limit.conjunct]).values())
                model.limits[place] = ("move" if is_own_range else "run", limit)
        for implied in (each for kind in model.laws for each in self._implied_by_law(kind)):
            self.add(Demand(show(implied.claim), show(implied.claim), implied, self.time in implied.free, implied))
        for atom, own in domains_of([*hypotheses, *(limit.conjunct for _, limit in model.limits)]).items():
            if domains.get(atom, Domain()) == Domain():
                domains[atom] = own

    def _implied_by_law(self, kind: Kind) -> Iterator[Conjunct]:
        """That a mean lies within its quantity's range."""
        law, domain = self.model.laws[kind], self.model.domains.get(kind, Domain())
        lows, highs = [low for low, _ in domain.lows], [high for high, _ in domain.highs]
        if domain.values and all(value.is_Rational for value in domain.values):
            lows, highs = [min(domain.values)], [max(domain.values)]
        if law.chance or law.trials is not None:
            lows, highs = [S.Zero], [S.One]
        if (mean := law.chance[1] if law.chance else law.mean) is not None:
            for relation, bounds in ((Ge, lows), (Le, highs)):
                yield from (Conjunct((), relation(mean, bound, evaluate=False)) for bound in bounds)

    def _delay(self, sent: Term) -> int | None:
        """A move that is known from some time on cannot depend on what is settled only later."""

        def known(part: Term) -> Term:
            return part.known_at.xreplace({index: index.size for index in free_indices(part) - {self.time}})

        moves = [known(kind(*kind.indices)) for kind in self.model.moves]
        earlier = (substitute(sent, {self.time: self.time - delay}) for delay in (0, 1))
        return next((n for n, each in enumerate(earlier) if all(no_later(known(each), own) for own in moves)), None)

    def _drop_idle_parameters(self) -> None:
        """Those of a part of the theorem that is not judged, which would only clutter each case."""
        model = self.model
        limits = {limit: atoms_in(*limit.conjunct.terms) for _, limit in model.limits}
        terms = [term for each in model.demands for term in each.conjunct.terms]
        terms += [term for each in model.claims for term in each.terms]
        terms += [term for each in model.laws.values() for term in each.terms]
        terms += [self.time.size, *(index.size for axes in model.arrays for index in axes)]
        joint = [atom for atoms in limits.values() if atoms[1:] for atom in atoms]
        idle = set(model.parameters) - set(
            reachable([*atoms_in(*terms), *self.owners.given, *joint], self.owners.needs)
        )
        model.parameters = [each for each in model.parameters if each not in idle]
        model.limits = [(scope, limit) for scope, limit in model.limits if idle.isdisjoint(limits[limit])]
