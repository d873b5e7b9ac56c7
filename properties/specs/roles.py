"""From a spec to its model: each hypothesis selects inputs, defines something, is checked, or is undecided."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import product

from sympy import Eq, Not

from pacproof.errors import InputError
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.specs.equations import reachable
from pacproof.properties.specs.interface import Interface
from pacproof.properties.specs.laws import Untestable, chance_claim, is_joint
from pacproof.properties.specs.limits import Limits
from pacproof.properties.specs.model import Demand, Model
from pacproof.properties.specs.ownership import Ownership
from pacproof.properties.specs.statements import Part, Role, Statements
from pacproof.properties.specs.timeline import Atom, Timeline, atom_name, atom_of, atoms_in
from pacproof.prover.assumption import Duty
from pacproof.prover.building import Term
from pacproof.prover.printing import show
from pacproof.prover.specification import Choice, Spec, term_of
from pacproof.prover.terms import Index, Quantity, parts


def analysed(spec: Spec, constants: Mapping[Term, Fraction], tolerance: float) -> tuple[Model, dict[str, Role]]:
    time = next((call.each for call in spec.calls if call.each), Index("round", 1))
    items = [*spec.task.values(), *spec.returns, *spec.hidden]
    items += [item for call in spec.calls for item in (*call.sends, *call.optional, *call.gets)]
    stated = [*spec.lemma.stated, *spec.only, *(each.statement for each in spec.demands), *map(term_of, items)]
    inside = [each for term in stated for part in parts(term) for each in (part, *getattr(part, "indices", ()))]
    inside += [item.among for item in items if isinstance(item, Choice)]
    indices = list(dict.fromkeys([time, *(each for each in inside if isinstance(each, Index))]))
    timeline = Timeline(time, stated)
    model = Model(
        spec.name, time, tolerance, dict(constants), indices, guarantee_only=spec.guarantee_only, pins=timeline.pins
    )

    interface = Interface(spec, model, timeline)
    statements = Statements(spec, interface, [*stated, *(index.size for index in indices)])
    owners = Ownership(model, timeline, statements.parts, map(term_of, spec.hidden))
    limits = Limits(owners)
    _name_after_hypotheses(interface, statements)
    for part in sorted(statements.parts, key=lambda part: part.normal is None and is_joint(part.stated)):
        try:
            _assign(part, owners, limits, statements.roles)
        except Untestable as reason:
            part.role.undecided = str(reason)
    _withhold_conclusions(owners, statements)
    limits.finish([part.normal for part in statements.parts if part.normal and not part.role.is_conclusion])
    model.needs_whole_run = _needs_whole_run(owners)

    _refuse_foresight(model)
    for channel in (*model.sent, *model.returns):
        if not any(channel.atom in owners.sources(part) for part in statements.parts):
            raise InputError(f"the code shows {channel.name}, but {spec.lemma.name} says nothing about it")
    return model, statements.roles


def _name_after_hypotheses(interface: Interface, statements: Statements) -> None:
    """That the code sends what one named hypothesis defines is a clause with that hypothesis's name."""
    roles = statements.roles
    for name, equation, term in interface.equations:
        own = interface.model.definitions.get(atom_of(term))
        is_named = own and len(own.names) == 1 and own.names[0] != show(roles[own.names[0]].statement)
        if own and is_named and roles[name].statement == equation.claim:
            part = next(part for part in statements.parts if part.name == name)
            part.name, part.role = own.names[0], roles[own.names[0]]
            del roles[name]


def _assign(part: Part, owners: Ownership, limits: Limits, roles: Mapping[str, Role]) -> None:
    model, role, sources = owners.model, part.role, owners.sources(part)
    unknown = [atom_name(atom) for atom in sources if atom in owners.unknown]
    if model.guarantee_only and not role.is_conclusion and (unknown or owners.is_codes(part)):
        role.excused = True
    elif unknown:
        raise Untestable(
            f"nothing gives the value of {', '.join(unknown)}: let the code send or return it, "
            "give an equation for it, or list it in `hidden` if it is the world's choice"
        )
    elif part.spent:
        return
    elif role.is_conclusion or owners.is_codes(part):
        if not (role.is_conclusion or any(atom in owners.shown for atom in sources)):
            raise Untestable("it is the code's duty, but is about nothing that the code sends or returns")
        if part.normal:
            model.demands.append(_demand(part, _as_implication(part.normal, owners), owners.timeline))
        else:
            claim = chance_claim(part.name, part.stated, owners.timeline)
            model.claims.append(replace(claim, is_conclusion=role.is_conclusion))
        role.checked = True
        for name in (name for atom in sources if atom in model.definitions for name in model.definitions[atom].names):
            roles[name].through += [part.name] * (not role.is_conclusion and part.name != name)
    elif part.normal:
        scope = limits.add(_demand(part, part.normal, owners.timeline))
        model.is_interactive |= scope == "run" and role.duty is Duty.WORLD
    else:
        limits.add_law(part.stated)


