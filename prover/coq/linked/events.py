"""Events in normal form: signs of polynomials, joined by "and" and "or"."""

from typing import NamedTuple

from pacproof.prover.coq.goals import conjuncts_of
from pacproof.prover.coq.linked.binders import bound, opened, proposition
from pacproof.prover.coq.linked.polynomials import Polynomials, order
from pacproof.prover.coq.linked.section import Abstraction, Locals, Section, applied
from pacproof.prover.coq.syntax import AND, COMPARISONS, FALSE, OR, TRUE, Expr, Node, joined, node, parts_of

# By connective and by whether it is negated: the lemma, the new connective, and which parts are negated.
_CONNECTIVES = {
    (AND, False): ("both", AND, False, False),
    (OR, False): ("either", OR, False, False),
    ("->", False): ("implies", OR, True, False),
    (AND, True): ("not_both", OR, True, True),
    (OR, True): ("not_either", AND, True, True),
    ("->", True): ("not_implies", AND, False, True),
}
_SIGNS = {"<": ("lt", "<="), "<=": ("le", "<"), "=": ("eq", "<>"), "<>": ("neq", "=")}  # each with its opposite


class Event(NamedTuple):
    """A formula, and the proof that some event holds just when it does. That is empty if they are spelled alike."""

    formula: Node
    proof: str

    @property
    def equivalence(self) -> str:
        return self.proof or "(iff_refl _)"

    def forwards(self, proof: str) -> str:
        return f"(proj1 {self.proof} {proof})" if self.proof else proof

    def backwards(self, proof: str) -> str:
        return f"(proj2 {self.proof} {proof})" if self.proof else proof


def is_logic(term: Node) -> bool:
    return term.head in (AND, OR, "~") or term in (TRUE, FALSE)


def alternatives_of(formula: Node) -> list[Node]:
    if formula.head == OR:
        return [each for part in parts_of(formula) for each in alternatives_of(part)]
    return [] if formula == FALSE else [formula]


class Events(Polynomials):
    def __init__(self, section: Section) -> None:
        super().__init__(section)
        self._events: dict[object, Event] = {}

    def event(self, context: Locals, event: Expr, negated: bool = False) -> Event:
        stated = node("~", event) if negated else proposition(event)
        context = context.about(event)
        if (key := (context, stated, self.exchanging)) not in self._events:
            formula, proof = self._event(context, proposition(event), negated)
            tactic = f"exact {proof or '(iff_refl _)'}"
            changed = formula != stated
            self._events[key] = Event(
                formula, self.section.have(context, node("<->", stated, formula), tactic) if changed else ""
            )
        return self._events[key]

    def _event(self, context: Locals, event: Node, negated: bool) -> Event:
        if event in (TRUE, FALSE):
            formula = TRUE if (event == TRUE) != negated else FALSE
            return Event(formula, self._tautology(node("~", event) if negated else event, formula))
        if event.head == "~":
            inner = self.event(context, event.arguments[0], not negated)
            return Event(inner.formula, f"(not_not {inner.equivalence})" if negated else inner.proof)
        if event.head in COMPARISONS:
            return self._sign(context, event, negated)
        if (event.head, negated) in _CONNECTIVES:
            lemma, joint, *flips = _CONNECTIVES[event.head, negated]
            parts = [self.event(context, part, flip) for part, flip in zip(event.arguments, flips, strict=True)]
            both = node(joint, *(each.formula for each in parts))
            proof, tidy = applied(lemma, *(each.equivalence for each in parts)), _tidied(both)
            return Event(tidy, proof if tidy == both else f"(iff_trans {proof} {self._tautology(both, tidy)})")
        if negated:
            plain = self.event(context, event)
            opposite = self.event(context, plain.formula, True)
            return Event(opposite.formula, f"(not_by {plain.equivalence} {opposite.equivalence})")
        numbers = [n for n, each in enumerate(event.arguments) if not (isinstance(each, Node) and each.head == "fun")]
        changed, proof = self.arguments(context, event, numbers)
        if proof:
            return self._then(context, changed, f"(equal_iff {proof})")
        return self._all(context, event) if event.head == "All" else self._truth(event, "(iff_refl _)")

    def _then(self, context: Locals, event: Expr, proof: str) -> Event:
        found = self.event(context, event)
        return Event(found.formula, f"(iff_trans {proof} {found.proof})" if found.proof else proof)

    def _sign(self, context: Locals, event: Node, negated: bool) -> Event:
        lemma, opposite = _SIGNS[event.head]
        head, (left, right) = opposite if negated else event.head, event.arguments
        gap = self.normal(context, node("-", right, left)).poly
        if unordered := head in ("=", "<>"):
            flipped = bool(gap.terms) and gap.terms[self.monomials(gap)[0]] < 0
        else:
            flipped = negated
        poly, proof = self.normal(context, node("-", left, right) if flipped else node("-", right, left))
        if unordered:
            proof = applied("or_intror" if flipped else "or_introl", proof)
        formula = node(head, *(self.term(poly), 0)[:: 1 if unordered else -1])
        return Event(formula, applied(f"{'not_' * negated}{lemma}_sign", proof))

    def _all(self, context: Locals, event: Node) -> Event:
        upto, body = event.arguments
        if upto == 0:
            return Event(TRUE, applied("All_none", body))
        if last := context.last_index(upto):
            split = node(AND, node("All", node("-", upto, 1), body), opened(body, upto))
            return self._then(context, split, applied("All_last", body, last))
        inner = context.up_to(upto)
        each = self.event(inner, opened(body, inner.variable))
        new = bound(inner.variable, each.formula)
        return self._truth(node("All", upto, new), applied("All_iff", body, new, inner.last.over(each.equivalence)))

    @staticmethod
    def _truth(event: Node, proof: str) -> Event:
        return Event(node("<", 0, node("truth", event)), f"(truth_iff {proof})")

    def _tautology(self, left: Node, right: Node) -> str:
        abstract = Abstraction(is_logic)
        return self.section.schema(node("<->", abstract(left), abstract(right)), abstract.values, "Prop", "tauto")


def _tidied(formula: Node) -> Node:
    parts = set((conjuncts_of if formula.head == AND else alternatives_of)(formula))
    settles = FALSE if formula.head == AND else TRUE
    return settles if settles in parts else joined(formula.head, sorted(parts, key=order))
