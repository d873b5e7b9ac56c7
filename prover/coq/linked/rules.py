"""What each rule of the proof language gives, by its theorem in theories/Rules.v."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from sympy import And

from pacproof.prover import rules
from pacproof.prover.coq.linked.binders import bound, opened, proposition, substituted, unused
from pacproof.prover.coq.linked.facts import Place, Proved
from pacproof.prover.coq.linked.goals import Goals
from pacproof.prover.coq.linked.notation import OUTCOME, START
from pacproof.prover.coq.linked.section import applied
from pacproof.prover.coq.syntax import AND, FALSE, Expr, Lacking, Node, node, parts_of, replaced
from pacproof.prover.inference import Goal, Rule
from pacproof.prover.lemma import Step, Transitivity
from pacproof.prover.terms import Term

_VARIANTS = {"<=": "", "<": "_strictly", "=": "_equal"}


class Derivation:
    """`gives` is the first thing that the rule gives, and `write` puts a term in Coq's syntax."""

    place: Place

    def __init__(self, goals: Goals, write: Callable[[Term], Expr], step: Step, rule: Rule, gives: Goal) -> None:
        self.goals, self.write, self.step, self.rule, self.gives = goals, write, step, rule, gives

    def here(self, term: Term) -> Expr:
        return self.place.at(self.write(term))

    @property
    def claim(self) -> Node:
        return proposition(self.here(self.gives.claim))

    def at(self, place: Place) -> Proved:
        """A statement that comes to all that the rule gives, at a place where its suppositions hold."""
        self.place, self.ranges = place, place.forms.ranges
        match rule := self.rule:
            case Transitivity():
                return Proved(self.claim, self.goals.prove(self.place, self.claim))
            case rules.summing():
                return self._summing(rule)
            case rules.one_term():
                return self._one_term(rule)
            case rules.averaging() | rules.inclusion:
                return self._averaging()
            case rules.union_bound():
                return self._union_bound(rule)
            case rules.at():
                return self._at(rule)
            case rules.every():
                function = self.claim.arguments[1]
                return Proved(self.claim, applied("every", function, self._for_each(self.place, rule.index, function)))
            case rules.substituting():
                return self._substituting(rule)
            case rules.induction():
                return self._induction(rule)
            case rules.cases():
                splits = [[own for own in each.supposed if own not in self.step.supposed] for each in rule.premises]
                return Proved(self.claim, self._cases(self.place, splits))
            case rules.independence():
                return self._independence(rule)
            case rules.moments():
                return self._moments(rule)
        raise Lacking(f"the rule `{type(rule).__name__}`")

    def _for_each(
        self, place: Place, index: Term, function: Expr, prove: Callable[[Place, Node], str] | None = None
    ) -> str:
        inner = place.with_index(proposition(self.write(index)), (Fraction(1), self.here(index.size)))
        return inner.context.last.over(
            (prove or self.goals.prove)(inner, proposition(opened(function, inner.context.variable)))
        )

    def _within(self, value: Expr, index: Term, low: int = 1) -> str:
        ends = Fraction(low), self.here(index.size)
        if proof := self.ranges.among(self.place.context, value, *ends):
            return proof
        if not (whole := self.ranges.whole(self.place.context, value)):
            raise Lacking(f"a proof that a value of {index} is whole")
        return applied(
            "conj", whole, self.goals.prove(self.place, node(AND, node("<=", low, value), node("<=", value, ends[1])))
        )

    def _size(self, index: Term) -> str:
        """That the index takes its last value."""
        return self._within(self.here(index.size), index)

    def _function(self, term: Term, index: Term) -> Node:
        return proposition(self.place.at(bound(proposition(self.write(index)), self.write(term))))

    def _summing(self, rule: rules.summing) -> Proved:
        claim, x = self.claim, unused()
        sides = [each.arguments[1] for each in parts_of(claim)]
        each = self._for_each(self.place, rule.index, bound(x, node(claim.head, *(opened(side, x) for side in sides))))
        return Proved(
            claim,
            applied("summing" + _VARIANTS[claim.head], *sides, self._size(rule.index) * (claim.head == "<"), each),
        )

    def _one_term(self, rule: rules.one_term) -> Proved:
        body, x = self._function(rule.body, rule.index), unused()
        signs = self._for_each(self.place, rule.index, bound(x, node("<=", 0, opened(body, x))))
        value = self.place.values[proposition(self.write(rule.index))]
        return Proved(self.claim, applied("one_term", body, f"(proj1 {self._size(rule.index)})", signs, *value))

    def _averaging(self) -> Proved:
        claim = self.claim
        sides = [each.arguments[1] for each in parts_of(claim)]
        inner = self.place.with_outcome(parts_of(claim)[0].arguments[0])
        each = self.goals.prove(inner, node(claim.head, *(opened(side, inner.context.variable) for side in sides)))
        return Proved(claim, applied("averaging" + _VARIANTS[claim.head], *sides, inner.context.last.over(each)))

    def _union_bound(self, rule: rules.union_bound) -> Proved:
        chance, most = rule.relation().args
        bound_of = [self.here(most)]
        for index in rule.indices:
            bound_of.append(node("*", self.here(index.size), bound_of[-1]))

        def prove(place: Place, goal: Node, depth: int) -> str:
            """That Pr[not good] is at most the bound for so many indices."""
            _, function, outcome = parts_of(goal)[0].arguments
            if not depth:
                later = proposition(place.at(self.write(chance))).arguments[0]
                inner = place.with_outcome(START)
                each = self.goals.prove(
                    inner, node("<=", node("Mean", later, function, inner.context.variable), bound_of[0])
                )
                soon = self.ranges.in_order(place.context, START, later)
                return applied("whatever_the_past", function, bound_of[0], soon, inner.context.last.over(each))
            b, x, index = unused(), unused(), rule.indices[depth - 1]
            good = opened(parts_of(parts_of(proposition(opened(function, b)))[0])[0].arguments[1], x)
            one = node("<=", node("Mean", START, bound(b, node("Ind", node("~", good))), outcome), bound_of[depth - 1])
            each = self._for_each(place, index, bound(x, one), lambda inner, goal: prove(inner, goal, depth - 1))
            return applied("union_bound", bound(x, bound(b, good)), bound_of[depth - 1], self._size(index), each)

        claim = node("<=", self.claim.arguments[0], bound_of[-1])
        return Proved(claim, prove(self.place, claim, len(rule.indices)))

    def _at(self, rule: rules.at) -> Proved:
        function, value = self._function(rule.premise, rule.index), self.here(rule.value)
        proof = applied(
            "at_value", function, self._for_each(self.place, rule.index, function), self._within(value, rule.index)
        )
        return Proved(proposition(opened(function, value)), proof)

    def _substituting(self, rule: rules.substituting) -> Proved:
        function, ends = self._function(rule.body, rule.index), (self.here(rule.index), self.here(rule.value))
        proof = applied("substituting", function, self.goals.prove(self.place, node("=", *ends)))
        return Proved(node("=", *(opened(function, each) for each in ends)), proof)

    def _induction(self, rule: rules.induction) -> Proved:
        """All that it gives, at once."""
        function, x, index = self._function(rule.invariant, rule.index), unused(), self.here(rule.index)
        base = self.goals.prove(self.place, proposition(opened(function, Fraction(0))))
        onwards = bound(x, node("->", opened(function, node("-", x, 1)), opened(function, x)))
        each = applied("induction", function, base, self._for_each(self.place, rule.index, onwards))
        values = node("-", index, 1), index, self.here(rule.index.size)
        first, second, third = (applied(each, value, self._within(value, rule.index, 0)) for value in values)
        before, now, last = (opened(function, value) for value in values)
        return Proved(node(AND, before, node(AND, now, last)), f"(conj {first} (conj {second} {third}))")

    def _cases(self, place: Place, splits: Sequence[Sequence[Term]]) -> str:
        if not splits:
            return f"(False_ind _ {self.goals.prove(place, FALSE)})"
        case = proposition(self.here(And(*splits[0])))
        holds = self.goals.supposing(place, case, lambda inner: self.goals.prove(inner, self.claim))
        return applied(
            "cases",
            case,
            holds,
            self.goals.supposing(place, node("~", case), lambda inner: self._cases(inner, splits[1:])),
        )

    def _independence(self, rule: rules.independence) -> Proved:
        law, x, outcome = proposition(self.here(rule.law)), unused(), self.place.values[OUTCOME].term
        variable, earlier, later, _ = law.arguments
        body = replaced(node("", self.here(rule.function)), proposition(opened(variable, outcome)), x).arguments[0]
        b = unused()
        function = bound(b, substituted(body, {x.head: opened(variable, b)}))
        claim = node("=", *(node("Mean", time, function, outcome) for time in (later, earlier)))
        return Proved(claim, applied("independence", bound(x, body), self.goals.prove(self.place, law)))

    def _moments(self, rule: rules.moments) -> Proved:
        law, tilt, b = proposition(self.here(rule.law)), self.here(rule.tilt), unused()
        share, n, p, time, outcome = law.arguments
        within = [node(AND, node("<=", 0, each), node("<=", each, 1)) for each in (opened(share, outcome), p)]
        first = node(AND, within[0], node(AND, within[1], node("=", node("Mean", time, share, outcome), p)))
        tilted = bound(b, node("exp", node("*", node("*", tilt, n), opened(share, b))))
        each = node("+", node("-", 1, p), node("*", p, node("exp", tilt)))
        second = node("=", node("Mean", time, tilted, outcome), node("exp", node("*", n, node("ln", each))))
        proof = applied(
            "moments", tilt, self.goals.prove(self.place, law), self.goals.prove(self.place, node("<=", 1, n))
        )
        return Proved(node(AND, first, second), proof)
