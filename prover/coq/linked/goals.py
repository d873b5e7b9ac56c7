"""Proving a goal at a place, from few facts first, as the checker does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from pacproof.prover.coq.linked.binders import names_in, opened, proposition, unused
from pacproof.prover.coq.linked.facts import Fact, FlatFact, Place, Proved, atoms_of, is_about_numbers, needs_of
from pacproof.prover.coq.linked.inequalities import Inequalities, Question
from pacproof.prover.coq.linked.notation import OUTCOME
from pacproof.prover.coq.linked.polynomials import Equal, with_argument
from pacproof.prover.coq.linked.section import Abstraction, applied
from pacproof.prover.coq.syntax import AND, ONE, Lacking, Node, node, parts_of, variables_in
from pacproof.prover.goals import FULL_TRIES, QUICK_TRIES, Tries
from pacproof.prover.premises import selected


class Unproved(Lacking):
    pass


class Goals:
    def __init__(self, inequalities: Inequalities) -> None:
        self.inequalities = inequalities
        self.earlier: tuple[Fact, ...] = ()  # what the named facts rest on, which may show them to be defined
        self._barred: frozenset[Node] = frozenset()  # conditions that no fact may need, since they are in doubt

    def begin(self, earlier: Iterable[Fact]) -> None:
        """A new step."""
        self.earlier, self.inequalities.lacking = tuple(dict.fromkeys(earlier)), None

    def prove(self, place: Place, goal: Node) -> str:
        for known in (*place.given, *map(place.instance, (*place.named, *place.background))):
            if known.statement == goal:
                return known.proof
        if goal.head == "->":
            premise, conclusion = parts_of(goal)
            return self.supposing(place, premise, lambda inner: self.prove(inner, conclusion))
        if goal.head == AND:
            return applied("conj", *(self.prove(place, part) for part in parts_of(goal)))
        proof = place.found(goal, place.detached([*place.core, *place.rest])) or self._decided(place, goal, QUICK_TRIES)
        if not proof and not self._barred and (alike := tuple(self._alike(place, goal))):
            place = replace(place, given=(*place.given, *alike))
            proof = self._decided(place, goal, QUICK_TRIES)
        if not (proof := proof or self._decided(place, goal, FULL_TRIES)):
            raise Unproved(
                self.inequalities.lacking or "the link from a step's reasons to its claim (split it, or name more)"
            )
        return place.forms.section.have(place.context, goal, f"exact {proof}")

    @staticmethod
    def supposing(place: Place, premise: Node, prove: Callable[[Place], str]) -> str:
        inner = place.supposing(premise)
        return inner.context.last.over(prove(inner))

    def _decided(self, place: Place, goal: Node, tries: Tries) -> str | None:
        event = place.forms.event(place.context, goal)
        claim, barred = FlatFact(event.formula, "", Proved(goal, ""), place), self._barred
        try:
            for reach, quick in tries:
                core = place.core if quick else [*place.core, *self._at_the_ends(place, claim)]
                flats, _ = selected([claim], core, place.rest, reach)
                if proof := self._attempt(place, claim.formula, flats, quick):
                    return event.backwards(proof)
        finally:
            self._barred = barred
        return None

    def _alike(self, place: Place, goal: Node) -> Iterator[Proved]:
        """Sums and expectations that are equal only since a term cancels where it is defined, as x/x does."""
        wanted = atoms_of(place.forms.event(place.context, goal).formula)
        known = dict.fromkeys(atom for flat in place.core for atom in atoms_of(flat.formula))
        spare = [atom for atom in {**dict.fromkeys(wanted), **known} if (atom in wanted) != (atom in known)]
        for first, second in combinations((each for each in spare if each.head in ("Total", "Mean")), 2):
            over, function, *outcome = first.arguments
            if with_argument(second, 1, function) != first or names_in(node("=", first, second)).isdisjoint(
                ("/", "ln", "power")
            ):
                continue
            if outcome:
                inner = place.with_outcome(over)
                if outcome != [place.values[OUTCOME].term]:  # it is known earlier, and the facts are about this one
                    first, second = (with_argument(each, 2, place.values[OUTCOME].term) for each in (first, second))
            else:
                indices = (
                    x
                    for x, each in place.values.items()
                    if place.forms.ranges.among(place.context, each.term, ONE, over)
                )
                inner = place.with_index(next(indices, unused()), (ONE, over))
            each = node("=", *(opened(atom.arguments[1], inner.context.variable) for atom in (first, second)))
            if proof := self._decided(inner, each, QUICK_TRIES):
                pointwise = inner.context.last.over(place.forms.proved(inner.context, each, proof))
                yield Proved(
                    node("=", first, second), applied(f"{first.head}_equal", function, second.arguments[1], pointwise)
                )

    def _attempt(self, place: Place, goal: Node, flats: Sequence[FlatFact], quick: bool) -> str | None:
        """What makes the goal and the facts defined is taken for granted, and proved only if it is used."""
        known = {f: flat for f, flat in place.detached(flats).items() if self._barred.isdisjoint(needs_of(f))}
        facts = [*known, *(each for each in needs_of(goal) if each not in self._barred)]
        vouched = [need for each in facts for need in needs_of(each)]
        abstract = Abstraction(is_about_numbers)
        plain = {each: proposition(abstract(each)) for each in (goal, *facts, *vouched)}
        proofs = {plain[formula]: flat.proof for formula, flat in known.items()}
        wholes = {
            x: proof
            for x, atom in abstract.values.items()
            if isinstance(atom, Node)
            and atom.head != "Ind"
            and (proof := place.forms.ranges.whole(place.context, atom))
        }
        proofs |= {node("whole", x): proof for x, proof in wholes.items()}
        lemma = self.inequalities.lemma(Question(tuple(wholes), tuple(plain[f] for f in facts), plain[goal], quick))
        if not lemma:
            return None
        for need, hypothesis in plain.items():
            if hypothesis in lemma.hypotheses and hypothesis not in proofs:
                if not (proof := self._defined(place, need)):
                    self._barred |= {need}
                    return self._attempt(place, goal, flats, quick)
                proofs[hypothesis] = proof
        used = variables_in(plain[goal], *lemma.hypotheses)
        values = (abstract.values[x] if x in used else "0" for x in lemma.variables)
        return applied(lemma.name, *values, *(proofs[each] for each in lemma.hypotheses))

    def _defined(self, place: Place, need: Node) -> str | None:
        barred, lacking = self._barred, self.inequalities.lacking
        self._barred |= {need}
        try:
            for wider in (place, replace(place, background=(*place.background, *self.earlier)))[
                : 1 + bool(self.earlier)
            ]:
                with suppress(Unproved):
                    return self.prove(wider, need)
            return None
        finally:
            self._barred, self.inequalities.lacking = barred, lacking

    @staticmethod
    def _at_the_ends(place: Place, claim: FlatFact) -> Iterator[FlatFact]:
        """What holds at every index holds at the first and the last, which a step about w(t) may need."""
        named = {index for flat in (claim, *place.core) for atom in flat.variables for index in atom.arguments}
        for x, (value, _) in place.values.items():
            binder = place.context.binder_of(value)
            ends = binder.guard.arguments[1:] if binder and binder.guard and binder.kind == "R" else ()
            for end in (each for each in ends if each in named):
                if within := place.forms.ranges.among(place.context, end, *ends):
                    there = replace(place, values={**place.values, x: Equal(end, within)})
                    for fact in (*place.named, *place.background):
                        if (instance := there.instance(fact)).statement != place.instance(fact).statement:
                            yield from place.flats(*instance)