def _as_implication(conjunct: Conjunct, owners: Ownership) -> Conjunct:
    """Of the sides of an "or", those that the world settles are premises: while one holds, the code is not tried."""
    stated = len(conjunct.premises) - conjunct.alternatives
    sides = [*map(Not, conjunct.premises[stated:]), conjunct.claim]
    codes = [side for side in sides if any(atom in owners.shown for atom in owners.behind([side]))]
    if len(codes) in (0, len(sides)):
        return conjunct
    denied = [Not(side) for side in (*(side for side in sides if side not in codes), *codes[:-1])]
    return Conjunct((*conjunct.premises[:stated], *denied), codes[-1], len(codes) - 1)


def _demand(part: Part, normal: Conjunct, timeline: Timeline) -> Demand:
    text, running = part.text or show(part.stated.claim), timeline.conjunct(part.stated, running=True)
    return Demand(part.name, text, normal, timeline.time in normal.free, running, part.role.is_conclusion)


def _withhold_conclusions(owners: Ownership, statements: Statements) -> None:
    """On inputs that may break a hypothesis, sound code may break the guarantee."""
    model, codes = owners.model, {part.name for part in statements.parts if owners.is_codes(part)}
    for name, role in statements.roles.items():
        if role.undecided and not role.is_conclusion and name not in codes:
            model.demands = [each for each in model.demands if not each.is_conclusion]
            model.claims = [each for each in model.claims if not each.is_conclusion]
            for own in (own for own in statements.roles.values() if own.is_conclusion):
                own.checked, own.undecided = False, f"the inputs may not meet {name}"
            return


def _needs_whole_run(owners: Ownership) -> bool:
    """Whether something that is said of each round needs what only a later round gives."""
    model = owners.model
    if owners.timeline.needs_whole_run or model.time.size in owners.shown or model.length:
        return True
    late = {pin for (_, round_), pin in model.pins.items() if round_ != 0} | {each.atom for each in model.returns}
    demands = (*model.demands, *model.limits_on("run"))
    terms = [term for each in demands if each.each_round for term in each.conjunct.terms]
    terms += [term for claim in model.claims if claim.each_round for term in claim.terms]
    terms += [term for atom, own in model.definitions.items() if model.is_timed(atom) for term in own.terms]
    return not late.isdisjoint(reachable(atoms_in(*terms), owners.needs))


def _refuse_foresight(model: Model) -> None:
    """No code can send what depends on a move that it has not yet been told."""

    def present(*terms: Term) -> list[Atom]:
        inside = (part for term in terms for part in parts(term) if isinstance(part, Quantity))
        return [type(part) for part in inside if part.args[:1] == (model.time,)]

    def needs(atom: Atom) -> list[Atom]:
        return present(*model.definitions[atom].terms) if atom in model.definitions else []

    untold = set(model.moves)
    plain = [each for each in model.demands if not (each.conjunct.premises or each.is_conclusion)]
    for exchange in model.exchanges:
        for channel, each in product(exchange.sends, plain):
            claim = each.conjunct.claim
            is_formula = isinstance(claim, Eq) and channel.term in claim.args and channel.atom not in model.lagging
            if is_formula and (early := [atom for atom in reachable(present(claim), needs) if atom in untold]):
                raise InputError(
                    f"task.{exchange.name} sends {channel.name}, which by {each.name} depends on this round's "
                    f"{atom_name(early[0])} before the code has it: send it at {model.time} - 1, or in a later call"
                )
        untold -= set(reachable(present(*(channel.term for channel in exchange.gets)), needs))
