"""All that a spec states, cut into single relations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from sympy import Eq, Ge, Gt, Le, Lt, Ne, S, Symbol

from pacproof.properties.conjuncts import Conjunct, conjuncts_of
from pacproof.properties.specs.interface import Interface
from pacproof.properties.specs.laws import Untestable, chance_claim, is_about_chance
from pacproof.properties.specs.timeline import Atom, atoms_in
from pacproof.prover.assumption import Assumption, Duty
from pacproof.prover.building import Term
from pacproof.prover.functions import floor
from pacproof.prover.printing import show
from pacproof.prover.specification import Spec
from pacproof.prover.terms import Quantity

_SIGNS = {"positive": Gt, "negative": Lt, "nonnegative": Ge, "nonpositive": Le, "nonzero": Ne}


@dataclass
class Role:
    """What becomes of one hypothesis or conclusion. Its parts may differ, so several of these may be set."""

    statement: Term
    hypothesis: str = ""  # its name in the proof
    duty: Duty = Duty.UNSTATED
    is_conclusion: bool = False
    checked: bool = False
    excused: bool = False  # only the guarantee is demanded
    defines: list[Atom] = field(default_factory=list)
    through: list[str] = field(default_factory=list)  # the clauses that rest on what it defines
    undecided: str = ""

    @property
    def doubt(self) -> str:
        """Why it cannot be judged in full."""
        is_accounted_for = self.through or self.undecided or self.checked or self.excused
        if self.duty is Duty.CODE and self.defines and not is_accounted_for:
            return "nothing that the code sends or returns is checked against it: let the code show what it defines"
        return self.undecided

    @property
    def is_clause(self) -> bool:
        return self.checked or bool(self.doubt)


@dataclass
class Part:
    name: str
    role: Role
    stated: Conjunct
    normal: Conjunct | None  # as the timeline rewrites it; None if it is about chance
    atoms: list[Atom]
    text: str = ""  # what a report calls it, if not its formula
    spent: bool = False  # on a definition


class Statements:
    """`stated` is every term of the spec: the signs that its symbols are declared with are hypotheses too."""

    def __init__(self, spec: Spec, interface: Interface, stated: Iterable[Term]) -> None:
        self.timeline = interface.timeline
        self.roles: dict[str, Role] = {}
        self.parts: list[Part] = []
        only = (Assumption(show(each), each, duty="user") for each in spec.only)
        for each in (*spec.lemma.assumptions, *only, *(replace(own, duty="code") for own in spec.demands)):
            if each.statement is not S.true:
                name = show(each.statement) if each.name == str(each.statement) else each.name
                self._add(name, Role(each.statement, each.name, each.whose))
        for symbol in (atom for atom in atoms_in(*stated) if isinstance(atom, Symbol)):
            if relation := next((kind for sign, kind in _SIGNS.items() if symbol.assumptions0.get(sign)), None):
                declared = relation(symbol, 0, evaluate=False)
                self._add(show(declared), Role(declared))
        self._add_interface(interface)
        for step in spec.conclusions:
            name = step.label or "guarantee"
            self._add(f"conclusion {name}" if name in self.roles else name, Role(step.statement, is_conclusion=True))

    def _add_interface(self, interface: Interface) -> None:
        model = interface.model
        for channel in (*model.sent, *model.returns):
            if isinstance(channel.term, Quantity) and channel.term.is_integer and not channel.among:
                whole = Eq(channel.term, floor(channel.term), evaluate=False)
                self._add(f"{channel.name} is whole", Role(whole, duty=Duty.CODE))
        for name, equation, _ in interface.equations:
            self._add(name, Role(equation.claim, duty=Duty.CODE))
            is_returned = any(equation.claim.lhs == channel.term for channel in model.returns)
            self.parts[-1].text = f"the {name} that the code {'returns' if is_returned else 'sends'}"

    def _add(self, name: str, role: Role) -> None:
        own = self.roles.setdefault(name, role)
        for each in conjuncts_of(role.statement):
            normal = None if is_about_chance(each) else self.timeline.conjunct(each)
            terms = normal.terms if normal else self._random_terms(each)
            self.parts.append(Part(name, own, each, normal, atoms_in(*terms)))
        if own is not role:
            own.statement &= role.statement

    def _random_terms(self, conjunct: Conjunct) -> Iterable[Term]:
        try:
            return chance_claim("", conjunct, self.timeline).terms
        except Untestable:
            return [self.timeline.normal(part) for part in conjunct.parts if isinstance(part, Quantity | Symbol)]
